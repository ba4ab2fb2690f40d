//! Float arithmetic, with the modifiers of its result.

use amdgcn_isa::{RegisterFile, Role, hardware};

use super::operands::{Operands, with_sign};
use crate::builder::Value;
use crate::operation::{Binary, FloatOperation, Operation};
use crate::{Arithmetic, Element, FloatOp, Format, NanRule, Op, Relation, Type};

/// A float of a known format and mode, to write arithmetic with.
#[derive(Clone, Copy)]
struct Float<'a> {
    value: Value<'a>,
    arithmetic: Arithmetic,
}

impl<'a> Float<'a> {
    fn with(self, value: Value<'a>) -> Float<'a> {
        Float { value, ..self }
    }

    fn number(self, number: f64) -> Float<'a> {
        self.with(crate::builder::Term::beside(self.arithmetic.format.encode(number), self.value))
    }

    fn apply(self, op: FloatOp, other: Float<'a>) -> Float<'a> {
        self.with(self.value.float(op, self.arithmetic, other.value))
    }

    fn ternary(self, op: FloatOp, second: Float<'a>, third: Float<'a>) -> Float<'a> {
        self.with(self.value.ternary(Op::Float(op, self.arithmetic), second.value, third.value))
    }

    fn is(self, relation: Relation, other: Float<'a>) -> Value<'a> {
        self.value.binary(Op::FloatCompare(relation, self.arithmetic), other.value)
    }

    fn signed(self, is_absolute: bool, is_negated: bool) -> Float<'a> {
        self.with(with_sign(self.value, self.arithmetic.format.bits(), is_absolute, is_negated))
    }

    /// This float where the condition holds, and `other` elsewhere.
    fn if_else(self, condition: Value<'a>, other: Float<'a>) -> Float<'a> {
        self.with(condition.select(self.value, other.value))
    }

    fn is_zero(self) -> Value<'a> {
        self.is(Relation::EQUAL, self.number(0.0))
    }

    fn flushing(self) -> Float<'a> {
        Float { arithmetic: self.arithmetic.flushing(), ..self }
    }
}

/// Applies `mul:` or `div:`, and then `clamp`.
pub(super) fn with_output_modifiers<'a>(operands: &Operands<'a>, value: Value<'a>, format: Format) -> Value<'a> {
    let mut result = Float { value, arithmetic: operands.modes.arithmetic(format) };
    // Before gfx12, the hardware ignores the factor in IEEE mode, and while denormal results are kept.
    let scales = !hardware::has_ieee_mode(operands.target())
        || !operands.modes.is_ieee(operands.target()) && result.arithmetic.flushes_result;
    if let (true, factor @ 1..) = (scales, operands.modifier(Role::Omod)) {
        // A zero or a denormal loses its sign, but a number that only the halving makes too small keeps it.
        let (flushing, factor) = (result.flushing(), result.number([2.0, 4.0, 0.5][factor as usize - 1]));
        result = result.number(0.0).if_else(flushing.is_zero(), flushing.apply(FloatOp::Multiply, factor));
    }
    if operands.clamps() {
        let clamped = result.apply(FloatOp::Clamp, result);
        let passes_nan = !operands.modes.clamps_nan_to_zero(operands.target());
        result = if passes_nan { result.if_else(result.is(Relation::UNORDERED, result), clamped) } else { clamped };
    }
    result.value
}

/// `v_pack_b32_f16` treats its halves as floats: it flushes denormals by the mode, and makes NaNs quiet.
pub(super) fn as_input<'a>(operands: &Operands<'a>, half: Value<'a>) -> Value<'a> {
    let (format, target) = (Format::F16, operands.target());
    let mut result = half;
    if operands.modes.arithmetic(format).flushes_inputs {
        result = (half & format.exponent_mask()).is_nonzero().select(half, half & format.sign_bit());
    }
    if operands.modes.is_ieee(target) || !hardware::has_ieee_mode(target) {
        let is_nan = (half & format.magnitude_mask()).compare(Relation::GREATER, false, format.exponent_mask());
        result = is_nan.select(half | format.quiet_bit(), result);
    }
    result
}

