//! Drives the real binary: a folder of files, the command line in it, and an editor that speaks LSP.

mod connection;
mod editor;
mod project;

pub(crate) use connection::Connection;
pub(crate) use editor::{Editor, codes, range};
pub(crate) use project::{Completed, Project};

/// On gfx900 its data needs 3 registers, so `v[3:6]` is an error and `v[3:5]` is right.
pub(crate) const WRONG_SIZE: &str = "image_sample_b v[3:6], v[0:2], s[0:7], s[8:11] dmask:0x7 tfe d16";
/// Valid from gfx1010 on.
pub(crate) const RDNA_ONLY: &str = "s_code_end\n";

/// `code` after a first line that names the processor.
pub(crate) fn for_target(processor: &str, code: &str) -> String {
    format!(".amdgcn_target \"amdgcn-amd-amdhsa--{processor}\"\n{code}\n")
}

/// A kernel named `k`, on line 1, that uses 100 VGPRs and so runs 2 waves on a SIMD of gfx900.
pub(crate) fn small_kernel() -> String {
    let descriptor = ".amdhsa_next_free_vgpr 100\n.amdhsa_next_free_sgpr 8\n.amdhsa_group_segment_fixed_size 256";
    for_target(
        "gfx900",
        &format!("k:\nv_mov_b32 v99, 0\ns_endpgm\n.rodata\n.amdhsa_kernel k\n{descriptor}\n.end_amdhsa_kernel"),
    )
}
