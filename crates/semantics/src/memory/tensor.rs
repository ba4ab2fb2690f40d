//! gfx1250's copies of a tile between a tensor in global memory and the LDS, which a descriptor in SGPRs describes.
//!
//! The fields are those of section 10.11 of AMD's CDNA 5 manual, as AMD's simulator rocjitsu and LLVM's MLIR use them.

use super::Scope;
use crate::Location;

/// A descriptor has four groups of registers, with 4, 8, 4 and 4 words.
pub const TENSOR_DESCRIPTOR_WORDS: usize = 20;
const DIMENSIONS: usize = 5;

/// What `tensor_load_to_lds` or `tensor_store_from_lds` does, once for the wave whatever `exec` says.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorCopy {
    pub is_load: bool,
    /// The words of a group that the instruction leaves out are `None`, and count as zeros.
    pub descriptor: [Option<Location>; TENSOR_DESCRIPTOR_WORDS],
    pub scope: Scope,
}

/// The tile that a descriptor describes. It lies in the LDS row after row, and dimension 0 runs along a row.
#[derive(Clone, Debug)]
pub struct Tile {
    /// The tile is copied in units of so many bytes, none of which straddles the tensor's edge or some padding.
    pub unit: u32,
    global_address: u64,
    lds_address: u64,
    /// Along a row, the sizes count bytes. Along the other dimensions they count elements.
    tile_sizes: [u64; DIMENSIONS],
    tensor_sizes: [u64; DIMENSIONS],
    /// The bytes between neighbours along each dimension of the tensor.
    strides: [u64; DIMENSIONS],
    /// A gather or a scatter lists the tensor's rows that make up its tile.
    listed_rows: Option<[u64; 16]>,
    /// After each so many bytes of data, a load skips so many bytes of the LDS.
    padding: Option<(u64, u64)>,
}

/// Where one unit of a tile lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileUnit {
    pub lds: u64,
    /// `None` beyond the tensor's edge, where a load gives zeros and a store is dropped.
    pub global: Option<u64>,
}

impl Tile {
    /// The most bytes that a lane of an ordinary access moves.
    pub const LARGEST_UNIT: u32 = 16;

    /// `None` if the descriptor repeats its tile, signals a barrier in the LDS, or has a reserved value.
    pub fn read(words: &[u32; TENSOR_DESCRIPTOR_WORDS], is_load: bool) -> Option<Tile> {
        let field = |group: usize, low: usize, width: u32| {
            let from_first = words.iter().skip([0, 4, 12, 16][group] + low / 32).take(3);
            let window = from_first.rev().fold(0, |bits: u128, &word| bits << 32 | u128::from(word));
            (window >> (low % 32)) as u64 & ((1 << width) - 1)
        };
        let is_set = |group: usize, bit: usize| field(group, bit, 1) != 0;
        let (count, has_wide_indices, lists_rows) = (field(0, 0, 2), is_set(0, 30), is_set(0, 31));
        let (signals, repeats, pads) = (is_set(1, 18), is_set(1, 19) && !lists_rows, is_set(1, 20) && is_load);
        let mut tile_sizes =
            [field(1, 112, 16), field(1, 128, 16), field(1, 144, 16), field(2, 112, 16), field(3, 80, 16)];
        let mut tensor_sizes =
            [field(1, 48, 32), field(1, 80, 32), field(2, 0, 32), field(2, 32, 32), field(3, 48, 32)];
        let strides = [0, field(1, 160, 48), field(1, 208, 48), field(2, 64, 48), field(3, 0, 48)];
        let index_bits = if has_wide_indices { 32 } else { 16 };
        let lists_too_many = lists_rows && tile_sizes[1] * index_bits as u64 > 256;
        if count > 1 || count == 1 && (signals || repeats || lists_too_many) {
            return None;
        }
        // The dimensions above the last that the tile uses are 0 in the descriptor, and one element deep in effect.
        let rank = if lists_rows { 2 } else { 1 + tile_sizes.iter().rposition(|&size| size != 0).unwrap_or(0) };
        tile_sizes[rank..].fill(1);
        tensor_sizes[rank..].fill(1);
        let element_bytes = 1 << field(1, 16, 2);
        // A count of 0 turns the copy off.
        tile_sizes[0] *= element_bytes * count;
        tensor_sizes[0] *= element_bytes;
        let padding = pads.then(|| (8 << field(1, 22, 3), 4 * (field(1, 25, 7) + 1)));
        let boundaries = tile_sizes[0] | tensor_sizes[0].min(tile_sizes[0]) | padding.map_or(0, |(data, _)| data);
        Some(Tile {
            unit: 1 << (boundaries | u64::from(Tile::LARGEST_UNIT)).trailing_zeros(),
            global_address: field(0, 64, 57),
            lds_address: field(0, 32, 32),
            tile_sizes,
            tensor_sizes,
            strides: std::array::from_fn(
                |dimension| if dimension == 0 { 1 } else { strides[dimension] * element_bytes },
            ),
            listed_rows: lists_rows.then(|| std::array::from_fn(|row| field(2, row * index_bits, index_bits as u32))),
            padding,
        })
    }

    /// The units, in the order of their addresses in the LDS. A malformed descriptor may give more than any LDS holds.
    pub fn units(&self) -> impl Iterator<Item = TileUnit> {
        let bytes = self.tile_sizes.iter().fold(1, |bytes: u64, &size| bytes.saturating_mul(size));
        (0..bytes).step_by(self.unit as usize).map(|position| {
            let skipped = self.padding.map_or(0, |(data, skipped)| position / data * skipped);
            TileUnit { lds: self.lds_address + position + skipped, global: self.global_address_of(position) }
        })
    }

    fn global_address_of(&self, position: u64) -> Option<u64> {
        let (mut address, mut rest) = (self.global_address, position);
        for dimension in 0..DIMENSIONS {
            let in_tile = rest % self.tile_sizes[dimension];
            let listed = self.listed_rows.as_ref().filter(|_| dimension == 1);
            let in_tensor = listed.map_or(in_tile, |rows| rows[in_tile as usize]);
            if in_tensor >= self.tensor_sizes[dimension] {
                return None;
            }
            address = address.wrapping_add(in_tensor.wrapping_mul(self.strides[dimension]));
            rest /= self.tile_sizes[dimension];
        }
        Some(address)
    }
}