fn binary_op(operands: &Operands, binary: Binary) -> Option<FloatOp> {
    let rule =
        if operands.modes.is_ieee(operands.target()) { NanRule::NumberUnlessSignalling } else { NanRule::Number };
    Some(match binary {
        Binary::Add => FloatOp::Add,
        Binary::Subtract => FloatOp::Subtract,
        Binary::Multiply => FloatOp::Multiply,
        Binary::Min => FloatOp::Min(rule),
        Binary::Max => FloatOp::Max(rule),
        Binary::Minimum => FloatOp::Min(NanRule::Nan),
        Binary::Maximum => FloatOp::Max(NanRule::Nan),
        _ => return None,
    })
}

pub(super) fn value<'a>(operands: &Operands<'a>) -> Option<Value<'a>> {
    let format = operands.format()?;
    let mut arithmetic = operands.modes.arithmetic(format);
    let only_chooses = matches!(
        operands.opcode.operation,
        Operation::Binary(Binary::Min | Binary::Max) | Operation::Chain(..) | Operation::Median
    );
    if only_chooses && operands.target().generation() < 9 {
        // Before gfx9, minimum and maximum keep denormals in every mode.
        arithmetic = Arithmetic::exact(format);
    }
    let source = |index: usize| Some(Float { value: operands.source(index)?, arithmetic });
    let first = source(0)?;
    let result = match operands.opcode.operation {
        Operation::Binary(binary) => first.apply(binary_op(operands, binary)?, source(1)?),
        Operation::Chain(inner, outer) => {
            first.apply(binary_op(operands, inner)?, source(1)?).apply(binary_op(operands, outer)?, source(2)?)
        }
        Operation::Median => {
            let (min, max) = (binary_op(operands, Binary::Min)?, binary_op(operands, Binary::Max)?);
            let (second, third) = (source(1)?, source(2)?);
            let (lower, has_nan) = (
                first.apply(min, second),
                first.is(Relation::UNORDERED, second) | third.is(Relation::UNORDERED, third),
            );
            lower.apply(min, third).if_else(has_nan, lower.apply(max, first.apply(max, second).apply(min, third)))
        }
        Operation::Float(FloatOperation::Plain(op @ FloatOp::Exponent)) => return Some(first.apply(op, first).value),
        Operation::Float(operation) => special(operands, operation, first, source(1), source(2))?,
        _ => return None,
    };
    Some(with_output_modifiers(operands, result.value, format))
}

fn multiply_add<'a>(is_fused: bool, left: Float<'a>, right: Float<'a>, addend: Float<'a>) -> Float<'a> {
    match is_fused {
        true => left.ternary(FloatOp::FusedMultiplyAdd, right, addend),
        // The unfused instructions know no denormals.
        false => left.flushing().apply(FloatOp::Multiply, right).apply(FloatOp::Add, addend),
    }
}

fn special<'a>(
    operands: &Operands<'a>,
    operation: FloatOperation,
    first: Float<'a>,
    second: Option<Float<'a>>,
    third: Option<Float<'a>>,
) -> Option<Float<'a>> {
    use FloatOperation::*;
    let format = first.arithmetic.format;
    let largest = first.number(format.decode(format.largest()));
    let unary = |op: FloatOp| {
        if !op.is_transcendental() {
            return first.apply(op, first);
        }
        operands.mark_approximate();
        let nearest =
            Float { arithmetic: Arithmetic { rounding: crate::Rounding::NearestEven, ..first.arithmetic }, ..first };
        // The 32-bit approximations know no denormals, except for the trigonometric ones.
        let flushes = format == Format::F32 && !matches!(op, FloatOp::Sine | FloatOp::Cosine | FloatOp::Tanh);
        first.with(if flushes { nearest.flushing() } else { nearest }.apply(op, first).value)
    };
    let has_zero_factor = || Some(first.is_zero() | second?.is_zero());
    Some(match operation {
        Plain(op @ (FloatOp::Scale | FloatOp::TwoOverPiBits)) => {
            first.apply(op, first.with(operands.source_as(1, Element::Signed(format.bits().min(32) as u8))?))
        }
        Plain(op @ FloatOp::DivisionScale) => {
            operands.set_flag(first.ternary(FloatOp::DivisionIsScaled, second?, third?).value);
            first.ternary(op, second?, third?)
        }
        Plain(op @ FloatOp::DivisionFixup) => first.ternary(op, second?, third?),
        DivisionMultiplyAdd => {
            let first = Float { arithmetic: Arithmetic { flushes_inputs: false, ..first.arithmetic }, ..first };
            let (unscaled, plain) =
                (first.ternary(FloatOp::DivisionUnscale, second?, third?), multiply_add(true, first, second?, third?));
            unscaled.if_else(operands.mask(RegisterFile::Vcc).mask_bit(), plain)
        }
        Plain(op) => unary(op),
        InfinityClamped(op) | InfinityZeroed(op) => {
            let result = unary(op);
            let sign = result.value & format.sign_bit();
            let limit = if matches!(operation, InfinityClamped(_)) { sign | largest.value } else { sign };
            first.with(limit).if_else(result.signed(true, false).is(Relation::GREATER, largest), result)
        }
        MultiplyAdd { is_fused, is_legacy: false } => multiply_add(is_fused, first, second?, third?),
        MultiplyAdd { is_fused, is_legacy: true } => {
            third?.if_else(has_zero_factor()?, multiply_add(is_fused, first, second?, third?))
        }
        LegacyMultiply => first.number(0.0).if_else(has_zero_factor()?, first.apply(FloatOp::Multiply, second?)),
        LightingMultiply => {
            let lowest = largest.signed(false, true);
            let is_lit = second?.is(Relation::GREATER, lowest) & third?.is(Relation::GREATER, first.number(0.0));
            first
                .number(0.0)
                .if_else(has_zero_factor()?, first.apply(FloatOp::Multiply, second?))
                .if_else(is_lit, lowest)
        }
        LegacyMin => first.if_else(first.is(Relation::LESS, second?), second?),
        LegacyMax => first.if_else(first.is(Relation::AT_LEAST, second?), second?),
        CubeFace | CubeS | CubeT | CubeMajor => cube(operation, first, second?, third?),
        MixedMultiplyAdd { .. } => return None,
    })
}

