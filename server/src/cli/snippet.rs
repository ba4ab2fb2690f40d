//! Diagnostics for people, as rustc prints them. The output stream drops the colours where it is no terminal.

use std::ops::Range;

use amdgcn_analysis::{Analysis, Diagnostic, Fix};
use amdgcn_assembler::{Location, Severity};
use amdgcn_syntax::Span;
use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};

use super::file_name;
use crate::config::{Configuration, Mistake};
use crate::terminal::printable;

pub(super) fn diagnostic(analysis: &Analysis, diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::NOTE.with_name("hint"),
    };
    let marked = |location: Location| {
        let line = analysis.file(location.file).document.line(location.line);
        snippet(line, location.line, file_name(analysis, location.file))
    };
    let bytes = |location: Location| within(analysis.file(location.file).document.line(location.line), location.span);
    let primary = marked(diagnostic.location).annotation(AnnotationKind::Primary.span(bytes(diagnostic.location)));
    let mut groups = vec![level.primary_title(&diagnostic.message).id(diagnostic.code.name).element(primary)];
    if !diagnostic.path.is_empty() {
        let steps = (1..).zip(&diagnostic.path).map(|(number, step)| {
            let label = format!("{number}. {}", annotate_snippets::normalize_untrusted_str(&step.message));
            marked(step.location).annotation(AnnotationKind::Context.span(bytes(step.location)).label(label))
        });
        groups.push(title(Level::NOTE, "the path that leads here").elements(steps));
    }
    for related in diagnostic.related_beside_path() {
        let place = marked(related.location).annotation(AnnotationKind::Context.span(bytes(related.location)));
        groups.push(title(Level::NOTE, &related.message).element(place));
    }
    groups
        .extend(analysis.source_notes(diagnostic).iter().map(|(_, note)| Group::with_title(title(Level::NOTE, note))));
    groups.extend(diagnostic.fixes.iter().map(|fix| suggestion(analysis, fix)));
    render(&groups)
}

fn suggestion<'a>(analysis: &'a Analysis, fix: &'a Fix) -> Group<'a> {
    let lines = fix.edits.chunk_by(|a, b| a.location.line == b.location.line).map(|edits| {
        let Location { file, line, .. } = edits[0].location;
        let text = analysis.file(file).document.line(line);
        let patches = edits.iter().map(|edit| Patch::new(within(text, edit.location.span), &edit.text));
        snippet(text, line, file_name(analysis, file)).patches(patches)
    });
    title(Level::HELP, &fix.title).elements(lines)
}

pub(super) fn configuration_mistake(configuration: &Configuration, mistake: &Mistake) -> String {
    let (line, path) = (configuration.document.line(mistake.line), configuration.path.display().to_string());
    at_span(Level::ERROR.primary_title(&mistake.message).id(Mistake::CODE), line, mistake.line, path, mistake.span)
}

/// An error in text that is not assembly.
pub(super) fn error_at(message: &str, text: &str, line: u32, path: String, span: Span) -> String {
    at_span(Level::ERROR.primary_title(message), text, line, path, span)
}

pub(super) fn plain_error(message: &str) -> String {
    Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(message))]) + "\n"
}

fn at_span(title: annotate_snippets::Title, text: &str, line: u32, path: String, span: Span) -> String {
    render(&[title.element(snippet(text, line, path).annotation(AnnotationKind::Primary.span(within(text, span))))])
}

/// The library passes a secondary title through as it is, and ours may quote the user's text.
fn title<'a>(level: Level<'a>, text: &str) -> annotate_snippets::Title<'a> {
    level.secondary_title(annotate_snippets::normalize_untrusted_str(text))
}

fn snippet<T: Clone>(text: &str, line: u32, path: String) -> Snippet<'_, T> {
    Snippet::source(text).line_start(line as usize + 1).path(printable(&path))
}

/// The library panics on a span that is not in its text.
fn within(text: &str, span: Span) -> Range<usize> {
    if text.get(span.range()).is_some() { span.range() } else { 0..text.len() }
}

fn render(groups: &[Group]) -> String {
    Renderer::styled().render(groups) + "\n\n"
}
