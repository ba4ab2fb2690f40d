//! Carries messages between the wire and the service.
//!
//! The library's own transport ends at the first message that it cannot decode, such as a buffer with a Latin-1 byte in
//! it, and at a handler's panic. This one answers with an error and goes on.

use std::io;
use std::panic::AssertUnwindSafe;

use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::Value;
use tokio::sync::mpsc::unbounded_channel;
use tokio::task::JoinSet;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LspService};
use tower_service::Service;

use super::backend::Backend;
use super::backend::panic_error;
use super::wire;

enum Incoming {
    Request(Request),
    Response(Response),
    Malformed(Id, Error),
}

/// Returns on `exit` or at the end of the input, once every request has its answer.
pub(super) async fn serve(mut service: LspService<Backend>, socket: ClientSocket) {
    let (to_client, mut from_client) = socket.split();
    tokio::spawn(to_client.for_each(|request| async move { wire::write(&without_null_params(request)) }));
    // Unbounded, so that a client that writes a lot before it reads never waits for us while we wait for it.
    let (sender, mut messages) = unbounded_channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| wire::read(&mut input)).all(|message| sender.send(parse(message)).is_ok())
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
            Incoming::Malformed(id, error) => wire::write(&Response::from_error(id, error)),
        }
        while unanswered.try_join_next().is_some() {}
    }
    service.inner().workspace.stop_run();
    unanswered.join_all().await;
    wire::close();
}

/// The library gives a request without parameters `"params": null`, which JSON-RPC forbids and strict clients refuse.
fn without_null_params(request: Request) -> Request {
    match (request.id(), request.params()) {
        (Some(id), Some(Value::Null)) => Request::build(request.method().to_owned()).id(id.clone()).finish(),
        _ => request,
    }
}

fn handle(service: &mut LspService<Backend>, request: Request) -> impl Future<Output = ()> + use<> {
    let id = request.id().cloned();
    let method = request.method().to_owned();
    AssertUnwindSafe(service.call(request)).catch_unwind().map(move |outcome| {
        let Some(id) = id else { return };
        match outcome {
            Ok(Ok(Some(response))) => wire::write(&response),
            // The library drops an unknown `$/` request, as is right only for a notification.
            Ok(Ok(None)) if method.starts_with("$/") => {
                wire::write(&Response::from_error(id, Error::method_not_found()))
            }
            Ok(_) => {}
            Err(panic) => wire::write(&Response::from_error(id, panic_error(panic))),
        }
    })
}

fn parse(message: serde_json::Result<Value>) -> Incoming {
    let message = match message {
        Ok(message) => message,
        Err(error) => {
            tracing::error!("a message is not JSON: {error}");
            return Incoming::Malformed(Id::Null, Error::parse_error());
        }
    };
    let id = serde_json::from_value(message["id"].clone()).unwrap_or(Id::Null);
    let parsed = if message.get("result").or(message.get("error")).is_some() {
        serde_json::from_value(message).map(Incoming::Response)
    } else {
        serde_json::from_value(message).map(Incoming::Request)
    };
    parsed.unwrap_or(Incoming::Malformed(id, Error::invalid_request()))
}
