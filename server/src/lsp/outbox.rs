//! What the server says to the client unasked, from any thread.

use serde::Serialize;
use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::notification::{Notification, PublishDiagnostics, ShowMessage};
use tower_lsp_server::ls_types::request::Request;
use tower_lsp_server::ls_types::{Diagnostic, MessageType, ShowMessageParams, Uri};

use super::wire;

pub(super) struct Outbox {
    client: Client,
    runtime: Handle,
}

impl Outbox {
    pub(super) fn new(client: Client) -> Outbox {
        Outbox { client, runtime: Handle::current() }
    }

    pub(super) fn notify(&self, method: &str, params: &impl Serialize) {
        wire::write_notification(method, &[&wire::json(params)]);
    }

    /// Sends a request whose answer does not matter.
    pub(super) fn ask<R: Request<Params = ()> + 'static>(&self) {
        let client = self.client.clone();
        self.runtime.spawn(async move { client.send_request::<R>(()).await.is_ok() });
    }

    pub(super) fn publish(&self, uri: &Uri, diagnostic: Option<&Diagnostic>, version: Option<i32>) {
        self.publish_written(uri, diagnostic.map(wire::json).as_deref(), version);
    }

    /// Each of the diagnostics is JSON already.
    pub(super) fn publish_written<'a>(
        &self,
        uri: &Uri,
        diagnostics: impl IntoIterator<Item = &'a str>,
        version: Option<i32>,
    ) {
        let start = format!(r#"{{"uri":{},"diagnostics":["#, wire::json(uri));
        let end = version.map_or("]}".into(), |version| format!(r#"],"version":{version}}}"#));
        let mut params = vec![start.as_str()];
        params.extend(diagnostics.into_iter().flat_map(|diagnostic| [",", diagnostic]).skip(1));
        params.push(&end);
        wire::write_notification(PublishDiagnostics::METHOD, &params);
    }

    pub(super) fn warn(&self, message: String) {
        self.notify(ShowMessage::METHOD, &ShowMessageParams { typ: MessageType::WARNING, message });
    }
}
