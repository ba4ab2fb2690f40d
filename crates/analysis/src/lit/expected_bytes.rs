//! Compares the bytes that a lit test's FileCheck comments expect with those that its instructions encode to.

use amdgcn_assembler::{Document, FileId, FindingCode, ItemKind, Location, Program, Severity};
use amdgcn_syntax::{LexState, LineTree, Span};

use super::{RunLine, check_prefix};
use crate::{Diagnostic, Edit, Fix, Related};

pub(crate) const EXPECTED_BYTES: FindingCode = FindingCode {
    name: "expected-bytes",
    severity: Severity::Warning,
    documentation: "A FileCheck comment in a lit test expects other bytes than its instruction encodes to, so the test \
        fails. Each `RUN:` line that gives the file to `llvm-mc -show-encoding` is followed with its own `-mcpu`, `-mattr` \
        and prefixes. Bytes with a FileCheck pattern or a fixup's `A` among them are not compared.",
};

/// A comment such as `// GFX10: encoding: [0x01,0x03,0x00,0x7e]`.
pub(super) struct Expectation<'a> {
    label: &'a str,
    /// Where the list of bytes stands, with its brackets.
    location: Location,
    bytes: Vec<u8>,
}

/// What llvm-mc prints for one instruction.
struct Printed {
    line: u32,
    /// `None` if the bytes depend on an unknown value, in which case they match any expectation.
    bytes: Option<Vec<u8>>,
}

pub(super) fn expectations(document: &Document) -> Vec<Expectation<'_>> {
    let lines = (0..).zip(document.lines()).filter(|(_, text)| text.contains("[0x"));
    let expectation = |(line, text)| {
        let words = LineTree::parse(text, LexState::Code).comment_words();
        let (label, _) = words.text(text).split_once(':')?;
        let start = text.rfind("[0x").filter(|&start| start > words.start as usize)?;
        let end = start + text[start..].find(']')?;
        // FileCheck compares text, so only bytes that are spelt as llvm-mc spells them can be read as numbers.
        let byte =
            |word: &str| u8::from_str_radix(word.strip_prefix("0x").filter(|digits| digits.len() == 2)?, 16).ok();
        let bytes: Vec<u8> = text[start + 1..end].split(',').map(byte).collect::<Option<_>>()?;
        let location = Location { file: FileId::MAIN, line, span: Span::new(start, end + 1) };
        (bytes.len() >= 4 && !label.ends_with("-NOT")).then_some(Expectation { label, location, bytes })
    };
    lines.filter_map(expectation).collect()
}

/// `program` is the file as `run` assembles it, and `target` the name of that run's processor.
pub(super) fn check(all: &[Expectation], run: &RunLine, program: &Program, target: &str) -> Vec<Diagnostic> {
    let printed = program.items().iter().filter_map(|item| {
        let ItemKind::Instruction(id) = item.kind else { return None };
        let bytes = (!program.instruction(id).has_unknown()).then(|| program.item_bytes(item));
        Some(Printed { line: program.main_line(item.origin), bytes })
    });
    let printed = Vec::from_iter(printed);
    let own = Vec::from_iter(all.iter().filter(|it| check_prefix(it.label).is_some_and(|prefix| run.checks(prefix))));
    if unmet(&own, &printed, |_| u32::MAX).next().is_none() {
        return Vec::new();
    }
    // The test fails. FileCheck may have gone far ahead to match a wrong comment, and would then blame a right one. So
    // this second search stops at the end of the instructions that follow each comment.
    let reach = |line: u32| {
        let next = printed.get(printed.partition_point(|it| it.line <= line))?.line;
        Some(all.get(all.partition_point(|it| it.location.line <= next))?.location.line)
    };
    let report = |(expectation, next): (&Expectation, usize)| {
        // A comment usually follows its instruction. If that one has been matched already, the comment leads the next.
        let above = printed.partition_point(|it| it.line <= expectation.location.line).saturating_sub(1);
        diagnostic(expectation, printed.get(next.max(above)), program, target)
    };
    unmet(&own, &printed, |line| reach(line).unwrap_or(u32::MAX)).map(report).collect()
}

/// Matches in order, as FileCheck does, and gives each expectation that finds nothing with the position that the search had
/// reached. `last_line` says how far down the instruction for a comment on a given line may stand.
fn unmet<'a>(
    expectations: &'a [&'a Expectation<'a>],
    printed: &'a [Printed],
    last_line: impl Fn(u32) -> u32,
) -> impl Iterator<Item = (&'a Expectation<'a>, usize)> {
    let mut next = 0;
    expectations.iter().filter_map(move |&expectation| {
        let matches = |it: &Printed| it.bytes.as_ref().is_none_or(|bytes| *bytes == expectation.bytes);
        let last_line = last_line(expectation.location.line);
        let is_met = if expectation.label.ends_with("-DAG") {
            printed.iter().any(matches)
        } else {
            let found = printed[next..].iter().take_while(|it| it.line <= last_line).position(matches);
            found.inspect(|skipped| next += skipped + 1).is_some()
        };
        (!is_met).then_some((expectation, next))
    })
}

fn diagnostic(expectation: &Expectation, meant: Option<&Printed>, program: &Program, target: &str) -> Diagnostic {
    let new = |message| Diagnostic::new(EXPECTED_BYTES, EXPECTED_BYTES.severity, expectation.location, message);
    let document = &program.file(FileId::MAIN).document;
    let statement = |line| LineTree::parse(document.line(line), LexState::Code).statement();
    // If another statement stands between the instruction and the comment, the comment is about that statement, which
    // did not assemble.
    let is_adjacent = |line: u32| (line + 1..=expectation.location.line).all(|between| statement(between).is_empty());
    let Some(Printed { line, bytes: Some(bytes) }) = meant.filter(|meant| is_adjacent(meant.line)) else {
        return new(format!("on {target}, no instruction here encodes to these bytes"));
    };
    let text = format!("[{}]", Vec::from_iter(bytes.iter().map(|byte| format!("{byte:#04x}"))).join(","));
    let location = Location { file: FileId::MAIN, line: *line, span: statement(*line) };
    Diagnostic {
        related: vec![Related { location, message: "the instruction".into() }],
        fixes: vec![Fix {
            title: format!("Expect {text}"),
            preferred: false,
            edits: vec![Edit { location: expectation.location, text: text.clone() }],
        }],
        ..new(format!("on {target}, the instruction encodes to {text}"))
    }
}
