//! Rename on a register. A new name becomes a symbol for the register's number, and a new register takes over its value.
//! Both reach the writes and reads of that one value, and leave the register's other values alone.

mod spelling;
mod value;

use std::collections::BTreeMap;

use amdgcn_analysis::{Analysis, Edit};
use amdgcn_assembler::{FileId, FrameKind, Location, Origin, Program};
use amdgcn_flow::{Function, FunctionId, Registers};
use amdgcn_isa::{Access, Instruction, Operand, OperandValue, Register};
use amdgcn_syntax::Span;

use crate::blocks::{Blocks, Skipped, skipped_code};
use crate::edit::checker::{Checker, Trial, line_name};
use crate::navigation::Name;
use crate::{Point, Refusal, View};
use value::{OperandId, Value};

/// A register that is written with plain numbers at a point of the main file, if an instruction uses it.
pub fn register_at(analysis: &Analysis, point: Point) -> Option<Location> {
    let (location, register) = written_register(analysis.program(), point)?;
    (!operands_at(analysis, location, register).is_empty()).then_some(location)
}

fn written_register(program: &Program, Point { line, column }: Point) -> Option<(Location, Register)> {
    let mut written = spelling::on_line(program, FileId::MAIN, line).into_iter();
    written.find(|(place, _)| (place.span.start..=place.span.end).contains(&column))
}

/// The operands that get their register from a place in the source, by function. A line in a body has several runs.
fn operands_at(analysis: &Analysis, location: Location, register: Register) -> BTreeMap<FunctionId, Vec<OperandId>> {
    let (program, mut found) = (analysis.program(), BTreeMap::<FunctionId, Vec<OperandId>>::new());
    let is_here = |link: Origin| (program.frame(link.frame).file, link.line) == (location.file, location.line);
    for (index, item) in (0..).zip(program.items()).filter(|(_, item)| program.chain(item.origin).any(is_here)) {
        let Some(instruction) = item.instruction().map(|id| program.instruction(id)) else { continue };
        let Some(position) = analysis.graph().position_of(program, index) else { continue };
        for (number, access) in (0..).zip(instruction.accesses()) {
            if whole(access.register) == register && places_of(program, item.origin, &access).contains(&location) {
                found.entry(position.function).or_default().push((position.step, number));
            }
        }
    }
    found
}

fn whole(register: Register) -> Register {
    Register { half: None, ..register }
}

/// Where an operand's register is written with plain numbers: in its own line, or else as an argument of a macro.
fn places_of(program: &Program, origin: Origin, access: &Access) -> Vec<Location> {
    let own = program.locate(origin, Some(access.span)).span;
    for (depth, link) in program.chain(origin).enumerate().filter(|_| access.role.is_some()) {
        let mut written = spelling::on_line(program, program.frame(link.frame).file, link.line);
        written.retain(|(place, register)| {
            *register == whole(access.register)
                && (depth > 0 || own.start <= place.span.start && place.span.end <= own.end)
        });
        if !written.is_empty() {
            return written.into_iter().map(|(place, _)| place).collect();
        }
    }
    Vec::new()
}

/// The operands of a value, in all functions.
#[derive(Default)]
struct Uses {
    /// By line and column of the main file.
    places: BTreeMap<(u32, u32), (Location, Register)>,
    /// By item: where those operands stand in its statement.
    operands: BTreeMap<u32, Vec<Span>>,
}

impl Uses {
    fn add(&mut self, analysis: &Analysis, function: &Function, value: &Value) -> Result<(), Refusal> {
        for &(step, position) in &value.operands {
            let access = function.instruction(step).and_then(|instruction| instruction.accesses().nth(position.into()));
            let places = access.map_or(Vec::new(), |it| places_of(analysis.program(), function.item(step).origin, &it));
            let line = line_of(analysis, function, step);
            let Some(access) = access.filter(|_| !places.is_empty()) else {
                return Err(format!(
                    "The value is also used on {line}, where its register is not written as a number."
                ));
            };
            for place in places {
                if place.file != FileId::MAIN {
                    return Err(format!("The value is also used on {line}, and other files may share that include."));
                }
                self.places.insert((place.line, place.span.start), (place, whole(access.register)));
            }
            self.operands.entry(function.item_index(step)).or_default().push(access.span);
        }
        Ok(())
    }

