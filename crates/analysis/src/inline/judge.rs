//! All that is wrong with one statement. The verdict depends on the case alone, so equal cases share it.

use amdgcn_assembler::finding::Finding;
use amdgcn_assembler::{ItemKind, Program, Severity, failure};
use amdgcn_isa::semantics::Control;
use amdgcn_isa::{Register, Target};
use amdgcn_syntax::c::asm::Asm;

use crate::inline::allocation::Allocation;
use crate::inline::constraints::{self, Effects};
use crate::inline::edges::Allocated;
use crate::inline::line_breaks::forgotten_line_breaks;
use crate::inline::operands;
use crate::inline::problem::{AsmProblem, Spot};
use crate::inline::rendering::Rendering;
use crate::inline::targets::Candidates;
use crate::inline::template::{HOLE_NAME, Template, assemble_line};

pub(crate) const UNKNOWN_INSTRUCTION: &str = "unknown-instruction";
pub(crate) const UNDEFINED_LABEL: &str = "undefined-label";
const UNSUPPORTED_INSTRUCTION: &str = "unsupported-instruction";
const CONSTANT_BUS: &str = "constant-bus";
/// A longer statement is only assembled. Its constraints and edges take dozens of passes.
const MOST_INSTRUCTIONS: usize = 10_000;
/// Other constraint letters are tried for this many errors of a statement.
const MOST_BLAMED: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Case {
    pub(crate) asm: Asm,
    pub(crate) candidates: Candidates,
    pub(crate) reserved: Vec<Register>,
}

#[derive(Debug)]
pub(crate) struct Verdict {
    pub(crate) problems: Vec<AsmProblem>,
    /// The template as assembly for the likeliest target, with no register chosen for an operand.
    pub(crate) rendering: Rendering,
    /// The targets that the statement may be meant for, the likeliest first.
    pub(crate) targets: Vec<Target>,
}

/// `None` if no processor reaches the statement.
pub(crate) fn judge(case: &Case) -> Option<Verdict> {
    let template = Template::new(&case.asm);
    let panels = case.candidates.panels(&template);
    let likeliest = *panels.first()?.first()?;
    let mut problems = Vec::from_iter(constraints::missing_operands(&case.asm));
    problems.extend(operands::foreign_letters(&template, &likeliest));
    let joined_lines = forgotten_line_breaks(&case.asm);
    // Whatever else seems wrong with lines that are joined follows from that.
    for panel in panels.iter().filter(|_| joined_lines.is_empty()) {
        let mut found = panel_problems(case, &template, panel);
        found.extend(operands::wrong_widths(&template, &case.candidates.rivals_of(&panel[0])));
        found.retain(|new| !problems.iter().any(|old| old.is_like(new)));
        problems.extend(found);
    }
    problems.extend(joined_lines);
    let xnack = case.candidates.xnack;
    Some(Verdict { problems, rendering: Rendering::new(&template, None, &likeliest, xnack), targets: panels.concat() })
}

fn panel_problems(case: &Case, template: &Template, panel: &[Target]) -> Vec<AsmProblem> {
    let rendering = Rendering::new(template, None, &panel[0], case.candidates.xnack);
    let program = rendering.assemble();
    let mut problems = Vec::new();
    for (index, problem) in assembler_problems(template, &rendering, &program).into_iter().enumerate() {
        problems.push(if index < MOST_BLAMED { operands::blame_letter(problem, template, &panel[0]) } else { problem });
    }
    let last = program.items().iter().rev().find_map(|item| item.instruction()).map(|id| program.instruction(id));
    // Such as a whole kernel in a string. The compiler has no code after it to be harmed.
    let never_returns = last.is_some_and(|last| matches!(last.control(), Control::End | Control::ComputedJump));
    problems.extend(constraints::missing_memory_clobber(&case.asm, &rendering, &program).filter(|_| !never_returns));
    // The remaining checks need to see every instruction.
    let has_gap = template.has_hole() || program.items().iter().any(|item| item.kind == ItemKind::Gap);
    if has_gap || program.items().len() > MOST_INSTRUCTIONS {
        return problems;
    }
    let (statement, mut shared) = allocated_problems(case, template, &panel[0]);
    if !case.asm.is_open && !never_returns {
        problems.extend(Effects::of(&statement).problems(&case.reserved));
    }
    for target in &panel[1..] {
        // A load is in flight on any processor.
        let holds_anywhere = |problem: &AsmProblem| {
            problem.code == amdgcn_lints::MISSING_WAIT && problem.code.severity == Severity::Hint
        };
        if shared.iter().all(holds_anywhere) {
            break;
        }
        let others = allocated_problems(case, template, target).1;
        shared.retain(|problem| holds_anywhere(problem) || others.iter().any(|other| other.is_like(problem)));
    }
    problems.extend(shared);
    problems
}

