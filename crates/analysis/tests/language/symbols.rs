//! Expressions, symbols, labels and conditions.

use amdgcn_assembler::{BuildOptions, MemoryFiles};

use crate::{check, check_with, on, text_words, words};

const NOP: u32 = 0xbf80_0000;
const MOVE_LITERAL: u32 = 0xbe80_00ff;

#[test]
fn operators_have_llvm_mcs_precedence() {
    assert_eq!(
        words(".long 1 + 2 | 4, 2 * 3 << 1, 1 < 2, 1 && 2 || 0, -8 >> 60, 7 % 4, 'a', 010, ~0 & 0b11"),
        [7, 12, !0, 1, 15, 3, 97, 8, 3]
    );
}

#[test]
fn functions_depend_on_the_target() {
    let text = ".long max(1, 5, 3), or(1, 4), alignto(9, 4), totalnumvgprs(2, 5), extrasgprs(1, 0, 0), occupancy(10, 4, 256, 8, 10, 90, 28)";
    assert_eq!(words(text), [5, 5, 12, 5, 2, 8]);
    assert_eq!(text_words(&check_with(text, &on("gfx942"), &MemoryFiles::default())), [5, 5, 12, 10, 6, 8]);
    check(".long alignto(1) ; => invalid-expression arguments");
}

#[test]
fn a_symbol_has_its_latest_value_or_else_its_first() {
    assert_eq!(words(".long x\nx = 1\n.long x\n.set x, x + 1\n.long x\n.equ x, 7\n.long x"), [1, 1, 2, 7]);
    assert_eq!(words("a = b + 1\nb = c * 2\nc = 3\n.if a == 7\n.long a\n.endif"), [7]);
}

#[test]
fn an_instruction_leaves_room_for_what_it_does_not_know_yet() {
    assert_eq!(words("s_mov_b32 s0, x\nx = 1\ns_mov_b32 s0, x"), [MOVE_LITERAL, 0, 0xbe80_0081]);
    assert_eq!(
        words("a: s_nop 0\nb: s_mov_b32 s0, b - a\ns_mov_b32 s0, (c - a) >> 2\nc:"),
        [NOP, MOVE_LITERAL, 4, MOVE_LITERAL, 5]
    );
}

#[test]
fn a_function_of_a_later_symbol_is_filled_in() {
    assert_eq!(words("s_mov_b32 s0, or(1, x)\nx = 2"), [MOVE_LITERAL, 3]);
}

#[test]
fn a_label_in_a_literal_is_relative_unless_it_is_relocated() {
    let text = "a: s_mov_b32 s0, a\ns_mov_b32 s0, a@rel32@lo+4\n.globl g\ng: s_mov_b32 s0, g";
    assert_eq!(words(text), [MOVE_LITERAL, -4i32 as u32, MOVE_LITERAL, 0, MOVE_LITERAL, 0]);
    check(".long a@rel33 ; => invalid-expression specifier");
}

#[test]
fn a_relocated_symbol_may_have_a_register_s_name() {
    let text = "s_mov_b32 s0, v0@rel32@lo+4\ns_mov_b32 s0, vcc@rel32@hi+12";
    assert_eq!(words(text), [MOVE_LITERAL, 0, MOVE_LITERAL, 0]);
}

#[test]
fn branches_reach_named_and_numeric_labels() {
    assert_eq!(
        words("1: s_branch 1f\ntop: s_branch 1b\n1: s_branch 1b\ns_branch top"),
        [0xbf82_0001, 0xbf82_fffe, 0xbf82_ffff, 0xbf82_fffd]
    );
    check("s_branch 2b ; => undefined-label before\n2: s_branch 2f ; => undefined-label after");
    check("loop_top:\ns_branch loop_tpo ; => undefined-label `loop_top`\n.long .Lgone ; => undefined-label .Lgone");
}

#[test]
fn a_branch_has_a_range() {
    check("s_branch far\n.fill 32767, 4, 0\nfar:");
    check("s_branch far ; => branch-range 32768\n.fill 32768, 4, 0\nfar:");
}

