//! Names that nothing defines, and what they may be slips for.

use super::context::Pass;
use super::names::NO_REGISTER_SYMBOLS;
use super::statement::{DirectiveError, DirectiveResult, Statement};
use super::surroundings::Excerpt;
use crate::finding::{Change, Finding, Site};
use crate::{DefinitionKind, NameId, codes};

/// Suggestions are costly, and a file with more unknown names than this lacks something larger.
const SUGGESTIONS: usize = 50;

impl Pass<'_> {
    pub(super) fn unknown_directive(&mut self, name: NameId, statement: &Statement) -> DirectiveResult {
        self.gap(statement.origin);
        if self.state.has_unseen_macros || self.state.conditions.doubt > 0 {
            return Ok(());
        }
        let written = statement.name();
        let may_suggest = self.suggestions.len() < SUGGESTIONS;
        let hint = self.suggestions.entry(name).or_insert_with(|| {
            let (changes, tables) = match &self.excerpt {
                Some(Excerpt { around, .. }) => (around.output.checkpoints.macros_at(around.start), around.tables),
                None => (&self.output.checkpoints.macro_changes[..], &self.caches.interner.tables),
            };
            let macros = changes.iter().map(|(name, _)| tables.name(*name));
            let known = crate::directive_names().map(|name| -> &str { name }).chain(macros);
            match may_suggest.then(|| nearest(written, known)).flatten() {
                _ if written.starts_with(".amdhsa_") => "; descriptor fields belong inside `.amdhsa_kernel`".into(),
                Some(near) => format!("; did you mean `{near}`?"),
                None => String::new(),
            }
        });
        Err(DirectiveError::new(
            codes::UNKNOWN_DIRECTIVE,
            statement.head,
            format!("`{written}` is neither a directive nor a macro{hint}"),
        ))
    }

    pub(super) fn with_suggestion(&mut self, mut finding: Finding, name: NameId, is_label: bool) -> Finding {
        if self.suggestions.len() < SUGGESTIONS && !self.suggestions.contains_key(&name) {
            let written = self.caches.interner.tables.name(name);
            let (symbols, tables) = match &self.excerpt {
                Some(Excerpt { around, .. }) => (&around.output.symbols, around.tables),
                None => (&self.output.symbols, &self.caches.interner.tables),
            };
            let firsts = (0..)
                .zip(&symbols.definitions)
                .filter(|(index, definition)| symbols.all_of(definition.name)[0] == *index);
            let known = firsts.filter(|(_, definition)| (definition.kind == DefinitionKind::Label) == is_label);
            let near = nearest(written, known.map(|(_, definition)| tables.name(definition.name)));
            self.suggestions.insert(name, near.filter(|_| written.len() > 2).unwrap_or("").into());
        }
        let written =
            finding.site.span.map(|span| span.text(self.caches.interner.tables.text(finding.site.origin.statement)));
        match self
            .suggestions
            .get(&name)
            .filter(|near| !near.is_empty() && written == Some(self.caches.interner.tables.name(name)))
        {
            Some(near) => {
                finding.message += &format!("; did you mean `{near}`?");
                let change = Change::Replace(finding.site, near.clone());
                finding.remedy(format!("Change to `{near}`"), false, change)
            }
            None => finding,
        }
    }
}

/// The candidate that `written` is most likely a slip for.
pub(super) fn nearest<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    /// Enough for any real file, and a bound on the time that one suggestion takes.
    const CANDIDATES: usize = 2000;
    let others = candidates.take(CANDIDATES).filter(|name| *name != written);
    amdgcn_syntax::nearest_names(written, others, (written.len() / 3).clamp(1, 2)).first().copied()
}

const SPECIAL_REGISTERS: [&str; 20] = [
    "exec",
    "exec_lo",
    "exec_hi",
    "vcc",
    "vcc_lo",
    "vcc_hi",
    "scc",
    "m0",
    "null",
    "execz",
    "vccz",
    "flat_scratch",
    "flat_scratch_lo",
    "flat_scratch_hi",
    "xnack_mask",
    "src_shared_base",
    "src_shared_limit",
    "src_private_base",
    "src_private_limit",
    "lds_direct",
];

/// `v1` and `vcc` are, and `v` is not.
pub(super) fn is_whole_register(name: &str) -> bool {
    amdgcn_isa::is_register_name(name) && !matches!(name, "v" | "s" | "a" | "acc" | "ttmp")
}

/// A warning on an undefined name that is nearly a register's, which llvm-mc would leave to the linker.
pub(super) fn misspelt_register(name: &str, site: Site) -> Option<Finding> {
    if is_whole_register(name) {
        let message = format!(
            "this is set to `{name}`, which is taken for a symbol that the linker defines: {NO_REGISTER_SYMBOLS}"
        );
        return Some(Finding::new(codes::MISSPELT_REGISTER, site, message));
    }
    let lower = name.to_ascii_lowercase();
    let is_numbered = |name: &str| name.ends_with(|c: char| c.is_ascii_digit()) && amdgcn_isa::is_register_name(name);
    let register = match SPECIAL_REGISTERS.iter().find(|register| **register == lower) {
        Some(register) => register,
        None if is_numbered(&lower) => lower.as_str(),
        None => nearest(
            &lower,
            SPECIAL_REGISTERS.into_iter().filter(|register| register.len() > 3 || lower.starts_with(register)),
        )?,
    };
    let message = format!(
        "`{name}` is no register, so it is taken for a symbol that the linker defines; did you mean `{register}`?"
    );
    let finding = Finding::new(codes::MISSPELT_REGISTER, site, message);
    Some(finding.remedy(format!("Change to `{register}`"), false, Change::Replace(site, register.into())))
}
