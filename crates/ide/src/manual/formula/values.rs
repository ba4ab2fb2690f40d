//! Prints the values of a formula. A formula spells out in masks and shifts what readers know as a half, a sign or a register
//! pair, so those shapes are recognised here.

use std::cell::Cell;

use amdgcn_isa::RegisterFile;
use amdgcn_semantics::memory::{Access, Action, Space};
use amdgcn_semantics::{Element, Expression, Format, Formula, IntOp, Location, Logic, NodeId, Op, Relation, Type};

use super::names::Names;
use super::operations::{self, Operands};
use super::term::Term;

/// A longer formula is harder to read than the sentence beside it, and is left out.
pub(super) const LONGEST_FORMULA: usize = 120;

/// How the bits of a value are read by the operation that takes it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Whole,
    LowHalf,
    Float(Format),
}

pub(super) struct Printer<'a> {
    pub(super) formula: &'a Formula,
    pub(super) names: Names<'a>,
    /// The values that earlier statements have put into registers, with the names of those registers.
    pub(super) assigned: Vec<(NodeId, Term)>,
    /// The registers that earlier statements have written.
    pub(super) written: Vec<Location>,
    /// A value has named one of `written`, and means what it held before the instruction.
    pub(super) names_old_value: Cell<bool>,
}

