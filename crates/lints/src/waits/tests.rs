use amdgcn_assembler::Severity;

use crate::testing::{analyse, assert_lints, lints};

#[test]
fn the_weakest_sufficient_wait_is_offered() {
    assert_lints(
        "gfx90a",
        "global_load_dwordx2 v[2:3], v0, s[0:1]
         ds_read_b32 v4, v0
         global_load_dword v5, v0, s[0:1]
         global_store_dword v0, v1, s[0:1]
         v_add_f32 v6, v3, v4 ; => missing-wait `s_waitcnt vmcnt(2) lgkmcnt(0)`. It is 3 instructions back
         v_add_f32 v6, v2, v4",
    );
    assert_lints("gfx90a", "ds_read_b32 v5, v0\nv_mov_b32 v5, 0 ; => missing-wait `v5` is overwritten");
}

#[test]
fn stores_have_their_own_counter_from_gfx10() {
    let text =
        "global_load_dword v1, v0, s[0:1]\nglobal_store_dword v0, v2, s[0:1]\ns_waitcnt vmcnt(1)\nv_mov_b32 v3, v1";
    assert_lints("gfx906", text);
    assert_lints("", text);
    assert_lints("gfx1030", &format!("{text} ; => missing-wait vmcnt(0)"));
}

#[test]
fn each_generation_decodes_its_own_waits() {
    for target in ["gfx600", "gfx803", "gfx900", "gfx1010", "gfx1100"] {
        assert_lints(
            target,
            "buffer_load_dword v1, off, s[0:3], 0
             buffer_load_dword v2, off, s[0:3], 0
             ds_read_b32 v3, v0
             ds_read_b32 v4, v0
             s_waitcnt vmcnt(1) lgkmcnt(1)
             v_add_f32 v5, v1, v3
             v_mov_b32 v5, v2 ; => missing-wait vmcnt(0)
             v_mov_b32 v5, v4 ; => missing-wait lgkmcnt(0)",
        );
    }
    assert_lints("gfx1030", "ds_read_b32 v1, v0\ns_waitcnt_lgkmcnt null, 0\nv_mov_b32 v2, v1");
    assert_lints("gfx1030", "ds_read_b32 v1, v0\ns_waitcnt_lgkmcnt s4, 3\nv_mov_b32 v2, v1");
}

#[test]
fn gfx12_splits_the_counters() {
    assert_lints(
        "gfx1201",
        "s_load_b32 s4, s[0:1], 0
         global_load_b32 v1, v0, s[0:1]
         ds_load_b32 v2, v0
         image_sample v3, v0, s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_1D
         s_wait_loadcnt_dscnt 0
         v_add_f32 v4, v1, v2
         v_add_f32 v4, s4, v3 ; => missing-wait `s_wait_samplecnt 0` and `s_wait_kmcnt 0`",
    );
}

#[test]
fn a_scalar_load_does_not_count_towards_an_lds_wait() {
    assert_lints(
        "gfx900",
        "ds_read_b32 v1, v0
         ds_read_b32 v2, v0
         s_load_dword s4, s[0:1], 0
         s_waitcnt lgkmcnt(1)
         v_mov_b32 v3, v1
         v_mov_b32 v3, v2 ; => missing-wait lgkmcnt(0)",
    );
}

#[test]
fn flat_loads_keep_no_order_on_gfx9_where_there_is_lds() {
    let text = "flat_load_dword v2, v[0:1]\nflat_load_dword v3, v[0:1]\ns_waitcnt vmcnt(1)\nv_mov_b32 v4, v2";
    assert_lints("gfx803", text);
    assert_lints("gfx1030", text);
    assert_lints("gfx900", text);
    let with_lds = text.replace("vmcnt(1)", "vmcnt(1) lgkmcnt(0)");
    assert_lints("gfx900", &format!("ds_write_b32 v0, v1\n{with_lds} ; => missing-wait any order"));
}

#[test]
fn a_flat_load_needs_the_lds_counter_where_there_is_lds() {
    let text = "flat_load_dword v2, v[0:1]\ns_waitcnt vmcnt(0)\nv_mov_b32 v4, v2";
    assert_lints("gfx900", text);
    assert_lints("gfx900", &format!("ds_write_b32 v0, v1\n{text} ; => missing-wait lgkmcnt(0)"));
}

