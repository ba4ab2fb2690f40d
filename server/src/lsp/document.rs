//! An open document and its revisions.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use amdgcn_assembler::Document;
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::buffer::Buffer;
use super::context::Context;
use super::dependencies::Dependencies;
use super::draft::Draft;
use super::features::semantic_tokens::SentTokens;
use super::outbox::Outbox;
use super::position::Encoding;
use super::published::Published;
use super::revision::{Interest, Revision, Subscription};
use super::uri::path_of;
use super::{lock, pool};
use crate::config::CONFIGURATION_NAME;
use crate::disk;

const C_LANGUAGES: [&str; 6] = ["c", "cpp", "cuda", "cuda-cpp", "hip", "opencl"];

/// An editor asks for a completion or a signature straight after a keystroke, and the draft answers those. The whole pass
/// starts this much later, or the scheduler may let it take their core.
const HEAD_START: Duration = Duration::from_millis(2);

pub(super) struct OpenDocument {
    pub(super) uri: Uri,
    pub(super) path: Option<PathBuf>,
    pub(super) identity: Option<PathBuf>,
    /// The editor takes it for C, C++ or a relative.
    pub(super) is_opened_as_c: bool,
    pub(super) dependencies: Dependencies,
    pub(super) sent_tokens: Mutex<Option<Arc<SentTokens>>>,
    /// `None` once it is closed.
    state: Mutex<Option<DocumentState>>,
}

/// Has a revision analysed no sooner than a time, without waiting for it.
pub(super) type Submit = Box<dyn Fn(Arc<OpenDocument>, Arc<Revision>, Instant) + Send>;

struct DocumentState {
    buffer: Buffer,
    current: Arc<Revision>,
    interest: Arc<Interest>,
    findings: Findings,
    /// Of the current revision.
    draft: Option<Arc<Draft>>,
    submit: Submit,
}

/// What the analyses of earlier revisions have left.
pub(super) struct Findings {
    pub(super) published: Published,
    /// The analysis that drafts start from. `None` once anything but the text has changed.
    pub(super) base: Option<Arc<Context>>,
}

impl DocumentState {
    fn revise(&mut self, version: i32) {
        self.current.superseded.cancel();
        (self.current, self.interest) = Revision::new(self.buffer.document().clone(), version);
        self.findings.published.start_revision();
        self.draft = None;
    }
}

impl OpenDocument {
    /// Its analysis starts with [`OpenDocument::invalidate`].
    pub(super) fn new(item: TextDocumentItem, submit: Submit) -> Arc<OpenDocument> {
        let buffer = Buffer::new(&item.text);
        let (current, interest) = Revision::new(buffer.document().clone(), item.version);
        let findings = Findings { published: Published::new(item.uri.clone()), base: None };
        let state = DocumentState { buffer, current, interest, findings, draft: None, submit };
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
            state.revise(version);
            state.draft = state
                .findings
                .base
                .as_ref()
                .and_then(|base| Draft::new(base, &state.current.text, version))
                .map(Arc::new);
            state.draft.iter().for_each(|draft| state.findings.published.show_draft(draft, outbox));
            self.submit(state);
        }
    }

    /// Has the same text analysed again.
    pub(super) fn invalidate(self: &Arc<Self>) {
        if let Some(state) = &mut *lock(&self.state) {
            state.findings.base = None;
            state.revise(state.current.version);
            self.submit(state);
        }
    }

    fn submit(self: &Arc<Self>, state: &DocumentState) {
        if !self.is_configuration() {
            let delay = if state.draft.is_some() { HEAD_START } else { Duration::ZERO };
            (state.submit)(self.clone(), state.current.clone(), Instant::now() + delay);
        }
    }

    pub(super) fn close(&self) {
        if let Some(DocumentState { current, findings, draft, submit, .. }) = lock(&self.state).take() {
            current.superseded.cancel();
            // Freeing an analysis and its caches takes a while.
            pool::ASSEMBLY.run(move || drop((current, findings, draft, submit)));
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

    pub(super) fn draft(&self) -> Option<Arc<Draft>> {
        lock(&self.state).as_ref()?.draft.clone()
    }

    /// Runs `action` if `revision` is the latest, and lets no edit or close come between.
    pub(super) fn if_current(&self, revision: &Arc<Revision>, action: impl FnOnce(&mut Findings)) {
        if let Some(state) = lock(&self.state).as_mut().filter(|state| Arc::ptr_eq(&state.current, revision)) {
            // The whole pass has ended, and the draft would only keep an old analysis alive.
            state.draft = None;
            action(&mut state.findings);
        }
    }
}
