//! Sections, alignment and data.

use amdgcn_assembler::ItemKind;

use crate::{check, words};

const NOP: u32 = 0xbf80_0000;

fn bytes(text: &str) -> Vec<u8> {
    check(text).section_bytes(0)
}

#[test]
fn numbers_and_strings() {
    assert_eq!(
        bytes(".byte 1, -1\n.short 0x302\n.ascii \"a\\n\" \"\\101\"\n.asciz \"\\x42\""),
        [1, 255, 2, 3, b'a', b'\n', b'A', b'B', 0]
    );
    assert_eq!(
        words(".quad -2\n.float -1.5\n.double 1\n.octa 0x10000000000000002"),
        [!1, !0, 0xbfc0_0000, 0, 0x3ff0_0000, 2, 0, 1, 0]
    );
    assert_eq!(bytes(".uleb128 300\n.sleb128 -65"), [0xac, 2, 0xbf, 0x7f]);
    check(
        ".byte 256 ; => invalid-directive 8\n.long 1 2 ; => invalid-directive\n.ascii \"\\q\" ; => invalid-directive escapes",
    );
}

#[test]
fn fills_and_moves() {
    assert_eq!(bytes(".fill 2, 2, 0x0102\n.space 1, 9\n.zero 1\n.org 7, 5\n. = . + 1"), [2, 1, 2, 1, 9, 0, 5, 0]);
    check(".long 1\n.org 2 ; => invalid-directive back");
}

#[test]
fn a_size_may_wait_for_later_labels() {
    assert_eq!(bytes(".fill end - start, 2, 7\n.uleb128 end - start\nstart: .dcb.b 2, 1\nend:"), [7, 0, 7, 0, 2, 1, 1]);
    check(".space room ; => undefined-symbol room");
}

#[test]
fn code_is_aligned_with_nops_unless_a_value_is_given() {
    assert_eq!(
        words(".byte 1\n.p2align 3\n.long 2\n.balign 16, 0\n.long 3\n.p2alignl 3, 7\n.long 4\n.p2align 6,,8"),
        [1, NOP, 2, 0, 3, 7, 4]
    );
    check(".balign 3 ; => invalid-directive power");
}

#[test]
fn each_section_has_its_own_counter() {
    let text = ".long 1\n.section .rodata,\"a\",@progbits\n.long 9\n.previous\n.long 2\n.pushsection .data\n.long 9\n.popsection\n.long 3\n.rodata\n.text\n.long 4";
    assert_eq!(words(text), [1, 2, 3, 4]);
    check(".popsection ; => unbalanced-block");
}

#[test]
fn words_in_code_are_decoded_across_lines() {
    let analysis = check(".long 0xbe8000ff\n.long 1000\n.long 0xbf800000\n.data\n.long 0xbf800000");
    let decoded: Vec<_> = analysis
        .items()
        .iter()
        .map(|item| (matches!(item.kind, ItemKind::Decoded(_)), item.origin.line, item.place.offset))
        .collect();
    assert_eq!(decoded, [(true, 0, 0), (true, 2, 8)]);
}

#[test]
fn an_unclosed_block_ends_at_the_first_stranger() {
    let text = ".amdgpu_metadata\n---\n.text\nv_bad";
    let analysis = amdgcn_analysis::analyze(text, &crate::on("gfx900"), &crate::files(&[]));
    let diagnostics = analysis.diagnostics();
    assert!(diagnostics.iter().any(|found| found.location.line == 0 && found.message.contains(".end_amdgpu_metadata")));
    assert!(diagnostics.iter().any(|found| found.location.line == 3));
}

#[test]
fn a_wide_integer_may_be_in_any_base() {
    for digits in ["0x10000000000000001", &format!("0b1{:064}", 1), "02000000000000000000001", "18446744073709551617"] {
        assert_eq!(words(&format!(".octa {digits}")), [1, 0, 1, 0], "{digits}");
    }
}

#[test]
fn equal_words_are_one_instruction_unless_what_follows_belongs_to_them() {
    // `v_mov_b32 v0, LITERAL` and `s_nop 0`, each twice, before enough words for any instruction.
    let analysis = check(
        &[0x7e00_02ff_u32, 100, 0xbf80_0000, 0x7e00_02ff, 200, 0xbf80_0000, 0xbf81_0000, 0, 0, 0, 0]
            .map(|word| format!(".long {word}\n"))
            .concat(),
    );
    let program = analysis.program();
    let ids = Vec::from_iter(program.items().iter().filter_map(|item| item.instruction()).take(4));
    let texts = Vec::from_iter(ids.iter().map(|&id| program.instruction(id).text()));
    assert_eq!(texts, ["v_mov_b32_e32 v0, 0x64", "s_nop 0", "v_mov_b32_e32 v0, 0xc8", "s_nop 0"]);
    assert_eq!(ids[1], ids[3]);
}
