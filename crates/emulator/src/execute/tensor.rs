//! Copies a tile of a tensor to or from the LDS. Each lane carries one unit of it, through the checks of any other access.

use amdgcn_semantics::memory::{Tile, TileUnit};

use super::Execution;
use super::routing::{Addresses, at_addresses};
use crate::Fault;
use crate::code::TensorCopy;
use crate::lanes::LANES;
use crate::memory::Piece;

impl Execution<'_, '_> {
    #[inline(never)]
    pub(super) fn copy_tensor(&mut self, copy: &TensorCopy) {
        let words = copy.descriptor.map(|word| self.wave.registers.scalar(word));
        let Some(tile) = Tile::read(&words, copy.is_load) else {
            let mnemonic = self.plan.code.mnemonic_at(copy.lds.instruction);
            return self.report(copy.lds.instruction, None, Fault::Unsupported { mnemonic });
        };
        let (piece, mut units) = (Piece::whole(tile.unit), tile.units().peekable());
        let mut is_within_lds = true;
        // Once a tile has left the LDS, which is a finding, the rest of it lies further out.
        while is_within_lds && units.peek().is_some() {
            let (mut offsets, mut addresses) = ([0; LANES], Addresses { low: [0; LANES], high: [0; LANES] });
            let (mut lanes, mut in_tensor) = (0, 0);
            for (lane, TileUnit { lds, global }) in (0..self.wave.registers.wave_size).zip(&mut units) {
                let address = global.unwrap_or(0);
                offsets[lane] = lds.try_into().unwrap_or(u32::MAX);
                (addresses.low[lane], addresses.high[lane]) = (address as u32, (address >> 32) as u32);
                lanes |= 1 << lane;
                in_tensor |= u64::from(global.is_some()) << lane;
                is_within_lds = lds < self.lds.bytes.len() as u64;
            }
            if copy.is_load {
                self.drop_lanes(&copy.global, lanes & !in_tensor, piece);
                at_addresses(self, &copy.global, in_tensor, &addresses, piece);
                self.in_lds(&copy.lds, lanes, &offsets, piece, u32::MAX);
            } else {
                self.in_lds(&copy.lds, in_tensor, &offsets, piece, u32::MAX);
                at_addresses(self, &copy.global, in_tensor, &addresses, piece);
            }
        }
    }
}
