//! The code actions that port a file. Each is worked out only when it is chosen, through `codeAction/resolve`.

use amdgcn_analysis::Edit;
use amdgcn_assembler::{Dialect, FileId, Location};
use amdgcn_ide::Refusal;
use amdgcn_ide::edit::Destination;
use amdgcn_syntax::Span;
use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::{CodeAction, CodeActionKind, Uri, WorkspaceEdit};

use super::snapshot::Snapshot;
use super::workspace_edit::{self, FileEdits};
use crate::lsp::context::Context;
use crate::lsp::workspace::Workspace;

pub(super) const KIND: CodeActionKind = CodeActionKind::new("refactor.rewrite.port");
/// One of each current family. The command line takes any processor.
const OFFERED: [&str; 7] = ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"];

/// An action's `data`.
#[derive(Serialize, Deserialize)]
pub(in crate::lsp) struct Choice {
    pub(in crate::lsp) uri: Uri,
    to: String,
}

impl Choice {
    pub(in crate::lsp) fn of(action: &CodeAction) -> Option<Choice> {
        serde_json::from_value(action.data.clone()?).ok()
    }
}

/// `is_deliberate`: the user has asked, so a client that cannot resolve gets the edits at once.
pub(super) fn actions(workspace: &Workspace, context: &Context, is_deliberate: bool) -> Vec<CodeAction> {
    let client = context.client.text_document.as_ref().and_then(|client| client.code_action.as_ref());
    let resolved = client.and_then(|client| client.resolve_support.as_ref());
    let resolves = resolved.is_some_and(|resolved| resolved.properties.iter().any(|name| name == "edit"));
    let can_be_ported = context.file == FileId::MAIN && context.analysis.dialect() == Dialect::Llvm;
    let Some(uri) = context.uri(context.file).filter(|_| can_be_ported && (resolves || is_deliberate)) else {
        return Vec::new();
    };
    let action = |to: &str| {
        let choice = Choice { uri: uri.clone(), to: to.to_owned() };
        let edit = if resolves { None } else { Some(edit(workspace, context, &choice).ok()?) };
        let data = serde_json::to_value(choice).ok().filter(|_| resolves);
        Some(CodeAction { title: format!("Port to {to}"), kind: Some(KIND), edit, data, ..Default::default() })
    };
    OFFERED.into_iter().filter(|to| *to != context.analysis.target().processor().name()).filter_map(action).collect()
}

/// What is left for a person becomes a comment above its line, or at the top if that line is in an include.
pub(in crate::lsp) fn edit(
    workspace: &Workspace,
    context: &Context,
    choice: &Choice,
) -> Result<WorkspaceEdit, Refusal> {
    let (snapshot, destination) =
        (Snapshot::new(workspace, context), Destination { id: choice.to.clone(), wave_size: None });
    let ported = snapshot.checker(context).port(&context.analysis, &destination);
    let ported = ported.map_err(|reason| format!("The file is not ported. {reason}"))?;
    let document = &ported.analysis.file(FileId::MAIN).document;
    let comments = Vec::from_iter(ported.leftovers.iter().map(|left| {
        let (line, place) = match left.file {
            FileId::MAIN => (left.line, String::new()),
            file => {
                let path = ported.analysis.file(file).path.as_deref().and_then(|path| path.file_name());
                (0, format!("line {} of {}: ", left.line + 1, path.unwrap_or_default().display()))
            }
        };
        let words = format!("{place}{}", left.reason).replace(char::is_control, " ").replace("*/", "* /");
        let location = Location { file: FileId::MAIN, line, span: Span::default() };
        Edit { location, text: format!("; TODO(port): {words}\n") }
    }));
    let mut rewrite = ported.rewrite;
    rewrite.extend(context.document(), &amdgcn_ide::edit::Rewrite::of_edits(document, &comments).unwrap_or_default());
    let edits = rewrite.edits(FileId::MAIN, context.document());
    workspace_edit::of(workspace, None, &[FileEdits { build: context, file: FileId::MAIN, edits }])
}
