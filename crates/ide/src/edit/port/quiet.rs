//! Which floats cannot be signalling NaNs. For all others, a minimum or a maximum is the same in every mode.

use amdgcn_isa::Half;
use amdgcn_semantics::{Expression, FloatOp, Format, Formula, IntOp, Location, NodeId, Op};

/// A register that is read as a float, or as one word of a 64-bit float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FloatRead {
    pub(super) location: Location,
    pub(super) format: Format,
    /// The half of the register that is read, which matters only for a 16-bit format.
    pub(super) half: Half,
}

/// Whether a node is no signalling NaN, provided that none of the registers is that this adds to `reads`.
pub(super) fn is_quiet_if(formula: &Formula, id: NodeId, format: Format, reads: &mut Vec<FloatRead>) -> bool {
    let constant = |id: NodeId| if let Expression::Constant(bits) = formula[id].expression { Some(bits) } else { None };
    let (op, [first, second, third]) = match formula[id].expression {
        Expression::Constant(bits) => return !format.decode(bits).is_nan(),
        Expression::Read(location) => {
            reads.push(FloatRead { location, format, half: Half::Low });
            return true;
        }
        Expression::Apply(op, operands) => (op, operands),
        _ => return false,
    };
    let sign = format.sign_bit();
    let all_but_sign = formula[id].value_type.ones() & !sign;
    match op {
        // These two may hand on an operand as it is.
        Op::Float(FloatOp::DivisionScale | FloatOp::Exponent, _) => false,
        Op::Float(_, result) | Op::Convert(_, result) | Op::FloatOfInt(_, result) => result.format == format,
        Op::Select => is_quiet_if(formula, second, format, reads) && is_quiet_if(formula, third, format, reads),
        Op::Join => is_quiet_if(formula, first, format, reads) && is_quiet_if(formula, second, format, reads),
        Op::Low | Op::High if format == Format::F64 => is_quiet_if(formula, first, format, reads),
        Op::Int(IntOp::Xor | IntOp::Or, _) if constant(second) == Some(sign) => {
            is_quiet_if(formula, first, format, reads)
        }
        Op::Int(IntOp::And, _) if constant(second) == Some(all_but_sign) => is_quiet_if(formula, first, format, reads),
        Op::Int(IntOp::ShiftRight, _) if format.bits() == 16 && constant(second) == Some(16) => {
            let Expression::Read(location) = formula[first].expression else { return false };
            reads.push(FloatRead { location, format, half: Half::High });
            true
        }
        _ => false,
    }
}
