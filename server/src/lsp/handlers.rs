//! The protocol's methods. Handlers run concurrently, so one that changes state does it before any `.await`.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::Value;
use tower_lsp_server::LanguageServer;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::backend::Backend;
use super::context::Context;
use super::session::Session;
use super::uri::{path_of, uri_of};
use super::{action_commands, code_lens, edits, features, lock, worker};
use crate::config::Settings;

impl Backend {
    pub(super) async fn targets(&self) -> Result<Vec<Value>> {
        Ok(amdgcn_isa::Processor::all().map(crate::cli::processor_record).collect())
    }

    pub(super) async fn heat(&self, params: CodeLensParams) -> Result<Option<Value>> {
        self.answer_linted(&params.text_document.uri, features::heat::answer).await
    }

    pub(super) async fn pictures(&self, params: TextDocumentPositionParams) -> Result<Option<Value>> {
        let TextDocumentPositionParams { text_document, position } = params;
        self.answer_linted(&text_document.uri, move |context| features::pictures::answer(context, position)).await
    }

    /// Gives `answer` the whole document's tokens, and those that the client has if it names them. Tokens count as sent
    /// only once the request can no longer be cancelled.
    async fn send_tokens<T: Send + 'static>(
        &self,
        uri: &Uri,
        previous_id: Option<&str>,
        answer: fn(&SemanticTokens, Option<&SemanticTokens>) -> T,
    ) -> Result<Option<T>> {
        let Some(document) = self.workspace.document(uri) else { return Ok(None) };
        let previous = lock(&document.sent_tokens).clone().filter(|sent| sent.result_id.as_deref() == previous_id);
        let answered = self.answer(uri, move |context| {
            let tokens = features::semantic_tokens::in_full(context);
            Some((answer(&tokens, previous.as_deref()), Arc::new(tokens)))
        });
        let (result, sent) = answered.await?.unzip();
        *lock(&document.sent_tokens) = sent;
        Ok(result)
    }

    /// No handler waits for the reply, or a client that never answers would keep the server from ending.
    fn ask_for_settings(&self) {
        let session = self.workspace.session();
        if session.client.workspace.as_ref().and_then(|workspace| workspace.configuration) != Some(true) {
            return;
        }
        let (client, workspace) = (self.client.clone(), self.workspace.clone());
        tokio::spawn(async move {
            let scopes = [None].into_iter().chain(session.folders.iter().map(|folder| uri_of(folder)));
            let items =
                scopes.map(|scope_uri| ConfigurationItem { scope_uri, section: Some(Settings::SECTION.into()) });
            let mut sections = client.configuration(items.collect()).await.unwrap_or_default().into_iter();
            if let Some(section) = sections.next() {
                let folder_sections: Vec<_> = session.folders.iter().cloned().zip(sections).collect();
                workspace.set_session(workspace.session().with_settings(&section, &folder_sections));
            }
        });
    }
}

fn capabilities(session: &Session) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let mut capabilities = ServerCapabilities {
        position_encoding: Some(session.encoding.kind()),
        text_document_sync: Some(sync.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        ..Default::default()
    };
    features::advertise(&mut capabilities);
    edits::advertise(&mut capabilities, &session.client);
    action_commands::advertise(&mut capabilities, &session.client);
    capabilities
}

