//! How many vector registers hold a value that is still needed.

use std::ops::Range;

use super::register_access::{RegisterAccess, VECTORS, VGPRS};
use super::{FlowState, Function};
use amdgcn_isa::semantics::Part;

/// The registers that an instruction writes, and those that it or a later one reads before they are written again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Live {
    pub vgprs: u16,
    pub agprs: u16,
}

const REGISTERS_PER_WORD: u16 = 32;
const LOW_HALVES: u64 = 0x5555_5555_5555_5555;

/// Two bits for each register, one for each half.
#[derive(Clone)]
struct Halves {
    words: [u64; (VECTORS.end / REGISTERS_PER_WORD) as usize],
    live: Live,
}

impl Halves {
    /// True if that changed the word.
    fn set_word(&mut self, index: usize, word: u64) -> bool {
        let old = std::mem::replace(&mut self.words[index], word);
        if old != word {
            let registers = |word: u64| ((word | word >> 1) & LOW_HALVES).count_ones() as u16;
            let is_vgpr = index < usize::from(VGPRS.end / REGISTERS_PER_WORD);
            let count = if is_vgpr { &mut self.live.vgprs } else { &mut self.live.agprs };
            *count = *count + registers(word) - registers(old);
        }
        old != word
    }

    fn mark(&mut self, access: &RegisterAccess, live: bool) {
        if !access.registers.are_in(VECTORS) {
            return;
        }
        let halves = match access.part {
            Part::Low => LOW_HALVES,
            Part::High => LOW_HALVES << 1,
            Part::Whole | Part::Selected => u64::MAX,
        };
        let Range { mut start, end } = access.registers.numbers();
        while start < end {
            let (index, shift) = (usize::from(start / REGISTERS_PER_WORD), start % REGISTERS_PER_WORD);
            let count = (end - start).min(REGISTERS_PER_WORD - shift);
            let bits = halves >> (64 - 2 * count) << (2 * shift);
            self.set_word(index, if live { self.words[index] | bits } else { self.words[index] & !bits });
            start += count;
        }
    }
}

impl FlowState for Halves {
    fn join(&mut self, other: &Halves, _: bool) -> bool {
        (0..self.words.len())
            .fold(false, |grew, index| grew | self.set_word(index, self.words[index] | other.words[index]))
    }
}

pub(crate) fn liveness(function: &Function) -> Vec<Live> {
    let mut at_step = vec![Live::default(); function.code.len()];
    let nothing = Halves { words: [0; (VECTORS.end / REGISTERS_PER_WORD) as usize], live: Live::default() };
    function.solve_backward(nothing, |block, halves| {
        for step in function.blocks[block].steps.clone().rev() {
            let summary = function.code[step];
            summary.accesses.iter().for_each(|access| halves.mark(access, true));
            at_step[step] = halves.live;
            summary.writes().for_each(|access| halves.mark(access, false));
            summary.reads().for_each(|access| halves.mark(access, true));
        }
    });
    at_step
}
