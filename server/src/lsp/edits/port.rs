//! The code actions that port a file.

use amdgcn_analysis::Edit;
use amdgcn_assembler::{Dialect, FileId, Location};
use amdgcn_ide::Refusal;
use amdgcn_ide::edit::{Destination, Weight};
use amdgcn_isa::Processor;
use amdgcn_syntax::Span;
use tower_lsp_server::ls_types::{CodeActionKind, WorkspaceEdit};

use super::snapshot::Snapshot;
use super::workspace_edit::{self, FileEdits};
use crate::lsp::context::Context;

pub(super) const KIND: CodeActionKind = CodeActionKind::new("refactor.rewrite.port");

/// One processor of each current family. The command line takes any.
pub(super) fn destinations(context: &Context) -> impl Iterator<Item = &'static str> {
    let can_be_ported = context.file == FileId::MAIN && context.analysis.dialect() == Dialect::Llvm;
    let own = context.analysis.target().processor();
    Processor::all().filter(move |&to| can_be_ported && to.is_mainstream() && to != own).map(Processor::name)
}

/// What is left for a person becomes a comment above its line, or at the top if that line is in an include.
pub(super) fn ported(snapshot: &Snapshot, to: &str) -> Result<WorkspaceEdit, Refusal> {
    let (workspace, context) = (snapshot.workspace, snapshot.own);
    let ported = snapshot.checker(context).port(&context.analysis, &Destination { id: to.into(), wave_size: None });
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
        let kind = if left.weight == Weight::Note { "NOTE" } else { "TODO" };
        Edit { location, text: format!("; {kind}(port): {words}\n") }
    }));
    let mut rewrite = ported.rewrite;
    rewrite.extend(context.document(), &amdgcn_ide::edit::Rewrite::of_edits(document, &comments).unwrap_or_default());
    let edits = rewrite.edits(FileId::MAIN, context.document());
    workspace_edit::of(workspace, None, &[FileEdits { build: context, file: FileId::MAIN, edits }])
}
