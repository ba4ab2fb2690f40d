//! The texts that tokens are spelt in, and the tokens that `#` and `##` make.

use std::collections::HashMap;
use std::sync::Arc;

use super::lexer::{CToken, CTokenKind, Language, Lexer, SourceId, token_at};
use crate::{MappedText, Span};

#[derive(Debug)]
pub(super) struct Texts {
    pub(super) language: Language,
    pub(super) sources: Vec<Arc<str>>,
    made: String,
    /// What `#` made each string of, by the string's offset in `made`.
    stringified: HashMap<u32, Vec<CToken>>,
}

impl Texts {
    pub(super) fn new(language: Language) -> Texts {
        Texts { language, sources: Vec::new(), made: String::new(), stringified: HashMap::new() }
    }

    pub(super) fn source(&self, source: SourceId) -> &str {
        self.sources.get(source.0 as usize).map_or(&self.made, |text| text)
    }

    pub(super) fn of(&self, token: CToken) -> &str {
        token.span.text(self.source(token.source))
    }

    /// Empty where there is no token.
    pub(super) fn at(&self, tokens: &[CToken], index: usize) -> &str {
        tokens.get(index).map_or("", |&token| self.of(token))
    }

    /// The tokens of one line that stands in no file.
    pub(super) fn lex(&mut self, line: &str) -> Vec<CToken> {
        let mut lexer = Lexer::new(SourceId::MADE, self.language).starting_at(self.made.len());
        self.made.push_str(line);
        let mut tokens = Vec::new();
        lexer.line(&self.made, &mut tokens);
        tokens
    }

    /// A token with other text, in the place of `like`.
    pub(super) fn make(&mut self, kind: CTokenKind, text: &str, like: CToken) -> CToken {
        let span = Span::new(self.made.len(), self.made.len() + text.len());
        self.made.push_str(text);
        CToken { kind, source: SourceId::MADE, span, is_inert: false, ..like }
    }

    /// `None` if the two make no single token.
    pub(super) fn paste(&mut self, left: CToken, right: CToken) -> Option<CToken> {
        let text = [self.of(left), self.of(right)].concat();
        let (kind, end) = token_at(&text, 0, self.language);
        (end == text.len()).then(|| self.make(kind, &text, left))
    }

    pub(super) fn stringify(&mut self, tokens: &[CToken], like: CToken) -> CToken {
        let mut text = String::from('"');
        for (index, &token) in tokens.iter().enumerate() {
            text.extend((index > 0 && token.follows_space).then_some(' '));
            match token.kind {
                CTokenKind::String | CTokenKind::Character => {
                    text.push_str(&self.of(token).replace('\\', r"\\").replace('"', "\\\""));
                }
                _ => text.push_str(self.of(token)),
            }
        }
        let string = self.make(CTokenKind::String, &(text + "\""), like);
        self.stringified.insert(string.span.start, tokens.to_vec());
        string
    }

    /// The tokens that `#` made this string of.
    pub(super) fn stringified(&self, string: CToken) -> Option<&[CToken]> {
        self.stringified.get(&string.span.start).filter(|_| string.source == SourceId::MADE).map(Vec::as_slice)
    }

    /// The tokens as `clang -E` prints them. What a macro's body gave leads back to the macro's name.
    pub(super) fn spell(&self, tokens: &[CToken]) -> MappedText {
        let mut spelt = MappedText::default();
        let mut previous: Option<(CToken, Span)> = None;
        for &token in tokens {
            let place = token.call.unwrap_or(token.span);
            if let Some((_, before)) = previous.filter(|(last, _)| token.follows_space || self.would_fuse(*last, token))
            {
                match before.end + 1 == place.start {
                    true => spelt.push_copy(" ", before.end as usize),
                    false => spelt.push_replacement(" ", Span { start: before.end, end: before.end }),
                }
            }
            let text = self.of(token);
            match token.call {
                None if !text.contains('\n') => spelt.push_copy(text, token.span.start as usize),
                _ => spelt.push_replacement(&text.replace("\\\n", ""), place),
            }
            previous = Some((token, place));
        }
        spelt
    }

    /// Whether two tokens that an expansion brought together would be read as one.
    fn would_fuse(&self, left: CToken, right: CToken) -> bool {
        let is_written_so = left.source == right.source
            && left.span.end <= right.span.start
            && matches!(
                Span { start: left.span.end, end: right.span.start }.text(self.source(left.source)),
                "" | "\\\n"
            );
        !is_written_so && token_at(&[self.of(left), self.of(right)].concat(), 0, self.language).1 > self.of(left).len()
    }
}