/// The face of a cube map that a direction points at, and the coordinates on that face.
fn cube<'a>(operation: FloatOperation, x: Float<'a>, y: Float<'a>, z: Float<'a>) -> Float<'a> {
    let reaches =
        |one: Float<'a>, other: Float<'a>| one.signed(true, false).is(Relation::AT_LEAST, other.signed(true, false));
    let by_sign = |axis: Float<'a>, negative: Float<'a>, positive| {
        negative.if_else(axis.is(Relation::LESS, x.number(0.0)), positive)
    };
    let face = |axis: Float<'a>, first: f64| by_sign(axis, x.number(first + 1.0), x.number(first));
    let minus = |axis: Float<'a>| axis.signed(false, true);
    let [along_x, along_y, along_z] = match operation {
        FloatOperation::CubeFace => [face(x, 0.0), face(y, 2.0), face(z, 4.0)],
        FloatOperation::CubeS => [by_sign(x, z, minus(z)), x, by_sign(z, minus(x), x)],
        FloatOperation::CubeT => [minus(y), by_sign(y, minus(z), z), minus(y)],
        _ => [x, y, z].map(|axis| axis.apply(FloatOp::Add, axis)),
    };
    along_z.if_else(reaches(z, x) & reaches(z, y), along_y.if_else(reaches(y, x), along_x))
}

/// `v_fma_mix_f32` and its kin.
pub(super) fn mixed(operands: &Operands, is_fused: bool, to_high: bool) -> Option<()> {
    let short = operands.format().filter(|format| format.bits() == 16).unwrap_or(Format::F16);
    let arithmetic = operands.modes.arithmetic(Format::F32);
    let source = |index: usize| {
        let operand = operands.operand(index)?;
        let value = match (operands.is_listed(Role::OpSelHi, index), operand.inline_float()) {
            (true, _) => operands
                .source_as(index, Element::Float(short))?
                .unary(Op::Convert(short, Arithmetic::exact(Format::F32))),
            (false, Some(number)) => {
                let constant = operands.builder.constant(Format::F32.encode(number), Type::Word);
                with_sign(constant, 32, operand.is_absolute(), operand.is_negated())
            }
            (false, None) => operands.source_as(index, Element::Float(Format::F32))?,
        };
        Some(Float { value, arithmetic })
    };
    let (result, single) = (operands.result?, multiply_add(is_fused, source(0)?, source(1)?, source(2)?).value);
    if operands.opcode.result.bits() == 32 {
        return operands.set(result, with_output_modifiers(operands, single, Format::F32), 32);
    }
    let narrow = with_output_modifiers(
        operands,
        single.unary(Op::Convert(Format::F32, operands.modes.arithmetic(short))),
        short,
    );
    operands.set(result, operands.read(result, 0)?.with_field(16 * u32::from(to_high), 16, narrow), 32)
}
