//! Puts a value of the dry run into the user's terms.

use amdgcn_flow::Position;
use amdgcn_flow::dry_run::{Primitive, Unknown, Value};
use amdgcn_flow::launch::{ArgumentKind, Launch};
use amdgcn_isa::launch::LaunchValue;

use super::launch::{describe_argument_bytes, describe_launch_value, spannable};
use super::pattern::{self, Term, number, sum};

/// A longer formula says less than the line that computes it.
pub(super) const LONGEST: usize = 160;

pub struct Wording<'a> {
    pub launch: &'a Launch,
    /// For each work-item, whether its lane is on. The others need not fit a formula.
    pub active: Option<&'a [bool]>,
    /// Names the place of an instruction, as in "line 12".
    pub line: Box<dyn Fn(Position) -> String + 'a>,
}

/// The unknown that a value is, with nothing added.
pub(super) fn plain(value: &Value) -> Option<&Unknown> {
    match &value.terms[..] {
        [(1, unknown)] if value.numbers.iter().all(|&number| number == 0) => Some(unknown),
        _ => None,
    }
}

impl Wording<'_> {
    /// What the first of these words holds, with those after it that belong to it, and how many they are together.
    pub fn describe(&self, words: &[&Value]) -> (Option<String>, usize) {
        if let Some(pointer) = words.get(1).and_then(|high| self.pointer(words[0], high)) {
            return (Some(pointer), 2);
        }
        let text = match plain(words[0]) {
            Some(Unknown::Argument(offset)) => Some(describe_argument_bytes(self.launch, *offset..offset + 4)),
            Some(Unknown::Computed(primitive, operands)) => self.application(*primitive, operands),
            // The line that writes it is named anyway.
            Some(Unknown::Result(..)) => None,
            _ => words[0].as_constant().map(constant).or_else(|| self.formula(words[0])),
        };
        (text.filter(|text| text.len() <= LONGEST), 1)
    }

    /// Two words that are a pointer, perhaps with something added.
    fn pointer(&self, low: &Value, high: &Value) -> Option<String> {
        let has = |value: &Value, unknown: Unknown| value.terms.contains(&(1, unknown));
        let (index, name, alone) = low.terms.iter().enumerate().find_map(|(index, term)| match term {
            (1, Unknown::Argument(offset)) if has(high, Unknown::Argument(offset + 4)) => {
                let argument = self.launch.argument_at(*offset);
                let name = describe_argument_bytes(self.launch, *offset..offset + 8);
                let kind = if argument.is_some_and(|argument| argument.kind == ArgumentKind::Pointer) {
                    ", a pointer"
                } else {
                    ""
                };
                argument
                    .is_none_or(|argument| argument.bytes().contains(&(offset + 7)))
                    .then(|| (index, name.clone(), name + kind))
            }
            (1, Unknown::Launch(value, 0)) if has(high, Unknown::Launch(*value, 1)) => {
                let name = describe_launch_value(*value, self.launch);
                Some((index, name.clone(), name))
            }
            _ => None,
        })?;
        let mut added = low.clone();
        added.terms.remove(index);
        Some(match self.parts(&added) {
            Some((terms, 0)) if terms.is_empty() => alone,
            Some((terms, constant)) => sum(&[vec![(name, 1)], terms].concat(), constant),
            None => format!("{name} plus an offset"),
        })
    }

    pub fn formula(&self, value: &Value) -> Option<String> {
        if let ([(u32::MAX, Unknown::Computed(Primitive::Equal, sides))], [1]) = (&value.terms[..], &value.numbers[..])
        {
            return Some(format!("{} != {}", self.operand(&sides[0])?, self.operand(&sides[1])?));
        }
        self.parts(value).map(|(terms, constant)| sum(&terms, constant))
    }

    /// In brackets, unless it is one name or number.
    pub(super) fn operand(&self, value: &Value) -> Option<String> {
        let text = self.formula(value)?;
        Some(if plain(value).is_some() || !text.contains(' ') { text } else { format!("({text})") })
    }

    fn parts(&self, value: &Value) -> Option<(Vec<Term>, u32)> {
        let unknowns = value.terms.iter().map(|(factor, unknown)| Some((self.unknown(unknown)?, *factor)));
        let mut terms: Vec<Term> = unknowns.collect::<Option<_>>()?;
        let Some(pattern) = pattern::find(&value.numbers, self.active, self.launch) else {
            terms.push(("a number for each lane".into(), 1));
            return (terms.len() > 1).then_some((terms, 0));
        };
        terms.extend(pattern.terms);
        Some((terms, pattern.constant))
    }

    fn unknown(&self, unknown: &Unknown) -> Option<String> {
        Some(match unknown {
            Unknown::Launch(value @ LaunchValue::WorkgroupId(_), _) => describe_launch_value(*value, self.launch),
            Unknown::Launch(value, word) => {
                let name = describe_launch_value(*value, self.launch);
                if self.launch.register_of(*value)?.count > 1 {
                    format!("(word {word} of {name})")
                } else {
                    format!("({name})")
                }
            }
            Unknown::Argument(offset) => match self.launch.argument_at(*offset) {
                Some(argument) if argument.bytes() == (*offset..offset + 4) => {
                    format!("`{}`", spannable(&argument.name))
                }
                _ => format!("({})", describe_argument_bytes(self.launch, *offset..offset + 4)),
            },
            Unknown::Result(position, _) => format!("(the result of {})", (self.line)(*position)),
            Unknown::Computed(primitive, operands) => match self.application(*primitive, operands)? {
                product if *primitive == Primitive::Multiply => product,
                other => format!("({other})"),
            },
            Unknown::Ballot(..) | Unknown::Uniform | Unknown::Other => return None,
        })
    }

    fn application(&self, primitive: Primitive, operands: &[Value]) -> Option<String> {
        let is_bitwise = matches!(primitive, Primitive::And | Primitive::Or | Primitive::Xor);
        let text = |operand: &Value| match operand.as_constant() {
            Some(mask @ 10..) if is_bitwise => Some(format!("{mask:#x}")),
            _ => self.operand(operand),
        };
        let texts: Vec<String> = operands.iter().map(text).collect::<Option<_>>()?;
        let infix = |symbol: &str| Some(format!("{} {symbol} {}", texts[0], texts[1]));
        let signed = |index: usize| match operands[index].as_constant() {
            Some(_) => texts[index].clone(),
            None => format!("signed({})", self.formula(&operands[index]).unwrap_or_default()),
        };
        match primitive {
            Primitive::Multiply => infix("*"),
            Primitive::ShiftLeft => infix("<<"),
            Primitive::ShiftRight => infix(">>"),
            Primitive::ShiftRightSigned => Some(format!("{} >> {}", signed(0), texts[1])),
            Primitive::And => infix("&"),
            Primitive::Or => infix("|"),
            Primitive::Xor => infix("^"),
            Primitive::Equal => infix("=="),
            Primitive::Less => infix("<"),
            Primitive::LessSigned => Some(format!("{} < {}", signed(0), signed(1))),
            Primitive::MinSigned => Some(format!("min({}, {})", signed(0), signed(1))),
            Primitive::Min => Some(format!("min({})", texts.join(", "))),
            Primitive::MaxSigned => Some(format!("max({}, {})", signed(0), signed(1))),
            Primitive::Max => Some(format!("max({})", texts.join(", "))),
            Primitive::Select => Some(format!("{} ? {} : {}", texts[0], texts[1], texts[2])),
            _ => None,
        }
    }
}

/// With the float that it is, where it looks like one.
fn constant(bits: u32) -> String {
    let float = f32::from_bits(bits);
    let is_float = (1e-3..1e6).contains(&float.abs()) && float.to_string().len() <= 7;
    if is_float { format!("{bits:#x}, the float {float:?}") } else { number(bits) }
}
