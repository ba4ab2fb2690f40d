//! One instruction of a run: the cells that it reads and writes, and how its results are found.

use std::cell::OnceCell;
use std::ops::Range;

use amdgcn_assembler::{ItemKind, Resolved};
use amdgcn_isa::operation::{Formula, Node};
use amdgcn_isa::semantics::class::{VALU, WRITES_MEMORY};
use amdgcn_isa::semantics::{Direction, Space, VgprAddressing};
use amdgcn_isa::{Instruction, Register, RegisterFile, Role};
use smallvec::SmallVec;

use crate::{AGPRS, ALL_REGISTERS, Registers, SGPRS, VGPRS};
use crate::{Function, Position, Summary};

/// A register's number in the one space of [`Registers`], or [`SCRATCH`].
pub(super) type Cell = u16;
pub(super) const SCC: Cell = crate::SCC.start;
/// Stands for all that is spilled to scratch memory.
pub(super) const SCRATCH: Cell = ALL_REGISTERS.end;
pub(super) const CELLS: usize = SCRATCH as usize + 1;

/// `None` for what no instruction computes with, such as `mode`.
pub(super) fn cells_of(register: Register) -> Option<Range<Cell>> {
    Registers::of(register).map(Registers::numbers)
}

#[derive(Clone, Debug)]
pub(super) struct Write {
    pub(super) cells: Range<Cell>,
    /// False if it changes some of the cells, and which is not known.
    pub(super) is_exact: bool,
    /// A goal of the run depends on it.
    pub(super) is_needed: bool,
}

#[derive(Default)]
pub(super) struct Method {
    pub(super) formula: Option<Formula>,
    pub(super) reads: SmallVec<[Range<Cell>; 4]>,
}

pub(super) struct Action<'a> {
    pub(super) position: Position,
    pub(super) instruction: Option<&'a Instruction>,
    pub(super) summary: &'a Summary,
    pub(super) deferred: Option<u32>,
    /// It may change any register: data among the code, or a call of unknown code.
    pub(super) is_opaque: bool,
    pub(super) writes: SmallVec<[Write; 2]>,
    addressing: VgprAddressing,
    method: OnceCell<Box<Method>>,
}

impl<'a> Action<'a> {
    pub(super) fn new(
        function: &Function<'a>,
        step: usize,
        addressing: VgprAddressing,
        follows_call: bool,
    ) -> Action<'a> {
        let instruction = function.instruction(step);
        let deferred = instruction.and_then(Instruction::fixup).and_then(|_| match function.resolved(step)? {
            Resolved::Number(number) => Some(number as u32),
            _ => None,
        });
        let is_opaque = match instruction {
            Some(_) => function.code[step].control.is_call() && !follows_call,
            None => !matches!(function.item(step).kind, ItemKind::Padding(_)),
        };
        let (position, summary, (writes, method)) = (function.position(step), function.code[step], Default::default());
        let mut action = Action { position, instruction, summary, deferred, is_opaque, writes, addressing, method };
        let written = summary.accesses.iter().chain(&summary.implicit).filter(|access| access.writes);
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
    pub(super) fn scratch_access(&self) -> Option<Direction> {
        let memory = self.instruction?.memory().filter(|memory| !memory.scalar && !memory.through_lds)?;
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

    /// The cells of a register that the operand in `role` names.
    pub(super) fn cells(&self, register: Register, role: Option<Role>) -> Option<Range<Cell>> {
        let uses =
            self.instruction.filter(|_| self.addressing != VgprAddressing::PLAIN).map(Instruction::register_uses);
        self.banked(register, uses.and_then(|mut uses| uses.find(|used| used.role == role)?.bank_field))
    }

    pub(super) fn operand(&self, role: Role) -> Option<Range<Cell>> {
        self.cells(self.instruction?.register(role)?, Some(role))
    }

    /// All that the instruction reads, `exec` included.
    pub(super) fn inputs(&self) -> impl Iterator<Item = Range<Cell>> {
        let accesses = self.summary.accesses.iter().chain(&self.summary.implicit);
        accesses.filter(|access| access.reads).map(|access| access.registers.numbers())
    }

    /// It is worked out only for the instructions whose results are needed.
    pub(super) fn method(&self) -> &Method {
        self.method.get_or_init(|| {
            let formula =
                self.instruction.filter(|_| !self.summary.has_unknown_registers).and_then(Instruction::formula);
            let mut reads = SmallVec::new();
            for node in formula.iter().flat_map(|formula| &formula.nodes) {
                if let &Node::Read(register, role) = node {
                    reads.extend(self.cells(register, role));
                }
            }
            // Nothing is known of a matrix product, whatever went in.
            let is_product = self.instruction.is_some_and(|instruction| instruction.matrix_product().is_some());
            if formula.is_none() && !is_product {
                reads.extend(self.inputs());
                reads.extend((self.scratch_access() == Some(Direction::Load)).then_some(SCRATCH..SCRATCH + 1));
            }
            Box::new(Method { formula, reads })
        })
    }

    pub(super) fn is_needed(&self) -> bool {
        self.is_opaque || self.writes.iter().any(|write| write.is_needed)
    }
}
