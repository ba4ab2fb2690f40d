//! Files that are not plain LLVM assembly.

use amdgcn_analysis::analyze;
use amdgcn_assembler::{BuildOptions, Dialect};

use crate::{check, files};

fn judge(text: &str) -> (Dialect, Vec<&'static str>) {
    let analysis = analyze(text, &BuildOptions::default(), &files(&[]));
    (analysis.dialect(), analysis.diagnostics().iter().map(|found| found.code.name).collect())
}

#[test]
fn other_architectures_get_no_diagnostics() {
    for text in
        ["main:\n  pushq %rbp\n  movq %rsp, %rbp\n  ret", "f:\n  ldr x0, [x1, #8]\n  ret", "  lui a0, 1\n  auipc a1, 2"]
    {
        assert_eq!(judge(text), (Dialect::Foreign, vec![]));
    }
}

#[test]
fn other_dialects_get_one_note() {
    assert_eq!(judge("var x = 1\nshader main\ntype(CS)\ns_mov_b32 s0, x\nend"), (Dialect::Sp3, vec!["other-dialect"]));
    assert_eq!(
        judge(".amdcl2\n.gpu Fiji\n.kernel k\n.config\n.text\ns_endpgm"),
        (Dialect::Clrx, vec!["other-dialect"])
    );
}

#[test]
fn a_binary_file_gets_one_error() {
    assert_eq!(judge("\x7fELF\x02\x01\x01\0\0\0\0\n\x01\x02"), (Dialect::Foreign, vec!["binary-file"]));
    assert_eq!(judge("\x1f\u{fffd}\x08k\x03\u{fffd}"), (Dialect::Foreign, vec!["binary-file"]));
}

#[test]
fn a_listing_is_read_as_it_is() {
    let analysis = check(
        "\n/tmp/a.co:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n0000000000001000 <main>:\n\ts_nop 0 // 000000001000: BF800000\n\ts_branch main\n\t\t...\n\tv_bad ; => error",
    );
    assert_eq!(analysis.dialect(), Dialect::Listing);
}
