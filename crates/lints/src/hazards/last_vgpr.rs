//! The one hazard of a single instruction: a 64-bit shift by the wave's last VGPR. The rule is from LLVM's
//! `fixShift64HighRegBug`.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::{Function, Machine, RegisterAccess, VGPRS};
use amdgcn_isa::hardware;
use amdgcn_isa::semantics::Purpose;
use amdgcn_isa::semantics::class::WIDE_SHIFT;

use super::table::shifts_misread_last_vgpr;
use crate::{HAZARD, Listing};

#[derive(Clone, Copy, Debug)]
pub(crate) struct LastVgprShift {
    pub(crate) step: usize,
    amount: RegisterAccess,
}

impl LastVgprShift {
    /// The first in the function.
    pub(crate) fn find(function: &Function, machine: &Machine) -> Option<LastVgprShift> {
        if !machine.all(shifts_misread_last_vgpr) || !function.code.iter().any(|summary| summary.is(WIDE_SHIFT)) {
            return None;
        }
        let registers = function.code.iter().flat_map(|summary| &summary.accesses).map(|access| access.registers);
        let end =
            registers.filter(|registers| registers.are_in(VGPRS)).map(|registers| registers.numbers().end).max()?;
        let (_, granule) = hardware::vgpr_file(&machine.target, machine.target.wave_size());
        let is_amount =
            |access: &&RegisterAccess| access.purpose == Purpose::Source0 && access.registers.first + 1 == end;
        let mut shifts = function.code.iter().enumerate().filter(|(_, summary)| summary.is(WIDE_SHIFT));
        shifts
            .find_map(|(step, shift)| Some(LastVgprShift { step, amount: *shift.reads().find(is_amount)? }))
            .filter(|_| u32::from(end).is_multiple_of(granule))
    }

    /// A hint, since the wave may be given more VGPRs than the function names.
    pub(crate) fn finding(&self, listing: &Listing) -> Finding {
        let message = format!(
            "`{}` may be the wave's last VGPR, which `{}` misreads as its shift amount. Keep the amount in a lower \
             register, or give the wave more VGPRs",
            self.amount.registers,
            listing.mnemonic(self.step)
        );
        let code = FindingCode { severity: Severity::Hint, ..HAZARD };
        Finding::new(code, listing.site(self.step, Some(self.amount)), message)
    }
}
