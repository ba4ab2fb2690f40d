//! The editor features, over LSP, on a kernel with macros and an include.

mod completion;
mod hints;
mod hover;
mod navigation;
mod pictures;
mod registers;
mod rename;
mod robustness;
mod structure;

use serde_json::{Value, json};

use crate::harness::{Editor, Project};

const MAIN: &str = "gemm.s";
const INCLUDE: &str = "tiles.inc";

fn project() -> Project {
    Project::new().file(MAIN, include_str!("gemm.s")).file(INCLUDE, include_str!("tiles.inc"))
}

/// An editor with every capability that a feature asks about, and both files open.
fn editor(project: &Project) -> Editor<'_> {
    editor_with_settings(project, Value::Null)
}

fn editor_with_settings(project: &Project, settings: Value) -> Editor<'_> {
    let formats = json!(["markdown", "plaintext"]);
    let capabilities = json!({"textDocument": {
        "hover": {"contentFormat": formats},
        "completion": {"completionItem": {"snippetSupport": true, "documentationFormat": formats}},
        "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
        "rename": {"prepareSupport": true},
    }});
    let mut editor = Editor::start_with(project, capabilities, settings);
    editor.open(MAIN);
    editor.diagnostics(MAIN);
    editor.open(INCLUDE);
    editor
}

/// The parameters of a request at the `¦` in `marked`, which is otherwise a piece of the file.
fn at(editor: &Editor, name: &str, marked: &str) -> Value {
    let (before, after) = marked.split_once('¦').expect("a cursor");
    let mut params = editor.at(name, &format!("{before}{after}"));
    let column = params["position"]["character"].as_u64().unwrap() as usize;
    params["position"]["character"] = json!(column + before.encode_utf16().count());
    params
}

fn ask(editor: &mut Editor, method: &str, name: &str, marked: &str) -> Value {
    editor.request(&format!("textDocument/{method}"), at(editor, name, marked))
}

fn ask_about_file(editor: &mut Editor, method: &str, name: &str) -> Value {
    editor.request(&format!("textDocument/{method}"), editor.document(name))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no number")) as usize
}

/// The range's line without its comment, with the range in `«` and `»`.
fn marked(text: &str, range: &Value) -> String {
    let line: Vec<u16> = text.lines().nth(number(&range["start"]["line"])).unwrap().encode_utf16().collect();
    let (start, end) = (number(&range["start"]["character"]), number(&range["end"]["character"]));
    let [before, inside, after] = [&line[..start], &line[start..end], &line[end..]].map(String::from_utf16_lossy);
    format!("{before}«{inside}»{}", after.split(';').next().unwrap()).trim().to_owned()
}

/// The last part of a URI.
fn file_name(uri: &str) -> &str {
    uri.rsplit('/').next().unwrap()
}

/// As `file: marked line`.
fn shown(editor: &Editor, location: &Value) -> String {
    let name = file_name(location["uri"].as_str().unwrap_or_else(|| panic!("{location} is no location")));
    format!("{name}: {}", marked(editor.text(name), &location["range"]))
}

/// It is a sketch, which leaves two results unread and a branch without its compare.
#[test]
fn the_kernel_assembles() {
    let found = editor(&project()).diagnostics(MAIN);
    let places = found.iter().map(|found| (number(&found["range"]["start"]["line"]) + 1, found["code"].as_str()));
    let places = places.filter(|place| !matches!(place.1, Some("misaligned-access" | "endless-loop")));
    let expected = [(15, Some("lost-result")), (19, Some("lost-result")), (23, Some("unset-register"))];
    assert_eq!(Vec::from_iter(places), expected);
}
