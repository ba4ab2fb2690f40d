//! What the commands share that print a report on one file.

use std::io::{self, Write};

use amdgcn_ide::View;
use annotate_snippets::normalize_untrusted_str;

use super::binary::Unit;
use super::input::{self, FileArgs, Lints};
use super::{Failure, Status};

/// An instruction in a table is cut to this many characters.
const LONGEST_TEXT: usize = 56;

impl FileArgs {
    /// Prints what `write` gives for the source or for each code object, and the first errors in it. `nothing` is the
    /// sentence for a file of which there is nothing to say.
    pub(super) fn report(
        &self,
        out: &mut impl Write,
        nothing: &str,
        write: impl Fn(&Unit, &mut Vec<u8>) -> io::Result<()> + Sync,
    ) -> Result<Status, Failure> {
        let shown = self.flags.analyse_units(&self.file, Lints::Skip, |unit| {
            let mut text = Vec::new();
            write(&unit, &mut text).map(|()| (text, input::first_errors(&unit.analysis)))
        })?;
        let shown = shown.into_iter().collect::<io::Result<Vec<_>>>()?;
        if shown.iter().all(|(text, _)| text.is_empty()) {
            super::print_to_stderr(&format!("{nothing}\n"));
        }
        for (text, errors) in &shown {
            out.write_all(text)?;
            super::print_to_stderr(errors);
        }
        Ok(if shown.iter().all(|(_, errors)| errors.is_empty()) { Status::Clean } else { Status::Errors })
    }
}

/// An item's instruction, as a cell of a table.
pub(super) fn short_text(view: View, item: u32) -> String {
    shortened(&view.instruction_text(item))
}

pub(super) fn shortened(text: &str) -> String {
    let text = normalize_untrusted_str(text);
    match text.char_indices().nth(LONGEST_TEXT) {
        Some(_) => text.chars().take(LONGEST_TEXT - 3).chain("...".chars()).collect(),
        None => text.to_string(),
    }
}
