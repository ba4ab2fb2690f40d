//! Values on one line. Some editors cannot expand a variable, so that line must say as much as it can.

use amdgcn_assembler::wording::count;
use amdgcn_emulator::{Region, UNSET};
use amdgcn_isa::Register;
use amdgcn_isa::hardware::buffer_resource::{BufferResource, ResourceField};

use crate::code::{Code, is_vector, region_address, singles};
use crate::names::{LDS, argument_name, register_name};
use crate::scene::{Bits, Scene, Storage, Subject, width_of};
use crate::shape::{Shape, is_float};

/// A list of values ends once it has this many characters.
const LIST_LENGTH: usize = 48;

/// The first of some values, between brackets.
pub(crate) fn list(values: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for value in values {
        if text.len() >= LIST_LENGTH {
            return format!("[{text}…]");
        }
        text += &value;
        text += ", ";
    }
    format!("[{}]", text.trim_end_matches(", "))
}

/// Whether each word has the bits that the emulator gives a register until something writes it.
fn is_unset(bits: u64, width: u32) -> bool {
    width >= 32 && (0..width).step_by(32).all(|shift| (bits >> shift) as u32 == UNSET)
}

impl Scene<'_> {
    pub(crate) fn text(self, subject: Subject) -> String {
        let shape = self.shape(subject);
        match subject.storage {
            Storage::Register(register, _) if shape == Shape::Resource => self.resource_text(register),
            Storage::Register(register, lane) if shape == Shape::Separate => self.range_text(subject, register, lane),
            Storage::Register(register, None) if is_vector(register) => self.lanes_text(register, shape),
            Storage::Register(register, lane) => {
                self.value_text(shape, self.register_bits(register, lane.unwrap_or(0)), width_of(register))
            }
            Storage::Memory(bits) => self.value_text(shape, self.memory_bits(bits), bits.width),
            Storage::Array(region) => self.elements_text(subject, region, 0..self.element_count(region)),
        }
    }

    pub(crate) fn elements_text(self, subject: Subject, region: Region, indices: std::ops::Range<u64>) -> String {
        list(indices.map(|index| self.text(subject.part(Storage::Memory(self.element(region, index))))))
    }

    pub(crate) fn value_text(self, shape: Shape, bits: u64, width: u32) -> String {
        if shape != Shape::Hex && is_unset(bits, width) {
            return "unset".to_owned();
        }
        let Shape::Address(region) = shape else { return shape.text(bits, width) };
        let name = self.code.region_name(region);
        match bits.wrapping_sub(region_address(region)) as i64 {
            0 => format!("&{name}"),
            offset @ ..0 => format!("&{name} - {}", offset.unsigned_abs()),
            offset => format!("&{name} + {offset}"),
        }
    }

    /// Scalar registers one by one, and of vector registers what one lane holds.
    fn range_text(self, subject: Subject, register: Register, lane: Option<usize>) -> String {
        let shown = lane.or_else(|| self.lanes().next());
        let values = list(singles(register).map(|single| self.text(subject.part(Storage::Register(single, shown)))));
        match shown {
            Some(shown) if is_vector(register) && lane.is_none() => format!("lane {shown}: {values}"),
            _ => values,
        }
    }

    fn lanes_text(self, register: Register, shape: Shape) -> String {
        let values = Vec::from_iter((0..self.code.lane_count()).map(|lane| self.register_bits(register, lane)));
        let text = |value: u64| self.value_text(shape, value, width_of(register));
        let first = self.lanes().next().unwrap_or(0);
        let everyone = vec![true; values.len()];
        let active = Vec::from_iter((0..values.len()).map(|lane| self.is_active(lane) || self.wave.exec() == 0));
        if values.iter().all(|&value| value == values[first]) {
            format!("{} in all lanes", text(values[first]))
        } else if let Some(formula) = self.formula(shape, &values, &everyone) {
            formula
        } else if self.lanes().all(|lane| values[lane] == values[first]) {
            format!("{} in active lanes", text(values[first]))
        } else if let Some(formula) = self.formula(shape, &values, &active) {
            format!("{formula} in active lanes")
        } else if first == 0 {
            list(values.into_iter().map(text))
        } else {
            format!("from lane {first}: {}", list(values[first..].iter().copied().map(text)))
        }
    }

    /// Integers and addresses in terms of the lane's number, if they follow from it.
    fn formula(self, shape: Shape, values: &[u64], counts: &[bool]) -> Option<String> {
        let (prefix, base) = match shape {
            Shape::Address(region) => (format!("&{} + ", self.code.region_name(region)), region_address(region)),
            Shape::Elements(element, 1) if !is_float(element) && shape.bits() >= Some(32) => (String::new(), 0),
            Shape::Untyped => (String::new(), 0),
            _ => return None,
        };
        let offsets = values.iter().map(|value| value.wrapping_sub(base));
        let fit = offsets.clone().zip(counts).all(|(offset, &counts)| !counts || u32::try_from(offset).is_ok());
        let words = Vec::from_iter(offsets.map(|offset| offset as u32));
        Some(prefix + &amdgcn_lints::wording::lane_formula(&words, counts).filter(|_| fit)?)
    }

    /// Each field's name, and its value with what that means.
    pub(crate) fn resource_fields(self, register: Register) -> Vec<(&'static str, String)> {
        let word = |index: usize| (u32::MAX, self.wave.get(register.file, register.first + index as u16, 0));
        let resource = BufferResource::new(std::array::from_fn(word));
        let text = |field: &ResourceField| {
            let value = resource.get(field).unwrap_or(0);
            match (field.low, field.meaning(value)) {
                (0, _) => self.value_text(
                    self.region_around([value].into_iter()).map_or(Shape::Hex, Shape::Address),
                    value,
                    48,
                ),
                (_, "") => value.to_string(),
                (_, meaning) => format!("{value} ({meaning})"),
            }
        };
        ResourceField::all(self.code.target()).iter().map(|field| (field.name, text(field))).collect()
    }

    fn resource_text(self, register: Register) -> String {
        let mut fields = self.resource_fields(register);
        fields.retain(|(name, value)| matches!(*name, "base" | "num_records") || *name == "stride" && value != "0");
        Vec::from_iter(fields.iter().map(|(name, value)| format!("{name} {value}"))).join(", ")
    }

    pub(crate) fn type_name(self, subject: Subject) -> String {
        match subject.storage {
            Storage::Array(Region::Buffer(buffer)) if !self.code.prepared.buffers[buffer].is_raw => {
                self.code.prepared.buffers[buffer].type_text()
            }
            Storage::Array(region) => count(self.code.region_bytes(region), "byte"),
            _ => self.shape(subject).name(),
        }
    }

    /// An expression that means the storage wherever it is evaluated.
    pub(crate) fn expression_of(self, storage: Storage) -> String {
        match storage {
            Storage::Register(register, Some(lane)) if is_vector(register) => format!("{register}[{lane}]"),
            Storage::Register(register, _) => register_name(register),
            Storage::Array(region) => self.code.array_name(region),
            Storage::Memory(Bits { region: Region::Arguments, first, .. }) => {
                let mut parameters = self.code.prepared.arguments.iter();
                let parameter = parameters.find(|parameter| u64::from(parameter.offset) * 8 == first);
                parameter.map_or(String::new(), |parameter| argument_name(&parameter.name))
            }
            Storage::Memory(Bits { region: Region::Lds, first, .. }) => format!("{LDS}[{}]", first / 8),
            Storage::Memory(Bits { region, first, .. }) => {
                format!("{}[{}]", self.code.array_name(region), first / u64::from(self.element(region, 0).width))
            }
        }
    }
}

impl Code {
    fn region_name(&self, region: Region) -> &str {
        if let Region::Buffer(buffer) = region { &self.prepared.buffers[buffer].name } else { "args" }
    }

    fn array_name(&self, region: Region) -> String {
        if let Region::Buffer(buffer) = region {
            argument_name(&self.prepared.buffers[buffer].name)
        } else {
            LDS.into()
        }
    }
}
