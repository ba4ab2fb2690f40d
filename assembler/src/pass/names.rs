//! Labels and symbols: defining them, predefined ones, and evaluating expressions as the pass goes.

use amdgcn_isa::MICROCODE_VERSIONS;
use amdgcn_syntax::{Span, TokenKind, Value};
use rustc_hash::FxHashSet;

use super::Pass;
use super::statement::{Fault, Outcome, Statement};
use crate::directive::Directive;
use crate::finding::{Finding, Site};
use crate::functions::Functions;
use crate::statements::Interner;
use crate::symbols::{Evaluation, Standpoint, State};
use crate::{Definition, DefinitionKind, NameId, Origin, codes};

const HSA_VERSION: [&str; 3] =
    [".amdgcn.gfx_generation_number", ".amdgcn.gfx_generation_minor", ".amdgcn.gfx_generation_stepping"];
const OTHER_VERSION: [&str; 3] =
    [".option.machine_version_major", ".option.machine_version_minor", ".option.machine_version_stepping"];
const HSA_COUNTS: [&str; 2] = [".amdgcn.next_free_sgpr", ".amdgcn.next_free_vgpr"];
const OTHER_COUNTS: [&str; 3] = [".kernel.sgpr_count", ".kernel.vgpr_count", ".kernel.agpr_count"];
/// A register count that no instruction raises: it is unknown, or no symbol shows it.
const UNCOUNTED: u16 = u16::MAX;

pub(super) struct Names {
    version: [NameId; 3],
    /// The symbols that count SGPRs, VGPRs and, outside amdhsa, AGPRs.
    count_names: Vec<NameId>,
    counts: [u16; 3],
    /// The predefined symbols of the other OS.
    foreign: Vec<NameId>,
    /// Assigned or labelled only in doubt, so they may still be undefined.
    doubtful: FxHashSet<NameId>,
    /// Set by `.equiv`.
    constants: FxHashSet<NameId>,
    pub(super) exported: FxHashSet<NameId>,
    /// Where the value of an undefined name was first needed.
    pub(super) needs: Vec<(NameId, Site)>,
}

impl Names {
    pub(super) fn new(interner: &mut Interner, is_hsa: bool) -> Names {
        let (hsa, other) = ((HSA_VERSION, &HSA_COUNTS[..]), (OTHER_VERSION, &OTHER_COUNTS[..]));
        let ((version, counts), foreign) = if is_hsa { (hsa, other) } else { (other, hsa) };
        Names {
            version: version.map(|name| interner.name(name)),
            count_names: counts.iter().map(|name| interner.name(name)).collect(),
            counts: [0, 0, if is_hsa { UNCOUNTED } else { 0 }],
            foreign: foreign.0.iter().chain(foreign.1).map(|name| interner.name(name)).collect(),
            doubtful: FxHashSet::default(),
            constants: FxHashSet::default(),
            exported: FxHashSet::default(),
            needs: Vec::new(),
        }
    }

    /// It would be predefined under the other OS, so no build is expected to define it.
    pub(super) fn is_of_other_os(&self, name: NameId) -> bool {
        self.foreign.contains(&name)
    }

    #[inline]
    pub(super) fn would_raise_counts(&self, ends: [u16; 3]) -> bool {
        (ends[0] > self.counts[0]) | (ends[1] > self.counts[1]) | (ends[2] > self.counts[2])
    }

    pub(super) fn is_surely_defined(&self, name: NameId) -> bool {
        !self.doubtful.contains(&name)
    }
}

pub(crate) fn how_to_define(name: &str) -> String {
    format!("if the build defines it, pass `-D {name}=VALUE` or list it under `defines` in `.amdgcn-ls.toml`")
}

