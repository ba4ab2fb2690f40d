//! The formula of each operation.

use super::formula::{Builder, Number, Term, Word};
use super::lanes::{self, Dpp};
use super::operands::{Operands, SIGN_BIT};
use super::{Binary, CrossLane, Formula, Operation, Primitive, arithmetic, bits};
use crate::{Half, Instruction, Property, RegisterFile, Role};

pub(super) fn formula(instruction: &Instruction) -> Option<Formula> {
    let mut computations = instruction.computations().peekable();
    if computations.peek().is_none() || instruction.has_unknown() {
        return None;
    }
    let builder = Builder::default();
    for computation in computations {
        let mut operands = Operands { builder: &builder, instruction, computation, dpp: None, element: None };
        if [Role::Omod, Role::NegLo, Role::NegHi].into_iter().any(|role| operands.modifier(role) != 0) {
            return None;
        }
        if instruction.is(Property::Dpp) {
            operands.dpp = Some(Dpp::of(&operands)?);
        }
        if instruction.is(Property::Packed) && instruction.form.slot(Role::OpSelHi).is_some() {
            packed(operands)?;
        } else {
            effects(&operands)?;
        }
    }
    Some(builder.finish())
}

fn packed(operands: Operands) -> Option<()> {
    let element = |half| Operands { element: Some(half), ..operands };
    let (low, high) = match operands.computation.operation {
        // Each source gives one element.
        Operation::Move => (element(Half::Low).word(0)?, element(Half::Low).word(1)?),
        _ => (value(&element(Half::Low))?.low, value(&element(Half::High))?.low),
    };
    let is_short = operands.computation.kind.bits == 16;
    operands.set_result(if is_short { ((low & 0xffff) | (high << 16)).into() } else { Number::wide(low, high) })
}

/// The operations that do more than give one value for their result, then all the others.
fn effects(operands: &Operands) -> Option<()> {
    let kind = operands.computation.kind;
    match operands.computation.operation {
        Operation::Compare(relation) => {
            let (left, right) = (operands.source(0)?, operands.source(1)?);
            operands.set_flag(|| match kind.float {
                true => left.low.binary(Primitive::FloatCompare(relation), right.low),
                false => arithmetic::compare(relation, left, right, kind.signed),
            });
        }
        Operation::TestBit(wanted) => {
            let bit = arithmetic::shift_right(operands.source(0)?, operands.word(1)?, false).low & 1;
            operands.set_flag(|| if wanted { bit } else { bit ^ 1 });
        }
        operation @ (Operation::SaveExec(step) | Operation::WriteExec(step)) => {
            let source = operands.source(0)?;
            let word = |index| operands.implicit(RegisterFile::Exec, index);
            let old = Number { low: word(0), high: source.high.map(|_| word(1)) };
            let new = arithmetic::binary(step, source, old, 32, false);
            operands.set_result(if operation == Operation::SaveExec(step) { old } else { new })?;
            operands.set_implicit(RegisterFile::Exec, new);
            operands.set_flag(|| new.is_zero() ^ 1);
        }
        Operation::Swap => {
            let result = operands.instruction.register(Role::Vdst)?;
            if result.half.is_some()
                && Some(result.first) == operands.instruction.register(Role::Src0).map(|other| other.first)
            {
                return None;
            }
            let own = operands.raw(Role::Vdst, 0)?;
            operands.set(Role::Src0, (if result.half == Some(Half::High) { own >> 16 } else { own }).into())?;
            operands.set_result(operands.source(0)?)?;
        }
        Operation::WriteLane => {
            let is_chosen = operands.lane().equals(operands.word(1)? & (operands.wave_size() - 1));
            let written = is_chosen.select(operands.word(0)?, operands.raw(Role::Vdst, 0)?);
            let register = operands.instruction.register(Role::Vdst)?;
            operands.builder.reads_inactive_lanes.set(true);
            operands.builder.assign(register, Some(Role::Vdst), written, false);
        }
        Operation::Permute(permutation) => lanes::permute(operands, permutation)?,
        _ => operands.set_result(value(operands)?)?,
    }
    Some(())
}

