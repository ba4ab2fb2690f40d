//! Dual issue on RDNA 3 and later: the register banks of a pair, and the single instructions that could be pairs.

use amdgcn_flow::{Function, Summary};
use amdgcn_isa::semantics::{Unit, class};
use amdgcn_isa::{Instruction, Role, Target, assemble};
use amdgcn_syntax::{LexState, NoSymbols, lex_line};

use crate::Page;

/// A VGPR's bank is its number modulo this.
const BANKS: u16 = 4;
/// A partner is looked for among this many later instructions.
const REACH: usize = 8;

impl Page {
    /// Empty unless the instruction is a pair.
    pub(crate) fn of_dual_issue_banks(pair: &Instruction) -> Page {
        let mut page = Page::default();
        let cell = |role: Role| match pair.register(role).filter(|register| register.known && register.file.is_vector())
        {
            Some(register) => format!("{register}: bank {}", register.first % BANKS),
            None => "-".to_owned(),
        };
        let places = [
            ("Result", Role::VdstX, Role::VdstY),
            ("Source 0", Role::Src0X, Role::Src0Y),
            ("Source 1", Role::Src1X, Role::Src1Y),
            ("Source 2", Role::Src2X, Role::Src2Y),
        ];
        if pair.second_mnemonic().is_some() {
            let rows = places.map(|(name, first, second)| [name.to_owned(), cell(first), cell(second)]);
            let rows = rows.into_iter().filter(|[_, first, second]| first != "-" || second != "-");
            page.prose("Each bank has one read port for each place, so the two halves need different banks there.");
            page.table(&Vec::from_iter([["", "First half", "Second half"].map(String::from)].into_iter().chain(rows)));
        }
        page
    }
}

/// For each of [`Function::loops`], the instructions that could be paired without another choice of registers.
pub(super) fn pairable_in_loops(function: &Function, target: &Target) -> Vec<Option<u32>> {
    if assembled("v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2", target).is_none() {
        return vec![None; function.loops().len()];
    }
    let in_block =
        |block: usize| function.innermost_loop(block).map_or(0, |_| pairable_in_block(function, block, target));
    let by_block = Vec::from_iter((0..function.blocks.len()).map(in_block));
    function.loops().iter().map(|one| Some(one.blocks.iter().map(|&block| by_block[block]).sum())).collect()
}

/// Pairs each instruction with the first later one that can move up to it, and with which it assembles as a pair.
fn pairable_in_block(function: &Function, block: usize, target: &Target) -> u32 {
    let steps = function.blocks[block].steps.clone();
    let mut halves = Vec::from_iter(steps.clone().map(|step| function.instruction(step).and_then(as_half)));
    let code = &function.code[steps];
    let mut paired = 0;
    for first in 0..halves.len() {
        let Some(own) = halves[first].take() else { continue };
        let later = (first + 1..halves.len()).take(REACH).take_while(|&later| can_be_passed(code[later]));
        let fits = |&later: &usize| {
            let forms_pair = |other: &String| {
                [format!("{own} :: {other}"), format!("{other} :: {own}")]
                    .iter()
                    .any(|it| assembled(it, target).is_some())
            };
            code[first..later].iter().all(|earlier| are_independent(earlier, code[later]))
                && halves[later].as_ref().is_some_and(forms_pair)
        };
        if let Some(partner) = later.into_iter().find(fits) {
            halves[partner] = None;
            paired += 2;
        }
    }
    paired
}

/// How it would be written as half of a pair. Whether there is such a half shows when the pair is assembled.
fn as_half(instruction: &Instruction) -> Option<String> {
    let is_single = instruction.unit() == Unit::Valu && instruction.second_mnemonic().is_none();
    let text = (is_single && !instruction.has_unknown()).then(|| instruction.text())?;
    let (_, operands) = text.split_once(' ')?;
    // Half of a pair reads `vcc_lo` without naming it.
    let operands = if instruction.register(Role::CarryIn).is_some() { operands.rsplit_once(',')?.0 } else { operands };
    Some(format!("v_dual_{} {operands}", instruction.mnemonic().strip_prefix("v_")?))
}

/// What a wait lets through must stay behind it.
fn can_be_passed(summary: &Summary) -> bool {
    !summary.may_access_any() && !summary.classes.intersects(class::WAIT | class::WRITES_EXEC | class::BRANCH)
}

fn are_independent(earlier: &Summary, later: &Summary) -> bool {
    earlier.all_accesses().all(|one| {
        later.all_accesses().all(|other| !(one.writes || other.writes) || !one.registers.overlap(other.registers))
    })
}

pub(super) fn assembled(text: &str, target: &Target) -> Option<Instruction> {
    let mut tokens = Vec::new();
    lex_line(text, LexState::Code, &mut tokens);
    assemble(text, &tokens, target, &mut NoSymbols).ok()
}
