//! The stack of texts being read: the main file, includes, and the bodies of macros and repeats. A body's lines are
//! substituted one at a time as they are read, so no expansion is ever held whole.

use std::sync::Arc;

use super::Pass;
use super::substitution::Substitution;
use crate::directive::Directive;
use crate::finding::Finding;
use crate::limits::{EXPANDED_BYTES, EXPANDED_INSTRUCTIONS, EXPANDED_LINE_BYTES, EXPANDED_LINES, NESTING};
use crate::lines::Line;
use crate::statements::Kind;
use crate::{FileId, Frame, FrameId, FrameKind, Origin, StatementId, codes};

/// After the limit on expansion is reached, what is left for the rest of the file: a share of the limit.
const RESERVE_SHARE: u64 = 20;
/// A directive or a call is read anew each time that it is run, so a long one counts as several lines.
const TOKENS_PER_LINE: u64 = 16;

/// Consecutive lines of one file.
#[derive(Clone, Debug)]
pub(super) struct Body {
    pub(super) lines: Arc<Vec<Line>>,
    pub(super) file: FileId,
    pub(super) first_line: u32,
}

pub(super) struct Input {
    body: Body,
    position: usize,
    frame: FrameId,
    pub(super) kind: FrameKind,
    substitution: Option<Substitution>,
    /// How many conditions were open when it began.
    pub(super) outer_conditions: usize,
    /// It adds one to the pass's doubt.
    pub(super) is_doubtful: bool,
    /// Nothing is in doubt but how often it runs.
    pub(super) lacks_only_count: bool,
    /// The line of the main file with the outermost macro call or include that leads here.
    anchor_line: Option<u32>,
}

#[derive(Default)]
pub(super) struct Inputs {
    pub(super) stack: Vec<Input>,
    spent_lines: u64,
    spent_bytes: u64,
    spent_instructions: u64,
    /// A bit for each outcome of the memo that has been counted.
    counted: Vec<u64>,
    counted_words: rustc_hash::FxHashSet<u32>,
    is_on_reserve: bool,
    has_overlong_line: bool,
    text: String,
}

impl Inputs {
    pub(super) fn anchor_line(&self) -> Option<u32> {
        self.stack.last().and_then(|input| input.anchor_line)
    }

    /// Counts text that is lexed, unless substitution has counted it already.
    pub(super) fn charge_bytes(&mut self, bytes: usize) {
        if self.stack.len() > 1 && self.text.is_empty() {
            self.spent_bytes += bytes as u64;
        }
    }

    pub(super) fn charge_statement(&mut self, bytes: usize, tokens: usize) {
        self.charge_bytes(bytes);
        if self.stack.len() > 1 {
            self.spent_lines += tokens as u64 / TOKENS_PER_LINE;
        }
    }

    /// Counts an outcome the first time that an expansion makes it, whether or not the memo had it already.
    pub(super) fn charge_instruction(&mut self, key: usize, bytes: usize, reads: u32) {
        if !self.is_in_file() {
            self.counted.resize(self.counted.len().max(key / 64 + 1), 0);
            let is_new = self.counted[key / 64] >> (key % 64) & 1 == 0;
            self.counted[key / 64] |= 1 << (key % 64);
            self.spent_instructions += u64::from(is_new);
            self.charge_bytes(if is_new { bytes } else { reads as usize });
        }
    }

    /// Counts a data word in code, which is decoded as an instruction.
    pub(super) fn charge_word(&mut self, word: u32) {
        self.spent_instructions += u64::from(!self.is_in_file() && self.counted_words.insert(word));
    }

    pub(super) fn charge_lines(&mut self, lines: u64) {
        self.spent_lines += lines;
    }

    pub(super) fn lines_left(&self) -> u64 {
        EXPANDED_LINES.saturating_sub(self.spent_lines)
    }

    /// Whether the current line stands in a file, outside every macro and repeat.
    pub(super) fn is_in_file(&self) -> bool {
        self.stack.last().is_some_and(|input| input.kind == FrameKind::File)
    }

    pub(super) fn is_reading(&self, file: FileId) -> bool {
        self.stack.iter().any(|input| input.kind == FrameKind::File && input.body.file == file)
    }

