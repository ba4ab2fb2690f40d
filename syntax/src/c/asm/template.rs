//! The `%` sequences of a template.

use super::{Asm, HOLE};
use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The span in the template.
    pub span: Span,
    pub kind: PieceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    Text,
    /// `%%`, `%{`, `%|` or `%}`, which stands for its second character.
    Escaped,
    /// `%=`, a number that no other statement has.
    Unique,
    /// `%0`, `%[name]`, or either with a letter after the `%`.
    Operand {
        index: usize,
        modifier: Option<char>,
    },
    /// A number or a name that no operand has.
    NoSuchOperand,
    /// Text that is not known.
    Hole,
}

impl Asm {
    /// The whole template, in order.
    pub fn pieces(&self) -> Vec<Piece> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start < self.template.len() {
            let rest = &self.template[start..];
            let (kind, length) = match rest.find(|character| character == HOLE || character == '%' && self.is_extended)
            {
                None => (PieceKind::Text, rest.len()),
                Some(0) if rest.starts_with(HOLE) => (PieceKind::Hole, 1),
                Some(0) => self.sequence(rest),
                Some(length) => (PieceKind::Text, length),
            };
            pieces.push(Piece { span: Span::new(start, start + length), kind });
            start += length;
        }
        pieces
    }

    /// `text` starts with `%`.
    fn sequence(&self, text: &str) -> (PieceKind, usize) {
        let modifier = match text[1..].chars().next() {
            Some('%' | '{' | '|' | '}') => return (PieceKind::Escaped, 2),
            Some('=') => return (PieceKind::Unique, 2),
            next => next.filter(char::is_ascii_alphabetic),
        };
        let start = 1 + usize::from(modifier.is_some());
        let rest = &text[start..];
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let name = rest.strip_prefix('[').and_then(|rest| {
            let length = rest.find(|character: char| !character.is_alphanumeric() && character != '_')?;
            rest[length..].starts_with(']').then(|| &rest[..length])
        });
        let (index, length) = match name {
            Some(name) => (self.operands.iter().position(|one| one.name.as_deref() == Some(name)), name.len() + 2),
            None if digits > 0 && !rest[digits..].starts_with(HOLE) => (rest[..digits].parse().ok(), digits),
            None => return (PieceKind::Hole, 1),
        };
        let kind = match index.and_then(|index| self.operand_numbered(index)) {
            Some(index) => PieceKind::Operand { index, modifier },
            None if self.is_open || self.has_labels => PieceKind::Hole,
            None => PieceKind::NoSuchOperand,
        };
        (kind, start + length)
    }

    /// Each `+` output is also an input, and has a second number after those of the written inputs.
    fn operand_numbered(&self, number: usize) -> Option<usize> {
        let Some(extra) = number.checked_sub(self.operands.len()) else { return Some(number) };
        let mut both_ways = (0..self.operands.len()).filter(|&index| self.operands[index].constraint.contains('+'));
        both_ways.nth(extra).filter(|_| !self.is_open)
    }
}
