//! `lost-carry`: an address whose low half was added to, while its high half never got the carry.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::launch::Launch;
use amdgcn_flow::registers::ArgumentPointer;
use amdgcn_flow::{Function, Registers};
use amdgcn_isa::semantics::Part;
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::Operation;

use crate::listing::Listing;
use crate::wording::describe_argument_bytes;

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
    /// The byte of the arguments at which the pointer lies.
    offset: u32,
}

impl LostCarry {
    pub(super) fn of(access: usize, pointer: &ArgumentPointer) -> Option<LostCarry> {
        Some(LostCarry { add: pointer.lost_carry?, access, pointer: pointer.registers, offset: pointer.offset })
    }

    /// The register that holds the high half beside the sum. The pointer may be a copy of both that is made later.
    fn register_to_mend(&self, function: &Function) -> Registers {
        let (mut step, mut high) = (self.access, Registers { first: self.pointer.first + 1, count: 1 });
        let is_copied = function.code[self.add].writes().all(|sum| sum.registers.first != self.pointer.first);
        while is_copied
            && let [write] = function.writes_reaching(step, high, Part::Whole).links[..]
            && (self.add + 1..step).contains(&write.step)
            && function
                .instruction(write.step)
                .is_some_and(|it| Computation::all(it).all(|it| it.operation == Operation::Move))
            && let Some(source) = function.code[write.step].reads().next()
        {
            step = write.step;
            high.first = source.registers.first + (high.first - write.access.registers.first);
        }
        high
    }

    pub(super) fn finding(&self, launch: &Launch, listing: &Listing) -> Finding {
        let (pointer, high) =
            (self.pointer, self.register_to_mend(&listing.graph.function(listing.program, listing.function)));
        let name = describe_argument_bytes(launch, self.offset..self.offset + 8);
        let message = format!(
            "the carry of this sum never reaches `{high}`, so the address made from {name} is wrong across a multiple of 4 GiB"
        );
        let note = format!("`{pointer}` is used as an address here");
        Finding::new(LOST_CARRY, listing.site(self.add, None), message).related(listing.site(self.access, None), note)
    }
}
