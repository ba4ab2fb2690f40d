//! Directives for the linker and the debugger: `.file`, `.loc`, `.cfi_*`, `.reloc` and the like.

use amdgcn_syntax::{TokenKind, parse_integer};

use super::context::Pass;
use super::names::check;
use super::statement::{DirectiveError, DirectiveResult, Statement};
use crate::codes;
use crate::directive::Annotation;
use crate::finding::Finding;

/// A number that is written out, if one comes next.
fn plain_number(statement: &mut Statement) -> Option<i64> {
    let span = statement.cursor.peek().span;
    statement.cursor.eat(TokenKind::Integer).then(|| parse_integer(span.text(statement.text)).unwrap_or(0))
}

impl Pass<'_> {
    pub(super) fn annotation(&mut self, annotation: Annotation, statement: &mut Statement) -> DirectiveResult {
        let is_stateful = matches!(annotation, Annotation::File | Annotation::FrameStart | Annotation::FrameEnd);
        self.state.debug.is_doubtful |= is_stateful && !self.state.is_certain();
        match annotation {
            Annotation::Nothing => {}
            Annotation::Name => _ = statement.symbol()?,
            Annotation::Text => _ = statement.quoted()?,
            Annotation::LineNumber => _ = plain_number(statement),
            Annotation::SymbolVersion => {
                statement.symbol()?;
                statement.comma()?;
                let has_version = statement.rest().text(statement.text).contains('@');
                return if has_version { Ok(()) } else { Err(statement.expected("a name such as `name@version`")) };
            }
            Annotation::CallGraph => {
                for _ in 0..2 {
                    statement.symbol()?;
                    statement.comma()?;
                }
                plain_number(statement).ok_or_else(|| statement.expected("a count"))?;
            }
            Annotation::Relocation => self.relocation(statement)?,
            Annotation::File => self.debug_file(statement)?,
            Annotation::Location => self.location(statement)?,
            Annotation::FrameStart | Annotation::FrameEnd | Annotation::InFrame => {
                return self.frame(annotation, statement);
            }
        }
        statement.end()
    }

    fn relocation(&mut self, statement: &mut Statement) -> DirectiveResult {
        check(&self.evaluate(statement))?;
        statement.comma()?;
        let is_relocation = |name: &str| name.starts_with("R_AMDGPU_") || name.starts_with("BFD_RELOC_");
        if !statement.cursor.identifier().is_some_and(is_relocation) {
            return Err(statement.expected("a relocation such as `R_AMDGPU_ABS32`"));
        }
        statement.cursor.advance();
        if statement.cursor.eat(TokenKind::Comma) { check(&self.evaluate(statement)) } else { Ok(()) }
    }

    fn debug_file(&mut self, statement: &mut Statement) -> DirectiveResult {
        let span = statement.cursor.peek().span;
        let Some(number) = plain_number(statement) else { return statement.string().map(drop) };
        let earlier = self.state.debug.files.insert(number as u32, statement.origin);
        statement.string()?;
        statement.cursor.eat(TokenKind::String);
        while let Some(key @ ("md5" | "source")) = statement.cursor.identifier() {
            statement.cursor.advance();
            if key == "source" {
                statement.string()?;
            } else if plain_number(statement).is_none() {
                return Err(statement.expected("a checksum"));
            }
        }
        if let Some(earlier) = earlier.filter(|_| number > 0 && !self.state.debug.is_doubtful) {
            let message = format!("the file number {number} is already given");
            let finding = Finding::new(codes::REDEFINITION, statement.origin.at(span), message);
            self.report(finding.related(earlier.whole(), "given here"));
        }
        Ok(())
    }

    /// Whether `.loc` may name this file.
    pub(super) fn may_be_debug_file(&self, number: u32) -> bool {
        self.state.debug.files.contains_key(&number) || self.is_debug_state_unseen()
    }

    fn is_debug_state_unseen(&self) -> bool {
        self.state.debug.is_doubtful || self.state.has_unseen_macros
    }

    fn location(&mut self, statement: &mut Statement) -> DirectiveResult {
        let span = statement.cursor.peek().span;
        let file = plain_number(statement).ok_or_else(|| statement.expected("a file's number"))?;
        if !self.may_be_debug_file(file as u32) {
            // Every later `.loc` would draw the same error, so only the first is reported.
            self.state.debug.is_doubtful = true;
            return Err(DirectiveError::invalid(span, format!("no `.file {file} \"name\"` above gives this number")));
        }
        _ = plain_number(statement).and_then(|_line| plain_number(statement));
        while !statement.cursor.at_end() {
            let most = match statement.cursor.identifier() {
                Some("basic_block" | "prologue_end" | "epilogue_begin") => None,
                Some("is_stmt") => Some(1),
                Some("isa" | "discriminator") => Some(i64::MAX),
                _ => return Err(statement.expected("a word such as `prologue_end` or `is_stmt`")),
            };
            statement.cursor.advance();
            if let Some(most) = most {
                self.number_where(
                    statement,
                    |value| (0..=most).contains(&value),
                    || format!("a number from 0 to {most}"),
                )?;
            }
        }
        Ok(())
    }

    fn frame(&mut self, annotation: Annotation, statement: &mut Statement) -> DirectiveResult {
        let frame = &mut self.state.debug.open_frame;
        let was_open = match annotation {
            Annotation::FrameStart => frame.replace(statement.origin),
            Annotation::FrameEnd => frame.take(),
            _ => *frame,
        };
        let complaint = match (annotation, was_open) {
            _ if self.is_debug_state_unseen() => return Ok(()),
            (Annotation::FrameStart, Some(_)) => "comes before the last one's `.cfi_endproc`",
            (Annotation::FrameStart, None) | (_, Some(_)) => return Ok(()),
            (_, None) => "has no `.cfi_startproc` before it",
        };
        Err(DirectiveError::new(codes::UNBALANCED_BLOCK, statement.head, format!("`{}` {complaint}", statement.name())))
    }

    /// Checks what can only be judged at the end of the file.
    pub(super) fn check_debug_information(&mut self) {
        if self.is_debug_state_unseen() {
            return;
        }
        let debug = std::mem::take(&mut self.state.debug);
        if let Some(start) = debug.open_frame {
            self.report_late(Finding::new(codes::UNBALANCED_BLOCK, start.whole(), "this frame has no `.cfi_endproc`"));
        }
        if let Some((lacking, (_, next))) = (1..).zip(debug.files.range(1..)).find(|(due, (number, _))| due != *number)
        {
            let message = format!("files must be numbered without holes, and no `.file` gives {lacking}");
            self.report_late(Finding::new(codes::INVALID_DIRECTIVE, next.whole(), message));
        }
    }
}
