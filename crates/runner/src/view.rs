//! What a run did, in short: one sentence, and a few elements of each buffer that it wrote.

use std::ops::Range;

use amdgcn_assembler::wording::{count, list};
use amdgcn_emulator::{Contents, Machine};

use crate::buffer::{self, chunks};
use crate::compare::{is_among, merged};
use crate::numbers::Numbers;
use crate::prepare::Prepared;
use crate::settings::sides;

/// How many are shown from the start and from the end.
const COLUMNS: (u64, u64) = (6, 2);
const ROWS: (u64, u64) = (3, 1);

/// The positions to show, with `None` where some are left out.
fn ends(range: Range<u64>, (first, last): (u64, u64)) -> Vec<Option<u64>> {
    if range.end - range.start <= first + last + 1 {
        return range.map(Some).collect();
    }
    let (head, tail) = (range.start..range.start + first, range.end - last..range.end);
    head.map(Some).chain([None]).chain(tail.map(Some)).collect()
}

impl Prepared {
    /// `findings` is how many warnings and errors the caller shows.
    pub fn sentence(&self, machine: &Machine, findings: usize) -> String {
        let launch = &self.launch;
        let grid = format!(
            "{} of {}",
            count(sides(launch.workgroups), "workgroup"),
            count(sides(launch.workgroup_size), "work-item")
        );
        let found = if findings == 0 { "no finding".into() } else { count(findings, "finding") };
        let steps = count(machine.steps(), "instruction");
        match machine.is_complete() {
            true if findings == 0 && self.has_expectations() && self.wrong_results(machine).is_empty() => {
                format!("{} ran {grid} in {steps}, with {found} and the expected results.", self.name)
            }
            true if self.skips_expectations && !self.has_expectations() => format!(
                "{} ran {grid} in {steps}, with {found}. The file's `expect` is for other inputs, and was not checked.",
                self.name
            ),
            true => format!("{} ran {grid} in {steps}, with {found}.", self.name),
            false => format!("{} stopped unfinished after {steps}, with {found}.", self.name),
        }
    }

    /// Says which of the instructions that were run may round otherwise on a GPU, if any may.
    pub fn approximation_note(&self, machine: &Machine) -> Option<String> {
        let names = machine.approximations();
        let listed = list(names.iter().map(|name| name.to_string()), "and");
        (!names.is_empty()).then(|| format!("A GPU's results may differ in their last bits, because of {listed}."))
    }

    /// The elements that the run has written, sorted and merged.
    pub(crate) fn written_elements(&self, machine: &Machine, buffer: usize) -> Vec<Range<u64>> {
        let elements = machine.written_ranges(buffer).into_iter().map(|bytes| self.buffers[buffer].elements_in(&bytes));
        merged(elements.filter(|elements| !elements.is_empty()))
    }

    /// A few lines for each buffer that the run has written. Each line ends in a line break.
    pub fn views(&self, machine: &Machine) -> String {
        let views = String::from_iter((0..self.buffers.len()).filter_map(|buffer| self.view(machine, buffer)));
        if views.is_empty() && !self.buffers.is_empty() { "It wrote no buffer.\n".into() } else { views }
    }

    fn view(&self, machine: &Machine, buffer: usize) -> Option<String> {
        let (own, written) = (&self.buffers[buffer], self.written_elements(machine, buffer));
        let span = written.first()?.start..written.last()?.end;
        let starts_unwritten = matches!(self.launch.buffers[buffer].contents, Contents::Unwritten);
        let cell = |index: Option<u64>| match index {
            None => "...".into(),
            Some(index) if starts_unwritten && !is_among(&written, index) => "_".into(),
            Some(index) => own.text(self.element(machine, buffer, index)),
        };
        let row = |elements: Range<u64>| {
            Vec::from_iter(
                [own.element_name(elements.start) + ":"]
                    .into_iter()
                    .chain(ends(elements, COLUMNS).into_iter().map(cell)),
            )
        };
        let rows: Vec<Vec<String>> = match own.shape[..] {
            [_, .., columns] if columns > 1 => ends(span.start / columns..span.end.div_ceil(columns), ROWS)
                .into_iter()
                .map(|number| number.map_or(vec!["...".into()], |number| row(number * columns..(number + 1) * columns)))
                .collect(),
            _ => vec![row(span)],
        };
        let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(String::len).max().unwrap_or(0);
        let mut text = format!("{}: {}, {}\n", own.name, own.type_text(), self.statistics(machine, buffer, &written));
        for row in &rows {
            let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell:>0$}", width(column).min(80)));
            text += &format!("  {}\n", Vec::from_iter(cells).join("  "));
        }
        Some(text)
    }

    /// How many elements were written, and the range of their values.
    fn statistics(&self, machine: &Machine, buffer: usize, written: &[Range<u64>]) -> String {
        let own = &self.buffers[buffer];
        let amount: u64 = written.iter().map(|range| range.end - range.start).sum();
        let mut text = if amount == own.count() { "all written".into() } else { format!("{amount} written") };
        if own.is_raw {
            return text;
        }
        // Each has the value and its bits.
        let (mut least, mut greatest, mut nans) = (None::<(f64, u64)>, None::<(f64, u64)>, 0u64);
        for elements in written.iter().flat_map(|range| chunks(range.clone())) {
            for bits in own.read(elements, buffer::reader(machine, buffer)) {
                let value = own.element.decode(bits);
                if value.is_nan() {
                    nans += 1;
                    continue;
                }
                if least.is_none_or(|(least, _)| value < least) {
                    least = Some((value, bits));
                }
                if greatest.is_none_or(|(greatest, _)| value > greatest) {
                    greatest = Some((value, bits));
                }
            }
        }
        if let (Some((_, least)), Some((_, greatest))) = (least, greatest) {
            text += &match least == greatest && nans == 0 {
                true => format!(", each {}", own.text(least)),
                false => format!(", from {} to {}", own.text(least), own.text(greatest)),
            };
        }
        if nans > 0 {
            text += &format!(", {}", count(nans, "NaN"));
        }
        text
    }
}
