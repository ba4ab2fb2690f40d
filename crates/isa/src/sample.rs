//! Random instructions from the tables, for this project's tests and for its comparison with llvm-mc.

use crate::decode::{Fit, read};
use crate::encode::{DPP8_MARKER, Values, pack};
use crate::form::{Constants, Form, Name, Presence, Slot, Syntax, ValueSlot};
use crate::modifier::default_value;
use crate::operand::constant::{FIRST_FLOAT_CODE, LITERAL_CODE};
use crate::register::SPECIAL_REGISTERS;
use crate::tables::SPELLINGS;
use crate::tables::row::SUFFIXES;
use crate::{Half, Instruction, Property, Register, RegisterFile, Role, Target};
use std::sync::LazyLock;

/// Each operand suits its place. Together they may still break a rule, such as that of the constant bus.
#[derive(Clone, Debug)]
pub struct Sample {
    pub line: String,
    /// The form's opcode with these operands.
    pub bytes: Vec<u8>,
}

/// Every mnemonic and alias of the target is equally likely, and then each of its forms.
pub fn sample(target: &Target, random: &mut dyn FnMut() -> u64) -> Sample {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| SPELLINGS.keys().copied().collect());
    let mut dice = Dice { random, target };
    loop {
        let Some(spelling) = dice.one_of(&NAMES) else { continue };
        let forms = Vec::from_iter(Name::look_up(spelling, target).into_iter().flat_map(|name| name.forms(target)));
        let Some(form) = dice.one_of(&forms) else { continue };
        // The sizes of an image's or a matrix's ranges seldom suit random modifiers.
        let Some(instruction) =
            (0..50).find_map(|_| read(form, &dice.bytes(form), target).filter(|read| read.1 == Fit::Exact))
        else {
            continue;
        };
        let instruction = instruction.0;
        let selects = |&(bit, _): &(u8, &str)| form.row().suffixes >> bit & 1 != 0 && forms.len() > 1;
        let suffix = (0..).zip(SUFFIXES).find(selects).map(|(_, suffix)| suffix).filter(|_| form.is(Property::Valu));
        let line = format!("{spelling}{}{}", suffix.unwrap_or(""), instruction.operands_text());
        return Sample { line, bytes: instruction.bytes().to_vec() };
    }
}

/// Draws instructions of each of the target's forms until `is_wanted` takes one. Gives the last that was drawn of each
/// form for which it took none.
pub fn refused_forms(
    target: &Target,
    random: &mut dyn FnMut() -> u64,
    mut is_wanted: impl FnMut(&Instruction) -> bool,
) -> Vec<Instruction> {
    const DRAWS: usize = 100;
    let (mut dice, mut refused) = (Dice { random, target }, Vec::new());
    for form in Form::all().filter(|form| form.is_on(target)) {
        let mut last = None;
        let mut drawn = (0..DRAWS).filter_map(|_| read(form, &dice.bytes(form), target));
        if !drawn.any(|(instruction, _)| is_wanted(last.insert(instruction))) {
            refused.extend(last);
        }
    }
    refused
}

/// The value of a specimen's constant. No other constant of a formula is likely to equal it, so it can be told apart.
pub const SPECIMEN_CONSTANT: u64 = 0x1235;

/// An instruction of the form in which no two operands share a register, and each modifier has its default.
pub fn specimen(form: Form, target: &Target) -> Option<Instruction> {
    let mut values = Values([0; Role::COUNT]);
    let mut first_free = 0;
    for slot in form.slots() {
        values[slot.role] = match &slot.syntax {
            Syntax::Value(value) => {
                let count = value.class.counts(target).next()?;
                let ranges = [RegisterFile::Vgpr, RegisterFile::Sgpr, RegisterFile::Agpr].map(|file| Register {
                    half: Some(Half::Low).filter(|_| value.class.halves && file.is_vector()),
                    ..Register::new(file, first_free, count)
                });
                first_free += u16::from(count).next_multiple_of(4);
                let mut registers = ranges.into_iter().chain(SPECIAL_REGISTERS.map(|(_, register)| register));
                registers.find(|register| value.class.admits(*register, target).is_ok())?.code(target).into()
            }
            Syntax::Modifier(_) => default_value(slot.role, form) as u64,
            _ if matches!(slot.role, Role::Simm16 | Role::Imm) => SPECIMEN_CONSTANT,
            _ => 0,
        };
    }
    Some(read(form, &pack(form, &values), target)?.0)
}

