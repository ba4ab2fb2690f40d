//! Runs the requests that answer with edits, and stops their work when the client cancels them.

use amdgcn_assembler::Cancellation;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::error_codes::REQUEST_FAILED;
use tower_lsp_server::ls_types::*;

use super::snapshot::Snapshot;
use super::{actions, formatting, references, rename};
use crate::lsp::handlers::Backend;

/// A cancelled request's future is dropped, while its work goes on in another thread until it sees this flag.
struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[derive(PartialEq)]
enum Needs {
    Bytes,
    Diagnostics,
}

#[allow(dead_code)]
impl Backend {
    async fn with_snapshot<T: Send + 'static>(
        &self,
        uri: &Uri,
        needs: Needs,
        work: impl FnOnce(&Snapshot) -> std::result::Result<Option<T>, amdgcn_ide::Refusal> + Send + 'static,
    ) -> Result<Option<T>> {
        let guard = CancelOnDrop(Cancellation::default());
        let (workspace, cancellation) = (self.workspace.clone(), guard.0.clone());
        let work = move |context: &_| Some(work(&Snapshot::new(&workspace, context, cancellation)));
        let outcome = match needs {
            Needs::Bytes => self.answer(uri, work).await?,
            Needs::Diagnostics => self.answer_settled(uri, work).await?,
        };
        let code = ErrorCode::ServerError(REQUEST_FAILED);
        outcome.unwrap_or(Ok(None)).map_err(|reason| Error { code, message: reason.into(), data: None })
    }

    pub(in crate::lsp) async fn list_actions(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        self.with_snapshot(&uri, Needs::Diagnostics, move |snapshot| Ok(actions::list(snapshot, &params))).await
    }

    pub(in crate::lsp) async fn resolve_action(&self, action: CodeAction) -> Result<CodeAction> {
        let Some(choice) = actions::Choice::of(&action) else { return Ok(action) };
        let uri = choice.uri.clone();
        let edit = self.with_snapshot(&uri, Needs::Diagnostics, move |snapshot| choice.resolve(snapshot).map(Some));
        Ok(CodeAction { edit: edit.await?, ..action })
    }

    /// Without a range, it formats the whole document.
    pub(in crate::lsp) async fn format(
        &self,
        uri: &Uri,
        range: Option<Range>,
        options: FormattingOptions,
    ) -> Result<Option<Vec<TextEdit>>> {
        self.with_snapshot(uri, Needs::Bytes, move |snapshot| formatting::edits(snapshot, range, &options)).await
    }

    pub(in crate::lsp) async fn find_references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let uri = params.text_document_position.text_document.uri.clone();
        self.with_snapshot(&uri, Needs::Bytes, move |snapshot| Ok(references::find(snapshot, &params))).await
    }

    pub(in crate::lsp) async fn name_to_change(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let work = move |snapshot: &Snapshot| rename::name_at(snapshot, params.position);
        self.with_snapshot(&params.text_document.uri, Needs::Bytes, work).await
    }

    pub(in crate::lsp) async fn change_name(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let uri = params.text_document_position.text_document.uri.clone();
        self.with_snapshot(&uri, Needs::Bytes, move |snapshot| rename::edit(snapshot, &params)).await
    }
}
