//! `textDocument/prepareRename` and `textDocument/rename`

use amdgcn_analysis::Edit;
use amdgcn_assembler::{FileId, Location};
use amdgcn_ide::{Point, Refusal, View};
use tower_lsp_server::ls_types::{
    ClientCapabilities, OneOf, Position, PrepareRenameResponse, RenameOptions, RenameParams, WorkspaceEdit,
};

use super::references::Uses;
use super::snapshot::{Snapshot, files_at, in_build};
use super::workspace_edit::{self, FileEdits};
use crate::include_graph::MOST_ENTRIES;
use crate::lsp::context::Context;
use crate::lsp::workspace::Workspace;

/// The protocol allows options only for a client that prepares.
pub(super) fn provider(client: &ClientCapabilities) -> OneOf<bool, RenameOptions> {
    match client.text_document.as_ref().and_then(|client| client.rename.as_ref()?.prepare_support) {
        Some(true) => {
            OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() })
        }
        _ => OneOf::Left(true),
    }
}

pub(in crate::lsp) fn prepare(
    workspace: &Workspace,
    context: &Context,
    position: Position,
) -> Result<Option<PrepareRenameResponse>, Refusal> {
    // In C++, a refusal would be shown beside the rename that the file's own server makes.
    if !context.analysis.program().is_assembled() {
        return Ok(None);
    }
    let (line, column) = context.point(position);
    let (view, point) = (View::new(&context.analysis, context.file), Point { line, column });
    let location = view.prepare_rename(point).or_else(|refusal| {
        // A closed file that includes this one may define the name.
        let is_here = |place: &Location| {
            (place.file, place.line) == (context.file, line) && (place.span.start..=place.span.end).contains(&column)
        };
        let here = view.references(point).into_iter().map(|found| found.location).find(is_here).ok_or(&refusal)?;
        let name = here.span.text(context.document().line(line));
        uses_to_rename(&Snapshot::new(workspace, context), point, name).map(|_| here)
    })?;
    Ok(Some(PrepareRenameResponse::Range(context.range(location))))
}

fn uses_to_rename(snapshot: &Snapshot, point: Point, new_name: &str) -> Result<Uses, Refusal> {
    let uses = Uses::gather(snapshot, point, |view, point| view.rename_shared(point, new_name))?;
    if !uses.has_definition() {
        View::new(&snapshot.own.analysis, snapshot.own.file).prepare_rename(point)?;
    }
    Ok(uses)
}

pub(in crate::lsp) fn answer(
    workspace: &Workspace,
    context: &Context,
    params: &RenameParams,
) -> Result<Option<WorkspaceEdit>, Refusal> {
    if !context.analysis.program().is_assembled() {
        return Ok(None);
    }
    let (snapshot, new_name) = (Snapshot::new(workspace, context), &params.new_name);
    let (line, column) = context.point(params.text_document_position.position);
    let uses = uses_to_rename(&snapshot, Point { line, column }, new_name)?;
    if uses.files.iter().any(|used| used.file != FileId::MAIN) && !snapshot.graph().is_complete {
        return Err(format!(
            "The name is in an include, and the workspace has more than {MOST_ENTRIES} files to search."
        ));
    }
    let mut changes = Vec::new();
    for used in &uses.files {
        let edits = used.occurrences.values().map(|found| Edit { location: found.location, text: new_name.clone() });
        changes.push(FileEdits { build: &uses.builds[used.build], file: used.file, edits: edits.collect() });
    }
    for (index, build) in uses.builds.iter().enumerate() {
        let mut places = Vec::new();
        for (used, change) in uses.files.iter().zip(&changes) {
            for file in files_at(build, &used.uri) {
                change.check_text(&build.analysis.file(file).document)?;
                places.extend(used.occurrences.values().map(|found| Location { file, ..found.location }));
            }
        }
        let verdict = snapshot.checker(build).check_rename(&build.analysis, &places, new_name);
        verdict.map_err(|reason| if index == 0 { reason } else { in_build(build, &reason) })?;
    }
    workspace_edit::of(workspace, None, &changes).map(Some)
}
