//! Directives that emit bytes.

use amdgcn_syntax::{TokenKind, Value, parse_integer, parse_real};

use super::context::Pass;
use super::names::check;
use super::state::{Fixup, FixupKind};
use super::statement::{DirectiveError, DirectiveResult, Statement};
use crate::directive::Directive;
use crate::output::Piece;
use crate::{Item, ItemKind, Origin, Place};

const NO_OPERATION: u64 = amdgcn_isa::hardware::PADDING_WORD as u64;

impl Pass<'_> {
    pub(super) fn data(&mut self, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        let result = match directive {
            Directive::Fill => self.fill(statement),
            Directive::Space => self.space(1, statement),
            Directive::Copies { size } => self.space(size, statement),
            Directive::Origin => self.move_forward(statement),
            Directive::Align { power_of_two, fill_size } => self.align(power_of_two, fill_size, statement),
            Directive::IncludeBytes => self.include_bytes(statement),
            Directive::Opaque => {
                self.gap(statement.origin);
                return Ok(());
            }
            _ => self.list(directive, statement),
        };
        result.and_then(|()| statement.end()).inspect_err(|_| self.gap(statement.origin))
    }

    fn list(&mut self, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        let mut has_more = !statement.cursor.at_end();
        while has_more {
            match directive {
                Directive::Integers(16) => self.emit_bytes(&wide_integer(statement)?.to_le_bytes(), statement.origin),
                Directive::Integers(size) => self.integer(size, statement)?,
                Directive::Reals(4) => self.emit_words(&(real(statement)? as f32).to_le_bytes(), statement.origin),
                Directive::Reals(_) => self.emit_words(&real(statement)?.to_le_bytes(), statement.origin),
                Directive::Leb128 { signed } => match self.size_now(statement)? {
                    Some(number) => self.emit_bytes(&leb128(number, signed), statement.origin),
                    None => self.gap(statement.origin),
                },
                _ => {
                    let mut bytes = statement.string()?.0;
                    bytes.extend((directive == Directive::Strings { terminated: true }).then_some(0));
                    self.emit_bytes(&bytes, statement.origin);
                }
            }
            self.state.inputs.charge_lines(u64::from(!self.state.inputs.is_in_file() && !statement.cursor.at_end()));
            let joins_strings =
                directive == Directive::Strings { terminated: false } && statement.cursor.at(TokenKind::String);
            has_more = statement.cursor.eat(TokenKind::Comma) || joins_strings;
        }
        Ok(())
    }

    fn integer(&mut self, size: u8, statement: &mut Statement) -> DirectiveResult {
        let evaluation = self.evaluate(statement);
        check(&evaluation)?;
        let Value::Number(number) = evaluation.value else {
            self.decode_words();
            let Some(place) = self.advance(size.into(), statement.origin) else { return Ok(()) };
            self.note_item(
                if evaluation.value == Value::Unknown { ItemKind::Gap } else { ItemKind::Data },
                place,
                statement.origin,
            );
            self.state.fixups.push(Fixup {
                kind: FixupKind::Data(size),
                origin: statement.origin,
                span: evaluation.span,
                place,
                item: None,
                plain: None,
            });
            return Ok(());
        };
        let bits = 8 * u32::from(size);
        if bits < 64 && !(-1 << (bits - 1)..1 << bits).contains(&number) {
            return Err(DirectiveError::invalid(
                evaluation.span,
                format!("{number} does not fit in the {bits} bits of `{}`", statement.name()),
            ));
        }
        self.emit_words(&number.to_le_bytes()[..size.into()], statement.origin);
        Ok(())
    }

    /// Emits bytes that are decoded as instructions if they are whole words in code.
    pub(super) fn emit_words(&mut self, bytes: &[u8], origin: Origin) {
        let (words @ [_, ..], []) = bytes.as_chunks::<4>() else { return self.emit_bytes(bytes, origin) };
        if self.store(bytes, origin).is_some() && self.state.layout.is_executable {
            for word in words.iter().copied().map(u32::from_le_bytes) {
                self.state.inputs.charge_word(word);
                self.state.layout.words.push((word, origin));
            }
        }
    }

    pub(super) fn emit_bytes(&mut self, bytes: &[u8], origin: Origin) {
        self.decode_words();
        if let Some(place) = self.store(bytes, origin).filter(|_| !bytes.is_empty()) {
            self.note_item(ItemKind::Data, place, origin);
        }
    }

    fn store(&mut self, bytes: &[u8], origin: Origin) -> Option<Place> {
        let place = self.advance(bytes.len() as u64, origin)?;
        let contents = &mut self.output.contents;
        let start = contents.data.len();
        contents.data.extend_from_slice(bytes);
        match contents.pieces.last_mut() {
            Some((last, Piece::Data(range)))
                if *last == Place { offset: place.offset.wrapping_sub(range.len() as u32), ..place } =>
            {
                range.end += bytes.len();
            }
            _ => contents.pieces.push((place, Piece::Data(start..contents.data.len()))),
        }
        Some(place)
    }

    pub(super) fn note_item(&mut self, kind: ItemKind, place: Place, origin: Origin) {
        if self.state.layout.is_executable {
            self.output.items.push(Item { kind, place, origin });
        }
    }

    pub(super) fn emit_nops(&mut self, count: u64, origin: Origin) {
        self.emit_fill(count, 4, NO_OPERATION, origin);
    }

    /// Counts the bytes without holding them.
    fn emit_fill(&mut self, count: u64, size: u8, value: u64, origin: Origin) {
        self.decode_words();
        let bytes = count.saturating_mul(size.into());
        let Some(place) = self.advance(bytes, origin).filter(|_| bytes > 0) else { return };
        let count = count as u32;
        self.output.contents.pieces.push((place, Piece::Fill { count, size, value }));
        self.note_item(
            if (size, value) == (4, NO_OPERATION) { ItemKind::Padding(count) } else { ItemKind::Data },
            place,
            origin,
        );
    }

    /// A number that llvm-mc lets wait for later labels. It is unknown in the first pass, and outside code.
    fn size_now(&mut self, statement: &mut Statement) -> DirectiveResult<Option<i64>> {
        let evaluation = self.evaluate(statement);
        if evaluation.value != Value::Deferred {
            return self.number_of(&evaluation, statement);
        }
        let (origin, span, place) = (statement.origin, evaluation.span, self.state.layout.place);
        if self.state.conditions.doubt > 0 {
            return Ok(None);
        }
        self.state.fixups.push(Fixup { kind: FixupKind::Size, origin, span, place, item: None, plain: None });
        if !self.state.layout.is_executable {
            return Ok(None);
        }
        self.state.waiting_sizes += 1;
        Ok(self.setup.relaxation.sizes.get(self.state.waiting_sizes - 1).copied().flatten())
    }

    pub(super) fn optional_number(&mut self, statement: &mut Statement, default: i64) -> DirectiveResult<Option<i64>> {
        let is_given = statement.cursor.eat(TokenKind::Comma) && !statement.cursor.at(TokenKind::Comma);
        if is_given { self.number(statement) } else { Ok(Some(default)) }
    }

    fn fill(&mut self, statement: &mut Statement) -> DirectiveResult {
        let count = self.size_now(statement)?;
        let size = self.optional_number(statement, 1)?;
        // Beyond four bytes, llvm-mc fills with zeros.
        let value = self.optional_number(statement, 0)?.unwrap_or(0) as u32;
        match count.zip(size) {
            Some((count, size)) => {
                self.emit_fill(count.max(0) as u64, size.clamp(0, 8) as u8, value.into(), statement.origin)
            }
            None => self.gap(statement.origin),
        }
        Ok(())
    }

    fn space(&mut self, size: u8, statement: &mut Statement) -> DirectiveResult {
        let span = statement.rest();
        let count = self.size_now(statement)?;
        let value = self.optional_number(statement, 0)?.unwrap_or(0);
        match count {
            Some(count @ ..0) => {
                return Err(DirectiveError::invalid(
                    span,
                    format!("`{}` cannot leave {count} bytes", statement.name()),
                ));
            }
            Some(count) => self.emit_fill(count as u64, size, value as u64, statement.origin),
            None => self.gap(statement.origin),
        }
        Ok(())
    }

    /// `.org`, or an assignment to `.`.
    fn move_forward(&mut self, statement: &mut Statement) -> DirectiveResult {
        let evaluation = self.evaluate(statement);
        check(&evaluation)?;
        let value = self.optional_number(statement, 0)?.unwrap_or(0);
        let offset = match evaluation.value {
            Value::Number(offset) if self.is_offset_known() => offset,
            Value::Address { base, offset } if base == self.state.layout.segment => offset,
            _ => {
                self.gap(statement.origin);
                return Ok(());
            }
        };
        let here = i64::from(self.state.layout.place.offset);
        if offset < here {
            return Err(DirectiveError::invalid(
                evaluation.span,
                format!("the location counter cannot go back, from {here} to {offset}"),
            ));
        }
        self.emit_fill((offset - here) as u64, 1, value as u64, statement.origin);
        Ok(())
    }

    fn align(&mut self, power_of_two: bool, fill_size: u8, statement: &mut Statement) -> DirectiveResult {
        if power_of_two && statement.cursor.at_end() {
            return Ok(());
        }
        let alignment = if power_of_two {
            self.number_where(statement, |power| (0..32).contains(&power), || "an exponent from 0 to 31".into())?
                .map(|power| 1 << power)
        } else {
            let is_valid = |bytes: i64| bytes == 0 || u32::try_from(bytes).is_ok_and(u32::is_power_of_two);
            self.number_where(statement, is_valid, || "a power of two".into())?.map(|bytes| bytes.max(1) as u64)
        };
        let has_value = statement.cursor.at(TokenKind::Comma) && statement.cursor.ahead(1).kind != TokenKind::Comma;
        let value = self.optional_number(statement, 0)?.unwrap_or(0);
        let most = self.optional_number(statement, i64::MAX)?;
        let origin = statement.origin;
        let Some((alignment, most)) = alignment.zip(most) else {
            self.gap(origin);
            return Ok(());
        };
        if !self.is_offset_known() {
            // The padding is not known either. Leaving it out keeps every distance an underestimate.
            self.gap(origin);
            return Ok(());
        }
        let offset = u64::from(self.state.layout.place.offset);
        let padding = offset.next_multiple_of(alignment) - offset;
        if padding as i64 > most {
            return Ok(());
        }
        if self.state.layout.is_executable && (!has_value || value == 0) {
            self.emit_fill(padding % 4, 1, 0, origin);
            self.emit_nops(padding / 4, origin);
        } else {
            self.emit_fill(padding % u64::from(fill_size), 1, 0, origin);
            self.emit_fill(
                padding / u64::from(fill_size),
                fill_size,
                value as u64 & (u64::MAX >> (64 - 8 * fill_size)),
                origin,
            );
        }
        Ok(())
    }
}