/// The result. It also sets the carry or `scc`.
fn value<'a>(operands: &Operands<'a>) -> Option<Number<'a>> {
    let operation = operands.computation.operation;
    match operation {
        Operation::Binary(step) => binary(operands, step, operands.source(0)?, operands.source(1)?),
        Operation::Chain(first, second) => chain(operands, first, second),
        _ if operands.modifier(Role::Clamp) != 0 => None,
        Operation::AddWithCarry | Operation::SubtractWithBorrow => {
            let (left, right, carry) = (operands.word(0)?, operands.word(1)?, operands.flag()?);
            let adds = operation == Operation::AddWithCarry;
            let partial = if adds { left + right } else { left - right };
            let result = if adds { partial + carry } else { partial - carry };
            operands.set_flag(|| match adds {
                true => partial.below(left) | result.below(partial),
                false => left.below(right) | partial.below(carry),
            });
            Some(result.into())
        }
        Operation::ShiftAndAdd(amount) => {
            let (value, addend, amount) = (operands.word(0)?, operands.word(1)?, u32::from(amount));
            let result = (value << amount) + addend;
            operands.set_flag(|| result.below(addend) | ((value >> (32 - amount)).equals(0) ^ 1));
            Some(result.into())
        }
        _ => {
            let result = whole_words(operands).or_else(|| one_word(operands).map(Number::from))?;
            operands.set_flag(|| result.is_zero() ^ 1);
            Some(result)
        }
    }
}

fn binary<'a>(operands: &Operands<'a>, step: Binary, left: Number<'a>, right: Number<'a>) -> Option<Number<'a>> {
    let (signed, width) = (operands.computation.kind.signed, operands.result_bits());
    let result = arithmetic::binary(step, left, right, width, signed);
    let is_sum = matches!(step, Binary::Add | Binary::Subtract);
    operands.set_flag(|| match step {
        // The carry of a vector sum is that of unsigned numbers, whatever its name says.
        _ if is_sum => arithmetic::overflows(step, [left, right, result], signed && operands.is_scalar()),
        Binary::Min => arithmetic::less(left, right, signed),
        Binary::Max if operands.instruction.target().generation() >= 11 => arithmetic::less(left, right, signed) ^ 1,
        Binary::Max => arithmetic::less(right, left, signed),
        _ => result.is_zero() ^ 1,
    });
    match width {
        _ if operands.modifier(Role::Clamp) == 0 => Some(result),
        16 if is_sum => Some(arithmetic::saturated_short(step, result.low, signed).into()),
        32 if is_sum && matches!(operands.computation.operation, Operation::Binary(_)) => {
            Some(arithmetic::saturated(step, [left, right, result], signed).into())
        }
        _ => None,
    }
}

fn chain<'a>(operands: &Operands<'a>, first: Binary, second: Binary) -> Option<Number<'a>> {
    let (left, right, third) = (operands.source(0)?, operands.source(1)?, operands.source(2)?);
    let signed = operands.computation.kind.signed;
    let partial = match first {
        Binary::Multiply if third.high.is_some() => {
            Number::wide(left.low * right.low, arithmetic::multiply_high(left.low, right.low, signed))
        }
        // These saturate their sum.
        Binary::Add if matches!(second, Binary::Min | Binary::Max) => return None,
        _ => arithmetic::binary(first, left, right, operands.result_bits(), signed),
    };
    binary(operands, second, partial, third)
}

