//! A kernel's resources, and the fields of its descriptor and metadata.

use amdgcn_assembler::BlockKind;
use amdgcn_assembler::kernel::{DescriptorField, metadata_keys};

use super::Answer;
use crate::line::SourceLine;
use crate::view::live_text;
use crate::{Page, View};

impl<'a> View<'a> {
    /// Empty unless the name is a kernel's.
    pub(super) fn kernel_page(self, name: &str) -> Page {
        let mut page = Page::default();
        let Some(index) = self.program.kernels().iter().position(|kernel| kernel.name == name) else { return page };
        let kernel = self.analysis.graph().resources(self.program, &self.program.kernels()[index]);
        page.prose(format!(
            "A kernel for {}, wave{}: {}.",
            self.program.target().processor(),
            kernel.wave_size,
            kernel.summary()
        ));
        page.prose(kernel.explanation().join(" "));
        if let Some((item, live)) = self.analysis.peak_of_live_registers(kernel.items()) {
            let origin = self.item(item).origin;
            let place = self.describe_origin(self.program.anchor(origin, self.file).unwrap_or(origin));
            page.prose(format!("Live registers peak on {place}: {}.", live_text(live)));
        }
        page.append(self.launch_page(index));
        page
    }

    pub(super) fn block_hover(self, line: &SourceLine<'a>, token: usize) -> Answer {
        let word = line.word(token);
        let page = match self.block_around(line.number)?.0 {
            BlockKind::Descriptor => Page::of(DescriptorField::named(word)?.documentation(self.program.target())),
            BlockKind::Metadata if line.word(token + 1) == ":" => {
                let mut page = Page::default();
                metadata_keys().filter(|(key, _)| *key == word).for_each(|(_, description)| page.prose(description));
                page
            }
            _ => return None,
        };
        Some((line.tokens[token].span, page))
    }
}
