//! An access to global memory as users see it: its address, and the cache lines that a wave touches.

use amdgcn_analysis::Analysis;
use amdgcn_assembler::wording::count;
use amdgcn_assembler::{Cancellation, FileId};
use amdgcn_flow::launch::{KernelEntry, Launch};
use amdgcn_flow::performance::{Footprint, GlobalAccess, UnknownAddress};
use amdgcn_lints::guessed_workgroup;
use amdgcn_lints::wording::Wording;

use crate::{Page, View};

/// A longer formula says less than the runs of bytes that it gives.
const LONGEST_FORMULA: usize = 120;

#[derive(Clone, Debug)]
pub struct GlobalAccessView {
    /// An index into [`Analysis::items`].
    pub item: u32,
    pub access: GlobalAccess,
    pub is_in_loop: bool,
    /// What its VGPR holds, as a formula with code spans.
    formula: Option<String>,
    /// What was assumed about the workgroup.
    guess: Option<String>,
}

#[derive(Clone, Debug)]
pub struct KernelAccesses {
    pub name: String,
    pub accesses: Vec<GlobalAccessView>,
}

/// The accesses to global memory in each kernel's own code, without spills. A kernel that has none is left out.
pub fn global_accesses(analysis: &Analysis) -> Vec<KernelAccesses> {
    let (program, view) = (analysis.program(), View::new(analysis, FileId::MAIN));
    let of_kernel = |kernel: &KernelEntry| {
        let mut accesses = view.accesses_of(kernel, None);
        accesses.retain(|it| !it.access.is_scratch);
        (!accesses.is_empty()).then(|| KernelAccesses { name: program.kernels()[kernel.kernel].name.clone(), accesses })
    };
    analysis.graph().kernels(program).iter().filter_map(of_kernel).collect()
}

impl View<'_> {
    /// Empty unless the item is such an access in a kernel's own code.
    pub(crate) fn global_access_page(self, item: u32) -> Page {
        let graph = self.analysis.graph();
        let access = graph.position_of(self.program, item).and_then(|position| {
            let kernel = graph.kernels_in(self.program, position.function).first()?;
            self.accesses_of(kernel, Some(position.step)).pop()
        });
        access.map(|access| access.page()).unwrap_or_default()
    }

    fn accesses_of(self, kernel: &KernelEntry, only_step: Option<usize>) -> Vec<GlobalAccessView> {
        let graph = self.analysis.graph();
        let function = graph.function(self.program, kernel.entry.function);
        let steps = only_step.map_or(0..function.code.len(), |step| step..step + 1);
        let accesses = graph.global_accesses(self.program, (kernel, &function), steps, &Cancellation::default());
        let view = |access: GlobalAccess| GlobalAccessView {
            item: function.item_index(access.step),
            is_in_loop: function.innermost_loop(function.block_of(access.step)).is_some(),
            formula: self.address_formula(&kernel.launch, &access),
            guess: guessed_workgroup(&kernel.launch),
            access,
        };
        accesses.unwrap_or_default().into_iter().map(view).collect()
    }

    /// Only the part in which the lanes differ, after `base` for the rest.
    fn address_formula(self, launch: &Launch, access: &GlobalAccess) -> Option<String> {
        let held = access.address.as_ref()?;
        let line = Box::new(|position| {
            format!("line {}", self.analysis.line_number_of(self.analysis.graph().item_at(position)))
        });
        let formula = Wording { launch, active: Some(&held.lanes), line }.formula(&access.lane_dependent_address()?)?;
        let formula =
            Some(formula).filter(|formula| formula.len() <= LONGEST_FORMULA && !formula.contains("for each lane"))?;
        Some(if formula == "0" { "base".to_owned() } else { format!("base + {formula}") })
    }
}

impl GlobalAccessView {
    /// Plain text: the address as a formula where there is one, and otherwise how its bytes lie.
    pub fn pattern(&self) -> Option<String> {
        let footprint = self.access.footprint.as_ref().ok()?;
        Some(self.formula.as_ref().map_or_else(|| runs_text(footprint), |formula| formula.replace('`', "")))
    }

    /// Why the lines are not known, if they are not.
    pub fn missing_figure(&self) -> Option<&'static str> {
        Some(match self.access.footprint.as_ref().err()? {
            UnknownAddress::NotReached => "no path of the dry run comes here",
            UnknownAddress::PerLaneData => "each lane's address is loaded, or computed in a way that is not followed",
            UnknownAddress::InDescriptor => "the buffer's descriptor holds the step from lane to lane",
        })
    }

    pub fn page(&self) -> Page {
        if self.access.is_scratch {
            return Page::of("Its buffer is the wave's scratch memory.");
        }
        let Ok(footprint) = &self.access.footprint else {
            return Page::of(format!("Its cache lines are not known: {}.", self.missing_figure().unwrap_or_default()));
        };
        let mut page = Page::default();
        let guess = self.guess.as_ref().map(|guess| format!(", assuming {guess}")).unwrap_or_default();
        page.prose(
            self.pattern()
                .filter(|_| self.formula.is_some())
                .map(|it| format!("Address: {}{guess}.", crate::page::code(&it)))
                .unwrap_or_default(),
        );
        let verdict = match footprint.lines == footprint.least_lines {
            true => "which is the least".to_owned(),
            false => format!("where {} would do", footprint.least_lines),
        };
        let condition = if footprint.rests_on_stride { ", if the stride is a whole number of lines" } else { "" };
        page.prose(format!(
            "A wave touches {}, in {} of {} bytes{condition}, {verdict}.",
            runs_text(footprint),
            count(footprint.lines, "cache line"),
            footprint.line_bytes,
        ));
        page
    }
}

fn runs_text(footprint: &Footprint) -> String {
    match footprint.runs {
        1 => format!("{} in a row", count(footprint.longest_run, "byte")),
        runs => format!("{runs} runs of up to {}", count(footprint.longest_run, "byte")),
    }
}
