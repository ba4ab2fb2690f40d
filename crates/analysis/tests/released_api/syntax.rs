//! The items of `amdgcn-syntax` 0.1.0.

use std::fmt::Debug;
use std::hash::Hash;

use amdgcn_syntax::*;

use crate::any;

fn functions() {
    returns! {
        Cursor::new(&str, &[Token]) -> Cursor;
        Cursor::ahead(&Cursor, usize) -> Token;
        Cursor::peek(&Cursor) -> Token;
        Cursor::at(&Cursor, TokenKind) -> bool;
        Cursor::at_end(&Cursor) -> bool;
        Cursor::advance(&mut Cursor) -> Token;
        Cursor::eat(&mut Cursor, TokenKind) -> bool;
        Cursor::text_of(&Cursor, Span) -> &str;
        Cursor::identifier(&Cursor) -> Option<&str>;
        Cursor::span_from(&Cursor, Span) -> Span;
        Cursor::rest(&Cursor) -> &[Token];
        Scope::symbol(&mut dyn Scope, &str, Span) -> Value;
        Scope::relocated(&mut dyn Scope, Value) -> Value;
        Scope::call(&mut dyn Scope, &str, &[i64]) -> Value;
        Span::new(usize, usize) -> Span;
        Span::to(Span, Span) -> Span;
        Span::is_empty(Span) -> bool;
        Span::range(Span) -> std::ops::Range<usize>;
        Span::text(Span, &str) -> &str;
        code_of_line(&str, LexState, &mut Vec<Token>) -> (Span, LexState);
        evaluate(&mut Cursor, &mut dyn Scope) -> Result<Value, ExpressionError>;
        evaluate_primary(&mut Cursor, &mut dyn Scope) -> Result<Value, ExpressionError>;
        lex_line(&str, LexState, &mut Vec<Token>) -> LexState;
        parse_integer(&str) -> Option<i64>;
        parse_real(&str) -> Option<f64>;
    }
}

fn types() {
    literal!(ExpressionError { span: Span, message: &'static str });
    exhaustive! { LexState: Code | BlockComment }
    let _: NoSymbols = NoSymbols;
    literal!(Span { start: u32, end: u32 });
    literal!(Token { kind: TokenKind, span: Span });
    exhaustive! { TokenKind: Identifier | Integer | Real | String | Comma | Colon | LeftParen | RightParen |
    LeftBracket | RightBracket | Plus | Minus | Star | Slash | Percent | Tilde | Caret | Amp | AmpAmp | Pipe |
    PipePipe | Exclaim | Equal | EqualEqual | NotEqual | Less | LessEqual | LessLess | Greater | GreaterEqual |
    GreaterGreater | At | Backslash | Other | End }
    let _ = Value::Number(any::<i64>());
    let _ = Value::Address { base: any::<u32>(), offset: any::<i64>() };
    exhaustive! { Value: Number(_) | Address { .. } | Deferred | Unknown }
}

fn traits() {
    implements! {
        Cursor: Copy, Debug, Send, Sync;
        ExpressionError: Clone, Debug, Eq, Send, Sync;
        LexState: Copy, Debug, Default, Eq, Hash, Send, Sync;
        NoSymbols: Scope, Send, Sync;
        Span: Copy, Debug, Default, Eq, Hash, Send, Sync;
        Token: Copy, Debug, Eq, Hash, Send, Sync;
        TokenKind: Copy, Debug, Eq, Hash, Send, Sync;
        Value: Copy, Debug, Eq, Hash, Send, Sync;
    }
}
