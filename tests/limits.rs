//! Inputs that would take all time or memory, checked by a process that may use 1 GiB.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::harness::{Project, codes};

/// Checks `source` followed by a line with an error. Gives the codes of the others, and whether that one was found.
fn check_in(project: &Project, source: &str) -> (Vec<String>, bool) {
    project.write("a.s", format!("{source}\n.warning \"the end\"\n"));
    let outcome = project.run_within_memory(1 << 30, "check --format json --target gfx900 a.s");
    assert!(outcome.status <= 1, "{}", outcome.stderr);
    let records = outcome.records();
    let mut codes: Vec<_> = codes(&records).into_iter().map(String::from).collect();
    let reached_end = codes.pop_if(|last| last == "user-warning").is_some();
    codes.dedup();
    (codes, reached_end)
}

#[track_caller]
fn assert_refused(source: &str, code: &str) {
    assert_eq!(check_in(&Project::new(), source), (vec![code.to_owned()], true));
}

#[test]
fn a_huge_repeat() {
    assert_refused(".rept 1<<40\ns_nop 0\n.endr", "limit-exceeded");
}

#[test]
fn nested_empty_repeats() {
    assert_refused(&(".rept 100000\n".repeat(4) + &".endr\n".repeat(4)), "limit-exceeded");
}

#[test]
fn a_macro_whose_text_multiplies() {
    assert_refused(".macro grow text\ngrow \\text\\text\\text\\text\n.endm\ngrow x", "limit-exceeded");
}

#[test]
fn a_macro_whose_calls_multiply() {
    assert_refused(".macro split n\n.if \\n\nsplit (\\n-1)\nsplit (\\n-1)\n.endif\n.endm\nsplit 60", "limit-exceeded");
}

#[test]
fn a_file_that_includes_itself_twice() {
    assert_refused(".include \"a.s\"\n.include \"a.s\"", "limit-exceeded");
}

#[test]
fn an_included_pipe_or_device() {
    let project = Project::new();
    assert!(Command::new("mkfifo").arg(project.path("pipe")).status().unwrap().success());
    let source = ".include \"pipe\"\n.incbin \"pipe\"\n.include \"/dev/zero\"";
    assert_eq!(check_in(&project, source), (vec!["missing-include".to_owned()], true));
}

#[test]
fn deep_expressions() {
    for opening in ["(", "-", "~!", "max("] {
        let nest = opening.repeat(200_000);
        let (codes, reached_end) = check_in(&Project::new(), &format!("x = {nest}1\nv_mov_b32 v0, {nest}1"));
        assert!(reached_end && !codes.is_empty(), "{opening}");
    }
}

#[test]
fn open_conditions() {
    let (codes, _) = check_in(&Project::new(), &".if 1\n".repeat(100_000));
    assert!(codes.iter().any(|code| code == "unbalanced-block"), "{codes:?}");
}

#[test]
fn yaml_aliases_that_multiply() {
    let levels: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{m}, *a{m}, *a{m}]\n", m = n - 1)).collect();
    let source = format!(".amdgpu_metadata\n---\na0: &a0 [x]\n{levels}amdhsa.kernels: *a39\n...\n.end_amdgpu_metadata");
    let (codes, reached_end) = check_in(&Project::new(), &source);
    assert!(reached_end && !codes.is_empty());
}

#[test]
fn huge_data_is_counted_and_not_stored() {
    assert_eq!(check_in(&Project::new(), ".fill 200000000, 4, 1\n.data\n.space 1000000000"), (vec![], true));
}

#[test]
fn a_million_warnings_from_one_repeat() {
    let source = ".rept 1000000\nv_mov_b32 v1, v1 row_shr:1\n.endr";
    assert_eq!(check_in(&Project::new(), source), (vec!["hazard".to_owned()], true));
}

#[test]
fn a_binary_file() {
    let mut random = fastrand::Rng::with_seed(1);
    let project = Project::new().file("a.s", (0..4 << 20).map(|_| random.u8(..)).collect::<Vec<_>>());
    let outcome = project.run_within_memory(1 << 30, "check --format json a.s");
    assert_eq!((outcome.status, codes(&outcome.records())), (1, vec!["binary-file"]));
}

#[test]
fn a_file_past_the_size_limit() {
    let project = Project::new();
    std::fs::File::create(project.path("a.s")).unwrap().set_len(2 << 30).unwrap();
    let outcome = project.run_within_memory(1 << 30, "check a.s");
    assert!(outcome.status == 2 && outcome.stderr.contains("larger than the limit"), "{outcome:?}");
}
