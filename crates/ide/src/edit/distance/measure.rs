//! The ways in which code can depend on its own layout without the assembler keeping that true.

use std::ops::Range;

use amdgcn_assembler::{Place, Program, Resolved};
use amdgcn_isa::{FixupKind, Operand, OperandValue, Role};
use amdgcn_syntax::{Cursor, Scope, Span, Value, evaluate};

use super::order::moved;

pub(super) const WORD_BYTES: i64 = 4;

/// An operand whose number leads from one place in the code to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Distance {
    /// The item that the distance starts from: the branch, or the `s_getpc_b64` whose result is added to.
    pub(super) source: usize,
    /// The item whose operand it is.
    pub(crate) item: usize,
    /// In the item's statement. `None` where the number cannot be rewritten.
    pub(crate) span: Option<Span>,
    /// How far the target moves when the operand grows by one.
    pub(super) step_bytes: i64,
    pub(crate) aim: Aim,
}

/// What a distance has to reach after an edit as it did before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
    /// A plain number counts the bytes between two places.
    Counted { from: Place, target: Place },
    /// The operand is a difference of labels, which may still leave some bytes to a number.
    Labelled { target: Place },
    /// The address lies this far from a symbol. The linker counts `table@rel32@lo+4` from the literal, and the code
    /// adds it to the result of `s_getpc_b64`, so the 4 has to equal the bytes between those two.
    Relocated { offset: i64 },
}

/// Code whose size must not change, because no number could make up for that.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub(crate) places: Range<Place>,
    /// The item that relies on the size.
    pub(crate) user: usize,
}

/// A constant that may be added to an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Addend {
    pub(super) item: usize,
    pub(super) span: Span,
    /// For a relative literal, its value less its symbol's address.
    pub(super) value: i64,
    pub(super) kind: AddendKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AddendKind {
    Number,
    LabelDifference,
    /// The distance from the literal itself to a symbol, whose place is given if it is in this file.
    Relative(Option<Place>),
}

impl Addend {
    /// `None` for a register, and for a value that is not known.
    pub(super) fn of(program: &Program, item: usize, operand: &Operand) -> Option<Addend> {
        let (value, kind) = match operand.value {
            OperandValue::Number(number) | OperandValue::Inline(number) | OperandValue::Literal(number) => {
                (number, AddendKind::Number)
            }
            OperandValue::Deferred => match program.reference(item as u32).map(|it| (it.value, it.label))? {
                (Resolved::Number(number), None) => (number, AddendKind::Number),
                (Resolved::Number(number), Some(_)) => (number, AddendKind::LabelDifference),
                _ => return Addend::relative(program, item),
            },
            _ => return None,
        };
        Some(Addend { item, span: operand.span, value: (value as i32).into(), kind })
    }

    /// The item's literal, if it names a symbol relative to itself. Only `@abs32` and `@abs64` do not.
    pub(super) fn relative(program: &Program, index: usize) -> Option<Addend> {
        let item = &program.items()[index];
        let fixup = program.instruction(item.instruction()?).fixup().filter(|it| it.kind != FixupKind::Branch)?;
        let (reference, text) = (program.reference(index as u32)?, fixup.expression.text(program.text(item.origin)));
        let (beyond_symbol, symbol) = match (reference.value, reference.label) {
            (Resolved::Number(_), _) => return None,
            _ if text.contains("@abs") => return None,
            (Resolved::Place(place), Some(label)) => (i64::from(place.offset) - i64::from(label.offset), Some(label)),
            _ => {
                let (tokens, mut scope) = (amdgcn_assembler::tokens_of(text), Unlinked(program.scope(item.origin)));
                match evaluate(&mut Cursor::new(text, &tokens), &mut scope) {
                    Ok(Value::Address { offset, .. }) => (offset, None),
                    _ => (0, None),
                }
            }
        };
        let value = beyond_symbol - i64::from(item.place.offset) - i64::from(fixup.offset);
        Some(Addend { item: index, span: fixup.expression, value, kind: AddendKind::Relative(symbol) })
    }

    /// The distance that adding this to `base` makes, or subtracting it where `sign` is -1.
    pub(super) fn distance(self, source: usize, base: Place, sign: i64) -> Distance {
        let bytes = sign * self.value;
        let aim = match (self.kind, moved(base, bytes)) {
            (AddendKind::Number, Some(target)) => Aim::Counted { from: base, target },
            (AddendKind::LabelDifference, Some(target)) => Aim::Labelled { target },
            // A number that leads to before the section is meant for data that the linker has put there.
            _ => Aim::Relocated { offset: i64::from(base.offset) + bytes },
        };
        Distance { source, item: self.item, span: Some(self.span), step_bytes: sign, aim }
    }
}

/// Takes every symbol that is left to the linker for the address 0, so that an expression gives its addend.
struct Unlinked<Inner: Scope>(Inner);

impl<Inner: Scope> Scope for Unlinked<Inner> {
    fn symbol(&mut self, name: &str, span: Span) -> Value {
        match self.0.symbol(name, span) {
            number @ Value::Number(_) => number,
            _ => Value::Address { base: u32::MAX, offset: 0 },
        }
    }

    fn relocated(&mut self, value: Value) -> Value {
        value
    }
}

/// The distance of a branch or a call whose operand is a number of words, and not a label.
pub(crate) fn branch_distance(program: &Program, index: usize) -> Option<Distance> {
    let item = &program.items()[index];
    let instruction = program.instruction(item.instruction()?);
    let operand = instruction.control().has_label().then(|| instruction.operand(Role::Simm16))??;
    let words = Addend::of(program, index, operand)?;
    let bytes = Addend { value: WORD_BYTES * i64::from(words.value as i16), ..words };
    let distance = bytes.distance(index, moved(item.place, instruction.bytes().len() as i64)?, 1);
    Some(Distance { step_bytes: WORD_BYTES, ..distance })
}

/// Where a branch or a call leads, whichever way its operand is written.
pub(super) fn branch_target(program: &Program, item: usize) -> Option<Place> {
    match program.reference(item as u32).map(|reference| reference.value) {
        Some(Resolved::Place(place)) => Some(place),
        _ => branch_distance(program, item)?.target(),
    }
}

impl Distance {
    /// `None` if it is given by a symbol.
    pub(crate) fn target(&self) -> Option<Place> {
        match self.aim {
            Aim::Counted { target, .. } | Aim::Labelled { target } => Some(target),
            Aim::Relocated { .. } => None,
        }
    }

    /// The code whose size may matter to it.
    pub(super) fn stretch(&self, program: &Program) -> Range<Place> {
        let [source, item] = [self.source, self.item].map(|item| program.items()[item].place);
        // What is inserted above the operand's own line moves the operand.
        let with_item = Place { offset: item.offset + 1, ..item };
        match self.aim {
            Aim::Counted { from, target } => from.min(target)..from.max(target),
            Aim::Labelled { target } => source.min(item).min(target)..with_item.max(source).max(target),
            Aim::Relocated { .. } => {
                Place { offset: source.offset + 1, ..source }.min(with_item)..with_item.max(source)
            }
        }
    }
}
