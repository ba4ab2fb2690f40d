//! `amdgcn-ls diff`.

use serde_json::{Value, json};

use super::*;

fn diff(before: &str, after: &str) -> Vec<Value> {
    Project::new().file("a.s", before).file("b.s", after).run("diff --format json a.s b.s").records()
}

fn repeated(times: u32) -> String {
    let body = "global_load_dword v2, v0, s[4:5]\ns_waitcnt vmcnt(0)\nv_add_f32 v3, v3, v2";
    kernel("gfx942", &format!(".Lround:\n.rept {times}\n{body}\n.endr\ns_sub_u32 s6, s6, 1\ns_cbranch_scc0 .Lround"))
}

#[test]
fn a_build_equals_itself_wherever_its_lines_are() {
    assert_eq!(diff(GEMM, &format!("\n\n{GEMM}"))[0]["changed"], false);
}

#[test]
fn padding_a_tile_trades_lds_for_cycles() {
    let kernel = &diff(GEMM, &GEMM.replace("\nPAD = 0", "\nPAD = 8"))[0];
    assert_eq!(kernel["figures"]["lds_bytes"], json!({"before": 80 * 128, "after": 80 * 136}));
    let figures = &kernel["loops"][0]["figures"];
    assert_eq!(figures["lds_conflict_cycles"]["after"], 0);
    assert!(figures["simd_cycles"]["after"].as_f64().unwrap() < figures["simd_cycles"]["before"].as_f64().unwrap());
}

#[test]
fn an_unrolled_loop_is_compared_for_equal_work() {
    let one = &diff(&repeated(1), &repeated(4))[0]["loops"][0];
    assert_eq!(json!([one["work_ratio"], one["work_unit"]]), json!([4.0, "bytes"]));
    assert_eq!(one["figures"]["waits"], json!({"before": 1, "after": 1}));
    assert_eq!(one["figures"]["salu_instructions"], json!({"before": 1, "after": 0.3}));
}

#[test]
fn a_code_object_equals_its_source() {
    let project = Project::new().file("a.s", include_str!("../objects/linked.s"));
    project.write("a.co", include_bytes!("../objects/linked.co"));
    let kernels = project.run("diff --format json a.s a.co").records();
    assert!(!kernels.is_empty() && kernels.iter().all(|kernel| kernel["changed"] == false), "{kernels:?}");
}

#[test]
fn a_file_without_a_kernel_is_refused() {
    let outcome = Project::new().file("a.s", GEMM).file("b.s", for_target("gfx942", "s_endpgm")).run("diff a.s b.s");
    assert!(outcome.status == 2 && outcome.stderr.contains("`b.s` has no kernel"), "{outcome:?}");
}
