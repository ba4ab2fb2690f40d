//! Instructions that do not assemble, and the other things that `isa` has to say, as findings.

use std::sync::OnceLock;

use amdgcn_isa::{Explanation, Problem, Target};
use amdgcn_syntax::{Scope, Span, Value};

use crate::finding::{Change, Finding, Remedy, Site};
use crate::statements::{Tables, tokens_of};
use crate::{FindingCode, NameId, Origin, Program, Severity, StatementId, codes};

/// The codes of `isa` that are given to lines that do assemble.
const WARNING_CODES: [&str; 1] = ["value-truncated"];
/// Its messages end with the wave size in use.
const WAVE_SIZE_CODE: &str = "wave-size";
const SPECIAL_REGISTERS: [&str; 20] = [
    "exec",
    "exec_lo",
    "exec_hi",
    "vcc",
    "vcc_lo",
    "vcc_hi",
    "scc",
    "m0",
    "null",
    "execz",
    "vccz",
    "flat_scratch",
    "flat_scratch_lo",
    "flat_scratch_hi",
    "xnack_mask",
    "src_shared_base",
    "src_shared_limit",
    "src_private_base",
    "src_private_limit",
    "lds_direct",
];

/// A name that an instruction asked for, and the answer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Read {
    pub(crate) name: NameId,
    pub(crate) span: Span,
    pub(crate) value: Value,
}

/// Gives the same answers again. Other names are unknown.
struct Replay<'a> {
    reads: &'a [Read],
    tables: &'a Tables,
    deferred: Value,
}

impl Scope for Replay<'_> {
    fn symbol(&mut self, name: &str, _span: Span) -> Value {
        let name = self.tables.find_name(name);
        match self.reads.iter().take(64).find(|read| Some(read.name) == name) {
            Some(Read { value: Value::Deferred, .. }) => self.deferred,
            Some(read) => read.value,
            None => Value::Unknown,
        }
    }
}

#[derive(Debug)]
pub struct Failure {
    problem: Problem,
    target: Target,
    pub(crate) reads: Vec<Read>,
    only_lacks_values: OnceLock<bool>,
    holds_for_any_values: OnceLock<bool>,
    /// It takes a trial on every other target, and the error may stay for many keystrokes.
    explanation: OnceLock<Box<Explanation>>,
}

impl Failure {
    pub(crate) fn new(problem: Problem, reads: Vec<Read>, target: Target) -> Failure {
        let (only_lacks_values, holds_for_any_values, explanation) = Default::default();
        Failure { problem, target, reads, only_lacks_values, holds_for_any_values, explanation }
    }

    /// Whether the target lacks the mnemonic, which may then be a macro that was not seen.
    pub(crate) fn is_about_mnemonic(&self, text: &str) -> bool {
        let mnemonic = text.split([' ', '\t']).next().unwrap_or(text);
        self.problem.is_unknown_mnemonic() || !amdgcn_isa::processors_with(mnemonic).contains(self.target.processor())
    }

    /// Whether the fault lies in the index of a register, as in `v[name]`.
    pub(crate) fn is_in_register_index(&self, text: &str) -> bool {
        let before = text.get(..self.problem.span.start as usize).and_then(|before| before.rsplit_once('['));
        before.is_some_and(|(before, index)| {
            let name = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
            !index.contains(']') && name.is_some_and(amdgcn_isa::is_register_name)
        })
    }

    pub fn explain(&self, program: &Program, origin: Origin) -> Finding {
        let explanation = self.explanation.get_or_init(|| {
            let text = program.text(origin);
            let mut scope = Replay { reads: &self.reads, tables: &program.tables, deferred: Value::Deferred };
            Box::new(amdgcn_isa::explain(&self.problem, text, &tokens_of(text), &self.target, &mut scope))
        });
        finding_of(Explanation::clone(explanation), Severity::Error, program, origin)
    }

