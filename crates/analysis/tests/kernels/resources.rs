use amdgcn_flow::{KernelResources, Limit};

use super::*;

fn resources(target: &str, code: &str, (vgprs, sgprs, lds): (u32, u32, u32), workgroup: u32) -> KernelResources {
    let offset = if target == "gfx942" { " | accum_offset 4" } else { "" };
    let fields = format!("next_free_vgpr {vgprs} | next_free_sgpr {sgprs} | group_segment_fixed_size {lds}{offset}");
    let size = format!("size: 1024\n    .reqd_workgroup_size: [{workgroup}, 1, 1]");
    let lanes = if target == "gfx1100" { "size: 32" } else { "size: 64" };
    let metadata = METADATA.replace("size: 256", &size).replace("size: 64", lanes);
    analyze(target, &(kernel(code, &fields) + &metadata)).kernels().remove(0)
}

#[test]
fn counts_what_the_code_uses() {
    let kernel = resources("gfx942", "v_mov_b32 v2, s4 | v_accvgpr_write_b32 a0, 0", (8, 8, 1024), 256);
    let summary = "3 VGPRs, 1 AGPR, 5 SGPRs, 1024 bytes of LDS, 16 bytes of code, 8 of 8 waves per SIMD";
    assert_eq!((kernel.summary().as_str(), kernel.limits.len()), (summary, 0));
    assert!(resources("gfx900", "v_mov_b32 v[BASE], 0", (8, 8, 0), 256).summary().starts_with("at least "));
}

#[test]
fn data_words_count_where_control_comes_to_them() {
    let (branch, nop, end, back) = (".long 0xbf820001", ".long 0xbf800000", ".long 0xbf810000", ".long 0xbe801d1e");
    let (writes_v100, call) = (".long 0x7ec80300", "s_swappc_b64 s[30:31], s[0:1]");
    for (code, vgprs, complete) in [
        (format!("{branch} | {nop} | {writes_v100} | {end}"), 101, true),
        (format!("{branch} | {writes_v100} | {end}"), 0, true),
        (format!("{end} | {writes_v100} | {back}"), 0, true),
        (format!("{call} | {end} | {writes_v100} | {back}"), 101, true),
        (format!("{call} | {end} | {writes_v100}"), 0, true),
        (format!(".long 0xffffffff | {writes_v100}"), 101, false),
    ] {
        let kernel = resources("gfx942", &code, (128, 32, 0), 256);
        assert_eq!((kernel.vgprs, kernel.complete), (vgprs, complete), "{code}");
    }
}

#[test]
fn counts_vgprs_above_255() {
    let code = "s_set_vgpr_msb 0x80 | v_mov_b32 v3, v9 | s_set_vgpr_msb 0 | v_mov_b32 v200, 0";
    assert_eq!(resources("gfx1250", code, (516, 8, 0), 256).vgprs, 516);
}

#[test]
fn names_each_limit_and_its_goal() {
    let vgprs = |allocated: u32, goal: u32| Limit::Vgprs { allocated, goal };
    let lds = |allocated: u32, goal: u32| Limit::Lds { allocated, goal };
    for (target, declared, workgroup, waves, limits) in [
        ("gfx900", (65, 8, 0), 256, 3, vec![vgprs(65, 64)]),
        ("gfx942", (134, 8, 0), 256, 3, vec![vgprs(134, 128)]),
        ("gfx1100", (142, 8, 0), 256, 10, vec![vgprs(142, 120)]),
        ("gfx1030 +wavefrontsize64", (65, 8, 0), 256, 7, vec![vgprs(65, 64)]),
        ("gfx900", (8, 96, 0), 256, 7, vec![Limit::Sgprs { allocated: 102, goal: 100 }]),
        ("gfx900", (129, 8, 40000), 256, 1, vec![vgprs(129, 128), lds(40000, 32768)]),
        ("gfx700", (8, 8, 4608), 192, 10, vec![]),
        // Thirteen times 5,000 bytes would fit, but each workgroup takes ten whole granules of 512.
        ("gfx700", (8, 8, 5000), 192, 9, vec![lds(5000, 4608)]),
        ("gfx900", (8, 8, 30000), 64, 1, vec![lds(30000, 12800)]),
        ("gfx950", (8, 8, 0), 1024, 8, vec![]),
        ("gfx900", (8, 8, 0), 1024, 8, vec![Limit::WorkgroupSize]),
    ] {
        let kernel = resources(target, "", declared, workgroup);
        assert_eq!((kernel.waves_per_simd, kernel.limits), (Some(waves), limits), "{target} {declared:?}");
    }
}

#[test]
fn explains_how_to_gain_a_wave() {
    assert_eq!(
        resources("gfx900", "v_mov_b32 v40, 0", (70, 8, 0), 256).explanation(),
        [
            "Limited by VGPRs.",
            "6 VGPRs fewer (64 instead of 70) would make room for another wave.",
            "The descriptor allocates 70 vector registers, and the code needs 41.",
        ]
    );
}
