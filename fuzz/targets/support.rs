//! What the targets that analyse whole files share.

use amdgcn_analysis::{Analysis, Analyzer, Cancellation, Document, MemoryFiles, Options};

pub const SHOWN: usize = 20;

pub fn analyse(analyzer: &mut Analyzer, document: &Document) -> Analysis {
    let part = ".macro part n\n  v_mov_b32 v\\n, base\n.endm\n.set base, 2\npart 1\n";
    let files = MemoryFiles([("part.inc".into(), part.to_owned())].into());
    let options = Options { path: Some("main.s".into()), ..Options::default() };
    analyzer.analyze(document, &options, &files, &Cancellation::default()).expect("nothing cancels it")
}

/// `None` where `.fill` and its kin ask for more than is worth comparing.
pub fn text_section(analysis: &Analysis) -> Option<Vec<u8>> {
    analysis.sections().first().filter(|text| text.size < 1 << 20).map(|_| analysis.section_bytes(0))
}
