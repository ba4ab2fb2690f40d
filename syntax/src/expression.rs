//! Evaluates expressions straight from tokens, with llvm-mc's precedence.

use crate::{Cursor, Span, TokenKind, parse_integer, parse_real};

/// Parentheses and unary operators nest no deeper than this.
const MAX_DEPTH: u32 = 256;

const SPECIFIERS: [&str; 9] =
    ["gotpcrel", "gotpcrel32@lo", "gotpcrel32@hi", "rel32@lo", "rel32@hi", "rel64", "abs32@lo", "abs32@hi", "abs64"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Number(i64),
    /// An address. The difference of two addresses with the same `base` is a number.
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
    /// The value of a symbol. This is also asked for `.` and for numeric labels such as `1b`.
    fn symbol(&mut self, name: &str, span: Span) -> Value;

    /// The value of an expression under a relocation specifier such as `@rel32@lo`.
    fn relocated(&mut self, value: Value) -> Value {
        if value == Value::Unknown { value } else { Value::Deferred }
    }

    /// The result of `extrasgprs`, `totalnumvgprs`, `occupancy` or `instprefsize`, which depend on the target.
    fn call(&mut self, _function: &str, _arguments: &[i64]) -> Value {
        Value::Unknown
    }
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
    let value = binary(cursor, scope, 1, 0)?;
    specifier(cursor, scope, value)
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
                let value = scope.symbol(cursor.text_of(span), span);
                return specifier(cursor, scope, value);
            }
            parse_integer(text).map_or(fail(token.span, "this is not a valid 64-bit number"), |n| Ok(Value::Number(n)))
        }
        Real => {
            cursor.advance();
            parse_real(text)
                .map_or(fail(token.span, "this is not a valid number"), |real| Ok(Value::Number(real.to_bits() as i64)))
        }
        Identifier if cursor.ahead(1).kind == LeftParen && is_function(text) => call(cursor, scope, depth),
        Identifier | String => {
            cursor.advance();
            let value = scope.symbol(text.trim_matches('"'), token.span);
            specifier(cursor, scope, value)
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

fn specifier(cursor: &mut Cursor, scope: &mut dyn Scope, value: Value) -> Evaluation {
    if !cursor.at(TokenKind::At) {
        return Ok(value);
    }
    let start = cursor.peek().span;
    while cursor.eat(TokenKind::At) && cursor.eat(TokenKind::Identifier) {}
    let span = cursor.span_from(start);
    if SPECIFIERS.iter().any(|known| known.eq_ignore_ascii_case(&cursor.text_of(span)[1..])) {
        return Ok(scope.relocated(value));
    }
    fail(
        span,
        "expected a relocation specifier: `@rel32@lo`, `@abs32@lo` or `@gotpcrel32@lo`, their `@hi` halves, \
         `@rel64`, `@abs64` or `@gotpcrel`",
    )
}

pub fn is_function(name: &str) -> bool {
    matches!(name, "max" | "min" | "or" | "instprefsize" | "alignto" | "extrasgprs" | "totalnumvgprs" | "occupancy")
}

fn call(cursor: &mut Cursor, scope: &mut dyn Scope, depth: u32) -> Evaluation {
    let name = cursor.advance().span;
    cursor.advance();
    let mut numbers = Vec::new();
    let mut unsettled = None;
    loop {
        let argument = binary(cursor, scope, 1, depth + 1)?;
        numbers.push(if let Value::Number(number) = argument { number } else { 0 });
        unsettled = match argument {
            Value::Number(_) => unsettled,
            Value::Unknown => Some(Value::Unknown),
            _ => unsettled.or(Some(Value::Deferred)),
        };
        if !cursor.eat(TokenKind::Comma) {
            break;
        }
    }
    if !cursor.eat(TokenKind::RightParen) {
        return fail(cursor.peek().span, "expected `,` or `)`");
    }
    let result = match (cursor.text_of(name), &numbers[..]) {
        ("max", _) => Value::Number(numbers.iter().copied().fold(i64::MIN, i64::max)),
        ("min", _) => Value::Number(numbers.iter().copied().fold(i64::MAX, i64::min)),
        ("or", _) => Value::Number(numbers.iter().fold(0, |bits, number| bits | number)),
        ("alignto", &[value, alignment]) => (value as u64)
            .checked_next_multiple_of(alignment as u64)
            .map_or(Value::Unknown, |aligned| Value::Number(aligned as i64)),
        (function @ "extrasgprs", [_, _, _])
        | (function @ "totalnumvgprs", [_, _])
        | (function @ "instprefsize", [_])
        | (function @ "occupancy", [_, _, _, _, _, _, _] | [_, _, _, _, _, _, _, _, _]) => {
            scope.call(function, &numbers)
        }
        _ => {
            let message = "`alignto` and `totalnumvgprs` take 2 arguments, `extrasgprs` 3, `instprefsize` 1, and `occupancy` 7 or 9";
            return fail(cursor.span_from(name), message);
        }
    };
    Ok(unsettled.unwrap_or(result))
}
