//! Assembles a whole file: lines, dialect, target, pass and kernels, with the caches that make the next run quick.

use std::sync::Arc;

use amdgcn_isa::Target;

use crate::choice::assumption;
use crate::choice::inference::{Search, Trial, error_origins};
use crate::choice::stated::{self, Claim, Merged, Stated};
use crate::finding::Finding;
use crate::limits::FILE_BYTES;
use crate::lines::LineCache;
use crate::listing::Listing;
use crate::memo::Memo;
use crate::model::line_origin;
use crate::pass::{self, Caches, Relaxation, Setup};
use crate::preprocess::{self, Preprocessed};
use crate::statements::Interner;
use crate::{
    BuildOptions, Cancellation, Cancelled, Dialect, Document, Expansion, Files, Program, Severity, SourceFile,
    TargetChoice, TargetSource, codes, dialect, kernel, newer,
};

/// Targets whose instructions are remembered at one time.
const MEMOS: usize = 3;
/// The caches start afresh when they have grown to twice their first size and this many bytes.
const CACHE_SLACK: usize = 8 << 20;

/// Passes that may be spent on settling the layout, and the lines that they may read in all.
const LAYOUT_PASSES: usize = 32;
const LAYOUT_WORK: u64 = 2_000_000;

/// Holds what one analysis of a document saves for the next. The result never depends on what is held.
#[derive(Debug, Default)]
pub struct Assembler {
    interner: Interner,
    line_cache: LineCache,
    /// The most recently used is last. It is also the one to go, so that a search does not flush the others.
    memos: Vec<(Memo, kernel::Cache)>,
    first_weight: Option<usize>,
}

/// Assembles a text once.
pub fn assemble(text: &str, options: &BuildOptions, files: &dyn Files) -> Program {
    let program = Assembler::default().assemble(&Document::new(text), options, files, &Cancellation::default());
    program.expect("nothing can cancel it")
}

impl Assembler {
    pub fn assemble(
        &mut self,
        document: &Document,
        options: &BuildOptions,
        files: &dyn Files,
        cancellation: &Cancellation,
    ) -> Result<Program, Cancelled> {
        if self.first_weight.is_some_and(|first| self.weight() > 2 * first + CACHE_SLACK) {
            *self = Assembler::default();
        }
        let main = SourceFile { path: options.path.clone(), document: document.clone() };
        let mut refusal = refusal(document);
        let mut lines =
            if refusal.is_some() { Arc::default() } else { self.line_cache.lines(document, &mut self.interner) };
        let mut claims = stated::outer_claims(options, document, &lines);
        let is_other = refusal.is_some() || crate::c_family::is_c_family(document, options);
        let wanted = || stated::merge(&claims, &[]).stated.processor;
        let mut listing = if is_other { None } else { Listing::of(document, &lines, options, wanted).map(Arc::new) };
        if let Some(listing) = &listing {
            lines = self.line_cache.lines(&listing.code, &mut self.interner);
            claims.push(Claim::hinting(listing.hints.clone()));
        }
        let is_claimed = stated::is_claimed_for_this_file(&claims);
        let dialect = match is_other {
            true => Dialect::Foreign,
            false => dialect::detect(&lines, &self.interner.tables, options.path.as_deref(), is_claimed),
        };
        listing.take_if(|_| dialect != Dialect::Llvm);
        let dialect = if listing.is_some() { Dialect::Listing } else { dialect };
        let is_assembled = matches!(dialect, Dialect::Llvm | Dialect::Listing);
        if !is_assembled {
            lines = Arc::default();
            refusal = refusal.or(dialect_note(dialect));
        }
        let setup = Setup {
            main: &main,
            lines: &lines,
            preprocessed: None,
            options,
            files,
            cancellation,
            dialect,
            listing: listing.as_ref(),
            version: None,
            is_hsa: true,
            bare_parameters: true,
            relaxation: &Relaxation::default(),
            error_budget: usize::MAX,
        };
        let mut program = self.choose_target(setup, &claims)?;
        if !is_assembled {
            program.output.findings = Vec::from_iter(refusal);
        } else {
            program.output.findings.extend(listing.and_then(|listing| listing.note.clone()));
            // The next run most likely wants this target again.
            self.use_memo(program.choice.target, Some(&program));
        }
        self.line_cache.sweep();
        self.first_weight = self.first_weight.or(Some(self.weight()));
        Ok(program)
    }

    fn weight(&self) -> usize {
        self.interner.weight() + self.memos.iter().map(|(memo, _)| memo.weight()).max().unwrap_or(0)
    }

