//! The steps that work on registers alone. They are inlined into the loop over steps, which is compiled once for each
//! set of vector instructions.

use amdgcn_semantics::{Format, Op, Type};

use crate::code::{Apply, Destination, OpUser};
use crate::registers::{EXEC, HalfRow, LANES, Registers, Value, Word, each_lane};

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
        result[lane] = if mask & 1 << lane != 0 { if_set[lane] } else { otherwise[lane] };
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
    fn use_common(self, op: Op) {
        let OnScalars(Apply { operands, results, .. }, registers) = self;
        let read = |value: Value| {
            if has_wide_operands(op) { registers.wide(value) } else { registers.scalar(value[0]).into() }
        };
        let result = op.apply(read(operands[0]), read(operands[1]), read(operands[2]));
        registers.set_scalar(results[0].index, result as u32);
        if matches!(op.result_type(), None | Some(Type::Wide)) {
            registers.set_scalar(results[1].index, (result >> 32) as u32);
        }
    }

    #[inline(never)]
    fn use_other(self) {
        let op = self.0.op;
        self.use_common(op);
    }
}

pub(super) struct OnLanes<'a>(pub(super) &'a Apply, pub(super) &'a mut Registers);

/// One operand's low and high words.
#[inline(always)]
fn operand(registers: &Registers, op: Op, operands: &[Value; 3], position: usize, half: usize) -> [HalfRow; 2] {
    let [low, high] = if position < op.arity() { operands[position] } else { [Word::ZERO; 2] };
    [registers.half(low, half), registers.half(if has_wide_operands(op) { high } else { Word::ZERO }, half)]
}

impl OpUser for OnLanes<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn use_common(self, op: Op) {
        let OnLanes(Apply { operands, results, .. }, registers) = self;
        let mut masks = [0; 2];
        for_each_half!(registers, |half| {
            let first = operand(registers, op, operands, 0, half);
            let second = operand(registers, op, operands, 1, half);
            let third = operand(registers, op, operands, 2, half);
            let (mut low, mut high, mut mask) = ([0; HALF], [0; HALF], 0);
            for lane in 0..HALF {
                let joined = |[low, high]: &[HalfRow; 2]| u64::from(low[lane]) | u64::from(high[lane]) << 32;
                let result = op.apply(joined(&first), joined(&second), joined(&third));
                (low[lane], high[lane]) = (result as u32, (result >> 32) as u32);
                mask |= if result != 0 { 1 << lane } else { 0 };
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

    #[inline(never)]
    fn use_other(self) {
        let op = self.0.op;
        self.use_common(op);
    }
}

#[inline(always)]
pub(super) fn copy(registers: &mut Registers, to: Destination, from: Word) {
    if !to.is_row {
        return registers.set_scalar(to.index, registers.scalar(from));
    }
    for_each_half!(registers, |half| { put(registers, to, half, &registers.half(from, half)) });
}

#[inline(always)]
pub(super) fn select(registers: &mut Registers, to: Destination, mask: Value, [if_set, otherwise]: [Word; 2]) {
    for_each_half!(registers, |half| {
        let chosen =
            blend(registers.scalar(mask[half]), &registers.half(if_set, half), &registers.half(otherwise, half));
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
        let mut values = registers.half(lane, half);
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
