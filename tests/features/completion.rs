use super::*;
use crate::harness::for_target;

/// Types `line`, which has a `¦`, above the line that starts with `anchor`; asks there; and takes the line out again.
fn ask_while_typing(editor: &mut Editor, method: &str, (name, anchor): (&str, &str), line: &str) -> Value {
    let typed = format!("/**/{}\n", line.replace('¦', ""));
    editor.replace(name, anchor, &format!("{typed}{anchor}"));
    let answer = ask(editor, method, name, &format!("/**/{line}"));
    editor.replace(name, &typed, "");
    answer
}

const IN_CODE: (&str, &str) = (MAIN, "again:");

fn items(editor: &mut Editor, place: (&str, &str), line: &str) -> Vec<Value> {
    list(&ask_while_typing(editor, "completion", place, line)["items"]).to_vec()
}

fn item(editor: &mut Editor, place: (&str, &str), line: &str, label: &str) -> Value {
    items(editor, place, line)
        .into_iter()
        .find(|item| item["label"] == label)
        .unwrap_or_else(|| panic!("no {label} at `{line}`"))
}

#[track_caller]
fn assert_offers(editor: &mut Editor, place: (&str, &str), line: &str, wanted: &[&str], unwanted: &[&str]) {
    let items = items(editor, place, line);
    let labels: Vec<&str> = items.iter().map(|item| item["label"].as_str().unwrap()).collect();
    let has = |label: &&str| labels.contains(label);
    assert!(wanted.iter().all(has) && !unwanted.iter().any(has), "at `{line}`: {labels:?}");
}

#[test]
fn a_line_starts_with_a_mnemonic_a_macro_or_a_directive() {
    let project = project();
    let editor = &mut editor(&project);
    assert_offers(editor, IN_CODE, "¦", &["v_mac_f32", "s_endpgm", "scale", "kernel"], &["v_fmac_f32", "tile"]);
    assert_offers(editor, IN_CODE, "top: V_MA¦", &["v_mac_f32"], &["s_endpgm"]);
    assert_offers(editor, IN_CODE, ".p2¦", &[".p2align"], &[".amdhsa_next_free_vgpr"]);
    assert_eq!(item(editor, IN_CODE, ".p2¦", ".p2align")["textEdit"]["range"]["start"]["character"], 4);
    assert!(items(editor, IN_CODE, "s_nop 0 ; v_¦").is_empty() && items(editor, IN_CODE, ".ascii \"ti¦").is_empty());
}

#[test]
fn items_carry_descriptions() {
    let project = project();
    let editor = &mut editor(&project);
    let text = |item: &Value| item["documentation"]["value"].as_str().unwrap_or_default().to_owned();
    assert!(text(&item(editor, IN_CODE, "v_mac_f3¦", "v_mac_f32")).contains("32-bit float"));
    let from_long_list = item(editor, IN_CODE, "¦", "v_mac_f32");
    assert!(text(&editor.request("completionItem/resolve", from_long_list)).contains("32-bit float"));
    assert!(text(&item(editor, IN_CODE, "sca¦", "scale")).contains("in place"));
    assert_eq!(item(editor, IN_CODE, "v_mov_b32 v[ti¦", "tile")["detail"], "= 44");
}

#[test]
fn an_instruction_offers_its_modifiers_and_their_values() {
    let project = project();
    let editor = &mut editor(&project);
    assert_offers(editor, IN_CODE, "global_load_dword v[tile], v0, s[2:3] glc ¦", &["slc"], &["glc", "dlc"]);
    assert_offers(editor, IN_CODE, "s_getreg_b32 s0, hwreg(¦", &["HW_REG_MODE"], &[]);
    editor.open_text("rdna.s", &for_target("gfx1201", "s_endpgm"));
    let load = "global_load_b32 v0, v[0:1], off th:¦";
    assert_offers(editor, ("rdna.s", "s_endpgm"), load, &["TH_LOAD_NT"], &["TH_STORE_NT"]);
}

