//! An LDS access as users see it: its addresses, the lanes that meet in a bank, and what would part them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use amdgcn_analysis::Analysis;
use amdgcn_assembler::{Cancellation, wording};
use amdgcn_flow::dry_run::lds::{LdsReport, LdsUse};
use amdgcn_flow::launch::Launch;
use amdgcn_isa::banks::{BankRule, Conflicts, Evidence};
use amdgcn_lints::wording::Pattern;
use amdgcn_lints::{conflict_summary, cure_text, guessed_workgroup};
use rustc_hash::FxHashMap;

use crate::{Hint, Page, Point, View};

/// A line that stands for more code, as an include does, is judged by its start.
const MOST_ITEMS_A_LINE: usize = 1024;

/// One LDS instruction of one kernel.
#[derive(Clone, Debug)]
pub struct LdsView {
    /// An index into [`Analysis::items`].
    pub item: u32,
    pub launch: Arc<Launch>,
    report: Arc<LdsReport>,
    index: usize,
    /// The accesses of a kernel that differ only in their offsets share it.
    pattern: Arc<OnceLock<Option<Pattern>>>,
}

/// The LDS instructions of one kernel.
#[derive(Clone, Debug)]
pub struct KernelLds {
    pub name: String,
    pub accesses: Vec<LdsView>,
    pub ran_out_of_budget: bool,
}

/// One wave's lanes against the banks.
#[derive(Clone, Debug)]
pub struct BankGrid {
    pub rule: BankRule,
    /// One that has the worst conflict.
    pub wave: usize,
    /// `None` where the lane is off.
    pub addresses: Vec<Option<u32>>,
}

impl BankGrid {
    /// The lanes of a group that ask for a bank, with one lane for each distinct word.
    pub fn lanes_at(&self, group: usize, bank: u32) -> Vec<usize> {
        let (mut lanes, mut words) = (Vec::new(), Vec::new());
        for (lane, address) in self.addresses.iter().enumerate().filter(|(lane, _)| self.rule.group_of(*lane) == group)
        {
            if address.is_some_and(|address| self.rule.banks_at(address).any(|own| own == bank))
                && !words.contains(address)
            {
                lanes.push(lane);
                words.push(*address);
            }
        }
        lanes
    }
}

/// What the dry run found of a file's LDS accesses.
pub trait LdsQueries {
    /// The kernels that use LDS.
    fn lds_kernels(&self) -> Vec<KernelLds>;

    /// `None` unless the item is an LDS access of some kernel. `near` saves the search for the kernel.
    fn lds_view(&self, item: u32, near: Option<&LdsView>) -> Option<LdsView>;
}

impl LdsQueries for Analysis {
    fn lds_kernels(&self) -> Vec<KernelLds> {
        let (program, graph) = (self.program(), self.graph());
        let kernels = graph.kernels(program).iter().filter_map(|kernel| {
            let report = graph.lds_report(program, kernel, &Cancellation::default()).ok()?;
            let mut patterns: FxHashMap<_, Arc<OnceLock<_>>> = FxHashMap::default();
            let view = |(index, used): (usize, &LdsUse)| LdsView {
                item: graph.item_at(used.position),
                launch: kernel.launch.clone(),
                report: report.clone(),
                index,
                pattern: patterns.entry(used.addresses.as_ref().map(Arc::as_ptr)).or_default().clone(),
            };
            let accesses = Vec::from_iter(report.uses.iter().enumerate().map(view));
            let name = program.kernels()[kernel.kernel].name.clone();
            (!accesses.is_empty()).then_some(KernelLds { name, accesses, ran_out_of_budget: report.ran_out_of_budget })
        });
        kernels.collect()
    }

    fn lds_view(&self, item: u32, near: Option<&LdsView>) -> Option<LdsView> {
        let position = self.graph().position_of(self.program(), item)?;
        let (launch, report) = match near.filter(|near| near.report.at(position).is_some()) {
            Some(near) => (near.launch.clone(), near.report.clone()),
            None => self
                .graph()
                .lds_report_at(self.program(), position)
                .map(|(kernel, report)| (kernel.launch.clone(), report))?,
        };
        let index = report.uses.partition_point(|used| used.position < position);
        Some(LdsView { item, launch, report, index, pattern: Arc::default() })
    }
}

