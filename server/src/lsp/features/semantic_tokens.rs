//! `textDocument/semanticTokens/full` and `textDocument/semanticTokens/range`

use amdgcn_analysis::ide::Colour;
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
    let full = Some(SemanticTokensFullOptions::Bool(true));
    SemanticTokensOptions { legend, range: Some(true), full, ..Default::default() }.into()
}

/// Of the whole document if there is no range.
pub(in crate::lsp) fn answer(context: &Context, range: Option<Range>) -> SemanticTokens {
    let mut previous = Position::default();
    let tokens =
        context.view().colours(range.map_or(0..u32::MAX, lines_of)).into_iter().filter_map(|(location, colour)| {
            let (kind, token_modifiers_bitset) = style(colour);
            let token_type = TYPES.iter().position(|known| *known == kind)? as u32;
            let Range { start, end } = context.range(location);
            let last = std::mem::replace(&mut previous, start);
            let delta_start = start.character - if start.line == last.line { last.character } else { 0 };
            let length = end.character - start.character;
            Some(SemanticToken {
                delta_line: start.line - last.line,
                delta_start,
                length,
                token_type,
                token_modifiers_bitset,
            })
        });
    SemanticTokens { result_id: None, data: tokens.collect() }
}