fn wide_integer(statement: &mut Statement) -> DirectiveResult<u128> {
    let text = statement.cursor.peek().span.text(statement.text);
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let narrow = parse_integer(text).map(|number| u128::from(number as u64));
    let value = narrow.or_else(|| u128::from_str_radix(digits, radix).ok());
    let value = value.ok_or_else(|| statement.expected("an integer of up to 128 bits"))?;
    statement.cursor.advance();
    Ok(value)
}

fn real(statement: &mut Statement) -> DirectiveResult<f64> {
    let is_negative = statement.cursor.eat(TokenKind::Minus);
    statement.cursor.eat(TokenKind::Plus);
    let value =
        parse_real(statement.cursor.peek().span.text(statement.text)).ok_or_else(|| statement.expected("a number"))?;
    statement.cursor.advance();
    // llvm-mc sets every bit of a NaN.
    let value = if value.is_nan() { f64::from_bits(u64::MAX >> 1) } else { value };
    Ok(if is_negative { -value } else { value })
}

fn leb128(mut number: i64, signed: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let low = (number & 0x7f) as u8;
        number = if signed { number >> 7 } else { (number as u64 >> 7) as i64 };
        let is_last = number == if signed && low & 0x40 != 0 { -1 } else { 0 };
        bytes.push(if is_last { low } else { low | 0x80 });
        if is_last {
            return bytes;
        }
    }
}
