//! The items of a program in the order of their addresses.

use std::ops::Range;

use amdgcn_assembler::{Item, ItemKind, Place, Program};

/// A *position* is an index into this order. Alignment comes and goes with an edit, so padding has no position.
pub(crate) struct Addresses<'a> {
    pub(crate) program: &'a Program,
    /// By position: an index into [`Program::items`].
    pub(crate) order: Vec<usize>,
    /// Where a kernel or a label typed `@function` starts, sorted.
    function_starts: Vec<Place>,
}

impl<'a> Addresses<'a> {
    pub(crate) fn of(program: &'a Program) -> Addresses<'a> {
        let items = program.items();
        let mut order = Vec::from_iter((0..items.len()).filter(|&item| !is_padding(&items[item])));
        order.sort_by_key(|&item| items[item].place);
        let labels = program.functions().iter().filter_map(|&name| program.label_of(name)).map(|label| label.place);
        let mut function_starts = Vec::from_iter(labels.chain(program.kernels().iter().filter_map(|it| it.start)));
        function_starts.sort();
        Addresses { program, order, function_starts }
    }

    pub(crate) fn item(&self, position: usize) -> &'a Item {
        &self.program.items()[self.order[position]]
    }

    /// The position of the first item at or after a place.
    pub(crate) fn position(&self, place: Place) -> usize {
        self.order.partition_point(|&item| self.program.items()[item].place < place)
    }

    pub(crate) fn positions(&self, places: &Range<Place>) -> Range<usize> {
        self.position(places.start)..self.position(places.end)
    }

    /// The items of the section from a place on.
    pub(crate) fn starting_at(&self, place: Place) -> impl Iterator<Item = usize> {
        let rest = self.order[self.position(place)..].iter().copied();
        rest.take_while(move |&item| self.program.items()[item].place.section == place.section)
    }

    /// The offset at which running from `place` meets the next item.
    pub(super) fn landing(&self, place: Place) -> u32 {
        let next = self.starting_at(place).next().map(|item| self.program.items()[item].place.offset);
        next.unwrap_or(self.section_end(place).max(place.offset))
    }

    pub(super) fn section_end(&self, place: Place) -> u32 {
        self.program.sections()[place.section as usize].size
    }

    /// The bytes from an item to the next one, padding included.
    pub(super) fn extent(&self, position: usize) -> u32 {
        let place = self.item(position).place;
        let next = (position + 1 < self.order.len()).then(|| self.item(position + 1).place);
        let end = next.filter(|next| next.section == place.section).map_or(self.section_end(place), |next| next.offset);
        end.saturating_sub(place.offset)
    }

    /// From the start of the function that holds a place to the start of the next. Without functions, the section.
    pub(crate) fn function_around(&self, place: Place) -> Range<Place> {
        let (before, after) = self.function_starts.split_at(self.function_starts.partition_point(|it| *it <= place));
        let is_in_section = |start: &&Place| start.section == place.section;
        let start = before.last().filter(is_in_section).copied().unwrap_or(Place { offset: 0, ..place });
        start..after.first().filter(is_in_section).copied().unwrap_or(Place { offset: u32::MAX, ..place })
    }
}

pub(super) fn is_padding(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Padding(_))
}

/// The place that lies some bytes further on, unless that is before the start of the section.
pub(super) fn moved(place: Place, bytes: i64) -> Option<Place> {
    Some(Place { offset: (i64::from(place.offset) + bytes).try_into().ok()?, ..place })
}
