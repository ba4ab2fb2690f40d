//! Reads `hwreg(...)`, `sendmsg(...)` and `gpr_idx(...)`.

use super::{Parsed, Parser};
use crate::operand::system::{GEOMETRY_DONE, HARDWARE_REGISTER_FIELDS, message_operations, takes_stream};
use crate::problem::ProblemKind;
use crate::tables::NameKind;
use crate::vocabulary::Vocabulary;
use amdgcn_syntax::TokenKind;
use std::ops::RangeInclusive;

impl Parser<'_> {
    /// A name of the vocabulary, or else an expression. Says whether it was a name.
    fn name_or_number(
        &mut self,
        vocabulary: Vocabulary,
        what: &'static str,
        range: RangeInclusive<i64>,
    ) -> Parsed<(i64, bool)> {
        let token = self.cursor.peek();
        let name = self.cursor.identifier();
        if let Some((_, value)) = vocabulary.entries(self.target).into_iter().find(|(known, _)| Some(*known) == name) {
            self.cursor.advance();
            return Ok((value, true));
        }
        let unknown_name = ProblemKind::UnknownName(vocabulary).at(token.span);
        // Another target's name is refused even if a symbol has it too.
        let mut reserved = NameKind::HardwareRegister.all().chain(NameKind::Message.all());
        if reserved.any(|named| Some(named.name) == name) {
            return Err(unknown_name);
        }
        match self.ranged(what, range) {
            Err(problem) if problem.kind == ProblemKind::NotAbsolute && problem.span == token.span => Err(unknown_name),
            number => Ok((number?, false)),
        }
    }

    pub(super) fn hardware_register(&mut self) -> Parsed<i64> {
        let mut fields = [0, 0, 32];
        if self.eat_text("{") {
            self.hardware_register_fields(&mut fields)?;
        } else if self.eat_call("hwreg") {
            let [(what, range), rest @ ..] = HARDWARE_REGISTER_FIELDS;
            fields[0] = self.name_or_number(Vocabulary::HardwareRegister, what, range)?.0;
            if !self.cursor.at(TokenKind::RightParen) {
                for (field, (what, range)) in fields[1..].iter_mut().zip(rest) {
                    self.expect(TokenKind::Comma)?;
                    *field = self.ranged(what, range)?;
                }
            }
            self.expect(TokenKind::RightParen)?;
        } else {
            return self.ranged_instead_of("`hwreg(...)` or a number", "the operand", 0..=0xffff);
        }
        Ok(fields[0] | fields[1] << 6 | (fields[2] - 1) << 11)
    }

    /// The rest of `{id: 1, offset: 0, size: 32}`.
    fn hardware_register_fields(&mut self, fields: &mut [i64; 3]) -> Parsed<()> {
        let mut seen = [false; 3];
        while !self.eat_text("}") {
            if seen.contains(&true) {
                self.expect(TokenKind::Comma)?;
            }
            let span = self.cursor.peek().span;
            let index = self.name_in(Vocabulary::HardwareRegisterField)? as usize;
            if std::mem::replace(&mut seen[index], true) {
                return Err(ProblemKind::Repeated.at(span));
            }
            self.expect(TokenKind::Colon)?;
            let (what, range) = HARDWARE_REGISTER_FIELDS[index].clone();
            fields[index] = self.ranged(what, range)?;
        }
        Ok(())
    }

    pub(super) fn message(&mut self) -> Parsed<i64> {
        if !self.eat_call("sendmsg") {
            return self.ranged_instead_of("`sendmsg(...)` or a number", "the operand", 0..=0xffff);
        }
        let start = self.cursor.peek().span;
        let last_id = if self.target.generation() >= 11 { 255 } else { 15 };
        // A message given by its number may have any operation and stream.
        let (message, strict) = self.name_or_number(Vocabulary::Message, "the message's number", 0..=last_id)?;
        let operations = message_operations(message as u8, self.target);
        let (mut operation, mut stream) = (0, 0);
        if self.cursor.eat(TokenKind::Comma) {
            let start = self.cursor.peek().span;
            if strict && operations.is_empty() {
                return Err(ProblemKind::InvalidValue("this message takes no operation").at(start));
            }
            let vocabulary =
                Vocabulary::MessageOperation(if strict || message != 2 { message as u8 } else { GEOMETRY_DONE });
            operation = self.name_or_number(vocabulary, "the operation", 0..=7)?.0;
            if strict && !self.saw_unknown && operations.iter().all(|&(_, value)| value != operation) {
                return Err(ProblemKind::UnknownName(vocabulary).at(self.cursor.span_from(start)));
            }
            if self.cursor.eat(TokenKind::Comma) {
                if strict && !self.saw_unknown && !takes_stream(message as u8, operation, self.target) {
                    return Err(ProblemKind::InvalidValue("this operation takes no stream").at(self.cursor.peek().span));
                }
                stream = self.ranged("the stream", 0..=3)?;
            }
        } else if strict && !operations.is_empty() {
            return Err(ProblemKind::InvalidValue("this message needs an operation after it").at(start));
        }
        self.expect(TokenKind::RightParen)?;
        Ok(message | operation << 4 | stream << 8)
    }

    pub(super) fn index_mode(&mut self) -> Parsed<i64> {
        if !self.eat_call("gpr_idx") {
            return self.ranged_instead_of("`gpr_idx(...)` or a number", "the mode", 0..=15);
        }
        let mut modes = 0;
        while !self.cursor.eat(TokenKind::RightParen) {
            if modes != 0 {
                self.expect(TokenKind::Comma)?;
            }
            let span = self.cursor.peek().span;
            let mode = 1 << self.name_in(Vocabulary::IndexMode)?;
            if modes & mode != 0 {
                return Err(ProblemKind::Repeated.at(span));
            }
            modes |= mode;
        }
        Ok(modes)
    }
}
