//! How operands reach an operation and its results reach registers: halves, SDWA, `op_sel`, `neg`, `abs` and DPP.

use super::formula::{Builder, Number, Word};
use super::lanes::Dpp;
use super::{Computation, CrossLane, Node};
use crate::modifier::list_length;
use crate::operand::constant::{LITERAL_64_CODE, NumberType};
use crate::{Half, Instruction, OperandValue, Property, Register, RegisterFile, Role};

pub(super) const SIGN_BIT: u32 = 1 << 31;
/// Values of `dst_unused:`.
const PAD: u32 = 0;
const SIGN_EXTEND: u32 = 1;

/// One computation of an instruction, while its formula is built.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    pub(super) builder: &'a Builder,
    pub(super) instruction: &'a Instruction,
    pub(super) computation: Computation,
    pub(super) dpp: Option<Dpp<'a>>,
    /// For a packed operation, the element that is being worked out.
    pub(super) element: Option<Half>,
}

/// The lowest bit and the width of what an SDWA selector names.
fn selected_bits(selector: u32) -> (u32, u32) {
    match selector {
        0..4 => (8 * selector, 8),
        4 | 5 => (16 * (selector - 4), 16),
        _ => (0, 32),
    }
}

fn single(register: Register, word: u16) -> Register {
    Register::new(register.file, register.first + word, 1)
}

impl<'a> Operands<'a> {
    /// 0 if the form does not have it.
    pub(super) fn modifier(&self, role: Role) -> u32 {
        self.instruction.number(role).unwrap_or(0) as u32
    }

