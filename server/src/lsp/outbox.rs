//! The one queue of messages to the client. They arrive in the order in which they were put in, from any thread.

use std::pin::Pin;

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::notification::{Notification, PublishDiagnostics, ShowMessage};
use tower_lsp_server::ls_types::request::Request;
use tower_lsp_server::ls_types::{Diagnostic, MessageType, PublishDiagnosticsParams, ShowMessageParams, Uri};

type Delivery = Pin<Box<dyn Future<Output = ()> + Send>>;

pub(super) struct Outbox {
    client: Client,
    queue: UnboundedSender<Delivery>,
}

impl Outbox {
    pub(super) fn new(client: Client) -> Outbox {
        let (queue, mut deliveries) = unbounded_channel::<Delivery>();
        tokio::spawn(async move {
            while let Some(delivery) = deliveries.recv().await {
                delivery.await;
            }
        });
        Outbox { client, queue }
    }

    pub(super) fn notify<N: Notification<Params: Send>>(&self, params: N::Params) {
        let client = self.client.clone();
        self.put(Box::pin(async move { client.send_notification::<N>(params).await }));
    }

    /// Sends a request whose answer does not matter.
    pub(super) fn ask<R: Request<Params = ()> + 'static>(&self) {
        let client = self.client.clone();
        self.put(Box::pin(
            async move { drop(tokio::spawn(async move { client.send_request::<R>(()).await.is_ok() })) },
        ));
    }

    pub(super) fn publish(&self, uri: Uri, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        self.notify::<PublishDiagnostics>(PublishDiagnosticsParams { uri, diagnostics, version });
    }

    pub(super) fn warn(&self, message: String) {
        self.notify::<ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
    }

    fn put(&self, delivery: Delivery) {
        // The queue closes only when the server ends.
        let _ = self.queue.send(delivery);
    }
}
