//! Kernel descriptors, metadata, the directives around them, and the resources that a kernel takes.
//!
//! All of it runs after the pass, from the blocks that it has set aside.

mod codes;
mod descriptor;
mod directives;
mod encoding;
mod fields;
mod hardware;
mod kernel_code;
mod metadata;
mod mismatch;
mod notes;
mod occupancy;
mod resources;
mod rules;
mod schema;
mod template;
mod usage;
mod value;
mod yaml;

use amdgcn_isa::Target;
use rustc_hash::FxHashMap;

pub(crate) use codes::CODES;
pub use fields::DescriptorField;
pub use occupancy::Limit;
pub use resources::KernelResources;
pub use schema::metadata_keys;
pub use template::kernel_template;

use crate::finding::Finding;
use crate::{Block, BlockKind, Definition, Origin, Program};
use descriptor::Descriptor;
use kernel_code::KernelCode;
use notes::Notes;
use resources::Declared;
use usage::Regions;

/// Kept from one analysis to the next, and dropped whenever the target changes or ids start afresh.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    lines: descriptor::LineCache,
    metadata: notes::MetadataCache,
    instructions: usage::InstructionCache,
}

/// What is kept of a kernel to work out its resources when they are asked for.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    name: String,
    label: Option<Origin>,
    descriptor: Origin,
    code: usage::Code,
    declared: Declared,
}

/// It runs for each target that is tried, and its errors count in choosing one.
pub(crate) fn check(program: &Program, cache: &mut Cache) -> (Vec<Finding>, Vec<Kernel>) {
    let of_kind = |kind: BlockKind| program.blocks().iter().filter(move |block| block.kind == kind);
    let mut findings = directives::check(program);
    let notes = Notes::read(program, &mut cache.metadata, &mut findings);
    let descriptors: Vec<Descriptor> = of_kind(BlockKind::Descriptor)
        .map(|block| Descriptor::read(program, block, &mut cache.lines, &mut findings))
        .collect();
    let legacy: Vec<KernelCode> =
        of_kind(BlockKind::KernelCode).map(|block| KernelCode::read(program, block, &mut findings)).collect();
    value::keep_first_for_each_undefined_symbol(program, &mut findings);
    if descriptors.is_empty() && legacy.is_empty() {
        return (findings, Vec::new());
    }

    let labels: FxHashMap<&str, &Definition> =
        descriptors.iter().filter_map(|descriptor| Some((descriptor.name, program.label(descriptor.name)?))).collect();
    let starts = labels.values().copied().chain(legacy.iter().filter_map(|code| code.label));
    let regions = Regions::new(program, starts, &mut cache.instructions);
    let entries = notes.entries_by_kernel();
    let mut kernels = Vec::new();
    for descriptor in &descriptors {
        let label = labels.get(descriptor.name).copied();
        let is_empty = label.is_some_and(|label| is_empty(label, descriptor.block));
        let code = if is_empty { usage::Code::empty() } else { regions.code_of(label) };
        let entry = entries.get(descriptor.name).copied();
        findings.extend(on_every_possible_target(program, |target| {
            let errors = rules::check(program, descriptor, &code.usage, target);
            if errors.is_empty() { mismatch::check(program, descriptor, &code.usage, entry, target) } else { errors }
        }));
        kernels.push(Kernel {
            name: descriptor.name.to_owned(),
            label: label.and_then(|label| label.origin),
            descriptor: descriptor.block.header,
            declared: descriptor.declared(program.target_choice(), entry),
            code,
        });
    }
    findings.extend(notes.entries_without_descriptor(program, &descriptors));
    for code in &legacy {
        kernels.push(Kernel {
            name: code.label.map_or("", |label| program.name(label.name)).to_owned(),
            label: code.label.and_then(|label| label.origin),
            descriptor: code.header,
            code: regions.code_of(code.label),
            declared: code.declared(program.target()),
        });
    }
    kernels.retain(|kernel| !kernel.name.is_empty());
    (findings, kernels)
}

/// A compiler leaves such a kernel for a body that is never reached. Its label has the address of the next function.
fn is_empty(label: &Definition, descriptor: &Block) -> bool {
    let comes_first = label.origin.is_some_and(|origin| origin.moment < descriptor.header.moment);
    comes_first && descriptor.next_item == label.next_item && descriptor.place.section != label.place.section
}

/// The other targets that a file may be meant for are known only after [`check`] has run for each.
pub(crate) fn allow_for_alternatives(program: &mut Program) {
    let is_ours = |finding: &Finding| CODES.contains(&finding.code);
    if !program.choice.alternatives.is_empty() && program.record.findings.iter().any(is_ours) {
        let (findings, _) = check(program, &mut Cache::default());
        program.record.findings.retain(|finding| !is_ours(finding));
        program.record.findings.extend(findings.into_iter().filter(is_ours));
    }
}

/// The findings for the chosen target that its alternatives have too.
fn on_every_possible_target(program: &Program, check: impl Fn(&Target) -> Vec<Finding>) -> Vec<Finding> {
    let mut findings = check(program.target());
    for alternative in &program.target_choice().alternatives {
        if findings.is_empty() {
            break;
        }
        let others = check(alternative);
        findings.retain(|finding| others.iter().any(|other| (other.code, other.site) == (finding.code, finding.site)));
    }
    findings
}

/// The bytes of a `Descriptor` or `KernelCode` block.
pub(crate) fn block_bytes(program: &Program, block: &Block) -> Vec<u8> {
    let mut findings = Vec::new();
    if block.kind == BlockKind::KernelCode {
        return KernelCode::read(program, block, &mut findings).bytes.to_vec();
    }
    let descriptor = Descriptor::read(program, block, &mut Default::default(), &mut findings);
    encoding::encode(&descriptor, program.target_choice())
}
