//! Diagnostics as JSON, one object a line.

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_assembler::Location;
use serde::Serialize;
use serde_json::json;

use super::file_name;

/// Lines and columns count from 1, and columns count characters. The end is the column after the last.
#[derive(Serialize)]
pub(super) struct Place {
    pub(super) file: String,
    pub(super) line: u32,
    pub(super) column: usize,
    pub(super) end_column: usize,
}

impl Place {
    pub(super) fn of(analysis: &Analysis, Location { file, line, span }: Location) -> Place {
        let text = analysis.file(file).document.line(line);
        let column = |offset: u32| text.char_indices().take_while(|&(start, _)| start < offset as usize).count() + 1;
        Place {
            file: file_name(analysis, file),
            line: line + 1,
            column: column(span.start),
            end_column: column(span.end),
        }
    }

    /// A diagnostic's other places with their notes: those in the assembly, and then those in a compiler's sources.
    pub(super) fn related(analysis: &Analysis, diagnostic: &Diagnostic) -> Vec<(Place, String)> {
        let own = diagnostic.notes().map(|note| (Place::of(analysis, note.location), note.message.clone()));
        let sources = analysis.source_notes(diagnostic).into_iter().map(|(source, note)| {
            let (file, column) = (source.path.display().to_string(), source.column as usize);
            (Place { file, line: source.line, column, end_column: column }, note)
        });
        own.chain(sources).collect()
    }
}

#[derive(Serialize)]
struct Placed<T> {
    #[serde(flatten)]
    place: Place,
    #[serde(flatten)]
    rest: T,
}

pub(super) fn diagnostic(analysis: &Analysis, diagnostic: &Diagnostic) -> String {
    let placed = |location: Location, rest: serde_json::Value| Placed { place: Place::of(analysis, location), rest };
    let related = Place::related(analysis, diagnostic)
        .into_iter()
        .map(|(place, note)| Placed { place, rest: json!({"message": note}) });
    let fixes = diagnostic.fixes.iter().map(|fix| {
        let edits: Vec<_> = fix.edits.iter().map(|edit| placed(edit.location, json!({"text": edit.text}))).collect();
        json!({"title": fix.title, "preferred": fix.preferred, "edits": edits})
    });
    let path = diagnostic.path.iter().map(|step| placed(step.location, json!({"message": step.message})));
    let mut rest = json!({
        "severity": diagnostic.severity.name(),
        "code": diagnostic.code.name,
        "message": diagnostic.message,
        "related": related.collect::<Vec<_>>(),
        "fixes": fixes.collect::<Vec<_>>(),
    });
    if !diagnostic.path.is_empty() {
        rest["path"] = json!(path.collect::<Vec<_>>());
    }
    serde_json::to_string(&placed(diagnostic.location, rest)).expect("its keys are strings") + "\n"
}
