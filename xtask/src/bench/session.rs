//! One editing session with the real server. Each cost counts from sending a message to having read its answer.

use anyhow::Result;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

use super::cost::{Cost, cpu_of};

#[path = "../../../tests/harness/connection.rs"]
pub(super) mod connection;
use connection::Connection;

const LINES_ON_A_SCREEN: usize = 60;

/// A line and a column, both counted from 0.
pub(super) type Place = (usize, usize);

pub(super) struct Session {
    connection: Connection,
    uri: String,
    /// As it was opened.
    pub(super) text: String,
    version: i64,
    /// The CPU time that the server had used when the latest message was sent.
    cpu_at_sending: f64,
    /// The last version whose warnings are all published, and the cost from the latest message until then.
    settled: (i64, Cost),
    /// Those that the server published last.
    pub(super) diagnostics: Value,
    /// The id of the semantic tokens that the client holds.
    tokens: Value,
}

pub(super) struct Answer {
    /// `None` if the server refused the request.
    pub(super) result: Option<Value>,
    pub(super) cost: Cost,
}

impl Session {
    /// Starts a server that has these settings, for editing `file`.
    pub(super) fn start(binary: &Path, file: &Path, workspace: Option<&Path>, settings: Value) -> Result<Session> {
        let mut session = Session {
            uri: uri_of(file)?,
            text: String::from_utf8_lossy(&std::fs::read(file)?).into_owned(),
            connection: Connection::spawn(&mut Command::new(binary)),
            version: 1,
            cpu_at_sending: 0.0,
            settled: (0, Cost::default()),
            diagnostics: Value::Null,
            tokens: Value::Null,
        };
        let tokens =
            json!({"requests": {"full": {"delta": true}}, "tokenTypes": [], "tokenModifiers": [], "formats": []});
        let actions = json!({
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
            "resolveSupport": {"properties": ["edit"]},
            "dataSupport": true,
        });
        let capabilities = json!({
            "textDocument": {
                "semanticTokens": tokens,
                "codeAction": actions,
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
                "completion": {"completionList": {"itemDefaults": ["editRange"]}},
            },
            "experimental": {"amdgcnSettled": true},
        });
        let root = workspace.map(uri_of).transpose()?;
        let params = json!({"capabilities": capabilities, "rootUri": root, "initializationOptions": settings});
        session.request("initialize", params);
        session.notify("initialized", json!({}));
        Ok(session)
    }

    /// Waits for the file's first diagnostics.
    pub(super) fn open(&mut self) -> Cost {
        let document = json!({"uri": self.uri, "languageId": "amdgcn", "version": self.version, "text": self.text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.wait_for_errors()
    }

    /// Puts `text` in the place of what lies between two places, and does not wait.
    pub(super) fn replace(&mut self, start: Place, end: Place, text: &str) {
        self.version += 1;
        let changes = json!([{"range": {"start": position(start), "end": position(end)}, "text": text}]);
        let params = json!({"textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": changes});
        self.notify("textDocument/didChange", params);
    }

    /// The cost from the last message to the first diagnostics of the current version.
    pub(super) fn wait_for_errors(&mut self) -> Cost {
        let version = self.version;
        self.wait_for(|message| is_publication(message) && message["params"]["version"] == version).1
    }

    /// The cost from the last message until all warnings of the current version are published.
    pub(super) fn wait_for_warnings(&mut self) -> Cost {
        while self.settled.0 != self.version {
            self.wait_for(|_| true);
        }
        self.settled.1
    }

    /// Asks for what an editor draws once typing pauses, with the screen at `line`.
    pub(super) fn redraw(&mut self, line: usize) -> Result<()> {
        let method = if self.tokens.is_null() { "semanticTokens/full" } else { "semanticTokens/full/delta" };
        for method in [method, "documentSymbol", "codeLens", "inlayHint"] {
            self.ask_at(&format!("textDocument/{method}"), (line, 0))?;
        }
        Ok(())
    }

    pub(super) fn lines_starting_with(&self, prefix: &str) -> Vec<usize> {
        let lines = self.text.lines().enumerate();
        lines.filter(|(_, text)| text.trim_start().starts_with(prefix)).map(|(line, _)| line).collect()
    }

    /// A request that the server must not refuse.
    pub(super) fn ask_at(&mut self, method: &str, place: Place) -> Result<Answer> {
        let answer = self.request(method, self.params_at(place));
        anyhow::ensure!(answer.result.is_some(), "{method} failed");
        Ok(answer)
    }

    /// Parameters that suit any request about a place, or about the screen that starts there. A request takes the keys
    /// that it knows.
    pub(super) fn params_at(&self, (line, column): Place) -> Value {
        json!({
            "textDocument": {"uri": self.uri},
            "position": position((line, column)),
            "range": {"start": position((line, 0)), "end": position((line + LINES_ON_A_SCREEN, 0))},
            "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
            "options": {"tabSize": 4, "insertSpaces": true},
            "previousResultId": self.tokens,
            "newName": "renamed_by_the_benchmark",
            "query": "a",
        })
    }

    pub(super) fn request(&mut self, method: &str, params: Value) -> Answer {
        self.cpu_at_sending = cpu_of(&self.connection.process);
        let id = self.connection.ask(method, params);
        let (mut response, cost) = self.wait_for(|message| message["id"] == id && message["method"].is_null());
        if let Some(tokens) = response["result"].get("resultId") {
            self.tokens = tokens.clone();
        }
        Answer { result: response["error"].is_null().then(|| response["result"].take()), cost }
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.cpu_at_sending = cpu_of(&self.connection.process);
        self.connection.notify(method, params);
    }

    fn wait_for(&mut self, is_answer: impl Fn(&Value) -> bool) -> (Value, Cost) {
        loop {
            let (message, wall) = self.connection.receive_timed();
            let cost = Cost {
                wall: wall.as_secs_f64() * 1000.0,
                cpu: cpu_of(&self.connection.process) - self.cpu_at_sending,
                mebibytes: self.connection.kibibytes("VmHWM") as f64 / 1024.0,
            };
            let params = &message["params"];
            if let Some(version) = params["version"].as_i64().filter(|_| message["method"] == "amdgcn/settled") {
                self.settled = (version, cost);
            } else if is_publication(&message) && params["uri"] == self.uri {
                self.diagnostics = params["diagnostics"].clone();
            }
            if is_answer(&message) {
                return (message, cost);
            }
        }
    }
}

fn is_publication(message: &Value) -> bool {
    message["method"] == "textDocument/publishDiagnostics"
}

fn position((line, character): Place) -> Value {
    json!({"line": line, "character": character})
}

fn uri_of(path: &Path) -> Result<String> {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    Ok(format!("file://{}", utf8_percent_encode(&path.canonicalize()?.to_string_lossy(), ESCAPED)))
}
