//! Diagnostics as a SARIF 2.1.0 log.

use std::collections::HashMap;
use std::hash::Hasher;
use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use amdgcn_analysis::{Analysis, Diagnostic, all_codes};
use amdgcn_assembler::{FindingCode, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use super::Failure;
use super::binary::Disassembled;
use super::json::Place;
use super::reported::Reported;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// GitHub takes no longer description of a rule.
const LONGEST_DESCRIPTION: usize = 1024;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Writes the log around what [`result`] gave.
pub(super) fn write(reports: &[&Reported], failures: &[&Failure], out: &mut impl Write) -> io::Result<()> {
    let rules = all_codes().into_iter().map(|code| {
        json!({
            "id": code.name,
            "shortDescription": message(code.documentation.split_inclusive(". ").next().unwrap_or_default().trim_end()),
            "fullDescription": message(&full_description(code)),
            "help": {"text": code.documentation, "markdown": code.documentation},
            "defaultConfiguration": {"level": level(code.severity)},
        })
    });
    let notifications = failures.iter().map(|failure| {
        json!({"level": "error", "message": message(anstream::adapter::strip_str(&failure.0).to_string().trim_end())})
    });
    let invocation = json!({
        "executionSuccessful": failures.is_empty(),
        "toolExecutionNotifications": notifications.collect::<Vec<_>>(),
    });
    let driver = json!({"name": "amdgcn-ls", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()});
    let run = json!({
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": with_fingerprints(reports)?,
    });
    writeln!(out, "{}", json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

/// The first paragraph of the code's documentation.
fn full_description(code: FindingCode) -> String {
    let paragraph = code.documentation.split("\n\n").next().unwrap_or_default();
    paragraph.replace('\n', " ").chars().take(LONGEST_DESCRIPTION).collect()
}

/// Code scanning follows an alert from commit to commit by this key. Findings with one hash are told apart by number.
fn with_fingerprints(reports: &[&Reported]) -> serde_json::Result<Vec<Value>> {
    let mut occurrences = HashMap::new();
    let results = reports.iter().map(|Reported { fingerprint, rendered, .. }| {
        let occurrence = occurrences.entry(fingerprint).and_modify(|count| *count += 1).or_insert(1);
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(format!("{} {}", fingerprint.code, fingerprint.statement).as_bytes());
        let mut result: Value = serde_json::from_str(rendered)?;
        result["partialFingerprints"] =
            json!({"primaryLocationLineHash": format!("{:016x}:{occurrence}", hasher.finish())});
        Ok(result)
    });
    results.collect()
}

/// `object` is the code object that the analysed text is the disassembly of.
pub(super) fn result(analysis: &Analysis, diagnostic: &Diagnostic, object: Option<&Disassembled>) -> String {
    let noted = |place: &Place, note: &str| {
        let mut location = location(place, object);
        location["message"] = message(note);
        location
    };
    let related = Place::related(analysis, diagnostic).into_iter().enumerate().map(|(id, (place, note))| {
        let mut location = noted(&place, &note);
        location["id"] = json!(id);
        location
    });
    let fixes = diagnostic.fixes.iter().map(|fix| {
        let replacements = fix.edits.iter().map(|edit| {
            json!({"deletedRegion": region(&Place::of(analysis, edit.location)), "insertedContent": {"text": edit.text}})
        });
        let file = artifact(&Place::of(analysis, diagnostic.location));
        let change = json!({"artifactLocation": file, "replacements": replacements.collect::<Vec<_>>()});
        json!({"description": message(&fix.title), "artifactChanges": [change]})
    });
    let mut result = json!({
        "ruleId": diagnostic.code.name,
        "level": level(diagnostic.severity),
        "message": message(&diagnostic.message),
        "locations": [location(&Place::of(analysis, diagnostic.location), object)],
        "relatedLocations": related.collect::<Vec<_>>(),
        "fixes": fixes.collect::<Vec<_>>(),
    });
    if !diagnostic.path.is_empty() {
        let steps = diagnostic.path.iter().map(|step| (step.location, &step.message));
        let steps = steps.chain([(diagnostic.location, &diagnostic.message)]);
        let steps = steps.map(|(place, note)| json!({"location": noted(&Place::of(analysis, place), note)}));
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps.collect::<Vec<_>>()}]}]);
    }
    result.to_string()
}

/// A binary has no lines, so a place in one is given by its bytes and its symbol.
fn location(place: &Place, object: Option<&Disassembled>) -> Value {
    let Some(object) = object else {
        return json!({"physicalLocation": {"artifactLocation": artifact(place), "region": region(place)}});
    };
    let mut location = json!({"physicalLocation": {"artifactLocation": artifact(place)}});
    if let Some(bytes) = object.file_range(place.line - 1) {
        location["physicalLocation"]["region"] = json!({"byteOffset": bytes.start, "byteLength": bytes.len()});
    }
    if let Some(found) = object.locate(place.line - 1) {
        location["logicalLocations"] = json!([{"name": found.symbol}]);
    }
    location
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    }
}

/// In a SARIF message, `{0}` would be a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

/// A relative path stays relative, which is what code scanning matches against a repository.
fn artifact(place: &Place) -> Value {
    if Path::new(&place.file).is_absolute() {
        return json!({"uri": Uri::from_file_path(&place.file)});
    }
    let path = place.file.replace(MAIN_SEPARATOR, "/");
    json!({"uri": utf8_percent_encode(path.trim_start_matches("./"), ESCAPED).to_string()})
}

fn region(place: &Place) -> Value {
    json!({"startLine": place.line, "startColumn": place.column, "endLine": place.line, "endColumn": place.end_column})
}
