//! Directives that emit bytes.

use amdgcn_syntax::{Span, TokenKind, Value};

use super::context::Pass;
use super::literals::{base64, leb128, real, wide_integer};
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
            Directive::Space => self.space(statement),
            Directive::Copies { size } | Directive::RealCopies { size } | Directive::Reserve { size } => {
                self.copies(directive, size, statement)
            }
            Directive::Origin => self.move_forward(statement),
            Directive::Align { power_of_two, fill_size } => self.align(power_of_two, fill_size, statement),
            Directive::IncludeBytes => self.include_bytes(statement),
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
                Directive::Reals(size) => {
                    self.emit_words(&real(size, statement)?.to_le_bytes()[..size.into()], statement.origin)
                }
                Directive::Base64 => self.emit_bytes(&base64(statement)?, statement.origin),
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
        self.output.checkpoints.depends_on_position |= size < 4 && evaluation.is_from_layout();
        let Value::Number(number) = evaluation.value else {
            if matches!(evaluation.value, Value::Address { .. }) {
                self.refuse_contents(statement.origin);
            }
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
        check_fit(number, size, evaluation.span, statement)?;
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
        if self.state.layout.is_virtual && bytes.iter().any(|&byte| byte != 0) {
            self.refuse_contents(origin);
        }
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
        if value != 0 {
            self.refuse_contents(origin);
        }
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
        if let Value::Number(number) = evaluation.value {
            return Ok(Some(number));
        } else if evaluation.value != Value::Deferred {
            return self.number_of(&evaluation, statement);
        }
        let (origin, span, place) = (statement.origin, evaluation.span, self.state.layout.place);
        if self.state.conditions.doubt > 0 {
            return Ok(None);
        }
        self.state.fixups.push(Fixup { kind: FixupKind::Size, origin, span, place, item: None, plain: None });
        self.output.symbols.fragment += 1;
        if !self.state.layout.is_executable {
            return Ok(None);
        }
        self.state.waiting_sizes += 1;
        self.output.checkpoints.depends_on_position = true;
        Ok(self.setup.relaxation.sizes.get(self.state.waiting_sizes - 1).copied().flatten())
    }

    /// Reads a comma and a number. Returns `default` if no comma follows.
    fn next_number(&mut self, statement: &mut Statement, default: i64) -> DirectiveResult<Option<i64>> {
        if statement.cursor.eat(TokenKind::Comma) { self.number(statement) } else { Ok(Some(default)) }
    }

    /// Reads a number that may be left out between two commas.
    pub(super) fn optional_number(&mut self, statement: &mut Statement, default: i64) -> DirectiveResult<Option<i64>> {
        let is_given = statement.cursor.eat(TokenKind::Comma) && !statement.cursor.at(TokenKind::Comma);
        if is_given { self.number(statement) } else { Ok(Some(default)) }
    }

    fn fill(&mut self, statement: &mut Statement) -> DirectiveResult {
        let count = self.size_now(statement)?;
        let size = self.next_number(statement, 1)?;
        // Beyond four bytes, llvm-mc fills with zeros.
        let value = self.next_number(statement, 0)?.unwrap_or(0) as u32;
        match count.zip(size) {
            Some((count, size)) => {
                self.emit_fill(count.max(0) as u64, size.clamp(0, 8) as u8, value.into(), statement.origin)
            }
            None => self.gap(statement.origin),
        }
        Ok(())
    }

    fn space(&mut self, statement: &mut Statement) -> DirectiveResult {
        let span = statement.rest();
        let read_address = std::mem::take(&mut self.observations.reads_address);
        let count = self.size_now(statement)?;
        self.output.checkpoints.depends_on_position |= self.observations.reads_address;
        self.observations.reads_address |= read_address;
        let value = self.next_number(statement, 0)?.unwrap_or(0);
        match count {
            Some(count @ ..0) => {
                return Err(DirectiveError::invalid(
                    span,
                    format!("`{}` cannot leave {count} bytes", statement.name()),
                ));
            }
            Some(count) => self.emit_fill(count as u64, 1, value as u64 & 0xff, statement.origin),
            None => self.gap(statement.origin),
        }
        Ok(())
    }

    /// `.dcb` and `.ds`. llvm-mc passes over a negative count.
    fn copies(&mut self, directive: Directive, size: u8, statement: &mut Statement) -> DirectiveResult {
        let Some(count) = self.number(statement)?.map(|count| count.max(0) as u64) else {
            self.gap(statement.origin);
            statement.skip_rest();
            return Ok(());
        };
        let value = match directive {
            Directive::Reserve { .. } => {
                self.emit_fill(count.saturating_mul(size.into()), 1, 0, statement.origin);
                return Ok(());
            }
            _ if count == 0 && statement.cursor.at_end() => 0,
            Directive::RealCopies { .. } => statement.comma().and_then(|()| real(size, statement))?,
            _ => {
                statement.comma()?;
                let evaluation = self.evaluate(statement);
                check(&evaluation)?;
                // An address is left to the linker.
                let number = if let Value::Number(number) = evaluation.value { number } else { 0 };
                check_fit(number, size, evaluation.span, statement)?;
                number as u64
            }
        };
        self.emit_fill(count, size, value, statement.origin);
        Ok(())
    }

    /// `.org`, or an assignment to `.`.
    fn move_forward(&mut self, statement: &mut Statement) -> DirectiveResult {
        let evaluation = self.evaluate(statement);
        check(&evaluation)?;
        self.output.symbols.fragment += 1;
        self.output.checkpoints.depends_on_position = true;
        let value = self.next_number(statement, 0)?.unwrap_or(0);
        let offset = match evaluation.value {
            Value::Number(offset) if self.is_offset_known() => offset,
            Value::Address { base, offset } if base == self.state.layout.segment => offset,
            value => {
                if value == Value::Deferred && self.state.is_certain() {
                    let (origin, span, place) = (statement.origin, evaluation.span, self.state.layout.place);
                    self.state.fixups.push(Fixup {
                        kind: FixupKind::Origin,
                        origin,
                        span,
                        place,
                        item: None,
                        plain: None,
                    });
                }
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
        if power_of_two && fill_size == 1 && statement.cursor.at_end() {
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
        let most = match statement.cursor.eat(TokenKind::Comma) {
            true => self.number_where(statement, |most| most > 0, || "a limit of at least 1 byte".into())?,
            false => Some(i64::MAX),
        };
        self.output.symbols.fragment += 1;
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
        if self.state.layout.is_virtual {
            self.emit_fill(padding, 1, 0, origin);
        } else if self.state.layout.is_executable && !has_value {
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

fn check_fit(number: i64, size: u8, span: Span, statement: &Statement) -> DirectiveResult {
    let bits = 8 * u32::from(size);
    if bits < 64 && !(-1 << (bits - 1)..1 << bits).contains(&number) {
        return Err(DirectiveError::invalid(
            span,
            format!("{number} does not fit in the {bits} bits of `{}`", statement.name()),
        ));
    }
    Ok(())
}
