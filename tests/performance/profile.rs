//! A trace laid over its source. The trace is made up, in the form that rocprofv3 writes.

use serde_json::{Value, json};

use super::*;

const TRACE: &str = "run/ui_output_agent_1_dispatch_2/code.json";

const SOURCE: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942"
sum = 3
.macro add_next at
    global_load_dword v2, v0, s[0:1] offset:\at
    s_waitcnt vmcnt(0)
    v_add_f32 v[sum], v[sum], v2
.endm
.type k,@function
k:
    s_mov_b32 s2, 9
.Lround:
    add_next 4
    add_next 8
    s_sub_u32 s2, s2, 1
    s_cbranch_scc0 .Lround
    s_endpgm
"#;

/// The latencies and the idle time add up to 10,000.
const ROWS: &str = r#"{"version": "3.0.0", "code": [["; k", 0, 0, "k", 1, 256, 0, 0, 0, 0],
["s_mov_b32 s2, 9", 0, 1, "", 1, 256, 1, 4, 0, 0],
["global_load_dword v2, v0, s[0:1] offset:4", 0, 2, "", 1, 260, 10, 40, 0, 160],
["s_waitcnt vmcnt(0)", 0, 3, "", 1, 268, 10, 2592, 2552, 0],
["v_add_f32_e32 v3, v3, v2", 0, 4, "", 1, 272, 10, 40, 0, 0],
["global_load_dword v2, v0, s[0:1] offset:8", 0, 5, "", 1, 276, 10, 40, 0, 0],
["s_waitcnt vmcnt(0)", 0, 6, "", 1, 284, 10, 7000, 6960, 0],
["v_add_f32_e32 v3, v3, v2", 0, 7, "", 1, 288, 10, 40, 0, 0],
["s_sub_u32 s2, s2, 1", 0, 8, "", 1, 292, 10, 40, 0, 0],
["s_cbranch_scc0 65526", 0, 9, "", 1, 296, 10, 40, 0, 0],
["s_endpgm", 0, 10, "", 1, 300, 1, 4, 0, 0]]}"#;

fn project(source: &str) -> Project {
    Project::new().file(FILE, source).file(TRACE, ROWS)
}

fn column(records: &[Value], key: &str) -> Value {
    records.iter().map(|record| record[key].clone()).collect()
}

fn editor(project: &Project) -> Editor<'_> {
    let mut editor = Editor::start_with(project, json!({}), json!({"profile": "run"}));
    editor.open(FILE);
    editor
}

#[test]
fn a_trace_is_matched_to_its_lines_through_macros() {
    let rows = project(SOURCE).run("profile --format json run a.s").records();
    assert_eq!(column(&rows, "line"), json!([10, 12, 12, 12, 13, 13, 13, 14, 15, 16]));
    assert_eq!(json!([rows[5]["address"], rows[5]["stall"], rows[5]["awaited_lines"]]), json!([284, 6960, [13]]));
}

#[test]
fn the_loads_of_a_wait_are_in_the_order_of_their_issue() {
    let rows = [
        ("global_load_dword v1, v0, s[0:1]", 1),
        ("global_load_dword v2, v0, s[0:1]", 10),
        ("s_waitcnt vmcnt(0)", 10),
        ("global_load_dword v3, v0, s[0:1]", 10),
        ("s_cbranch_scc0 65530", 10),
        ("s_endpgm", 1),
    ];
    let rows = rows.iter().zip([0, 8, 16, 20, 28, 32]).map(|((text, hits), at)| format!("{at},\"{text}\",{hits},40\n"));
    let trace = format!("Vaddr,Instruction,Hitcount,Latency\n{}", String::from_iter(rows));
    let rows = Project::new().file("a.csv", trace).run("profile --format json --target gfx942 a.csv").records();
    assert_eq!(rows[2]["awaited_lines"], json!([rows[0]["line"], rows[3]["line"], rows[1]["line"]]));
}

#[test]
fn without_a_source_the_lines_are_those_of_the_listing() {
    let project = project(SOURCE);
    let (listing, said) = (project.run("profile --listing run").stdout, project.run("profile run").stdout);
    let words = |needle: &str| Vec::from_iter(said.lines().find(|it| it.contains(needle)).unwrap().split_whitespace());
    let (first, last) = (line_of(&listing, "offset:4").to_string(), line_of(&listing, "s_cbranch").to_string());
    assert_eq!(words("99.9%"), [&first, "to", &last, "99.9%", "10", "999"]);
    assert_eq!(words("0x11c")[1..], ["0x11c", "70.0%", "10", "696", "s_waitcnt", "vmcnt(0)"]);
    assert_eq!(words("offset:8")[2], format!("{}:", line_of(&listing, "offset:8")));
}

#[test]
fn changes_since_the_trace_are_named() {
    let edited = SOURCE.replace("s2, 9", "s2, 19").replace("    s_sub", "    v_mov_b32 v4, 0\n    s_sub");
    let said = project(&edited).run("profile run a.s").stdout;
    let expected =
        "2 instructions have changed since the trace:\n  line 10 was s_mov_b32 s2, 9\n  line 14 is not in the trace\n";
    assert!(said.contains(expected), "{said}");
}

#[test]
fn a_trace_of_another_kernel_and_a_cut_off_one_are_refused() {
    let project = project(GEMM).file("cut.json", &ROWS[..300]);
    let (other, cut) = (project.run("profile run a.s"), project.run("profile cut.json"));
    assert!(other.status == 1 && other.stderr.contains("the trace is of another kernel"), "{other:?}");
    assert!(cut.status == 2 && cut.stderr.contains("it is cut off"), "{cut:?}");
    assert_eq!(other.stdout + &cut.stdout, "");
}

#[test]
fn an_editor_gets_heat_hints_and_a_lens_to_the_hottest_line() {
    let project = project(SOURCE);
    let editor = &mut editor(&project);
    let heat = editor.request("amdgcn/heat", editor.document(FILE));
    let share = |needle: &str| {
        array(&heat["lines"]).iter().find(|it| it["line"] == line_of(SOURCE, needle) - 1).unwrap()["share"].clone()
    };
    assert_eq!([share("add_next 8"), share("s_waitcnt")], [0.708, 0.9592]);
    assert!(hints_at(editor, "add_next 8").contains(&"takes 70.8%, stalls 696 cycles".to_owned()));
    assert!(lens_titles(editor).contains(&"Hottest in the trace: line 13, with 70.0% of the time".to_owned()));

    editor.replace(FILE, "s2, 9", "s2, 19");
    assert_eq!(hints_at(editor, "s2, 19"), ["changed since the trace"]);
}

#[test]
fn an_editor_is_told_why_a_trace_gives_no_times_and_sees_a_new_one() {
    let project = project(SOURCE).file(TRACE, &ROWS[..300]);
    let editor = &mut editor(&project);
    assert!(lens_titles(editor)[0].contains("it is cut off"));
    project.write(TRACE, ROWS);
    assert_eq!(editor.request("amdgcn/heat", editor.document(FILE))["error"], Value::Null);
}
