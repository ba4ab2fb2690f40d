//! A run gives one result, on any number of cores, by blocks or by single instructions, and from a snapshot.

use amdgcn_emulator::{Finding, Launch, Machine, Observer, Options, Progress, run};

use crate::kernel::{DATA, OUT, launch, words};

struct Unobserved;

impl Observer for Unobserved {}

/// `v2` becomes the work-item's byte offset in the whole grid.
const PROLOGUE: &str = "s_lshl_b32 s8, s2, 9 | v_add_u32 v2, s8, v1";
const KERNELS: [&str; 6] = [
    // The lanes leave a loop at different times, and its rounds are more than one turn holds.
    "v_mov_b32 v3, v2 | v_mov_b32 v4, 0
    1: v_add_co_u32 v4, vcc, v4, v3 | v_subrev_u32 v3, 20, v3 | v_cmpx_lt_i32 vcc, 0, v3 | s_cbranch_execnz 1b
    s_mov_b64 exec, -1 | global_store_dword v2, v4, s[6:7]",
    // The kernel writes the buffer that it has read.
    "global_load_dword v3, v2, s[4:5] | s_waitcnt vmcnt(0) | v_add_u32 v3, v3, v2 | global_store_dword v2, v3, s[4:5]",
    // Each workgroup reads what the one after it writes.
    "global_load_dword v3, v2, s[4:5] offset:512 | global_store_dword v2, v2, s[4:5] | s_waitcnt vmcnt(0)
    global_store_dword v2, v3, s[6:7]",
    // What each lane gets back depends on the order of all waves.
    "v_mov_b32 v3, 0 | global_atomic_add v4, v3, v0, s[4:5] sc0 | s_waitcnt vmcnt(0) | global_store_dword v2, v4, s[6:7]",
    // The sum of the floats depends on the order of the workgroups.
    "v_cvt_f32_u32 v3, v2 | v_mul_f32 v3, 0x3f9e0651, v3 | global_atomic_add_f32 v1, v3, s[4:5]",
    // A late workgroup stops the run.
    "global_store_dword v2, v0, s[6:7] | s_cmp_eq_u32 s2, 9 | s_cbranch_scc0 1f | s_trap 2 | 1:",
];

fn launches() -> impl Iterator<Item = Launch> {
    KERNELS.into_iter().map(|code| launch("gfx942", 12, 128, &format!("{PROLOGUE} | {code}")))
}

fn outcome(machine: &Machine) -> (u64, Vec<Finding>, Vec<u32>, Vec<u32>) {
    (machine.steps(), machine.findings().to_vec(), words(machine, DATA), words(machine, OUT))
}

fn on_cores(launch: &Launch, cores: usize, checks: bool) -> Machine {
    run(launch, &Options { cores, checks, ..Options::default() }, &Progress::default()).unwrap()
}

#[test]
fn the_number_of_cores_changes_nothing() {
    for (launch, code) in launches().zip(KERNELS) {
        for checks in [false, true] {
            let alone = outcome(&on_cores(&launch, 1, checks));
            assert!([2, 5].into_iter().all(|cores| outcome(&on_cores(&launch, cores, checks)) == alone), "{code}");
        }
    }
}

#[test]
fn single_steps_and_a_snapshot_give_what_blocks_do() {
    for (launch, code) in launches().zip(KERNELS) {
        let by_blocks = outcome(&on_cores(&launch, 1, true));
        let mut machine = Machine::new(&launch, &Options::default()).unwrap();
        machine.watch(by_blocks.0 / 2, &mut Unobserved);
        let snapshot = machine.clone();
        for mut machine in [machine, snapshot] {
            machine.watch(u64::MAX, &mut Unobserved);
            assert!(outcome(&machine) == by_blocks, "{code}");
        }
    }
}