#[test]
fn a_full_counter_retires_the_oldest() {
    let text =
        |younger: u32| format!("ds_read_b32 v1, v0\n.rept {younger}\nds_write_b32 v0, v2\n.endr\nv_mov_b32 v3, v1");
    assert_lints("gfx900", &text(15));
    assert_lints("gfx900", &(text(14) + " ; => missing-wait lgkmcnt(14)"));
    assert_lints("gfx1030", &(text(15) + " ; => missing-wait lgkmcnt(15)"));
}

#[test]
fn only_loads_of_one_queue_may_share_a_register() {
    assert_lints("gfx900", "ds_read_b32 v1, v0\nds_read_b32 v1, v0");
    assert_lints("gfx900", "flat_load_dword v1, v[2:3]\nglobal_load_dword v1, v[2:3], off");
    assert_lints("gfx900", "ds_read_b32 v1, v0\nglobal_load_dword v1, v0, s[0:1] ; => missing-wait lgkmcnt(0)");
    assert_lints("gfx900", "s_load_dword s4, s[0:1], 0\ns_load_dword s4, s[0:1], 4 ; => missing-wait overwritten");
    assert_lints("gfx900", "ds_read_b32 v1, v0\nds_read_b32 v1, v1 ; => missing-wait is read");
}

#[test]
fn the_halves_of_a_register_are_apart() {
    assert_lints(
        "gfx900",
        "ds_read_u16_d16 v1, v0
         global_load_short_d16_hi v1, v0, s[0:1]
         s_waitcnt lgkmcnt(0)
         v_cvt_f32_f16 v2, v1
         ds_write_b16 v0, v1
         ds_write_b16_d16_hi v0, v1 ; => missing-wait vmcnt(0)",
    );
    assert_lints(
        "gfx1100 +real-true16",
        "global_load_d16_hi_b16 v1, v0, s[0:1]
         v_add_f16 v1.l, v2.l, v2.h
         v_add_f16 v2.l, v1.h, v2.h ; => missing-wait vmcnt(0)",
    );
}

#[test]
fn exports_and_gfx6_stores_hold_their_sources() {
    assert_lints("gfx900", "exp mrt0 v0, v1, v2, v3\nv_mov_b32 v4, v2\nv_mov_b32 v2, 0 ; => missing-wait expcnt(0)");
    let store = "buffer_store_dword v1, off, s[0:3], 0";
    assert_lints("gfx600", &format!("{store}\nv_mov_b32 v1, 0 ; => missing-wait expcnt(0)"));
    assert_lints("gfx600", &format!("{store}\ns_waitcnt vmcnt(0)\nv_mov_b32 v1, 0"));
    assert_lints("gfx700", &format!("{store}\nv_mov_b32 v1, 0"));
}

#[test]
fn interpolation_has_a_wait_built_in() {
    assert_lints(
        "gfx1100",
        "lds_param_load v1, attr0.x
         lds_param_load v2, attr0.y
         v_interp_p10_f32 v3, v1, v0, v1 wait_exp:1
         v_interp_p10_f32 v4, v2, v0, v2 wait_exp:1 ; => missing-wait expcnt(0)",
    );
}

#[test]
fn a_pipelined_loop_is_judged_on_every_round() {
    let text = |count: u32, mark: &str| {
        format!(
            "global_load_dword v1, v0, s[0:1]
             .rept 300
             global_store_dword v0, v9, s[0:1]
             .endr
             again:
             global_load_dword v2, v0, s[0:1]
             s_waitcnt vmcnt({count})
             v_mov_b32 v3, v1 {mark}
             global_load_dword v1, v0, s[0:1]
             s_cbranch_scc0 again"
        )
    };
    assert_lints("gfx906", &text(1, ""));
    assert_lints("gfx906", &text(2, "; => missing-wait vmcnt(1)"));
}