    /// The lines that are left of the current input, if they need no substitution, with the first one's position.
    pub(super) fn plain_lines(&self) -> Option<(&[Line], FrameId, u32)> {
        let input = self.stack.last().filter(|input| input.kind == FrameKind::File)?;
        Some((&input.body.lines[input.position..], input.frame, input.body.first_line + input.position as u32))
    }

    /// Passes lines that were taken from `plain_lines`.
    pub(super) fn pass_over(&mut self, count: usize) {
        self.rewind(self.mark() + count);
        if self.stack.len() > 1 {
            self.spent_lines += count as u64;
        }
    }

    /// How many lines may be read before a limit has to be looked at.
    pub(super) fn allowance(&self) -> usize {
        match self.stack.len() {
            1 => usize::MAX,
            _ if self.is_spent() => 0,
            _ => self.lines_left() as usize,
        }
    }

    pub(super) fn mark(&self) -> usize {
        self.stack.last().map_or(0, |input| input.position)
    }

    /// Goes back to a mark of the current input.
    pub(super) fn rewind(&mut self, mark: usize) {
        if let Some(input) = self.stack.last_mut() {
            input.position = mark;
        }
    }

    fn is_spent(&self) -> bool {
        self.spent_lines > EXPANDED_LINES
            || self.spent_bytes > EXPANDED_BYTES
            || self.spent_instructions > EXPANDED_INSTRUCTIONS
            || self.has_overlong_line
    }
}

