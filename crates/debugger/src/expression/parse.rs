//! Text to an [`Expression`]. Operators bind as in Rust, and not as in the assembler, where `&` binds tighter than `+`.

use amdgcn_assembler::{FileId, Origin, tokens_of};
use amdgcn_emulator::Region;
use amdgcn_isa::{Register, is_register_name};
use amdgcn_syntax::{Cursor, Scope, TokenKind, Value, parse_integer, parse_real};

use super::{Expression, Number};
use crate::code::{Code, is_vector};
use crate::names::{ARGUMENT_PREFIX, Coordinate, LDS};
use crate::scene::Bits;
use crate::shape::Shape;

/// Parsing and evaluating recurse as deeply as an expression nests, and it cannot nest deeper than it has tokens.
const MOST_TOKENS: usize = 512;

type Parsed = Result<Expression, String>;

struct Parser<'a> {
    code: &'a Code,
    /// The statement whose symbols count.
    origin: Origin,
    text: &'a str,
    cursor: Cursor<'a>,
}

impl Code {
    pub(crate) fn parse(&self, text: &str, statement: Option<Origin>) -> Parsed {
        let tokens = tokens_of(text);
        if tokens.len() > MOST_TOKENS {
            return Err(format!("an expression has at most {MOST_TOKENS} tokens"));
        }
        let origin = statement.unwrap_or_else(|| self.program().origin_at(FileId::MAIN, u32::MAX));
        let mut parser = Parser { code: self, origin, text, cursor: Cursor::new(text, &tokens) };
        let expression = parser.binary(1)?;
        if parser.cursor.at_end() { Ok(expression) } else { Err(parser.unexpected("an operator")) }
    }
}

fn precedence(operator: TokenKind) -> u8 {
    use TokenKind::*;
    match operator {
        PipePipe => 1,
        AmpAmp => 2,
        EqualEqual | NotEqual | Less | LessEqual | Greater | GreaterEqual => 3,
        Pipe => 4,
        Caret => 5,
        Amp => 6,
        LessLess | GreaterGreater => 7,
        Plus | Minus => 8,
        Star | Slash | Percent => 9,
        _ => 0,
    }
}

