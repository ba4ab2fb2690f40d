//! The assembler language. Expected bytes are llvm-mc 22's.

mod agreement;
mod checkpoints;
mod columns;
mod data;
mod diagnostics;
mod dialects;
mod directives;
mod grammar;
mod includes;
mod incremental;
mod limits;
mod macros;
mod preprocessor;
mod symbols;
mod targets;

use amdgcn_analysis::{Analysis, analyze};
use amdgcn_assembler::{BuildOptions, MemoryFiles, Severity, TargetSetting};

fn setting(target: &str) -> TargetSetting {
    TargetSetting { target: Some(target.into()), ..TargetSetting::default() }
}

fn on(target: &str) -> BuildOptions {
    BuildOptions {
        command_line: setting(target),
        path: Some("/kernels/main.s".into()),
        skip_lints: true,
        ..BuildOptions::default()
    }
}

fn files(entries: &[(&str, &str)]) -> MemoryFiles {
    MemoryFiles(entries.iter().map(|(path, text)| (path.into(), text.to_string())).collect())
}

/// A line that ends in `; => CODE WORD...` must get one diagnostic, of that code and with those words; no other line may
/// get an error or a warning.
#[track_caller]
fn check_with(text: &str, options: &BuildOptions, files: &MemoryFiles) -> Analysis {
    let analysis = analyze(text, options, files);
    let mut found = analysis.diagnostics();
    found.retain(|diagnostic| diagnostic.severity <= Severity::Warning);
    let shown: Vec<String> = found
        .iter()
        .map(|found| format!("line {}: {}: {}", found.location.line + 1, found.code.name, found.message))
        .collect();
    let expected: Vec<(u32, &str)> =
        (0..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once("; => ")?.1))).collect();
    assert_eq!(found.len(), expected.len(), "{shown:#?}");
    for (found, (line, wanted)) in found.iter().zip(expected) {
        let mut words = wanted.split(' ');
        let has_code = words.next().is_some_and(|code| code == found.code.name || code == found.severity.name());
        let fits = found.location.line == line && has_code && words.all(|word| found.message.contains(word));
        assert!(fits, "line {} wants {wanted}: {shown:#?}", line + 1);
    }
    analysis
}

#[track_caller]
fn check(text: &str) -> Analysis {
    check_with(text, &on("gfx900"), &MemoryFiles::default())
}

fn text_words(analysis: &Analysis) -> Vec<u32> {
    analysis.section_bytes(0).as_chunks::<4>().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

#[track_caller]
fn words(text: &str) -> Vec<u32> {
    text_words(&check(text))
}
