//! The end of the pass, and the names that were needed but never defined.

use amdgcn_syntax::{TokenKind, Value};

use super::fixups::{Fixup, FixupKind};
use super::names::how_to_define;
use super::{Pass, SUGGESTIONS, nearest};
use crate::choice::declaration::Declaration;
use crate::finding::{Change, Finding, Site};
use crate::symbols::{Evaluation, computes};
use crate::{DefinitionKind, NameId, codes};

impl Pass<'_> {
    pub(super) fn finish(&mut self) {
        self.is_muted = false;
        self.switch_section(self.layout.place.section);
        self.record.symbols.finish(self.interner);
        let mut tokens = Vec::new();
        for fixup in std::mem::take(&mut self.fixups) {
            self.resolve(fixup, &mut tokens);
        }
        self.record.contents.patches.sort_by_key(|patch| patch.place);
        self.check_waiting_symbols();
        self.report_needs();
    }

    pub(super) fn check_undefined(&mut self, fixup: Fixup, evaluation: &Evaluation, text: &str, computes: bool) {
        for undefined in &evaluation.undefined {
            let name = undefined.name(self.interner, text);
            let written = self.interner.tables.name(name);
            let site = fixup.origin.at(undefined.span);
            let is_local = written.starts_with(".L") || written.starts_with(|c: char| c.is_ascii_digit());
            if matches!(fixup.kind, FixupKind::Branch(_)) || is_local {
                if !self.has_unseen_labels {
                    let finding = self.undefined_label(name, site, undefined.span.text(text));
                    self.report_late(finding);
                }
            } else if computes || fixup.kind == FixupKind::Size {
                self.names.needs.push((name, site));
            } else if fixup.item.is_some() && !evaluation.is_relocated && !self.names.exported.contains(&name) {
                crate::failure::misspelt_register(written, site)
                    .into_iter()
                    .for_each(|finding| self.report_late(finding));
            }
        }
    }

    fn undefined_label(&mut self, name: NameId, site: Site, written: &str) -> Finding {
        let message = match written.as_bytes() {
            [b'0'..=b'9', .., b'b'] => {
                format!("there is no label `{}:` before this line", self.interner.tables.name(name))
            }
            [b'0'..=b'9', ..] => format!("there is no label `{}:` after this line", self.interner.tables.name(name)),
            _ => format!("the label `{}` is not defined", self.interner.tables.name(name)),
        };
        self.with_suggestion(Finding::new(codes::UNDEFINED_LABEL, site, message), name, true)
    }

    fn with_suggestion(&mut self, mut finding: Finding, name: NameId, is_label: bool) -> Finding {
        if self.suggestions.len() < SUGGESTIONS && !self.suggestions.contains_key(&name) {
            let tables = &self.interner.tables;
            let symbols = &self.record.symbols;
            let firsts = (0..)
                .zip(&symbols.definitions)
                .filter(|(index, definition)| symbols.all_of(definition.name)[0] == *index);
            let known = firsts.filter(|(_, definition)| (definition.kind == DefinitionKind::Label) == is_label);
            let near = nearest(tables.name(name), known.map(|(_, definition)| tables.name(definition.name)));
            self.suggestions.insert(name, near.filter(|_| tables.name(name).len() > 2).unwrap_or("").into());
        }
        let written = finding.site.span.map(|span| span.text(self.interner.tables.text(finding.site.origin.statement)));
        match self
            .suggestions
            .get(&name)
            .filter(|near| !near.is_empty() && written == Some(self.interner.tables.name(name)))
        {
            Some(near) => {
                finding.message += &format!("; did you mean `{near}`?");
                let change = Change::Replace(finding.site, near.clone());
                finding.remedy(format!("Change to `{near}`"), false, change)
            }
            None => finding,
        }
    }

    /// llvm-mc refuses a symbol whose final value is computed from an undefined one, even if nothing uses it.
    fn check_waiting_symbols(&mut self) {
        let symbols = &self.record.symbols;
        for (index, (definition, state)) in symbols.definitions.iter().zip(&symbols.states).enumerate() {
            let Some((name, origin)) = state.waits_for.zip(definition.origin) else { continue };
            let tokens = crate::statements::tokens_of(self.interner.tables.text(origin.statement));
            let value =
                tokens.iter().skip_while(|token| !matches!(token.kind, TokenKind::Comma | TokenKind::Equal)).skip(1);
            if symbols.latest(definition.name) == Some(index) && computes(&value.copied().collect::<Vec<_>>()) {
                self.names.needs.push((name, origin.whole()));
            }
        }
    }

    fn report_needs(&mut self) {
        let mut needs = std::mem::take(&mut self.names.needs);
        let mut seen = rustc_hash::FxHashSet::default();
        needs.retain(|(name, _)| seen.insert(*name));
        let expects_build = needs.iter().any(|(name, _)| self.record.symbols.latest(*name).is_none());
        for (name, site) in needs {
            let symbols = &self.record.symbols;
            let written = self.interner.tables.name(name);
            let later = symbols
                .all_of(name)
                .first()
                .map(|&index| (symbols.definitions[index as usize], symbols.states[index as usize].value));
            let finding = match later {
                Some((definition, value))
                    if value != Value::Unknown && (!expects_build || definition.kind == DefinitionKind::Label) =>
                {
                    let message =
                        format!("the value of `{written}` is needed here, but it is defined only further down");
                    let mut finding = Finding::new(codes::INVALID_EXPRESSION, site, message);
                    finding.related.extend(definition.origin.map(|origin| (origin.whole(), "defined here".into())));
                    finding
                }
                _ if self.names.is_of_other_os(name) => {
                    let is_hsa = self.setup.is_hsa;
                    let hint = Declaration { hsa_hint: Some(!is_hsa), ..Declaration::default() };
                    self.observations.declarations.push((site.origin, hint));
                    let triples = if is_hsa {
                        "triples other than `amdgcn-amd-amdhsa`"
                    } else {
                        "the triple `amdgcn-amd-amdhsa`"
                    };
                    Finding::new(codes::UNDEFINED_SYMBOL, site, format!("`{written}` is predefined only for {triples}"))
                }
                _ => {
                    let message = format!(
                        "`{written}` is not defined, so what depends on it is not checked; {}",
                        how_to_define(written)
                    );
                    self.with_suggestion(Finding::new(codes::UNDEFINED_SYMBOL, site, message), name, false)
                }
            };
            self.report_always(finding);
        }
    }

    /// Like `report`, for a statement that the pass has left.
    pub(super) fn report_late(&mut self, finding: Finding) {
        let origin = finding.site.origin;
        let frames = &self.record.frames;
        let chain = std::iter::successors(Some(origin), |link| frames[link.frame.0 as usize].caller);
        let key = (
            chain.last().map(|outermost| outermost.line),
            frames[origin.frame.0 as usize].file,
            origin.line,
            finding.code.name,
        );
        if origin.frame.0 == 0 || self.reported.insert(key) {
            self.report_always(finding);
        }
    }
}
