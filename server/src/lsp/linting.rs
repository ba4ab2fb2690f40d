//! The second tier: lints an assembled revision unless a newer one comes, and publishes all of its diagnostics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use amdgcn_analysis::Linter;
use amdgcn_assembler::Cancelled;

use super::context::Context;
use super::document::OpenDocument;
use super::placed::Placed;
use super::pool::Queue;
use super::revision::{Revision, Tier};
use super::workspace::Workspace;
use super::{diagnostics, extensions, panic_message};

pub(super) struct LintJob {
    pub(super) workspace: Arc<Workspace>,
    pub(super) document: Arc<OpenDocument>,
    pub(super) revision: Arc<Revision>,
    pub(super) context: Arc<Context>,
    /// A request must not do the work of its lints, which nothing could stop there.
    pub(super) is_large: bool,
}

impl LintJob {
    /// One that is outdated already does not wait its turn, since it would keep its analysis in memory until then.
    pub(super) fn submit(self, lints: &Queue<Linter>) {
        match self.revision.superseded.check() {
            Ok(()) => lints.push(|linter| self.run(linter)),
            Err(Cancelled) => self.give_up(),
        }
    }

    fn give_up(self) {
        let tier = if self.is_large { Tier::Settled } else { Tier::Linted };
        self.revision.reach(tier, Ok(self.context));
    }

    fn run(self, linter: &mut Linter) {
        let (context, all) = match catch_unwind(AssertUnwindSafe(|| self.lint(linter))) {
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
        linter.lint(analysis, &self.revision.superseded)?;
        self.revision.superseded.check()?;
        let report = analysis.report(*file, settings.max_diagnostics);
        let context = Arc::new(Context { diagnostics: report.diagnostics, ..self.context.without_diagnostics() });
        let all = diagnostics::all(&context, report.omitted);
        // Written now, while no edit waits for the document's lock.
        all.iter().try_for_each(|diagnostic| {
            diagnostic.json();
            self.revision.superseded.check()
        })?;
        Ok((context, all))
    }
}
