//! A load of bytes that nothing wrote is a finding only if the results depend on those bytes.

use amdgcn_emulator::{Fault, Place, Region};

use crate::kernel::{launch, only_fault, silent_result};

/// The upper half of the wave reads words that the lower half did not write.
const HALF_WRITTEN: &str = "v_cmp_gt_u32 vcc, 32, v0 | s_mov_b64 exec, vcc | ds_write_b32 v1, v0 | s_mov_b64 exec, -1
    ds_read_b32 v2, v1 | s_waitcnt lgkmcnt(0)";
const STORE: &str = "global_store_dword v1, v2, s[6:7]";

#[test]
fn padding_that_is_masked_out_is_no_finding() {
    silent_result(&launch("gfx942", 1, 64, &format!("{HALF_WRITTEN} | v_cndmask_b32 v2, 0, v2, vcc | {STORE}")));
}

#[test]
fn padding_that_is_multiplied_by_zero_or_enters_a_maximum_is_found() {
    let place = Place { region: Region::Lds, offset: 128 };
    for step in ["v_mul_f32 v2, 0, v2", "v_max_f32 v2, 1.0, v2"] {
        let fault = only_fault(&launch("gfx942", 1, 64, &format!("{HALF_WRITTEN} | {step} | {STORE}")));
        assert_eq!(fault, Fault::UnwrittenMemory { place }, "{step}");
    }
}

#[test]
fn a_workgroup_does_not_inherit_the_lds_of_the_one_before() {
    let code = format!(
        "s_cmp_eq_u32 s2, 0 | s_cbranch_scc0 1f | ds_write_b32 v1, v0 | s_endpgm
        1: s_cmp_eq_u32 s2, 63 | s_cbranch_scc0 2f | ds_read_b32 v2, v1 | s_waitcnt lgkmcnt(0) | {STORE} | 2:"
    );
    let place = Place { region: Region::Lds, offset: 0 };
    assert_eq!(only_fault(&launch("gfx942", 64, 64, &code)), Fault::UnwrittenMemory { place });
}

#[test]
fn scratch_memory_starts_unwritten() {
    let code = format!("scratch_load_dword v2, off, off offset:8 | s_waitcnt vmcnt(0) | {STORE}");
    let place = Place { region: Region::Scratch, offset: 8 };
    assert_eq!(only_fault(&launch("gfx942", 1, 64, &code)), Fault::UnwrittenMemory { place });
}
