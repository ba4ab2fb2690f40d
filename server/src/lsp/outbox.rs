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

/// As `PublishDiagnosticsParams`, without a copy of the diagnostics.
#[derive(Serialize)]
struct Publication<'a> {
    uri: &'a Uri,
    diagnostics: Vec<&'a Diagnostic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<i32>,
}

impl Outbox {
    pub(super) fn new(client: Client) -> Outbox {
        Outbox { client, runtime: Handle::current() }
    }

    pub(super) fn notify(&self, method: &str, params: &impl Serialize) {
        wire::write_notification(method, params);
    }

    /// Sends a request whose answer does not matter.
    pub(super) fn ask<R: Request<Params = ()> + 'static>(&self) {
        let client = self.client.clone();
        self.runtime.spawn(async move { client.send_request::<R>(()).await.is_ok() });
    }

    pub(super) fn publish<'a>(
        &self,
        uri: &'a Uri,
        diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
        version: Option<i32>,
    ) {
        self.notify(
            PublishDiagnostics::METHOD,
            &Publication { uri, diagnostics: Vec::from_iter(diagnostics), version },
        );
    }

    pub(super) fn warn(&self, message: String) {
        self.notify(ShowMessage::METHOD, &ShowMessageParams { typ: MessageType::WARNING, message });
    }
}
