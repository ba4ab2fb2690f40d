//! Any text is analysed, and every place that a diagnostic names is in its file.
#![no_main]

mod support;

use amdgcn_analysis::Analyzer;
use amdgcn_assembler::Document;
use support::Choices;

// Text is taken as it is, so that source files serve as seeds. Other bytes draw a program from the grammar.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = Choices(bytes);
    let options = choices.options();
    let text = str::from_utf8(bytes).map_or_else(|_| choices.lines("{statement}", 40).join("\n"), String::from);
    let analysis = support::analyse(&mut Analyzer::default(), &Document::new(&text), &options);
    analysis.files().for_each(|(file, _)| support::check_places(&analysis, file));
    analysis.kernels().iter().for_each(|kernel| drop((kernel.summary(), kernel.explanation())));
    support::text_section(&analysis);
});