struct Dice<'a> {
    random: &'a mut dyn FnMut() -> u64,
    target: &'a Target,
}

impl Dice<'_> {
    fn below(&mut self, limit: usize) -> usize {
        ((self.random)() % limit.max(1) as u64) as usize
    }

    fn one_in(&mut self, cases: usize) -> bool {
        self.below(cases) == 0
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len())).copied()
    }

    /// A random number that is small as often as it is large.
    fn number(&mut self) -> u64 {
        (self.random)() >> if self.one_in(2) { 0 } else { 63 - self.below(16) }
    }

    fn bytes(&mut self, form: Form) -> [u8; 20] {
        let mut values = Values([0; Role::COUNT]);
        for role in [Role::NegLo, Role::NegHi, Role::Sext] {
            values[role] = if self.one_in(3) { (self.random)() } else { 0 };
        }
        values[Role::ExportEnable] = (self.random)();
        for slot in form.slots() {
            values[slot.role] = self.value(slot, form);
        }
        if form.is(Property::Dpp8) {
            values[Role::Fi] = DPP8_MARKER + (values[Role::Fi] & 1);
        }
        let mut bytes = pack(form, &values);
        // A literal that could be inline is rare in real code.
        let literal = (self.number() as u32 | if self.one_in(20) { 0 } else { 0x100 }).to_le_bytes();
        bytes.iter_mut().skip(usize::from(form.row().size)).zip(literal).for_each(|(byte, part)| *byte = part);
        bytes
    }

    fn value(&mut self, slot: &Slot, form: Form) -> u64 {
        match &slot.syntax {
            Syntax::Value(value) => u64::from(self.code(value, form).unwrap_or(0)),
            Syntax::Modifier(Presence::Optional | Presence::NotReturning)
                if !matches!(slot.role, Role::Dim | Role::Dmask) && !self.one_in(3) =>
            {
                default_value(slot.role, form) as u64
            }
            _ => self.number(),
        }
    }

    fn code(&mut self, slot: &ValueSlot, form: Form) -> Option<u16> {
        let (class, target) = (slot.class, self.target);
        let has_room = form.row().size == 4 || target.generation() >= 10;
        if slot.constants >= Constants::Inline && (class.files == 0 || self.one_in(5)) {
            return Some(match self.below(3) {
                0 if slot.constants >= Constants::Literal && has_room => LITERAL_CODE,
                1 => FIRST_FLOAT_CODE + self.below(9) as u16,
                _ => 128 + self.below(81) as u16,
            });
        }
        let count = class.counts(target).next()?;
        let is_admitted = |register: &Register| {
            register.end() <= register.file.size(target) && class.admits(*register, target).is_ok()
        };
        let files = [RegisterFile::Vgpr, RegisterFile::Agpr, RegisterFile::Sgpr, RegisterFile::Ttmp];
        // Vector registers come more often, so that most lines keep within the constant bus.
        let draws = [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 4];
        let register = (0..100).find_map(|_| {
            let register = match files.get(self.one_of(&draws)?) {
                Some(&file) => Register {
                    half: self.one_of(&[Half::Low, Half::High]).filter(|_| class.halves && file.is_vector()),
                    ..Register::new(file, self.below(usize::from(file.size(target))) as u16, count)
                },
                None => self.one_of(&SPECIAL_REGISTERS)?.1,
            };
            Some(register).filter(is_admitted)
        })?;
        Some(register.code(target))
    }
}
