//! Launches of all kinds, and how a session ends when something is wrong.

use serde_json::{Value, json};

use super::client::Client;
use super::{CODE, ENDLESS, MACROS, kernel, one_wave, project_with};
use crate::harness::Project;

fn ends_by_itself(client: &mut Client) -> bool {
    client.connection.process.wait().unwrap().success()
}

#[test]
fn a_bad_launch_names_its_cause_and_ends_the_session() {
    let project = project_with(CODE).file("bad.s", kernel("v_mov_b32 v0\ns_endpgm")).file("empty.s", "");
    let launches: [(Value, &str); 8] = [
        (json!({}), "program"),
        (json!({"program": "missing.s"}), "missing.s"),
        (json!({"program": "-"}), "cannot read"),
        (json!({"program": "bad.s"}), "bad.s:5"),
        (json!({"program": "empty.s"}), "kernel"),
        (json!({"program": "k.s", "args": ["--no-such-flag"]}), "--no-such-flag"),
        (json!({"program": "k.s", "args": ["--arg", "in=@absent.npy"]}), "absent.npy"),
        (json!({"program": "k.s", "cwd": "nowhere"}), "nowhere"),
    ];
    for (arguments, cause) in launches {
        let mut client = Client::initialize(&project);
        let message = client.try_request("launch", arguments).unwrap_err();
        assert!(message.contains(cause) && !message.contains('\x1b'), "{message}");
        client.event("terminated");
        client.request("disconnect", json!({}));
        assert!(ends_by_itself(&mut client));
    }
}

#[test]
fn unsaved_text_counts_and_keeps_the_clients_name() {
    let project = Project::new().file("lib/macros.inc", MACROS);
    let mut client = Client::initialize(&project);
    let (name, source) = ("untitled:Untitled-1", kernel(&one_wave("s_mov_b32 s8, COUNT")).replace('\n', "\r\n"));
    let settings = json!({"includeDirs": ["lib"], "defines": {"COUNT": 9}});
    client.request(
        "launch",
        json!({"program": name, "sources": {name: source}, "settings": settings, "stopOnEntry": "false"}),
    );
    client.request("setBreakpoints", json!({"source": {"path": name}, "breakpoints": [{"line": 9}]}));
    assert_eq!(client.start(), "breakpoint");
    assert_eq!((client.frames()[0]["source"]["path"].take(), client.number("s8")), (json!(name), 9.0));
}

#[test]
fn a_launch_without_debugging_prints_its_findings_and_never_stops() {
    let project = project_with(&one_wave("v_lshlrev_b32 v1, 3, v0\nglobal_store_dword v1, v0, s[6:7]"));
    let mut client = Client::initialize(&project);
    client.request("launch", json!({"program": "k.s", "noDebug": true, "sources": []}));
    client.break_at("k.s", "v_lshlrev", json!({}));
    assert_eq!(client.start(), "exit 1");
    assert!(client.output.starts_with("k.s:9: out-of-bounds: "), "{}", client.output);
}

#[test]
fn an_endless_kernel_can_be_paused_and_left() {
    let project = project_with(&one_wave(ENDLESS));
    let mut client = Client::at(&project, "s_add_u32");
    client.request("continue", json!({"threadId": 1}));
    assert_eq!((client.go("pause"), client.go("next")), ("pause".into(), "step".into()));
    client.request("continue", json!({"threadId": 1}));
    client.request("disconnect", json!({}));
    assert!(ends_by_itself(&mut client));
}

#[test]
fn an_endless_kernel_stops_at_the_limit_and_can_be_stepped_back_from_there() {
    let project = project_with(&one_wave(ENDLESS));
    let mut client = Client::launch(&project, &["--max-steps", "10000"]);
    client.start();
    assert_eq!((client.go("continue"), &client.stop["description"]), ("exception".into(), &json!("endless-loop")));
    assert!(client.number("s8") > 3000.0);
    assert_eq!(["stepBack", "continue", "continue"].map(|command| client.go(command)), ["step", "exception", "exit 1"]);
}

#[test]
fn the_process_ends_when_the_client_goes_away() {
    let project = project_with(&one_wave(ENDLESS));
    for is_without_debugging in [false, true] {
        let mut client = Client::initialize(&project);
        let flags = ["--max-steps", "1000000000000000"];
        client.request(
            "launch",
            json!({"program": "k.s", "args": flags, "stopOnEntry": false, "noDebug": is_without_debugging}),
        );
        client.request("configurationDone", json!({}));
        client.connection.input = None;
        assert!(ends_by_itself(&mut client));
    }
}

#[test]
fn a_run_that_is_cut_short_saves_nothing() {
    let project = project_with(&one_wave(ENDLESS)).file("out.bin", "an earlier result");
    let mut client = Client::initialize(&project);
    let flags = ["--max-steps", "1000000000000000", "--save", "out=out.bin"];
    client.request("launch", json!({"program": "k.s", "args": flags, "noDebug": true}));
    client.request("configurationDone", json!({}));
    client.request("disconnect", json!({}));
    assert!(ends_by_itself(&mut client));
    assert_eq!(std::fs::read(project.path("out.bin")).unwrap(), b"an earlier result");
}

#[test]
fn wrong_requests_are_refused_and_the_session_goes_on() {
    let project = project_with(CODE);
    let mut client = Client::at(&project, "s_barrier");
    client.connection.send_bytes(b"{not json");
    let nested = "(".repeat(5000);
    let requests = [
        ("restartFrame", json!({})),
        ("next", json!({})),
        ("next", json!({"threadId": 0})),
        ("stepBack", json!({"threadId": 99})),
        ("scopes", json!({"frameId": 12345})),
        ("evaluate", json!({"expression": nested})),
        ("evaluate", json!({"expression": "v1[64]"})),
        ("evaluate", json!({"expression": "1 / 0"})),
        ("evaluate", json!({"expression": "f64(lds[508])"})),
        ("launch", json!({"program": "k.s"})),
    ];
    for (command, arguments) in requests {
        assert!(!client.try_request(command, arguments).unwrap_err().contains("internal error"));
    }
    assert_eq!(client.go("continue"), "exit 0");
    assert_eq!(client.try_request("next", json!({"threadId": 1})), Err("the run has ended".into()));
}
