//! One editing session with the real server, timed from sending a message to having read its answer.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

#[path = "../../../tests/harness/connection.rs"]
#[expect(dead_code, reason = "the end-to-end tests use the rest")]
mod connection;
use connection::Connection;

const URI: &str = "file:///benchmark.s";
pub(super) const TYPED: &str = "v_add_f32 v1, v2, v3";
const LINES_ON_A_SCREEN: usize = 60;

pub(super) struct Session {
    connection: Connection,
    lines: Vec<String>,
    version: i64,
    /// The last version whose warnings are all published, and how long after the latest message that was.
    settled: (i64, f64),
    /// The id of the semantic tokens that the client holds.
    tokens: Value,
}

/// Times are in milliseconds.
impl Session {
    /// Also gives the time from the start of the process to the answer to `initialize`.
    pub(super) fn start(binary: &Path) -> Result<(Session, f64)> {
        let start = Instant::now();
        let connection = Connection::spawn(&mut Command::new(binary));
        let mut session = Session { connection, lines: Vec::new(), version: 1, settled: (0, 0.0), tokens: Value::Null };
        let tokens =
            json!({"requests": {"full": {"delta": true}}, "tokenTypes": [], "tokenModifiers": [], "formats": []});
        let capabilities = json!({
            "textDocument": {
                "semanticTokens": tokens,
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
                "completion": {"completionList": {"itemDefaults": ["editRange"]}},
            },
            "experimental": {"amdgcnSettled": true},
        });
        session.request("initialize", json!({"capabilities": capabilities}))?;
        let time = milliseconds_since(start);
        session.connection.notify("initialized", json!({}));
        Ok((session, time))
    }

    pub(super) fn open(&mut self, text: &str) -> f64 {
        self.lines = text.lines().map(str::to_owned).collect();
        let document = json!({"uri": URI, "languageId": "amdgcn", "version": self.version, "text": text});
        self.connection.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.wait_for_errors()
    }

    /// Puts `text` in the place of what lies between two positions, and does not wait.
    pub(super) fn replace(&mut self, start: (usize, usize), end: (usize, usize), text: &str) {
        self.send_edit(vec![change(start, end, text)]);
    }

    /// The time from the last message to the first diagnostics of the current version.
    pub(super) fn wait_for_errors(&mut self) -> f64 {
        let version = self.version;
        self.wait_for(|message| is_publication(message) && message["params"]["version"] == version).1
    }

    /// The time from the last message until all warnings of the current version are published.
    pub(super) fn wait_for_warnings(&mut self) -> f64 {
        while self.settled.0 != self.version {
            self.wait_for(|_| true);
        }
        self.settled.1
    }

    /// Asks for what an editor draws once typing pauses, with the screen at `line`.
    pub(super) fn redraw(&mut self, line: usize) -> Result<()> {
        let method = if self.tokens.is_null() { "semanticTokens/full" } else { "semanticTokens/full/delta" };
        let params = json!({"textDocument": {"uri": URI}, "previousResultId": self.tokens});
        self.tokens = self.request(&format!("textDocument/{method}"), params)?.0["resultId"].take();
        ["documentSymbol", "codeLens", "inlayHint"]
            .iter()
            .try_for_each(|method| self.ask_at(method, (line, 0)).map(drop))
    }

    pub(super) fn line(&self, line: usize) -> &str {
        &self.lines[line]
    }

    /// Replaces old texts by new ones, then undoes that, and gives the longer time. `None` if nothing is replaced.
    pub(super) fn replace_and_undo(&mut self, replacements: &[(&str, &str)]) -> Option<f64> {
        let (mut changes, mut undoing) = (Vec::new(), Vec::new());
        for (line, text) in self.lines.iter().enumerate() {
            for (column, old, new) in replacements.iter().filter_map(|(old, new)| Some((text.find(old)?, old, new))) {
                changes.push(change((line, column), (line, column + old.len()), new));
                undoing.push(change((line, column), (line, column + new.len()), old));
            }
        }
        (!changes.is_empty()).then(|| self.edit(changes).max(self.edit(undoing)))
    }

    /// Lines chosen at random among those that start with one of `prefixes`.
    pub(super) fn some_lines(&self, prefixes: &[&str], count: usize, random: &mut fastrand::Rng) -> Vec<usize> {
        let fits = |line: &usize| prefixes.iter().any(|prefix| self.lines[*line].trim_start().starts_with(prefix));
        random.choose_multiple((0..self.lines.len()).filter(fits), count)
    }

    /// A request of the protocol's `textDocument/` group, at the mnemonic of `line` or at its first operand.
    pub(super) fn ask_about(&mut self, method: &str, line: usize, at_operand: bool) -> Result<f64> {
        let text = &self.lines[line];
        let word = text.split_whitespace().nth(at_operand.into()).context("the line has an operand")?;
        let column = word.as_ptr() as usize - text.as_ptr() as usize + if at_operand { 0 } else { 2 };
        self.ask_at(method, (line, column))
    }

    pub(super) fn ask_at(&mut self, method: &str, (line, column): (usize, usize)) -> Result<f64> {
        let params = json!({
            "textDocument": {"uri": URI},
            "position": position((line, column)),
            "range": {"start": position((line, 0)), "end": position((line + LINES_ON_A_SCREEN, 0))},
        });
        Ok(self.request(&format!("textDocument/{method}"), params)?.1)
    }

    pub(super) fn peak_mebibytes(&self) -> f64 {
        self.connection.kibibytes("VmHWM") as f64 / 1024.0
    }

    fn edit(&mut self, changes: Vec<Value>) -> f64 {
        self.send_edit(changes);
        self.wait_for_errors()
    }

    fn send_edit(&mut self, changes: Vec<Value>) {
        self.version += 1;
        let params = json!({"textDocument": {"uri": URI, "version": self.version}, "contentChanges": changes});
        self.connection.notify("textDocument/didChange", params);
    }

    fn request(&mut self, method: &str, params: Value) -> Result<(Value, f64)> {
        let id = self.connection.ask(method, params);
        let (mut response, time) = self.wait_for(|message| message["id"] == id && message["method"].is_null());
        ensure!(response["error"].is_null(), "{method} failed: {}", response["error"]);
        Ok((response["result"].take(), time))
    }

    fn wait_for(&mut self, is_answer: impl Fn(&Value) -> bool) -> (Value, f64) {
        loop {
            let (message, time) = self.connection.receive_timed();
            let time = time.as_secs_f64() * 1000.0;
            if let Some(version) =
                message["params"]["version"].as_i64().filter(|_| message["method"] == "amdgcn/settled")
            {
                self.settled = (version, time);
            }
            if is_answer(&message) {
                return (message, time);
            }
        }
    }
}

fn is_publication(message: &Value) -> bool {
    message["method"] == "textDocument/publishDiagnostics"
}

pub(super) fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

fn position((line, character): (usize, usize)) -> Value {
    json!({"line": line, "character": character})
}

fn change(start: (usize, usize), end: (usize, usize), text: &str) -> Value {
    json!({"range": {"start": position(start), "end": position(end)}, "text": text})
}
