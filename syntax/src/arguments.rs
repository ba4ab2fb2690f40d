//! Splits a macro call into arguments and binds them to parameters, as llvm-mc does. The assembler, signature help and
//! the formatter all ask here, so they cannot disagree.

use crate::{Cursor, Scope, Span, Token, TokenKind, Value, evaluate};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MacroParameter {
    pub name: String,
    /// The span of the parameter's name in the `.macro` statement.
    pub span: Span,
    pub default: String,
    pub required: bool,
    pub vararg: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentForm {
    /// Tokens up to a comma or white space. Parentheses and operators hold them together, and brackets do not.
    Plain,
    /// The rest of the line, for a `:vararg` parameter.
    Rest,
    /// `<text>` under `.altmacro`, in which `!` escapes the next character.
    Bracketed,
    /// `%expression` under `.altmacro`.
    Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentError {
    /// Every parameter has had its turn. After a last comma, the argument is empty.
    Surplus,
    UnknownKeyword,
    /// The argument has no `name=`, although an earlier argument has one.
    MissingKeyword,
    /// There is an `=` at this span, where none belongs.
    StrayEqual(Span),
    UnclosedParenthesis,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    /// The value as it is written. An omitted one is empty, and stands where it would be typed.
    pub span: Span,
    pub tokens: &'a [Token],
    /// The span of the name in `name=value`.
    pub keyword: Option<Span>,
    /// The index of the parameter that takes it.
    pub parameter: Option<usize>,
    pub form: ArgumentForm,
    pub error: Option<ArgumentError>,
    /// The comma that ends it.
    pub comma: Option<Span>,
    text: &'a str,
}

/// The arguments of one call. It goes on after an error, since the call may be half typed.
#[derive(Clone, Debug)]
pub struct Arguments<'a> {
    cursor: Cursor<'a>,
    /// The macro's parameters. If there are none, as for an `.irp`, any number of arguments is accepted.
    parameters: &'a [MacroParameter],
    is_alternate: bool,
    position: usize,
    has_keyword: bool,
    last_comma: Option<Span>,
    /// A `<` has no `>`, so no later one has.
    lacks_closing_bracket: bool,
}

/// A scope for finding where an expression ends, which does not depend on the values of its symbols.
struct AnyValues;

impl Scope for AnyValues {
    fn symbol(&mut self, _name: &str, _span: Span) -> Value {
        Value::Unknown
    }
}

/// White space beside these does not end an argument.
fn is_operator(token: Token, text: &str) -> bool {
    use TokenKind::*;
    match token.kind {
        Identifier => token.span.text(text) == ".",
        Integer | Real | String | Other | End => false,
        Comma | Colon | LeftParen | RightParen | LeftBracket | RightBracket | Percent | At | Backslash => false,
        _ => true,
    }
}

/// What stands between two tokens, if it counts as white space. A block comment alone does not.
fn space_between(before: Token, after: Token, text: &str) -> Option<Span> {
    let span = Span { start: before.span.end, end: after.span.start };
    (!span.is_empty() && (span.text(text).starts_with([' ', '\t']) || span.text(text).ends_with([' ', '\t'])))
        .then_some(span)
}

impl<'a> Arguments<'a> {
    /// `cursor` stands after the macro's name. `is_alternate` says that `.altmacro` is on.
    pub fn new(cursor: Cursor<'a>, parameters: &'a [MacroParameter], is_alternate: bool) -> Arguments<'a> {
        Arguments {
            cursor,
            parameters,
            is_alternate,
            position: 0,
            has_keyword: false,
            last_comma: None,
            lacks_closing_bracket: false,
        }
    }

    /// Reads one plain argument, such as a parameter's default, and leaves the cursor after it.
    pub fn read_plain(cursor: &mut Cursor<'a>) -> Argument<'a> {
        let mut arguments = Arguments::new(*cursor, &[], false);
        let argument = arguments.value(false);
        *cursor = arguments.cursor;
        argument
    }

    /// The parameter that would take what is typed at a column.
    pub fn parameter_at(self, column: u32) -> Option<usize> {
        let count = self.parameters.len();
        let mut next = Some(0);
        for argument in self {
            if column < argument.keyword.unwrap_or(argument.span).start && !argument.tokens.is_empty() {
                return if argument.keyword.is_some() { argument.parameter } else { next.filter(|&next| next < count) };
            }
            next = argument.parameter.filter(|_| argument.keyword.is_none()).map(|index| index + 1);
            let is_past_comma = argument.comma.is_some_and(|comma| column >= comma.end);
            if !is_past_comma && (column <= argument.span.end || argument.comma.is_some() || argument.is_unfinished()) {
                return argument.parameter;
            }
        }
        next.filter(|&next| next < count)
    }

    fn value(&mut self, is_vararg: bool) -> Argument<'a> {
        let (start, rest) = (self.cursor.peek().span, self.cursor.rest());
        let (mut error, mut end) = (None, None);
        let form = if self.is_alternate && self.cursor.eat(TokenKind::Percent) {
            // The assembler evaluates it again, and reports what is wrong with it.
            _ = evaluate(&mut self.cursor, &mut AnyValues);
            ArgumentForm::Expression
        } else if let Some(close) = self.closing_bracket() {
            while !self.cursor.at_end() && self.cursor.peek().span.start <= close {
                self.cursor.advance();
            }
            end = Some(close + 1);
            ArgumentForm::Bracketed
        } else if is_vararg {
            while !self.cursor.at_end() {
                self.cursor.advance();
            }
            ArgumentForm::Rest
        } else {
            error = self.pass_plain_tokens();
            ArgumentForm::Plain
        };
        let tokens = &rest[..rest.len() - self.cursor.rest().len()];
        let span = Span { end: end.or(tokens.last().map(|last| last.span.end)).unwrap_or(start.start), ..start };
        Argument { span, tokens, keyword: None, parameter: None, form, error, comma: None, text: self.cursor.text() }
    }

    fn closing_bracket(&mut self) -> Option<u32> {
        if !self.is_alternate || !self.cursor.at(TokenKind::Less) || self.lacks_closing_bracket {
            return None;
        }
        let start = self.cursor.peek().span.end;
        let mut bytes = (start..).zip(self.cursor.text()[start as usize..].bytes());
        while let Some((offset, byte)) = bytes.next() {
            match byte {
                b'>' => return Some(offset),
                b'!' => _ = bytes.next(),
                _ => {}
            }
        }
        self.lacks_closing_bracket = true;
        None
    }

    fn pass_plain_tokens(&mut self) -> Option<ArgumentError> {
        let text = self.cursor.text();
        let (mut depth, mut previous, mut error) = (0u32, None, None);
        while !self.cursor.at_end() {
            let token = self.cursor.peek();
            let spaced_from = previous.filter(|&previous| space_between(previous, token, text).is_some());
            let is_split =
                spaced_from.is_some_and(|previous| !is_operator(previous, text) && !is_operator(token, text));
            match token.kind {
                _ if depth == 0 && (is_split || token.kind == TokenKind::Comma) => break,
                TokenKind::Equal if spaced_from.is_none() || depth > 0 => {
                    error = error.or(Some(ArgumentError::StrayEqual(token.span)));
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth = depth.saturating_sub(1),
                _ => {}
            }
            previous = Some(self.cursor.advance());
        }
        error.or((depth > 0).then_some(ArgumentError::UnclosedParenthesis))
    }
}

impl<'a> Iterator for Arguments<'a> {
    type Item = Argument<'a>;

    fn next(&mut self) -> Option<Argument<'a>> {
        if self.cursor.at_end() && self.last_comma.is_none() {
            return None;
        }
        let name = self.cursor.identifier().filter(|_| self.cursor.ahead(1).kind == TokenKind::Equal);
        let keyword = name.map(|_| {
            let span = self.cursor.advance().span;
            self.cursor.advance();
            span
        });
        // It is the position that decides this, even where a keyword names another parameter.
        let in_turn = self.parameters.get(self.position);
        let argument = self.value(in_turn.is_some_and(|parameter| parameter.vararg));
        let parameter = match name {
            Some(name) => self.parameters.iter().position(|parameter| parameter.name == name),
            None => in_turn.filter(|_| !self.has_keyword).map(|_| self.position),
        };
        let error = match name {
            _ if in_turn.is_none() && !self.parameters.is_empty() => Some(ArgumentError::Surplus),
            Some(_) if parameter.is_none() => Some(ArgumentError::UnknownKeyword),
            None if self.has_keyword => Some(ArgumentError::MissingKeyword),
            _ => argument.error,
        };
        self.position += 1;
        self.has_keyword |= keyword.is_some();
        self.last_comma = self.cursor.at(TokenKind::Comma).then(|| self.cursor.advance().span);
        Some(Argument { keyword, parameter, error, comma: self.last_comma, ..argument })
    }
}

