//! `amdgcn-ls debug` over the real protocol, and the run from an editor.

mod breakpoints;
mod client;
mod endings;
mod run_in_editor;
mod stepping;
mod values;

use crate::harness::Project;

/// Each work-item works out `(4 * x + 3) / 2` of its element `x`, and swaps that with the other wave through the LDS.
const CODE: &str = r#"    ; amdgcn-ls: workgroups=2 workgroup-size=128 arg in=f32[256]:index arg out=f32[256]
    s_load_dwordx4 s[4:7], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    v_lshl_add_u32 v2, s2, 9, v1
    s_waitcnt lgkmcnt(0)
    global_load_dword v[acc], v2, s[4:5]
    s_waitcnt vmcnt(0)
    quadruple acc
    s_mov_b32 s8, 3
.Lloop:
    v_add_f32 v[acc], 1.0, v[acc]
    s_sub_u32 s8, s8, 1
    s_cmp_eq_u32 s8, 0
    s_cbranch_scc0 .Lloop
    s_call_b64 s[10:11], halve
    ds_write_b32 v1, v[acc]
    s_waitcnt lgkmcnt(0) ; before the barrier
    s_barrier
    v_xor_b32 v3, 256, v1
    ds_read_b32 v[acc+1], v3
    s_waitcnt lgkmcnt(0) ; for the other wave's value
    global_store_dword v2, v[acc+1], s[6:7]
    s_endpgm
halve:
    v_mul_f32 v[acc], 0.5, v[acc]
    s_setpc_b64 s[10:11]"#;

const MACROS: &str = r".macro double value
    v_add_f32 v[\value], v[\value], v[\value]
.endm
.macro quadruple value
    double \value ; first
    double \value ; second
.endm
.macro unused
    s_nop 1
.endm
";

/// A kernel `k` for gfx942 with that code, and with the buffers `in` and `out` for its arguments.
fn kernel(code: &str) -> String {
    format!(
        r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.include "macros.inc"
.set acc, 4
k:
{code}
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 16
    .amdhsa_group_segment_fixed_size 512
    .amdhsa_next_free_vgpr 16
    .amdhsa_next_free_sgpr 16
    .amdhsa_accum_offset 16
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 512
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 22
    .vgpr_count: 16
    .max_flat_workgroup_size: 128
    .args:
      - {{ .name: in, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }}
      - {{ .name: out, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }}
.end_amdgpu_metadata
"#
    )
}

fn project_with(code: &str) -> Project {
    Project::new().file("k.s", kernel(code)).file("macros.inc", MACROS)
}

/// One wave runs these lines, with the addresses of `in` and `out` in `s[4:7]`.
fn one_wave(code: &str) -> String {
    let launch = "; amdgcn-ls: workgroup-size=64 arg in=f32[64]:index arg out=f32[64]";
    format!("{launch}\ns_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n{code}\ns_endpgm")
}

/// It never ends, and never repeats a state.
const ENDLESS: &str = ".Lforever:\ns_add_u32 s8, s8, 1\ns_addc_u32 s9, s9, 0\ns_branch .Lforever";
