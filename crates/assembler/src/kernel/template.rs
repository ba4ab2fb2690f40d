//! The text of a new kernel.

use amdgcn_isa::{Feature, Target, hardware, launch};

/// A whole file that assembles for `target`: a kernel that stores each lane's index to the buffer that it is passed.
/// `name` is pasted as given, and nothing else in the text is special in an LSP snippet.
pub fn kernel_template(target: &Target, name: &str) -> String {
    let (code, wave_size) = (launch::first_kernel(target).join("\n    "), target.wave_size());
    let (sgprs, reserved) = (8, hardware::extra_sgprs(target, true, true, true));
    let own_field = match () {
        _ if hardware::has_unified_vgprs(target) => "    .amdhsa_accum_offset 4\n".into(),
        _ if hardware::has_wave32(target) => format!("    .amdhsa_wavefront_size32 {}\n", u8::from(wave_size == 32)),
        _ => String::new(),
    };
    let processor = target.processor().name();
    let version = if target.processor().is_generic() { 6 } else { 5 };
    let sgpr_count = sgprs + reserved;
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{processor}{features}\"
.amdhsa_code_object_version {version}

.text
.globl {name}
.p2align 8
.type {name},@function
{name}:
    {code}

.rodata
.p2align 6
.amdhsa_kernel {name}
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
    .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
{own_field}.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: {name}
    .symbol: {name}.kd
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: {wave_size}
    .sgpr_count: {sgpr_count}
    .vgpr_count: 2
    .max_flat_workgroup_size: 256
    .args:
      - .offset: 0
        .size: 8
        .value_kind: global_buffer
        .address_space: global
...
.end_amdgpu_metadata
",
        features = if target.has(Feature::Xnack) && !target.processor().has(Feature::Xnack) { ":xnack+" } else { "" }
    )
}
