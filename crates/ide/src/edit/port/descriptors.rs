//! The fields of each kernel's descriptor, and the metadata that repeats them.

use amdgcn_analysis::Edit;
use amdgcn_assembler::Program;
use amdgcn_assembler::kernel::{Descriptor, Written};
use amdgcn_isa::Target;
use amdgcn_isa::descriptor::{DescriptorField, Key};
use amdgcn_isa::port::{FieldChange, field_change};
use amdgcn_syntax::Span;

use super::{Remark, Round};

pub(super) fn port(program: &Program, to: &Target, round: &mut Round) {
    for kernel in program.kernels() {
        let Some(descriptor) = &kernel.descriptor else {
            let words = "`.amd_kernel_code_t` is not ported; use `.amdhsa_kernel`";
            round.remark(program, kernel.header, Remark::unfinished(words.into()));
            continue;
        };
        for field in DescriptorField::all() {
            port_field(program, descriptor, field, to, round);
        }
        if let Some(entry) = &kernel.metadata
            && let Some((lanes, position)) = entry.kernel().wave_size
            && lanes != u64::from(to.wave_size())
        {
            let site = entry.site(program, position);
            let edit = Edit::replacing(program, site.origin, site.span, &to.wave_size().to_string());
            round.add_or_ask(program, site.origin, edit, || format!("this has to be {}", to.wave_size()));
        }
    }
}

fn port_field(program: &Program, descriptor: &Descriptor, field: &DescriptorField, to: &Target, round: &mut Round) {
    let (from, name) = (program.target(), field.name);
    let change = field_change(field, descriptor.value(field.key, from), from, to);
    let Some(Written { site, .. }) = descriptor.written(field.key) else {
        // Every descriptor has this field, and keeps it.
        let neighbour = descriptor.written(Key::NextFreeVgpr).map(|written| written.site.origin);
        if let (FieldChange::Set(value), Some(below)) = (change, neighbour) {
            let edit = Edit::inserting_before(program, below, &format!("{name} {value}"));
            // Several fields may go above one line.
            let earlier = round.text_at(edit.location).replace(&edit.text, "");
            let edit = Edit { text: earlier + &edit.text, ..edit };
            round.add_or_ask(program, below, Some(edit), || format!("this descriptor needs `{name} {value}`"));
        }
        return;
    };
    let (span, text) = match change {
        FieldChange::Keep => return,
        FieldChange::Set(value) => (site.span, value.to_string()),
        FieldChange::Rename(new) => (Some(Span::new(0, name.len())), new.name.to_owned()),
        FieldChange::Remove { matters } => {
            if matters {
                let caveat = format!("{} has no `{name}`, and the kernel did not use its default", to.processor());
                round.remark(program, descriptor.header, Remark::unfinished(caveat));
            }
            (None, String::new())
        }
    };
    let edit = Edit::replacing(program, site.origin, span, &text);
    round.add_or_ask(program, site.origin, edit, || format!("`{name}` has to change for {}", to.processor()));
}
