//! A diagnostic that moves with its text, and keeps its JSON while it stays in place. The protocol has no way to send part
//! of a list, so each keystroke sends every warning again.

use std::sync::{Arc, OnceLock};

use tower_lsp_server::ls_types::{Diagnostic, Range, Uri};

use super::position::Shift;
use super::wire;

/// A diagnostic at its current place in the text. A clone is cheap.
#[derive(Clone)]
pub(super) struct Placed(Arc<Written>);

#[derive(Clone)]
struct Written {
    diagnostic: Diagnostic,
    json: OnceLock<Box<str>>,
}

impl Placed {
    pub(super) fn new(diagnostic: Diagnostic) -> Placed {
        Placed(Arc::new(Written { diagnostic, json: OnceLock::new() }))
    }

    pub(super) fn json(&self) -> &str {
        self.0.json.get_or_init(|| wire::json(&self.0.diagnostic).into())
    }

    /// Whether it is about the whole file.
    pub(super) fn is_notice(&self) -> bool {
        self.code.is_none()
    }

    /// Moves the diagnostic through an edit of the document at `uri`, and tells whether any of its text is left. Its
    /// notes in other documents do not move.
    pub(super) fn follow(&mut self, shift: Shift, uri: &Uri) -> bool {
        let stays = |range: Range| {
            let mut moved = range;
            shift.apply(&mut moved) && moved == range
        };
        let is_notice = self.is_notice();
        let mut notes = self.related_information.iter().flatten().map(|note| &note.location);
        if (is_notice || stays(self.range)) && notes.all(|note| stays(note.range) || note.uri != *uri) {
            return true;
        }
        let Written { diagnostic, json } = Arc::make_mut(&mut self.0);
        json.take();
        for notes in diagnostic.related_information.iter_mut() {
            notes.retain_mut(|note| note.location.uri != *uri || shift.apply(&mut note.location.range));
        }
        is_notice || shift.apply(&mut diagnostic.range)
    }
}

impl std::ops::Deref for Placed {
    type Target = Diagnostic;

    fn deref(&self) -> &Diagnostic {
        &self.0.diagnostic
    }
}

impl PartialEq for Placed {
    fn eq(&self, other: &Placed) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;
    use tower_lsp_server::ls_types::{DiagnosticRelatedInformation, Location, NumberOrString, Position};

    use super::*;

    #[test]
    fn the_json_follows_a_note_that_moves_alone() {
        let [own, other]: [Uri; 2] = ["file:///a.s", "file:///b.s"].map(|uri| uri.parse().unwrap());
        let on = |line| Range::new(Position::new(line, 0), Position::new(line, 4));
        let note = |uri: &Uri| DiagnosticRelatedInformation {
            location: Location::new(uri.clone(), on(9)),
            message: String::new(),
        };
        let mut placed = Placed::new(Diagnostic {
            range: on(1),
            code: Some(NumberOrString::String("hazard".into())),
            related_information: Some(vec![note(&own), note(&other)]),
            ..Diagnostic::default()
        });
        let lines = |placed: &Placed| {
            let json: Value = serde_json::from_str(placed.json()).unwrap();
            let notes = &json["relatedInformation"];
            [&json, &notes[0]["location"], &notes[1]["location"]].map(|it| it["range"]["start"]["line"].clone())
        };
        let earlier = placed.clone();
        assert_eq!(lines(&placed), [1, 9, 9]);
        assert!(placed.follow(Shift::of_lines(5..5, 7), &own));
        assert_eq!(lines(&placed), [1, 11, 9]);
        assert_eq!(lines(&earlier), [1, 9, 9]);
        assert!(!placed.follow(Shift::of_lines(1..2, 1), &own));
    }
}