    /// The file's own declarations are only known after a pass, so a wrong guess at them costs another.
    fn choose_target(&mut self, setup: Setup, claims: &[Claim]) -> Result<Program, Cancelled> {
        let mut assumed = stated::merge(claims, &stated::guess_declarations(setup.lines, &self.interner.tables)).stated;
        let needs_preprocessor =
            setup.dialect == Dialect::Llvm && preprocess::is_needed(&setup.main.document, setup.lines, setup.options);
        for attempts_left in (0..3).rev() {
            let search = Search::new(&assumed, setup.lines, &self.interner.tables, setup.options.path.as_deref());
            let version = assumed.novelty.processor.as_ref().map(|newer| newer.version);
            let mut setup = Setup { is_hsa: assumed.is_hsa, version, ..setup };
            let mut rivals = search.targets();
            let (mut trial, alternatives) = search.run(|target, error_budget| {
                setup.error_budget = error_budget;
                let preprocessed = needs_preprocessor.then(|| self.preprocess(setup, target)).transpose()?;
                self.try_target(Setup { preprocessed: preprocessed.as_ref(), ..setup }, target, &assumed)
            })?;
            let mut merged = stated::merge(claims, &trial.observations.declarations);
            let echoes_choice =
                trial.observations.reads_version && merged.stated.processor == Some(trial.program.target().processor());
            if assumed.processor.is_none() && echoes_choice {
                // The file declares whatever it is assembled for, which pins nothing.
                (merged.stated.processor, merged.source) = (None, None);
            }
            // The hint that led to this OS is gone once the symbols that it asked for exist.
            let keeps_os =
                attempts_left < 2 && merged.stated == Stated { is_hsa: merged.stated.is_hsa, ..assumed.clone() };
            if merged.stated == assumed || keeps_os || attempts_left == 0 {
                rivals.retain(|rival| rival != trial.program.target());
                trial.program.output.checkpoints.rivals = rivals;
                return Ok(conclude(trial.program, merged, alternatives));
            }
            assumed = merged.stated;
        }
        unreachable!("the last attempt is taken")
    }

    fn preprocess(&mut self, setup: Setup, target: Target) -> Result<Arc<Preprocessed>, Cancelled> {
        let Setup { main, lines, options, files, cancellation, .. } = setup;
        let input = preprocess::Input { main, lines, options, files, cancellation };
        preprocess::preprocess(input, target.processor(), &mut self.interner, &mut self.line_cache).map(Arc::new)
    }

    fn try_target(&mut self, setup: Setup, target: Target, stated: &Stated) -> Result<Trial, Cancelled> {
        let mut trial = self.run_passes(setup, target, stated)?;
        if trial.observations.errors > 0 && trial.observations.substituted_bare_parameter {
            let mut old_way = self.run_passes(Setup { bare_parameters: false, ..setup }, target, stated)?;
            old_way.observations.work += trial.observations.work;
            if let Some(note) = bare_parameter_note(&trial, &old_way) {
                old_way.program.output.findings.push(note);
                trial = old_way;
            } else {
                trial.observations.work = old_way.observations.work;
            }
        }
        Ok(trial)
    }

    /// Repeats the pass while sizes that depend on later labels still change.
    fn run_passes(&mut self, setup: Setup, target: Target, stated: &Stated) -> Result<Trial, Cancelled> {
        let mut trial = self.run_pass(setup, target, stated)?;
        let (mut relaxation, mut work) = (Relaxation::default(), trial.observations.work);
        for _ in 0..LAYOUT_PASSES {
            if trial.observations.errors > 0 || trial.observations.relaxation == relaxation || work > LAYOUT_WORK {
                break;
            }
            relaxation = std::mem::take(&mut trial.observations.relaxation);
            trial = self.run_pass(Setup { relaxation: &relaxation, ..setup }, target, stated)?;
            work += trial.observations.work;
        }

        trial.observations.work = work;
        Ok(trial)
    }

    fn run_pass(&mut self, setup: Setup, target: Target, stated: &Stated) -> Result<Trial, Cancelled> {
        self.use_memo(target, None);
        let (memo, kernel_cache) = self.memos.last_mut().expect("it was just put there");
        if setup.error_budget == usize::MAX {
            memo.assemble_in_parallel(setup.lines, &self.interner.tables);
        }
        let caches = Caches { interner: &mut self.interner, lines: &mut self.line_cache, memo };
        let (output, mut observations) = pass::run(setup, caches)?;
        let choice = TargetChoice {
            target,
            source: if stated.processor.is_some() { TargetSource::File } else { TargetSource::Inferred },
            reason: String::new(),
            alternatives: Vec::new(),
            is_hsa: setup.is_hsa,
            wave_size: stated.feature("wavefrontsize64").map(|_| target.wave_size()),
            xnack: stated.feature("xnack"),
            sramecc: stated.feature("sramecc"),
        };
        let settings = [&setup.options.command_line, &setup.options.configuration, &setup.options.editor];
        let expansion = Expansion {
            output,
            tables: self.interner.tables.clone(),
            instructions: memo.instructions.clone(),
            id_space: memo.id_space.clone(),
            launch_settings: setup.options.launch.clone(),
            choice,
            has_triple: settings.iter().any(|setting| setting.triple.is_some()),
            dialect: setup.dialect,
            listing: setup.listing.cloned(),
            novelty: stated.novelty.clone(),
            severities: setup.options.severities.clone(),
        };
        let mut program = Program { expansion, kernels: Vec::new() };
        if observations.errors <= setup.error_budget {
            let findings;
            (findings, program.kernels) = kernel::check(&program, kernel_cache);
            observations.kernel_errors =
                findings.iter().filter(|finding| finding.code.severity == Severity::Error).count();
            observations.errors += observations.kernel_errors;
            program.output.findings.extend(findings);
        }
        Ok(Trial { program, observations })
    }

