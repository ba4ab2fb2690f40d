//! Registers that are written with plain numbers, such as `v4` and `s[0:3]`.

use amdgcn_assembler::{FileId, Location, Program};
use amdgcn_isa::{Register, RegisterFile};
use amdgcn_syntax::{LineTree, Span, TokenKind};

const LETTERS: [(char, RegisterFile); 3] =
    [('v', RegisterFile::Vgpr), ('s', RegisterFile::Sgpr), ('a', RegisterFile::Agpr)];

pub(super) fn parse(text: &str) -> Option<Register> {
    let (letter, file) = LETTERS.into_iter().find(|(letter, _)| text.starts_with(*letter))?;
    let numbers = text.strip_prefix(letter)?;
    let (first, last) = match numbers.strip_prefix('[') {
        Some(rest) => rest.strip_suffix(']').map(|range| range.split_once(':').unwrap_or((range, range)))?,
        None => (numbers, numbers),
    };
    let [first, last] = [first, last].map(|number| number.trim().parse::<u16>().ok());
    Some(Register::new(file, first?, u8::try_from(last?.checked_sub(first?)?).ok()?.checked_add(1)?))
}

/// The registers that are written as numbers on a source line. A suffix such as `.l` is not a part of their place.
pub(super) fn on_line(program: &Program, file: FileId, line: u32) -> Vec<(Location, Register)> {
    let text = program.file(file).document.line(line);
    let (tokens, mut found) = (LineTree::parse(text, program.lex_state(file, line)).tokens, Vec::new());
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Identifier) {
        let (word, rest) = (token.span.text(text), &tokens[index + 1..]);
        let span = match rest.first() {
            Some(next) if next.kind == TokenKind::LeftBracket => rest
                .iter()
                .find(|it| it.kind == TokenKind::RightBracket)
                .map_or(token.span, |end| token.span.to(end.span)),
            _ if word.ends_with(".l") || word.ends_with(".h") => Span { end: token.span.end - 2, ..token.span },
            _ => token.span,
        };
        found.extend(parse(span.text(text)).map(|register| (Location { file, line, span }, register)));
    }
    found
}

/// The register by its distance from the one whose number the symbol `name` has, as in `v[sum+1:sum+2]`.
pub(super) fn by_name(register: Register, name: &str, named: u16) -> String {
    let number = |number: u16| match i32::from(number) - i32::from(named) {
        0 => name.to_owned(),
        distance => format!("{name}{distance:+}"),
    };
    let letter = LETTERS.into_iter().find(|(_, file)| *file == register.file).map_or('v', |(letter, _)| letter);
    match register.count {
        1 => format!("{letter}[{}]", number(register.first)),
        _ => format!("{letter}[{}:{}]", number(register.first), number(register.end() - 1)),
    }
}
