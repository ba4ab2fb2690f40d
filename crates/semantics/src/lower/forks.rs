//! GCN's own way of running both sides of a divergent branch, with a stack in the first SGPRs.
//!
//! An entry of the stack is four registers: the mask of the side that has to wait, and then its address.

use amdgcn_isa::{RegisterFile, Role};

use super::registers::Registers;
use crate::builder::Value;
use crate::{Control, Expression, IntOp, Location, Modes, Type};

struct Stack<'a> {
    registers: Registers<'a>,
    depth: Value<'a>,
}

impl<'a> Stack<'a> {
    fn of(registers: Registers<'a>) -> Stack<'a> {
        Stack { registers, depth: registers.special(RegisterFile::Mode) >> u64::from(Modes::FORK_DEPTH_SHIFT) }
    }

    fn word(&self, entry: Value<'a>, word: u16) -> Value<'a> {
        self.registers.read_at(Location::new(RegisterFile::Sgpr, word), Some(entry << 2))
    }

    fn go_on(&self, depth: Value<'a>, mask: Value<'a>, address: Value<'a>) {
        let mode = self.registers.special(RegisterFile::Mode).with_field(Modes::FORK_DEPTH_SHIFT, 3, depth);
        self.registers.write_special(RegisterFile::Mode, mode);
        self.registers.write_special(RegisterFile::Exec, mask);
        self.registers.set_control(Control::Jump(address.id));
    }
}

/// If the lanes disagree, the side with fewer lanes runs first, and the other is put on the stack.
pub(super) fn fork(registers: Registers) -> Option<()> {
    let (stack, exec) = (Stack::of(registers), registers.mask(RegisterFile::Exec));
    let next = registers.builder.node(Expression::NextAddress, Type::Wide, true);
    let (condition, target) = match registers.instruction.takes(Role::Simm16) {
        true => (Role::Sdst, next + (registers.read(Role::Simm16, 0)?.field(0, 16, true) << 2).widened(true)),
        false => (Role::Src0, registers.read_wide(Role::Src1)?),
    };
    let taken = registers.read_wide(condition)? & exec;
    let others = exec ^ taken;
    let diverges = taken.is_nonzero() & others.is_nonzero();
    let are_others_fewer = others.count(IntOp::CountOnes).below(taken.count(IntOp::CountOnes));
    let branches = others.equals(0) | diverges & !are_others_fewer;
    let waiting = [branches.select(others, taken).words(), branches.select(next, target).words()].concat();
    for (word, value) in (0..).zip(waiting) {
        let kept = diverges.select(value, stack.word(stack.depth, word));
        registers.write_at(Location::new(RegisterFile::Sgpr, word), Some(stack.depth << 2), kept, kept);
    }
    stack.go_on(stack.depth + diverges.as_word(), branches.select(taken, others), branches.select(target, next));
    Some(())
}

/// Runs the side that waits, unless the stack is back at the depth that the operand has.
pub(super) fn join(registers: Registers) -> Option<()> {
    let (stack, exec) = (Stack::of(registers), registers.mask(RegisterFile::Exec));
    let next = registers.builder.node(Expression::NextAddress, Type::Wide, true);
    let is_done = stack.depth.equals(registers.read(Role::Src0, 0)?);
    let depth = (stack.depth - (!is_done).as_word()) & 7;
    let waiting = |word: u16| stack.word(depth, word).join(stack.word(depth, word + 1));
    stack.go_on(depth, is_done.select(exec, waiting(0)), is_done.select(next, waiting(2)));
    Some(())
}
