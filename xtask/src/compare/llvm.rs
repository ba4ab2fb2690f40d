//! Runs llvm-mc on batches, and finds each line's answer in its output.

use amdgcn_isa::{Feature, Target};
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::io::Write;
use std::process::Command;

const BATCH: usize = 2000;
/// `s_nop` on every target, with an operand that sets it apart.
const SEPARATOR: ([u8; 4], &str) = ([0x5c, 0x7a, 0x80, 0xbf], "s_nop 0x7a5c");

/// The bytes of a line, or the message that refuses it.
pub(crate) type Assembled = Result<Vec<u8>, String>;

pub(crate) fn attributes(target: &Target) -> String {
    let true16 = match (target.has(Feature::True16), target.uses_true16()) {
        (false, _) => "",
        (true, true) => ",+real-true16",
        (true, false) => ",-real-true16",
    };
    format!("+wavefrontsize{}{true16}", target.wave_size())
}

/// Standard output and standard error; `None` if llvm-mc crashed or hung.
fn run(target: &Target, action: &str, input: &str) -> Result<Option<(String, String)>> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(input.as_bytes())?;
    let output = Command::new("timeout")
        .args(["60", "llvm-mc-22", "-triple=amdgcn-amd-amdhsa", action])
        .args([format!("-mcpu={}", target.processor()), format!("-mattr={}", attributes(target))])
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .env("LLVM_DISABLE_CRASH_REPORT", "1")
        .stdin(file.reopen()?)
        .output()
        .context("cannot run `timeout`")?;
    ensure!(output.status.code() != Some(127), "llvm-mc-22 is not installed: it is in Debian's llvm-22");
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok((matches!(output.status.code(), Some(0 | 1)) && !stderr.contains("LLVM ERROR")).then_some((stdout, stderr)))
}

/// Halves a batch that crashes llvm-mc, until the input at fault stands alone and gets `None`.
fn surviving<Input, Answer>(
    inputs: &[Input],
    ask: &impl Fn(&[Input]) -> Result<Option<Vec<Answer>>>,
) -> Result<Vec<Option<Answer>>> {
    if inputs.len() <= BATCH
        && let Some(answers) = ask(inputs)?
    {
        return Ok(answers.into_iter().map(Some).collect());
    }
    if inputs.len() <= 1 {
        return Ok(inputs.iter().map(|_| None).collect());
    }
    let (first, second) = inputs.split_at(inputs.len() / 2);
    Ok(surviving(first, ask)?.into_iter().chain(surviving(second, ask)?).collect())
}

pub(crate) fn assemble(target: &Target, lines: &[&str]) -> Result<Vec<Option<Assembled>>> {
    // The blank lines stop llvm-mc from reading on into the next case after an error.
    const LINES_PER_CASE: usize = 4;
    surviving(lines, &|lines| {
        let input =
            String::from_iter(lines.iter().enumerate().map(|(index, line)| format!("case{index}:\n{line}\n\n\n")));
        let Some((stdout, stderr)) = run(target, "-show-encoding", &input)? else { return Ok(None) };
        let mut answers: HashMap<usize, Assembled> = HashMap::new();
        for case in format!("\n{stdout}").split("\ncase").skip(1) {
            let index = case.split_once(':').and_then(|(index, _)| index.parse().ok());
            answers.extend(index.zip(encoding(case).map(Ok)));
        }
        for message in stderr.lines().rev().filter_map(|line| line.strip_prefix("<stdin>:")) {
            let line: Option<usize> = message.split(':').next().and_then(|line| line.parse().ok());
            let error = message.split_once(": error: ").map(|(_, error)| Err(error.to_owned()));
            answers.extend(line.map(|line| (line - 1) / LINES_PER_CASE).zip(error));
        }
        Ok((0..lines.len()).map(|index| answers.remove(&index)).collect())
    })
}

/// A byte that a fixup fills is printed as a letter, and counts as zero.
fn encoding(output: &str) -> Option<Vec<u8>> {
    let list = output.split_once("encoding: [")?.1.split_once(']')?.0;
    let byte = |text: &str| text.strip_prefix("0x").and_then(|digits| u8::from_str_radix(digits, 16).ok());
    Some(list.split(',').map(|text| byte(text).unwrap_or(0)).collect())
}

/// The text of the first instruction in each input, or `Some(None)` where there is none.
pub(super) fn disassemble(target: &Target, inputs: &[Vec<u8>]) -> Result<Vec<Option<Option<String>>>> {
    // In brackets, llvm-mc drops the rest of the bytes once it fails.
    let block =
        |bytes: &[u8]| format!("[{}]\n", Vec::from_iter(bytes.iter().map(|byte| format!("{byte:#x}"))).join(","));
    surviving(inputs, &|inputs| {
        let input = String::from_iter(inputs.iter().map(|bytes| block(&SEPARATOR.0) + &block(bytes)));
        let Some((stdout, _)) = run(target, "-disassemble", &input)? else { return Ok(None) };
        let first_instruction = |output: &str| {
            let mut lines = output.lines().map(|line| line.split(';').next().unwrap_or(line).trim());
            lines.find(|line| !line.is_empty()).map(|line| Vec::from_iter(line.split_whitespace()).join(" "))
        };
        let texts = Vec::from_iter(stdout.split(SEPARATOR.1).skip(1).map(first_instruction));
        Ok((texts.len() == inputs.len()).then_some(texts))
    })
}
