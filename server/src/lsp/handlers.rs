//! The protocol's methods. Handlers run concurrently, so one that changes state does it before any `.await`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::outbox::Outbox;
use super::session::{Session, path_of};
use super::workspace::Workspace;
use super::{code_actions, code_lens, features};
use crate::config::Settings;

pub(super) struct Backend {
    client: Client,
    pub(super) workspace: Arc<Workspace>,
    shut_down: Arc<AtomicBool>,
}

impl Backend {
    pub(super) fn new(client: Client, shut_down: Arc<AtomicBool>) -> Backend {
        Backend { workspace: Arc::new(Workspace::new(Outbox::new(client.clone()))), client, shut_down }
    }

    pub(super) async fn targets(&self) -> Result<Vec<Value>> {
        Ok(amdgcn_isa::Processor::all().map(crate::cli::processor_record).collect())
    }

    /// Not awaited by a handler, or a client that never answers would keep the server from ending.
    fn ask_for_settings(&self) {
        if self.workspace.session().client.workspace.as_ref().and_then(|workspace| workspace.configuration)
            != Some(true)
        {
            return;
        }
        let (client, workspace) = (self.client.clone(), self.workspace.clone());
        tokio::spawn(async move {
            let item = ConfigurationItem { scope_uri: None, section: Some(Settings::SECTION.to_owned()) };
            if let Some(section) = client.configuration(vec![item]).await.unwrap_or_default().first() {
                workspace.set_session(workspace.session().with_settings(section));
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
    let actions = CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let mut capabilities = ServerCapabilities {
        position_encoding: Some(session.encoding.kind()),
        text_document_sync: Some(sync.into()),
        code_action_provider: Some(actions.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        ..Default::default()
    };
    features::advertise(&mut capabilities);
    capabilities
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let session = Session::new(params);
        let capabilities = capabilities(&session);
        self.workspace.set_session(Session { setting_mistakes: Vec::new(), ..session });
        let info = ServerInfo { name: env!("CARGO_PKG_NAME").into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities, server_info: Some(info), ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        // Mistakes in `initializationOptions` can be shown only now.
        self.workspace.set_session(self.workspace.session().with_settings(&Value::Null));
        self.workspace.clone().keep_looking_at_disk();
        self.ask_for_settings();
    }

    async fn shutdown(&self) -> Result<()> {
        self.shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.workspace.open(params.text_document);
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

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.workspace.look_at_disk();
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        match params.settings.get(Settings::SECTION) {
            Some(section) => self.workspace.set_session(self.workspace.session().with_settings(section)),
            None => self.ask_for_settings(),
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let mut session = Session::clone(&self.workspace.session());
        session
            .folders
            .retain(|path| !params.event.removed.iter().any(|gone| path_of(&gone.uri).as_ref() == Some(path)));
        session.folders.extend(params.event.added.iter().filter_map(|folder| path_of(&folder.uri)));
        self.workspace.set_session(session);
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.answer(&params.text_document.uri.clone(), move |context| code_actions::answer(context, &params)).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.answer(&params.text_document.uri, code_lens::answer).await
    }
}