#[test]
fn a_path_whose_conditions_contradict_each_other_is_not_followed() {
    let text = |first: &str, second: &str, mark: &str| {
        let code = format!("{first} skip; ds_read_b32 v1, v0; skip:; {second} other; s_endpgm; other:");
        format!("{}\nv_mov_b32 v2, v1 {mark}", code.replace(';', "\n"))
    };
    let (zero, warning) = ("s_cmp_eq_u32 s4, 0; s_cbranch_scc1", "; => missing-wait v1");
    for (first, second, mark) in [
        (zero, zero, ""),
        (zero, "s_cmpk_ge_u32 s4, 1; s_cbranch_scc0", ""),
        ("s_cbranch_execz", "s_cbranch_execz", ""),
        (zero, "s_mov_b32 s5, s4; s_sub_i32 s5, s5, 1; s_cmp_eq_i32 s5, -1; s_cbranch_scc1", ""),
        (zero, "s_cmp_lt_i32 s4, 1; s_cbranch_scc1", warning),
        (zero, "s_cmp_eq_u32 s5, 0; s_cbranch_scc1", warning),
        (zero, "s_sub_u32 s4, s4, 1; s_cmp_eq_u32 s4, 0; s_cbranch_scc1", warning),
        (zero, "s_cmp_eq_u32 s4, 0; s_addc_u32 s5, s5, 1; s_cbranch_scc1", warning),
        ("s_cbranch_execz", "s_or_saveexec_b64 s[0:1], s[2:3]; s_cbranch_execz", warning),
    ] {
        assert_lints("gfx900", &text(first, second, mark));
    }
}

#[test]
fn a_countdown_does_not_crowd_out_what_is_known_of_other_registers() {
    let countdown = "s_sub_i32 s5, s5, 1; s_cmp_eq_i32 s5, 0; s_cbranch_scc1 counted;".repeat(16);
    for (excluded, mark) in [(1, ""), (2, "; => missing-wait v1")] {
        let code = format!(
            "s_swappc_b64 s[30:31], s[2:3]; s_cmp_eq_u32 s4, {excluded}; s_cbranch_scc1 end; {countdown} counted:;\
             ds_read_b32 v1, v0; s_cmp_eq_u32 s4, 1; s_cbranch_scc1 use; s_waitcnt lgkmcnt(0); use:"
        );
        assert_lints("gfx900", &format!("{}\nv_mov_b32 v2, v1 {mark}\nend: s_endpgm", code.replace(';', "\n")));
    }
}

#[test]
fn a_count_may_rely_on_loads_that_its_own_condition_guarantees() {
    assert_lints(
        "gfx90a",
        "global_load_dword v1, v0, s[0:1]
         s_cmp_eq_u32 s4, 1
         s_cbranch_scc1 fetched
         global_load_dword v2, v0, s[0:1]
         fetched:
         s_cmp_le_u32 s4, 1
         s_cbranch_scc1 last
         s_waitcnt vmcnt(1)
         v_mov_b32 v3, v1
         s_endpgm
         last:
         s_waitcnt vmcnt(1)
         v_mov_b32 v3, v1 ; => missing-wait vmcnt(0)",
    );
}

#[test]
fn what_is_not_known_raises_no_alarm() {
    let warns =
        |text: &str| analyse("gfx900", text).diagnostics().iter().any(|found| found.code.name == "missing-wait");
    for between in ["s_swappc_b64 s[30:31], s[4:5]", "s_setpc_b64 s[4:5]", "not_an_instruction", "s_waitcnt vmcnt(N)"] {
        let text = format!("global_load_dword v1, v0, s[0:1]\n{between}\nv_mov_b32 v2, v1");
        assert!(!warns(&text), "{between}");
    }
    assert!(!warns("ds_read_b32 v[N], v1\nv_mov_b32 v2, v0"));
    assert!(warns("ds_read_b32 v0, v1\nv_mov_b32 v2, v0"));
}

#[test]
fn a_wait_is_redundant_only_where_that_is_certain() {
    assert_lints(
        "gfx900",
        "s_waitcnt vmcnt(0)
         global_load_dword v1, v0, s[0:1]
         s_waitcnt vmcnt(1) ; => redundant-wait `vmcnt` is at most 1
         s_waitcnt vmcnt(0)
         s_waitcnt vmcnt(0) lgkmcnt(0)
         s_waitcnt lgkmcnt(0) ; => redundant-wait `lgkmcnt` is already 0
         again:
         s_waitcnt vmcnt(3)
         global_store_dword v0, v1, s[0:1]
         s_cbranch_scc0 again",
    );
    assert_lints("gfx900", "s_waitcnt vmcnt(0)\ns_swappc_b64 s[30:31], s[4:5]\ns_waitcnt vmcnt(0)");
    assert_lints(
        "gfx900",
        "k: s_waitcnt vmcnt(0) ; => redundant-wait already 0
         s_endpgm
         .rodata
         .amdhsa_kernel k
         .amdhsa_next_free_vgpr 1
         .amdhsa_next_free_sgpr 1
         .end_amdhsa_kernel",
    );
}

