//! The macros of the C preprocessor: hover, definition, references, completion and colours.

use std::collections::BTreeMap;

use amdgcn_assembler::Location;
use amdgcn_assembler::preprocess::DefineMention;
use amdgcn_syntax::Span;
use amdgcn_syntax::c::{CTokenKind, Language, Lexer, LineIndex, SourceId};

use crate::{Candidate, CandidateKind, Hover, Occurrence, Page, Point, View};

impl<'a> View<'a> {
    /// The name under the cursor, and a mention of the macro that it means there.
    fn define_at(self, point: Point) -> Option<(Location, &'a DefineMention)> {
        let mentions = &self.program.preprocessed().filter(|result| result.has_read(self.file))?.mentions;
        let line = self.document().line(point.line);
        let (before, after) = line.split_at_checked(point.column as usize)?;
        let is_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let span =
            Span::new(before.trim_end_matches(is_name).len(), line.len() - after.trim_start_matches(is_name).len());
        let location = Location { file: self.file, line: point.line, span };
        // In a preprocessor directive such as `#ifdef`, a name means the macro although it is not expanded. On any
        // other line, a name that was not expanded does not mean the macro.
        let is_continued = |line: &u32| self.document().line(line - 1).trim_end().ends_with('\\');
        let first_line = (1..=point.line).rev().find(|line| !is_continued(line)).unwrap_or(0);
        let is_in_directive = self.document().line(first_line).trim_start().starts_with('#');
        let mut namesakes = mentions.iter().filter(|mention| mention.define.name == span.text(line));
        let is_above =
            |mention: &&DefineMention| mention.location.file == self.file && mention.location.line < point.line;
        let nearest = namesakes.clone().rfind(is_above).or(namesakes.clone().next()).filter(|_| is_in_directive);
        Some((location, namesakes.find(|mention| mention.location == location).or(nearest)?))
    }

    /// Where the line uses or defines a macro.
    pub(crate) fn define_spans(self, line: u32) -> impl Iterator<Item = Span> {
        self.program
            .preprocessed()
            .into_iter()
            .flat_map(move |result| result.mentions_on(self.file, line))
            .map(|mention| mention.location.span)
    }

    pub(crate) fn define_candidates(self) -> Vec<Candidate> {
        let mentions = self
            .program
            .preprocessed()
            .filter(|result| result.has_read(self.file))
            .into_iter()
            .flat_map(|result| &result.mentions);
        let defines: BTreeMap<&str, &str> =
            mentions.map(|mention| (&*mention.define.name, &*mention.define.text)).collect();
        let candidate = |(name, text): (&str, &str)| {
            let mut page = Page::default();
            page.source(&format!("#define {text}"));
            Candidate {
                label: name.into(),
                kind: CandidateKind::Macro,
                text: None,
                snippet: None,
                detail: String::new(),
                page,
            }
        };
        defines.into_iter().map(candidate).collect()
    }

    pub(crate) fn define_hover(self, point: Point) -> Option<Hover> {
        let (location, mention) = self.define_at(point)?;
        let mut page = Page::default();
        page.source(&format!("#define {}", mention.define.text));
        page.prose(match mention.definition {
            Some(definition) => format!("Defined on {}.", self.describe_line(definition.file, definition.line)),
            None => "Defined by the compiler or the build.".into(),
        });
        let expansion = self.program.preprocessed()?.rewritten(self.file, point.line);
        if let Some(expansion) = expansion.filter(|expansion| !expansion.text.starts_with('#')) {
            page.prose("This line expands to:");
            page.source(&expansion.text);
        }
        Some(Hover { location, page })
    }

    pub(crate) fn define_definition(self, point: Point) -> Option<Location> {
        self.define_at(point)?.1.definition
    }

    /// All mentions of a preprocessor macro, including those in other macros' bodies and in branches that are not
    /// taken.
    pub(crate) fn define_references(self, point: Point) -> Option<Vec<Occurrence>> {
        let name = &self.define_at(point)?.1.define.name;
        let mut occurrences = Vec::new();
        for view in
            self.views().filter(|view| self.program.preprocessed().is_some_and(|result| result.has_read(view.file)))
        {
            let text = view.document().joined();
            let (index, mut lexer, mut tokens) =
                (LineIndex::new(&text), Lexer::new(SourceId::MAIN, Language::Assembly), Vec::new());
            while lexer.line(&text, &mut tokens).is_some() {
                let is_define = tokens.iter().take(2).map(|token| token.span.text(&text)).eq(["#", "define"]);
                for (position, token) in tokens.drain(..).enumerate() {
                    if token.kind == CTokenKind::Identifier && token.span.text(&text) == name {
                        let (line, span) = index.place(token.span);
                        let location = Location { file: view.file, line, span };
                        occurrences.push(Occurrence { location, is_definition: is_define && position == 2 });
                    }
                }
            }
        }
        Some(occurrences)
    }
}
