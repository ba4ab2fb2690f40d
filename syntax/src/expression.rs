//! Evaluates expressions straight from tokens, with llvm-mc's precedence.

use crate::{Cursor, Span, TokenKind, parse_integer, parse_real};

/// Parentheses and unary operators nest no deeper than this.
const MAX_DEPTH: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Number(i64),
    /// A place. The difference of two with the same `base` is a number.
    Address {
        base: u32,
        offset: i64,
    },
    /// Not a number yet: a later definition or the linker settles it.
    Deferred,
    /// Cannot be known, for a cause that is reported elsewhere. It passes every check.
    Unknown,
}

/// Gives names their values.
pub trait Scope {
    /// Also asked for `.` and for numeric labels such as `1b`.
    fn symbol(&mut self, name: &str, span: Span) -> Value;
}

/// A scope in which nothing is defined.
pub struct NoSymbols;

impl Scope for NoSymbols {
    fn symbol(&mut self, _name: &str, _span: Span) -> Value {
        Value::Deferred
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExpressionError {
    pub span: Span,
    pub message: &'static str,
}

type Evaluation = Result<Value, ExpressionError>;

pub fn evaluate(cursor: &mut Cursor, scope: &mut dyn Scope) -> Evaluation {
    binary(cursor, scope, 1, 0)
}

/// One term without binary operators, as between the bars of `|x|`.
pub fn evaluate_primary(cursor: &mut Cursor, scope: &mut dyn Scope) -> Evaluation {
    primary(cursor, scope, 0)
}

fn fail(span: Span, message: &'static str) -> Evaluation {
    Err(ExpressionError { span, message })
}

fn precedence(kind: TokenKind) -> u8 {
    use TokenKind::*;
    match kind {
        PipePipe => 1,
        AmpAmp => 2,
        EqualEqual | NotEqual | Less | LessEqual | Greater | GreaterEqual => 3,
        Plus | Minus => 4,
        Pipe | Exclaim | Caret | Amp => 5,
        Star | Slash | Percent | LessLess | GreaterGreater => 6,
        _ => 0,
    }
}

fn binary(cursor: &mut Cursor, scope: &mut dyn Scope, lowest: u8, depth: u32) -> Evaluation {
    let mut left = primary(cursor, scope, depth)?;
    while precedence(cursor.peek().kind) >= lowest {
        let operator = cursor.advance();
        let right = binary(cursor, scope, precedence(operator.kind) + 1, depth)?;
        if right == Value::Number(0) && matches!(operator.kind, TokenKind::Slash | TokenKind::Percent) {
            return fail(cursor.span_from(operator.span), "division by zero");
        }
        left = combine(operator.kind, left, right);
    }
    Ok(left)
}

fn combine(operator: TokenKind, left: Value, right: Value) -> Value {
    use Value::*;
    match (operator, left, right) {
        (_, Number(left), Number(right)) => Number(arithmetic(operator, left, right)),
        (_, Unknown, _) | (_, _, Unknown) => Unknown,
        (TokenKind::Plus, Address { base, offset }, Number(step))
        | (TokenKind::Plus, Number(step), Address { base, offset }) => {
            Address { base, offset: offset.wrapping_add(step) }
        }
        (TokenKind::Minus, Address { base, offset }, Number(step)) => {
            Address { base, offset: offset.wrapping_sub(step) }
        }
        (TokenKind::Minus, Address { base, offset }, Address { base: other, offset: start }) if base == other => {
            Number(offset.wrapping_sub(start))
        }
        _ => Deferred,
    }
}

fn arithmetic(operator: TokenKind, left: i64, right: i64) -> i64 {
    use TokenKind::*;
    match operator {
        PipePipe => i64::from(left != 0 || right != 0),
        AmpAmp => i64::from(left != 0 && right != 0),
        // A true comparison is -1, as in the GNU assembler.
        EqualEqual => -i64::from(left == right),
        NotEqual => -i64::from(left != right),
        Less => -i64::from(left < right),
        LessEqual => -i64::from(left <= right),
        Greater => -i64::from(left > right),
        GreaterEqual => -i64::from(left >= right),
        Plus => left.wrapping_add(right),
        Minus => left.wrapping_sub(right),
        Pipe => left | right,
        Exclaim => left | !right,
        Caret => left ^ right,
        Amp => left & right,
        Star => left.wrapping_mul(right),
        Slash => left.wrapping_div(right),
        Percent => left.wrapping_rem(right),
        LessLess => left.wrapping_shl(right as u32),
        _ => (left as u64).wrapping_shr(right as u32) as i64,
    }
}

fn primary(cursor: &mut Cursor, scope: &mut dyn Scope, depth: u32) -> Evaluation {
    use TokenKind::*;
    let token = cursor.peek();
    if depth > MAX_DEPTH {
        return fail(token.span, "the expression is nested more than 256 levels deep");
    }
    let text = cursor.text_of(token.span);
    match token.kind {
        Integer => {
            cursor.advance();
            if matches!(cursor.identifier(), Some("b" | "f")) {
                let span = token.span.to(cursor.advance().span);
                return Ok(scope.symbol(cursor.text_of(span), span));
            }
            parse_integer(text).map_or(fail(token.span, "this is not a valid 64-bit number"), |n| Ok(Value::Number(n)))
        }
        Real => {
            cursor.advance();
            parse_real(text)
                .map_or(fail(token.span, "this is not a valid number"), |real| Ok(Value::Number(real.to_bits() as i64)))
        }
        Identifier if matches!(text, "max" | "or") && cursor.ahead(1).kind == LeftParen => {
            cursor.advance();
            fold_arguments(cursor, scope, depth, if text == "max" { i64::max } else { |left, right| left | right })
        }
        Identifier | String => {
            cursor.advance();
            let value = scope.symbol(text.trim_matches('"'), token.span);
            let mut relocated = false;
            while cursor.at(At) && cursor.ahead(1).kind == Identifier {
                cursor.advance();
                cursor.advance();
                relocated = true;
            }
            Ok(if relocated { Value::Deferred } else { value })
        }
        LeftParen | LeftBracket => {
            cursor.advance();
            let value = binary(cursor, scope, 1, depth + 1)?;
            let (close, message) =
                if token.kind == LeftParen { (RightParen, "expected `)`") } else { (RightBracket, "expected `]`") };
            if cursor.eat(close) { Ok(value) } else { fail(cursor.peek().span, message) }
        }
        Plus | Minus | Tilde | Exclaim => {
            cursor.advance();
            Ok(match (token.kind, primary(cursor, scope, depth + 1)?) {
                (Plus, value) | (_, value @ Value::Unknown) => value,
                (Minus, Value::Number(number)) => Value::Number(number.wrapping_neg()),
                (Tilde, Value::Number(number)) => Value::Number(!number),
                (_, Value::Number(number)) => Value::Number(i64::from(number == 0)),
                _ => Value::Deferred,
            })
        }
        _ => fail(token.span, "expected a number, a symbol or `(`"),
    }
}

fn fold_arguments(cursor: &mut Cursor, scope: &mut dyn Scope, depth: u32, fold: fn(i64, i64) -> i64) -> Evaluation {
    cursor.advance();
    let mut result = binary(cursor, scope, 1, depth + 1)?;
    while cursor.eat(TokenKind::Comma) {
        result = match (result, binary(cursor, scope, 1, depth + 1)?) {
            (Value::Number(left), Value::Number(right)) => Value::Number(fold(left, right)),
            (Value::Unknown, _) | (_, Value::Unknown) => Value::Unknown,
            _ => Value::Deferred,
        };
    }
    if cursor.eat(TokenKind::RightParen) { Ok(result) } else { fail(cursor.peek().span, "expected `,` or `)`") }
}
