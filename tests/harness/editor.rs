//! An editor as the server sees one. Files are named relative to the project, and positions are UTF-16.

use super::Project;
use super::connection::{Connection, PATIENCE};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::time::{Duration, Instant};

pub(crate) struct Editor<'a> {
    project: &'a Project,
    connection: Connection,
    buffers: HashMap<String, Buffer>,
    /// Everything that the server has sent, in order.
    pub(crate) received: Vec<Value>,
    /// The server's answer to `initialize`.
    pub(crate) capabilities: Value,
    /// What `workspace/configuration` is answered with.
    pub(crate) settings: Value,
    /// In its place, for the folder with this URI.
    pub(crate) folder_settings: HashMap<String, Value>,
}

struct Buffer {
    text: String,
    version: i64,
}

impl<'a> Editor<'a> {
    /// An editor with no setting, and no optional capability but that of taking code actions with their edits.
    pub(crate) fn start(project: &'a Project) -> Editor<'a> {
        Editor::start_with(project, json!({}), Value::Null)
    }

    pub(crate) fn start_with(project: &'a Project, mut capabilities: Value, settings: Value) -> Editor<'a> {
        capabilities["textDocument"]["codeAction"]["codeActionLiteralSupport"] =
            json!({"codeActionKind": {"valueSet": []}});
        Editor::start_with_only(project, capabilities, settings)
    }

    pub(crate) fn start_with_only(project: &'a Project, capabilities: Value, settings: Value) -> Editor<'a> {
        let connection = Connection::spawn(&mut project.command());
        let params =
            json!({"rootUri": project.uri(""), "capabilities": capabilities, "initializationOptions": settings});
        let (buffers, received, folder_settings) = Default::default();
        let mut editor = Editor { project, connection, buffers, received, capabilities, settings, folder_settings };
        editor.capabilities = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.connection.notify(method, params);
    }

    pub(crate) fn send_bytes(&mut self, body: &[u8]) {
        self.connection.send_bytes(body);
    }

    /// The result of a request that must succeed.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method} failed: {error}"))
    }

    /// The result of a request, or its error object.
    pub(crate) fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.ask(method, params);
        self.response(id)
    }

    /// Sends a request without waiting, and returns its id.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.connection.ask(method, params)
    }

    pub(crate) fn response(&mut self, id: u64) -> Result<Value, Value> {
        let response = self.wait_for(|message| message["id"] == id && message.get("method").is_none(), |_| true);
        response.get("error").cloned().map_or_else(|| Ok(response["result"].clone()), Err)
    }

    /// The parameters of the latest message of this method, once they are `wanted`.
    pub(crate) fn notification(&mut self, method: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        self.wait_for(|message| message["method"] == method, |message| wanted(&message["params"]))["params"].take()
    }

    /// Opens a file of the project.
    pub(crate) fn open(&mut self, name: &str) {
        self.open_text(name, &std::fs::read_to_string(self.project.path(name)).unwrap());
    }

