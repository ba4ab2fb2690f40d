//! An access to global memory in a loop whose lanes lie so far apart that most of each cache line is moved for nothing.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::wording::count;
use amdgcn_assembler::{Cancellation, Cancelled, FindingCode, Program, Severity};
use amdgcn_flow::performance::{Footprint, GlobalAccess};
use amdgcn_flow::{Function, Graph};

use crate::guessed_workgroup;
use crate::listing::Listing;

pub(crate) const UNCOALESCED_ACCESS: FindingCode = FindingCode {
    name: "uncoalesced-access",
    severity: Severity::Hint,
    documentation: "An access to global memory in a loop touches at least four times as many cache lines as its bytes \
        need, and the memory system moves whole lines. Let neighbouring lanes take neighbouring addresses, and exchange \
        the data through LDS if need be. Accesses that differ only in their offsets are judged together, and the first \
        gets the hint. One whose stride is an argument gets none, unless the argument's value is stated.",
};

/// The hint needs this many times the least number of lines, and this many lines.
const LEAST_WASTE: u32 = 4;
const FEWEST_LINES: u32 = 16;

#[derive(Debug)]
pub(crate) struct ScatteredAccess {
    pub(crate) step: usize,
    /// How many accesses share its address, itself included, and what they touch together.
    accesses: usize,
    footprint: Footprint,
    guess: Option<String>,
}

pub(crate) fn check(
    program: &Program,
    graph: &Graph,
    function: &Function,
    cancellation: &Cancellation,
) -> Result<Vec<ScatteredAccess>, Cancelled> {
    let kernel = graph.kernels_in(program, function.id).first();
    let Some(kernel) = kernel.filter(|_| program.severity(UNCOALESCED_ACCESS).is_some()) else { return Ok(Vec::new()) };
    let accesses = graph.global_accesses(program, (kernel, function), function.steps_in_loops(), cancellation)?;
    let loop_of = |access: &GlobalAccess| function.innermost_loop(function.block_of(access.step));

    // A lane may read a whole line in several pieces, and then nothing is wasted.
    let mut groups: Vec<(&GlobalAccess, &Footprint, Vec<i64>)> = Vec::new();
    for access in accesses.iter().filter(|access| !access.is_scratch) {
        let footprint = access.footprint.as_ref().ok().filter(|it| !it.rests_on_stride && is_scattered(it));
        let Some(footprint) = footprint else { continue };
        let mut alike = groups.iter_mut().filter(|(first, ..)| loop_of(first) == loop_of(access));
        match alike.find_map(|(first, _, offsets)| Some((access.distance_from(first)?, offsets))) {
            Some((distance, offsets)) => offsets.push(distance),
            None => groups.push((access, footprint, vec![0])),
        }
    }
    let scattered = |(first, footprint, distances): (&GlobalAccess, &Footprint, Vec<i64>)| {
        let offsets = Vec::from_iter(distances.iter().map(|distance| first.offset + distance));
        let footprint = Footprint::of(footprint.addresses.clone(), &offsets, first.bytes, footprint.line_bytes, false);
        let guess = guessed_workgroup(&kernel.launch);
        is_scattered(&footprint).then_some(ScatteredAccess {
            step: first.step,
            accesses: offsets.len(),
            footprint,
            guess,
        })
    };
    Ok(groups.into_iter().filter_map(scattered).collect())
}

fn is_scattered(footprint: &Footprint) -> bool {
    footprint.lines >= FEWEST_LINES.max(LEAST_WASTE * footprint.least_lines)
}

impl ScatteredAccess {
    pub(crate) fn finding(&self, listing: &Listing) -> Finding {
        let Footprint { lines, least_lines, line_bytes, .. } = self.footprint;
        let others = match self.accesses - 1 {
            0 => String::new(),
            others => format!(", with {} at the same address", count(others, "more instruction")),
        };
        let guess = self.guess.as_ref().map(|guess| format!(" (assuming {guess})")).unwrap_or_default();
        let message = format!(
            "a wave touches {lines} cache lines of {line_bytes} bytes here{others}, where {least_lines} would do{guess}"
        );
        Finding::new(UNCOALESCED_ACCESS, listing.site(self.step, None), message)
    }
}
