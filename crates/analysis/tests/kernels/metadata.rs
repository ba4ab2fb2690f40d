use super::*;

const INVALID: &str = "invalid-metadata";

#[track_caller]
fn changed(old: &str, new: &str) -> String {
    assert!(METADATA.contains(old));
    METADATA.replacen(old, new, 1)
}

#[test]
fn takes_what_llvm_mc_takes() {
    for (old, new) in [
        (": 16", ": \"0x10\" ; quotes do not make it text"),
        (": 16", ":\t16 # a YAML comment"),
        (": k\n", ": !str 12\n"),
        (": k\n", ": 'a[' // not a list\n"),
        (": k\n", ": k\n    .anything_else: [it's, free]\n"),
        ("[1, 2]", "[1,\n2\n]"),
        (".offset: 0,", "\n.offset: 0,\n"),
        ("      - { .name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .is_const: false }\n", ""),
        ("---\n", ""),
        ("---\n", "---\n---\n"),
    ] {
        assert_clean("gfx900", &changed(old, new));
    }
}

#[test]
fn marks_the_value_at_fault() {
    assert_only("gfx900", &changed(": 16", ": 8+8"), INVALID, "8+8", "not evaluated");
    assert_only("gfx900", &changed(": 16", ":"), INVALID, ".kernarg_segment_align", "found nothing");
    assert_only("gfx900", &changed("false", "no"), INVALID, "no", "`true` or `false`");
    assert_only("gfx900", &changed("[1, 2]", "[1]"), INVALID, "[", "a list of 2");
    assert_only("gfx900", &changed("[1, 2]", "[1, 2"), INVALID, "[", "never closed");
    assert_only("gfx900", &changed("    .sgpr_count: 10\n", ""), INVALID, ".name", "lacks `.sgpr_count`");
    assert_only("gfx900", &changed(".size: 8", ".size: 8, .size: 8"), INVALID, ".size", "twice");
    assert_only("gfx900", &changed("out, .offset: 0", "\"größe\", .offset: x"), INVALID, "x", "whole number");
    assert_only("gfx900", ".amdgpu_metadata\n.end_amdgpu_metadata", INVALID, ".amdgpu_metadata", "empty");
    assert_only("gfx900", &METADATA.replace("    ", "\t"), INVALID, ".symbol: k.kd", "tab");
    assert_eq!(diagnostics("gfx900", &changed("    .symbol", "   .symbol"))[0].location.line, 5);
}

#[test]
fn fixes_slips() {
    assert_fixable("gfx900", &changed("global_buffer", "global_bufer"), INVALID, "global_bufer", "`global_buffer`");
    assert_fixable("gfx900", &changed(".vgpr_count", ".vgpr_cuont"), INVALID, ".vgpr_cuont", "lacks `.vgpr_count`");
    assert_fixable("gfx900", &changed(".size: 8", ".size:8"), INVALID, ".size:8", "space after the colon");
    assert_fixable("gfx900", &changed("out,", "inf,"), INVALID, "inf", "text");
}

#[test]
fn is_checked_after_substitution_in_a_macro() {
    let body = changed(": 12", ": \\count");
    let text = |call: &str| format!(".altmacro\n.macro describe count\n{body}.endm\n.set used, 6\n{call}\n");
    assert_clean("gfx900", &text("describe %used * 2"));
    assert_only("gfx900", &text("describe used"), INVALID, "describe used", "found `used`");
    assert_only("gfx900", &text("describe %FROM_BUILD"), "undefined-symbol", "FROM_BUILD", "-D");
}

#[test]
fn aliases_are_refused_unexpanded() {
    let levels: String = (1..64).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    assert_only("gfx900", &changed("---\n", &format!("a0: &a0 x\n{levels}")), INVALID, "*a0", "aliases");
}

#[test]
fn deep_nesting_needs_no_stack() {
    assert_clean("gfx900", &changed("---\n", &format!("deep:\n{}x\n", "- ".repeat(50_000))));
    let brackets = format!("deep: {}{}\n", "[".repeat(100_000), "]".repeat(100_000));
    assert_eq!(diagnostics("gfx900", &changed("---\n", &brackets))[0].code.name, INVALID);
}

#[test]
fn pal_registers_are_keyed_by_number() {
    let text = |key: &str| {
        format!(".amdgpu_pal_metadata\namdpal.pipelines:\n  - .registers:\n      {key}: 1\n.end_amdgpu_pal_metadata\n")
    };
    assert_clean("gfx900", &text("0x2e12 (COMPUTE_PGM_RSRC1)"));
    assert_only("gfx900", &text("RSRC1"), INVALID, "RSRC1", "number");
}
