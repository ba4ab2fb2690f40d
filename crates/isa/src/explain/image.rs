//! The arithmetic behind an image instruction's sizes.

use super::words::{counted, joined};
use super::{Explainer, Finding, codes};
use crate::form::{Form, Slot, Syntax};
use crate::modifier::declarations::DIMENSIONS;
use crate::parse::Parser;
use crate::violation::{AddressSize, DataSize};
use crate::{Encoding, Property, Register, RegisterFile, Role};
use amdgcn_syntax::Cursor;

impl Explainer<'_> {
    pub(super) fn image_data(&mut self, form: Form, size: DataSize) -> Finding {
        let components = counted(size.components, "component");
        let mut terms = vec![match size.mask {
            _ if form.is(Property::Gather) => format!("a gather returns {components} whatever its `dmask`"),
            0 => format!("an empty `dmask` counts as {components}"),
            mask => format!("`dmask:{mask:#x}` selects {components}"),
        }];
        let processor = self.target.processor();
        match (size.d16, size.packs) {
            (true, true) => terms.push(format!(
                "`d16` packs them into {} on {processor}",
                counted(size.components.div_ceil(2), "register")
            )),
            (true, false) => terms.push(format!("`d16` does not pack them on {processor}")),
            _ => {}
        }
        terms.extend(size.tfe.then(|| "`tfe` adds 1".to_owned()));
        let has = size.found.map_or(String::new(), |found| {
            self.offer_resize(found, size.expected());
            format!(", {} has {}", self.resolved(found), found.count)
        });
        (
            &codes::IMAGE_DATA_SIZE,
            format!("{}: expected {}{has}", joined(terms, "and"), counted(size.expected(), "register")),
        )
    }

    pub(super) fn image_address(&mut self, size: AddressSize) -> Finding {
        let dimension = DIMENSIONS[usize::from(size.dimension)].name;
        let mut terms = Vec::new();
        if size.coordinates > 0 {
            terms.push(format!("`dim:{dimension}` has {}", counted(size.coordinates, "coordinate")));
        }
        terms.extend(size.level.then(|| "the level of detail adds 1".to_owned()));
        terms.extend(
            size.a16.then(|| format!("`a16` packs them into {}", counted(size.coordinate_registers(), "register"))),
        );
        if size.gradients > 0 {
            let bits = if size.half_gradients { "16-bit " } else { "" };
            terms.push(format!("{} {bits}gradients add {}", size.gradients, size.gradient_registers()));
        }
        terms.extend(
            (size.extra > 0).then(|| format!("the opcode's offset, bias or comparison value adds {}", size.extra)),
        );
        let padded = if size.entries == 1 && size.expected() > 12 { 16 } else { size.expected() };
        let padding = if padded == size.expected() { "" } else { ", which a range pads to 16" };
        if let Some(range) = size.range {
            self.offer_resize(range, padded);
        }
        let (expected, found) = (counted(size.expected(), "address register"), self.found());
        (
            &codes::IMAGE_ADDRESS_SIZE,
            format!("{}: expected {expected}{padding}, {found} has {}", joined(terms, "and"), size.found),
        )
    }

    /// gfx12 has no form that takes several address registers as one range.
    pub(super) fn range_for_list(&mut self, form: Form, slot: &Slot) -> Option<Finding> {
        let takes_lists = matches!(form.encoding(), Encoding::Vimage | Encoding::Vsample);
        let is_first = slot.role == Role::Vaddr || slot.syntax == Syntax::ListStart;
        let is_in_list = self.text[..self.span.start as usize].trim_end().ends_with('[');
        if !takes_lists || !is_first || is_in_list || form.is(Property::RayTracing) {
            return None;
        }
        let tokens = &self.tokens[self.tokens.partition_point(|token| token.span.start < self.span.start)..];
        let range = Parser::new(Cursor::new(self.text, tokens), self.target, self.scope).register(0).ok()??;
        if range.file != RegisterFile::Vgpr || !range.known {
            return None;
        }
        let entries = self.most_address_entries().min(range.count.into()) as u8;
        if entries < 2 {
            return None;
        }
        let entry = |index: u8| {
            let count = if index + 1 == entries { range.count - index } else { 1 };
            Register { first: range.first + u16::from(index), count, ..range }.to_string()
        };
        let list = format!("[{}]", Vec::from_iter((0..entries).map(entry)).join(", "));
        if self.marked() == range.to_string() {
            self.offer_instead(&list, true);
        }
        let (mnemonic, processor) = (self.mnemonic(), self.target.processor());
        let message = format!("{mnemonic} takes its address as a list on {processor}: {} is `{list}`", self.found());
        Some((&codes::IMAGE_ADDRESS_SIZE, message))
    }

    fn most_address_entries(&self) -> usize {
        let entries = |form: Form| form.slots().filter(|slot| slot.role.is_vector_address()).count();
        self.forms_here().map(entries).max().unwrap_or(1)
    }

    /// The list has the right number of registers, in a shape that the target cannot encode.
    pub(super) fn address_list(&mut self) -> Finding {
        let (mnemonic, processor) = (self.mnemonic(), self.target.processor());
        let message = match self.most_address_entries() {
            1 => format!("{mnemonic} takes its address as one range on {processor}, not as a list"),
            most if self.target.generation() >= 11 => {
                format!(
                    "the address list of {mnemonic} has at most {most} entries on {processor}, of which only the last can be a range"
                )
            }
            most => format!(
                "the address list of {mnemonic} has at most {most} entries on {processor}, each a single register"
            ),
        };
        (&codes::IMAGE_ADDRESS_SIZE, message)
    }
}
