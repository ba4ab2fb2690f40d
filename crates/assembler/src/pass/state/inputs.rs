//! The stack of texts being read: the main file, includes, and the bodies of macros and repeats, with what they have
//! spent of the limits on expansion.

use super::substitution::Substitution;
use crate::limits::{EXPANDED_BYTES, EXPANDED_INSTRUCTIONS, EXPANDED_LINES};
use crate::lines::{Body, InternedLine};
use crate::{FileId, FrameId, FrameKind};

/// A directive or a call is read anew each time that it is run, so a long one counts as several lines.
const TOKENS_PER_LINE: u64 = 16;

pub(crate) struct Input {
    pub(crate) body: Body,
    pub(crate) position: usize,
    pub(crate) frame: FrameId,
    pub(crate) kind: FrameKind,
    pub(crate) substitution: Option<Substitution>,
    /// How many conditions were open when it began.
    pub(crate) outer_conditions: usize,
    /// Whether it is unknown if these lines are assembled at all. While such an input is open, most findings are held
    /// back.
    pub(crate) is_doubtful: bool,
    /// Nothing is in doubt but how often it runs.
    pub(crate) lacks_only_count: bool,
    /// The line of the main file with the outermost macro call or include that leads here.
    pub(crate) anchor_line: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub(crate) stack: Vec<Input>,
    pub(crate) spent_lines: u64,
    pub(crate) spent_bytes: u64,
    pub(crate) spent_instructions: u64,
    /// A bit for each entry of the memo that has been counted.
    counted: Vec<u64>,
    counted_words: rustc_hash::FxHashSet<u32>,
    pub(crate) is_on_reserve: bool,
    pub(crate) has_overlong_line: bool,
    pub(crate) text: String,
}

impl Inputs {
    pub(crate) fn anchor_line(&self) -> Option<u32> {
        self.stack.last().and_then(|input| input.anchor_line)
    }

    /// Counts text that is lexed, unless substitution has counted it already.
    pub(crate) fn charge_bytes(&mut self, bytes: usize) {
        if self.stack.len() > 1 && self.text.is_empty() {
            self.spent_bytes += bytes as u64;
        }
    }

    pub(crate) fn charge_statement(&mut self, bytes: usize, tokens: usize) {
        self.charge_bytes(bytes);
        if self.stack.len() > 1 {
            self.spent_lines += tokens as u64 / TOKENS_PER_LINE;
        }
    }

    /// Counts an entry the first time that an expansion makes it, whether or not the memo had it already.
    pub(crate) fn charge_instruction(&mut self, key: usize, bytes: usize, reads: u32) {
        if !self.is_in_file() {
            self.counted.resize(self.counted.len().max(key / 64 + 1), 0);
            let is_new = self.counted[key / 64] >> (key % 64) & 1 == 0;
            self.counted[key / 64] |= 1 << (key % 64);
            self.spent_instructions += u64::from(is_new);
            self.charge_bytes(if is_new { bytes } else { reads as usize });
        }
    }

    /// Counts a data word in code, which is decoded as an instruction.
    pub(crate) fn charge_word(&mut self, word: u32) {
        self.spent_instructions += u64::from(!self.is_in_file() && self.counted_words.insert(word));
    }

    pub(crate) fn charge_lines(&mut self, lines: u64) {
        self.spent_lines += lines;
    }

    pub(crate) fn lines_left(&self) -> u64 {
        EXPANDED_LINES.saturating_sub(self.spent_lines)
    }

    /// Whether the current line stands in a file, outside every macro and repeat.
    pub(crate) fn is_in_file(&self) -> bool {
        self.stack.last().is_some_and(|input| input.kind == FrameKind::File)
    }

    pub(crate) fn is_reading(&self, file: FileId) -> bool {
        self.stack.iter().any(|input| input.kind == FrameKind::File && input.body.file == file)
    }

    /// The lines that are left of the current input, if they need no substitution, with the first one's position.
    pub(crate) fn plain_lines(&self) -> Option<(&[InternedLine], FrameId, u32)> {
        let input = self.stack.last().filter(|input| input.kind == FrameKind::File)?;
        Some((&input.body.lines[input.position..], input.frame, input.body.first_line + input.position as u32))
    }

    /// Passes lines that were taken from `plain_lines`.
    pub(crate) fn pass_over(&mut self, count: usize) {
        self.rewind(self.mark() + count);
        if self.stack.len() > 1 {
            self.spent_lines += count as u64;
        }
    }

    /// How many lines may be read before a limit has to be looked at.
    pub(crate) fn allowance(&self) -> usize {
        match self.stack.len() {
            1 => usize::MAX,
            _ if self.is_spent() => 0,
            _ => self.lines_left() as usize,
        }
    }

    pub(crate) fn mark(&self) -> usize {
        self.stack.last().map_or(0, |input| input.position)
    }

    /// Goes back to a mark of the current input.
    pub(crate) fn rewind(&mut self, mark: usize) {
        if let Some(input) = self.stack.last_mut() {
            input.position = mark;
        }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.spent_lines > EXPANDED_LINES
            || self.spent_bytes > EXPANDED_BYTES
            || self.spent_instructions > EXPANDED_INSTRUCTIONS
            || self.has_overlong_line
    }
}
