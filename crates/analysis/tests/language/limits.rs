//! Each limit gives one error, and the rest of the file is still checked.

use amdgcn_analysis::{Analyzer, analyze};
use amdgcn_assembler::{Cancellation, Cancelled, Document, FileId};

use crate::{check, check_with, files, on};

#[track_caller]
fn refuses(text: &str) {
    check(&format!("{text}\n.macro later\nv_bad\n.endm\nlater ; => error v_bad"));
}

#[test]
fn nesting() {
    refuses(".macro again\nagain\nagain\n.endm\nagain ; => limit-exceeded again deep");
    let files = files(&[("/kernels/self.inc", ".include \"self.inc\"\n.include \"self.inc\"")]);
    check_with(".include \"self.inc\" ; => limit-exceeded deep\nv_mov_b32 v[0:1], 0 ; => error", &on("gfx900"), &files);
}

#[test]
fn expanded_lines() {
    refuses(".rept 1 << 40 ; => limit-exceeded lines\ns_nop 0\n.endr");
    refuses(".rept 30000 ; => limit-exceeded lines\n.rept 30000\n\n.endr\n.endr");
}

#[test]
fn two_million_lines_are_within_the_limit() {
    assert_eq!(check(".rept 2000000\ns_nop 0\n.endr").items().len(), 2_000_000);
}

#[test]
fn text_that_multiplies() {
    refuses(".macro grow a\ngrow \\a\\a\\a\\a\n.endm\ngrow x ; => limit-exceeded MiB");
}

#[test]
fn expression_depth() {
    refuses(&format!(".long {}1 ; => invalid-expression nested", "(".repeat(200_000)));
    refuses(&format!(".long {}1 ; => invalid-expression nested", "-~".repeat(100_000)));
}

#[test]
fn chains_of_symbols_have_no_limit() {
    let chain: String = (0..20_000).map(|link| format!("x{link} = x{} + x{0} - x{0} + 1\n", link + 1)).collect();
    assert_eq!(crate::words(&format!("{chain}x20000 = 0\n.long x0")), [20_000]);
    refuses("a = b\nb = a ; => invalid-expression `b` itself\n.if a\n.endif");
}

#[test]
fn fills_are_counted_and_not_allocated() {
    assert_eq!(check(".fill 1 << 27, 4, 1\n.space 1 << 28").sections()[0].size, 3 << 28);
    refuses(".fill 1 << 60, 8, 0 ; => limit-exceeded section");
}

#[test]
fn a_report_can_be_capped_with_errors_first() {
    let text = format!(".warning \"first\"\n{}", ".if 1\n".repeat(100_000));
    let report = analyze(&text, &on("gfx900"), &files(&[])).report(FileId::MAIN, 10);
    assert_eq!(report.omitted, 99_991);
    assert!(report.diagnostics.iter().all(|found| found.code.name == "unbalanced-block"));
}

#[test]
fn a_cancelled_analysis_stops() {
    let cancellation = Cancellation::default();
    cancellation.cancel();
    let document = Document::new(".rept 1000\ns_nop 0\n.endr");
    assert_eq!(
        Analyzer::default().analyze(&document, &on("gfx900"), &files(&[]), &cancellation).err(),
        Some(Cancelled)
    );
}
