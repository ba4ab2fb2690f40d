//! Labels and symbols: defining them, predefined ones, and evaluating expressions as the pass goes.

use amdgcn_isa::MICROCODE_VERSIONS;
use amdgcn_syntax::{Span, TokenKind, Value};

use super::context::Pass;
use super::state::UNCOUNTED;
use super::statement::{DirectiveError, DirectiveResult, Statement};
use crate::directive::Directive;
use crate::finding::{Finding, Site};
use crate::functions::Functions;
use crate::symbols::{Evaluation, EvaluationPoint, SymbolFlags, SymbolState};
use crate::{Definition, DefinitionKind, NameId, Origin, codes};

pub(super) const NO_REGISTER_SYMBOLS: &str =
    "a symbol cannot name a register; give it the register's number, and write `v[name]` or `s[name]`";

impl Pass<'_> {
    pub(super) fn predefine(&mut self) {
        self.output.symbols.functions = Functions::of(&self.caches.memo.target);
        let version = self.setup.version.unwrap_or(self.caches.memo.target.processor().version());
        for (name, number) in self.state.names.version.clone().into_iter().zip(<[u8; 3]>::from(version)) {
            self.define(name, DefinitionKind::Predefined, None, Value::Number(number.into()));
        }
        self.reset_register_counts();
        for (name, number) in MICROCODE_VERSIONS {
            let name = self.caches.interner.name(name);
            self.define(name, DefinitionKind::Predefined, None, Value::Number(number));
        }
        for name in &self.setup.options.unknown_symbols {
            let name = self.caches.interner.name(name);
            self.define(name, DefinitionKind::Predefined, None, Value::Unknown);
        }
        for (name, number) in &self.setup.options.defines {
            let name = self.caches.interner.name(name);
            self.define(name, DefinitionKind::Build, None, Value::Number(*number));
        }
    }

    pub(super) fn reset_register_counts(&mut self) {
        for index in 0..self.state.names.count_names.len() {
            self.state.names.counts[index] = 0;
            self.define(self.state.names.count_names[index], DefinitionKind::Predefined, None, Value::Number(0));
        }
    }

    /// `ends` are one past the highest SGPR, VGPR and AGPR that an instruction names.
    #[inline]
    pub(super) fn count_registers(&mut self, ends: [u16; 3]) {
        if self.state.names.would_raise_counts(ends) {
            self.set_register_counts([0, 1, 2].map(|bank| self.state.names.counts[bank].max(ends[bank])));
        }
    }

    pub(super) fn forget_register_counts(&mut self) {
        self.set_register_counts([UNCOUNTED; 3]);
    }

    fn set_register_counts(&mut self, counts: [u16; 3]) {
        let earlier = std::mem::replace(&mut self.state.names.counts, counts);
        let adds_agprs = !self.setup.is_hsa;
        for bank in 0..self.state.names.count_names.len() {
            let is_total = adds_agprs && bank == 1;
            if counts[bank] != earlier[bank] || is_total && counts[2] != earlier[2] {
                let value = match counts[bank] {
                    UNCOUNTED => Value::Unknown,
                    vgprs if is_total => {
                        Value::Number(self.output.symbols.functions.total_vgprs(counts[2].into(), vgprs.into()))
                    }
                    count => Value::Number(count.into()),
                };
                self.define(self.state.names.count_names[bank], DefinitionKind::Predefined, None, value);
            }
        }
    }

    pub(super) fn define(&mut self, name: NameId, kind: DefinitionKind, origin: Option<Origin>, value: Value) {
        self.define_with(name, kind, origin, self.state_here(value));
    }

    pub(super) fn state_here(&self, value: Value) -> SymbolState {
        let (segment, fragment) = (self.state.layout.segment, self.output.symbols.fragment);
        SymbolState { value, flags: SymbolFlags::empty(), waits_for: None, segment, fragment }
    }

    pub(super) fn define_with(
        &mut self,
        name: NameId,
        kind: DefinitionKind,
        origin: Option<Origin>,
        mut state: SymbolState,
    ) {
        let symbols = &mut self.output.symbols;
        if self.state.conditions.doubt > 0 {
            let earlier = symbols.latest(name).map(|index| symbols.states[index]);
            let is_doubtful = earlier.is_none_or(|earlier| earlier.flags.contains(SymbolFlags::IS_DOUBTFUL));
            state.flags.set(SymbolFlags::IS_DOUBTFUL, is_doubtful);
            if earlier.map(|earlier| earlier.value) != Some(state.value) || !matches!(state.value, Value::Number(_)) {
                state = SymbolState { value: Value::Unknown, waits_for: None, ..state };
            }
        }
        state.flags.set(SymbolFlags::IS_COUNT, self.state.names.count_names.contains(&name));
        let next_item = self.output.items.len() as u32;
        symbols.define(Definition { name, kind, origin, place: self.state.layout.place, next_item }, state);
    }

    pub(super) fn is_surely_defined(&self, name: NameId) -> bool {
        !self.output.symbols.has_flag(name, SymbolFlags::IS_DOUBTFUL)
    }

    /// Reports a name that cannot be given another value. `is_final` refuses any earlier definition.
    pub(super) fn check_redefinition(&mut self, name: NameId, site: Site, is_final: bool) -> bool {
        let Some(index) = self.output.symbols.latest(name) else { return true };
        let earlier = self.output.symbols.definitions[index];
        let what = match earlier.kind {
            _ if !self.is_surely_defined(name) => return true,
            DefinitionKind::Label => "a label",
            _ if is_final || self.output.symbols.has_flag(name, SymbolFlags::IS_CONSTANT) => "a symbol",
            _ => return true,
        };
        let message = format!("`{}` is already defined as {what}", self.caches.interner.tables.name(name));
        let mut finding = Finding::new(codes::REDEFINITION, site, message);
        finding.related.extend(earlier.origin.map(|origin| (origin.whole(), "first defined here".into())));
        self.report(finding);
        false
    }

    fn may_define_label_again(&mut self, name: NameId, origin: Origin) -> bool {
        let written = self.caches.interner.tables.name(name);
        written.as_bytes()[0].is_ascii_digit()
            || self.check_redefinition(name, origin.at(Span::new(0, written.len())), false)
    }

    pub(super) fn label(&mut self, name: NameId, origin: Origin) {
        self.decode_words();
        if self.output.symbols.latest(name).is_none() || self.may_define_label_again(name, origin) {
            // The rounds of a repeat are not run in doubt, so other labels may be pasted together there.
            self.state.has_unseen_labels |= self.state.conditions.doubt > 0 && !self.state.inputs.is_in_file();
            self.define(name, DefinitionKind::Label, Some(origin), self.here());
        }
    }

    pub(super) fn set(&mut self, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        let (written, span) = statement.symbol()?;
        let name = self.caches.interner.name(written);
        if let Err(error) = statement.comma() {
            self.define(name, DefinitionKind::Assignment, Some(statement.origin), Value::Unknown);
            return Err(error);
        }
        self.assign(name, span, directive == Directive::SetOnce, statement)
    }

    /// Assigns a number where nothing can be wrong with that, and says whether it did.
    pub(super) fn set_quickly(&mut self, name: NameId, number: i64, origin: Origin) -> bool {
        let symbols = &self.output.symbols;
        let is_label =
            symbols.latest(name).is_some_and(|index| symbols.definitions[index].kind == DefinitionKind::Label);
        let is_plain = !is_label
            && !self.output.symbols.has_flag(name, SymbolFlags::IS_CONSTANT)
            && !self.state.names.count_names.contains(&name);
        if is_plain {
            self.define(name, DefinitionKind::Assignment, Some(origin), Value::Number(number));
        }
        is_plain
    }

    pub(super) fn assignment(&mut self, name: NameId, statement: &mut Statement) -> DirectiveResult {
        self.state.is_program = true;
        statement.cursor.advance();
        self.assign(name, statement.head, false, statement)
    }

    fn assign(&mut self, name: NameId, span: Span, is_final: bool, statement: &mut Statement) -> DirectiveResult {
        if span.text(statement.text) == "." {
            return self.data(Directive::Origin, statement);
        }
        let evaluation = self.evaluate(statement);
        let written = evaluation.span.text(statement.text);
        let result = match statement.cursor.at(TokenKind::LeftBracket) && amdgcn_isa::is_register_name(written) {
            true => Err(DirectiveError::new(
                codes::INVALID_EXPRESSION,
                evaluation.span.to(statement.rest()),
                NO_REGISTER_SYMBOLS,
            )),
            false => check(&evaluation).and_then(|()| statement.end()),
        };
        let state = self.state_here(Value::Unknown);
        let mut state = evaluation.state(self.caches.interner, statement.text, state);
        state.flags.set(SymbolFlags::IS_CONSTANT, is_final);
        if state.waits_for == Some(name) {
            self.need(&evaluation, statement);
            // A symbol that names only itself may be counting up from a value that the build gives.
            if evaluation
                .undefined
                .iter()
                .any(|undefined| undefined.span.text(statement.text) != span.text(statement.text))
            {
                self.state.names.cycles.push((name, self.output.symbols.moment()));
            }
        }
        if state.waits_for == Some(name) || result.is_err() {
            state = SymbolState { value: Value::Unknown, waits_for: None, ..state };
        }
        if self.check_redefinition(name, statement.origin.at(span), is_final) {
            self.define_with(name, DefinitionKind::Assignment, Some(statement.origin), state);
        }
        if let Some(bank) =
            self.state.names.count_names.iter().position(|&count| count == name).filter(|_| self.setup.is_hsa)
        {
            self.state.names.counts[bank] = match state.value {
                Value::Number(count) if self.state.conditions.doubt == 0 => count.clamp(0, UNCOUNTED.into()) as u16,
                _ => UNCOUNTED,
            };
        }
        result
    }

    pub(super) fn evaluate(&mut self, statement: &mut Statement) -> Evaluation {
        let at = EvaluationPoint { moment: self.output.symbols.moment(), here: self.here() };
        let evaluation = self.output.symbols.evaluate(self.caches.interner, &mut statement.cursor, at);
        self.observations.reads_version |= evaluation.reads_version;
        self.observations.reads_address |= evaluation.is_from_layout();
        evaluation
    }

    /// An expression that must be a number now. `None` if it is not known, for a cause that is reported.
    pub(super) fn number(&mut self, statement: &mut Statement) -> DirectiveResult<Option<i64>> {
        let evaluation = self.evaluate(statement);
        if matches!(evaluation.value, Value::Number(_)) && evaluation.flags.contains(SymbolFlags::SPANS_FRAGMENTS) {
            self.output.checkpoints.depends_on_position = true;
            let message =
                "this is a distance across an alignment or an `.org`, which llvm-mc knows only at the end of the file";
            return Err(DirectiveError::new(codes::INVALID_EXPRESSION, evaluation.span, message));
        }
        self.number_of(&evaluation, statement)
    }

    pub(super) fn number_of(&mut self, evaluation: &Evaluation, statement: &Statement) -> DirectiveResult<Option<i64>> {
        check(evaluation)?;
        self.output.checkpoints.depends_on_position |= evaluation.is_from_layout();
        match evaluation.value {
            Value::Number(number) => return Ok(Some(number)),
            Value::Unknown => {}
            _ if !evaluation.undefined.is_empty() => self.need(evaluation, statement),
            _ => {
                let message =
                    format!("`{}` is an address, and a number is needed here", evaluation.span.text(statement.text));
                return Err(DirectiveError::new(codes::INVALID_EXPRESSION, evaluation.span, message));
            }
        }
        Ok(None)
    }

    pub(super) fn number_where(
        &mut self,
        statement: &mut Statement,
        is_valid: impl Fn(i64) -> bool,
        expected: impl Fn() -> String,
    ) -> DirectiveResult<Option<i64>> {
        let start = statement.cursor.peek().span;
        match self.number(statement)? {
            Some(number) if !is_valid(number) => {
                let message = format!("`{}` needs {} here, not {number}", statement.name(), expected());
                Err(DirectiveError::invalid(statement.cursor.span_from(start), message))
            }
            number => Ok(number),
        }
    }

    fn need(&mut self, evaluation: &Evaluation, statement: &Statement) {
        for undefined in &evaluation.undefined {
            let name = undefined.name(self.caches.interner, statement.text);
            self.need_name(name, statement.origin.at(undefined.span));
        }
    }

    /// Notes that the value of an undefined name is needed. It is unknown from here on, and reported at the end.
    pub(super) fn need_name(&mut self, name: NameId, site: Site) {
        if self.state.is_certain() && self.output.symbols.mark_missing(name) {
            self.state.names.needs.push((name, site));
        }
    }
}

pub(super) fn check(evaluation: &Evaluation) -> DirectiveResult {
    evaluation
        .error
        .map_or(Ok(()), |message| Err(DirectiveError::new(codes::INVALID_EXPRESSION, evaluation.span, message)))
}
