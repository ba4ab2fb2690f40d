//! Moves words between rows of lanes and a slice of bytes.

use std::ops::Range;

use crate::lanes::{LANES, Row, copy_lanes, each_lane, first_lane, is_whole, pairs, reach};

/// Some of the bytes that each lane moves. An access goes piece by piece where its bytes do not lie side by side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub(crate) first_byte: u32,
    pub(crate) bytes: u32,
}

impl Piece {
    pub(crate) fn whole(bytes: u32) -> Piece {
        Piece { first_byte: 0, bytes }
    }

    /// Its parts of at most `size` bytes, each with its distance from the piece's start.
    pub(crate) fn parts(self, size: u32) -> impl Iterator<Item = (u32, Piece)> {
        let part = move |at: u32| (at, Piece { first_byte: self.first_byte + at, bytes: size.min(self.bytes - at) });
        (0..self.bytes).step_by(size as usize).map(part)
    }

    /// One of the piece's bytes in a lane. `rows` starts with the access's first row.
    pub(crate) fn byte(self, rows: &[Row], lane: usize, index: usize) -> u8 {
        let position = self.first_byte as usize + index;
        (rows[position / 4][lane] >> (8 * (position % 4))) as u8
    }

    /// Bytes are set from the lowest, and each clears those above it in its word, so a short load is extended with zeros.
    pub(crate) fn set_byte(self, rows: &mut [Row], lane: usize, index: usize, byte: u8) {
        let position = self.first_byte as usize + index;
        let (word, shift) = (&mut rows[position / 4][lane], 8 * (position % 4));
        *word = *word & ((1 << shift) - 1) | u32::from(byte) << shift;
    }
}

/// Where some lanes meet a slice of bytes. All of them lie within it.
#[derive(Clone, Copy)]
pub(crate) struct Touch<'a> {
    pub(crate) lanes: u64,
    pub(crate) offsets: &'a [u32; LANES],
    pub(crate) piece: Piece,
}

/// Neighbouring lanes often read one word, or one word after another. Kernels of two dimensions do so in runs of this many.
const RUN: usize = 16;

/// Whether each lane's offset lies so far after the first lane's.
#[inline(always)]
fn has_distances(offsets: &[u32; RUN], distances: &[u32; RUN]) -> bool {
    let (first, mut differences) = (std::hint::black_box(offsets)[0], 0);
    for lane in 0..RUN {
        differences |= offsets[lane].wrapping_sub(distances[lane]) ^ first;
    }
    differences == 0
}

#[inline(always)]
fn words_at<const WORDS: usize>(bytes: &[u8], offset: u32) -> [u32; WORDS] {
    let chunks = bytes[offset as usize..offset as usize + 4 * WORDS].as_chunks().0;
    let mut words = [0; WORDS];
    for index in 0..WORDS {
        words[index] = u32::from_le_bytes(chunks[index]);
    }
    words
}

#[inline(always)]
fn set_words_at<const WORDS: usize>(bytes: &mut [u8], offset: u32, words: &[u32; WORDS]) {
    let chunks = bytes[offset as usize..offset as usize + 4 * WORDS].as_chunks_mut().0;
    for index in 0..WORDS {
        chunks[index] = words[index].to_le_bytes();
    }
}

