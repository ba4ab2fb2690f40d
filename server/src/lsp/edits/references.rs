//! `textDocument/references`: a name's places in every build that shares it through an include, open or closed.

use std::collections::{BTreeMap, BTreeSet};

use amdgcn_assembler::FileId;
use amdgcn_ide::{Occurrence, Point, Refusal, View};
use tower_lsp_server::ls_types::{Location, ReferenceParams, Uri};

use super::snapshot::{Snapshot, files_at, in_build};
use super::workspace_edit::Columns;
use crate::lsp::context::Context;

/// A name, wherever it is written.
pub(super) struct Uses {
    /// The builds that have a file with the name in it. The requested one is the first.
    pub(super) builds: Vec<Context>,
    /// The builds that may have such a file, but did not read it here.
    pub(super) unrelated: Vec<Context>,
    /// In the order in which the files were met.
    pub(super) files: Vec<FileUses>,
}

pub(super) struct FileUses {
    pub(super) uri: Uri,
    /// The first build that has the file, and the file's number there.
    pub(super) build: usize,
    pub(super) file: FileId,
    /// By line and column.
    pub(super) occurrences: BTreeMap<(u32, u32), Occurrence>,
}

impl Uses {
    fn of(build: &Context, occurrences: Vec<Occurrence>) -> Result<Uses, Refusal> {
        let mut uses = Uses { builds: Vec::new(), unrelated: Vec::new(), files: Vec::new() };
        uses.add(build.without_diagnostics(), occurrences)?;
        Ok(uses)
    }

    /// `find` gives the name's places in one build. Where those lie in an include, it is asked again for each build
    /// that has that include, which may in turn lead to further ones.
    pub(super) fn gather(
        snapshot: &Snapshot,
        point: Point,
        find: impl Fn(View, Point) -> Result<Vec<Occurrence>, Refusal>,
    ) -> Result<Uses, Refusal> {
        let own = snapshot.own;
        let mut uses = Uses::of(own, find(View::new(&own.analysis, own.file), point)?)?;
        let (mut assembled, mut unrelated) = (BTreeSet::new(), Vec::new());
        let mut next = 0;
        while let Some(shared) = uses.files.get(next) {
            let (uri, users) = (shared.uri.clone(), snapshot.users_of(&uses.builds[shared.build], shared.file));
            let (&(line, column), _) =
                shared.occurrences.first_key_value().expect("a file is listed for a place in it");
            let users = users.into_iter().filter(|path| assembled.insert(path.clone()));
            for path in users {
                unrelated.push(snapshot.build(&path)?);
            }
            for build in Vec::from_iter(unrelated.extract_if(.., |build| files_at(build, &uri).next().is_some())) {
                let view = View::new(&build.analysis, files_at(&build, &uri).next().expect("it was just found"));
                // To this build the word may be no name, as a call is where the macro is not defined.
                let point = Some(Point { line, column }).filter(|&point| !view.references(point).is_empty());
                let found =
                    point.map(|point| find(view, point)).transpose().map_err(|reason| in_build(&build, &reason))?;
                uses.add(build, found.unwrap_or_default())?;
            }
            next += 1;
        }
        Ok(Uses { unrelated, ..uses })
    }

    fn add(&mut self, build: Context, occurrences: Vec<Occurrence>) -> Result<(), Refusal> {
        for in_file in occurrences.chunk_by(|a, b| a.location.file == b.location.file) {
            let file = in_file[0].location.file;
            let uri = build.uri(file).ok_or("The name is used in a file that the editor cannot open.")?;
            let index = self.files.iter().position(|known| known.uri == *uri).unwrap_or_else(|| {
                self.files.push(FileUses {
                    uri: uri.clone(),
                    build: self.builds.len(),
                    file,
                    occurrences: BTreeMap::new(),
                });
                self.files.len() - 1
            });
            let keyed = in_file.iter().map(|found| ((found.location.line, found.location.span.start), *found));
            self.files[index].occurrences.extend(keyed);
        }
        self.builds.push(build);
        Ok(())
    }

    pub(super) fn has_definition(&self) -> bool {
        self.files.iter().flat_map(|file| file.occurrences.values()).any(|found| found.is_definition)
    }
}

pub(super) fn find(snapshot: &Snapshot, params: &ReferenceParams) -> Option<Vec<Location>> {
    let context = snapshot.own;
    let (line, column) = context.point(params.text_document_position.position);
    let (view, point) = (View::new(&context.analysis, context.file), Point { line, column });
    let uses = match view.is_shared_name(point) {
        true => Uses::gather(snapshot, point, |view, point| Ok(view.references(point))),
        // A register's value belongs to this build alone, so the workspace is not searched for it.
        false => Uses::of(context, view.references(point)),
    };
    let uses = uses.ok()?;
    let mut locations = Vec::new();
    for FileUses { uri, build, file, occurrences } in &uses.files {
        let mut columns = Columns::new(&uses.builds[*build].analysis.file(*file).document, context.encoding);
        let wanted = occurrences.values().filter(|found| params.context.include_declaration || !found.is_definition);
        locations.extend(wanted.map(|found| Location::new(uri.clone(), columns.range(found.location))));
    }
    Some(locations)
}
