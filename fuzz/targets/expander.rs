//! Any text is analysed, and every place that a diagnostic names is in its file.
#![no_main]

mod support;

use amdgcn_analysis::{Analyzer, Document};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let analysis = support::analyse(&mut Analyzer::default(), &Document::new(&String::from_utf8_lossy(bytes)));
    for (file, _) in analysis.files() {
        for diagnostic in analysis.report(file, support::SHOWN).diagnostics {
            let edits = diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.location);
            for place in diagnostic.related.iter().map(|note| note.location).chain(edits).chain([diagnostic.location]) {
                let document = &analysis.file(place.file).document;
                let is_there = document.line(place.line).get(place.span.range()).is_some();
                assert!(place.line < document.line_count() && is_there, "{diagnostic:?}");
            }
        }
    }
    analysis.kernels().iter().for_each(|kernel| drop((kernel.summary(), kernel.explanation())));
    support::text_section(&analysis);
});
