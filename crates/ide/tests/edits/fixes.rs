use super::*;

const LOAD: &str = "global_load_dword v0, v[2:3], off";
const USE: &str = "v_add_f32 v1, v0, v0";
const WAIT: &str = "s_waitcnt vmcnt(0)";

/// The text after each checked fix of the first error or warning.
fn fixed(target: &str, text: &str) -> Vec<String> {
    let build = Build::new(target, text);
    let diagnostics = build.analysis.diagnostics();
    let first = diagnostics.iter().find(|found| found.severity <= amdgcn_assembler::Severity::Warning).unwrap();
    build.fixes(first).iter().map(|fix| build.edited(&fix.edits)).collect()
}

fn all_fixed(target: &str, text: &str) -> String {
    let build = Build::new(target, text);
    build.rewritten(&build.checker().fix_all(&build.analysis, FileId::MAIN).rewrite)
}

#[test]
fn a_numeric_branch_stays_on_its_instruction() {
    for (old, new, template) in [
        ("2", "3", "LOAD\ns_cbranch_scc1 N\n^USE\ns_nop 0\ns_endpgm"),
        // It has to run the wait too.
        ("1", "1", "LOAD\ns_cbranch_scc1 N\ns_nop 0\n^USE\ns_endpgm"),
        ("-4", "-5", "LOAD\n^USE\ns_cbranch_scc1 N\ns_endpgm"),
        ("65532", "65531", "LOAD\n^USE\ns_cbranch_scc1 N\ns_endpgm"),
        ("0xfffe", "0xfffd", "LOAD\n^USE\ns_cbranch_scc1 N\ns_endpgm"),
        ("skip", "(skip)+1", "skip = 1\nLOAD\ns_cbranch_scc1 N\n^USE\ns_endpgm"),
        ("1", "2", "LOAD\ns_cbranch_scc1 N\n^USE"),
        // The alignment takes up the new instruction.
        ("5", "5", "LOAD\ns_cbranch_scc1 N\n^USE\n.p2align 5\ns_endpgm"),
        ("0xc", "0x10", "LOAD\ns_getpc_b64 s[0:1]\ns_add_u32 s0, s0, N\ns_addc_u32 s1, s1, 0\n^USE\ns_endpgm"),
    ] {
        let text = |number: &str, wait: &str| {
            template.replace('N', number).replace('^', wait).replace("LOAD", LOAD).replace("USE", USE)
        };
        assert_eq!(fixed("gfx900", &text(old, "")), [text(new, &format!("{WAIT}\n"))]);
    }
}

#[test]
fn a_fix_that_would_move_an_encoded_branch_is_not_offered() {
    assert_eq!(fixed("gfx900", &format!("{LOAD}\n.long 0xbf850001\n{USE}\ns_endpgm")), [""; 0]);
}

#[test]
fn a_numeric_branch_becomes_a_label() {
    let build = Build::new("gfx900", "  s_cbranch_scc1 2\ntop:\n  s_nop 0\n  s_branch 65534\n  s_endpgm");
    let edits = build.checker().label_branches(&build.analysis, FileId::MAIN, 0..9).unwrap();
    assert_eq!(
        build.edited(&edits),
        "  s_cbranch_scc1 .Ltarget1\ntop:\n  s_nop 0\n  s_branch top\n.Ltarget1:\n  s_endpgm"
    );
    let into_literal = Build::new("gfx900", "s_branch 1\ns_mov_b32 s0, 0x1234");
    assert!(into_literal.checker().label_branches(&into_literal.analysis, FileId::MAIN, 0..1).is_err());
}

#[test]
fn an_error_in_a_body_is_fixed_there_if_that_suits_every_call() {
    let text = ".macro load first\nglobal_load_dword v[\\first], v[2:3], off glc\n.endm\nload 4\nload 5";
    assert_eq!(fixed("gfx942", text), ["sc0 sc1", "sc0"].map(|scope| text.replace("glc", scope)));
    let text = ".macro load op\n\\op v[4:7], v[2:3], off\n.endm\nload global_load_dwordx2\nload global_load_dwordx4";
    assert_eq!(fixed("gfx942", text), [""; 0]);
    let text = ".macro copy to\nbuffer_load_dword \\to, v1, s[8:11], 0 offen lds\n.endm\ncopy v2";
    assert_eq!(fixed("gfx942", text)[0], text.replace("\\to, ", ""));
}

