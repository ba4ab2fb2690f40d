//! Text to tokens and expressions, with spans. Any input lexes, and nothing here knows a target or an opcode.

mod cursor;
mod expression;
mod lexer;
mod number;
mod token;

pub use cursor::Cursor;
pub use expression::{ExpressionError, NoSymbols, Scope, Value, evaluate, evaluate_primary};
pub use lexer::{LexState, code_of_line, lex_line};
pub use number::{parse_integer, parse_real};
pub use token::{Span, Token, TokenKind};
