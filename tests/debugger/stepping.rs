//! Steps forwards and backwards, the stack, and the way to the instruction that wrote a value.

use serde_json::json;

use super::client::{Client, list, text};
use super::{CODE, one_wave, project_with};
use crate::harness::Project;

#[test]
fn a_session_without_breakpoints_stops_at_the_entry_and_then_runs_to_its_end() {
    let project = project_with(CODE);
    let mut client = Client::launch(&project, &["--save", "out=out.bin"]);
    assert_eq!(client.start(), "entry");
    assert_eq!(client.statement(), "s_load_dwordx4 s[4:7], s[0:1], 0");
    assert_eq!(list(&client.request("threads", json!({}))["threads"]).len(), 2);
    assert_eq!(client.go("stepBack"), "entry");
    assert_eq!(client.go("continue"), "exit 0");
    let right = Vec::from_iter((0..256).flat_map(|index| ((4 * (index ^ 64) + 3) as f32 / 2.0).to_le_bytes()));
    assert_eq!(std::fs::read(project.path("out.bin")).unwrap(), right);
}

#[test]
fn a_macro_call_is_one_line_until_it_is_stepped_into() {
    let project = project_with(CODE);
    let mut client = Client::at(&project, "s_waitcnt vmcnt(0)");
    assert_eq!(client.walk(["next", "next", "stepBack"]), ["quadruple acc", "s_mov_b32 s8, 3", "quadruple acc"]);
    assert_eq!(client.variable(&["Operands", "v[acc]", "[3]"])["value"], "3.0");
    assert_eq!(client.walk(["stepIn", "next"]), [r"double \value ; first", r"double \value ; second"]);
    assert_eq!(client.number("v[acc][3]"), 6.0);
    client.walk(["stepIn"]);
    assert_eq!(client.frame_names(), ["double (macro)", "quadruple (macro)", "k"]);
    assert_eq!(client.variable(&["Operands", "v[acc]"])["evaluateName"], "v4");
    assert_eq!(client.evaluate(r"v[\value]"), client.evaluate("v4"));
    assert_eq!(client.walk(["stepBack", "stepOut"]), [r"double \value ; first", "s_mov_b32 s8, 3"]);
    assert_eq!(client.number("v4[3]"), 12.0);
}

#[test]
fn a_step_by_instruction_enters_macros() {
    let project = project_with(CODE);
    let mut client = Client::at(&project, "quadruple acc");
    for (command, value) in [("next", 6.0), ("next", 12.0), ("stepBack", 6.0)] {
        client.request(command, json!({"threadId": 1, "granularity": "instruction"}));
        assert_eq!((client.outcome(), client.number("v4[3]")), ("step".into(), value));
    }
    assert_eq!(client.frame_names().len(), 3);
    let here = client.frames()[0]["instructionPointerReference"].clone();
    let arguments = json!({"memoryReference": here, "instructionOffset": -8, "instructionCount": 10});
    let listed = list(&client.request("disassemble", arguments)["instructions"]);
    assert_eq!((listed.len(), &listed[0]["presentationHint"], &listed[8]["address"]), (10, &json!("invalid"), &here));
    assert_eq!(listed[8]["instruction"], "v_add_f32 v[acc], v[acc], v[acc]");
}

#[test]
fn calls_are_on_the_stack_and_can_be_stepped_over_both_ways() {
    let project = project_with(CODE);
    let mut client = Client::at(&project, "s_call_b64");
    let [call, after] = ["s_call_b64 s[10:11], halve", "ds_write_b32 v1, v[acc]"];
    assert_eq!(client.walk(["next", "stepBack", "stepIn"]), [after, call, "v_mul_f32 v[acc], 0.5, v[acc]"]);
    assert_eq!(client.frame_names(), ["halve", "k"]);
    assert_eq!(client.walk(["stepOut"]), [after]);
}

#[test]
fn other_waves_advance_only_as_far_as_a_barrier_needs() {
    let project = project_with(CODE);
    let mut client = Client::at(&project, "s_barrier");
    client.break_at("k.s", "ds_write_b32", json!({}));
    assert_eq!(client.walk(["next"]), ["v_xor_b32 v3, 256, v1"]);
    assert_eq!((client.stop["threadId"].clone(), client.number("lds[256]")), (json!(1), 129.5));
    client.stop["threadId"] = json!(2);
    assert_eq!(client.statement(), "v_xor_b32 v3, 256, v1");
    client.walk(["next", "next"]);
    assert_eq!(client.walk(["stepBack"]), ["ds_read_b32 v[acc+1], v3"]);
    client.stop["threadId"] = json!(1);
    assert_eq!(client.statement(), "v_xor_b32 v3, 256, v1");
    assert_eq!(client.walk(["stepBack"]), ["s_barrier"]);
    assert_eq!(client.number("lds[256]"), 0.0);
}

#[test]
fn a_step_past_the_end_of_a_wave_goes_on_in_the_next() {
    let project = project_with(CODE);
    let mut client = Client::at(&project, "s_endpgm");
    let ended = client.stop["threadId"].clone();
    assert_eq!(client.go("next"), "step");
    assert_ne!(client.stop["threadId"], ended);
}

