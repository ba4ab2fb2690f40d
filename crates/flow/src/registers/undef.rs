//! Which results of an instruction are undefined if some of its sources are.
//!
//! It errs on the side of calling a result defined. Compilers read undefined halves, lanes and elements on purpose, and then merge, select
//! or mask them away.

use amdgcn_isa::semantics::class::{DPP, DUAL};
use amdgcn_isa::semantics::{Part, Purpose};
use amdgcn_isa::{Instruction, Property, Role};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::{Binary, IntegerOperation, LaneOperation, Operation};
use smallvec::SmallVec;

use crate::register_set::{RegisterSet, whole};
use crate::{EXEC, Function, RegisterAccess, Registers, Summary};

/// A read of a value, and not of the bits that a partial write leaves alone.
pub(super) fn is_source(access: &RegisterAccess) -> bool {
    access.reads && !access.keeps
}

pub(super) fn role(instruction: &Instruction, access: &RegisterAccess) -> Option<Role> {
    instruction.accesses().nth(access.access.into())?.role
}

/// Each result that is undefined, with the mask of its undefined registers.
pub(super) fn undefined_results(
    function: &Function,
    step: usize,
    undefined: &RegisterSet,
) -> SmallVec<[(Registers, u32); 2]> {
    let summary = function.code[step];
    let sources = summary.all_accesses().filter(|access| is_source(access) && undefined.among(access.registers) != 0);
    let Some(instruction) = sources.clone().next().and_then(|_| function.instruction(step)) else {
        return SmallVec::new();
    };
    // DPP may keep some lanes of its destination, but the others get the undefined value.
    let is_replaced = |access: &RegisterAccess| !access.keeps || summary.is(DPP) && access.part == Part::Whole;
    let results =
        summary.all_accesses().filter(|access| access.writes && is_replaced(access) && instruction.memory().is_none());
    let tainted = results.map(|result| {
        let result_role = role(instruction, result);
        let computation = Computation::all(instruction).find(|half| !summary.is(DUAL) || half.result == result_role);
        let flow = Flow { summary, instruction, computation, undefined, result };
        (result.registers, sources.clone().fold(0, |mask, source| mask | flow.mask_from(source)))
    });
    tainted.filter(|(_, mask)| *mask != 0).collect()
}

/// Brings the set up to date with what a step writes.
pub(super) fn pass(function: &Function, step: usize, undefined: &mut RegisterSet) {
    let summary = function.code[step];
    if summary.may_access_any() {
        *undefined = RegisterSet::default();
    }
    let tainted = undefined_results(function, step, undefined);
    summary.all_accesses().filter(|access| access.writes).for_each(|access| undefined.remove(access.registers));
    tainted.into_iter().for_each(|(registers, mask)| undefined.insert_some(registers, mask));
}

struct Flow<'a> {
    summary: &'a Summary,
    instruction: &'a Instruction,
    /// The one that gives the result.
    computation: Option<Computation>,
    undefined: &'a RegisterSet,
    result: &'a RegisterAccess,
}

impl Flow<'_> {
    fn operation(&self) -> Option<Operation> {
        self.computation.map(|computation| computation.operation)
    }

    fn is_float(&self) -> bool {
        self.computation.is_some_and(|computation| computation.element.format().is_some())
    }

    /// The mask of the result's registers that are undefined because of this source.
    fn mask_from(&self, source: &RegisterAccess) -> u32 {
        let (tainted, all) = (self.undefined.among(source.registers), whole(self.result.registers));
        let operation = self.operation();
        let is_condition = operation == Some(Operation::Select) && source.purpose == Purpose::Source2;
        if !self.takes(source, is_condition) || self.is_constant() || !is_condition && self.has_other_input() {
            return 0;
        }
        use {self::Binary::*, IntegerOperation::*, Operation::*};
        match operation {
            Some(Integer(SaveExec(_))) if self.result.registers.are_in(EXEC) => tainted,
            Some(Integer(SaveExec(_))) => 0,
            _ if tainted == whole(source.registers) || is_condition => all,
            Some(Compare(_)) => all,
            // Each element of a matrix product's result comes from the same element of its accumulator.
            _ if source.purpose == Purpose::Accumulator && source.registers.count == self.result.registers.count => {
                tainted
            }
            _ if self.is_float() => 0,
            _ if source.registers.count != self.result.registers.count || self.instruction.is(Property::Packed) => 0,
            Some(Move | Integer(Not) | Select | Chain(_, Add) | Operation::Binary(Add | Subtract | And | Or | Xor)) => {
                tainted
            }
            Some(Operation::Binary(ShiftLeft)) if self.constant(1).is_some_and(|shift| shift < 32) => tainted & 1,
            _ => 0,
        }
    }

    /// In a dual-issue pair, whether the source belongs to the result's half.
    fn takes(&self, source: &RegisterAccess, is_condition: bool) -> bool {
        let is_own = |half: Computation| match role(self.instruction, source) {
            Some(role) => half.sources.contains(&Some(role)),
            None => is_condition,
        };
        !self.summary.is(DUAL) || self.computation.is_some_and(is_own)
    }

    fn constant(&self, source: usize) -> Option<i64> {
        self.instruction.number(self.computation?.sources[source]?)
    }

    fn register(&self, source: usize) -> Option<amdgcn_isa::Register> {
        self.instruction.register(self.computation?.sources[source]?)
    }

    /// The idioms that make a constant out of any register, such as `x ^ x` and `x & 0`.
    fn is_constant(&self) -> bool {
        use Binary::*;
        let has = |value: i64| (0..2).any(|source| self.constant(source) == Some(value));
        let is_same_twice = self.register(0).is_some() && self.register(0) == self.register(1);
        match self.operation() {
            _ if self.is_float() && !matches!(self.operation(), Some(Operation::Compare(_))) => false,
            Some(Operation::Binary(Xor | Xnor | Subtract | AndNot1) | Operation::Compare(_)) if is_same_twice => true,
            Some(Operation::Integer(IntegerOperation::SubtractWithBorrow)) => is_same_twice,
            Some(Operation::Binary(And | Multiply)) => has(0),
            Some(Operation::Binary(Or)) => has(-1),
            _ => false,
        }
    }

    /// Whether a part of the result, or some of its lanes, may come from a source that is defined.
    fn has_other_input(&self) -> bool {
        use {IntegerOperation::*, Operation::*};
        let merges = match self.operation() {
            Some(Select | Swap | Integer(Pack(..) | PermuteBytes | Align(_) | InsertField)) => true,
            Some(Lanes(
                LaneOperation::CountBelow { .. }
                | LaneOperation::Read
                | LaneOperation::ReadFirst
                | LaneOperation::Write,
            )) => false,
            Some(Lanes(_)) => true,
            // The mask that a compiler keeps for the lanes that have left a loop starts this way.
            Some(Operation::Binary(self::Binary::AndNot1)) => {
                self.summary.reads().any(|read| read.registers.are_in(EXEC))
            }
            Some(Move) => return self.instruction.is(Property::Packed),
            _ => false,
        };
        let is_undef = |source: usize| {
            let role = self.computation.and_then(|computation| computation.sources[source]);
            let mut accesses = self.summary.reads().filter(|access| self::role(self.instruction, access) == role);
            role.is_none() || accesses.any(|access| self.undefined.among(access.registers) != 0)
        };
        merges && !(is_undef(0) && is_undef(1))
    }
}
