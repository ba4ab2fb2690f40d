//! Sections and the location counter.

use amdgcn_syntax::Value;

use super::context::Pass;
use super::section_header::{SectionHeader, flag_letters, section_name};
use super::state::{SectionEntry, SectionFlags, SectionKey};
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
        self.state.layout.is_executable = true;
        self.find_section(SectionHeader::named(".text"));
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
        self.state.layout.segment == self.state.layout.sections[self.state.layout.place.section as usize].first_segment
    }

    /// Makes the section if it is new.
    pub(super) fn find_section(&mut self, header: SectionHeader) -> SectionId {
        if let Some(&section) = self.state.layout.by_key.get(&header.key) {
            return section;
        }
        let mut attributes =
            if header.is_built_in() { SectionHeader::named(&header.key.name).attributes } else { header.attributes };
        let (key, mut parent, mut start) = (header.key, None, 0);
        if key.subsection > 0 {
            let whole = self.find_section(SectionHeader {
                key: SectionKey { subsection: 0, ..key.clone() },
                attributes,
                ..header
            });
            (parent, attributes) = (Some(whole), self.state.layout.sections[whole as usize].attributes.clone());
            start = self.setup.relaxation.subsection_starts.get(self.state.layout.subsections).copied().unwrap_or(0);
            self.state.layout.subsections += 1;
        }
        // A section costs far more than a line does.
        self.state.inputs.charge_lines(8);
        let section = self.output.sections.len() as SectionId;
        let executable = attributes.flags.contains(SectionFlags::EXECUTE);
        self.output.sections.push(Section { name: key.name.clone(), executable, size: start });
        let segment = self.output.symbols.segments.len() as SegmentId;
        self.output.symbols.segments.push(section);
        self.output.symbols.parents.push(parent.unwrap_or(section));
        self.state.layout.by_key.insert(key.clone(), section);
        self.state.layout.sections.push(SectionEntry {
            key,
            attributes,
            start,
            first_segment: segment,
            segment,
            fragment: 0,
        });
        section
    }

    pub(super) fn switch_section(&mut self, section: SectionId) {
        self.decode_words();
        let (layout, sections, symbols) = (&mut self.state.layout, &mut self.output.sections, &mut self.output.symbols);
        let left = *layout.previous.insert(layout.place.section) as usize;
        sections[left].size = layout.place.offset;
        (layout.sections[left].segment, layout.sections[left].fragment) = (layout.segment, symbols.fragment);
        let entry = &layout.sections[section as usize];
        (layout.segment, symbols.fragment) = (entry.segment, entry.fragment);
        layout.place = Place { section, offset: sections[section as usize].size };
        layout.is_executable = sections[section as usize].executable;
        layout.is_virtual = entry.attributes.kind == "nobits";
    }

    pub(super) fn section(&mut self, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        let unbalanced = |opening: &str| {
            let message = format!("`{}` has no `{opening}` before it", statement.name());
            DirectiveError::new(codes::UNBALANCED_BLOCK, statement.head, message)
        };
        let layout = &mut self.state.layout;
        let (section, previous) = match directive {
            Directive::PreviousSection => {
                (layout.previous.ok_or_else(|| unbalanced(".section"))?, Some(layout.place.section))
            }
            Directive::PopSection => layout.stack.pop().ok_or_else(|| unbalanced(".pushsection"))?,
            _ => return self.enter_section(directive, statement),
        };
        self.switch_section(section);
        self.state.layout.previous = previous;
        statement.end()
    }

    /// The section is entered even after an error, so that what follows is judged where it is meant to be.
    fn enter_section(&mut self, directive: Directive, statement: &mut Statement) -> DirectiveResult {
        let layout = &mut self.state.layout;
        if directive == Directive::PushSection {
            layout.stack.push((layout.place.section, layout.previous));
        }
        let mut header = match directive {
            Directive::NamedSection => SectionHeader::named(&statement.name().to_ascii_lowercase()),
            Directive::Subsection => {
                let key = SectionKey { subsection: 0, ..layout.sections[layout.place.section as usize].key.clone() };
                SectionHeader { key, ..SectionHeader::named("") }
            }
            _ => SectionHeader::named(section_name(statement)?),
        };
        let read = match directive {
            Directive::NamedSection if !header.is_built_in() => {
                let message = format!("LLVM 22 has no such directive; write `.section {}`", header.key.name);
                Err(DirectiveError::new(codes::OBSOLETE, statement.head, message))
            }
            Directive::NamedSection | Directive::Subsection if statement.cursor.at_end() => Ok(()),
            Directive::NamedSection | Directive::Subsection => {
                self.subsection_number(statement).map(|number| header.key.subsection = number).and(statement.end())
            }
            _ => self.section_arguments(&mut header, directive == Directive::PushSection, statement),
        };
        let (stated, states_flags, states_kind) = (header.attributes.clone(), header.states_flags, header.states_kind);
        let section = self.find_section(header);
        self.switch_section(section);
        read?;
        let SectionEntry { key, attributes, .. } = &self.state.layout.sections[section as usize];
        let is_named = |kind: &str| !kind.starts_with(|first: char| first.is_ascii_digit());
        let had = match () {
            _ if states_kind
                && stated.kind != attributes.kind
                && is_named(&stated.kind)
                && is_named(&attributes.kind) =>
            {
                format!("the type `@{}`", attributes.kind)
            }
            _ if states_flags && stated.flags != attributes.flags => {
                format!("the flags `\"{}\"`", flag_letters(attributes.flags))
            }
            _ if states_flags && stated.entry_size != attributes.entry_size => {
                format!("entries of size {}", attributes.entry_size)
            }
            _ => return Ok(()),
        };
        let message = format!("the section `{}` has {had}, which cannot be changed", key.name);
        Err(DirectiveError::invalid(statement.cursor.span_from(statement.head), message))
    }

    /// Reports bytes other than zeros in a section that cannot hold them.
    pub(super) fn refuse_contents(&mut self, origin: Origin) {
        if self.state.layout.is_virtual {
            let name = &self.output.sections[self.state.layout.place.section as usize].name;
            let message = format!("`{name}` takes no room in the file, so it can hold only zeros");
            self.report(Finding::new(codes::INVALID_DIRECTIVE, origin.whole(), message));
        }
    }

    /// Puts each section's subsections after it, in the order of their numbers, for the next pass to assume.
    pub(super) fn place_subsections(&mut self) {
        let (entries, sections) = (&self.state.layout.sections, &mut self.output.sections);
        let mut subsections: Vec<usize> =
            (0..entries.len()).filter(|&index| entries[index].key.subsection > 0).collect();
        let mut starts = vec![0; entries.len()];
        let in_order_of_naming = subsections.clone();
        subsections.sort_by_key(|&index| entries[index].key.subsection);
        for index in subsections {
            let length = u64::from(sections[index].size - entries[index].start);
            let whole = &mut sections[self.output.symbols.parents[index] as usize];
            starts[index] = whole.size;
            whole.size = (u64::from(whole.size) + length).min(SECTION_BYTES) as u32;
        }
        self.observations.relaxation.subsection_starts =
            in_order_of_naming.iter().map(|&index| starts[index]).collect();
    }
}
