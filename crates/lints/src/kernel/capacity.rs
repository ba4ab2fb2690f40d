//! `descriptor-mismatch` against the GPU: more LDS than it has, or a workgroup whose waves cannot all fit.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::kernel::{DESCRIPTOR_MISMATCH, Kernel, Key};
use amdgcn_assembler::{FindingCode, Program, Severity};
use amdgcn_flow::launch::{Launch, SizeSource};

use amdgcn_isa::{Target, hardware};

fn finding(kernel: &Kernel, key: Key, severity: Severity, message: String) -> Finding {
    let field = kernel.descriptor.as_ref().and_then(|descriptor| descriptor.written(key));
    let site = field.map_or(kernel.header.whole(), |field| field.site);
    Finding::new(FindingCode { severity, ..DESCRIPTOR_MISMATCH }, site, message)
}

pub(super) fn lds(kernel: &Kernel, target: &Target) -> Option<Finding> {
    let most = hardware::lds_bytes_per_workgroup(target);
    let bytes = kernel.declared.lds_bytes.filter(|&bytes| bytes > most)?;
    let message =
        format!("the kernel asks for {bytes} bytes of LDS, and a workgroup on {} can have {most}", target.processor());
    Some(finding(kernel, Key::GroupSegment, Severity::Warning, message))
}

pub(super) fn waves(program: &Program, kernel: &Kernel, launch: &Launch, target: &Target) -> Option<Finding> {
    let declared = &kernel.declared;
    let is_split =
        kernel.descriptor.as_ref().is_some_and(|descriptor| descriptor.value(Key::TgSplit, target) != Some(0));
    let vgprs = declared.vgprs.filter(|_| !is_split && launch.size_source != SizeSource::Default)?;
    let simds = hardware::compute_unit(target, declared.wgp_mode).simds;
    let room = simds * hardware::waves_by_vgprs(target, declared.wave_size, vgprs);
    let (work_items, lanes) = (launch.work_items(), u32::from(declared.wave_size));
    let waves = Some(work_items.div_ceil(lanes)).filter(|&waves| waves > room)?;
    let (severity, size) = match launch.size_source {
        SizeSource::Maximum => (Severity::Hint, "the largest workgroup that the metadata allows"),
        _ => (Severity::Warning, "a workgroup"),
    };
    let message = format!(
        "{size} has {waves} waves, and with {vgprs} VGPRs each only {room} fit at once, so a launch of more than {} \
         work-items fails",
        room * lanes
    );
    let mut finding = finding(kernel, Key::NextFreeVgpr, severity, message);
    let is_in_metadata = matches!(launch.size_source, SizeSource::Required | SizeSource::Maximum);
    let stated = kernel.metadata.as_ref().and_then(|entry| Some(entry.site(program, entry.kernel().size_position?)));
    finding.related.extend(stated.filter(|_| is_in_metadata).map(|site| (site, "the workgroup's size".into())));
    Some(finding)
}
