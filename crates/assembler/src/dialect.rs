//! Tells LLVM's AMDGPU syntax from what else a `.s` file may hold, by the first statements of the file.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::directive::Directive;
use crate::lines::InternedLine;
use crate::statements::{StatementKind, Tables};
use crate::{Dialect, StatementId};

const STATEMENTS_READ: usize = 2000;

const MNEMONIC_PREFIXES: [&str; 10] =
    ["s_", "v_", "ds_", "buffer_", "tbuffer_", "image_", "global_", "flat_", "scratch_", "lds_"];
const CLRX_DIRECTIVES: [&str; 7] = [".amd", ".amdcl2", ".gallium", ".rocm", ".rawcode", ".gpu", ".kernel"];
const FOREIGN_DIRECTIVES: [&str; 12] = [
    ".intel_syntax",
    ".att_syntax",
    ".code16",
    ".code32",
    ".code64",
    ".syntax",
    ".arch",
    ".cpu",
    ".thumb",
    ".option",
    ".machine",
    ".abiversion",
];
const FOREIGN_MNEMONICS: [&str; 24] = [
    "mov", "movl", "movq", "push", "pushq", "ret", "retq", "call", "jmp", "lea", "xor", "add", "addi", "ldr", "str",
    "bl", "blr", "bx", "li", "jal", "lw", "sw", "syscall", "int",
];

pub(crate) fn starts_with_amd_mnemonic(text: &str) -> bool {
    let has_prefix = |prefix: &&str| text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    MNEMONIC_PREFIXES.iter().any(has_prefix)
}

fn is_sp3(word: &str, text: &str) -> bool {
    let rest = text[word.len()..].trim_start();
    match word {
        "shader" => !rest.is_empty() && !rest.contains(','),
        "var" => rest.contains('='),
        "function" => rest.contains('('),
        "asic" | "type" => rest.starts_with('('),
        _ => false,
    }
}

/// For a listing, `lines` are what is left once addresses and bytes are blanked. `is_claimed` means that the user
/// has said that this very file is for an AMD GPU.
pub(crate) fn detect(lines: &[InternedLine], tables: &Tables, path: Option<&Path>, is_claimed: bool) -> Dialect {
    let extension = path.and_then(Path::extension).and_then(|extension| extension.to_str());
    let is_claimed = is_claimed || matches!(extension, Some("amdgcn" | "gcn" | "rdna"));
    let mut macros = FxHashSet::default();
    let mut strange_words = FxHashSet::default();
    let (mut is_amd, mut is_foreign, mut has_include) = (false, false, false);
    let statements = lines.iter().map(|line| line.statement).filter(|&statement| statement != StatementId::EMPTY);
    for mut statement in statements.take(STATEMENTS_READ) {
        while let StatementKind::Label { rest, .. } = tables.kind(statement) {
            statement = rest;
        }
        let text = tables.text(statement);
        match tables.kind(statement) {
            StatementKind::Directive(_, Directive::Macro) => {
                macros.extend(text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).nth(1));
            }
            StatementKind::Directive(_, Directive::Include) => has_include = true,
            StatementKind::Directive(_, Directive::Target | Directive::Block(_)) => is_amd = true,
            StatementKind::Word(name) | StatementKind::Directive(name, Directive::Unknown) => {
                let word = tables.name(name);
                if starts_with_amd_mnemonic(word) {
                    is_amd = true;
                } else if macros.contains(word) || !text.starts_with(word) {
                    continue;
                } else if !has_include && is_sp3(word, text) && (!is_amd || word == "shader") {
                    return if word == "shader" || has_amd_mnemonic(lines, tables) {
                        Dialect::Sp3
                    } else {
                        Dialect::Foreign
                    };
                } else if !has_include && CLRX_DIRECTIVES.contains(&word) && !is_amd {
                    return Dialect::Clrx;
                } else {
                    let word_is = |known: &&str| known.eq_ignore_ascii_case(word);
                    is_foreign |= FOREIGN_DIRECTIVES.iter().chain(&FOREIGN_MNEMONICS).any(word_is);
                    strange_words
                        .extend((!word.contains('_') && !word.starts_with('.') && word != "exp").then_some(name));
                }
            }
            _ => {}
        }
    }
    let is_other_language = matches!(extension, Some("ll" | "mir")) || extension == Some("txt") && !is_amd;
    let looks_foreign = is_foreign || !is_claimed && !has_include && strange_words.len() > 1;
    if is_other_language || !is_amd && looks_foreign { Dialect::Foreign } else { Dialect::Llvm }
}

fn has_amd_mnemonic(lines: &[InternedLine], tables: &Tables) -> bool {
    lines.iter().any(|line| starts_with_amd_mnemonic(tables.text(line.statement)))
}
