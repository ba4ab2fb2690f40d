//! Sets registers and memory, and the formats in which they are shown.

use amdgcn_assembler::launch_setting::ElementType;
use amdgcn_emulator::Region;
use amdgcn_isa::{Half, Register};
use amdgcn_runner::{Numbers, integer_bits, low_bits};

use super::Debugger;
use super::variables::Variable;
use crate::code::{is_vector, singles};
use crate::event::Event;
use crate::expression::Number;
use crate::scene::{Bits, Scene, Storage, width_of};
use crate::shape::{FORMAT_NAMES, Shape, is_float};
use crate::stack::Viewpoint;
use crate::timeline::Intervention;

impl Debugger {
    /// A whole vector register is set in all lanes, each to its own value of the expression. Going back past this
    /// moment undoes it.
    pub fn assign(&mut self, target: &str, value: &str, viewpoint: Viewpoint) -> Result<Variable, String> {
        let (scene, wave) = (self.scene(viewpoint.wave)?, viewpoint.wave);
        let unfit =
            || format!("`{}` cannot be set: name a register, a lane, an LDS word or a buffer's element", target.trim());
        let subject = self.subject_of(target, viewpoint)?.ok_or_else(unfit)?;
        let new = NewValue { scene, viewpoint, text: value.trim(), shape: scene.shape(subject) };
        let interventions = match subject.storage {
            Storage::Register(register, _) if register.count > 2 => {
                return Err(format!("set the registers of `{register}` one at a time"));
            }
            Storage::Register(register, lane) => new.in_register(register, lane)?,
            Storage::Memory(bits) => {
                let bytes = new.in_memory(bits)?;
                vec![Intervention::Write { wave, region: bits.region, offset: bits.bytes().start, bytes }]
            }
            Storage::Array(_) => return Err(unfit()),
        };
        interventions.into_iter().for_each(|intervention| self.timeline.intervene(intervention));
        self.events.push(Event::ValuesChanged);
        self.evaluate(target, viewpoint)
    }

    /// Chooses how a register, a range of them, a buffer or the LDS is shown from now on, in every wave.
    pub fn set_format(&mut self, target: &str, format: &str, viewpoint: Viewpoint) -> Result<(), String> {
        let shape = Shape::named(format, self.code.target());
        if shape.is_none() && format != "auto" {
            return Err(format!("`{format}` is no format: write {FORMAT_NAMES}"));
        }
        match self.subject_of(target, viewpoint)?.map(|subject| subject.storage) {
            Some(Storage::Register(register, _)) => {
                for key in singles(register).map(|single| (single.file, single.first)) {
                    self.formats.registers.remove(&key);
                    self.formats.registers.extend(shape.map(|shape| (key, shape)));
                }
            }
            Some(Storage::Array(region) | Storage::Memory(Bits { region, .. })) if region != Region::Arguments => {
                self.formats.regions.remove(&region);
                self.formats.regions.extend(shape.map(|shape| (region, shape)));
            }
            _ => return Err(format!("`{}` is no register, buffer or LDS word", target.trim())),
        }
        self.events.push(Event::ValuesChanged);
        Ok(())
    }
}

/// What the user has typed, to be read in the shape in which the old value was shown.
struct NewValue<'a> {
    scene: Scene<'a>,
    viewpoint: Viewpoint,
    text: &'a str,
    shape: Shape,
}

impl NewValue<'_> {
    fn in_register(&self, register: Register, lane: Option<usize>) -> Result<Vec<Intervention>, String> {
        let every_lane = 0..if is_vector(register) { self.scene.code.lane_count() } else { 1 };
        let mut values = Vec::new();
        for lane in lane.map_or(every_lane, |lane| lane..lane + 1) {
            let bits = self.bits(lane, width_of(register))?;
            let old = self.scene.register_bits(Register { half: None, ..register }, lane);
            values.push(match register.half {
                None => (lane, bits),
                Some(Half::Low) => (lane, old & 0xffff_0000 | bits),
                Some(Half::High) => (lane, old & 0xffff | bits << 16),
            });
        }
        let set = |(word, register): (u32, Register)| Intervention::Set {
            wave: self.viewpoint.wave,
            register,
            values: values.iter().map(|&(lane, bits)| (lane, (bits >> (32 * word)) as u32)).collect(),
        };
        Ok((0..).zip(singles(register)).map(set).collect())
    }

    /// The whole bytes that hold the new bits.
    fn in_memory(&self, place: Bits) -> Result<Vec<u8>, String> {
        let (shift, range) = (place.first % 8, place.bytes());
        let kept = self.scene.memory_bytes(place) & !(u128::from(low_bits(u64::MAX, place.width)) << shift);
        let all = kept | u128::from(self.bits(0, place.width)?) << shift;
        Ok(all.to_le_bytes()[..(range.end - range.start) as usize].to_vec())
    }

    fn bits(&self, lane: usize, width: u32) -> Result<u64, String> {
        let is_hex = self.text.strip_prefix("0x").is_some_and(|digits| digits.chars().all(|it| it.is_ascii_hexdigit()));
        let Shape::Elements(element, count) = self.shape else { return self.untyped_bits(lane, width) };
        if is_hex {
            return self.untyped_bits(lane, width);
        }
        let listed = self.text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).filter(|it| it.contains(','));
        let parts = listed.map_or(vec![self.text; count as usize], |listed| listed.split(',').collect());
        if parts.len() != count as usize {
            return Err(format!("`{}` takes {count} values, not {}", self.shape.name(), parts.len()));
        }
        let mut bits = 0;
        for (position, part) in (0..).zip(parts) {
            bits |= match self.number(part, lane)? {
                number if is_float(element) => element.encode(number.real()),
                Number::Integer(integer) => fitted(integer, element.bits())?,
                Number::Real(real) => {
                    return Err(format!(
                        "this holds `{}`, which {real} is not: choose a float's format first",
                        element.name()
                    ));
                }
            } << (position * element.bits());
        }
        Ok(bits)
    }

    fn untyped_bits(&self, lane: usize, width: u32) -> Result<u64, String> {
        match (self.number(self.text, lane)?, width) {
            (Number::Integer(integer), _) => fitted(integer, width),
            (Number::Real(real), 16) => Ok(ElementType::F16.encode(real)),
            (Number::Real(real), 32) => Ok(ElementType::F32.encode(real)),
            (Number::Real(real), 64) => Ok(real.to_bits()),
            (Number::Real(real), _) => Err(format!("{real} is not an integer")),
        }
    }

    fn number(&self, text: &str, lane: usize) -> Result<Number, String> {
        self.scene.number(&self.scene.code.parse(text, self.viewpoint.statement)?, lane)
    }
}

fn fitted(integer: i64, width: u32) -> Result<u64, String> {
    integer_bits(integer.into(), width).ok_or_else(|| format!("{integer} does not fit in {width} bits"))
}
