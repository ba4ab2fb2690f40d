//! A trace laid over a file: the time of each line and loop, and the loads that each wait waited for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::wording::count;
use amdgcn_object::trace::{Times, Trace, TracedInstruction};

use super::figures::functions_in;
use super::matching::{Change, Matching, Mismatch};
use crate::{Hint, View};

/// A line gets a hint if it has this share of the time, or stalls for this many cycles a run.
const NOTABLE_SHARE: f64 = 0.001;
const NOTABLE_STALL: u64 = 100;

/// A trace that is matched to a file. It holds items, so it is of use only with the analysis that it was made for.
#[derive(Debug)]
pub struct Profile {
    pub trace: Arc<Trace>,
    /// For each of the trace's instructions, its index into [`Analysis::items`].
    pub items: Vec<Option<u32>>,
    pub changes: Vec<Change>,
    pub total: Times,
}

#[derive(Clone, Debug)]
pub struct HotLoop {
    /// Items.
    pub header: u32,
    pub first: u32,
    pub last: u32,
    /// By all traced waves together.
    pub rounds: u64,
    pub times: Times,
}

impl HotLoop {
    /// The mean, for one wave.
    pub fn cycles_per_round(&self) -> u64 {
        self.times.cycles() / self.rounds
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LineHeat {
    pub line: u32,
    /// The line's share of the time of all instructions, from 0 to 1.
    pub share: f64,
    /// What one run of the line loses, by [`Trace::lost_cycles`].
    pub lost_cycles: u64,
}

impl Profile {
    pub fn of(analysis: &Analysis, trace: Arc<Trace>) -> Result<Profile, Mismatch> {
        let Matching { items, changes } = Matching::of(analysis, &trace)?;
        Ok(Profile { total: trace.total(), trace, items, changes })
    }

    pub fn share(&self, times: Times) -> f64 {
        times.cycles() as f64 / self.total.cycles().max(1) as f64
    }

    /// The trace's instructions that ran and are in the file, each with its item.
    fn matched_rows(&self) -> impl Iterator<Item = (u32, &TracedInstruction)> {
        let rows = self.items.iter().zip(&self.trace.instructions);
        rows.filter_map(|(item, row)| Some(((*item)?, row))).filter(|(_, row)| row.times.hits > 0)
    }

    fn times_by_item(&self) -> BTreeMap<u32, Times> {
        self.matched_rows().map(|(item, row)| (item, row.times)).collect()
    }

    /// The item that takes the most time.
    pub fn hottest_item(&self) -> Option<(u32, Times)> {
        self.times_by_item().into_iter().rev().max_by_key(|(_, times)| times.cycles())
    }

    pub fn first_item(&self) -> Option<u32> {
        self.items.iter().flatten().min().copied()
    }

    /// The loops that went round, with the most time first. A loop's time includes that of the loops inside it.
    pub fn hot_loops(&self, analysis: &Analysis) -> Vec<HotLoop> {
        let times = self.times_by_item();
        let traced = times.keys().next().zip(times.keys().next_back()).map_or(0..0, |(&first, &last)| first..last + 1);
        let mut loops = Vec::new();
        for id in functions_in(analysis, traced) {
            let function = analysis.graph().function(analysis.program(), id);
            let times_of = |block: usize| {
                function.blocks[block].steps.clone().filter_map(|step| times.get(&function.item_index(step)).copied())
            };
            for one in function.loops() {
                let Some(Times { hits: rounds, .. }) = times_of(one.header).next() else { continue };
                let steps = |block: usize| function.blocks[block].steps.clone();
                loops.extend(one.latches.iter().any(|&latch| times_of(latch).next().is_some()).then(|| HotLoop {
                    header: function.item_index(steps(one.header).start),
                    first: function.item_index(steps(one.blocks[0]).start),
                    last: function.item_index(steps(one.blocks[one.blocks.len() - 1]).end - 1),
                    rounds,
                    times: one.blocks.iter().flat_map(|&block| times_of(block)).sum(),
                }));
            }
        }
        loops.sort_by_key(|one| std::cmp::Reverse(one.times.cycles()));
        loops
    }

    /// The items of the accesses that a wait retires, as far as they ran, with the last to issue last. Empty for other rows.
    pub fn awaited_items(&self, analysis: &Analysis, row: usize) -> Vec<u32> {
        let Some(wait) = self.items[row] else { return Vec::new() };
        let effect = amdgcn_lints::wait_effect(analysis.program(), analysis.graph(), wait);
        let mut items = Vec::from_iter(effect.into_iter().flat_map(|effect| effect.retired).map(|it| it.item));
        items.dedup();
        items.retain(|&item| self.row_of(item).is_none_or(|row| self.trace.instructions[row].times.hits > 0));
        // An access that stands after the wait is of the round before, and one before the loop is older still.
        let hits = |item: u32| self.row_of(item).map(|row| self.trace.instructions[row].times.hits);
        let runs_as_often =
            |item: u32| hits(item).is_none_or(|hits| hits >= self.trace.instructions[row].times.hits / 2);
        items.sort_by_cached_key(|&item| (runs_as_often(item), item < wait));
        items
    }

    pub fn row_of(&self, item: u32) -> Option<usize> {
        self.items.iter().position(|&other| other == Some(item))
    }

    /// Such as "3 instructions have changed since the trace". `None` if none has.
    pub fn changes_text(&self) -> Option<String> {
        let verb = if self.changes.len() == 1 { "has" } else { "have" };
        (!self.changes.is_empty())
            .then(|| format!("{} {verb} changed since the trace", count(self.changes.len(), "instruction")))
    }
}

impl View<'_> {
    /// In the order of the lines. A macro's call has the time of all that it expands to, and a line of its body that of
    /// all its expansions.
    pub fn heat(self, profile: &Profile) -> Vec<LineHeat> {
        // By line: its times, its lost cycles, and how often each expansion of it ran.
        let mut lines: BTreeMap<u32, (Times, u64, BTreeMap<u32, u64>)> = BTreeMap::new();
        for (item, row) in profile.matched_rows() {
            let mut links = Vec::from_iter(self.program.chain(self.item(item).origin));
            links.retain(|link| self.program.frame(link.frame).file == self.file);
            // A macro that calls itself passes one line several times.
            links.sort_by_key(|link| link.line);
            links.dedup_by_key(|link| link.line);
            for link in links {
                let (sum, lost, runs) = lines.entry(link.line).or_default();
                *sum += row.times;
                *lost = lost.saturating_add(profile.trace.lost_cycles(row));
                let most = runs.entry(link.frame.0).or_default();
                *most = row.times.hits.max(*most);
            }
        }
        let heat = |(line, (times, lost, runs)): (u32, (Times, u64, BTreeMap<u32, u64>))| LineHeat {
            line,
            share: profile.share(times),
            lost_cycles: lost / runs.into_values().fold(0, u64::saturating_add),
        };
        lines.into_iter().map(heat).collect()
    }

    /// An inlay hint such as "takes 12.4%, stalls 348 cycles" after each line that takes notable time, and one after each that has
    /// changed since the trace.
    pub fn profile_hints(self, profile: &Profile, lines: Range<u32>) -> Vec<Hint> {
        let mut labels: BTreeMap<u32, Vec<String>> = BTreeMap::new();
        for LineHeat { line, share, lost_cycles } in self.heat(profile) {
            if share >= NOTABLE_SHARE || lost_cycles >= NOTABLE_STALL {
                let verb = if profile.trace.has_stalls { "stalls" } else { "lasts" };
                let stall = (lost_cycles > 0).then(|| format!("{verb} {}", count(lost_cycles, "cycle")));
                // A label that began with a digit would read as part of a number at the end of the line.
                labels.insert(line, [format!("takes {:.1}%", 100.0 * share)].into_iter().chain(stall).collect());
            }
        }
        for change in &profile.changes {
            let (item, note) = match *change {
                Change::Edited { item, .. } => (item, "changed since the trace"),
                Change::Added { item } => (item, "not in the trace"),
                Change::Removed { near, .. } => (near, "the trace has more code before this"),
            };
            for line in self.lines_leading_to(item) {
                let parts = labels.entry(line).or_default();
                parts.extend((!parts.iter().any(|part| part == note)).then(|| note.to_owned()));
            }
        }
        let wanted = labels.into_iter().filter(|(line, _)| lines.contains(line));
        wanted.filter_map(|(line, parts)| self.trailing_hint(line, parts.join(", "))).collect()
    }
}
