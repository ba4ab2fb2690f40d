//! `amdgcn-ls debug`: the Debug Adapter Protocol on stdin and stdout.

use std::io;

use serde_json::{Value, json};

use crate::lsp::{read_body, write_message};

/// Returns when the client has gone.
pub(crate) fn serve() {
    let mut input = io::stdin().lock();
    for (sequence, body) in (1..).zip(std::iter::from_fn(|| read_body(&mut input))) {
        let request: Value = serde_json::from_slice(&body).unwrap_or_default();
        write_message(&json!({
            "seq": sequence, "type": "response", "request_seq": request["seq"], "command": request["command"],
            "success": false, "message": "this build cannot debug yet",
        }));
    }
}