fn findings(program: &Program) -> impl Iterator<Item = Finding> {
    let failures = program.failures().map(|(origin, failure)| failure.explain(program, origin));
    let warnings = program.warnings().map(|(origin, problem)| failure::explain_warning(problem, program, origin));
    program.findings().iter().cloned().chain(failures).chain(warnings)
}

fn assembler_problems(template: &Template, rendering: &Rendering, program: &Program) -> Vec<AsmProblem> {
    // All of a function's statements are assembled as one text, so another may hold what this one lacks.
    let elsewhere = ["undefined-symbol", "unbalanced-block", "missing-include"];
    let is_judged = |finding: &Finding| {
        let line = rendering.template_line(program.main_line(finding.site.origin));
        let first_word = program.text(finding.site.origin).split_whitespace().next().unwrap_or("");
        let is_about_mnemonic = [UNKNOWN_INSTRUCTION, UNSUPPORTED_INSTRUCTION].contains(&finding.code.name);
        let is_whole = line.is_some_and(|line| !template.lines[line].has_hole());
        let may_be_in_hole = finding.code.name == UNDEFINED_LABEL && template.has_hole();
        !elsewhere.contains(&finding.code.name)
            && !may_be_in_hole
            && (is_whole || is_about_mnemonic && !first_word.contains(HOLE_NAME))
    };
    let reword = |message: &str| template.reworded(message);
    findings(program).filter(is_judged).filter_map(|finding| rendering.problem(program, &finding, &reword)).collect()
}

/// What only shows once operands have registers.
fn allocated_problems<'a>(case: &Case, template: &'a Template, target: &Target) -> (Allocated<'a>, Vec<AsmProblem>) {
    let assembled = |allocation: Allocation| {
        let rendering = Rendering::new(template, Some(&allocation), target, case.candidates.xnack);
        Allocated { template, allocation, program: rendering.assemble(), rendering }
    };
    let mut statement = assembled(Allocation::new(template, target));
    let mut problems = Vec::new();
    if statement.program.failures().next().is_some() {
        let reword = |message: &str| statement.reworded(message);
        // Two scalar operands are too many whichever registers they get. Other failures come of the made-up choice.
        let overloads = findings(&statement.program).filter(|finding| finding.code.name == CONSTANT_BUS);
        let overloads =
            overloads.filter_map(|finding| statement.rendering.problem(&statement.program, &finding, &reword));
        problems.extend(overloads.filter(|problem| !may_share_registers(template, problem.spot)));
        let mut allocation = statement.allocation;
        for (number, line) in template.lines.iter().enumerate() {
            let text = template.line_text(line, |operand| allocation.register_on_line(number, operand));
            if matches!(assemble_line(&text, target), Some(Err(_))) {
                allocation.give_up_line(number);
            }
        }
        statement = assembled(allocation);
    }
    problems.extend(statement.waits_and_hazards());
    (statement, problems)
}

/// Whether two operands on the line at `spot` are the same expression.
fn may_share_registers(template: &Template, spot: Spot) -> bool {
    let Spot::Template(span) = spot else { return false };
    let line = template.line_at(span);
    let operands = Vec::from_iter(line.iter().flat_map(|line| line.register_operands()).map(|(operand, _)| operand));
    let expression = |operand: usize| &template.asm.operands[operand].expression;
    operands.iter().any(|&one| operands.iter().any(|&other| one != other && expression(one) == expression(other)))
}
