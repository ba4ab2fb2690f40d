//! Every definition in order, so that an expression can be evaluated as of any moment.
//!
//! A name means its latest definition before that moment, or else its first one after. A definition that had to wait
//! for a later one stays `Deferred`, and is settled when it is next needed.

use amdgcn_syntax::{Cursor, Scope, Span, TokenKind, Value, evaluate, parse_integer};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::functions::Functions;
use crate::statements::{Interner, StatementKind, Tables, tokens_of};
use crate::{Definition, DefinitionKind, NameId, Place, SectionId};

/// The first definitions are the three parts of the processor's version.
const VERSION_DEFINITIONS: usize = 3;

/// A stretch of a section in which all distances are known. A gap starts a new one. It is an address's `base`.
pub(crate) type SegmentId = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SymbolState {
    pub(crate) value: Value,
    /// The value rests on addresses. It serves `.if` and `.rept`, but an instruction has to leave room for it.
    pub(crate) from_layout: bool,
    /// The undefined name that keeps the value `Deferred`.
    pub(crate) waits_for: Option<NameId>,
    /// Of the location counter at the definition.
    pub(crate) segment: SegmentId,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    pub(crate) definitions: Vec<Definition>,
    pub(crate) states: Vec<SymbolState>,
    by_name: Vec<SmallVec<[u32; 4]>>,
    /// Names that were needed while undefined, and have been reported for it.
    pub(crate) missing: FxHashSet<NameId>,
    /// Something that was not seen, such as a missing include, may have defined any name.
    pub(crate) is_incomplete: bool,
    /// The section of each segment.
    pub(crate) segments: Vec<SectionId>,
    pub(crate) functions: Functions,
    /// The pass is over: an address's base is its section, and distances across gaps are estimates.
    is_final: bool,
}

/// When and where an expression stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EvaluationPoint {
    pub(crate) moment: u32,
    pub(crate) here: Value,
}

impl Symbols {
    pub(crate) fn moment(&self) -> u32 {
        self.definitions.len() as u32
    }

    pub(crate) fn define(&mut self, definition: Definition, state: SymbolState) {
        let slot = definition.name.0 as usize;
        if self.by_name.len() <= slot {
            self.by_name.resize_with(slot + 1, SmallVec::new);
        }
        let index = self.moment();
        self.by_name[slot].push(index);
        self.definitions.push(definition);
        self.states.push(state);
    }

    pub(crate) fn all_of(&self, name: NameId) -> &[u32] {
        self.by_name.get(name.0 as usize).map_or(&[], |indices| indices)
    }

    pub(crate) fn latest(&self, name: NameId) -> Option<usize> {
        self.all_of(name).last().map(|&index| index as usize)
    }

    /// The index of the definition that `text`, a name or a numeric label such as `1b`, means at `moment`.
    pub(crate) fn binding(&self, tables: &Tables, text: &str, moment: u32) -> Option<usize> {
        let (name, direction) = split_direction(text);
        self.binding_towards(tables.find_name(&name)?, direction, moment)
    }

    pub(crate) fn binding_of(&self, name: NameId, moment: u32) -> Option<usize> {
        self.binding_towards(name, None, moment)
    }

    fn binding_towards(&self, name: NameId, direction: Option<Direction>, moment: u32) -> Option<usize> {
        let indices = self.all_of(name);

        let (before, after) = indices.split_at(indices.partition_point(|&index| index < moment));
        let index = match direction {
            Some(Direction::Backward) => before.last(),
            Some(Direction::Forward) => after.first(),
            None => before.last().or(after.first()),
        };
        index.map(|&index| index as usize)
    }

    /// What an instruction may take a name for at this point of the pass.
    #[inline]
    pub(crate) fn operand_value(&mut self, interner: &mut Interner, name: NameId) -> Value {
        let Some(index) = self.latest(name) else {
            return if self.is_incomplete || self.missing.contains(&name) { Value::Unknown } else { Value::Deferred };
        };
        if self.can_settle(index) {
            self.settle(interner, index);
        }
        match self.states[index] {
            SymbolState { value: value @ Value::Number(_), from_layout: false, .. } => value,
            SymbolState { value: Value::Unknown, .. } if self.definitions[index].kind != DefinitionKind::Label => {
                Value::Unknown
            }
            _ => Value::Deferred,
        }
    }