    pub(crate) fn open_text(&mut self, name: &str, text: &str) {
        self.buffers.insert(name.to_owned(), Buffer { text: text.to_owned(), version: 1 });
        let document = json!({"uri": self.project.uri(name), "languageId": "amdgcn", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub(crate) fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", self.document(name));
    }

    pub(crate) fn text(&self, name: &str) -> &str {
        &self.buffers[name].text
    }

    /// Replaces the first occurrence of `old`, as an incremental edit.
    pub(crate) fn replace(&mut self, name: &str, old: &str, new: &str) {
        let change = json!({"range": self.range_of(name, old), "text": new});
        self.buffers.get_mut(name).unwrap().text = self.text(name).replacen(old, new, 1);
        self.change(name, json!([change]));
    }

    /// Sends `contentChanges` as they are, under a new version.
    pub(crate) fn change(&mut self, name: &str, changes: Value) {
        let buffer = self.buffers.get_mut(name).unwrap();
        buffer.version += 1;
        let document = json!({"uri": self.project.uri(name), "version": buffer.version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }

    /// The parameters of a request about a whole document.
    pub(crate) fn document(&self, name: &str) -> Value {
        json!({"textDocument": {"uri": self.project.uri(name)}})
    }

    /// The parameters of a request at the start of the first occurrence of `needle`.
    pub(crate) fn at(&self, name: &str, needle: &str) -> Value {
        json!({"textDocument": {"uri": self.project.uri(name)}, "position": self.range_of(name, needle)["start"]})
    }

    /// The range of the first occurrence of `needle` in an open file.
    pub(crate) fn range_of(&self, name: &str, needle: &str) -> Value {
        let text = self.text(name);
        let start = text.find(needle).unwrap_or_else(|| panic!("{name} has no {needle:?}"));
        json!({"start": end_of(&text[..start]), "end": end_of(&text[..start + needle.len()])})
    }

    /// The diagnostics of the file's current version.
    pub(crate) fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.diagnostics_when(name, |_| true)
    }

    /// Waits until the diagnostics of the file's current version, or of a file that is not open, are `wanted`.
    pub(crate) fn diagnostics_when(&mut self, name: &str, wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let (uri, version) = (self.project.uri(name), self.buffers.get(name).map(|buffer| buffer.version));
        let list = |message: &Value| message["params"]["diagnostics"].as_array().unwrap().clone();
        list(&self.wait_for(
            |message| message["method"] == "textDocument/publishDiagnostics" && message["params"]["uri"] == uri,
            |message| message["params"]["version"].as_i64() == version && wanted(&list(message)),
        ))
    }

    /// The last diagnostics of the file's current version. The editor must have announced `amdgcnSettled`.
    pub(crate) fn settled_diagnostics(&mut self, name: &str) -> Vec<Value> {
        let (uri, version) = (self.project.uri(name), self.buffers[name].version);
        self.wait_for(
            |message| message["method"] == "amdgcn/settled" && message["params"]["uri"] == uri,
            |message| message["params"]["version"] == version,
        );
        self.diagnostics(name)
    }

    pub(crate) fn threads(&self) -> u64 {
        self.connection.kibibytes("Threads")
    }

    pub(crate) fn resident_kibibytes(&self) -> u64 {
        self.connection.kibibytes("VmRSS")
    }

    pub(crate) fn close_input(&mut self) {
        self.connection.input = None;
    }

    /// Waits for the server to end by itself.
    pub(crate) fn exit_status(&mut self) -> Option<i32> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if let Some(status) = self.connection.process.try_wait().unwrap() {
                return status.code();
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("the server is still running");
    }

    /// Reads until the latest message of a kind is `wanted`.
    fn wait_for(&mut self, is_of_kind: impl Fn(&Value) -> bool, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(latest) = self.received.iter().rfind(|message| is_of_kind(message)) {
                if wanted(latest) {
                    return latest.clone();
                }
                println!("waiting, after {:.600}", latest.to_string());
            }
            let message = self.connection.receive();
            if let (Some(id), Some(method)) = (message.get("id"), message.get("method")) {
                let section = |item: &Value| {
                    self.folder_settings.get(item["scopeUri"].as_str().unwrap_or("")).unwrap_or(&self.settings).clone()
                };
                let items = message["params"]["items"].as_array().filter(|_| method == "workspace/configuration");
                let result = items.map_or(Value::Null, |items| items.iter().map(section).collect());
                self.connection.send(json!({"id": id, "result": result}));
            }
            self.received.push(message);
        }
    }
}

/// The `code` of each diagnostic.
pub(crate) fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}

/// A range from `(line, character)` pairs.
pub(crate) fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({"start": {"line": start.0, "character": start.1}, "end": {"line": end.0, "character": end.1}})
}

fn end_of(text: &str) -> Value {
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    json!({"line": text.matches('\n').count(), "character": last_line.encode_utf16().count()})
}
