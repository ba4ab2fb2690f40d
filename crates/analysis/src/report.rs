//! Turns findings into the diagnostics of one file: placed on its lines, merged, silenced and given their severity.

use amdgcn_assembler::failure::{self, Failure};
use amdgcn_assembler::finding::{Finding, Site};
use amdgcn_assembler::{FileId, FrameKind, Origin, Severity};
use amdgcn_isa::Problem;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Analysis, Diagnostic, Related, Report};

/// A message quotes at most this many characters of an expanded statement.
const QUOTE_LENGTH: usize = 120;
/// A diagnostic lists at most this many of the macros and includes that lead to it.
const CHAIN_LENGTH: usize = 12;
/// Diagnostics are worded on several cores, in parts of at least this many.
const LEAST_SHARE: usize = 1024;

impl Report {
    /// Adds diagnostics that have been placed already, and keeps the most severe within the limit.
    fn with(mut self, more: &[Diagnostic], limit: usize) -> Report {
        if !more.is_empty() {
            self.diagnostics.extend(more.iter().take(limit).cloned());
            self.diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
            self.omitted += more.len().saturating_sub(limit) + self.diagnostics.len().saturating_sub(limit);
            self.diagnostics.truncate(limit);
            sort_by_place(&mut self.diagnostics);
        }
        self
    }
}

fn sort_by_place(diagnostics: &mut [Diagnostic]) {
    diagnostics.sort_by_key(|Diagnostic { location, .. }| (location.file, location.line, location.span.start));
}

