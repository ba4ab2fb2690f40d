//! Compares a buffer with what it should hold, and says how it differs.

mod pattern;

use std::ops::Range;

use amdgcn_emulator::{Actor, Contents, Machine, Region, WaveId};

use crate::buffer::{self, chunks};
use crate::expectation::{Expectation, Rule};
use crate::numbers::{Numbers, with_digits};
use crate::prepare::Prepared;
pub(crate) use pattern::merged;

/// Wrong elements that lie in more separate runs are counted, but get no pattern.
const MOST_RUNS: usize = 1 << 22;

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
