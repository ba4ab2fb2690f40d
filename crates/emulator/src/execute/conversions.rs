//! The accesses whose registers do not hold what memory does: formatted ones, and transposing loads.

use amdgcn_semantics::memory::{Action, BufferFormat, Transpose};

use super::Execution;
use super::addressing::in_buffer;
use crate::Fault;
use crate::code::Access;
use crate::lanes::{LANES, Row, each_lane};
use crate::memory::Piece;

/// Up to four words of a lane.
fn joined(rows: &[Row], lane: usize) -> u128 {
    rows.iter().rev().fold(0, |bits, row| bits << 32 | u128::from(row[lane]))
}

fn split(bits: u128, rows: &mut [Row], lane: usize) {
    for (row, shift) in rows.iter_mut().zip([0, 32, 64, 96]) {
        row[lane] = (bits >> shift) as u32;
    }
}

impl Execution<'_, '_> {
    /// The result's four rows hold the element as memory has it, on its way in or out.
    #[inline(never)]
    pub(super) fn perform_formatted(&mut self, access: &Access, lanes: u64) {
        let (Some(resource), Some(components)) = (self.resource(access), access.components) else { return };
        let format = components.format.map_or(resource.format, u32::from);
        let Some(format) = BufferFormat::of(format, &self.plan.launch.target) else {
            let mnemonic = self.plan.code.mnemonic_at(access.instruction);
            return self.report(access.instruction, None, Fault::Unsupported { mnemonic });
        };
        let (result, piece) =
            (usize::from(access.result)..usize::from(access.result) + 4, Piece::whole(format.bytes()));
        let rows = &mut self.wave.registers.rows;
        rows[result.clone()].iter_mut().for_each(|row| **row = [0; LANES]);
        if access.action == Action::Store {
            for lane in each_lane(lanes) {
                let data = joined(&rows[access.data.0.into()..][..access.data.1.into()], lane);
                let bits = format.store([0, 32, 64, 96].map(|shift| (data >> shift) as u32), components.is_16_bit);
                split(bits, &mut rows[result.clone()], lane);
            }
            return in_buffer(self, &Access { data: (access.result, 4), ..access.clone() }, lanes, piece);
        }
        in_buffer(self, access, lanes, piece);
        let selectors = if components.format.is_some() { BufferFormat::IDENTITY } else { resource.selectors };
        let rows = &mut self.wave.registers.rows[result];
        for lane in each_lane(lanes) {
            let loaded = format.load(joined(rows, lane), selectors, components.is_16_bit);
            rows.iter_mut().zip(loaded).for_each(|(row, word)| row[lane] = word);
        }
    }

    #[inline(never)]
    pub(super) fn transpose(&mut self, access: &Access, transpose: Transpose) {
        let (wave_size, width) = (self.wave.registers.wave_size, transpose.element_bits);
        let rows = &mut self.wave.registers.rows[access.result.into()..][..access.bytes.div_ceil(4) as usize];
        let read: [u128; LANES] = std::array::from_fn(|lane| joined(rows, lane));
        for lane in 0..wave_size {
            let mut bits = 0;
            for element in (0..transpose.elements).rev() {
                let (source, position) = transpose.source(lane as u32, element);
                bits = bits << width | read[source as usize % LANES] >> (position * width) & ((1 << width) - 1);
            }
            split(bits, rows, lane);
        }
    }
}