    fn edits(&self, new_text: impl Fn(Register) -> String) -> Vec<Edit> {
        self.places.values().map(|&(location, register)| Edit { location, text: new_text(register) }).collect()
    }
}

fn line_of(analysis: &Analysis, function: &Function, step: usize) -> String {
    let place = analysis.locate(function.item(step).origin, None);
    line_name(analysis, place.file, place.line)
}

impl Checker<'_> {
    /// The edits that give the value of the register at a point of the main file a name, or another register.
    pub fn rename_register(&mut self, analysis: &Analysis, point: Point, new_name: &str) -> Result<Vec<Edit>, Refusal> {
        let program = analysis.program();
        let (location, register) = written_register(program, point).ok_or("There is no register here.")?;
        let registers = Registers::of(register).ok_or("There is no such register.")?;
        let distance = spelling::parse(new_name).map(|new| distance_to(register, new)).transpose()?;
        if distance == Some(0) {
            return Ok(Vec::new());
        }
        let mut uses = Uses::default();
        for (id, seeds) in operands_at(analysis, location, register) {
            let function = analysis.graph().function(program, id);
            let value = Value::of(&function, &seeds, registers, distance.is_some());
            uses.add(analysis, &function, &value)?;
            if let Some(distance) = distance {
                check_room(&uses, distance)?;
                check_move(analysis, &function, &value, distance)?;
            }
        }
        match distance {
            Some(distance) => self.moved(analysis, &uses, distance),
            None => self.named(analysis, &uses, register, new_name),
        }
    }

    fn named(
        &mut self,
        analysis: &Analysis,
        uses: &Uses,
        register: Register,
        name: &str,
    ) -> Result<Vec<Edit>, Refusal> {
        let program = analysis.program();
        View::new(analysis, FileId::MAIN).check_new_name(Name::Symbol(name), name)?;
        let first = uses.operands.keys().next().ok_or("No instruction uses this register.")?;
        let in_file = |link: &Origin| program.frame(link.frame).kind == FrameKind::File;
        let line =
            program.chain(program.items()[*first as usize].origin).filter(in_file).last().map_or(0, |it| it.line);
        // Inside a condition, the symbol would be missing in other builds.
        let line = Blocks::of(program, FileId::MAIN).around(line).last().map_or(line, |block| block.directives[0]);
        let text = program.file(FileId::MAIN).document.line(line);
        let indent = &text[..text.len() - text.trim_start().len()];
        let location = Location { file: FileId::MAIN, line, span: Span::default() };
        let mut edits = vec![Edit { location, text: format!("{indent}.set {name}, {}\n", register.first) }];
        edits.extend(uses.edits(|used| spelling::by_name(used, name, register.first)));
        self.check_same_bytes(analysis, &edits)?;
        Ok(edits)
    }

    fn moved(&mut self, analysis: &Analysis, uses: &Uses, distance: i16) -> Result<Vec<Edit>, Refusal> {
        for (file, _) in analysis.files() {
            let skipped = skipped_code(analysis.program(), file);
            if let Some((line, _)) = skipped.into_iter().find(|(_, why)| *why == Skipped::InThisBuild) {
                let line = line_name(analysis, file, line);
                return Err(format!("Another build assembles {line}, which may use either register."));
            }
        }
        let edits = uses.edits(|used| shifted(used, distance).to_string());
        let trial = self.try_edits(analysis, &edits)?;
        // The lints find a load that is still in flight to the new register, and a descriptor that is too small for it.
        self.check_adds_no_fault(&trial)?;
        trial.only_moves(uses, distance)?;
        Ok(edits)
    }
}

