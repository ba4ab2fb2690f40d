//! What the client has said about itself: its capabilities, its folders and its settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};
use tower_lsp_server::ls_types::{ClientCapabilities, InitializeParams, Uri};

use super::position::Encoding;
use super::uri::path_of;
use crate::config::Settings;
use crate::disk;

#[derive(Clone, Default)]
pub(super) struct Session {
    pub(super) client: Arc<ClientCapabilities>,
    pub(super) client_name: Option<String>,
    pub(super) encoding: Encoding,
    pub(super) setting_mistakes: BTreeSet<String>,
    pub(super) folders: Vec<PathBuf>,
    /// From the identity of each folder to the client's name for it.
    folder_names: BTreeMap<PathBuf, PathBuf>,
    initial_settings: Map<String, Value>,
    /// The settings for a file that lies in no folder with settings of its own.
    settings: Settings,
    folder_settings: BTreeMap<PathBuf, Settings>,
}

impl Session {
    /// Mistakes in `initializationOptions` cannot be shown yet, and are left for [`Session::with_settings`].
    pub(super) fn new(params: InitializeParams) -> Session {
        let options = params.initialization_options.unwrap_or_default();
        let initial_settings = options.get(Settings::SECTION).unwrap_or(&options).as_object();
        let initial_settings = initial_settings.cloned().unwrap_or_default();
        let session = Session {
            encoding: Encoding::chosen_for(&params.capabilities),
            client: Arc::new(params.capabilities),
            client_name: params.client_info.map(|info| info.name),
            settings: Settings::read(&initial_settings).0,
            initial_settings,
            ..Session::default()
        };
        let folders = params.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        #[expect(deprecated, reason = "clients without workspace folders send only this")]
        session.with_folders(folders.chain(&params.root_uri), [])
    }

    pub(super) fn with_folders<'a>(
        &self,
        added: impl IntoIterator<Item = &'a Uri>,
        removed: impl IntoIterator<Item = &'a Uri>,
    ) -> Session {
        let removed: Vec<PathBuf> = removed.into_iter().filter_map(path_of).collect();
        let mut folders: Vec<PathBuf> = self.folders.iter().filter(|path| !removed.contains(path)).cloned().collect();
        for folder in added.into_iter().filter_map(path_of) {
            folders.extend((!folders.contains(&folder)).then_some(folder));
        }
        let folder_names = folders.iter().map(|folder| (disk::identity(folder), folder.clone())).collect();
        Session { folders, folder_names, ..self.clone() }
    }

    /// Takes the section for the whole workspace, and those of some folders. A key that a folder's lacks is taken from
    /// the workspace's, and one that this lacks from `initializationOptions`.
    pub(super) fn with_settings(&self, section: &Value, folder_sections: &[(PathBuf, Value)]) -> Session {
        let mut setting_mistakes = BTreeSet::new();
        let mut read = |sections: &[&Value]| {
            let mut merged = self.initial_settings.clone();
            merged.extend(sections.iter().filter_map(|section| section.as_object().cloned()).flatten());
            let (settings, mistakes) = Settings::read(&merged);
            setting_mistakes.extend(mistakes);
            settings
        };
        let settings = read(&[section]);
        let folder_settings = folder_sections.iter().map(|(path, own)| (path.clone(), read(&[section, own]))).collect();
        Session { settings, folder_settings, setting_mistakes, ..self.clone() }
    }

    pub(super) fn settings_for(&self, file: Option<&Path>) -> &Settings {
        self.folder_of(file).and_then(|folder| self.folder_settings.get(folder)).unwrap_or(&self.settings)
    }

    /// What relative folders in the settings start from, for this file.
    pub(super) fn base_for<'a>(&'a self, file: Option<&'a Path>) -> &'a Path {
        let folder = self.folder_of(file).or(self.folders.first()).map(PathBuf::as_path);
        folder.or(file.and_then(Path::parent)).unwrap_or(Path::new(""))
    }

    /// The path under the client's own name for its folder. An editor would take the same file behind a resolved link
    /// for another file.
    pub(super) fn path_for_client(&self, identity: &Path) -> PathBuf {
        let mut folders = self.folder_names.iter().rev();
        let renamed = folders.find_map(|(folder, name)| Some(name.join(identity.strip_prefix(folder).ok()?)));
        renamed.unwrap_or_else(|| identity.to_owned())
    }

    /// The innermost workspace folder that holds the file.
    fn folder_of(&self, file: Option<&Path>) -> Option<&PathBuf> {
        self.folders.iter().filter(|folder| file.is_some_and(|file| file.starts_with(folder))).max()
    }
}
