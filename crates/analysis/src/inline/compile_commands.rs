//! The processors that a `compile_commands.json` builds a file for.

use std::path::{Path, PathBuf};

use amdgcn_assembler::{Document, Files, TargetSetting, normalize};
use amdgcn_isa::Processor;
use serde::Deserialize;

/// The paths at which clangd looks for the compilation database, in each folder above a file.
const PLACES: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];
const FLAGS: [&str; 4] = ["--offload-arch=", "--cuda-gpu-arch=", "--amdgpu-target=", "-mcpu="];

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    #[serde(default)]
    command: String,
    #[serde(default)]
    arguments: Vec<String>,
}

impl Entry {
    fn processors(&self) -> Vec<Processor> {
        let words = self.command.split_whitespace().chain(self.arguments.iter().map(String::as_str));
        let lists =
            words.filter_map(|word| FLAGS.iter().find_map(|flag| word.trim_matches(['"', '\'']).strip_prefix(flag)));
        let ids = lists.flat_map(|list| list.split(',')).map(|id| id.trim_matches(['"', '\'']));
        let target = |id: &str| TargetSetting { target: Some(id.into()), ..TargetSetting::default() }.to_target();
        ids.filter_map(target).map(|target| target.processor()).collect()
    }
}

/// The last database that was read. It is parsed again only when its text has changed.
#[derive(Debug, Default)]
pub(crate) struct CompileCommands {
    document: Option<Document>,
    entries: Vec<(PathBuf, Vec<Processor>)>,
}

impl CompileCommands {
    /// For a file that has no entry, such as a header, those that every entry with a processor has.
    pub(crate) fn processors_for(&mut self, path: &Path, files: &dyn Files) -> Vec<Processor> {
        let path = normalize(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
        let mut places = path.ancestors().skip(1).flat_map(|folder| PLACES.map(|place| folder.join(place)));
        let Some(document) = places.find_map(|place| files.read(&place).ok()) else { return Vec::new() };
        if !self.document.as_ref().is_some_and(|known| known.lines().eq(document.lines())) {
            // The database is the build's. One that is malformed names no processor.
            let entries: Vec<Entry> = serde_json::from_str(&document.joined()).unwrap_or_default();
            let entries =
                entries.iter().map(|entry| (normalize(&entry.directory.join(&entry.file)), entry.processors()));
            (self.entries, self.document) = (entries.filter(|entry| !entry.1.is_empty()).collect(), Some(document));
        }
        let own: Vec<_> = self.entries.iter().filter(|entry| entry.0 == path).collect();
        let is_built = |processor: &Processor| match own[..] {
            [] => !self.entries.is_empty() && self.entries.iter().all(|entry| entry.1.contains(processor)),
            _ => own.iter().any(|entry| entry.1.contains(processor)),
        };
        Processor::all().filter(is_built).collect()
    }
}
