//! Integer arithmetic and operations on bits.

use amdgcn_isa::{Feature, RegisterFile, Role};

use super::operands::Operands;
use crate::builder::{Term, Value, packed};
use crate::operation::{Binary, IntegerOperation, Operation};
use crate::{Element, Int, IntOp, Op, Relation};

fn apply<'a>(binary: Binary, is_signed: bool, left: Value<'a>, right: Value<'a>) -> Value<'a> {
    match binary {
        Binary::Add => left + right,
        Binary::Subtract => left - right,
        Binary::Multiply => left * right,
        Binary::Min | Binary::Minimum => left.int(IntOp::Min, is_signed, right),
        Binary::Max | Binary::Maximum => left.int(IntOp::Max, is_signed, right),
        Binary::ShiftLeft => left << right,
        Binary::ShiftRight => left.shift_right(right, is_signed),
        Binary::And => left & right,
        Binary::Or => left | right,
        Binary::Xor => left ^ right,
        Binary::Nand => !(left & right),
        Binary::Nor => !(left | right),
        Binary::Xnor => !(left ^ right),
        Binary::AndNot0 => !left & right,
        Binary::AndNot1 => left & !right,
        Binary::OrNot0 => !left | right,
        Binary::OrNot1 => left | !right,
    }
}

/// The right operand of `binary`. A shift's amount is a word even beside a wide value.
fn right_source<'a>(operands: &Operands<'a>, binary: Binary, index: usize) -> Option<Value<'a>> {
    match (binary, operands.opcode.sources[0].bits()) {
        (Binary::ShiftLeft | Binary::ShiftRight, 16) => Some(operands.source(index)? & 15),
        (Binary::ShiftLeft | Binary::ShiftRight, _) => operands.plain(index),
        _ => operands.source(index),
    }
}

/// Before gfx8, `clamp` does nothing to an integer.
fn saturates(operands: &Operands) -> bool {
    operands.clamps() && operands.target().has(Feature::IntClampInsts)
}

/// Adds or subtracts, with an incoming carry if there is one, and sets the outgoing one.
fn sum<'a>(
    operands: &Operands<'a>,
    subtracts: bool,
    left: Value<'a>,
    right: Value<'a>,
    carry: Option<Value<'a>>,
) -> Value<'a> {
    let (element, carry) = (operands.opcode.result, carry.map_or(0.beside(left), Value::as_word));
    let is_signed = element.is_signed();
    let exact = if subtracts { left - right - carry } else { left + right + carry };
    // `v_add_i32` of gfx6 has an unsigned carry; only scalar instructions report a signed overflow.
    let int = Int::new(left.bits(), is_signed && operands.is_scalar());
    let leaves_range =
        left.ternary(Op::Int(if subtracts { IntOp::Borrows } else { IntOp::Carries }, int), right, carry);
    if !operands.instruction.encoding().is_dual() {
        operands.set_flag(leaves_range);
    }
    match (saturates(operands), element.bits()) {
        (false, _) => exact,
        (true, 16) => exact.saturated(true, 16, is_signed),
        (true, _) => {
            let op = if subtracts { IntOp::SaturatingSubtract } else { IntOp::SaturatingAdd };
            left.int(op, is_signed, right).int(op, is_signed, carry)
        }
    }
}

fn whole_product<'a>(left: Value<'a>, right: Value<'a>, is_signed: bool) -> Value<'a> {
    (left * right).join(left.int(IntOp::MultiplyHigh, is_signed, right))
}

fn multiply_add<'a>(operands: &Operands<'a>, addend: Option<Value<'a>>) -> Option<Value<'a>> {
    let (result, left, right) = (operands.opcode.result, operands.source(0)?, operands.source(1)?);
    let is_signed = result.is_signed();
    if result.bits() == 64 && left.bits() == 32 {
        let (product, addend) = (whole_product(left, right, is_signed), addend?);
        let overflows = product.ternary(Op::Int(IntOp::Carries, Int::new(64, is_signed)), addend, 0);
        // The flag is bit 64 of the exact sum.
        operands.set_flag(if is_signed { overflows ^ (product + addend).bit(63) } else { overflows });
        return Some(if saturates(operands) {
            product.int(IntOp::SaturatingAdd, is_signed, addend)
        } else {
            product + addend
        });
    }
    let addend = addend.unwrap_or(0.beside(left));
    if saturates(operands) && result.bits() < 64 {
        let exact = whole_product(left, right, is_signed) + addend.widened(is_signed);
        return Some(exact.saturated(is_signed, result.bits(), is_signed).low());
    }
    Some(left * right + addend)
}

