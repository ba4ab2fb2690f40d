//! What changes a user's files, over LSP and on the command line.

mod actions;
mod rename;
mod rewriting;
mod written_files;

use serde_json::{Value, json};

use crate::harness::{Editor, Project, for_target};

const LOAD: &str = "global_load_dword v0, v[2:3], off";
const USE: &str = "v_add_f32 v1, v0, v0";

/// An editor that takes versions with its edits, and asks for an action's edit when it is chosen.
fn editor(project: &Project) -> Editor<'_> {
    let capabilities = json!({
        "workspace": {"workspaceEdit": {"documentChanges": true}},
        "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
    });
    Editor::start_with(project, capabilities, Value::Null)
}

fn read(project: &Project, name: &str) -> String {
    std::fs::read_to_string(project.path(name)).unwrap()
}

fn applied(text: &str, edits: &Value) -> String {
    let offset = |position: &Value| {
        let [line, character] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + String::from_utf16_lossy(&Vec::from_iter(text[start..].encode_utf16().take(character))).len()
    };
    let mut new = text.to_owned();
    for edit in edits.as_array().unwrap().iter().rev() {
        let range = &edit["range"];
        new.replace_range(offset(&range["start"])..offset(&range["end"]), edit["newText"].as_str().unwrap());
    }
    new
}

/// Applies a workspace edit to the files on disk, and gives each one's name and version.
fn apply(project: &Project, edit: &Value) -> Vec<(String, Option<i64>)> {
    let apply = |change: &Value| {
        let name = change["textDocument"]["uri"].as_str().unwrap().strip_prefix(&project.uri("")).unwrap();
        let name = name.trim_start_matches('/');
        project.write(name, applied(&read(project, name), &change["edits"]));
        (name.to_owned(), change["textDocument"]["version"].as_i64())
    };
    let mut files = Vec::from_iter(edit["documentChanges"].as_array().unwrap().iter().map(apply));
    files.sort();
    files
}
