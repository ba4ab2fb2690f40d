//! `textDocument/prepareRename` and `textDocument/rename`

use std::collections::BTreeSet;

use amdgcn_analysis::Edit;
use amdgcn_assembler::{Dialect, FileId, Files, Location};
use amdgcn_ide::edit::register_at;
use amdgcn_ide::{Point, Refusal, View};
use amdgcn_syntax::is_name_character;
use tower_lsp_server::ls_types::{
    ClientCapabilities, OneOf, Position, PrepareRenameResponse, RenameOptions, RenameParams, WorkspaceEdit,
};

use super::references::{FileUses, Uses};
use super::snapshot::{Snapshot, file_name, files_at, in_build};
use super::workspace_edit::{self, FileEdits};
use crate::disk;
use crate::include_graph::{MOST_ENTRIES, unread_names};

/// The protocol allows options only for a client that prepares.
pub(super) fn provider(client: &ClientCapabilities) -> OneOf<bool, RenameOptions> {
    match client.text_document.as_ref().and_then(|client| client.rename.as_ref()?.prepare_support) {
        Some(true) => {
            OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() })
        }
        _ => OneOf::Left(true),
    }
}

pub(super) fn name_at(snapshot: &Snapshot, position: Position) -> Result<Option<PrepareRenameResponse>, Refusal> {
    let context = snapshot.own;
    // In C++, a refusal would be shown beside the rename that the file's own server makes.
    if !context.analysis.program().is_assembled() {
        return Ok(None);
    }
    let (line, column) = context.point(position);
    let (view, point) = (View::new(&context.analysis, context.file), Point { line, column });
    if let Some(register) = register_to_rename(snapshot, point) {
        return Ok(Some(PrepareRenameResponse::Range(context.range(register))));
    }
    let location = view.prepare_rename(point).or_else(|refusal| {
        // A closed file that includes this one may define the name.
        let is_here = |place: &Location| {
            (place.file, place.line) == (context.file, line) && (place.span.start..=place.span.end).contains(&column)
        };
        let here = view.references(point).into_iter().map(|found| found.location).find(is_here).ok_or(&refusal)?;
        let name = here.span.text(context.document().line(line));
        uses_to_rename(snapshot, point, name).map(|_| here)
    })?;
    Ok(Some(PrepareRenameResponse::Range(context.range(location))))
}

/// A register's value belongs to one build, so it is renamed only in a file that is assembled by itself.
fn register_to_rename(snapshot: &Snapshot, point: Point) -> Option<Location> {
    let context = snapshot.own;
    let is_source = context.file == FileId::MAIN && context.analysis.dialect() == Dialect::Llvm;
    if is_source { register_at(&context.analysis, point) } else { None }
}

fn uses_to_rename(snapshot: &Snapshot, point: Point, new_name: &str) -> Result<Uses, Refusal> {
    let uses = Uses::gather(snapshot, point, |view, point| view.rename_shared(point, new_name))?;
    if !uses.has_definition() {
        View::new(&snapshot.own.analysis, snapshot.own.file).prepare_rename(point)?;
    }
    Ok(uses)
}

/// Refuses if the old or the new name stands in a file that only another build reads, since no trial would show that.
fn check_unread_files(snapshot: &Snapshot, uses: &Uses, new_name: &str) -> Result<(), Refusal> {
    let Some(first) = uses.files.first() else { return Ok(()) };
    let analysis = &uses.builds[first.build].analysis;
    let Some(place) = first.occurrences.values().next().map(|found| found.location) else { return Ok(()) };
    let names = [place.span.text(analysis.file(first.file).document.line(place.line)), new_name];
    if !View::new(analysis, first.file).is_shared_name(Point { line: place.line, column: place.span.start }) {
        return Ok(());
    }
    let path_of =
        |used: &FileUses| uses.builds[used.build].analysis.file(used.file).path.as_deref().map(disk::identity);
    let renamed = BTreeSet::from_iter(uses.files.iter().filter_map(path_of));
    let builds = uses.builds.iter().map(|build| (build, true)).chain(uses.unrelated.iter().map(|build| (build, false)));
    for (build, is_related) in builds.filter(|(build, _)| !unread_names(&build.analysis).is_empty()) {
        let unread = snapshot.graph().unread_by(&build.analysis);
        let mut suspects = Vec::from_iter(unread.iter().map(|&path| path.to_owned()));
        if !is_related && !suspects.iter().any(|path| renamed.contains(path)) {
            continue;
        } else if !is_related {
            suspects.extend(build.analysis.files().filter_map(|(_, file)| file.path.as_deref().map(disk::identity)));
        }
        for path in suspects.iter().filter(|path| !renamed.contains(*path)) {
            let Ok(document) = snapshot.read(path) else { continue };
            if let Some(name) = names.iter().find(|name| document.lines().any(|line| mentions(line, name))) {
                return Err(format!(
                    "`{name}` is also in `{}`, which cannot be checked: {} has an include that is not read here, in a \
                     branch that is not taken or from a folder that is not known.",
                    path.file_name().unwrap_or_default().display(),
                    file_name(build, FileId::MAIN)
                ));
            }
        }
    }
    Ok(())
}

fn mentions(line: &str, name: &str) -> bool {
    line.contains(name) && line.split(|character| !is_name_character(character)).any(|word| word == name)
}

pub(super) fn edit(snapshot: &Snapshot, params: &RenameParams) -> Result<Option<WorkspaceEdit>, Refusal> {
    let (context, new_name) = (snapshot.own, &params.new_name);
    if !context.analysis.program().is_assembled() {
        return Ok(None);
    }
    let (line, column) = context.point(params.text_document_position.position);
    let point = Point { line, column };
    if register_to_rename(snapshot, point).is_some() {
        let edits = snapshot.checker(context).rename_register(&context.analysis, point, new_name)?;
        snapshot.check_harmless(&edits)?;
        return workspace_edit::of(snapshot.workspace, None, &FileEdits::group(context, &edits)).map(Some);
    }
    let uses = uses_to_rename(snapshot, point, new_name)?;
    if uses.files.iter().any(|used| used.file != FileId::MAIN) && !snapshot.graph().is_complete {
        return Err(format!(
            "The name is in an include, and the workspace has more than {MOST_ENTRIES} files to search."
        ));
    }
    check_unread_files(snapshot, &uses, new_name)?;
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
    workspace_edit::of(snapshot.workspace, None, &changes).map(Some)
}
