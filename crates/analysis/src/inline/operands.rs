//! Operands that do not fit their instruction: by the letter of their constraint, or by the size of their type.

use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_isa::{Register, RegisterFile, Target};
use amdgcn_syntax::c::asm::{Asm, PieceKind, Repair, TypeSize};

use crate::inline::allocation::{FIRST_CHOICE, fitting_width};
use crate::inline::constraints::ASM_CONSTRAINT;
use crate::inline::problem::{AsmProblem, Spot};
use crate::inline::template::{OperandKind, Template, TemplateLine, assemble_line};

/// The letters that are tried in place of a wrong one, each with what it gives.
const LETTERS: [(char, &str); 4] =
    [('v', "a vector register"), ('s', "a scalar register"), ('a', "an accumulation register"), ('n', "a constant")];
/// Clang refuses these for an AMD GPU. Several are PTX's, such as `f`, `h` and `l`.
const FOREIGN_LETTERS: &str = "bcdefhjklqtuwxyzRSW";

fn letter_of(asm: &Asm, operand: usize) -> Option<char> {
    asm.operands[operand].constraint.trim_start_matches(['=', '+', '&', '%']).parse().ok()
}

fn fails(template: &Template, line: &TemplateLine, target: &Target) -> bool {
    !line.has_hole() && matches!(assemble_line(&template.line_text(line, |_| None), target), Some(Err(_)))
}

/// The first other letter with which every line that names the operand assembles.
fn fitting_letter(asm: &Asm, operand: usize, target: &Target) -> Option<(char, &'static str)> {
    let own = letter_of(asm, operand)?;
    let is_mention = |kind: PieceKind| matches!(kind, PieceKind::Operand { index, .. } if index == operand);
    let mentions = Vec::from_iter(asm.pieces().into_iter().filter(|piece| is_mention(piece.kind)));
    LETTERS.into_iter().find(|&(letter, _)| {
        let mut changed = asm.clone();
        changed.operands[operand].constraint = asm.operands[operand].constraint.replace(own, &letter.to_string());
        let template = Template::new(&changed);
        let mut lines = mentions.iter().filter_map(|piece| template.line_at(piece.span));
        letter != own
            && !(letter == 'n' && asm.operands[operand].is_output)
            && lines.all(|line| !line.has_hole() && !fails(&template, line, target))
    })
}

fn with_letter_fix(problem: AsmProblem, asm: &Asm, operand: usize, letter: char) -> AsmProblem {
    let old = &asm.operands[operand].constraint;
    // The fix is not preferred: a value that differs between lanes, for one, does not fit a scalar register.
    let title = format!("Change the constraint to `\"{}{letter}\"`", &old[..old.len() - 1]);
    problem.fix(title, false, vec![Repair::Constraint(operand, letter)])
}

pub(crate) fn foreign_letters(template: &Template, target: &Target) -> Vec<AsmProblem> {
    let asm = template.asm;
    let problem = |operand: usize| {
        let letter = letter_of(asm, operand).filter(|&letter| FOREIGN_LETTERS.contains(letter))?;
        let message = format!(
            "`{letter}` is no constraint on an AMD GPU: `v` gives a vector register, `s` a scalar one, and `n` a constant"
        );
        let code = FindingCode { severity: Severity::Error, ..ASM_CONSTRAINT };
        let problem = AsmProblem::new(code, Spot::Operand(operand), message);
        Some(with_letter_fix(problem, asm, operand, fitting_letter(asm, operand, target).map_or('v', |found| found.0)))
    };
    (0..asm.operands.len()).filter_map(problem).collect()
}

/// Rewords an error that another letter in one operand's constraint would mend.
pub(crate) fn blame_letter(problem: AsmProblem, template: &Template, target: &Target) -> AsmProblem {
    let (asm, Spot::Template(span)) = (template.asm, problem.spot) else { return problem };
    let is_marked = |piece: &amdgcn_syntax::c::asm::Piece| piece.span.start < span.end && span.start < piece.span.end;
    let blamed = asm.pieces().into_iter().filter(is_marked).find_map(|piece| {
        let PieceKind::Operand { index, .. } = piece.kind else { return None };
        template.line_at(span).filter(|line| fails(template, line, target))?;
        Some((index, fitting_letter(asm, index, target)?))
    });
    let Some((operand, (letter, noun))) = blamed else { return problem };
    let (name, constraint) = (template.operand_name(operand), &asm.operands[operand].constraint);
    let message =
        format!("`{name}` has the constraint `\"{constraint}\"`, but {noun} must stand here, which is `{letter}`");
    let blamed =
        AsmProblem::new(problem.code, problem.spot, message).related(Spot::Operand(operand), "it is declared here");
    with_letter_fix(blamed, asm, operand, letter)
}

/// The compiler gives an operand as many registers as its type takes. That is wrong where an instruction takes another
/// number on each of the `targets` that has the instruction at all.
pub(crate) fn wrong_widths(template: &Template, targets: &[Target]) -> Vec<AsmProblem> {
    let asm = template.asm;
    let problem = |operand: usize| {
        let OperandKind::Register(file) = OperandKind::of(asm, operand) else { return None };
        let size = asm.operands[operand].declared?.size?;
        let (bytes, noun) = match size {
            TypeSize::Bytes(bytes) => (bytes, format!("has {bytes} bytes")),
            TypeSize::Pointer => (8, "is a pointer of 8 bytes".into()),
        };
        let given = u8::try_from(bytes.div_ceil(4)).ok().filter(|count| (1..=32).contains(count))?;
        let mut lines = template.lines.iter().filter(|line| !line.has_hole());
        let (line, span, needed) = lines.find_map(|line| {
            let span = line.span_of_register(operand)?;
            Some((line, span, needed_instead(template, line, (operand, file, given), targets)?))
        })?;
        let count = |count: u8| if count == 1 { "1 register".into() } else { format!("{count} registers") };
        let (name, expression) = (template.operand_name(operand), &asm.operands[operand].expression);
        let mut message = format!(
            "`{expression}` {noun}, so `{name}` is {}, but `{}` takes {} here",
            count(given),
            template.operation(line),
            count(needed)
        );
        if size == TypeSize::Pointer && needed == 1 {
            message += "; an address in LDS or an offset is a 32-bit integer";
        }
        let problem = AsmProblem::new(ASM_CONSTRAINT, Spot::Template(span), message);
        Some(problem.related(Spot::Operand(operand), "it is given here"))
    };
    (0..asm.operands.len()).filter_map(problem).collect()
}

/// How many registers the line takes for an operand, unless some target takes the `given` number.
fn needed_instead(
    template: &Template,
    line: &TemplateLine,
    (operand, file, given): (usize, RegisterFile, u8),
    targets: &[Target],
) -> Option<u8> {
    let text = template.line_text(line, |other| (other == operand).then_some(Register::new(file, FIRST_CHOICE, given)));
    if targets.iter().any(|target| !matches!(assemble_line(&text, target), Some(Err(_)))) {
        return None;
    }
    targets.iter().find_map(|target| fitting_width(template, line, (operand, file), target))
}
