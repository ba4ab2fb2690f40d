use super::*;

const OLD_KERNEL: &str = "\
.hsa_code_object_version 2, 1
.hsa_code_object_isa 8, 0, 3, \"AMD\", \"AMDGPU\"
.amdgpu_hsa_kernel k
k:
.amd_kernel_code_t
  enable_sgpr_kernarg_segment_ptr = 1
  is_ptr64 = 1
  compute_pgm_rsrc1_vgprs = (64 - 1) / 4
  workgroup_group_segment_byte_size = 1024
.end_amd_kernel_code_t
v_mov_b32 v63, s1
s_endpgm
";

#[test]
fn an_old_kernel_gets_one_warning_and_is_understood() {
    assert_only("", OLD_KERNEL, "obsolete", ".hsa_code_object_version 2, 1", ".amdhsa_code_object_version");
    let analysis = analyze("", OLD_KERNEL);
    assert_eq!(analysis.target().processor().name(), "gfx803");
    let bytes = analysis.section_bytes(0);
    assert_eq!(bytes[..18], [1, 0, 0, 0, 2, 0, 0, 0, 1, 0, 8, 0, 0, 0, 3, 0, 0, 1]);
    assert_eq!((bytes.len(), bytes[48], &bytes[56..60], bytes[103]), (264, 15, &[8, 0, 8, 0][..], 6));
    let kernel = &analysis.kernels()[0];
    assert_eq!((&*kernel.name, kernel.vgprs, kernel.lds_bytes, kernel.waves_per_simd), ("k", 64, Some(1024), Some(4)));
}

#[test]
fn old_fields_are_checked() {
    let errors = |line: &str| {
        let mut found = diagnostics("", &OLD_KERNEL.replace("is_ptr64 = 1", line));
        found.retain(|diagnostic| diagnostic.severity == Severity::Error);
        found.into_iter().map(|diagnostic| diagnostic.message).collect::<Vec<_>>()
    };
    assert_eq!(errors("is_ptr46 = 1"), ["`is_ptr46` is not a field of `.amd_kernel_code_t`"]);
    assert_eq!(errors("is_ptr64 1"), ["expected `is_ptr64 = VALUE`"]);
    assert_eq!(errors("enable_wgp_mode = 1"), ["`enable_wgp_mode` cannot be 1 on gfx803"]);
}

#[test]
fn pal_registers_come_in_pairs() {
    assert_clean("gfx900", ".amd_amdgpu_pal_metadata 0x2e12, 1, 0x2e13, 2");
    let odd = ".amd_amdgpu_pal_metadata 0x2e12, 1, 0x2e13";
    assert_only("gfx900", odd, "invalid-directive", odd, "pairs");
}
