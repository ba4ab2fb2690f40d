//! Compares the errors straight after an edit with those of a whole analysis. The fuzzers use this file too.

use amdgcn_analysis::{Analysis, Diagnostic, Recheck};
use amdgcn_assembler::{FileId, Location};

/// Panics unless the old diagnostics, moved and renewed by a `Recheck`, are those of `fresh`. Says whether it answered.
pub(crate) fn recheck_agrees(old: &Analysis, fresh: &Analysis) -> bool {
    let text = |analysis: &Analysis| analysis.file(FileId::MAIN).document.lines().collect::<Vec<_>>().join("\n");
    let Some(Recheck { old_lines, new_lines, diagnostics, .. }) = Recheck::of(old, &fresh.file(FileId::MAIN).document)
    else {
        return false;
    };
    // Only a whole analysis chooses the target, and it corrects what was published before it.
    let setting = |analysis: &Analysis| (*analysis.target(), analysis.target_choice().is_hsa, analysis.dialect());
    if setting(old) != setting(fresh) {
        return false;
    }
    let mut renewed = diagnostics;
    for mut diagnostic in old.diagnostics().into_iter().filter(|old| !old_lines.contains(&old.location.line)) {
        if diagnostic.location.line >= old_lines.end {
            diagnostic.location.line = diagnostic.location.line - old_lines.end + new_lines.end;
        }
        renewed.push(diagnostic);
    }
    let [renewed, expected] = [renewed, fresh.diagnostics()].map(summary);
    assert_eq!(renewed, expected, "lines {old_lines:?} of\n{}\n\nbecame {new_lines:?} of\n{}", text(old), text(fresh));
    true
}

fn summary(mut diagnostics: Vec<Diagnostic>) -> Vec<String> {
    diagnostics.retain(|diagnostic| Recheck::replaces(diagnostic.code.name));
    let describe = |Diagnostic { code, location: Location { line, span, .. }, message, related, .. }| {
        let notes: Vec<_> = related.into_iter().map(|note| note.message).collect();
        format!("{line:03}:{:?} {}: {message} {notes:?}", span.range(), code.name)
    };
    let mut lines: Vec<String> = diagnostics.into_iter().map(describe).collect();
    lines.sort();
    lines
}
