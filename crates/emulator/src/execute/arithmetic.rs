//! The steps that work on registers alone. Each is compiled once for each set of vector instructions, by itself or as a
//! part of the loop over steps.

use amdgcn_semantics::{Format, Op, Type};

use crate::code::{Apply, CommonOp, Destination, OpUser};
use crate::registers::{EXEC, HalfRow, LANE_BITS, LANES, Registers, Value, Word, each_lane};

const HALF: usize = LANES / 2;

/// Repeats for the upper half of a wave of 64 lanes.
macro_rules! for_each_half {
    ($registers:expr, |$half:ident| $body:block) => {
        for $half in 0..2 {
            $body
            if $registers.wave_size == HALF {
                break;
            }
        }
    };
}

#[inline(always)]
fn blend(mask: u32, if_set: &HalfRow, otherwise: &HalfRow) -> HalfRow {
    let mut result = [0; HALF];
    for lane in 0..HALF {
        result[lane] = if mask & LANE_BITS[lane] != 0 { if_set[lane] } else { otherwise[lane] };
    }
    result
}

#[inline(always)]
fn put(registers: &mut Registers, to: Destination, half: usize, values: &HalfRow) {
    let mask = if to.is_under_exec { registers.scalar_at(EXEC + half as u16) } else { u32::MAX };
    let row = registers.half_mut(to.index, half);
    *row = if mask == u32::MAX { *values } else { blend(mask, values, row) };
}

#[inline(always)]
pub(super) fn put_row(registers: &mut Registers, to: Destination, values: &[u32; LANES]) {
    for_each_half!(registers, |half| { put(registers, to, half, &values.as_chunks().0[half]) });
}

#[inline(always)]
fn has_wide_operands(op: Op) -> bool {
    match op {
        Op::Int(_, int) | Op::Compare(_, int) => int.bits() == 64,
        Op::Float(_, arithmetic) | Op::FloatCompare(_, arithmetic) => arithmetic.format == Format::F64,
        Op::Convert(from, _) | Op::ScaledConvert(from, _) | Op::IntOfFloat(_, from) => from == Format::F64,
        Op::FloatOfInt(..) => false,
        _ => true,
    }
}

pub(super) struct OnScalars<'a>(pub(super) &'a Apply, pub(super) &'a mut Registers);

