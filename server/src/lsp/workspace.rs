//! The open documents, and which of them must be analysed again when something changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use amdgcn_assembler::{BuildOptions, Files};
use amdgcn_emulator::Progress;
use dashmap::DashMap;
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, Uri};

use super::dependencies::Survey;
use super::diagnostics::ConfigurationReports;
use super::document::OpenDocument;
use super::includers::Includers;
use super::outbox::Outbox;
use super::relation::Relation;
use super::session::Session;
use super::{lock, uri};
use crate::config::{Configuration, Configurations};
use crate::disk;

const DISK_POLL_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Workspace {
    pub(super) outbox: Outbox,
    configurations: Configurations,
    configuration_reports: Mutex<ConfigurationReports>,
    session: Mutex<Arc<Session>>,
    documents: DashMap<Uri, Arc<OpenDocument>>,
    includers: Mutex<Includers>,
    /// The identities of each document's dependencies.
    readers: Mutex<Relation>,
    latest_run: Mutex<Arc<Progress>>,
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
            readers: Mutex::default(),
            latest_run: Mutex::default(),
        }
    }

    /// A run of a kernel takes all cores, so a new one stops the one before.
    pub(super) fn start_run(&self) -> Arc<Progress> {
        let mut latest = lock(&self.latest_run);
        std::mem::take(&mut *latest).cancel();
        latest.clone()
    }

    pub(super) fn stop_run(&self) {
        lock(&self.latest_run).cancel();
    }

    pub(super) fn session(&self) -> Arc<Session> {
        lock(&self.session).clone()
    }

    pub(super) fn set_session(&self, session: Session) {
        let new = Arc::new(session);
        let old = std::mem::replace(&mut *lock(&self.session), new.clone());
        new.setting_mistakes.difference(&old.setting_mistakes).for_each(|mistake| self.outbox.warn(mistake.clone()));
        for document in self.documents() {
            let path = document.path.as_deref();
            if new.settings_for(path) != old.settings_for(path) || new.folders != old.folders {
                document.invalidate();
            }
        }
    }

    /// The options of any file, open or not: the editor's settings, overridden by the nearest configuration. That
    /// configuration is returned too.
    pub(super) fn options_for(
        &self,
        path: Option<&Path>,
        files: &dyn Files,
    ) -> (BuildOptions, Option<Arc<Configuration>>) {
        let (session, mut options) =
            (self.session(), BuildOptions { path: path.map(PathBuf::from), ..BuildOptions::default() });
        session.settings_for(path).layer.apply(session.base_for(path), &mut options, |options| &mut options.editor);
        let configuration = path.and_then(|path| self.configurations.apply_nearest(path, files, &mut options));
        (options, configuration)
    }

    /// Publishes the mistake of the configuration that a document uses, or takes back that of the one it used.
    pub(super) fn report_configuration(&self, document: &Uri, configuration: Option<Arc<Configuration>>) {
        let encoding = self.session().encoding;
        let uri_of = |path: &Path| self.uri_of(&disk::identity(path));
        let is_open = |path: &Path| self.document_of(&disk::identity(path)).is_some();
        lock(&self.configuration_reports).update(document, configuration, &self.outbox, encoding, &uri_of, &is_open);
    }

    pub(super) fn document(&self, uri: &Uri) -> Option<Arc<OpenDocument>> {
        self.documents.get(uri).map(|document| document.clone())
    }

    pub(super) fn documents(&self) -> Vec<Arc<OpenDocument>> {
        self.documents.iter().map(|document| document.clone()).collect()
    }

    pub(super) fn document_of(&self, identity: &Path) -> Option<Arc<OpenDocument>> {
        let uri = lock(&self.includers).document_of(identity)?;
        self.document(&uri)
    }

    /// The URI of an open file is spelt as the client spells it. Any other file is named under the client's name for
    /// its folder, which may be a link.
    pub(super) fn uri_of(&self, identity: &Path) -> Option<Uri> {
        let open = lock(&self.includers).document_of(identity);
        open.or_else(|| uri::uri_of(&self.session().path_for_client(identity)))
    }

    pub(super) fn open(&self, document: Arc<OpenDocument>) {
        self.close(&document.uri);
        self.documents.insert(document.uri.clone(), document.clone());
        let mut changed = Vec::new();
        if let Some(identity) = &document.identity {
            changed = lock(&self.includers).open(&document.uri, identity);
        }
        changed.retain(|uri| *uri != document.uri);
        document.invalidate();
        self.invalidate(changed);
        self.invalidate_readers_of(&document);
    }

    pub(super) fn edit(&self, params: DidChangeTextDocumentParams) {
        let Some(document) = self.document(&params.text_document.uri) else { return };
        document.edit(&params.content_changes, params.text_document.version, self.session().encoding, &self.outbox);
        self.invalidate_readers_of(&document);
    }

    pub(super) fn close(&self, uri: &Uri) {
        let Some((uri, document)) = self.documents.remove(uri) else { return };
        document.close();
        lock(&self.readers).remove(&uri);
        let changed = lock(&self.includers).close(&uri);
        self.invalidate(changed);
        self.invalidate_readers_of(&document);
        self.report_configuration(&uri, None);
        if !document.is_configuration() {
            self.outbox.publish(&uri, None, None);
        }
    }

    /// The open document in whose context this one is judged.
    pub(super) fn includer_of(&self, uri: &Uri) -> Option<Arc<OpenDocument>> {
        let includer = lock(&self.includers).of(uri)?;
        self.document(&includer)
    }

    pub(super) fn set_includes(&self, uri: &Uri, identities: BTreeSet<PathBuf>) {
        let changed = lock(&self.includers).set_includes(uri, identities);
        self.invalidate(changed);
    }

    /// Notes that the document's analysis is about to read `path`, and returns its identity.
    pub(super) fn note_dependency(&self, reader: &OpenDocument, path: &Path) -> PathBuf {
        let identity = reader.dependencies.note(path);
        self.change_readers(reader, |readers| readers.insert(&reader.uri, &identity));
        identity
    }

    pub(super) fn forget_unused_dependencies(&self, reader: &OpenDocument) {
        let used = reader.dependencies.forget_unused();
        self.change_readers(reader, |readers| drop(readers.set(&reader.uri, used)));
    }

    /// Changes the record only if the reader is still open. An analysis may outlast its document, and the URI may by
    /// then belong to a new one.
    fn change_readers(&self, reader: &OpenDocument, change: impl FnOnce(&mut Relation)) {
        let mut readers = lock(&self.readers);
        if self.document(&reader.uri).is_some_and(|open| std::ptr::eq(&*open, reader)) {
            change(&mut readers);
        }
    }

    /// Believes a client that says that a file has changed, whatever its size and times say.
    pub(super) fn reread(&self, path: &Path) {
        let identity = disk::identity(path);
        for reader in self.readers_of(&identity) {
            reader.dependencies.forget(&identity);
            reader.invalidate();
        }
    }

    pub(super) fn look_at_disk(&self) {
        let mut survey = Survey::default();
        let changed = self.documents().into_iter().filter(|document| document.dependencies.forget_changed(&mut survey));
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

    fn readers_of(&self, identity: &Path) -> Vec<Arc<OpenDocument>> {
        lock(&self.readers).documents_of(identity).filter_map(|uri| self.document(uri)).collect()
    }

    fn invalidate_readers_of(&self, changed: &OpenDocument) {
        let readers = changed.identity.iter().flat_map(|identity| self.readers_of(identity));
        readers.filter(|reader| reader.uri != changed.uri).for_each(|reader| reader.invalidate());
    }
}