impl Printer<'_> {
    pub(super) fn constant(&self, id: NodeId) -> Option<u64> {
        if let Expression::Constant(bits) = self.formula[id].expression { Some(bits) } else { None }
    }

    /// The operands of the node, if it applies `op`.
    pub(super) fn made_by(&self, id: NodeId, op: Op) -> Option<[NodeId; 3]> {
        if let Expression::Apply(own, operands) = self.formula[id].expression {
            (own == op).then_some(operands)
        } else {
            None
        }
    }

    /// The two operands of the node, if it applies the integer operation with or without sign.
    pub(super) fn integer_op(&self, id: NodeId, op: IntOp, is_signed: bool) -> Option<(NodeId, NodeId)> {
        let Expression::Apply(Op::Int(own, int), [left, right, _]) = self.formula[id].expression else { return None };
        (own == op && int.is_signed() == is_signed).then_some((left, right))
    }

    /// The first operand of an operation without sign, if the second is this constant.
    pub(super) fn with_constant(&self, id: NodeId, op: IntOp, bits: u64) -> Option<NodeId> {
        let (left, right) = self.integer_op(id, op, false)?;
        (self.constant(right) == Some(bits)).then_some(left)
    }

    pub(super) fn location(&self, id: NodeId) -> Option<Location> {
        if let Expression::Read(location) = self.formula[id].expression { Some(location) } else { None }
    }

    /// Whether the node is the lane's bit of `exec`.
    pub(super) fn is_active(&self, id: NodeId) -> bool {
        let Expression::MaskBit(mask) = self.formula[id].expression else { return false };
        let low = self.made_by(mask, Op::Join).and_then(|[low, ..]| self.location(low));
        low == Some(Location::new(RegisterFile::Exec, 0))
    }

    pub(super) fn whole(&self, id: NodeId) -> Option<Term> {
        self.value(id, Reading::Whole)
    }

    /// `None` if the value has no short text.
    pub(super) fn value(&self, id: NodeId, reading: Reading) -> Option<Term> {
        let is_half = matches!(reading, Reading::LowHalf | Reading::Float(Format::F16 | Format::Bf16));
        let term = match self.formula[id].expression {
            Expression::Constant(bits) => self.number(bits, self.formula[id].value_type, reading),
            Expression::Read(_) if is_half => self.words(&[id])?.field(0, 16),
            Expression::Read(location) => self.registers(location, 1),
            Expression::ReadIndexed(location, index) => self.indexed(location, index)?,
            Expression::Lane => Term::name("lane"),
            Expression::NextAddress => Term::name("next_pc"),
            Expression::Gather(value, lane) => {
                let (truth, lane) = (self.made_by(value, Op::WordOfBool), self.whole(lane)?.text);
                match truth.map(|[truth, ..]| self.formula[truth].expression) {
                    Some(Expression::MaskBit(mask)) => self.mask(mask)?.suffixed(&format!("[{lane}]")),
                    _ => self.value(value, reading)?.suffixed(&format!(".lane({lane})")),
                }
            }
            Expression::MaskBit(mask) => self.mask(mask)?.suffixed("[lane]"),
            Expression::Loaded(..) => self.loaded(&[id])?,
            Expression::Apply(op, operands) => match self.assigned.iter().find(|(value, _)| *value == id) {
                Some((_, register)) => register.clone(),
                None => self
                    .float_sign(id, reading)
                    .or_else(|| self.bit_field(id, is_half))
                    .or_else(|| self.applied(op, operands, reading))?,
            },
            _ => return None,
        };
        (term.text.len() <= LONGEST_FORMULA).then_some(term)
    }

    /// One value that fills all these words, the lowest first.
    pub(super) fn words(&self, words: &[NodeId]) -> Option<Term> {
        let first = *words.first()?;
        if let Some(start) = self.location(first) {
            let is_next =
                |(offset, &word)| self.location(word) == Some(Location::new(start.file, start.number + offset));
            return (0..).zip(words).all(is_next).then(|| self.registers(start, words.len()));
        }
        match *words {
            [only] => self.whole(only),
            [low, high] if self.wide_value(low, high).is_some() => self.whole(self.wide_value(low, high)?),
            [low, high] if self.constant(low).is_some() => {
                Some(Term::integer(self.constant(low)? | self.constant(high)? << 32, 64))
            }
            _ => self.loaded(words),
        }
    }

    /// The 64-bit value of which these are the two words.
    pub(super) fn wide_value(&self, low: NodeId, high: NodeId) -> Option<NodeId> {
        let [wide, ..] = self.made_by(low, Op::Low)?;
        (self.made_by(high, Op::High)?[0] == wide).then_some(wide)
    }

    /// A mask of 32 lanes is one word, which the formula has extended with zeros.
    fn mask(&self, mask: NodeId) -> Option<Term> {
        let extended = self.made_by(mask, Op::Join).filter(|&[_, high, _]| self.constant(high) == Some(0));
        self.whole(extended.map_or(mask, |[low, ..]| low))
    }

    fn registers(&self, first: Location, count: usize) -> Term {
        let range = first.number..first.number + count as u16;
        if self.written.iter().any(|written| written.file == first.file && range.contains(&written.number)) {
            self.names_old_value.set(true);
        }
        self.names.registers(first, count)
    }

    pub(super) fn indexed(&self, location: Location, index: NodeId) -> Option<Term> {
        // The index may lead to any register, and so to one that has been written.
        self.names_old_value.set(self.names_old_value.get() || !self.written.is_empty());
        let number = self.names.registers(location, 1).infix("+", self.whole(index)?);
        Some(Term::name(format!("register[{}]", number.text)))
    }

    fn number(&self, bits: u64, value_type: Type, reading: Reading) -> Term {
        self.names.constant(bits).unwrap_or_else(|| match reading {
            Reading::Float(Format::F64) => Term::name(format!("{:?}", f64::from_bits(bits))),
            Reading::Float(format) => {
                Term::name(format!("{:?}", format.decode(bits & u64::MAX >> (64 - format.bits())) as f32))
            }
            _ => Term::integer(bits, if value_type == Type::Wide { 64 } else { 32 }),
        })
    }

    /// `-x` and `|x|`, which change the sign bit of a float.
    fn float_sign(&self, id: NodeId, reading: Reading) -> Option<Term> {
        let Reading::Float(format) = reading else { return None };
        let sign = 1 << (format.bits() - 1);
        let operand = |op: IntOp, bits: u64| self.value(self.with_constant(id, op, bits)?, reading);
        (operand(IntOp::Xor, sign).map(|value| value.prefixed("-")))
            .or_else(|| operand(IntOp::And, !sign & self.formula[id].value_type.ones()).map(Term::absolute))
            .or_else(|| operand(IntOp::Or, sign).map(|value| value.absolute().prefixed("-")))
    }

    /// Bits that are taken out of a word by shifts and a mask, with or without their sign.
    fn bit_field(&self, id: NodeId, is_half: bool) -> Option<Term> {
        let Expression::Apply(Op::Int(op, int), [value, second, _]) = self.formula[id].expression else { return None };
        let second = self.constant(second).filter(|_| int.bits() == 32)?;
        let shifted = |op: IntOp| {
            let (word, amount) = self.integer_op(value, op, false)?;
            Some((word, self.constant(amount).filter(|&amount| amount < 32)? as u32))
        };
        let has_half_sources = is_half || self.formula.source_type.map(Element::bits) == Some(16);
        let (word, low, width) = match op {
            IntOp::And if (second + 1).is_power_of_two() => match shifted(IntOp::ShiftRight) {
                Some((word, low)) if second > 1 && low + second.count_ones() <= 32 => (word, low, second.count_ones()),
                _ if matches!(second, 0xff | 0xffff | 0xff_ffff) => (value, 0, second.count_ones()),
                _ => return None,
            },
            IntOp::ShiftRight if second < 32 => match shifted(IntOp::ShiftLeft) {
                Some((word, raised)) => (word, (second as u32).checked_sub(raised)?, 32 - second as u32),
                None if second == 16 && has_half_sources && self.location(value).is_some() => (value, 16, 16),
                None => return None,
            },
            _ => return None,
        };
        // The word may itself have been shifted down, as `v_bfe_u32` does.
        let lowered =
            [false, true].into_iter().find_map(|is_signed| self.integer_op(word, IntOp::ShiftRight, is_signed));
        let (word, low) = match lowered.and_then(|(whole, amount)| Some((whole, self.constant(amount)?))) {
            Some((whole, amount)) if amount + u64::from(low + width) <= 32 => (whole, low + amount as u32),
            _ => (word, low),
        };
        let is_all_loaded = low == 0 && self.access_of(word).is_some_and(|access| access.bytes * 8 == width);
        let field = if is_all_loaded { self.whole(word)? } else { self.whole(word)?.field(low, width) };
        Some(if int.is_signed() { field.signed() } else { field })
    }

    fn applied(&self, op: Op, [first, second, third]: [NodeId; 3], reading: Reading) -> Option<Term> {
        let is_zero = |id: NodeId| self.constant(id) == Some(0);
        let is_ones = |id: NodeId| self.constant(id) == Some(self.formula[id].value_type.ones());
        Some(match op {
            Op::Select if self.only_quiets_nan(first, second, third) => self.value(third, reading)?,
            Op::Select => self.whole(first)?.choose(self.value(second, reading)?, self.value(third, reading)?),
            Op::Join => self.joined(first, second)?,
            Op::Int(IntOp::Xor, _) if is_ones(second) => self.whole(first)?.prefixed("~"),
            Op::Logic(Logic::Xor) if is_ones(second) => match self.formula[first].expression {
                Expression::Apply(Op::Compare(Relation::DIFFERENT, int), operands) => {
                    self.applied(Op::Compare(Relation::EQUAL, int), operands, reading)?
                }
                _ => self.whole(first)?.prefixed("!"),
            },
            Op::Int(IntOp::Subtract, _) if is_zero(first) => self.whole(second)?.prefixed("-"),
            Op::Int(shift @ (IntOp::ShiftLeft | IntOp::ShiftRight), int) => {
                let mask = u64::from(int.bits() - 1);
                let own_mask = self.integer_op(second, IntOp::And, false).and_then(|(_, mask)| self.constant(mask));
                let amount = match self.constant(second) {
                    Some(amount) => Term::integer(amount & mask, 32),
                    None if own_mask.is_some_and(|own| own <= mask) => self.whole(second)?,
                    None => self.whole(second)?.infix("&", Term::integer(mask, 32)),
                };
                let value = if int.is_signed() { self.whole(first)?.signed() } else { self.whole(first)? };
                value.infix(if shift == IntOp::ShiftLeft { "<<" } else { ">>" }, amount)
            }
            Op::Compare(Relation::DIFFERENT, _) if is_zero(second) && self.is_flag(first) => self.whole(first)?,
            _ => {
                let ids = [first, second, third];
                let print = |index: usize, format: Option<Format>| {
                    self.value(ids[index], format.map_or(Reading::Whole, Reading::Float))
                };
                operations::text(op, Operands { print: &print, is_repeated: first == second })?
            }
        })
    }

    /// Whether the value is `scc`, or a truth that comes from another lane.
    fn is_flag(&self, id: NodeId) -> bool {
        match self.formula[id].expression {
            Expression::Read(location) => location.file == RegisterFile::Scc,
            Expression::Gather(value, _) => self.made_by(value, Op::WordOfBool).is_some(),
            _ => false,
        }
    }

    /// Whether a choice gives the 16-bit float `otherwise`, made quiet if it is a NaN. Hovers leave that out, as they do rounding.
    fn only_quiets_nan(&self, condition: NodeId, if_true: NodeId, otherwise: NodeId) -> bool {
        let Expression::Apply(Op::Compare(Relation::GREATER, _), [magnitude, limit, _]) =
            self.formula[condition].expression
        else {
            return false;
        };
        self.with_constant(magnitude, IntOp::And, Format::F16.magnitude_mask()) == Some(otherwise)
            && self.constant(limit) == Some(Format::F16.exponent_mask())
            && self.with_constant(if_true, IntOp::Or, Format::F16.quiet_bit()) == Some(otherwise)
    }

    fn joined(&self, low: NodeId, high: NodeId) -> Option<Term> {
        if self.constant(high) == Some(0) {
            return Some(Term::call("u64", &[self.whole(low)?]));
        } else if let Some(pair) = self.words(&[low, high]) {
            return Some(pair);
        }
        let sign = self.integer_op(high, IntOp::ShiftRight, true);
        if sign.is_some_and(|(word, amount)| word == low && self.constant(amount) == Some(31)) {
            return Some(Term::call("i64", &[self.whole(low)?]));
        }
        for (is_signed, wide) in [(false, "u64"), (true, "i64")] {
            let factors = self.integer_op(high, IntOp::MultiplyHigh, is_signed);
            if let Some((left, right)) = factors.filter(|_| factors == self.integer_op(low, IntOp::Multiply, false)) {
                return Some(
                    Term::call(wide, &[self.whole(left)?]).infix("*", Term::call(wide, &[self.whole(right)?])),
                );
            }
        }
        Some(Term::call("u64", &[self.whole(high)?]).infix("<<", Term::name("32")).infix("|", self.whole(low)?))
    }

    fn access_of(&self, word: NodeId) -> Option<&Access> {
        let Expression::Loaded(moment, _) = self.formula[word].expression else { return None };
        let Expression::Access(index) = self.formula[moment].expression else { return None };
        Some(&self.formula.accesses[usize::from(index)])
    }

    /// The place in memory, if the words are all that one access has read.
    fn loaded(&self, words: &[NodeId]) -> Option<Term> {
        let access = self.access_of(words[0]).filter(|access| access.bytes.div_ceil(4) as usize == words.len())?;
        let Expression::Loaded(moment, _) = self.formula[words[0]].expression else { return None };
        let is_next =
            |(index, &word): (u8, &NodeId)| self.formula[word].expression == Expression::Loaded(moment, index);
        if !(0..).zip(words).all(is_next) {
            return None;
        }
        if matches!(access.action, Action::Atomic(..)) { Some(Term::name("MEM")) } else { self.memory(access) }
    }

    /// Such as `lds[v0 + 16]`. An access of less than a word shows its size, as in `lds.b8[v0]`.
    pub(super) fn memory(&self, access: &Access) -> Option<Term> {
        if access.components.is_some() || access.transpose.is_some() {
            return None;
        }
        let address = access.address;
        let mut parts = vec![address.base, address.offset];
        let space = match address.space {
            Space::Global => Term::name("global"),
            Space::Flat => Term::name("flat"),
            Space::Lds { .. } => Term::name("lds"),
            Space::Scratch => Term::name("scratch"),
            Space::Buffer { resource, index, address } => {
                parts.extend(address);
                let mut arguments = vec![self.words(&resource)?];
                if let Some(index) = index {
                    arguments.push(self.whole(index)?.prefixed("index "));
                }
                Term::call("buffer", &arguments)
            }
        };
        let parts = parts.into_iter().filter(|&part| self.constant(part) != Some(0)).map(|part| self.whole(part));
        let sum = parts.collect::<Option<Vec<Term>>>()?.into_iter().reduce(|sum, part| sum.infix("+", part));
        let distance = Term::name(address.constant.unsigned_abs().to_string());
        let sum = match (sum, address.constant) {
            (None, constant) => Term::name(constant.to_string()),
            (Some(sum), 0) => sum,
            (Some(sum), constant) => sum.infix(if constant < 0 { "-" } else { "+" }, distance),
        };
        let size = if access.bytes < 4 { format!(".b{}", access.bytes * 8) } else { String::new() };
        Some(space.suffixed(&format!("{size}[{}]", sum.text)))
    }
}