impl Parser<'_> {
    fn unexpected(&self, wanted: &str) -> String {
        match self.cursor.peek() {
            _ if self.cursor.at_end() => format!("expected {wanted} at the end of `{}`", self.text.trim()),
            token if token.kind == TokenKind::Equal => "`=` compares nothing: write `==`".to_owned(),
            token => format!("expected {wanted}, not `{}`", self.cursor.text_of(token.span)),
        }
    }

    fn close(&mut self, bracket: TokenKind, spelling: &str) -> Result<(), String> {
        if self.cursor.eat(bracket) { Ok(()) } else { Err(self.unexpected(spelling)) }
    }

    fn binary(&mut self, weakest: u8) -> Parsed {
        let mut left = self.term()?;
        while precedence(self.cursor.peek().kind) >= weakest {
            let operator = self.cursor.advance().kind;
            left = Expression::Binary(operator, Box::new([left, self.binary(precedence(operator) + 1)?]));
        }
        Ok(left)
    }

    fn term(&mut self) -> Parsed {
        let token = self.cursor.peek();
        let word = self.cursor.text_of(token.span);
        let number = match token.kind {
            TokenKind::Integer => parse_integer(word).map(Number::Integer),
            TokenKind::Real => parse_real(word).map(Number::Real),
            TokenKind::Identifier => return self.name(word),
            TokenKind::LeftParen => return self.parenthesised(),
            TokenKind::Minus | TokenKind::Tilde | TokenKind::Exclaim => {
                return Ok(Expression::Unary(self.cursor.advance().kind, Box::new(self.term()?)));
            }
            _ => return Err(self.unexpected("a number, a register or a name")),
        };
        self.cursor.advance();
        number.map(Expression::Number).ok_or_else(|| format!("`{word}` is not a number"))
    }

    fn parenthesised(&mut self) -> Parsed {
        self.cursor.advance();
        let inner = self.binary(1)?;
        self.close(TokenKind::RightParen, "`)`").map(|()| inner)
    }

    fn name(&mut self, name: &str) -> Parsed {
        if let Some(register) = self.register(name)? {
            return self.lane_of(register);
        }
        let span = self.cursor.advance().span;
        if let Some(shape) = Shape::named(name, self.code.target()).filter(|_| self.cursor.at(TokenKind::LeftParen)) {
            return Ok(Expression::Cast(shape, Box::new(self.parenthesised()?)));
        } else if let Some(coordinate) = Coordinate::named(name) {
            return Ok(Expression::Coordinate(coordinate));
        } else if name == LDS {
            return Ok(Expression::Array(Region::Lds, self.indices()?));
        }
        let (prepared, argument) = (&self.code.prepared, name.strip_prefix(ARGUMENT_PREFIX).unwrap_or(name));
        let symbol = self.code.program().scope(self.origin).symbol(name, span);
        // Sources often give an argument's offset a symbol of the same name, and a symbol takes no index.
        let is_symbol = matches!(symbol, Value::Number(_)) && !self.cursor.at(TokenKind::LeftBracket);
        if let Some(buffer) = prepared.buffer_named(argument).filter(|_| !is_symbol) {
            return Ok(Expression::Array(Region::Buffer(buffer), self.indices()?));
        } else if let Value::Number(number) = symbol {
            return Ok(Expression::Number(Number::Integer(number)));
        } else if let Some(parameter) = prepared.arguments.iter().find(|parameter| parameter.name == argument) {
            return Ok(Expression::Argument(Bits::of_argument(parameter)));
        } else if let Some(register) = self.defined_register(name) {
            return self.lane_of(register);
        }
        match name {
            "inf" => Ok(Expression::Number(Number::Real(f64::INFINITY))),
            "nan" => Ok(Expression::Number(Number::Real(f64::NAN))),
            _ => Err(format!("`{name}` is no register, kernel argument or symbol with a number")),
        }
    }

    /// Reads `v4` or `v[acc+3]`, and leaves a lane's number that follows.
    fn register(&mut self, name: &str) -> Result<Option<Register>, String> {
        if !is_register_name(name) {
            return Ok(None);
        }
        let tokens = self.cursor.rest();
        let first_named = |length: usize| {
            let (cursor, mut scope) =
                (Cursor::new(self.text, &tokens[..length]), self.code.program().scope(self.origin));
            let named = Register::all_named(cursor, self.code.target(), &mut scope);
            named.first().filter(|(_, span)| span.start == tokens[0].span.start).map(|(register, _)| *register)
        };
        let bracketed =
            tokens.iter().position(|token| token.kind == TokenKind::RightBracket).map_or(1, |last| last + 1);
        let found = [1, bracketed].into_iter().find_map(|length| Some((first_named(length)?, length)));
        // `a[5]` is an element of the argument `a`, unless the kernel has such registers.
        let is_argument = self.code.prepared.arguments.iter().any(|parameter| parameter.name == name);
        match found.filter(|(register, _)| !is_argument || self.code.register_count(register.file) > 0) {
            Some((register, length)) => {
                (0..length).for_each(|_| _ = self.cursor.advance());
                Ok(Some(register))
            }
            None if is_argument || !self.code.program().definitions_of(name).is_empty() => Ok(None),
            None => {
                let length = if self.cursor.ahead(1).kind == TokenKind::LeftBracket { bracketed } else { 1 };
                let written = self.cursor.text_of(tokens[0].span.to(tokens[length - 1].span));
                Err(format!("`{written}` is no register of {}", self.code.target().processor().name()))
            }
        }
    }

    /// The register that a name from `#define` stands for.
    fn defined_register(&self, name: &str) -> Option<Register> {
        let mentions = &self.code.program().preprocessed()?.mentions;
        let body = mentions.iter().find(|mention| mention.define.name == name)?.define.text.strip_prefix(name)?;
        let (tokens, mut scope) = (tokens_of(body), self.code.program().scope(self.origin));
        let named = Register::all_named(Cursor::new(body, &tokens), self.code.target(), &mut scope);
        named.first().filter(|(_, span)| span.text(body) == body.trim()).map(|(register, _)| *register)
    }

    fn lane_of(&mut self, register: Register) -> Parsed {
        let mut indices = self.indices()?;
        match indices.len() {
            0 => Ok(Expression::Register(register, None)),
            1 if is_vector(register) => Ok(Expression::Register(register, indices.pop().map(Box::new))),
            // A lane's bit of a mask.
            1 if register.count <= 2 => {
                let sides = [Expression::Register(register, None), indices.remove(0)];
                let shifted = Expression::Binary(TokenKind::GreaterGreater, Box::new(sides));
                Ok(Expression::Binary(TokenKind::Amp, Box::new([shifted, Expression::Number(Number::Integer(1))])))
            }
            _ => Err(format!("`{register}` cannot be indexed like this: a vector register takes one lane's number")),
        }
    }

    /// Reads `[1][2]` or `[1, 2]`, if there is a bracket.
    fn indices(&mut self) -> Result<Vec<Expression>, String> {
        let mut indices = Vec::new();
        while self.cursor.eat(TokenKind::LeftBracket) {
            indices.push(self.binary(1)?);
            while self.cursor.eat(TokenKind::Comma) {
                indices.push(self.binary(1)?);
            }
            self.close(TokenKind::RightBracket, "`]`")?;
        }
        Ok(indices)
    }
}

impl Bits {
    /// Of a structure that is passed by value, its first 64 bits.
    pub(crate) fn of_argument(parameter: &amdgcn_runner::Parameter) -> Bits {
        Bits {
            region: Region::Arguments,
            first: u64::from(parameter.offset) * 8,
            width: parameter.size.clamp(1, 8) * 8,
        }
    }
}
