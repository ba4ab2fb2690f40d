use std::collections::HashMap;

use super::{Binary, Node, Operation};
use crate::testing::{assembled, target};
use crate::{RegisterFile, Role};

/// One wave, in which `v0` holds the lane's number and every other register starts as 0xdead0000.
struct Wave {
    lanes: usize,
    registers: HashMap<(RegisterFile, u16), Vec<u32>>,
}

impl Wave {
    fn after(description: &str, code: &str) -> Wave {
        let target = target(description);
        let lanes = usize::from(target.wave_size());
        let mut wave = Wave { lanes, registers: HashMap::new() };
        wave.registers.insert((RegisterFile::Vgpr, 0), (0..lanes as u32).collect());
        wave.registers.extend([0, 1].map(|word| ((RegisterFile::Exec, word), vec![u32::MAX; lanes])));
        for line in code.split(';') {
            let formula = assembled(line, &target).unwrap().formula().unwrap_or_else(|| panic!("no formula: {line}"));
            let mut values: Vec<Vec<u32>> = Vec::new();
            for node in &formula.nodes {
                let of = |index: u16| &values[usize::from(index)][..];
                values.push(match *node {
                    Node::Constant(value) => vec![value; lanes],
                    Node::Lane => (0..lanes as u32).collect(),
                    Node::Read(register, _) => wave.read(register.file, register.first),
                    Node::Apply(primitive, operands) => primitive.apply_to_lanes(operands.map(of)),
                    Node::Cross(step, [first, second]) => {
                        (0..lanes).map(|lane| step.apply(of(first), of(second), lane)).collect()
                    }
                    Node::Deferred => unreachable!(),
                });
            }
            let exec = [0, 1].map(|word| wave.read(RegisterFile::Exec, word)[0]);
            for assignment in &formula.assignments {
                let (file, index) = (assignment.register.file, assignment.register.first);
                let mut written = wave.read(file, index);
                for lane in (0..lanes).filter(|lane| !assignment.is_masked || exec[lane / 32] >> (lane % 32) & 1 != 0) {
                    written[lane] = values[usize::from(assignment.node)][lane];
                }
                wave.registers.insert((file, index), written);
            }
        }
        wave
    }

    fn read(&self, file: RegisterFile, index: u16) -> Vec<u32> {
        self.registers.get(&(file, index)).cloned().unwrap_or(vec![0xdead_0000; self.lanes])
    }
}

#[test]
fn scalar_results_and_scc() {
    let cases = [
        ("s_add_u32 s0, -1, 2", 1, 1),
        ("s_add_i32 s0, -1, 2", 1, 0),
        ("s_add_i32 s0, 0x7fffffff, 1", 0x8000_0000, 1),
        ("s_sub_u32 s0, 1, 2; s_subb_u32 s0, 0, 0", u32::MAX, 1),
        ("s_add_u32 s0, -1, 1; s_addc_u32 s0, -1, 0", 0, 1),
        ("s_movk_i32 s0, 0xfffe; s_addk_i32 s0, 5", 3, 0),
        ("s_mov_b32 s0, 0xffff; s_cmpk_eq_u32 s0, 0xffff", 0xffff, 1),
        ("s_min_i32 s0, -3, 2", -3_i32 as u32, 1),
        ("s_mov_b32 s1, 0xa50; s_bfe_i32 s0, s1, 0x80004", -91_i32 as u32, 1),
        ("s_lshl_b64 s[2:3], 3, 31; s_and_b32 s0, s3, -1", 1, 1),
        ("s_bfm_b64 s[2:3], 8, 28; s_bcnt1_i32_b32 s0, s3", 4, 1),
        ("s_lshl_b64 s[2:3], 1, 40; s_ff1_i32_b64 s0, s[2:3]", 40, 1),
        ("s_cmp_eq_u32 0, 1; s_flbit_i32 s0, -16", 28, 0),
        ("s_lshl2_add_u32 s0, 0x40000001, 1", 5, 1),
        ("s_mov_b64 exec, 6; s_andn2_saveexec_b64 s[2:3], 15; s_sub_u32 s0, exec_lo, s2", 3, 0),
        ("s_cmp_lt_i32 -1, 0; s_sext_i32_i8 s0, 0x180", -128_i32 as u32, 1),
    ];
    for (code, result, scc) in cases {
        let wave = Wave::after("gfx900", code);
        assert_eq!((wave.read(RegisterFile::Sgpr, 0)[0], wave.read(RegisterFile::Scc, 0)[0]), (result, scc), "{code}");
    }
}

