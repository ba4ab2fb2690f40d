//! The end of the pass, and the names that were needed but never defined.

use amdgcn_syntax::{TokenKind, Value};

use super::context::Pass;
use super::names::NO_REGISTER_SYMBOLS;
use super::state::{Fixup, FixupKind};
use super::suggestions::{is_whole_register, misspelt_register};
use crate::codes::how_to_define;
use crate::declaration::Declaration;
use crate::finding::{Finding, Site};
use crate::symbols::{Evaluation, computes};
use crate::{DefinitionKind, Dialect, NameId, codes};

impl Pass<'_> {
    pub(super) fn finish(&mut self) {
        self.state.is_muted = false;
        self.switch_section(self.state.layout.place.section);
        self.place_subsections();
        self.check_debug_information();
        self.output.symbols.finish(self.caches.interner);
        let mut tokens = Vec::new();
        for fixup in std::mem::take(&mut self.state.fixups) {
            let earlier_patches = self.output.contents.patches.len();
            self.resolve(fixup, &mut tokens);
            self.note_relocation(fixup, self.output.contents.patches.get(earlier_patches).copied());
        }
        self.output.contents.patches.sort_by_key(|patch| patch.place);
        self.check_waiting_symbols();
        self.report_needs();
        let checkpoints = &mut self.output.checkpoints;
        checkpoints.reads_version = self.observations.reads_version;
        checkpoints.depends_on_position |= self.output.symbols.has_read_position;
        if self.setup.dialect != Dialect::Llvm || self.setup.preprocessed.is_some() || !self.setup.bare_parameters {
            checkpoints.clear();
        }
    }

    pub(super) fn check_undefined(&mut self, fixup: Fixup, evaluation: &Evaluation, text: &str, computes: bool) {
        for undefined in &evaluation.undefined {
            let name = undefined.name(self.caches.interner, text);
            let written = self.caches.interner.tables.name(name);
            let site = fixup.origin.at(undefined.span);
            let is_local = written.starts_with(".L") || written.starts_with(|c: char| c.is_ascii_digit());
            if matches!(fixup.kind, FixupKind::Branch(_)) || is_local {
                if !self.state.has_unseen_labels {
                    let finding = self.undefined_label(name, site, undefined.span.text(text));
                    self.report_late(finding);
                }
            } else if computes
                || matches!(
                    fixup.kind,
                    FixupKind::Size | FixupKind::SymbolSize | FixupKind::Origin | FixupKind::Data(..4)
                )
                || text[..undefined.span.start as usize].trim_end().ends_with('-')
            {
                self.state.names.needs.push((name, site));
            } else if fixup.item.is_some() && !evaluation.is_relocated && !self.output.is_exported(name) {
                misspelt_register(written, site).into_iter().for_each(|finding| self.report_late(finding));
            }
        }
    }

    fn undefined_label(&mut self, name: NameId, site: Site, written: &str) -> Finding {
        let message = match written.as_bytes() {
            [b'0'..=b'9', .., b'b'] => {
                format!("there is no label `{}:` before this line", self.caches.interner.tables.name(name))
            }
            [b'0'..=b'9', ..] => {
                format!("there is no label `{}:` after this line", self.caches.interner.tables.name(name))
            }
            _ => format!("the label `{}` is not defined", self.caches.interner.tables.name(name)),
        };
        self.with_suggestion(Finding::new(codes::UNDEFINED_LABEL, site, message), name, true)
    }

    /// llvm-mc refuses a symbol whose final value is computed from an undefined one, even if nothing uses it.
    fn check_waiting_symbols(&mut self) {
        let symbols = &self.output.symbols;
        for (index, (definition, state)) in symbols.definitions.iter().zip(&symbols.states).enumerate() {
            let Some((name, origin)) = state.waits_for.zip(definition.origin) else { continue };
            let tokens = crate::statements::tokens_of(self.caches.interner.tables.text(origin.statement));
            let value =
                tokens.iter().skip_while(|token| !matches!(token.kind, TokenKind::Comma | TokenKind::Equal)).skip(1);
            if symbols.latest(definition.name) == Some(index) && computes(&value.copied().collect::<Vec<_>>()) {
                self.state.names.needs.push((name, origin.whole()));
            }
        }
    }

    fn report_needs(&mut self) {
        let mut needs = std::mem::take(&mut self.state.names.needs);
        let mut seen = rustc_hash::FxHashSet::default();
        needs.retain(|(name, _)| seen.insert(*name));
        self.output.checkpoints.needed = needs.iter().map(|(name, _)| *name).collect();
        let expects_build = needs.iter().any(|(name, _)| self.output.symbols.latest(*name).is_none());
        for (name, site) in needs {
            let symbols = &self.output.symbols;
            let tables = &self.caches.interner.tables;
            let written = tables.name(name);
            let later = symbols
                .all_of(name)
                .first()
                .map(|&index| (symbols.definitions[index as usize], symbols.states[index as usize].value));
            let is_cyclic = self.state.names.cycles.contains(&(name, symbols.latest(name).unwrap_or(0) as u32));
            let is_alias = later.is_none()
                && site.span.is_some_and(|span| span.text(tables.text(site.origin.statement)) != written);
            let finding = match later {
                _ if is_cyclic && !expects_build => {
                    Finding::new(codes::INVALID_EXPRESSION, site, format!("`{written}` is defined through itself"))
                }
                None if is_alias && is_whole_register(written) => Finding::new(
                    codes::INVALID_EXPRESSION,
                    site,
                    format!("this is set to `{written}`, but {NO_REGISTER_SYMBOLS}"),
                ),
                Some((definition, value))
                    if value != Value::Unknown && (!expects_build || definition.kind == DefinitionKind::Label) =>
                {
                    let message =
                        format!("the value of `{written}` is needed here, but it is defined only further down");
                    let mut finding = Finding::new(codes::INVALID_EXPRESSION, site, message);
                    finding.related.extend(definition.origin.map(|origin| (origin.whole(), "defined here".into())));
                    finding
                }
                _ if self.state.names.is_of_other_os(name) => {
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
}
