//! The first tier: assembles each revision of a document that still matters, and publishes the errors of the latest.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use amdgcn_analysis::{Analysis, Analyzer, Linter};
use amdgcn_assembler::{Cancelled, Document, FileId, Files, is_c_family};
use amdgcn_isa::Target;
use tokio::sync::mpsc::UnboundedSender;
use tower_lsp_server::ls_types::request::{CodeLensRefresh, InlayHintRefreshRequest, SemanticTokensRefresh};
use tower_lsp_server::ls_types::{ClientCapabilities, TextDocumentItem, Uri};

use super::context::Context;
use super::document::{AssemblyJob, OpenDocument};
use super::linting::LintJob;
use super::revision::{Revision, Tier};
use super::workspace::Workspace;
use super::{blocking, diagnostics, extensions, panic_message};
use crate::config::Configuration;
use crate::disk::Disk;

/// The lints of a program with fewer items take no noticeable time, so its errors wait for them and all is published
/// once.
const LEAST_ITEMS_FOR_TWO_TIERS: usize = 1000;

struct Worker {
    workspace: Arc<Workspace>,
    analyzer: Analyzer,
    /// The document is C or C++, which has no one target.
    is_c: bool,
    lints: UnboundedSender<LintJob>,
    configuration: Option<Arc<Configuration>>,
    /// The target whose tables of descriptions have been built.
    target: Option<Target>,
    /// The last version that a request may have been answered for.
    answered_version: Option<i32>,
}

pub(super) fn open(workspace: &Arc<Workspace>, item: TextDocumentItem) {
    let worker = Worker {
        workspace: workspace.clone(),
        analyzer: Analyzer::default(),
        is_c: false,
        lints: blocking::queue(&blocking::LINTS, Linter::default(), |linter, job: LintJob| job.run(linter)),
        configuration: None,
        target: None,
        answered_version: None,
    };
    workspace.open(OpenDocument::new(item, blocking::queue(&blocking::ASSEMBLY, worker, Worker::process)));
}

