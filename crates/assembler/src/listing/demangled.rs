//! Assembly whose C++ names have been demangled, as Compiler Explorer and `c++filt` show it.

use std::cmp::Reverse;

use super::rewritten;
use crate::Document;

/// Each line is searched for at most this many of the demangled labels.
const NAMES_SOUGHT: usize = 512;

/// The name in `void gemm<4>(float const*, int):`, with or without a comment after it.
pub(super) fn label(line: &str) -> Option<&str> {
    line.find(':')?;
    let name = line.split([';', '#']).next()?.trim_end().strip_suffix(':')?;
    let starts_as_name =
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') || name.starts_with("(anon");
    let is_other = name.contains(['\\', '"']) || name.contains("//") || name.contains("/*");
    let is_demangled =
        name.contains("::") || name.contains('(') && (name.ends_with([')', ']']) || name.ends_with(" const"));
    (starts_as_name && !is_other && is_demangled).then_some(name)
}

/// Turns a demangled name into a valid symbol of the same length in bytes, so that columns stay in place.
fn plain(name: &str) -> String {
    let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte);
    name.bytes().map(|byte| if is_kept(byte) { char::from(byte) } else { '_' }).collect()
}

/// Does what [`plain`] does to a label, and keeps its colon.
pub(super) fn plain_label(label: &str) -> String {
    plain(label.strip_suffix(':').unwrap_or(label)) + ":"
}

pub(super) fn read(document: &Document) -> Document {
    let mut names = Vec::from_iter(document.lines().filter_map(label).take(NAMES_SOUGHT));
    // One name may lie inside another.
    names.sort_by_key(|name| Reverse(name.len()));
    rewritten(document, |line| {
        if let Some(name) = label(line) {
            return Some(plain(name) + &line[name.len()..]);
        }
        if !line.contains(['(', '<']) && !line.contains("::") && !line.contains("@rel") && !line.contains("@gotpcrel") {
            return None;
        }
        let mut line = line.to_owned();
        for name in &names {
            if line.contains(name) {
                line = line.replace(name, &plain(name));
            }
        }
        Some(with_plain_suffixes(with_plain_symbol(line)))
    })
}

/// A demangler writes `name.kd` as `name [clone .kd]` or `name (.kd)`.
fn with_plain_suffixes(mut line: String) -> String {
    for (open, close) in [(" [clone .", ']'), (" (.", ')')] {
        let mut from = 0;
        while let Some(start) = line[from..].find(open).map(|found| from + found) {
            from = start + open.len();
            let length = line[from..].find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(0);
            if length > 0 && line[from + length..].starts_with(close) && !line[from..].starts_with('L') {
                let suffix = format!(".{:width$}", &line[from..from + length], width = length + open.len());
                line.replace_range(start..=from + length, &suffix);
            }
        }
    }
    line
}

/// A symbol that is defined elsewhere: the last operand before `@rel32@lo`, or all that a directive names.
fn with_plain_symbol(mut line: String) -> String {
    let code = line.split(';').next().unwrap_or_default();
    let operands = code.trim_start().split_once([' ', '\t']);
    let range = match (code.find("@rel").or(code.find("@gotpcrel")).or(code.find("@abs")), operands) {
        (Some(end), _) => {
            let mut depth = 0;
            let is_separator = |&(_, byte): &(usize, u8)| {
                depth += i32::from(b")>".contains(&byte)) - i32::from(b"(<".contains(&byte));
                byte == b',' && depth == 0
            };
            code[..end].bytes().enumerate().rev().find(is_separator).map(|(comma, _)| comma + 1..end)
        }
        (None, Some((".globl" | ".weak" | ".hidden" | ".protected" | ".addrsig_sym", name))) => {
            Some(code.len() - name.len()..code.len())
        }
        _ => None,
    };
    if let Some(range) = range {
        let (name, start) = (line[range.clone()].trim(), range.end - line[range].trim_start().len());
        line.replace_range(start..start + name.len(), &plain(name));
    }
    line
}
