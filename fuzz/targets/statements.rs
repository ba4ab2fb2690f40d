//! Any C++ is searched for asm statements, every place is in the file, and a query anywhere is answered.
#![no_main]

mod support;

use amdgcn_analysis::analyze;
use amdgcn_assembler::{BuildOptions, FileId, MemoryFiles};
use amdgcn_ide::{Point, View};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = BuildOptions { path: Some("main.hip".into()), ..BuildOptions::default() };
    let analysis = analyze(&String::from_utf8_lossy(bytes), &options, &MemoryFiles::default());
    support::check_places(&analysis, FileId::MAIN);
    let (view, document) = (View::new(&analysis, FileId::MAIN), &analysis.file(FileId::MAIN).document);
    view.colours(0..document.line_count());
    let line = bytes.len() as u32 % document.line_count();
    for (column, _) in document.line(line).char_indices().step_by(7).take(12) {
        let point = Point { line, column: column as u32 };
        drop((view.hover(point), view.complete(point), view.signature_help(point), view.definition(point)));
    }
});
