//! What a buffer should hold after a run, and how near an element must come to that.

use amdgcn_assembler::launch_setting::{Number, RunSetting};
use amdgcn_assembler::wording::count;
use amdgcn_semantics::Format;

use crate::buffer::{self, Array, NamedBuffer};
use crate::numbers::Numbers;

/// The typical size of the right values is taken from this many of them.
const SAMPLES: u64 = 1021;

#[derive(Debug)]
pub(crate) struct Expectation {
    pub(crate) buffer: usize,
    pub(crate) right: Array,
    pub(crate) rule: Rule,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    SameBits,
    SameNumber,
    Within { relative: f64, absolute: f64 },
}

/// Sums in another order, and one more rounding on the way, stay within this.
fn default_tolerance(format: Format) -> f64 {
    match format {
        Format::F64 => 1e-12,
        Format::F32 => 1e-5,
        Format::F16 | Format::Bf16 => 2.0 * format.epsilon(),
        _ => format.epsilon(),
    }
}

impl Expectation {
    /// What the buffer does not say of its type and shape, it takes from `right`.
    pub(crate) fn new(
        buffer: usize,
        own: &mut NamedBuffer,
        mut right: Array,
        setting: &RunSetting,
    ) -> Result<Expectation, String> {
        let (is_raw, size) = (right.description.is_raw, own.bytes_of(&(0..own.count())).end);
        if (is_raw || own.is_raw) && size != right.buffer.size {
            return Err(format!("it has {}, and the buffer has {size}", count(right.buffer.size, "byte")));
        } else if is_raw {
            right.description = own.clone();
        } else if own.is_raw {
            *own = NamedBuffer { name: own.name.clone(), ..right.description.clone() };
        } else if own.count() != right.description.count() {
            return Err(format!("it is {}, and the buffer is {}", right.description.type_text(), own.type_text()));
        } else if own.shape.len() == 1 {
            own.shape = right.description.shape.clone();
        }
        let has_tolerance = setting.relative_tolerance.or(setting.absolute_tolerance).is_some();
        let rule = match (own.element.element().format(), has_tolerance) {
            (_, true) if own.is_raw => {
                return Err("raw bytes have no tolerance; give their type, as in `f32:@right.bin`".into());
            }
            (_, false) if is_raw => Rule::SameBits,
            (None, _) => Rule::SameNumber,
            (Some(format), _) => {
                let relative = setting.relative_tolerance.unwrap_or(default_tolerance(format));
                // A sum whose terms cancel is only as exact as those terms, which are about as large as other results.
                let absolute = setting.absolute_tolerance.unwrap_or_else(|| relative * typical_magnitude(&right));
                Rule::Within { relative, absolute }
            }
        };
        Ok(Expectation { buffer, right, rule })
    }

    /// A reference in double precision is shown with no more digits than the buffer's own type has.
    pub(crate) fn right_text(&self, own: &NamedBuffer, right: u64) -> String {
        let stated = &self.right.description;
        match own.element.bits_of(stated.element.number(right)) {
            Some(rounded) if matches!(self.rule, Rule::Within { .. }) => own.text(rounded),
            _ => stated.text(right),
        }
    }

    pub(crate) fn accepts(&self, own: &NamedBuffer, got: u64, right: u64) -> bool {
        match self.rule {
            _ if got == right && own.element == self.right.description.element => true,
            Rule::SameBits => false,
            Rule::SameNumber => match (own.element.number(got), self.right.description.element.number(right)) {
                (Number::Integer(got), Number::Integer(right)) => got == right,
                (got, right) => got.as_float() == right.as_float(),
            },
            Rule::Within { relative, absolute } => {
                let (value, right) = (own.element.decode(got), self.right.description.element.decode(right));
                let is_near = right.is_finite() && (value - right).abs() <= absolute + relative * right.abs();
                is_near || value.is_nan() && right.is_nan() || own.element.bits_of(Number::Float(right)) == Some(got)
            }
        }
    }
}

/// The median of the magnitudes that are neither zero nor infinite.
fn typical_magnitude(array: &Array) -> f64 {
    let Array { description, buffer } = array;
    let samples = SAMPLES.min(description.count());
    let magnitude = |sample: u64| {
        let index = sample * description.count() / samples;
        let bits = description.read(index..index + 1, |offset, bytes| buffer::read_initial(buffer, offset, bytes))[0];
        description.element.decode(bits).abs()
    };
    let mut magnitudes = Vec::from_iter((0..samples).map(magnitude).filter(|size| size.is_finite() && *size > 0.0));
    magnitudes.sort_by(f64::total_cmp);
    magnitudes.get(magnitudes.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}
