//! How sources reach an operation and its result reaches a register: halves, SDWA, `op_sel`, `neg`, `abs` and DPP.

use std::ops::Deref;

use amdgcn_isa::{Encoding, Feature, Half, Operand, Property, RegisterFile, Role};

use super::dpp::Dpp;
use super::registers::Registers;
use crate::builder::Value;
use crate::opcode::{Opcode, Order};
use crate::operation::{Binary, FloatOperation, Operation};
use crate::{Element, Format, Type};

/// Values of `dst_unused:`.
const PAD: u64 = 0;
const SIGN_EXTEND: u64 = 1;
/// The destination's bit in the field of `op_sel:`.
const DESTINATION: u32 = 3;

/// An ALU instruction, or one half of a dual-issue pair, while its formula is built.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    pub(super) registers: Registers<'a>,
    pub(super) opcode: Opcode,
    /// `None` if the result goes only to `scc`, `vcc` or `exec`.
    pub(super) result: Option<Role>,
    /// In the operation's order: `v_lshlrev_b32` has its shift second, and `s_addk_i32` its destination first.
    pub(super) sources: [Option<Role>; 3],
    pub(super) dpp: Option<Dpp<'a>>,
    /// In a packed operation, the half that is being worked out.
    pub(super) half: Option<Half>,
}

impl<'a> Deref for Operands<'a> {
    type Target = Registers<'a>;

    fn deref(&self) -> &Registers<'a> {
        &self.registers
    }
}

/// The lowest bit and the width of what an SDWA selector names.
fn selected_bits(selector: u64) -> (u32, u32) {
    match selector as u32 {
        byte @ 0..4 => (8 * byte, 8),
        half @ (4 | 5) => (16 * (half - 4), 16),
        _ => (0, 32),
    }
}

