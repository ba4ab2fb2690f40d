//! Gives each register operand made-up registers of its own, so that the lints can follow it.

use amdgcn_isa::{Register, RegisterFile, Target};

use crate::inline::registers::register_named;
use crate::inline::template::{Template, TemplateLine, assemble_line, stand_in};

/// The lengths that a range of registers can have, the commonest first.
const WIDTHS: [u8; 14] = [1, 2, 4, 8, 16, 32, 3, 5, 6, 7, 9, 10, 11, 12];
/// Aligned for any width, and clear of the low numbers that messages give as examples.
pub(crate) const FIRST_CHOICE: u16 = 32;

#[derive(Debug, Default)]
pub(crate) struct Allocation {
    /// By operand, at the widest that it is used. `None` if no line gives it a width, or no registers are left.
    registers: Vec<Option<Register>>,
    /// For each line of the template, the operands on it, each with the number of registers that it takes there.
    widths: Vec<Vec<(usize, u8)>>,
    taken: Vec<Register>,
}

/// The registers that every processor has.
fn file_size(file: RegisterFile) -> u16 {
    if file == RegisterFile::Sgpr { 100 } else { 256 }
}

/// The first number of registers with which an operand fits its line.
pub(crate) fn fitting_width(
    template: &Template,
    line: &TemplateLine,
    (operand, file): (usize, RegisterFile),
    target: &Target,
) -> Option<u8> {
    WIDTHS.into_iter().find(|&width| {
        let trial = |other: usize| (other == operand).then_some(Register::new(file, FIRST_CHOICE, width));
        matches!(assemble_line(&template.line_text(line, trial), target), Some(Ok(_)))
    })
}

fn fitting_widths(template: &Template, line: &TemplateLine, target: &Target) -> Vec<(usize, u8)> {
    let width_of = |operand: (usize, RegisterFile)| Some((operand.0, fitting_width(template, line, operand, target)?));
    line.register_operands().filter_map(width_of).collect()
}

impl Allocation {
    pub(crate) fn new(template: &Template, target: &Target) -> Allocation {
        let mut allocation = Allocation::default();
        let mut wanted: Vec<Option<(RegisterFile, u8)>> = vec![None; template.asm.operands.len()];
        for line in &template.lines {
            let Some(Ok(instruction)) = assemble_line(&template.line_text(line, |_| None), target) else {
                allocation.widths.push(Vec::new());
                continue;
            };
            allocation.taken.extend(instruction.accesses().map(|access| access.register).filter(|named| named.known));
            let widths = fitting_widths(template, line, target);
            for (operand, file) in line.register_operands() {
                let width = widths.iter().find(|width| width.0 == operand).map(|width| (file, width.1));
                wanted[operand] = wanted[operand].max(width);
            }
            allocation.widths.push(widths);
        }
        allocation.taken.sort_by_key(|register| (register.file, register.first, register.count));
        allocation.taken.dedup();
        for wish in wanted {
            let register = wish.and_then(|(file, width)| allocation.unused(file, width));
            allocation.taken.extend(register);
            allocation.registers.push(register);
        }
        allocation
    }

    /// Registers that the statement does not touch.
    fn unused(&self, file: RegisterFile, width: u8) -> Option<Register> {
        let alignment = usize::from(width.next_power_of_two().min(4));
        let starts = (FIRST_CHOICE..=file_size(file) - u16::from(width)).chain(0..FIRST_CHOICE);
        let mut ranges =
            starts.filter(|&first| usize::from(first) % alignment == 0).map(|first| Register::new(file, first, width));
        ranges.find(|range| self.taken.iter().all(|taken| !taken.overlaps(*range)))
    }

    pub(crate) fn register_on_line(&self, line: usize, operand: usize) -> Option<Register> {
        let &(_, count) = self.widths[line].iter().find(|width| width.0 == operand)?;
        Some(Register { count, ..self.registers[operand]? })
    }

    /// Takes the made-up registers out of a line again.
    pub(crate) fn give_up_line(&mut self, line: usize) {
        self.widths[line].clear();
    }

    pub(crate) fn operand_in(&self, register: Register) -> Option<usize> {
        self.registers.iter().position(|own| own.is_some_and(|own| own.overlaps(register)))
    }

    /// A message with each made-up register that it quotes changed to its operand's stand-in.
    pub(crate) fn anonymous(&self, message: &str) -> String {
        let operand_named = |word: &str| self.operand_in(register_named(word)?);
        let parts = message.split('`').enumerate().map(|(index, part)| match index % 2 {
            0 => part.to_owned(),
            _ => {
                let words = part.split_inclusive([' ', ',']).map(|word| {
                    let name = word.trim_end_matches([' ', ',']);
                    operand_named(name).map_or(word.to_owned(), |operand| stand_in(operand) + &word[name.len()..])
                });
                words.collect()
            }
        });
        parts.collect::<Vec<_>>().join("`")
    }
}
