//! The `RUN:` lines and FileCheck comments of LLVM's lit tests.

use amdgcn_assembler::{Document, TargetSetting};

const DEFAULT_PREFIX: &str = "CHECK";
const SUFFIXES: [&str; 6] = ["-NEXT", "-SAME", "-DAG", "-NOT", "-LABEL", "-EMPTY"];

/// One shell command of a test. A backslash continues it on the next `RUN:` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunLine {
    /// The first of its lines.
    pub line: u32,
    pub command: String,
}

impl RunLine {
    pub fn all_in(document: &Document) -> Vec<RunLine> {
        let mut runs: Vec<RunLine> = Vec::new();
        let mut is_continued = false;
        for (line, text) in (0..).zip(document.lines()) {
            let Some((_, part)) = text.split_once("RUN:") else { continue };
            let command = part.trim_end().trim_end_matches('\\');
            match runs.last_mut().filter(|_| is_continued) {
                Some(run) => run.command.push_str(command),
                None => runs.push(RunLine { line, command: command.to_owned() }),
            }
            is_continued = part.trim_end().ends_with('\\');
        }
        runs
    }

    /// The values of `-name=value`, `--name=value` and `-name value`.
    pub(super) fn option_values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let words = self.command.split_whitespace();
        let values = words.clone().zip(words.skip(1).chain([""])).filter_map(move |(word, next)| {
            let rest = word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)?;
            if rest.is_empty() { Some(next) } else { rest.strip_prefix('=') }
        });
        values.map(|value| value.trim_matches(['"', '\'']))
    }

    /// Whether the command's FileCheck reads the comments with this prefix.
    pub fn checks(&self, prefix: &str) -> bool {
        let lists = self.option_values("check-prefix").chain(self.option_values("check-prefixes"));
        let mut prefixes = lists.flat_map(|list| list.split(',')).peekable();
        match prefixes.peek() {
            Some(_) => prefixes.any(|known| known == prefix),
            None => prefix == DEFAULT_PREFIX && self.command.contains("FileCheck"),
        }
    }

    pub fn target_setting(&self) -> TargetSetting {
        let features = Vec::from_iter(self.option_values("mattr")).join(",");
        let triple = self.option_values("triple").chain(self.option_values("mtriple")).next();
        TargetSetting {
            target: self.option_values("mcpu").next().map(String::from),
            features: Some(features).filter(|features| !features.is_empty()),
            triple: triple.map(String::from),
        }
    }
}

/// The prefix in the label of a FileCheck comment: `GFX9` for `GFX9-NEXT` or `GFX9-COUNT-3`.
pub fn check_prefix(label: &str) -> Option<&str> {
    let label = label.trim_end_matches("{LITERAL}");
    let is_name =
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    let counted = label.rsplit_once("-COUNT-").map(|(prefix, _)| prefix);
    is_name.then(|| counted.or_else(|| SUFFIXES.iter().find_map(|suffix| label.strip_suffix(suffix))).unwrap_or(label))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_are_read_in_every_spelling() {
        assert_eq!(
            ["A", "A-NEXT", "A-B-DAG", "A-COUNT-2", "a b"].map(check_prefix),
            [Some("A"), Some("A"), Some("A-B"), Some("A"), None]
        );
        let text =
            "; RUN: llc | FileCheck -check-prefix A \\\n; RUN: --check-prefixes=B,C %s\n; RUN: llc | FileCheck %s";
        let runs = RunLine::all_in(&Document::new(text));
        assert_eq!(["A", "C", "CHECK"].map(|prefix| runs[0].checks(prefix)), [true, true, false]);
        assert!(runs[1].checks("CHECK") && runs[1].line == 2);
    }
}
