//! Conversions, of one number or of many that are packed into registers.

use amdgcn_isa::{Feature, Half, Role};

use super::float::with_output_modifiers;
use super::integer::next_random;
use super::operands::{Operands, with_sign};
use crate::builder::{Term, Value, packed};
use crate::operation::{Conversion, Scale};
use crate::{Arithmetic, Element, FloatOp, Format, Int, NanRule, Op, Relation, Rounding};

pub(super) fn lower<'a>(operands: &Operands<'a>, conversion: Conversion) -> Option<()> {
    let (result, source) = (operands.opcode.result, operands.opcode.sources[0]);
    let single = operands.modes.arithmetic(Format::F32);
    let constant = |number: f64| operands.builder.word(Format::F32.encode(number) as u32);
    let to_int = |value: Value<'a>| plain(operands, value, Element::Float(Format::F32), result, None);
    // Unlike the other conversions to integers, those that round down or to nearest take a NaN for an infinity.
    let floor_to_int = |sum: Value<'a>| {
        let source = operands.source(0)?;
        let is_nan = source.binary(Op::FloatCompare(Relation::UNORDERED, single), source);
        let infinity = source & !(Format::F32.magnitude_mask() ^ Format::F32.exponent_mask());
        Some(to_int(is_nan.select(infinity, sum.unary(Op::Float(FloatOp::Floor, single)))))
    };
    let value = match conversion {
        Conversion::Elements { count, scale, is_stochastic, is_toward_zero, is_interleaved } => {
            let rounding = match (is_stochastic, is_toward_zero) {
                (true, _) => Some(Rounding::Stochastic),
                (_, true) => Some(Rounding::TowardZero),
                // The conversions of several numbers at once do not follow the rounding mode.
                _ if count > 1 => Some(Rounding::NearestEven),
                _ => None,
            };
            return elements(operands, count.into(), scale, rounding, is_interleaved);
        }
        Conversion::Normalised { count } => {
            let wide = Arithmetic::exact(Format::F64);
            let number = |number: f64| operands.builder.constant(number.to_bits(), crate::Type::Wide);
            let (lowest, factor) = if result.is_signed() { (-1.0, 32767.0) } else { (0.0, 65535.0) };
            let mut results = Vec::new();
            for index in 0..usize::from(count) {
                let value = operands.source(index)?.unary(Op::Convert(source.format()?, wide));
                let limited = value.float(FloatOp::Max(NanRule::Nan), wide, number(lowest)).float(
                    FloatOp::Min(NanRule::Nan),
                    wide,
                    number(1.0),
                );
                let scaled =
                    limited.float(FloatOp::Multiply, wide, number(factor)).unary(Op::Float(FloatOp::RoundToEven, wide));
                results.push(scaled.unary(Op::IntOfFloat(Int::I32, Format::F64)));
            }
            return operands.set(operands.result?, packed(&results, 16)[0], 16 * u32::from(count));
        }
        Conversion::Floor => floor_to_int(operands.source(0)?)?,
        Conversion::Nearest => {
            let downward = Arithmetic { rounding: Rounding::Down, ..single };
            floor_to_int(operands.source(0)?.float(FloatOp::Add, downward, constant(0.5)))?
        }
        Conversion::HighHalf => plain(operands, operands.plain(0)? >> 16, source, result, None),
        Conversion::OfByte(byte) => {
            let number =
                operands.plain(0)?.field(8 * u32::from(byte), 8, false).unary(Op::FloatOfInt(Int::U32, single));
            with_output_modifiers(operands, number, Format::F32)
        }
        Conversion::Sixteenths => {
            let number = operands.source(0)?.unary(Op::FloatOfInt(Int::I32, single));
            with_output_modifiers(operands, number.float(FloatOp::Multiply, single, constant(0.0625)), Format::F32)
        }
        Conversion::IntoByte => {
            let to_whole = match single.rounding {
                Rounding::Up => FloatOp::Ceiling,
                Rounding::Down => FloatOp::Floor,
                Rounding::TowardZero => FloatOp::Truncate,
                Rounding::NearestEven | Rounding::Stochastic => FloatOp::RoundToEven,
            };
            let byte = to_int(operands.source(0)?.unary(Op::Float(to_whole, single)));
            let shift = (operands.plain(1)? & 3) << 3;
            operands.plain(2)? & !(0xff.beside(shift) << shift) | byte << shift
        }
    };
    operands.set(operands.result?, value, 32)
}

/// The mode of a conversion between floats: the source's for denormal inputs, and the result's for all else.
fn float_mode(operands: &Operands, from: Format, to: Format, rounding: Option<Rounding>) -> Arithmetic {
    let own = operands.modes.arithmetic(to);
    Arithmetic {
        rounding: rounding.unwrap_or(own.rounding),
        flushes_inputs: operands.modes.arithmetic(from).flushes_inputs,
        ..own
    }
}

