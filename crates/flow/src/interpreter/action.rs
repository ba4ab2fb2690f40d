//! One instruction of a run: the cells that it reads and writes, and how its results are found.

use std::cell::OnceCell;
use std::ops::Range;

use amdgcn_assembler::{Place, Resolved};
use amdgcn_isa::semantics::class::{DS, VALU, VMEM, WRITES_MEMORY};
use amdgcn_isa::semantics::{Direction, MemoryAccess, Space, VgprAddressing};
use amdgcn_isa::{Instruction, Register, RegisterFile, Role};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::{LaneOperation, Operation};
use smallvec::SmallVec;

use crate::meaning::Meaning;
use crate::{AGPRS, ALL_REGISTERS, Registers, SGPRS, VECTORS, VGPRS};
use crate::{Function, Position, Summary};

/// A register's number in the one space of [`Registers`], or [`SCRATCH`].
pub(crate) type Cell = u16;
pub(crate) const SCC: Cell = crate::SCC.start;
/// Stands for all that is spilled to scratch memory.
pub(crate) const SCRATCH: Cell = ALL_REGISTERS.end;
pub(crate) const CELLS: usize = SCRATCH as usize + 1;

/// `None` for what no instruction computes with, such as `mode`.
pub(crate) fn cells_of(register: Register) -> Option<Range<Cell>> {
    Registers::of(register).map(Registers::numbers)
}

#[derive(Clone, Debug)]
pub(crate) struct Write {
    pub(crate) cells: Range<Cell>,
    /// False if it changes some of the cells, and which is not known.
    pub(crate) is_exact: bool,
    /// A goal of the run depends on it.
    pub(crate) is_needed: bool,
}

/// How closely a run follows the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    /// The run follows one lane of any wave, takes that lane to be on, and takes every branch both ways. That is enough
    /// for constants and pointers, and cheap enough for every kernel.
    Outline,
    /// The run follows every lane of a workgroup, and assumes nothing that the launch leaves open.
    Full,
    /// As `Full`, for one possible launch, whose size and shape are taken as they stand even if they are a guess.
    Witness,
}

/// The value of an operand that waited for the end of the file, or the address that `s_getpc_b64` takes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Literal {
    Number(u32),
    Address(Place),
    Distance { from: Place, to: Place },
}

pub(crate) struct Action<'a> {
    pub(crate) position: Position,
    pub(crate) instruction: Option<&'a Instruction>,
    pub(crate) summary: &'a Summary,
    pub(crate) literal: Option<Literal>,
    /// The step may change any register: data among the code, or a call of unknown code.
    pub(crate) is_opaque: bool,
    /// If false, its results are taken as unknown, so that the run need not work out its inputs.
    pub(crate) is_followed: bool,
    pub(crate) writes: SmallVec<[Write; 2]>,
    pub(crate) memory: Option<MemoryAccess>,
    addressing: VgprAddressing,
    reads: OnceCell<SmallVec<[Range<Cell>; 4]>>,
}

impl<'a> Action<'a> {
    pub(crate) fn of(function: &Function<'a>, step: usize, addressing: VgprAddressing) -> Action<'a> {
        let instruction = function.instruction(step);
        let mut action = Action::new(function.position(step), instruction, function.code[step], addressing);
        if let Some(Resolved::Number(number)) =
            instruction.and_then(Instruction::fixup).and_then(|_| function.resolved(step))
        {
            action.literal = Some(Literal::Number(number as u32));
        }
        action
    }

    pub(crate) fn new(
        position: Position,
        instruction: Option<&'a Instruction>,
        summary: &'a Summary,
        addressing: VgprAddressing,
    ) -> Action<'a> {
        let mut action = Action {
            position,
            instruction,
            summary,
            literal: None,
            is_opaque: summary.is_unknown() || summary.control.is_call(),
            is_followed: true,
            writes: SmallVec::new(),
            memory: instruction.and_then(Instruction::memory),
            addressing,
            reads: OnceCell::new(),
        };
        let written = summary.all_accesses().filter(|access| access.writes);
        action.writes.extend(written.map(|access| Write {
            cells: access.registers.numbers(),
            is_exact: true,
            is_needed: false,
        }));
        let mut unplaced = if summary.has_unknown_registers { action.unplaced_writes() } else { Vec::new() };
        if summary.is(WRITES_MEMORY) && action.scratch_access().is_some() {
            unplaced.push(SCRATCH..SCRATCH + 1);
        }
        action.writes.extend(unplaced.into_iter().map(|cells| Write { cells, is_exact: false, is_needed: false }));
        action
    }

