//! Sections and the location counter.

use amdgcn_syntax::{TokenKind, Value};

use super::context::Pass;
use super::statement::{DirectiveError, DirectiveResult, Statement};
use crate::directive::Directive;
use crate::finding::Finding;
use crate::limits::SECTION_BYTES;
use crate::symbols::SegmentId;
use crate::{Item, ItemKind, Origin, Place, Section, SectionId, codes};

/// What a gap is taken to fill: the least that an instruction does, so that no branch seems longer than it is.
const GAP_BYTES: u64 = 4;

impl Pass<'_> {
    pub(super) fn open_text_section(&mut self) {
        self.state.layout.segment = 0;
        self.state.layout.is_executable = true;
        self.section_named(".text", true);
    }

    pub(super) fn here(&self) -> Value {
        self.output.symbols.address(self.state.layout.segment, self.state.layout.place)
    }

    /// Moves the location counter and returns where it was; `None` if nothing is to be emitted there.
    #[inline]
    pub(super) fn advance(&mut self, bytes: u64, origin: Origin) -> Option<Place> {
        let place = self.state.layout.place;
        if self.state.conditions.doubt > 0 {
            self.gap(origin);
            return None;
        } else if bytes > SECTION_BYTES - u64::from(place.offset) {
            self.overflow(origin);
            return None;
        }
        self.state.layout.place.offset += bytes as u32;
        Some(place)
    }

    fn overflow(&mut self, origin: Origin) {
        if !std::mem::replace(&mut self.state.layout.has_overflowed, true) {
            let message = format!("this takes the section past {} GiB", SECTION_BYTES >> 30);
            self.report(Finding::new(codes::LIMIT_EXCEEDED, origin.whole(), message));
        }
        self.gap(origin);
    }

    /// Anything may stand here, so distances across this point are not known.
    pub(super) fn gap(&mut self, origin: Origin) {
        self.decode_words();
        let place = self.state.layout.place;
        let is_after_gap = self
            .output
            .items
            .last()
            .is_some_and(|item| item.kind == ItemKind::Gap && item.place.section == place.section);
        let is_labelled = self.output.symbols.definitions.last().is_some_and(|definition| definition.place == place);
        if self.state.layout.is_executable && (!is_after_gap || is_labelled || self.state.conditions.doubt == 0) {
            self.output.items.push(Item { kind: ItemKind::Gap, place, origin });
            self.state.layout.place.offset = (u64::from(place.offset) + GAP_BYTES).min(SECTION_BYTES) as u32;
        }
        if self.state.layout.is_executable {
            self.forget_register_counts();
        }
        self.start_segment();
    }

    pub(super) fn start_segment(&mut self) {
        self.state.layout.segment = self.output.symbols.segments.len() as SegmentId;
        self.output.symbols.segments.push(self.state.layout.place.section);
    }

    /// Whether the offset from the section's start is exact.
    pub(super) fn is_offset_known(&self) -> bool {
        self.state.layout.segment == self.state.layout.first_segments[self.state.layout.place.section as usize]
    }

    pub(super) fn section_named(&mut self, name: &str, executable: bool) -> SectionId {
        if let Some(&section) = self.state.layout.by_name.get(name) {
            return section;
        }
        // A section costs far more than a line does.
        self.state.inputs.charge_lines(8);
        let section = self.output.sections.len() as SectionId;
        self.output.sections.push(Section { name: name.into(), executable, size: 0 });
        self.state.layout.by_name.insert(name.into(), section);
        let segment = self.output.symbols.segments.len() as SegmentId;
        self.state.layout.segments.push(segment);
        self.state.layout.first_segments.push(segment);
        self.output.symbols.segments.push(section);
        section
    }

    pub(super) fn switch_section(&mut self, section: SectionId) {
        self.decode_words();
        let (layout, sections) = (&mut self.state.layout, &mut self.output.sections);
        layout.previous = layout.place.section;
        sections[layout.previous as usize].size = layout.place.offset;
        layout.segments[layout.previous as usize] = layout.segment;
        layout.place = Place { section, offset: sections[section as usize].size };
        layout.segment = layout.segments[section as usize];
        layout.is_executable = sections[section as usize].executable;
    }

    pub(super) fn section(&mut self, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        let section = match directive {
            Directive::PreviousSection => self.state.layout.previous,
            Directive::PopSection => {
                let unbalanced = || {
                    DirectiveError::new(codes::UNBALANCED_BLOCK, statement.head, "`.popsection` has no `.pushsection`")
                };
                let (section, previous) = self.state.layout.stack.pop().ok_or_else(unbalanced)?;
                self.switch_section(previous);
                section
            }
            Directive::NamedSection => self.section_named(statement.name(), false),
            _ => {
                if directive == Directive::PushSection {
                    self.state.layout.stack.push((self.state.layout.place.section, self.state.layout.previous));
                }
                let (name, executable) = section_header(statement)?;
                self.section_named(name, executable)
            }
        };
        self.switch_section(section);
        if directive == Directive::NamedSection && !matches!(statement.rest().text(statement.text), "" | "0") {
            // Subsections are not put in order.
            self.gap(statement.origin);
        }
        Ok(())
    }
}

/// The name of a `.section`, and whether it holds code.
fn section_header<'a>(statement: &mut Statement<'a>) -> DirectiveResult<(&'a str, bool)> {
    let rest = statement.rest().text(statement.text);
    let name = match statement.cursor.at(TokenKind::String) {
        true => statement.symbol()?.0,
        false => rest
            .split([',', ' ', '\t'])
            .next()
            .filter(|name| !name.is_empty())
            .ok_or_else(|| statement.expected("a name"))?,
    };
    let flags = statement.cursor.rest().iter().find(|token| token.kind == TokenKind::String);
    let is_text = name == ".text" || name.starts_with(".text.") || name == ".hsatext";
    Ok((
        name,
        is_text
            || rest.contains("#execinstr")
            || flags.is_some_and(|flags| flags.span.text(statement.text).contains('x')),
    ))
}