#[derive(Clone, Copy)]
enum Subject<'a> {
    Finding(&'a Finding),
    Failure(&'a Failure),
    Warning(&'a Problem),
}

impl Analysis {
    /// All diagnostics of the main file.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.report(FileId::MAIN, usize::MAX).diagnostics
    }

    /// At most `limit` diagnostics on the lines of `file`. For an included file, they are its own and those that it
    /// leads to, in the context of the main file.
    pub fn report(&self, file: FileId, limit: usize) -> Report {
        let more = if file == FileId::MAIN { &self.run_line_diagnostics[..] } else { &[] };
        self.report_in(|_, _| file, limit).with(more, limit)
    }

    /// The diagnostics of the main file and of its includes. A fault in an include is placed on its own line there,
    /// whereas [`Analysis::diagnostics`] places it on the `.include`.
    pub fn diagnostics_of_all_files(&self) -> Vec<Diagnostic> {
        let program = self.program();
        let innermost_file = |origin: Origin, in_body: Option<Origin>| {
            let mut frames = program.chain(in_body.unwrap_or(origin)).map(|link| program.frame(link.frame));
            frames
                .find(|frame| in_body.is_some() || frame.kind == FrameKind::File)
                .map_or(FileId::MAIN, |frame| frame.file)
        };
        self.report_in(innermost_file, usize::MAX).with(&self.run_line_diagnostics, usize::MAX).diagnostics
    }

    /// Places a finding that comes from elsewhere, such as a run, on the lines of `file`. `None` if it is silenced.
    pub fn place(&self, finding: &Finding, file: FileId) -> Option<Diagnostic> {
        self.diagnostic(finding, self.program().anchor(finding.site.origin, file)?, file)
    }

    /// `file_of` chooses the file on whose lines a finding is placed. It gets the finding's statement, and the result of
    /// [`Analysis::statement_in_body`].
    fn report_in(&self, file_of: impl Fn(Origin, Option<Origin>) -> FileId, limit: usize) -> Report {
        if let Some(inline) = self.inline_asm() {
            let (diagnostics, omitted) = crate::InlineReport { host: self, inline }.diagnostics(limit);
            return Report { diagnostics, omitted };
        }
        let program = self.program();
        let findings = program.findings().iter().map(|finding| (finding.site.origin, Subject::Finding(finding), None));
        let lints = self.lint_findings().iter();
        let lints = lints.map(|lint| (lint.site.origin, Subject::Finding(lint), self.statement_in_body(lint)));
        let failures = program.failures().map(|(origin, failure)| (origin, Subject::Failure(failure), None));
        let warnings = program.warnings().map(|(origin, problem)| (origin, Subject::Warning(problem), None));
        let mut first_runs = FxHashMap::default();
        let mut seen = FxHashSet::default();
        let mut entries = Vec::new();
        for (origin, subject, in_body) in findings.chain(lints).chain(failures).chain(warnings) {
            let file = file_of(origin, in_body);
            let Some(call) = program.anchor(origin, file) else { continue };
            let anchor = in_body.filter(|statement| program.frame(statement.frame).file == file).unwrap_or(call);
            let (severity, kind, span, message) = match subject {
                Subject::Finding(finding) => {
                    (program.severity(finding.code), finding.code.name, finding.site.span, &*finding.message)
                }
                Subject::Failure(_) => (Some(Severity::Error), "failure", None, ""),
                Subject::Warning(_) => (Some(Severity::Warning), "warning", None, ""),
            };
            // A statement that runs many times, in a repeat or in a faulty macro body, is reported for its first run only.
            // Different findings of that one run are all kept.
            let way = (in_body.is_some(), in_body.unwrap_or(anchor).line);
            let position = (file, way, program.frame(origin.frame).file, origin.line, kind);
            if *first_runs.entry(position).or_insert(origin) == origin && seen.insert((position, span, message)) {
                entries.extend(severity.map(|severity| (severity, anchor, origin, subject, file)));
            }
        }
        entries.sort_by_key(|(severity, anchor, ..)| (*severity, anchor.line));
        let show = |&(_, anchor, origin, subject, file): &(Severity, Origin, Origin, Subject, FileId)| match subject {
            Subject::Finding(finding) => self.diagnostic(finding, anchor, file),
            Subject::Failure(failure) => self.diagnostic(&failure.explain(program, origin), anchor, file),
            Subject::Warning(problem) => {
                self.diagnostic(&failure::explain_warning(problem, program, origin), anchor, file)
            }
        };
        let (mut diagnostics, mut rest) = (Vec::new(), &entries[..]);
        // A comment may silence an entry, which shows only when it is worded. Further entries then fill its place.
        while diagnostics.len() < limit && !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(rest.len().min(limit - diagnostics.len()));
            diagnostics.par_extend(batch.par_iter().with_min_len(LEAST_SHARE).filter_map(show));
        }
        sort_by_place(&mut diagnostics);
        Report { diagnostics, omitted: rest.len() }
    }

    /// Where a lint's cause and its effect lie in one call of a macro, the fault is the macro's and not the caller's.
    /// This is then the statement of that macro's body that leads to the effect.
    fn statement_in_body(&self, lint: &Finding) -> Option<Origin> {
        let program = self.program();
        let is_allowed = program.is_allowed(lint.site.origin, lint.code);
        let cause = lint.related.first().filter(|_| !is_allowed)?.0.origin;
        let (mut statement, mut is_in_repeat) = (lint.site.origin, false);
        for link in program.chain(lint.site.origin) {
            let kind = program.frame(link.frame).kind;
            statement = if is_in_repeat { statement } else { link };
            if matches!(kind, FrameKind::Macro(_)) && program.chain(cause).any(|other| other.frame == link.frame) {
                return Some(statement);
            }
            is_in_repeat = kind == FrameKind::Repeat;
        }
        None
    }

    /// `anchor` is the statement of `file` that leads to the finding, and carries the diagnostic.
    fn diagnostic(&self, finding: &Finding, anchor: Origin, file: FileId) -> Option<Diagnostic> {
        let program = self.program();
        let reworded = crate::pasted::reworded(program, finding);
        let finding = reworded.as_ref().unwrap_or(finding);
        let site = finding.site;
        let severity = program.severity(finding.code).filter(|_| !program.is_allowed(site.origin, finding.code))?;
        let is_direct = anchor == site.origin;
        let mut message = finding.message.clone();
        let text = program.text(site.origin);
        if !text.is_empty() && (!is_direct || !program.is_verbatim(site.origin)) {
            let words: Vec<&str> = text.split_whitespace().take(QUOTE_LENGTH).collect();
            let mut quote = words.join(" ");
            if let Some((end, _)) = quote.char_indices().nth(QUOTE_LENGTH) {
                quote.replace_range(end.., "...");
            }
            message = format!("{message} (in `{quote}`)");
        }
        let other_call = |other: &Site| {
            program.anchor(other.origin, file).filter(|call| *call != other.origin && call.line != anchor.line)
        };
        let mut related = self.chain_notes(site, anchor);
        for (other, note) in &finding.related {
            related.push(Related { location: program.locate(other.origin, other.span), message: note.clone() });
            if let Some(call) = other_call(other) {
                related.push(Related { location: program.locate(call, None), message: "reached from here".into() });
            }
        }
        let step = |(other, note): &(Site, String)| Related {
            location: program.locate(other.origin, other.span),
            message: other_call(other)
                .map_or(note.clone(), |call| format!("{note} (reached from line {})", call.line + 1)),
        };
        Some(Diagnostic {
            code: finding.code,
            severity,
            location: program.locate(anchor, site.span.filter(|_| is_direct)),
            message,
            related,
            path: finding.path.iter().map(step).collect(),
            fixes: finding.remedies.iter().filter_map(|remedy| crate::fix::fix_of(program, remedy, file)).collect(),
        })
    }

    /// The way from the statement at fault out to the line that carries the diagnostic.
    fn chain_notes(&self, site: Site, anchor: Origin) -> Vec<Related> {
        let mut notes: Vec<Related> = Vec::new();
        for link in self.program().chain(site.origin).take_while(|link| *link != anchor) {
            let message = match self.program().frame(link.frame).kind {
                FrameKind::Macro(index) => {
                    format!("in the macro `{}`", self.program().name(self.program().macros()[index as usize].name))
                }
                FrameKind::File => "in this included file".into(),
                FrameKind::Repeat => "in this repeated block".into(),
            };
            let location = self.program().locate(link, site.span.filter(|_| link == site.origin));
            if notes.len() < CHAIN_LENGTH && notes.iter().all(|note| note.location != location) {
                notes.push(Related { location, message });
            }
        }
        notes
    }
}
