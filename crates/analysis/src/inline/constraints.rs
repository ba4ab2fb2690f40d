//! `asm-constraint`: holds what a statement's instructions do against what its operands and clobbers tell the compiler.

use amdgcn_assembler::finding::Site;
use amdgcn_assembler::{FindingCode, Program, Resolved, Severity};
use amdgcn_isa::semantics::{Barrier, Control, Unit, class};
use amdgcn_isa::{Instruction, Register, RegisterFile};
use amdgcn_syntax::c::asm::{Asm, PieceKind, Repair};

use crate::inline::edges::Allocated;
use crate::inline::problem::{AsmProblem, Spot};
use crate::inline::registers::register_named;
use crate::inline::rendering::Rendering;
use crate::inline::template::OperandKind;

pub const ASM_CONSTRAINT: FindingCode = FindingCode {
    name: "asm-constraint",
    severity: Severity::Warning,
    documentation: "An asm statement in C or C++ does something that its operands and clobbers do not tell the compiler. \
        It writes an output that lacks `&` before it has read every input, writes an input, or changes `scc`, `vcc`, \
        `m0`, `exec` or a named register without declaring or restoring it. Such code works until the compiler allocates \
        registers another way. List the registers that a library keeps for itself under `reserved-registers`. An operand \
        whose type has the wrong size is a warning too. An operand number that does not exist, a letter that is no \
        constraint and a forgotten `\\n` are errors, and a barrier or wait without `\"memory\"` is a hint.",
};

const HINT: FindingCode = FindingCode { severity: Severity::Hint, ..ASM_CONSTRAINT };
/// Registers that one message names.
const MOST_NAMED: usize = 4;

pub(crate) fn missing_operands(asm: &Asm) -> impl Iterator<Item = AsmProblem> {
    asm.pieces().into_iter().filter(|piece| piece.kind == PieceKind::NoSuchOperand).map(|piece| {
        let written = piece.span.text(&asm.template);
        let known = match asm.operands.len() {
            0 => "it has none".into(),
            _ if written.ends_with(']') => "none has that name".into(),
            1 => "its only one is `%0`".into(),
            count => format!("they are `%0` to `%{}`", count - 1),
        };
        let code = FindingCode { severity: Severity::Error, ..ASM_CONSTRAINT };
        let mut problem = AsmProblem::new(
            code,
            Spot::Template(piece.span),
            format!("`{written}` is no operand of this statement: {known}"),
        );
        let is_used = |operand: usize| {
            asm.pieces().iter().any(|piece| matches!(piece.kind, PieceKind::Operand { index, .. } if index == operand))
        };
        for operand in (0..asm.operands.len()).filter(|&operand| !is_used(operand)).take(MOST_NAMED) {
            let name = asm.operands[operand].name.as_ref().map_or(operand.to_string(), |name| format!("[{name}]"));
            let after_percent = amdgcn_syntax::Span { start: piece.span.start + 1, ..piece.span };
            let title = format!("Change to `%{name}`, which is not used");
            problem = problem.fix(title, false, vec![Repair::Replace(after_percent, name)]);
        }
        problem
    })
}

pub(crate) fn missing_memory_clobber(asm: &Asm, rendering: &Rendering, program: &Program) -> Option<AsmProblem> {
    if asm.is_open || asm.clobbers.iter().any(|name| name == "memory") {
        return None;
    }
    let first = |is_wanted: fn(&Instruction) -> bool| {
        program.items().iter().find(|item| item.instruction().is_some_and(|id| is_wanted(program.instruction(id))))
    };
    let barrier =
        first(|one| one.barrier().is_some_and(|barrier| barrier != Barrier::Manage)).map(|item| (item, "barrier"));
    let (item, noun) = barrier.or_else(|| first(waits_for_memory).map(|item| (item, "wait")))?;
    let message = format!("without a `\"memory\"` clobber, the compiler may move loads and stores across this {noun}");
    let problem = AsmProblem::new(HINT, rendering.spot(program, item.origin.whole())?, message);
    Some(problem.fix("Add `\"memory\"` to the clobbers", true, vec![Repair::Clobber(vec!["memory".into()])]))
}

fn waits_for_memory(instruction: &Instruction) -> bool {
    instruction.classes().contains(class::WAIT)
        && instruction.waits().limits().any(|(counter, _)| !counter.is_dependency())
}

/// One read or write of registers.
#[derive(Clone, Copy)]
struct Use {
    item: usize,
    register: Register,
    /// The operand whose registers they are.
    operand: Option<usize>,
    spot: Spot,
}

pub(crate) struct Effects<'a> {
    statement: &'a Allocated<'a>,
    reads: Vec<Use>,
    writes: Vec<Use>,
}

