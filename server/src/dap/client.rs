//! What the client has said about itself, and the messages that go to it.

use serde_json::{Value, json};

use super::protocol::{Answer, InitializeArguments, Request};
use crate::lsp::write_message;

#[derive(Default)]
pub(super) struct Client {
    pub(super) capabilities: InitializeArguments,
    last_sequence: u64,
}

impl Client {
    /// The client's number for the first line of a file.
    pub(super) fn first_line(&self) -> u32 {
        self.capabilities.lines_start_at1.unwrap_or(true).into()
    }

    pub(super) fn first_column(&self) -> usize {
        self.capabilities.columns_start_at1.unwrap_or(true).into()
    }

    pub(super) fn respond(&mut self, request: &Request, answer: Answer) {
        let mut response = json!({"type": "response", "request_seq": request.seq, "command": request.command, "success": answer.is_ok()});
        match answer {
            Ok(body) => response["body"] = body,
            Err(message) => (response["message"], response["body"]) = (json!(message), json!({})),
        }
        self.send(response);
    }

    pub(super) fn event(&mut self, name: &str, body: Value) {
        self.send(json!({"type": "event", "event": name, "body": body}));
    }

    /// Helix 25.07 ignores the first stop of a session, and forgets one that comes right behind the response to a step.
    /// By the time that it has handled one event, it is ready for the second.
    pub(super) fn stopped(&mut self, body: Value) {
        if self.capabilities.client_id.as_deref() == Some("hx") {
            self.event("stopped", body.clone());
        }
        self.event("stopped", body);
    }

    fn send(&mut self, mut message: Value) {
        self.last_sequence += 1;
        message["seq"] = json!(self.last_sequence);
        drop_nulls(&mut message);
        write_message(&message);
    }
}

/// The protocol leaves out what has no value. Only the `dataId` of what cannot be watched must be there as `null`.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(drop_nulls),
        Value::Object(fields) => {
            fields.retain(|key, field| !field.is_null() || key == "dataId");
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
