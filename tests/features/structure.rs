//! The outline, workspace symbols, links, folding and semantic tokens.

use super::*;

fn names(symbols: &Value) -> Vec<&str> {
    list(symbols).iter().map(|symbol| symbol["name"].as_str().unwrap()).collect()
}

#[test]
fn the_outline_nests_labels_in_their_function() {
    let project = project();
    let editor = &mut editor(&project);
    let outline = ask_about_file(editor, "documentSymbol", MAIN);
    assert_eq!(
        (names(&outline), names(&outline[2]["children"])),
        (vec!["tile", "USE_DOT", "gemm"], vec!["again", "main loop", "loop"])
    );
    assert_eq!(outline[2]["range"]["end"], editor.range_of(MAIN, "s_endpgm")["end"]);
    let outline = ask_about_file(editor, "documentSymbol", INCLUDE);
    assert_eq!(
        (names(&outline), &outline[2]["detail"]),
        (vec!["LANES", "scale", "clear", "index"], &json!("first, count"))
    );
}

#[test]
fn the_outline_is_flat_for_a_client_that_cannot_nest() {
    let project = project();
    let editor = &mut Editor::start(&project);
    editor.open(MAIN);
    let last = ask_about_file(editor, "documentSymbol", MAIN)[3].take();
    assert_eq!((shown(editor, &last["location"]), &last["containerName"]), ("gemm.s: «again»:".into(), &json!("gemm")));
}

#[test]
fn workspace_symbols_come_from_includes_too() {
    let project = project();
    let editor = &mut editor(&project);
    editor.close(INCLUDE);
    let symbols = editor.request("workspace/symbol", json!({"query": "le"}));
    assert_eq!(names(&symbols), ["tile", "LANES", "scale", "clear"]);
    assert_eq!(symbols[1]["location"]["uri"], project.uri(INCLUDE));
}

#[test]
fn an_include_is_a_link() {
    let project = project();
    let editor = &mut editor(&project);
    let expected = json!([{"range": editor.range_of(MAIN, INCLUDE), "target": project.uri(INCLUDE)}]);
    assert_eq!(ask_about_file(editor, "documentLink", MAIN), expected);
}

#[test]
fn blocks_branches_functions_and_comments_fold() {
    let project = project();
    let editor = &mut editor(&project);
    let mut folds = |name: &str| -> Vec<(usize, usize)> {
        let ranges = ask_about_file(editor, "foldingRange", name);
        list(&ranges).iter().map(|range| (number(&range["startLine"]) + 1, number(&range["endLine"]) + 1)).collect()
    };
    assert_eq!(folds(MAIN), [(11, 33), (24, 25), (26, 27), (37, 40)]);
    assert_eq!(folds(INCLUDE), [(1, 2), (7, 8), (11, 16), (13, 15)]);
}

/// Each token as `text=type`.
fn tokens(editor: &Editor, name: &str, answer: &Value) -> Vec<String> {
    let types = &editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let (mut line, mut column) = (0, 0);
    let token = |data: &[Value]| {
        column = number(&data[1]) + if data[0] == 0 { column } else { 0 };
        line += number(&data[0]);
        let text: Vec<u16> =
            editor.text(name).lines().nth(line).unwrap().encode_utf16().skip(column).take(number(&data[2])).collect();
        format!("{}={}", String::from_utf16_lossy(&text), types[number(&data[3])].as_str().unwrap())
    };
    list(&answer["data"]).chunks(5).map(token).collect()
}

#[test]
fn semantic_tokens_tell_names_apart_and_dim_inactive_branches() {
    let project = project();
    let editor = &mut editor(&project);
    let mut tokens_on = |name: &str, lines: &str| {
        let mut params = editor.document(name);
        params["range"] = editor.range_of(name, lines);
        let (part, whole) = (
            editor.request("textDocument/semanticTokens/range", params),
            ask_about_file(editor, "semanticTokens/full", name),
        );
        let part = tokens(editor, name, &part).join(" ");
        assert!(tokens(editor, name, &whole).join(" ").contains(&part));
        part
    };
    assert_eq!(
        tokens_on(MAIN, "factor=2.0\n "),
        "scale=macro v=variable tile=variable factor=parameter v_mov_b32=function v=variable tile=variable"
    );
    assert_eq!(tokens_on(MAIN, "USE_DOT\n "), ".if=keyword USE_DOT=variable v_mov_b32 v[tile+1], 1=comment");
    assert_eq!(tokens_on(INCLUDE, ".rept"), ".rept=keyword count=parameter");
}
