//! `lost-carry`: an address whose low half was added to, while its high half never got the carry.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::Registers;
use amdgcn_flow::launch::Launch;
use amdgcn_flow::registers::{Carry, Pointer, Source};

use super::kernarg::describe_argument_bytes;
use crate::listing::Listing;

pub(crate) const LOST_CARRY: FindingCode = FindingCode {
    name: "lost-carry",
    severity: Severity::Warning,
    documentation: "Something is added to the low half of a pointer, and the carry never reaches its high half. The \
        address is then 4 GiB off wherever the buffer crosses a multiple of 4 GiB, which depends on the allocation and \
        so seldom shows in a test. Follow the add with `s_addc_u32` or `v_addc_co_u32` on the high half.",
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct LostCarry {
    pub(super) add: usize,
    access: usize,
    pointer: Registers,
    /// Of the pointer among the arguments.
    offset: u32,
}

impl LostCarry {
    pub(super) fn of(access: usize, pointer: &Pointer) -> Option<LostCarry> {
        let Source::Argument { offset, carry: Carry::Lost(add), .. } = pointer.low.source? else { return None };
        let lost = LostCarry { add: add as usize, access, pointer: pointer.registers, offset };
        (pointer.high.argument_offset() == Some(offset + 4)).then_some(lost)
    }

    pub(super) fn finding(&self, launch: &Launch, listing: &Listing) -> Finding {
        let (pointer, high) = (self.pointer, Registers { first: self.pointer.first + 1, count: 1 });
        let name = describe_argument_bytes(launch, self.offset..self.offset + 8);
        let message = format!(
            "the carry of this sum never reaches `{high}`, so the address made from {name} is wrong across a multiple of 4 GiB"
        );
        let note = format!("`{pointer}` is used as an address here");
        Finding::new(LOST_CARRY, listing.site(self.add, None), message).related(listing.site(self.access, None), note)
    }
}
