//! The server's state, and the ways to answer a request from it. A request is answered from the analysis of the text that
//! it saw, off the async thread unless it is quick.

use std::any::Any;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::ls_types::error_codes::REQUEST_FAILED;

use super::context::Context;
use super::draft::Draft;
use super::outbox::Outbox;
use super::revision::{Subscription, Tier};
use super::workspace::Workspace;
use super::{blocking, panic_message};

pub(super) struct Backend {
    pub(super) client: Client,
    pub(super) workspace: Arc<Workspace>,
    pub(super) shut_down: Arc<AtomicBool>,
    /// The document of the latest completion. Naming it in each item would double the size of a long list.
    pub(super) completed_in: Mutex<Option<Uri>>,
}

impl Backend {
    pub(super) fn new(client: Client, shut_down: Arc<AtomicBool>) -> Backend {
        Backend {
            workspace: Arc::new(Workspace::new(Outbox::new(client.clone()))),
            client,
            shut_down,
            completed_in: Mutex::default(),
        }
    }

    /// A document that is not open gets a null result.
    pub(super) async fn answer<T: Send + 'static>(
        &self,
        uri: &Uri,
        feature: impl FnOnce(&Context) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.answer_or_refuse(uri, |context| Ok(feature(context))).await
    }

    /// For a feature that reads what the lints leave behind, such as the control-flow graph. If a newer edit stops the
    /// lints of a large file, the client is told that the content has changed.
    pub(super) async fn answer_linted<T: Send + 'static>(
        &self,
        uri: &Uri,
        feature: impl FnOnce(&Context) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.answer_at(Tier::Linted, uri, |context| Ok(feature(context))).await
    }

    /// For a request about one line.
    ///
    /// Where `is_local` says that the answer reads only that line and the defined names, making it takes less time than
    /// waking a thread, so it is made on this one. The draft can then give it while the document is being assembled.
    pub(super) async fn answer_about_line<T: Send + 'static>(
        &self,
        uri: &Uri,
        from_draft: impl FnOnce(&Draft) -> Option<Context>,
        is_local: impl Fn(&Context) -> bool,
        feature: impl FnOnce(&Context) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(document) = self.workspace.document(uri) else { return Ok(None) };
        let Some(subscription) = document.subscribe() else { return Ok(None) };
        let draft = document.draft().filter(|_| subscription.is_pending());
        if let Some(context) = draft.and_then(|draft| from_draft(&draft)).filter(&is_local) {
            return Ok(feature(&context));
        }
        let context = wait_for(subscription, Tier::Assembled).await?;
        if is_local(&context) { Ok(feature(&context)) } else { guarded(move || feature(&context)).await }
    }

    /// The feature's error is a sentence for the user.
    pub(super) async fn answer_or_refuse<T: Send + 'static>(
        &self,
        uri: &Uri,
        feature: impl FnOnce(&Context) -> std::result::Result<Option<T>, String> + Send + 'static,
    ) -> Result<Option<T>> {
        self.answer_at(Tier::Assembled, uri, feature).await
    }

    pub(super) async fn answer_at<T: Send + 'static>(
        &self,
        tier: Tier,
        uri: &Uri,
        feature: impl FnOnce(&Context) -> std::result::Result<Option<T>, String> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(subscription) = self.workspace.document(uri).and_then(|document| document.subscribe()) else {
            return Ok(None);
        };
        let context = wait_for(subscription, tier).await?;
        guarded(move || feature(&context))
            .await?
            .map_err(|reason| error(ErrorCode::ServerError(REQUEST_FAILED), reason))
    }

    /// Gives the feature every open document, in the order of their URIs.
    pub(super) async fn answer_for_all<T: Send + 'static>(
        &self,
        feature: impl FnOnce(&[Arc<Context>]) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let mut documents = self.workspace.documents();
        documents.sort_by(|a, b| a.uri.cmp(&b.uri));
        let subscriptions: Vec<_> = documents.iter().filter_map(|document| document.subscribe()).collect();
        let mut contexts = Vec::new();
        for subscription in subscriptions {
            contexts.extend(wait_for(subscription, Tier::Assembled).await);
        }
        guarded(move || feature(&contexts)).await
    }
}

async fn wait_for(subscription: Subscription, tier: Tier) -> Result<Arc<Context>> {
    subscription
        .outcome(tier)
        .await
        .ok_or_else(Error::content_modified)?
        .map_err(|message| error(ErrorCode::InternalError, message))
}

async fn guarded<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let outcome = blocking::run(&blocking::REQUESTS, work).await;
    outcome.map_err(|failure| failure.try_into_panic().map_or_else(|_| Error::request_cancelled(), panic_error))
}

fn error(code: ErrorCode, message: String) -> Error {
    Error { code, message: message.into(), data: None }
}

pub(super) fn panic_error(panic: Box<dyn Any + Send>) -> Error {
    error(ErrorCode::InternalError, panic_message(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_is_an_error_and_the_next_request_is_answered() {
        let failure = guarded(|| panic!("no operand {}", 3)).await.unwrap_err();
        assert_eq!(
            (failure.code, &*failure.message),
            (ErrorCode::InternalError, "internal error in amdgcn-ls: no operand 3")
        );
        assert_eq!(guarded(|| 7).await, Ok(7));
    }
}
