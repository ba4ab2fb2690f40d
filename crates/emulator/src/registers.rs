//! A wave's registers, and the temporaries that its steps pass values through.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use amdgcn_isa::RegisterFile;
use amdgcn_semantics::Location;

use crate::lanes::{LANES, Row, Words};

/// What a register holds until something writes it. It is a NaN as a float, and far from any region as an address.
pub const UNSET: u32 = 0xffba_dbad;

const TTMPS: u16 = 128;
/// From here on, each of the other scalar files has two words.
const SPECIALS: u16 = TTMPS + 16;
pub(crate) const SCALAR_TEMPORARIES: Range<u16> = special(RegisterFile::Mode) + 2..512;
pub(crate) const EXEC: u16 = special(RegisterFile::Exec);
pub(crate) const M0: u16 = special(RegisterFile::M0);
pub(crate) const MODE: u16 = special(RegisterFile::Mode);

/// The rows that are registers. Rows are made as they are needed, so the usual few temporaries come before these, and
/// the temporaries of long formulas after them.
pub(crate) const VECTOR_REGISTERS: Range<u16> = 12..12 + 1024;

const fn special(file: RegisterFile) -> u16 {
    SPECIALS + 2 * (file as u16 - RegisterFile::Vcc as u16)
}

/// Where a step finds 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Row(u16),
    Scalar(u16),
    Constant(u32),
}

/// A low word and a high word. The lanes' truth values are one scalar value, with a bit for each lane.
pub(crate) type Value = [Word; 2];

impl Word {
    pub(crate) const ZERO: Word = Word::Constant(0);

    /// `first_agpr` is the VGPR that `a0` is. `None` if no processor has the register.
    pub(crate) fn of(Location { file, number }: Location, first_agpr: u16) -> Option<Word> {
        let row = |number: u16| VECTOR_REGISTERS.clone().nth(number.into()).map(Word::Row);
        match file {
            RegisterFile::Vgpr => row(number),
            RegisterFile::Agpr => row(first_agpr.saturating_add(number)),
            RegisterFile::Sgpr => (number < TTMPS).then_some(Word::Scalar(number)),
            RegisterFile::Ttmp => (TTMPS..SPECIALS).nth(number.into()).map(Word::Scalar),
            _ => (number < 2).then(|| Word::Scalar(special(file) + number)),
        }
    }

    /// The register so many places further on, if it is in the same file.
    pub(crate) fn indexed(self, index: u32) -> Option<Word> {
        match self {
            Word::Row(first) => (first..VECTOR_REGISTERS.end).nth(index as usize).map(Word::Row),
            Word::Scalar(first) => (first..TTMPS.max(first + 1)).nth(index as usize).map(Word::Scalar),
            Word::Constant(_) => None,
        }
    }

    pub(crate) fn first_of_file(self) -> Word {
        if matches!(self, Word::Row(_)) { Word::Row(VECTOR_REGISTERS.start) } else { Word::Scalar(0) }
    }

    pub(crate) fn is_temporary(self) -> bool {
        match self {
            Word::Row(row) => !VECTOR_REGISTERS.contains(&row),
            Word::Scalar(scalar) => SCALAR_TEMPORARIES.contains(&scalar),
            Word::Constant(_) => false,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Registers {
    scalars: [u32; SCALAR_TEMPORARIES.end as usize],
    /// The words past the wave's size mean nothing.
    pub(crate) rows: Vec<Row>,
    pub(crate) wave_size: usize,
    all_lanes: u64,
}

impl Registers {
    pub(crate) fn new(wave_size: usize) -> Registers {
        let all_lanes = u64::MAX >> (LANES - wave_size);
        Registers { scalars: [UNSET; SCALAR_TEMPORARIES.end as usize], rows: Vec::new(), wave_size, all_lanes }
    }

    #[inline(always)]
    pub(crate) fn reserve_rows(&mut self, count: usize) {
        if self.rows.len() < count {
            self.rows.resize(count, Row::new([UNSET; LANES]));
        }
    }

    #[inline(always)]
    pub(crate) fn scalar_at(&self, index: u16) -> u32 {
        self.scalars[usize::from(index) % self.scalars.len()]
    }

    #[inline(always)]
    pub(crate) fn set_scalar(&mut self, index: u16, value: u32) {
        self.scalars[usize::from(index) % SCALAR_TEMPORARIES.end as usize] = value;
    }

    /// The value of a word that is the same in all lanes.
    #[inline(always)]
    pub(crate) fn scalar(&self, word: Word) -> u32 {
        match word {
            Word::Constant(bits) => bits,
            Word::Scalar(index) | Word::Row(index) => self.scalar_at(index),
        }
    }

    #[inline(always)]
    pub(crate) fn wide(&self, [low, high]: Value) -> u64 {
        u64::from(self.scalar(low)) | u64::from(self.scalar(high)) << 32
    }

    #[inline(always)]
    pub(crate) fn all_lanes(&self) -> u64 {
        self.all_lanes
    }

    #[inline(always)]
    pub(crate) fn exec(&self) -> u64 {
        self.wide([Word::Scalar(EXEC), Word::Scalar(EXEC + 1)]) & self.all_lanes()
    }

    #[inline(always)]
    pub(crate) fn row(&self, word: Word) -> Words {
        let mut words = [0; LANES];
        self.copy_words(word, &mut words);
        words
    }

    /// A scalar is spread over the lanes of `spread`.
    #[inline(always)]
    pub(crate) fn words<'a>(&'a self, word: Word, spread: &'a mut Words) -> &'a Words {
        if let Word::Row(index) = word {
            return &self.rows[usize::from(index)];
        }
        *spread = [self.scalar(word); LANES];
        spread
    }

    #[inline(always)]
    pub(crate) fn copy_words(&self, word: Word, to: &mut Words) {
        match word {
            Word::Row(index) => *to = *self.rows[usize::from(index)],
            _ => *to = [self.scalar(word); LANES],
        }
    }

    pub(crate) fn lane(&self, word: Word, lane: usize) -> u32 {
        match word {
            Word::Row(index) => self.rows.get(usize::from(index)).map_or(UNSET, |row| row[lane % self.wave_size]),
            _ => self.scalar(word),
        }
    }

    pub(crate) fn set_lane(&mut self, word: Word, lane: usize, value: u32) {
        match word {
            Word::Row(index) => {
                self.reserve_rows(usize::from(index) + 1);
                self.rows[usize::from(index)][lane % self.wave_size] = value;
            }
            Word::Scalar(index) => self.set_scalar(index, value),
            Word::Constant(_) => {}
        }
    }

    /// Leaves out the temporaries, which depend on how the code was cut into blocks.
    pub(crate) fn hash_state(&self, hasher: &mut impl Hasher) {
        self.scalars[..SCALAR_TEMPORARIES.start.into()].hash(hasher);
        for row in self.rows.iter().take(VECTOR_REGISTERS.end.into()).skip(VECTOR_REGISTERS.start.into()) {
            row[..self.wave_size].hash(hasher);
        }
    }
}
