//! One instruction of a listing, with the address and the words that are printed beside it.

use std::ops::Range;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Row {
    pub(crate) code: Range<usize>,
    pub(crate) address: Option<u64>,
    pub(crate) words: Vec<u32>,
}

impl Row {
    /// Reads `// 000000000008: BF8CC07F` and `; bf8cc07f` after an instruction, and a debugger's address before one.
    pub(crate) fn of(line: &str) -> Row {
        if let Some(row) = Row::of_debugger(line) {
            return row;
        }
        let comment = line.find("//").into_iter().chain(line.find(';')).min().unwrap_or(line.len());
        let mut parts = line[comment..].trim_start_matches(['/', ';']).split_whitespace().peekable();
        let hexadecimal = |digits: &str| u64::from_str_radix(digits, 16).ok();
        let address =
            parts.next_if(|part| part.ends_with(':')).and_then(|part| hexadecimal(part.trim_end_matches(':')));
        let words = parts.map_while(|part| Some(hexadecimal(part).filter(|_| part.len() == 8)? as u32));
        if line[..comment].trim().is_empty() {
            Row::default()
        } else {
            Row { code: 0..comment, address, words: words.collect() }
        }
    }

    /// `=> 0x7fd4f100d0e0 <+224>:  s_cbranch_execz 65503  # 0x7fd4f100d060 <kernel+96>`
    pub(super) fn of_debugger(line: &str) -> Option<Row> {
        let rest = line.trim_start().trim_start_matches("=>").trim_start().strip_prefix("0x")?;
        let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_hexdigit())?);
        // A C++ name has `>::` in it, and never `>:` before a space.
        let end = |mark: &str| rest.find(mark).map(|start| start + 2).filter(|_| rest.starts_with(" <"));
        let after = end(">:\t").or(end(">: ")).or(rest.starts_with(':').then_some(1))?;
        let mut code = rest[after..].trim_start();
        // `disassemble /r` puts the bytes first.
        while let Some((_, tail)) =
            code.split_once([' ', '\t']).filter(|(word, _)| u32::from_str_radix(word, 16).is_ok())
        {
            code = tail.trim_start();
        }
        let start = line.len() - code.len();
        let code = code.split('#').next()?.trim_end();
        // The debug agent dumps memory in rows that start alike.
        let is_instruction = u32::from_str_radix(code, 16).is_err() && !code.starts_with("0x");
        let address = u64::from_str_radix(digits, 16).ok();
        is_instruction.then(|| Row { code: start..start + code.len(), address, words: Vec::new() })
    }

    pub(crate) fn code<'a>(&self, line: &'a str) -> &'a str {
        &line[self.code.clone()]
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}
