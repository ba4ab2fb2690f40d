//! Which words of the arguments a value is made from by adding to them, as an address is made from a pointer.

use smallvec::SmallVec;

use crate::value::{CrossLane, Primitive, Source, ValueId, Values};

#[derive(Clone, Default)]
pub(super) struct Provenance {
    /// The offsets of the argument words that are added into the value on every path.
    pub(super) arguments: SmallVec<[u32; 2]>,
    /// The offset of such a word, with the step of a sum that dropped its carry on some path.
    pub(super) lost_carries: SmallVec<[(u32, usize); 1]>,
}

impl Provenance {
    fn add(&mut self, other: &Provenance) {
        for argument in &other.arguments {
            self.arguments.extend((!self.arguments.contains(argument)).then_some(*argument));
        }
        for &(argument, step) in &other.lost_carries {
            self.lost_carries.extend(self.lost_carry_of(argument).is_none().then_some((argument, step)));
        }
    }

    pub(super) fn lost_carry_of(&self, argument: u32) -> Option<usize> {
        self.lost_carries.iter().find(|lost| lost.0 == argument).map(|lost| lost.1)
    }
}

/// By unknown. It grows as the run makes more of them.
#[derive(Default)]
pub(super) struct Provenances(Vec<Provenance>);

impl Provenances {
    pub(super) fn of(&mut self, value: ValueId, values: &Values) -> Provenance {
        for unknown in &values.unknowns()[self.0.len()..] {
            self.0.push(self.of_source(&unknown.source, values));
        }
        self.of_sum(value, values)
    }

    fn of_sum(&self, value: ValueId, values: &Values) -> Provenance {
        let mut provenance = Provenance::default();
        for (unknown, _) in values.sum(value).terms.iter().filter(|(_, factor)| *factor == 1) {
            provenance.add(&self.0[unknown.index()]);
        }
        provenance
    }

    fn of_source(&self, source: &Source, values: &Values) -> Provenance {
        let mut provenance = Provenance::default();
        match *source {
            Source::Argument(offset) => provenance.arguments.push(offset),
            Source::LostCarry { step, argument } => provenance.lost_carries.push((argument, step)),
            Source::Apply(Primitive::Subtract, [kept, ..]) | Source::Cross(CrossLane::Gather, [kept, _]) => {
                provenance = self.of_sum(kept, values);
            }
            Source::Apply(Primitive::Add, [left, right, _]) => {
                provenance = self.of_sum(left, values);
                provenance.add(&self.of_sum(right, values));
            }
            // A high half stays one when the other fields of a buffer resource are cleared or set in it.
            Source::Apply(Primitive::And | Primitive::Or, [half, mask, _]) if values.as_constant(mask).is_some() => {
                provenance.arguments.extend(self.of_sum(half, values).arguments.into_iter().filter(|at| at % 8 == 4));
            }
            Source::Either(sides) => {
                let [first, second] = sides.map(|side| self.of_sum(side, values));
                provenance.add(&first);
                provenance.add(&second);
                provenance.arguments.retain(|at| first.arguments.contains(at) && second.arguments.contains(at));
            }
            _ => {}
        }
        provenance
    }
}
