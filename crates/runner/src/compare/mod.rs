//! Compares a buffer with what it should hold, and says how it differs.

mod pattern;

use std::ops::Range;

use amdgcn_assembler::launch_setting::{Number, RunSetting};
use amdgcn_assembler::wording::count;
use amdgcn_emulator::{Actor, Contents, Machine, Region, WaveId};
use amdgcn_semantics::Format;

use crate::buffer::{self, Array, NamedBuffer, chunks};
use crate::numbers::{Numbers, with_digits};
use crate::prepare::Prepared;
pub(crate) use pattern::merged;

/// The typical size of the right values is taken from this many of them.
const SAMPLES: u64 = 1021;
/// Wrong elements that lie in more separate runs are counted, but get no pattern.
const MOST_RUNS: usize = 1 << 22;

#[derive(Debug)]
pub(crate) struct Expectation {
    pub(crate) buffer: usize,
    right: Array,
    rule: Rule,
}

#[derive(Clone, Copy, Debug)]
enum Rule {
    SameBits,
    SameNumber,
    Within { relative: f64, absolute: f64 },
}

#[derive(Clone, Debug)]
pub struct WrongResult {
    pub buffer: usize,
    /// The first byte of the first wrong element.
    pub first_offset: u64,
    /// The last store to that element.
    pub writer: Option<Actor>,
    pub message: String,
}

/// An element that is wrong, with its bits and the right ones.
#[derive(Clone, Copy)]
struct Difference {
    index: u64,
    got: u64,
    right: u64,
}

#[derive(Default)]
struct Differences {
    count: u64,
    runs: Vec<Range<u64>>,
    first: Option<Difference>,
    /// Of those that a store has written and that are finite, with the size of its error.
    largest: Option<(f64, Difference)>,
    unwritten: u64,
    not_finite: u64,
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
    fn right_text(&self, own: &NamedBuffer, right: u64) -> String {
        let stated = &self.right.description;
        match own.element.bits_of(stated.element.number(right)) {
            Some(rounded) if matches!(self.rule, Rule::Within { .. }) => own.text(rounded),
            _ => stated.text(right),
        }
    }

    fn accepts(&self, own: &NamedBuffer, got: u64, right: u64) -> bool {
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

/// Whether one of the sorted ranges holds the value.
pub(crate) fn is_among(ranges: &[Range<u64>], value: u64) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= value)).is_some_and(|range| range.start <= value)
}

impl Prepared {
    /// One for each buffer that differs from what is expected. A run that has not finished has none.
    pub fn wrong_results(&self, machine: &Machine) -> Vec<WrongResult> {
        let expectations = self.expectations.iter().filter(|_| machine.is_complete());
        expectations.filter_map(|expectation| self.wrong_result(machine, expectation)).collect()
    }

    fn differences(&self, machine: &Machine, expectation: &Expectation, written: &[Range<u64>]) -> Differences {
        let (own, right) = (&self.buffers[expectation.buffer], &expectation.right);
        let starts_unwritten = matches!(self.launch.buffers[expectation.buffer].contents, Contents::Unwritten);
        let mut found = Differences::default();
        for elements in chunks(0..own.count()) {
            let got = own.read(elements.clone(), buffer::reader(machine, expectation.buffer));
            let wanted = right
                .description
                .read(elements.clone(), |offset, bytes| buffer::read_initial(&right.buffer, offset, bytes));
            for (index, (got, wanted)) in elements.zip(got.into_iter().zip(wanted)) {
                // On a GPU, an element that nothing has written holds anything, even where 0 is expected.
                if expectation.accepts(own, got, wanted) && (!starts_unwritten || is_among(written, index)) {
                    continue;
                }
                let difference = Difference { index, got, right: wanted };
                let error = (own.element.decode(got) - right.description.element.decode(wanted)).abs();
                found.count += 1;
                found.first.get_or_insert(difference);
                let has_room = found.runs.len() < MOST_RUNS;
                match found.runs.last_mut() {
                    Some(run) if run.end == index => run.end += 1,
                    _ if has_room => found.runs.push(index..index + 1),
                    _ => {}
                }
                if !is_among(written, index) {
                    found.unwritten += 1;
                } else if !own.element.decode(got).is_finite() {
                    found.not_finite += 1;
                } else if error.is_finite() && found.largest.is_none_or(|(largest, _)| error > largest) {
                    found.largest = Some((error, difference));
                }
            }
        }
        found
    }

    fn wrong_result(&self, machine: &Machine, expectation: &Expectation) -> Option<WrongResult> {
        let (buffer, own) = (expectation.buffer, &self.buffers[expectation.buffer]);
        let written = self.written_elements(machine, buffer);
        let found = self.differences(machine, expectation, &written);
        let first = found.first?;
        let first_offset = own.bytes_of(&(first.index..first.index + 1)).start;
        let writer = machine.writer(Region::Buffer(buffer), WaveId::default(), first_offset);

        let extent = match (found.count, own.count()) {
            (1, 1) => "its one element".into(),
            (wrong, all) if wrong == all => format!("all {all} elements"),
            (wrong, all) => {
                let has_pattern = wrong > 1 && found.runs.len() < MOST_RUNS;
                let pattern = has_pattern.then(|| pattern::describe(&found.runs, &own.shape)).flatten();
                format!("{wrong} of {all} elements{}", pattern.map_or(String::new(), |text| format!(" ({text})")))
            }
        };
        let right_text = |difference: Difference| expectation.right_text(own, difference.right);
        let (name, got, right) = (own.element_name(first.index), own.text(first.got), right_text(first));
        let is_untouched = found.count > 1 && found.unwritten == found.count;
        let example = match writer {
            _ if is_untouched => format!("Nothing wrote any of them, and `{name}` should be {right}"),
            _ if !is_among(&written, first.index) => format!("Nothing wrote `{name}`, which should be {right}"),
            Some(actor) => format!("`{name}` is {got}, not {right}, as {} stored it here", self.actor_name(actor)),
            None => format!("`{name}` is {got}, not {right}; a run without `--no-checks` names its store"),
        };
        let mut sentences = vec![format!("`{}` is wrong in {extent}", own.name), example];
        if let Some((error, at)) = found.largest.filter(|_| found.count > 1 && !own.is_raw) {
            let (error, name) = (with_digits(error, 3), own.element_name(at.index));
            let values = if at.index == first.index {
                String::new()
            } else {
                format!(": {} for {}", own.text(at.got), right_text(at))
            };
            sentences.push(format!("The largest error is {error:?}, in `{name}`{values}"));
        }
        for (amount, state) in [(found.unwritten, "unwritten"), (found.not_finite, "NaN or infinite")] {
            match amount {
                _ if amount == 0 || found.count == 1 || is_untouched => {}
                1 => sentences.push(format!("One of them is {state}")),
                _ if amount == found.count => sentences.push(format!("All of them are {state}")),
                _ => sentences.push(format!("{amount} of them are {state}")),
            }
        }
        if let (Rule::Within { relative, absolute }, Some((error, _))) = (expectation.rule, found.largest)
            && error < 100.0 * absolute
        {
            let (relative, absolute) = (with_digits(relative, 2), with_digits(absolute, 2));
            sentences.push(format!("The tolerance is `--rtol {relative:?} --atol {absolute:?}`"));
        }
        Some(WrongResult { buffer, first_offset, writer, message: sentences.join(". ") })
    }
}
