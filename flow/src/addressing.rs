//! Works out which VGPRs instructions really use after `s_set_vgpr_msb` or `s_set_gpr_idx_on`.

use super::summary::Addressing;
use super::touch::{Touch, VGPRS};
use super::{Function, State, Summary, Trait};

const BANK_SIZE: u16 = 256;

impl State for Addressing {
    fn join(&mut self, other: &Addressing, _: bool) -> bool {
        let differs = self != other && *self != Addressing::Unknown;
        if differs {
            *self = Addressing::Unknown;
        }
        differs
    }
}

/// The steps whose VGPRs are not the written ones, each with a corrected summary.
pub(super) fn corrections(function: &Function) -> Vec<(usize, Summary)> {
    if function.code.iter().all(|summary| summary.addressing.is_none()) {
        return Vec::new();
    }
    let mut modes = vec![Addressing::PLAIN; function.code.len()];
    function.solve(Addressing::PLAIN, Addressing::Unknown, |block, mode| {
        for step in function.blocks[block].steps.clone() {
            modes[step] = *mode;
            *mode = match function.code[step] {
                // The line that is not known may be the one that switches back.
                summary if summary.is(Trait::Opaque) && summary.mnemonic.is_empty() => Addressing::Unknown,
                summary => summary.addressing.unwrap_or(*mode),
            };
        }
    });
    let affected = modes.into_iter().enumerate().filter(|&(_, mode)| mode != Addressing::PLAIN);
    affected.map(|(step, mode)| (step, corrected(function.code[step], mode))).collect()
}

fn corrected(summary: &Summary, mode: Addressing) -> Summary {
    let correct = |mut touch: Touch| match mode {
        _ if !touch.registers.are_in(VGPRS) => Some(touch),
        Addressing::Banks(bits) => {
            touch.registers.first =
                touch.registers.first % BANK_SIZE + u16::from(bits >> (2 * touch.bank_field) & 3) * BANK_SIZE;
            (touch.registers.numbers().end <= VGPRS.end).then_some(touch)
        }
        Addressing::Indexed if !summary.is(Trait::Valu) => Some(touch),
        Addressing::Indexed | Addressing::Unknown => None,
    };
    summary.clone().with_touches(summary.touches.iter().copied().filter_map(correct).collect())
}
