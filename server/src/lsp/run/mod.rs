//! Runs a kernel from the editor: `amdgcn/launch` says what its launch lacks, and `amdgcn/run` runs the unsaved text.
//!
//! What a run leaves, its findings and the values of registers, belongs to the revision that ran, and goes with it.

mod job;
mod launch;

use std::sync::Arc;

use amdgcn_debugger::{Samples, is_fault};
use amdgcn_emulator::Progress;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::error_codes::REQUEST_FAILED;
use tower_lsp_server::ls_types::{Position, ProgressToken, TextDocumentIdentifier, Uri};

use super::backend::{Backend, panic_error};
use super::placed::Placed;
use super::{blocking, diagnostics, lock};
use job::{Failure, Job};

pub(super) const LAUNCH_REQUEST: &str = "amdgcn/launch";
pub(super) const RUN_REQUEST: &str = "amdgcn/run";

/// Tells a run's findings from those of the checks, which may have the same codes.
const SOURCE: &str = "amdgcn-ls run";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LaunchParams {
    text_document: TextDocumentIdentifier,
    kernel: Option<String>,
    position: Option<Position>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RunParams {
    text_document: TextDocumentIdentifier,
    kernel: Option<String>,
    args: Option<Vec<String>>,
    work_done_token: Option<ProgressToken>,
}

/// Stops a run when its request is dropped, as a cancelled one is.
struct CancelOnDrop(Arc<Progress>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

fn refusal(message: String) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.into(), data: None }
}

impl Backend {
    pub(super) async fn launch(&self, params: LaunchParams) -> Result<Option<Value>> {
        let LaunchParams { text_document, kernel, position } = params;
        self.answer_or_refuse(&text_document.uri, move |context| launch::answer(context, kernel, position).map(Some))
            .await
    }

    pub(super) async fn run(&self, params: RunParams) -> Result<Value> {
        let (uri, closed) = (params.text_document.uri, || refusal("the file is not open".into()));
        let document = self.workspace.document(&uri).ok_or_else(closed)?;
        let revision = document.revision().ok_or_else(closed)?;
        let guard = CancelOnDrop(self.workspace.start_run());
        let context = self.answer(&uri, |context| Some(context.without_diagnostics())).await?.ok_or_else(closed)?;
        let job = Job {
            context: context.clone(),
            workspace: self.workspace.clone(),
            superseded: revision.superseded.clone(),
            progress: guard.0.clone(),
            kernel: params.kernel,
            arguments: params.args.unwrap_or_default(),
            token: params.work_done_token,
        };
        let outcome = blocking::run(&blocking::RUNS, || job.run()).await;
        let outcome = outcome
            .map_err(|failure| failure.try_into_panic().map_or_else(|_| Error::request_cancelled(), panic_error))?;
        let finished = outcome.map_err(|failure| match failure {
            Failure::Refused(message) => refusal(message),
            Failure::Stopped if revision.superseded.check().is_err() => Error::content_modified(),
            Failure::Stopped => Error::request_cancelled(),
        })?;
        let placed = finished.diagnostics.iter().map(|found| {
            let mut converted = diagnostics::convert(&context, found);
            converted.source = Some(SOURCE.into());
            Placed::new(converted)
        });
        *lock(&revision.samples) = Some(Arc::new(finished.samples));
        document.if_current(&revision, |findings| {
            findings.published.show_run(placed.collect(), &context, &self.workspace.outbox);
        });
        revision.superseded.check().map_err(|_| Error::content_modified())?;
        let faults = finished.diagnostics.iter().filter(|found| is_fault(found));
        let locations = Vec::from_iter(faults.filter_map(|found| context.location(found.location)));
        Ok(json!({"summary": finished.summary, "findings": locations}))
    }

    /// The values from the latest run of a document's present text, or of the document that includes it.
    pub(super) fn samples(&self, uri: &Uri) -> Option<Arc<Samples>> {
        let documents = self.workspace.document(uri).into_iter().chain(self.workspace.includer_of(uri));
        documents.filter_map(|document| document.revision()).find_map(|revision| lock(&revision.samples).clone())
    }
}
