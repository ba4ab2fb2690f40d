//! An instruction's bits, run by run, with what each says.

use super::fixed::{self, Says};
use super::{bits_at, modifiers::spellings};
use crate::form::{Immediate, Syntax};
use crate::modifier::{Modifier, ValueSyntax};
use crate::operand::constant::{LITERAL_64_CODE, LITERAL_CODE};
use crate::tables::row::BitField;
use crate::{Encoding, Instruction, Operand, OperandValue, Property, Role};

/// A run of bits in an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: &'static str,
    pub low: u8,
    pub width: u8,
    pub value: u64,
    /// The operand or modifier that fills it.
    pub role: Option<Role>,
    /// Plain text, such as `v[4:5]` or `offset:16`.
    pub meaning: String,
}

struct Table<'a> {
    instruction: &'a Instruction,
    fields: Vec<Field>,
}

impl Instruction {
    /// Every bit is in exactly one field. The lowest come first.
    pub fn fields(&self) -> Vec<Field> {
        let canonical = self.canonical();
        let mut table = Table { instruction: &canonical, fields: Vec::new() };
        // A half's bit is shown as part of the index or of `op_sel`, whichever also holds it.
        let (halves, others): (Vec<&BitField>, Vec<&BitField>) =
            canonical.form.fields().iter().partition(|field| field.shift == 10);
        others.into_iter().chain(halves).for_each(|field| table.add_generated(field));
        table.add_fixed();
        table.add_literal();
        table.add_unused();
        table.fields.sort_by_key(|field| field.low);
        table.fields
    }
}

impl Table<'_> {
    fn is_free(&self, low: u8, width: u8) -> bool {
        low + width <= 8 * self.instruction.size
            && self.fields.iter().all(|field| low + width <= field.low || field.low + field.width <= low)
    }

    fn add(&mut self, name: &'static str, low: u8, width: u8, role: Option<Role>, meaning: impl FnOnce(u64) -> String) {
        if self.is_free(low, width) {
            let value = bits_at(self.instruction.bytes(), low, width);
            self.fields.push(Field { name, low, width, value, role, meaning: meaning(value) });
        }
    }

    fn add_generated(&mut self, field: &BitField) {
        let (instruction, role) = (self.instruction, field.role());
        if role == Role::Cpol {
            return self.add_cache_policy(field);
        }
        let is_register = instruction.form.slot(role).is_some_and(|slot| slot.value().is_some());
        let is_branch =
            instruction.form.slot(role).is_some_and(|slot| slot.syntax == Syntax::Immediate(Immediate::Branch));
        let name = match (role, field.shift) {
            (Role::Src0, 8) => "S0",
            (Role::Src1, 8) => "S1",
            (_, 9) if is_register => "ACC",
            (_, 10) if is_register => "OPSEL",
            (_, 11) if is_register => "SD",
            (Role::Fi, _) if instruction.is(Property::Dpp8) => "SRC0",
            _ => field_name(role, instruction),
        };
        self.add(name, field.low, field.width, Some(role), |value| match role {
            Role::Fi if instruction.is(Property::Dpp8) => {
                format!("DPP8 follows, with fi:{}", u64::from(value & 1 == 0))
            }
            Role::Simm16 if is_branch && instruction.number(role).is_some() => {
                format!("{} words from the next instruction", value as i16)
            }
            Role::ExportEnable => "one bit for each source that is not `off`".to_owned(),
            Role::NegLo | Role::NegHi | Role::Sext if instruction.form.slot(role).is_none() => {
                let is_marked = |operand: &&Operand| {
                    let place = operand.role.source_index().and_then(|source| source.checked_sub(field.shift));
                    place.is_some_and(|place| value >> place & 1 != 0)
                };
                texts(instruction, instruction.operands.iter().filter(is_marked))
            }
            _ => texts(instruction, instruction.operands.iter().filter(|operand| operand.role == role)),
        });
    }

    /// One run of a cache policy may hold several modifiers.
    fn add_cache_policy(&mut self, field: &BitField) {
        let Instruction { form, target, .. } = self.instruction;
        let usable = |modifier: &&&Modifier| (modifier.is_on)(target) && modifier.suits(*form, target);
        for &modifier in spellings(Role::Cpol).iter().filter(usable) {
            let bits = match modifier.syntax {
                ValueSyntax::Flag(bits) => bits as u64,
                ValueSyntax::Names { shift, .. } => 3 << shift,
                _ => 7,
            };
            let held = bits >> field.shift & field.mask();
            if held != 0 {
                let instruction = self.instruction;
                let written = instruction.operands.iter().filter(|operand| operand.modifier() == Some(modifier));
                let (low, width) = (field.low + held.trailing_zeros() as u8, held.count_ones() as u8);
                self.add(capitals(modifier.name), low, width, Some(Role::Cpol), |_| texts(instruction, written));
            }
        }
    }

    fn add_fixed(&mut self) {
        let instruction = self.instruction;
        for (name, low, width, says) in fixed::runs(instruction.form, &instruction.target) {
            let role = if let Says::Presence(role) = says { Some(role) } else { None };
            self.add(name, low, width, role, |value| match says {
                Says::Family => instruction.encoding().name().to_owned(),
                Says::Opcode => instruction.mnemonic().to_owned(),
                Says::SecondOpcode => instruction.second_mnemonic().unwrap_or_default().to_owned(),
                Says::Presence(role) => texts(instruction, instruction.operand(role).into_iter()),
                Says::Extension if instruction.is(Property::Sdwa) => "SDWA follows".to_owned(),
                Says::Extension => "DPP follows".to_owned(),
                Says::Either(clear, set) => if value == 0 { clear } else { set }.to_owned(),
                Says::Text(text) => text.to_owned(),
            });
        }
    }

    fn add_literal(&mut self) {
        let instruction = self.instruction;
        let start = instruction.form.row().size;
        let is_literal =
            |operand: &&Operand| matches!(operand.code, LITERAL_CODE | LITERAL_64_CODE) && operand.register().is_none();
        if let Some(operand) = instruction.operands.iter().find(is_literal).filter(|_| instruction.size > start) {
            self.add("LITERAL", 8 * start, 8 * (instruction.size - start), Some(operand.role), |_| {
                texts(instruction, [operand.with_code(operand.code, Default::default())].iter())
            });
        }
    }

    fn add_unused(&mut self) {
        let free = Vec::from_iter((0..8 * self.instruction.size).filter(|&bit| self.is_free(bit, 1)));
        for run in free.chunk_by(|&left, &right| left + 1 == right && right % 32 != 0) {
            self.add("-", run[0], run.len() as u8, None, |value| {
                if value == 0 { "unused" } else { "fixed" }.to_owned()
            });
        }
    }
}

