//! Instructions in the FileCheck comments of LLVM's lit tests, on the targets that their `RUN:` lines name.

use amdgcn_analysis::lit::{RunLine, check_prefix};
use amdgcn_assembler::tokens_of;
use amdgcn_isa::{Processor, Target, assemble, explain, processors_with};
use amdgcn_syntax::{LexState, NoSymbols, Span, TokenKind};

use super::Answer;
use super::instruction::{instruction_page, mnemonic_page, operand_hover, words};
use super::words::bytes_hover;
use crate::line::SourceLine;
use crate::run::Run;
use crate::{Page, View};

/// These FileCheck patterns match no characters, so a line that has only them is still a plain instruction.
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
        // The prefix and the anchors are replaced by spaces, so that the instruction keeps its columns.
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
        for run in RunLine::all_in(self.document()).iter().filter(|run| run.checks(prefix)) {
            targets.extend(target_of(run).filter(|named| !targets.contains(named)));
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

fn target_of(run: &RunLine) -> Option<NamedTarget> {
    let mut setting = run.target_setting();
    // Without `-mcpu`, LLVM's tools encode for the first GCN processor.
    let first = Processor::all().next().filter(|_| run.command.contains("amdgcn"));
    setting.target = setting.target.or(first.map(|processor| processor.name().into()));
    let (target, processor) = (setting.to_target()?, setting.target.as_deref()?);
    let own = target.processor().name();
    Some(NamedTarget {
        target,
        name: match target.processor().aliases().iter().find(|alias| alias.eq_ignore_ascii_case(processor)) {
            Some(alias) => format!("{own} ({alias})"),
            None => own.to_owned(),
        },
    })
}
