//! What the targets that analyse whole files share.
#![allow(dead_code, reason = "each target uses a part")]

#[path = "../../crates/analysis/tests/language/grammar.rs"]
pub mod grammar;

use amdgcn_analysis::{Analysis, Analyzer};
use amdgcn_assembler::{BuildOptions, Cancellation, Document, FileId, MemoryFiles, TargetSetting};

pub const SHOWN: usize = 20;

/// The fuzzer's bytes, read as choices in the grammar. A mutation then changes a statement, and rarely breaks its syntax.
pub struct Choices<'a>(pub &'a [u8]);

impl Choices<'_> {
    /// Below `count`, and 0 once the bytes are used up.
    pub fn next(&mut self, count: usize) -> usize {
        self.0.split_off_first().map_or(0, |&byte| usize::from(byte) % count)
    }

    /// Draws `pattern` up to `most` times, while bytes are left.
    pub fn lines(&mut self, pattern: &str, most: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for _ in 0..most {
            if !self.0.is_empty() {
                lines.extend(grammar::draw(pattern, &mut |count| self.next(count)));
            }
        }
        lines
    }

    /// Mostly with a target, since inferring one takes many passes.
    pub fn options(&mut self) -> BuildOptions {
        let target = ["gfx942", "gfx1010", "gfx1100"].into_iter().cycle().take(15).nth(self.next(16));
        let command_line = TargetSetting { target: target.map(String::from), ..TargetSetting::default() };
        BuildOptions {
            path: Some("main.s".into()),
            command_line,
            skip_lints: self.next(4) > 0,
            ..BuildOptions::default()
        }
    }
}

pub fn analyse(analyzer: &mut Analyzer, document: &Document, options: &BuildOptions) -> Analysis {
    let part = ".macro .part n=0\n  v_mov_b32 v\\n, base\n.endm\n.set base, 2\n.part 1\n";
    let files = MemoryFiles([("part.inc".into(), part.to_owned())].into());
    analyzer.analyze(document, options, &files, &Cancellation::default()).expect("nothing cancels it")
}

/// Panics unless every place that a diagnostic names is in its file.
pub fn check_places(analysis: &Analysis, file: FileId) {
    for diagnostic in analysis.report(file, SHOWN).diagnostics {
        let edits = diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.location);
        for place in diagnostic.related.iter().map(|note| note.location).chain(edits).chain([diagnostic.location]) {
            let document = &analysis.file(place.file).document;
            let is_there = document.line(place.line).get(place.span.range()).is_some();
            assert!(place.line < document.line_count() && is_there, "{diagnostic:?}");
        }
    }
}

/// `None` where `.fill` and its kin ask for more than is worth comparing.
pub fn text_section(analysis: &Analysis) -> Option<Vec<u8>> {
    analysis.sections().first().filter(|text| text.size < 1 << 20).map(|_| analysis.section_bytes(0))
}
