//! `textDocument/semanticTokens/full`, `full/delta` and `range`

use std::sync::atomic::{AtomicU64, Ordering};

use amdgcn_ide::Colour;
use tower_lsp_server::ls_types::*;

use super::{Context, lines_of};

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

pub(in crate::lsp) fn in_range(context: &Context, range: Range) -> SemanticTokens {
    SemanticTokens { result_id: None, data: tokens(context, lines_of(range)).collect() }
}

pub(in crate::lsp) fn in_full(context: &Context) -> SemanticTokens {
    static RESULTS: AtomicU64 = AtomicU64::new(0);
    let result_id = Some(RESULTS.fetch_add(1, Ordering::Relaxed).to_string());
    SemanticTokens { result_id, data: tokens(context, 0..u32::MAX).collect() }
}

/// One edit that replaces what lies between the tokens that both lists start with and those that both end with.
/// A client that has no `previous` tokens gets them all.
pub(in crate::lsp) fn delta(
    tokens: &SemanticTokens,
    previous: Option<&SemanticTokens>,
) -> SemanticTokensFullDeltaResult {
    let Some(previous) = previous else { return tokens.clone().into() };
    let start = previous.data.iter().zip(&tokens.data).take_while(|(old, new)| old == new).count();
    let (old, new) = (&previous.data[start..], &tokens.data[start..]);
    let kept = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let edit = (old != new).then(|| SemanticTokensEdit {
        start: (start * NUMBERS_IN_TOKEN) as u32,
        delete_count: ((old.len() - kept) * NUMBERS_IN_TOKEN) as u32,
        data: Some(new[..new.len() - kept].to_vec()),
    });
    SemanticTokensDelta { result_id: tokens.result_id.clone(), edits: Vec::from_iter(edit) }.into()
}

fn tokens(context: &Context, lines: std::ops::Range<u32>) -> impl Iterator<Item = SemanticToken> {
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
        Some(SemanticToken {
            delta_line: start.line - last.line,
            delta_start,
            length: end.character - start.character,
            token_type,
            token_modifiers_bitset: modifiers,
        })
    })
}
