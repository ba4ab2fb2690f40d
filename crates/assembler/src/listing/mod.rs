//! What disassemblers, debuggers and compiler drivers print around the code.
//!
//! A listing is read through a copy in which all that is not assembly is blanked, and odd names are made plain. The
//! copy keeps every line and column, so whatever is found in it has the same place in the file.

mod bundle;
mod demangled;
mod row;

use amdgcn_isa::{Processor, ProcessorSet, Target};
use rustc_hash::FxHashSet;

pub(crate) use row::Row;

use crate::declaration::Declaration;
use crate::dialect::starts_with_amd_mnemonic;
use crate::finding::Finding;
use crate::lines::InternedLine;
use crate::{BuildOptions, Document, StatementId, preprocess};

/// A file shows within this many lines that it is a listing.
const LINES_READ: usize = 2000;
/// Instructions whose words are decoded on every processor to tell which they are for.
const INSTRUCTIONS_SAMPLED: usize = 200;

#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub(crate) code: Document,
    /// The text is in AMD's SP3 syntax, which may mean something else to llvm-mc, so only the words can be believed.
    pub(crate) is_sp3: bool,
    /// What the listing suggests about the target.
    pub(crate) hints: Declaration,
    pub(crate) note: Option<Finding>,
}

impl Listing {
    /// `lines` are those of the document, and `wanted` gives the processor that the settings name.
    pub(crate) fn of(
        document: &Document,
        lines: &[InternedLine],
        options: &BuildOptions,
        wanted: impl FnOnce() -> Option<Processor>,
    ) -> Option<Listing> {
        let texts = || document.lines().take(LINES_READ).map(|line| line.trim_start_matches('\u{feff}').trim_end());
        // What has been pasted into a comment makes no listing.
        let start =
            || texts().zip(lines).filter(|(_, line)| line.statement != StatementId::EMPTY).map(|(text, _)| text);
        let (mut note, mut hints, mut is_sp3) = (None, Declaration::default(), false);
        let code;
        if texts().find(|line| !line.is_empty() && !line.contains(crate::COMMENT_PREFIX)).is_some_and(bundle::is_start)
        {
            (code, note) = bundle::read(document, wanted());
        } else if start().any(|line| Row::of_debugger(line).is_some_and(|row| starts_with_amd_mnemonic(row.code(line))))
        {
            code = rewritten(document, debugger_line);
        } else if start().any(|line| line.ends_with(':') && is_heading(line.trim()) || label(line).is_some()) {
            hints.processor_hint = fitting_processors(start());
            let has_odd_label = start().any(|line| {
                line.ends_with("):") || line.starts_with("00") && line.ends_with(':') && !line.ends_with(">:")
            });
            code = if has_odd_label { rewritten(document, dumped_line) } else { document.clone() };
        } else if is_dump(start()) {
            hints.processor_hint = fitting_processors(start());
            is_sp3 = start().any(|line| line.trim_start().starts_with("shader "));
            hints.wave_hint =
                start().find_map(|line| line.trim().strip_prefix("wave_size(")?.strip_suffix(')')?.parse().ok());
            code = rewritten(document, dumped_line);
        } else if start().any(|line| demangled::label(line).is_some())
            && start().any(|line| starts_with_amd_mnemonic(line.trim_start()))
            && !preprocess::is_needed(document, lines, options)
        {
            code = demangled::read(document);
        } else {
            return None;
        }
        Some(Listing { code, is_sp3, hints, note })
    }
}

/// `0000000000000100 <name>:`
pub(crate) fn label(text: &str) -> Option<&str> {
    let name =
        text.strip_suffix(">:")?.trim_start_matches(|c: char| c.is_ascii_hexdigit() || c == ' ').strip_prefix('<')?;
    Some(name).filter(|name| !name.is_empty())
}

pub(crate) fn is_heading(text: &str) -> bool {
    text.starts_with("Disassembly of section ") || text.contains("file format elf")
}

/// The count in ACO's `(then repeated 2 times)`.
pub(crate) fn repeats(text: &str) -> Option<u32> {
    text.strip_prefix("(then repeated ")?.strip_suffix(" times)")?.parse().ok()
}

