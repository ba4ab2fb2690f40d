use amdgcn_syntax::NoSymbols;

use super::*;
use crate::launch::{LaunchRequest, LaunchValue};
use crate::testing::{assembled, target, tokens};

/// The old and the new target, the old line, the new lines, and a part of the caveat.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &str, &str)] = &[
    ("gfx942", "gfx1201 +wavefrontsize64", "global_load_dwordx2 v[0:1], v2, s[0:1]", "global_load_b64 v[0:1], v2, s[0:1]", ""),
    ("gfx1100", "gfx1030", "ds_load_2addr_b32 v[0:1], v2 offset1:1", "ds_read2_b32 v[0:1], v2 offset1:1", ""),
    ("gfx803", "gfx900", "v_add_u32_e32 v0, vcc, v1, v2", "v_add_co_u32_e32 v0, vcc, v1, v2", ""),
    ("gfx900", "gfx1030 +wavefrontsize64", "v_add_co_u32_e32 v0, vcc, v1, v2", "v_add_co_u32 v0, vcc, v1, v2", ""),
    ("gfx900", "gfx803", "v_add_u32 v0, v1, v2", "v_add_u32 v0, v1, v2", "another operation on gfx803"),
    ("gfx1100", "gfx1201", "v_dual_max_f32 v0, v1, v2 :: v_dual_min_f32 v3, v4, v7", "v_dual_max_num_f32 v0, v1, v2 :: v_dual_min_num_f32 v3, v4, v7", ""),
    ("gfx90a", "gfx942", "v_mac_f32_e32 v0, v1, v2", "v_fmac_f32_e32 v0, v1, v2", "rounds differently"),
    ("gfx90a", "gfx942", "v_mad_legacy_f32 v1, -s0, v1, -v2 clamp", "v_mul_legacy_f32 v1, -s0, v1\nv_add_f32_e64 v1, v1, -v2 clamp", "two instructions"),
    ("gfx700", "gfx900", "v_lshl_b64 v[0:1], v[2:3], 4", "v_lshlrev_b64 v[0:1], 4, v[2:3]", ""),
    ("gfx1030", "gfx1100", "ds_cmpst_b32 v0, v1, v2", "ds_cmpstore_b32 v0, v2, v1", ""),
    ("gfx1100", "gfx1201", "s_cmpk_eq_i32 s0, 0xff00", "s_cmp_eq_i32 s0, -256", ""),
    ("gfx1100", "gfx1201", "v_dot2acc_f32_f16 v0, v1, v2", "v_dot2_f32_f16 v0, v1, v2, v0", ""),
    ("gfx906", "gfx1100", "v_dot4_i32_i8 v0, v1, v2, 0 clamp", "v_dot4_i32_iu8 v0, v1, v2, 0 neg_lo:[1,1,0] clamp", ""),
    ("gfx1030", "gfx1100", "v_dot4c_i32_i8_e32 v0, v1, v2", "v_dot4_i32_iu8 v0, v1, v2, v0 neg_lo:[1,1,0]", ""),
    ("gfx1100", "gfx1030", "v_dot8_i32_iu4 v0, v1, v2, v3 neg_lo:[1,1,0]", "v_dot8_i32_i4 v0, v1, v2, v3", ""),
    ("gfx1100", "gfx1030", "v_dot4_i32_i8 v0, v1, v2, v3", "v_dot4_u32_u8 v0, v1, v2, v3", ""),
    ("gfx700", "gfx803", "s_load_dword s0, s[0:1], 0x9", "s_load_dword s0, s[0:1], 0x24", ""),
    ("gfx700", "gfx803", "s_load_dword s0, s[0:1], s2", "s_load_dword s0, s[0:1], s2", ""),
    ("gfx803", "gfx700", "s_load_dword s0, s[0:1], 8+4", "s_load_dword s0, s[0:1], (8+4)/4", ""),
    ("gfx942", "gfx1201 +wavefrontsize64", "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0", "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0", "has to become WMMAs"),

    ("gfx90a", "gfx942", "global_load_dword v0, v[2:3], off glc", "global_load_dword v0, v[2:3], off sc0 sc1", ""),
    ("gfx90a", "gfx942", "global_atomic_add v0, v[2:3], v1, off glc slc", "global_atomic_add v0, v[2:3], v1, off sc0 nt", ""),
    ("gfx90a", "gfx942", "s_load_dword s0, s[0:1], 0 glc", "s_load_dword s0, s[0:1], 0 glc", ""),
    ("gfx942", "gfx1030 +wavefrontsize64", "global_load_dword v0, v[2:3], off sc1", "global_load_dword v0, v[2:3], off glc dlc", ""),
    ("gfx1100", "gfx1201", "global_store_b32 v0, v1, s[0:1] slc dlc", "global_store_b32 v0, v1, s[0:1] th:TH_STORE_NT", ""),
    ("gfx1100", "gfx1201", "global_atomic_add_u32 v0, v1, s[0:1]", "global_atomic_add_u32 v0, v1, s[0:1] scope:SCOPE_DEV", ""),
    ("gfx90a", "gfx942", "buffer_wbinvl1_vol", "buffer_inv sc1", ""),
    ("gfx1201", "gfx1100", "global_inv scope:SCOPE_DEV", "buffer_gl1_inv\nbuffer_gl0_inv", ""),

    ("gfx1100", "gfx1201", "s_waitcnt vmcnt(1+2) lgkmcnt(0)", "s_wait_loadcnt 1+2\ns_wait_dscnt 0\ns_wait_kmcnt 0", ""),
    ("gfx1100", "gfx1201", "s_waitcnt lgkmcnt(2)", "s_wait_dscnt 2", ""),
    ("gfx1100", "gfx1201", "s_waitcnt_vscnt null, 0x1", "s_wait_storecnt 0x1", ""),
    ("gfx900", "gfx1100 +wavefrontsize64", "s_waitcnt 0xc07f", "s_waitcnt lgkmcnt(0)", ""),
    ("gfx900", "gfx1100 +wavefrontsize64", "s_waitcnt vmcnt(2) lgkmcnt(1)", "s_waitcnt vmcnt(2) lgkmcnt(1)", ""),
    ("gfx900", "gfx1030 +wavefrontsize64", "s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(0)\ns_waitcnt_vscnt null, 0", ""),
    ("gfx1201", "gfx942", "s_wait_storecnt_dscnt 0x302", "s_waitcnt vmcnt(0) lgkmcnt(2)", ""),
    ("gfx1201", "gfx1100", "s_wait_kmcnt 1", "s_waitcnt lgkmcnt(0)", ""),

    ("gfx1100", "gfx1201", "s_barrier", "s_barrier_signal -1\ns_barrier_wait -1", ""),
    ("gfx1201", "gfx1100", "s_barrier_signal -1", "", ""),
    ("gfx1100", "gfx1030", "s_delay_alu instid0(VALU_DEP_1)", "", ""),
    ("gfx1100", "gfx1201", "buffer_load_b32 v0, off, s[0:3], 0", "buffer_load_b32 v0, off, s[0:3], null", ""),
    ("gfx1100", "gfx1201", "buffer_load_b32 v0, v1, s[0:3], 4 offen", "buffer_load_b32 v0, v1, s[0:3], null offen offset:4", "range check"),
    ("gfx900", "gfx1100 +wavefrontsize64", "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0", "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:1", ""),
    ("gfx900", "gfx1030 +wavefrontsize64", "s_getreg_b32 s0, hwreg(1)", "s_getreg_b32 s0, hwreg(HW_REG_MODE)", ""),

    ("gfx900", "gfx1201", "v_addc_co_u32 v0, vcc, v1, v2, vcc", "v_add_co_ci_u32 v0, vcc_lo, v1, v2, vcc_lo", ""),
    ("gfx900", "gfx1030", "v_cmp_eq_u32 s[2+2:5], v0, v1", "v_cmp_eq_u32 s[2+2], v0, v1", ""),
    ("gfx900", "gfx1030", "s_and_saveexec_b64 s[0:1], s[2:3]", "s_and_saveexec_b32 s0, s2", ""),
    ("gfx900", "gfx1030", "s_mov_b64 s[0:1], s[2:3]", "s_mov_b64 s[0:1], s[2:3]", ""),
    ("gfx1030", "gfx900", "v_cmp_eq_u32 s1, v0, v1", "v_cmp_eq_u32 s1, v0, v1", "needs a pair of SGPRs"),
];