#[test]
fn a_wait_tells_what_it_retires() {
    let analysis = analyse(
        "gfx900",
        "global_load_dword v1, v0, s[0:1]\nds_read_b32 v2, v0\nglobal_load_dword v3, v0, s[0:1]\ns_waitcnt vmcnt(1)",
    );
    let wait_effect = |item: u32| crate::wait_effect(analysis.program(), analysis.graph(), item);
    let effect = wait_effect(3).unwrap();
    let list =
        |operations: &[crate::Operation]| operations.iter().map(|one| (one.item, one.counter)).collect::<Vec<_>>();
    assert_eq!(list(&effect.retired), [(0, "vmcnt")]);
    assert_eq!(list(&effect.in_flight), [(1, "lgkmcnt"), (2, "vmcnt")]);
    assert_eq!(wait_effect(2), None);
    assert_eq!(wait_effect(4), None);
}

#[test]
fn an_image_atomic_writes_its_data_only_if_it_returns() {
    for (target, returns) in [("gfx1030", "glc"), ("gfx1200", "th:TH_ATOMIC_RETURN")] {
        let atomic = "image_atomic_swap v0, v1, s[0:7] dmask:1 dim:1D";
        assert_lints(target, &format!("{atomic}\nv_mov_b32 v0, 1"));
        assert_lints(target, &format!("{atomic} {returns}\nv_mov_b32 v0, 1 ; => missing-wait v0"));
    }
}

#[test]
fn a_sample_without_a_result_counts_as_a_load() {
    let sample = |result: &str| format!("image_sample {result}, v0, s[0:7], s[8:11] dmask:1 dim:1D");
    assert_lints("gfx1030", &format!("{}\n{}\ns_waitcnt vmcnt(1)\nv_mov_b32 v2, v1", sample("v1"), sample("off")));
}

#[test]
fn nothing_counts_the_invalidation_of_a_cache_on_gfx10() {
    assert_lints(
        "gfx1030",
        "global_load_dword v1, v0, s[0:1]\nbuffer_gl0_inv\ns_waitcnt vmcnt(1)\nv_mov_b32 v0, v1 ; => missing-wait vmcnt(0)",
    );
}

#[test]
fn the_high_bits_of_a_count_are_ignored() {
    assert_lints("gfx1201", "ds_load_b32 v1, v0\ns_wait_dscnt 0x40\nv_mov_b32 v2, v1");
}

#[test]
fn implicit_reads_need_their_wait() {
    assert_lints(
        "gfx90a",
        "s_load_dword flat_scratch_hi, s[0:1], 0\nscratch_store_dword off, v0, s32 ; => missing-wait `flat_scratch_hi`",
    );
    assert_lints("gfx900", "exp mrt0 v0, v1, v2, v3\ns_mov_b64 exec, -1 ; => missing-wait `exec` is overwritten");
}

#[test]
fn scalar_loads_of_one_word_may_share_a_register() {
    let first = "s_load_dwordx2 s[4:5], s[0:1], 0x10";
    assert_lints("gfx942", &format!("{first}\n{first}\ns_load_dword s5, s[0:1], 0x14"));
    assert_lints("gfx942", &format!("{first}\ns_load_dword s5, s[0:1], 0x10 ; => missing-wait s5"));
    assert_lints("gfx942", &format!("{first}\ns_add_u32 s0, s0, 8\n{first} ; => missing-wait s[4:5]"));
}

#[test]
fn a_flat_load_from_lds_may_overtake_a_load_into_the_same_register() {
    let text = "global_load_dword v1, v[2:3], off\nflat_load_dword v1, v[2:3]";
    assert_lints("gfx1030", text);
    assert_lints("gfx1030", &format!("ds_write_b32 v0, v0\n{text} ; => missing-wait vmcnt(0)"));
}

#[test]
fn scratch_stores_must_finish_before_the_vgprs_are_freed() {
    let end = "s_nop 0\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)";
    assert_lints("gfx1100", &format!("global_store_b32 v[0:1], v2, off\n{end}"));
    let found = lints("gfx1100", &format!("scratch_store_b32 off, v2, off\n{end}"), "missing-wait");
    assert!(found[0].message.contains("wait with `s_waitcnt_vscnt null, 0`"), "{found:?}");
}

