//! Changes to a statement, as edits of the file that holds it.

use super::literal::Literal;
use super::{AsmStatement, PieceKind};
use crate::Span;

/// Offsets are into the template. New text is assembly, with nothing escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repair {
    Replace(Span, String),
    /// Puts an instruction on a line of its own before the one that starts at the offset.
    InsertLine(u32, String),
    /// Puts an instruction after the last.
    AppendLine(String),
    /// Adds `&` to an output's constraint.
    EarlyClobber(usize),
    /// Gives an operand's constraint another letter.
    Constraint(usize, char),
    /// Moves an input to the outputs, with `+`, and renumbers the operands.
    MakeOutput(usize),
    Clobber(Vec<String>),
}

/// A span of the file, which holds no line break, and its new text.
pub type SourceEdit = (Span, String);

fn at(offset: u32) -> Span {
    Span { start: offset, end: offset }
}

impl AsmStatement {
    /// `None` where the text to be changed stands in a macro that other statements may use, or in no file.
    pub fn edits(&self, repair: &Repair, file: &str) -> Option<Vec<SourceEdit>> {
        let mut edits = match repair {
            Repair::Replace(span, text) => {
                let source = self.map.verbatim_source_of(*span)?;
                vec![(source, self.escaped(text, self.literal_at(source)?))]
            }
            Repair::InsertLine(offset, text) => vec![self.insert_line(*offset, text, file)?],
            Repair::AppendLine(text) => {
                let literal = self
                    .literals
                    .last()
                    .filter(|last| self.sections.as_deref().is_some() && last.inside.start > self.head.start)?;
                let is_ended = self.asm.template.trim_end_matches([' ', '\t']).ends_with('\n');
                let line = if is_ended { format!("{text}\n") } else { format!("\n{text}") };
                vec![(at(literal.inside.end), self.escaped(&line, *literal))]
            }
            Repair::EarlyClobber(operand) => {
                let constraint = self.places[*operand].constraint;
                let is_plain = matches!(constraint.text(file).as_bytes(), [b'"', b'=' | b'+', ..]);
                vec![(is_plain.then(|| at(constraint.start + 2))?, "&".into())]
            }
            Repair::Constraint(operand, letter) => {
                let constraint = self.places[*operand].constraint;
                let is_plain = matches!(constraint.text(file).as_bytes(), [b'"', .., b'A'..=b'z', b'"']);
                vec![(
                    is_plain.then(|| Span { start: constraint.end - 2, end: constraint.end - 1 })?,
                    letter.to_string(),
                )]
            }
            Repair::MakeOutput(operand) => self.make_output(*operand, file)?,
            Repair::Clobber(names) => {
                let list = names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ");
                // A first colon would give each `%` a meaning.
                let sections =
                    self.sections.as_deref().filter(|_| self.asm.is_extended || !self.asm.template.contains('%'))?;
                let last = sections.get(3).or(sections.last())?;
                let lead = match (sections.len(), last.is_empty) {
                    (4.., true) => String::new(),
                    (4.., false) => ",".into(),
                    (count, true) => ":".repeat(4 - count),
                    (count, false) => format!(" {}", ":".repeat(4 - count)),
                };
                vec![(at(last.end), format!("{lead} {list}"))]
            }
        };
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let is_own = |(span, _): &SourceEdit| span.start > self.head.start && !span.text(file).contains('\n');
        edits.iter().all(is_own).then_some(edits)
    }

    fn literal_at(&self, source: Span) -> Option<Literal> {
        self.literals.iter().copied().find(|one| one.inside.start <= source.start && source.end <= one.inside.end)
    }

    fn escaped(&self, text: &str, literal: Literal) -> String {
        let text = if self.asm.is_extended { text.replace('%', "%%") } else { text.to_owned() };
        if literal.is_raw { text } else { text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n") }
    }

    /// Follows the statement's own layout: a literal for each line, or a raw string, or else an escape.
    fn insert_line(&self, offset: u32, text: &str, file: &str) -> Option<SourceEdit> {
        let place = at(self.map.verbatim_source_of(Span { start: offset, end: offset + 1 })?.start);
        let literal = self.literal_at(place)?;
        let before = file[..place.start as usize].rsplit('\n').next().unwrap_or("");
        let indent = |text: &str| -> String { text.chars().map(|c| if c == '\t' { c } else { ' ' }).collect() };
        let line = self.escaped(&format!("{text}\n"), literal);
        let starts_literal = place.start == literal.inside.start;
        let is_laid_out = starts_literal && !self.is_in_define && (self.literals.len() > 1 || before.trim() == "\"");
        Some(match before.strip_suffix('"') {
            _ if literal.is_raw => (place, line + &indent(before)),
            Some(before) if is_laid_out => (place, format!("{line}\"\n{}\"", indent(before))),
            _ => (place, line),
        })
    }

    fn make_output(&self, moved: usize, file: &str) -> Option<Vec<SourceEdit>> {
        let (operands, outputs) = (&self.asm.operands, self.sections.as_deref()?.get(1)?);
        let first_input = operands.iter().filter(|operand| operand.is_output).count();
        let place = self.places[moved];
        let item = |start: u32, end: u32| Span { start, end }.text(file);
        let constraint = item(place.constraint.start, place.whole.end).strip_prefix('"')?;
        let lead = if outputs.is_empty { " " } else { ", " };
        let output = format!("{lead}{}\"+{constraint}", item(place.whole.start, place.constraint.start));
        let mut edits = vec![(at(outputs.end), output)];
        // The comma goes with it: the one after it, or the one before a last input.
        let gap = match (self.places.get(moved + 1), moved > first_input) {
            (Some(next), _) => Some(Span { start: place.whole.end, end: next.whole.start }),
            (None, true) => Some(Span { start: self.places[moved - 1].whole.end, end: place.whole.start }),
            (None, false) => None,
        };
        if let Some(gap) = gap {
            let rest = gap.text(file).strip_prefix(',')?;
            let spaces = rest.len() - rest.trim_start_matches(' ').len();
            edits.push((
                Span { end: gap.start + 1 + if spaces == rest.len() { spaces as u32 } else { 0 }, ..gap },
                String::new(),
            ));
        }
        edits.push((place.whole, String::new()));
        for piece in self.asm.pieces() {
            let written = piece.span.text(&self.asm.template);
            let digits = written.trim_start_matches(|character: char| !character.is_ascii_digit());
            let number = match piece.kind {
                PieceKind::Hole => return None,
                PieceKind::Operand { .. } if written.ends_with(']') => continue,
                PieceKind::Operand { index, .. } if index == moved => first_input,
                PieceKind::Operand { index, .. } => index + usize::from((first_input..moved).contains(&index)),
                _ => continue,
            };
            if digits != number.to_string() {
                let span = Span { start: piece.span.end - digits.len() as u32, ..piece.span };
                edits.push((self.map.verbatim_source_of(span)?, number.to_string()));
            }
        }
        Some(edits)
    }
}
