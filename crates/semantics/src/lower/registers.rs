//! Reads and writes of an instruction's operands as whole words, and of the registers that it does not name.

use amdgcn_isa::{Instruction, OperandValue, Property, RegisterFile, Role, Target};

use crate::builder::{Builder, Value};
use crate::{Control, Expression, Location, Modes, Type, Write};

#[derive(Clone, Copy)]
pub(super) struct Registers<'a> {
    pub(super) builder: &'a Builder,
    pub(super) instruction: &'a Instruction,
    pub(super) modes: Modes,
}

impl<'a> Registers<'a> {
    pub(super) fn target(self) -> &'a Target {
        self.instruction.target()
    }

    /// The value of a modifier, or 0 if the instruction has no such modifier.
    pub(super) fn modifier(self, role: Role) -> u64 {
        self.instruction.number(role).unwrap_or(0) as u64
    }

    pub(super) fn lane(self) -> Value<'a> {
        self.builder.node(Expression::Lane, Type::Word, false)
    }

    pub(super) fn wave_size(self) -> u64 {
        self.target().wave_size().into()
    }

    pub(super) fn is_scalar(self) -> bool {
        self.instruction.is(Property::Salu)
    }

    /// The first word of a register such as `m0`.
    pub(super) fn special(self, file: RegisterFile) -> Value<'a> {
        self.builder.read(Location::new(file, 0))
    }

    /// `vcc` or `exec`, as a wide value with no bits beyond the wave's size.
    pub(super) fn mask(self, file: RegisterFile) -> Value<'a> {
        let low = self.special(file);
        if self.wave_size() == 64 { low.join(self.builder.read(Location::new(file, 1))) } else { low.join(0) }
    }

    pub(super) fn is_active(self) -> Value<'a> {
        self.mask(RegisterFile::Exec).mask_bit()
    }

    /// The first register of an operand.
    pub(super) fn first_location(self, role: Role) -> Option<Location> {
        let register = match self.instruction.register(role)? {
            plain if plain.file != RegisterFile::Vgpr || !self.modes.has_banks() => plain,
            _ => self.modes.register_of(&self.instruction.register_uses().find(|used| used.role == Some(role))?),
        };
        Some(Location::new(register.file, register.first))
    }

    /// How many registers the operand has. A constant counts as one.
    pub(super) fn word_count(self, role: Role) -> u32 {
        self.instruction.register(role).map_or(1, |register| register.count.into())
    }

    /// What `s_set_gpr_idx_on` adds to the number of this operand's VGPR.
    fn index(self, role: Role, location: Location) -> Option<Value<'a>> {
        let position =
            [Role::Src0, Role::Src1, Role::Src2, Role::Vdst].into_iter().position(|indexed| indexed == role)?;
        // From gfx10 on, the bit of `MODE` that turned indexing on has another meaning.
        let applies = self.target().generation() < 10
            && location.file.is_vector()
            && self.instruction.is(Property::Valu)
            && self.instruction.memory().is_none();
        (applies && self.modes.indexed_operands >> position & 1 != 0).then(|| self.special(RegisterFile::M0) & 0xff)
    }

    pub(super) fn read_at(self, location: Location, index: Option<Value<'a>>) -> Value<'a> {
        match index {
            Some(index) => {
                self.builder.node(Expression::ReadIndexed(location, index.id), Type::Word, !location.file.is_vector())
            }
            None => self.builder.read(location),
        }
    }

    /// One word of an operand, as it stands in its register or in the instruction.
    pub(super) fn read(self, role: Role, word: u32) -> Option<Value<'a>> {
        let bits = match self.instruction.operand(role)?.value {
            OperandValue::Register(register) => {
                return Some(match register.file {
                    RegisterFile::Null => self.builder.word(0),
                    RegisterFile::Scc | RegisterFile::Vccz | RegisterFile::Execz if word > 0 => self.builder.word(0),
                    RegisterFile::Vccz => self.mask(RegisterFile::Vcc).equals(0).as_word(),
                    RegisterFile::Execz => self.mask(RegisterFile::Exec).equals(0).as_word(),
                    RegisterFile::LdsDirect | RegisterFile::PopsExitingWaveId | RegisterFile::Pc => return None,
                    _ => {
                        let location = self.first_location(role)?;
                        self.read_at(location.plus(word), self.index(role, location))
                    }
                });
            }
            OperandValue::Deferred => {
                let low = self.builder.node(Expression::Deferred, Type::Word, true);
                // What a fixup supplies in 64 bits is an address or a distance, of which only the low word is followed.
                return Some(if word == 0 { low } else { low.shift_right(31, true) });
            }
            OperandValue::Inline(bits) if self.instruction.repeats_inline_constant(role) => bits & 0xffff | bits << 16,
            OperandValue::Number(bits) | OperandValue::Inline(bits) | OperandValue::Literal(bits) => bits,
            OperandValue::Off | OperandValue::Unknown => return None,
        };
        Some(self.builder.word((bits >> (32 * word.min(1))) as u32))
    }

    pub(super) fn read_wide(self, role: Role) -> Option<Value<'a>> {
        Some(self.read(role, 0)?.join(self.read(role, 1)?))
    }

    /// `lanes` counts only for a vector register.
    pub(super) fn write_at(self, location: Location, index: Option<Value<'a>>, value: Value<'a>, lanes: Value<'a>) {
        if location.file != RegisterFile::Null {
            let lanes = location.file.is_vector().then_some(lanes.id);
            let write = Write { location, index: index.map(|index| index.id), value: value.id, lanes };
            self.builder.formula.borrow_mut().writes.push(write);
        }
    }

    /// Writes as many of the words as the operand has registers.
    pub(super) fn write(self, role: Role, words: impl IntoIterator<Item = Value<'a>>, lanes: Value<'a>) -> Option<()> {
        let location = self.first_location(role)?;
        for (offset, word) in (0..self.word_count(role)).zip(words) {
            self.write_at(location.plus(offset), self.index(role, location), word, lanes);
        }
        Some(())
    }

    /// Writes a word or a wide value to a scalar register such as `exec`.
    pub(super) fn write_special(self, file: RegisterFile, value: Value<'a>) {
        for (number, word) in (0..).zip(value.words()) {
            self.write_at(Location::new(file, number), None, word, word);
        }
    }

    pub(super) fn set_control(self, control: Control) {
        self.builder.formula.borrow_mut().control = Some(control);
    }

    pub(super) fn mark_approximate(self) {
        self.builder.formula.borrow_mut().is_approximate = true;
    }
}