#[test]
fn expressions_offer_names() {
    let project = project();
    let editor = &mut editor(&project);
    assert_offers(editor, IN_CODE, "s_branch ¦", &["again", "gemm"], &["1", "scale"]);
    assert_offers(editor, IN_CODE, "v_mov_b32 v[¦", &["tile"], &["again", ".amdgcn.next_free_vgpr"]);
    assert_offers(editor, IN_CODE, ".if LA¦", &["LANES"], &["tile"]);
    assert_offers(editor, IN_CODE, "scale v1, ¦", &["factor=", "LANES"], &[]);
    assert_offers(editor, IN_CODE, "s_mov_b64 ex¦", &["exec"], &["exec_lo"]);
    assert_offers(editor, (INCLUDE, "  .endr"), r"v_mov_b32 v[\¦", &["first", "count"], &["factor", "index"]);
}

#[test]
fn a_descriptor_offers_the_fields_that_it_lacks() {
    let project = project();
    let unwanted = [".amdhsa_next_free_sgpr", ".amdhsa_wavefront_size32", ".p2align"];
    assert_offers(&mut editor(&project), (MAIN, ".end_amdhsa"), ".¦", &[".amdhsa_group_segment_fixed_size"], &unwanted);
}

#[test]
fn the_kernel_snippet_assembles_with_and_without_snippet_support() {
    let project = project();
    for (mut editor, placeholder) in [(editor(&project), true), (Editor::start(&project), false)] {
        for processor in ["gfx803", "gfx942", "gfx1201"] {
            let (name, header) = (format!("{processor}.s"), format!("; amdgcn-ls: target={processor}\n"));
            editor.open_text(&name, &format!("{header};end"));
            let item = item(&mut editor, (&name, ";end"), "kern¦", "kernel");
            let text = item["textEdit"]["newText"].as_str().unwrap();
            assert_eq!((text.contains("${1:"), item["insertTextFormat"] == 2), (placeholder, placeholder));
            editor.replace(&name, ";end", &text.replace("${1:my_kernel}", "k"));
            assert_eq!(
                (editor.diagnostics(&name).len(), list(&ask_about_file(&mut editor, "codeLens", &name)).len()),
                (0, 1)
            );
        }
    }
}

/// The active signature, with the active parameter in `«` and `»`.
fn signature(editor: &mut Editor, line: &str) -> String {
    let help = ask_while_typing(editor, "signatureHelp", IN_CODE, line);
    let signature = &help["signatures"][number(&help["activeSignature"])];
    let offsets = &signature["parameters"][number(&help["activeParameter"])]["label"];
    let label = signature["label"].as_str().unwrap();
    let Some([start, end]) = offsets.as_array().map(|pair| [number(&pair[0]), number(&pair[1])]) else {
        return label.into();
    };
    format!("{}«{}»{}", &label[..start], &label[start..end], &label[end..])
}

#[test]
fn signature_help_follows_the_cursor() {
    let project = project();
    let editor = &mut editor(&project);
    assert_eq!(signature(editor, "scale ¦"), "scale «register:req», factor=0.5");
    assert_eq!(signature(editor, "scale v[tile + ¦"), "scale «register:req», factor=0.5");
    assert_eq!(signature(editor, "scale v1 ¦"), "scale register:req, «factor=0.5»");
    assert_eq!(signature(editor, "scale fac¦tor=1"), "scale register:req, «factor=0.5»");
    assert_eq!(signature(editor, "scale v1, 2, ¦"), "scale register:req, factor=0.5");
    assert!(signature(editor, "v_add_f32 v[tile], ¦").contains(", «src0», "));
    assert!(ask_while_typing(editor, "signatureHelp", IN_CODE, "v_add_f¦32 v0").is_null());
}

#[test]
fn a_colon_opens_a_list_only_after_a_modifier() {
    let project = project();
    let editor = &mut editor(&project);
    let has_list = ["again:¦", "s[2:¦3]", "offset:¦256"].map(|cursor| {
        let mut params = at(editor, MAIN, cursor);
        params["context"] = json!({"triggerKind": 2, "triggerCharacter": ":"});
        !editor.request("textDocument/completion", params).is_null()
    });
    assert_eq!(has_list, [false, false, true]);
}

