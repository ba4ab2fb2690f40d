use crate::manual::{describe, describe_instruction};
use crate::testing::{assembled, target};

fn on_line(processor: &str, line: &str) -> String {
    describe_instruction(&assembled(line, &target(processor)).unwrap()).remove(0).formula.unwrap_or_default()
}

#[test]
fn a_line_s_formula_has_its_own_operands_and_modifiers() {
    for (line, expected) in [
        ("v_fma_f32 v2, v0, -|v1|, 1.0 clamp", "v2 = clamp(v0 * -|v1| + 1.0)"),
        ("v_mul_f64 v[0:1], -v[2:3], 0.5", "v[0:1] = -v[2:3] * 0.5"),
        ("v_ashrrev_i32 v0, 31, v1", "v0 = signed(v1) >> 31"),
        ("v_lshrrev_b32 v0, 31, v1", "v0 = v1 >> 31"),
        ("v_bfe_u32 v0, v1, 4, 8", "v0 = v1[11:4]"),
        ("v_bfe_i32 v0, v1, 4, 8", "v0 = signed(v1[11:4])"),
        ("s_addc_u32 s1, s1, 0", "s1 = s1 + scc; scc = carry"),
        ("s_and_saveexec_b64 s[0:1], vcc", "s[0:1] = exec; exec = vcc & exec; scc = exec != 0"),
        ("v_cmp_gt_u32 vcc, s0, v1", "vcc[lane] = s0 > v1"),
        ("v_add_f16 v0, v1, v2", "v0.lo = v1.lo + v2.lo; v0.hi = 0"),
        (
            "v_pk_mul_f16 v0, v1, v2 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[1,0]",
            "v0.lo = v1.hi * v2.lo; v0.hi = -v1.lo * v2.hi",
        ),
        ("v_cvt_f32_f16_sdwa v0, v1 src0_sel:WORD_1", "v0 = f32(v1.hi)"),
        ("v_readlane_b32 s0, v1, 5", "s0 = v1.lane(5)"),
        ("v_writelane_b32 v1, s0, 5", "v1 (where lane == 5) = s0"),
        ("s_swappc_b64 s[30:31], s[4:5]", "s[30:31] = next_pc; pc = s[4:5]"),
        ("v_bfe_u32 v0, v1, 16, 1", "v0 = v1[16]"),
        ("s_bitcmp0_b32 s0, 3", "scc = ((s0 >> 3) & 1) == 0"),
        ("v_cmpx_eq_u32 exec, v0, s0", "exec[lane] = v0 == s0"),
        ("v_pack_b32_f16 v0, v1, v2", "v0.lo = v1.lo; v0.hi = v2.lo"),
        ("ds_bpermute_b32 v0, v1, v2", "v0 = exec[v1[7:2]] ? v2.lane(v1[7:2]) : 0"),
        ("s_waitcnt 0", ""),
    ] {
        assert_eq!(on_line("gfx900", line), expected);
    }
    assert_eq!(on_line("gfx1030", "v_add_f16 v0, v1, v2"), "v0.lo = v1.lo + v2.lo");
}

#[test]
fn an_access_shows_its_address() {
    for (line, expected) in [
        ("global_load_dwordx2 v[0:1], v[0:1], off offset:-8", "v[0:1] = global[v[0:1] - 8]"),
        ("global_load_sbyte v0, v1, s[0:1]", "v0 = signed(global.b8[s[0:1] + v1])"),
        ("buffer_load_dword v0, v[1:2], s[0:3], s4 idxen offen offset:4", "v0 = buffer(s[0:3], index v1)[s4 + v2 + 4]"),
        ("buffer_load_dword v0, s[0:3], 0 offen lds", "lds[m0.lo + lane * 4] = buffer(s[0:3])[v0]"),
        ("ds_read2_b64 v[0:3], v4 offset0:1 offset1:32", "v[0:1] = lds[v4 + 8]; v[2:3] = lds[v4 + 256]"),
        ("ds_cmpst_rtn_b32 v0, v1, v2, v3", "v0 = MEM; MEM = MEM == v2 ? v3 : MEM, where MEM is lds[v1]"),
        ("ds_min_u32 v0, v1", "MEM = min(MEM, v1), where MEM is lds[v0]"),
        ("ds_min_i32 v0, v1", "MEM = min(signed(MEM), signed(v1)), where MEM is lds[v0]"),
        ("ds_read_u16_d16 v0, v1", "v0.lo = lds.b16[v1]"),
    ] {
        assert_eq!(on_line("gfx900", line), expected);
    }
    assert_eq!(on_line("gfx942", "ds_read_u16_d16 v0, v1"), "v0.lo = lds.b16[v1]; v0.hi = 0");
    assert_eq!(on_line("gfx942", "ds_read_u16_d16_hi v0, v1"), "v0.lo = 0; v0.hi = lds.b16[v1]");
}

#[test]
fn assignments_stand_as_one_where_a_later_one_needs_an_old_value() {
    assert_eq!(on_line("gfx900", "v_swap_b32 v0, v1"), "v1, v0 = v0, v1");
    assert_eq!(on_line("gfx900", "s_min_u32 s0, s0, s1"), "s0, scc = min(s0, s1), s0 < s1");
    assert!(!on_line("gfx1030", "v_swaprel_b32 v0, v1").contains(';'));
}

#[test]
fn a_line_that_has_no_formula_of_its_own_gets_the_general_one() {
    for line in ["v_add_f32 v0, later, v1", "v_add_f32 v0, v1, v2 mul:2", "v_add_f32 v0, v1, v2 row_shr:1"] {
        assert_eq!(on_line("gfx900", line), "D = S0 + S1", "{line}");
    }
}

#[test]
fn one_name_is_described_as_each_target_runs_it() {
    for (mnemonic, name, expected) in [
        ("v_add_u32", "gfx803", Some("D = S0 + S1; vcc[lane] = carry")),
        ("v_add_u32", "gfx900", Some("D = S0 + S1")),
        ("v_cmpx_lt_f32", "gfx1030", Some("exec_lo[lane] = S0 < S1")),
        ("ds_cmpst_b32", "gfx1030", Some("MEM = MEM == DATA0 ? DATA1 : MEM")),
        ("ds_cmpstore_b32", "gfx1100", Some("MEM = MEM == DATA1 ? DATA0 : MEM")),
        ("S_AND_B32", "gfx900", Some("D = S0 & S1; scc = D != 0")),
        ("v_madmk_f32", "gfx900", Some("D = S0 * K + S1")),
        ("v_mfma_f32_4x4x1f32", "gfx908", Some("D = A * B + C")),
        // What these do is all in a modifier.
        ("v_bitop3_b32", "gfx950", None),
        ("ds_swizzle_b32", "gfx900", None),
    ] {
        assert_eq!(describe(mnemonic, &target(name)).unwrap().formula.as_deref(), expected, "{mnemonic} on {name}");
    }
    assert_eq!(describe("v_nonsense", &target("gfx900")), None);
}
