//! Gives each place that is referred to a name: a symbol that is there, or else a new local label.

use std::collections::BTreeMap;

use crate::image::{Base, Image, Place};
use crate::names::Names;
use crate::pieces::Contents;
use crate::reference::Reference;

pub(crate) struct Labels<'a> {
    image: &'a Image<'a>,
    contents: &'a Contents,
    pub(crate) names: Names,
    pub(crate) added: BTreeMap<Place, String>,
}

impl<'a> Labels<'a> {
    pub(crate) fn new(image: &'a Image<'a>, contents: &'a Contents) -> Labels<'a> {
        let mut labels = Labels { image, contents, names: Names::of(image), added: BTreeMap::new() };
        let mut lacking = Vec::new();
        for reference in &contents.references {
            if let Base::Place(place) = reference.base {
                let anchor = labels.anchor(place);
                lacking.extend(labels.symbol_at(anchor, reference).is_none().then_some(anchor));
            }
        }
        lacking.sort_unstable();
        lacking.dedup();
        labels.added = lacking.into_iter().map(|place| (place, labels.names.new_label(image, place))).collect();
        labels
    }

    pub(crate) fn expression(&self, reference: &Reference, is_operand: bool) -> String {
        reference.expression(is_operand, |base| match base {
            Base::Symbol(symbol) => (self.names.spelt(symbol), 0),
            Base::Place(place) => {
                let anchor = self.anchor(place);
                let name = match self.symbol_at(anchor, reference) {
                    Some(symbol) => self.names.spelt(symbol),
                    None => self.added[&anchor].clone(),
                };
                (name, (place.offset - anchor.offset) as i64)
            }
        })
    }

    /// Where the label for a place can stand: at the start of its instruction, or of its named object.
    fn anchor(&self, place: Place) -> Place {
        let Some((start, piece)) = self.contents.piece_at(place).filter(|found| place.offset < found.1.end) else {
            return place;
        };
        match &piece.code {
            Some(code) => {
                place.at(code.lines[code.lines.partition_point(|line| line.offset <= place.offset) - 1].offset)
            }
            None if self.contents.symbols_at.contains_key(&start) => start,
            None => place,
        }
    }

    fn symbol_at(&self, place: Place, reference: &Reference) -> Option<usize> {
        self.contents.symbols_at.get(&place)?.iter().copied().find(|&index| {
            let symbol = &self.image.symbols[index];
            if reference.is_local() { symbol.is_local() } else { !symbol.is_preemptible() }
        })
    }
}