impl<'a> Argument<'a> {
    /// Whether the argument is left out, so that its parameter keeps the default. An argument of `""` is not left out.
    pub fn is_omitted(&self) -> bool {
        self.tokens.is_empty()
    }

    /// White space after it would not end it.
    fn is_unfinished(&self) -> bool {
        self.form == ArgumentForm::Rest
            || self.error == Some(ArgumentError::UnclosedParenthesis)
            || self.form != ArgumentForm::Bracketed
                && self.tokens.last().is_none_or(|&last| is_operator(last, self.text))
    }

    /// What follows the `%` of an [`ArgumentForm::Expression`], whose value is what is substituted.
    pub fn expression(&self) -> Option<Cursor<'a>> {
        (self.form == ArgumentForm::Expression).then(|| Cursor::new(self.text, &self.tokens[1..]))
    }

    /// Appends the text that is substituted: without quotes, and without white space outside parentheses.
    pub fn write_value(&self, value: &mut String) {
        let written = self.span.text(self.text);
        match self.form {
            ArgumentForm::Rest | ArgumentForm::Expression => value.push_str(written),
            ArgumentForm::Bracketed => {
                let mut characters = written[1..written.len() - 1].chars();
                while let Some(character) = characters.next() {
                    value.extend(if character == '!' { characters.next() } else { Some(character) });
                }
            }
            ArgumentForm::Plain => self.write_tokens(value),
        }
    }

    fn write_tokens(&self, value: &mut String) {
        let (mut depth, mut previous) = (0u32, None);
        for &token in self.tokens {
            let before = previous.replace(token).filter(|_| depth > 0);
            if let Some(space) = before.and_then(|before| space_between(before, token, self.text)) {
                value.push_str(Some(space.text(self.text)).filter(|space| !space.contains('/')).unwrap_or(" "));
            }
            let text = token.span.text(self.text);
            value.push_str(if token.kind == TokenKind::String { &text[1..text.len() - 1] } else { text });
            match token.kind {
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }
}
