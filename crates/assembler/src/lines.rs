//! Turns documents into flat lists of interned statements. Only chunks that changed, or that now start on the other
//! side of a block comment, are lexed again.

use std::ops::Range;
use std::sync::Arc;

use amdgcn_syntax::{LexState, Span, Token, code_of_line};
use bitflags::bitflags;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::declaration;
use crate::document::Chunk;
use crate::statements::Interner;
use crate::text::{Text, hash_text};
use crate::{Document, FileId, StatementId};

/// What a comment for the language server starts with.
pub const COMMENT_PREFIX: &str = "amdgcn-ls:";

/// How many chunks of a new file are interned while other cores scan the next.
const BATCH: usize = 32;

/// Whether the line has an `amdgcn-ls: allow(code)` comment.
pub fn allows(line: &str, code: &str) -> bool {
    let lists = line.split_once(COMMENT_PREFIX).into_iter().flat_map(|(_, rest)| rest.split("allow(").skip(1));
    lists.filter_map(|list| list.split_once(')')).any(|(list, _)| list.split(',').any(|name| name.trim() == code))
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct LineFlags: u8 {
        const ENDS_IN_COMMENT = 1;
        const HAS_BACKSLASH = 2;
        /// The statement may name the target or one of its features.
        const DECLARES = 4;
        /// The comment is for the language server or for lit.
        const HAS_HINT = 8;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InternedLine {
    pub(crate) statement: StatementId,
    pub(crate) indent: u16,
    flags: LineFlags,
}

/// Consecutive lines of one file.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub(crate) lines: Arc<Vec<InternedLine>>,
    pub(crate) file: FileId,
    pub(crate) first_line: u32,
}

impl InternedLine {
    pub(crate) const BLANK: InternedLine =
        InternedLine { statement: StatementId::EMPTY, indent: 0, flags: LineFlags::empty() };

    /// A line that is one statement, which is not lexed and in which no macro parameter is substituted.
    pub(crate) fn of_statement(text: &str, interner: &mut Interner) -> InternedLine {
        InternedLine { statement: interner.statement(text, || text.into()), ..InternedLine::BLANK }
    }

    /// Whether it has any of them.
    #[inline]
    pub(crate) fn has(self, flags: LineFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// The line with other text in place of its statement.
    pub(crate) fn rewritten(self, text: &str, interner: &mut Interner) -> InternedLine {
        // A known statement has no comment or space around it to be cut off.
        let known = interner.known_statement(text).map(|statement| InternedLine {
            statement,
            indent: 0,
            flags: flags_of(text),
        });
        let line = known.unwrap_or_else(|| read_line(text, interner, &mut Vec::new()));
        let flags = line.flags & !LineFlags::ENDS_IN_COMMENT | self.flags & LineFlags::ENDS_IN_COMMENT;
        InternedLine { statement: line.statement, indent: self.indent.saturating_add(line.indent), flags }
    }
}

#[derive(Debug)]
struct LexedChunk {
    /// Keeps the address that is the key from being used again.
    _chunk: Arc<Chunk>,
    lines: Vec<InternedLine>,
    end_state: LexState,
    is_used: bool,
}

#[derive(Debug, Default)]
pub(crate) struct LineCache {
    chunks: FxHashMap<(usize, LexState), LexedChunk>,
    /// New statements now come from edits. They are copied, or each would keep a whole dead chunk alive.
    is_editing: bool,
}

impl LineCache {
    pub(crate) fn lines(&mut self, document: &Document, interner: &mut Interner) -> Arc<Vec<InternedLine>> {
        let mut lines = Vec::with_capacity(document.line_count() as usize);
        let mut state = LexState::Code;
        let is_new = self.chunks.is_empty();
        if is_new {
            interner.reserve(document.line_count() as usize / 2);
        }
        let mut batches = document.chunks().chunks(BATCH).peekable();
        let mut next_scans = Vec::new();
        while let Some(batch) = batches.next() {
            let mut scans = std::mem::take(&mut next_scans).into_iter();
            let mut intern = || {
                for chunk in batch {
                    let ahead = scans.next().filter(|_| state == LexState::Code);
                    let lexed = self.chunks.entry((Arc::as_ptr(chunk) as usize, state)).or_insert_with(|| {
                        ahead.unwrap_or_else(|| Scan::of(chunk, state)).intern(chunk, interner, self.is_editing)
                    });
                    lexed.is_used = true;
                    lines.extend_from_slice(&lexed.lines);
                    state = lexed.end_state;
                }
            };
            match batches.peek().filter(|_| is_new) {
                // Nearly every chunk starts outside a comment, so it can be scanned before those above it.
                Some(next) => rayon::in_place_scope(|scope| {
                    scope.spawn(|_| next_scans = next.par_iter().map(|it| Scan::of(it, LexState::Code)).collect());
                    intern();
                }),
                None => intern(),
            }
        }
        Arc::new(lines)
    }

    /// Forgets the chunks that were not asked for since the last call.
    pub(crate) fn sweep(&mut self) {
        self.is_editing = true;
        self.chunks.retain(|_, chunk| std::mem::take(&mut chunk.is_used));
    }
}

/// Lines that start outside a block comment, without a cache.
pub(crate) fn intern_lines<'a>(texts: impl Iterator<Item = &'a str>, interner: &mut Interner) -> Vec<InternedLine> {
    let mut scratch = Vec::new();
    texts.map(|text| read_line(text, interner, &mut scratch)).collect()
}

fn read_line(text: &str, interner: &mut Interner, scratch: &mut Vec<Token>) -> InternedLine {
    ScannedLine::of(text, LexState::Code, scratch).0.intern(text, interner, |range| text[range].into())
}

/// All that can be found out about a chunk without the interner.
struct Scan {
    lines: Vec<ScannedLine>,
    end_state: LexState,
}

impl Scan {
    fn of(chunk: &Chunk, mut state: LexState) -> Scan {
        let mut scratch = Vec::new();
        let lines = chunk.lines().map(|text| {
            let line;
            (line, state) = ScannedLine::of(text, state, &mut scratch);
            line
        });
        Scan { lines: lines.collect(), end_state: state }
    }

    fn intern(self, chunk: &Arc<Chunk>, interner: &mut Interner, copies: bool) -> LexedChunk {
        let lines = self.lines.iter().zip(chunk.ranges()).map(|(line, Range { start, end })| {
            line.intern(&chunk.text[start..end], interner, |range| {
                let range = start + range.start..start + range.end;
                if copies { chunk.text[range].into() } else { Text::new(&chunk.text, range) }
            })
        });
        LexedChunk { _chunk: chunk.clone(), lines: lines.collect(), end_state: self.end_state, is_used: true }
    }
}

struct ScannedLine {
    code: Span,
    hash: u32,
    flags: LineFlags,
}

impl ScannedLine {
    fn of(text: &str, state: LexState, scratch: &mut Vec<Token>) -> (ScannedLine, LexState) {
        let (code, end_state) = code_of_line(text, state, scratch);
        let comment = &text[code.end as usize..];
        let has_hint = comment.contains(':') && (comment.contains(COMMENT_PREFIX) || comment.contains("RUN:"));
        let mut flags = flags_of(code.text(text));
        flags.set(LineFlags::ENDS_IN_COMMENT, end_state == LexState::BlockComment);
        flags.set(LineFlags::HAS_HINT, has_hint);
        (ScannedLine { code, hash: hash_text(code.text(text)), flags }, end_state)
    }

    fn intern(&self, text: &str, interner: &mut Interner, keep: impl FnOnce(Range<usize>) -> Text) -> InternedLine {
        InternedLine {
            statement: interner.hashed_statement(self.code.text(text), self.hash, || keep(self.code.range())),
            indent: u16::try_from(self.code.start).unwrap_or(u16::MAX),
            flags: self.flags,
        }
    }
}

fn flags_of(code: &str) -> LineFlags {
    let mut flags = LineFlags::empty();
    flags.set(LineFlags::HAS_BACKSLASH, memchr::memchr(b'\\', code.as_bytes()).is_some());
    flags.set(LineFlags::DECLARES, declaration::may_declare(code));
    flags
}
