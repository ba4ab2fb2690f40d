//! `textDocument/codeAction`: quick fixes, all fixes at once, labels for numeric branches, and ports.

use std::collections::BTreeMap;
use std::ops::Range;

use amdgcn_analysis::{Diagnostic, Edit};
use amdgcn_assembler::FileId;
use amdgcn_ide::Refusal;
use amdgcn_ide::edit::{Checker, has_numeric_branch, names_target};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionOptions, CodeActionOrCommand, CodeActionParams,
    CodeActionTriggerKind, WorkspaceEdit,
};

use super::port;
use super::snapshot::Snapshot;
use super::workspace_edit::{self, FileEdits};
use crate::lsp::context::Context;
use crate::lsp::diagnostics;
use crate::lsp::features::lines_of;
use crate::lsp::workspace::Workspace;

pub(super) fn provider() -> CodeActionOptions {
    let kinds = [CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE, CodeActionKind::SOURCE_FIX_ALL];
    CodeActionOptions { code_action_kinds: Some(kinds.into()), resolve_provider: Some(true), ..Default::default() }
}

struct Offer<'a> {
    snapshot: &'a Snapshot<'a>,
    context: &'a Context,
    checker: Checker<'a>,
    /// By file of the requested build: the other builds that have it too.
    sharing: BTreeMap<FileId, Result<Vec<Context>, Refusal>>,
    actions: Vec<CodeAction>,
}

pub(in crate::lsp) fn answer(
    workspace: &Workspace,
    context: &Context,
    params: &CodeActionParams,
) -> Option<Vec<CodeActionOrCommand>> {
    let snapshot = &Snapshot::new(workspace, context);
    let checker = snapshot.checker(context);
    let mut offer = Offer { snapshot, context, checker, sharing: BTreeMap::new(), actions: Vec::new() };
    let (lines, request) = (lines_of(params.range), &params.context);
    if is_wanted(request, &CodeActionKind::QUICKFIX) {
        offer.quick_fixes(lines.clone());
    }
    if is_wanted(request, &CodeActionKind::REFACTOR_REWRITE) {
        offer.labels(lines.clone());
    }
    let asks_for_refactoring = request.only.is_some();
    if is_wanted(request, &port::KIND) && (asks_for_refactoring || names_target(context.document().line(lines.start))) {
        offer.actions.extend(port::actions(workspace, context, is_deliberate(request)));
    }
    if is_wanted(request, &CodeActionKind::SOURCE_FIX_ALL) && is_deliberate(request) {
        offer.fix_all();
    }
    let has_answer = !offer.actions.is_empty() || is_wanted(request, &CodeActionKind::QUICKFIX);
    has_answer.then(|| offer.actions.into_iter().map(Into::into).collect())
}

/// A kind takes in those below it: `source` asks for `source.fixAll` too.
fn is_wanted(request: &CodeActionContext, kind: &CodeActionKind) -> bool {
    let takes_it = |wanted: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(wanted.as_str());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.') || wanted.as_str().is_empty())
    };
    request.only.as_ref().is_none_or(|only| only.iter().any(takes_it))
}

/// Work on the whole file is not done each time that the cursor moves.
fn is_deliberate(request: &CodeActionContext) -> bool {
    request.only.is_some() || request.trigger_kind == Some(CodeActionTriggerKind::INVOKED)
}

impl Offer<'_> {
    fn quick_fixes(&mut self, lines: Range<u32>) {
        let Context { analysis, file, .. } = self.context;
        let may_have_fix = |found: &&Diagnostic| {
            !found.fixes.is_empty() || found.related.first().is_some_and(|note| note.location.file != *file)
        };
        let covered = self.context.diagnostics.iter().filter(|found| lines.contains(&found.location.line));
        for diagnostic in covered.filter(may_have_fix).take(amdgcn_ide::edit::affordable_trials(analysis)) {
            for fix in self.checker.fixes(analysis, *file, diagnostic) {
                let action = self.harmless(&fix.edits).map(|edit| CodeAction {
                    diagnostics: Some(vec![diagnostics::convert(self.context, diagnostic)]),
                    is_preferred: Some(fix.preferred),
                    ..action(fix.title, CodeActionKind::QUICKFIX, edit)
                });
                self.actions.extend(action);
            }
        }
    }

    fn labels(&mut self, lines: Range<u32>) {
        let Context { analysis, file, .. } = self.context;
        let is_elsewhere = [0..lines.start, lines.end..u32::MAX];
        if !has_numeric_branch(analysis, *file, lines.clone()) {
            return;
        }
        let mut choices = vec![("Turn the branch's number into a label", lines)];
        if is_elsewhere.into_iter().any(|lines| has_numeric_branch(analysis, *file, lines)) {
            choices.push(("Turn the numbers of all branches into labels", 0..u32::MAX));
        }
        for (title, lines) in choices {
            let edit = self.checker.label_branches(analysis, *file, lines).and_then(|edits| self.bound(&edits));
            self.actions.extend(edit.map(|edit| action(title.into(), CodeActionKind::REFACTOR_REWRITE, edit)));
        }
    }

    fn fix_all(&mut self) {
        let Context { analysis, file, diagnostics, .. } = self.context;
        if diagnostics.iter().flat_map(|found| &found.fixes).any(|fix| fix.preferred) {
            let edits = self.checker.fix_all(analysis, *file).rewrite.edits(*file, self.context.document());
            let edit = Some(edits).filter(|edits| !edits.is_empty()).and_then(|edits| self.harmless(&edits).ok());
            let title = "Apply all preferred fixes";
            self.actions.extend(edit.map(|edit| action(title.into(), CodeActionKind::SOURCE_FIX_ALL, edit)));
        }
    }

    /// Unless the edits are in an include, and would harm another file that has it.
    fn harmless(&mut self, edits: &[Edit]) -> Result<WorkspaceEdit, Refusal> {
        for FileEdits { file, .. } in FileEdits::group(self.context, edits) {
            let others = self.sharing.entry(file).or_insert_with(|| self.snapshot.builds_sharing(file));
            self.snapshot.check_harmless(others.as_ref().map_err(Clone::clone)?, edits)?;
        }
        self.bound(edits)
    }

    fn bound(&self, edits: &[Edit]) -> Result<WorkspaceEdit, Refusal> {
        workspace_edit::of(self.snapshot.workspace, Some(self.context), &FileEdits::group(self.context, edits))
    }
}

fn action(title: String, kind: CodeActionKind, edit: WorkspaceEdit) -> CodeAction {
    CodeAction { title, kind: Some(kind), edit: Some(edit), ..Default::default() }
}
