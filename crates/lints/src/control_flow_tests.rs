use amdgcn_flow::Live;

use crate::testing::{analyse, assert_lints};

const LLVM_JUMP: &str = "s_getpc_b64 s[4:5]
    .Lhere:
    s_add_u32 s4, s4, (far-.Lhere)&4294967295
    s_addc_u32 s5, s5, (far-.Lhere)>>32
    s_setpc_b64 s[4:5]";

const RELOCATED_JUMP: &str = "s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, far@rel32@lo+4
    s_addc_u32 s5, s5, far@rel32@hi+12
    s_setpc_b64 s[4:5]";

const EITHER_WAY_JUMP: &str = "s_getpc_b64 s[4:5]
    s_add_i32 s6, far, 4
    s_cmp_ge_i32 s6, 0
    s_cbranch_scc1 ahead
    s_abs_i32 s6, s6
    s_sub_u32 s4, s4, s6
    s_subb_u32 s5, s5, 0
    s_setpc_b64 s[4:5]
    ahead:
    s_add_u32 s4, s4, s6
    s_addc_u32 s5, s5, 0
    s_setpc_b64 s[4:5]";

#[test]
fn long_jumps_are_followed_both_ways() {
    let far = "far:\nv_mov_b32 v2, v1 ; => missing-wait v1\ns_endpgm";
    for jump in [LLVM_JUMP, RELOCATED_JUMP, EITHER_WAY_JUMP] {
        assert_lints("gfx90a", &format!("ds_read_b32 v1, v0\n{jump}\nv_mov_b32 v2, v1\ns_endpgm\n{far}"));
        assert_lints("gfx90a", &format!("{far}\nds_read_b32 v1, v0\n{jump}"));
    }
}

#[test]
fn a_branch_by_number_is_followed() {
    for branch in ["s_branch 1", ".long 0xbf820001"] {
        assert_lints(
            "gfx900",
            &format!("ds_read_b32 v1, v0\n{branch}\ns_waitcnt 0\nv_mov_b32 v2, v1 ; => missing-wait v1"),
        );
    }
}

#[test]
fn code_runs_on_within_its_section() {
    assert_lints(
        "gfx900",
        "ds_read_b32 v1, v0
         .section .text.other, \"ax\"
         v_mov_b32 v2, v1
         .text
         v_mov_b32 v2, v1 ; => missing-wait v1",
    );
}

#[test]
fn control_does_not_fall_into_a_function() {
    let code = |kind: &str| format!("ds_read_b32 v1, v0\n.p2align 8\n.type next,{kind}\nnext:\nv_mov_b32 v2, v1");
    assert_lints("gfx900", &code("@function"));
    assert_lints("gfx900", &(code("@notype") + " ; => missing-wait v1"));
}

#[test]
fn register_banks_tell_registers_apart() {
    assert_lints(
        "gfx1250",
        "s_set_vgpr_msb 0x40
         ds_load_b32 v1, v0
         v_mov_b32 v2, v1
         s_set_vgpr_msb 0x01
         v_mov_b32 v2, v1 ; => missing-wait `v257`",
    );
}

#[test]
fn relative_operands_are_not_judged() {
    assert_lints(
        "gfx900",
        "ds_read_b32 v1, v0
         s_set_gpr_idx_on s0, gpr_idx(SRC0)
         v_mov_b32 v2, v1
         s_set_gpr_idx_off
         v_mov_b32 v2, v1 ; => missing-wait v1",
    );
    assert_lints("gfx803", "ds_read_b32 v1, v0\nv_movrels_b32 v2, v1");
}

fn live_vgprs(target: &str, text: &str) -> Vec<u16> {
    let analysis = analyse(target, text);
    (0..analysis.items().len() as u32).map(|item| analysis.live_registers(item).unwrap().vgprs).collect()
}

#[test]
fn a_register_lives_from_its_write_to_its_last_read() {
    let text = "v_mov_b32 v1, 0\nv_mov_b32 v2, 0\nv_add_f32 v3, v1, v2\nds_write_b32 v0, v3\ns_endpgm";
    assert_eq!(live_vgprs("gfx900", text), [2, 3, 4, 2, 0]);
    assert_eq!(analyse("gfx900", text).peak_of_live_registers(0..5), Some((2, Live { vgprs: 4, agprs: 0 })));
    assert_eq!(analyse("gfx900", text).peak_of_live_registers(3..5).unwrap().0, 3);
}

#[test]
fn a_loop_keeps_its_inputs_alive() {
    let text = "v_mov_b32 v1, 0\nagain:\nv_mov_b32 v2, v1\ns_nop 0\ns_cbranch_scc0 again\ns_endpgm";
    assert_eq!(live_vgprs("gfx900", text), [1, 2, 1, 1, 0]);
}

#[test]
fn halves_and_agprs_are_counted() {
    let halves = "s_nop 0\nds_read_u16_d16 v1, v0\nds_read_u16_d16_hi v1, v0\nds_write_b32 v0, v1";
    assert_eq!(live_vgprs("gfx900", halves), [1, 2, 2, 2]);
    let analysis = analyse("gfx90a", "v_mfma_f32_32x32x1f32 a[16:47], v0, v1, a[16:47]");
    assert_eq!(analysis.live_registers(0), Some(Live { vgprs: 2, agprs: 32 }));
}

#[test]
fn an_error_leaves_the_functions_after_it_as_they_were() {
    let last_function = |first_line: &str| {
        let analysis = analyse("gfx900", &format!("{first_line}\ns_endpgm\n.p2align 8\nv_mov_b32 v0, v1\ns_endpgm"));
        analysis.graph().extents.last().unwrap().steps.len()
    };
    assert_eq!([last_function("s_nop 0"), last_function("s_no")], [2, 2]);
}