fn plain<'a>(
    operands: &Operands<'a>,
    value: Value<'a>,
    from: Element,
    to: Element,
    rounding: Option<Rounding>,
) -> Value<'a> {
    let narrowed = |word: Value<'a>, is_signed: bool| match to.bits() {
        32 => word,
        bits => word.saturated(is_signed, bits, to.is_signed()),
    };
    match (from.format(), to.format()) {
        (Some(from), Some(to)) => value.unary(Op::Convert(from, float_mode(operands, from, to, rounding))),
        (Some(from), None) => narrowed(value.unary(Op::IntOfFloat(Int::new(32, to.is_signed()), from)), to.is_signed()),
        (None, Some(to)) => value.unary(Op::FloatOfInt(Int::new(32, from.is_signed()), operands.modes.arithmetic(to))),
        (None, None) => narrowed(value, from.is_signed()),
    }
}

/// The elements that are converted, and how many sources they take.
fn inputs<'a>(operands: &Operands<'a>, count: u32, is_interleaved: bool) -> Option<(Vec<Value<'a>>, usize)> {
    let (element, operand) = (operands.opcode.sources[0], operands.operand(0)?);
    let bits = element.bits();
    if count == 1 && bits >= 16 {
        return Some((vec![operands.source(0)?], 1));
    } else if count == 2 && bits == 32 && operands.word_count(operand.role) == 1 {
        return Some((vec![operands.source(0)?, operands.source(1)?], 2));
    }
    let part = match count * bits {
        8 if operands.instruction.takes(Role::ByteSel) => operands.modifier(Role::ByteSel) as u32,
        8 => operands.instruction.op_sel_field() & 3,
        16 => operands.takes_high_half(0).into(),
        _ => 0,
    };
    let input = |position: u32| {
        let (index, position) = if is_interleaved { (position as usize % 2, position / 2) } else { (0, position) };
        let low = (part * count + position) * bits;
        let (word, shift) = (low / 32, u64::from(low % 32));
        let own = operands.word(index, word)? >> shift;
        let whole = if low % 32 + bits > 32 { own | operands.word(index, word + 1)? << (32 - shift) } else { own };
        Some(with_sign(whole, bits, operand.is_absolute(), operand.is_negated()))
    };
    Some(((0..count).map(input).collect::<Option<_>>()?, 1 + usize::from(is_interleaved)))
}

/// The biased exponent that gfx1250's `v_cvt_scale_pk8_f32_fp8` and its kin take from their scale operand. Both halves of
/// the wave read the lower 16 lanes, and the upper half takes either the first byte too or the second.
///
/// `None` for the values of `scale_sel:` on which LLVM's MLIR and Triton contradict each other.
fn block_scale<'a>(operands: &Operands<'a>, scales: Value<'a>) -> Option<Value<'a>> {
    let (lane, bytes) = (operands.lane(), scales.gather(operands.lane() & 15));
    match (operands.opcode.sources[0].bits(), operands.modifier(Role::ScaleSel)) {
        (8, 0) => Some(bytes & 0xff),
        (8, 8) | (4 | 6, 0) => Some(bytes >> ((lane & 16) >> 1) & 0xff),
        _ => None,
    }
}

fn elements(
    operands: &Operands,
    count: u32,
    scale: Scale,
    rounding: Option<Rounding>,
    is_interleaved: bool,
) -> Option<()> {
    // On gfx1250, `clamp` turns `fp8` into the unsigned format of scales.
    let is_unsigned = operands.clamps() && operands.target().has(Feature::Gfx1250Insts);
    let chosen = |element| {
        if is_unsigned && element == Element::Float(Format::E4M3) { Element::Float(Format::E5M3) } else { element }
    };
    let (from, to) = (chosen(operands.opcode.sources[0]), chosen(operands.opcode.result));
    let (inputs, next) = inputs(operands, count, is_interleaved)?;
    let is_stochastic = rounding == Some(Rounding::Stochastic);
    let mut random = if is_stochastic { operands.plain(next)? } else { operands.builder.word(0) };
    let exponent = match scale {
        Scale::None => operands.builder.word(127),
        Scale::Single => operands.plain(next + usize::from(is_stochastic))?.field(23, 8, false),
        Scale::Block => block_scale(operands, operands.plain(next)?)?,
    };
    let mut results = Vec::new();
    for input in inputs {
        let result = match (from.format(), to.format()) {
            (Some(from), Some(to)) if is_stochastic || scale != Scale::None => {
                input.ternary(Op::ScaledConvert(from, float_mode(operands, from, to, rounding)), exponent, random)
            }
            _ => plain(operands, input, from, to, rounding),
        };
        let is_modified = to.format().filter(|_| to.bits() >= 16 && from != Element::Float(Format::E5M3));
        results.push(is_modified.map_or(result, |format| with_output_modifiers(operands, result, format)));
        random = next_random(random);
    }
    if is_stochastic {
        operands.mark_approximate();
    }
    let result = operands.result?;
    match count * to.bits() {
        8 => {
            let byte = match operands.instruction.takes(Role::ByteSel) {
                true => operands.modifier(Role::ByteSel) as u32,
                false => operands.instruction.op_sel_field() >> 2,
            };
            let is_high = operands.instruction.register(result)?.half == Some(Half::High);
            let low = 8 * byte + 16 * u32::from(is_high && byte < 2);
            operands.set(result, operands.read(result, 0)?.with_field(low, 8, packed(&results, to.bits())[0]), 32)
        }
        bits if count == 1 => operands.set(result, results[0], bits),
        bits @ (16 | 32) => operands.set(result, packed(&results, to.bits())[0], bits),
        _ => operands.write(result, packed(&results, to.bits()), operands.written_lanes()),
    }
}
