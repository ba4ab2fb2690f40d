use std::fmt::Write;

use amdgcn_assembler::Severity;
use amdgcn_isa::{Processor, ProcessorSet, Target};

use super::rule::{Distance, Rule};
use super::rulebook::RuleSet;
use super::table;
use crate::testing::{analyse, assert_lints, fixed, lints};

#[test]
fn every_row_fires_when_one_short_and_not_when_far_enough() {
    let mut untested: Vec<&Rule> = table::rules().collect();
    for example in include_str!("examples.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let [target, first, filler, enough, second] = example.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("not five columns: {example}");
        };
        let with =
            |count: usize| format!("{first};{}{second}\n", format!("{filler};").repeat(count)).replace(';', "\n");
        let enough: usize = enough.parse().unwrap();
        assert_eq!(lints(target, &with(enough), "hazard"), [], "{example}");

        let too_close = with(enough - 1);
        let found = lints(target, &too_close, "hazard");
        assert_eq!(found.len(), 1, "{example}: {found:?}");
        assert_eq!(found[0].location.line as usize, too_close.lines().count() - 1, "{example}");
        assert_eq!(lints(target, &fixed(&too_close, &found[0]), "hazard"), [], "{example}");

        let target = *analyse(target, "").target();
        untested.retain(|rule| !((rule.targets)(&target) && found[0].message.contains(&format!(": {}.", rule.name))));
    }
    assert_eq!(untested.iter().map(|rule| rule.name).collect::<Vec<_>>(), [""; 0]);
}

fn targets_of(processor: Processor) -> [Target; 2] {
    [32, 64].map(|lanes| Target::new(processor).with_wave_size(lanes))
}

#[test]
fn a_target_has_few_enough_rows_and_each_name_once() {
    for target in Processor::all().flat_map(targets_of) {
        let mut names: Vec<&str> =
            table::rules().filter(|rule| (rule.targets)(&target)).map(|rule| rule.name).collect();
        assert!(names.len() <= RuleSet::BITS as usize);
        names.sort_unstable();
        assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "{}", target.processor().name());
    }
}

#[test]
fn the_manual_lists_the_table() {
    let mut rows = String::from("| Hazard | Needs between the two | Targets | Source |\n|---|---|---|---|\n");
    for rule in table::rules() {
        let by_passes =
            |counts: [u8; 4]| counts.map(|count| if count == 0 { "-".into() } else { count.to_string() }).join(" / ");
        let mut needs = match rule.distance {
            Distance::States(count) => count.to_string(),
            Distance::StatesByPasses(counts) => by_passes(counts),
            Distance::Valus(count) => format!("{count} VALU"),
            Distance::ValusByPasses([first, second, third, _]) => format!("{first} / {second} / {third} VALU"),
            Distance::UntilCleared => String::new(),
        };
        if let Some(remedy) = rule.remedy {
            let separator = if needs.is_empty() { "" } else { ", or " };
            write!(needs, "{separator}`{}`", remedy.replace("{source}", "vN")).unwrap();
        }
        let applies =
            |processor: &Processor| !processor.is_generic() && targets_of(*processor).iter().any(rule.targets);
        let processors: ProcessorSet = Processor::all().filter(applies).collect();
        let only_wave64 = processors.iter().all(|processor| !(rule.targets)(&targets_of(processor)[0]));
        let mode = if rule.only_with_xnack {
            ", with xnack"
        } else if only_wave64 {
            ", in wave64"
        } else {
            ""
        };
        let level = if rule.doubt.is_some() { " (hint)" } else { "" };
        writeln!(rows, "| {}{level} | {needs} | {processors}{mode} | {} |", rule.name, rule.source).unwrap();
    }
    let manual = include_str!("../../../../docs/hazards.md").replace('\r', "");
    assert!(manual.contains(&format!("\n{rows}\n")), "docs/hazards.md must hold this table:\n{rows}");
}

#[test]
fn the_message_gives_the_arithmetic() {
    let text = "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, 0\ns_nop 0\nv_accvgpr_read_b32 v2, a3\n";
    let found = lints("gfx90a", text, "hazard");
    assert_eq!(
        found[0].message,
        "`a3` is used too soon after `v_mfma_f32_32x32x2f32`: an MFMA's result is used. It needs 19 wait states \
         between them, and there is 1. Insert `s_nop 15` and `s_nop 1`"
    );
    assert_eq!((found[0].location.span.start, found[0].related[0].location.line), (23, 0));
}

#[test]
fn hazards_cross_branches_and_loops() {
    assert_lints(
        "gfx900",
        "again:
         v_mov_b32 v2, v1 row_shr:1 ; => hazard on one path
         v_readfirstlane_b32 s4, v0
         s_cbranch_scc0 short
         s_nop 7
         short:
         buffer_store_dword v3, off, s[0:3], s4 ; => hazard there is 1
         v_mov_b32 v1, 0
         s_cbranch_scc1 again",
    );
}

