//! The second tier: lints an assembled revision unless a newer one comes, and publishes all of its diagnostics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use amdgcn_analysis::Linter;
use amdgcn_assembler::Cancelled;
use tokio::sync::mpsc::UnboundedSender;

use super::context::Context;
use super::document::OpenDocument;
use super::placed::Placed;
use super::revision::{Revision, Tier};
use super::workspace::Workspace;
use super::{diagnostics, extensions, panic_message};

/// More threads than these do not make the lints of one file end sooner.
const MOST_LINT_THREADS: usize = 4;

pub(super) struct LintJob {
    pub(super) workspace: Arc<Workspace>,
    pub(super) document: Arc<OpenDocument>,
    pub(super) revision: Arc<Revision>,
    pub(super) context: Arc<Context>,
    /// The file's control-flow graph takes long to build. If an edit stops the lints, a request must not build it
    /// instead, since no edit can stop a request.
    pub(super) is_large: bool,
}

impl LintJob {
    /// A job that is outdated already does not wait its turn, since it would keep its analysis in memory until then.
    pub(super) fn submit(self, lints: &UnboundedSender<LintJob>) {
        match self.revision.superseded.check() {
            Ok(()) => drop(lints.send(self)),
            Err(Cancelled) => self.give_up(),
        }
    }

    fn give_up(self) {
        let tier = if self.is_large { Tier::Settled } else { Tier::Linted };
        self.revision.reach(tier, Ok(self.context));
    }

    pub(super) fn run(self, linter: &mut Linter) {
        let (context, all) = match catch_unwind(AssertUnwindSafe(|| leaving_a_core_free(|| self.lint(linter)))) {
            Ok(Ok(linted)) => linted,
            Ok(Err(Cancelled)) => return self.give_up(),
            Err(panic) => {
                *linter = Linter::default();
                let notice = Placed::new(diagnostics::notice(panic_message(panic)));
                (self.context.clone(), [notice].into_iter().chain(diagnostics::all(&self.context, 0)).collect())
            }
        };
        self.revision.reach(Tier::Linted, Ok(context));
        let (context, outbox) = (&self.context, &self.workspace.outbox);
        self.document.if_current(&self.revision, |findings| {
            findings.published.show_linted(all, context, outbox);
            extensions::announce_settled(&context.client, &self.document.uri, context.version, outbox);
        });
    }

    fn lint(&self, linter: &mut Linter) -> Result<(Arc<Context>, Vec<Placed>), Cancelled> {
        let Context { analysis, file, settings, .. } = &*self.context;
        self.revision.superseded.check()?;
        let analysis = Arc::new(linter.linted(analysis, &self.revision.superseded)?);
        self.revision.superseded.check()?;
        let report = analysis.report(*file, settings.max_diagnostics);
        let context =
            Arc::new(Context { analysis, diagnostics: report.diagnostics, ..self.context.without_diagnostics() });
        let all = diagnostics::all(&context, report.omitted);
        // The JSON is written now, while no edit waits for the document's lock.
        all.iter().try_for_each(|diagnostic| {
            diagnostic.json();
            self.revision.superseded.check()
        })?;
        Ok((context, all))
    }
}

/// Gives parallel work threads of its own, so that no file's lints wait for another's. They are fewer than the cores: with
/// all cores busy, the next keystroke would wait for the system's scheduler longer than its errors take.
fn leaving_a_core_free<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = rayon::ThreadPoolBuilder::new().num_threads((cores - 1).clamp(1, MOST_LINT_THREADS));
    threads.stack_size(crate::STACK_BYTES).build().expect("threads can be started").install(work)
}
