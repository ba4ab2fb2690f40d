use crate::{analyse, assert_mended, assert_silent, found};

#[test]
fn a_missing_wait_inside_is_a_warning_in_the_statements_own_words() {
    let text = "asm(\"ds_read_b32 %0, %1\\n\"\n    \"v_not_b32 %0, %0\" : \"=v\"(a) : \"v\"(p) : \"memory\");";
    let mended = text.replace("\"v_not", "\"s_waitcnt lgkmcnt(0)\\n\"\n    \"v_not");
    assert_mended("gfx942", text, "warning missing-wait %0", &mended);
    assert!(analyse("gfx942", text).diagnostics()[0].message.starts_with("`%0` is read while `ds_read_b32`"));
}

#[test]
fn a_load_in_flight_at_the_end_is_a_hint() {
    let text = r#"asm("ds_read_b128 %0, %1 offset:%2" : "=v"(a) : "v"(p), "n"(N) : "memory");"#;
    let mended = text.replace("%2", r"%2\ns_waitcnt lgkmcnt(0)");
    assert_mended("gfx942", text, "hint missing-wait ds_read_b128 %0, %1 offset:%2", &mended);
}

#[test]
fn a_hazard_is_a_warning_inside_and_a_hint_at_an_edge() {
    let inside = r#"asm("v_mov_b32 %0, 1\nv_mov_b32 %0, %0 row_mirror" : "=v"(a));"#;
    assert_mended("gfx900", inside, "warning hazard %0", &inside.replace(r"\n", r"\ns_nop 1\n"));
    let start = r#"asm("v_mov_b32 %0, %1 row_mirror" : "=v"(a) : "v"(b));"#;
    assert_mended("gfx900", start, "hint hazard %1", &start.replace("v_mov", r"s_nop 1\nv_mov"));
    let end = r#"asm("v_mfma_f32_4x4x1_16b_f32 %0, v0, v1, 0" : "=v"(a));"#;
    assert_mended("gfx942", end, "hint hazard %0", &end.replace(", 0", r", 0\ns_nop 3"));
}

#[test]
fn what_the_compiler_pads_or_only_some_processors_need_is_silent() {
    assert_silent("gfx942", &[r#"asm("v_exp_f32 %0, %1" : "=v"(a) : "v"(b));"#]);
    let text = r#"asm("v_mov_b32 %0, 1\nv_mov_b32 %0, %0 row_mirror" : "=v"(a));"#;
    assert_silent("", &[text]);
    assert_eq!(found("", &text.replace("row_mirror", "wave_shl:1")), ["warning hazard %0"]);
}