impl Worker {
    fn process(&mut self, AssemblyJob { document, revision, replaced }: AssemblyJob) {
        drop(replaced);
        if revision.unwanted.check().is_err() {
            return;
        }
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.assemble_and_publish(&document, &revision))) {
            let message = panic_message(panic);
            self.analyzer = Analyzer::default();
            revision.reach(Tier::Linted, Err(message.clone()));
            document.if_current(&revision, |_| {
                let (uri, outbox) = (&document.uri, &self.workspace.outbox);
                outbox.publish(uri, Some(&diagnostics::notice(message)), Some(revision.version));
                extensions::announce_settled(&self.workspace.session().client, uri, revision.version, outbox);
            });
        }
    }

    fn assemble_and_publish(
        &mut self,
        document: &Arc<OpenDocument>,
        revision: &Arc<Revision>,
    ) -> Result<(), Cancelled> {
        let (workspace, session) = (self.workspace.clone(), self.workspace.session());
        let (analysis, file) = self.assemble(document, revision)?;
        let target = *analysis.target();
        if self.target.replace(target) != Some(target) {
            // Otherwise the first hover or completion would take ten times as long as the next.
            rayon::spawn(move || amdgcn_ide::build_indices(&target));
        }
        workspace.forget_unused_dependencies(document);
        let settings = session.settings_for(document.path.as_deref()).clone();
        let report = analysis.report(file, settings.max_diagnostics);
        let context = Arc::new(Context {
            uris: self.uris(document, &analysis, file),
            analysis,
            file,
            version: revision.version,
            client: session.client.clone(),
            encoding: session.encoding,
            settings,
            diagnostics: report.diagnostics,
            retyped: None,
        });
        // The includes are recorded before the diagnostics are sent, so that a client that acts on those finds them
        // known.
        if file == FileId::MAIN {
            let includes = identities(document, &context.analysis).skip(1);
            workspace.set_includes(&document.uri, includes.map(|(_, path)| path).collect());
        }
        revision.reach(Tier::Assembled, Ok(context.clone()));
        let assembled = diagnostics::all(&context, report.omitted);
        let is_large = context.analysis.items().len() >= LEAST_ITEMS_FOR_TWO_TIERS;
        let mut base = (is_large && file == FileId::MAIN).then(|| context.clone());
        if base.is_some() {
            // A draft needs the compiler's source marks, and finding them reads the whole file, which a draft must not do.
            context.analysis.source_marks(file);
        }
        document.if_current(revision, |findings| {
            workspace.report_configuration(&document.uri, self.configuration.clone());
            // Swapping takes the old analysis out of the lock, so that no edit waits while it is freed.
            std::mem::swap(&mut findings.base, &mut base);
            findings.published.set_assembled(assembled);
            if is_large {
                findings.published.show_assembled(&context, &workspace.outbox);
            }
            if !self.is_c {
                extensions::announce_target(&context, &document.uri, &workspace.outbox);
            }
        });
        if self.answered_version.replace(revision.version) == Some(revision.version) {
            self.ask_for_refresh(&session.client);
        }
        let job = LintJob { workspace, document: document.clone(), revision: revision.clone(), context, is_large };
        job.submit(&self.lints);
        Ok(())
    }

    /// Also gives the document's place among the files of the analysis.
    fn assemble(&mut self, document: &OpenDocument, revision: &Revision) -> Result<(Arc<Analysis>, FileId), Cancelled> {
        let files = EditorFiles { workspace: &self.workspace, reader: document, revision };
        let mut assemble = |text: &Document, path: Option<&Path>| {
            let mut options;
            (options, self.configuration) = self.workspace.options_for(path, &files);
            options.is_opened_as_c = document.is_opened_as_c && path == document.path.as_deref();
            self.is_c = is_c_family(text, &options);
            self.analyzer.assemble(text, &options, &files, &revision.unwanted).map(Arc::new)
        };
        if let Some(includer) = self.workspace.includer_of(&document.uri) {
            includer.path.iter().for_each(|path| drop(self.workspace.note_dependency(document, path)));
            if let Some((_, text)) = includer.snapshot() {
                let analysis = assemble(&text, includer.path.as_deref())?;
                let own = identities(document, &analysis).find(|(_, path)| document.identity.as_ref() == Some(path));
                if let Some((file, _)) = own {
                    return Ok((analysis, file));
                }
            }
        }
        Ok((assemble(&revision.text, document.path.as_deref())?, FileId::MAIN))
    }

    fn uris(&self, document: &OpenDocument, analysis: &Analysis, own: FileId) -> Vec<(FileId, Uri)> {
        let others = analysis.files().filter(|(id, _)| *id != own).filter_map(|(id, file)| {
            let path = file.path.as_deref()?;
            Some((id, self.workspace.uri_of(&document.dependencies.identity_of(path))?))
        });
        [(own, document.uri.clone())].into_iter().chain(others).collect()
    }

    /// The client asks again by itself after an edit, but knows nothing of other changes.
    fn ask_for_refresh(&self, client: &ClientCapabilities) {
        let Some(client) = &client.workspace else { return };
        if client.code_lens.as_ref().and_then(|lens| lens.refresh_support) == Some(true) {
            self.workspace.outbox.ask::<CodeLensRefresh>();
        }
        if client.inlay_hint.as_ref().and_then(|hints| hints.refresh_support) == Some(true) {
            self.workspace.outbox.ask::<InlayHintRefreshRequest>();
        }
        if client.semantic_tokens.as_ref().and_then(|tokens| tokens.refresh_support) == Some(true) {
            self.workspace.outbox.ask::<SemanticTokensRefresh>();
        }
    }
}

fn identities(document: &OpenDocument, analysis: &Analysis) -> impl Iterator<Item = (FileId, PathBuf)> {
    analysis.files().map(|(id, file)| {
        (id, file.path.as_deref().map(|path| document.dependencies.identity_of(path)).unwrap_or_default())
    })
}

/// Files as the user sees them: an open document comes before the disk.
struct EditorFiles<'a> {
    workspace: &'a Workspace,
    reader: &'a OpenDocument,
    revision: &'a Revision,
}

impl Files for EditorFiles<'_> {
    fn read(&self, path: &Path) -> io::Result<Document> {
        let identity = self.workspace.note_dependency(self.reader, path);
        if self.reader.identity.as_ref() == Some(&identity) {
            return Ok(self.revision.text.clone());
        }
        let open = self.workspace.document_of(&identity).and_then(|document| document.snapshot());
        open.map_or_else(|| self.reader.dependencies.read_from_disk(path), |(_, text)| Ok(text))
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.workspace.note_dependency(self.reader, path);
        Disk.read_bytes(path)
    }
}
