//! Text to tokens and expressions, with spans. Any input lexes, and nothing here knows a target or an opcode.

mod arguments;
pub mod c;
mod cursor;
mod expression;
mod lexer;
mod number;
mod span_map;
mod spelling;
mod substitution;
mod token;
mod tree;

pub use cursor::Cursor;
pub use expression::{ExpressionError, NoSymbols, Scope, Value, evaluate, evaluate_primary, is_function};
pub use lexer::{LexState, code_of_line, lex_line};
pub use number::{parse_integer, parse_real};
pub use token::{Span, Token, TokenKind};

pub use {
    arguments::{Argument, ArgumentError, ArgumentForm, Arguments, MacroParameter},
    lexer::Comment,
    span_map::{MappedText, SpanMap},
    spelling::{near_names, nearest_names},
    substitution::{Substitute, is_name_character, map_substitution, name_length, substitutes},
    tree::{LineTree, Piece, PieceKind, span_of},
};