fn texts<'a>(instruction: &Instruction, operands: impl Iterator<Item = &'a Operand>) -> String {
    let text = |operand: &Operand| match operand.value {
        OperandValue::Deferred => "filled in later".to_owned(),
        OperandValue::Unknown => "not known".to_owned(),
        _ => instruction.operand_text(operand),
    };
    let texts = Vec::from_iter(operands.map(text));
    if texts.is_empty() { "not set".to_owned() } else { texts.join(", ") }
}

/// A field of a modifier has that modifier's name.
fn capitals(name: &'static str) -> &'static str {
    use std::sync::LazyLock;
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        crate::modifier::declarations::MODIFIERS.iter().map(|modifier| modifier.name.to_ascii_uppercase()).collect()
    });
    NAMES.iter().find(|capitals| capitals.eq_ignore_ascii_case(name)).map_or(name, String::as_str)
}

/// The name that AMD's manuals give the field.
#[rustfmt::skip]
fn field_name(role: Role, instruction: &Instruction) -> &'static str {
    use Role::*;
    const ADDRESSES: [&str; 12] = [
        "VADDR", "VADDR1", "VADDR2", "VADDR3", "VADDR4", "VADDR5", "VADDR6", "VADDR7", "VADDR8", "VADDR9", "VADDR10", "VADDR11",
    ];
    const EXPORTS: [&str; 4] = ["VSRC0", "VSRC1", "VSRC2", "VSRC3"];
    let encoding = instruction.encoding();
    let is_listed = instruction.form.slot(role).is_some();
    match role {
        Src0 | Src1 | Src2 | Src3 if encoding == Encoding::Exp => EXPORTS[role as usize - Src0 as usize],
        _ if role.is_vector_address() => ADDRESSES[role as usize - Vaddr as usize],
        Src0 if instruction.is(Property::Salu) => "SSRC0",
        Src1 if instruction.is(Property::Salu) => "SSRC1",
        Src1 if matches!(encoding, Encoding::Vop2 | Encoding::Vopc) => "VSRC1",
        Sdst if encoding.is_scalar_memory() => "SDATA",
        NegLo if !is_listed => "NEG",
        NegHi if !is_listed => "ABS",
        R128 if instruction.target.generation() == 9 => "A16",
        Vdst => "VDST", Sdst => "SDST", Src0 => "SRC0", Src1 => "SRC1", Src2 | Index => "SRC2",
        Imm | ImmX => "LITERAL", Simm16 => "SIMM16",
        VdstX => "VDSTX", Src0X => "SRCX0", Src1X => "VSRCX1", Src2X => "VSRCX2",
        VdstY => "VDSTY", Src0Y => "SRCY0", Src1Y => "VSRCY1", Src2Y => "VSRCY2",
        ScaleSrc0 => "SCALE_SRC0", ScaleSrc1 => "SCALE_SRC1",
        Saddr => "SADDR", Srsrc => "SRSRC", Ssamp => "SSAMP", Soffset => "SOFFSET", Vdata => "VDATA", Sdata => "SDATA",
        Sbase => "SBASE", Addr => "ADDR", Data0 => "DATA0", Data1 => "DATA1",
        Attribute => "ATTR", Slot => "VSRC", ExportTarget => "TARGET", ExportEnable => "EN",
        Omod => "OMOD", Sext => "SEXT", DppCtrl => "DPP_CTRL", Dpp8 => "LANE_SEL",
        _ => spellings(role).first().map_or("-", |modifier| capitals(modifier.name)),
    }
}