impl OpUser for OnScalars<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn use_op<const COMMON: usize>(self) {
        let OnScalars(Apply { op, operands, results, .. }, registers) = self;
        let op = const { CommonOp::ALL[COMMON] }.spell_out(*op);
        let read = |value: Value| {
            if has_wide_operands(op) { registers.wide(value) } else { registers.scalar(value[0]).into() }
        };
        let result = evaluate::<COMMON>(op, read(operands[0]), read(operands[1]), read(operands[2]));
        registers.set_scalar(results[0].index, result as u32);
        if matches!(op.result_type(), None | Some(Type::Wide)) {
            registers.set_scalar(results[1].index, (result >> 32) as u32);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn evaluate<const COMMON: usize>(op: Op, first: u64, second: u64, third: u64) -> u64 {
    /// The code of all operations is large, so there is one copy of it.
    #[inline(never)]
    fn evaluate_any(op: Op, first: u64, second: u64, third: u64) -> u64 {
        op.apply(first, second, third)
    }
    if const { COMMON == CommonOp::Other as usize } {
        evaluate_any(op, first, second, third)
    } else {
        op.apply(first, second, third)
    }
}

pub(super) struct OnLanes<'a>(pub(super) &'a Apply, pub(super) &'a mut Registers);

impl OpUser for OnLanes<'_> {
    #[inline(always)]
    fn use_op<const COMMON: usize>(self) {
        on_lanes::<COMMON>(self.0, self.1)
    }
}

vectorised! {
    fn on_lanes<const COMMON: usize>(apply: &Apply, registers: &mut Registers) {
        let (op, results) = (const { CommonOp::ALL[COMMON] }.spell_out(apply.op), apply.results);
        let mut masks = [0; 2];
        for_each_half!(registers, |half| {
            // Each operand has its low word and then its high word.
            let mut spreads = [const { None }; 6];
            let [low_first, high_first, low_second, high_second, low_third, high_third] = &mut spreads;
            let word = |position: usize, is_high: bool, spread| {
                let is_used = position < op.arity() && (!is_high || has_wide_operands(op));
                if is_used { registers.half(apply.operands[position][usize::from(is_high)], half, spread) } else { &[0; HALF] }
            };
            let first = [word(0, false, low_first), word(0, true, high_first)];
            let second = [word(1, false, low_second), word(1, true, high_second)];
            let third = [word(2, false, low_third), word(2, true, high_third)];
            let (mut low, mut high, mut mask) = ([0; HALF], [0; HALF], 0);
            for lane in 0..HALF {
                let joined = |[low, high]: [&HalfRow; 2]| u64::from(low[lane]) | u64::from(high[lane]) << 32;
                let result = evaluate::<COMMON>(op, joined(first), joined(second), joined(third));
                (low[lane], high[lane]) = (result as u32, (result >> 32) as u32);
                mask |= (result as u32).wrapping_neg() & LANE_BITS[lane];
            }
            match op.result_type() {
                Some(Type::Bool) => masks[half] = mask,
                Some(Type::Wide) => {
                    put(registers, results[0], half, &low);
                    put(registers, results[1], half, &high);
                }
                _ => put(registers, results[0], half, &low),
            }
        });
        if op.result_type() == Some(Type::Bool) {
            registers.set_scalar(results[0].index, masks[0]);
            registers.set_scalar(results[1].index, masks[1]);
        }
    }
}

#[inline(always)]
pub(super) fn copy(registers: &mut Registers, to: Destination, from: Word) {
    if !to.is_row {
        return registers.set_scalar(to.index, registers.scalar(from));
    }
    for_each_half!(registers, |half| {
        let values = *registers.half(from, half, &mut None);
        put(registers, to, half, &values)
    });
}

#[inline(always)]
pub(super) fn select(registers: &mut Registers, to: Destination, mask: Value, [if_set, otherwise]: [Word; 2]) {
    for_each_half!(registers, |half| {
        let chosen = blend(
            registers.scalar(mask[half]),
            registers.half(if_set, half, &mut None),
            registers.half(otherwise, half, &mut None),
        );
        put(registers, to, half, &chosen);
    });
}

#[inline(always)]
pub(super) fn gather(registers: &mut Registers, to: Destination, from: Word, lane: Word) {
    if !to.is_row {
        return registers.set_scalar(to.index, registers.lane(from, registers.scalar(lane) as usize));
    }
    let (words, last_lane) = (registers.row(from), registers.wave_size - 1);
    for_each_half!(registers, |half| {
        let mut values = *registers.half(lane, half, &mut None);
        for value in &mut values {
            *value = words[(*value as usize & last_lane) % LANES];
        }
        put(registers, to, half, &values);
    });
}

pub(super) fn scatter(registers: &mut Registers, to: Destination, from: Word, lane: Word) {
    let mut values = [0; LANES];
    for (word, receiver) in registers.row(from).into_iter().zip(registers.row(lane)).take(registers.wave_size) {
        if let Some(value) = values.get_mut(receiver as usize) {
            *value = word;
        }
    }
    put_row(registers, to, &values);
}

/// As on the GPU, an index beyond the file reads the file's first register.
pub(super) fn read_indexed(registers: &mut Registers, to: Destination, first: Word, index: Word) {
    let from = first.indexed(registers.scalar(index)).unwrap_or(first.first_of_file());
    if let Word::Row(row) = from {
        registers.reserve_rows(usize::from(row) + 1);
    }
    copy(registers, to, from);
}

/// As on the GPU, an index beyond the file writes nothing.
pub(super) fn write_indexed(registers: &mut Registers, first: Word, index: Word, from: Word, lanes: Value) {
    let Some(register) = first.indexed(registers.scalar(index)) else { return };
    for lane in each_lane(registers.wide(lanes) & registers.all_lanes()) {
        registers.set_lane(register, lane, registers.lane(from, lane));
    }
}
