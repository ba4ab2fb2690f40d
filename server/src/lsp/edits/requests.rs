//! Runs the requests that answer with edits, and stops their work when the client cancels them.

use amdgcn_assembler::Cancellation;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::snapshot::Snapshot;
use super::{actions, formatting, references, rename};
use crate::lsp::backend::Backend;
use crate::lsp::revision::Tier;

/// A cancelled request's future is dropped, while its work goes on in another thread until it sees this flag.
struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Backend {
    async fn with_snapshot<T: Send + 'static>(
        &self,
        uri: &Uri,
        tier: Tier,
        work: impl FnOnce(&Snapshot) -> std::result::Result<Option<T>, amdgcn_ide::Refusal> + Send + 'static,
    ) -> Result<Option<T>> {
        let guard = CancelOnDrop(Cancellation::default());
        let (workspace, cancellation) = (self.workspace.clone(), guard.0.clone());
        self.answer_at(tier, uri, move |context| work(&Snapshot::new(&workspace, context, cancellation))).await
    }

    pub(in crate::lsp) async fn list_actions(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        self.with_snapshot(&uri, Tier::Settled, move |snapshot| Ok(actions::list(snapshot, &params))).await
    }

    pub(in crate::lsp) async fn resolve_action(&self, action: CodeAction) -> Result<CodeAction> {
        let Some(choice) = actions::Choice::of(&action) else { return Ok(action) };
        let uri = choice.uri.clone();
        let edit = self.with_snapshot(&uri, Tier::Settled, move |snapshot| choice.resolve(snapshot).map(Some));
        Ok(CodeAction { edit: edit.await?, ..action })
    }

    /// Without a range, it formats the whole document.
    pub(in crate::lsp) async fn format(
        &self,
        uri: &Uri,
        range: Option<Range>,
        options: FormattingOptions,
    ) -> Result<Option<Vec<TextEdit>>> {
        self.with_snapshot(uri, Tier::Assembled, move |snapshot| formatting::edits(snapshot, range, &options)).await
    }

    pub(in crate::lsp) async fn find_references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let uri = params.text_document_position.text_document.uri.clone();
        self.with_snapshot(&uri, Tier::Assembled, move |snapshot| Ok(references::find(snapshot, &params))).await
    }

    pub(in crate::lsp) async fn name_to_change(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let work = move |snapshot: &Snapshot| rename::name_at(snapshot, params.position);
        self.with_snapshot(&params.text_document.uri, Tier::Assembled, work).await
    }

    pub(in crate::lsp) async fn change_name(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let uri = params.text_document_position.text_document.uri.clone();
        self.with_snapshot(&uri, Tier::Assembled, move |snapshot| rename::edit(snapshot, &params)).await
    }
}
