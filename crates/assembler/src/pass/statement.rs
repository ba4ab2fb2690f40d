//! Reading the arguments of a directive.

use amdgcn_syntax::{Cursor, Span, TokenKind};

use crate::{FindingCode, Origin, codes};

pub(super) struct Statement<'a> {
    pub(super) origin: Origin,
    pub(super) text: &'a str,
    pub(super) cursor: Cursor<'a>,
    /// The span of the statement's first token.
    pub(super) head: Span,
}

/// What ends a statement early.
pub(super) struct DirectiveError {
    pub(super) code: FindingCode,
    pub(super) span: Span,
    pub(super) message: String,
}

pub(super) type DirectiveResult<T = ()> = Result<T, DirectiveError>;

impl DirectiveError {
    pub(super) fn new(code: FindingCode, span: Span, message: impl Into<String>) -> DirectiveError {
        DirectiveError { code, span, message: message.into() }
    }

    pub(super) fn invalid(span: Span, message: impl Into<String>) -> DirectiveError {
        DirectiveError::new(codes::INVALID_DIRECTIVE, span, message)
    }
}

impl<'a> Statement<'a> {
    pub(super) fn name(&self) -> &'a str {
        self.head.text(self.text)
    }

    pub(super) fn expected(&self, what: &str) -> DirectiveError {
        let span = self.cursor.peek().span;
        match span.text(self.text) {
            "" => DirectiveError::invalid(
                self.cursor.span_from(self.head),
                format!("`{}` needs {what} here", self.name()),
            ),
            found => DirectiveError::invalid(span, format!("`{}` needs {what} here, not `{found}`", self.name())),
        }
    }

    pub(super) fn end(&self) -> DirectiveResult {
        let rest = self.rest();
        let message = || format!("`{}` takes nothing more, but `{}` follows", self.name(), rest.text(self.text));
        if rest.is_empty() { Ok(()) } else { Err(DirectiveError::invalid(rest, message())) }
    }

    /// The span of all tokens that have not been read yet.
    pub(super) fn rest(&self) -> Span {
        Span::new(self.cursor.peek().span.start as usize, self.text.len())
    }

    pub(super) fn skip_rest(&mut self) {
        while !self.cursor.at_end() {
            self.cursor.advance();
        }
    }

    pub(super) fn comma(&mut self) -> DirectiveResult {
        if self.cursor.eat(TokenKind::Comma) { Ok(()) } else { Err(self.expected("a comma")) }
    }

    pub(super) fn keyword(&mut self, word: &str) -> DirectiveResult {
        if self.cursor.identifier() != Some(word) {
            return Err(self.expected(&format!("`{word}`")));
        }
        self.cursor.advance();
        Ok(())
    }

    /// A name, with or without quotes.
    pub(super) fn symbol(&mut self) -> DirectiveResult<(&'a str, Span)> {
        let token = self.cursor.peek();
        let name = token.span.text(self.text).trim_matches('"');
        if name.is_empty() || !matches!(token.kind, TokenKind::Identifier | TokenKind::String) {
            return Err(self.expected("a name"));
        }
        self.cursor.advance();
        Ok((name, token.span))
    }

    /// The inside of a string, as it is written.
    pub(super) fn quoted(&mut self) -> DirectiveResult<&'a str> {
        if !self.cursor.at(TokenKind::String) {
            return Err(self.expected("a string in double quotes"));
        }
        Ok(unquote(self.cursor.advance().span.text(self.text)))
    }

    /// The bytes of a string, with its escapes resolved.
    pub(super) fn string(&mut self) -> DirectiveResult<(Vec<u8>, Span)> {
        if !self.cursor.at(TokenKind::String) {
            return Err(self.expected("a string in double quotes"));
        }
        let span = self.cursor.advance().span;
        let bytes = string_value(span.text(self.text));
        let message = r#"a string knows only the escapes `\b`, `\f`, `\n`, `\r`, `\t`, `\"`, `\\`, `\x41` and `\101`"#;
        bytes.map(|bytes| (bytes, span)).ok_or_else(|| DirectiveError::invalid(span, message))
    }

    pub(super) fn text_string(&mut self) -> DirectiveResult<(String, Span)> {
        self.string().map(|(bytes, span)| (String::from_utf8_lossy(&bytes).into_owned(), span))
    }
}

/// The inside of a string token.
pub(super) fn unquote(token: &str) -> &str {
    &token[1..token.len() - 1]
}

fn unescape(text: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.iter().copied().peekable();
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let escape = rest.next()?;
        let mut digit = |radix: u32| {
            rest.next_if(|&byte| char::from(byte).is_digit(radix)).and_then(|byte| char::from(byte).to_digit(radix))
        };
        bytes.push(match escape {
            b'x' | b'X' => std::iter::from_fn(|| digit(16)).reduce(|value, digit| (value * 16 + digit) & 0xff)? as u8,
            b'0'..=b'7' => {
                let digits = std::iter::from_fn(|| digit(8)).take(2);
                u8::try_from(digits.fold(u32::from(escape - b'0'), |value, digit| value * 8 + digit)).ok()?
            }
            b'b' => 8,
            b'f' => 12,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'"' | b'\\' => escape,
            _ => return None,
        });
    }
    Some(bytes)
}

/// The bytes of a string token. `None` if an escape is malformed.
pub fn string_value(token: &str) -> Option<Vec<u8>> {
    unescape(unquote(token).as_bytes())
}
