use super::*;
use crate::harness::range;

fn actions(editor: &mut Editor, name: &str, range: Value, only: &str) -> Vec<Value> {
    let mut params = editor.document(name);
    (params["range"], params["context"]) = (range, json!({"diagnostics": [], "only": [only]}));
    editor.request("textDocument/codeAction", params).as_array().unwrap().clone()
}

/// Applies the first action of a kind on the line of `needle`, and gives its title, or else why it is refused.
fn choose(project: &Project, name: &str, needle: &str, kind: &str) -> Result<String, String> {
    let mut editor = editor(project);
    editor.open(name);
    let range = editor.range_of(name, needle);
    let action = actions(&mut editor, name, range, kind).into_iter().next().ok_or("none is offered")?;
    assert!(action["edit"].is_null(), "worked out before it was chosen");
    let resolved = editor.try_request("codeAction/resolve", action).map_err(|error| error["message"].to_string())?;
    apply(project, &resolved["edit"]);
    Ok(resolved["title"].as_str().unwrap().to_owned())
}

#[test]
fn a_fix_adjusts_a_numeric_branch_and_keeps_the_line_ends() {
    let text = |code: &str| for_target("gfx900", code).replace('\n', "\r\n");
    let project = Project::new().file("a.s", text(&format!("{LOAD}\ns_cbranch_scc1 1\n  {USE}\ns_endpgm")));
    let title = choose(&project, "a.s", USE, "quickfix").unwrap();
    assert_eq!(title, "Insert `s_waitcnt vmcnt(0)`");
    let expected = format!("{LOAD}\ns_cbranch_scc1 2\n  s_waitcnt vmcnt(0)\n  {USE}\ns_endpgm");
    assert_eq!(read(&project, "a.s"), text(&expected));
    choose(&project, "a.s", "s_cbranch", "refactor").unwrap();
    assert_eq!(
        read(&project, "a.s"),
        text(&expected.replace("1 2", "1 .Ltarget1").replace("s_end", ".Ltarget1:\ns_end"))
    );
}

#[test]
fn the_end_of_the_range_is_not_in_it() {
    let project = Project::new().file("a.s", for_target("gfx900", &format!("{LOAD}\n{USE}")));
    let mut editor = editor(&project);
    editor.open("a.s");
    let counts = [range((1, 0), (2, 0)), range((1, 0), (2, 1)), range((2, 0), (2, 0))]
        .map(|range| actions(&mut editor, "a.s", range, "quickfix").len());
    assert_eq!(counts, [0, 1, 1]);
}

#[test]
fn a_fix_in_an_include_has_to_suit_the_other_files_that_have_it() {
    let user = |processor: &str| for_target(processor, ".include \"a.inc\"\nfetch");
    let body = format!(".macro fetch\n{LOAD} glc\n.endm\n");
    let project = Project::new().file("new.s", user("gfx942")).file("old.s", user("gfx90a")).file("a.inc", &body);
    assert!(choose(&project, "new.s", "fetch", "quickfix").unwrap_err().contains("In `old.s`"));
    project.write("old.s", user("gfx90a").replace(".include \"a.inc\"\nfetch", ".ifdef A\n.include \"a.inc\"\n.endif"));
    assert!(choose(&project, "new.s", "fetch", "quickfix").unwrap_err().contains("not taken"));
    project.write("old.s", user("gfx942"));
    assert_eq!(choose(&project, "new.s", "fetch", "quickfix").unwrap(), "Replace `glc` with `sc0 sc1` in `a.inc`");
    assert_eq!(read(&project, "a.inc"), body.replace("glc", "sc0 sc1"));
}

#[test]
fn all_fixes_are_one_action() {
    let project = Project::new().file("a.s", for_target("gfx942", &format!("{LOAD} glc\n{USE}")));
    choose(&project, "a.s", LOAD, "source.fixAll").unwrap();
    assert_eq!(read(&project, "a.s"), for_target("gfx942", &format!("{LOAD} sc0 sc1\ns_waitcnt vmcnt(0)\n{USE}")));
}

#[test]
fn a_port_is_worked_out_when_it_is_chosen() {
    let project = Project::new().file("a.s", for_target("gfx1100", "s_barrier\nv_cmp_t_f32 vcc_lo, v0, v1"));
    let mut editor = editor(&project);
    editor.open("a.s");
    let offered = actions(&mut editor, "a.s", range((0, 0), (0, 0)), "refactor");
    let action = offered.iter().find(|action| action["title"] == "Port to gfx1201").unwrap();
    assert!(action["edit"].is_null());
    apply(&project, &editor.request("codeAction/resolve", action.clone())["edit"]);
    let start =
        for_target("gfx1201", "s_barrier_signal -1\ns_barrier_wait -1") + "; TODO(port): gfx1201 has no `v_cmp_t_f32`";
    assert!(read(&project, "a.s").starts_with(&start), "{}", read(&project, "a.s"));
}

#[test]
fn a_document_or_a_range_is_formatted() {
    let text = "k:\r\ns_nop  0 ; é\r\ns_nop  1\r\n";
    let project = Project::new().file("a.s", text).file("x86.s", "movl  $1, %eax\nret\n");
    let mut editor = editor(&project);
    let mut format = |name: &str, method: &str| {
        editor.open(name);
        let mut params = editor.document(name);
        (params["range"], params["options"]) = (range((2, 0), (3, 0)), json!({"tabSize": 2, "insertSpaces": true}));
        editor.request(&format!("textDocument/{method}"), params)
    };
    assert_eq!(applied(text, &format("a.s", "formatting")), format!("k:\r\n{:40}; é\r\n  s_nop 1\r\n", "  s_nop 0"));
    assert_eq!(applied(text, &format("a.s", "rangeFormatting")), "k:\r\ns_nop  0 ; é\r\n  s_nop 1\r\n");
    assert_eq!(format("x86.s", "formatting"), Value::Null);
}

#[test]
fn a_fix_inside_a_jump_table_is_not_offered() {
    let jump = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, s2\ns_addc_u32 s5, s5, 0\ns_cbranch_scc1 1\ns_setpc_b64 s[4:5]";
    let project = Project::new().file("a.s", for_target("gfx900", &format!("{LOAD}\n{jump}\n{USE}\ns_endpgm")));
    assert!(project.run("check a.s").stdout.contains("missing-wait"));
    assert_eq!(choose(&project, "a.s", USE, "quickfix").unwrap_err(), "none is offered");
}

#[test]
fn an_action_for_an_older_text_is_refused() {
    let project = Project::new().file("a.s", for_target("gfx900", &format!("{LOAD}\n{USE}")));
    let mut editor = editor(&project);
    editor.open("a.s");
    let action = actions(&mut editor, "a.s", range((2, 0), (2, 0)), "quickfix").remove(0);
    editor.replace("a.s", "v1, v0", "v4, v0");
    assert!(editor.try_request("codeAction/resolve", action).unwrap_err().to_string().contains("has changed"));
}

#[test]
fn a_long_file_is_formatted_with_few_edits() {
    let text = "s_nop  0\r\n".repeat(5000) + "s_endpgm";
    let project = Project::new().file("a.s", &text);
    let mut editor = editor(&project);
    editor.open("a.s");
    let mut params = editor.document("a.s");
    params["options"] = json!({"tabSize": 2, "insertSpaces": true});
    let edits = editor.request("textDocument/formatting", params);
    assert!(edits.as_array().unwrap().len() < 50);
    assert_eq!(applied(&text, &edits), "  s_nop 0\r\n".repeat(5000) + "  s_endpgm");
}
