use crate::testing::{analyse, assert_lints};

#[test]
fn the_weakest_sufficient_wait_is_offered() {
    assert_lints(
        "gfx90a",
        "global_load_dwordx2 v[2:3], v0, s[0:1]
         ds_read_b32 v4, v0
         global_load_dword v5, v0, s[0:1]
         global_store_dword v0, v1, s[0:1]
         v_add_f32 v6, v3, v4 ; => missing-wait `s_waitcnt vmcnt(2) lgkmcnt(0)`
         v_add_f32 v6, v2, v4
         v_mov_b32 v5, 0 ; => missing-wait `v5` is overwritten",
    );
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
        (zero, "s_cmp_eq_u32 s4, 0; s_add_u32 s5, s5, 1; s_cbranch_scc1", warning),
        ("s_cbranch_execz", "s_or_saveexec_b64 s[0:1], s[2:3]; s_cbranch_execz", warning),
    ] {
        assert_lints("gfx900", &text(first, second, mark));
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
