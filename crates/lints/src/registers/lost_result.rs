//! `lost-result`: a compare that other work overwrites, and results that nothing reads.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_flow::registers::UnusedWrites;
use amdgcn_flow::{Function, RegisterAccess, Registers, SCC, SGPRS, Summary, VECTORS};
use amdgcn_isa::Instruction;
use amdgcn_isa::semantics::class::*;
use amdgcn_isa::semantics::{Condition, Control, Direction};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::{IntegerOperation, Operation};

use crate::listing::Listing;

pub(crate) const LOST_RESULT: FindingCode = FindingCode {
    name: "lost-result",
    severity: Severity::Warning,
    documentation: "A compare's result is overwritten by other work before the branch or select that wanted it. Most \
        scalar arithmetic also writes `scc`, and a vector add may write its carry to `vcc`. In a kernel, it is a hint \
        on a load, a saved `exec` or another result that nothing reads: either the instruction can go, or a register \
        is mistaken. In compiler output and code objects, that hint is given only if the configuration gives the code a \
        severity.",
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Overwritten {
    compare: usize,
    pub(super) overwriter: usize,
    reader: usize,
    flag: Registers,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Unread {
    pub(super) step: usize,
    result: RegisterAccess,
    /// How many of the next instructions are of the same kind, and their results unread too.
    followers: usize,
}

fn operation(instruction: Option<&Instruction>) -> Option<Operation> {
    Some(Computation::all(instruction?).last()?.operation)
}

/// The flag or mask that is a step's whole purpose.
fn compare_result(summary: &Summary) -> Option<Registers> {
    let mut writes = summary.all_accesses().filter(|access| access.writes);
    let result = writes.next()?.registers;
    let is_compare = summary.is(COMPARE) && !summary.is(WRITES_EXEC) || result.are_in(SCC) && !summary.is(SOPP);
    (is_compare && writes.next().is_none()).then_some(result)
}

/// A branch or a select, as against an add that takes a carry.
fn decides(function: &Function, step: usize) -> bool {
    let selects = |half: Operation| {
        matches!(
            half,
            Operation::Select | Operation::ConditionalMove | Operation::Integer(IntegerOperation::SaveExec(_))
        )
    };
    function.code[step].is(BRANCH)
        || function
            .instruction(step)
            .is_some_and(|instruction| Computation::all(instruction).any(|half| selects(half.operation)))
}

/// Only straight code is searched, since beyond a branch the compare may have another reader.
pub(super) fn overwritten_compares(function: &Function) -> Vec<Overwritten> {
    let mut found = Vec::new();
    // Compares that nothing has read, each with the step that has overwritten it.
    let mut waiting: Vec<(usize, Registers, Option<usize>)> = Vec::new();
    for (step, summary) in function.code.iter().enumerate() {
        waiting.retain_mut(|(compare, flag, overwriter)| {
            let mut met = summary.all_accesses().filter(|access| access.registers.overlap(*flag));
            if let Some(read) = met.clone().find(|access| access.reads) {
                let lost = overwriter.filter(|_| read.registers == *flag && decides(function, step));
                found.extend(lost.map(|overwriter| Overwritten {
                    compare: *compare,
                    overwriter,
                    reader: step,
                    flag: *flag,
                }));
                return false;
            }
            let Some(write) = met.next() else { return true };
            let is_by_product = summary.writes().next().is_some_and(|result| result.access != write.access);
            let is_slip = is_by_product || overwriter.is_none() && write.registers.count < flag.count;
            overwriter.get_or_insert(step);
            is_slip
        });
        if summary.is(BRANCH) || summary.may_access_any() || function.next(step).is_none() {
            waiting.clear();
        } else if summary.is(COMPARE) || summary.is(WRITES_SCC) {
            waiting.extend(compare_result(summary).map(|flag| (step, flag, None)));
        }
    }
    found
}

fn saves_exec(summary: &Summary, instruction: Option<&Instruction>) -> bool {
    summary.is(COMBINES_EXEC) || summary.is(READS_EXEC) && operation(instruction) == Some(Operation::Move)
}

/// Whether the step saves `exec` for a region, and something is stored after that region while lanes are still off.
/// Otherwise the old mask is not needed, and compilers drop it.
fn stores_with_lanes_off(function: &Function, step: usize) -> bool {
    let rest_of_block = |first: usize| &function.code[first..function.blocks[function.block_of(first)].steps.end];
    let stores = |code: &[&Summary]| {
        code.iter().take_while(|summary| !summary.is(WRITES_EXEC)).any(|summary| summary.is(WRITES_MEMORY))
    };
    let rest = rest_of_block(step);
    let Some(change) = rest.iter().position(|summary| summary.is(WRITES_EXEC)) else { return false };
    let last = step + rest.len() - 1;
    match function.target(last).filter(|_| function.code[last].control == Control::Branch(Condition::ExecZero(true))) {
        Some(end) => stores(rest_of_block(end)),
        // Without a branch, the region of a condition may well reach to the kernel's end.
        None => change > 0 && !rest[change].is(COMPARE) && stores(&rest[change + 1..]),
    }
}

/// The result that the step is there for, if nothing reads it.
fn unread_result(function: &Function, step: usize, unused: &UnusedWrites) -> Option<RegisterAccess> {
    let summary = function.code[step];
    let mut writes = summary.all_accesses().filter(|access| access.writes);
    let result = *writes.next().filter(|result| unused.contains(step, result))?;
    let instruction = function.instruction(step)?;
    let is_pure = match instruction.memory() {
        Some(memory) => memory.direction == Direction::Load,
        None => (summary.is(SALU) || summary.is(VALU)) && !summary.is(MESSAGE) && summary.control == Control::Next,
    };
    let is_needless = match operation(Some(instruction)) {
        _ if saves_exec(summary, Some(instruction)) => stores_with_lanes_off(function, step),
        // A 64-bit sum is one thing to its writer, though only its low half may be needed.
        Some(
            Operation::Integer(IntegerOperation::AddWithCarry)
            | Operation::Integer(IntegerOperation::SubtractWithBorrow),
        ) => false,
        _ => is_pure && !summary.is(WRITES_EXEC) && writes.all(|other| unused.contains(step, other)),
    };
    let is_ordinary =
        result.registers.are_in(VECTORS) || result.registers.are_in(SGPRS) || compare_result(summary).is_some();
    (is_needless && is_ordinary).then_some(result)
}

pub(super) fn unread_results(
    function: &Function,
    reachable: &[bool],
    unused: &UnusedWrites,
    overwritten: &[Overwritten],
) -> Vec<Unread> {
    let mut found: Vec<Unread> = Vec::new();
    let blocks = function.blocks.iter().zip(reachable).filter(|(_, is_reached)| **is_reached);
    for step in blocks.flat_map(|(block, _)| block.steps.clone()) {
        let Some(result) = unread_result(function, step, unused) else { continue };
        match found.last_mut() {
            _ if overwritten.iter().any(|lost| lost.compare == step) => {}
            Some(last)
                if last.step + last.followers + 1 == step
                    && function.code[last.step].kind == function.code[step].kind =>
            {
                last.followers += 1
            }
            _ => found.push(Unread { step, result, followers: 0 }),
        }
    }
    found
}

impl Overwritten {
    pub(super) fn finding(&self, listing: &Listing) -> Finding {
        let [compare, overwriter, reader] =
            [self.compare, self.overwriter, self.reader].map(|step| listing.mnemonic(step));
        let flag = self.flag;
        let message = format!("`{overwriter}` overwrites `{flag}` before `{reader}` reads the result of `{compare}`");
        Finding::new(LOST_RESULT, listing.site(self.overwriter, None), message)
            .related(listing.site(self.compare, None), "nothing reads this compare")
            .related(listing.site(self.reader, None), format!("`{flag}` is read here"))
    }
}

impl Unread {
    pub(super) fn finding(&self, listing: &Listing) -> Finding {
        let (summary, name) = (listing.summary(self.step), self.result.registers);
        let instruction = listing.item(self.step).instruction().map(|id| listing.program.instruction(id));
        let message = if saves_exec(summary, instruction) {
            format!("`exec` is saved in `{name}` and never restored from there")
        } else if summary.is(SALU) || summary.is(VALU) {
            format!("nothing reads this value of `{name}`")
        } else {
            format!("nothing reads what is loaded into `{name}`")
        };
        let more = match self.followers {
            0 => String::new(),
            1 => ", nor the result of the next instruction".into(),
            count => format!(", nor the results of the next {count} instructions"),
        };
        let code = FindingCode { severity: Severity::Hint, ..LOST_RESULT };
        Finding::new(code, listing.site(self.step, Some(self.result)), message + &more)
    }
}
