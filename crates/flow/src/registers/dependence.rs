//! Which results of an instruction are spoilt if some of its sources hold garbage.
//!
//! It errs on the side of none. Compilers read undefined halves, lanes and elements on purpose, and then merge, select
//! or mask them away.

use amdgcn_isa::operation::{Binary, Computation, Operation};
use amdgcn_isa::semantics::Purpose;
use amdgcn_isa::semantics::class::DUAL;
use amdgcn_isa::{Instruction, Property, Role};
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

/// Each result that is spoilt, with the mask of its spoilt registers.
pub(super) fn spoilt_results(
    function: &Function,
    step: usize,
    garbage: &RegisterSet,
) -> SmallVec<[(Registers, u32); 2]> {
    let summary = function.code[step];
    let sources = summary.all_accesses().filter(|access| is_source(access) && garbage.among(access.registers) != 0);
    let Some(instruction) = sources.clone().next().and_then(|_| function.instruction(step)) else {
        return SmallVec::new();
    };
    let results =
        summary.all_accesses().filter(|access| access.writes && !access.keeps && instruction.memory().is_none());
    let spoilt = results.map(|result| {
        let result_role = role(instruction, result);
        let computation = instruction.computations().find(|half| !summary.is(DUAL) || half.result == result_role);
        let flow = Flow { summary, instruction, computation, garbage, result };
        (result.registers, sources.clone().fold(0, |mask, source| mask | flow.mask_from(source)))
    });
    spoilt.filter(|(_, mask)| *mask != 0).collect()
}

/// Brings the set up to date with what a step writes.
pub(super) fn pass(function: &Function, step: usize, garbage: &mut RegisterSet) {
    let summary = function.code[step];
    if summary.may_access_any() {
        *garbage = RegisterSet::default();
    }
    let spoilt = spoilt_results(function, step, garbage);
    summary.all_accesses().filter(|access| access.writes).for_each(|access| garbage.remove(access.registers));
    spoilt.into_iter().for_each(|(registers, mask)| garbage.insert_some(registers, mask));
}

struct Flow<'a> {
    summary: &'a Summary,
    instruction: &'a Instruction,
    /// The one that gives the result.
    computation: Option<Computation>,
    garbage: &'a RegisterSet,
    result: &'a RegisterAccess,
}

impl Flow<'_> {
    fn mask_from(&self, source: &RegisterAccess) -> u32 {
        let (spoilt, all) = (self.garbage.among(source.registers), whole(self.result.registers));
        let operation = self.computation.map(|computation| computation.operation);
        let is_condition = operation == Some(Operation::Select) && source.purpose == Purpose::Source2;
        if !self.takes(source, is_condition) || self.is_constant() || !is_condition && self.has_other_input() {
            return 0;
        }
        use {self::Binary::*, Operation::*};
        match operation {
            Some(SaveExec(_)) if self.result.registers.are_in(EXEC) => spoilt,
            Some(SaveExec(_)) => 0,
            _ if spoilt == whole(source.registers) || is_condition => all,
            Some(Compare(_)) => all,
            _ if source.registers.count != self.result.registers.count || self.instruction.is(Property::Packed) => 0,
            Some(Move | Not | Select | Chain(_, Add) | Operation::Binary(Add | Subtract | And | Or | Xor)) => spoilt,
            Some(Operation::Binary(ShiftLeft)) if self.constant(1).is_some_and(|shift| shift < 32) => spoilt & 1,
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
        match self.computation.map(|computation| computation.operation) {
            Some(Operation::Binary(Xor | Xnor | Subtract | AndNot1) | Operation::Compare(_)) if is_same_twice => true,
            Some(Operation::SubtractWithBorrow) => is_same_twice,
            Some(Operation::Binary(And | Multiply)) => has(0),
            Some(Operation::Binary(Or)) => has(-1),
            _ => false,
        }
    }

    /// Whether a part of the result, or some of its lanes, may come from a source that is not garbage.
    fn has_other_input(&self) -> bool {
        use Operation::*;
        let merges = match self.computation.map(|computation| computation.operation) {
            Some(Select | Pack(..) | PermuteBytes | Align(_) | InsertField | Swap | Permute(_)) => true,
            // The mask that a compiler keeps for the lanes that have left a loop starts this way.
            Some(Operation::Binary(self::Binary::AndNot1)) => {
                self.summary.reads().any(|read| read.registers.are_in(EXEC))
            }
            Some(Move) => return self.instruction.is(Property::Packed),
            _ => false,
        };
        let is_garbage = |source: usize| {
            let role = self.computation.and_then(|computation| computation.sources[source]);
            let mut accesses = self.summary.reads().filter(|access| self::role(self.instruction, access) == role);
            role.is_none() || accesses.any(|access| self.garbage.among(access.registers) != 0)
        };
        merges && !(is_garbage(0) && is_garbage(1))
    }
}