    /// Evaluates the expression at the cursor, first settling whatever it names.
    pub(crate) fn evaluate(&mut self, interner: &mut Interner, cursor: &mut Cursor, at: EvaluationPoint) -> Evaluation {
        let start = *cursor;
        let first_try = self.evaluate_settled(&interner.tables, cursor, at);
        if first_try.stale.is_empty() {
            return first_try;
        }
        for &index in &first_try.stale {
            self.settle(interner, index);
        }
        *cursor = start;
        self.evaluate_settled(&interner.tables, cursor, at)
    }

    pub(crate) fn evaluate_settled(&self, tables: &Tables, cursor: &mut Cursor, at: EvaluationPoint) -> Evaluation {
        let mut scope = self.scope(tables, at);
        let start = cursor.peek().span;
        let result = evaluate(cursor, &mut scope);
        let mut evaluation = scope.notes;
        evaluation.span = cursor.span_from(start);
        match result {
            Ok(Value::Deferred) if evaluation.crosses_gap => {}
            Ok(value) => evaluation.value = value,
            Err(error) => (evaluation.span, evaluation.error) = (error.span, Some(error.message)),
        }
        evaluation
    }

    pub(crate) fn scope<'a>(&'a self, tables: &'a Tables, at: EvaluationPoint) -> SymbolScope<'a> {
        SymbolScope { symbols: self, tables, at, last_segment: None, notes: Evaluation::default() }
    }

    fn can_settle(&self, index: usize) -> bool {
        self.states[index]
            .waits_for
            .is_some_and(|name| self.is_incomplete || self.latest(name).is_some() || self.missing.contains(&name))
    }

    /// Works through a stack, since chains of symbols can be of any length.
    fn settle(&mut self, interner: &mut Interner, index: usize) {
        let mut stack = vec![(index, false)];
        while let Some((index, is_resumed)) = stack.pop() {
            // Taking it away also ends a cycle, which then stays deferred.
            if self.states[index].waits_for.take().is_none() && !is_resumed {
                continue;
            }
            let Definition { origin: Some(origin), place, .. } = self.definitions[index] else { continue };
            let text = interner.tables.text(origin.statement).clone();
            let tokens = tokens_of(&text);
            let start =
                if matches!(interner.tables.kind(origin.statement), StatementKind::Assignment(_)) { 2 } else { 3 };
            let at = EvaluationPoint { moment: origin.moment, here: self.address(self.states[index].segment, place) };
            let mut cursor = Cursor::new(&text, &tokens[start.min(tokens.len())..]);
            let evaluation = self.evaluate_settled(&interner.tables, &mut cursor, at);
            if evaluation.stale.is_empty() || is_resumed {
                self.states[index] = evaluation.state(interner, &text, self.states[index].segment);
            } else {
                stack.push((index, true));
                stack.extend(evaluation.stale.iter().map(|&stale| (stale, false)));
            }
        }
    }

    pub(crate) fn address(&self, segment: SegmentId, place: Place) -> Value {
        Value::Address { base: if self.is_final { place.section } else { segment }, offset: place.offset.into() }
    }

    pub(crate) fn finish(&mut self, interner: &mut Interner) {
        self.is_final = true;
        for state in &mut self.states {
            if let Value::Address { base, .. } = &mut state.value {
                *base = self.segments[*base as usize];
            }
        }
        for index in 0..self.states.len() {
            if self.can_settle(index) {
                self.settle(interner, index);
            }
        }
    }
}

enum Direction {
    Backward,
    Forward,
}

fn split_direction(text: &str) -> (std::borrow::Cow<'_, str>, Option<Direction>) {
    let direction = match text.as_bytes() {
        [b'0'..=b'9', .., b'b'] => Direction::Backward,
        [b'0'..=b'9', .., b'f'] => Direction::Forward,
        _ => return (text.into(), None),
    };
    let number = parse_integer(text[..text.len() - 1].trim_end());
    number.map_or((text.into(), None), |number| (number.to_string().into(), Some(direction)))
}