#[test]
fn a_branch_that_gfx10_1_would_mistake_is_padded() {
    let text = "s_branch end\n.rept 63\ns_nop 1\n.endr\nend:";
    let start = |target: &str| text_words(&check_with(text, &on(target), &MemoryFiles::default()))[..2].to_vec();
    assert_eq!((start("gfx1010"), start("gfx1030")), (vec![0xbf82_0040, NOP], vec![0xbf82_003f, NOP + 1]));
}

#[test]
fn a_branch_to_another_section_is_left_to_the_linker() {
    assert_eq!(words("s_branch cold\n.section .text.cold\ncold:"), [0xbf82_ffff]);
}

#[test]
fn a_label_is_defined_once() {
    check(
        "top:\ntop: ; => redefinition top\ntop = 1 ; => redefinition label\nx = 1\n.equiv x, 2 ; => redefinition x\n.equiv y, 1\n.set y, 2 ; => redefinition y",
    );
}

#[test]
fn every_form_of_condition() {
    let true_ones = [
        ".if 2",
        ".ifne 2",
        ".ifeq 0",
        ".ifge 0",
        ".ifgt 1",
        ".ifle 0",
        ".iflt -1",
        ".ifdef x",
        ".ifndef y",
        ".ifnotdef y",
        ".ifb",
        ".ifnb a",
        ".ifc a b, a b",
        ".ifnc a,b",
        r#".ifeqs "a", "a""#,
        r#".ifnes "a", "b""#,
        ".IF 1",
    ];
    let false_ones = [
        ".if 0",
        ".ifeq 1",
        ".ifge -1",
        ".ifgt 0",
        ".ifle 1",
        ".iflt 0",
        ".ifdef y",
        ".ifndef x",
        ".ifb a",
        ".ifc a,b",
    ];
    for (tests, expected) in [(&true_ones[..], 1), (&false_ones[..], 2)] {
        for test in tests {
            assert_eq!(
                words(&format!("x = 1\n{test}\n.long 1\n.elseif 1\n.long 2\n.else\n.long 3\n.endif")),
                [expected],
                "{test}"
            );
        }
    }
}

#[test]
fn an_inactive_branch_may_hold_anything() {
    check(".if 0\n  this is not code ((\n  .if undefined\n  .else\n  v_bad\n  .endif\n.endif");
}

#[test]
fn conditions_must_balance() {
    check(
        ".endif ; => unbalanced-block\n.if 1\n.else\n.else ; => unbalanced-block\n.endif\n.if 1 ; => unbalanced-block .endif",
    );
    check("s_branch end\n.if 0 ; => unbalanced-block\nend:");
}

#[test]
fn the_location_counter_serves_repeats_and_conditions() {
    assert_eq!(
        words(
            "entry: s_mov_b32 s0, 1000\n.rept (16 - (. - entry)) / 4\ns_nop 0\n.endr\n.if . - entry != 16\n.err\n.endif"
        )
        .len(),
        4
    );
}

#[test]
fn a_distance_across_an_error_is_unknown() {
    check("entry:\nv_nothing ; => error\n.if . - entry != 8\n.error \"cascade\"\n.endif");
}

#[test]
fn instructions_raise_the_predefined_counts() {
    let text = "v_mov_b32 v7, s2\n.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr, .amdgcn.gfx_generation_number\n\
                .set .amdgcn.next_free_vgpr, 0\nv_mov_b32 v1, 0\n.long .amdgcn.next_free_vgpr";
    assert_eq!(words(text), [0x7e0e_0202, 8, 3, 9, 0x7e02_0280, 2]);
}

#[test]
fn a_symbol_from_the_build_gives_one_warning() {
    check(
        ".if tile > 2 ; => undefined-symbol tile -D\nv_bad\n.else\nv_worse\n.endif\nv_mov_b32 v[tile], 0\nv_mov_b32 v[0:1], 0 ; => error",
    );
    check("base = first + 1\nv_mov_b32 v[base], 0 ; => undefined-symbol first\nv_mov_b32 v[base + 1], 0");
    check(".text\nv_mad_u32_u24 v0, v1, stride, v2 ; => undefined-symbol stride");
    check("count = count + 1 ; => undefined-symbol count\n.rept count\n.endr");
    let options = BuildOptions { defines: vec![("tile".into(), 256)], ..on("gfx900") };
    check_with("v_mov_b32 v[tile], 0 ; => error 256", &options, &MemoryFiles::default());
}

