//! The workspace as one request sees it: the open documents at one version each, and the closed files around them.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use amdgcn_analysis::Edit;
use amdgcn_assembler::{Cancellation, Document, FileId, Files};
use amdgcn_ide::Refusal;
use amdgcn_ide::edit::{Checker, Depth};
use tower_lsp_server::ls_types::Uri;

use crate::disk::{self, Disk};
use crate::include_graph::{IncludeGraph, MOST_ENTRIES, SOURCE_EXTENSIONS, has_extension};
use crate::lsp::context::Context;
use crate::lsp::workspace::Workspace;

/// Each other user of an include is assembled and linted for a fix, so more than this would take too long.
const MOST_USERS_FOR_A_FIX: usize = 64;

pub(super) struct Snapshot<'a> {
    pub(super) workspace: &'a Workspace,
    /// The document that the request is about.
    pub(super) own: &'a Context,
    open: BTreeMap<PathBuf, Document>,
    graph: OnceCell<IncludeGraph>,
    cancellation: Cancellation,
}

impl Files for Snapshot<'_> {
    fn read(&self, path: &Path) -> io::Result<Document> {
        self.open.get(&disk::identity(path)).cloned().map_or_else(|| Disk.read(path), Ok)
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read_bytes(path)
    }
}

impl<'a> Snapshot<'a> {
    pub(super) fn new(workspace: &'a Workspace, own: &'a Context, cancellation: Cancellation) -> Snapshot<'a> {
        let documents = workspace.documents().into_iter();
        let open = documents.filter_map(|document| Some((document.identity.clone()?, document.snapshot()?.1)));
        Snapshot { workspace, own, open: open.collect(), graph: OnceCell::new(), cancellation }
    }

    pub(super) fn checker(&self, build: &Context) -> Checker<'_> {
        self.checker_at(main_path(build))
    }

    fn checker_at(&self, main: Option<&Path>) -> Checker<'_> {
        Checker::new(&self.workspace.options_for(main, self).0, self).with_cancellation(self.cancellation.clone())
    }

    pub(super) fn graph(&self) -> &IncludeGraph {
        self.graph.get_or_init(|| {
            let mut folders = self.workspace.session().folders.clone();
            let outside = main_path(self.own).filter(|path| !folders.iter().any(|folder| path.starts_with(folder)));
            folders.extend(outside.and_then(Path::parent).map(PathBuf::from));
            folders.extend(self.workspace.options_for(main_path(self.own), self).0.include_folders);
            IncludeGraph::scan(&folders, &self.open)
        })
    }

    /// The files, open or closed, that may include one of a build's. The requested document's own build is left out.
    pub(super) fn users_of(&self, build: &Context, file: FileId) -> Vec<PathBuf> {
        let Some(path) = &build.analysis.file(file).path else { return Vec::new() };
        let (identity, own) = (disk::identity(path), main_path(self.own).map(disk::identity));
        let mut users = self.graph().users_of(&identity);
        // A source that another one includes is also assembled by itself.
        users.extend(Some(identity.as_path()).filter(|path| has_extension(path, &SOURCE_EXTENSIONS)));
        users.into_iter().filter(|user| Some(*user) != own.as_deref()).map(PathBuf::from).collect()
    }

    /// Assembles a file as if it were open, without the lints.
    pub(super) fn build(&self, path: &Path) -> Result<Context, Refusal> {
        self.build_with_checker(path).map(|(build, _)| build)
    }

    /// The checker has the build's instructions in its caches, so it tries an edit faster than a new one would.
    fn build_with_checker(&self, path: &Path) -> Result<(Context, Checker<'_>), Refusal> {
        let document = self.read(path).map_err(|error| format!("`{}` cannot be read: {error}.", path.display()))?;
        let mut checker = self.checker_at(Some(path));
        let analysis = Arc::new(checker.analyse(&document, Depth::Bytes)?);
        let uri_of = |path: &Path| self.workspace.uri_of(&disk::identity(path));
        let uris = analysis.files().filter_map(|(id, file)| Some((id, uri_of(file.path.as_deref()?)?))).collect();
        Ok((Context { analysis, uris, file: FileId::MAIN, ..self.own.without_diagnostics() }, checker))
    }

    /// Refuses edits of the requested build that would harm another build that has one of their files, or may have it.
    pub(super) fn check_harmless(&self, edits: &[Edit]) -> Result<(), Refusal> {
        let files = BTreeSet::from_iter(edits.iter().map(|edit| edit.location.file));
        if files.iter().any(|&file| file != FileId::MAIN) && !self.graph().is_complete {
            return Err(format!(
                "It is in an include, and the workspace has more than {MOST_ENTRIES} files to search."
            ));
        }
        let users = BTreeSet::from_iter(files.iter().flat_map(|&file| self.users_of(self.own, file)));
        if users.len() > MOST_USERS_FOR_A_FIX {
            return Err(format!("{} other files include this one, which are too many to check.", users.len()));
        }
        for user in users {
            let (other, mut checker) = self.build_with_checker(&user)?;
            let harm = self.graph().harm_to(&other.analysis, &mut checker, &self.own.analysis, edits);
            harm.map_or(Ok(()), |reason| Err(in_build(&other, &reason)))?;
        }
        Ok(())
    }
}

fn main_path(build: &Context) -> Option<&Path> {
    build.analysis.file(FileId::MAIN).path.as_deref()
}

/// A build may reach one file by two paths.
pub(super) fn files_at<'a>(build: &'a Context, uri: &'a Uri) -> impl Iterator<Item = FileId> {
    build.uris.iter().filter(move |(_, other)| other == uri).map(|(file, _)| *file)
}

pub(super) fn file_name(build: &Context, file: FileId) -> String {
    let name = build.analysis.file(file).path.as_deref().and_then(Path::file_name);
    name.map_or("the file".into(), |name| format!("`{}`", name.display()))
}

/// A refusal that comes from another build than the requested one.
pub(super) fn in_build(build: &Context, reason: &str) -> Refusal {
    format!("In {}, which shares an include: {reason}", file_name(build, FileId::MAIN))
}
