//! Sends each statement to the code that runs it.

use amdgcn_syntax::{Cursor, LexState, lex_line};

use super::context::Pass;
use super::statement::{DirectiveError, DirectiveResult, Statement};
use crate::directive::{self, Binding, Directive};
use crate::finding::Finding;
use crate::statements::StatementKind;
use crate::{NameId, Origin, codes};

impl Pass<'_> {
    #[inline]
    pub(super) fn run_line(&mut self, mut origin: Origin) {
        if self.state.includes.has_preprocessor_names() {
            self.state.is_muted = self.mentions_preprocessor_name(origin);
        }
        if self.setup.listing.is_some_and(|listing| self.listing_line(listing, origin)) {
            return;
        }
        loop {
            match self.caches.interner.tables.kind(origin.statement) {
                StatementKind::Directive(
                    _,
                    directive @ (Directive::If(_) | Directive::ElseIf | Directive::Else | Directive::EndIf),
                ) => {
                    self.state.is_program = true;
                    self.parse(origin, |pass, statement| pass.conditional(directive, statement));
                }
                StatementKind::Preprocessor => self.residue(origin),
                _ if self.state.conditions.is_skipping => {}
                StatementKind::Empty => {}
                StatementKind::Label { name, rest } => {
                    self.label(name, origin);
                    origin = Origin { statement: rest, moment: self.output.symbols.moment(), ..origin };
                    continue;
                }
                StatementKind::Word(name) | StatementKind::Directive(name, _) if self.state.macros.is_defined(name) => {
                    self.parse(origin, |pass, statement| pass.call_macro(name, statement));
                }
                StatementKind::Word(_) => self.instruction(origin),
                StatementKind::Assignment(name) => {
                    self.parse(origin, |pass, statement| pass.assignment(name, statement))
                }
                StatementKind::Directive(name, directive) => {
                    self.state.is_program = true;
                    if !self.plain_directive(directive, origin) {
                        self.parse(origin, |pass, statement| pass.directive(name, directive, statement));
                    }
                }
                StatementKind::Malformed => {
                    self.gap(origin);
                    let message = "expected an instruction, a directive, a label or an assignment";
                    self.report(Finding::new(codes::INVALID_DIRECTIVE, origin.whole(), message));
                }
            }
            return;
        }
    }

    /// Runs a directive whose arguments need no reading, and says whether it was one.
    fn plain_directive(&mut self, directive: Directive, origin: Origin) -> bool {
        match directive {
            Directive::SetTo { symbol, value } => return self.set_quickly(symbol, value.into(), origin),
            Directive::Export(name) => return self.bind(name, Binding::Global).is_ok(),
            Directive::LocationIn(file) => return self.may_be_debug_file(file),
            Directive::Function(name) => self.output.functions.push(name),
            Directive::Word(word) => self.emit_words(&word.to_le_bytes(), origin),
            Directive::Ignored => {}
            _ => return false,
        }
        true
    }

    /// Hands the statement to `handle` with the cursor past its first token, and reports an error.
    fn parse(&mut self, origin: Origin, handle: impl FnOnce(&mut Self, &mut Statement) -> DirectiveResult) {
        let text = self.caches.interner.tables.text(origin.statement).clone();
        let mut tokens = std::mem::take(&mut self.tokens);
        tokens.clear();
        lex_line(&text, LexState::Code, &mut tokens);
        self.state.inputs.charge_statement(text.len(), tokens.len());
        let mut statement =
            Statement { origin, text: &text, cursor: Cursor::new(&text, &tokens), head: tokens[0].span };
        statement.cursor.advance();
        if let Err(DirectiveError { code, span, message }) = handle(self, &mut statement) {
            self.report(Finding::new(code, origin.at(span), message));
        }
        self.tokens = tokens;
    }

    fn directive(&mut self, name: NameId, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        use Directive::*;
        match directive {
            If(_) | ElseIf | Else | EndIf => self.conditional(directive, statement),
            Macro => self.define_macro(statement),
            EndMacro | ExitMacro => self.exit_macro(statement),
            PurgeMacro => self.purge_macro(statement),
            AltMacro(is_on) => {
                self.state.macros.is_alternate = is_on;
                self.output.alternate_switches.push((statement.origin, is_on));
                statement.end()
            }
            MacrosOn(is_on) => {
                self.state.macros.is_off = !is_on;
                statement.end()
            }
            Repeat | ForEach | ForEachCharacter => self.repeat(directive, statement),
            EndRepeat if !self.state.inputs.is_in_file() => self.exit_macro(statement),
            EndRepeat | EndBlock(_) => Err(DirectiveError::new(
                codes::UNBALANCED_BLOCK,
                statement.head,
                format!("`{}` has nothing to close", statement.name()),
            )),
            Include => self.include(statement),
            End => self.end_of_assembly(statement),
            Error | Warning => self.user_message(directive, statement),
            Set | SetOnce | SetTo { .. } => self.set(directive, statement),
            Common | LocalDataShare => self.common(directive, statement),
            Attribute { binding } => self.attribute(binding, statement),
            Export(_) => self.attribute(Some(Binding::Global), statement),
            Annotation(annotation) => self.annotation(annotation, statement),
            LocationIn(_) => self.annotation(directive::Annotation::Location, statement),
            Word(_) => self.data(Integers(4), statement),
            Type => self.symbol_type(statement),
            Size => self.symbol_size(statement),
            Integers(_)
            | Reals(_)
            | Strings { .. }
            | Leb128 { .. }
            | Fill
            | Space
            | Origin
            | Align { .. }
            | IncludeBytes
            | Copies { .. }
            | RealCopies { .. }
            | Reserve { .. }
            | Base64 => self.data(directive, statement),
            NamedSection | Section | PushSection | PopSection | PreviousSection | Subsection => {
                self.section(directive, statement)
            }
            Target => self.target_directive(statement),
            Block(kind) => self.block(kind, statement),
            Ignored | Function(_) => Ok(()),
            Unknown => self.unknown_directive(name, statement),
        }
    }
}