/// Most scalar instructions set `scc` if their result is not zero.
fn with_zero_test<'a>(operands: &Operands<'a>, value: Value<'a>) -> Value<'a> {
    if operands.is_scalar() {
        operands.set_flag(value.is_nonzero());
    }
    value
}

pub(super) fn value<'a>(operands: &Operands<'a>) -> Option<Value<'a>> {
    let (result, first) = (operands.opcode.result, operands.source(0)?);
    let is_signed = result.is_signed();
    Some(match operands.opcode.operation {
        Operation::Binary(binary @ (Binary::Add | Binary::Subtract)) => {
            sum(operands, binary == Binary::Subtract, first, operands.source(1)?, None)
        }
        Operation::Binary(Binary::Multiply) if operands.opcode.sources[0].bits() == 24 => multiply_add(operands, None)?,
        Operation::Binary(binary @ (Binary::Min | Binary::Max)) if operands.is_scalar() => {
            // `scc` says that the first source was taken. Of two equal ones, a maximum takes the first.
            let relation = if binary == Binary::Min { Relation::LESS } else { Relation::AT_LEAST };
            operands.set_flag(first.compare(relation, is_signed, operands.source(1)?));
            apply(binary, is_signed, first, operands.source(1)?)
        }
        Operation::Binary(binary) => {
            with_zero_test(operands, apply(binary, is_signed, first, right_source(operands, binary, 1)?))
        }
        Operation::Chain(Binary::Multiply, _) => multiply_add(operands, Some(operands.source_as(2, result)?))?,
        // Only three bits of this shift count, and AMD supports amounts up to 4.
        Operation::Chain(Binary::ShiftLeft, _) if result.bits() == 64 => {
            (first << (operands.plain(1)? & 7)) + operands.source(2)?
        }
        Operation::Chain(Binary::Add, outer @ (Binary::Min | Binary::Max)) => {
            let second = operands.source(1)?;
            let total = match result.bits() {
                16 => (first + second).saturated(true, 16, is_signed),
                _ => first.int(IntOp::SaturatingAdd, is_signed, second),
            };
            apply(outer, is_signed, total, operands.source(2)?)
        }
        Operation::Chain(inner, outer) => {
            let partial = apply(inner, is_signed, first, right_source(operands, inner, 1)?);
            apply(outer, is_signed, partial, right_source(operands, outer, 2)?)
        }
        Operation::Median => {
            let (second, third) = (operands.source(1)?, operands.source(2)?);
            let upper = first.int(IntOp::Max, is_signed, second).int(IntOp::Min, is_signed, third);
            first.int(IntOp::Min, is_signed, second).int(IntOp::Max, is_signed, upper)
        }
        _ => return None,
    })
}

fn sum_of_differences<'a>(left: Value<'a>, right: Value<'a>, bits: u32, is_masked: bool) -> Value<'a> {
    let mut total = 0.beside(left);
    for low in (0..32).step_by(bits as usize) {
        let (sample, reference) = (left.field(low, bits, false), right.field(low, bits, false));
        let distance = sample.int(IntOp::Max, false, reference) - sample.int(IntOp::Min, false, reference);
        total = total + if is_masked { reference.is_nonzero().select(distance, 0) } else { distance };
    }
    total
}

pub(super) fn sliding_differences(operands: &Operands, is_masked: bool) -> Option<()> {
    let (samples, reference) = (operands.source_as(0, Element::Unsigned(64))?, operands.plain(1)?);
    let (bits, mut sums) = (operands.opcode.result.bits(), Vec::new());
    for position in 0..4 {
        let own = sum_of_differences((samples >> u64::from(8 * position)).low(), reference, 8, is_masked);
        let earlier = operands.word(2, position * bits / 32)?.field(position * bits % 32, bits, false);
        let total = if operands.clamps() {
            own.int(IntOp::SaturatingAdd, false, earlier).saturated(false, bits, false)
        } else {
            own + earlier
        };
        sums.push(total);
    }
    operands.write(operands.result?, packed(&sums, bits), operands.written_lanes())
}

