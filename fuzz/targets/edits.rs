//! After any edits, a run from a checkpoint, and an analyzer that has seen every version, agree with a new analyzer.
#![no_main]

#[path = "../../crates/analysis/tests/language/agreement.rs"]
mod agreement;
mod support;

use amdgcn_analysis::{Analysis, Analyzer};
use amdgcn_assembler::{Document, FileId};
use support::{Choices, grammar};

const EDITS: usize = 3;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (edits, program) = bytes.split_at(bytes.len().min(12 * EDITS));
    let (mut edits, mut program) = (Choices(edits), Choices(program));
    let options = program.options();
    let mut document = Document::new(&program.lines("{statement}", 16).join("\n"));
    let mut analyzer = Analyzer::default();
    let mut previous = support::analyse(&mut analyzer, &document, &options);
    for _ in 0..EDITS {
        let (replaced, lines) = grammar::edit(&Vec::from_iter(document.lines()), &mut |count| edits.next(count));
        document.replace_lines(replaced, lines);
        let [reused, fresh] =
            [&mut analyzer, &mut Analyzer::default()].map(|analyzer| support::analyse(analyzer, &document, &options));
        let summary = |analysis: &Analysis| {
            let report = analysis.report(FileId::MAIN, support::SHOWN);
            (report, analysis.target_choice().clone(), support::text_section(analysis))
        };
        assert_eq!(summary(&reused), summary(&fresh), "{:#?}", Vec::from_iter(document.lines()));
        agreement::recheck_agrees(&previous, &fresh);
        previous = reused;
    }
});
