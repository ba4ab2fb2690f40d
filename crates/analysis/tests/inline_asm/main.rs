//! Asm statements in C and C++.

mod constraints;
mod errors;
mod operands;
mod queries;
mod targets;
mod waits;

use amdgcn_analysis::{Analysis, Diagnostic, Fix, analyze};
use amdgcn_assembler::{BuildOptions, MemoryFiles, TargetSetting};

/// An empty target is none.
fn options(target: &str) -> BuildOptions {
    let command_line = TargetSetting { target: Some(target.into()), ..TargetSetting::default() };
    BuildOptions { path: Some("/project/src/kernel.hip".into()), command_line, ..BuildOptions::default() }
}

fn analyse(target: &str, text: &str) -> Analysis {
    analyze(text, &options(target), &MemoryFiles::default())
}

fn marked<'a>(text: &'a str, diagnostic: &Diagnostic) -> &'a str {
    diagnostic.location.span.text(text.lines().nth(diagnostic.location.line as usize).unwrap())
}

/// Each diagnostic as its severity, its code and the text that it marks.
fn found(target: &str, text: &str) -> Vec<String> {
    let show = |one: &Diagnostic| format!("{} {} {}", one.severity.name(), one.code.name, marked(text, one));
    analyse(target, text).diagnostics().iter().map(show).collect()
}

#[track_caller]
fn assert_silent(target: &str, texts: &[&str]) {
    for text in texts {
        assert_eq!(analyse(target, text).diagnostics(), [], "{text}");
    }
}

fn applied(text: &str, fix: &Fix) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    for edit in fix.edits.iter().rev() {
        lines[edit.location.line as usize].replace_range(edit.location.span.range(), &edit.text);
    }
    lines.join("\n")
}

/// The text has this one diagnostic, whose first fix gives `mended`, which has none.
#[track_caller]
fn assert_mended(target: &str, text: &str, diagnostic: &str, mended: &str) {
    assert_eq!(found(target, text), [diagnostic], "{text}");
    assert_eq!(applied(text, &analyse(target, text).diagnostics()[0].fixes[0]), mended);
    assert_silent(target, &[mended]);
}
