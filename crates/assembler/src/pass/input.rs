//! Reads lines from the stack of inputs. A body's lines are substituted one at a time as they are read, so no expansion
//! is ever held whole.

use std::sync::Arc;

use super::context::Pass;
use super::state::{Input, Inputs, Substitution};
use crate::directive::Directive;
use crate::finding::Finding;
use crate::limits::{EXPANDED_BYTES, EXPANDED_INSTRUCTIONS, EXPANDED_LINE_BYTES, EXPANDED_LINES, NESTING};
use crate::lines::{Body, InternedLine, LineFlags};
use crate::statements::{StatementKind, tokens_of};
use crate::{Frame, FrameId, FrameKind, Origin, StatementId, codes};

/// After the limit on expansion is reached, what is left for the rest of the file: a share of the limit.
const RESERVE_SHARE: u64 = 20;
impl Pass<'_> {
    pub(super) fn open(
        &mut self,
        kind: FrameKind,
        body: Body,
        caller: Option<Origin>,
        substitution: Option<Substitution>,
        is_doubtful: bool,
    ) {
        if let Some(caller) = caller.filter(|_| self.state.inputs.stack.len() > NESTING) {
            let name = self.caches.interner.tables.text(caller.statement).split([' ', '\t']).next().unwrap_or("");
            let message =
                format!("`{name}` nests macros, repeats and includes more than {NESTING} deep; does it ever stop?");
            self.report_always(Finding::new(codes::LIMIT_EXCEEDED, caller.whole(), message));
            return self.abandon_expansion(caller, kind == FrameKind::File);
        }
        let frame = FrameId(self.output.frames.len() as u32);
        self.output.frames.push(Frame { kind, file: body.file, caller });
        let call_line = caller.filter(|_| kind != FrameKind::Repeat).map(|caller| caller.line);
        let anchor_line = self.state.inputs.anchor_line().or(call_line);
        self.state.conditions.doubt += u32::from(is_doubtful);
        let outer_conditions = self.state.conditions.open.len();
        self.state.inputs.stack.push(Input {
            body,
            position: 0,
            frame,
            kind,
            substitution,
            outer_conditions,
            is_doubtful,
            lacks_only_count: false,
            anchor_line,
        });
    }

    /// Leaves inputs until `depth` are left, with the conditions that they opened.
    pub(super) fn unwind_to(&mut self, depth: usize) {
        if let Some(input) = self.state.inputs.stack.get(depth) {
            self.state.conditions.close_to(input.outer_conditions);
        }
        while self.state.inputs.stack.len() > depth {
            self.close_input();
        }
    }

    fn close_input(&mut self) {
        self.state.conditions.doubt -= self.state.inputs.stack.pop().map_or(0, |input| u32::from(input.is_doubtful));
    }

    /// Goes on after the outermost macro or repeat, or with `leave_includes` in the main file.
    fn abandon_expansion(&mut self, origin: Origin, leave_includes: bool) {
        let outermost = self.state.inputs.stack.iter().position(|input| input.kind != FrameKind::File);
        self.unwind_to(outermost.filter(|_| !leave_includes).unwrap_or(1));
        self.state.has_unseen_macros |= leave_includes;
        self.assume_unseen_definitions();
        self.gap(origin);
    }

    fn stop_at_limit(&mut self) {
        let inputs = &mut self.state.inputs;
        let message = if std::mem::take(&mut inputs.has_overlong_line) {
            format!("substitution makes a line of more than {} MiB", EXPANDED_LINE_BYTES >> 20)
        } else {
            let message = if inputs.spent_lines > EXPANDED_LINES {
                format!("macros, repeats and includes expand to more than {EXPANDED_LINES} lines")
            } else if inputs.spent_bytes > EXPANDED_BYTES {
                format!("macros and repeats expand to more than {} MiB of text", EXPANDED_BYTES >> 20)
            } else {
                format!("macros and repeats make more than {EXPANDED_INSTRUCTIONS} different instructions")
            };

            if std::mem::replace(&mut inputs.is_on_reserve, true) {
                String::new()
            } else {
                inputs.spent_lines = EXPANDED_LINES - EXPANDED_LINES / RESERVE_SHARE;
                inputs.spent_instructions = EXPANDED_INSTRUCTIONS - EXPANDED_INSTRUCTIONS / RESERVE_SHARE;
                inputs.spent_bytes = EXPANDED_BYTES - EXPANDED_BYTES / RESERVE_SHARE;
                message
            }
        };
        let outermost = inputs.stack.iter().find(|input| input.kind != FrameKind::File).or(inputs.stack.get(1));
        let Some(input) = outermost else { return };
        let leave_includes = input.kind == FrameKind::File || inputs.is_spent();
        let Some(caller) = self.output.frames[input.frame.0 as usize].caller else { return };
        if !message.is_empty() {
            self.report_always(Finding::new(codes::LIMIT_EXCEEDED, caller.whole(), message));
        }
        self.abandon_expansion(caller, leave_includes);
    }

    /// The next line of the current input after substitution, or `None` at its end.
    #[inline]
    pub(super) fn read_line(&mut self) -> Option<(InternedLine, Origin)> {
        let is_nested = self.state.inputs.stack.len() > 1;
        let input = self.state.inputs.stack.last_mut()?;
        let mut line = *input.body.lines.get(input.position)?;
        let (frame, number) = (input.frame, input.body.first_line + input.position as u32);
        input.position += 1;
        if is_nested {
            line = self.substitute(line);
        }
        Some((line, Origin { frame, line: number, statement: line.statement, moment: self.output.symbols.moment() }))
    }

    fn substitute(&mut self, line: InternedLine) -> InternedLine {
        let is_spent = self.state.inputs.is_spent();
        let Inputs { stack, spent_lines, spent_bytes, has_overlong_line, text, .. } = &mut self.state.inputs;
        *spent_lines += 1;
        text.clear();
        let substitution = stack.last().and_then(|input| input.substitution.as_ref());
        let Some(substitution) = substitution.filter(|substitution| substitution.may_change(line)) else { return line };
        let tables = &self.caches.interner.tables;
        let may_end_skipping = || match tables.kind(line.statement) {
            StatementKind::Directive(_, directive) => matches!(directive, Directive::ElseIf | Directive::Unknown),
            kind => kind == StatementKind::Malformed,
        };
        if is_spent || self.state.conditions.is_skipping && !may_end_skipping() {
            return line;
        }
        let source = tables.text(line.statement);
        let replaced = substitution.apply(source, text);
        let is_in_macro = stack.last().is_some_and(|input| input.kind != FrameKind::Repeat);
        self.observations.substituted_bare_parameter |= replaced.bare_name;
        self.output.checkpoints.reads_call_count |= replaced.all_calls;
        self.output.checkpoints.depends_on_position |= replaced.own_calls && is_in_macro;
        *spent_bytes += text.len().max(source.len()) as u64;
        if text.len() > EXPANDED_LINE_BYTES {
            *has_overlong_line = true;
            text.clear();
        }
        if **source == *text { line } else { line.rewritten(text, self.caches.interner) }
    }

    #[inline]
    pub(super) fn next_statement(&mut self) -> Option<Origin> {
        loop {
            if self.state.inputs.stack.len() > 1 && self.state.inputs.is_spent() {
                self.stop_at_limit();
            }
            match self.read_line() {
                Some((line, origin)) if line.has(LineFlags::ENDS_IN_COMMENT) => {
                    return Some(self.join_across_comment(origin));
                }
                Some((line, _)) if line.statement == StatementId::EMPTY => {}
                Some((_, origin)) => return Some(origin),
                None if self.state.inputs.stack.is_empty() => return None,
                None => self.end_of_input(),
            }
        }
    }

    /// A block comment does not end a statement: what follows its last line belongs to what stands before its first.
    fn join_across_comment(&mut self, first: Origin) -> Origin {
        let mut parts = vec![first];
        loop {
            let Some((line, origin)) = self.read_line() else {
                self.assume_unseen_definitions();
                self.report(Finding::new(codes::UNBALANCED_BLOCK, first.whole(), "this `/*` has no `*/`"));
                break;
            };
            if line.statement != StatementId::EMPTY {
                parts.push(origin);
            }
            if !line.has(LineFlags::ENDS_IN_COMMENT) {
                break;
            }
        }
        parts.retain(|part| part.statement != StatementId::EMPTY);
        let [start, _, ..] = parts[..] else { return parts.pop().unwrap_or(first) };
        let texts: Vec<&str> = parts.iter().map(|part| &**self.caches.interner.tables.text(part.statement)).collect();
        let joined = texts.join(" ");
        Origin { statement: self.caches.interner.statement(&joined, || joined.as_str().into()), ..start }
    }

    fn end_of_input(&mut self) {
        let Some(input) = self.state.inputs.stack.last_mut() else { return };
        let (outer_conditions, is_file) = (input.outer_conditions, input.kind == FrameKind::File);
        if input.substitution.as_mut().is_some_and(Substitution::next_round) {
            input.position = 0;
        } else {
            self.close_input();
        }
        if self.state.inputs.stack.is_empty() || self.state.conditions.is_skipping && !is_file {
            self.report_open_conditions(outer_conditions);
        }
        if !self.state.inputs.stack.is_empty() {
            self.take_checkpoint();
        }
    }

    /// The lines up to the directive that closes `opening`. If there is none, it reports that and takes all lines.
    pub(super) fn read_body(
        &mut self,
        opening: Origin,
        closing_name: &str,
        depth_change: fn(Directive) -> i32,
    ) -> Option<Body> {
        let input = self.state.inputs.stack.last()?;
        let (file, first_line) = (input.body.file, input.body.first_line + input.position as u32);
        let mut lines = Vec::new();
        let mut depth = 1;
        while let Some((line, origin)) = self.read_line() {
            if let StatementKind::Directive(_, directive) = self.caches.interner.tables.kind(line.statement) {
                depth += depth_change(directive);
            }
            if depth == 0 {
                if let [name, first, .., last] | [name, first @ last] =
                    tokens_of(self.caches.interner.tables.text(line.statement))[..]
                {
                    let name = name.span.text(self.caches.interner.tables.text(line.statement));
                    let message = format!("`{name}` takes nothing more");
                    self.report(Finding::new(codes::INVALID_DIRECTIVE, origin.at(first.span.to(last.span)), message));
                }
                return Some(Body { lines: Arc::new(lines), file, first_line });
            }
            lines.push(line);
        }
        self.report(Finding::new(
            codes::UNBALANCED_BLOCK,
            opening.whole(),
            format!("this block has no `{closing_name}`"),
        ));
        self.assume_unseen_definitions();
        None
    }
}
