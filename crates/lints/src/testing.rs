//! Runs the lints on annotated text.

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_assembler::{BuildOptions, MemoryFiles, Severity, TargetSetting};

/// `target` is a processor and perhaps features, as in `gfx90a +xnack`, or empty.
pub(crate) fn analyse(target: &str, text: &str) -> Analysis {
    let mut words = target.split_whitespace().map(String::from);
    let command_line = TargetSetting { target: words.next(), features: words.next(), triple: None };
    amdgcn_analysis::analyze(text, &BuildOptions { command_line, ..BuildOptions::default() }, &MemoryFiles::default())
}

/// The diagnostics with one code, of a text that has no error.
pub(crate) fn lints(target: &str, text: &str, code: &str) -> Vec<Diagnostic> {
    let mut diagnostics = analyse(target, text).diagnostics();
    assert!(diagnostics.iter().all(|found| found.severity != Severity::Error), "{text}\n{diagnostics:?}");
    diagnostics.retain(|found| found.code.name == code);
    diagnostics
}

pub(crate) fn fixed(text: &str, diagnostic: &Diagnostic) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    for edit in diagnostic.fixes[0].edits.iter().rev() {
        let span = edit.location.span;
        lines[edit.location.line as usize].replace_range(span.start as usize..span.end as usize, &edit.text);
    }
    lines.join("\n")
}

/// Exactly the lines that end in `; => CODE PART OF THE MESSAGE` get a diagnostic, and a warning's fix removes it.
pub(crate) fn assert_lints(target: &str, text: &str) {
    let found = analyse(target, text).diagnostics();
    let marks = text.lines().zip(0..).filter_map(|(line, number)| Some((number, line.split_once("; => ")?.1)));
    let marks: Vec<(u32, &str)> = marks.collect();
    assert_eq!(found.len(), marks.len(), "{target}\n{text}\n{found:#?}");
    for (diagnostic, (line, mark)) in found.iter().zip(marks) {
        let (code, part) = mark.split_once(' ').unwrap();
        assert_eq!((diagnostic.location.line, diagnostic.code.name), (line, code), "{target}\n{text}");
        assert!(diagnostic.message.contains(part), "{target}\n{text}\n{}", diagnostic.message);
        if diagnostic.severity == Severity::Warning {
            let left = analyse(target, &fixed(text, diagnostic)).diagnostics();
            assert_eq!(left.len(), found.len() - 1, "{target}\n{text}\n{left:#?}");
        }
    }
}