fn shifted(register: Register, distance: i16) -> Register {
    Register { first: register.first.wrapping_add_signed(distance), ..register }
}

/// A range may be given by its first register.
fn distance_to(old: Register, new: Register) -> Result<i16, Refusal> {
    if old.file != new.file || new.count != 1 && new.count != old.count {
        return Err(format!("`{new}` is not of the same kind and size as `{old}`."));
    }
    i16::try_from(i32::from(new.first) - i32::from(old.first)).map_err(|_| format!("There is no `{new}`."))
}

fn check_room(uses: &Uses, distance: i16) -> Result<(), Refusal> {
    for &(place, register) in uses.places.values() {
        let moved = register.first.checked_add_signed(distance).map(|first| Register { first, ..register });
        if moved.and_then(Registers::of).is_none() {
            return Err(format!(
                "`{register}` on line {} would move beyond the registers that there are.",
                place.line + 1
            ));
        }
    }
    Ok(())
}

/// Refuses to move a value that code elsewhere gives or takes, or onto a register that is not free.
fn check_move(analysis: &Analysis, function: &Function, value: &Value, distance: i16) -> Result<(), Refusal> {
    let line = |step: usize| line_of(analysis, function, step);
    let kernels = analysis.graph().kernels_in(analysis.program(), function.id);
    let entries_of = |kernel: &amdgcn_flow::launch::KernelEntry| {
        Vec::from_iter([kernel.entry].into_iter().chain(kernel.preloaded_entry).map(|entry| entry.step))
    };
    for (registers, step) in value.arrivals(&Vec::from_iter(kernels.iter().flat_map(entries_of))) {
        match kernels.iter().find(|kernel| entries_of(kernel).contains(&step)) {
            // Nothing was in the register, as happens where a value is only ever set in some lanes.
            Some(kernel) if registers.register().is_some_and(|it| kernel.launch.value_of(it).is_none()) => {}
            Some(_) => return Err(format!("The launch puts this value in `{registers}`.")),
            None => return Err(format!("The code before {} may put this value in `{registers}`.", line(step))),
        }
    }
    if let Some(step) = value.escape() {
        return Err(format!("The value is still there on {}, where code that is not known may read it.", line(step)));
    }
    match value.conflict(distance) {
        Some((taken, step)) => Err(format!("`{taken}` is not free: {} may use it for another value.", line(step))),
        None => Ok(()),
    }
}

impl Trial<'_> {
    /// Refuses unless the code is the same but for these operands. A line in a body has other runs, too.
    fn only_moves(&self, uses: &Uses, distance: i16) -> Result<(), Refusal> {
        let (before, after) = (self.before.program(), self.after.program());
        let meaning = |instruction: &Instruction, moved: &[Span]| {
            let value = |operand: &Operand| match operand.register() {
                Some(register) if moved.contains(&operand.span) => OperandValue::Register(shifted(register, distance)),
                _ => operand.value,
            };
            (instruction.mnemonic(), Vec::from_iter(instruction.operands().iter().map(|it| (it.role, value(it)))))
        };
        for (index, old) in (0..).zip(before.items()) {
            let moved = uses.operands.get(&index).map_or(&[][..], Vec::as_slice);
            let wanted = (old.place, old.instruction().map(|id| meaning(before.instruction(id), moved)));
            let new = after.items().get(index as usize);
            if new.map(|new| (new.place, new.instruction().map(|id| meaning(after.instruction(id), &[]))))
                != Some(wanted)
            {
                let line = line_name(self.before, FileId::MAIN, before.main_line(old.origin));
                return Err(format!("That would also change what {line} does with another value."));
            }
        }
        if before.items().len() == after.items().len() { Ok(()) } else { Err("That would add code.".into()) }
    }
}
