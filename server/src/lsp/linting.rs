//! The second tier: lints an assembled revision unless a newer one comes, and publishes all of its diagnostics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use amdgcn_analysis::{Cancelled, Linter};
use tower_lsp_server::ls_types::Diagnostic;

use super::context::Context;
use super::document::OpenDocument;
use super::revision::{Revision, Tier};
use super::workspace::Workspace;
use super::{diagnostics, extensions, panic_message};

pub(super) struct LintJob {
    pub(super) workspace: Arc<Workspace>,
    pub(super) document: Arc<OpenDocument>,
    pub(super) revision: Arc<Revision>,
    pub(super) context: Arc<Context>,
    /// The first tier's diagnostics.
    pub(super) assembled: Vec<Diagnostic>,
    /// Whether the client has them already.
    pub(super) is_published: bool,
}

impl LintJob {
    pub(super) fn run(self, linter: &mut Linter) {
        let (context, all) = match catch_unwind(AssertUnwindSafe(|| self.lint(linter))) {
            Ok(Ok(linted)) => linted,
            Ok(Err(Cancelled)) => return self.revision.reach(Tier::Settled, Ok(self.context)),
            Err(panic) => {
                *linter = Linter::default();
                (self.context.clone(), [&[diagnostics::notice(panic_message(panic))], &self.assembled[..]].concat())
            }
        };
        self.revision.reach(Tier::Settled, Ok(context));
        let (uri, version) = (&self.document.uri, self.revision.version);
        self.document.if_current(&self.revision, |warnings| {
            let published = warnings.with(&self.assembled, self.context.settings.max_diagnostics);
            if !self.is_published || !published.into_iter().eq(&all) {
                self.workspace.outbox.publish(uri, &all, Some(version));
            }
            extensions::announce_settled(&self.context.client, uri, version, &self.workspace.outbox);
            warnings.replace(all, &self.assembled);
        });
    }

    fn lint(&self, linter: &mut Linter) -> Result<(Arc<Context>, Vec<Diagnostic>), Cancelled> {
        let Context { analysis, file, settings, .. } = &*self.context;
        self.revision.superseded.check()?;
        linter.lint(analysis, &self.revision.superseded)?;
        self.revision.superseded.check()?;
        let report = analysis.report(*file, settings.max_diagnostics);
        let context = Arc::new(Context { diagnostics: report.diagnostics, ..Context::clone(&self.context) });
        let all = diagnostics::all(&context, report.omitted);
        Ok((context, all))
    }
}
