//! Lines drawn by `cargo xtask labels` to cover each encoding, operand kind and rule on each generation.

use std::collections::BTreeMap;
use std::fmt::Write;

use amdgcn_isa::{MICROCODE_VERSIONS, Target, assemble, decode, explain};
use amdgcn_syntax::{Scope, Span, Value};

use crate::{hex, target, tokens};

/// As llvm-mc sees the names in a file that defines none.
struct Predefined;

impl Scope for Predefined {
    fn symbol(&mut self, name: &str, _: Span) -> Value {
        let known = MICROCODE_VERSIONS.iter().find(|(known, _)| *known == name);
        known.map_or(Value::Deferred, |&(_, value)| Value::Number(value))
    }
}

struct Row {
    target: Target,
    line: String,
    /// Bytes, or `!` and an error.
    answer: String,
    disassembly: Option<String>,
}

fn rows() -> Vec<Row> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/instructions/labelled")).unwrap();
    let mut paths = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    paths.sort();
    let mut rows = Vec::new();
    for path in paths {
        for row in std::fs::read_to_string(&path).unwrap().lines().skip(1) {
            let cells = Vec::from_iter(row.split('\t'));
            rows.push(Row {
                target: target(&format!("{} {}", path.file_stem().unwrap().display(), cells[0])),
                line: cells[1].into(),
                answer: cells[2].into(),
                disassembly: cells.get(3).map(|&text| if text == "=" { cells[1] } else { text }.into()),
            });
        }
    }
    assert!(rows.len() > 3000, "{} rows", rows.len());
    rows
}

#[test]
fn each_line_gets_the_bytes_or_the_refusal_of_llvm_mc() {
    for Row { target, line, answer, disassembly } in rows() {
        let ours = assemble(&line, &tokens(&line), &target, &mut Predefined).ok();
        let expected = Some(answer).filter(|answer| !answer.starts_with('!'));
        assert_eq!(ours.as_ref().map(|ours| hex(ours.bytes())), expected, "{line} on {}", target.processor());
        if let Some((ours, text)) = ours.zip(disassembly) {
            assert_eq!(decode(ours.bytes(), &target).map(|decoded| decoded.text()), Some(text), "{line}");
        }
    }
}

/// One line for each pair of llvm-mc's error and our code.
#[test]
fn refusals_keep_their_messages_and_columns() {
    let mut shown = BTreeMap::new();
    for Row { target, line, answer, .. } in rows() {
        let tokens = tokens(&line);
        let Err(problem) = assemble(&line, &tokens, &target, &mut Predefined) else { continue };
        let found = explain(&problem, &line, &tokens, &target, &mut Predefined);
        shown.entry((found.code.name, answer)).or_insert_with(|| {
            let marks = " ".repeat(found.span.start as usize) + &"^".repeat(found.span.range().len().max(1));
            let mut text =
                format!("{line}\n{marks}\n{} on {}: {}\n", found.code.name, target.processor(), found.message);
            found.fixes.iter().for_each(|fix| writeln!(text, "fix: {}", fix.title).unwrap());
            text
        });
    }
    insta::assert_snapshot!(Vec::from_iter(shown.into_values()).join("\n"));
}