impl Pass<'_> {
    pub(super) fn predefine(&mut self) {
        self.record.symbols.functions = Functions::of(&self.memo.target);
        for (name, number) in
            self.names.version.into_iter().zip(<[u8; 3]>::from(self.memo.target.processor().version()))
        {
            self.define(name, DefinitionKind::Predefined, None, Value::Number(number.into()));
        }
        self.reset_register_counts();
        for (name, number) in MICROCODE_VERSIONS {
            let name = self.interner.name(name);
            self.define(name, DefinitionKind::Predefined, None, Value::Number(number));
        }
        for (name, number) in &self.setup.options.defines {
            let name = self.interner.name(name);
            self.define(name, DefinitionKind::Build, None, Value::Number(*number));
        }
    }

    pub(super) fn reset_register_counts(&mut self) {
        for index in 0..self.names.count_names.len() {
            self.names.counts[index] = 0;
            self.define(self.names.count_names[index], DefinitionKind::Predefined, None, Value::Number(0));
        }
    }

    /// `ends` are one past the highest SGPR, VGPR and AGPR that an instruction names.
    #[inline]
    pub(super) fn count_registers(&mut self, ends: [u16; 3]) {
        if self.names.would_raise_counts(ends) {
            self.set_register_counts([0, 1, 2].map(|bank| self.names.counts[bank].max(ends[bank])));
        }
    }

    pub(super) fn forget_register_counts(&mut self) {
        self.set_register_counts([UNCOUNTED; 3]);
    }

    fn set_register_counts(&mut self, counts: [u16; 3]) {
        let earlier = std::mem::replace(&mut self.names.counts, counts);
        let adds_agprs = !self.setup.is_hsa;
        for bank in 0..self.names.count_names.len() {
            let is_total = adds_agprs && bank == 1;
            if counts[bank] != earlier[bank] || is_total && counts[2] != earlier[2] {
                let value = match counts[bank] {
                    UNCOUNTED => Value::Unknown,
                    vgprs if is_total => {
                        Value::Number(self.record.symbols.functions.total_vgprs(counts[2].into(), vgprs.into()))
                    }
                    count => Value::Number(count.into()),
                };
                self.define(self.names.count_names[bank], DefinitionKind::Predefined, None, value);
            }
        }
    }

    /// From here on, a name that seems undefined may have been defined by code that was not run.
    pub(super) fn lose_sight_of_names(&mut self) {
        self.record.symbols.is_incomplete = true;
    }

    pub(super) fn define(&mut self, name: NameId, kind: DefinitionKind, origin: Option<Origin>, value: Value) {
        let state = State { value, from_layout: false, waits_for: None, segment: self.layout.segment };
        self.define_with(name, kind, origin, state);
    }

    fn define_with(&mut self, name: NameId, kind: DefinitionKind, origin: Option<Origin>, mut state: State) {
        let symbols = &mut self.record.symbols;
        if self.doubt > 0 {
            let earlier = symbols.latest(name).map(|index| symbols.states[index].value);
            if earlier.is_none() {
                self.names.doubtful.insert(name);
            }
            if earlier != Some(state.value) || !matches!(state.value, Value::Number(_)) {
                state = State { value: Value::Unknown, waits_for: None, ..state };
            }
        } else if !self.names.doubtful.is_empty() {
            self.names.doubtful.remove(&name);
        }
        let next_item = self.record.items.len() as u32;
        symbols.define(Definition { name, kind, origin, place: self.layout.place, next_item }, state);
    }

    /// Reports a name that cannot be given another value. `is_final` refuses any earlier definition.
    fn check_redefinition(&mut self, name: NameId, site: Site, is_final: bool) -> bool {
        let Some(index) = self.record.symbols.latest(name) else { return true };
        let earlier = self.record.symbols.definitions[index];
        let what = match earlier.kind {
            _ if !self.names.is_surely_defined(name) => return true,
            DefinitionKind::Label => "a label",
            _ if is_final || self.names.constants.contains(&name) => "a symbol",
            _ => return true,
        };
        let message = format!("`{}` is already defined as {what}", self.interner.tables.name(name));
        let mut finding = Finding::new(codes::REDEFINITION, site, message);
        finding.related.extend(earlier.origin.map(|origin| (origin.whole(), "first defined here".into())));
        self.report(finding);
        false
    }

    fn may_define_label_again(&mut self, name: NameId, origin: Origin) -> bool {
        let written = self.interner.tables.name(name);
        written.as_bytes()[0].is_ascii_digit()
            || self.check_redefinition(name, origin.at(Span::new(0, written.len())), false)
    }

    pub(super) fn label(&mut self, name: NameId, origin: Origin) {
        self.decode_words();
        if self.record.symbols.latest(name).is_none() || self.may_define_label_again(name, origin) {
            // The rounds of a repeat are not run in doubt, so other labels may be pasted together there.
            self.has_unseen_labels |= self.doubt > 0 && !self.inputs.is_in_file();
            self.define(name, DefinitionKind::Label, Some(origin), self.here());
        }
    }

    pub(super) fn set(&mut self, directive: Directive, statement: &mut Statement) -> Outcome {
        let (written, span) = statement.symbol()?;
        let name = self.interner.name(written);
        if let Err(fault) = statement.comma() {
            self.define(name, DefinitionKind::Assignment, Some(statement.origin), Value::Unknown);
            return Err(fault);
        }
        self.assign(name, span, directive == Directive::SetOnce, statement)
    }

    /// Assigns a number where nothing can be wrong with that, and says whether it did.
    pub(super) fn set_quickly(&mut self, name: NameId, number: i64, origin: Origin) -> bool {
        let symbols = &self.record.symbols;
        let is_label =
            symbols.latest(name).is_some_and(|index| symbols.definitions[index].kind == DefinitionKind::Label);
        let is_plain = !is_label && !self.names.constants.contains(&name) && !self.names.count_names.contains(&name);
        if is_plain {
            self.define(name, DefinitionKind::Assignment, Some(origin), Value::Number(number));
        }
        is_plain
    }

    pub(super) fn assignment(&mut self, name: NameId, statement: &mut Statement) -> Outcome {
        self.is_program = true;
        statement.cursor.advance();
        self.assign(name, statement.head, false, statement)
    }

    fn assign(&mut self, name: NameId, span: Span, is_final: bool, statement: &mut Statement) -> Outcome {
        if span.text(statement.text) == "." {
            return self.data(Directive::Origin, statement);
        }
        let evaluation = self.evaluate(statement);
        let outcome = check(&evaluation).and_then(|()| statement.end());
        let mut state = evaluation.state(self.interner, statement.text, self.layout.segment);
        if state.waits_for == Some(name) {
            self.need(&evaluation, statement);
        }
        if state.waits_for == Some(name) || outcome.is_err() {
            state = State { value: Value::Unknown, waits_for: None, ..state };
        }
        if self.check_redefinition(name, statement.origin.at(span), is_final) {
            self.define_with(name, DefinitionKind::Assignment, Some(statement.origin), state);
            self.names.constants.extend(is_final.then_some(name));
        }
        if let Some(bank) = self.names.count_names.iter().position(|&count| count == name).filter(|_| self.setup.is_hsa)
        {
            self.names.counts[bank] = match state.value {
                Value::Number(count) if self.doubt == 0 => count.clamp(0, UNCOUNTED.into()) as u16,
                _ => UNCOUNTED,
            };
        }
        outcome
    }

    /// `.comm` and `.amdgpu_lds`: a name, a size and an alignment.
    pub(super) fn common(&mut self, directive: Directive, statement: &mut Statement) -> Outcome {
        let (written, span) = statement.symbol()?;
        let name = self.interner.name(written);
        if self.check_redefinition(name, statement.origin.at(span), false) {
            self.define(name, DefinitionKind::Common, Some(statement.origin), Value::Deferred);
        }
        statement.comma()?;
        let most = if directive == Directive::LocalDataShare { self.memo.local_memory_bytes() } else { i64::MAX };
        self.number_where(statement, |size| (0..=most).contains(&size), || format!("a size from 0 to {most}"))?;
        if !statement.name().eq_ignore_ascii_case(".lcomm") && statement.cursor.eat(TokenKind::Comma) {
            // The alignment of `.comm` is an exponent.
            let is_valid = |bytes: i64| directive == Directive::Common || bytes > 0 && bytes & (bytes - 1) == 0;
            self.number_where(statement, is_valid, || "a power of two".into())?;
        }
        statement.end()
    }

    pub(super) fn attribute(&mut self, exported: bool, statement: &mut Statement) -> Outcome {
        while !statement.cursor.at_end() {
            let name = self.interner.name(statement.symbol()?.0);
            if exported {
                self.names.exported.insert(name);
            }
            if !statement.cursor.at_end() {
                statement.comma()?;
            }
        }
        Ok(())
    }

    pub(super) fn symbol_type(&mut self, statement: &mut Statement) -> Outcome {
        let name = self.interner.name(statement.symbol()?.0);
        statement.cursor.eat(TokenKind::Comma);
        match statement.rest().text(statement.text).trim_matches(['@', '%', '#', '"', ' ', '\t']) {
            "function" | "STT_FUNC" => self.record.functions.push(name),
            "object"
            | "STT_OBJECT"
            | "notype"
            | "STT_NOTYPE"
            | "common"
            | "STT_COMMON"
            | "tls_object"
            | "STT_TLS"
            | "gnu_indirect_function"
            | "STT_GNU_IFUNC"
            | "gnu_unique_object" => {}
            _ => return Err(Fault::invalid(statement.rest(), "`.type` needs a type such as `@function` or `@object`")),
        }
        Ok(())
    }

    pub(super) fn symbol_size(&mut self, statement: &mut Statement) -> Outcome {
        statement.symbol()?;
        statement.comma()?;
        check(&self.evaluate(statement))?;
        statement.end()
    }

    pub(super) fn evaluate(&mut self, statement: &mut Statement) -> Evaluation {
        let at = Standpoint { moment: self.record.symbols.moment(), here: self.here() };
        let evaluation = self.record.symbols.evaluate(self.interner, &mut statement.cursor, at);
        self.observations.reads_version |= evaluation.reads_version;
        evaluation
    }

    /// An expression that must be a number now. `None` if it is not known, for a cause that is reported.
    pub(super) fn number(&mut self, statement: &mut Statement) -> Outcome<Option<i64>> {
        let evaluation = self.evaluate(statement);
        self.number_of(&evaluation, statement)
    }

    pub(super) fn number_of(&mut self, evaluation: &Evaluation, statement: &Statement) -> Outcome<Option<i64>> {
        check(evaluation)?;
        match evaluation.value {
            Value::Number(number) => return Ok(Some(number)),
            Value::Unknown => {}
            _ if !evaluation.undefined.is_empty() => self.need(evaluation, statement),
            _ => {
                let message =
                    format!("`{}` is an address, and a number is needed here", evaluation.span.text(statement.text));
                return Err(Fault::new(codes::INVALID_EXPRESSION, evaluation.span, message));
            }
        }
        Ok(None)
    }

    pub(super) fn number_where(
        &mut self,
        statement: &mut Statement,
        is_valid: impl Fn(i64) -> bool,
        expected: impl Fn() -> String,
    ) -> Outcome<Option<i64>> {
        let start = statement.cursor.peek().span;
        match self.number(statement)? {
            Some(number) if !is_valid(number) => {
                let message = format!("`{}` needs {} here, not {number}", statement.name(), expected());
                Err(Fault::invalid(statement.cursor.span_from(start), message))
            }
            number => Ok(number),
        }
    }

    fn need(&mut self, evaluation: &Evaluation, statement: &Statement) {
        for undefined in &evaluation.undefined {
            let name = undefined.name(self.interner, statement.text);
            self.need_name(name, statement.origin.at(undefined.span));
        }
    }

    /// Notes that the value of an undefined name is needed. It is unknown from here on, and reported at the end.
    pub(super) fn need_name(&mut self, name: NameId, site: Site) {
        if self.doubt == 0 && !self.is_muted && self.record.symbols.missing.insert(name) {
            self.names.needs.push((name, site));
        }
    }
}

pub(super) fn check(evaluation: &Evaluation) -> Outcome {
    evaluation.error.map_or(Ok(()), |message| Err(Fault::new(codes::INVALID_EXPRESSION, evaluation.span, message)))
}
