use super::*;

const GEMM: &str = "gemm_tile.s";

fn with_gemm(project: &Project, capabilities: Value) -> Editor<'_> {
    let mut editor = Editor::start_with(project, capabilities, Value::Null);
    editor.open_text(GEMM, include_str!("../../examples/gemm_tile.s"));
    editor
}

fn pictures(editor: &mut Editor, marked: &str) -> Value {
    editor.request("amdgcn/pictures", at(editor, GEMM, marked))
}

#[test]
fn an_lds_access_has_its_lanes_against_the_banks() {
    let project = project();
    let editor = &mut with_gemm(&project, json!({}));
    let banks = &pictures(editor, "¦ds_read_b64 v[10:11]")["banks"];
    let expected = json!({"lane": 17, "group": 1, "address": 136, "banks": [2, 3], "collidingBanks": [2, 3]});
    assert_eq!((&banks["bankCount"], &banks["lanes"][17]), (&json!(32), &expected));
    editor.replace(GEMM, "PAD = 0", "PAD = 8");
    let banks = &pictures(editor, "¦ds_read_b64 v[10:11]")["banks"];
    assert_eq!(list(&banks["lanes"]).iter().filter(|lane| lane["collidingBanks"] == json!([])).count(), 64);
    editor.replace(GEMM, "ds_read_b64 v[10:11], v4", "ds_read_b64 v[10:11], v6");
    assert!(pictures(editor, "¦ds_read_b64 v[10:11]")["note"].as_str().unwrap().contains("not known"));
}

#[test]
fn a_matrix_operand_has_its_layout() {
    let project = project();
    let editor = &mut with_gemm(&project, json!({}));
    let matrices =
        |pictures: &Value| Value::from_iter(list(&pictures["layouts"]).iter().map(|it| it["matrix"].clone()));
    assert_eq!(matrices(&pictures(editor, "¦v_mfma")), json!(["A", "B", "D"]));
    let factor = pictures(editor, "a[0:3], ¦v[10:11]");
    assert_eq!((matrices(&factor), &factor["layouts"][0]["registers"]), (json!(["A"]), &json!(["v10", "v11"])));
    let element = json!({"row": 1, "column": 7, "lane": 17, "register": 1, "bit": 16});
    assert_eq!(factor["layouts"][0]["elements"][16 + 7], element);
    let hover = ask(editor, "hover", GEMM, "a[0:3], ¦v[10:11]");
    assert!(hover["contents"]["value"].as_str().unwrap().contains("= lane % 16"), "{hover}");
}

#[test]
fn a_kernel_has_its_live_registers() {
    let project = project();
    let editor = &mut with_gemm(&project, json!({}));
    let live = &pictures(editor, "¦global_store")["live"];
    let line = editor.range_of(GEMM, "global_store")["start"]["line"].take();
    assert_eq!(live["bars"][number(&live["cursor"])], json!({"line": line, "vgprs": 1, "agprs": 4}));
    assert_eq!(pictures(editor, "¦gemm_tile:")["live"]["name"], "gemm_tile");
}

#[test]
fn lenses_lead_to_the_pictures_and_give_a_loop_s_cost() {
    let project = project();
    for commands in [vec!["amdgcn.showPictures"], vec![]] {
        let editor = &mut with_gemm(&project, json!({"experimental": {"amdgcnCommands": commands}}));
        let lenses = ask_about_file(editor, "codeLens", GEMM);
        let named: Vec<_> = list(&lenses).iter().map(|lens| lens["command"]["command"].as_str().unwrap()).collect();
        let of_loop = commands.first().copied().unwrap_or_default();
        assert_eq!(named, [commands, vec!["", of_loop]].concat());
        assert_eq!(lenses[named.len() - 1]["range"]["start"], editor.range_of(GEMM, "global_load")["start"]);
    }
}
