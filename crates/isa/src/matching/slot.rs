//! Whether one item fits one slot, and the operand that it makes.

use super::ParsedLine;
use crate::form::{Constants, Form, Immediate, Slot, SourceModifiers, Syntax, ValueSlot};
use crate::instruction::{Operand, OperandValue};
use crate::operand::constant::Wrapping;
use crate::operand::constant::{Forced, LITERAL_64_CODE, LITERAL_CODE, Number, NumberType, fits};
use crate::parse::{Item, ItemKind};
use crate::problem::{Miss, ProblemKind};
use crate::register::ClassMiss;
use crate::{Encoding, Feature, Instruction, Problem, Property, Register, Role};

impl ParsedLine<'_> {
    #[inline]
    pub(crate) fn operand(&self, item: &Item, slot: &Slot, form: Form) -> Result<Operand, Miss> {
        let plain = |value| Ok(Operand::new(slot.role, value, item.span));
        match (&slot.syntax, item.kind) {
            (Syntax::Value(value), _) => self.value_operand(item, slot.role, value, form),
            (Syntax::Immediate(_) | Syntax::Off, ItemKind::Unknown) => plain(OperandValue::Unknown),
            (Syntax::Immediate(immediate), _) => plain(self.immediate(item, *immediate)?),
            (Syntax::Off, ItemKind::Off)
            | (Syntax::ListStart, ItemKind::ListStart)
            | (Syntax::ListEnd, ItemKind::ListEnd) => plain(OperandValue::Off),
            (Syntax::Second(name), ItemKind::Second(span)) if span.text(self.text) == *name => plain(OperandValue::Off),
            _ => Err(Miss::Kind),
        }
    }

    #[inline]
    fn value_operand(&self, item: &Item, role: Role, slot: &ValueSlot, form: Form) -> Result<Operand, Miss> {
        let mut wrapping = item.wrapping;
        let (value, code) = match item.kind {
            ItemKind::Register(register) => {
                self.admit_register(register, role, slot, form)?;
                (OperandValue::Register(register), register.code(self.target))
            }
            ItemKind::Unknown => (OperandValue::Unknown, 0),
            ItemKind::Off if slot.constants == Constants::OrOff => (OperandValue::Off, 0),
            ItemKind::Number(number) if slot.constants >= Constants::Inline && !self.is_vector_only_sdwa(form) => {
                self.constant(number, item, &mut wrapping, slot, form)?
            }
            ItemKind::Deferred if slot.constants == Constants::Relocatable && slot.number.bits() < 64 => {
                (OperandValue::Deferred, LITERAL_CODE)
            }
            ItemKind::Deferred
                if slot.constants == Constants::Relocatable
                    && form.is(Property::Salu)
                    && self.target.has(Feature::Has64BitLiterals) =>
            {
                (OperandValue::Deferred, LITERAL_64_CODE)
            }
            ItemKind::Deferred if slot.constants >= Constants::Inline => return Err(Miss::Deferred),
            _ => return Err(Miss::Kind),
        };
        let has_modifier_bits = slot.modifiers != SourceModifiers::None;
        if !(takes(slot, wrapping) || has_modifier_bits && self.sibling_takes(item)) {
            return Err(Miss::SourceModifier);
        }
        Ok(Operand::new(role, value, item.span).with_code(code, wrapping))
    }

    fn is_vector_only_sdwa(&self, form: Form) -> bool {
        form.is(Property::Sdwa) && !self.target.has(Feature::SdwaScalar)
    }

    #[inline]
    fn admit_register(&self, register: Register, role: Role, slot: &ValueSlot, form: Form) -> Result<(), Miss> {
        let takes_constants = slot.constants >= Constants::Inline;
        let miss = |miss| Miss::Class { register, miss };
        if takes_constants && !register.file.is_vector() && self.is_vector_only_sdwa(form) {
            return Err(miss(ClassMiss::File));
        }
        if takes_constants && register.file.is_inline_value() {
            return Ok(());
        }
        slot.class.admits(register, self.target).map_err(miss)?;
        // Not every class says so, but on these targets the rule is general.
        let is_odd = register.count > 1 && register.first % 2 == 1 && register.file.is_vector();
        let may_be_odd =
            || !self.target.has(Feature::VgprAlign2) || role == Role::Vdst && form.is(Property::UnalignedResult);
        if is_odd && !may_be_odd() { Err(miss(ClassMiss::Odd)) } else { Ok(()) }
    }

    /// Folds a sign into the number if the slot has no bit for it, and then clears it in `wrapping`.
    fn constant(
        &self,
        number: Number,
        item: &Item,
        wrapping: &mut Wrapping,
        slot: &ValueSlot,
        form: Form,
    ) -> Result<(OperandValue, u16), Miss> {
        let (target, kind) = (self.target, slot.number);
        let is_signed_integer_double =
            kind == NumberType::F64 && (wrapping.neg || wrapping.abs) && matches!(number, Number::Integer(_));
        let is_literal =
            slot.constants >= Constants::Literal && !is_signed_integer_double && kind.is_literal(number, target);
        let is_inline = || wrapping.forced == Forced::No && takes(slot, *wrapping) && kind.is_inline(number, target);
        if !is_literal && !is_inline() {
            return Err(match slot.constants {
                _ if !takes(slot, *wrapping) || is_signed_integer_double => Miss::SourceModifier,
                Constants::Inline => Miss::NotInline,
                _ => Miss::Range,
            });
        }
        let mut number = number;
        if !takes(slot, *wrapping) && self.sibling_takes(item) {
            number = with_sign(number, *wrapping, kind);
            *wrapping = Wrapping { forced: wrapping.forced, ..Wrapping::default() };
        }
        let is_short = !matches!(form.encoding(), Encoding::Vop3 | Encoding::Vop3p);
        let wide = is_short && target.has(Feature::Has64BitLiterals);
        let value = kind.value_of(number, wrapping.forced, target);
        let mut constant = kind.constant(value, wrapping.forced, wide, target);
        let loses_bits = match number {
            Number::Integer(integer) if kind == NumberType::F64 => !fits(integer, 32) && integer as u32 != 0,
            Number::Integer(integer) if kind == NumberType::I64 => !fits(integer, 32),
            _ => false,
        };
        if constant.code == LITERAL_CODE && wrapping.forced == Forced::No && loses_bits {
            return Err(Miss::Range);
        }
        // llvm-mc gives even `lit(...)` 64 bits if the operand has as many, and leaves the high half zero.
        if wrapping.forced == Forced::Literal && kind.bits() == 64 && target.has(Feature::Has64BitLiterals) {
            constant.code = LITERAL_64_CODE;
        }
        // Before gfx8, llvm-mc knows no 16-bit inline constant in the long encoding.
        if kind == NumberType::F16 && !is_short && target.generation() < 8 {
            return Err(Miss::Kind);
        }
        // The constant of `v_fmaak_f64` is the instruction's one literal, and has 64 bits.
        if constant.code == LITERAL_CODE && kind == NumberType::F64 && form.slot(Role::Imm).is_some() {
            (constant.code, constant.bits) = (LITERAL_64_CODE, value);
        }
        Ok(match constant.code {
            LITERAL_CODE | LITERAL_64_CODE => (OperandValue::Literal(constant.bits), constant.code),
            code => (OperandValue::Inline(constant.bits), code),
        })
    }

    /// The warning for a 64-bit float whose low half its literal cannot hold.
    pub(super) fn rounding(&self, instruction: &Instruction) -> Option<Problem> {
        let literal = instruction.operands.iter().find(|operand| operand.code == LITERAL_CODE)?;
        let OperandValue::Literal(kept) = literal.value else { return None };
        let written = self.items.iter().find(|item| item.span == literal.span)?.kind;
        let has_low_half = matches!(written, ItemKind::Number(Number::Real(real)) if real.to_bits() as u32 != 0);
        (has_low_half && instruction.form.slot(literal.role)?.value()?.number == NumberType::F64)
            .then(|| ProblemKind::RoundedLiteral { kept: kept as u32 }.at(literal.span))
    }

    /// llvm-mc reads a source modifier at any place where some form of the mnemonic has one.
    fn sibling_takes(&self, item: &Item) -> bool {
        let Some(place) = self.items.iter().position(|other| other.span == item.span) else { return false };
        let mut forms = self.name.mnemonic.forms().filter(|form| form.is_on(self.target));
        forms.any(|form| form.slots().nth(place).and_then(Slot::value).is_some_and(|slot| takes(slot, item.wrapping)))
    }

    fn immediate(&self, item: &Item, immediate: Immediate) -> Result<OperandValue, Miss> {
        let number = match item.kind {
            ItemKind::Special(value) => return Ok(OperandValue::Number(value)),
            ItemKind::Deferred if immediate == Immediate::Branch => return Ok(OperandValue::Deferred),
            ItemKind::Deferred => return Err(Miss::Deferred),
            ItemKind::Number(_) if item.wrapping.neg || item.wrapping.abs || item.wrapping.sext => {
                return Err(Miss::SourceModifier);
            }
            ItemKind::Number(_) if immediate == Immediate::Branch && item.wrapping.forced != Forced::No => {
                return Err(Miss::Kind);
            }
            ItemKind::Number(number) => number,
            _ => return Err(Miss::Kind),
        };
        let bits = match number {
            Number::Integer(integer) => integer,
            Number::Real(real) => real.to_bits() as i64,
        };
        let constant = |kind: NumberType| {
            let forced = if item.wrapping.forced != Forced::Literal64 && fits(bits, 32) {
                Forced::Literal
            } else {
                Forced::Literal64
            };
            let value = kind.value_of(number, forced, self.target) & (u64::MAX >> (64 - kind.bits().max(32))) as i64;
            kind.is_literal(number, self.target).then_some(OperandValue::Literal(value)).ok_or(Miss::Range)
        };
        let is_in_range = match immediate {
            Immediate::Constant16 => return constant(NumberType::F16),
            Immediate::Constant32 => return constant(NumberType::F32),
            Immediate::Constant64 => return constant(NumberType::F64),
            Immediate::Signed16 | Immediate::Branch => fits(bits, 16),
            Immediate::Unsigned16 | Immediate::EndCode => u16::try_from(bits).is_ok(),
            Immediate::Offset8 => u8::try_from(bits).is_ok(),
            Immediate::Offset32 => u8::try_from(bits).is_err() && u32::try_from(bits).is_ok(),
            _ => true,
        };
        if is_in_range { Ok(OperandValue::Number(bits)) } else { Err(Miss::Range) }
    }
}

#[inline]
fn takes(slot: &ValueSlot, wrapping: Wrapping) -> bool {
    match slot.modifiers {
        _ if wrapping.sext => slot.modifiers == SourceModifiers::Sext,
        SourceModifiers::NegAbs => true,
        _ => !wrapping.neg && !wrapping.abs,
    }
}

fn with_sign(number: Number, wrapping: Wrapping, kind: NumberType) -> Number {
    let apply =
        |bits: i64, sign: i64| bits & !(if wrapping.abs { sign } else { 0 }) ^ if wrapping.neg { sign } else { 0 };
    match number {
        Number::Real(real) => Number::Real(f64::from_bits(apply(real.to_bits() as i64, i64::MIN) as u64)),
        Number::Integer(integer) => Number::Integer(apply(integer, 1 << (kind.bits() - 1))),
    }
}