#[test]
fn one_remedy_gives_one_warning() {
    assert_lints(
        "gfx942",
        "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], 0
         v_accvgpr_read_b32 v4, a0 ; => hazard `s_nop 6`
         v_accvgpr_read_b32 v5, a1
         v_accvgpr_read_b32 v6, a2",
    );
}

#[test]
fn padding_that_shipped_kernels_do_without_is_a_hint_and_hides_no_warning() {
    let text = "v_add_co_u32 v0, vcc, v0, v2\nv_addc_co_u32 v1, vcc, v1, v3, vcc\nv_mov_b32 v4, vcc_lo";
    let found = lints("gfx942", text, "hazard");
    let found: Vec<(u32, Severity)> = found.iter().map(|one| (one.location.line, one.severity)).collect();
    assert_eq!(found, [(1, Severity::Hint), (2, Severity::Warning)]);
}

#[test]
fn a_function_gets_each_hint_once() {
    assert_lints(
        "gfx942",
        &"v_cmp_eq_u32 vcc, v0, v1\nv_cndmask_b32 v2, v3, v4, vcc\n".repeat(3).replacen(
            "vcc\n",
            "vcc ; => hazard 2 more like it\n",
            1,
        ),
    );
}

#[test]
fn safe_sequences_are_quiet() {
    for (target, text) in [
        ("gfx942", "v_pk_add_f32 v[0:1], v[2:3], v[4:5]; v_mov_b32 v6, v0"),
        ("gfx942", "v_fma_mix_f32 v0, v1, v2, v3 op_sel_hi:[1,1,1]; v_mov_b32 v6, v0"),
        ("gfx942", "v_readfirstlane_b32 s0, v0; s_mov_b32 s0, 1; v_mov_b32 v1, s0"),
        ("gfx950", "v_cvt_scalef32_pk_fp4_f16 v1, v0, v3; v_mov_b32 v2, v1"),
        ("gfx942", "v_rcp_f32 v1, v0; v_sqrt_f32 v2, v1"),
        ("gfx90a", "v_dot4_i32_i8 v2, v0, v1, v2; v_dot4_i32_i8 v2, v3, v4, v2"),
        ("gfx900", "buffer_store_dwordx4 v[4:7], off, s[0:3], s4; v_mov_b32 v4, 0"),
        ("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE), s0; s_getreg_b32 s1, hwreg(HW_REG_STATUS)"),
        ("gfx900", "v_mov_b32 v1, 0; .p2align 4; v_mov_b32 v2, v1 row_shr:1"),
        ("gfx900", "v_mov_b32 v1, 0; s_endpgm; v_mov_b32 v2, v1 row_shr:1"),
        ("gfx900", "v_mov_b32 v1, 0; s_swappc_b64 s[0:1], s[2:3]; v_mov_b32 v2, v1 row_shr:1"),
        ("gfx90a", "v_cmpx_le_u32 vcc, 1, v0; s_mov_b64 exec, -1; v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0"),
        ("gfx1100 +real-true16", "v_sqrt_f16 v1.h, v1.h; v_sqrt_f16 v1.l, v1.l"),
        ("gfx1201", "s_mov_b32 s3, 0; v_mov_b32 v1, s3"),
    ] {
        assert_lints(target, &text.replace(';', "\n"));
    }
}

#[test]
fn without_a_target_only_what_holds_on_every_candidate_is_reported() {
    assert_lints("", "v_rcp_f32 v1, v0\nv_mul_f32 v2, v1, v0\nv_mov_b32 v3, v2 row_shr:1");
    assert_lints(
        "",
        "v_mfma_f32_16x16x32_fp8_fp8 a[0:3], v[0:1], v[2:3], 0
         v_accvgpr_read_b32 v4, a0 ; => hazard needs 7",
    );
}

fn severities(target: &str, text: &str) -> Vec<Severity> {
    lints(target, &text.replace(';', "\n"), "hazard").iter().map(|found| found.severity).collect()
}

#[test]
fn a_distance_that_a_stall_or_a_detour_makes_up_is_a_hint() {
    let mfma = |result: &str| format!("v_mfma_f32_16x16x16_f16 {result}, v[0:1], v[2:3], 0");
    let (first, other) = (mfma("v[8:11]"), mfma("v[12:15]"));
    for (between, severity) in [
        (format!("{other}; s_nop 1"), Severity::Warning),
        (format!("{other}; s_nop 2"), Severity::Hint),
        (format!("{other}; {other}"), Severity::Hint),
        ("s_nop 1; s_branch on; on:".into(), Severity::Warning),
        ("s_nop 2; s_branch on; on:".into(), Severity::Hint),
        ("s_nop 2; s_cbranch_scc0 on; on:".into(), Severity::Warning),
        ("s_barrier".into(), Severity::Hint),
    ] {
        assert_eq!(severities("gfx942", &format!("{first}; {between}; v_mov_b32 v4, v8")), [severity], "{between}");
    }
    assert_eq!(severities("gfx1250", "v_rcp_f32 v1, v0; s_nop 0; v_mul_f32 v2, v1, v1"), [Severity::Hint]);
}

