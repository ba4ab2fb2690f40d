//! An LDS access as users see it: its addresses, the lanes that meet in a bank, and what would part them.

use std::ops::Range;
use std::sync::Arc;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::{Cancellation, wording};
use amdgcn_flow::dry_run::lds::{LdsReport, LdsUse};
use amdgcn_flow::launch::Launch;
use amdgcn_isa::banks::{BankRule, Conflicts, Evidence};
use amdgcn_lints::{conflict_summary, cure_text, guessed_workgroup};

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
            let view = |(index, used): (usize, &LdsUse)| LdsView {
                item: graph.item_at(used.position),
                launch: kernel.launch.clone(),
                report: report.clone(),
                index,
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
        Some(LdsView { item, launch, report, index })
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

    /// The address as a formula in `lane` and `wave`, or else its first values.
    pub fn pattern(&self) -> Option<String> {
        let (known, addresses) = self.used().addresses.as_ref().zip(self.used().byte_addresses())?;
        let base = if known.is_relative { "base + " } else { "" };
        Some(match formula(&addresses, known.wave_size) {
            Some(formula) => format!("{base}{formula}"),
            None => {
                base.to_owned()
                    + &addresses.iter().flatten().take(8).map(|address| format!("{address}, ")).collect::<String>()
                    + "..."
            }
        })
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

/// Fits where each bit of the lane's and the wave's number adds a constant, as in any tile without a swizzle.
fn formula(addresses: &[Option<u32>], wave_size: usize) -> Option<String> {
    let origin = addresses[0]?;
    let step_of = |bit: u32| addresses[1 << bit].map(|address| address.wrapping_sub(origin));
    let steps = Vec::from_iter((0..addresses.len().next_power_of_two().ilog2()).map(step_of));
    let predicted = |item: usize| {
        let set = steps.iter().enumerate().filter(|(bit, _)| item >> bit & 1 != 0);
        set.map(|(_, step)| *step).try_fold(origin, |sum, step| Some(sum.wrapping_add(step?)))
    };
    addresses
        .iter()
        .enumerate()
        .all(|(item, address)| address.is_none() || *address == predicted(item))
        .then_some(())?;
    let (lane_steps, wave_steps) = steps.split_at(wave_size.ilog2() as usize);
    let mut terms = Vec::new();
    for (name, steps) in [("lane", lane_steps), ("wave", wave_steps)] {
        let mut low = 0;
        // A field of bits whose steps double is one term.
        for field in steps.chunk_by(|step, next| next.is_none() || step.map(|step| step.wrapping_mul(2)) == *next) {
            let divided = if low > 0 { format!(" / {}", 1 << low) } else { String::new() };
            low += field.len();
            let reduced = if low < steps.len() { format!(" % {}", 1 << field.len()) } else { String::new() };
            let factor = field[0].unwrap_or(0) as i32;
            terms.extend(
                (factor != 0).then(|| (factor < 0, format!("{name}{divided}{reduced} * {}", factor.unsigned_abs()))),
            );
        }
    }
    let starts_with_origin = origin != 0 || terms.first().is_none_or(|(is_negative, _)| *is_negative);
    let sum: String =
        terms.iter().map(|(is_negative, term)| format!(" {} {term}", if *is_negative { '-' } else { '+' })).collect();
    Some(if starts_with_origin { format!("{}{sum}", origin as i32) } else { sum.trim_start_matches(" + ").to_owned() })
}

#[cfg(test)]
mod tests {
    use super::formula;

    #[test]
    fn a_formula_is_given_only_if_it_fits_every_lane() {
        let of = |address: fn(u32) -> Option<u32>| formula(&Vec::from_iter((0..192).map(address)), 64);
        let tile = of(|item| Some(item % 16 * 128 + item % 64 / 16 * 16 + item / 64 * 2048));
        assert_eq!(tile.as_deref(), Some("lane % 16 * 128 + lane / 16 * 16 + wave * 2048"));
        assert_eq!(of(|item| Some(1020 - item * 4)).as_deref(), Some("1020 - lane * 4 - wave * 256"));
        assert_eq!(of(|item| (item < 8).then_some(item * 4)).as_deref(), Some("lane * 4"));
        assert_eq!(of(|item| Some((item ^ item >> 3) * 4)), None);
    }
}
