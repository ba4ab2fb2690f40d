//! Definitions and references, across includes.

use std::ops::Range;

use amdgcn_assembler::{DefinitionKind, Dialect, FileId, Item, ItemKind, Location, Origin};
use amdgcn_syntax::Span;

use super::line::{SourceLine, touches};
use super::macros::declared_parameters;
use super::mentions::{Mention, MentionKind};
use super::{Point, View};

/// What a mention stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Name<'a> {
    Symbol(&'a str),
    /// A label such as `1:`, with the index of its definition.
    NumericLabel(u32),
    Macro(&'a str),
    /// A macro's parameter, with the place of its declaration.
    Parameter(&'a str, Location),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub location: Location,
    pub is_definition: bool,
}

/// The quoted name of an `.include`, and the file that it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub location: Location,
    pub file: FileId,
}

impl<'a> View<'a> {
    /// Where the name at the point is defined. For a symbol that is set many times, it is the assignment that gives the
    /// value here.
    pub fn definition(self, point: Point) -> Option<Location> {
        if let Some(inline) = self.analysis.inline_asm() {
            return self.inline(inline).definition(point);
        } else if let Some(definition) = self.define_definition(point) {
            return Some(definition);
        }
        let line = self.assembly_line(point.line)?;
        if let Some(link) = self.links().into_iter().find(|link| link.location.line == point.line) {
            return Some(Location { file: link.file, line: 0, span: Span::default() });
        }
        let Some((name, mention)) = self.name_at(&line, point.column) else {
            return self.numeric_branch_target(point.line).filter(|_| touches(line.statement(), point.column));
        };
        let assembled = match name {
            Name::Parameter(_, declaration) => Some(declaration),
            _ if mention.is_definition => Some(line.location(mention.span)),
            Name::NumericLabel(definition) => self.definition_location(definition),
            Name::Symbol(text) => self
                .program
                .binding(text, self.lookup_origin(point.line))
                .and_then(|definition| self.definition_location(definition)),
            Name::Macro(text) => {
                let called = self.called_macro(&line).filter(|_| line.operation() == text);
                called.or_else(|| self.macros_named(text).next()).map(|known| self.written_name(known.origin, text))
            }
        };
        assembled.or_else(|| {
            self.occurrences(name).into_iter().find(|found| found.is_definition).map(|found| found.location)
        })
    }

    /// All mentions of the name at the point, in the main file and all that it includes. Its definitions are among
    /// them.
    pub fn references(self, point: Point) -> Vec<Occurrence> {
        if let Some(occurrences) = self.define_references(point) {
            return occurrences;
        }
        let name = self.assembly_line(point.line).and_then(|line| self.name_at(&line, point.column));
        name.map_or_else(|| self.register_occurrences(point, true), |(name, _)| self.occurrences(name))
    }

    /// Where the line's branch lands, if its distance is a number, as a disassembler prints it.
    pub(super) fn numeric_branch_target(self, line: u32) -> Option<Location> {
        let index = self.own_items(line).next().filter(|_| self.runs_once(line))?;
        let branch = self.item(index);
        let instruction = self.program.instruction(branch.instruction()?);
        let distance = instruction.branch_distance()? + instruction.bytes().len() as i64;
        let offset = u32::try_from(i64::from(branch.place.offset) + distance).ok()?;
        let (before, after) = self.program.items().split_at(index as usize);
        let way: &mut dyn Iterator<Item = &Item> =
            if distance < 0 { &mut before.iter().rev() } else { &mut after.iter() };
        // The size of a line that cannot be assembled is unknown, except in a listing, which gives its bytes.
        let is_sized = |item: &&Item| item.kind != ItemKind::Gap || self.program.dialect() == Dialect::Listing;
        let is_reached =
            |item: &&Item| if distance < 0 { item.place.offset <= offset } else { item.place.offset >= offset };
        let target =
            way.filter(|item| item.place.section == branch.place.section).take_while(is_sized).find(is_reached)?;
        let anchor = self.program.anchor(target.origin, self.file).unwrap_or(target.origin);
        (target.place.offset == offset).then(|| self.program.locate(anchor, None))
    }

    pub fn links(self) -> Vec<Link> {
        let includes =
            self.program.includes().iter().filter(|include| self.program.frame(include.origin.frame).file == self.file);
        let links = includes.filter_map(|include| {
            let inside_quotes = Span { start: include.span.start + 1, end: include.span.end.saturating_sub(1) };
            Some(Link { location: self.program.locate(include.origin, Some(inside_quotes)), file: include.file? })
        });
        let mut links: Vec<Link> = links.collect();
        links.sort_by_key(|link| link.location.line);
        links.dedup_by_key(|link| link.location.line);
        links
    }

    pub(super) fn name_at(self, line: &SourceLine<'a>, column: u32) -> Option<(Name<'a>, Mention)> {
        // The backslash belongs to the parameter after it.
        let column = column + u32::from(line.text.as_bytes().get(column as usize) == Some(&b'\\'));
        let mention = self.mentions(line).into_iter().rfind(|mention| touches(mention.span, column))?;
        Some((self.resolve(line, mention)?, mention))
    }

    pub(super) fn resolve(self, line: &SourceLine<'a>, mention: Mention) -> Option<Name<'a>> {
        let text = mention.span.text(line.text);
        let declared_in = |header: SourceLine| {
            let span = declared_parameters(&header).into_iter().find(|span| span.text(header.text) == text)?;
            Some(Name::Parameter(text, header.location(span)))
        };
        match mention.kind {
            MentionKind::Symbol => Some(Name::Symbol(text)),
            MentionKind::Macro => Some(Name::Macro(text)),
            MentionKind::Parameter if mention.is_definition => Some(Name::Parameter(text, line.location(mention.span))),
            // Where nested macros have a parameter of the same name, the outermost one counts, since it is substituted
            // first.
            MentionKind::Parameter => self.headers_around(line.number).filter_map(declared_in).last(),
            MentionKind::Keyword => declared_in(self.line_of(self.called_macro(line)?.origin)),
            MentionKind::NumericLabel if mention.is_definition => {
                let is_here = |&index: &u32| {
                    self.program.definitions()[index as usize]
                        .origin
                        .is_some_and(|origin| self.is_on_line(origin, line.number))
                };
                self.program.definitions_of(text).iter().copied().find(is_here).map(Name::NumericLabel)
            }
            MentionKind::NumericLabel => {
                self.program.binding(text, self.lookup_origin(line.number)).map(Name::NumericLabel)
            }
        }
    }

    pub(super) fn occurrences(self, name: Name<'a>) -> Vec<Occurrence> {
        self.views().flat_map(|view| view.occurrences_in(name, 0..view.document().line_count())).collect()
    }

    pub(super) fn occurrences_in(self, name: Name<'a>, lines: Range<u32>) -> Vec<Occurrence> {
        let (text, body) = match name {
            Name::Symbol(text) | Name::Macro(text) => (text, 0..0),
            Name::NumericLabel(definition) => {
                (self.program.name(self.program.definitions()[definition as usize].name), 0..0)
            }
            Name::Parameter(text, declaration) if declaration.file == self.file => {
                (text, self.body_of(declaration.line))
            }
            Name::Parameter(text, _) => (text, 0..0),
        };
        let finder = memchr::memmem::Finder::new(text);
        let mut occurrences = Vec::new();
        for number in lines.filter(|&number| finder.find(self.document().line(number).as_bytes()).is_some()) {
            let line = self.line(number);
            for mention in self.mentions(&line) {
                let written = mention.span.text(line.text);
                let is_same = match mention.kind {
                    MentionKind::NumericLabel => {
                        matches!(name, Name::NumericLabel(_)) && self.resolve(&line, mention) == Some(name)
                    }
                    MentionKind::Parameter if !mention.is_definition => written == text && body.contains(&number),
                    _ => written == text && self.resolve(&line, mention) == Some(name),
                };
                occurrences.extend(is_same.then_some(Occurrence {
                    location: line.location(mention.span),
                    is_definition: mention.is_definition,
                }));
            }
        }
        occurrences
    }

    /// `None` for a name that no line defines, such as a predefined symbol.
    pub(super) fn definition_location(self, index: u32) -> Option<Location> {
        let definition = &self.program.definitions()[index as usize];
        let origin = definition.origin.filter(|_| definition.kind != DefinitionKind::Predefined)?;
        Some(self.written_name(origin, self.program.name(definition.name)))
    }

    /// Where the name that a statement defines is written: in its own line, or as an argument of a call that leads
    /// there. If a macro builds the name from parts, this gives the whole statement.
    pub(super) fn written_name(self, origin: Origin, name: &str) -> Location {
        let written = self.program.chain(origin).find_map(|link| {
            let view =
                Some(self.in_file(self.program.frame(link.frame).file)).filter(|view| !view.is_overlong(link.line))?;
            let line = view.line(link.line);
            let mentions = view.mentions(&line);
            let mention = mentions
                .iter()
                .filter(|mention| mention.kind != MentionKind::Parameter)
                .find(|mention| mention.span.text(line.text) == name)?;
            Some(line.location(mention.span))
        });
        written.unwrap_or_else(|| self.program.locate(origin, None))
    }
}
