//! An open document and its revisions.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use amdgcn_assembler::Document;
use tokio::sync::mpsc::UnboundedSender;
use tower_lsp_server::ls_types::{SemanticTokens, TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::buffer::Buffer;
use super::context::Context;
use super::dependencies::Dependencies;
use super::draft::Draft;
use super::outbox::Outbox;
use super::position::Encoding;
use super::published::Published;
use super::revision::{Interest, Revision, Subscription};
use super::uri::path_of;
use super::{blocking, lock};
use crate::config::CONFIGURATION_NAME;
use crate::disk;

const C_LANGUAGES: [&str; 6] = ["c", "cpp", "cuda", "cuda-cpp", "hip", "opencl"];

pub(super) struct OpenDocument {
    pub(super) uri: Uri,
    pub(super) path: Option<PathBuf>,
    pub(super) identity: Option<PathBuf>,
    /// The editor takes it for C, C++ or a relative.
    pub(super) is_opened_as_c: bool,
    pub(super) dependencies: Dependencies,
    /// The tokens that the client has, from which the next delta starts.
    pub(super) sent_tokens: Mutex<Option<Arc<SemanticTokens>>>,
    /// `None` once it is closed.
    state: Mutex<Option<DocumentState>>,
}

/// Asks the document's worker to analyse a revision.
pub(super) struct AssemblyJob {
    pub(super) document: Arc<OpenDocument>,
    pub(super) revision: Arc<Revision>,
    /// The revision before this one. The worker drops it, since freeing its analysis would hold up the thread that
    /// takes messages.
    pub(super) replaced: Arc<Revision>,
}

struct DocumentState {
    buffer: Buffer,
    current: Arc<Revision>,
    interest: Arc<Interest>,
    findings: Findings,
    /// The draft of the current revision.
    draft: Option<Arc<Draft>>,
    worker: UnboundedSender<AssemblyJob>,
}

/// What the analyses of earlier revisions have left.
pub(super) struct Findings {
    pub(super) published: Published,
    /// The analysis that drafts start from. `None` once anything but the text has changed.
    pub(super) base: Option<Arc<Context>>,
}

impl DocumentState {
    /// Starts a new revision, and returns the one that it replaces.
    fn revise(&mut self, version: i32) -> Arc<Revision> {
        let replaced = self.current.clone();
        replaced.superseded.cancel();
        (self.current, self.interest) = Revision::new(self.buffer.document().clone(), version);
        self.findings.published.start_revision();
        self.draft = None;
        replaced
    }
}

impl OpenDocument {
    /// The document is not analysed until [`OpenDocument::invalidate`] is called.
    pub(super) fn new(item: TextDocumentItem, worker: UnboundedSender<AssemblyJob>) -> Arc<OpenDocument> {
        let buffer = Buffer::new(&item.text);
        let (current, interest) = Revision::new(buffer.document().clone(), item.version);
        let findings = Findings { published: Published::new(item.uri.clone()), base: None };
        let state = DocumentState { buffer, current, interest, findings, draft: None, worker };
        let path = path_of(&item.uri);
        Arc::new(OpenDocument {
            uri: item.uri,
            identity: path.as_deref().map(disk::identity),
            path,
            is_opened_as_c: C_LANGUAGES.contains(&&*item.language_id),
            dependencies: Dependencies::default(),
            sent_tokens: Mutex::default(),
            state: Mutex::new(Some(state)),
        })
    }

    /// A configuration is open so that its unsaved text counts. It is not analysed itself.
    pub(super) fn is_configuration(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.ends_with(CONFIGURATION_NAME))
    }

    pub(super) fn edit(
        self: &Arc<Self>,
        changes: &[TextDocumentContentChangeEvent],
        version: i32,
        encoding: Encoding,
        outbox: &Outbox,
    ) {
        if let Some(state) = &mut *lock(&self.state) {
            for change in changes {
                state.findings.published.follow(state.buffer.apply(change, encoding));
            }
            let replaced = state.revise(version);
            state.draft = state
                .findings
                .base
                .as_ref()
                .and_then(|base| Draft::new(base, &state.current.text, version))
                .map(Arc::new);
            state.draft.iter().for_each(|draft| state.findings.published.show_draft(draft, outbox));
            self.submit(state, replaced);
        }
    }

    /// Has the same text analysed again.
    pub(super) fn invalidate(self: &Arc<Self>) {
        if let Some(state) = &mut *lock(&self.state) {
            state.findings.base = None;
            let replaced = state.revise(state.current.version);
            self.submit(state, replaced);
        }
    }

    fn submit(self: &Arc<Self>, state: &DocumentState, replaced: Arc<Revision>) {
        if !self.is_configuration() {
            // Sending fails only while the server is ending.
            let _ =
                state.worker.send(AssemblyJob { document: self.clone(), revision: state.current.clone(), replaced });
        }
    }

    pub(super) fn close(&self) {
        if let Some(DocumentState { current, findings, draft, .. }) = lock(&self.state).take() {
            current.superseded.cancel();
            // Freeing an analysis takes a while.
            tokio::spawn(blocking::run(&blocking::ASSEMBLY, move || drop((current, findings, draft))));
        }
    }

    /// The version and the text as they are now.
    pub(super) fn snapshot(&self) -> Option<(i32, Document)> {
        lock(&self.state).as_ref().map(|state| (state.current.version, state.current.text.clone()))
    }

    /// Waits on the analysis of the text as it is now.
    pub(super) fn subscribe(&self) -> Option<Subscription> {
        let state = lock(&self.state);
        state.as_ref().filter(|_| !self.is_configuration()).map(|state| state.current.subscribe(&state.interest))
    }

    pub(super) fn revision(&self) -> Option<Arc<Revision>> {
        lock(&self.state).as_ref().map(|state| state.current.clone())
    }

    pub(super) fn draft(&self) -> Option<Arc<Draft>> {
        lock(&self.state).as_ref()?.draft.clone()
    }

    /// Runs `action` if `revision` is the latest, and lets no edit or close come between.
    pub(super) fn if_current(&self, revision: &Arc<Revision>, action: impl FnOnce(&mut Findings)) {
        if let Some(state) = lock(&self.state).as_mut().filter(|state| Arc::ptr_eq(&state.current, revision)) {
            // The whole file has been assembled, so the draft is no longer needed, and would only keep an old analysis
            // alive.
            state.draft = None;
            action(&mut state.findings);
        }
    }
}
