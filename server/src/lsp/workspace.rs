//! The open documents, and which of them must be analysed again when something changes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dashmap::DashMap;
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};

use super::diagnostics::ConfigurationReports;
use super::document::OpenDocument;
use super::includers::Includers;
use super::outbox::Outbox;
use super::session::Session;
use super::{lock, worker};
use crate::config::Configurations;

const DISK_POLL_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Workspace {
    pub(super) outbox: Outbox,
    pub(super) configurations: Configurations,
    pub(super) configuration_reports: Mutex<ConfigurationReports>,
    session: Mutex<Arc<Session>>,
    documents: DashMap<Uri, Arc<OpenDocument>>,
    includers: Mutex<Includers>,
}

impl Workspace {
    pub(super) fn new(outbox: Outbox) -> Workspace {
        Workspace {
            outbox,
            configurations: Configurations::default(),
            configuration_reports: Mutex::default(),
            session: Mutex::default(),
            documents: DashMap::new(),
            includers: Mutex::default(),
        }
    }

    pub(super) fn session(&self) -> Arc<Session> {
        lock(&self.session).clone()
    }

    pub(super) fn set_session(&self, session: Session) {
        let old = std::mem::replace(&mut *lock(&self.session), Arc::new(session.clone()));
        for mistake in session.setting_mistakes.into_iter().filter(|mistake| !old.setting_mistakes.contains(mistake)) {
            self.outbox.warn(mistake);
        }
        if session.settings != old.settings || session.folders != old.folders {
            self.documents().iter().for_each(|document| document.invalidate());
        }
    }

    pub(super) fn document(&self, uri: &Uri) -> Option<Arc<OpenDocument>> {
        self.documents.get(uri).map(|document| document.clone())
    }

    pub(super) fn documents(&self) -> Vec<Arc<OpenDocument>> {
        self.documents.iter().map(|document| document.clone()).collect()
    }

    pub(super) fn document_of(&self, identity: &Path) -> Option<Arc<OpenDocument>> {
        let found = self.documents.iter().find(|document| document.identity.as_deref() == Some(identity));
        found.map(|document| document.clone())
    }

    /// As the client spells it, if the file is open.
    pub(super) fn uri_of(&self, identity: &Path) -> Option<Uri> {
        self.document_of(identity).map(|document| document.uri.clone()).or_else(|| Uri::from_file_path(identity))
    }

    pub(super) fn open(self: &Arc<Self>, item: TextDocumentItem) {
        self.close(&item.uri);
        let (document, revisions) = OpenDocument::new(item);
        self.documents.insert(document.uri.clone(), document.clone());
        let identity = document.identity.as_deref().unwrap_or(Path::new(""));
        let changed = lock(&self.includers).open(&document.uri, identity);
        self.invalidate(changed);
        self.invalidate_readers_of(&document);
        worker::spawn(self.clone(), document, revisions);
    }

    pub(super) fn edit(&self, params: DidChangeTextDocumentParams) {
        let Some(document) = self.document(&params.text_document.uri) else { return };
        document.edit(&params.content_changes, params.text_document.version, self.session().encoding);
        self.invalidate_readers_of(&document);
    }

    pub(super) fn close(&self, uri: &Uri) {
        let Some((uri, document)) = self.documents.remove(uri) else { return };
        document.close();
        let changed = lock(&self.includers).close(&uri);
        self.invalidate(changed);
        self.invalidate_readers_of(&document);
        lock(&self.configuration_reports).update(&uri, None, self);
        if !document.is_configuration() {
            self.outbox.publish(uri, Vec::new(), None);
        }
    }

    /// The open document in whose context this one is judged.
    pub(super) fn includer_of(&self, uri: &Uri) -> Option<Arc<OpenDocument>> {
        let includer = lock(&self.includers).of(uri)?;
        self.document(&includer)
    }

    pub(super) fn set_includes(&self, uri: &Uri, identities: Vec<PathBuf>) {
        let changed = lock(&self.includers).set_includes(uri, identities);
        self.invalidate(changed);
    }

    pub(super) fn look_at_disk(&self) {
        let changed = self.documents().into_iter().filter(|document| document.dependencies.forget_changed());
        changed.for_each(|document| document.invalidate());
    }

    pub(super) fn keep_looking_at_disk(self: Arc<Self>) {
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(DISK_POLL_INTERVAL);
                self.look_at_disk();
            }
        });
    }

    fn invalidate(&self, uris: Vec<Uri>) {
        uris.iter().filter_map(|uri| self.document(uri)).for_each(|document| document.invalidate());
    }

    fn invalidate_readers_of(&self, changed: &OpenDocument) {
        let Some(identity) = &changed.identity else { return };
        let others = self.documents().into_iter().filter(|other| other.uri != changed.uri);
        others.filter(|other| other.dependencies.contains(identity)).for_each(|reader| reader.invalidate());
    }
}
