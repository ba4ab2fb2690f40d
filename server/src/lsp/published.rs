//! The diagnostics that the client has of one document. They move with their text at each edit, and stand in until
//! their own tier has run again, so that none vanishes for a moment at a keystroke.

use std::collections::HashSet;

use tower_lsp_server::ls_types::Uri;

use super::context::Context;
use super::draft::Draft;
use super::outbox::Outbox;
use super::placed::Placed;
use super::position::Shift;

pub(super) struct Published {
    uri: Uri,
    /// The assembler's diagnostics from the last time that the whole file was assembled, moved through the edits since.
    assembled: Vec<Placed>,
    /// The same diagnostics, at their places in the text that was assembled then.
    unmoved: Vec<Placed>,
    /// What the lints added in their last run.
    warnings: Vec<Placed>,
    /// What a run of the current revision has found. These do not outlast an edit.
    of_run: Vec<Placed>,
    /// The errors that were last sent for the current revision, if any were.
    shown: Option<Vec<Placed>>,
}

impl Published {
    pub(super) fn new(uri: Uri) -> Published {
        Published {
            uri,
            assembled: Vec::new(),
            unmoved: Vec::new(),
            warnings: Vec::new(),
            of_run: Vec::new(),
            shown: None,
        }
    }

    pub(super) fn follow(&mut self, shift: Shift) {
        move_all(&mut self.assembled, shift, &self.uri);
        move_all(&mut self.warnings, shift, &self.uri);
    }

    pub(super) fn start_revision(&mut self) {
        self.shown = None;
        self.of_run.clear();
    }

    pub(super) fn show_draft(&mut self, draft: &Draft, outbox: &Outbox) {
        // The list was cut at the limit. Mending an error then makes room for one that the draft does not know, so the
        // draft is not shown.
        if self.assembled.iter().any(Placed::is_notice) {
            return;
        }
        let mut errors: Vec<_> = self.unmoved.iter().filter(|error| draft.spares(error)).cloned().collect();
        move_all(&mut errors, draft.shift(), &self.uri);
        errors.extend(draft.errors_on_edited_lines(&self.assembled));
        errors.sort_by_key(|error| error.range.start);
        self.show(errors, draft.excerpt(), outbox);
    }

    pub(super) fn set_assembled(&mut self, assembled: Vec<Placed>) {
        self.unmoved.clone_from(&assembled);
        self.assembled = assembled;
    }

    pub(super) fn show_assembled(&mut self, context: &Context, outbox: &Outbox) {
        self.show(self.assembled.clone(), context, outbox);
    }

    /// `all` has the assembler's diagnostics and the lints'.
    pub(super) fn show_linted(&mut self, mut all: Vec<Placed>, context: &Context, outbox: &Outbox) {
        if !self.shown.as_ref().is_some_and(|shown| self.with_warnings(shown, context).into_iter().eq(&all)) {
            self.publish(&all, context, outbox);
        }
        let known: HashSet<_> = self.assembled.iter().map(|found| (found.range, &found.message)).collect();
        all.retain(|found| !known.contains(&(found.range, &found.message)));
        self.warnings = all;
    }

    /// Replaces the findings of an earlier run.
    pub(super) fn show_run(&mut self, findings: Vec<Placed>, context: &Context, outbox: &Outbox) {
        self.of_run = findings;
        self.publish(self.with_warnings(self.shown.as_ref().unwrap_or(&self.assembled), context), context, outbox);
    }

    fn show(&mut self, errors: Vec<Placed>, context: &Context, outbox: &Outbox) {
        if self.shown.as_ref() != Some(&errors) {
            self.publish(self.with_warnings(&errors, context), context, outbox);
            self.shown = Some(errors);
        }
    }

    fn publish<'a>(&'a self, checked: impl IntoIterator<Item = &'a Placed>, context: &Context, outbox: &Outbox) {
        let all = checked.into_iter().chain(&self.of_run);
        outbox.publish_written(&self.uri, all.map(Placed::json), Some(context.version));
    }

    /// The errors and as many warnings as the limit leaves room for, in the order of the text.
    fn with_warnings<'a>(&'a self, errors: &'a [Placed], context: &Context) -> Vec<&'a Placed> {
        let room = context.settings.max_diagnostics.saturating_sub(errors.len());
        let notice = self.warnings.iter().filter(|warning| warning.is_notice() && room > 0);
        let warnings = self.warnings.iter().filter(|warning| !warning.is_notice()).take(room);
        let mut all: Vec<_> = notice.chain(errors).chain(warnings).collect();
        all.sort_by_key(|diagnostic| diagnostic.range.start);
        all
    }
}

/// Moves the diagnostics through an edit, and drops those whose text is gone.
fn move_all(diagnostics: &mut Vec<Placed>, shift: Shift, uri: &Uri) {
    diagnostics.retain_mut(|diagnostic| diagnostic.follow(shift, uri));
}
