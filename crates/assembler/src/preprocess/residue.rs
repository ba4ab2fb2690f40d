//! What the preprocessor leaves for the pass, as statements that no file can spell: in a file, `#` starts a comment.

use amdgcn_syntax::c::Undecided;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Residue<'a> {
    Condition(Undecided),
    /// The name may be a macro from here on.
    MayDefine(&'a str),
    /// A header's name as it is written, and its reading. One that is missing, or is not read again, has none.
    Include {
        name: &'a str,
        file: Option<u32>,
        reading: Option<usize>,
    },
    /// A line that could not be expanded.
    Failed,
}

const CONDITIONS: [(Undecided, &str); 4] =
    [(Undecided::If, "if"), (Undecided::ElseIf, "elif"), (Undecided::Else, "else"), (Undecided::EndIf, "endif")];

impl<'a> Residue<'a> {
    /// An include's text ends with the header's name.
    pub(crate) fn text(self) -> String {
        let number = |number: Option<usize>| number.map_or("-".into(), |number| number.to_string());
        match self {
            Residue::Condition(directive) => {
                format!("#?{}", CONDITIONS.iter().find(|known| known.0 == directive).map_or("", |known| known.1))
            }
            Residue::MayDefine(name) => format!("#?define {name}"),
            Residue::Include { name, file, reading } => {
                format!("#?include {} {} {name}", number(file.map(|file| file as usize)), number(reading))
            }
            Residue::Failed => "#?failed".into(),
        }
    }

    pub(crate) fn parse(text: &'a str) -> Option<Residue<'a>> {
        let mut words = text.strip_prefix("#?")?.splitn(4, ' ');
        Some(match words.next()? {
            "define" => Residue::MayDefine(words.next()?),
            "include" => Residue::Include {
                file: words.next()?.parse().ok(),
                reading: words.next()?.parse().ok(),
                name: words.next()?,
            },
            "failed" => Residue::Failed,
            keyword => Residue::Condition(CONDITIONS.iter().find(|known| known.1 == keyword)?.0),
        })
    }
}
