//! `__has_include`, which only the preprocessor's caller can answer, since it alone reads files.

use super::lexer::{CToken, CTokenKind, SourceId};
use super::texts::Texts;

pub(super) const HAS_INCLUDE: &str = "__has_include";

/// Asks whether an `#include` of this name, in the file `source`, would find a header.
#[derive(Clone, Copy, Debug)]
pub struct HeaderTest<'a> {
    pub source: SourceId,
    pub name: &'a str,
    pub is_angled: bool,
}

/// In the tokens of an `#if` or `#elif`, puts 1 or 0 in the place of each test that `has_header` can answer.
pub(super) fn answer_header_tests(
    tokens: &mut Vec<CToken>,
    texts: &mut Texts,
    has_header: &mut dyn FnMut(HeaderTest) -> Option<bool>,
) {
    if !matches!(texts.at(tokens, 1), "if" | "elif") {
        return;
    }
    for start in (0..tokens.len()).rev() {
        if texts.at(tokens, start) != HAS_INCLUDE || texts.at(tokens, start + 1) != "(" {
            continue;
        }
        let Some(close) = (start + 2..tokens.len()).find(|&index| texts.at(tokens, index) == ")") else { continue };
        let written = texts.spell(&tokens[start + 2..close]).text;
        let between = |open: char, close: char| written.strip_prefix(open)?.strip_suffix(close);
        let Some(name) = between('"', '"').or(between('<', '>')) else { continue };
        let test = HeaderTest { source: tokens[start].source, name, is_angled: written.starts_with('<') };
        if let Some(exists) = has_header(test) {
            let answer = texts.make(CTokenKind::Number, if exists { "1" } else { "0" }, tokens[start]);
            tokens.splice(start..=close, [answer]);
        }
    }
}