impl View<'_> {
    /// An inlay hint such as "4-way" after each line that has a conflict. A line of several accesses shows its worst.
    pub fn conflict_hints(self, lines: Range<u32>) -> Vec<Hint> {
        let mut latest = None;
        let hint = |number: u32| {
            let items = self.reach(number).take(MOST_ITEMS_A_LINE).filter(|_| !self.is_overlong(number));
            let ways = items.filter_map(|item| {
                let view = self.analysis.lds_view(item, latest.as_ref())?;
                Some(latest.insert(view).used().conflicts()?.ways)
            });
            let ways = ways.max().filter(|&ways| ways > 1)?;
            let point = Point { line: number, column: self.line(number).statement().end };
            Some(Hint { point, label: format!("{ways}-way"), leads: false })
        };
        (lines.start..lines.end.min(self.document().line_count())).filter_map(hint).collect()
    }
}

impl LdsView {
    pub fn used(&self) -> &LdsUse {
        &self.report.uses[self.index]
    }

    /// `None` where there is no figure.
    pub fn grid(&self) -> Option<BankGrid> {
        let used = self.used();
        let (wave, addresses) = (used.conflicts()?.wave, used.byte_addresses()?);
        let addresses = addresses.chunks(self.launch.wave_size.into()).nth(wave)?.to_vec();
        Some(BankGrid { rule: used.rule?, wave, addresses })
    }

    /// The address as a formula in the numbers of lanes, waves and work-items, or else its first values.
    pub fn pattern(&self) -> Option<String> {
        let used = self.used();
        let (known, offset) = (used.addresses.as_ref()?, used.access.offsets[0] as u32);
        let base = if known.is_relative { "base + " } else { "" };
        if let Some(pattern) = self.pattern.get_or_init(|| Pattern::of_lanes(&known.lanes, &self.launch)) {
            return Some(format!("{base}{}", pattern.plus(offset)));
        }
        let first = known.lanes.iter().flatten().take(8).map(|address| format!("{}, ", address.wrapping_add(offset)));
        Some(format!("{base}{}...", String::from_iter(first)))
    }

    /// Why there is no figure of conflicts, if there is none.
    pub fn missing_figure(&self) -> Option<&'static str> {
        let used = self.used();
        match used.addresses {
            None if !used.is_reached && self.report.ran_out_of_budget => {
                Some("the dry run's budget ran out before it came here")
            }
            None if !used.is_reached => Some("no path of the dry run comes here"),
            None => Some("the address depends on arguments or on memory"),
            Some(_) if used.rule.is_none() => Some("no source gives the rule for this instruction on this GPU"),
            Some(_) => (!used.is_aligned()).then_some("the address is not a multiple of the access's width"),
        }
    }

    /// A sentence, if a padding or a swizzle has been found to remove the conflict.
    pub fn cure(&self) -> Option<String> {
        let cures = Vec::from_iter(self.used().cures().into_iter().map(cure_text));
        (!cures.is_empty())
            .then(|| format!("To remove it here, {}. Every access to the tile must change alike.", cures.join(", or ")))
    }

    pub fn page(&self) -> Page {
        let (used, mut page) = (self.used(), Page::default());
        let guess = guessed_workgroup(&self.launch).map(|guess| format!(", assuming {guess}")).unwrap_or_default();
        page.prose(self.pattern().map(|pattern| format!("LDS address: `{pattern}`{guess}.")).unwrap_or_default());
        let (Some(conflicts), Some(grid)) = (used.conflicts(), self.grid()) else {
            page.prose(format!("Bank conflicts are not known: {}.", self.missing_figure().unwrap_or_default()));
            return page;
        };
        if conflicts.ways == 1 {
            let is_unsure = grid.rule.evidence >= Evidence::Inferred;
            let rule =
                if is_unsure { format!(", by a rule that is {}", grid.rule.evidence.name()) } else { String::new() };
            page.prose(format!("No bank conflict{rule}."));
            return page;
        }
        // With the instruction's offset, the bank is another than that of the addresses alone.
        let Conflicts { group, bank, .. } = grid.rule.conflicts(&grid.addresses);
        let lanes = grid.lanes_at(group, bank);
        page.prose(format!(
            "{}. Lanes {} of wave {} are served together, and ask bank {bank} of {} for different words.",
            conflict_summary(used, &conflicts),
            lane_list(&lanes),
            grid.wave,
            grid.rule.banks
        ));
        page.prose(self.cure().unwrap_or_default());
        page
    }
}

fn lane_list(lanes: &[usize]) -> String {
    let runs = lanes.chunk_by(|lane, next| lane + 1 == *next).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        _ => run.iter().map(usize::to_string).collect(),
    });
    wording::list(runs, "and")
}
