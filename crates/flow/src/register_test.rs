//! What one instruction asks of a scalar register, or how it copies one.

use amdgcn_isa::operation::{Binary, Computation, Operation};
use amdgcn_isa::semantics::{Condition, Control, Purpose};
use amdgcn_isa::{Instruction, Property, Role};

use super::{EXEC, RegisterAccess, Registers, SCALARS, VCC};

/// Compares a register with a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub(super) registers: Registers,
    /// Whether it holds when the register is less, equal and greater.
    pub(super) holds: [bool; 3],
    pub(super) signed: bool,
    pub(super) constant: u32,
}

impl Test {
    /// What a scalar comparison puts in `scc`, or what a branch on `vcc` or `exec` asks.
    pub(super) fn of(instruction: &Instruction, accesses: &[RegisterAccess]) -> Option<Test> {
        if let Control::Branch(condition) = instruction.control() {
            let (file, zero) = match condition {
                Condition::VccZero(zero) => (VCC, zero),
                Condition::ExecZero(zero) => (EXEC, zero),
                _ => return None,
            };
            let registers = Registers { first: file.start, count: instruction.target().wave_size() / 32 };
            return Some(Test { registers, holds: [!zero, zero, !zero], signed: false, constant: 0 });
        }
        let ([access], true) = (accesses, instruction.is(Property::Salu)) else { return None };
        let Computation { operation: Operation::Compare(relation), kind, sources, .. } =
            instruction.computations().next()?
        else {
            return None;
        };
        if kind.bits != 32 || kind.float {
            return None;
        }
        let (holds, signed) = ([relation.less, relation.equal, relation.greater], kind.signed);
        let constant = match (sources[1]?, instruction.number(sources[1]?)?) {
            (Role::Simm16, short) if signed => short as i16 as u32,
            (Role::Simm16, short) => short as u16 as u32,
            (_, bits) => bits as u32,
        };
        access.registers.are_in(SCALARS).then_some(Test { registers: access.registers, holds, signed, constant })
    }

    pub fn negated(self) -> Test {
        Test { holds: self.holds.map(|holds| !holds), ..self }
    }

    pub(super) fn admits(&self, value: u32) -> bool {
        let order = if self.signed { (value as i32).cmp(&(self.constant as i32)) } else { value.cmp(&self.constant) };
        self.holds[(order as i8 + 1) as usize]
    }
}

pub(super) fn copy_offset(instruction: &Instruction, accesses: &[RegisterAccess]) -> Option<i16> {
    let [_, RegisterAccess { purpose: Purpose::Source0, .. }] = accesses else { return None };
    let constant = || i16::try_from(instruction.number(Role::Src1)? as i32).ok();
    let is_word = |computation: &Computation| computation.kind.bits == 32;
    match instruction.is(Property::Salu).then(|| instruction.computations().find(is_word))??.operation {
        Operation::Move => Some(0),
        Operation::Binary(Binary::Add) => constant(),
        Operation::Binary(Binary::Subtract) => constant()?.checked_neg(),
        _ => None,
    }
}
