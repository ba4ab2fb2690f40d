//! Checks one of LLVM's lit tests under each of its `RUN:` lines, which may name different targets.

mod expected_bytes;
mod run_line;

use amdgcn_assembler::{
    Assembler, BuildOptions, Cancellation, Cancelled, FileId, Files, Location, Severity, TargetSetting, TargetSource,
    allows,
};
use amdgcn_syntax::{Span, parse_integer};
use rustc_hash::FxHashSet;

use crate::{Analysis, Diagnostic, Related};
pub(crate) use expected_bytes::EXPECTED_BYTES;
pub use run_line::{RunLine, check_prefix};

/// A test has a `RUN:` line among this many first lines. Other files are not searched further.
const HEADER_LINES: usize = 100;
/// Each `RUN:` line costs one assembly of the whole file, so those after this many are not followed.
const MOST_RUNS: usize = 200;

/// A `RUN:` line that gives the file itself to llvm-mc.
struct Assembly {
    options: BuildOptions,
    /// The command starts with `not`, so the test wants errors.
    must_fail: bool,
    /// FileCheck reads the encodings that llvm-mc prints.
    checks_encodings: bool,
}

impl Assembly {
    fn of(run: &RunLine, options: &BuildOptions) -> Option<Assembly> {
        let stages = Vec::from_iter(run.command.split('|').map(str::trim));
        let words = Vec::from_iter(stages[0].split_whitespace());
        let must_fail = words.first() == Some(&"not");
        let has_option =
            |name: &str| words.iter().any(|word| word.starts_with('-') && word.trim_start_matches('-') == name);
        let takes_file = words.iter().any(|word| word.trim_start_matches('<') == "%s");
        if words.get(usize::from(must_fail)) != Some(&"llvm-mc") || !takes_file || has_option("disassemble") {
            return None;
        }
        let mut setting = RunLine { command: stages[0].into(), line: run.line }.target_setting();
        setting.to_target()?;
        setting.triple = Some(setting.triple.filter(|triple| triple.starts_with("amdgcn")).unwrap_or("amdgcn".into()));
        let mut options = BuildOptions {
            command_line: setting,
            configuration: TargetSetting::default(),
            editor: TargetSetting::default(),
            ..options.clone()
        };
        for definition in run.option_values("defsym") {
            let (name, value) = definition.split_once('=')?;
            options.defines.push((name.into(), parse_integer(value)? as i64));
        }
        let is_checked_directly = matches!(stages[..], [_, last] if last.starts_with("FileCheck"));
        Some(Assembly { options, must_fail, checks_encodings: has_option("show-encoding") && is_checked_directly })
    }
}

/// What the `RUN:` lines find beyond the analysis's own diagnostics: errors on their targets, and wrong expected bytes.
pub(crate) fn check(
    analysis: &Analysis,
    options: &BuildOptions,
    files: &dyn Files,
    cancellation: &Cancellation,
) -> Result<Vec<Diagnostic>, Cancelled> {
    let document = &analysis.file(FileId::MAIN).document;
    let is_test = document.lines().take(HEADER_LINES).any(|line| line.contains("RUN:"));
    // A target on the command line or in a comment asks for that one build.
    if !is_test || !analysis.program().is_assembled() || analysis.target_choice().source <= TargetSource::Comment {
        return Ok(Vec::new());
    }
    // The assembler takes features from the first `RUN:` line, and they must not reach the other runs.
    let mut without_runs = document.clone();
    for (line, _) in (0..).zip(document.lines()).filter(|(_, text)| text.contains("RUN:")) {
        without_runs.replace_lines(line..line + 1, [document.line(line).replace("RUN:", "RUN ")]);
    }
    let expectations = expected_bytes::expectations(document);
    let is_error = |found: &Diagnostic| found.severity == Severity::Error;
    let (mut assembler, mut found) = (Assembler::default(), Vec::new());
    let mut known: Option<FxHashSet<(Location, &str)>> = None;
    for run in RunLine::all_in(document).iter().take(MOST_RUNS) {
        let Some(assembly) = Assembly::of(run, options) else { continue };
        let compares_bytes = assembly.checks_encodings && !expectations.is_empty();
        if assembly.must_fail && !compares_bytes {
            continue;
        }
        let built = Analysis::of(assembler.assemble(&without_runs, &assembly.options, files, cancellation)?);
        let target = built.target().processor().name();
        let mut own = if assembly.must_fail { Vec::new() } else { built.diagnostics() };
        own.retain(is_error);
        for error in &mut own {
            // The other files of this run are not those of the analysis, and a fix for one target may break another.
            error.related.retain(|related| related.location.file == FileId::MAIN);
            error.fixes.clear();
            error.message += &format!(" [on {target}]");
        }
        if compares_bytes {
            own.extend(expected_bytes::check(&expectations, run, built.program(), target));
        }
        let text = document.line(run.line);
        let span = Span::new(text.find("RUN:").unwrap_or(0), text.trim_end().len());
        for mut diagnostic in own {
            let Diagnostic { code, location, .. } = diagnostic;
            let known = known
                .get_or_insert_with(|| analysis.diagnostics().iter().map(|it| (it.location, it.code.name)).collect());
            let severity =
                analysis.program().severity(code).filter(|_| !allows(document.line(location.line), code.name));
            if let Some(severity) = severity.filter(|_| known.insert((location, code.name))) {
                let location = Location { file: FileId::MAIN, line: run.line, span };
                diagnostic.related.push(Related { location, message: "under this `RUN:` line".into() });
                found.push(Diagnostic { severity, ..diagnostic });
            }
        }
    }
    found.sort_by_key(|diagnostic| diagnostic.severity);
    Ok(found)
}