#[test]
fn going_back_far_gives_the_values_that_were_there() {
    let code = "s_mov_b32 s8, 0\n.Lloop:\ns_add_u32 s8, s8, 1\nv_add_u32 v1, v0, v1\ns_cmp_eq_u32 s8, 20000\ns_cbranch_scc0 .Lloop";
    let project = project_with(&one_wave(&format!("v_mov_b32 v1, 0\n{code}")));
    let mut client = Client::at(&project, "s_endpgm");
    for round in [19_999, 12_345, 512, 7] {
        client.break_at("k.s", "s_cmp_eq", json!({"condition": format!("s8 == {round}")}));
        assert_eq!(client.go("reverseContinue"), "breakpoint");
        assert_eq!(client.evaluate("v1"), format!("lane * {round}"));
    }
    assert_eq!(client.go("reverseContinue"), "entry");
}

#[test]
fn a_wrong_result_leads_to_its_store_and_from_there_to_its_cause() {
    let right = Vec::from_iter((0..256).flat_map(|index| ((4 * (index ^ 64) + 3) as f32 / 2.0).to_le_bytes()));
    let faulty =
        CODE.replace("    v_xor_b32", "    v_cmp_ne_u32 vcc, 70, v0\n    v_cndmask_b32 v1, 0, v1, vcc\n    v_xor_b32");
    let project = project_with(&faulty).file("right.bin", right);
    let mut client = Client::launch(&project, &["--expect", "out=@right.bin"]);
    assert_eq!((client.start(), client.go("continue")), ("entry".into(), "exception".into()));
    assert_eq!((&client.stop["description"], &client.stop["threadId"]), (&json!("wrong-result"), &json!(2)));
    assert_eq!(client.statement(), "global_store_dword v2, v[acc+1], s[6:7]");
    for (expression, writer) in [("v5[6]", "ds_read_b32"), ("v3[6]", "v_xor_b32"), ("v1[6]", "v_cndmask_b32")] {
        client.request("amdgcn/goToWrite", json!({"threadId": 2, "expression": expression}));
        assert_eq!(client.outcome(), "goto");
        assert!(client.statement().starts_with(writer));
    }
    assert_eq!(client.evaluate("vcc"), "lanes 0 to 5 and 7 to 63");
    assert_eq!(client.go("continue"), "exit 1");
}

#[test]
fn the_writer_of_an_element_is_found_in_any_workgroup() {
    let project = project_with(CODE);
    let mut client = Client::at(&project, "ds_read_b32");
    for (expression, thread, writer) in
        [("out[200]", 4, "global_store"), ("lds[4]", 3, "ds_write"), ("out[1]", 1, "global_store")]
    {
        client.evaluate(&format!("writer {expression}"));
        assert_eq!(client.event("continued")["threadId"], client.stop["threadId"]);
        assert_eq!((client.outcome(), &client.stop["threadId"]), ("goto".into(), &json!(thread)));
        assert!(client.statement().starts_with(writer));
    }
    assert_eq!(text(&client.stop["description"]), "This instruction writes out[1] from lane 1");
    assert_eq!(client.try_evaluate("writer in[3]"), Err("the run does not write `in[3]`".into()));
    assert_eq!(client.try_evaluate("writer v9"), Err("no instruction of this wave has written `v9` yet".into()));
    assert!(client.statement().starts_with("global_store"));
}

#[test]
fn the_writer_of_a_lane_is_one_that_ran_in_that_lane() {
    let project =
        project_with(&one_wave("v_mov_b32 v1, 7\ns_mov_b64 exec, 3\nv_mov_b32 v1, 3 + 4\nv_writelane_b32 v1, s4, 9"));
    for (lane, writer) in [(0, "v_mov_b32 v1, 3 + 4"), (2, "v_mov_b32 v1, 7"), (9, "v_writelane_b32 v1, s4, 9")] {
        let mut client = Client::at(&project, "s_endpgm");
        client.evaluate(&format!("writer v1[{lane}]"));
        assert_eq!((client.outcome(), client.statement()), ("goto".into(), writer.into()));
    }
}

/// `tests/objects/kernels.hip` has the source, in which this kernel calls a function.
#[test]
fn a_code_object_is_stepped_in_its_disassembly() {
    let project = Project::new().file("kernels.o", include_bytes!("../objects/kernels.o"));
    let launch =
        "--kernel _Z4gemmILi4EEvPKfPfi --workgroup-size 1 --arg arg0=f32[3]:index --arg arg1=f32[3] --arg arg2=3";
    for object in ["1", "2"] {
        let mut client = Client::initialize(&project);
        let flags = Vec::from_iter(launch.split(' ').chain(["--object", object]));
        client.request("launch", json!({"program": "kernels.o", "args": flags}));
        assert_eq!(client.start(), "entry");
        let source = client.frames()[0]["source"].take();
        let arguments = json!({"source": source, "sourceReference": source["sourceReference"]});
        let disassembly = text(&client.request("source", arguments)["content"]);
        let line_of = |mnemonic: &str| disassembly.lines().position(|line| line.contains(mnemonic)).unwrap() + 1;
        client.request("setBreakpoints", json!({"source": source, "breakpoints": [{"line": line_of("s_swappc")}]}));
        assert_eq!([client.go("continue"), client.go("stepIn")], ["breakpoint", "step"]);
        assert_eq!((client.frames().len(), client.frames()[1]["line"].take()), (2, json!(line_of("s_swappc"))));
        client.evaluate("writer arg1[2]");
        assert_eq!((client.outcome(), client.frames()[0]["line"].take()), ("goto".into(), json!(line_of("_store_"))));
    }
}
