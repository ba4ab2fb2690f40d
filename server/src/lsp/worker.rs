//! The thread of one open document. It analyses each revision that still matters, and publishes the latest.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use amdgcn_analysis::{Analysis, Analyzer, Cancelled, Document, FileId, Files, Options};
use tower_lsp_server::ls_types::request::{CodeLensRefresh, InlayHintRefreshRequest, SemanticTokensRefresh};
use tower_lsp_server::ls_types::{ClientCapabilities, Uri};

use super::context::Context;
use super::document::{OpenDocument, Revision};
use super::requests::panic_message;
use super::session::Session;
use super::workspace::Workspace;
use super::{diagnostics, extensions, lock};
use crate::config::Configuration;
use crate::disk::Disk;

struct Worker {
    workspace: Arc<Workspace>,
    document: Arc<OpenDocument>,
    analyzer: Analyzer,
    configuration: Option<Arc<Configuration>>,
    /// The last version that a request may have been answered for.
    answered_version: Option<i32>,
}

pub(super) fn spawn(workspace: Arc<Workspace>, document: Arc<OpenDocument>, revisions: Receiver<Arc<Revision>>) {
    let thread = std::thread::Builder::new().name("analysis".into()).stack_size(crate::STACK_BYTES).spawn(|| {
        let analyzer = Analyzer::default();
        let mut worker = Worker { workspace, document, analyzer, configuration: None, answered_version: None };
        // Freeing an analysis takes a while, so it is done here and after the next one is published.
        let mut last = None;
        for revision in revisions {
            worker.process(&revision);
            if let Some(analysis) = last.replace(revision).and_then(Revision::into_analysis) {
                worker.analyzer.recycle(analysis);
            }
        }
    });
    if let Err(error) = thread {
        tracing::error!("cannot start a thread: {error}");
    }
}

impl Worker {
    fn process(&mut self, revision: &Arc<Revision>) {
        if revision.cancellation.check().is_err() {
            return;
        }
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.analyse_and_publish(revision))) {
            let message = panic_message(panic);
            self.analyzer = Analyzer::default();
            revision.outcome.send_replace(Some(Err(message.clone())));
            let (uri, notice) = (self.document.uri.clone(), diagnostics::notice(message));
            self.document
                .if_current(revision, || self.workspace.outbox.publish(uri, vec![notice], Some(revision.version)));
        }
    }

    fn analyse_and_publish(&mut self, revision: &Arc<Revision>) -> Result<(), Cancelled> {
        let session = self.workspace.session();
        let (analysis, file) = self.analyse(revision, &session)?;
        self.document.dependencies.forget_unused();
        let report = analysis.report(file, session.settings.max_diagnostics);
        let context = Arc::new(Context {
            uris: self.uris(&analysis, file),
            analysis,
            file,
            version: revision.version,
            client: session.client.clone(),
            encoding: session.encoding,
            settings: session.settings.clone(),
            diagnostics: report.diagnostics,
        });
        let published = diagnostics::all(&context, report.omitted);
        let (uri, outbox) = (&self.document.uri, &self.workspace.outbox);
        // Before the diagnostics, so that a client that acts on them finds the includes known.
        if file == FileId::MAIN {
            self.workspace
                .set_includes(uri, self.identities(&context.analysis).skip(1).map(|(_, path)| path).collect());
        }
        revision.outcome.send_replace(Some(Ok(context.clone())));
        self.document.if_current(revision, || {
            lock(&self.workspace.configuration_reports).update(uri, self.configuration.clone(), &self.workspace);
            if !self.document.is_configuration() {
                outbox.publish(uri.clone(), published, Some(revision.version));
                extensions::announce_target(&context, uri, outbox);
            }
        });
        if self.answered_version.replace(revision.version) == Some(revision.version) {
            self.ask_for_refresh(&session.client);
        }
        Ok(())
    }

    /// Also gives the document's place among the files of the analysis.
    fn analyse(&mut self, revision: &Revision, session: &Session) -> Result<(Arc<Analysis>, FileId), Cancelled> {
        if let Some(includer) = self.workspace.includer_of(&self.document.uri) {
            includer.path.iter().for_each(|path| drop(self.document.dependencies.note(path)));
            if let Some(text) = includer.text() {
                let analysis = self.analyse_text(&text, includer.path.as_deref(), revision, session)?;
                let own = self.identities(&analysis).find(|(_, path)| self.document.identity.as_ref() == Some(path));
                if let Some((file, _)) = own {
                    return Ok((analysis, file));
                }
            }
        }
        let path = self.document.path.clone();
        Ok((self.analyse_text(&revision.text, path.as_deref(), revision, session)?, FileId::MAIN))
    }

    fn analyse_text(
        &mut self,
        text: &Document,
        path: Option<&Path>,
        revision: &Revision,
        session: &Session,
    ) -> Result<Arc<Analysis>, Cancelled> {
        let files = EditorFiles { workspace: &self.workspace, reader: &self.document, revision };
        let mut options = Options { path: path.map(PathBuf::from), ..Options::default() };
        session.settings.layer.apply(session.base_for(path), &mut options, |options| &mut options.editor);
        self.configuration =
            path.and_then(|path| self.workspace.configurations.apply_nearest(path, &files, &mut options));
        self.analyzer.analyze(text, &options, &files, &revision.cancellation).map(Arc::from)
    }

    fn identities(&self, analysis: &Analysis) -> impl Iterator<Item = (FileId, PathBuf)> {
        analysis.files().map(|(id, file)| {
            (id, file.path.as_deref().map(|path| self.document.dependencies.identity_of(path)).unwrap_or_default())
        })
    }

    fn uris(&self, analysis: &Analysis, own: FileId) -> Vec<(FileId, Uri)> {
        let others = self.identities(analysis).filter(|(file, _)| *file != own);
        let others = others.filter_map(|(file, identity)| Some((file, self.workspace.uri_of(&identity)?)));
        [(own, self.document.uri.clone())].into_iter().chain(others).collect()
    }

    /// The client asks again by itself after an edit, but knows nothing of other changes.
    fn ask_for_refresh(&self, client: &ClientCapabilities) {
        let Some(client) = &client.workspace else { return };
        if client.code_lens.as_ref().and_then(|lens| lens.refresh_support) == Some(true) {
            self.workspace.outbox.ask::<CodeLensRefresh>();
        }
        if client.inlay_hint.as_ref().and_then(|hints| hints.refresh_support) == Some(true) {
            self.workspace.outbox.ask::<InlayHintRefreshRequest>();
        }
        if client.semantic_tokens.as_ref().and_then(|tokens| tokens.refresh_support) == Some(true) {
            self.workspace.outbox.ask::<SemanticTokensRefresh>();
        }
    }
}

/// Files as the user sees them: an open document comes before the disk.
struct EditorFiles<'a> {
    workspace: &'a Workspace,
    reader: &'a OpenDocument,
    revision: &'a Revision,
}

impl Files for EditorFiles<'_> {
    fn read(&self, path: &Path) -> io::Result<Document> {
        let identity = self.reader.dependencies.note(path);
        if self.reader.identity.as_ref() == Some(&identity) {
            return Ok(self.revision.text.clone());
        }
        let open = self.workspace.document_of(&identity).and_then(|document| document.text());
        open.map_or_else(|| self.reader.dependencies.read_from_disk(path), Ok)
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.reader.dependencies.note(path);
        Disk.read_bytes(path)
    }
}
