//! Diagnostics and queries in the asm statements of a C or C++ file. A query is put to the statement's own little file of
//! assembly, and its answer is carried back into the strings.

use std::ops::Range;

use amdgcn_analysis::inline::{InlineAsm, OperandKind, STAND_IN_PREFIX, Spot, Statement};
use amdgcn_analysis::{Analysis, InlineReport};
use amdgcn_assembler::{FileId, Location};
use amdgcn_isa::RegisterFile;
use amdgcn_isa::semantics::class;
use amdgcn_syntax::Span;
use amdgcn_syntax::c::asm::{Asm, HOLE, PieceKind};
use rustc_hash::FxHashSet;

use crate::hover::mnemonic_page;
use crate::page::code;
use crate::signature::instruction::{SignatureHelp, signature_help};
use crate::{Candidate, CandidateKind, Colour, Completions, Hover, Page, Point, View};

/// A candidate is described for the targets of this many statements, since the request does not say whose it is.
const MOST_ASKED: usize = 4;

/// The statements of a file, with the analysis of the file itself.
#[derive(Clone, Copy)]
pub(crate) struct InlineView<'a> {
    host: &'a Analysis,
    inline: &'a InlineAsm,
}

/// A cursor in a statement's template.
struct Cursor<'a> {
    statement: &'a Statement,
    offset: u32,
    /// The analysis of the asm statement by itself.
    analysis: Analysis,
    point: Point,
}

impl Cursor<'_> {
    fn view(&self) -> View<'_> {
        View::new(&self.analysis, FileId::MAIN)
    }

    /// The operand that is named here, and where.
    fn operand(&self) -> Option<(usize, Span)> {
        self.statement.source.asm.pieces().into_iter().find_map(|piece| match piece.kind {
            PieceKind::Operand { index, .. } if piece.span.range().contains(&(self.offset as usize)) => {
                Some((index, piece.span))
            }
            _ => None,
        })
    }
}

impl<'a> View<'a> {
    pub(crate) fn inline(self, inline: &'a InlineAsm) -> InlineView<'a> {
        InlineView { host: self.analysis, inline }
    }
}

impl<'a> InlineView<'a> {
    fn places(self) -> InlineReport<'a> {
        InlineReport { host: self.host, inline: self.inline }
    }

