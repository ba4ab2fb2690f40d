//! Words the condition of a branch, or of a lane's bit in a mask, as a comparison.

use amdgcn_flow::dry_run::{Primitive, Unknown, Value};

use super::formula::{LONGEST, Wording, plain};

/// The value whose lanes give the bits of a mask, or of its two words ORed together. Lanes that are known to be off
/// are left aside.
fn bits_of_mask(mask: &Value) -> Option<&Value> {
    match plain(mask)? {
        Unknown::Ballot(bits, _) => Some(bits),
        Unknown::Computed(Primitive::Or, words) => {
            bits_of_mask(&words[0]).filter(|&low| Some(low) == bits_of_mask(&words[1]))
        }
        Unknown::Computed(Primitive::And, parts) if parts[1].terms.is_empty() => bits_of_mask(&parts[0]),
        _ => None,
    }
}

/// A comparison of names goes into one code span. One that has phrases, such as "the result of line 5", stays prose.
fn as_code(comparison: String) -> String {
    if comparison.contains(" of ") { comparison } else { format!("`{}`", comparison.replace('`', "")) }
}

impl Wording<'_> {
    /// When a value that is 0 or 1 is 1, as in "`K < 64`".
    pub fn condition(&self, flag: &Value) -> Option<String> {
        self.truth(flag, true).filter(|text| text.len() <= LONGEST)
    }

    /// When a lane that is on has its bit set in these words of a mask.
    pub fn lane_condition(&self, words: &[&Value]) -> Option<String> {
        let bits = bits_of_mask(words.first()?)?;
        self.condition(bits).filter(|_| words.iter().all(|word| bits_of_mask(word) == Some(bits)))
    }

    fn truth(&self, flag: &Value, holds: bool) -> Option<String> {
        let (unknown, holds) = match (&flag.terms[..], &flag.numbers[..]) {
            ([(u32::MAX, unknown)], [1]) => (unknown, !holds),
            _ => (plain(flag)?, holds),
        };
        let Unknown::Computed(primitive, operands) = unknown else { return None };
        let [left, right] = &operands[..] else { return None };
        let compared = |left: &Value, symbols: [&str; 2], right: &Value| {
            Some(as_code(format!("{} {} {}", self.side(left)?, symbols[usize::from(holds)], self.side(right)?)))
        };
        match primitive {
            Primitive::Equal if right.as_constant() == Some(0) => self.is_set(left, !holds),
            Primitive::Equal => compared(left, ["!=", "=="], right),
            Primitive::Less | Primitive::LessSigned if left.as_constant().is_some() => {
                compared(right, ["<=", ">"], left)
            }
            Primitive::Less | Primitive::LessSigned => compared(left, [">=", "<"], right),
            Primitive::And | Primitive::Or if is_comparison(left) && is_comparison(right) => {
                let word = if (*primitive == Primitive::And) == holds { "and" } else { "or" };
                Some(format!("{} {word} {}", self.truth(left, holds)?, self.truth(right, holds)?))
            }
            _ => self.is_set(&Value { numbers: vec![0], terms: vec![(1, unknown.clone())] }, holds),
        }
    }

    /// When a value is not 0, or when it is.
    fn is_set(&self, value: &Value, is_set: bool) -> Option<String> {
        match bits_of_mask(value) {
            Some(bits) => Some(format!("{} lane has {}", if is_set { "some" } else { "no" }, self.truth(bits, true)?)),
            None => Some(as_code(format!("{} {} 0", self.side(value)?, if is_set { "!=" } else { "==" }))),
        }
    }

    /// A sum needs no brackets beside a comparison, and any other operation brings its own.
    fn side(&self, value: &Value) -> Option<String> {
        if is_comparison(value) { self.operand(value) } else { self.formula(value) }
    }
}

fn is_comparison(value: &Value) -> bool {
    let compares =
        |primitive: &Primitive| matches!(primitive, Primitive::Equal | Primitive::Less | Primitive::LessSigned);
    matches!(&value.terms[..], [(1 | u32::MAX, Unknown::Computed(primitive, _))] if compares(primitive))
}
