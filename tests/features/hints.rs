use super::*;
use crate::harness::range;

/// The lines that have hints, with each hint in `«` and `»`.
fn hinted_lines(settings: Value, name: &str) -> Vec<String> {
    let project = project();
    let mut editor = editor_with_settings(&project, json!({"inlayHints": settings}));
    let mut params = editor.document(name);
    params["range"] = range((0, 0), (1000, 0));
    let hints = editor.request("textDocument/inlayHint", params);
    let on_one_line = list(&hints).chunk_by(|a, b| a["position"]["line"] == b["position"]["line"]);
    let line = |hints: &[Value]| {
        let mut text: Vec<u16> =
            editor.text(name).lines().nth(number(&hints[0]["position"]["line"])).unwrap().encode_utf16().collect();
        for hint in hints.iter().rev() {
            let column = number(&hint["position"]["character"]);
            text.splice(column..column, format!("«{}»", hint["label"].as_str().unwrap()).encode_utf16());
        }
        String::from_utf16_lossy(&text).trim().to_owned()
    };
    on_one_line.map(line).collect()
}

#[test]
fn registers_are_resolved_and_words_decoded() {
    let expected = [
        "global_load_dword v[tile+1]«v41», v0, s[2:3]",
        "scale v[tile+1]«v41», factor=2.0",
        "/* é😀 */ v_mov_b32 v[tile]«v40», 0x3fc00000",
        "v_add_f32 v[tile]«v44», v41, v40",
        ".long 0xd2850000, 0x00025100«v_mul_lo_u32 v0, v0, v40»",
    ];
    assert_eq!(hinted_lines(json!({}), MAIN), expected);
    let expected = [r"v_mul_f32 \register«v41», \factor, \register«v41»", r"v_mov_b32 v[\first+index]«v42, v43», 0"];
    assert_eq!(hinted_lines(json!({}), INCLUDE), expected);
}

#[test]
fn offsets_and_bytes_are_optional() {
    let lines =
        hinted_lines(json!({"resolvedRegisters": false, "decodedWords": false, "offsets": true, "bytes": true}), MAIN);
    let expected = [
        "«002c»clear tile+2, LANES/32«8 bytes»",
        "«0034»v_add_f32 v[tile], v41, v40«29 51 58 02»",
        "«0038»s_cbranch_scc1 again«fe ff 85 bf»",
    ];
    assert_eq!(lines[7..10], expected);
}

#[test]
fn live_registers_mark_their_peak() {
    let lines = hinted_lines(json!({"resolvedRegisters": false, "liveRegisters": true}), MAIN);
    let peaks: Vec<_> = lines.iter().filter(|line| line.contains("peak")).collect();
    assert_eq!(peaks, ["clear tile+2, LANES/32«4 VGPRs live (peak)»"]);
    assert_eq!(lines[lines.len() - 2], "global_store_dwordx2 v0, v[40:41], s[2:3]«3 VGPRs live»");
}

#[test]
fn an_image_s_registers_are_named_in_hints_and_in_signature_help() {
    let line = "image_sample v[0:2], v[4:5], s[0:7], s[8:11] dmask:0xb dim:2D tfe d16";
    let project = Project::new().file("a.s", crate::harness::for_target("gfx1030", line));
    for (is_on, expected) in [(true, json!(["R|G, A, status", "x, y"])), (false, json!([]))] {
        let mut editor = Editor::start_with(&project, json!({}), json!({"inlayHints": {"imageRegisters": is_on}}));
        editor.open("a.s");
        let mut params = editor.document("a.s");
        params["range"] = range((0, 0), (2, 0));
        let hints = editor.request("textDocument/inlayHint", params);
        assert_eq!(Value::from_iter(list(&hints).iter().map(|hint| hint["label"].clone())), expected);
        let help = ask(&mut editor, "signatureHelp", "a.s", "v[4¦:5]").to_string();
        assert!(help.contains("Here the address takes 2 registers: x, y."), "{help}");
    }
}
