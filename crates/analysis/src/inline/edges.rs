//! Waits and hazards: inside a statement, and between it and the compiler's code, which knows nothing of its content.

use amdgcn_assembler::{FindingCode, Program, Severity};
use amdgcn_flow::GraphBuilder;
use amdgcn_isa::{Register, RegisterFile};
use amdgcn_lints::{Fragment, HAZARD, MISSING_WAIT, OpenEdge};
use amdgcn_syntax::c::asm::Repair;

use crate::inline::allocation::Allocation;
use crate::inline::problem::{AsmProblem, Spot};
use crate::inline::rendering::Rendering;
use crate::inline::template::{OperandKind, Template};

/// At each edge, this many ranges of registers are checked for hazards, from the edge inwards.
const MOST_RANGES: usize = 8;

/// A statement with its made-up registers, assembled for one target.
pub(crate) struct Allocated<'a> {
    pub(crate) template: &'a Template<'a>,
    pub(crate) allocation: Allocation,
    pub(crate) rendering: Rendering,
    pub(crate) program: Program,
}

fn quoted(lines: &[String]) -> String {
    format!("`{}`", lines.join("` and `"))
}

fn hint(code: FindingCode, spot: Spot, message: String) -> AsmProblem {
    AsmProblem::new(FindingCode { severity: Severity::Hint, ..code }, spot, message)
}

impl Allocated<'_> {
    pub(crate) fn reworded(&self, message: &str) -> String {
        self.template.reworded(&self.allocation.anonymous(message))
    }

    pub(crate) fn name_of(&self, register: Register) -> String {
        self.reworded(&format!("`{register}`"))
    }

    pub(crate) fn waits_and_hazards(&self) -> Vec<AsmProblem> {
        let graph = GraphBuilder::default().build(&self.program);
        let fragment = Fragment::new(&self.program, &graph);
        let reword = |message: &str| self.reworded(message);
        let mut problems = Vec::from_iter(
            fragment.findings().iter().filter_map(|one| self.rendering.problem(&self.program, one, &reword)),
        );
        problems.extend(fragment.loads_in_flight().into_iter().filter_map(|load| self.load_in_flight(load)));
        problems.extend(self.hazard_at_start(&fragment));
        problems.extend(self.hazard_at_end(&fragment));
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

    /// A hint whose fix puts the edge's lines after the statement's last.
    fn open_at_end(&self, code: FindingCode, edge: OpenEdge, message: String) -> Option<AsmProblem> {
        let title = format!("End the statement with {}", quoted(&edge.lines));
        let repairs = edge.lines.into_iter().map(Repair::AppendLine).collect();
        Some(hint(code, self.rendering.spot(&self.program, edge.site)?, message).fix(title, false, repairs))
    }

    fn load_in_flight(&self, load: OpenEdge) -> Option<AsmProblem> {
        let message = format!(
            "this load may still be in flight when the statement ends, and the compiler does not wait for it: {} must \
             come before its result is used",
            quoted(&load.lines)
        );
        self.open_at_end(MISSING_WAIT, load, message)
    }

    fn hazard_at_start(&self, fragment: &Fragment) -> Option<AsmProblem> {
        let is_given = |range: &Register| {
            let operand = self.allocation.operand_in(*range);
            operand.is_some_and(|operand| {
                !self.template.asm.operands[operand].constraint.starts_with('=') || self.is_tied(operand)
            })
        };
        let inputs = distinct(self.registers(false).into_iter().filter(is_given));
        let (range, OpenEdge { site, lines }) =
            inputs.into_iter().find_map(|range| Some((range, fragment.hazard_after_write_of(range)?)))?;
        let spot @ Spot::Template(span) = self.rendering.spot(&self.program, site)? else { return None };
        let message = format!(
            "the compiler may write {} with a vector instruction just before the statement, and does not pad the hazard \
             that this makes here: it takes {} to be safe",
            self.name_of(range),
            quoted(&lines)
        );
        let line = self.template.line_at(span)?;
        let text = line.span.text(&self.template.asm.template);
        let start = line.span.end - text.trim_start().len() as u32;
        let title = format!("Insert {}", quoted(&lines));
        Some(hint(HAZARD, spot, message).fix(
            title,
            false,
            lines.into_iter().map(|line| Repair::InsertLine(start, line)).collect(),
        ))
    }

    fn hazard_at_end(&self, fragment: &Fragment) -> Option<AsmProblem> {
        let mut results = distinct(self.registers(true).into_iter().rev()).into_iter();
        let (range, edge) = results.find_map(|range| Some((range, fragment.hazard_before_read_of(range)?)))?;
        let message = format!(
            "the statement ends before {} is safe to read, and the compiler does not pad this hazard: it takes {} to be safe",
            self.name_of(range),
            quoted(&edge.lines)
        );
        self.open_at_end(HAZARD, edge, message)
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
        if distinct.len() < MOST_RANGES && !distinct.contains(&range) {
            distinct.push(range);
        }
    }
    distinct
}
