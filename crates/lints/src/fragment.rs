//! Waits and hazards in a fragment of code, such as an asm statement, and across its edges.
//!
//! The code on the other side of an edge is the compiler's, and is not known. It is stood in for by the one instruction
//! that matters: a move that writes an input just before the fragment, or one that reads a result just after it.

use amdgcn_assembler::finding::{Finding, Site};
use amdgcn_assembler::{Cancellation, Program};
use amdgcn_flow::{Function, FunctionId, Graph, Kind, RegisterAccess, Registers, Summary};
use amdgcn_isa::semantics::class::*;
use amdgcn_isa::semantics::{Control, InstructionClass, Part, Purpose};
use amdgcn_isa::{Register, RegisterFile};

use crate::hazards::{self, LONGEST_PATH, Rulebook};
use crate::listing::Listing;
use crate::placement::place_insertions;
use crate::waits::{self, Feasibility, MissingWait};

/// The compiler's moves that write a VGPR, an AGPR and an SGPR: `v_mov_b32`, `v_accvgpr_write_b32` and
/// `v_readfirstlane_b32`.
const WRITERS: [InstructionClass; 3] = [
    VALU.union(WRITES_VECTOR),
    VALU.union(WRITES_VECTOR).union(ACC_WRITE),
    VALU.union(WRITES_SCALAR).union(READS_LANE),
];
/// The classes of the instructions that read a register back: `v_mov_b32`, `v_accvgpr_read_b32` and `s_mov_b32`.
const READERS: [InstructionClass; 3] = [
    VALU.union(WRITES_VECTOR),
    VALU.union(WRITES_VECTOR).union(ACC_READ),
    SALU.union(WRITES_SCALAR).union(READS_SCALAR),
];

/// Something that the fragment leaves to the code around it.
#[derive(Clone, Debug)]
pub struct OpenEdge {
    /// The instruction of the fragment at which the wait or hazard starts or ends.
    pub site: Site,
    /// The instructions that would close it.
    pub lines: Vec<String>,
}

pub struct Fragment<'a> {
    program: &'a Program,
    graph: &'a Graph,
    /// The kinds of the fragment's instructions, and then those of [`WRITERS`] and [`READERS`].
    kinds: Vec<Kind>,
    rulebook: Rulebook,
}

impl<'a> Fragment<'a> {
    pub fn new(program: &'a Program, graph: &'a Graph) -> Fragment<'a> {
        let stand_ins =
            WRITERS.into_iter().chain(READERS).map(|classes| Kind { classes: classes | ANYTHING, passes: 0 });
        let kinds = Vec::from_iter(graph.summaries.kinds.iter().copied().chain(stand_ins));
        let mut rulebook = Rulebook::new(&graph.summaries.machine);
        rulebook.learn(&kinds);
        Fragment { program, graph, kinds, rulebook }
    }

    fn listing(&self, function: FunctionId) -> Listing<'a> {
        Listing { program: self.program, graph: self.graph, function }
    }

    fn missing_waits(&self, function: &Function) -> Vec<MissingWait> {
        let cancellation = Cancellation::default();
        let feasibility = Feasibility::new(self.program, self.graph, function, &cancellation);
        waits::missing_waits(function, &self.graph.summaries.machine, feasibility)
    }

    /// The missing waits and the hazards between the fragment's own instructions.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for id in self.graph.function_ids() {
            let (function, listing) = (&self.graph.function(self.program, id), self.listing(id));
            findings.extend(self.missing_waits(function).iter().map(|wait| wait.finding(&listing)));
            findings.extend(hazards::check(function, &self.rulebook).iter().map(|hazard| hazard.finding(&listing)));
        }
        place_insertions(self.program, &mut findings);
        findings
    }

    /// `None` if control does not fall off the fragment's end.
    fn last_function(&self) -> Option<Function<'a>> {
        let function = self.graph.function(self.program, self.graph.function_ids().last()?);
        matches!(function.code.last()?.control, Control::Next | Control::Branch(_)).then_some(function)
    }

    /// The last load of each counter that may still be in flight at the end. Its wait covers the loads before it.
    pub fn loads_in_flight(&self) -> Vec<OpenEdge> {
        let Some(function) = self.last_function() else { return Vec::new() };
        let machine = &self.graph.summaries.machine;
        // A load that is used too early inside the fragment has its finding there, whose fix retires it.
        let missing = self.missing_waits(&function);
        let loads = waits::loads_in_flight_at_end(&function, machine).into_iter();
        let loads = loads.filter(|(step, _)| missing.iter().all(|wait| wait.operation() != *step));
        let listing = self.listing(function.id);
        loads
            .map(|(step, wait)| OpenEdge { site: listing.site(step, None), lines: wait.instructions(&machine.target) })
            .collect()
    }

    /// The hazard that arises if a vector instruction writes this input just before the fragment.
    pub fn hazard_after_write_of(&self, input: Register) -> Option<OpenEdge> {
        let function = self.graph.function(self.program, self.graph.function_ids().next()?);
        let length = 1 + (0..LONGEST_PATH).take_while(|&step| function.next(step).is_some()).count();
        let writer = self.stand_in(input, true, &function.code[..length])?;
        let hazard = hazards::check_over_edge(&[&[&writer], &function.code[..length]].concat(), 1, &self.rulebook)?;
        let step = hazard.consumer - 1;
        Some(OpenEdge {
            site: self.listing(function.id).site(step, hazard.operands().map(|(_, consumer)| consumer)),
            lines: hazard.remedy(function.instruction(step), hazard.lacking(), &self.graph.summaries.machine),
        })
    }

    /// The hazard that arises if an instruction reads this result just after the fragment, unless the compiler pads it.
    pub fn hazard_before_read_of(&self, result: Register) -> Option<OpenEdge> {
        let function = self.last_function()?;
        let earlier = (0..function.code.len() - 1).rev().take_while(|&step| function.next(step).is_some());
        let start = earlier.take(LONGEST_PATH).last().unwrap_or(function.code.len() - 1);
        let end = &function.code[start..];
        let reader = self.stand_in(result, false, end)?;
        let hazard = hazards::check_over_edge(&[end, &[&reader]].concat(), end.len(), &self.rulebook)?;
        // Where forwarding needs it, the compiler puts one wait state between any statement and a reader of its result.
        hazard.needs_more_than_a_nop().then(|| OpenEdge {
            site: self
                .listing(function.id)
                .site(start + hazard.producer, hazard.operands().map(|(producer, _)| producer)),
            lines: hazard.remedy(None, hazard.lacking(), &self.graph.summaries.machine),
        })
    }

    /// The compiler's move that writes or reads the first register of a range, which `code` must name.
    fn stand_in(&self, range: Register, writes: bool, code: &[&Summary]) -> Option<Summary> {
        let files = [RegisterFile::Vgpr, RegisterFile::Agpr, RegisterFile::Sgpr];
        let row = files.iter().position(|&file| file == range.file)? + if writes { 0 } else { WRITERS.len() };
        let kind = self.graph.summaries.kinds.len() + row;
        let registers = Registers::of(Register::new(range.file, range.first, 1))?;
        let mut accesses = code.iter().flat_map(|summary| &summary.accesses);
        let mut access: RegisterAccess = *accesses.find(|access| access.registers.overlap(registers))?;
        (access.registers, access.part) = (registers, Part::Whole);
        (access.reads, access.writes, access.keeps) = (!writes, writes, false);
        access.purpose = if writes { Purpose::Result } else { Purpose::Source0 };
        Some(Summary::stand_in(kind as u32, self.kinds[kind].classes, access))
    }
}
