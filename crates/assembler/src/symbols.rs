//! Every definition in order, so that an expression can be evaluated as of any moment.
//!
//! A name means its latest definition before that moment, or else its first one after. A definition that had to wait
//! for a later one stays `Deferred`, and is settled when it is next needed.

use std::ops::Range;

use amdgcn_syntax::{Cursor, Scope, Span, TokenKind, Value, evaluate, parse_integer};
use bitflags::bitflags;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::functions::Functions;
use crate::statements::{Interner, StatementKind, Tables, tokens_of};
use crate::{Definition, DefinitionKind, NameId, Place, SectionId};

/// The first definitions are the three parts of the processor's version.
const VERSION_DEFINITIONS: usize = 3;

/// A stretch of a section in which all distances are known. A gap starts a new one. It is an address's `base`.
pub(crate) type SegmentId = u32;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct SymbolFlags: u8 {
        /// The value rests on addresses. It serves `.if` and `.rept`, but an instruction has to leave room for it.
        const FROM_LAYOUT = 1;
        /// The value is a distance across an alignment or the like, which llvm-mc knows only at the end of the file.
        const SPANS_FRAGMENTS = 1 << 1;
        /// The symbol's definition named another symbol that was not defined yet.
        const HAD_TO_WAIT = 1 << 2;
        /// The symbol counts registers, as `.amdgcn.next_free_vgpr` does.
        const IS_COUNT = 1 << 3;
        /// The name has been defined only in doubt, so it may still be undefined.
        const IS_DOUBTFUL = 1 << 4;
        /// The symbol cannot be defined again, as after `.equiv`.
        const IS_CONSTANT = 1 << 5;
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SymbolState {
    pub(crate) value: Value,
    pub(crate) flags: SymbolFlags,
    /// The undefined name that keeps the value `Deferred`.
    pub(crate) waits_for: Option<NameId>,
    /// The segment and the fragment that the location counter was in at the definition.
    pub(crate) segment: SegmentId,
    pub(crate) fragment: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    pub(crate) definitions: Vec<Definition>,
    pub(crate) states: Vec<SymbolState>,
    by_name: Vec<SmallVec<[u32; 4]>>,
    /// The line of the main file that the pass is at.
    pub(crate) line: u32,
    /// Names that were needed while undefined and have been reported for it, each with that line.
    pub(crate) missing: FxHashMap<NameId, u32>,
    /// For each name, the lines of the main file from the first to the last that found it undefined.
    pub(crate) undefined_uses: FxHashMap<NameId, Range<u32>>,
    /// A register count has been read, or an operand has read a distance. Both depend on the lines above.
    pub(crate) has_read_position: bool,
    /// How many pieces of the current section so far have a size that llvm-mc settles at the end.
    pub(crate) fragment: u32,
    /// Something that was not seen, such as a missing include, may have defined any name.
    pub(crate) is_incomplete: bool,
    /// The section of each segment.
    pub(crate) segments: Vec<SectionId>,
    /// By section, the one that it is a part of: itself, unless it is a subsection.
    pub(crate) parents: Vec<SectionId>,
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

    /// Makes room for one definition of each name.
    pub(crate) fn reserve(&mut self, names: usize) {
        self.definitions.reserve(names);
        self.states.reserve(names);
        self.by_name.reserve(names);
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

    /// Says whether it was not missing before.
    pub(crate) fn mark_missing(&mut self, name: NameId) -> bool {
        let is_new = !self.missing.contains_key(&name);
        self.missing.entry(name).or_insert(self.line);
        is_new
    }

    fn note_undefined_use(&mut self, name: NameId) {
        self.undefined_uses.entry(name).or_insert(self.line..self.line).end = self.line + 1;
    }

    /// Whether the name's latest definition has this flag.
    pub(crate) fn has_flag(&self, name: NameId, flag: SymbolFlags) -> bool {
        self.latest(name).is_some_and(|index| self.states[index].flags.contains(flag))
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
            self.note_undefined_use(name);
            return if self.is_incomplete || self.missing.contains_key(&name) {
                Value::Unknown
            } else {
                Value::Deferred
            };
        };
        if self.can_settle(index) {
            self.settle(interner, index);
        }
        let (flags, is_label) = (self.states[index].flags, self.definitions[index].kind == DefinitionKind::Label);
        // A distance becomes unknown once a line within it has an error.
        let is_distance = flags.contains(SymbolFlags::FROM_LAYOUT) && !is_label;
        self.has_read_position |= flags.contains(SymbolFlags::IS_COUNT) || is_distance;
        match self.states[index] {
            SymbolState { value: value @ Value::Number(_), flags, .. } if !flags.contains(SymbolFlags::FROM_LAYOUT) => {
                value
            }
            SymbolState { value: Value::Unknown, .. } if !is_label => Value::Unknown,
            _ => Value::Deferred,
        }
    }

    /// Evaluates the expression at the cursor, first settling whatever it names.
    pub(crate) fn evaluate(&mut self, interner: &mut Interner, cursor: &mut Cursor, at: EvaluationPoint) -> Evaluation {
        let start = *cursor;
        let mut evaluation = self.evaluate_settled(&interner.tables, cursor, at);
        if !evaluation.stale.is_empty() {
            evaluation.stale.iter().for_each(|&index| self.settle(interner, index));
            *cursor = start;
            evaluation = self.evaluate_settled(&interner.tables, cursor, at);
        }
        for &span in &evaluation.unbound {
            self.note_undefined_use(interner.name(cursor.text_of(span).trim_matches('"')));
        }
        self.has_read_position |= evaluation.flags.contains(SymbolFlags::IS_COUNT);
        evaluation
    }

    pub(crate) fn evaluate_settled(&self, tables: &Tables, cursor: &mut Cursor, at: EvaluationPoint) -> Evaluation {
        let mut scope = self.scope(tables, at);
        let start = cursor.peek().span;
        let result = evaluate(cursor, &mut scope);
        let mut evaluation = scope.notes;
        if matches!(scope.fragments[..], [one, other] if one != other) {
            evaluation.flags |= SymbolFlags::SPANS_FRAGMENTS;
        }
        evaluation.span = cursor.span_from(start);
        match result {
            Ok(Value::Deferred) if evaluation.crosses_gap => {}
            Ok(value) => evaluation.value = value,
            Err(error) => (evaluation.span, evaluation.error) = (error.span, Some(error.message)),
        }
        evaluation
    }

    pub(crate) fn scope<'a>(&'a self, tables: &'a Tables, at: EvaluationPoint) -> SymbolScope<'a> {
        SymbolScope {
            symbols: self,
            tables,
            at,
            last_segment: None,
            fragments: SmallVec::new(),
            notes: Evaluation::default(),
        }
    }

    fn can_settle(&self, index: usize) -> bool {
        self.states[index]
            .waits_for
            .is_some_and(|name| self.is_incomplete || self.latest(name).is_some() || self.missing.contains_key(&name))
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
                self.states[index] = evaluation.state(interner, &text, self.states[index]);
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
    /// The name's span in the expression.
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
    /// The span of the error if there is one, and otherwise of the whole expression.
    pub(crate) span: Span,
    pub(crate) error: Option<&'static str>,
    pub(crate) undefined: SmallVec<[Undefined; 2]>,
    pub(crate) first_address: Option<Value>,
    pub(crate) last_address: Option<Value>,
    /// The expression reads a symbol that is left to the linker.
    pub(crate) reads_deferred: bool,
    pub(crate) is_relocated: bool,
    /// The expression reads the processor's version.
    pub(crate) reads_version: bool,
    /// The union of the flags of all symbols that the expression reads.
    pub(crate) flags: SymbolFlags,
    /// The names that have no definition, whether or not that is reported.
    unbound: SmallVec<[Span; 2]>,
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
            last_address: None,
            reads_deferred: false,
            is_relocated: false,
            reads_version: false,
            flags: SymbolFlags::empty(),
            unbound: SmallVec::new(),
            crosses_gap: false,
            stale: Vec::new(),
        }
    }
}