    /// Makes the target's memo the last. One that has gone since `program` was made starts from its instructions.
    fn use_memo(&mut self, target: Target, program: Option<&Program>) {
        let known = self.memos.iter().position(|(memo, _)| memo.target == target).map(|index| self.memos.remove(index));
        let known = known.filter(|(memo, _)| program.is_none_or(|program| memo.id_space == program.id_space));
        let instructions = || program.map(|program| program.instructions.clone()).unwrap_or_default();
        self.memos.truncate(MEMOS - 1);
        self.memos.push(known.unwrap_or_else(|| (Memo::resume(target, instructions()), kernel::Cache::default())));
    }
}

fn refusal(document: &Document) -> Option<Finding> {
    let site = line_origin(0).at(Default::default());
    if document.byte_count() as u64 > FILE_BYTES {
        return Some(Finding::new(
            codes::LIMIT_EXCEEDED,
            site,
            format!("the file is larger than {} MiB", FILE_BYTES >> 20),
        ));
    }
    // Compressed data has few zero bytes. The control characters below the tab have no use in text.
    let start = document.lines().take(1024).flat_map(str::bytes).take(2048);
    let is_binary = start.filter(|&byte| byte < b'\t').count() > 1;
    is_binary.then(|| Finding::new(codes::BINARY_FILE, site, "this is not UTF-8 text: it holds zero or control bytes"))
}

fn dialect_note(dialect: Dialect) -> Option<Finding> {
    let name = match dialect {
        Dialect::Sp3 => "SP3",
        Dialect::Clrx => "CLRX",
        _ => return None,
    };
    let message = format!("this file is in the {name} dialect; only LLVM's syntax is checked");
    Some(Finding::new(codes::OTHER_DIALECT, line_origin(0).whole(), message))
}

/// If the old `.altmacro` does better, a warning on the first line that the new one breaks.
fn bare_parameter_note(new_way: &Trial, old_way: &Trial) -> Option<Finding> {
    if old_way.observations.errors >= new_way.observations.errors {
        return None;
    }
    let error_lines =
        |program: &Program| -> Vec<u32> { error_origins(program).map(|origin| program.main_line(origin)).collect() };
    let (new_lines, old_lines) = (error_lines(&new_way.program), error_lines(&old_way.program));
    let old_lines: rustc_hash::FxHashSet<u32> = old_lines.into_iter().collect();
    let line = new_lines.iter().filter(|line| !old_lines.contains(line)).min().or(new_lines.first())?;
    let message = "under `.altmacro`, LLVM 22 also substitutes parameter names that have no backslash, which breaks the \
                   macro used here; the file is read as LLVM 14 read it. Rename the parameter, or use `.noaltmacro`";
    Some(Finding::new(codes::OBSOLETE, line_origin(*line).whole(), message))
}

fn conclude(mut program: Program, merged: Merged, alternatives: Vec<Target>) -> Program {
    let named = merged.source.as_ref().and_then(|source| source.2).unwrap_or(line_origin(0));
    let (source, mut reason) = match merged.source {
        Some((source, phrase, Some(origin))) => (source, format!("{phrase} on line {}", program.main_line(origin) + 1)),
        Some((source, phrase, None)) => (source, phrase),
        None if alternatives.is_empty() => (TargetSource::Inferred, "inferred from the code".into()),
        None => (
            TargetSource::Inferred,
            format!("inferred from the code, which also fits {} other processors", alternatives.len()),
        ),
    };
    reason.extend(program.newer_processor().map(|newer| format!(", with the tables of {}", newer.stand_in)));
    program.expansion.choice = TargetChoice { source, reason, alternatives, ..program.expansion.choice };
    program.output.findings.extend(merged.findings);
    let hint = assumption::inferred_mode(&program, &merged.stated);
    program.output.findings.extend(hint);
    kernel::allow_for_alternatives(&mut program.expansion, &mut program.kernels);
    program.vet_checkpoints();
    newer::excuse(&mut program, named);
    program
}
