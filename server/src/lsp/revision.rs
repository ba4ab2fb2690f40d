//! One text of a document, and how far its analysis has come.

use std::sync::Arc;

use amdgcn_analysis::{Analysis, Cancellation, Document};
use tokio::sync::watch;

use super::context::Context;

/// A change to a setting or to an include makes a new revision of the same version.
pub(super) struct Revision {
    pub(super) text: Document,
    pub(super) version: i32,
    /// Stops the assembler: there is a newer revision, and no request waits for this one.
    pub(super) unwanted: Cancellation,
    /// Stops the lints: there is a newer revision.
    pub(super) superseded: Cancellation,
    progress: watch::Sender<Option<(Tier, Outcome)>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    Assembled,
    /// The lints have ended, or a newer revision has stopped them.
    Settled,
}

/// The error is the message of a panic.
pub(super) type Outcome = Result<Arc<Context>, String>;

/// Held while a revision is the latest, and by each request that waits for it, since a request's positions are in the
/// text that it saw. When the last holder lets go, the analysis stops.
pub(super) struct Interest(Cancellation);

impl Drop for Interest {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub(super) struct Subscription {
    progress: watch::Receiver<Option<(Tier, Outcome)>>,
    _interest: Arc<Interest>,
}

impl Revision {
    pub(super) fn new(text: Document, version: i32) -> (Arc<Revision>, Arc<Interest>) {
        let (unwanted, superseded, progress) = Default::default();
        let interest = Arc::new(Interest(Cancellation::clone(&unwanted)));
        (Arc::new(Revision { text, version, unwanted, superseded, progress }), interest)
    }

    pub(super) fn reach(&self, tier: Tier, outcome: Outcome) {
        self.progress.send_replace(Some((tier, outcome)));
    }

    pub(super) fn subscribe(&self, interest: &Arc<Interest>) -> Subscription {
        Subscription { progress: self.progress.subscribe(), _interest: interest.clone() }
    }

    /// `None` if a request or the lints still use it.
    pub(super) fn into_analysis(self: Arc<Self>) -> Option<Analysis> {
        let progress = Arc::into_inner(self)?.progress;
        let (_, outcome) = (progress.receiver_count() == 0).then(|| progress.send_replace(None))??;
        Arc::into_inner(Arc::into_inner(outcome.ok()?)?.analysis)
    }
}

impl Subscription {
    pub(super) async fn outcome(mut self, tier: Tier) -> Outcome {
        let progress = self.progress.wait_for(|progress| progress.as_ref().is_some_and(|reached| reached.0 >= tier));
        let outcome = progress.await.ok().and_then(|progress| Some(progress.as_ref()?.1.clone()));
        outcome.unwrap_or_else(|| Err("the document was not analysed".to_owned()))
    }
}
