//! `--trace`.

use serde_json::json;

use super::{COPY, FIRST_LINE, refused, succeeds, with_code};

const NO_BUFFERS: &str = "k.s --zero-other-args";

#[test]
fn a_line_s_registers_are_shown_each_time_that_it_runs() {
    let project = with_code("1: v_add_u32 v1, s2, v1\n s_add_u32 s2, s2, 1\n s_cmp_lt_u32 s2, 2\n s_cbranch_scc1 1b");
    let shown = succeeds(&project, &format!("{NO_BUFFERS} --trace {FIRST_LINE}"));
    assert_eq!(shown.matches("workgroup 0, wave 0, line 10:").count(), 2, "{shown}");
    assert!(shown.contains("  reads  s2 = 1\n  reads  v1 = 0 + 4 * lane\n  writes v1 = 1 + 4 * lane\n"), "{shown}");
}

#[test]
fn floats_are_shown_lane_by_lane_without_the_lanes_that_are_off() {
    let project = with_code("s_mov_b64 exec, 5\n v_cvt_f32_u32 v2, v0");
    let shown = succeeds(&project, &format!("{NO_BUFFERS} --trace {}", FIRST_LINE + 1));
    assert!(
        shown.contains("exec 0x5, line 11") && shown.contains("writes v2\n    lane  0: 0.0   - 2.0   -"),
        "{shown}"
    );
}

#[test]
fn json_has_the_bits_of_one_workgroup_in_an_include() {
    let project = with_code(".include \"body.inc\"").file("body.inc", "s_lshl_b32 s8, s2, 4\n");
    let flags = "--workgroups 3 --trace body.inc:1 --trace-workgroup 2";
    let records = project.run(&format!("run --format json {NO_BUFFERS} {flags}")).records();
    let step = &records[0]["trace"];
    assert_eq!((records.len(), &step["workgroup"]), (2, &json!([2, 0, 0])));
    let written = json!({"register": "s8", "access": "write", "bits": [32]});
    assert!(step["registers"].as_array().unwrap().contains(&written), "{step:#}");
}

#[test]
fn a_line_that_cannot_be_traced_is_refused() {
    let project = with_code(COPY);
    refused(&project, &format!("{NO_BUFFERS} --trace 1"), "line 1 of `k.s` has no instruction to trace");
    refused(&project, &format!("{NO_BUFFERS} --trace other.inc:1"), "is not among the kernel's files");
    refused(&project, &format!("{NO_BUFFERS} --trace 10 --trace-workgroup 1"), "the last is 0");
}