/// The second source has the table's first elements, and the first source the rest.
pub(super) fn look_up(operands: &Operands) -> Option<()> {
    let bits = operands.opcode.result.bits();
    let source = |index: usize, size: u32| match size {
        32 => Some(operands.plain(index)?.widened(false)),
        _ => operands.source_as(index, Element::Unsigned(64)),
    };
    let second_size = if bits == 4 { 32 } else { 64 };
    let (first, second, indices) = (source(0, 16 * bits - second_size)?, source(1, second_size)?, source(2, 64)?);
    // Eight elements fit in a wide value, so the table is split after the eighth.
    let upper = match second_size - 8 * bits {
        0 => first,
        rest => second >> u64::from(8 * bits) | first << u64::from(rest),
    };
    let mut elements = Vec::new();
    for position in 0..16 {
        let index = (indices >> (4 * position)).low();
        elements.push((index.bit(3).select(upper, second) >> ((index & 7) * u64::from(bits))).low());
    }
    operands.write(operands.result?, packed(&elements, bits), operands.written_lanes())
}

/// The next state of the generator that stochastic rounding uses.
pub(super) fn next_random(state: Value) -> Value {
    state << 1 ^ state.shift_right(31, true) & 197
}

/// The function of three bits whose results are the bits of `table`, with the first operand as the highest.
fn truth_table<'a>(table: u64, inputs: &[Value<'a>], zero: Value<'a>) -> Value<'a> {
    let Some((&input, rest)) = inputs.split_first() else { return if table & 1 != 0 { !zero } else { zero } };
    let half = 1 << rest.len();
    let (low, high) = (table & ((1 << half) - 1), table >> half & ((1 << half) - 1));
    truth_table(low, rest, zero) ^ input & truth_table(low ^ high, rest, zero)
}

/// Moves bit `n` of the value to bit `n * to / from`, for each `n` that is a multiple of `from`.
fn respaced(value: Value, from: u64, to: u64) -> Value {
    let count = u64::from(value.bits()) / from.max(to);
    (0..count).fold(0.beside(value), |all, position| all | (value >> (position * from) & 1) << (position * to))
}

