//! Answers a request from the analysis of the text that it saw, off the async thread and with panics caught.

use std::any::Any;
use std::sync::Arc;

use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::ls_types::error_codes::REQUEST_FAILED;

use super::context::Context;
use super::document::Subscription;
use super::handlers::Backend;

impl Backend {
    /// A document that is not open gets a null result.
    pub(super) async fn answer<T: Send + 'static>(
        &self,
        uri: &Uri,
        feature: impl FnOnce(&Context) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.answer_or_refuse(uri, |context| Ok(feature(context))).await
    }

    /// The feature's error is a sentence for the user.
    pub(super) async fn answer_or_refuse<T: Send + 'static>(
        &self,
        uri: &Uri,
        feature: impl FnOnce(&Context) -> std::result::Result<Option<T>, String> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(subscription) = self.workspace.document(uri).and_then(|document| document.subscribe()) else {
            return Ok(None);
        };
        let context = wait_for(subscription).await?;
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
            contexts.extend(wait_for(subscription).await);
        }
        guarded(move || feature(&contexts)).await
    }
}

async fn wait_for(subscription: Subscription) -> Result<Arc<Context>> {
    subscription.outcome().await.map_err(|message| error(ErrorCode::InternalError, message))
}

async fn guarded<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|failure| match failure.try_into_panic() {
        Ok(panic) => panic_error(panic),
        Err(_) => Error::request_cancelled(),
    })
}

fn error(code: ErrorCode, message: String) -> Error {
    Error { code, message: message.into(), data: None }
}

pub(super) fn panic_error(panic: Box<dyn Any + Send>) -> Error {
    error(ErrorCode::InternalError, panic_message(panic))
}

/// The panic itself has gone to stderr, with its place in the source.
pub(super) fn panic_message(panic: Box<dyn Any + Send>) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("internal error in amdgcn-ls: {}", text.unwrap_or("see its log"))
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
