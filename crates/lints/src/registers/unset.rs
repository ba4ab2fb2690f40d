//! `unset-register`: says what is read, where that shows, and what the launch does offer.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::wording::list;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::launch::{KernelEntry, Launch};
use amdgcn_flow::registers::{EffectKind, UnsetRead, unset_reads};
use amdgcn_flow::{Function, Machine, Registers, SGPRS};
use amdgcn_isa::launch::{Axis, LaunchValue};
use amdgcn_isa::semantics::Purpose;
use amdgcn_isa::semantics::class::{DS, SALU, SMEM};
use amdgcn_isa::{Feature, Instruction, Register, RegisterFile, Target};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::{Binary, Operation};
use rustc_hash::FxHashSet;

use crate::listing::Listing;
use crate::wording;

pub(crate) const UNSET_REGISTER: FindingCode = FindingCode {
    name: "unset-register",
    severity: Severity::Warning,
    documentation: "A kernel reads a register that neither its launch nor an instruction has set, and the value reaches \
        an address, a branch, a store or a matrix product. The register holds whatever an earlier wave left there, which \
        is often zero in a test. It is only a hint where some paths do set it. The descriptor decides what a launch \
        sets; hover on the kernel's label for the list.",
};

/// How many lines on each side of a read are searched for a compiler's remark on it.
const REMARK_LINES: u32 = 4096;

pub(super) fn finding(read: &UnsetRead, kernel: &KernelEntry, listing: &Listing) -> Option<Finding> {
    let (registers, register) = (read.registers, read.registers.register()?);
    if !holds_on_all_targets(register, kernel, listing) || is_undefined_on_purpose(register, read, kernel, listing) {
        return None;
    }
    let place = match read.effect.kind {
        EffectKind::Address => "an address",
        EffectKind::Branch => "a branch",
        EffectKind::Store => "a store",
        EffectKind::Matrix => "a matrix product",
    };
    let (severity, message) = match read.on_all_paths {
        true => {
            let state = if read.is_written_later { "is read before it is set" } else { "is never written" };
            let offer =
                offer(register, read, &kernel.launch, listing).map_or(String::new(), |offer| format!("; {offer}"));
            (Severity::Warning, format!("`{registers}` {state}, and its value reaches {place}{offer}"))
        }
        false => {
            let remarks = read.witness.as_ref().map_or(String::new(), |witness| wording::remarks_on(witness, listing));
            (
                Severity::Hint,
                format!("`{registers}` is not set on every path to here, and its value reaches {place}{remarks}"),
            )
        }
    };
    let site = listing.site(read.step, Some(read.access));
    let mut finding = Finding::new(FindingCode { severity, ..UNSET_REGISTER }, site, message);
    if read.effect.step != read.step {
        finding = finding.related(listing.site(read.effect.step, None), format!("it reaches {place} here"));
    }
    if let Some(write) = read.bypassed_write {
        finding = finding.related(listing.site(write, None), "a path leads around this write");
    }
    finding.path = read.witness.as_ref().map_or(Vec::new(), |witness| wording::branches_of(witness, listing));
    Some(finding)
}

/// The reads that are worth a finding. A path that skips one write often skips many, so a block gets one hint.
pub(super) fn reads(function: &Function, kernel: &KernelEntry) -> Vec<UnsetRead> {
    let mut hinted = FxHashSet::default();
    let mut reads = unset_reads(function, kernel);
    reads.retain(|read| !sets_up_unused_scratch(function, read, &kernel.launch));
    reads.retain(|read| read.on_all_paths || hinted.insert(function.block_of(read.step)));
    reads
}

/// LLVM adds the wave's offset to the scratch resource for a path that a flat address might take, even where the
/// kernel has no scratch memory and so is given no offset.
fn sets_up_unused_scratch(function: &Function, read: &UnsetRead, launch: &Launch) -> bool {
    let is_sum = |instruction: &Instruction| {
        Computation::all(instruction).any(|it| it.operation == Operation::Binary(Binary::Add))
    };
    !launch.has_scratch
        && launch.register_of(LaunchValue::ScratchResource).is_some()
        && read.registers == Registers { first: SGPRS.start + initial_sgprs(launch), count: 1 }
        && function.code[read.step].is(SALU)
        && function.instruction(read.step).is_some_and(is_sum)
}

fn initial_sgprs(launch: &Launch) -> u16 {
    let sgprs = launch.registers.iter().filter(|(register, _)| register.file == RegisterFile::Sgpr);
    sgprs.map(|(register, _)| register.end()).max().unwrap_or(0)
}

