use crate::{analyse, assert_mended, assert_silent, found};

#[test]
fn an_output_written_before_an_input_is_read_needs_an_ampersand() {
    let text = r#"asm("v_not_b32 %0, %1\nv_and_b32 %0, %0, %2" : "=v"(a) : "v"(b), "v"(c));"#;
    assert_mended("gfx1100", text, r#"warning asm-constraint "=v""#, &text.replace("=v", "=&v"));
    let looped = r#"asm("1: v_not_b32 %0, %1\ns_cbranch_vccnz 1b" : "=v"(a) : "v"(b));"#;
    assert_eq!(found("gfx1100", looped), [r#"warning asm-constraint "=v""#]);
    assert_silent(
        "gfx1100",
        &[
            &text.replace("=v", "+v"),
            &text.replace(r#""v"(c)"#, r#""s"(c)"#),
            r#"asm("s_cbranch_vccz 1f\nv_not_b32 %0, %1\ns_branch 2f\n1: v_not_b32 %0, %2\n2:" : "=v"(a) : "v"(b), "v"(c));"#,
        ],
    );
}

#[test]
fn a_written_input_becomes_an_output() {
    let text = r#"void f(int c) { asm("v_not_b32 %2, %1\nv_not_b32 %0, %2" : "=v"(a) : "v"(b), "v"(c));"#;
    let mended = r#"void f(int c) { asm("v_not_b32 %1, %2\nv_not_b32 %0, %1" : "=v"(a), "+v"(c) : "v"(b));"#;
    assert_mended("gfx1100", text, "warning asm-constraint %2", mended);
    assert_silent("gfx1100", &[r#"asm("v_not_b32 %1, %1" : "=v"(a) : "0"(b));"#]);
}

#[test]
fn changed_registers_become_clobbers() {
    for (code, marked, clobbers) in [
        ("s_cmp_eq_u32 s0, 1", "s_cmp_eq_u32 s0, 1", r#""scc""#),
        ("v_cmp_eq_u32 vcc, 0, v0", "vcc", r#""vcc""#),
        ("s_mov_b32 m0, 0", "m0", r#""m0""#),
        ("s_mov_b64 exec, 0", "exec", r#""exec""#),
        (r"s_mov_b64 s[4:5], 0\nv_mov_b32 v7, 0", "s[4:5]", r#""s4", "s5", "v7""#),
    ] {
        let (text, mended) = (format!("asm(\"{code}\");"), format!("asm(\"{code}\" ::: {clobbers});"));
        assert_mended("gfx900", &text, &format!("warning asm-constraint {marked}"), &mended);
    }
    let x86_habit = analyse("gfx900", r#"asm("s_cmp_eq_u32 s0, 1" ::: "cc");"#).diagnostics();
    assert!(x86_habit[0].message.ends_with("`\"cc\"` does not stand for it"));
}

#[test]
fn what_is_restored_or_otherwise_declared_is_silent() {
    assert_silent(
        "gfx900",
        &[
            r#"asm("s_mov_b32 %0, m0\ns_mov_b32 m0, 4\ns_nop 0\ns_sendmsg 1\ns_mov_b32 m0, %0" : "=&s"(old));"#,
            r#"asm("v_cmpx_le_u32 exec, 1, v0\nv_mov_b32 %0, 0\ns_mov_b64 exec, %1" : "+v"(a) : "s"(saved));"#,
            r#"asm("v_mov_b32 v5, 0" : "={v5}"(a));"#,
            r#"register int a asm("v5"); asm("v_mov_b32 v5, 0");"#,
            r#"asm("s_cmp_eq_u32 s0, 1" ::: CLOBBERS);"#,
            r#"asm("v_cmp_eq_u32_e32 0, v0" ::: "vcc_lo");"#,
            r#"asm(".text\nwhole: s_barrier\nv_mov_b32 v0, 0\ns_endpgm");"#,
        ],
    );
}

#[test]
fn an_operand_that_does_not_exist_is_an_error() {
    let text = r#"asm("v_not_b32 %0, %2" : "=v"(a) : "v"(b));"#;
    assert_mended("gfx1100", text, "error asm-constraint %2", &text.replace("%2", "%1"));
    assert_eq!(found("gfx1100", r#"asm("s_nop %[n]" :: [m] "n"(1));"#), ["error asm-constraint %[n]"]);
}

#[test]
fn a_barrier_or_a_wait_wants_the_memory_clobber() {
    for code in ["s_barrier", "s_waitcnt vmcnt(0)"] {
        let (text, mended) = (format!("asm(\"{code}\" ::);"), format!("asm(\"{code}\" ::: \"memory\");"));
        assert_mended("gfx942", &text, &format!("hint asm-constraint {code}"), &mended);
    }
    assert_eq!(
        found("gfx942", r#"asm("s_waitcnt vmcnt(%0)" :: "n"(N));"#),
        ["hint asm-constraint s_waitcnt vmcnt(%0)"]
    );
    assert_silent("gfx1100", &[r#"asm("s_waitcnt_depctr 0xfffe");"#]);
}
