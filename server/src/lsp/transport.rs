//! Carries messages between the standard streams and the service.
//!
//! The library's own transport ends at the first message that it cannot decode, such as a buffer with a Latin-1 byte in
//! it, and at a handler's panic. This one answers with an error and goes on.

use std::io::{self, BufRead, Read, Write};
use std::panic::AssertUnwindSafe;

use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::unbounded_channel;
use tokio::task::JoinSet;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LspService};
use tower_service::Service;

use super::handlers::Backend;
use super::requests::panic_error;

enum Incoming {
    Request(Request),
    Response(Response),
    Malformed(Id, Error),
}

/// Returns on `exit` or at the end of the input, once every request has its answer.
pub(super) async fn serve(mut service: LspService<Backend>, socket: ClientSocket) {
    let (to_client, mut from_client) = socket.split();
    tokio::spawn(to_client.for_each(|request| async move { write(&request) }));
    // Unbounded, so that a client that writes a lot before it reads never waits for us while we wait for it.
    let (sender, mut messages) = unbounded_channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| read_body(&mut input)).all(|body| sender.send(parse(body)).is_ok())
    });
    let mut unanswered = JoinSet::new();
    while let Some(message) = messages.recv().await {
        match message {
            Incoming::Request(request) => {
                let is_exit = request.method() == "exit";
                let mut handling = Box::pin(handle(&mut service, request));
                // Up to its first `.await`, a handler runs before the next message is looked at.
                if futures::poll!(&mut handling).is_pending() {
                    unanswered.spawn(handling);
                }
                if is_exit {
                    break;
                }
            }
            Incoming::Response(response) => drop(from_client.send(response).await),
            Incoming::Malformed(id, error) => write(&Response::from_error(id, error)),
        }
        while unanswered.try_join_next().is_some() {}
    }
    unanswered.join_all().await;
}

fn handle(service: &mut LspService<Backend>, request: Request) -> impl Future<Output = ()> + use<> {
    let id = request.id().cloned();
    AssertUnwindSafe(service.call(request)).catch_unwind().map(|outcome| {
        let response = match outcome {
            Ok(response) => response.ok().flatten(),
            Err(panic) => id.map(|id| Response::from_error(id, panic_error(panic))),
        };
        response.iter().for_each(write);
    })
}

fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length: Option<u64> = None;
    for line in input.split(b'\n') {
        let line = String::from_utf8_lossy(&line.ok()?).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            break;
        }
    }
    let mut body = Vec::new();
    (input.take(length?).read_to_end(&mut body).ok()? as u64 == length?).then_some(body)
}

fn parse(body: Vec<u8>) -> Incoming {
    let message: Value = match serde_json::from_str(&String::from_utf8_lossy(&body)) {
        Ok(message) => message,
        Err(error) => {
            tracing::error!("a message is not JSON: {error}");
            return Incoming::Malformed(Id::Null, Error::parse_error());
        }
    };
    drop(body);
    let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
    let parsed = if message.get("result").or(message.get("error")).is_some() {
        serde_json::from_value(message).map(Incoming::Response)
    } else {
        serde_json::from_value(message).map(Incoming::Request)
    };
    parsed.unwrap_or(Incoming::Malformed(id, Error::invalid_request()))
}

fn write(message: &impl Serialize) {
    let body = serde_json::to_string(message).expect("a message is JSON already");
    let mut output = io::stdout().lock();
    // If the client has gone, the end of the input follows.
    let _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush());
}
