//! Compiler output several times over, as one file.

use amdgcn_syntax::{LexState, TokenKind, lex_line};
use std::collections::HashSet;

/// Each copy defines its labels and symbols under names of its own, and spaces its instructions in a way of its own. All
/// caches go by a statement's text, so the copies share nothing. The metadata, which a file has once, comes last.
pub(super) fn of(text: &str, count: usize) -> String {
    let (code, metadata) = text.split_at(text.rfind("\t.amdgpu_metadata").unwrap_or(text.len()));
    let lexed = code.lines().map(|line| {
        let mut tokens = Vec::new();
        lex_line(line, LexState::Code, &mut tokens);
        (line, tokens)
    });
    let lines: Vec<_> = lexed.collect();
    let defined = lines.iter().filter_map(|(line, tokens)| match tokens[..] {
        [name, colon, ..] if colon.kind == TokenKind::Colon => Some(name.span.text(line)),
        [directive, name, ..] if directive.span.text(line) == ".set" => Some(name.span.text(line)),
        _ => None,
    });
    let defined: HashSet<&str> = defined.collect();
    let mut copies = String::new();
    for copy in 0..count {
        for (line, tokens) in &lines {
            let mut line = line.to_string();
            for token in tokens.iter().rev() {
                if defined.contains(token.span.text(&line)) {
                    line.insert_str(token.span.end as usize, &format!("_c{copy}"));
                }
            }
            if let [first, _, ..] = tokens[..]
                && first.span.text(&line).starts_with(char::is_alphabetic)
                && line[first.span.end as usize..].starts_with(' ')
            {
                let after_comma = line.find(", ").map(|comma| comma + 1);
                line.insert_str(after_comma.unwrap_or(first.span.end as usize), &" ".repeat(copy));
            }
            copies.extend([&line, "\n"]);
        }
    }
    copies + metadata
}