/// The operations that exist for 64 bits too.
fn whole_words<'a>(operands: &Operands<'a>) -> Option<Number<'a>> {
    let (kind, first) = (operands.computation.kind, operands.source(0)?);
    let old = || {
        let is_wide = operands.result_bits() == 64;
        Some(Number {
            low: operands.raw(Role::Sdst, 0)?,
            high: if is_wide { operands.raw(Role::Sdst, 1) } else { None },
        })
    };
    let ones_for = |bit: bool| if bit { first } else { first.map(|word| !word) };
    Some(match operands.computation.operation {
        Operation::Move if kind.bits < 32 && operands.is_scalar() => first.low.field(0, kind.bits.into(), true).into(),
        Operation::Move => first,
        Operation::ConditionalMove => {
            let flag = operands.flag()?;
            first.zip(old()?, |new, old| flag.select(new, old))
        }
        Operation::Select => {
            let (flag, second) = (operands.flag()?, operands.source(1)?);
            let (if_set, otherwise) = if operands.is_scalar() { (first, second) } else { (second, first) };
            if_set.zip(otherwise, |if_set, otherwise| flag.select(if_set, otherwise))
        }
        Operation::Not => ones_for(false),
        Operation::SetBit(value) => {
            let old = old()?;
            let bit = arithmetic::shift_left(bits::one(old), first.low);
            old.zip(bit, |old, bit| if value { old | bit } else { old & !bit })
        }
        Operation::ReverseBits => bits::reverse(first),
        Operation::CountBits(bit) => {
            let count = bits::count_ones(ones_for(bit));
            operands.word(1).map_or(count, |addend| count + addend).into()
        }
        Operation::FindLowest(bit) => bits::lowest_one(ones_for(bit)).into(),
        Operation::CountLeading => bits::count_leading(first, kind.signed).into(),
        Operation::ExtractField => {
            let place = operands.word(1)?;
            let width = if operands.is_scalar() { place.field(16, 7, false) } else { operands.word(2)? & 31 };
            bits::extract(first, place, width, kind.signed)
        }
        Operation::FieldMask => {
            let like = Number { low: first.low, high: (kind.bits == 64).then_some(first.low) };
            arithmetic::shift_left(bits::low_mask(like, first.low), operands.word(1)?)
        }
        _ => return None,
    })
}

fn one_word<'a>(operands: &Operands<'a>) -> Option<Word<'a>> {
    let (kind, first) = (operands.computation.kind, operands.word(0)?);
    let (second, third) = (operands.word(1), operands.word(2));
    let extreme = |step, left: Word<'a>, right: Word<'a>| {
        arithmetic::binary(step, left.into(), right.into(), 32, kind.signed).low
    };
    Some(match operands.computation.operation {
        Operation::MultiplyHigh => arithmetic::multiply_high(first, second?, kind.signed),
        Operation::Median => {
            let (least, most) = (extreme(Binary::Min, first, second?), extreme(Binary::Max, first, second?));
            extreme(Binary::Max, least, extreme(Binary::Min, most, third?))
        }
        Operation::Absolute => arithmetic::absolute(first),
        Operation::AbsoluteDifference => arithmetic::absolute(first - second?),
        Operation::AddAbsoluteDifference if kind.bits == 32 => {
            extreme(Binary::Max, first, second?) - extreme(Binary::Min, first, second?) + third?
        }
        Operation::TruthTable => {
            bits::truth_table(operands.modifier(Role::Bitop3), &[first, second?, third.unwrap_or(0.beside(first))])
        }
        Operation::InsertField => (first & second?) | (!first & third?),
        Operation::Align(unit) => arithmetic::funnel_right(first, second?, third? * u32::from(unit)),
        Operation::PermuteBytes => bits::permute_bytes(first, second?, third?),
        Operation::Pack(first_high, second_high) => {
            let half = |word: Word<'a>, is_high: bool| word.field(if is_high { 16 } else { 0 }, 16, false);
            half(first, first_high) | (half(second?, second_high) << 16)
        }
        Operation::CountLanesBelow { high } => {
            let lane = operands.lane();
            let below = bits::low_mask(Number::wide(lane, lane), lane);
            bits::count_ones((first & if high { below.top() } else { below.low }).into()) + second?
        }
        Operation::ReadLane => {
            operands.builder.reads_inactive_lanes.set(true);
            first.cross(CrossLane::Gather, second?)
        }
        Operation::ReadFirstLane => {
            let exec = operands.mask(RegisterFile::Exec);
            first.cross(CrossLane::Gather, exec.is_zero().select(0, bits::lowest_one(exec)))
        }
        Operation::Float(primitive) => first.ternary(primitive, second.unwrap_or(first), first),
        Operation::FloatSubtract => first.binary(Primitive::FloatAdd, second? ^ SIGN_BIT),
        Operation::FloatMultiplyAdd { fused: true } => first.ternary(Primitive::FusedMultiplyAdd, second?, third?),
        Operation::FloatMultiplyAdd { fused: false } => {
            first.binary(Primitive::FloatMultiply, second?).binary(Primitive::FloatAdd, third?)
        }
        Operation::FloatOfByte(byte) => first.field(8 * u32::from(byte), 8, false).unary(Primitive::FloatOfUnsigned),
        _ => return None,
    })
}