#[test]
fn a_memory_instruction_needs_its_sources_until_it_cannot_be_replayed() {
    let kernel = |code: &str| format!("s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1\n{code}\ns_endpgm");
    let (load, overwrite) = ("global_load_b32 v3, v1, s[4:5]", "v_mov_b32 v1, 0");
    assert_lints("gfx1250", &format!("{load}\n{overwrite}\ns_endpgm"));
    assert_lints("gfx1250", &kernel(&format!("{load}\n{overwrite} ; => missing-wait `s_wait_xcnt 0`")));
    for between in ["s_wait_xcnt 0", "s_wait_loadcnt 0", "s_load_b32 s0, s[2:3], 0", "s_branch on\non:"] {
        assert_lints("gfx1250", &kernel(&format!("{load}\n{between}\n{overwrite}")));
    }
    assert_lints("gfx1250", &kernel(&format!("{load}\ns_cbranch_scc1 on\n{overwrite} ; => missing-wait xcnt\non:")));
    assert_lints("gfx1250", &kernel(&format!("{load}\nglobal_load_b32 v1, v2, s[4:5]")));
    let store = "global_store_b32 v1, v2, s[4:5]";
    assert_lints(
        "gfx1250",
        &kernel(&format!("{store}\n{overwrite} ; => missing-wait 1 more like it\n{store}\n{overwrite}")),
    );
}

#[test]
fn expert_scheduling_leaves_two_more_counters_to_the_code() {
    let in_mode =
        |mode: u8, code: &str| format!("s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), {mode}\n{code}");
    let (add, store) = ("v_add_f32 v4, v3, v3", "global_store_b32 v1, v4, s[6:7]");
    assert_lints("gfx1201", &in_mode(0, &format!("{add}\n{store}\n{add}")));
    assert_lints("gfx1201", &in_mode(2, &format!("{add}\n{store} ; => missing-wait depctr_va_vdst(0)")));
    assert_lints("gfx1201", &in_mode(2, &format!("{add}\nv_mov_b32 v5, v4\ns_wait_alu depctr_va_vdst(1)\n{store}")));
    assert_lints("gfx1201", &in_mode(2, &format!("{store}\n{add} ; => missing-wait depctr_vm_vsrc(0)")));
    assert_lints("gfx1201", &in_mode(2, &format!("{store}\ns_wait_storecnt 0\n{add}")));
    let far = in_mode(2, &format!("{store}\n.rept 20\ns_mov_b32 s0, 0\n.endr\n{add}"));
    assert_eq!(lints("gfx1201", &far, "missing-wait")[0].severity, Severity::Hint);
}

#[test]
fn uses_that_lack_the_same_wait_share_a_diagnostic() {
    let loads = "ds_read_b32 v1, v0\nds_read_b32 v2, v0\nds_read_b32 v3, v0\nds_read_b32 v4, v0";
    let text =
        format!("{loads}\nv_mov_b32 v5, v1 ; => missing-wait lgkmcnt(1)\nds_read_b32 v6, v0\nv_add_f32 v5, v2, v3");
    assert_lints("gfx900", &text);
    assert_eq!(
        Vec::from_iter(lints("gfx900", &text, "missing-wait")[0].related.iter().map(|it| it.location.line)),
        [0, 6]
    );
    let allowed = "v_mov_b32 v5, v1 ; amdgcn-ls: allow(missing-wait)";
    assert_lints("gfx900", &format!("{loads}\n{allowed}\nv_mov_b32 v5, v2 ; => missing-wait lgkmcnt(2)"));
    // A wait before the first use would not be on the way of the branch.
    assert_lints(
        "gfx900",
        &format!(
            "{loads}\ns_cbranch_scc0 on\nv_mov_b32 v5, v1 ; => missing-wait v1\non: v_mov_b32 v5, v2 ; => missing-wait v2"
        ),
    );
}

#[test]
fn loads_stay_in_flight_across_calls_and_returns() {
    assert_lints(
        "gfx900",
        "ds_read_b32 v1, v0
         s_call_b64 s[30:31], callee
         v_mov_b32 v4, v3 ; => missing-wait `v3` is read while `global_load_dword`
         s_endpgm
         callee:
         v_mov_b32 v2, v1 ; => missing-wait `v1` is read while `ds_read_b32`
         global_load_dword v3, v0, s[0:1]
         s_setpc_b64 s[30:31]",
    );
}