/// An undefined name that an expression rests on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Undefined {
    /// Of the name in the expression.
    pub(crate) span: Span,
    /// If that name is defined, the one that its definition waits for.
    root: Option<NameId>,
}

impl Undefined {
    pub(crate) fn name(self, interner: &mut Interner, text: &str) -> NameId {
        self.root.unwrap_or_else(|| interner.name(&split_direction(self.span.text(text).trim_matches('"')).0))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Evaluation {
    /// `Unknown` after an error.
    pub(crate) value: Value,
    /// Of the error if there is one, else of the expression.
    pub(crate) span: Span,
    pub(crate) error: Option<&'static str>,
    pub(crate) undefined: SmallVec<[Undefined; 2]>,
    pub(crate) first_address: Option<Value>,
    pub(crate) is_relocated: bool,
    /// It reads the processor's version.
    pub(crate) reads_version: bool,
    from_layout: bool,
    crosses_gap: bool,
    stale: Vec<usize>,
}

impl Default for Evaluation {
    fn default() -> Evaluation {
        Evaluation {
            value: Value::Unknown,
            span: Span::default(),
            error: None,
            undefined: SmallVec::new(),
            first_address: None,
            is_relocated: false,
            reads_version: false,
            from_layout: false,
            crosses_gap: false,
            stale: Vec::new(),
        }
    }
}

impl Evaluation {
    pub(crate) fn state(&self, interner: &mut Interner, text: &str, segment: SegmentId) -> SymbolState {
        let undefined = self.undefined.first().filter(|_| self.value == Value::Deferred);
        let waits_for = undefined.map(|undefined| undefined.name(interner, text));
        SymbolState { value: self.value, from_layout: self.from_layout, waits_for, segment }
    }
}

pub(crate) struct SymbolScope<'a> {
    symbols: &'a Symbols,
    tables: &'a Tables,
    at: EvaluationPoint,
    last_segment: Option<SegmentId>,
    notes: Evaluation,
}

impl SymbolScope<'_> {
    fn look_up(&mut self, name: &str, span: Span) -> Value {
        let symbols = self.symbols;
        let Some(index) = symbols.binding(self.tables, name, self.at.moment) else {
            if symbols.is_incomplete || self.tables.find_name(name).is_some_and(|id| symbols.missing.contains(&id)) {
                return Value::Unknown;
            }
            self.notes.undefined.push(Undefined { span, root: None });
            return Value::Deferred;
        };
        let state = symbols.states[index];
        if symbols.can_settle(index) {
            self.notes.stale.push(index);
        } else if state.waits_for.is_some() {
            self.notes.undefined.push(Undefined { span, root: state.waits_for });
        }
        self.notes.from_layout |= state.from_layout;
        self.notes.reads_version |= index < VERSION_DEFINITIONS;
        state.value
    }
}

impl Scope for SymbolScope<'_> {
    fn symbol(&mut self, name: &str, span: Span) -> Value {
        let value = if name == "." { self.at.here } else { self.look_up(name, span) };
        if let Value::Address { base, .. } = value {
            self.notes.from_layout = true;
            self.notes.first_address.get_or_insert(value);
            let section = |segment: SegmentId| self.symbols.segments[segment as usize];
            let previous = self.last_segment.replace(base).filter(|&other| other != base && !self.symbols.is_final);
            self.notes.crosses_gap |= previous.is_some_and(|other| section(other) == section(base));
        }
        value
    }

    fn relocated(&mut self, value: Value) -> Value {
        self.notes.is_relocated = true;
        if self.symbols.is_final || value == Value::Unknown { value } else { Value::Deferred }
    }

    fn call(&mut self, function: &str, arguments: &[i64]) -> Value {
        self.symbols.functions.call(function, arguments)
    }
}

/// Whether the tokens do more to a symbol than a relocation can: anything but adding and subtracting.
pub(crate) fn computes(tokens: &[amdgcn_syntax::Token]) -> bool {
    use TokenKind::*;
    tokens
        .iter()
        .any(|token| !matches!(token.kind, Identifier | String | Integer | Plus | Minus | At | LeftParen | RightParen))
}
