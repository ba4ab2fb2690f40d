//! An instruction with its encoding, and one of its operands.

use amdgcn_assembler::wording;
use amdgcn_assembler::{Resolved, TargetSource};
use amdgcn_flow::performance::GlobalAccess;
use amdgcn_isa::semantics::class;
use amdgcn_isa::{Field, Instruction, Property, Role, Target, decode};
use amdgcn_syntax::{NoSymbols, Span, TokenKind};

use super::Answer;
use crate::LdsQueries;
use crate::layout_page::operand_layout_page;
use crate::line::SourceLine;
use crate::manual::{Description, Fact, Image, Meaning, describe, describe_instruction, meaning_at};
use crate::page::code;
use crate::run::Run;
use crate::{Page, Point, View};

impl<'a> View<'a> {
    pub(super) fn run_page(self, line: &SourceLine, run: &Run) -> Page {
        let instruction = &*run.instruction;
        // The file names a processor that has no tables here. Those of a near one stand in, so no bytes are shown.
        if self.program.unknown_processor().is_some() {
            return mnemonic_page(instruction.mnemonic(), self.program.target()).unwrap_or_default();
        }
        let is_inferred = self.program.target_choice().source == TargetSource::Inferred;
        let target = format!("{}{}", self.program.target().processor(), if is_inferred { " (inferred)" } else { "" });
        // A branch is assembled with an offset of 0 and gets its real one later, so the final bytes are decoded again.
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
                notes.append(self.flow_page(item, instruction));
            }
            None => notes.prose("This line is not assembled in this build."),
        }
        notes.append(Page::of_dual_issue_banks(instruction));
        instruction_page(run, patched.as_ref().unwrap_or(instruction), &target, notes)
    }

    /// What a wait waits for, or where an access to LDS or to global memory goes.
    fn flow_page(self, item: u32, instruction: &Instruction) -> Page {
        if !has_flow_page(instruction) {
            Page::default()
        } else if !self.knows_flow() {
            Page::of("More follows once the file's last edit is analysed.")
        } else if GlobalAccess::is_one(instruction) {
            let mut page = self.global_access_page(item);
            page.append(self.analysis.lds_view(item, None).map(|view| view.page()).unwrap_or_default());
            page
        } else if instruction.lds_access().is_some() {
            self.analysis.lds_view(item, None).map(|view| view.page()).unwrap_or_default()
        } else {
            self.wait_page(item)
        }
    }

    /// Whether the point is on the mnemonic of an instruction that is assembled once, and its hover reads no other line.
    pub fn has_local_hover(self, point: Point) -> bool {
        let line = self.line(point.line);
        let is_local = |Run { item, instruction, .. }: Run| {
            item.is_some()
                && instruction.fixup().is_none()
                && !instruction.has_unknown()
                && !has_flow_page(&instruction)
        };
        line.token_at(point.column) == Some(line.head)
            && self.runs_once(point.line)
            && self.run(&line).is_some_and(is_local)
    }

    pub(super) fn operand_hover(self, line: &SourceLine<'a>, column: u32) -> Answer {
        operand_hover(&self.run(line)?, line, column)
    }

    /// For a name inside a register operand, such as `tile` in `v[tile+1]`, says which register the operand is.
    pub(super) fn resolution(self, line: &SourceLine<'a>, column: u32) -> Page {
        let sentence = self.run(line).and_then(|run| {
            let (operand, span) = run.operand_at(line, column)?;
            let register = operand.register().filter(|register| register.known)?;
            Some(format!("{} is `{register}`.", code(span.text(line.text))))
        });
        Page::of(sentence.unwrap_or_default())
    }
}

fn has_flow_page(instruction: &Instruction) -> bool {
    let is_wait = instruction.classes().contains(class::WAIT) || instruction.waits().limits().next().is_some();
    is_wait || instruction.lds_access().is_some() || GlobalAccess::is_one(instruction)
}

/// The instruction with its registers and numbers resolved. It stays as written if it has a label or an unknown value.
pub(super) fn shown_text(run: &Run) -> String {
    let instruction = &run.instruction;
    if !instruction.has_unknown() && instruction.fixup().is_none() { instruction.text() } else { run.text.to_owned() }
}

/// An editor shows about a dozen lines at first. They say what the instruction does, what it costs and what this line's
/// operands are; the bit fields and the rest follow.
///
/// `encoded` is the run's instruction with its label filled in, and `target` the processor as it should be named.
pub(super) fn instruction_page(run: &Run, encoded: &Instruction, target: &str, notes: Page) -> Page {
    let descriptions = describe_instruction(encoded);
    let mut page = Page::default();
    page.source(&shown_text(run));
    descriptions.iter().for_each(|description| page.prose(summary(description)));
    let image = [Image(encoded).phrase(|role| role == Role::Vdata), Image(encoded).phrase(|role| role != Role::Vdata)];
    let image = Vec::from_iter(image.into_iter().flatten());
    if !image.is_empty() {
        page.prose(format!("{}.", image.join("; ")));
    }
    let (leading, other): (Vec<Fact>, Vec<Fact>) =
        descriptions.iter().flat_map(|description| description.facts.clone()).partition(is_leading);
    let size = match encoded.has_unknown() {
        true => "the bytes depend on a value that is not known".to_owned(),
        false => wording::count(encoded.bytes().len(), "byte"),
    };
    let heading = format!("{target}, wave{} · {} · {size}", encoded.target().wave_size(), encoding_name(encoded));
    page.prose([heading].into_iter().chain(leading.iter().map(fact_text)).collect::<Vec<_>>().join(" · "));
    page.append(notes);
    let mut rows = operand_rows(run);
    if !encoded.has_unknown() {
        let listed: Vec<String> = encoded.bytes().iter().map(|byte| format!("{byte:#04x}")).collect();
        rows.insert(0, ["bytes".into(), format!("[{}]", listed.join(","))]);
        rows.push(["words".into(), words(encoded.bytes())]);
    }
    page.table(&rows);
    if !encoded.has_unknown() {
        page.append(fields_page(encoded));
    }
    let signatures = descriptions.iter().flat_map(|description| &description.signatures);
    signatures.filter(|signature| !signature.parameters.is_empty()).for_each(|signature| page.source(&signature.label));
    page.append(facts(&other));
    page
}