    fn cursor(self, point: Point) -> Option<Cursor<'a>> {
        let in_file = self.inline.lines.offset(point.line, point.column)?;
        self.inline.statements.iter().find_map(|statement| {
            let offset = statement.source.map.offset_of(in_file)?;
            let template = &statement.source.asm.template;
            // The name of an unknown macro is C++.
            let is_hole = |offset: u32| template.get(offset as usize..).is_some_and(|rest| rest.starts_with(HOLE));
            let is_in_string = statement.source.map.verbatim_source_of(Span { start: offset, end: offset })
                == Some(Span { start: in_file, end: in_file });
            if !is_in_string && (is_hole(offset) || is_hole(offset.wrapping_sub(1))) {
                return None;
            }
            let (line, column) = statement.rendering().position(offset)?;
            Some(Cursor {
                statement,
                offset,
                analysis: Analysis::of(statement.rendering().assemble()),
                point: Point { line, column },
            })
        })
    }

    /// From a statement's own file into the strings.
    fn carried_back(self, statement: &Statement, location: Location) -> Option<Location> {
        Some(self.places().locate(statement, Spot::Template(statement.rendering().template_span(location)?)))
    }

    pub(crate) fn hover(self, point: Point) -> Option<Hover> {
        let cursor = self.cursor(point)?;
        let (view, statement) = (cursor.view(), cursor.statement);
        let line = view.line(cursor.point.line);
        let run = view.run(&line);
        if let Some((operand, span)) = cursor.operand() {
            let mut page = Page::of(operand_sentence(&statement.source.asm, operand));
            let column = cursor.point.column.saturating_sub(line.statement().start);
            let signature = run.and_then(|run| {
                let mut scope = view.program.scope(view.lookup_origin(line.number));
                signature_help(
                    run.text,
                    &amdgcn_assembler::tokens_of(run.text),
                    column + 1,
                    view.program.target(),
                    &mut scope,
                )
            });
            let parameter = signature
                .as_ref()
                .and_then(|help| help.signatures.get(help.active_signature)?.parameters.get(help.active_parameter?));
            page.prose(parameter.map_or("", |parameter| &parameter.description));
            return Some(Hover { location: self.places().locate(statement, Spot::Template(span)), page });
        }
        // The hover of a name would speak of lines that the user does not see.
        let mut hover = view.hover(cursor.point).filter(|_| view.definition(cursor.point).is_none())?;
        // The bytes wait for the compiler's registers, and a wait retires operations from before the statement.
        let is_partial =
            run.is_some_and(|run| run.instruction.has_unknown() || run.instruction.classes().contains(class::WAIT));
        if is_partial && hover.location.span.start == line.statement().start {
            hover.page = mnemonic_page(line.operation(), view.program.target())?;
        }
        Some(Hover { location: self.carried_back(statement, hover.location)?, ..hover })
    }

    /// An operand's declaration, or a label.
    pub(crate) fn definition(self, point: Point) -> Option<Location> {
        let cursor = self.cursor(point)?;
        match cursor.operand() {
            Some((operand, _)) => Some(self.places().location(cursor.statement.source.places[operand].whole)),
            None => self.carried_back(cursor.statement, cursor.view().definition(cursor.point)?),
        }
    }

    pub(crate) fn signature_help(self, point: Point) -> Option<SignatureHelp> {
        let cursor = self.cursor(point)?;
        cursor.view().signature_help(cursor.point)
    }

    pub(crate) fn complete(self, point: Point) -> Option<Completions> {
        let cursor = self.cursor(point)?;
        let (asm, map) = (&cursor.statement.source.asm, &cursor.statement.source.map);
        let (template, added) = self.with_line_breaks(&cursor, point);
        let before = template.get(..(cursor.offset + added) as usize)?;
        let word_start =
            before.trim_end_matches(|character: char| character.is_ascii_alphanumeric() || character == '_');
        let percent = word_start.strip_suffix('[').unwrap_or(word_start).strip_suffix('%').filter(|_| asm.is_extended);
        let (replaced, candidates) = match percent {
            Some(rest) => {
                let closes = word_start.ends_with('[') && template[before.len()..].starts_with(']');
                let mut candidates = operand_candidates(asm);
                candidates.retain(|candidate| crate::fits(&before[rest.len()..], &candidate.label));
                (Span::new(rest.len(), before.len() + usize::from(closes)), candidates)
            }
            None => complete_assembly(cursor.statement, &template, before.len() as u32)?,
        };
        let replaced = Span { start: replaced.start.checked_sub(added)?, end: replaced.end.checked_sub(added)? };
        // An empty span may lie between two strings, and the cursor says in which.
        let at_cursor =
            Location { file: FileId::MAIN, line: point.line, span: Span { start: point.column, end: point.column } };
        let replaced =
            if replaced.is_empty() { at_cursor } else { self.places().location(map.verbatim_source_of(replaced)?) };
        Some(Completions { replaced, candidates })
    }

    /// A string that is being typed has no `\n` yet, and the one on the line above may lack its own too. This gives the
    /// template with both, and how many bytes that adds before the cursor.
    fn with_line_breaks(self, cursor: &Cursor, point: Point) -> (String, u32) {
        let (asm, map) = (&cursor.statement.source.asm, &cursor.statement.source.map);
        let mut template = asm.template.clone();
        if let Some(&end) = asm.seams.iter().find(|&&seam| seam >= cursor.offset) {
            template.insert(end as usize, '\n');
        }
        let line_before = |seam: u32| self.places().location(map.source_of(Span { start: seam - 1, end: seam })).line;
        let start = asm.seams.iter().rfind(|&&seam| seam <= cursor.offset && line_before(seam) < point.line);
        // After a space or a comma, the string goes on with the operands of the line above.
        let start = start.filter(|&&seam| !asm.template[..seam as usize].ends_with([' ', '\t', '\n', ',', ':']));
        if let Some(&start) = start {
            template.insert(start as usize, '\n');
        }
        (template, u32::from(start.is_some()))
    }

    pub(crate) fn describe_candidate(self, label: &str, kind: CandidateKind) -> Option<Page> {
        let renderings =
            self.inline.statements.iter().take(MOST_ASKED).flat_map(|one| one.renderings_with(String::new()));
        let mut analyses = renderings.map(|rendering| Analysis::of(rendering.assemble()));
        analyses.find_map(|analysis| View::new(&analysis, FileId::MAIN).describe_candidate(label, kind))
    }

    pub(crate) fn colours(self, lines: Range<u32>) -> Vec<(Location, Colour)> {
        let mut colours = Vec::new();
        for statement in &self.inline.statements {
            let (source, rendering) = (&statement.source, statement.rendering());
            let whole = source.map.source_of(Span::new(0, source.asm.template.len()));
            if self.inline.lines.line_of(whole.end) < lines.start || self.inline.lines.line_of(whole.start) >= lines.end
            {
                continue;
            }
            let analysis = Analysis::of(rendering.assemble());
            let own = View::new(&analysis, FileId::MAIN).colours(0..u32::MAX).into_iter();
            let own = own.filter_map(|(location, colour)| Some((rendering.verbatim_template_span(location)?, colour)));
            let operands =
                source.asm.pieces().into_iter().filter(|piece| matches!(piece.kind, PieceKind::Operand { .. }));
            let spans = own.chain(operands.map(|piece| (piece.span, Colour::Parameter)));
            let placed = spans.filter_map(|(span, colour)| {
                Some((self.places().location(source.map.verbatim_source_of(span)?), colour))
            });
            colours.extend(placed.filter(|(location, _)| lines.contains(&location.line)));
        }
        colours.sort_by_key(|(location, _)| (location.line, location.span.start));
        colours.dedup_by(|(next, _), (last, _)| next.line == last.line && next.span.start < last.span.end);
        colours
    }
}

