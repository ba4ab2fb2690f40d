//! `--expect`, and what a run prints of its buffers.

use serde_json::json;

use super::{COPY, FIRST_LINE, assert_says, finding, refused, succeeds, with_code};

/// The flags of a copy of 64 words.
fn copying(values: &str, out: &str, right: &str) -> String {
    format!("k.s --arg in={values} --arg out={out} --expect out={right}")
}

#[test]
fn a_wrong_result_has_its_count_pattern_store_and_lane() {
    let found = finding(&with_code(COPY), &copying("f32[64]:1,2.5", "f32[64]", "f32[64]:1,2"), "wrong-result");
    assert_eq!(found["line"], FIRST_LINE + 2);
    assert_eq!(
        found["message"],
        "`out` is wrong in 32 of 64 elements (every odd element). `out[1]` is 2.5, not 2.0, as workgroup 0, wave 0, lane 1 \
         stored it here. The largest error is 0.5, in `out[1]`"
    );
}

#[test]
fn without_the_checks_a_wrong_result_stands_on_the_kernel() {
    let found = finding(&with_code(COPY), &copying("f32[64]:1", "f32[64]", "f32[64]:2 --no-checks"), "wrong-result");
    assert_eq!(found["line"], FIRST_LINE - 4);
    assert_says(&found, "`out[0]` is 1.0, not 2.0; a run without `--no-checks` names its store");
}

#[test]
fn an_element_that_nothing_wrote_is_wrong_even_where_0_is_expected() {
    let flags = copying("f32[64]:zeros", "f32[10x8]", "f32[80]:zeros");
    let found = finding(&with_code(COPY), &flags, "wrong-result");
    assert_says(&found, "16 of 80 elements (from row 8 on). Nothing wrote any of them, and `out[8, 0]` should be 0.0");
}

#[test]
fn floats_have_a_tolerance_and_integers_and_raw_bytes_have_none() {
    let project = with_code(COPY).file("right.bin", 1.0f32.to_le_bytes().repeat(64));
    let said = succeeds(&project, &copying("f32[64]:1.000001", "f32[64]", "f32:@right.bin"));
    assert!(said.ends_with("with no finding and the expected results.\n"), "{said}");
    finding(&project, &copying("f32[64]:1.000001", "f32[64]", "@right.bin"), "wrong-result");
    finding(&project, &copying("u32[64]:1000001", "u32[64]", "u32[64]:1000000"), "wrong-result");

    let near = copying("f32[64]:1.0005", "f32[64]", "f32[64]:1");
    assert_says(&finding(&project, &near, "wrong-result"), "The tolerance is `--rtol 1e-5 --atol 1e-5`");
    succeeds(&project, &format!("{near} --rtol 1e-3"));
    succeeds(&project, &format!("{near} --rtol 0 --atol 1e-3"));
}

#[test]
fn a_nan_or_an_infinity_matches_only_its_like() {
    let project = with_code(COPY);
    succeeds(&project, &copying("f32[64]:nan,inf", "f32[64]", "f64[64]:nan,inf"));
    for (values, right) in [("nan", "1"), ("1", "nan"), ("inf", "1"), ("1", "inf"), ("-inf", "inf")] {
        let flags = copying(&format!("f32[64]:{values}"), "f32[64]", &format!("f32[64]:{right} --atol 1e300"));
        finding(&project, &flags, "wrong-result");
    }
}

#[test]
fn an_expectation_of_another_size_is_refused() {
    refused(
        &with_code(COPY),
        &copying("f32[64]:1", "f32[64]", "f32[32]:1"),
        "it is f32[32], and the buffer is f32[64]",
    );
}

#[test]
fn each_written_buffer_is_shown_in_short() {
    let shown = succeeds(&with_code(COPY), "k.s --workgroup-size 6 --arg in=f32[6]:index --arg out=f32[3x4]");
    let expected = "\
out: f32[3x4], 6 written, from 0.0 to 5.0
  out[0, 0]:  0.0  1.0  2.0  3.0
  out[1, 0]:  4.0  5.0    _    _
k ran 1 workgroup of 6 work-items in 7 instructions, with no finding.
";
    assert_eq!(shown, expected);
}

#[test]
fn json_ends_with_a_summary() {
    let outcome = with_code(COPY).run("run --format json k.s --arg in=f16[128]:1 --arg out=u32[10x10]");
    let buffers = json!([
        {"name": "in", "type": "f16", "shape": [128], "bytes": 256, "written_bytes": 0, "address": "0x5000000000"},
        {"name": "out", "type": "u32", "shape": [10, 10], "bytes": 400, "written_bytes": 256, "address": "0x6000000000"},
    ]);
    let summary = json!({
        "kernel": "k", "workgroups": [1, 1, 1], "workgroup_size": [64, 1, 1], "complete": true, "instructions": 7,
        "findings": 0, "approximations": [], "buffers": buffers,
    });
    assert_eq!(outcome.records(), [summary]);
}
