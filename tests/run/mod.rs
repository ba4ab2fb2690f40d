//! `amdgcn-ls run`: from flags and files to findings, views and saved buffers.

mod arguments;
mod buffers;
mod examples;
mod findings;
mod limits;
mod loading;
mod results;
mod trace;

use serde_json::Value;

use crate::harness::{Completed, Project};

/// A kernel `k` for gfx942. Its code starts with `in` in `s[4:5]`, `out` in `s[6:7]`, the workgroup in `s2`, the
/// work-item in `v0`, and four times the work-item in `v1`.
#[derive(Default)]
struct Kernel<'a> {
    code: &'a str,
    /// More fields of the descriptor.
    descriptor: &'a str,
    /// More entries of `.args`, one a line and without their braces. Their offsets are from 16 to 127.
    arguments: &'a str,
    /// Functions and data.
    rest: &'a str,
}

impl Kernel<'_> {
    fn source(&self) -> String {
        let Kernel { code, descriptor, rest, .. } = self;
        let arguments = String::from_iter(self.arguments.lines().map(|entry| format!("      - {{ {entry} }}\n")));
        format!(
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"
.text
.globl k
.p2align 8
.type k,@function
k:
    s_load_dwordx4 s[4:7], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    {code}
    s_endpgm
{rest}
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 16
    .amdhsa_next_free_sgpr 32
    .amdhsa_accum_offset 16
    {descriptor}
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 128
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 38
    .vgpr_count: 16
    .max_flat_workgroup_size: 1024
    .args:
      - {{ .name: in, .offset: 0, .size: 8, .value_kind: global_buffer }}
      - {{ .name: out, .offset: 8, .size: 8, .value_kind: global_buffer }}
{arguments}...
.end_amdgpu_metadata
"
        )
    }

    /// The kernel is the project's `k.s`.
    fn project(&self) -> Project {
        Project::new().file("k.s", self.source())
    }
}

/// The line of `k.s` on which a kernel's own code starts.
const FIRST_LINE: u64 = 10;

/// Each work-item copies one word from `in` to `out`.
const COPY: &str = "global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0)
    global_store_dword v1, v2, s[6:7]";

fn with_code(code: &str) -> Project {
    Kernel { code, ..Kernel::default() }.project()
}

#[track_caller]
fn succeeds(project: &Project, arguments: &str) -> String {
    let outcome = project.run(&format!("run {arguments}"));
    assert!(outcome.status == 0 && outcome.stderr.is_empty(), "{outcome:#?}");
    outcome.stdout
}

/// What the buffer `out` holds after a run that finds nothing.
#[track_caller]
fn output(project: &Project, arguments: &str) -> Vec<u32> {
    succeeds(project, &format!("{arguments} --save out=out.bin"));
    saved_words(project, "out.bin")
}

fn saved_words(project: &Project, name: &str) -> Vec<u32> {
    let bytes = std::fs::read(project.path(name)).unwrap();
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The run's only finding, which has this code.
#[track_caller]
fn finding(project: &Project, arguments: &str, code: &str) -> Value {
    let outcome = project.run(&format!("run --format json {arguments}"));
    let mut findings = outcome.records();
    findings.retain(|record| record.get("severity").is_some());
    assert!(outcome.status == 1 && findings.len() == 1 && findings[0]["code"] == code, "{outcome:#?}");
    findings.remove(0)
}

#[track_caller]
fn assert_says(finding: &Value, words: &str) {
    assert!(finding["message"].as_str().unwrap().contains(words), "{finding:#}");
}

/// The call is a wrong one, and its error has these words.
#[track_caller]
fn refused(project: &Project, arguments: &str, words: &str) -> Completed {
    let outcome = project.run(&format!("run {arguments}"));
    assert!(outcome.status == 2 && outcome.stdout.is_empty() && outcome.stderr.contains(words), "{outcome:#?}");
    outcome
}