#[test]
fn without_a_descriptor_any_register_may_hold_anything() {
    for (condition, warnings) in [
        ("s_lshl_b32 s3, s2, 1; s_bitcmp1_b32 s3, 0; s_cbranch_scc1", 0),
        ("s_cbranch_execz", 1),
        ("s_cbranch_vccz kept; s_mov_b32 s3, 0; kept:; s_bitcmp1_b32 s3, 0; s_cbranch_scc1", 1),
        ("s_endpgm; elsewhere:; ds_read_b32 v1, v0; s_cbranch_scc1", 1),
    ] {
        let text = format!("ds_read_b32 v1, v0; {condition} skip; s_waitcnt lgkmcnt(0); skip:; ds_write_b32 v0, v1");
        assert_eq!(lints("gfx900", &text.replace(';', "\n"), "missing-wait").len(), warnings, "{condition}");
    }
}

#[test]
fn a_path_that_no_wave_takes_is_left_out() {
    let text = |condition: &str| {
        let descriptor = ".rodata; .amdhsa_kernel k; .amdhsa_next_free_vgpr 3; .amdhsa_next_free_sgpr 8; \
            .amdhsa_user_sgpr_kernarg_segment_ptr 1; .end_amdhsa_kernel";
        let code = format!("k:; ds_read_b32 v1, v0; {condition} skip; s_waitcnt lgkmcnt(0); skip:");
        format!("{}\nds_write_b32 v0, v1\ns_endpgm\n{}", code.replace(';', "\n"), descriptor.replace(';', "\n"))
    };
    for (condition, warnings) in [
        ("s_mov_b64 exec, -1; s_cbranch_execz", 0),
        ("s_lshl_b32 s3, s2, 1; s_bitcmp1_b32 s3, 0; s_cbranch_scc1", 0),
        ("s_lshl_b32 s3, s2, 1; s_bitcmp1_b32 s3, 1; s_cbranch_scc1", 1),
    ] {
        assert_eq!(lints("gfx900", &text(condition), "missing-wait").len(), warnings, "{condition}");
    }
}

#[test]
fn the_parity_of_a_trip_count_tells_which_half_of_a_loop_was_left() {
    let half = |register: &str| {
        format!("ds_read_b32 {register}, v0; s_addk_i32 s7, 1; s_cmp_eq_u32 s6, s7; s_cbranch_scc1 tail; s_waitcnt 0")
    };
    for (start, warnings) in [(0, 0), (4, 0), (1, 2)] {
        let text = format!(
            "s_movk_i32 s7, {start}; again:; {}; {}; s_branch again; tail:; s_and_b32 s8, s6, 1; s_cbranch_scc0 even; \
             v_not_b32 v9, v6; s_endpgm; even:; v_not_b32 v9, v5; s_endpgm",
            half("v5"),
            half("v6")
        );
        assert_eq!(lints("gfx900", &text.replace(';', "\n"), "missing-wait").len(), warnings, "{start}");
    }
}

#[test]
fn neither_a_call_nor_other_findings_bring_back_a_path_that_no_wave_takes() {
    let pair = |index: u32, second_bit: u32| {
        format!(
            "s_bitcmp1_b32 s4, {index}; s_cbranch_scc0 1f; ds_read_b32 v1, v0; 1:; \
             s_and_b32 s5, s4, 1 << {second_bit}; s_cbranch_scc0 2f; s_waitcnt lgkmcnt(0); 2:; v_mov_b32 v2, v1; s_waitcnt 0;"
        )
    };
    let same_bit = |index: u32| {
        pair(index, index).replace(&format!("s_bitcmp1_b32 s4, {index}"), &format!("s_and_b32 s6, s4, 1 << {index}"))
    };
    let (real, ruled_out) = ((0..3).map(|index| pair(index, 31)), (3..23).map(same_bit));
    let text = String::from_iter(real.chain(ruled_out)) + "s_swappc_b64 s[30:31], s[2:3]; s_endpgm";
    assert_eq!(lints("gfx900", &text.replace(';', "\n"), "missing-wait").len(), 3);
}
