//! Finds the addresses that code adds up from the program counter, which a linker has turned into plain numbers.

use amdgcn_isa::semantics::Control;
use amdgcn_isa::{Addition, Instruction, OperandValue, Register, Role};

use crate::image::{Base, Image, Place, RelocationKind};
use crate::reference::{Form, Part, Reference};

/// Compilers put at most a few waits between the steps.
const REACH: u64 = 64;

/// Follows the latest instruction that read the program counter.
#[derive(Default)]
pub(crate) struct Tracker {
    counter: Option<Counter>,
}

struct Counter {
    pair: Register,
    value: Place,
    low: Option<Literal>,
    /// A sum of a literal and a constant that may yet be added to the counter, as Tensile writes a long jump.
    detour: Option<(Register, Literal, i64)>,
}

#[derive(Clone, Copy)]
struct Literal {
    /// The index of the literal's instruction among the lines of the sweep.
    line: usize,
    place: Place,
    bits: i64,
}

impl Tracker {
    /// How far a place lies past the value of the counter.
    pub(crate) fn bias_at(&self, place: Place) -> i64 {
        self.counter.as_ref().map_or(0, |counter| (place.offset - counter.value.offset) as i64)
    }

    /// Takes each instruction in turn. Gives the lines whose literals are now known to be parts of an address.
    pub(crate) fn step(
        &mut self,
        instruction: &Instruction,
        place: Place,
        line: usize,
        image: &Image,
    ) -> Vec<(usize, Reference)> {
        let end = place.at(place.offset + instruction.bytes().len() as u64);
        self.counter.take_if(|counter| place.offset - counter.value.offset > REACH);
        // An instruction's one literal follows its first word.
        let literal = instruction.operands().iter().find_map(|operand| match operand.value {
            OperandValue::Literal(bits) => Some(Literal { line, place: place.at(place.offset + 4), bits }),
            _ => None,
        });
        match (instruction.control(), &mut self.counter) {
            (Control::TakesAddress, counter) => {
                *counter =
                    instruction.register(Role::Sdst).map(|pair| Counter { pair, value: end, low: None, detour: None });
                Vec::new()
            }
            (Control::RelativeJump, _) => {
                let jump =
                    literal.and_then(|literal| parts(&[(literal, Part::Whole)], end, signed(literal, end), image));
                jump.unwrap_or_default()
            }
            (_, Some(counter)) => counter.add(instruction, literal, end, image).unwrap_or_default(),
            _ => Vec::new(),
        }
    }
}

impl Counter {
    fn add(
        &mut self,
        instruction: &Instruction,
        literal: Option<Literal>,
        end: Place,
        image: &Image,
    ) -> Option<Vec<(usize, Reference)>> {
        let addition = instruction.scalar_addition()?;
        let reads = |wanted: Register, past: u16| {
            let mut sources = [Role::Src0, Role::Src1].into_iter().filter_map(|role| instruction.register(role));
            sources.any(|source| source.file == wanted.file && source.first == wanted.first + past)
        };
        match (addition, literal) {
            (Addition::Low, Some(literal)) if reads(self.pair, 0) => self.low = Some(literal),
            (Addition::Low, Some(literal)) => {
                let sum = instruction.register(Role::Sdst)?;
                self.detour = Some((sum, literal, instruction.number(Role::Src1)?));
            }
            (Addition::Low, None) if reads(self.pair, 0) => {
                let (_, literal, constant) = self.detour.take().filter(|detour| reads(detour.0, 0))?;
                let distance = i64::from((literal.bits as i32).wrapping_add(constant as i32));
                let target = image.place_in(self.value.section, self.value.offset.checked_add_signed(distance)?)?;
                // A bare label in a literal gives the distance from that literal.
                let addend = (literal.place.offset - self.value.offset) as i64 - i64::from(constant as i32);
                let form = Form::Relocated(RelocationKind::Relative32);
                return Some(vec![(literal.line, Reference { base: Base::Place(target), addend, form })]);
            }
            (Addition::High, _) if reads(self.pair, 1) => {
                let low = self.low.take()?;
                let high_bits = instruction.number(Role::Src1).or(instruction.number(Role::Src0))?;
                let distance = high_bits << 32 | i64::from(low.bits as u32);
                let literals =
                    Vec::from_iter([(low, Part::Low)].into_iter().chain(literal.map(|high| (high, Part::High))));
                return parts(&literals, self.value, distance, image);
            }
            (Addition::Whole, Some(literal)) if reads(self.pair, 0) => {
                return parts(&[(literal, Part::Whole)], self.value, signed(literal, end), image);
            }
            _ => {}
        }
        None
    }
}

fn signed(literal: Literal, end: Place) -> i64 {
    if end.offset - literal.place.offset == 8 { literal.bits } else { i64::from(literal.bits as i32) }
}

/// The references for the literals that make up the `distance` from `counter`.
fn parts(
    literals: &[(Literal, Part)],
    counter: Place,
    distance: i64,
    image: &Image,
) -> Option<Vec<(usize, Reference)>> {
    let address = image.address_of(counter).wrapping_add_signed(distance);
    let entry = image.offset_table.get(&address).copied();
    let base = match entry {
        Some(base) => base,
        None if image.is_linked => Base::Place(image.place_of(address)?),
        None => Base::Place(image.place_in(counter.section, counter.offset.checked_add_signed(distance)?)?),
    };
    let is_call = |target: Place| image.is_linked && image.function_starts.contains(&target);
    let is_jump = matches!(base, Base::Place(target) if target.section == counter.section && !is_call(target));
    let is_jump = is_jump && entry.is_none();
    let reference = |&(literal, part): &(Literal, Part)| {
        let kind = match (part, entry) {
            (Part::Low, None) => RelocationKind::Relative32Low,
            (Part::High, None) => RelocationKind::Relative32High,
            (Part::Whole, None) => RelocationKind::Relative64,
            (Part::Low, Some(_)) => RelocationKind::TableEntry32Low,
            (Part::High, Some(_)) => RelocationKind::TableEntry32High,
            (Part::Whole, Some(_)) => RelocationKind::TableEntry32,
        };
        let reference = match is_jump {
            true => Reference { base, addend: 0, form: Form::Distance(counter, part) },
            false => Reference {
                base,
                addend: literal.place.offset as i64 - counter.offset as i64,
                form: Form::Relocated(kind),
            },
        };
        (literal.line, reference)
    };
    Some(literals.iter().map(reference).collect())
}
