//! `buffer-resource`: a resource whose known words cannot work on the target.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::registers::MemoryUse;
use amdgcn_flow::{Function, Machine, Registers};
use amdgcn_isa::hardware::buffer_resource::{BufferResource, ResourceFault};
use amdgcn_isa::semantics::Part;
use amdgcn_isa::semantics::class::BUFFER;
use amdgcn_isa::{Property, Role};

use crate::listing::Listing;

pub(crate) const BUFFER_RESOURCE: FindingCode = FindingCode {
    name: "buffer-resource",
    severity: Severity::Warning,
    documentation: "A buffer resource cannot work on this target, so loads through it give zeros and stores are dropped, \
        without a fault. The meaning of its last word changed with RDNA, and the usual constants do not carry over. \
        Hover on the resource to see its fields.",
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct BadResource {
    /// The write of the last word.
    pub(super) step: usize,
    access: usize,
    resource: Registers,
    fault: ResourceFault,
}

impl BadResource {
    pub(super) fn of(function: &Function, used: &MemoryUse, machine: &Machine) -> Option<BadResource> {
        let access = used.step;
        let instruction = function.instruction(access).filter(|_| function.code[access].is(BUFFER))?;
        let (resource, words) = (Registers::of(instruction.register(Role::Srsrc)?)?, used.resource()?);
        // With a 64-bit address in VGPRs, gfx6 and gfx7 check no range.
        let has_format = instruction.is(Property::Typed) || instruction.number(Role::Addr64) == Some(1);
        let fault = words.fault(&machine.target, has_format)?;
        machine.all(|target| words.fault(target, has_format).is_some()).then_some(())?;
        let writes = function.writes_reaching(access, Registers { first: resource.first + 3, count: 1 }, Part::Whole);
        Some(BadResource { step: writes.links.first().map_or(access, |write| write.step), access, resource, fault })
    }

    pub(super) fn finding(&self, listing: &Listing) -> Finding {
        let target = listing.program.target();
        let reason = match self.fault {
            ResourceFault::NotABuffer => "has the type of an image in its top two bits",
            ResourceFault::NoFormat => "has the format 0, which marks it as unbound",
            ResourceFault::ZeroStride => {
                "asks for a structured range check with a stride of 0, so every access is out of range"
            }
        };
        let (resource, processor, flags) = (self.resource, target.processor(), BufferResource::raw_flags(target));
        let message =
            format!("on {processor}, the resource in `{resource}` {reason}; a raw buffer's last word is {flags:#x}");
        let mut finding = Finding::new(BUFFER_RESOURCE, listing.site(self.step, None), message);
        if self.step != self.access {
            finding = finding.related(listing.site(self.access, None), "it is used here");
        }
        finding
    }
}
