//! Finds the targets on which a file has the fewest errors, with as few passes as it can.
//!
//! An instruction that failed in one pass is a *witness*. Assembling the witnesses alone gives a floor for another
//! target's errors, so only targets that might do better, or fail differently, get a pass of their own.

use std::path::Path;
use std::sync::Arc;

use amdgcn_isa::{Feature, Processor, ProcessorSet, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stated::Stated;
use crate::finding::Finding;
use crate::lines::InternedLine;
use crate::memo::{Failure, assembles_with_unknown_names};
use crate::pass::Observations;
use crate::statements::{StatementKind, Tables};
use crate::{Cancelled, FileId, ItemKind, Origin, Program, Severity, StatementId, codes};

/// Kept from each pass.
const WITNESSES: usize = 48;
/// Lines that further passes may read: this many, and the first pass's a few times over.
const WORK_ALLOWANCE: u64 = 600_000;
/// An error outweighs all that the path and the descriptor's wave size suggest.
const ERROR_COST: usize = 4;

/// The result of one pass.
pub(crate) struct Trial {
    pub(crate) program: Program,
    pub(crate) observations: Observations,
}

struct Candidate {
    target: Target,
    /// What speaks against it besides errors.
    penalty: usize,
    /// The witnesses that it fails.
    failed: FxHashSet<ErrorKey>,
    witnesses_seen: usize,
}

impl Candidate {
    fn floor(&self) -> usize {
        self.failed.len() * ERROR_COST + self.penalty
    }
}

/// Identifies an error across targets: the line of the main file, and the file and line of the statement.
type ErrorKey = (u32, FileId, u32);

fn key(program: &Program, origin: Origin) -> ErrorKey {
    (program.main_line(origin), program.frame(origin.frame).file, origin.line)
}

pub(crate) fn error_origins(program: &Program) -> impl Iterator<Item = Origin> {
    let findings = program.findings().iter().filter(|finding| finding.code.severity == Severity::Error);
    program.failures().map(|(origin, _)| origin).chain(findings.map(|finding| finding.site.origin))
}

fn error_keys(program: &Program) -> FxHashSet<ErrorKey> {
    error_origins(program).map(|origin| key(program, origin)).collect()
}

/// The mnemonics that a file uses, each with one statement that has it.
fn mnemonics(statements: impl Iterator<Item = StatementId>, tables: &Tables) -> Vec<(ProcessorSet, StatementId)> {
    let mut first_uses = FxHashMap::default();
    let mut list = Vec::new();
    for statement in statements {
        if let StatementKind::Word(name) = tables.kind(statement) {
            first_uses
                .entry(name)
                .or_insert_with(|| list.push((amdgcn_isa::processors_with(tables.name(name)), statement)));
        }
    }
    list
}

/// Names such as `gfx90a` in the path, or a whole family such as `gfx10`.
fn path_hint(path: Option<&Path>) -> ProcessorSet {
    let text = path.map(|path| path.to_string_lossy().to_ascii_lowercase()).unwrap_or_default();
    let Some(start) = text.rfind("gfx") else { return ProcessorSet::default() };
    let word = text[start..].split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or("");
    Processor::all().filter(|processor| processor.name().starts_with(word.trim_end_matches('x'))).collect()
}

fn candidates(stated: &Stated, lines: &[InternedLine], tables: &Tables, path: Option<&Path>) -> Vec<Candidate> {
    let by_path = path_hint(path);
    let hints = [stated.processor_hint & by_path, stated.processor_hint, by_path];
    let hinted = hints.into_iter().find(|hint| !hint.is_empty()).unwrap_or_default();
    let penalty = |processor: Processor| {
        2 * usize::from(stated.processor.is_none() && !hinted.is_empty() && !hinted.contains(processor))
    };
    let mut processors = Vec::from_iter(stated.processor);
    if processors.is_empty() {
        let used = mnemonics(lines.iter().map(|line| line.statement), tables);
        processors.extend(Processor::all().filter(|processor| !processor.is_generic()));
        processors.sort_by_cached_key(|&processor| {
            let lacking = used.iter().filter(|(set, _)| !set.contains(processor)).count();
            (penalty(processor), lacking, processor.usage_rank().unwrap_or(usize::MAX))
        });
    }
    let mut list = Vec::new();
    for processor in processors {
        let usual = stated.target(processor);
        let mut modes = vec![usual];
        if stated.feature("real-true16").is_none() && usual.has(Feature::True16) {
            modes.push(usual.with(Feature::RealTrue16, !usual.uses_true16()));
        }
        if stated.feature("wavefrontsize64").is_none() {
            let others = modes.iter().map(|mode| mode.with_wave_size(96 - mode.wave_size()));
            modes.extend(others.filter(|other| other.wave_size() != usual.wave_size()).collect::<Vec<_>>());
        }
        let against_hint = |mode: &Target| usize::from(stated.wave_hint.is_some_and(|lanes| lanes != mode.wave_size()));
        modes.sort_by_key(against_hint);
        let penalty = |target: &Target| penalty(processor) + against_hint(target);
        list.extend(modes.iter().map(|&target| Candidate {
            target,
            penalty: penalty(&target),
            failed: FxHashSet::default(),
            witnesses_seen: 0,
        }));
    }
    list
}

/// Whether a file's tests of the version are likely to treat the two alike.
fn are_kin(one: Processor, other: Processor) -> bool {
    let family = |processor: Processor| {
        let (major, minor, _) = processor.version();
        (major, minor, processor.usage_rank())
    };
    family(one) == family(other)
}

pub(crate) struct Search {
    candidates: Vec<Candidate>,
    /// The processor of each pass so far, with the witnesses that failed to assemble for it.
    tried: Vec<(Processor, Vec<ErrorKey>)>,
    witnesses: Vec<(ErrorKey, StatementId, Arc<Failure>)>,
    /// The tables of the latest pass, which hold the statement of every witness.
    tables: Tables,
}

impl Search {
    pub(crate) fn new(stated: &Stated, lines: &[InternedLine], tables: &Tables, path: Option<&Path>) -> Search {
        let candidates = candidates(stated, lines, tables, path);
        Search { candidates, tried: Vec::new(), witnesses: Vec::new(), tables: Tables::default() }
    }

    pub(crate) fn targets(&self) -> Vec<Target> {
        self.candidates.iter().map(|candidate| candidate.target).collect()
    }

    /// `run` makes a pass that may stop after a number of errors. The result keeps only the errors that all of the
    /// best targets share, and comes with the other processors that the file may be for.
    pub(crate) fn run(
        mut self,
        mut run: impl FnMut(Target, usize) -> Result<Trial, Cancelled>,
    ) -> Result<(Trial, Vec<Target>), Cancelled> {
        let first = self.candidates.remove(0);
        let mut best = run(first.target, usize::MAX)?;
        let mut best_cost = best.observations.errors * ERROR_COST + first.penalty;
        let mut equals = Vec::new();
        let declares_other = |trial: &Trial| {
            let mut declared =
                trial.observations.declarations.iter().filter_map(|(_, declaration)| declaration.processor);
            !trial.observations.reads_version && declared.next().is_some()
        };
        let is_open = self.candidates.iter().any(|candidate| candidate.target.processor() != first.target.processor());
        if self.candidates.is_empty() || is_open && declares_other(&best) {
            return Ok((best, equals));
        }
        let mut shared = error_keys(&best.program);
        let mut work_left = WORK_ALLOWANCE + 3 * best.observations.work;
        self.add_witnesses(&best.program);
        while best_cost >= ERROR_COST {
            let Some(candidate) = self.most_promising(&best, best_cost).filter(|_| work_left > 0) else { break };
            let trial = run(candidate.target, best_cost / ERROR_COST)?;
            work_left = work_left.saturating_sub(trial.observations.work);
            self.add_witnesses(&trial.program);
            let cost = trial.observations.errors * ERROR_COST + candidate.penalty;
            if cost < best_cost {
                (shared, best, best_cost) = (error_keys(&trial.program), trial, cost);
                equals.clear();
            } else if cost == best_cost {
                let keys = error_keys(&trial.program);
                shared.retain(|key| keys.contains(key));
                equals.push(candidate.target);
            }
        }
        if !equals.is_empty() {
            keep_shared_errors(&mut best.program, &shared);
        }
        let alternatives = if is_open { self.alternatives(&best.program, best_cost, equals) } else { Vec::new() };
        Ok((best, alternatives))
    }

    fn add_witnesses(&mut self, program: &Program) {
        self.tables = program.tables.clone();
        let failures = &program.output.failures;
        let spread = failures.iter().step_by(failures.len().div_ceil(WITNESSES).max(1));
        let mut failed = Vec::new();
        for (origin, failure) in spread {
            let key = key(program, *origin);
            failed.push(key);
            if self.witnesses.iter().all(|witness| witness.0 != key) {
                self.witnesses.push((key, origin.statement, failure.clone()));
            }
        }
        self.tried.push((program.target().processor(), failed));
    }

    fn most_promising(&mut self, best: &Trial, best_cost: usize) -> Option<Candidate> {
        let tables = &self.tables;
        for candidate in &mut self.candidates {
            for (key, statement, failure) in &self.witnesses[candidate.witnesses_seen..] {
                if !failure.assembles_on(&candidate.target, *statement, tables) {
                    candidate.failed.insert(*key);
                }
            }
            candidate.witnesses_seen = self.witnesses.len();
        }
        // FindingCode that asks for the version may not even reach a witness on another processor, and a descriptor's errors
        // have no witness. One pass stands for a whole family, or each half-typed line would cost a hundred. Only an
        // `.error` may be waiting for one particular processor.
        let chosen = best.program.target().processor();
        let is_refused = best.program.output.findings.iter().any(|finding| finding.code == codes::USER_ERROR);
        let may_differ = |candidate: &Candidate| {
            let processor = candidate.target.processor();
            let stands_for_it = |(other, failed): &(Processor, Vec<ErrorKey>)| {
                (*other == processor || !is_refused && are_kin(*other, processor))
                    && failed.iter().all(|key| candidate.failed.contains(key))
            };
            (best.observations.reads_version || best.observations.kernel_errors > 0 && candidate.floor() <= best_cost)
                && !self.tried.iter().any(stands_for_it)
        };
        let own_errors = error_keys(&best.program);
        let is_partial = best.program.output.failures.len() > WITNESSES;
        let may_mend = |candidate: &Candidate| {
            let mends_witness =
                self.witnesses.iter().any(|(key, ..)| own_errors.contains(key) && !candidate.failed.contains(key));
            mends_witness
                || (is_partial || best.observations.kernel_errors > 0) && candidate.target.processor() == chosen
        };
        let is_worth_a_pass =
            |candidate: &Candidate| may_differ(candidate) || candidate.floor() <= best_cost && may_mend(candidate);
        let worthy = self.candidates.iter().enumerate().filter(|(_, candidate)| is_worth_a_pass(candidate));
        let (index, _) = worthy.min_by_key(|(_, candidate)| candidate.floor())?;
        Some(self.candidates.remove(index))
    }

    /// One mode of each other processor that takes a sample of the file: one instruction of each mnemonic.
    fn alternatives(&self, program: &Program, best_cost: usize, mut equals: Vec<Target>) -> Vec<Target> {
        let tables = &program.tables;
        let instructions = program.items().iter().filter(|item| matches!(item.kind, ItemKind::Instruction(_)));
        let used = mnemonics(instructions.map(|item| item.origin.statement), tables);

        for candidate in self
            .candidates
            .iter()
            .filter(|candidate| candidate.floor() <= best_cost && candidate.penalty <= best_cost % ERROR_COST)
        {
            let processor = candidate.target.processor();
            if equals.iter().all(|other| other.processor() != processor)
                && used.iter().all(|(set, _)| set.contains(processor))
                && used
                    .iter()
                    .take(WITNESSES)
                    .all(|used| assembles_with_unknown_names(&candidate.target, used.1, tables))
            {
                equals.push(candidate.target);
            }
        }
        equals.retain(|other| other.processor() != program.target().processor());
        equals
    }
}

/// Keeps the errors that all candidate targets share, and replaces the other errors with one hint.
fn keep_shared_errors(program: &mut Program, shared: &FxHashSet<ErrorKey>) {
    let hidden = error_origins(program).filter(|&origin| !shared.contains(&key(program, origin)));
    let Some(first) = hidden.min_by_key(|&origin| key(program, origin)) else { return };
    let message = format!(
        "no single target takes the whole file: {} refuses this, and those that fit as well refuse other lines; name \
         the target to see its errors",
        program.target().processor()
    );
    program.output.findings.push(Finding::new(codes::INFERRED_TARGET, first.whole(), message));
    program.output.checkpoints.clear();
    let (mut findings, mut failures) =
        (std::mem::take(&mut program.output.findings), std::mem::take(&mut program.output.failures));
    findings.retain(|finding| {
        finding.code.severity != Severity::Error || shared.contains(&key(program, finding.site.origin))
    });
    failures.retain(|(origin, _)| shared.contains(&key(program, *origin)));
    (program.output.findings, program.output.failures) = (findings, failures);
}