impl<'a> Effects<'a> {
    pub(crate) fn of(statement: &'a Allocated<'a>) -> Effects<'a> {
        let Allocated { program, rendering, allocation, .. } = statement;
        let mut effects = Effects { statement, reads: Vec::new(), writes: Vec::new() };
        for (item, id, origin) in
            program.items().iter().enumerate().filter_map(|(at, item)| Some((at, item.instruction()?, item.origin)))
        {
            let instruction = program.instruction(id);
            for used in instruction.register_uses().filter(|used| used.register.known && !used.relative) {
                let span = used.role.and_then(|role| instruction.operand(role)).map(|operand| operand.span);
                let Some(spot) = rendering.spot(program, Site { origin, span: span.filter(|span| !span.is_empty()) })
                else {
                    continue;
                };
                let found = Use { item, register: used.register, operand: allocation.operand_in(used.register), spot };
                effects.reads.extend(used.reads.then_some(found));
                effects.writes.extend(used.writes.then_some(found));
            }
        }
        effects
    }

    /// `reserved` are the registers that the compiler is kept away from in some other way.
    pub(crate) fn problems(&self, reserved: &[Register]) -> Vec<AsmProblem> {
        let operands = &self.asm().operands;
        let of_operand = |operand: usize| match operands[operand].is_output {
            true => self.early_clobber(operand),
            false => self.written_input(operand),
        };
        (0..operands.len()).filter_map(of_operand).chain(self.undeclared(reserved)).collect()
    }

    fn asm(&self) -> &'a Asm {
        self.statement.template.asm
    }

    fn instruction(&self, item: usize) -> Option<&'a Instruction> {
        let program = &self.statement.program;
        Some(program.instruction(program.items()[item].instruction()?))
    }

    /// For each item of the statement, whether it may run after one of `items`.
    fn after(&self, items: impl Iterator<Item = usize>) -> Vec<bool> {
        let program = &self.statement.program;
        let mut reached = vec![false; program.items().len()];
        let mut waiting = Vec::from_iter(items);
        while let Some(item) = waiting.pop() {
            let control = self.instruction(item).map_or(Control::Next, Instruction::control);
            let target = match (control, program.reference(item as u32).map(|reference| reference.value)) {
                (Control::Branch(_) | Control::Jump, Some(Resolved::Place(place))) => {
                    program.items().iter().position(|other| other.place == place)
                }
                _ => None,
            };
            let next =
                matches!(control, Control::Next | Control::Branch(_) | Control::TakesAddress).then_some(item + 1);
            for successor in next.into_iter().chain(target) {
                if reached.get_mut(successor).is_some_and(|is_reached| !std::mem::replace(is_reached, true)) {
                    waiting.push(successor);
                }
            }
        }
        reached
    }

    /// Without `&`, the compiler may put an output in the register of an input.
    fn early_clobber(&self, output: usize) -> Option<AsmProblem> {
        let operands = &self.asm().operands;
        let own = &operands[output];
        let writes = || self.writes.iter().filter(|write| write.operand == Some(output));
        let first = writes().next().filter(|_| !own.constraint.contains('&'))?;
        // An output that is also an input shares its register only with the same value.
        let has_value = own.constraint.contains('+') || self.statement.is_tied(output);
        let may_share =
            |input: usize| !operands[input].is_output && (!has_value || operands[input].expression == own.expression);
        let after = self.after(writes().map(|write| write.item));
        let late = |read: &&Use| {
            after[read.item] && read.register.file == first.register.file && read.operand.is_some_and(may_share)
        };
        let read = self.reads.iter().find(late)?;
        let (name, input) = (self.statement.name_of(first.register), self.statement.name_of(read.register));
        let message = format!(
            "{name} is written before {input} is read, and without `&` the compiler may give both the same register"
        );
        let constraint = format!("{}&{}", &own.constraint.get(..1)?, &own.constraint[1..]);
        let problem = AsmProblem::new(ASM_CONSTRAINT, Spot::Operand(output), message)
            .related(first.spot, format!("{name} is written here"))
            .related(read.spot, format!("{input} is read here"));
        Some(problem.fix(format!("Change to `\"{constraint}\"`"), true, vec![Repair::EarlyClobber(output)]))
    }

    fn written_input(&self, input: usize) -> Option<AsmProblem> {
        let writes: Vec<&Use> = self.writes.iter().filter(|write| write.operand == Some(input)).collect();
        let (first, last) = (writes.first()?, writes.last()?);
        if self.is_copied_back(first, last) {
            return None;
        }
        // Another operation on it, such as a subtraction after an addition, may undo the first.
        let mnemonic = |write: &Use| self.instruction(write.item).map(Instruction::mnemonic);
        let updates =
            |write: &Use| self.reads.iter().any(|read| read.item == write.item && read.operand == Some(input));
        let may_be_undone = updates(first) && updates(last) && mnemonic(first) != mnemonic(last);
        let name = self.statement.name_of(first.register);
        let message =
            format!("{name} is an input, but it is written here; the compiler goes on as if it kept its value");
        let problem = AsmProblem::new(if may_be_undone { HINT } else { ASM_CONSTRAINT }, first.spot, message)
            .related(Spot::Operand(input), "it is declared here");
        let operand = &self.asm().operands[input];
        if !operand.declared.is_some_and(|declared| declared.is_assignable) {
            let message = format!("{}. Copy it into a variable, and make that an output with `+`", problem.message);
            return Some(AsmProblem { message, ..problem });
        }
        // The fix is not preferred, since it changes a variable that may be in use afterwards.
        let title = format!("Make it an output too, with `\"+{}\"`", operand.constraint);
        Some(problem.fix(title, false, vec![Repair::MakeOutput(input)]))
    }

    /// Whether the last write takes its value from a register into which the old value went before the first write.
    fn is_copied_back(&self, first: &Use, last: &Use) -> bool {
        let saves = self.reads.iter().filter(|read| read.item <= first.item && read.register.overlaps(last.register));
        let copies = saves.flat_map(|save| self.writes.iter().filter(move |write| write.item == save.item));
        let mut copies = copies.filter(|copy| copy.item < last.item && copy.register.file != RegisterFile::Scc);
        copies.any(|copy| {
            !copy.register.overlaps(last.register)
                && self.reads.iter().any(|read| read.item == last.item && read.register.overlaps(copy.register))
        })
    }

    fn is_restored(&self, register: Register) -> bool {
        let mut writes = self.writes.iter().filter(|write| write.register.overlaps(register));
        let (Some(first), Some(last)) = (writes.next(), writes.next_back()) else { return false };
        // The old value may also come in as an operand, or be a constant that the author knows.
        let is_set_at_end = self.instruction(last.item).is_some_and(|instruction| instruction.unit() == Unit::Salu)
            && match register.file {
                RegisterFile::Exec => true,
                RegisterFile::M0 => {
                    !self.reads.iter().any(|read| read.item >= last.item && read.register.overlaps(register))
                }
                _ => false,
            };
        is_set_at_end || self.is_copied_back(first, last)
    }

    fn undeclared(&self, reserved: &[Register]) -> Vec<AsmProblem> {
        use RegisterFile::*;
        let asm = self.asm();
        let fixed = (0..asm.operands.len()).filter_map(|operand| match OperandKind::of(asm, operand) {
            OperandKind::Fixed(name) => register_named(&name),
            _ => None,
        });
        let clobbered = asm.clobbers.iter().filter_map(|name| register_named(name.trim_start_matches(['%', '#'])));
        // `vcc_lo` is all of the mask in wave32, and the wave size is rarely known.
        let clobbered = clobbered.map(|one| {
            if matches!(one.file, Vcc | Exec) && one.first == 0 { Register::new(one.file, 0, 2) } else { one }
        });
        let declared: Vec<Register> = fixed.chain(clobbered).chain(reserved.iter().copied()).collect();
        let problem = |files: &[RegisterFile]| {
            let (mut first, mut singles) = (None, Vec::new());
            for write in
                self.writes.iter().filter(|write| write.operand.is_none() && files.contains(&write.register.file))
            {
                for single in (write.register.first..write.register.end())
                    .map(|index| Register::new(write.register.file, index, 1))
                {
                    if !singles.contains(&single)
                        && !declared.iter().any(|one| one.overlaps(single))
                        && !self.is_restored(single)
                    {
                        singles.push(single);
                        first = first.or(Some(write));
                    }
                }
            }
            Some(self.undeclared_problem(first?, &singles))
        };
        [&[Scc][..], &[Vcc], &[M0], &[Exec], &[Vgpr, Agpr, Sgpr]].into_iter().filter_map(problem).collect()
    }

    fn undeclared_problem(&self, first: &Use, singles: &[Register]) -> AsmProblem {
        let names: Vec<String> = match first.register.file {
            file @ (RegisterFile::Vcc | RegisterFile::Exec) => vec![Register::new(file, 0, 2).to_string()],
            // The assembler's own name for it, `src_scc`, is no clobber.
            RegisterFile::Scc => vec!["scc".into()],
            _ => singles.iter().map(Register::to_string).collect(),
        };
        let mut list = names.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        if names.len() > MOST_NAMED {
            list += &format!(" and {} more", names.len() - MOST_NAMED);
        }
        let is_managed = matches!(first.register.file, RegisterFile::M0 | RegisterFile::Exec);
        let advice = match first.register.file {
            RegisterFile::Scc if self.asm().clobbers.iter().any(|name| name == "cc") => {
                "; `\"cc\"` does not stand for it"
            }
            RegisterFile::Scc | RegisterFile::Vcc => "",
            _ if is_managed => "; save and restore it, or list it under `reserved-registers` if that is on purpose",
            _ => "; if that is on purpose, see `reserved-registers`",
        };
        let verb = if names.len() == 1 { "is" } else { "are" };
        let message = format!(
            "{list} {verb} changed but neither declared nor restored, so a value that the compiler keeps there is lost{advice}"
        );
        // Clang takes `m0` and `exec` as clobbers, but warns that it may not keep them.
        let title = format!("Add {list} to the clobbers");
        AsmProblem::new(ASM_CONSTRAINT, first.spot, message).fix(title, !is_managed, vec![Repair::Clobber(names)])
    }
}