#[test]
fn vector_results_in_every_lane() {
    const OLD: u32 = 0xdead_0000;
    const TRUE16: &str = "gfx1100 +real-true16";
    type Case = (&'static str, &'static str, fn(u32) -> u32);
    let cases: &[Case] = &[
        ("gfx803", "v_add_u32 v1, vcc, -8, v0; v_addc_u32_e64 v1, vcc, 0, 0, vcc", |lane| u32::from(lane >= 8)),
        ("gfx900", "v_subrev_u32 v1, 3, v0", |lane| lane.wrapping_sub(3)),
        ("gfx900", "v_sub_u32_e64 v1, v0, 3 clamp", |lane| lane.saturating_sub(3)),
        ("gfx900", "v_lshl_or_b32 v1, v0, 8, 1", |lane| lane << 8 | 1),
        ("gfx900", "v_mad_i32_i24 v1, v0, -2, 7", |lane| 7_u32.wrapping_sub(2 * lane)),
        ("gfx900", "v_mad_u64_u32 v[0:1], vcc, v0, -1, 0", |lane| lane.saturating_sub(1)),
        ("gfx900", "v_cmp_gt_u32 vcc, 40, v0; v_cndmask_b32 v1, 7, v0, vcc", |lane| if lane < 40 { lane } else { 7 }),
        ("gfx900", "v_cmpx_gt_u32 vcc, 40, v0; v_mov_b32 v1, 1", |lane| if lane < 40 { 1 } else { OLD }),
        ("gfx900", "v_mbcnt_lo_u32_b32 v1, -1, 0; v_mbcnt_hi_u32_b32 v1, -1, v1", |lane| lane),
        ("gfx900", "v_add_u16 v1, -1, v0", |lane| lane.wrapping_sub(1) & 0xffff),
        ("gfx1030", "v_add_nc_u16 v1, 1, v0", |lane| OLD | (lane + 1)),
        ("gfx900", "v_mad_u16 v1, v0, 2, v1 op_sel:[0,0,1,1]", |lane| (0xdead + 2 * lane) << 16),
        ("gfx900", "v_mad_u32_u16 v1, v0, 2, v1", |lane| OLD + 2 * lane),
        (TRUE16, "v_lshlrev_b16 v1.h, 2, v0.l", |lane| lane << 18),
        ("gfx900", "v_mov_b32_sdwa v1, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", |lane| OLD | lane << 8),
        ("gfx900", "v_add_u32_sdwa v1, sext(v1), v0 src0_sel:BYTE_3", |lane| lane.wrapping_sub(0x22)),
        ("gfx900", "v_pk_add_u16 v1, v0, 1 op_sel_hi:[0,1]", |lane| (lane << 16) + lane + 1),
        ("gfx900", "s_mov_b32 s0, 0x0c0b0007; v_perm_b32 v1, v1, v0, s0", |lane| 0x00ff_00de | lane << 8),
        ("gfx950", "v_bitop3_b32 v1, v0, 12, 5 bitop3:0x6c", |lane| 12 ^ (lane & 5)),
        ("gfx1100", "v_dual_mov_b32 v0, 9 :: v_dual_lshlrev_b32 v1, 1, v0", |lane| lane * 2),
        ("gfx900", "v_ldexp_f32 v1, 0.5, v0; v_cvt_u32_f32 v1, v1", |lane| {
            (1_u64 << lane >> 1).min(u32::MAX.into()) as u32
        }),
        ("gfx942", "v_accvgpr_write_b32 a3, v0; v_accvgpr_read_b32 v1, a3", |lane| lane),
        ("gfx900", "v_mov_b32_dpp v1, v0 quad_perm:[3,2,1,0]", |lane| lane ^ 3),
        ("gfx900", "v_mov_b32_dpp v1, v0 row_shr:2", |lane| if lane % 16 < 2 { OLD } else { lane - 2 }),
        ("gfx900", "v_add_u32_dpp v1, v0, v0 wave_shl:1 bound_ctrl:1", |lane| (lane + 1) % 64 + lane),
        ("gfx900", "v_mov_b32_dpp v1, v0 row_bcast:15 row_mask:0xa", |lane| [OLD, 15, OLD, 47][lane as usize / 16]),
        ("gfx1030", "v_mov_b32_dpp v1, v0 dpp8:[7,6,5,4,3,2,1,0]", |lane| lane ^ 7),
        ("gfx900", "ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,16)", |lane| lane ^ 16),
        ("gfx900", "ds_swizzle_b32 v1, v0 offset:swizzle(ROTATE,0,1)", |lane| lane & 32 | ((lane + 1) % 32)),
        ("gfx900", "v_lshlrev_b32 v1, 2, v0; ds_bpermute_b32 v1, v1, v0 offset:4", |lane| (lane + 1) % 64),
        ("gfx900", "v_lshlrev_b32 v1, 2, v0; ds_permute_b32 v1, v1, v0 offset:4", |lane| (lane + 63) % 64),
        ("gfx1100 +wavefrontsize64", "ds_bpermute_b32 v1, v2, v0", |lane| lane & 32),
        ("gfx1030", "v_permlanex16_b32 v1, v0, 0, -1", |lane| (lane & 16 ^ 16) + lane % 16 / 8 * 15),
        ("gfx950", "v_permlane32_swap_b32 v1, v0", |lane| if lane < 32 { OLD } else { lane - 32 }),
        ("gfx900", "v_readlane_b32 s0, v0, 9; v_writelane_b32 v1, s0, 2", |lane| if lane == 2 { 9 } else { OLD }),
        ("gfx900", "s_lshl_b64 exec, -1, 35; v_readfirstlane_b32 s0, v0; s_mov_b64 exec, -1; v_mov_b32 v1, s0", |_| 35),
        (
            "gfx900",
            "v_cvt_f32_u32 v1, v0; v_rcp_iflag_f32 v2, 4.0; v_mul_f32 v1, v1, v2; v_cvt_u32_f32 v1, v1",
            |lane| lane / 4,
        ),
    ];
    for (description, code, expected) in cases {
        let wave = Wave::after(description, code);
        assert_eq!(wave.read(RegisterFile::Vgpr, 1), Vec::from_iter((0..wave.lanes as u32).map(expected)), "{code}");
    }
}

#[test]
fn sources_are_in_the_order_of_the_operation() {
    let instruction = assembled("v_lshlrev_b32 v1, 2, v0", &target("gfx900")).unwrap();
    let computation = instruction.computations().next().unwrap();
    assert_eq!(computation.operation, Operation::Binary(Binary::ShiftLeft));
    assert_eq!(computation.sources, [Some(Role::Src1), Some(Role::Src0), None]);
}

#[test]
fn what_is_not_declared_has_no_formula() {
    for line in
        ["v_add_f16 v0, v1, v2", "v_mul_f32_e64 v0, v1, v2 mul:2", "ds_add_u32 v0, v1", "v_sad_u8 v0, v1, v2, v3"]
    {
        assert_eq!(assembled(line, &target("gfx900")).unwrap().formula(), None, "{line}");
    }
}
