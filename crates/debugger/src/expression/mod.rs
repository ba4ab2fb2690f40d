//! The expressions of watches, conditions and log messages.

mod evaluate;
mod parse;

use std::fmt;

use amdgcn_emulator::Region;
use amdgcn_isa::Register;
use amdgcn_syntax::TokenKind;

use crate::names::Coordinate;
use crate::scene::Bits;
use crate::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer(i64),
    Real(f64),
}

impl Number {
    pub(crate) fn real(self) -> f64 {
        match self {
            Number::Integer(integer) => integer as f64,
            Number::Real(real) => real,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Number::Integer(integer) => write!(formatter, "{integer}"),
            // Most reals here come from single precision, whose digits past the eighth are noise.
            Number::Real(real) if f64::from(*real as f32) == *real => write!(formatter, "{:?}", *real as f32),
            Number::Real(real) => write!(formatter, "{real:?}"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Number(Number),
    Coordinate(Coordinate),
    /// With a lane's number, or without.
    Register(Register, Option<Box<Expression>>),
    /// With no index, the whole array. A buffer takes one index, or one for each of its dimensions.
    Array(Region, Vec<Expression>),
    /// A kernel argument that is no buffer.
    Argument(Bits),
    Cast(Shape, Box<Expression>),
    Unary(TokenKind, Box<Expression>),
    Binary(TokenKind, Box<[Expression; 2]>),
}

impl Expression {
    /// Whether each lane may get another value.
    pub(crate) fn is_per_lane(&self) -> bool {
        match self {
            Expression::Number(_) | Expression::Argument(_) => false,
            Expression::Coordinate(coordinate) => matches!(coordinate, Coordinate::Lane | Coordinate::WorkItem(_)),
            Expression::Register(register, None) => crate::code::is_vector(*register),
            Expression::Register(_, Some(inner)) | Expression::Cast(_, inner) | Expression::Unary(_, inner) => {
                inner.is_per_lane()
            }
            Expression::Array(_, indices) => indices.iter().any(Expression::is_per_lane),
            Expression::Binary(_, sides) => sides.iter().any(Expression::is_per_lane),
        }
    }
}
