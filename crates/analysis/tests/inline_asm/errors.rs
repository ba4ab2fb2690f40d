use amdgcn_analysis::analyze;
use amdgcn_assembler::{BuildOptions, Dialect, MemoryFiles};

use crate::{analyse, assert_mended, assert_silent, found, options};

#[test]
fn other_architectures_strings_and_comments_are_left_alone() {
    let text = r#"
        // asm("v_addd_f32");
        const char *help = "asm(\"s_nopp\")";
        void s_nop(int) asm("buffer_init");
        int v_add_f32 = 0;
        void host() { asm volatile("vaddps %%ymm0, %%ymm1, %%ymm2; lock; addl %1, %0" : "+m"(a) : "r"(b)); }
        void cuda() { asm("{ .reg .pred p; ld.global.f32 %0, [%7]; }" : "=f"(x) : "l"(p)); asm("" : "+v"(x)); }"#;
    assert_silent("gfx942", &[text]);
    assert!(analyse("gfx942", text).inline_asm().is_none());
}

#[test]
fn operands_fit_any_width_and_value() {
    assert_silent(
        "gfx942",
        &[
            r#"asm("v_lshl_add_u64 %0, %1, %2, %3" : "=v"(a) : "v"(b), "n"(SHIFT), "v"(c));"#,
            r#"asm("v_pk_mov_b32 v[%0:%1], v[%2:%2+1], v[%c2:%3]" :: "n"(N), "n"(N + 1), "i"(M), "i"(M + 1));"#,
            r#"asm("v_accvgpr_write_b32 a%0, %[from]" :: "n"(N), [from] "v"(x));"#,
            r#"asm("again%=: s_sleep 7 %% 4\n\ts_cbranch_vccnz again%=" ::);"#,
            r#"asm("v_fmac_f32 %0, %2, %1" : "=v"(a) : "v"(b), "r"(c), "0"(a));"#,
            r#"asm("v_add_" TYPE " %0, %1, " SOURCE(2) "\n v_mov_b32 %9, 0" : OUTPUTS);"#,
            r#"asm(".macro twice\ns_nop 0\n.endm\nend: s_nop 0"); asm("twice\ns_branch end");"#,
        ],
    );
}

