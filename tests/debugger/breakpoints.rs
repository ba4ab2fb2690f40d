//! All kinds of breakpoints, and the stops at a run's findings.

use serde_json::json;

use super::client::{Client, text};
use super::{CODE, one_wave, project_with};

#[test]
fn a_breakpoint_moves_to_the_next_instruction_but_not_out_of_unused_code() {
    let project = project_with(CODE);
    let mut client = Client::launch(&project, &[]);
    let moved = client.break_at("k.s", ".Lloop:", json!({}));
    assert_eq!((&moved["verified"], &moved["line"]), (&json!(true), &json!(client.line_of("k.s", "v_add_f32"))));
    assert_eq!(client.break_at("macros.inc", "s_nop", json!({}))["verified"], false);
    assert_eq!(client.set_breakpoints("other.s", json!([{"line": 1}]))[0]["verified"], false);
    assert_eq!((client.start(), &client.stop["hitBreakpointIds"]), ("breakpoint".into(), &json!([moved["id"]])));
}

#[test]
fn a_breakpoint_in_an_included_macro_stops_each_expansion() {
    let project = project_with(CODE);
    let mut client = Client::launch(&project, &[]);
    client.break_at("macros.inc", "v_add_f32", json!({}));
    client.start();
    assert_eq!(client.number("v4[1]"), 1.0);
    client.go("continue");
    assert_eq!((client.number("v4[1]"), client.frame_names().len()), (2.0, 3));
}

#[test]
fn breakpoints_from_before_the_launch_take_effect() {
    let project = project_with(CODE);
    let mut client = Client::initialize(&project);
    let waiting = client.break_at("k.s", "s_barrier", json!({}));
    client.request("configurationDone", json!({}));
    client.request("launch", json!({"program": "k.s"}));
    let placed = client.event("breakpoint")["breakpoint"].take();
    assert_eq!((&placed["id"], &placed["verified"]), (&waiting["id"], &json!(true)));
    assert_eq!((client.outcome(), client.statement()), ("breakpoint".into(), "s_barrier".into()));
}

#[test]
fn conditions_see_lanes_coordinates_symbols_and_memory() {
    let project = project_with(CODE);
    let mut client = Client::launch(&project, &[]);
    client.break_at("k.s", "s_sub_u32", json!({"condition": "workgroup.x == 1 && v[acc][17] > 837.5 && in[2] == 2"}));
    assert_eq!((client.start(), &client.stop["threadId"]), ("breakpoint".into(), &json!(4)));
    assert_eq!((client.number("v4[17]"), client.number("s8")), (838.0, 2.0));
    client.break_at("k.s", "s_waitcnt vmcnt", json!({"condition": "v0 == 100 && workgroup.x == 0"}));
    assert_eq!((client.go("reverseContinue"), &client.stop["threadId"]), ("breakpoint".into(), &json!(2)));

    for (condition, mistake) in
        [("s8 = 1", "write `==`"), ("v999 > 0", "no register of gfx942"), ("nothing", "`nothing` is no")]
    {
        let refused = client.break_at("k.s", "s_sub_u32", json!({"condition": condition}));
        assert!(refused["verified"] == false && text(&refused["message"]).contains(mistake), "{refused}");
    }
    client.break_at("k.s", "s_sub_u32", json!({"condition": "out[s8 * 100] > 0"}));
    assert_eq!(client.go("continue"), "breakpoint");
    assert!(client.output.contains("`out` has 256 elements, so 300 is outside it"), "{}", client.output);
}

#[test]
fn hit_counts_are_undone_by_going_back() {
    let project = project_with(CODE);
    let mut client = Client::launch(&project, &[]);
    client.break_at("k.s", "s_sub_u32", json!({"hitCondition": "% 2"}));
    client.start();
    let mut stops = vec![(client.number("wave"), client.number("s8"))];
    for command in ["continue", "continue", "reverseContinue", "continue"] {
        assert_eq!(client.go(command), "breakpoint");
        stops.push((client.number("wave"), client.number("s8")));
    }
    assert_eq!(stops, [(0.0, 2.0), (1.0, 3.0), (1.0, 1.0), (1.0, 3.0), (1.0, 1.0)]);
}