impl Touch<'_> {
    /// Folds the offsets of the lanes that are on, of which there is at least one. Some are folded more than once.
    #[inline(always)]
    fn fold<Sum>(self, mut sum: Sum, add: impl Fn(Sum, u32) -> Sum) -> Sum {
        let (mut offsets, mut filled) = (self.offsets, [self.offsets[first_lane(self.lanes)]; LANES]);
        if !is_whole(self.lanes) {
            copy_lanes(self.lanes, self.offsets, &mut filled);
            offsets = &filled;
        }
        for [low, high] in pairs(self.lanes) {
            sum = add(add(sum, offsets[low]), offsets[high]);
        }
        sum
    }

    /// From the first byte that any lane meets to the last.
    #[inline(always)]
    pub(crate) fn range(self) -> Range<usize> {
        let (least, most) = self.fold((u32::MAX, 0), |(least, most), offset| (least.min(offset), offset.max(most)));
        least as usize..most as usize + self.piece.bytes as usize
    }

    /// How many low bits are zero in every offset, and in the length.
    #[inline(always)]
    pub(crate) fn alignment_bits(self) -> u32 {
        self.fold(self.piece.bytes, |all, offset| all | offset).trailing_zeros()
    }

    /// Calls `visit` with each lane, its offset and the piece's length. The usual lengths reach it as constants.
    #[inline(always)]
    pub(crate) fn each_span(self, mut visit: impl FnMut(usize, usize, usize)) {
        macro_rules! with_length {
            ($length:expr) => {
                for lane in each_lane(self.lanes) {
                    visit(lane, self.offsets[lane] as usize, $length)
                }
            };
        }
        match self.piece.bytes {
            2 => with_length!(2),
            4 => with_length!(4),
            8 => with_length!(8),
            16 => with_length!(16),
            other => with_length!(other as usize),
        }
    }

    #[inline(always)]
    pub(crate) fn load(self, bytes: &[u8], rows: &mut [Row]) {
        let first = self.piece.first_byte as usize / 4;
        match (self.piece.first_byte % 4, self.piece.bytes) {
            (0, 4) => self.load_words::<1>(bytes, &mut rows[first..]),
            (0, 8) => self.load_words::<2>(bytes, &mut rows[first..]),
            (0, 16) => self.load_words::<4>(bytes, &mut rows[first..]),
            (0, 2) => {
                for lane in each_lane(self.lanes) {
                    let offset = self.offsets[lane] as usize;
                    rows[first][lane] = u16::from_le_bytes([bytes[offset], bytes[offset + 1]]).into();
                }
            }
            _ => self.load_bytes(bytes, rows),
        }
    }

    #[inline(always)]
    fn load_words<const WORDS: usize>(self, bytes: &[u8], rows: &mut [Row]) {
        // A compiler that knows these numbers simplifies each lane in its own way, and then cannot vectorise the test.
        let [same, successive] =
            std::hint::black_box(&[[0; RUN], [0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60]]);
        let rows = &mut rows[..WORDS];
        for (run, offsets) in self.offsets.as_chunks::<RUN>().0.iter().enumerate().take(reach(self.lanes) / RUN) {
            let lanes = (self.lanes >> (RUN * run)) as u16;
            if lanes != u16::MAX {
                for lane in each_lane(u64::from(lanes) << (RUN * run)) {
                    for (row, word) in rows.iter_mut().zip(words_at::<WORDS>(bytes, self.offsets[lane])) {
                        row[lane] = word;
                    }
                }
            } else if WORDS == 1 && has_distances(offsets, successive) {
                rows[0].as_chunks_mut::<RUN>().0[run] = words_at(bytes, offsets[0]);
            } else if has_distances(offsets, same) {
                for (row, word) in rows.iter_mut().zip(words_at::<WORDS>(bytes, offsets[0])) {
                    row.as_chunks_mut().0[run] = [word; RUN];
                }
            } else {
                let mut by_lane = [[0; WORDS]; RUN];
                for lane in 0..RUN {
                    by_lane[lane] = words_at(bytes, offsets[lane]);
                }
                for (index, row) in rows.iter_mut().enumerate() {
                    for (word, words) in row.as_chunks_mut::<RUN>().0[run].iter_mut().zip(&by_lane) {
                        *word = words[index];
                    }
                }
            }
        }
    }

    fn load_bytes(self, bytes: &[u8], rows: &mut [Row]) {
        for lane in each_lane(self.lanes) {
            let own = &bytes[self.offsets[lane] as usize..][..self.piece.bytes as usize];
            own.iter().enumerate().for_each(|(index, &byte)| self.piece.set_byte(rows, lane, index, byte));
        }
    }

    /// Of lanes that store to one place, the highest wins.
    #[inline(always)]
    pub(crate) fn store(self, bytes: &mut [u8], rows: &[Row]) {
        let first = self.piece.first_byte as usize / 4;
        match (self.piece.first_byte % 4, self.piece.bytes) {
            (0, 4) => self.store_words::<1>(bytes, &rows[first..]),
            (0, 8) => self.store_words::<2>(bytes, &rows[first..]),
            (0, 16) => self.store_words::<4>(bytes, &rows[first..]),
            (0, 2) => {
                for lane in each_lane(self.lanes) {
                    let half = (rows[first][lane] as u16).to_le_bytes();
                    bytes[self.offsets[lane] as usize..][..2].copy_from_slice(&half);
                }
            }
            _ => self.store_bytes(bytes, rows),
        }
    }

    #[inline(always)]
    fn store_words<const WORDS: usize>(self, bytes: &mut [u8], rows: &[Row]) {
        let rows = &rows[..WORDS];
        for lane in each_lane(self.lanes) {
            let mut words = [0; WORDS];
            for index in 0..WORDS {
                words[index] = rows[index][lane];
            }
            set_words_at(bytes, self.offsets[lane], &words);
        }
    }

    fn store_bytes(self, bytes: &mut [u8], rows: &[Row]) {
        for lane in each_lane(self.lanes) {
            let own = &mut bytes[self.offsets[lane] as usize..][..self.piece.bytes as usize];
            own.iter_mut().enumerate().for_each(|(index, byte)| *byte = self.piece.byte(rows, lane, index));
        }
    }
}