/// The description of a mnemonic by itself, for a line that does not assemble and for a completion.
pub(crate) fn mnemonic_page(mnemonic: &str, target: &Target) -> Option<Page> {
    let description = describe(mnemonic, target)?;
    let mut page = Page::of(summary(&description));
    let (leading, other): (Vec<Fact>, Vec<Fact>) = description.facts.into_iter().partition(is_leading);
    page.prose(leading.iter().map(fact_text).collect::<Vec<_>>().join(" · "));
    if let Some(signature) = description.signatures.first().filter(|signature| !signature.parameters.is_empty()) {
        let rows = signature.parameters.iter().map(|parameter| {
            [parameter.span.text(&signature.label).to_owned(), parameter.description.replace('`', "")]
        });
        page.source(&signature.label);
        page.table(&rows.collect::<Vec<_>>());
    }
    page.append(facts(&other));
    Some(page)
}

fn is_leading(fact: &Fact) -> bool {
    matches!(fact.label, "Described for" | "Wait on" | "Cycles")
}

/// Each operand and modifier of [`shown_text`], with what its value says or else what it is for.
fn operand_rows(run: &Run) -> Vec<[String; 2]> {
    let text = shown_text(run);
    let resolved = (text != run.text).then(|| Run::on_the_spot(&text, run.instruction.target(), &mut NoSymbols));
    let run = resolved.as_ref().and_then(Option::as_ref).unwrap_or(run);
    let mut starts: Vec<u32> = run.instruction.operands().iter().map(|operand| operand.span.start).collect();
    starts.sort_unstable();
    let mut meanings: Vec<Meaning> =
        starts.iter().filter_map(|&at| meaning_at(&run.instruction, run.text, at)).collect();
    meanings.retain(|meaning| !meaning.span.is_empty());
    meanings.dedup();
    let row = |meaning: Meaning| {
        let value = meaning.facts.into_iter().find(|fact| fact.label == "Value");
        [meaning.span.text(run.text).to_owned(), value.map_or(meaning.summary, |fact| fact.text).replace('`', "")]
    };
    meanings.into_iter().map(row).collect()
}

fn fields_page(instruction: &Instruction) -> Page {
    let (unset, set): (Vec<Field>, Vec<Field>) = instruction.fields().into_iter().partition(is_unset);
    let mut page = field_table(&set);
    let named = unset.iter().filter(|field| field.name != "-").map(|field| format!("`{}` {}", field.name, bits(field)));
    let named: Vec<String> = named.collect();
    if !named.is_empty() {
        page.prose(format!("Not set: {}.", named.join(", ")));
    }
    page
}

pub(super) fn operand_hover(run: &Run, line: &SourceLine, column: u32) -> Answer {
    let token = line.token_at(column)?;
    if line.kind(token) == TokenKind::Comma {
        return None;
    }
    let offset = run.span_map(line).expansion_of(line.tokens[token].span)?.start;
    let meaning = meaning_at(&run.instruction, run.text, offset)?;
    let mut page = Page::of(meaning.summary);
    page.append(operand_layout_page(&run.instruction, meaning.role).unwrap_or_default());
    page.append(facts(&meaning.facts));
    if !run.instruction.has_unknown() && run.instruction.fixup().is_none_or(|fixup| fixup.expression != meaning.span) {
        let fields: Vec<Field> =
            run.instruction.fields().into_iter().filter(|field| field.role == Some(meaning.role)).collect();
        page.append(field_table(&fields));
    }
    let span: Span = run.written_span(line, meaning.span)?;
    Some((span, page))
}

/// The bytes as 32-bit words in hex, the way that a disassembler lists them.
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

fn fact_text(fact: &Fact) -> String {
    format!("{}: {}", fact.label, fact.text)
}

fn facts(facts: &[Fact]) -> Page {
    Page::of(facts.iter().map(|fact| format!("- {}", fact_text(fact))).collect::<Vec<_>>().join("\n"))
}

fn is_unset(field: &Field) -> bool {
    field.value == 0 && matches!(field.meaning.as_str(), "not set" | "unused")
}

fn bits(field: &Field) -> String {
    let (low, high) = (u32::from(field.low), u32::from(field.low) + u32::from(field.width) - 1);
    if high == low { low.to_string() } else { format!("{high}:{low}") }
}

fn field_table(fields: &[Field]) -> Page {
    let row = |field: &Field| {
        let value = if field.value < 10 { field.value.to_string() } else { format!("{:#x}", field.value) };
        [bits(field), field.name.to_owned(), value, field.meaning.replace('`', "")]
    };
    let heading = ["bits", "field", "value", "meaning"].map(String::from);
    let mut page = Page::default();
    if !fields.is_empty() {
        page.table(&[heading].into_iter().chain(fields.iter().map(row)).collect::<Vec<_>>());
    }
    page
}