#[test]
fn a_log_message_prints_and_does_not_stop() {
    let project = project_with(CODE);
    let mut client = Client::launch(&project, &[]);
    client.break_at("k.s", "s_barrier", json!({"logMessage": "wave {wave}: {v2}", "condition": "workgroup.x == 1"}));
    assert_eq!(client.start(), "exit 0");
    assert!(client.output.starts_with("wave 0: lane * 4 + 512\nwave 1: lane * 4 + 768\n"), "{}", client.output);
}

#[test]
fn labels_and_addresses_take_breakpoints() {
    let project = project_with(CODE);
    let mut client = Client::launch(&project, &[]);
    let placed =
        client.request("setFunctionBreakpoints", json!({"breakpoints": [{"name": "halve"}, {"name": "none"}]}));
    assert_eq!([0, 1].map(|index| placed["breakpoints"][index]["verified"].clone()), [true, false]);
    client.start();
    let here = client.frames()[0]["instructionPointerReference"].clone();
    client.request("setInstructionBreakpoints", json!({"breakpoints": [{"instructionReference": here, "offset": 4}]}));
    assert_eq!((client.go("continue"), client.statement()), ("breakpoint".into(), "s_setpc_b64 s[10:11]".into()));
}

#[test]
fn a_data_breakpoint_stops_after_the_store_and_backwards_before_it() {
    let project = project_with(CODE);
    let mut client = Client::at(&project, "s_load");
    let slice = client.variable(&["Memory", "out", "[128..191]"]);
    let element = client
        .request("dataBreakpointInfo", json!({"variablesReference": slice["variablesReference"], "name": "[130]"}));
    assert_eq!(element["dataId"], "out[130]");
    assert!(client.request("dataBreakpointInfo", json!({"name": "v1"})).get("dataId").unwrap().is_null());
    client.request("setDataBreakpoints", json!({"breakpoints": [{"dataId": element["dataId"]}]}));
    assert_eq!((client.go("continue"), &client.stop["threadId"]), ("data breakpoint".into(), &json!(3)));
    assert_eq!(client.number("out[130]"), 389.5);
    assert!(text(&client.stop["description"]).ends_with("stores 389.5 to out[130] in lane 2"), "{}", client.stop);
    assert_eq!(client.go("reverseContinue"), "data breakpoint");
    assert!(client.statement().starts_with("global_store") && client.number("out[130]") == 0.0);

    client.evaluate("watch lds[260]");
    assert_eq!((client.go("reverseContinue"), &client.stop["threadId"]), ("data breakpoint".into(), &json!(4)));
    assert!(client.statement().starts_with("ds_write"));
}

#[test]
fn a_finding_stops_before_its_instruction_in_both_directions() {
    let project = project_with(&one_wave("v_lshlrev_b32 v1, 3, v0\nglobal_store_dword v1, v0, s[6:7]\ns_nop 0"));
    let mut client = Client::launch(&project, &[]);
    client.break_at("k.s", "s_endpgm", json!({}));
    assert_eq!((client.start(), &client.stop["description"]), ("exception".into(), &json!("out-of-bounds")));
    assert_eq!((client.statement(), client.number("out[2]")), ("global_store_dword v1, v0, s[6:7]".into(), 0.0));
    assert_eq!(client.request("exceptionInfo", json!({"threadId": 1}))["description"], client.stop["text"]);
    assert!(client.output.contains(&text(&client.stop["text"])));
    assert_eq!(
        ["continue", "reverseContinue", "next"].map(|command| client.go(command)),
        ["breakpoint", "exception", "step"]
    );
    assert_eq!(["continue", "continue"].map(|command| client.go(command)), ["breakpoint", "exit 1"]);
}

#[test]
fn a_use_of_unwritten_memory_is_a_stop_too() {
    let code = "v_lshlrev_b32 v1, 2, v0\nds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)\nglobal_store_dword v1, v2, s[6:7]";
    let project = project_with(&one_wave(code));
    let mut client = Client::at(&project, "s_load");
    assert_eq!((client.go("continue"), &client.stop["description"]), ("exception".into(), &json!("unwritten-memory")));
    assert_eq!((client.statement(), client.go("continue")), ("ds_read_b32 v2, v1".into(), "exit 1".into()));
}

#[test]
fn a_silenced_finding_does_not_stop() {
    let store = "global_store_dword v1, v0, s[6:7] ; amdgcn-ls: allow(out-of-bounds)";
    let project = project_with(&one_wave(&format!("v_lshlrev_b32 v1, 3, v0\n{store}")));
    assert_eq!(Client::at(&project, "s_load").go("continue"), "exit 0");
}