/// Every instruction has its words, and no directive makes it a program. Source into which such lines were pasted has
/// one or the other.
fn is_dump<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut has_words = false;
    for line in lines {
        let code = line.trim_start();
        if code.starts_with('.') && !code.starts_with(".long") && !code.starts_with(".reloc") && !code.ends_with(':') {
            return false;
        } else if starts_with_amd_mnemonic(code) {
            if Row::of(line).words.is_empty() {
                return false;
            }
            has_words = true;
        }
    }
    has_words
}

/// `rewrite` gives `None` for a line that stays.
fn rewritten(document: &Document, mut rewrite: impl FnMut(&str) -> Option<String>) -> Document {
    let mut text = String::with_capacity(document.byte_count() + 1);
    for line in document.lines() {
        let rest = line.trim_start_matches('\u{feff}');
        text.extend([&line[..line.len() - rest.len()], rewrite(rest).as_deref().unwrap_or(rest), "\n"]);
    }
    text.pop();
    Document::new(&text)
}

/// The part of a line, where it stands.
fn only(part: &str, column: usize) -> String {
    " ".repeat(column) + part
}

/// Comments stay, since they may be for the language server.
fn blanked(line: &str) -> Option<String> {
    let is_comment = [";", "//"].iter().any(|start| line.trim_start().starts_with(start));
    (!is_comment).then(String::new)
}

fn debugger_line(line: &str) -> Option<String> {
    if let Some(row) = Row::of_debugger(line) {
        return Some(only(row.code(line), row.code.start));
    }
    let headings = ["Dump of assembler code for function ", "Disassembly for function "];
    match headings.iter().find_map(|heading| line.trim_start().strip_prefix(heading)) {
        Some(name) if name.ends_with(':') => Some(only(&demangled::plain_label(name), line.len() - name.len())),
        _ => blanked(line),
    }
}

/// A line among instructions that are followed by their words.
fn dumped_line(line: &str) -> Option<String> {
    let (row, text) = (Row::of(line), line.trim());
    let is_own = label(text).is_some() || repeats(text).is_some() || text == "...";
    if is_own || !row.words.is_empty() || starts_with_amd_mnemonic(text) {
        return None;
    }
    let (whole, line) = (line, row.code(line));
    let text = line.trim();
    // Before LLVM 10, `llvm-objdump` put no brackets around a label.
    let address =
        line.split_once(' ').filter(|(address, _)| address.len() == 16 && u64::from_str_radix(address, 16).is_ok());
    let name = address.map_or(text, |(_, name)| name);
    match name.ends_with(':') && (address.is_some() || !name.contains(' ') || demangled::label(line).is_some()) {
        true => Some(only(&demangled::plain_label(name), line.trim_end().len().saturating_sub(name.len()))),
        false => blanked(whole),
    }
}

/// The processors on which the most words decode to the mnemonic beside them. There are none if there are no words.
fn fitting_processors<'a>(lines: impl Iterator<Item = &'a str>) -> ProcessorSet {
    let mut seen = FxHashSet::default();
    let with_words = lines.filter_map(|line| {
        let mnemonic =
            line.split_whitespace().next().filter(|word| starts_with_amd_mnemonic(word) && seen.insert(*word))?;
        Some((mnemonic, Row::of(line).bytes())).filter(|(_, bytes)| !bytes.is_empty())
    });
    let sample = Vec::from_iter(with_words.take(INSTRUCTIONS_SAMPLED));
    let score = |processor: Processor| {
        let target = Target::new(processor).with_wave_size(64);
        let decodes_alike = |(mnemonic, bytes): &&(&str, Vec<u8>)| {
            amdgcn_isa::decode(bytes, &target).is_some_and(|found| mnemonic.starts_with(found.mnemonic()))
        };
        sample.iter().filter(decodes_alike).count()
    };
    let scores = Vec::from_iter(Processor::all().map(|processor| (processor, score(processor))));
    let best = scores.iter().map(|scored| scored.1).max().filter(|&best| best > 0);
    scores.into_iter().filter(|scored| Some(scored.1) == best).map(|scored| scored.0).collect()
}
