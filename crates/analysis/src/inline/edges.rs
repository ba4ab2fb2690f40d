//! Waits and hazards: inside a statement, and between it and the compiler's code, which knows nothing of its content.
//!
//! An edge is tried with a *probe*, an instruction such as the compiler may put there, which writes an input just before
//! the statement or reads a result just after it.

use amdgcn_assembler::finding::{Change, Finding};
use amdgcn_assembler::{Cancellation, FindingCode, Program, Severity};
use amdgcn_flow::GraphBuilder;
use amdgcn_isa::{Register, RegisterFile};
use amdgcn_syntax::c::asm::Repair;

use crate::inline::allocation::Allocation;
use crate::inline::problem::{AsmProblem, Spot};
use crate::inline::rendering::Rendering;
use crate::inline::template::{OperandKind, Template};

pub(crate) const MISSING_WAIT: &str = "missing-wait";
const HAZARD: &str = "hazard";
/// Registers that are probed for hazards at each edge, from the edge inwards.
const MOST_PROBES: usize = 8;

/// A statement with its made-up registers, assembled for one target.
pub(crate) struct Allocated<'a> {
    pub(crate) template: &'a Template<'a>,
    pub(crate) allocation: Allocation,
    pub(crate) rendering: Rendering,
    pub(crate) program: Program,
}

/// The other lints need a whole kernel.
fn waits_and_hazards(program: &Program) -> Vec<Finding> {
    let graph = GraphBuilder::default().build(program);
    let findings = amdgcn_lints::run(program, &graph, &mut Default::default(), &Cancellation::default());
    let mut findings = findings.expect("nothing can cancel it");
    findings.retain(|finding| [MISSING_WAIT, HAZARD].contains(&finding.code.name));
    findings
}

/// The lines that a finding's fix inserts.
fn inserted_lines(finding: &Finding) -> Vec<String> {
    let changes = finding.remedies.iter().take(1).flat_map(|remedy| &remedy.changes);
    changes
        .filter_map(|change| if let Change::InsertBefore(_, line) = change { Some(line.clone()) } else { None })
        .collect()
}

fn quoted(lines: &[String]) -> String {
    format!("`{}`", lines.join("` and `"))
}

fn hint(finding: &Finding, spot: Spot, message: String) -> AsmProblem {
    AsmProblem::new(FindingCode { severity: Severity::Hint, ..finding.code }, spot, message)
}