/// The line after the item with this label, or else the first, is taken.
fn accepted(editor: &mut Editor, line: &str, label: Option<&str>) -> String {
    let items = items(editor, IN_CODE, line);
    let item = items.iter().find(|item| label.is_none_or(|label| item["label"] == label));
    let item = item.unwrap_or_else(|| panic!("no {label:?} at `{line}`"));
    let mut text = format!("/**/{}", line.replace('¦', ""));
    let [start, end] = ["start", "end"].map(|side| number(&item["textEdit"]["range"][side]["character"]));
    text.replace_range(start..end, item["textEdit"]["newText"].as_str().unwrap());
    text.replace("/**/", "")
}

#[test]
fn the_first_item_for_a_whole_word_changes_nothing() {
    let project = project();
    let editor = &mut editor(&project);
    editor.replace(MAIN, "again:", "s_base0 = 4\nloop:\ns_nop 0\nloop_1:\nagain:");
    for line in ["v_mov_b32 v0, v1 row_shl:1 row_mask:0¦", "clear v1, s0¦", "s_branch loop¦", "s_mov_b32 s0, s0¦"] {
        assert_eq!(accepted(editor, line, None), line.replace('¦', ""));
    }
}

#[test]
fn completing_inside_a_word_replaces_it() {
    let project = project();
    let editor = &mut editor(&project);
    for (line, label, expected) in [
        ("image_load v[0:3], v0, s[0:7] dmask¦:0xf", "dmask:", "image_load v[0:3], v0, s[0:7] dmask:0xf"),
        ("v_mov_b32 v0, v1 row_sh¦r:1", "row_shl:", "v_mov_b32 v0, v1 row_shl:1"),
        ("s_getreg_b32 s0, hw¦reg(1)", "hwreg(", "s_getreg_b32 s0, hwreg(1)"),
        ("v_m¦ul_f32 v0, v1, v2", "v_mac_f32", "v_mac_f32 v0, v1, v2"),
        ("v_mov_b32 v[t¦ile+1], 0", "tile", "v_mov_b32 v[tile+1], 0"),
        ("v_ad¦_f32 v0, v1, v2", "v_add_f32", "v_add_f32 v0, v1, v2"),
        ("scale v1, fa¦ctor=2", "factor=", "scale v1, factor=2"),
    ] {
        assert_eq!(accepted(editor, line, Some(label)), expected);
    }
}

#[test]
fn a_modifier_opens_its_values_in_a_client_that_can() {
    let project = project();
    let command = "editor.action.triggerSuggest";
    for (commands, expected) in [(json!([command]), json!(command)), (json!([]), Value::Null)] {
        let mut editor =
            Editor::start_with(&project, json!({"experimental": {"amdgcnCommands": commands}}), Value::Null);
        editor.open_text("rdna.s", &for_target("gfx1201", "s_endpgm"));
        let item = item(&mut editor, ("rdna.s", "s_endpgm"), "global_load_b32 v0, v[0:1], off t¦", "th:");
        assert_eq!(item["command"]["command"], expected);
    }
}

#[test]
fn the_next_word_is_kept_and_the_cursor_stays_in_front_of_it() {
    let project = project();
    let editor = &mut editor(&project);
    for (line, label, expected) in [
        ("v_mov_b32 v0, v1 row_shl:1 row_m¦bank_mask:0x3", "row_mask:", "row_shl:1 row_mask:$0 bank_mask:0x3"),
        ("v_mov_b32 v0, v1 row_shl:1 ¦bank_mask:0x3", "row_mask:", "row_shl:1 row_mask:$0 bank_mask:0x3"),
        ("v_mov_b32 v0, v1 row_shl:1 row_mask:¦bank_mask:0x3", "0xf", "row_shl:1 row_mask:0xf$0 bank_mask:0x3"),
        ("global_load_dword v1, v0, s[2:3] gl¦slc", "glc", "s[2:3] glc$0 slc"),
        ("s_waitcnt vm¦lgkmcnt(0)", "vmcnt(", "s_waitcnt vmcnt($0 lgkmcnt(0)"),
        ("s_no¦v_mov_b32 v0, 0", "s_nop", "s_nop$0 v_mov_b32 v0, 0"),
        ("s_mov_b32 s0, ti¦elsewhere", "tile", "s0, tile$0 elsewhere"),
    ] {
        let found = accepted(editor, line, Some(label));
        assert!(found.ends_with(expected), "{found}");
    }
    assert_offers(editor, IN_CODE, "v_mov_b32 v0, v1 row_shl:1 ¦bank_mask:0x3", &["row_mask:"], &["bank_mask:"]);
    assert!(items(editor, IN_CODE, "s_mov_b64 s¦[tile:tile+1], 0").is_empty());
}

