//! An open document and its revisions.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use amdgcn_analysis::{Analysis, Cancellation, Document};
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

const NO_WORKER: &str = "the document's thread is not running";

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
    interest: Arc<Interest>,
    worker: Sender<Arc<Revision>>,
}

/// One text to analyse. A change to a setting or to an include makes a new revision of the same version.
pub(super) struct Revision {
    pub(super) text: Document,
    pub(super) version: i32,
    pub(super) cancellation: Cancellation,
    pub(super) outcome: watch::Sender<Option<Outcome>>,
}

impl Revision {
    /// `None` if a request still uses it.
    pub(super) fn into_analysis(self: Arc<Self>) -> Option<Analysis> {
        let outcome = Arc::into_inner(self)?.outcome;
        let context = (outcome.receiver_count() == 0).then(|| outcome.send_replace(None))??.ok()?;
        Arc::into_inner(Arc::into_inner(context)?.analysis)
    }
}

/// The error is the message of a panic.
pub(super) type Outcome = Result<Arc<Context>, String>;

/// Held while a revision is the latest, and by each request that waits for it, since a request's positions are in the
/// text that it saw. When the last holder lets go, the analysis stops.
struct Interest(Cancellation);

impl Drop for Interest {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub(super) struct Subscription {
    outcome: watch::Receiver<Option<Outcome>>,
    _interest: Arc<Interest>,
}

impl Subscription {
    pub(super) async fn outcome(mut self) -> Outcome {
        let outcome = self.outcome.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        outcome.unwrap_or_else(|| Err(NO_WORKER.to_owned()))
    }
}

fn revision_of(buffer: &Buffer, version: i32) -> (Arc<Revision>, Arc<Interest>) {
    let (text, cancellation) = (buffer.document().clone(), Cancellation::default());
    let interest = Arc::new(Interest(cancellation.clone()));
    (Arc::new(Revision { text, version, cancellation, outcome: watch::Sender::new(None) }), interest)
}

impl State {
    fn revise(&mut self, version: i32) {
        (self.current, self.interest) = revision_of(&self.buffer, version);
        self.submit();
    }

    fn submit(&self) {
        if self.worker.send(self.current.clone()).is_err() {
            self.current.outcome.send_replace(Some(Err(NO_WORKER.to_owned())));
        }
    }
}

impl OpenDocument {
    /// Also gives the revisions for a worker to analyse. They end when the document is closed.
    pub(super) fn new(item: TextDocumentItem) -> (Arc<OpenDocument>, Receiver<Arc<Revision>>) {
        let (worker, revisions) = channel();
        let buffer = Buffer::new(&item.text);
        let (current, interest) = revision_of(&buffer, item.version);
        let state = State { buffer, current, interest, worker };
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
        *lock(&self.state) = None;
    }

    pub(super) fn text(&self) -> Option<Document> {
        lock(&self.state).as_ref().map(|state| state.current.text.clone())
    }

    /// Waits on the analysis of the text as it is now.
    pub(super) fn subscribe(&self) -> Option<Subscription> {
        lock(&self.state)
            .as_ref()
            .map(|state| Subscription { outcome: state.current.outcome.subscribe(), _interest: state.interest.clone() })
    }

    /// Runs `action` if `revision` is the latest, and lets no edit or close come between.
    pub(super) fn if_current<T>(&self, revision: &Arc<Revision>, action: impl FnOnce() -> T) -> Option<T> {
        lock(&self.state).as_ref().filter(|state| Arc::ptr_eq(&state.current, revision)).map(|_| action())
    }
}
