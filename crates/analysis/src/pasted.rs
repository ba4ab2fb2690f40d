//! Characters that come along when code is copied from a PDF or a web page. They look like ASCII, or like nothing, so
//! the assembler's own message about them is a riddle.

use amdgcn_assembler::finding::{Change, Finding, Remedy};
use amdgcn_assembler::{Program, Severity, tokens_of};
use amdgcn_syntax::{Span, TokenKind};

/// What the character is called, and the ASCII that it stands for.
fn look_alike(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '\u{a0}' | '\u{202f}' => ("a no-break space", " "),
        '\u{2000}'..='\u{200a}' | '\u{205f}' | '\u{3000}' => ("a typographic space", " "),
        '\u{200b}' | '\u{2060}' | '\u{feff}' => ("a zero-width space", ""),
        '\u{ad}' | '\u{200c}'..='\u{200f}' => ("an invisible character", ""),
        '“' | '”' | '„' => ("a smart quote", "\""),
        '‘' | '’' => ("a smart quote", "'"),
        '\u{2010}'..='\u{2014}' | '−' => ("a typographic dash", "-"),
        'ﬀ' => ("a ligature", "ff"),
        'ﬁ' => ("a ligature", "fi"),
        'ﬂ' => ("a ligature", "fl"),
        'ﬃ' => ("a ligature", "ffi"),
        'ﬄ' => ("a ligature", "ffl"),
        'ﬅ' | 'ﬆ' => ("a ligature", "st"),
        '，' => ("a full-width comma", ","),
        '：' => ("a full-width colon", ":"),
        '；' => ("a full-width semicolon", ";"),
        _ => return None,
    })
}

/// The error in other words, if its statement has such a character outside strings and comments.
pub(crate) fn reworded(program: &Program, error: &Finding) -> Option<Finding> {
    let (origin, text) = (error.site.origin, program.text(error.site.origin));
    if error.code.severity != Severity::Error || text.is_ascii() {
        return None;
    }
    let code = tokens_of(text).into_iter().filter(|token| token.kind != TokenKind::String).map(|token| token.span);
    let characters =
        code.flat_map(|span| span.text(text).char_indices().map(move |(at, it)| (span.start as usize + at, it)));
    let found = characters.filter_map(|(start, character)| {
        Some((origin.at(Span::new(start, start + character.len_utf8())), character, look_alike(character)?))
    });
    let found: Vec<_> = found.collect();
    let &(site, character, (name, ascii)) = found.first()?;
    let cure = match ascii {
        "" => "remove it".to_owned(),
        " " => "use a plain space".to_owned(),
        _ => format!("use `{ascii}`"),
    };
    let message = format!("this is {name} (U+{:04X}), which the assembler does not take; {cure}", u32::from(character));
    let changes = found.iter().map(|&(site, _, (_, ascii))| Change::Replace(site, ascii.to_owned())).collect();
    let remedy = Remedy { title: "Change the line's pasted characters to ASCII".into(), preferred: true, changes };
    Some(Finding { remedies: vec![remedy], ..Finding::new(error.code, site, message) })
}
