//! Rows with one word for each lane, and masks with one bit for each.

use std::ops::{Deref, DerefMut, Range};

pub(crate) const LANES: usize = 64;
/// A mask has one word for each half of a row.
const HALF: usize = LANES / 2;

pub(crate) type Words = [u32; LANES];

/// One word for each lane. The words lie behind a pointer, so that a result takes a register's place without a copy.
#[derive(Clone, Debug)]
pub(crate) struct Row(Box<Aligned>);

#[derive(Clone, Debug)]
#[repr(align(64))]
struct Aligned(Words);

impl Row {
    pub(crate) fn new(words: Words) -> Row {
        Row(Box::new(Aligned(words)))
    }
}

impl Deref for Row {
    type Target = Words;

    #[inline(always)]
    fn deref(&self) -> &Words {
        &self.0.0
    }
}

impl DerefMut for Row {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Words {
        &mut self.0.0
    }
}

/// How many lanes a loop must visit to meet all of these: 32 or 64.
#[inline(always)]
pub(crate) fn reach(lanes: u64) -> usize {
    HALF * (1 + usize::from(lanes >> HALF != 0))
}

/// The compiler unrolls a loop whose length it knows, and then often fails to join the lanes into vector instructions.
/// If it knows no bound, it makes a vector loop of 64 lanes that a wave32 never enters. So it learns only the bound.
#[inline(always)]
fn half_length() -> usize {
    std::hint::black_box(HALF).min(HALF)
}

/// The runs of 32 lanes that a loop must visit to meet all of these.
#[inline(always)]
pub(crate) fn halves(lanes: u64) -> impl Iterator<Item = Range<usize>> {
    let length = half_length();
    (0..reach(lanes) / HALF).map(move |half| HALF * (half % 2)..HALF * (half % 2) + length)
}

/// Each of the first 32 lanes, with the lane 32 above it, or with itself if none of those is among `lanes`. A loop that
/// sums up the lanes in pairs has to join the parts of its vectors only once, and that is its slowest step.
#[inline(always)]
pub(crate) fn pairs(lanes: u64) -> impl Iterator<Item = [usize; 2]> {
    let distance = reach(lanes) - HALF;
    (0..half_length()).map(move |lane| [lane, lane + distance])
}

/// Whether every lane that [`halves`] and [`pairs`] visit is on.
#[inline(always)]
pub(crate) fn is_whole(lanes: u64) -> bool {
    lanes == u64::MAX || lanes == u32::MAX.into()
}

/// The lanes whose bits are set, from the lowest.
#[inline(always)]
pub(crate) fn each_lane(mut lanes: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| first_lane(lanes));
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
pub(crate) fn first_lane(lanes: u64) -> usize {
    lanes.trailing_zeros() as usize % LANES
}

/// Copies the words of the lanes whose bits are set.
#[inline(always)]
pub(crate) fn copy_lanes(lanes: u64, from: &Words, to: &mut Words) {
    // A compiler that sees a choice for each lane uses masked stores, which are slow on AMD's processors.
    let one = std::hint::black_box(1);
    for half in halves(lanes) {
        let mask = (lanes >> half.start) as u32;
        for (bit, lane) in (0..).zip(half) {
            let is_on = u32::wrapping_neg(mask.wrapping_shr(bit) & one);
            to[lane] = from[lane] & is_on | to[lane] & !is_on;
        }
    }
}

/// Those of `lanes` whose word passes the test.
#[inline(always)]
pub(crate) fn lanes_where(lanes: u64, words: &Words, test: impl Fn(u32) -> bool) -> u64 {
    let mut passed = 0;
    for half in halves(lanes) {
        let (start, mut mask) = (half.start, 0);
        for (bit, lane) in (0..).zip(half) {
            mask |= u32::from(test(words[lane])).wrapping_shl(bit);
        }
        passed |= u64::from(mask) << start;
    }
    passed & lanes
}

/// Each lane's word, with a number added.
#[inline(always)]
pub(crate) fn plus(mut words: Words, addend: u32) -> Words {
    for word in &mut words {
        *word = word.wrapping_add(addend);
    }
    words
}
