//! The text of a new kernel.

use amdgcn_isa::{Feature, Target, hardware};

/// A whole file that assembles for `target`: a kernel that stores each lane's index to the buffer that it is passed.
/// `name` is pasted as given, and nothing else in the text is special in an LSP snippet.
pub fn kernel_template(target: &Target, name: &str) -> String {
    let generation = target.generation();
    let wave_size = target.wave_size();
    let (load, wait) = match generation {
        ..11 => ("s_load_dwordx2", "s_waitcnt lgkmcnt(0)"),
        11 => ("s_load_b64", "s_waitcnt lgkmcnt(0)"),
        _ => ("s_load_b64", "s_wait_kmcnt 0"),
    };
    let store = match generation {
        ..9 => {
            "s_mov_b32 s6, -1 ; s[4:7] is a buffer resource: no size limit, 32-bit elements\n    \
             s_mov_b32 s7, 0x27000\n    \
             buffer_store_dword v0, v1, s[4:7], 0 offen"
        }
        9 | 10 => "global_store_dword v1, v0, s[4:5]",
        _ => "global_store_b32 v1, v0, s[4:5]",
    };
    let (sgprs, reserved) = (8, hardware::extra_sgprs(target, true, true, true));
    let own_field = match generation {
        _ if hardware::has_unified_vgprs(target) => "    .amdhsa_accum_offset 4\n".into(),
        10.. => format!("    .amdhsa_wavefront_size32 {}\n", u8::from(wave_size == 32)),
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
    {load} s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    {wait}
    {store}
    s_endpgm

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
