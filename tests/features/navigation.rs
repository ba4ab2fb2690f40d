use super::*;

fn definition(editor: &mut Editor, name: &str, marked: &str) -> String {
    let location = ask(editor, "definition", name, marked);
    shown(editor, &location)
}

fn references(editor: &mut Editor, name: &str, marked: &str, with_declaration: bool) -> Vec<String> {
    let mut params = at(editor, name, marked);
    params["context"] = json!({"includeDeclaration": with_declaration});
    let locations = editor.request("textDocument/references", params);
    list(&locations).iter().map(|location| shown(editor, location)).collect()
}

fn highlights(editor: &mut Editor, name: &str, cursor: &str) -> Vec<String> {
    let highlights = ask(editor, "documentHighlight", name, cursor);
    let kind = |highlight: &Value| if highlight["kind"] == 3 { "write" } else { "read" };
    list(&highlights)
        .iter()
        .map(|highlight| format!("{} {}", kind(highlight), marked(editor.text(name), &highlight["range"])))
        .collect()
}

#[test]
fn definitions_are_found_across_includes() {
    let project = project();
    let editor = &mut editor(&project);
    assert_eq!(definition(editor, MAIN, "¦LANES"), "tiles.inc: «LANES» = 64");
    assert_eq!(definition(editor, MAIN, "¦scale"), "tiles.inc: .macro «scale» register:req, factor=0.5");
    assert_eq!(definition(editor, MAIN, "¦factor="), "tiles.inc: .macro scale register:req, «factor»=0.5");
    assert_eq!(definition(editor, INCLUDE, r"\fi¦rst"), "tiles.inc: .macro clear «first», count");
    assert_eq!(definition(editor, MAIN, "clear ¦tile"), "gemm.s: .set «tile», 40");
    assert_eq!(definition(editor, MAIN, "v_add_f32 v[tile¦]"), "gemm.s: .set «tile», 44");
    assert_eq!(definition(editor, MAIN, "¦1b"), "gemm.s: «1»:");
    assert_eq!(definition(editor, MAIN, ".globl ¦gemm"), "gemm.s: «gemm»:");
    assert_eq!(definition(editor, MAIN, "¦tiles.inc"), "tiles.inc: «»");
    assert_eq!(definition(editor, MAIN, "¦v41"), "gemm.s: scale «v[tile+1]», factor=2.0");
    assert!(ask(editor, "definition", MAIN, "¦0x3fc00000").is_null());
}

#[test]
fn a_name_that_a_macro_defines_leads_to_the_call() {
    let project = project();
    let editor = &mut editor(&project);
    editor.open_text(
        "a.s",
        ".macro alloc name\n\\name = 3\n\\name\\()_end = 4\n.endm\nalloc sum\ns_mov_b32 s[sum], sum_end\n",
    );
    assert_eq!(definition(editor, "a.s", "s[¦sum]"), "a.s: alloc «sum»");
    assert_eq!(definition(editor, "a.s", "¦sum_end"), r"a.s: «\name\()_end = 4»");
}

#[test]
fn references_reach_includes_and_other_open_files() {
    let project = project();
    let editor = &mut editor(&project);
    editor.open_text("other.s", ".include \"tiles.inc\"\ns_mov_b32 s0, LANES ; LANES\n");
    let expected = ["gemm.s: clear tile+2, «LANES»/32", "tiles.inc: «LANES» = 64", "other.s: s_mov_b32 s0, «LANES»"];
    assert_eq!(references(editor, MAIN, "¦LANES", true), expected);
    let expected = [r"gemm.s: scale v[tile+1], «factor»=2.0", r"tiles.inc: v_mul_f32 \register, \«factor», \register"];
    assert_eq!(references(editor, INCLUDE, "¦factor=", false), expected);
    assert_eq!(references(editor, MAIN, "¦1:\n", false), ["gemm.s: s_cbranch_execz «1b»"]);
}

#[test]
fn a_register_is_highlighted_through_ranges_symbols_and_macros() {
    let project = project();
    let editor = &mut editor(&project);
    let expected = [
        "write global_load_dword «v[tile+1]», v0, s[2:3]",
        "write scale «v[tile+1]», factor=2.0",
        "read v_add_f32 v[tile], «v41», v40",
        "read global_store_dwordx2 v0, «v[40:41]», s[2:3]",
    ];
    assert_eq!(highlights(editor, MAIN, "¦v41"), expected);
    assert_eq!(highlights(editor, MAIN, "scale ¦v["), expected);
    assert!(
        highlights(
            editor, MAIN, "¦v40
"
        )
        .contains(&"read «.long 0xd2850000, 0x00025100»".to_owned())
    );
    editor.replace(MAIN, "v41, v40", "v43, v40");
    assert_eq!(
        highlights(editor, MAIN, "¦v43"),
        ["write «clear» tile+2, LANES/32", "read v_add_f32 v[tile], «v43», v40"]
    );
}

#[test]
fn a_name_is_highlighted_where_it_is_written() {
    let project = project();
    assert_eq!(
        highlights(&mut editor(&project), MAIN, "scc1 ¦again"),
        ["write «again»:", "read s_cbranch_scc1 «again»"]
    );
}