    pub(super) fn lane(&self) -> Word<'a> {
        self.builder.node(Node::Lane)
    }

    pub(super) fn wave_size(&self) -> u32 {
        self.instruction.target().wave_size().into()
    }

    pub(super) fn implicit(&self, file: RegisterFile, word: u16) -> Word<'a> {
        self.builder.node(Node::Read(Register::new(file, word, 1), None))
    }

    /// `vcc` or `exec`, as wide as the wave.
    pub(super) fn mask(&self, file: RegisterFile) -> Number<'a> {
        Number { low: self.implicit(file, 0), high: (self.wave_size() == 64).then(|| self.implicit(file, 1)) }
    }

    pub(super) fn is_active(&self) -> Word<'a> {
        let exec = self.mask(RegisterFile::Exec);
        exec.low.cross(CrossLane::MaskBit, exec.top())
    }

    pub(super) fn is_scalar(&self) -> bool {
        self.instruction.is(Property::Salu)
    }

    pub(super) fn writes_implicitly(&self, file: RegisterFile) -> bool {
        self.instruction.form.implicit().iter().any(|implicit| implicit.writes && implicit.file == file)
    }

    /// One word of an operand, as it stands in its register or in the instruction.
    pub(super) fn raw(&self, role: Role, word: u16) -> Option<Word<'a>> {
        let operand = self.instruction.operand(role)?;
        let signed = self.computation.kind.signed;
        let bits = match operand.value {
            OperandValue::Register(register) => {
                return Some(match register.file {
                    RegisterFile::Null => self.builder.constant(0),
                    RegisterFile::Scc | RegisterFile::Vccz | RegisterFile::Execz if word > 0 => {
                        self.builder.constant(0)
                    }
                    RegisterFile::Vccz => self.mask(RegisterFile::Vcc).is_zero(),
                    RegisterFile::Execz => self.mask(RegisterFile::Exec).is_zero(),
                    // As a 32-bit operand, an aperture gives different words on different processors.
                    file if file.is_inline_value() && file != RegisterFile::Scc => return None,
                    _ => self.builder.node(Node::Read(single(register, word), Some(role))),
                });
            }
            OperandValue::Deferred if word == 0 => return Some(self.builder.node(Node::Deferred)),
            // What a fixup supplies in 64 bits is an address or a distance, of which only the low word is followed.
            OperandValue::Deferred => return Some(self.builder.node(Node::Deferred).extension(true)),
            OperandValue::Number(bits) if role == Role::Simm16 && signed => i64::from(bits as i16),
            OperandValue::Number(bits) if role == Role::Simm16 => i64::from(bits as u16),
            OperandValue::Literal(bits) if signed && operand.code != LITERAL_64_CODE => i64::from(bits as i32),
            OperandValue::Number(bits) | OperandValue::Inline(bits) | OperandValue::Literal(bits) => bits,
            OperandValue::Off | OperandValue::Unknown => return None,
        };
        Some(self.builder.constant((bits >> (32 * word)) as u32))
    }

    /// The size of an operand, or of each of its elements.
    fn bits_of(&self, role: Role) -> u32 {
        let Some(slot) = self.instruction.form.slot(role).and_then(|slot| slot.value()) else { return 32 };
        match slot.number {
            _ if slot.class.halves => 16,
            NumberType::I16 | NumberType::PackedI16 => 16,
            NumberType::PackedI32 | NumberType::PackedF32 => 32,
            _ if slot.class.counts == 1 << 2 => 64,
            _ => 32,
        }
    }

    /// A source of the operation. One of fewer than 32 bits is extended by the operation's signedness.
    pub(super) fn source(&self, index: usize) -> Option<Number<'a>> {
        let role = self.computation.sources[index]?;
        let (kind, operand) = (self.computation.kind, self.instruction.operand(role)?);
        // The third source of `v_mad_u32_u16` and its kin is as wide as the result.
        let width = match self.bits_of(role) {
            32 if kind.bits < 32 && index < 2 && !self.is_scalar() => u32::from(kind.bits),
            width => width,
        };
        let selects = |selector: Role| role.source_index().is_some_and(|bit| self.modifier(selector) >> bit & 1 != 0);
        let is_high = match (operand.register().and_then(|register| register.half), self.element) {
            (Some(half), _) => half == Half::High,
            (_, Some(Half::High)) => selects(Role::OpSelHi),
            _ => selects(Role::OpSel) && !self.instruction.is(Property::LanePermute),
        };
        let word = |word: u16| {
            let raw = self.raw(role, word)?;
            Some(self.dpp.filter(|_| role == Role::Src0).map_or(raw, |dpp| dpp.fetch(raw)))
        };
        if width == 64 {
            return Some(Number::wide(word(0)?, word(1)?));
        }
        let mut value = word(u16::from(is_high && width == 32 && self.element.is_some()))?;
        if self.instruction.is(Property::Sdwa) && matches!(role, Role::Src0 | Role::Src1) {
            let selector = if role == Role::Src0 { Role::Src0Sel } else { Role::Src1Sel };
            let (low, width) = selected_bits(self.modifier(selector));
            value = value.field(low, width, operand.wrapping.sext);
        }
        value = value.field(if is_high && width == 16 { 16 } else { 0 }, width, kind.signed);
        let sign = SIGN_BIT >> (32 - width);
        if operand.wrapping.abs {
            value = value & !sign;
        }
        Some((if operand.wrapping.neg { value ^ sign } else { value }).into())
    }

    pub(super) fn word(&self, index: usize) -> Option<Word<'a>> {
        Some(self.source(index)?.low)
    }

    /// The carry or the condition that comes in: `scc`, or the lane's bit of a mask.
    pub(super) fn flag(&self) -> Option<Word<'a>> {
        let mask = match self.computation.sources[2] {
            _ if self.is_scalar() => return Some(self.implicit(RegisterFile::Scc, 0)),
            Some(role) => Number::wide(self.raw(role, 0)?, self.raw(role, u16::from(self.wave_size() == 64))?),
            None => self.mask(RegisterFile::Vcc),
        };
        Some(mask.low.cross(CrossLane::MaskBit, mask.top()))
    }

    /// The size of the result, or of each of its elements.
    pub(super) fn result_bits(&self) -> u32 {
        match self.computation.result.map_or(32, |role| self.bits_of(role)) {
            _ if self.element.is_some() => self.computation.kind.bits.into(),
            32 if self.computation.kind.bits == 16 && !self.is_scalar() && !self.widens() => 16,
            bits => bits,
        }
    }

    /// Whether 16-bit sources give a 32-bit result.
    fn widens(&self) -> bool {
        self.instruction.mnemonic().contains("32_")
    }

    pub(super) fn set_result(&self, value: Number<'a>) -> Option<()> {
        self.set(self.computation.result?, value)
    }

    pub(super) fn set(&self, role: Role, value: Number<'a>) -> Option<()> {
        let register = self.instruction.register(role)?;
        if register.file == RegisterFile::Null {
            return Some(());
        }
        for (index, word) in (0..u16::from(register.count)).zip(value.words()) {
            let mut word = if register.file.is_vector() { self.placed(role, word)? } else { word };
            if let Some(dpp) = self.dpp {
                word = dpp.writes.select(word, self.raw(role, index)?);
            }
            self.builder.assign(single(register, index), Some(role), word, register.file.is_vector());
        }
        Some(())
    }

    /// What a VGPR holds after `value` has gone to its part of it.
    fn placed(&self, role: Role, value: Word<'a>) -> Option<Word<'a>> {
        let instruction = self.instruction;
        let is_short = self.result_bits() == 16 && !instruction.is(Property::Packed);
        let ((low, width), unused) = if instruction.is(Property::Sdwa) {
            (selected_bits(self.modifier(Role::DstSel)), Some(self.modifier(Role::DstUnused)))
        } else if !is_short {
            return Some(value);
        } else if let Some(half) = instruction.register(role)?.half {
            ((if half == Half::High { 16 } else { 0 }, 16), None)
        } else if instruction.is(Property::DestinationSelect) {
            let entry = list_length(Role::OpSel, instruction.form).saturating_sub(1);
            ((16 * (self.modifier(Role::OpSel) >> entry & 1), 16), None)
        } else {
            // The 16-bit instructions that gfx8 brought clear the other half, until gfx10.
            ((0, 16), (instruction.target().generation() < 10).then_some(PAD))
        };
        let value = if is_short { value & 0xffff } else { value };
        Some(match unused {
            _ if width == 32 => value,
            Some(PAD) => value.field(0, width, false) << low,
            Some(SIGN_EXTEND) => value.field(0, width, true) << low,
            _ => (self.raw(role, 0)? & !(((1 << width) - 1) << low)) | (value.field(0, width, false) << low),
        })
    }

    pub(super) fn set_implicit(&self, file: RegisterFile, value: Number<'a>) {
        for (index, word) in (0..).zip(value.words()) {
            self.builder.assign(Register::new(file, index, 1), None, word, false);
        }
    }

    /// Sends a carry or a comparison's outcome to wherever the form has a place for it, if it has one.
    pub(super) fn set_flag(&self, flag: impl FnOnce() -> Word<'a>) {
        if self.is_scalar() {
            if self.writes_implicitly(RegisterFile::Scc) {
                self.set_implicit(RegisterFile::Scc, flag().into());
            }
            return;
        }
        let named = self.instruction.register(Role::Sdst).filter(|register| register.file != RegisterFile::Null);
        let files = [RegisterFile::Vcc, RegisterFile::Exec].map(|file| self.writes_implicitly(file).then_some(file));
        if named.is_none() && files == [None, None] {
            return;
        }
        let (flag, exec) = (flag(), self.mask(RegisterFile::Exec));
        let flag = self.dpp.map_or(flag, |dpp| flag & dpp.writes);
        let word = |index: u32, active: Word<'a>| flag.cross(CrossLane::Ballot, index) & active;
        let mask = Number { low: word(0, exec.low), high: exec.high.map(|active| word(1, active)) };
        if let Some(register) = named {
            for (index, word) in (0..).zip(mask.words()) {
                self.builder.assign(single(register, index), Some(Role::Sdst), word, false);
            }
        }
        files.into_iter().flatten().for_each(|file| self.set_implicit(file, mask));
    }
}
