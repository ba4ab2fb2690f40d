//! One text of a document, and how far its analysis has come.

use std::sync::{Arc, Mutex};

use amdgcn_assembler::{Cancellation, Document};
use amdgcn_debugger::Samples;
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
    /// What the registers held in the latest run of this text.
    pub(super) samples: Mutex<Option<Arc<Samples>>>,
    progress: watch::Sender<Option<(Tier, Analysed)>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    Assembled,
    /// The lints have ended, or a newer revision has stopped them.
    Settled,
    /// The control-flow graph is there, or the file is small enough that a request may build it.
    Linted,
}

/// The error is the message of a panic.
pub(super) type Analysed = Result<Arc<Context>, String>;

/// Held while a revision is the latest, and by each request that waits for it, since a request's positions are in the
/// text that it saw. When the last holder lets go, the analysis stops.
pub(super) struct Interest(Cancellation);

impl Drop for Interest {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub(super) struct Subscription {
    progress: watch::Receiver<Option<(Tier, Analysed)>>,
    _interest: Arc<Interest>,
}

impl Revision {
    pub(super) fn new(text: Document, version: i32) -> (Arc<Revision>, Arc<Interest>) {
        let (unwanted, superseded, samples, progress) = Default::default();
        let interest = Arc::new(Interest(Cancellation::clone(&unwanted)));
        (Arc::new(Revision { text, version, unwanted, superseded, samples, progress }), interest)
    }

    pub(super) fn reach(&self, tier: Tier, outcome: Analysed) {
        self.progress.send_replace(Some((tier, outcome)));
    }

    pub(super) fn subscribe(&self, interest: &Arc<Interest>) -> Subscription {
        Subscription { progress: self.progress.subscribe(), _interest: interest.clone() }
    }
}

impl Subscription {
    pub(super) fn is_pending(&self) -> bool {
        self.progress.borrow().is_none()
    }

    /// `None` if a newer revision has kept this one from the tier.
    pub(super) async fn outcome(mut self, tier: Tier) -> Option<Analysed> {
        let has_ended = |(reached, _): &(Tier, Analysed)| *reached >= tier.min(Tier::Settled);
        let progress = self.progress.wait_for(|progress| progress.as_ref().is_some_and(has_ended)).await.ok()?.clone();
        progress.filter(|(reached, _)| *reached >= tier).map(|(_, outcome)| outcome)
    }
}
