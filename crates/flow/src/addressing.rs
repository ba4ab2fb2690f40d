//! Works out which VGPRs instructions really use after `s_set_vgpr_msb` or `s_set_gpr_idx_on`.

use amdgcn_isa::semantics::VgprAddressing;
use amdgcn_isa::semantics::class::VALU;

use super::{FlowState, Function, RegisterAccess, RegisterAccesses, Summary, VGPRS};

impl FlowState for VgprAddressing {
    fn join(&mut self, other: &VgprAddressing, _: bool) -> bool {
        let differs = self != other && *self != VgprAddressing::Unknown;
        if differs {
            *self = VgprAddressing::Unknown;
        }
        differs
    }
}

/// By step. It is empty if the function never switches.
pub(super) fn modes(function: &Function) -> Vec<VgprAddressing> {
    if function.code.iter().all(|summary| summary.addressing.is_none()) {
        return Vec::new();
    }
    let mut modes = vec![VgprAddressing::PLAIN; function.code.len()];
    function.solve(VgprAddressing::PLAIN, VgprAddressing::Unknown, |block, mode| {
        for step in function.blocks[block].steps.clone() {
            modes[step] = *mode;
            *mode = match function.code[step] {
                // The line that is not known may be the one that switches back.
                summary if summary.is_unknown() => VgprAddressing::Unknown,
                summary => summary.addressing.unwrap_or(*mode),
            };
        }
    });
    modes
}

/// The steps whose VGPRs are not the written ones, each with a corrected summary.
pub(super) fn corrections(function: &Function) -> Vec<(usize, Summary)> {
    let affected = modes(function).into_iter().enumerate().filter(|&(_, mode)| mode != VgprAddressing::PLAIN);
    affected.map(|(step, mode)| (step, corrected(function.code[step], mode))).collect()
}

fn corrected(summary: &Summary, mode: VgprAddressing) -> Summary {
    let correct = |mut access: RegisterAccess| match mode {
        _ if !access.registers.are_in(VGPRS) => Some(access),
        VgprAddressing::Banks(bits) => {
            let bank = access.bank_field.map_or(0, |field| bits >> (2 * field) & 3);
            access.registers.first %= VgprAddressing::BANK_SIZE;
            access.registers.first += u16::from(bank) * VgprAddressing::BANK_SIZE;
            (access.registers.numbers().end <= VGPRS.end).then_some(access)
        }
        VgprAddressing::Indexed if !summary.is(VALU) => Some(access),
        VgprAddressing::Indexed | VgprAddressing::Unknown => None,
    };
    let accesses: RegisterAccesses = summary.accesses.iter().copied().filter_map(correct).collect();
    let mut corrected = summary.clone();
    corrected.has_unknown_registers |= accesses.len() < summary.accesses.len();
    corrected.with_accesses(accesses)
}
