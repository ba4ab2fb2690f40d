//! The value of an [`Expression`] for one lane of a wave.

use amdgcn_assembler::launch_setting::ElementType;
use amdgcn_assembler::wording::count;
use amdgcn_emulator::Region;
use amdgcn_runner::{Numbers, low_bits};
use amdgcn_syntax::TokenKind;

use super::{Expression, Number};
use crate::names::Coordinate;
use crate::scene::{Bits, Scene, Storage, Subject, width_of};
use crate::shape::{Shape, is_float, signed};
use crate::text::list;

/// A number, and the bits that it was read from, if it was read.
#[derive(Clone, Copy)]
struct Term {
    number: Number,
    stored: Option<(u64, Shape)>,
}

impl Term {
    fn computed(number: Number) -> Term {
        Term { number, stored: None }
    }

    fn read(bits: u64, width: u32, shape: Shape) -> Term {
        let number = match shape {
            Shape::Elements(element, _) if is_float(element) => {
                Number::Real(element.decode(low_bits(bits, element.bits())))
            }
            Shape::Elements(element, _) if element.element().is_signed() => {
                Number::Integer(signed(bits, element.bits()))
            }
            Shape::Elements(element, _) => Number::Integer(low_bits(bits, element.bits()) as i64),
            // As it is shown: a small negative number, and else the bits.
            Shape::Untyped if shape.text(bits, width).starts_with('-') => Number::Integer(signed(bits, width)),
            _ => Number::Integer(bits as i64),
        };
        Term { number, stored: Some((bits, shape)) }
    }

    /// Beside a real number, a word of no known type is a float.
    fn real_beside(self, other: Term) -> f64 {
        match (self.stored, other.number) {
            (Some((bits, Shape::Untyped)), Number::Real(_)) if bits >> 32 == 0 => ElementType::F32.decode(bits),
            _ => self.number.real(),
        }
    }

    fn bits(self) -> Result<i64, String> {
        match (self.stored, self.number) {
            (_, Number::Integer(integer)) => Ok(integer),
            (Some((bits, _)), _) => Ok(bits as i64),
            (None, real) => Err(format!("{real} is not an integer")),
        }
    }

    fn is_true(self) -> bool {
        self.number.real() != 0.0
    }
}

fn truth(holds: bool) -> Number {
    Number::Integer(holds.into())
}

