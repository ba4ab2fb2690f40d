//! What variables show, and setting them.

use serde_json::json;

use super::client::{Client, list};
use super::{CODE, one_wave, project_with};

#[test]
fn operands_come_first_under_their_own_names() {
    let project = project_with(CODE);
    let mut client = Client::at(&project, "s_waitcnt vmcnt");
    let load = client.line_of("k.s", "global_load");
    assert_eq!(client.listing(&["Loads in flight"]), [format!("v4 = global_load_dword on line {load}, vmcnt")]);
    client.break_at("k.s", "global_store", json!({"condition": "wave == 0"}));
    client.go("continue");
    let operands = client.listing(&["Operands"]);
    assert_eq!([&operands[0], &operands[2]], ["v2 = lane * 4", "s[6:7] = &out"]);
    assert!(operands[1].starts_with("v[acc+1] = [129.5, 131.5, 133.5, "), "{operands:?}");
    let lane = client.variable(&["Operands", "v[acc+1]", "[13]"]);
    assert_eq!([&lane["value"], &lane["evaluateName"], &lane["type"]], ["155.5", "v5[13]", "f32"]);
    assert_eq!(client.evaluate("v1[13]"), "52");
    assert_eq!(client.listing(&["Vector registers"]).len(), 6);
    assert_eq!(client.variable(&["Memory", "lds", "[256..508]", "[260]"])["value"], "131.5");
}

#[test]
fn a_register_shows_as_what_wrote_it_or_else_as_what_reads_it() {
    let code = "v_sub_i32 v1, 1, v0
        v_cvt_f64_u32 v[2:3], v0
        v_mov_b32 v4, 0x41003e00
        v_lshlrev_b32 v8, 3, v0
        v_mov_b32 v9, 0
        v_lshl_add_u64 v[6:7], v[8:9], 0, s[4:5]
        v_cmp_gt_u32 s[8:9], 10, v0
        s_mov_b64 s[12:13], s[6:7]
        s_mov_b32 s14, 256
        s_mov_b32 s15, 0x20000
        s_and_saveexec_b64 s[10:11], s[8:9]
        v_mov_b32 v9, 5
        v_pk_add_f16 v5, v4, v4
        buffer_store_dword v5, v8, s[12:15], 0 offen";
    let project = project_with(&one_wave(code));
    let mut client = Client::at(&project, "v_pk_add");
    let values = [
        ("v1[3]", "-2"),
        ("v4", "(1.5, 2.5) in all lanes"),
        ("v[6:7]", "&in + lane * 8"),
        ("s[0:1]", "&args"),
        ("v12", "unset in all lanes"),
        ("v9", "5 in active lanes"),
        ("exec", "lanes 0 to 9"),
        ("s[8:9]", "lanes 0 to 9"),
        ("s[10:11]", "all 64 lanes"),
        ("s[12:15]", "base &out, num_records 256"),
        ("hex(v4[0])", "0x41003e00"),
        ("exec[9] + exec[10]", "1"),
        ("v[2:3][7] / 2", "3.5"),
        ("v1[2] == 0xffffffff && v8[1] & 8 == 8", "1"),
    ];
    assert_eq!(values.map(|(expression, _)| client.evaluate(expression)), values.map(|(_, value)| value));
    client.variable(&["Operands", "v4", "[10] inactive"]);
    client.walk(["next"]);
    assert!(client.listing(&["Operands", "s[12:15]"]).contains(&"data_format = 4 (32)".to_owned()));

    client.request("amdgcn/setFormat", json!({"expression": "v[4:5]", "format": "hex"}));
    assert_eq!(
        (client.event("invalidated"), client.evaluate("v5[0]")),
        (json!({"areas": ["variables"]}), "0x45004200".into())
    );
    assert_eq!(client.evaluate("format v4 auto"), "(1.5, 2.5) in all lanes");
    assert!(client.try_evaluate("format v4 float").unwrap_err().contains("`float` is no format"));
}

#[test]
fn a_value_that_is_set_changes_the_run_until_a_step_back_undoes_it() {
    let project = project_with(CODE);
    let mut client = Client::at(&project, "s_call_b64");
    let lanes = client.variable(&["Vector registers", "v4"])["variablesReference"].take();
    assert_eq!(
        client.request("setVariable", json!({"variablesReference": lanes, "name": "[2]", "value": "5"}))["type"],
        "f32"
    );
    client.walk(["next"]);
    assert_eq!((client.number("v4[2]"), client.number("v4[3]")), (2.5, 7.5));
    assert!(client.try_request("variables", json!({"variablesReference": lanes})).is_err());
    client.walk(["stepBack"]);
    assert_eq!(client.number("v4[2]"), 5.0);
    client.walk(["stepBack", "next", "next"]);
    assert_eq!(client.number("v4[2]"), 5.5);

    let assignments = [
        ("v3 = lane * 8 + 1", "lane * 8 + 1"),
        ("exec = 0xf0", "lanes 4 to 7"),
        ("out[3] = 0.25", "0.25"),
        ("in[1] = 0x3fc00000", "1.5"),
        ("lds[8] = -3", "-3"),
        ("f16x2(s9) = (1.5, -0.5)", "(1.5, -0.5)"),
    ];
    assert_eq!(assignments.map(|(line, _)| client.evaluate(line)), assignments.map(|(_, value)| value));
    assert_eq!(client.try_evaluate("s8 = 1 << 40"), Err("1099511627776 does not fit in 32 bits".into()));
    assert!(client.try_evaluate("v2[0] = 1.5").is_err() && client.try_evaluate("acc = 2").is_err());
}

#[test]
fn the_lane_table_marks_changes_and_shows_matrices() {
    let code = "v_cvt_f32_u32 v1, v0\nv_mov_b32 v2, 1.0\ns_nop 2\nv_mfma_f32_16x16x4_f32 v[4:7], v1, v2, 0\ns_mov_b64 exec, 6\nv_mov_b32 v2, 2.0";
    let project = project_with(&one_wave(code));
    let mut client = Client::at(&project, "v_mfma");
    let table =
        |client: &mut Client| client.request("amdgcn/lanes", json!({"threadId": 1, "watched": ["v[1:2]", "s4"]}));
    let before = table(&mut client);
    let names = Vec::from_iter(list(&before["registers"]).into_iter().map(|mut row| row["name"].take()));
    assert_eq!(names, ["v4", "v5", "v6", "v7", "v1", "v2"]);
    let first = &before["matrices"][0];
    assert_eq!(
        (&first["matrix"], &first["operand"], &first["values"][2]),
        (&json!("A"), &json!("v1"), &json!(["2", "18", "34", "50"]))
    );
    client.walk(["next"]);
    let product = table(&mut client)["matrices"][0].take();
    assert_eq!([&product["matrix"], &product["values"][2][5]], ["D", "104"]);
    client.walk(["next", "next"]);
    let after = table(&mut client);
    assert_eq!(after["active"], json!(Vec::from_iter((0..64).map(|lane| lane == 1 || lane == 2))));
    assert_eq!(after["registers"][1]["changed"], after["active"]);
}
