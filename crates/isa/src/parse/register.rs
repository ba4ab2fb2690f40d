//! Registers, ranges and lists.

use super::{Item, ItemKind, Items, MOST_ITEMS, Parsed, Parser, Wrapping};
use crate::problem::{ProblemKind, RegisterFault};
use crate::register::special_register;
use crate::{Feature, Half, Register, RegisterFile, Target};
use amdgcn_syntax::{Cursor, Scope, Span, TokenKind};

/// Lists nest no deeper than this, as in `[[v0], v1]`.
const DEEPEST_LIST: u8 = 8;

enum Start {
    Whole(Register),
    Indexed(RegisterFile, i64, Option<Half>),
    /// A prefix that a bracket must follow.
    Prefix(RegisterFile),
}

#[inline]
fn start_of(name: &str) -> Option<Start> {
    let indexed = match name.as_bytes() {
        [b'v', ..] => Some((RegisterFile::Vgpr, &name[1..])),
        [b's', ..] => Some((RegisterFile::Sgpr, &name[1..])),
        [b'a', b'c', b'c', ..] => Some((RegisterFile::Agpr, &name[3..])),
        [b'a', ..] => Some((RegisterFile::Agpr, &name[1..])),
        [b't', b't', b'm', b'p', ..] => Some((RegisterFile::Ttmp, &name[4..])),
        _ => None,
    };
    if let Some((file, rest)) = indexed {
        let (digits, half) = match rest.as_bytes() {
            [] => return Some(Start::Prefix(file)),
            [.., b'.', b'l'] => (&rest[..rest.len() - 2], Some(Half::Low)),
            [.., b'.', b'h'] => (&rest[..rest.len() - 2], Some(Half::High)),
            _ => (rest, None),
        };
        if let Ok(index) = digits.parse::<u32>() {
            return Some(Start::Indexed(file, i64::from(index), half));
        }
    }
    special_register(name).map(Start::Whole)
}

/// True for `v1` and `vcc_lo`, and for `v` and `s`, which start a range when a bracket follows.
pub fn is_register_name(name: &str) -> bool {
    start_of(name).is_some()
}

impl Register {
    /// The known registers among the tokens, whatever else stands there. It serves lines that do not assemble.
    pub fn all_named(cursor: Cursor, target: &Target, scope: &mut dyn Scope) -> Vec<(Register, Span)> {
        let (mut parser, mut named) = (Parser::new(cursor, target, scope), Vec::new());
        while !parser.cursor.at_end() && named.len() < MOST_ITEMS {
            let (start, left) = (parser.cursor.peek().span, parser.cursor.rest().len());
            match parser.register(0) {
                Ok(Some(register)) if register.known => named.push((register, parser.cursor.span_from(start))),
                _ if parser.cursor.rest().len() == left => _ = parser.cursor.advance(),
                _ => {}
            }
        }
        named
    }
}

fn fault<T>(fault: RegisterFault, span: Span) -> Parsed<T> {
    Err(ProblemKind::Register(fault).at(span))
}

