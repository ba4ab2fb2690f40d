//! LLVM 24, as the `triton` package on PyPI holds it.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSymbol};

const LIBRARY: &str = "triton/backends/amd/lib/libtriton_amd_codegen.so";
/// The blank lines stop LLVM from reading on into the next case after an error.
const LINES_PER_CASE: usize = 4;

pub(super) struct Triton(PathBuf);

impl Triton {
    pub(super) fn in_folder(folder: Option<&Path>) -> Result<Triton> {
        Ok(Triton(crate::triton_package::installed(folder)?.join(LIBRARY)))
    }

    /// In a process of its own, since this build of LLVM has assertions and aborts on some input.
    fn call(&self, action: &str, processor: &str, features: &str, input: &[u8]) -> Result<Output> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(input)?;
        let mut python = Command::new("timeout");
        python
            .args(["300", "python3", "-c", include_str!("triton.py")])
            .arg(&self.0)
            .args([action, processor, features]);
        python.stdin(file.reopen()?).output().context("cannot run `timeout`")
    }

    fn must(&self, action: &str, processor: &str, input: &[u8]) -> Result<Vec<u8>> {
        let output = self.call(action, processor, "", input)?;
        ensure!(output.status.success(), "LLVM 24 does not {action}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(output.stdout)
    }

    pub(super) fn compile(&self, processor: &str, module: &[u8]) -> Result<String> {
        Ok(String::from_utf8(self.must("compile", processor, module)?)?)
    }

    pub(super) fn assemble(&self, processor: &str, source: &str) -> Result<Vec<u8>> {
        self.must("assemble", processor, source.as_bytes())
    }

    /// The lines that it takes, with their bytes.
    pub(super) fn accepted<'a>(
        &self,
        processor: &str,
        features: &str,
        lines: &[&'a str],
    ) -> Result<Vec<(&'a str, Vec<u8>)>> {
        let cases = lines.iter().enumerate().map(|(index, line)| format!("case{index}:\n{line}\n\n\n"));
        let output = self.call("assemble", processor, features, String::from_iter(cases).as_bytes())?;
        if output.status.success() {
            return Ok(lines.iter().copied().zip(cases_in(&output.stdout, lines.len())?).collect());
        }
        // There is no object file while any line is refused.
        let messages = String::from_utf8_lossy(&output.stderr);
        ensure!(!messages.contains("Traceback"), "{messages}");
        let errors = messages.lines().filter(|message| message.contains(": error: "));
        let numbers = errors.filter_map(|message| message.split(':').nth(1)?.parse::<usize>().ok()?.checked_sub(1));
        let refused: HashSet<usize> = numbers.map(|line| line / LINES_PER_CASE).collect();
        let rest =
            Vec::from_iter(lines.iter().enumerate().filter(|(index, _)| !refused.contains(index)).map(|case| *case.1));
        match rest[..] {
            _ if rest.len() < lines.len() && output.status.code() == Some(1) => {
                self.accepted(processor, features, &rest)
            }
            [] | [_] => Ok(Vec::new()),
            _ => {
                let (first, second) = rest.split_at(rest.len() / 2);
                Ok([self.accepted(processor, features, first)?, self.accepted(processor, features, second)?].concat())
            }
        }
    }
}

pub(super) fn text_section(object: &[u8]) -> Result<Vec<u8>> {
    let file = ElfFile64::<Endianness>::parse(object)?;
    Ok(file.section_by_name(".text").context("no `.text`")?.data()?.to_vec())
}

fn cases_in(object: &[u8], count: usize) -> Result<Vec<Vec<u8>>> {
    let (file, text) = (ElfFile64::<Endianness>::parse(object)?, text_section(object)?);
    let labels = file.symbols().filter_map(|symbol| Some((symbol.name().ok()?, symbol.address() as usize)));
    let starts: HashMap<&str, usize> = labels.collect();
    let start = |index: usize| starts.get(&*format!("case{index}")).copied().unwrap_or(text.len());
    Ok((0..count).map(|index| text[start(index)..start(index + 1)].to_vec()).collect())
}
