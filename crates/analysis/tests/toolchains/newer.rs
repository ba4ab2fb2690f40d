//! Output of an LLVM that is newer than the tables.

use amdgcn_analysis::{Analysis, analyze};
use amdgcn_assembler::{BuildOptions, MemoryFiles};

fn analysed(target: &str, body: &str) -> Analysis {
    analyze(&format!(".amdgcn_target \"{target}\"\n{body}"), &BuildOptions::default(), &MemoryFiles::default())
}

/// Each diagnostic's line, counted from 1, and its code.
fn found(target: &str, body: &str) -> Vec<(u32, &'static str)> {
    analysed(target, body).diagnostics().iter().map(|found| (found.location.line + 1, found.code.name)).collect()
}

#[test]
fn the_newer_triples_name_their_processor() {
    for (target, name) in [
        ("amdgpu9.42-amd-amdhsa-unknown-gfx942:xnack-", "gfx942"),
        ("amdgcn-amd-amdhsa-unknown-gfx90a", "gfx90a"),
        ("amdgpu9.0a-amd-amdhsa-unknown-", "gfx90a"),
        ("amdgpu10.3-amd-amdhsa-unknown-", "gfx10-3-generic"),
        ("amdgpu12.50s-amd-amdhsa-unknown-", "gfx1250-strict"),
        ("amdgpu12.5-amd-amdhsa-unknown-gfx12-5-generic", "gfx12-5-generic"),
    ] {
        let analysis = analysed(target, "s_endpgm");
        assert_eq!((analysis.program().processor_name(), analysis.diagnostics()), (name, vec![]), "{target}");
    }
}

#[test]
fn a_twin_is_checked_and_keeps_its_own_version() {
    let target = "amdgpu11.54-amd-amdhsa-unknown-gfx1154";
    assert_eq!(analysed(target, ".byte .amdgcn.gfx_generation_stepping").section_bytes(0), [4]);
    assert_eq!(found(target, "v_mov_b32 v[0:1], 0"), [(2, "register-count")]);
    assert_eq!(found(target, ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1153\""), [(2, "target-conflict")]);
}

#[test]
fn the_newer_functions_give_llvms_values() {
    let body = ".byte instprefsize(0), instprefsize(128), instprefsize(129), instprefsize(1000000), min(3, -1, 2)";
    assert_eq!(analysed("amdgpu11.00-amd-amdhsa--gfx1100", body).section_bytes(0), [0, 1, 2, 63, 255]);
    assert_eq!(analysed("amdgpu12.01-amd-amdhsa--gfx1201", body).section_bytes(0), [0, 1, 2, 255, 255]);
}

#[test]
fn an_unknown_processor_gets_one_note_and_keeps_its_macros_checked() {
    let body = "k:\nv_next_b32 v0, v1\ns_load_b32 s0, s[2:3], 0\ns_mov_b32 s1, s0\nv_mov_b32 v[0:1], 0\n\
                .amdhsa_kernel k\n.amdhsa_workgroup_processor_mode 1\n.amdhsa_next_thing 1\n.end_amdhsa_kernel\n.endm";
    for target in ["amdgpu13.10-amd-amdhsa-unknown-gfx1310", "amdgcn-amd-amdhsa--gfx1170", "amdgpu14-amd-amdhsa--"] {
        assert_eq!(found(target, body), [(1, "newer-processor"), (11, "unbalanced-block")], "{target}");
    }
}

#[test]
fn a_new_name_is_an_error_only_in_a_file_for_llvm_22() {
    let body = "v_next_b32 v0, v1\nds_read_b32 v0, v1 next:1\n.next_directive\n.long next(1)\n.rodata\n\
                .amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.amdhsa_next_thing 1\n.end_amdhsa_kernel";
    assert_eq!(
        found("amdgpu9.06-amd-amdhsa-unknown-gfx906", body),
        [2, 3, 4, 5, 10].map(|line| (line, "newer-syntax"))
    );
    let old = analysed("amdgcn-amd-amdhsa--gfx906", body).diagnostics();
    assert_eq!(Vec::from_iter(old.iter().map(|found| found.severity.name())), ["error"; 5]);
}

#[test]
fn both_halves_may_read_one_register_on_gfx12_only_for_a_newer_assembler() {
    let pair = "v_dual_add_f32 v0, v2, v3 :: v_dual_mul_f32 v1, v2, v4";
    let newer = analysed("amdgpu12.01-amd-amdhsa-unknown-gfx1201", pair);
    assert_eq!((newer.diagnostics(), newer.section_bytes(0).len()), (vec![], 8));
    assert_eq!(found("amdgpu12.01-amd-amdhsa-unknown-gfx1201", &pair.replace("v1, v2", "v1, v6")), [(2, "dual-issue")]);
    assert_eq!(found("amdgpu11.00-amd-amdhsa-unknown-gfx1100", pair), [(2, "dual-issue")]);
    let older = analysed("amdgcn-amd-amdhsa--gfx1201", pair).diagnostics();
    assert!(older[0].message.contains("only a later LLVM assembles it"), "{older:?}");
}
