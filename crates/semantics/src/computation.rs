//! The operation of an ALU instruction, and which operand plays which part in it. Formulas are built from this, and
//! a check that only wants to know whether an instruction is a sum or a copy asks it in place of a whole formula.

use amdgcn_isa::semantics::Unit;
use amdgcn_isa::{Encoding, Instruction, Role};

use crate::Element;
use crate::opcode::{Opcode, Order};
use crate::operation::{Binary, FloatOperation, Operation};

/// What an instruction computes, or one half of a dual-issue pair.
#[derive(Clone, Copy, Debug)]
pub struct Computation {
    pub operation: Operation,
    /// The type of the first source. Where the operation is packed, this is the type of each element.
    pub element: Element,
    /// `None` if the result goes only to `scc`, `vcc` or `exec`.
    pub result: Option<Role>,
    /// In the operation's order: `v_lshlrev_b32` has its shift second, and `s_addk_i32` its destination first.
    pub sources: [Option<Role>; 3],
    pub(crate) opcode: Opcode,
}

impl Computation {
    /// One for an ALU instruction, two for a dual-issue pair, and none for any other instruction.
    pub fn all(instruction: &Instruction) -> impl Iterator<Item = Computation> + use<> {
        let opcode_of = |mnemonic: &'static str| Opcode::of(mnemonic, instruction.target());
        let is_alu = |opcode: &Opcode| !matches!(opcode.operation, Operation::System(_) | Operation::Atomic(_));
        let own = instruction.memory().is_none().then(|| opcode_of(instruction.mnemonic())).flatten().filter(is_alu);
        let second = instruction.second_mnemonic().and_then(opcode_of);
        let halves = [(own, false), (second, true)];
        halves.map(|(opcode, is_second)| Some(Computation::new(instruction, opcode?, is_second))).into_iter().flatten()
    }

    /// The instruction's own computation, or the first of a dual-issue pair.
    pub fn of(instruction: &Instruction) -> Option<Computation> {
        Computation::all(instruction).next()
    }

    fn operations_per_lane(self) -> u64 {
        let steps = match self.operation {
            Operation::Dot(count) => return 2 * u64::from(count),
            _ if self.element.format().is_none() => 0,
            Operation::Binary(Binary::Add | Binary::Subtract | Binary::Multiply) => 1,
            Operation::Float(FloatOperation::LegacyMultiply) => 1,
            Operation::Float(FloatOperation::MultiplyAdd { .. } | FloatOperation::MixedMultiplyAdd { .. }) => 2,
            _ => 0,
        };
        if self.opcode.is_packed { 2 * steps } else { steps }
    }

    fn new(instruction: &Instruction, opcode: Opcode, is_second: bool) -> Computation {
        use Role::*;
        let (results, roles, constants): (&[Role], [Role; 3], &[Role]) =
            match (instruction.encoding(), opcode.operation) {
                _ if is_second => (&[VdstY], [Src0Y, Src1Y, Src2Y], &[Imm, ImmX]),
                (Encoding::Vopd | Encoding::Vopd3, _) => (&[VdstX], [Src0X, Src1X, Src2X], &[ImmX, Imm]),
                (Encoding::Sopk, Operation::Move | Operation::ConditionalMove) => (&[Sdst], [Simm16, Src1, Src2], &[]),
                (Encoding::Sopk, Operation::Compare(_)) => (&[], [Sdst, Simm16, Src2], &[]),
                (Encoding::Sopk, _) => (&[Sdst], [Sdst, Simm16, Src2], &[]),
                // The tables list the destination of `s_movreld_b32` as its first source.
                (Encoding::Sop1, Operation::MoveRelative { source: false, .. }) => (&[Src0], [Src1, Src2, Src2], &[]),
                _ if instruction.unit() == Unit::Lds => (&[Vdst], [Addr, Data0, Data1], &[]),
                _ => (&[Vdst, Sdst], [Src0, Src1, Src2], &[Imm]),
            };
        let first_of = |roles: &[Role]| roles.iter().copied().find(|&role| instruction.operand(role).is_some());
        let (result, [first, second, third]) = (first_of(results), roles.map(|role| first_of(&[role])));
        let sources = match opcode.order {
            Order::Plain => [first, second, third],
            Order::Reversed => [second, first, third],
            Order::Accumulating => [first, second, result],
            Order::ConstantFactor => [first, first_of(constants), second],
            Order::ConstantAddend => [first, second, first_of(constants)],
        };
        Computation { operation: opcode.operation, element: opcode.sources[0], result, sources, opcode }
    }
}

/// The additions and multiplications of a whole wave: those of floats, dot products and matrix products.
pub fn arithmetic_operations(instruction: &Instruction) -> u64 {
    match instruction.matrix_product() {
        Some(product) => product.operations(),
        None if instruction.unit() == Unit::Valu => {
            let per_lane: u64 = Computation::all(instruction).map(Computation::operations_per_lane).sum();
            per_lane * u64::from(instruction.target().wave_size())
        }
        None => 0,
    }
}
