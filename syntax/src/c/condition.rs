//! Integer constant expressions, as in `#if`, with values that may be unknown.

use super::lexer::{CToken, CTokenKind};
use super::texts::Texts;
use crate::parse_integer;

const DEEPEST: u32 = 200;
/// The binary operators, from the loosest binding to the tightest.
const BINARY_OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Copy)]
struct Number {
    bits: i64,
    is_unsigned: bool,
}

fn signed(bits: impl Into<i64>) -> Number {
    Number { bits: bits.into(), is_unsigned: false }
}

/// A value, which is `None` if it is unknown, or else what is wrong with the expression.
type Evaluation<T> = Result<Option<T>, &'static str>;

/// The tokens are already expanded. `value_of` answers for the names that remain.
pub(super) fn evaluate(tokens: &[CToken], texts: &Texts, value_of: &dyn Fn(&str) -> Option<i64>) -> Evaluation<i64> {
    let mut parser = Parser { tokens, texts, value_of, position: 0, depth: 0 };
    let value = parser.choice(true)?;
    if parser.position < tokens.len() { Err("an operator is missing") } else { Ok(value.map(|number| number.bits)) }
}

struct Parser<'a> {
    tokens: &'a [CToken],
    texts: &'a Texts,
    value_of: &'a dyn Fn(&str) -> Option<i64>,
    position: usize,
    depth: u32,
}

/// In these methods, `counts` is false in an operand that `&&`, `||` or `?:` may leave out.
impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        self.texts.at(self.tokens, self.position)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.position += usize::from(found);
        found
    }

    fn deeper(&mut self, parse: impl FnOnce(&mut Self) -> Evaluation<Number>) -> Evaluation<Number> {
        self.depth += 1;
        let value = if self.depth > DEEPEST { Err("it is nested too deeply") } else { parse(self) };
        self.depth -= 1;
        value
    }

    fn choice(&mut self, counts: bool) -> Evaluation<Number> {
        let condition = self.binary(0, counts)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let truth = condition.map(|number| number.bits != 0);
        let first = self.deeper(|parser| parser.choice(counts && truth == Some(true)))?;
        if !self.eat(":") {
            return Err("a `?` has no `:`");
        }
        let second = self.deeper(|parser| parser.choice(counts && truth == Some(false)))?;
        Ok(truth.and_then(|truth| if truth { first } else { second }))
    }

    fn binary(&mut self, loosest: usize, counts: bool) -> Evaluation<Number> {
        let mut left = self.deeper(|parser| parser.unary(counts))?;
        loop {
            let operator = self.peek();
            let level = BINARY_OPERATORS.iter().position(|level| level.contains(&operator));
            let Some(level) = level.filter(|&level| level >= loosest) else { return Ok(left) };
            self.position += 1;
            let truth = |value: Option<Number>| value.map(|number| number.bits != 0);
            // The value of one side that settles the whole.
            let deciding = Some(operator == "||").filter(|_| matches!(operator, "||" | "&&"));
            let right_counts = counts && deciding.is_none_or(|deciding| truth(left) == Some(!deciding));
            let right = self.binary(level + 1, right_counts)?;
            left = match (deciding, left, right) {
                (Some(value), ..) if [truth(left), truth(right)].contains(&deciding) => Some(signed(value)),
                (Some(value), Some(_), Some(_)) => Some(signed(!value)),
                (_, _, Some(Number { bits: 0, .. })) if matches!(operator, "/" | "%") => match counts {
                    true => return Err("it divides by zero"),
                    false => None,
                },
                (_, Some(left), Some(right)) => Some(apply(operator, left, right)),
                _ => None,
            };
        }
    }

    fn unary(&mut self, counts: bool) -> Evaluation<Number> {
        let token = *self.tokens.get(self.position).ok_or("a value is missing")?;
        let text = self.peek();
        self.position += 1;
        match (token.kind, text) {
            (_, "(") => {
                let value = self.choice(counts)?;
                if self.eat(")") { Ok(value) } else { Err("a `(` has no `)`") }
            }
            (_, "+" | "-" | "~" | "!") => Ok(self.deeper(|parser| parser.unary(counts))?.map(|number| match text {
                "-" => Number { bits: number.bits.wrapping_neg(), ..number },
                "~" => Number { bits: !number.bits, ..number },
                "!" => signed(number.bits == 0),
                _ => number,
            })),
            (CTokenKind::Character, _) => Ok(parse_integer(text).map(signed)),
            (CTokenKind::Number, _) => {
                let bits = parse_integer(&text.replace('\'', "")).ok_or("it has a number that is no integer")?;
                Ok(Some(Number { bits, is_unsigned: bits < 0 || text.contains(['u', 'U']) }))
            }
            (CTokenKind::Identifier, _) if self.eat("(") => self.call(text),
            (CTokenKind::Identifier, _) => Ok((self.value_of)(text).map(signed)),
            _ => Err("a value is missing"),
        }
    }

    /// Evaluates a call of an unknown macro, or of one of the compiler's tests, such as `__has_builtin`.
    fn call(&mut self, name: &str) -> Evaluation<Number> {
        if (self.value_of)(name).is_some() && !name.starts_with("__") {
            return Err("it calls a macro that is not defined");
        }
        let mut depth = 1;
        while depth > 0 && self.position < self.tokens.len() {
            depth += i32::from(self.peek() == "(") - i32::from(self.peek() == ")");
            self.position += 1;
        }
        Ok(None)
    }
}

/// A divisor is not zero.
fn apply(operator: &str, left: Number, right: Number) -> Number {
    let is_shift = matches!(operator, "<<" | ">>");
    let is_unsigned = left.is_unsigned || right.is_unsigned && !is_shift;
    let widen = |number: Number| if is_unsigned { i128::from(number.bits as u64) } else { i128::from(number.bits) };
    let (a, b) = (widen(left), widen(right));
    let bits = match operator {
        "==" => return signed(a == b),
        "!=" => return signed(a != b),
        "<" => return signed(a < b),
        ">" => return signed(a > b),
        "<=" => return signed(a <= b),
        ">=" => return signed(a >= b),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "<<" => a << b.clamp(0, 64),
        ">>" => a >> b.clamp(0, 64),
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a / b,
        _ => a % b,
    };
    Number { bits: bits as i64, is_unsigned }
}
