//! The items in the order in which they lie in memory: by section, then as assembled. A position in it is a step.

use amdgcn_assembler::{Item, Place, Program, Resolved};
use amdgcn_isa::Role;

/// Empty where that is the order of assembly, as it usually is.
#[derive(Clone, Debug, Default)]
pub(super) struct Layout(Vec<u32>);

impl Layout {
    pub(super) fn sorted(items: &[Item]) -> Layout {
        let mut order: Vec<u32> = (0..items.len() as u32).collect();
        order.sort_by_key(|&item| items[item as usize].place.section);
        Layout(order)
    }

    /// Past the last step, this is past the last item.
    pub(super) fn item(&self, step: usize) -> u32 {
        self.0.get(step).copied().unwrap_or(step as u32)
    }

    pub(super) fn step_of(&self, item: u32, items: &[Item]) -> usize {
        let key = |item: u32| (items[item as usize].place.section, item);
        if self.0.is_empty() { item as usize } else { self.0.partition_point(|&other| key(other) < key(item)) }
    }

    /// Where the instruction at a step leads, which has a branch's operand.
    pub(super) fn branch_target(&self, program: &Program, step: usize) -> Option<usize> {
        let index = self.item(step);
        let item = &program.items()[index as usize];
        let instruction = program.instruction(item.instruction()?);
        let words = match program.reference(index).map(|reference| reference.value) {
            Some(Resolved::Place(place)) if place.section == item.place.section => {
                return self.step_at(place, step, program.items());
            }
            Some(Resolved::Number(words)) => words,
            Some(_) => return None,
            None => instruction.number(Role::Simm16)?,
        };
        let offset = item.place.offset.checked_add_signed(4 + 4 * i32::from(words as i16))?;
        self.step_at(Place { offset, ..item.place }, step, program.items())
    }

    /// The first step at an address. The search starts at `near`, since most branches are short.
    pub(super) fn step_at(&self, place: Place, near: usize, items: &[Item]) -> Option<usize> {
        let place_of = |step: usize| items.get(self.item(step) as usize).map(|item| item.place);
        let is_before = |step: usize| place_of(step).is_some_and(|other| other < place);
        let (mut low, mut high, mut stride) = (near, near, 16);
        while low > 0 && !is_before(low) {
            low = low.saturating_sub(stride);
            stride *= 4;
        }
        while is_before(high) {
            high += stride;
            stride *= 4;
        }
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if is_before(middle) { (middle + 1, high) } else { (low, middle) };
        }
        (place_of(low)? == place).then_some(low)
    }
}
