//! Text for a reader, which can be shown as Markdown or as plain text.

use amdgcn_assembler::CompiledFrom;

/// The name under which the editors know the language, so that they colour a code block.
const LANGUAGE: &str = "amdgcn";
/// Users' text is cut to this many characters a line.
const LONGEST_LINE: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    /// Our own words, with code spans. Users' text gets here only through [`code`].
    Prose(String),
    /// A line of a file, after our own words. The address is percent-encoded.
    Link {
        lead: &'static str,
        place: String,
        address: String,
    },
    Fenced {
        language: &'static str,
        text: String,
    },
}

impl Page {
    /// A page of our own words, in which only code spans are marked up.
    pub fn of(prose: impl Into<String>) -> Page {
        let mut page = Page::default();
        page.prose(prose);
        page
    }

    pub(super) fn prose(&mut self, prose: impl Into<String>) {
        self.parts.extend(Some(prose.into()).filter(|prose| !prose.is_empty()).map(Part::Prose));
    }

    /// Users' own lines. A code block keeps them apart and needs no escapes, which Neovim would show as backslashes.
    pub(super) fn quote(&mut self, text: &str) {
        let lines = text.lines().map(|line| shortened(line).replace(char::is_control, " "));
        self.parts.push(Part::Fenced { language: "text", text: lines.collect::<Vec<_>>().join("\n") });
    }

    pub(super) fn source(&mut self, line: &str) {
        self.parts.push(Part::Fenced { language: LANGUAGE, text: shortened(line) });
    }

    /// Lines of assembly, in columns.
    pub(super) fn listing<const N: usize>(&mut self, rows: &[[String; N]]) {
        self.columns(LANGUAGE, rows);
    }

    /// Aligned with spaces, since only some editors draw Markdown's tables.
    pub(super) fn table<const N: usize>(&mut self, rows: &[[String; N]]) {
        self.columns("text", rows);
    }

    fn columns<const N: usize>(&mut self, language: &'static str, rows: &[[String; N]]) {
        let rows: Vec<[String; N]> = rows.iter().map(|row| row.each_ref().map(|cell| shortened(cell))).collect();
        let widths: [usize; N] =
            std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
        let line = |row: &[String; N]| {
            let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
            cells.trim_end().to_owned()
        };
        if !rows.is_empty() {
            self.parts.push(Part::Fenced { language, text: rows.iter().map(line).collect::<Vec<_>>().join("\n") });
        }
    }

    pub fn append(&mut self, other: Page) {
        self.parts.extend(other.parts);
    }

    /// Says near the top where compiler output came from. `uri` is that of the source file.
    pub fn link_to_source(&mut self, source: &CompiledFrom, uri: &str) {
        let place = format!("{}:{}", source.path.file_name().unwrap_or_default().display(), source.line);
        let link = Part::Link { lead: "Compiled from", place, address: format!("{uri}#L{}", source.line) };
        self.parts.insert(self.parts.len().min(1), link);
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn markdown(&self) -> String {
        self.render(|part| match part {
            Part::Prose(prose) => prose.clone(),
            Part::Link { lead, place, address } => format!("{lead} [{}]({address}).", code(place)),
            Part::Fenced { language, text } => {
                let fence = fence_for(text, 3);
                format!("{fence}{language}\n{text}\n{fence}")
            }
        })
    }

    pub fn plain_text(&self) -> String {
        self.render(|part| match part {
            Part::Prose(prose) => prose.replace('`', ""),
            Part::Link { lead, place, .. } => format!("{lead} {place}."),
            Part::Fenced { text, .. } => text.clone(),
        })
    }

    fn render(&self, part: impl Fn(&Part) -> String) -> String {
        self.parts.iter().map(part).collect::<Vec<_>>().join("\n\n")
    }
}

/// Any text as a code span.
pub fn code(text: &str) -> String {
    let text = shortened(text).replace(char::is_control, " ");
    let fence = fence_for(&text, 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

fn fence_for(text: &str, shortest: usize) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest_run + 1))
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(LONGEST_LINE).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_cannot_leave_its_place() {
        let mut page = Page::of(code("a`b"));
        page.quote("[x](y) <b>\n```");
        page.source("``` z");
        assert_eq!(page.markdown(), "`` a`b ``\n\n````text\n[x](y) <b>\n```\n````\n\n````amdgcn\n``` z\n````");
    }
}