impl Scene<'_> {
    /// The lanes that an expression is worked out for: one is enough if they all get the same.
    fn lanes_of(self, expression: &Expression) -> impl Iterator<Item = usize> {
        self.lanes().take(if expression.is_per_lane() { usize::MAX } else { 1 })
    }

    /// A condition on a whole vector register holds if it does in any active lane.
    pub(crate) fn holds(self, condition: &Expression) -> Result<bool, String> {
        if condition.is_per_lane() && self.wave.exec() == 0 {
            return Ok(false);
        }
        for lane in self.lanes_of(condition) {
            if self.term(condition, lane)?.is_true() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn number(self, expression: &Expression, lane: usize) -> Result<Number, String> {
        Ok(self.term(expression, lane)?.number)
    }

    pub(crate) fn expression_text(self, expression: &Expression) -> Result<String, String> {
        if let Some(subject) = self.subject(expression)? {
            return Ok(self.text(subject));
        }
        let mut texts = Vec::new();
        for lane in self.lanes_of(expression) {
            texts.push(match self.term(expression, lane)? {
                Term { stored: Some((bits, shape)), .. } => {
                    self.value_text(shape, bits, if bits >> 32 == 0 { 32 } else { 64 })
                }
                Term { number, .. } => number.to_string(),
            });
        }
        Ok(if expression.is_per_lane() { list(texts.into_iter()) } else { texts.concat() })
    }

    /// The one storage that an expression names. `None` if it computes a value, or names another for each lane.
    pub(crate) fn subject(self, expression: &Expression) -> Result<Option<Subject>, String> {
        let is_whole_register = |expression: &Expression| matches!(expression, Expression::Register(_, None));
        let names_one = match expression {
            Expression::Cast(_, inner) if is_whole_register(inner) => true,
            _ => is_whole_register(expression) || !expression.is_per_lane(),
        };
        if names_one { self.subject_for(expression, 0) } else { Ok(None) }
    }

    fn subject_for(self, expression: &Expression, lane: usize) -> Result<Option<Subject>, String> {
        let storage = match expression {
            Expression::Register(register, None) => Storage::Register(*register, None),
            Expression::Register(register, Some(chosen)) => {
                let chosen = self.index(chosen, lane, self.code.lane_count() as u64, "the wave", "lane")?;
                Storage::Register(*register, Some(chosen as usize))
            }
            Expression::Array(region, indices) if indices.is_empty() => Storage::Array(*region),
            Expression::Array(region, indices) => Storage::Memory(self.indexed(*region, indices, lane)?),
            Expression::Argument(bits) => Storage::Memory(*bits),
            Expression::Cast(shape, inner) => {
                let Some(Subject { mut storage, .. }) = self.subject_for(inner, lane)? else { return Ok(None) };
                if let (Storage::Memory(bits), Some(width)) = (&mut storage, shape.bits()) {
                    *bits = self.within_region(Bits { width, ..*bits })?;
                }
                return Ok(Some(Subject { storage, cast: Some(*shape) }));
            }
            _ => return Ok(None),
        };
        Ok(Some(Subject { storage, cast: None }))
    }

    fn index(self, index: &Expression, lane: usize, size: u64, owner: &str, unit: &str) -> Result<u64, String> {
        let Number::Integer(index) = self.number(index, lane)? else { return Err("an index is an integer".into()) };
        let inside = u64::try_from(index).ok().filter(|&index| index < size);
        inside.ok_or_else(|| format!("{owner} has {}, so {index} is outside it", count(size, unit)))
    }

    fn indexed(self, region: Region, indices: &[Expression], lane: usize) -> Result<Bits, String> {
        let name = format!("`{}`", self.expression_of(Storage::Array(region)));
        match (region, indices) {
            (Region::Lds, [address]) => {
                let address = self.index(address, lane, self.code.region_bytes(region), &name, "byte")?;
                let left = (self.code.region_bytes(region) - address).min(4) as u32;
                Ok(Bits { region, first: address * 8, width: left * 8 })
            }
            (_, [index]) => {
                Ok(self.element(region, self.index(index, lane, self.element_count(region), &name, "element")?))
            }
            (Region::Buffer(buffer), _) if self.code.prepared.buffers[buffer].shape.len() == indices.len() => {
                let mut flat = 0;
                for (index, &side) in indices.iter().zip(&self.code.prepared.buffers[buffer].shape) {
                    flat =
                        flat * side + self.index(index, lane, side, &format!("that dimension of {name}"), "element")?;
                }
                Ok(self.element(region, flat))
            }
            _ => Err(format!("{name} does not have {}", count(indices.len(), "dimension"))),
        }
    }

    fn within_region(self, bits: Bits) -> Result<Bits, String> {
        match bits.bytes().end <= self.code.region_bytes(bits.region) {
            true => Ok(bits),
            false => Err(format!("a value of {} bits there reaches past the end", bits.width)),
        }
    }

    fn term(self, expression: &Expression, lane: usize) -> Result<Term, String> {
        if let Some(subject) = self.subject_for(expression, lane)? {
            return self.read(subject, lane);
        }
        let (launch, id) = (&self.code.prepared.launch, self.wave.id());
        Ok(Term::computed(match expression {
            Expression::Coordinate(coordinate) => Number::Integer(i64::from(match *coordinate {
                Coordinate::Workgroup(axis) => launch.workgroup_id(id.workgroup)[axis],
                Coordinate::Wave => id.wave,
                Coordinate::WorkItem(axis) => launch.work_item_id(id.wave, lane as u32)[axis],
                Coordinate::Lane => lane as u32,
            })),
            Expression::Cast(shape, inner) => {
                let bits = self.term(inner, lane)?.bits()? as u64;
                return Ok(Term::read(low_bits(bits, shape.bits().unwrap_or(64)), 64, *shape));
            }
            Expression::Unary(operator, inner) => match (operator, self.term(inner, lane)?) {
                (TokenKind::Exclaim, term) => truth(!term.is_true()),
                (TokenKind::Tilde, term) => Number::Integer(!term.bits()?),
                (_, Term { number: Number::Integer(integer), .. }) => Number::Integer(integer.wrapping_neg()),
                (_, term) => Number::Real(-term.number.real()),
            },
            Expression::Binary(operator, sides) => {
                let (left, right) = (self.term(&sides[0], lane)?, || self.term(&sides[1], lane));
                match operator {
                    TokenKind::AmpAmp => truth(left.is_true() && right()?.is_true()),
                    TokenKind::PipePipe => truth(left.is_true() || right()?.is_true()),
                    _ => combine(*operator, left, right()?)?,
                }
            }
            Expression::Number(number) => *number,
            Expression::Register(..) | Expression::Array(..) | Expression::Argument(_) => {
                unreachable!("these name a storage, which has been read above")
            }
        }))
    }

    fn read(self, subject: Subject, lane: usize) -> Result<Term, String> {
        let name = || self.expression_of(subject.storage);
        match subject.storage {
            Storage::Register(register, _) if register.count > 2 => {
                Err(format!("`{}` is too wide for a number", name()))
            }
            Storage::Register(register, chosen) => {
                let bits = self.register_bits(register, chosen.unwrap_or(lane));
                Ok(Term::read(bits, width_of(register), self.shape(subject)))
            }
            Storage::Memory(bits) => Ok(Term::read(self.memory_bits(bits), bits.width, self.shape(subject))),
            Storage::Array(_) => Err(format!("`{0}` needs an index, as in `{0}[0]`", name())),
        }
    }
}

fn combine(operator: TokenKind, left: Term, right: Term) -> Result<Number, String> {
    use TokenKind::*;
    let distance = || right.bits().map(|bits| u32::try_from(bits).unwrap_or(u32::MAX));
    Ok(Number::Integer(match (operator, left.number, right.number) {
        (Amp, ..) => left.bits()? & right.bits()?,
        (Pipe, ..) => left.bits()? | right.bits()?,
        (Caret, ..) => left.bits()? ^ right.bits()?,
        (LessLess, ..) => left.bits()?.unbounded_shl(distance()?),
        (GreaterGreater, ..) => left.bits()?.unbounded_shr(distance()?),
        (_, Number::Real(_), _) | (_, _, Number::Real(_)) => return Ok(combine_reals(operator, left, right)),
        (Plus, Number::Integer(first), Number::Integer(second)) => first.wrapping_add(second),
        (Minus, Number::Integer(first), Number::Integer(second)) => first.wrapping_sub(second),
        (Star, Number::Integer(first), Number::Integer(second)) => first.wrapping_mul(second),
        (Slash | Percent, _, Number::Integer(0)) => return Err("division by zero".into()),
        (Slash, Number::Integer(first), Number::Integer(second)) => first.wrapping_div(second),
        (Percent, Number::Integer(first), Number::Integer(second)) => first.wrapping_rem(second),
        (_, Number::Integer(first), Number::Integer(second)) => {
            // A word equals -1 and 0xffffffff alike, whichever way it is shown.
            let is_stored = left.stored.or(right.stored).is_some();
            let are_words = [first, second].iter().all(|value| (i32::MIN.into()..=u32::MAX.into()).contains(value));
            let is_equal = first == second || is_stored && are_words && first as u32 == second as u32;
            return Ok(compare(operator, is_equal, first < second, first > second));
        }
    }))
}

fn combine_reals(operator: TokenKind, left: Term, right: Term) -> Number {
    let (first, second) = (left.real_beside(right), right.real_beside(left));
    Number::Real(match operator {
        TokenKind::Plus => first + second,
        TokenKind::Minus => first - second,
        TokenKind::Star => first * second,
        TokenKind::Slash => first / second,
        TokenKind::Percent => first % second,
        _ => {
            let is_equal = match (left.stored, right.stored) {
                (Some((_, shape)), None) => first == rounded(second, shape),
                (None, Some((_, shape))) => second == rounded(first, shape),
                _ => first == second,
            };
            return compare(operator, is_equal, first < second, first > second);
        }
    })
}

/// `v4[0] == 0.1` means the 0.1 that the register's type can hold.
fn rounded(value: f64, shape: Shape) -> f64 {
    match shape {
        Shape::Elements(element, _) if is_float(element) => element.decode(element.encode(value)),
        Shape::Untyped => f64::from(value as f32),
        _ => value,
    }
}

fn compare(operator: TokenKind, is_equal: bool, is_less: bool, is_greater: bool) -> Number {
    truth(match operator {
        TokenKind::EqualEqual => is_equal,
        TokenKind::NotEqual => !is_equal,
        TokenKind::Less => is_less && !is_equal,
        TokenKind::LessEqual => is_less || is_equal,
        TokenKind::Greater => is_greater && !is_equal,
        _ => is_greater || is_equal,
    })
}