    fn retry(&self, target: &Target, statement: StatementId, tables: &Tables, deferred: Value) -> bool {
        let text = tables.text(statement);
        let mut scope = Replay { reads: &self.reads, tables, deferred };
        amdgcn_isa::assemble(text, &tokens_of(text), target, &mut scope).is_ok()
    }

    pub(crate) fn assembles_on(&self, target: &Target, statement: StatementId, tables: &Tables) -> bool {
        self.retry(target, statement, tables, Value::Deferred)
    }

    pub(crate) fn holds_for_any_values(&self, statement: StatementId, tables: &Tables) -> bool {
        *self.holds_for_any_values.get_or_init(|| !assembles_with_unknown_names(&self.target, statement, tables))
    }

    /// Whether it would assemble if the names that had no value had fitting ones.
    pub(crate) fn only_lacks_values(&self, statement: StatementId, tables: &Tables) -> bool {
        *self.only_lacks_values.get_or_init(|| self.retry(&self.target, statement, tables, Value::Unknown))
    }
}

pub(crate) fn assembles_with_unknown_names(target: &Target, statement: StatementId, tables: &Tables) -> bool {
    let text = tables.text(statement);
    let mut scope = Replay { reads: &[], tables, deferred: Value::Unknown };
    amdgcn_isa::assemble(text, &tokens_of(text), target, &mut scope).is_ok()
}

fn code_of(code: &'static amdgcn_isa::Code, severity: Severity) -> FindingCode {
    FindingCode { name: code.name, severity, documentation: code.documentation }
}

/// The codes of `isa`.
pub(crate) fn instruction_codes() -> impl Iterator<Item = FindingCode> {
    let severity = |name: &str| if WARNING_CODES.contains(&name) { Severity::Warning } else { Severity::Error };
    amdgcn_isa::codes().iter().map(move |code| code_of(code, severity(code.name)))
}

pub fn explain_warning(problem: &Problem, program: &Program, origin: Origin) -> Finding {
    let text = program.text(origin);
    let explanation =
        amdgcn_isa::explain(problem, text, &tokens_of(text), program.target(), &mut program.scope(origin));
    finding_of(explanation, Severity::Warning, program, origin)
}

fn finding_of(explanation: Explanation, severity: Severity, program: &Program, origin: Origin) -> Finding {
    let remedies = explanation.fixes.into_iter().map(|fix| Remedy {
        title: fix.title,
        preferred: fix.preferred,
        changes: fix.edits.into_iter().map(|(span, text)| Change::Replace(origin.at(span), text)).collect(),
    });
    let is_inferred = explanation.code.name == WAVE_SIZE_CODE && program.target_choice().wave_size.is_none();
    let message = explanation.message + if is_inferred { ", as the rest of the file suggests" } else { "" };
    let finding = Finding::new(code_of(explanation.code, severity), origin.at(explanation.span), message);
    Finding { remedies: remedies.collect(), ..finding }
}

/// A warning on an undefined name that is nearly a register's, which llvm-mc would leave to the linker.
pub(crate) fn misspelt_register(name: &str, site: Site) -> Option<Finding> {
    let lower = name.to_ascii_lowercase();
    let is_numbered = |name: &str| name.ends_with(|c: char| c.is_ascii_digit()) && amdgcn_isa::is_register_name(name);
    let register = match SPECIAL_REGISTERS.iter().find(|register| **register == lower) {
        Some(register) => register,
        None if is_numbered(&lower) => lower.as_str(),
        None => crate::pass::nearest(
            &lower,
            SPECIAL_REGISTERS.into_iter().filter(|register| register.len() > 3 || lower.starts_with(register)),
        )?,
    };
    let message = format!(
        "`{name}` is no register, so it is taken for a symbol that the linker defines; did you mean `{register}`?"
    );
    let finding = Finding::new(codes::MISSPELT_REGISTER, site, message);
    Some(finding.remedy(format!("Change to `{register}`"), false, Change::Replace(site, register.into())))
}
