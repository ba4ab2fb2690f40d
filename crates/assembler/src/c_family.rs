//! Tells C, C++, HIP and OpenCL files, in which only the asm statements are assembly.

use std::path::Path;

use amdgcn_syntax::c::{CTokenKind, Language, Lexer, SourceId};

use crate::{BuildOptions, Document};

pub const C_EXTENSIONS: [&str; 13] =
    ["hip", "cu", "cuh", "cl", "c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx", "inl"];
/// These start a line of assembly, and followed by a space no line of C.
const TELLING_DIRECTIVES: [&str; 8] = [".macro", ".set", ".equ", ".if", ".ifdef", ".ifndef", ".rept", ".include"];

/// A `.h` file may also be the header of a `.S` file, with assembly in it.
pub fn is_c_family(document: &Document, options: &BuildOptions) -> bool {
    let extension = options.path.as_deref().and_then(Path::extension).unwrap_or_default();
    let is_c = options.is_opened_as_c || C_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
    is_c && !(extension == "h" && holds_assembly(document))
}

fn holds_assembly(document: &Document) -> bool {
    let starts_assembly = |word: &str| {
        TELLING_DIRECTIVES.contains(&word) || word.contains('_') && !amdgcn_isa::processors_with(word).is_empty()
    };
    if !document.lines().filter_map(|line| line.split_whitespace().next()).any(starts_assembly) {
        return false;
    }
    // The line may be in a comment or a string, or among a macro's arguments.
    let (text, mut lexer, mut tokens) = (document.joined(), Lexer::new(SourceId::MAIN, Language::Cpp), Vec::new());
    let mut depth = 0;
    while lexer.line(&text, &mut tokens).is_some() {
        let first_word = tokens.first().and_then(|first| text[first.span.start as usize..].split_whitespace().next());
        let is_c = tokens.get(1).is_some_and(|second| matches!(second.span.text(&text), "(" | "=" | ","));
        if depth == 0 && !is_c && first_word.is_some_and(starts_assembly) {
            return true;
        }
        for token in tokens.drain(..).filter(|token| token.kind == CTokenKind::Punctuator) {
            depth += i32::from(matches!(token.span.text(&text), "(" | "{"))
                - i32::from(matches!(token.span.text(&text), ")" | "}"));
        }
    }
    false
}
