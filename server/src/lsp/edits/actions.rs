//! `textDocument/codeAction` and `codeAction/resolve`: quick fixes, all fixes at once, labels for numeric branches, and
//! ports.
//!
//! An editor asks for the list whenever the cursor moves, so an action is worked out and checked only once it is chosen.
//! A client that cannot resolve an action gets the edits with the list.

use std::ops::Range;

use amdgcn_analysis::{Diagnostic, Edit, Fix};
use amdgcn_ide::Refusal;
use amdgcn_ide::edit::{Checker, affordable_trials, has_numeric_branch, names_target, proposed_fixes};
use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionOptions, CodeActionOrCommand, CodeActionParams,
    CodeActionTriggerKind, Uri, WorkspaceEdit,
};

use super::port;
use super::snapshot::Snapshot;
use super::workspace_edit::{self, FileEdits};
use crate::lsp::context::Context;
use crate::lsp::diagnostics;
use crate::lsp::features::lines_of;

pub(super) fn provider() -> CodeActionOptions {
    let kinds = [CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE, CodeActionKind::SOURCE_FIX_ALL];
    CodeActionOptions { code_action_kinds: Some(kinds.into()), resolve_provider: Some(true), ..Default::default() }
}

/// An action's `data`.
#[derive(Serialize, Deserialize)]
pub(super) struct Choice {
    pub(super) uri: Uri,
    /// The version of the document that the action was offered for.
    version: i32,
    task: Task,
}

#[derive(Serialize, Deserialize)]
enum Task {
    /// The fix with this title of the diagnostic that starts at this place.
    Fix {
        line: u32,
        column: u32,
        title: String,
    },
    FixAll,
    LabelBranches {
        lines: Range<u32>,
    },
    Port {
        to: String,
    },
}

/// An action without its edit.
struct Offer<'a> {
    action: CodeAction,
    task: Task,
    fix: Option<(&'a Diagnostic, Fix)>,
}

impl Offer<'_> {
    fn new(title: impl Into<String>, kind: CodeActionKind, task: Task) -> Self {
        Offer { action: CodeAction { title: title.into(), kind: Some(kind), ..Default::default() }, task, fix: None }
    }
}

pub(super) fn list(snapshot: &Snapshot, params: &CodeActionParams) -> Option<Vec<CodeActionOrCommand>> {
    let (context, lines, request) = (snapshot.own, lines_of(params.range), &params.context);
    let (resolves, mut offers) = (client_resolves(context), Vec::new());
    if is_wanted(request, &CodeActionKind::QUICKFIX) {
        offers.extend(quick_fixes(context, lines.clone()));
    }
    if is_wanted(request, &CodeActionKind::REFACTOR_REWRITE) {
        offers.extend(labels(context, lines.clone()));
    }
    let is_about_target = request.only.is_some() || names_target(context.document().line(lines.start));
    if is_wanted(request, &port::KIND) && is_about_target && (resolves || is_deliberate(request)) {
        let offer = |to: &str| Offer::new(format!("Port to {to}"), port::KIND, Task::Port { to: to.into() });
        offers.extend(port::destinations(context).map(offer));
    }
    let has_preferred_fix = || context.diagnostics.iter().flat_map(|found| &found.fixes).any(|fix| fix.preferred);
    if is_wanted(request, &CodeActionKind::SOURCE_FIX_ALL) && is_deliberate(request) && has_preferred_fix() {
        offers.push(Offer::new("Apply all preferred fixes", CodeActionKind::SOURCE_FIX_ALL, Task::FixAll));
    }
    let (uri, mut checker, mut actions) = (context.uri(context.file)?, snapshot.checker(context), Vec::new());
    let mut trials_left = affordable_trials(&context.analysis);
    for Offer { mut action, task, fix } in offers {
        if resolves {
            action.data = serde_json::to_value(Choice { uri: uri.clone(), version: context.version, task }).ok();
        } else if let Some((diagnostic, fix)) = fix {
            let Some(left) = trials_left.checked_sub(1) else { continue };
            trials_left = left;
            let Ok(fix) = checker.fix(&context.analysis, context.file, diagnostic, &fix) else { continue };
            (action.edit, action.title) = (harmless(snapshot, &fix.edits).ok(), fix.title);
        } else {
            action.edit = task.edit(snapshot, &mut checker).ok();
        }
        if resolves || action.edit.is_some() {
            actions.push(action.into());
        }
    }
    (!actions.is_empty() || is_wanted(request, &CodeActionKind::QUICKFIX)).then_some(actions)
}