impl Parser<'_> {
    pub(super) fn is_register_at(&self, distance: usize) -> bool {
        match self.start_at(distance) {
            Some(Start::Prefix(_)) => self.cursor.ahead(distance + 1).kind == TokenKind::LeftBracket,
            start => start.is_some() || self.cursor.ahead(distance).kind == TokenKind::LeftBracket,
        }
    }

    /// A compiler writes `a0@rel32@lo` for a variable that happens to be called `a0`.
    #[inline]
    fn start_at(&self, distance: usize) -> Option<Start> {
        let (token, next) = (self.cursor.ahead(distance), self.cursor.ahead(distance + 1));
        let is_symbol = next.kind == TokenKind::At && next.span.start == token.span.end;
        (token.kind == TokenKind::Identifier && !is_symbol).then(|| start_of(self.cursor.text_of(token.span)))?
    }

    /// `None`, with nothing passed, if no register starts here.
    pub(crate) fn register(&mut self, depth: u8) -> Parsed<Option<Register>> {
        let start = self.cursor.peek().span;
        let register = match self.start_at(0) {
            Some(Start::Whole(register)) => {
                self.cursor.advance();
                register
            }
            Some(Start::Indexed(file, index, half)) => {
                self.cursor.advance();
                self.range(file, index, index, half, start)?
            }
            Some(Start::Prefix(file)) if self.cursor.ahead(1).kind == TokenKind::LeftBracket => self.bracketed(file)?,
            None if depth < DEEPEST_LIST && self.cursor.eat(TokenKind::LeftBracket) => {
                self.list_of_registers(start, depth)?
            }
            _ => return Ok(None),
        };
        // With the high bits that `s_set_vgpr_msb` supplies, a range may run on past v255.
        let runs_on = register.file == RegisterFile::Vgpr && self.target.has(Feature::Gfx1250Insts);
        if register.known
            && (if runs_on { register.first + 1 } else { register.end() }) > register.file.size(self.target)
        {
            return fault(RegisterFault::Missing(register), self.cursor.span_from(start));
        }
        Ok(Some(register))
    }

    fn bracketed(&mut self, file: RegisterFile) -> Parsed<Register> {
        let start = self.cursor.advance().span;
        self.cursor.advance();
        let first = self.known_number()?;
        let is_range = self.cursor.eat(TokenKind::Colon);
        let last = if is_range { self.known_number()? } else { first };
        self.expect(TokenKind::RightBracket)?;
        let half = match self.cursor.identifier() {
            Some(".l") if first == last => Some(Half::Low),
            Some(".h") if first == last => Some(Half::High),
            _ => None,
        };
        if half.is_some() {
            self.cursor.advance();
        }
        match first.zip(last) {
            Some((first, last)) => self.range(file, first, last, half, self.cursor.span_from(start)),
            None => Ok(Register { file, first: 0, count: u8::from(!is_range), half, known: false }),
        }
    }

    fn range(&self, file: RegisterFile, first: i64, last: i64, half: Option<Half>, span: Span) -> Parsed<Register> {
        if first < 0 || last < first {
            return fault(
                if first < 0 || last < 0 { RegisterFault::NegativeIndex } else { RegisterFault::Reversed },
                span,
            );
        }
        let count = (last - first).saturating_add(1);
        let register =
            Register { file, first: first.min(0x7fff) as u16, count: count.min(255) as u8, half, known: true };
        let exists = match file {
            RegisterFile::Ttmp => matches!(count, 1 | 2 | 4 | 8 | 16),
            RegisterFile::Sgpr => matches!(count, 1..=12 | 16),
            _ => matches!(count, 1..=12 | 16 | 32),
        };
        if !exists {
            return fault(RegisterFault::Size { register, count }, span);
        }
        let alignment = if file.is_vector() { 1 } else { (count as u16).next_power_of_two().min(4) };
        if !register.first.is_multiple_of(alignment) {
            return fault(RegisterFault::Misaligned { register, alignment }, span);
        }
        Ok(register)
    }

    fn list_entry(&mut self, depth: u8) -> Parsed<(Register, Span)> {
        let start = self.cursor.peek().span;
        if let Some(register) = self.register(depth + 1)? {
            return Ok((register, self.cursor.span_from(start)));
        }
        if self.cursor.identifier().is_some_and(|name| self.is_unknown_symbol(name, start)) {
            self.cursor.advance();
            return Ok((Register { known: false, ..Register::new(RegisterFile::Vgpr, 0, 0) }, start));
        }
        Err(ProblemKind::Expected("a register").at(start))
    }

    /// The rest of `[s0, s1]`, which is another way to write `s[0:1]`.
    fn list_of_registers(&mut self, start: Span, depth: u8) -> Parsed<Register> {
        let (mut whole, first_span) = self.list_entry(depth)?;
        let is_single = |register: Register| register.count <= 1 || register.file.prefix().is_none();
        if !is_single(whole) {
            return fault(RegisterFault::BreaksList { expected: Register { count: 1, ..whole } }, first_span);
        }
        while self.cursor.eat(TokenKind::Comma) {
            let (next, span) = self.list_entry(depth)?;
            let expected = Register { first: whole.end(), count: 1, ..whole };
            whole.known &= next.known;
            if whole.known && (next != expected || whole.count == u8::MAX) {
                return fault(RegisterFault::BreaksList { expected }, span);
            }
            whole.count = whole.count.saturating_add(1);
        }
        self.expect(TokenKind::RightBracket)?;
        if !whole.known || whole.file.prefix().is_none() {
            return Ok(whole);
        }
        self.range(whole.file, i64::from(whole.first), i64::from(whole.end()) - 1, None, self.cursor.span_from(start))
    }

    /// An image's addresses, which from gfx10 need not be in a row.
    pub(super) fn address_list(&mut self, items: &mut Items) -> Parsed<()> {
        let plain = |kind, span| Item { kind, wrapping: Wrapping::default(), span };
        let first = items.len();
        let open = self.cursor.advance().span;
        loop {
            let (register, span) = self.list_entry(0)?;
            items.push(plain(ItemKind::Register(register), span));
            if items.len() >= MOST_ITEMS || !self.cursor.eat(TokenKind::Comma) {
                break;
            }
        }
        let close = self.cursor.peek().span;
        self.expect(TokenKind::RightBracket)?;
        if items.len() > first + 1 {
            items.insert(first, plain(ItemKind::ListStart, open));
            items.push(plain(ItemKind::ListEnd, close));
        }
        Ok(())
    }
}
