//! The steps that work on registers alone. Each is compiled once for each set of vector instructions, by itself or as a
//! part of the loop over steps.

use amdgcn_semantics::Type;

use crate::code::{Apply, Chain, CommonOp, Destination, OpUser};
use crate::lanes::{LANES, Row, Words, copy_lanes, each_lane, halves, lanes_where};
use crate::registers::{Registers, Value, Word};

/// Rows that belong to no wave. A step works in them, so that its result cannot overlap an operand.
#[derive(Clone)]
pub(crate) struct SpareRows {
    /// For the low and the high words of a result.
    results: [Row; 2],
    /// For scalar operands, each spread over the lanes: the low and the high words of three operands.
    pub(super) spreads: [Row; 6],
}

impl Default for SpareRows {
    fn default() -> SpareRows {
        let row = |_| Row::new([0; LANES]);
        SpareRows { results: std::array::from_fn(row), spreads: std::array::from_fn(row) }
    }
}

/// Makes `result` the destination's row, and leaves another spare row in its place.
#[inline(always)]
fn put(registers: &mut Registers, to: Destination, result: &mut Row) {
    let (exec, all, row) = (registers.exec(), registers.all_lanes(), &mut registers.rows[usize::from(to.index)]);
    if exec == all || !to.is_under_exec { std::mem::swap(row, result) } else { put_lanes(exec, result, row) }
}

vectorised! {
    fn put_lanes(lanes: u64, from: &Words, to: &mut Words) {
        copy_lanes(lanes, from, to)
    }
}

pub(super) struct OnScalars<'a>(pub(super) &'a Apply, pub(super) &'a mut Registers);

impl OpUser for OnScalars<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn use_op<const COMMON: usize>(self) {
        let OnScalars(Apply { chain, operands, results, .. }, registers) = self;
        let chain = const { CommonOp::ALL[COMMON] }.spell_out(*chain);
        let mut values = [0; 3];
        for (position, (value, &operand)) in values.iter_mut().zip(operands).enumerate() {
            *value = if chain.words_read(position) > 1 {
                registers.wide(operand)
            } else {
                registers.scalar(operand[0]).into()
            };
        }
        let result = evaluate::<COMMON>(chain, values[0], values[1], values[2]);
        registers.set_scalar(results[0].index, result as u32);
        if matches!(chain.result_type(), None | Some(Type::Wide)) {
            registers.set_scalar(results[1].index, (result >> 32) as u32);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn evaluate<const COMMON: usize>(chain: Chain, first: u64, second: u64, third: u64) -> u64 {
    /// The code of all operations is large, so there is one copy of it.
    #[inline(never)]
    fn evaluate_any(op: amdgcn_semantics::Op, first: u64, second: u64, third: u64) -> u64 {
        op.apply(first, second, third)
    }
    if const { COMMON == CommonOp::Other as usize } {
        evaluate_any(chain.first, first, second, third)
    } else {
        chain.apply(first, second, third)
    }
}

pub(super) struct OnLanes<'a>(pub(super) &'a Apply, pub(super) &'a mut Registers, pub(super) &'a mut SpareRows);

impl OpUser for OnLanes<'_> {
    #[inline(always)]
    fn use_op<const COMMON: usize>(self) {
        on_lanes::<COMMON>(self.0, self.1, self.2)
    }
}

/// The results are arguments of their own, which tells the compiler that they overlap no operand.
#[cfg_attr(not(debug_assertions), inline(always))]
fn evaluate_lanes<const COMMON: usize>(
    chain: Chain,
    lanes: u64,
    words: [&Words; 6],
    low: &mut Words,
    high: &mut Words,
) {
    for half in halves(lanes) {
        for lane in half {
            let operand =
                |position: usize| u64::from(words[2 * position][lane]) | u64::from(words[2 * position + 1][lane]) << 32;
            let result = evaluate::<COMMON>(chain, operand(0), operand(1), operand(2));
            low[lane] = result as u32;
            if matches!(chain.result_type(), Some(Type::Wide)) {
                high[lane] = (result >> 32) as u32;
            }
        }
    }
}

