//! Instructions in the FileCheck comments of LLVM's lit tests, on the targets that their `RUN:` lines name.

use amdgcn_assembler::TargetSetting;
use amdgcn_assembler::tokens_of;
use amdgcn_isa::{Processor, Target, assemble, explain, processors_with};
use amdgcn_syntax::{LexState, NoSymbols, Span, TokenKind};

use super::Answer;
use super::instruction::{instruction_page, mnemonic_page, operand_hover, words};
use super::words::bytes_hover;
use crate::line::SourceLine;
use crate::run::Run;
use crate::{Page, View};

const DEFAULT_PREFIX: &str = "CHECK";
const SUFFIXES: [&str; 6] = ["-NEXT", "-SAME", "-DAG", "-NOT", "-LABEL", "-EMPTY"];
/// Patterns that match no text.
const ANCHORS: [&str; 2] = ["{{^}}", "{{$}}"];

#[derive(Debug, PartialEq)]
struct NamedTarget {
    target: Target,
    /// Such as "gfx802 (tonga)".
    name: String,
}

impl<'a> View<'a> {
    pub(super) fn check_comment_hover(self, line: &SourceLine<'a>, column: u32) -> Answer {
        let (label, _) = line.comment().split_once(':')?;
        let prefix = check_prefix(label)?;
        let start = line.comment_words().start as usize + label.len() + 1;
        // Blanks keep the columns of the rest as they are.
        let masked = ANCHORS.iter().fold(" ".repeat(start) + &line.text[start..], |text, anchor| {
            text.replace(anchor, &" ".repeat(anchor.len()))
        });
        let check = SourceLine::new(line.file, line.number, &masked, LexState::Code);
        let is_instruction = !processors_with(check.operation()).is_empty();
        if !is_instruction && !masked.contains("[0x") {
            return None;
        }
        let targets = self.targets_with_prefix(prefix);
        let first = targets.first()?;
        if !is_instruction {
            let bytes = check.tokens.get(check.head..).filter(|_| check.kind(check.head) == TokenKind::LeftBracket)?;
            return bytes_hover(&check, bytes, check.tokens[check.token_at(column)?], &first.target, &first.name);
        }
        let text = check.statement().text(&masked);
        let has_pattern = text.contains("{{") || text.contains("[[");
        let runs: Vec<Option<Run>> = targets
            .iter()
            .map(|named| Run::on_the_spot(text, &named.target, &mut NoSymbols).filter(|_| !has_pattern))
            .collect();
        let Some((named, run)) = targets.iter().zip(&runs).find_map(|(named, run)| Some((named, run.as_ref()?))) else {
            return Some((check.statement(), unassembled_page(&check, first, has_pattern)));
        };
        let mut others = Page::default();
        if targets.len() > 1 {
            let encoding = |run: &Option<Run>| {
                run.as_ref().map_or("does not assemble".into(), |run| words(run.instruction.bytes()))
            };
            let mut rows: Vec<[String; 2]> =
                targets.iter().zip(&runs).map(|(named, run)| [named.name.clone(), encoding(run)]).collect();
            rows.dedup();
            others.prose("On each target with this prefix:");
            others.table(&rows);
        }
        if let Some((span, mut page)) = operand_hover(run, &check, column) {
            page.prose(format!("On {}.", named.name));
            return Some((span, page));
        }
        let page = instruction_page(run, &run.instruction, &named.name, others);
        Some((Span::new((start - label.len() - 1).min(column as usize), check.statement().end as usize), page))
    }

    fn targets_with_prefix(self, prefix: &str) -> Vec<NamedTarget> {
        let mut targets = Vec::new();
        let mut command = String::new();
        for (_, part) in
            self.document().lines().filter(|line| line.contains("RUN:")).filter_map(|line| line.split_once("RUN:"))
        {
            command.push_str(part.trim_end().trim_end_matches('\\'));
            if !part.trim_end().ends_with('\\') {
                let named =
                    target_of(&command).filter(|named| checks_prefix(&command, prefix) && !targets.contains(named));
                targets.extend(named);
                command.clear();
            }
        }
        targets
    }
}

fn unassembled_page(check: &SourceLine, named: &NamedTarget, has_pattern: bool) -> Page {
    let text = check.statement().text(check.text);
    let tokens = tokens_of(text);
    let mut page = Page::of(format!("Checked on {}.", named.name));
    match assemble(text, &tokens, &named.target, &mut NoSymbols) {
        Err(problem) if !has_pattern => {
            page.prose("As it stands, it does not assemble there:");
            page.quote(&explain(&problem, text, &tokens, &named.target, &mut NoSymbols).message.replace('`', ""));
        }
        _ => page.prose("It has FileCheck patterns, so it has no single encoding."),
    }
    page.append(mnemonic_page(check.operation(), &named.target).unwrap_or_default());
    page
}

/// `GFX9` of `GFX9-NEXT` or `GFX9-COUNT-3`.
fn check_prefix(label: &str) -> Option<&str> {
    let label = label.trim_end_matches("{LITERAL}");
    let is_name =
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    let counted = label.rsplit_once("-COUNT-").map(|(prefix, _)| prefix);
    is_name.then(|| counted.or_else(|| SUFFIXES.iter().find_map(|suffix| label.strip_suffix(suffix))).unwrap_or(label))
}

/// The values of `-name=value`, `--name=value` and `-name value`.
fn option_values<'a>(command: &'a str, names: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let words = command.split([' ', '\t', '=']).filter(|word| !word.is_empty());
    let pairs = words.clone().zip(words.skip(1));
    let named = pairs.filter(|(option, _)| option.starts_with('-') && names.contains(&option.trim_start_matches('-')));
    named.map(|(_, value)| value.trim_matches(['"', '\'']))
}

fn checks_prefix(command: &str, prefix: &str) -> bool {
    let mut prefixes =
        option_values(command, &["check-prefix", "check-prefixes"]).flat_map(|list| list.split(',')).peekable();
    if prefixes.peek().is_none() {
        prefix == DEFAULT_PREFIX && command.contains("FileCheck")
    } else {
        prefixes.any(|known| known == prefix)
    }
}

fn target_of(command: &str) -> Option<NamedTarget> {
    let written = option_values(command, &["mcpu"]).next();
    // Without `-mcpu`, LLVM's tools encode for the first GCN processor.
    let processor =
        written.or_else(|| Processor::all().next().filter(|_| command.contains("amdgcn")).map(Processor::name))?;
    let features = option_values(command, &["mattr"]).collect::<Vec<_>>().join(",");
    let target =
        TargetSetting { target: Some(processor.into()), features: Some(features), triple: None }.to_target()?;
    let own = target.processor().name();
    Some(NamedTarget {
        target,
        name: match target.processor().aliases().iter().find(|alias| alias.eq_ignore_ascii_case(processor)) {
            Some(alias) => format!("{own} ({alias})"),
            None => own.to_owned(),
        },
    })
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
        let command = "llc | FileCheck -check-prefix A --check-prefixes=B,C %s";
        assert_eq!(["A", "C", "CHECK"].map(|prefix| checks_prefix(command, prefix)), [true, true, false]);
        assert!(checks_prefix("llc | FileCheck %s", "CHECK"));
    }
}
