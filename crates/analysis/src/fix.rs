//! Turns a finding's remedy, which points at expanded statements, into edits to the source.

use amdgcn_assembler::finding::{Change, Remedy};
use amdgcn_assembler::{FileId, Location, Origin, Program};
use amdgcn_syntax::Span;

use crate::{Edit, Fix};

/// `None` unless every change of the remedy can be written in `file`. A change to a statement of a macro goes into the
/// macro's body.
pub(crate) fn fix_of(program: &Program, remedy: &Remedy, file: FileId) -> Option<Fix> {
    let edit = |change: &Change| match change {
        Change::Replace(site, text) => Edit::replacing(program, site.origin, site.span, text),
        Change::InsertBefore(origin, text) => Some(Edit::inserting_before(program, *origin, text)),
    };
    let edits = remedy.changes.iter().map(|change| edit(change).filter(|edit| edit.location.file == file));
    Some(Fix { title: remedy.title.clone(), preferred: remedy.preferred, edits: edits.collect::<Option<_>>()? })
}

impl Edit {
    /// Puts `text` in place of a span of the expanded statement, or of all of it. `None` where that would change what
    /// substitution has put there. Further lines of `text` are indented like the statement.
    pub fn replacing(program: &Program, origin: Origin, span: Option<Span>, text: &str) -> Option<Edit> {
        let statement = program.text(origin);
        let span = span.unwrap_or(Span::new(0, statement.len()));
        let text = if text.contains('\n') { text.replace('\n', &line_start(program, origin)) } else { text.to_owned() };
        if let Some(location) = program.written_at(origin, span) {
            return Some(Edit { location, text });
        }
        if text.is_empty() {
            // An operand that came from a macro's parameter is deleted by deleting that parameter, if the parameter
            // expanded to nothing else.
            let location = program.locate(origin, Some(span));
            return (program.span_map(origin).1.expansion_of(location.span) == Some(span))
                .then_some(Edit { location, text });
        }
        // Part of the span came from substitution, but the characters that really change may not have. From `v[4:4+3]`
        // to `v[4:4+2]` only the last digit changes, and the source `v[\first:\first+3]` has that digit too.
        let (span, text) = narrowed(statement, span, &text);
        Some(Edit { location: program.written_at(origin, span)?, text: text.to_owned() })
    }

    /// Adds a statement on a line of its own, after any label of this one and indented like it.
    pub fn inserting_before(program: &Program, origin: Origin, statement: &str) -> Edit {
        let location = program.locate(origin, None);
        let span = Span { start: location.span.start, end: location.span.start };
        Edit { location: Location { span, ..location }, text: format!("{statement}{}", line_start(program, origin)) }
    }

    /// Shrinks the edit to the characters that it changes in `line`.
    pub fn narrowed(self, line: &str) -> Edit {
        let (span, text) = narrowed(line, self.location.span, &self.text);
        Edit { location: Location { span, ..self.location }, text: text.to_owned() }
    }
}

/// A line break, and blanks up to the column of the statement.
fn line_start(program: &Program, origin: Origin) -> String {
    let Location { file, line, span } = program.locate(origin, None);
    let before = Span { start: 0, end: span.start }.text(program.file(file).document.line(line));
    let blanks = before.trim_start_matches('\u{feff}').chars().map(|c| if c == '\t' { c } else { ' ' });
    ['\n'].into_iter().chain(blanks).collect()
}

fn narrowed<'a>(line: &str, span: Span, new: &'a str) -> (Span, &'a str) {
    fn shared(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
        old.zip(new).take_while(|(old, new)| old == new).map(|(same, _)| same.len_utf8()).sum()
    }
    let old = span.text(line);
    let front = shared(old.chars(), new.chars());
    let back = shared(old[front..].chars().rev(), new[front..].chars().rev());
    (Span { start: span.start + front as u32, end: span.end - back as u32 }, &new[front..new.len() - back])
}
