//! What becomes of the text that touches the cursor on its right.
//!
//! That text is either the rest of the word being changed, as in `v_m¦ul_f32`, or the next word, which a new one is being
//! typed in front of, as in `row_m¦bank_mask:0x3`. Only the first may be replaced.

use amdgcn_isa::{is_register_name, processors_with};
use amdgcn_syntax::parse_integer;

use super::{Candidate, CandidateKind};
use crate::View;
use crate::line::name_length;
use crate::manual::describe_word;

/// The marks that end the label of a candidate that takes a value.
const VALUE_MARKS: [char; 3] = [':', '(', '='];

/// The name, number or bracketed list that `text` starts with.
pub(super) fn leading_word(text: &str) -> &str {
    let list_length = text.starts_with('[').then(|| text.find(']').map(|end| end + 1)).flatten();
    &text[..list_length.unwrap_or_else(|| name_length(text))]
}

impl View<'_> {
    /// Whether the word is known to mean something on this line. `offered` are all the candidates for its place.
    pub(super) fn is_known_word(self, line: u32, word: &str, offered: &[Candidate]) -> bool {
        offered.iter().any(|candidate| candidate.label.trim_end_matches(VALUE_MARKS).eq_ignore_ascii_case(word))
            || parse_integer(word).is_some()
            || is_register_name(word)
            || !processors_with(word).is_empty()
            || describe_word(word, self.program.target()).is_some()
            || self.program.binding(word, self.lookup_origin(line)).is_some()
    }
}

/// Whether the word is a value of the kind that is offered. A place holds one value, so a new one replaces it.
pub(super) fn is_rival_value(word: &str, offered: &[Candidate]) -> bool {
    let is_like_word = |label: &str| {
        label.eq_ignore_ascii_case(word)
            || parse_integer(label).is_some() && parse_integer(word).is_some()
            || label.starts_with('[') && word.starts_with('[')
    };
    offered.iter().any(|candidate| candidate.kind == CandidateKind::Value && is_like_word(&candidate.label))
}

impl Candidate {
    /// Fits what is inserted to `rest`, the text that stays after it.
    pub(super) fn adapt_to(&mut self, rest: &str) {
        let word = leading_word(rest);
        // In `v_ad¦_f32` or `dmas¦:0xf`, the end of the label is written already.
        let mark = if rest.starts_with(VALUE_MARKS) { &rest[..1] } else { "" };
        let written_end = if word.starts_with('_') { word } else { mark };
        if let Some(start) = self.label.strip_suffix(written_end).filter(|_| !written_end.is_empty()) {
            (self.text, self.snippet) = (Some(start.to_owned()), None);
        } else if !word.is_empty() && self.kind != CandidateKind::Template {
            // A space keeps the two words apart, and the snippet leaves the cursor in front of that space.
            let text = self.text.take().unwrap_or_else(|| self.label.clone());
            let snippet = self.snippet.take().unwrap_or_else(|| text.replace('$', "\\$"));
            (self.text, self.snippet) = (Some(format!("{text} ")), Some(format!("{snippet}$0 ")));
        }
    }
}