impl Evaluation {
    /// `state` with this value.
    pub(crate) fn state(&self, interner: &mut Interner, text: &str, state: SymbolState) -> SymbolState {
        let undefined = self.undefined.first().filter(|_| self.value == Value::Deferred);
        let waits_for = undefined.map(|undefined| undefined.name(interner, text));
        let mut flags = state.flags | self.flags & (SymbolFlags::FROM_LAYOUT | SymbolFlags::SPANS_FRAGMENTS);
        if waits_for.is_some() {
            flags |= SymbolFlags::HAD_TO_WAIT;
        }
        SymbolState { value: self.value, flags, waits_for, ..state }
    }

    pub(crate) fn is_from_layout(&self) -> bool {
        self.flags.contains(SymbolFlags::FROM_LAYOUT)
    }
}

pub(crate) struct SymbolScope<'a> {
    symbols: &'a Symbols,
    tables: &'a Tables,
    at: EvaluationPoint,
    last_segment: Option<SegmentId>,
    /// The fragment of each address that the expression reads.
    fragments: SmallVec<[u32; 2]>,
    notes: Evaluation,
}

impl SymbolScope<'_> {
    fn look_up(&mut self, name: &str, span: Span) -> Value {
        let symbols = self.symbols;
        let Some(index) = symbols.binding(self.tables, name, self.at.moment) else {
            self.notes.unbound.push(span);
            if symbols.is_incomplete || self.tables.find_name(name).is_some_and(|id| symbols.missing.contains_key(&id))
            {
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
        self.notes.flags |= state.flags;
        self.fragments.extend(matches!(state.value, Value::Address { .. }).then_some(state.fragment));
        self.notes.reads_version |= index < VERSION_DEFINITIONS;
        state.value
    }
}

impl Scope for SymbolScope<'_> {
    fn symbol(&mut self, name: &str, span: Span) -> Value {
        let mut value = if name == "." { self.at.here } else { self.look_up(name, span) };
        if let (Value::Address { base, .. }, true) = (&mut value, self.symbols.is_final) {
            *base = self.symbols.parents[*base as usize];
        }
        self.notes.reads_deferred |= value == Value::Deferred;
        if let Value::Address { base, .. } = value {
            self.notes.flags |= SymbolFlags::FROM_LAYOUT;
            self.fragments.extend((name == ".").then_some(self.symbols.fragment));
            self.notes.first_address.get_or_insert(value);
            self.notes.last_address = Some(value);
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