/// In C++, a question about one line may assemble a whole asm statement.
fn is_assembly(context: &Context) -> bool {
    context.analysis.inline_asm().is_none()
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let session = Session::new(params);
        let capabilities = capabilities(&session);
        self.workspace.set_session(session);
        let info = ServerInfo { name: env!("CARGO_PKG_NAME").into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities, server_info: Some(info), ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        // Mistakes in `initializationOptions` can be shown only now.
        self.workspace.set_session(self.workspace.session().with_settings(&Value::Null, &[]));
        self.workspace.clone().keep_looking_at_disk();
        self.ask_for_settings();
    }

    async fn shutdown(&self) -> Result<()> {
        self.shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        worker::open(&self.workspace, params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.workspace.edit(params);
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.workspace.look_at_disk();
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.workspace.close(&params.text_document.uri);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        params.changes.iter().filter_map(|change| path_of(&change.uri)).for_each(|path| self.workspace.reread(&path));
        self.workspace.look_at_disk();
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        let (session, section) = (self.workspace.session(), params.settings.get(Settings::SECTION));
        if let Some(section) = section {
            self.workspace.set_session(session.with_settings(section, &[]));
        }
        // The notification has one set of settings, but each folder may have its own, so the client is asked for them.
        if section.is_none() || session.folders.len() > 1 {
            self.ask_for_settings();
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let [added, removed] = [&params.event.added, &params.event.removed].map(|all| all.iter().map(|it| &it.uri));
        self.workspace.set_session(self.workspace.session().with_folders(added, removed));
        self.ask_for_settings();
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let actions = self.list_actions(params).await?;
        Ok(actions.map(|actions| action_commands::for_client(&self.workspace.session().client, actions)))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let action = action_commands::action_of(params);
        let mut action = action.ok_or_else(|| Error::invalid_params("this is not a command that amdgcn-ls offered"))?;
        if action.edit.is_none() {
            action = self.code_action_resolve(action).await?;
        }
        if let Some(edit) = action.edit {
            // Nothing waits for the client's reply, or a client that never gives one would keep the server from ending.
            let client = self.client.clone();
            tokio::spawn(async move { client.apply_edit(edit).await.is_ok() });
        }
        Ok(None)
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        self.resolve_action(action).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.format(&params.text_document.uri, None, params.options).await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.format(&params.text_document.uri, Some(params.range), params.options).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.answer_linted(&params.text_document.uri, code_lens::answer).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let samples = self.samples(&text_document.uri);
        self.answer_about_line(
            &text_document.uri,
            |draft| Some(draft.with_instruction_at(position.line)),
            |context| features::hover::is_local(context, position),
            move |context| features::hover::answer(context, position, samples.as_deref()),
        )
        .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let uri = params.text_document_position.text_document.uri.clone();
        *self.completed_in.lock().unwrap() = Some(uri.clone());
        let line = params.text_document_position.position.line;
        let answer = move |context: &Context| features::completion::answer(context, &params);
        self.answer_about_line(&uri, |draft| draft.with_retyped(line), is_assembly, answer).await
    }

    async fn completion_resolve(&self, item: CompletionItem) -> Result<CompletionItem> {
        let Some(uri) = self.completed_in.lock().unwrap().clone() else { return Ok(item) };
        let (label, kind) = (item.label.clone(), item.kind);
        let described =
            self.answer(&uri, move |context| features::completion::describe(context, &label, kind?)).await?;
        Ok(CompletionItem { documentation: described.or(item.documentation), ..item })
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let answer = move |context: &Context| features::signature_help::answer(context, position);
        self.answer_about_line(&text_document.uri, |draft| draft.with_retyped(position.line), is_assembly, answer).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.answer(&text_document.uri, move |context| features::navigation::definition(context, position)).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.find_references(params).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.name_to_change(params).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.change_name(params).await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.answer(&text_document.uri, move |context| features::highlight::answer(context, position)).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.answer(&params.text_document.uri, features::symbols::in_document).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        self.answer_for_all(move |contexts| features::symbols::in_workspace(contexts, &params.query)).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.answer(&params.text_document.uri, features::links::answer).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.answer(&params.text_document.uri, features::folding::answer).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.answer_linted(&params.text_document.uri, move |context| {
            features::inlay_hints::answer(context, params.range)
        })
        .await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.send_tokens(&params.text_document.uri, None, |tokens, _| tokens.clone().into()).await
    }

    async fn semantic_tokens_full_delta(
        &self,
        params: SemanticTokensDeltaParams,
    ) -> Result<Option<SemanticTokensFullDeltaResult>> {
        let previous_id = Some(params.previous_result_id.as_str());
        self.send_tokens(&params.text_document.uri, previous_id, features::semantic_tokens::delta).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        self.answer(&params.text_document.uri, move |context| {
            Some(features::semantic_tokens::in_range(context, params.range).into())
        })
        .await
    }
}