vectorised! {
    fn on_lanes<const COMMON: usize>(apply: &Apply, registers: &mut Registers, spare: &mut SpareRows) {
        let (chain, all) = (const { CommonOp::ALL[COMMON] }.spell_out(apply.chain), registers.all_lanes());
        macro_rules! words {
            ($($index:literal $spread:ident),*) => {{
                let [$($spread),*] = &mut spare.spreads;
                [$(match apply.operands[$index / 2][$index % 2] {
                    word if $index % 2 < chain.words_read($index / 2) => registers.words(word, $spread),
                    _ => &[0; LANES],
                }),*]
            }};
        }
        let words = words!(0 first, 1 first_high, 2 second, 3 second_high, 4 third, 5 third_high);
        let ([low, high], [to, to_high]) = (&mut spare.results, apply.results);
        evaluate_lanes::<COMMON>(chain, all, words, low, high);
        match chain.result_type() {
            Some(Type::Bool) => {
                let mask = lanes_where(all, low, |truth| truth != 0);
                registers.set_scalar(to.index, mask as u32);
                registers.set_scalar(to_high.index, (mask >> 32) as u32);
            }
            Some(Type::Wide) => {
                put(registers, to, low);
                put(registers, to_high, high);
            }
            _ => put(registers, to, low),
        }
    }
}

#[inline(always)]
pub(super) fn put_words(registers: &mut Registers, spare: &mut SpareRows, to: Destination, words: &Words) {
    *spare.results[0] = *words;
    put(registers, to, &mut spare.results[0]);
}

#[inline(always)]
pub(super) fn copy(registers: &mut Registers, spare: &mut SpareRows, to: Destination, from: Word) {
    if !to.is_row {
        return registers.set_scalar(to.index, registers.scalar(from));
    }
    registers.copy_words(from, &mut spare.results[0]);
    put(registers, to, &mut spare.results[0]);
}

vectorised! {
    pub(super) fn select(registers: &mut Registers, spare: &mut SpareRows, to: Destination, mask: &Value, choices: &[Word; 2]) {
        let (lanes, result) = (registers.wide(*mask) & registers.all_lanes(), &mut spare.results[0]);
        registers.copy_words(choices[1], result);
        copy_lanes(lanes, registers.words(choices[0], &mut spare.spreads[0]), result);
        put(registers, to, result);
    }
}

#[inline(never)]
pub(super) fn gather(registers: &mut Registers, spare: &mut SpareRows, to: Destination, from: Word, lane: Word) {
    if !to.is_row {
        return registers.set_scalar(to.index, registers.lane(from, registers.scalar(lane) as usize));
    }
    let ([spread_words, spread_sources, ..], result) = (&mut spare.spreads, &mut spare.results[0]);
    let (words, sources) = (registers.words(from, spread_words), registers.words(lane, spread_sources));
    for (word, &source) in result.iter_mut().zip(sources).take(registers.wave_size) {
        *word = words[(source as usize & (registers.wave_size - 1)) % LANES];
    }
    put(registers, to, result);
}

pub(super) fn scatter(registers: &mut Registers, spare: &mut SpareRows, to: Destination, from: Word, lane: Word) {
    let mut values = [0; LANES];
    for (word, receiver) in registers.row(from).into_iter().zip(registers.row(lane)).take(registers.wave_size) {
        if let Some(value) = values.get_mut(receiver as usize) {
            *value = word;
        }
    }
    put_words(registers, spare, to, &values);
}

/// As on the GPU, an index beyond the file reads the file's first register.
pub(super) fn read_indexed(
    registers: &mut Registers,
    spare: &mut SpareRows,
    to: Destination,
    first: Word,
    index: Word,
) {
    let from = first.indexed(registers.scalar(index)).unwrap_or(first.first_of_file());
    if let Word::Row(row) = from {
        registers.reserve_rows(usize::from(row) + 1);
    }
    copy(registers, spare, to, from);
}

/// As on the GPU, an index beyond the file writes nothing.
pub(super) fn write_indexed(registers: &mut Registers, first: Word, index: Word, from: Word, lanes: Value) {
    let Some(register) = first.indexed(registers.scalar(index)) else { return };
    for lane in each_lane(registers.wide(lanes) & registers.all_lanes()) {
        registers.set_lane(register, lane, registers.lane(from, lane));
    }
}
