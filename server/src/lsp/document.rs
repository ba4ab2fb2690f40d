//! An open document and its revisions.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use amdgcn_analysis::{Cancellation, Document};
use tokio::sync::watch;
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::buffer::Buffer;
use super::context::Context;
use super::dependencies::Dependencies;
use super::lock;
use super::position::Encoding;
use super::session::path_of;
use crate::config::CONFIGURATION_NAME;
use crate::disk;

pub(super) struct OpenDocument {
    pub(super) uri: Uri,
    pub(super) path: Option<PathBuf>,
    pub(super) identity: Option<PathBuf>,
    pub(super) dependencies: Dependencies,
    /// `None` once it is closed.
    state: Mutex<Option<State>>,
}

struct State {
    buffer: Buffer,
    current: Arc<Revision>,
    worker: Sender<Arc<Revision>>,
}

/// One text to analyse. A change to a setting or to an include makes a new revision of the same version.
pub(super) struct Revision {
    pub(super) text: Document,
    pub(super) version: i32,
    pub(super) cancellation: Cancellation,
    pub(super) outcome: watch::Sender<Option<Outcome>>,
}

/// The error is the message of a panic.
pub(super) type Outcome = Result<Arc<Context>, String>;

impl Revision {
    fn new(text: &Document, version: i32) -> Arc<Revision> {
        let outcome = watch::Sender::new(None);
        Arc::new(Revision { text: text.clone(), version, cancellation: Cancellation::default(), outcome })
    }

    pub(super) fn is_awaited(&self) -> bool {
        self.outcome.receiver_count() > 0
    }
}

impl State {
    fn revise(&mut self, version: i32) {
        // A request's positions are in the text that it saw, so that text is still analysed.
        if !self.current.is_awaited() {
            self.current.cancellation.cancel();
        }
        self.current = Revision::new(self.buffer.document(), version);
        self.submit();
    }

    fn submit(&self) {
        if self.worker.send(self.current.clone()).is_err() {
            self.current.outcome.send_replace(Some(Err("the document's thread is not running".to_owned())));
        }
    }
}

impl OpenDocument {
    /// Also gives the revisions for a worker to analyse. They end when the document is closed.
    pub(super) fn new(item: TextDocumentItem) -> (Arc<OpenDocument>, Receiver<Arc<Revision>>) {
        let (worker, revisions) = channel();
        let buffer = Buffer::new(&item.text);
        let state = State { current: Revision::new(buffer.document(), item.version), buffer, worker };
        state.submit();
        let path = path_of(&item.uri);
        let (identity, state) = (path.as_deref().map(disk::identity), Mutex::new(Some(state)));
        (
            Arc::new(OpenDocument { uri: item.uri, path, identity, dependencies: Dependencies::default(), state }),
            revisions,
        )
    }

    pub(super) fn is_configuration(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.ends_with(CONFIGURATION_NAME))
    }

    pub(super) fn edit(&self, changes: &[TextDocumentContentChangeEvent], version: i32, encoding: Encoding) {
        if let Some(state) = &mut *lock(&self.state) {
            changes.iter().for_each(|change| state.buffer.apply(change, encoding));
            state.revise(version);
        }
    }

    /// Has the same text analysed again.
    pub(super) fn invalidate(&self) {
        if let Some(state) = &mut *lock(&self.state) {
            state.revise(state.current.version);
        }
    }

    pub(super) fn close(&self) {
        if let Some(state) = lock(&self.state).take() {
            state.current.cancellation.cancel();
        }
    }

    pub(super) fn text(&self) -> Option<Document> {
        lock(&self.state).as_ref().map(|state| state.current.text.clone())
    }

    /// Waits on the analysis of the text as it is now.
    pub(super) fn subscribe(&self) -> Option<watch::Receiver<Option<Outcome>>> {
        lock(&self.state).as_ref().map(|state| state.current.outcome.subscribe())
    }

    /// Runs `action` if `revision` is the latest, and lets no edit or close come between.
    pub(super) fn if_current<T>(&self, revision: &Arc<Revision>, action: impl FnOnce() -> T) -> Option<T> {
        lock(&self.state).as_ref().filter(|state| Arc::ptr_eq(&state.current, revision)).map(|_| action())
    }
}