    /// For each write to a register whose number is not known, the cells that it may go to.
    fn unplaced_writes(&self) -> Vec<Range<Cell>> {
        let writes = self.instruction.into_iter().flat_map(Instruction::register_uses).filter(|used| used.writes);
        let unplaced = writes.filter(|used| used.relative || self.banked(used.register, used.bank_field).is_none());
        let reach = |register: Register| {
            let file = match register.file {
                RegisterFile::Vgpr => VGPRS,
                RegisterFile::Agpr => AGPRS,
                RegisterFile::Sgpr => SGPRS,
                _ => return None,
            };
            // An index only adds to the written number.
            Some(cells_of(register).map_or(file.start, |cells| cells.start)..file.end)
        };
        unplaced.filter_map(|used| reach(used.register)).collect()
    }

    /// For an access that may be to the work-item's own memory.
    pub(crate) fn scratch_access(&self) -> Option<Direction> {
        let memory = self.memory.filter(|memory| !memory.scalar && !memory.through_lds)?;
        matches!(memory.space, Space::Scratch | Space::Buffer | Space::Flat).then_some(memory.direction)
    }

    /// `None` if an index or an unknown bank hides which registers are meant.
    fn banked(&self, register: Register, bank_field: Option<u8>) -> Option<Range<Cell>> {
        let cells = cells_of(register)?;
        let bank = match self.addressing {
            _ if register.file != RegisterFile::Vgpr => 0,
            VgprAddressing::Banks(bits) => bank_field.map_or(0, |field| u16::from(bits >> (2 * field) & 3)),
            VgprAddressing::Indexed if !self.summary.is(VALU) => 0,
            VgprAddressing::Indexed | VgprAddressing::Unknown => return None,
        };
        let offset = bank * VgprAddressing::BANK_SIZE;
        Some(cells.start + offset..cells.end + offset).filter(|cells| bank == 0 || cells.end <= VGPRS.end)
    }

    /// The cells of the register that an operand names.
    pub(crate) fn operand(&self, role: Role) -> Option<Range<Cell>> {
        let uses =
            self.instruction.filter(|_| self.addressing != VgprAddressing::PLAIN).map(Instruction::register_uses);
        let bank_field = uses.and_then(|mut uses| uses.find(|used| used.role == Some(role))?.bank_field);
        self.banked(self.instruction?.register(role)?, bank_field)
    }

    /// All that the instruction reads, `exec` included.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = Range<Cell>> {
        self.summary.all_accesses().filter(|access| access.reads).map(|access| access.registers.numbers())
    }

    /// Whether `exec` decides which lanes it reads or writes.
    pub(crate) fn uses_lanes(&self) -> bool {
        self.summary.classes.intersects(VALU | VMEM | DS)
            || self.summary.accesses.iter().any(|access| access.registers.are_in(VECTORS))
    }

    /// Whether the instruction copies a word between a lane and an SGPR, as a spill of an SGPR does.
    pub(crate) fn moves_between_lanes(&self) -> bool {
        let mut computations = self.instruction.into_iter().flat_map(Computation::all);
        computations.any(|it| {
            matches!(
                it.operation,
                Operation::Lanes(LaneOperation::Read | LaneOperation::ReadFirst | LaneOperation::Write)
            )
        })
    }

    /// The instruction's formula, which is built the first time that any run asks for it.
    pub(crate) fn meaning(&self) -> Option<&'a Meaning> {
        let instruction = self.instruction.filter(|_| self.is_followed && !self.summary.has_unknown_registers)?;
        self.summary.meaning(instruction, if let VgprAddressing::Banks(banks) = self.addressing { banks } else { 0 })
    }

    /// As `meaning`, unless it accesses memory. Most loads give unknown words, and need no formula.
    pub(crate) fn alu_meaning(&self) -> Option<&'a Meaning> {
        self.memory.is_none().then(|| self.meaning())?
    }

    /// The cells that its results depend on. They are worked out only for the instructions whose results are needed.
    pub(crate) fn reads(&self) -> &[Range<Cell>] {
        self.reads.get_or_init(|| match self.alu_meaning() {
            Some(meaning) => meaning.reads.iter().map(|&cell| cell..cell + 1).collect(),
            // Nothing is known of a matrix product, whatever went in.
            None if !self.is_followed || self.instruction.is_some_and(|it| it.matrix_product().is_some()) => {
                SmallVec::new()
            }
            None => {
                let spilled = (self.scratch_access() == Some(Direction::Load)).then_some(SCRATCH..SCRATCH + 1);
                self.inputs().chain(spilled).collect()
            }
        })
    }

    pub(crate) fn is_needed(&self) -> bool {
        self.is_opaque || self.writes.iter().any(|write| write.is_needed)
    }
}
