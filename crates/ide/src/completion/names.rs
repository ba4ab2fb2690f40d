//! The names that the file defines.

use std::collections::BinaryHeap;

use amdgcn_assembler::DefinitionKind;
use amdgcn_syntax::Value;

use super::{Candidate, CandidateKind, fits, starts_with};
use crate::View;
use crate::macros::{declared_parameters, parameter_text};

/// A list has at most this many labels and symbols. Typing more of a name brings up those that are left out.
const MOST_SYMBOLS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    /// A value is wanted, so symbols come before labels.
    Value,
    /// A label is wanted, so labels come before symbols.
    Label,
    /// A register's index is wanted, which a label cannot be.
    Index,
}

impl View<'_> {
    /// Labels and symbols, with those of the preferred kind and then those defined nearby first.
    pub(super) fn symbols(self, line: u32, typed: &str, wanted: Wanted) -> Vec<Candidate> {
        let program = self.program;
        if typed.starts_with(|first: char| first.is_ascii_digit()) {
            return Vec::new();
        }
        let here = self.lookup_origin(line);
        let definitions = program.definitions();
        let moment = here.moment.min(definitions.len() as u32);
        let mut best = BinaryHeap::new();
        // The search goes outwards from this line. The list then fills early with near definitions, and most others are
        // dropped by their rank before their names are matched.
        for index in (0..moment).rev().chain(moment..definitions.len() as u32) {
            let definition = &definitions[index as usize];
            let is_label = definition.kind == DefinitionKind::Label;
            let is_predefined = definition.kind == DefinitionKind::Predefined;
            if is_label && wanted == Wanted::Index || is_predefined && (typed.is_empty() || wanted == Wanted::Label) {
                continue;
            }
            let name = program.name(definition.name);
            let is_other_kind = is_label != (wanted == Wanted::Label);
            let rank = (!starts_with(name, typed), is_predefined, is_other_kind, index.abs_diff(here.moment));
            if best.len() == MOST_SYMBOLS && best.peek() < Some(&(rank, name, is_label)) {
                continue;
            }
            let is_numeric = name.starts_with(|first: char| first.is_ascii_digit());
            if !is_numeric && fits(typed, name) && program.is_first_definition(index) {
                best.push((rank, name, is_label));
                if best.len() > MOST_SYMBOLS {
                    best.pop();
                }
            }
        }
        let candidate = |(_, name, is_label): (_, &str, bool)| {
            let binding = program.binding(name, here);
            let detail = match binding.map(|index| program.value_of(index)) {
                Some(Value::Number(number)) => format!("= {number}"),
                _ => String::new(),
            };
            let page = binding.map(|index| self.definition_comment(index)).unwrap_or_default();
            Candidate {
                detail,
                page,
                ..Candidate::new(name, if is_label { CandidateKind::Label } else { CandidateKind::Symbol })
            }
        };
        best.into_sorted_vec().into_iter().map(candidate).collect()
    }

    pub(super) fn macro_names(self) -> Vec<Candidate> {
        let firsts = self.macros_by_name().values().map(|indices| &self.program.macros()[indices[0] as usize]);
        let candidates = firsts.map(|known| Candidate {
            detail: known.parameters.iter().map(parameter_text).collect::<Vec<_>>().join(", "),
            ..Candidate::new(self.program.name(known.name), CandidateKind::Macro)
        });
        let mut candidates: Vec<Candidate> = candidates.collect();
        candidates.sort_by(|a, b| a.label.cmp(&b.label));
        candidates
    }

    pub(super) fn parameters_in_scope(self, line: u32) -> Vec<Candidate> {
        let names = self
            .headers_around(line)
            .flat_map(|header| declared_parameters(&header).into_iter().map(move |span| span.text(header.text)));
        names.map(|name| Candidate::new(name, CandidateKind::Parameter)).collect()
    }
}