fn client_resolves(context: &Context) -> bool {
    let client = context.client.text_document.as_ref().and_then(|client| client.code_action.as_ref());
    let resolved = client.and_then(|client| client.resolve_support.as_ref());
    resolved.is_some_and(|resolved| resolved.properties.iter().any(|name| name == "edit"))
}

/// A kind takes in those below it: `source` asks for `source.fixAll` too.
fn is_wanted(request: &CodeActionContext, kind: &CodeActionKind) -> bool {
    let takes_it = |wanted: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(wanted.as_str());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.') || wanted.as_str().is_empty())
    };
    request.only.as_ref().is_none_or(|only| only.iter().any(takes_it))
}

/// Whether the user has asked, as against the editor because the cursor has moved.
fn is_deliberate(request: &CodeActionContext) -> bool {
    request.only.is_some() || request.trigger_kind == Some(CodeActionTriggerKind::INVOKED)
}

fn quick_fixes(context: &Context, lines: Range<u32>) -> Vec<Offer<'_>> {
    let covered = Vec::from_iter(context.diagnostics.iter().filter(|found| lines.contains(&found.location.line)));
    let mut offers = Vec::new();
    for (&diagnostic, fixes) in covered.iter().zip(proposed_fixes(&context.analysis, &covered)) {
        for fix in fixes {
            let (line, column) = (diagnostic.location.line, diagnostic.location.span.start);
            let task = Task::Fix { line, column, title: fix.title.clone() };
            let mut offer = Offer::new(&fix.title, CodeActionKind::QUICKFIX, task);
            offer.action.diagnostics = Some(vec![diagnostics::convert(context, diagnostic)]);
            offer.action.is_preferred = Some(fix.preferred);
            offers.push(Offer { fix: Some((diagnostic, fix)), ..offer });
        }
    }
    offers
}

fn labels(context: &Context, lines: Range<u32>) -> Vec<Offer<'_>> {
    let has_branch = |lines: Range<u32>| has_numeric_branch(&context.analysis, context.file, lines);
    let offer = |title: &str, lines: Range<u32>| {
        Offer::new(title, CodeActionKind::REFACTOR_REWRITE, Task::LabelBranches { lines })
    };
    let mut offers = Vec::new();
    if has_branch(lines.clone()) {
        offers.push(offer("Turn the branch's number into a label", lines.clone()));
        if has_branch(0..lines.start) || has_branch(lines.end..u32::MAX) {
            offers.push(offer("Turn the numbers of all branches into labels", 0..u32::MAX));
        }
    }
    offers
}

impl Choice {
    pub(super) fn of(action: &CodeAction) -> Option<Choice> {
        serde_json::from_value(action.data.clone()?).ok()
    }

    pub(super) fn resolve(&self, snapshot: &Snapshot) -> Result<WorkspaceEdit, Refusal> {
        let names_lines = matches!(self.task, Task::Fix { .. } | Task::LabelBranches { .. });
        if names_lines && self.version != snapshot.own.version {
            return Err("The file has changed since this action was offered. Try again.".into());
        }
        self.task.edit(snapshot, &mut snapshot.checker(snapshot.own))
    }
}

impl Task {
    fn edit(&self, snapshot: &Snapshot, checker: &mut Checker) -> Result<WorkspaceEdit, Refusal> {
        let Context { analysis, file, .. } = snapshot.own;
        match self {
            Task::Fix { line, column, title } => {
                let fixes =
                    quick_fixes(snapshot.own, *line..line.saturating_add(1)).into_iter().filter_map(|it| it.fix);
                let mut fixes =
                    fixes.filter(|(found, fix)| found.location.span.start == *column && fix.title == *title);
                let (diagnostic, fix) = fixes.next().ok_or("The diagnostic of this fix is gone.")?;
                let edit =
                    checker.fix(analysis, *file, diagnostic, &fix).and_then(|fix| harmless(snapshot, &fix.edits));
                edit.map_err(|reason| format!("The fix is not made. {reason}"))
            }
            Task::FixAll => {
                let edits = checker.fix_all(analysis, *file).rewrite.edits(*file, snapshot.own.document());
                harmless(snapshot, &edits)
            }
            Task::LabelBranches { lines } => {
                harmless(snapshot, &checker.label_branches(analysis, *file, lines.clone())?)
            }
            Task::Port { to } => port::ported(snapshot, to),
        }
    }
}

/// The edits in the protocol's form, unless they would harm another file that includes theirs.
fn harmless(snapshot: &Snapshot, edits: &[Edit]) -> Result<WorkspaceEdit, Refusal> {
    snapshot.check_harmless(edits)?;
    workspace_edit::of(snapshot.workspace, Some(snapshot.own), &FileEdits::group(snapshot.own, edits))
}
