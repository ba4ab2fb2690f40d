//! What can start a line.

use std::ops::Range;

use amdgcn_assembler::directive_names;
use amdgcn_assembler::kernel::{self, DescriptorField, kernel_template};

use super::{Candidate, CandidateKind, fits, starts_with};
use crate::{Page, View};

const TEMPLATE_LABEL: &str = "kernel";
const TEMPLATE_NAME: &str = "my_kernel";

impl View<'_> {
    /// Macros, mnemonics, directives, and a whole kernel.
    pub(super) fn operations(self, typed: &str) -> Vec<Candidate> {
        let target = self.program.target();
        let mut candidates = self.macro_names();
        if typed.starts_with('.') {
            candidates.extend(directive_names().map(|name| Candidate::new(name, CandidateKind::Directive)));
            return candidates;
        }
        // The letters `v_` also occur in `ds_bvh_stack_rtn_b32`, but someone who has typed `v_` wants only the
        // mnemonics that start with it.
        let family = typed.find('_').map_or("", |end| &typed[..=end]);
        let fitting =
            |start| amdgcn_isa::mnemonics(target).filter(move |name| starts_with(name, start) && fits(typed, name));
        let mut mnemonics: Vec<&str> = fitting(family).collect();
        if mnemonics.is_empty() {
            mnemonics.extend(fitting(""));
        }
        candidates.extend(mnemonics.into_iter().map(|name| Candidate::new(name, CandidateKind::Mnemonic)));
        // A mnemonic's encodings are listed only once it has been typed in full, or they would triple the list.
        for name in amdgcn_isa::mnemonics(target).filter(|name| starts_with(typed, name)) {
            let suffixes = target.encoding_suffixes(name).into_iter();
            candidates
                .extend(suffixes.map(|suffix| Candidate::new(format!("{name}{suffix}"), CandidateKind::Mnemonic)));
        }
        if fits(typed, TEMPLATE_LABEL) {
            candidates.push(Candidate {
                text: Some(kernel_template(target, TEMPLATE_NAME)),
                snippet: Some(kernel_template(target, &format!("${{1:{TEMPLATE_NAME}}}"))),
                page: Page::of(format!(
                    "A whole kernel for {}: its code, descriptor and metadata.",
                    target.processor()
                )),
                ..Candidate::new(TEMPLATE_LABEL, CandidateKind::Template)
            });
        }
        candidates
    }

    /// The target's fields that the other lines of the block do not have yet, the required ones first.
    pub(super) fn descriptor_fields(self, body: Range<u32>, line: u32) -> Vec<Candidate> {
        let target = self.program.target();
        let given: Vec<&str> =
            body.filter(|&number| number != line).map(|number| self.line(number).operation()).collect();
        let mut fields: Vec<&DescriptorField> =
            DescriptorField::all().iter().filter(|field| field.is_on(target) && !given.contains(&field.name)).collect();
        fields.sort_by_key(|field| !field.is_required(target));
        let candidates = fields.into_iter().map(|field| Candidate {
            detail: if field.is_required(target) { "required".into() } else { String::new() },
            page: Page::of(field.documentation(target)),
            ..Candidate::new(field.name, CandidateKind::Field)
        });
        candidates.chain([Candidate::new(".end_amdhsa_kernel", CandidateKind::Directive)]).collect()
    }
}

pub(super) fn metadata_keys() -> Vec<Candidate> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for (key, description) in kernel::metadata_keys() {
        match candidates.iter_mut().find(|candidate| candidate.label == key) {
            Some(earlier) => earlier.page.prose(description),
            None => {
                candidates.push(Candidate { page: Page::of(description), ..Candidate::new(key, CandidateKind::Field) })
            }
        }
    }
    candidates.push(Candidate::new(".end_amdgpu_metadata", CandidateKind::Directive));
    candidates
}