/// A file that names no target may be meant for one whose launch does set the register.
fn holds_on_all_targets(register: Register, kernel: &KernelEntry, listing: &Listing) -> bool {
    let machine: &Machine = &listing.graph.summaries.machine;
    let request = listing.program.kernels()[kernel.kernel].declared.request.as_ref();
    let sets_it = |target: &Target| {
        let initial = request.map(|request| request.initial_registers(target, kernel.launch.wave_size));
        initial.into_iter().flatten().any(|(set, _)| set.overlaps(register))
    };
    let is_special = matches!(register.file, RegisterFile::M0 | RegisterFile::FlatScratch);
    machine.all(|target| !sets_it(target) && (!is_special || target.generation() == machine.target.generation()))
}

/// LLVM leaves a comment such as `; implicit-def: $vgpr2_vgpr3` where it lets a register stay undefined.
fn is_undefined_on_purpose(register: Register, read: &UnsetRead, kernel: &KernelEntry, listing: &Listing) -> bool {
    let file = match register.file {
        RegisterFile::Vgpr => "vgpr",
        RegisterFile::Agpr => "agpr",
        RegisterFile::Sgpr => "sgpr",
        _ => "",
    };
    let names: Vec<String> = match file {
        "" => vec![read.registers.to_string().replace("_lo", "")],
        _ => (register.first..register.end()).map(|number| format!("{file}{number}")).collect(),
    };
    let (program, origin) = (listing.program, listing.item(read.step).origin);
    let document = &program.file(program.frame(origin.frame).file).document;
    let first = program.kernels()[kernel.kernel].label.map_or(0, |label| label.line);
    let mut above = (first.max(origin.line.saturating_sub(REMARK_LINES))..origin.line).map(|line| document.line(line));
    // A remark further down reaches the read over a loop's back edge.
    let below = (origin.line..document.line_count().min(origin.line + REMARK_LINES)).map(|line| document.line(line));
    let mut below = below.take_while(|line| !line.contains("-- End function"));
    let is_remark = |line: &str| {
        let remark = line.split_once("implicit-def: $").map_or("", |(_, remark)| remark);
        remark.split(['_', ' ']).any(|word| names.iter().any(|name| name == word))
    };
    above.any(is_remark) || below.any(is_remark) && is_in_loop(read.step, listing)
}

fn is_in_loop(step: usize, listing: &Listing) -> bool {
    let function = listing.graph.function(listing.program, listing.function);
    function.innermost_loop(function.block_of(step)).is_some()
}

/// What the launch gives that the reader may have been after.
fn offer(register: Register, read: &UnsetRead, launch: &Launch, listing: &Listing) -> Option<String> {
    let (summary, target) = (listing.summary(read.step), listing.program.target());
    match register.file {
        RegisterFile::Sgpr
            if summary.is(SMEM) && read.access.purpose == Purpose::Address && read.access.registers.count == 2 =>
        {
            Some(match launch.register_of(LaunchValue::KernargPointer) {
                Some(pointer) => format!("the address of the arguments arrives in `{pointer}`"),
                None => "`.amdhsa_user_sgpr_kernarg_segment_ptr 1` would pass the address of the arguments".into(),
            })
        }
        // The ids follow at most 16 user SGPRs.
        RegisterFile::Sgpr if register.count == 1 && register.first < initial_sgprs(launch).max(16) + 3 => {
            Some(workgroup_ids(launch))
        }
        RegisterFile::Vgpr if read.access.registers.count == 1 && register.first <= 2 && !read.is_written_later => {
            let axis = Axis::ALL[usize::from(register.first)].name();
            Some(match target.has(Feature::PackedTid) {
                true => format!(
                    "on {}, work-item {axis} arrives in 10 bits of `v0`, if the descriptor asks for it",
                    target.processor()
                ),
                false => {
                    format!("`.amdhsa_system_vgpr_workitem_id {}` would pass work-item {axis} there", register.first)
                }
            })
        }
        RegisterFile::Ttmp => {
            Some("`.amdhsa_system_sgpr_workgroup_id_y 1` would pass workgroup y there, and `..._id_z 1` also z".into())
        }
        RegisterFile::M0 if summary.is(DS) && amdgcn_isa::hardware::bounds_lds_by_m0(target) => {
            Some(format!("on {}, it bounds every LDS address, and `s_mov_b32 m0, -1` lifts that", target.processor()))
        }
        _ => None,
    }
}

fn workgroup_ids(launch: &Launch) -> String {
    let ids = launch.registers.iter().filter_map(|(register, value)| match value {
        LaunchValue::WorkgroupId(axis) => Some((*axis, axis.name(), register)),
        LaunchValue::WorkgroupIdsYZ { has_z } => Some((Axis::Y, if *has_z { "y and z" } else { "y" }, register)),
        _ => None,
    });
    let mut ids = Vec::from_iter(ids);
    ids.sort_by_key(|(axis, ..)| *axis);
    let phrases = ids.iter().enumerate().map(|(index, (_, name, register))| match index {
        0 => format!("workgroup {name} arrives in `{register}`"),
        _ => format!("{name} in `{register}`"),
    });
    if ids.is_empty() { "the descriptor asks for no workgroup id".into() } else { list(phrases, "and") }
}
