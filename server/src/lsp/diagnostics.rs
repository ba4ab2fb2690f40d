//! Diagnostics in the protocol's form: those of a document, and the mistakes of configuration files.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use amdgcn_analysis::Diagnostic;
use amdgcn_assembler::{CompiledFrom, Severity};
use tower_lsp_server::ls_types::{
    self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString, Uri,
};

use super::context::Context;
use super::outbox::Outbox;
use super::placed::Placed;
use super::position::Encoding;
use crate::config::{Configuration, Mistake};

const SOURCE: &str = "amdgcn-ls";

pub(super) fn all(context: &Context, omitted: usize) -> Vec<Placed> {
    let cap = (omitted > 0).then(|| {
        notice(format!(
            "{omitted} more diagnostics are not shown: the setting `amdgcn.maxDiagnostics` is {}. `amdgcn-ls check` \
             prints them all",
            context.settings.max_diagnostics
        ))
    });
    let converted = context.diagnostics.iter().map(|diagnostic| convert(context, diagnostic));
    cap.into_iter().chain(converted).map(Placed::new).collect()
}

pub(super) fn convert(context: &Context, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let related = diagnostic.notes().filter_map(|related| {
        Some(DiagnosticRelatedInformation {
            location: context.location(related.location)?,
            message: related.message.clone(),
        })
    });
    let sources = context.analysis.source_notes(diagnostic).into_iter().filter_map(|(source, message)| {
        Some(DiagnosticRelatedInformation { location: source_location(&source)?, message })
    });
    let is_faded = diagnostic.is_unnecessary_code() && can_fade(&context.client);
    lsp::Diagnostic {
        tags: is_faded.then(|| vec![DiagnosticTag::UNNECESSARY]),
        related_information: Some(related.chain(sources).collect::<Vec<_>>()).filter(|related| !related.is_empty()),
        ..coded(context.range(diagnostic.location), diagnostic.severity, diagnostic.code.name, &diagnostic.message)
    }
}

fn can_fade(client: &lsp::ClientCapabilities) -> bool {
    let publishing = client.text_document.as_ref().and_then(|documents| documents.publish_diagnostics.as_ref());
    let tags = publishing.and_then(|publishing| publishing.tag_support.as_ref());
    tags.is_some_and(|tags| tags.value_set.contains(&DiagnosticTag::UNNECESSARY))
}

/// The source line of compiler output. That file is not read, so its column is taken to count characters.
pub(super) fn source_location(source: &CompiledFrom) -> Option<lsp::Location> {
    let position = lsp::Position::new(source.line - 1, source.column - 1);
    Some(lsp::Location::new(super::uri::uri_of(&source.path)?, lsp::Range::new(position, position)))
}

/// A word from the server about the whole file.
pub(super) fn notice(message: String) -> lsp::Diagnostic {
    let severity = Some(DiagnosticSeverity::INFORMATION);
    lsp::Diagnostic { severity, source: Some(SOURCE.into()), message, ..Default::default() }
}

fn coded(range: lsp::Range, severity: Severity, code: &str, message: &str) -> lsp::Diagnostic {
    let severity = Some(match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Info => DiagnosticSeverity::INFORMATION,
        Severity::Hint => DiagnosticSeverity::HINT,
    });
    lsp::Diagnostic { range, severity, code: Some(NumberOrString::String(code.into())), ..notice(message.into()) }
}

/// The faulty configuration of each open document that has one. A mistake is published on the configuration file for
/// as long as an open document uses it.
#[derive(Default)]
pub(super) struct ConfigurationReports(HashMap<Uri, Arc<Configuration>>);

impl ConfigurationReports {
    pub(super) fn update(
        &mut self,
        document: &Uri,
        configuration: Option<Arc<Configuration>>,
        outbox: &Outbox,
        encoding: Encoding,
        uri_of: &dyn Fn(&Path) -> Option<Uri>,
        is_open: &dyn Fn(&Path) -> bool,
    ) {
        let publish = |configuration: &Configuration, mistake: Option<&Mistake>| {
            let diagnostic = mistake.map(|Mistake { line, span, message }| {
                let range = encoding.range(configuration.document.line(*line), *line, *span);
                coded(range, Severity::Error, Mistake::CODE, message)
            });
            uri_of(&configuration.path).iter().for_each(|uri| outbox.publish(uri, diagnostic.as_ref(), None));
        };
        let old = self.0.remove(document);
        if let Some(new) = configuration.filter(|new| new.mistake.is_some()) {
            let known =
                self.0.values().chain(&old).find(|known| known.path == new.path && known.mistake == new.mistake);
            if known.is_none() {
                publish(&new, new.mistake.as_ref());
            }
            if !self.0.values().chain(&old).any(|known| known.path == new.path) && !is_open(&new.path) {
                warn(&new, outbox);
            }
            self.0.insert(document.clone(), new);
        }
        if let Some(old) = old.filter(|old| self.0.values().all(|known| known.path != old.path)) {
            publish(&old, None);
        }
    }
}

/// Most editors show nothing of the diagnostics of a file that is not open.
fn warn(configuration: &Configuration, outbox: &Outbox) {
    if let Some(Mistake { line, message, .. }) = &configuration.mistake {
        let path = configuration.path.display();
        outbox.warn(format!("{path}:{} has a mistake, so the file is ignored: {message}", line + 1));
    }
}