#[test]
fn a_clause_is_judged_by_what_the_target_says_of_xnack() {
    let clause = "s_load_dword s4, s[0:1], 0; s_load_dword s0, s[2:3], 0";
    assert_eq!(severities("gfx942 +xnack", clause), [Severity::Warning]);
    assert_eq!(severities("gfx942", clause), [Severity::Hint]);
    assert_eq!(severities("gfx942 -xnack", clause), []);
}

#[test]
fn only_the_low_bits_of_a_nop_count() {
    let text = "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, 0\ns_nop 18\nv_accvgpr_read_b32 v2, a3 ; => hazard there are 3";
    assert_lints("gfx90a", text);
}

#[test]
fn copies_of_one_fault_share_a_warning_and_a_fix() {
    let fault = "v_mov_b32 v1, 0\nv_mov_b32 v2, v1 row_shr:1\ns_nop 1\n";
    assert_eq!(severities("gfx900", &fault.repeat(2)), [Severity::Warning; 2]);
    assert_lints("gfx900", &fault.repeat(3).replacen(":1", ":1 ; => hazard 2 more like it", 1));
    let allowed = fault.replace(":1", ":1 ; amdgcn-ls: allow(hazard)");
    assert_lints("gfx900", &(allowed + &fault.repeat(2).replacen(":1", ":1 ; => hazard 1 more like it", 1)));
}

#[test]
fn hazards_cross_calls_and_returns() {
    assert_lints(
        "gfx942",
        "v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], 0
         s_call_b64 s[30:31], callee
         global_load_dword v0, v1, s[4:5] ; => hazard there is 1
         s_endpgm
         callee:
         v_mov_b32 v4, v16 ; => hazard needs 11
         v_readfirstlane_b32 s4, v0
         s_setpc_b64 s[30:31]",
    );
}

#[test]
fn a_wide_shift_by_the_last_vgpr_is_a_hint_on_gfx90a() {
    let shift = "v_lshlrev_b64 v[0:1], v7, v[2:3]";
    assert_eq!(severities("gfx90a", shift), [Severity::Hint]);
    assert_eq!(severities("gfx90a", &format!("{shift}; v_mov_b32 v8, 0")), []);
    assert_eq!(severities("gfx90a", "v_lshlrev_b64 v[0:1], v6, v[2:3]"), []);
    assert_eq!(severities("gfx942", shift), []);
}

#[test]
fn a_distance_that_only_the_first_stepping_of_gfx1250_needs_is_a_hint() {
    let after = |product: &str, filler: &str| {
        severities("gfx1250", &format!("{product} v[0:7], v[8:15], v[16:23], v[0:7];{filler} v_mov_b32 v8, 0"))
    };
    assert_eq!(after("v_wmma_f32_16x16x64_fp8_fp8", ""), [Severity::Warning]);
    assert_eq!(after("v_wmma_f32_16x16x64_fp8_fp8", "v_nop;"), [Severity::Hint]);
    assert_eq!(after("v_wmma_f32_16x16x32_f16", "v_nop;"), [Severity::Warning]);
}

#[test]
fn a_scaled_wmma_counts_twice_among_the_valu_results() {
    let text = |count: u8| {
        let product = |first: u8| {
            format!("v_wmma_scale_f32_16x16x128_f8f6f4 v[{first}:{}], v[16:31], v[32:47], 0, v48, v49", first + 7)
        };
        format!(
            "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2\n{}\n{}\ns_wait_alu depctr_va_vdst({count})\n\
             ds_store_b32 v50, v0",
            product(0),
            product(8)
        )
    };
    assert_eq!([2, 3].map(|count| lints("gfx1250", &text(count), "missing-wait").len()), [0, 1]);
}

#[test]
fn an_mfma_result_that_is_read_as_early_as_in_shipped_kernels_is_a_hint() {
    let after = |filler: &str| {
        severities(
            "gfx942",
            &format!("v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0;{filler} v_add_f32 v8, v0, v1"),
        )
    };
    assert_eq!(after(&"s_add_u32 s0, s0, 1;".repeat(4)), [Severity::Hint]);
    assert_eq!(after("v_pk_add_f32 v[10:11], v[12:13], v[12:13];"), [Severity::Hint]);
    assert_eq!(after("s_add_u32 s0, s0, 1;"), [Severity::Warning]);
    assert_eq!(after("s_nop 5;"), [Severity::Warning]);
}

#[test]
fn with_no_target_the_padding_is_enough_on_every_candidate() {
    let text = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]\nv_accvgpr_read_b32 v0, a0\n";
    let mended = fixed(text, &lints("", text, "hazard")[0]);
    for target in ["gfx908", "gfx90a", "gfx942", "gfx950"] {
        assert_eq!(lints(target, &mended, "hazard"), [], "{target}\n{mended}");
    }
}
