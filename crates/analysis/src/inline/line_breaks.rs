//! A forgotten `\n` between two strings, which joins two instructions into one line.

use amdgcn_assembler::{FindingCode, Severity};
use amdgcn_syntax::Span;
use amdgcn_syntax::c::asm::{Asm, HOLE, Repair};

use crate::inline::constraints::ASM_CONSTRAINT;
use crate::inline::problem::{AsmProblem, Spot};

/// The word that a text starts with, if that is an instruction's name.
fn leading_mnemonic(text: &str) -> Option<&str> {
    let word = text.split(|letter: char| letter.is_whitespace() || letter == ';').next()?;
    (!amdgcn_isa::processors_with(word).is_empty()).then_some(word)
}

/// One problem for each string that starts with an instruction while the line before it has one and is not ended.
pub(crate) fn forgotten_line_breaks(asm: &Asm) -> Vec<AsmProblem> {
    let mut problems = Vec::new();
    let mut line_start = 0;
    for seam in asm.seams.iter().map(|&seam| seam as usize) {
        let (before, after) = asm.template.split_at(seam);
        line_start = line_start.max(before.rfind(['\n', '\r']).map_or(0, |end| end + 1));
        let line = before[line_start..].trim();
        let next = after.trim_start_matches([' ', '\t']);
        let (Some(first), Some(second)) = (leading_mnemonic(line), leading_mnemonic(next)) else { continue };
        // `::` joins the halves of a dual-issue pair, and an unknown macro may hold the line break.
        if line.ends_with("::") || line.contains(HOLE) {
            continue;
        }
        line_start = seam;
        let (severity, outcome) = match line.contains(';') || line.contains("//") {
            true => (Severity::Warning, "becomes part of its comment and never runs"),
            false => (Severity::Error, "is joined to its line"),
        };
        let start = asm.template.len() - next.len();
        let problem = AsmProblem::new(
            FindingCode { severity, ..ASM_CONSTRAINT },
            Spot::Template(Span::new(start, start + second.len())),
            format!("the string with `{first}` does not end in `\\n`, so `{second}` {outcome}"),
        );
        let last = before.char_indices().next_back().map_or(seam, |(offset, _)| offset);
        let repair = Repair::Replace(Span::new(last, seam), format!("{}\n", &before[last..]));
        problems.push(problem.fix("End the string with `\\n`", true, vec![repair]));
    }
    problems
}