/// The span of `template` to replace, and what any of the statement's targets offers at the offset.
fn complete_assembly(statement: &Statement, template: &str, offset: u32) -> Option<(Span, Vec<Candidate>)> {
    let (mut replaced, mut candidates, mut labels) = (None, Vec::new(), FxHashSet::default());
    for rendering in statement.renderings_with(template.into()) {
        let (line, column) = rendering.position(offset)?;
        let analysis = Analysis::of(rendering.assemble());
        let Some(found) = View::new(&analysis, FileId::MAIN).complete(Point { line, column }) else { continue };
        let span = rendering.verbatim_template_span(found.replaced)?;
        if *replaced.get_or_insert(span) == span {
            let is_offered = |one: &Candidate| fits_in_string(one) && labels.insert(one.label.clone());
            candidates.extend(found.candidates.into_iter().filter(is_offered));
        }
    }
    Some((replaced?, candidates))
}

/// Text of several lines would end the string, and the stand-ins of operands are no names of the user's.
fn fits_in_string(candidate: &Candidate) -> bool {
    !candidate.label.starts_with(STAND_IN_PREFIX)
        && candidate.kind != CandidateKind::Template
        && !candidate.text.iter().chain(&candidate.snippet).any(|text| text.contains(['\n', '"']))
}

fn declaration(asm: &Asm, operand: usize) -> String {
    format!("\"{}\"({})", asm.operands[operand].constraint, asm.operands[operand].expression)
}

fn operand_sentence(asm: &Asm, index: usize) -> String {
    let operand = &asm.operands[index];
    let direction = match operand.is_output {
        true if operand.constraint.contains('+') => "An input and output",
        true => "An output",
        false => "An input",
    };
    let place = match OperandKind::of(asm, index) {
        OperandKind::Register(RegisterFile::Sgpr) => " in scalar registers".into(),
        OperandKind::Register(RegisterFile::Agpr) => " in accumulation registers".into(),
        OperandKind::Register(_) => " in vector registers".into(),
        OperandKind::Fixed(name) => format!(" in {}", code(&name)),
        OperandKind::Tied(output) => format!(" in the registers of `%{output}`"),
        OperandKind::Constant => " that is a constant".into(),
        OperandKind::Other => String::new(),
    };
    let apart = if operand.constraint.contains('&') { ", which no input shares" } else { "" };
    format!("{}: {direction}{place}{apart}.", code(&declaration(asm, index)))
}

fn operand_candidates(asm: &Asm) -> Vec<Candidate> {
    let candidate = |operand: usize| {
        let label =
            asm.operands[operand].name.as_ref().map_or_else(|| format!("%{operand}"), |name| format!("%[{name}]"));
        let page = Page::of(operand_sentence(asm, operand));
        Candidate {
            label,
            kind: CandidateKind::Parameter,
            text: None,
            snippet: None,
            detail: declaration(asm, operand),
            page,
        }
    };
    (0..asm.operands.len()).map(candidate).collect()
}