impl Allocated<'_> {
    pub(crate) fn reworded(&self, message: &str) -> String {
        self.template.reworded(&self.allocation.anonymous(message))
    }

    pub(crate) fn name_of(&self, register: Register) -> String {
        self.reworded(&format!("`{register}`"))
    }

    pub(crate) fn waits_and_hazards(&self) -> Vec<AsmProblem> {
        let inside = waits_and_hazards(&self.program);
        let reword = |message: &str| self.reworded(message);
        let mut problems =
            Vec::from_iter(inside.iter().filter_map(|one| self.rendering.problem(&self.program, one, &reword)));
        problems.extend(self.loads_in_flight());
        problems.extend(self.hazard_at_start());
        problems.extend(self.hazard_at_end());
        problems
    }

    /// The ranges that the statement reads, or else writes, in order.
    fn registers(&self, is_written: bool) -> Vec<Register> {
        let instructions = self.program.items().iter().filter_map(|item| item.instruction());
        let accesses = instructions.flat_map(|id| self.program.instruction(id).accesses());
        let chosen =
            accesses.filter(|access| access.register.known && if is_written { access.writes } else { access.reads });
        chosen.map(|access| access.register).collect()
    }

    /// An instruction that reads the first register of a range.
    fn reader(&self, range: Register) -> Option<String> {
        let (mnemonic, result) = match range.file {
            RegisterFile::Vgpr => ("v_mov_b32", RegisterFile::Vgpr),
            RegisterFile::Agpr => ("v_accvgpr_read_b32", RegisterFile::Vgpr),
            RegisterFile::Sgpr => ("s_mov_b32", RegisterFile::Sgpr),
            _ => return None,
        };
        Some(format!(
            "{mnemonic} {}, {}\n",
            self.allocation.unused(result, 1)?,
            Register::new(range.file, range.first, 1)
        ))
    }

    /// A vector instruction that writes the first register of a range, as the compiler does for an operand.
    fn writer(&self, range: Register) -> Option<String> {
        let mnemonic = match range.file {
            RegisterFile::Vgpr => "v_mov_b32",
            RegisterFile::Agpr => "v_accvgpr_write_b32",
            RegisterFile::Sgpr => "v_readfirstlane_b32",
            _ => return None,
        };
        let source = self.allocation.unused(RegisterFile::Vgpr, 1)?;
        Some(format!("{mnemonic} {}, {source}\n", Register::new(range.file, range.first, 1)))
    }

    /// The findings with this code between a probe and the statement, each with its end in the statement.
    fn probe(&self, before: &str, after: &str, code: &str) -> Vec<(Finding, Spot)> {
        let rendering = self.rendering.between(before, after);
        let program = rendering.assemble();
        let across =
            waits_and_hazards(&program).into_iter().filter(|finding| finding.code.name == code).filter_map(|finding| {
                match (rendering.spot(&program, finding.site), rendering.spot(&program, finding.related.first()?.0)) {
                    (Some(spot), None) | (None, Some(spot)) => Some((finding, spot)),
                    _ => None,
                }
            });
        across.filter(|(finding, _)| !inserted_lines(finding).is_empty()).collect()
    }

    /// The last load's wait covers those before it, so there is one hint for each counter.
    fn loads_in_flight(&self) -> Vec<AsmProblem> {
        let readers: String = self.registers(true).into_iter().rev().filter_map(|range| self.reader(range)).collect();
        let found = if readers.is_empty() { Vec::new() } else { self.probe("", &readers, MISSING_WAIT) };
        let problem = |(finding, spot): (Finding, Spot)| {
            let lines = inserted_lines(&finding);
            let message = format!(
                "this load may still be in flight when the statement ends, and the compiler does not wait for it: {} must \
                 come before its result is used",
                quoted(&lines)
            );
            let title = format!("End the statement with {}", quoted(&lines));
            hint(&finding, spot, message).fix(title, false, lines.into_iter().map(Repair::AppendLine).collect())
        };
        found.into_iter().map(problem).collect()
    }

    fn hazard_at_start(&self) -> Option<AsmProblem> {
        let is_given = |range: &Register| {
            let operand = self.allocation.operand_in(*range);
            operand.is_some_and(|operand| {
                !self.template.asm.operands[operand].constraint.starts_with('=') || self.is_tied(operand)
            })
        };
        let inputs = distinct(self.registers(false).into_iter().filter(is_given));
        let (range, (finding, spot)) = inputs
            .into_iter()
            .find_map(|range| Some((range, self.probe(&self.writer(range)?, "", HAZARD).into_iter().next()?)))?;
        let (lines, Spot::Template(span)) = (inserted_lines(&finding), spot) else { return None };
        let message = format!(
            "the compiler may write {} with a vector instruction just before the statement, and does not pad the hazard \
             that this makes here: it takes {} to be safe",
            self.name_of(range),
            quoted(&lines)
        );
        let line = self.template.lines.iter().find(|line| span.start <= line.span.end)?;
        let text = line.span.text(&self.template.asm.template);
        let start = line.span.end - text.trim_start().len() as u32;
        let title = format!("Insert {}", quoted(&lines));
        Some(hint(&finding, spot, message).fix(
            title,
            false,
            lines.into_iter().map(|line| Repair::InsertLine(start, line)).collect(),
        ))
    }

    fn hazard_at_end(&self) -> Option<AsmProblem> {
        let (range, (finding, spot)) =
            distinct(self.registers(true).into_iter().rev()).into_iter().find_map(|range| {
                let reader = self.reader(range)?;
                let found = self.probe("", &reader, HAZARD).into_iter().next()?;
                // Where forwarding needs it, the compiler puts one wait state between any statement and a reader of its result.
                let needs_more = !self.probe("", &format!("s_nop 0\n{reader}"), HAZARD).is_empty();
                needs_more.then_some((range, found))
            })?;
        let lines = inserted_lines(&finding);
        let message = format!(
            "the statement ends before {} is safe to read, and the compiler does not pad this hazard: it takes {} to be safe",
            self.name_of(range),
            quoted(&lines)
        );
        let title = format!("End the statement with {}", quoted(&lines));
        Some(hint(&finding, spot, message).fix(title, false, lines.into_iter().map(Repair::AppendLine).collect()))
    }

    /// Whether an input is given in this output's register.
    pub(crate) fn is_tied(&self, output: usize) -> bool {
        let asm = self.template.asm;
        (0..asm.operands.len()).any(|input| OperandKind::of(asm, input) == OperandKind::Tied(output))
    }
}

fn distinct(ranges: impl Iterator<Item = Register>) -> Vec<Register> {
    let mut distinct = Vec::new();
    for range in
        ranges.filter(|range| matches!(range.file, RegisterFile::Vgpr | RegisterFile::Agpr | RegisterFile::Sgpr))
    {
        if distinct.len() < MOST_PROBES && !distinct.contains(&range) {
            distinct.push(range);
        }
    }
    distinct
}
