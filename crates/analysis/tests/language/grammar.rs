//! Draws programs from `grammar.txt`. The fuzzers use this file too.

use std::collections::HashMap;
use std::sync::LazyLock;

/// From this depth on, each rule takes its first alternative.
const DEEPEST: u32 = 9;

static RULES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let (mut rules, mut name) = (HashMap::<_, Vec<_>>::new(), "");
    for line in include_str!("grammar.txt").lines().filter(|line| !line.starts_with('#')) {
        match line.strip_prefix("  ") {
            Some(alternative) => rules.entry(name).or_default().push(alternative),
            None => name = line,
        }
    }
    rules
});

/// The lines that `pattern` stands for. `choose` gives a number below the one that it is given.
pub(crate) fn draw(pattern: &str, choose: &mut dyn FnMut(usize) -> usize) -> Vec<String> {
    let mut text = String::new();
    expand(pattern, 0, choose, &mut text);
    text.split('¶').map(String::from).collect()
}

fn expand(mut pattern: &str, depth: u32, choose: &mut dyn FnMut(usize) -> usize, text: &mut String) {
    while let Some((before, rest)) = pattern.split_once('{') {
        let name;
        (name, pattern) = rest.split_once('}').expect("a name has its closing brace");
        text.push_str(before);
        let alternatives = &RULES[name];
        expand(alternatives[if depth < DEEPEST { choose(alternatives.len()) } else { 0 }], depth + 1, choose, text);
    }
    text.push_str(pattern);
}

/// An edit as a person makes it: the lines to replace, and their replacement.
pub(crate) fn edit(lines: &[&str], choose: &mut dyn FnMut(usize) -> usize) -> (std::ops::Range<u32>, Vec<String>) {
    let line = choose(lines.len());
    let (length, mut new) = match choose(6) {
        0 => (1, Vec::new()),
        1 => (1, vec![lines[line].to_owned()]),
        2 => (1, draw("{instruction}", choose)),
        3 => (0, draw("{instruction}", choose)),
        _ => (choose(2), draw("{statement}", choose)),
    };
    if let Some(half_typed) = new.first_mut().filter(|first| *first == lines[line] || choose(4) == 0) {
        *half_typed = half_typed.chars().take(choose(half_typed.len() + 1)).collect();
    }
    (line as u32..(line + length) as u32, new)
}
