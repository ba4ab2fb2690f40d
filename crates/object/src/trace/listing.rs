//! Writes a trace's instructions as source, for a user who has no other.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::{Trace, TracedInstruction};
use crate::names::{printable, spelt};

/// No instruction is longer, so rows that lie further apart have code between them that the trace leaves out.
const LONGEST_INSTRUCTION: u64 = 20;
/// Where the branches lead whose targets the trace leaves out.
const UNTRACED_LABEL: &str = ".Lnot_in_the_trace";

impl Trace {
    /// Branches get labels in the place of their offsets, since the trace may lack the code that they jump over.
    pub fn listing(&self) -> String {
        let place = |row: &TracedInstruction, address: u64| (row.code_object, address);
        let starts = FxHashSet::from_iter(self.instructions.iter().filter_map(|row| Some(place(row, row.address?))));
        let targets = self.instructions.iter().filter_map(|row| Some(place(row, branch(row)?.1)));
        let targets = FxHashSet::from_iter(targets);
        let label = |place: (u64, u64)| match starts.contains(&place) {
            true => format!(".L{}_{:x}", place.0, place.1),
            false => UNTRACED_LABEL.to_owned(),
        };

        let mut lines = vec![".text".to_owned()];
        let mut names = FxHashSet::default();
        for (index, function) in self.functions.iter().enumerate() {
            let name = function.symbol.as_ref().map(|symbol| printable(symbol.as_bytes()));
            let name = name.filter(|name| !name.starts_with('.') && names.insert(name.clone()));
            let name = spelt(&name.unwrap_or_else(|| format!("traced_{index}")));
            lines.extend([".p2align 8".to_owned(), format!(".type {name},@function"), format!("{name}:")]);
            let mut previous = None;
            for row in &self.instructions[function.instructions.clone()] {
                if previous.zip(row.address).is_some_and(|(from, to)| u64::abs_diff(from, to) > LONGEST_INSTRUCTION) {
                    lines.push("    ; The trace leaves out code here that no traced wave ran.".to_owned());
                }
                previous = row.address;
                lines.extend(row.labels.iter().map(|label| format!("{}:", spelt(&printable(label.as_bytes())))));
                let own = row.address.map(|address| place(row, address)).filter(|own| targets.contains(own));
                lines.extend(own.map(|own| format!("{}:", label(own))));
                let code = match branch(row) {
                    Some((mnemonic, target)) => format!("{mnemonic} {}", label(place(row, target))),
                    None => row.text.clone(),
                };
                lines.push(statement(&code, row));
            }
        }
        lines.extend(targets.iter().any(|target| !starts.contains(target)).then(|| format!("{UNTRACED_LABEL}:")));
        lines.join("\n") + "\n"
    }
}

/// A branch's mnemonic, and the address that it leads to.
fn branch(row: &TracedInstruction) -> Option<(&str, u64)> {
    let (mnemonic, offset) = row.text.split_once(' ')?;
    let words = offset.parse::<i32>().ok().filter(|_| mnemonic == "s_branch" || mnemonic.starts_with("s_cbranch_"))?;
    Some((mnemonic, row.address?.checked_add_signed(4 + 4 * i64::from(words as i16))?))
}

/// Whatever the file holds, the line is one instruction, or else a comment.
fn statement(code: &str, row: &TracedInstruction) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.".contains(letter);
    let is_in_operand = |letter: char| is_plain(letter) || " \t,:[]()|+-@&$".contains(letter);
    let (mnemonic, operands) = code.split_once([' ', '\t']).unwrap_or((code, ""));
    let is_instruction = mnemonic.starts_with(char::is_alphabetic)
        && mnemonic.chars().all(is_plain)
        && operands.chars().all(is_in_operand)
        && !operands.trim_start().starts_with(':');
    if !is_instruction {
        return "    ; The trace has no instruction here that could be read.".to_owned();
    }
    let mut line = format!("    {code}");
    // Of a chain of inlined calls, the innermost comes first.
    let file_and_line = row.source.split(" -> ").next().and_then(|path| path.rsplit(['/', '\\']).next());
    if let Some((file, number)) = file_and_line.and_then(|place| place.rsplit_once(':'))
        && let Ok(number) = number.trim().parse::<u32>()
    {
        let padding = 60_usize.saturating_sub(line.len());
        let _ = write!(line, "{:padding$} ; {}:{number}", "", file.replace(|letter| !is_plain(letter), "_"));
    }
    line
}
