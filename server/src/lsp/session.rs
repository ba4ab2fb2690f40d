//! What the client has said about itself: its capabilities, its folders and its settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};
use tower_lsp_server::ls_types::{ClientCapabilities, InitializeParams, Uri};

use super::position::Encoding;
use crate::config::Settings;

#[derive(Clone, Default)]
pub(super) struct Session {
    pub(super) client: Arc<ClientCapabilities>,
    pub(super) encoding: Encoding,
    pub(super) settings: Settings,
    pub(super) setting_mistakes: Vec<String>,
    pub(super) folders: Vec<PathBuf>,
    pub(super) initial_settings: Map<String, Value>,
}

impl Session {
    pub(super) fn new(params: InitializeParams) -> Session {
        let folders = params.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        #[expect(deprecated, reason = "clients without workspace folders send only this")]
        let folders = folders.chain(&params.root_uri).filter_map(path_of).collect();
        let options = params.initialization_options.unwrap_or_default();
        let session = Session {
            encoding: Encoding::chosen_for(&params.capabilities),
            client: Arc::new(params.capabilities),
            folders,
            initial_settings: options
                .get(Settings::SECTION)
                .unwrap_or(&options)
                .as_object()
                .cloned()
                .unwrap_or_default(),
            ..Session::default()
        };
        session.with_settings(&Value::Null)
    }

    /// A key that `section` lacks is taken from `initializationOptions`.
    pub(super) fn with_settings(&self, section: &Value) -> Session {
        let mut merged = self.initial_settings.clone();
        merged.extend(section.as_object().cloned().unwrap_or_default());
        let (settings, setting_mistakes) = Settings::read(&merged);
        Session { settings, setting_mistakes, ..self.clone() }
    }

    /// What relative folders in the settings start from, for this file.
    pub(super) fn base_for<'a>(&'a self, file: Option<&'a Path>) -> &'a Path {
        let holding = self.folders.iter().filter(|folder| file.is_some_and(|file| file.starts_with(folder))).max();
        let folder = holding.or(self.folders.first()).map(PathBuf::as_path);
        folder.or(file.and_then(Path::parent)).unwrap_or(Path::new(""))
    }
}

pub(super) fn path_of(uri: &Uri) -> Option<PathBuf> {
    uri.scheme().as_str().eq_ignore_ascii_case("file").then(|| uri.to_file_path())?.map(PathBuf::from)
}