pub(super) fn special<'a>(operands: &Operands<'a>, operation: IntegerOperation) -> Option<Value<'a>> {
    use IntegerOperation::*;
    let (result, element) = (operands.opcode.result, operands.opcode.sources[0]);
    let (is_signed, first) = (element.is_signed(), operands.source(0)?);
    let (second, third) = (operands.source(1), operands.source(2));
    let one = operands.builder.constant(1, crate::Type::of_bits(result.bits()));
    let or_none = |is_found: Value<'a>, position: Value<'a>| is_found.select(position, u64::MAX);
    let any_in_quad = || (first | first >> 1 | first >> 2 | first >> 3) & 0x1111_1111_1111_1111;
    Some(match operation {
        AddWithCarry => sum(operands, false, first, second?, Some(operands.flag()?)),
        SubtractWithBorrow => sum(operands, true, first, second?, Some(operands.flag()?)),
        MultiplyHigh => first.int(IntOp::MultiplyHigh, is_signed, second?),
        Absolute | AbsoluteDifference => {
            let signed = first - second.unwrap_or(0.beside(first));
            with_zero_test(operands, signed.int(IntOp::Max, true, 0.beside(signed) - signed))
        }
        ShiftAndAdd(amount) => {
            let exact = (first.widened(false) << u64::from(amount)) + second?.widened(false);
            operands.set_flag(exact.high().is_nonzero());
            exact.low()
        }
        SumOfDifferences { is_masked, is_high } => {
            let total = sum_of_differences(operands.plain(0)?, operands.plain(1)?, element.bits(), is_masked);
            let op = if operands.clamps() { IntOp::SaturatingAdd } else { IntOp::Add };
            (total << if is_high { 16 } else { 0 }).int(op, false, operands.plain(2)?)
        }
        AverageBytes => {
            let (left, right, rounding) = (operands.plain(0)?, operands.plain(1)?, operands.plain(2)?);
            (left & right) + ((left ^ right) >> 1 & 0x7f7f_7f7f) + ((left ^ right) & rounding & 0x0101_0101)
        }
        Random => next_random(first),
        Not => with_zero_test(operands, !first),
        TruthTable => truth_table(
            operands.modifier(Role::Bitop3),
            &[first, second?, third.unwrap_or(0.beside(first))],
            0.beside(first),
        ),
        SetBit(value) => {
            let (old, bit) = (
                Operands { sources: [operands.result, None, None], ..*operands }.source(0)?,
                one << operands.plain(0)?,
            );
            if value { old | bit } else { old & !bit }
        }
        ReverseBits => first.count(IntOp::ReverseBits),
        CountBits(value) => {
            let count = if value { first } else { !first }.count(IntOp::CountOnes);
            with_zero_test(operands, count + second.unwrap_or(0.beside(count)))
        }
        FindLowest(value) => {
            let bits = if value { first } else { !first };
            or_none(bits.is_nonzero(), bits.count(IntOp::TrailingZeros))
        }
        CountLeading => {
            let bits = if is_signed { first ^ first.shift_right(63, true) } else { first };
            or_none(bits.is_nonzero(), bits.count(IntOp::LeadingZeros))
        }
        ExtractField => with_zero_test(operands, extract_field(operands, first, is_signed)?),
        InsertField => first & second? | !first & third?,
        FieldMask => ((one << operands.plain(0)?) - 1) << operands.plain(1)?,
        PermuteBytes => first.ternary(Op::Int(IntOp::PermuteBytes, Int::U32), second?, third?),
        DoubleBits => respaced(first.widened(false), 1, 2) * 3,
        QuadMask => with_zero_test(operands, respaced(any_in_quad(), 4, 1)),
        WholeQuads => with_zero_test(operands, any_in_quad() * 15),
        Align(unit) => {
            let position = operands.source_as(2, Element::Unsigned(16))?;
            (second?.join(first) >> ((position * u64::from(unit)) & 31)).low()
        }
        Pack(..) if !operands.is_scalar() => {
            super::float::as_input(operands, first).with_field(16, 16, super::float::as_input(operands, second?))
        }
        Pack(first_is_high, second_is_high) => {
            let half = |index: usize, is_high: bool| Some(operands.plain(index)? >> if is_high { 16 } else { 0 });
            half(0, first_is_high)?.with_field(16, 16, half(1, second_is_high)?)
        }
        SaturatePacked => {
            let word = operands.plain(0)?;
            let narrow = |low: u32| {
                word.field(low, element.bits(), is_signed).saturated(is_signed, result.bits(), result.is_signed())
            };
            packed(&Vec::from_iter((0..32).step_by(element.bits() as usize).map(narrow)), result.bits())[0]
        }
        ShiftAndSaturate => {
            let narrow = |word: Value<'a>| Some(word.shift_right(third?, true).saturated(true, 8, result.is_signed()));
            narrow(first)?.with_field(8, 8, narrow(second?)?)
        }
        SaveExec(binary) | WriteExec(binary) => {
            let high = operands.builder.read(crate::Location::new(RegisterFile::Exec, 1));
            let low = operands.special(RegisterFile::Exec);
            let old = if result.bits() == 64 { low.join(high) } else { low };
            let new = with_zero_test(operands, apply(binary, false, first, old));
            operands.write_special(RegisterFile::Exec, new);
            if matches!(operation, SaveExec(_)) { old } else { new }
        }
        TestBit(_) | SlidingDifferences { .. } | LookUp => return None,
    })
}

fn extract_field<'a>(operands: &Operands<'a>, source: Value<'a>, is_signed: bool) -> Option<Value<'a>> {
    let (offset, bits) = (operands.plain(1)?, u64::from(source.bits()));
    let width = if operands.is_scalar() {
        offset.field(16, 7, false).int(IntOp::Min, false, bits)
    } else {
        operands.plain(2)? & 31
    };
    let spare = bits.beside(width) - width;
    let field = (source.shift_right(offset, is_signed) << spare).shift_right(spare, is_signed);
    Some(width.is_nonzero().select(field, 0))
}