#[test]
fn a_fault_inside_a_body_is_reported_once_and_fixed_there() {
    let text = format!(".macro step\n  {LOAD}\n  {USE}\n.endm\nstep\nstep\nstep");
    let diagnostics = Build::new("gfx900", &text).analysis.diagnostics();
    let waits = diagnostics.iter().filter(|found| found.code.name == "missing-wait");
    assert_eq!(Vec::from_iter(waits.map(|found| found.location.line)), [2]);
    assert_eq!(fixed("gfx900", &text), [text.replace(USE, &format!("{WAIT}\n  {USE}"))]);
}

#[test]
fn a_body_in_an_include_is_fixed_from_the_call() {
    let body = format!(".macro step\n{LOAD}\n{USE}\n.endm");
    let build = Build::with_includes("gfx900", ".include \"a.inc\"\nstep\nstep", &[("a.inc", &body)]);
    let mut diagnostics = build.analysis.diagnostics();
    diagnostics.retain(|found| found.code.name == "missing-wait");
    let [diagnostic] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    let [fix] = &build.fixes(diagnostic)[..] else { panic!("not one fix") };
    assert_eq!(fix.title, "Insert `s_waitcnt vmcnt(0)` in `a.inc`");
    assert!(fix.edits[0].location.file != FileId::MAIN && fix.edits[0].location.line == 2);
}

#[test]
fn fixing_goes_on_until_nothing_is_left() {
    let text = format!("{LOAD} glc slc\ns_cbranch_scc1 3\n{USE}\nv_readlane_b32 s0, v1, 0\ns_nop 0\ns_endpgm");
    let expected = format!(
        "{LOAD} sc0 sc1 nt\ns_cbranch_scc1 5\n{WAIT}\n{USE}\ns_nop 0\nv_readlane_b32 s0, v1, 0\ns_nop 0\ns_endpgm"
    );
    assert_eq!(all_fixed("gfx942", &text), expected);
    assert_eq!(Build::new("gfx942", &expected).faults(), [""; 0]);
}

#[test]
fn a_fix_that_fails_its_check_does_not_hold_up_the_others() {
    let start = format!("{LOAD}\n.long 0xbf850001\n{USE}\ns_endpgm\nds_read_b32 v4, v5\n");
    let expected = format!("{start}s_waitcnt lgkmcnt(0)\nv_mov_b32 v6, v4");
    assert_eq!(all_fixed("gfx900", &format!("{start}v_mov_b32 v6, v4")), expected);
}

#[test]
fn one_fix_serves_every_round_of_a_repeat() {
    let loads = ".rept 12\nglobal_load_dword v[4+\\+], v[2:3], off\n.endr\n";
    let text = |wait: &str| format!("{loads}.rept 12\n{wait}v_add_f32 v1, v[4+\\+], v1\n.endr");
    assert_eq!(Build::new("gfx900", &text("")).faults().len(), 1);
    assert_eq!(fixed("gfx900", &text("")), [text(&format!("{WAIT}\n"))]);
}

#[test]
fn one_fix_serves_every_call_of_a_macro() {
    let calls = format!("{LOAD}\nglobal_load_dword v4, v[2:3], off\nadd\n{WAIT}\n{LOAD}\nadd");
    let text = |wait: &str| format!(".macro add\ns_nop 0\n{wait}{USE}\n.endm\n{calls}");
    assert_eq!(fixed("gfx900", &text("")), [text(&format!("{WAIT}\n"))]);
    let text = |padding: &str| {
        let body = format!(".rept \\n\ns_nop 0\n.endr\n{padding}v_readlane_b32 s1, v0, s0");
        format!(".macro pick n\nv_readfirstlane_b32 s0, v1\n{body}\n.endm\npick 3\npick 1")
    };
    assert_eq!(fixed("gfx900", &text("")), [text("s_nop 2\n")]);
}

#[test]
fn a_wait_that_only_one_caller_lacks_goes_above_its_call() {
    let text = |wait: &str| format!(".macro add\n{USE}\n.endm\nadd\n{LOAD}\n{wait}add");
    assert_eq!(fixed("gfx900", &text("")), [text(&format!("{WAIT}\n"))]);
}

#[test]
fn a_cancelled_checker_makes_no_fix() {
    let build = Build::new("gfx900", "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm");
    let cancellation = Cancellation::default();
    let mut checker = build.checker().with_cancellation(cancellation.clone());
    assert_eq!(checker.fix_all(&build.analysis, FileId::MAIN).count, 1);
    cancellation.cancel();
    assert_eq!(checker.fix_all(&build.analysis, FileId::MAIN).count, 0);
    let warning = build.analysis.diagnostics().into_iter().find(|found| found.code.name == "missing-wait").unwrap();
    assert!(checker.fix(&build.analysis, FileId::MAIN, &warning, &warning.fixes[0]).unwrap_err().contains("cancelled"));
}
