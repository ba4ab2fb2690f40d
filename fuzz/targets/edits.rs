//! After any edits, an analyzer that has seen every version agrees with a new one.
#![no_main]

mod support;

use amdgcn_analysis::{Analyzer, Document, FileId};

const EDITS: usize = 4;

// The input is a source file, so that the seeds serve here too. Its last bytes also choose the edits.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let mut document = Document::new(&text);
    let mut analyzer = Analyzer::default();
    support::analyse(&mut analyzer, &document);
    for edit in bytes.rchunks_exact(3).take(EDITS) {
        let [line, other] = [edit[0], edit[1]].map(|choice| u32::from(choice) % document.line_count());
        let copy = document.line(other).to_owned();
        match edit[2] % 4 {
            0 => document.replace_lines(line..line + 1, [""; 0]),
            1 => document.replace_lines(line..line, [copy]),
            2 => document.replace_lines(line..line + 1, [copy]),
            _ => document.replace_lines(other..other + 1, [String::from_iter(copy.chars().take(edit[0].into()))]),
        }
        let [reused, fresh] = [&mut analyzer, &mut Analyzer::default()].map(|analyzer| {
            let analysis = support::analyse(analyzer, &document);
            (
                analysis.report(FileId::MAIN, support::SHOWN),
                analysis.target_choice().clone(),
                support::text_section(&analysis),
            )
        });
        assert_eq!(reused, fresh, "{:#?}", document.lines().collect::<Vec<_>>());
    }
});
