//! Where a descriptor that assembles disagrees with the kernel's code or its metadata.

use amdgcn_assembler::Severity;
use amdgcn_assembler::finding::{Change, Finding, Site};
use amdgcn_assembler::kernel::{DESCRIPTOR_MISMATCH, Descriptor, Entry, Key, MetadataPosition, Stated};
use amdgcn_assembler::wording::count;
use amdgcn_assembler::{ItemKind, Program};
use amdgcn_flow::{Highest, KernelCode, Usage};
use amdgcn_isa::{RegisterFile, Target, hardware};

pub(super) struct Comparison<'a> {
    pub(super) program: &'a Program,
    pub(super) descriptor: &'a Descriptor,
    pub(super) code: &'a KernelCode<'a>,
    pub(super) usage: &'a Usage,
    pub(super) target: &'a Target,
}

impl Comparison<'_> {
    pub(super) fn findings(&self, entry: Option<&Entry>) -> Vec<Finding> {
        let of_code =
            [self.vector_registers(), self.accum_offset(), self.sgprs(), self.vcc(), self.lane_masks(), self.scratch()];
        let of_metadata = entry.map(|entry| self.metadata(entry)).unwrap_or_default();
        of_code.into_iter().chain(of_metadata).flatten().collect()
    }

    /// The operand that names the highest register.
    fn site(&self, highest: Highest, file: RegisterFile) -> Site {
        let item = &self.program.items()[highest.item as usize];
        let ItemKind::Instruction(id) = item.kind else { return item.origin.whole() };
        let accesses = self.program.instruction(id).accesses().filter(|access| access.register.file == file);
        let last = accesses.max_by_key(|access| access.register.end());
        Site { origin: item.origin, span: last.map(|access| access.span).filter(|span| !span.is_empty()) }
    }

    fn value(&self, key: Key) -> Option<u64> {
        self.descriptor.value(key, self.target)
    }

    /// On the field, or on the header where it is left out, with a fix that gives it the value `wanted`.
    fn finding(&self, key: Key, message: String, wanted: u64, is_certain: bool) -> Finding {
        let (field, descriptor) = (key.field(), self.descriptor);
        let (site, change) = match self.descriptor.written(key) {
            Some(written) => (written.site, Some(Change::Replace(written.site, wanted.to_string()))),
            None => {
                let line = format!("{} {wanted}", field.name);
                (descriptor.header.whole(), descriptor.first_line.map(|first| Change::InsertBefore(first, line)))
            }
        };
        let finding = Finding::new(DESCRIPTOR_MISMATCH, site, message);
        let preferred = is_certain && self.descriptor.written(key).is_none_or(|written| written.is_literal);
        match change.filter(|_| field.is_on(self.target) && field.takes(wanted as i64, self.target)) {
            Some(change) => finding.remedy(format!("Set `{}` to {wanted}", field.name), preferred, change),
            None => finding,
        }
    }

    fn too_few(&self, key: Key, needed: u64, highest: Highest, file: RegisterFile, why: &str) -> Option<Finding> {
        let declared = self.value(key).filter(|&declared| declared < needed)?;
        let letter = match file {
            RegisterFile::Vgpr => 'v',
            RegisterFile::Agpr => 'a',
            _ => 's',
        };
        let register = format!("{letter}{}", highest.count - 1);
        let name = key.field().name;
        let message = format!("the code uses `{register}`{why}, so `{name}` must be at least {needed}, not {declared}");
        let luck = if self.fits_after_rounding(key, declared, needed) {
            "; it works only because the allocation is rounded up"
        } else {
            ""
        };
        let finding = self.finding(key, message + luck, needed, true);
        Some(finding.related(self.site(highest, file), format!("`{register}` is used here")))
    }

    fn fits_after_rounding(&self, key: Key, declared: u64, needed: u64) -> bool {
        let (granule, reserved) = match key {
            Key::NextFreeVgpr => {
                (hardware::vgpr_encoding_granule(self.target, self.descriptor.wave_size(self.target)), Some(0))
            }
            Key::NextFreeSgpr => (
                hardware::SGPR_ENCODING_GRANULE,
                self.descriptor.extra_sgprs(self.program.target_choice().xnack, self.target),
            ),
            _ => return false,
        };
        reserved.is_some_and(|reserved| needed + reserved <= (declared + reserved).max(1).next_multiple_of(granule))
    }

    fn vector_registers(&self) -> Option<Finding> {
        let Usage { vgprs, agprs, .. } = *self.usage;
        let is_unified = hardware::has_unified_vgprs(self.target) && agprs.count > 0;
        let needed = self.usage.vector_allocation(self.value(Key::AccumOffset).unwrap_or(0), self.target);
        if is_unified {
            let why = format!(" and the AGPRs start at {}", needed - u64::from(agprs.count));
            self.too_few(Key::NextFreeVgpr, needed, agprs, RegisterFile::Agpr, &why)
        } else if agprs.count > vgprs.count {
            self.too_few(Key::NextFreeVgpr, needed, agprs, RegisterFile::Agpr, " and one count serves VGPRs and AGPRs")
        } else {
            // Shared VGPRs lie above the others.
            let shared = 8 * self.value(Key::SharedVgprs)?;
            let granule = hardware::vgpr_encoding_granule(self.target, 64);
            let is_shared = shared > 0 && needed <= self.value(Key::NextFreeVgpr)?.next_multiple_of(granule) + shared;
            self.too_few(Key::NextFreeVgpr, needed, vgprs, RegisterFile::Vgpr, "").filter(|_| !is_shared)
        }
    }

    /// Shipped kernels without AGPRs put their accumulators in VGPRs beyond the offset.
    fn accum_offset(&self) -> Option<Finding> {
        if !hardware::has_unified_vgprs(self.target) || self.usage.vgprs.count == 0 || self.usage.agprs.count == 0 {
            return None;
        }
        let why = " and the AGPRs start at a multiple of 4 above the VGPRs";
        self.too_few(Key::AccumOffset, self.usage.accum_offset(), self.usage.vgprs, RegisterFile::Vgpr, why)
    }

    /// Compares the SGPRs that the code uses with the descriptor's count, which the hardware ignores from gfx10 on.
    fn sgprs(&self) -> Option<Finding> {
        let sgprs = Some(self.usage.sgprs).filter(|_| hardware::allocates_sgprs(self.target))?;
        self.too_few(Key::NextFreeSgpr, sgprs.count.into(), sgprs, RegisterFile::Sgpr, "")
    }

    /// Some kernels reserve nothing, and count `vcc` into `.amdhsa_next_free_sgpr` themselves.
    fn vcc(&self) -> Option<Finding> {
        let xnack = self.program.target_choice().xnack;
        if !hardware::allocates_sgprs(self.target)
            || self.usage.vcc.count == 0
            || self.descriptor.extra_sgprs(xnack, self.target)? > 0
        {
            return None;
        }
        let (declared, used) = (self.value(Key::NextFreeSgpr)?, u64::from(self.usage.sgprs.count));
        (declared >= used && declared.max(1).next_multiple_of(hardware::SGPR_ENCODING_GRANULE) < used + 2).then(|| {
            let message = format!(
                "the code uses `vcc`, and `.amdhsa_reserve_vcc 0` leaves no room for it above {}",
                count(used, "SGPR")
            );
            let finding = self.finding(Key::ReserveVcc, message, 1, true);
            finding.related(self.site(self.usage.vcc, RegisterFile::Vcc), "`vcc` is used here")
        })
    }

    fn scratch(&self) -> Option<Finding> {
        // Around a flat atomic, compilers test whether the address is private, and have a path for one that is.
        let tests_addresses = || {
            let mut accesses = self.code.instructions().flat_map(|(_, instruction)| instruction.accesses());
            accesses
                .any(|access| matches!(access.register.file, RegisterFile::PrivateBase | RegisterFile::FlatScratchBase))
        };
        let item = self.usage.scratch?;
        let switch = [Key::EnableScratch, Key::ScratchOffset].into_iter().find(|key| key.field().is_on(self.target))?;
        let finding = if self.value(Key::PrivateSegment)? == 0 && self.value(Key::DynamicStack)? == 0 {
            (!tests_addresses()).then_some(())?;
            let message = "the code uses scratch memory, and `.amdhsa_private_segment_fixed_size` gives it none";
            Finding { remedies: Vec::new(), ..self.finding(Key::PrivateSegment, message.into(), 0, false) }
        } else if self.value(switch)? == 0 {
            let message =
                format!("the code uses scratch memory, and without `{}` a wave gets none", switch.field().name);
            self.finding(switch, message, 1, true)
        } else {
            return None;
        };
        Some(finding.related(self.program.items()[item as usize].origin.whole(), "scratch memory is used here"))
    }

    fn lane_masks(&self) -> Option<Finding> {
        let is_unknown = self.descriptor.written(Key::Wave32).is_some_and(|written| written.number.is_none());
        if is_unknown || !hardware::has_wave32(self.target) {
            return None;
        }
        let is_wave32 = self.descriptor.wave_size(self.target) == 32;
        let first_of_size = |size: u8| {
            self.code
                .instructions()
                .find(|(_, instruction)| instruction.lane_mask_size() == Some(size))
                .map(|(item, _)| item)
        };
        let (item, lanes, bits) = match [1, 2].map(first_of_size) {
            [None, Some(item)] if is_wave32 => (item, 32, 64),
            [Some(item), None] if !is_wave32 => (item, 64, 32),
            _ => return None,
        };
        let message =
            format!("the descriptor asks for wave{lanes}, and the code's lane masks have {bits} bits (wave{bits})");
        let finding = self.finding(Key::Wave32, message, (!is_wave32).into(), false);
        Some(finding.related(self.program.items()[item as usize].origin.whole(), format!("a {bits}-bit lane mask")))
    }

    fn metadata(&self, entry: &Entry) -> [Option<Finding>; 4] {
        let kernel = entry.kernel();
        let same = |key: Key, name: &str, stated: Stated<u64>| {
            let ((stated, position), declared) = stated.zip(self.value(key))?;
            if stated == declared || key == Key::KernargSize && declared == 0 {
                return None;
            }
            let message = format!("`{}` is {declared}, and the metadata's `{name}` is {stated}", key.field().name);
            let mut finding = self.finding(key, message, stated, false);
            // Tensile's kernels ship with a larger size in the descriptor, and some use all of it.
            if key == Key::GroupSegment && (1..declared).contains(&stated) {
                finding.code.severity = Severity::Hint;
            }
            Some(self.both_ways(finding, entry, (name, position), declared))
        };
        [
            same(Key::GroupSegment, ".group_segment_fixed_size", kernel.group_segment),
            same(Key::PrivateSegment, ".private_segment_fixed_size", kernel.private_segment),
            same(Key::KernargSize, ".kernarg_segment_size", kernel.kernarg_size),
            self.metadata_wave_size(entry),
        ]
    }

    fn metadata_wave_size(&self, entry: &Entry) -> Option<Finding> {
        let (stated, position) = entry.kernel().wave_size?;
        // A descriptor that is silent follows the assembler's flags. Those are known if the lane masks fit only one size.
        let follows_known_flags = || {
            self.program.target_choice().wave_size.is_some()
                || self.code.instructions().any(|(_, instruction)| instruction.lane_mask_size().is_some())
        };
        let is_settled = !hardware::has_wave32(self.target)
            || self
                .descriptor
                .written(Key::Wave32)
                .map_or_else(follows_known_flags, |written| written.number.is_some());
        let lanes = u64::from(self.descriptor.wave_size(self.target));
        (is_settled && stated != lanes).then(|| {
            let message = format!(
                "the descriptor gives waves of {lanes} lanes, and the metadata's `.wavefront_size` is {stated}"
            );
            let mut finding = self.finding(Key::Wave32, message, (stated == 32).into(), false);
            finding.remedies.retain(|_| matches!(stated, 32 | 64));
            self.both_ways(finding, entry, (".wavefront_size", position), lanes)
        })
    }

    /// Either side may be the wrong one.
    fn both_ways(&self, finding: Finding, entry: &Entry, key: (&str, MetadataPosition), declared: u64) -> Finding {
        let site = entry.site(self.program, key.1);
        let title = format!("Set the metadata's `{}` to {declared}", key.0);
        finding.related(site, "the metadata's value").remedy(title, false, Change::Replace(site, declared.to_string()))
    }
}