#[test]
fn a_symbol_needed_before_its_definition_is_an_error() {
    check("v_mov_b32 v[late], 0 ; => invalid-expression late further\nlate = 1");
}

#[test]
fn a_freed_name_is_an_error_only_if_it_is_used() {
    check(".set tmp, 4\n.set tmp, UNDEF\n.set other, UNDEF\nv_mov_b32 v[tmp], 0 ; => invalid-expression tmp UNDEF");
}

#[test]
fn what_an_undecided_branch_defines_is_unknown() {
    check(
        ".if mode ; => undefined-symbol mode\n  reg = 300\n  .macro step\n  made = 1\n  .endm\nhere:\n.else\n  reg = 1\n  .macro step\n  made = 2\n  .endm\nhere:\n.endif\n\
         step\nv_mov_b32 v[reg + made], 0\ns_branch here\ns_branch nowhere ; => undefined-label",
    );
}

#[test]
fn an_error_for_want_of_a_symbol_is_a_warning() {
    check(
        ".ifndef SIZE\n.error \"give a size\" ; => undefined-symbol SIZE\n.end\n.endif\n.if SIZE\n.endif\nv_bad ; => error",
    );
    check(
        ".ifndef GUARD\nGUARD = 1\n.error \"real\" ; => user-error real\n.endif\n.warning \"mind\" ; => user-warning mind",
    );
}

#[test]
fn nothing_after_end_is_read() {
    check("s_nop 0\n.end\nv_bad");
}

#[test]
fn a_block_comment_does_not_end_a_statement() {
    assert_eq!(words("s_nop /* one\ntwo\n*/ 3\ns_nop 0 /* tail\n*/\n# hash\n// slashes"), [NOP + 3, NOP]);
    check("s_branch end\ns_nop 0 /* open ; => unbalanced-block\nend:");
}

#[test]
fn a_comment_or_a_setting_silences_a_code() {
    check(
        ".warning \"a\" ; amdgcn-ls: allow(hazard, user-warning)\n.macro m\n.warning \"b\"\n.endm\nm // amdgcn-ls: allow(user-warning)\nm ; => user-warning",
    );
    let severities =
        vec![("user-warning".into(), Some(amdgcn_assembler::Severity::Error)), ("user-error".into(), None)];
    check_with(
        ".warning \"a\" ; => error\n.err",
        &BuildOptions { severities, ..on("gfx900") },
        &MemoryFiles::default(),
    );
}

#[test]
fn common_symbols_are_aligned_by_an_exponent_and_lds_by_bytes() {
    check(".comm a, 16, 3\n.lcomm b, 4, 4 ; => invalid-directive\n.amdgpu_lds c, 16, 3 ; => invalid-directive power");
}

#[test]
fn a_negative_constant_may_be_written_in_32_bits() {
    check("s_sleep 0xffff8000\ns_sleep 0xfffe8000 ; => value-truncated");
}

#[test]
fn an_lds_symbol_may_fill_what_a_workgroup_s_waves_share() {
    for (target, bytes) in [("gfx900", 64 << 10), ("gfx950", 160 << 10), ("gfx1100", 128 << 10), ("gfx1250", 320 << 10)]
    {
        let text = format!(".amdgpu_lds a, {bytes}\n.amdgpu_lds b, {bytes} + 1 ; => invalid-directive");
        check_with(&text, &on(target), &MemoryFiles::default());
    }
}

#[test]
fn a_misspelt_keyword_is_no_symbol_of_the_build() {
    let text = ".text\nglobal_load_b32 v0, v0, s[0:1] scope:SCOPE_SYSTEM ; => invalid-value SCOPE_SYS\n\
                v_mov_b32 v0, v1 row_shl:SHIFT ; => undefined-symbol\n\
                s_delay_alu instid0(VALU_DEP_9) ; => error\n\
                s_getreg_b32 s0, hwreg(WHICH) ; => undefined-symbol";
    crate::check_with(text, &crate::on("gfx1200"), &amdgcn_assembler::MemoryFiles::default());
}
