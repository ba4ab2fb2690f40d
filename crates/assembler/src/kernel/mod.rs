//! Kernel descriptors, metadata, and the directives around them.
//!
//! All of it runs after the pass, from the blocks that it has set aside.

mod codes;
mod declared;
mod descriptor;
mod directives;
mod encoding;
mod kernel_code;
mod metadata;
mod notes;
mod rules;
mod schema;
mod template;
mod value;
mod yaml;

use amdgcn_isa::Target;

pub use amdgcn_isa::descriptor::{DescriptorField, Key};
pub(crate) use codes::{CODES, INVALID_METADATA};
pub use codes::{DESCRIPTOR_MISMATCH, INVALID_DESCRIPTOR};
pub use declared::Declared;
pub use descriptor::Descriptor;
pub use metadata::{ArgumentMetadata, KernelMetadata, Stated};
pub use notes::Entry;
pub use schema::metadata_keys;
pub use template::kernel_template;
pub use value::Written;
pub use yaml::Position as MetadataPosition;

use crate::finding::Finding;
use crate::{Block, BlockKind, Definition, Expansion, Origin, Place};
use kernel_code::KernelCode;
use notes::Notes;

/// Kept from one analysis to the next, and dropped whenever the target changes or ids start afresh.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    lines: descriptor::LineCache,
    metadata: notes::MetadataCache,
}

/// What a file declares about one kernel.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    /// `None` if the code is in another file.
    pub label: Option<Origin>,
    /// The directive that opens the descriptor.
    pub header: Origin,
    /// The address of the label. `None` too for a kernel without code, whose label lies on the next function.
    pub start: Option<Place>,
    /// The address of the first instruction, which comes after the 256 bytes of an `.amd_kernel_code_t`.
    pub entry: Option<Place>,
    pub declared: Declared,
    /// `None` for `.amd_kernel_code_t`.
    pub descriptor: Option<Descriptor>,
    /// No field of the descriptor is refused, missing or out of range.
    pub is_valid: bool,
    pub metadata: Option<Entry>,
}

/// Checks descriptors and metadata. This runs for each target that is tried, and its errors count in choosing one.
pub(crate) fn check(program: &Expansion, cache: &mut Cache) -> (Vec<Finding>, Vec<Kernel>) {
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

    findings.extend(notes.entries_without_descriptor(program, &descriptors));
    let entries = notes.entries_by_kernel();
    let mut kernels = Vec::new();
    for (descriptor, block) in descriptors.into_iter().zip(of_kind(BlockKind::Descriptor)) {
        let label = program.label(&descriptor.name);
        let start = label.filter(|label| !is_empty(label, block)).map(|label| label.place);
        let errors = on_every_possible_target(program, |target| rules::check(program, &descriptor, target));
        kernels.push(Kernel {
            name: descriptor.name.clone(),
            label: label.and_then(|label| label.origin),
            header: descriptor.header,
            start,
            entry: start,
            declared: descriptor.declared(program.target_choice()),
            is_valid: errors.is_empty(),
            metadata: entries.get(descriptor.name.as_str()).cloned(),
            descriptor: Some(descriptor),
        });
        findings.extend(errors);
    }
    let entries = notes.legacy_entries_by_kernel();
    for code in &legacy {
        let start = code.label.map(|label| label.place);
        let name = code.label.map_or("", |label| program.name(label.name));
        kernels.push(Kernel {
            name: name.to_owned(),
            label: code.label.and_then(|label| label.origin),
            header: code.header,
            start,
            entry: start.map(|start| Place { offset: start.offset.saturating_add(code.entry_offset()), ..start }),
            declared: code.declared(program.target()),
            descriptor: None,
            is_valid: true,
            metadata: entries.get(name).cloned(),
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
pub(crate) fn allow_for_alternatives(program: &mut Expansion, kernels: &mut Vec<Kernel>) {
    let is_ours = |finding: &Finding| CODES.contains(&finding.code);
    if !program.choice.alternatives.is_empty() && program.output.findings.iter().any(is_ours) {
        let findings;
        (findings, *kernels) = check(program, &mut Cache::default());
        program.output.findings.retain(|finding| !is_ours(finding));
        program.output.findings.extend(findings.into_iter().filter(is_ours));
    }
}

/// The findings for the chosen target that its alternatives have too.
pub fn on_every_possible_target(program: &Expansion, check: impl Fn(&Target) -> Vec<Finding>) -> Vec<Finding> {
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
pub(crate) fn block_bytes(program: &Expansion, block: &Block) -> Vec<u8> {
    let mut findings = Vec::new();
    if block.kind == BlockKind::KernelCode {
        return KernelCode::read(program, block, &mut findings).bytes.to_vec();
    }
    let descriptor = Descriptor::read(program, block, &mut Default::default(), &mut findings);
    encoding::encode(&descriptor, program.target_choice())
}
