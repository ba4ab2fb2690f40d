//! `amdgcn-ls decode`.

use std::io::Write;

use amdgcn_assembler::{Document, FileId};
use amdgcn_syntax::Span;
use serde_json::json;

use super::input::{self, FileArgs};
use super::{Failure, Format, Status, encode, file_name, snippet, targets};

const WORD_BYTES: usize = 4;

pub(super) fn run(args: &FileArgs, out: &mut impl Write) -> Result<Status, Failure> {
    let document = input::read(&args.file)?;
    // Only comments can name the target, and the bytes themselves must not be taken for a hint.
    let comments: Vec<_> = document.lines().map(|line| split_comment(line).1).filter(|text| !text.is_empty()).collect();
    let analysis = input::analyse(&Document::new(&comments.join("\n")), &args.flags.options_for(&args.file)?);
    let target =
        targets::stated(&analysis).ok_or_else(|| Failure::new("bytes name no target: give one with `--target`"))?;

    let mut status = Status::Clean;
    for (line, text) in (0..).zip(document.lines()) {
        let mut complain = |span: Span, message: &str| {
            super::print_to_stderr(&snippet::error_at(message, text, line, file_name(&analysis, FileId::MAIN), span));
            status = Status::Errors;
        };
        let (bytes, spans) = match bytes_of(text) {
            Ok(found) => found,
            Err(span) => {
                complain(span, "expected a byte such as `0xe4`, or a 32-bit word such as `0xbf810000`");
                continue;
            }
        };
        let mut offset = 0;
        while offset < bytes.len() {
            let Some(instruction) = amdgcn_isa::decode(&bytes[offset..], target) else {
                // Where the next instruction starts is not known, so the rest of the line would be a guess.
                let (name, rest) = (target.processor().name(), bytes.len() - offset);
                let note = if rest % WORD_BYTES == 0 { "" } else { ": instructions are made of 4-byte words" };
                complain(
                    spans[offset].to(spans[bytes.len() - 1]),
                    &format!("no instruction of {name} starts here{note}"),
                );
                break;
            };
            let used = &bytes[offset..offset + instruction.bytes().len()];
            match args.format {
                Format::Text => writeln!(out, "{}", instruction.text())?,
                Format::Json => {
                    writeln!(
                        out,
                        "{}",
                        json!({"line": line + 1, "asm": instruction.text(), "bytes": encode::hex(used, "", "")})
                    )?;
                }
            }
            offset += used.len();
        }
    }
    Ok(status)
}

fn split_comment(line: &str) -> (&str, &str) {
    line.split_at(line.find(['#', ';']).into_iter().chain(line.find("//")).min().unwrap_or(line.len()))
}

/// The bytes of a line and where each is written, or where something else is.
fn bytes_of(line: &str) -> Result<(Vec<u8>, Vec<Span>), Span> {
    let (mut bytes, mut spans) = (Vec::new(), Vec::new());
    let is_separator = |character: char| character.is_whitespace() || ",[]".contains(character);
    for word in split_comment(line).0.split(is_separator).filter(|word| !word.is_empty()) {
        let start = word.as_ptr() as usize - line.as_ptr() as usize;
        let span = Span::new(start, start + word.len());
        let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
        let size = match digits.len() {
            1 | 2 => 1,
            8 => WORD_BYTES,
            _ => return Err(span),
        };
        bytes.extend(&u32::from_str_radix(digits, 16).map_err(|_| span)?.to_le_bytes()[..size]);
        spans.resize(bytes.len(), span);
    }
    Ok((bytes, spans))
}
