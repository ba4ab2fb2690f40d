//! An instruction with its encoding, and one of its operands.

use amdgcn_assembler::wording;
use amdgcn_assembler::{Resolved, TargetSource};
use amdgcn_isa::{
    Description, Fact, Field, Instruction, Property, Target, decode, describe, describe_instruction, meaning_at,
};
use amdgcn_syntax::{Span, TokenKind};

use super::Answer;
use crate::line::SourceLine;
use crate::page::code;
use crate::run::Run;
use crate::{Page, View};

impl<'a> View<'a> {
    pub(super) fn run_page(self, line: &SourceLine, run: &Run) -> Page {
        let instruction = &*run.instruction;
        let is_inferred = self.program.target_choice().source == TargetSource::Inferred;
        let target = format!("{}{}", self.program.target().processor(), if is_inferred { " (inferred)" } else { "" });
        // With its label filled in, a branch has another offset than the one that was assembled.
        let bytes =
            run.item.map(|item| self.program.item_bytes(self.item(item))).filter(|bytes| bytes != instruction.bytes());
        let patched = bytes.and_then(|bytes| decode(&bytes, instruction.target()));
        let mut notes = Page::default();
        match run.item {
            Some(item) => {
                if self.own_items(line.number).nth(1).is_some() {
                    notes.prose("This line is assembled more than once. This is its first run.");
                }
                let is_relocated = self
                    .program
                    .reference(item)
                    .is_some_and(|reference| !matches!(reference.value, Resolved::Number(_)));
                if is_relocated && patched.is_none() && !instruction.is(Property::Branch) {
                    notes.prose("The linker fills in the address, which is zero here.");
                }
                notes.append(self.wait_page(item));
            }
            None => notes.prose("This line is not assembled in this build."),
        }
        let mut page = Page::default();
        page.source(&shown_text(run));
        page.append(instruction_page(patched.as_ref().unwrap_or(instruction), &target, notes));
        page
    }

    pub(super) fn operand_hover(self, line: &SourceLine<'a>, column: u32) -> Answer {
        operand_hover(&self.run(line)?, line, column)
    }

    /// What the register around a name comes to.
    pub(super) fn resolution(self, line: &SourceLine<'a>, column: u32) -> Page {
        let sentence = self.run(line).and_then(|run| {
            let (operand, span) = run.operand_at(line, column)?;
            let register = operand.register().filter(|register| register.known)?;
            Some(format!("{} is `{register}`.", code(span.text(line.text))))
        });
        Page::of(sentence.unwrap_or_default())
    }
}

/// With registers and numbers resolved, unless that would hide a label or show a guess.
pub(super) fn shown_text(run: &Run) -> String {
    let instruction = &run.instruction;
    if !instruction.has_unknown() && instruction.fixup().is_none() { instruction.text() } else { run.text.to_owned() }
}

/// `target` is the processor as it should be named. `notes` stand between the bytes and their fields.
pub(super) fn instruction_page(instruction: &Instruction, target: &str, notes: Page) -> Page {
    let descriptions = describe_instruction(instruction);
    let mut page = Page::default();
    descriptions.iter().for_each(|description| page.prose(summary(description)));
    let heading = format!("{target}, wave{} · {}", instruction.target().wave_size(), encoding_name(instruction));
    if instruction.has_unknown() {
        page.prose(format!("{heading} · the bytes depend on a value that is not known"));
        page.append(notes);
    } else {
        let bytes = instruction.bytes();
        let listed: Vec<String> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
        page.prose(format!("{heading} · {}", wording::count(bytes.len(), "byte")));
        page.table(&[["bytes".into(), format!("[{}]", listed.join(","))], ["words".into(), words(bytes)]]);
        page.append(notes);
        page.append(field_table(&instruction.fields()));
    }
    descriptions.iter().for_each(|description| page.append(details(description)));
    page
}

/// All that can be said without operands.
pub(crate) fn mnemonic_page(mnemonic: &str, target: &Target) -> Option<Page> {
    let description = describe(mnemonic, target)?;
    let mut page = Page::of(summary(&description));
    page.append(details(&description));
    Some(page)
}

pub(super) fn operand_hover(run: &Run, line: &SourceLine, column: u32) -> Answer {
    let token = line.token_at(column)?;
    if line.kind(token) == TokenKind::Comma {
        return None;
    }
    let offset = run.span_map(line).expansion_of(line.tokens[token].span)?.start;
    let meaning = meaning_at(&run.instruction, run.text, offset)?;
    let mut page = Page::of(meaning.summary);
    page.append(facts(&meaning.facts));
    if !run.instruction.has_unknown() && run.instruction.fixup().is_none_or(|fixup| fixup.expression != meaning.span) {
        let fields: Vec<Field> =
            run.instruction.fields().into_iter().filter(|field| field.role == Some(meaning.role)).collect();
        page.append(field_table(&fields));
    }
    let span: Span = run.written_span(line, meaning.span)?;
    Some((span, page))
}

/// As a disassembler's listing has them.
pub(super) fn words(bytes: &[u8]) -> String {
    let words = bytes.as_chunks().0.iter().map(|&word| format!("{:#010x}", u32::from_le_bytes(word)));
    words.collect::<Vec<_>>().join(" ")
}

fn encoding_name(instruction: &Instruction) -> String {
    let extensions = [(Property::Dpp8, " with DPP8"), (Property::Dpp, " with DPP"), (Property::Sdwa, " with SDWA")];
    let extension = extensions.into_iter().find(|(property, _)| instruction.is(*property)).map_or("", |(_, name)| name);
    format!("{}{extension}", instruction.encoding().name())
}

fn summary(description: &Description) -> String {
    let formula = description.formula.as_deref().map_or(String::new(), |formula| format!(" {}", code(formula)));
    format!("{}{formula}", description.summary)
}

fn details(description: &Description) -> Page {
    let mut page = Page::default();
    if let Some(signature) = description.signatures.first().filter(|signature| !signature.parameters.is_empty()) {
        let rows = signature.parameters.iter().map(|parameter| {
            [parameter.span.text(&signature.label).to_owned(), parameter.description.replace('`', "")]
        });
        page.source(&signature.label);
        page.table(&rows.collect::<Vec<_>>());
    }
    page.append(facts(&description.facts));
    page
}

fn facts(facts: &[Fact]) -> Page {
    Page::of(facts.iter().map(|fact| format!("- {}: {}", fact.label, fact.text)).collect::<Vec<_>>().join("\n"))
}

fn field_table(fields: &[Field]) -> Page {
    let row = |field: &Field| {
        let (low, high) = (u32::from(field.low), u32::from(field.low) + u32::from(field.width) - 1);
        let bits = if high == low { low.to_string() } else { format!("{high}:{low}") };
        let value = if field.value < 10 { field.value.to_string() } else { format!("{:#x}", field.value) };
        [bits, field.name.to_owned(), value, field.meaning.replace('`', "")]
    };
    let heading = ["bits", "field", "value", "meaning"].map(String::from);
    let mut page = Page::default();
    if !fields.is_empty() {
        page.table(&[heading].into_iter().chain(fields.iter().map(row)).collect::<Vec<_>>());
    }
    page
}
