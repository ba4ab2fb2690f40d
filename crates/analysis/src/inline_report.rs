//! Places the problems of asm statements on the lines of their C or C++ file.

use amdgcn_assembler::{FileId, Location, allows};
use amdgcn_syntax::Span;
use rustc_hash::FxHashSet;

use crate::inline::{AsmFix, AsmProblem, InlineAsm, Spot, Statement};
use crate::{Analysis, Diagnostic, Edit, Fix, Related};

/// The statements of a file, with the analysis of the file itself.
#[derive(Clone, Copy)]
pub struct InlineReport<'a> {
    pub host: &'a Analysis,
    pub inline: &'a InlineAsm,
}

impl InlineReport<'_> {
    pub fn location(self, span: Span) -> Location {
        let (line, span) = self.inline.lines.place(span);
        Location { file: FileId::MAIN, line, span }
    }

    pub fn locate(self, statement: &Statement, spot: Spot) -> Location {
        self.location(match spot {
            Spot::Template(span) => statement.source.map.source_of(span),
            Spot::Operand(operand) => statement.source.places[operand].constraint,
        })
    }

    /// The `limit` gravest diagnostics in the order of their places, and how many others there are.
    pub(crate) fn diagnostics(self, limit: usize) -> (Vec<Diagnostic>, usize) {
        let problems =
            self.inline.statements.iter().flat_map(|one| one.problems.iter().map(move |problem| (one, problem)));
        let mut diagnostics =
            Vec::from_iter(problems.filter_map(|(statement, problem)| self.diagnostic(statement, problem)));
        // A fault in a macro is found in its definition, and again in each use.
        let mut seen = FxHashSet::default();
        diagnostics.retain(|found| seen.insert((found.location, found.code.name, found.message.clone())));
        diagnostics.sort_by_key(|found| (found.severity, found.location.line));
        let omitted = diagnostics.len().saturating_sub(limit);
        diagnostics.truncate(limit);
        diagnostics.sort_by_key(|found| (found.location.line, found.location.span.start));
        (diagnostics, omitted)
    }

    fn diagnostic(self, statement: &Statement, problem: &AsmProblem) -> Option<Diagnostic> {
        let (location, head) = (self.locate(statement, problem.spot), self.location(statement.source.head));
        let document = &self.host.file(FileId::MAIN).document;
        let is_allowed = [location, head].iter().any(|place| allows(document.line(place.line), problem.code.name));
        let note = |(spot, message): &(Spot, String)| Related {
            location: self.locate(statement, *spot),
            message: message.clone(),
        };
        let mut related: Vec<Related> = problem.related.iter().map(note).collect();
        if location.line < head.line {
            related.push(Related { location: head, message: "the macro is used here".into() });
        }
        let severity = self.host.program().severity(problem.code).filter(|_| !is_allowed)?;
        Some(Diagnostic {
            related,
            fixes: problem.fixes.iter().filter_map(|fix| self.fix(statement, fix)).collect(),
            ..Diagnostic::new(problem.code, severity, location, problem.message.clone())
        })
    }

    fn fix(self, statement: &Statement, fix: &AsmFix) -> Option<Fix> {
        let mut edits: Vec<Edit> = Vec::new();
        for repair in &fix.repairs {
            for (span, text) in statement.source.edits(repair, &self.inline.text)? {
                let location = self.location(span);
                match edits.last_mut().filter(|last| last.location == location) {
                    Some(last) => last.text += &text,
                    None => edits.push(Edit { location, text }),
                }
            }
        }
        Some(Fix { title: fix.title.clone(), preferred: fix.preferred, edits })
    }
}
