//! A launch that is too large is refused, and a run that does not end is stopped.

use super::{COPY, Kernel, assert_says, finding, refused, succeeds, with_code};

/// Loops as many times as the argument `in` says.
const COUNT_DOWN: &str = "1: s_sub_u32 s4, s4, 1\n s_subb_u32 s5, s5, 0\n s_cbranch_scc0 1b";

#[test]
fn a_launch_past_a_limit_is_refused() {
    let project = with_code(COPY);
    for (flags, words) in [
        ("--workgroups 65536x65536x65536", "workgroups, and the limit is"),
        ("--workgroup-size 2048", "at most 1024 work-items"),
        ("--dynamic-lds 65537", "65537 bytes of LDS, and this GPU gives it at most 65536"),
        ("--arg in=f64[4294967296x4294967296]:index", "larger than the limit of 16 GiB"),
        ("--arg 0xfffffff0=1", "the limit is 1 MiB"),
    ] {
        refused(&project, &format!("k.s --zero-other-args {flags}"), words);
    }
    let project = Kernel { descriptor: ".amdhsa_private_segment_fixed_size 1000000", ..Kernel::default() }.project();
    refused(&project, "k.s --zero-other-args", "1000000 bytes of scratch memory");
}

#[test]
fn the_limit_of_steps_can_be_set() {
    let (project, flags) = (with_code(COUNT_DOWN), "k.s --arg in=100000 --arg out=0");
    assert_says(&finding(&project, &format!("{flags} --max-steps 1000"), "endless-loop"), "raise `--max-steps`");
    succeeds(&project, flags);
}

#[test]
fn the_limit_of_memory_stops_a_kernel_that_writes_everywhere() {
    let project = with_code("1: global_store_dword v1, v0, s[6:7]\n s_add_u32 s6, s6, 0x10000\n s_cbranch_scc0 1b");
    let found = finding(&project, "k.s --arg in=0 --arg out=u32[0x80000000] --max-memory 8", "cannot-run");
    assert_says(&found, "Raise `--max-memory`");
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_stops_a_run_and_keeps_an_earlier_result() {
    use std::process::{Command, Stdio};

    let project = with_code(COUNT_DOWN).file("out.bin", "earlier");
    let flags = "run k.s --arg in=-1 --arg out=u32[1] --save out=out.bin --max-steps 0x7fffffffffffffff";
    let run = project.command().args(flags.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The run has begun once the process catches SIGINT, which is bit 1 of this mask.
    let catches_interrupts = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", run.id())).unwrap();
        assert!(!status.contains("zombie"), "the run has ended by itself");
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 2 != 0
    };
    while !catches_interrupts() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    let ended = run.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(130), &b"Interrupted, so nothing is saved.\n"[..]));
    assert_eq!(std::fs::read(project.path("out.bin")).unwrap(), b"earlier");
}
