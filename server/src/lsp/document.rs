//! An open document and its revisions.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use amdgcn_analysis::Document;
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::buffer::Buffer;
use super::dependencies::Dependencies;
use super::features::semantic_tokens::SentTokens;
use super::position::Encoding;
use super::revision::{Interest, Revision, Subscription};
use super::standing::StandingWarnings;
use super::uri::path_of;
use super::{lock, pool};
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
    pub(super) sent_tokens: Mutex<Option<Arc<SentTokens>>>,
    /// `None` once it is closed.
    state: Mutex<Option<State>>,
}

/// Has a revision analysed, without waiting for it.
pub(super) type Submit = Box<dyn Fn(Arc<OpenDocument>, Arc<Revision>) + Send>;

struct State {
    buffer: Buffer,
    current: Arc<Revision>,
    interest: Arc<Interest>,
    warnings: StandingWarnings,
    submit: Submit,
}

impl OpenDocument {
    /// Its analysis starts with [`OpenDocument::invalidate`].
    pub(super) fn new(item: TextDocumentItem, submit: Submit) -> Arc<OpenDocument> {
        let buffer = Buffer::new(&item.text);
        let (current, interest) = Revision::new(buffer.document().clone(), item.version);
        let state = State { buffer, current, interest, warnings: StandingWarnings::default(), submit };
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

    pub(super) fn edit(self: &Arc<Self>, changes: &[TextDocumentContentChangeEvent], version: i32, encoding: Encoding) {
        if let Some(state) = &mut *lock(&self.state) {
            for change in changes {
                state.warnings.follow(state.buffer.apply(change, encoding), &self.uri);
            }
            self.revise(state, version);
        }
    }

    /// Has the same text analysed again.
    pub(super) fn invalidate(self: &Arc<Self>) {
        if let Some(state) = &mut *lock(&self.state) {
            self.revise(state, state.current.version);
        }
    }

    fn revise(self: &Arc<Self>, state: &mut State, version: i32) {
        state.current.superseded.cancel();
        (state.current, state.interest) = Revision::new(state.buffer.document().clone(), version);
        if !self.is_configuration() {
            (state.submit)(self.clone(), state.current.clone());
        }
    }

    pub(super) fn close(&self) {
        if let Some(State { current, submit, .. }) = lock(&self.state).take() {
            current.superseded.cancel();
            // Freeing an analysis and its caches takes a while.
            pool::ASSEMBLY.run(move || drop((current, submit)));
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

    /// Runs `action` if `revision` is the latest, and lets no edit or close come between.
    pub(super) fn if_current(&self, revision: &Arc<Revision>, action: impl FnOnce(&mut StandingWarnings)) {
        if let Some(state) = lock(&self.state).as_mut().filter(|state| Arc::ptr_eq(&state.current, revision)) {
            action(&mut state.warnings);
        }
    }
}
