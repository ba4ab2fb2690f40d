//! The sizes of an image instruction's data and address.

use super::{Checked, Violation, require};
use crate::modifier::declarations::DIMENSIONS;
use crate::violation::{AddressSize, DataSize};
use crate::{Encoding, Feature, Instruction, Property, Role};

impl DataSize {
    /// `None` if the instruction has no mask, or something is unknown.
    pub fn of(instruction: &Instruction) -> Option<DataSize> {
        let mask = (instruction.number(Role::Dmask)? & 0xf) as u8;
        Some(DataSize {
            mask,
            components: if instruction.is(Property::Gather) { 4 } else { mask.count_ones().max(1) as u8 },
            d16: instruction.is_set(Role::D16),
            packs: !instruction.target.has(Feature::UnpackedD16Vmem),
            tfe: instruction.is_set(Role::Tfe),
            found: instruction.register(Role::Vdata),
        })
    }

    pub fn expected(&self) -> u8 {
        (if self.d16 && self.packs { self.components.div_ceil(2) } else { self.components }) + u8::from(self.tfe)
    }
}

impl AddressSize {
    pub fn of(instruction: &Instruction) -> Option<AddressSize> {
        let dimension = instruction.number(Role::Dim)? as u8;
        let shape = DIMENSIONS.get(usize::from(dimension))?;
        let a16 = instruction.is_set(Role::A16);
        let addresses = || instruction.operands.iter().filter(|operand| operand.role.is_vector_address());
        let sizes =
            addresses().map(|address| address.register().map(|register| register.count).filter(|&count| count > 0));
        Some(AddressSize {
            dimension,
            extra: instruction.form.row().extra_addresses,
            coordinates: if instruction.is(Property::Coordinates) { shape.coordinates } else { 0 },
            level: instruction.is(Property::LevelOfDetail),
            gradients: if instruction.is(Property::Gradients) { shape.gradients } else { 0 },
            a16,
            half_gradients: instruction.is(Property::G16) || a16 && !instruction.target.has(Feature::G16),
            found: sizes.into_iter().try_fold(0_u8, |total, size| Some(total.saturating_add(size?)))?,
            entries: addresses().count() as u8,
            range: instruction.register(Role::Vaddr).filter(|_| addresses().count() == 1),
        })
    }

    pub(crate) fn coordinate_registers(&self) -> u8 {
        (self.coordinates + u8::from(self.level)).div_ceil(1 + u8::from(self.a16))
    }

    /// 16-bit gradients pack in pairs, separately for each of the two directions.
    pub(crate) fn gradient_registers(&self) -> u8 {
        if self.half_gradients { (self.gradients / 2).next_multiple_of(2) } else { self.gradients }
    }

    pub fn expected(&self) -> u8 {
        self.extra + self.coordinate_registers() + self.gradient_registers()
    }

    /// A range may be padded to a size that older assemblers needed.
    fn is_met(&self) -> bool {
        match (self.entries, self.expected()) {
            (1, 13..) => self.found == 16,
            (1, 5..=7) if self.found == 8 => true,
            (_, expected) => self.found == expected,
        }
    }
}

pub(super) fn check(instruction: &Instruction) -> Checked {
    if !matches!(instruction.encoding(), Encoding::Mimg | Encoding::Vimage | Encoding::Vsample) {
        return Ok(());
    }
    if instruction.is(Property::TensorCnt) {
        return require(!instruction.is_set(Role::R128), instruction.span_of(Role::R128), || {
            Violation::UnsupportedModifier
        });
    }
    if instruction.is(Property::RayTracing) {
        let needs_a16 = instruction.is(Property::HalfRay);
        return require(instruction.is_set(Role::A16) == needs_a16, instruction.span_of(Role::A16), || {
            Violation::RayPrecision { needs_a16 }
        });
    }
    if instruction.target.generation() >= 10 {
        require(instruction.operand(Role::Dim).is_some(), None, || Violation::MissingDimension)?;
    }
    let dimension = instruction.number(Role::Dim).and_then(|value| DIMENSIONS.get(value as usize));
    let suits = !instruction.is(Property::Multisample) || dimension.is_none_or(|dimension| dimension.multisampled);
    require(suits, instruction.span_of(Role::Dim), || Violation::NeedsMultisampledDimension)?;
    data(instruction)?;
    let Some(size) = AddressSize::of(instruction) else { return Ok(()) };
    let mut spans =
        instruction.operands.iter().filter(|operand| operand.role.is_vector_address()).map(|operand| operand.span);
    let whole = spans.next().map(|first| first.to(spans.next_back().unwrap_or(first)));
    require(size.is_met(), whole, || Violation::ImageAddress(size))
}

fn data(instruction: &Instruction) -> Checked {
    let Some(size) = DataSize::of(instruction) else { return Ok(()) };
    let mask_span = instruction.span_of(Role::Dmask);
    require(!instruction.is(Property::Gather) || size.mask.count_ones() == 1, mask_span, || Violation::GatherMask)?;
    let is_atomic = instruction.is(Property::Load) && instruction.is(Property::Store);
    require(!is_atomic || matches!(size.mask, 0x1 | 0x3 | 0xf), mask_span, || Violation::AtomicMask)?;
    let is_met = size.found.is_none_or(|found| found.count == 0 || found.count == size.expected());
    require(is_met, instruction.span_of(Role::Vdata), || Violation::ImageData(size))
}
