//! Matrix products: where the elements of each operand lie, and how their products are summed.

mod placement;
mod product;
mod summation;

pub use summation::{Factors, Summation};

use amdgcn_isa::Register;

use crate::format::scale_of_exponent;
use crate::{Element, Format, Location};

/// `D = A * B + C`, on all lanes whatever `exec` says.
#[derive(Clone, Debug, PartialEq)]
pub struct Product {
    /// A has `rows` rows of `depth` elements, and B `depth` rows of `columns`.
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
    /// So many independent products are made at once.
    pub blocks: usize,
    /// A and B. A run holds one position along the depth, of every row of A or of every column of B.
    pub factors: [Operand; 2],
    /// In C and D, a run is a row.
    pub addend: Operand,
    pub result: Operand,
    /// A sparse A has only half its runs. For each of those, two bits here say which of four positions it stands for.
    pub indices: Option<Operand>,
    /// Each run scales an equal share of the depth of A or of B.
    pub scales: Option<[Operand; 2]>,
    pub summation: Summation,
    /// A result beyond the range of its type stops at the end of that range.
    pub saturates: bool,
}

/// Elements that lie at the same bit of neighbouring lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub first_lane: usize,
    /// The elements' lowest bit, counted from the start of the operand's first register.
    pub bit: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Registers(Location),
    /// Every register is taken to hold these bits, or every pair for 64-bit elements.
    Constant(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub source: Source,
    /// The type of the operand's elements. In a scale, `Unsigned(8)` stands for a biased exponent.
    pub element: Element,
    /// Where the operand's elements lie. The runs of the first block come first.
    pub runs: Vec<Run>,
    /// Where `blgp:` moves the operand between lanes, this has the lane that each lane takes its registers from.
    pub source_lanes: Option<Vec<u8>>,
    pub is_absolute: bool,
    pub is_negated: bool,
}

impl Operand {
    /// The registers that hold its elements.
    pub fn locations(&self) -> impl Iterator<Item = Location> + use<> {
        let words = self.runs.iter().map(|run| (run.bit + self.element.bits()).div_ceil(32)).max().unwrap_or(0);
        let source = self.source;
        (0..words)
            .filter_map(move |word| if let Source::Registers(first) = source { Some(first.plus(word)) } else { None })
    }

    /// The bits of the element at `position` in a run. Those above the element's own do not count.
    #[inline]
    pub fn bits(&self, run: Run, position: usize, read: impl Fn(Location, usize) -> u32) -> u64 {
        let (word, shift) = (run.bit / 32, run.bit % 32);
        let bits = match self.source {
            Source::Constant(bits) => bits,
            Source::Registers(first) => {
                let own = run.first_lane + position;
                let lane = self.source_lanes.as_ref().map_or(own, |lanes| lanes[own].into());
                let at = |word: u32| u64::from(read(first.plus(word), lane));
                if shift + self.element.bits() > 32 { at(word) | at(word + 1) << 32 } else { at(word) }
            }
        };
        bits >> shift
    }

    #[inline]
    pub fn value(&self, bits: u64) -> f64 {
        let number = self.element.decode(bits);
        let number = if self.is_absolute { number.abs() } else { number };
        if self.is_negated { -number } else { number }
    }

    /// Decodes elements of at most 32 bits that lie `shift` bits up in these words. An integer has at most 8 bits.
    #[inline(always)]
    pub fn decode_singles(&self, words: &[u32], shift: u32, singles: &mut [f32]) {
        let sign = 1 << 31;
        let (kept, flipped) = (if self.is_absolute { !sign } else { u32::MAX }, if self.is_negated { sign } else { 0 });
        macro_rules! each {
            (|$word:ident| $bits:expr) => {
                for (single, word) in singles.iter_mut().zip(words) {
                    let $word = word >> shift;
                    *single = f32::from_bits($bits & kept ^ flipped);
                }
            };
        }
        match self.element {
            Element::Float(Format::F32) => each!(|word| word),
            Element::Float(Format::Bf16) => each!(|word| word << 16),
            Element::Float(Format::F16) => each!(|word| crate::op::single_of_half(word & 0xffff)),
            Element::Float(format) => {
                let table = format.singles();
                each!(|word| table[word as usize & 0xff].to_bits())
            }
            element => each!(|word| (element.decode(word.into()) as f32).to_bits()),
        }
    }
}

impl Product {
    /// The depth at which the element of a sparse A stands that is stored in this run of this row.
    #[inline]
    pub fn dense_position(&self, run: usize, row: usize, read: impl Fn(Location, usize) -> u32) -> usize {
        match &self.indices {
            Some(indices) => run / 2 * 4 + (indices.bits(indices.runs[run], row, read) & 3) as usize,
            None => run,
        }
    }

    /// The factor by which a scale multiplies the elements of A (0) or B (1) at this depth, in one row or column.
    /// The rows of A are counted through all its blocks.
    pub fn scale(&self, factor: usize, depth: usize, position: usize, read: impl Fn(Location, usize) -> u32) -> f64 {
        let Some(scales) = self.scales.as_ref().map(|scales| &scales[factor]) else { return 1.0 };
        let bits = scales.bits(scales.runs[depth * scales.runs.len() / self.depth], position, read);
        scales.element.format().map_or(scale_of_exponent(bits as u8), |format| format.decode(bits))
    }

    /// A, B, C and D as rows, for showing them. Blocks stand one under another, and scales are applied.
    pub fn matrices(&self, read: &dyn Fn(Register, usize) -> u32) -> [Vec<Vec<f64>>; 4] {
        let read = |location: Location, lane: usize| read(location.register(), lane);
        let rows_of = |operand: &Operand, width: usize| -> Vec<Vec<f64>> {
            let row =
                |&run: &Run| (0..width).map(|position| operand.value(operand.bits(run, position, read))).collect();
            operand.runs.iter().map(row).collect()
        };
        let mut left = vec![vec![0.0; self.depth]; self.blocks * self.rows];
        for (run, values) in rows_of(&self.factors[0], self.rows).into_iter().enumerate() {
            for (row, value) in values.into_iter().enumerate() {
                let position = self.dense_position(run, row, read);
                let (block, depth) = (position / self.depth, position % self.depth);
                let row = block * self.rows + row;
                left[row][depth] += value * self.scale(0, depth, row, read);
            }
        }
        let mut right = rows_of(&self.factors[1], self.columns);
        for (run, values) in right.iter_mut().enumerate() {
            for (column, value) in values.iter_mut().enumerate() {
                *value *= self.scale(1, run % self.depth, column, read);
            }
        }
        [left, right, rows_of(&self.addend, self.columns), rows_of(&self.result, self.columns)]
    }
}