impl Pass<'_> {
    pub(super) fn open(
        &mut self,
        kind: FrameKind,
        body: Body,
        caller: Option<Origin>,
        substitution: Option<Substitution>,
        is_doubtful: bool,
    ) {
        if let Some(caller) = caller.filter(|_| self.inputs.stack.len() > NESTING) {
            let name = self.interner.tables.text(caller.statement).split([' ', '\t']).next().unwrap_or("");
            let message =
                format!("`{name}` nests macros, repeats and includes more than {NESTING} deep; does it ever stop?");
            self.report_always(Finding::new(codes::LIMIT_EXCEEDED, caller.whole(), message));
            return self.abandon_expansion(caller, kind == FrameKind::File);
        }
        let frame = FrameId(self.record.frames.len() as u32);
        self.record.frames.push(Frame { kind, file: body.file, caller });
        let call_line = caller.filter(|_| kind != FrameKind::Repeat).map(|caller| caller.line);
        let anchor_line = self.inputs.anchor_line().or(call_line);
        self.doubt += u32::from(is_doubtful);
        let outer_conditions = self.conditions.len();
        self.inputs.stack.push(Input {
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
        if let Some(input) = self.inputs.stack.get(depth) {
            self.close_conditions(input.outer_conditions);
        }
        while self.inputs.stack.len() > depth {
            self.close_input();
        }
    }

    fn close_input(&mut self) {
        self.doubt -= self.inputs.stack.pop().map_or(0, |input| u32::from(input.is_doubtful));
    }

    /// Goes on after the outermost macro or repeat, or with `leave_includes` in the main file.
    fn abandon_expansion(&mut self, origin: Origin, leave_includes: bool) {
        let outermost = self.inputs.stack.iter().position(|input| input.kind != FrameKind::File);
        self.unwind_to(outermost.filter(|_| !leave_includes).unwrap_or(1));
        self.has_unseen_macros |= leave_includes;
        self.lose_sight_of_names();
        self.gap(origin);
    }

    fn stop_at_limit(&mut self) {
        let inputs = &mut self.inputs;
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
        let Some(caller) = self.record.frames[input.frame.0 as usize].caller else { return };
        if !message.is_empty() {
            self.report_always(Finding::new(codes::LIMIT_EXCEEDED, caller.whole(), message));
        }
        self.abandon_expansion(caller, leave_includes);
    }

    /// The next line of the current input after substitution, or `None` at its end.
    #[inline]
    pub(super) fn read_line(&mut self) -> Option<(Line, Origin)> {
        let is_nested = self.inputs.stack.len() > 1;
        let input = self.inputs.stack.last_mut()?;
        let mut line = *input.body.lines.get(input.position)?;
        let (frame, number) = (input.frame, input.body.first_line + input.position as u32);
        input.position += 1;
        if is_nested {
            line = self.substitute(line);
        }
        Some((line, Origin { frame, line: number, statement: line.statement, moment: self.record.symbols.moment() }))
    }

    fn substitute(&mut self, line: Line) -> Line {
        let is_spent = self.inputs.is_spent();
        let Inputs { stack, spent_lines, spent_bytes, has_overlong_line, text, .. } = &mut self.inputs;
        *spent_lines += 1;
        text.clear();
        let substitution = stack.last().and_then(|input| input.substitution.as_ref());
        let Some(substitution) = substitution.filter(|substitution| substitution.may_change(line)) else { return line };
        let tables = &self.interner.tables;
        let may_end_skipping = || match tables.kind(line.statement) {
            Kind::Directive(_, directive) => matches!(directive, Directive::ElseIf | Directive::Unknown),
            kind => kind == Kind::Malformed,
        };
        if is_spent || self.is_skipping && !may_end_skipping() {
            return line;
        }
        let source = tables.text(line.statement);
        self.observations.substituted_bare_parameter |= substitution.apply(source, text);
        *spent_bytes += text.len().max(source.len()) as u64;
        if text.len() > EXPANDED_LINE_BYTES {
            *has_overlong_line = true;
            text.clear();
        }
        if **source == *text { line } else { line.rewritten(text, self.interner) }
    }

    #[inline]
    pub(super) fn next_statement(&mut self) -> Option<Origin> {
        loop {
            if self.inputs.stack.len() > 1 && self.inputs.is_spent() {
                self.stop_at_limit();
            }
            match self.read_line() {
                Some((line, origin)) if line.has(Line::ENDS_IN_COMMENT) => {
                    return Some(self.join_across_comment(origin));
                }
                Some((line, _)) if line.statement == StatementId::EMPTY => {}
                Some((_, origin)) => return Some(origin),
                None if self.inputs.stack.is_empty() => return None,
                None => self.end_of_input(),
            }
        }
    }

    /// A block comment does not end a statement: what follows its last line belongs to what stands before its first.
    fn join_across_comment(&mut self, first: Origin) -> Origin {
        let mut parts = vec![first];
        loop {
            let Some((line, origin)) = self.read_line() else {
                self.lose_sight_of_names();
                self.report(Finding::new(codes::UNBALANCED_BLOCK, first.whole(), "this `/*` has no `*/`"));
                break;
            };
            if line.statement != StatementId::EMPTY {
                parts.push(origin);
            }
            if !line.has(Line::ENDS_IN_COMMENT) {
                break;
            }
        }
        parts.retain(|part| part.statement != StatementId::EMPTY);
        let [start, _, ..] = parts[..] else { return parts.pop().unwrap_or(first) };
        let texts: Vec<&str> = parts.iter().map(|part| &**self.interner.tables.text(part.statement)).collect();
        let joined = texts.join(" ");
        Origin { statement: self.interner.statement(&joined, || joined.as_str().into()), ..start }
    }

    fn end_of_input(&mut self) {
        let Some(input) = self.inputs.stack.last_mut() else { return };
        let (outer_conditions, is_file) = (input.outer_conditions, input.kind == FrameKind::File);
        if input.substitution.as_mut().is_some_and(Substitution::next_round) {
            input.position = 0;
        } else {
            self.close_input();
        }
        if self.inputs.stack.is_empty() || self.is_skipping && !is_file {
            self.report_open_conditions(outer_conditions);
        }
    }

    /// The lines up to the directive that closes `opening`. If there is none, it reports that and takes all lines.
    pub(super) fn read_body(
        &mut self,
        opening: Origin,
        closing_name: &str,
        depth_change: fn(Directive) -> i32,
    ) -> Option<Body> {
        let input = self.inputs.stack.last()?;
        let (file, first_line) = (input.body.file, input.body.first_line + input.position as u32);
        let mut lines = Vec::new();
        let mut depth = 1;
        while let Some((line, _)) = self.read_line() {
            if let Kind::Directive(_, directive) = self.interner.tables.kind(line.statement) {
                depth += depth_change(directive);
            }
            if depth == 0 {
                return Some(Body { lines: Arc::new(lines), file, first_line });
            }
            lines.push(line);
        }
        self.report(Finding::new(
            codes::UNBALANCED_BLOCK,
            opening.whole(),
            format!("this block has no `{closing_name}`"),
        ));
        self.lose_sight_of_names();
        None
    }
}