impl<'a> Operands<'a> {
    pub(super) fn operand(&self, index: usize) -> Option<&'a Operand> {
        self.instruction.operand(self.sources[index]?)
    }

    /// Whether a list such as `neg_lo:` has a 1 for this source.
    pub(super) fn is_listed(&self, list: Role, index: usize) -> bool {
        let position = match self.sources[index] {
            Some(Role::Src0) => 0,
            Some(Role::Src1) => 1,
            Some(Role::Src2) => 2,
            Some(Role::Vdst) if list == Role::OpSel && self.half.is_none() => DESTINATION,
            _ => return false,
        };
        let bits = if list == Role::OpSel { self.instruction.op_sel_field().into() } else { self.modifier(list) };
        bits >> position & 1 != 0
    }

    /// One word of a source, from the lane that DPP names and from the part that SDWA names.
    pub(super) fn word(&self, index: usize, word: u32) -> Option<Value<'a>> {
        self.fetched(index, self.read(self.sources[index]?, word)?)
    }

    /// What DPP and SDWA make of a word that the source's register holds in each lane.
    pub(super) fn fetched(&self, index: usize, own: Value<'a>) -> Option<Value<'a>> {
        let role = self.sources[index]?;
        let fetched = self.dpp.filter(|_| role == self.source_under_dpp()).map_or(own, |dpp| dpp.fetch(own));
        let selector = match role {
            Role::Src0 if self.instruction.is(Property::Sdwa) => Role::Src0Sel,
            Role::Src1 if self.instruction.is(Property::Sdwa) => Role::Src1Sel,
            _ => return Some(fetched),
        };
        let (low, width) = selected_bits(self.modifier(selector));
        Some(fetched.field(low, width, self.operand(index)?.is_sign_extended()))
    }

    /// DPP fetches the first operand from another lane. But `v_subrev_u32` and its kin swap their operands before that,
    /// so DPP fetches their second, as it did for the reversed shifts until gfx11. AMD's pseudocode does not show this:
    /// the developers of Mesa and of LLVM found it on hardware (LLVM's pull request 216835).
    fn source_under_dpp(&self) -> Role {
        let is_shift = matches!(self.opcode.operation, Operation::Binary(Binary::ShiftLeft | Binary::ShiftRight));
        let swaps_first = self.format().is_none() && !(is_shift && self.target().generation() >= 11);
        if self.opcode.order == Order::Reversed && swaps_first { Role::Src1 } else { Role::Src0 }
    }

    /// Whether a source of 16 bits is the high half of its register, or a packed single the second of its two.
    pub(super) fn takes_high_half(&self, index: usize) -> bool {
        let named = self.operand(index).and_then(|operand| operand.register()?.half);
        match (named, self.half) {
            (Some(half), _) => half == Half::High,
            (_, Some(half)) if !self.instruction.takes(Role::OpSelHi) => half == Half::High,
            (_, Some(Half::High)) => self.is_listed(Role::OpSelHi, index),
            _ => self.is_listed(Role::OpSel, index),
        }
    }

    /// A source, with its modifiers applied. An integer of fewer than 32 bits is extended to a word.
    pub(super) fn source_as(&self, index: usize, element: Element) -> Option<Value<'a>> {
        let (operand, is_signed) = (self.operand(index)?, element.is_signed());
        let list = if self.half == Some(Half::High) { Role::NegHi } else { Role::NegLo };
        // The hardware flips the top bit of a packed 16-bit integer too, although that does not negate it.
        let obeys_list = self.half.is_some() && (element.format().is_some() || element.bits() == 16);
        let (is_absolute, is_negated) =
            self.encoded_sign(operand.role, element).unwrap_or((operand.is_absolute(), operand.is_negated()));
        let is_negated = is_negated || obeys_list && self.is_listed(list, index);
        let signed = |value: Value<'a>, bits: u32| with_sign(value, bits, is_absolute, is_negated);
        let value = match element.bits() {
            64 if operand.is_short_literal() => {
                let word = self.word(index, 0)?;
                if element.format().is_some() { self.builder.word(0).join(word) } else { word.widened(is_signed) }
            }
            64 => self.word(index, 0)?.join(self.word(index, 1)?),
            _ if operand.role == Role::Simm16 => self.word(index, 0)?.field(0, 16, is_signed),
            32 if self.half.is_some() => {
                self.word(index, (self.takes_high_half(index) && !self.is_broadcast(operand)).into())?
            }
            32 if operand.register().is_some_and(|register| register.half == Some(Half::High)) => {
                self.word(index, 0)? >> 16
            }
            16 if element.format().is_some() => {
                self.word(index, 0)? >> if self.takes_high_half(index) { 16 } else { 0 }
            }
            16 => {
                let low = if self.takes_high_half(index) { 16 } else { 0 };
                return Some(signed(self.word(index, 0)?, low + 16).field(low, 16, is_signed));
            }
            bits => self.word(index, 0)?.field(0, bits, is_signed),
        };
        Some(signed(value, element.bits()))
    }

    /// The `abs` and `neg` bits of an integer source. They act on its top bit, as results recorded on gfx1200 show.
    /// Assembly has no syntax for them, so only the machine code tells.
    fn encoded_sign(&self, role: Role, element: Element) -> Option<(bool, bool)> {
        let is_integer = element.format().is_none() && matches!(element.bits(), 16 | 32 | 64);
        (is_integer && self.target().generation() >= 12).then(|| self.instruction.abs_and_neg_bits(role))?
    }

    /// On gfx1250, both singles of a packed operation get the same word of a scalar operand.
    fn is_broadcast(&self, operand: &Operand) -> bool {
        self.target().has(Feature::Gfx1250Insts) && operand.register().is_none_or(|register| !register.file.is_vector())
    }

    /// A source of the mnemonic's own type.
    pub(super) fn source(&self, index: usize) -> Option<Value<'a>> {
        self.source_as(index, self.opcode.sources[0])
    }

    /// A source that is a whole word, whatever the mnemonic's type is.
    pub(super) fn plain(&self, index: usize) -> Option<Value<'a>> {
        self.source_as(index, Element::Unsigned(32))
    }

    /// The carry or the condition that comes in: `scc`, or the lane's bit of a mask.
    pub(super) fn flag(&self) -> Option<Value<'a>> {
        Some(match self.sources[2] {
            _ if self.is_scalar() => self.special(RegisterFile::Scc).is_nonzero(),
            Some(role) if self.wave_size() == 64 => self.read_wide(role)?.mask_bit(),
            Some(role) => self.read(role, 0)?.join(0).mask_bit(),
            None => self.mask(RegisterFile::Vcc).mask_bit(),
        })
    }

    pub(super) fn clamps(&self) -> bool {
        self.modifier(Role::Clamp) != 0
    }

    /// The lanes that get a result.
    pub(super) fn written_lanes(&self) -> Value<'a> {
        self.dpp.map_or(self.is_active(), |dpp| self.is_active() & dpp.writes)
    }

    /// Writes a result of 16, 32 or 64 bits.
    pub(super) fn set(&self, role: Role, value: Value<'a>, bits: u32) -> Option<()> {
        let words = match value.value_type() {
            Type::Wide => value.words(),
            _ => vec![self.placed(role, value, bits, self.read(role, 0)?)?],
        };
        self.write(role, words, self.written_lanes())
    }

    /// What a register that held `old` holds after `value` has gone to its part of it.
    pub(super) fn placed(&self, role: Role, value: Value<'a>, bits: u32, old: Value<'a>) -> Option<Value<'a>> {
        let (instruction, register) = (self.instruction, self.instruction.register(role)?);
        // The SDWA form of `v_cvt_f32_fp8` selects only a part of its source, and has no `dst_sel:`.
        let ((low, width), unused) = if instruction.takes(Role::DstSel) {
            (selected_bits(self.modifier(Role::DstSel)), Some(self.modifier(Role::DstUnused)))
        } else if bits > 16 {
            return Some(value);
        } else if !register.file.is_vector() {
            ((0, 16), Some(PAD))
        } else {
            let is_high =
                register.half.map_or(instruction.op_sel_field() >> DESTINATION != 0, |half| half == Half::High);
            ((16 * u32::from(is_high), 16), (!is_high && self.clears_high_half()).then_some(PAD))
        };
        let value = if bits <= 16 && width == 32 { value & 0xffff } else { value };
        Some(match unused {
            _ if width == 32 => value,
            Some(PAD) => value.field(0, width, false) << u64::from(low),
            Some(SIGN_EXTEND) => value.field(0, width, true) << u64::from(low),
            _ => old.with_field(low, width, value),
        })
    }

    /// The 16-bit instructions of gfx8 clear the other half of their destination. On gfx9 that still holds for those
    /// that have no `op_sel:` and do not accumulate, and from gfx10 on for none.
    fn clears_high_half(&self) -> bool {
        let is_multiply_add = matches!(self.opcode.operation, Operation::Float(FloatOperation::MultiplyAdd { .. }));
        let has_changed = self.instruction.takes(Role::OpSel) || is_multiply_add && self.opcode.order != Order::Plain;
        match self.target().generation() {
            ..9 => true,
            9 => !has_changed || self.opcode.is_legacy && self.instruction.encoding() == Encoding::Vop3,
            _ => false,
        }
    }

    /// Sends a carry or a comparison's outcome to wherever the form has a place for it, if it has one.
    pub(super) fn set_flag(&self, flag: Value<'a>) {
        if self.is_scalar() {
            if self.instruction.writes_implicitly(RegisterFile::Scc) {
                self.write_special(RegisterFile::Scc, flag.as_word());
            }
            return;
        }
        let wide = (flag & self.written_lanes()).ballot();
        let mask = if self.wave_size() == 64 { wide } else { wide.low() };
        // LLVM's tables say that some SDWA comparisons write `vcc` beside their own destination, and leave it out of
        // those of gfx8, which write nothing else. So the operands decide first.
        let has = |role: Role| self.instruction.operand(role).is_some();
        if has(Role::Sdst) {
            self.write(Role::Sdst, mask.words(), mask);
        } else if has(Role::CarryOut) || self.instruction.writes_implicitly(RegisterFile::Vcc) {
            self.write_special(RegisterFile::Vcc, mask);
        }
        if self.instruction.writes_implicitly(RegisterFile::Exec) {
            self.write_special(RegisterFile::Exec, mask);
        }
    }

    /// The format of the first source.
    pub(super) fn format(&self) -> Option<Format> {
        self.opcode.sources[0].format()
    }
}

/// Applies `|x|` and then `-x` to a number of so many bits.
pub(super) fn with_sign(value: Value, bits: u32, is_absolute: bool, is_negated: bool) -> Value {
    let sign = 1 << (bits - 1);
    match (is_absolute, is_negated) {
        (false, false) => value,
        (false, true) => value ^ sign,
        (true, false) => value & !sign,
        (true, true) => value | sign,
    }
}