#[test]
fn a_value_replaces_the_one_that_is_there() {
    let project = project();
    let editor = &mut editor(&project);
    for (line, label, expected) in [
        ("v_mov_b32 v0, v1 dst_sel:¦WORD_1", "BYTE_0", "v_mov_b32 v0, v1 dst_sel:BYTE_0"),
        ("v_mov_b32 v0, v1 dst_sel:BY¦WORD_1", "BYTE_0", "v_mov_b32 v0, v1 dst_sel:BYTE_0"),
        ("v_mov_b32 v0, v1 row_shl:1 row_mask:¦3", "0xf", "v_mov_b32 v0, v1 row_shl:1 row_mask:0xf"),
        ("v_mov_b32 v0, v1 quad_perm:¦[0,0,1,1] ; x", "[3,2,1,0]", "v_mov_b32 v0, v1 quad_perm:[3,2,1,0] ; x"),
        ("s_getreg_b32 s0, hwreg(¦HW_REG_STATUS, 0, 1)", "HW_REG_MODE", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 1)"),
    ] {
        assert_eq!(accepted(editor, line, Some(label)), expected);
    }
}

#[test]
fn the_closing_bracket_is_left_to_the_user() {
    let project = project();
    let editor = &mut editor(&project);
    assert_eq!(accepted(editor, "s_waitcnt vm¦", None), "s_waitcnt vmcnt(");
    assert_eq!(accepted(editor, "s_getreg_b32 s0, hw¦", None), "s_getreg_b32 s0, hwreg(");
}

#[test]
fn the_list_closes_once_the_word_is_whole() {
    let project = project();
    let editor = &mut editor(&project);
    let (invoked, typed_on) = (1, 3);
    let cases = [("global_load_dwor¦d", typed_on), ("global_load_dword¦", invoked), ("global_load_dword¦", typed_on)];
    let has_list = cases.map(|(cursor, kind)| {
        let mut params = at(editor, MAIN, cursor);
        params["context"] = json!({"triggerKind": kind});
        !editor.request("textDocument/completion", params).is_null()
    });
    assert_eq!(has_list, [true, true, false]);
    // The template inserts more than its label, so its list stays.
    editor.open_text("new.s", "kernel");
    let mut params = at(editor, "new.s", "kernel¦");
    params["context"] = json!({"triggerKind": typed_on});
    assert_eq!(editor.request("textDocument/completion", params)["items"][0]["label"], "kernel");
}

#[test]
fn a_whole_mnemonic_offers_its_encodings() {
    let project = project();
    let editor = &mut editor(&project);
    let all = ["v_add_f32_dpp", "v_add_f32_e32", "v_add_f32_e64", "v_add_f32_sdwa"];
    assert_offers(editor, IN_CODE, "v_add_f32_¦", &all, &["v_add_f32_e64_dpp"]);
    assert_offers(editor, IN_CODE, "v_add_f32_d¦", &all[..1], &all[1..3]);
    assert_offers(editor, IN_CODE, "v_add_¦", &["v_add_f32"], &all);
    assert_offers(editor, IN_CODE, "v_fma_f32¦", &["v_fma_f32"], &["v_fma_f32_e32", "v_fma_f32_dpp"]);
}