#[test]
fn each_kind_of_difference_is_rewritten() {
    let mut wrong = Vec::new();
    for &(from, to, line, expected, caveat) in CASES {
        let old = assembled(line, &target(from)).unwrap_or_else(|problem| panic!("{line}: {problem:?}"));
        let route = Route { has_stores: true, ..Route::new(target(to), [&old].into_iter()) };
        let new = counterpart(&old, line, &tokens(line), &route, &mut NoSymbols);
        let (text, said) = (applied(line, &new.edits), new.caveat.unwrap_or_default());
        let assembles = new.instructions.is_some() || text == line && !caveat.is_empty();
        if text != expected || !said.contains(caveat) || said.is_empty() != caveat.is_empty() || !assembles {
            wrong.push(format!("{from} to {to}: {line} gives {text:?} {said}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_move_overwrites_nothing_that_another_needs() {
    let request = |user_values: &[LaunchValue], user_sgprs: u32| LaunchRequest {
        user_values: user_values.to_vec(),
        user_sgprs,
        workgroup_ids: [true, true, false],
        work_item_axes: 2,
        ..LaunchRequest::default()
    };
    let old = request(&[LaunchValue::ScratchResource, LaunchValue::KernargPointer], 6);
    let (old, new) = (old.initial_registers(&target("gfx906"), 64), request(&[LaunchValue::KernargPointer], 4));
    let code = entry_code(&old, &new.initial_registers(&target("gfx942"), 64));
    let expected = [
        "s_mov_b32 s6, s4",
        "s_mov_b32 s7, s5",
        "s_mov_b64 s[4:5], s[0:1]",
        "v_bfe_u32 v1, v0, 10, 10",
        "v_bfe_u32 v0, v0, 0, 10",
    ];
    assert_eq!(code.instructions, expected);
    assert_eq!(code.lost, [(LaunchValue::ScratchResource, old[0].0)]);
    let code = entry_code(&old, &new.initial_registers(&target("gfx1201"), 64));
    assert_eq!(code.instructions[1..3], ["s_mov_b32 s6, ttmp9", "s_and_b32 s7, ttmp7, 0xffff"]);
}