#[test]
fn an_error_is_marked_inside_its_string() {
    for (text, expected) in [
        (r#"asm("s_nop 0\n\tv_mov_b32 %0, %1 gcl" : "=v"(a) : "v"(b));"#, "error unknown-modifier gcl"),
        ("asm(R\"x(\n  s_nop 0\n  s_nopp 0\n)x\");", "error unknown-instruction s_nopp"),
        ("asm(\"s_nop 0 \\n\\\n  /* é */ s_nopp 0\");", "error unknown-instruction s_nopp"),
        (r#"asm("s_mov_b32 %0, %[from]" : "=s"(a) : [from] "v"(b));"#, "error operand-kind %[from]"),
        (r#"asm("s_waitcnt vmcnt(%0)" :: "n"(8 * 8) : "memory");"#, "error value-out-of-range %0"),
        (r#"asm("v_addd_f32 " REST);"#, "error unknown-instruction v_addd_f32"),
        (r#"asm("s_branch nowhere");"#, "error undefined-label nowhere"),
    ] {
        assert_eq!(found("gfx942", text), [expected], "{text}");
    }
    let two_scalars = r#"asm("v_add_f32 %0, %1, %2" : "=v"(a) : "s"(b), "s"(c));"#;
    let diagnostics = analyse("gfx942", two_scalars).diagnostics();
    assert!(
        matches!(&diagnostics[..], [one] if one.code.name == "constant-bus" && one.message.contains("`%2`")),
        "{diagnostics:?}"
    );
    assert_silent("gfx942", &[&two_scalars.replace("(c)", "(b)")]);
    assert_silent("", &[two_scalars]);
}

#[test]
fn a_fault_in_a_macro_is_reported_once_and_one_in_an_argument_at_the_argument() {
    let body = "#define NOP(n) asm(\"s_nopp \" #n)\nNOP(1); NOP(2);";
    assert_mended("gfx942", body, "error unknown-instruction s_nopp", &body.replace("s_nopp", "s_nop"));
    let argument = "#define RUN(op) asm(#op \" 1\")\nRUN(s_nop); RUN(s_slep);";
    assert_eq!(found("gfx942", argument), ["error unknown-instruction s_slep"]);
}

#[test]
fn a_comment_or_a_setting_silences_a_code() {
    assert_silent("gfx942", &["asm( // amdgcn-ls: allow(asm-constraint)\n\"s_barrier\");"]);
    let off = BuildOptions { severities: vec![("asm-constraint".into(), None)], ..options("gfx942") };
    assert_eq!(analyze("asm(\"s_barrier\");", &off, &MemoryFiles::default()).diagnostics(), []);
}

#[test]
fn a_header_is_assembly_only_if_assembly_stands_in_it() {
    let dialect = |text: &str| {
        analyze(text, &BuildOptions { path: Some("a.h".into()), ..options("gfx942") }, &MemoryFiles::default())
            .dialect()
    };
    assert_eq!(dialect("#define N 4\n.macro clear\n  v_mov_b32 v0, N\n.endm"), Dialect::Llvm);
    assert_eq!(dialect("/*\n s_nop 0\n*/\nvoid f() {\n asm(R\"(\n s_nop 0\n)\");\n s_nop (1);\n}"), Dialect::Foreign);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let text = "#define N \\\n 2\nasm(\"s_nop %0\\n\"\n\t\"s_nopp 0\" :: \"n\"(N));";
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(found("", text), ["error unknown-instruction s_nopp"]);
    assert_eq!(analyse("", &saved).diagnostics(), analyse("", text).diagnostics());
}

#[test]
fn a_forgotten_line_break_is_named_and_mended() {
    let text = r#"asm("ds_write_b32 %0, %1" "s_waitcnt lgkmcnt(0)" :: "v"(p), "v"(a) : "memory");"#;
    assert_mended("gfx942", text, "error asm-constraint s_waitcnt", &text.replace("%1", r"%1\n"));
    let commented = r#"asm("s_nop 0;" " s_sleep 1");"#;
    assert_mended("gfx942", commented, "warning asm-constraint s_sleep", &commented.replace("0;", r"0;\n"));
    assert_silent(
        "gfx1100",
        &[
            r#"asm("v_dual_mov_b32 %0, 0 :: " "v_dual_mov_b32 %1, 0" : "=v"(a), "=v"(b));"#,
            r#"asm("s_nop 0" NEWLINE "s_nop 0");"#,
            r#"asm("again: " "s_nop 0\n" "; " "s_nop 1");"#,
        ],
    );
    assert_silent("gfx900", &[r#"asm("v_" "exp" "_f32 %0, 1.0" : "=v"(a));"#]);
}

#[test]
fn a_stringized_macro_of_the_build_has_its_value_or_is_unknown() {
    let text = "#define Q_(x) #x\n#define Q(x) Q_(x)\nasm(\"s_and_b\" Q(BITS) \" s[0:1], 0, 0\\ns_sleep \" Q(pause) ::: \"s0\", \"s1\", \"scc\");";
    let codes = |bits: i64| {
        let defines = vec![("BITS".into(), bits), ("pause".into(), 3)];
        let analysis = analyze(text, &BuildOptions { defines, ..options("gfx942") }, &MemoryFiles::default());
        Vec::from_iter(analysis.diagnostics().iter().map(|found| found.code.name))
    };
    assert_eq!((codes(64), codes(32)), (vec![], vec!["register-count"]));
    assert_silent("gfx942", &[text]);
    // `#` alone expands no macro.
    assert_eq!(found("gfx942", &text.replace("Q(BITS)", "Q_(BITS)")).len(), 1);
}

#[test]
fn with_no_target_an_error_blames_what_is_wrong_everywhere() {
    let text = r#"asm("global_store_dword %0, v[4:5], off glc slc" :: "v"(p) : "memory");"#;
    assert_eq!(found("", text), ["error register-count v[4:5]"]);
}
