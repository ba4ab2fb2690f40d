//! `textDocument/semanticTokens/full`, `full/delta` and `range`

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use amdgcn_ide::Colour;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer};
use tower_lsp_server::ls_types::*;

use super::{Context, lines_of};
use crate::lsp::wire;

/// Only the protocol's own types, which every theme has a colour for.
const TYPES: [SemanticTokenType; 7] = [
    SemanticTokenType::FUNCTION,
    SemanticTokenType::KEYWORD,
    SemanticTokenType::VARIABLE,
    SemanticTokenType::PROPERTY,
    SemanticTokenType::MACRO,
    SemanticTokenType::PARAMETER,
    SemanticTokenType::COMMENT,
];
const MODIFIERS: [SemanticTokenModifier; 2] = [SemanticTokenModifier::DEFAULT_LIBRARY, SemanticTokenModifier::READONLY];
const BUILT_IN: u32 = 1;
const CONSTANT: u32 = 2;
const NUMBERS_IN_TOKEN: usize = 5;
/// The colours of this many lines are held at one time.
const BATCH_LINES: u32 = 4096;

fn style(colour: Colour) -> (SemanticTokenType, u32) {
    match colour {
        Colour::Mnemonic => (SemanticTokenType::FUNCTION, BUILT_IN),
        Colour::Label => (SemanticTokenType::FUNCTION, 0),
        Colour::Directive => (SemanticTokenType::KEYWORD, 0),
        Colour::Register => (SemanticTokenType::VARIABLE, BUILT_IN),
        Colour::Symbol => (SemanticTokenType::VARIABLE, CONSTANT),
        Colour::Modifier => (SemanticTokenType::PROPERTY, 0),
        Colour::Macro => (SemanticTokenType::MACRO, 0),
        Colour::Parameter => (SemanticTokenType::PARAMETER, 0),
        Colour::Inactive => (SemanticTokenType::COMMENT, 0),
    }
}

pub(super) fn provider() -> SemanticTokensServerCapabilities {
    let legend = SemanticTokensLegend { token_types: TYPES.into(), token_modifiers: MODIFIERS.into() };
    let full = Some(SemanticTokensFullOptions::Delta { delta: Some(true) });
    SemanticTokensOptions { legend, range: Some(true), full, ..Default::default() }.into()
}

type Token = [u32; NUMBERS_IN_TOKEN];

/// A whole document's tokens as the client has them, from which the next delta starts.
pub(in crate::lsp) struct SentTokens {
    pub(in crate::lsp) id: String,
    /// Positions are relative, so a large file has few distinct tokens.
    distinct: IndexSet<Token, FxBuildHasher>,
    /// Into `distinct`.
    indices: Vec<u32>,
}

/// Some of the tokens. It serializes as the protocol's flat list of numbers.
struct Data<'a>(&'a SentTokens, std::ops::Range<usize>);

impl Serialize for Data<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Data(sent, range) = self;
        serializer.collect_seq(sent.indices[range.clone()].iter().flat_map(|&index| sent.distinct[index as usize]))
    }
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Answer<'a> {
    Full { result_id: &'a str, data: Data<'a> },
    Delta { result_id: &'a str, edits: Vec<Splice<'a>> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Splice<'a> {
    start: usize,
    delete_count: usize,
    data: Data<'a>,
}

pub(in crate::lsp) fn in_range(context: &Context, range: Range) -> SemanticTokens {
    let expanded = |[delta_line, delta_start, length, token_type, token_modifiers_bitset]: Token| SemanticToken {
        delta_line,
        delta_start,
        length,
        token_type,
        token_modifiers_bitset,
    };
    let data = tokens(context, lines_of(range)).map(expanded).collect();
    SemanticTokens { result_id: None, data }
}

/// The tokens, and the JSON of the result: a delta if the client has `previous`.
pub(in crate::lsp) fn in_full(context: &Context, previous: Option<Arc<SentTokens>>) -> (SentTokens, String) {
    static RESULTS: AtomicU64 = AtomicU64::new(0);
    let mut distinct = previous.as_ref().map(|old| old.distinct.clone()).unwrap_or_default();
    // A list that doubles as it grows leaves holes in the heap as large as itself.
    let mut indices = Vec::with_capacity(previous.as_ref().map_or(0, |old| old.indices.len() + BATCH_LINES as usize));
    indices.extend(tokens(context, 0..u32::MAX).map(|token| distinct.insert_full(token).0 as u32));
    let sent = SentTokens { id: RESULTS.fetch_add(1, Ordering::Relaxed).to_string(), distinct, indices };
    let json = wire::json(&match previous {
        Some(old) => Answer::Delta { result_id: &sent.id, edits: Vec::from_iter(splice(&old.indices, &sent)) },
        None => Answer::Full { result_id: &sent.id, data: Data(&sent, 0..sent.indices.len()) },
    });
    (sent, json)
}

/// Replaces what lies between the tokens that both start with and those that both end with.
fn splice<'a>(old: &[u32], sent: &'a SentTokens) -> Option<Splice<'a>> {
    let start = old.iter().zip(&sent.indices).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[start..], &sent.indices[start..]);
    let kept = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    (old != new).then(|| Splice {
        start: start * NUMBERS_IN_TOKEN,
        delete_count: (old.len() - kept) * NUMBERS_IN_TOKEN,
        data: Data(sent, start..sent.indices.len() - kept),
    })
}

fn tokens(context: &Context, lines: std::ops::Range<u32>) -> impl Iterator<Item = Token> {
    let end = lines.end.min(context.document().line_count());
    let batches =
        (lines.start..end).step_by(BATCH_LINES as usize).map(move |first| first..end.min(first + BATCH_LINES));
    let mut previous = Position::default();
    batches.flat_map(|lines| context.view().colours(lines)).filter_map(move |(location, colour)| {
        let (kind, modifiers) = style(colour);
        let token_type = TYPES.iter().position(|known| *known == kind)? as u32;
        let Range { start, end } = context.range(location);
        let last = std::mem::replace(&mut previous, start);
        let delta_start = start.character - if start.line == last.line { last.character } else { 0 };
        Some([start.line - last.line, delta_start, end.character - start.character, token_type, modifiers])
    })
}
