//! Finds the formula behind a number for each work-item, in terms of lanes, waves and work-item ids.

use amdgcn_flow::launch::Launch;
use amdgcn_isa::launch::Axis;

/// A part of a sum: a name, or a formula in brackets, and its factor.
pub(super) type Term = (String, u32);

#[derive(Debug, PartialEq)]
pub struct Pattern {
    pub(super) constant: u32,
    pub(super) terms: Vec<Term>,
}

impl Pattern {
    /// `lanes` has a number for each work-item, or `None` where its lane is off.
    pub fn of_lanes(lanes: &[Option<u32>], launch: &Launch) -> Option<Pattern> {
        let first = (*lanes.first()?)?;
        let numbers = Vec::from_iter(lanes.iter().map(|lane| lane.unwrap_or(first)));
        find(&numbers, Some(&Vec::from_iter(lanes.iter().map(Option::is_some))), launch)
    }

    /// The formula, with a constant added.
    pub fn plus(&self, constant: u32) -> String {
        sum(&self.terms, self.constant.wrapping_add(constant))
    }
}

/// `numbers` has one for each work-item, x fastest. Those that are not `active` may differ from the pattern.
pub(super) fn find(numbers: &[u32], active: Option<&[bool]>, launch: &Launch) -> Option<Pattern> {
    let numbers = &numbers[..numbers.len().min(launch.work_items() as usize)];
    let search = Search { numbers, active, launch, base: *numbers.first()? };
    search.by_axes().or_else(|| search.by_sum_of_bits()).or_else(|| search.by_xor_of_bits())
}

/// The numbers of one wave as a formula in `lane`, such as `lane * 4 + 16`. Lanes that are off may hold anything.
pub fn lane_formula(numbers: &[u32], active: &[bool]) -> Option<String> {
    let mut on = (0..).zip(numbers).zip(active).filter(|(_, is_on)| **is_on).map(|((lane, &number), _)| (lane, number));
    let (first_lane, first) = on.next()?;
    let stride =
        on.next().map_or(0, |(lane, number): (i32, u32)| number.wrapping_sub(first) as i32 / (lane - first_lane));
    // The search reads its guesses from the lowest lanes, so those that are off continue the line of the first two.
    let on_line = |lane: i32| first.wrapping_add_signed(stride.wrapping_mul(lane - first_lane));
    let filled =
        (0..).zip(numbers).zip(active).map(|((lane, &number), &is_on)| if is_on { number } else { on_line(lane) });
    let pattern = find(&Vec::from_iter(filled), Some(active), &Launch::unknown(numbers.len() as u8))?;
    Some(sum(&pattern.terms, pattern.constant))
}

struct Search<'a> {
    numbers: &'a [u32],
    active: Option<&'a [bool]>,
    launch: &'a Launch,
    base: u32,
}

impl Search<'_> {
    fn holds(&self, formula: impl Fn(u32) -> u32) -> bool {
        let is_active = |item: u32| self.active.and_then(|active| active.get(item as usize)).is_none_or(|&is_on| is_on);
        (0..).zip(self.numbers).all(|(item, &number)| !is_active(item) || formula(item) == number)
    }

    fn is_one_row(&self) -> bool {
        self.launch.workgroup_size[0] == self.launch.work_items()
    }

    /// The bits of a work-item's index.
    fn bits(&self) -> std::ops::Range<u32> {
        0..self.numbers.len().next_power_of_two().ilog2()
    }

    fn by_axes(&self) -> Option<Pattern> {
        let [width, height, depth] = self.launch.workgroup_size;
        let axes = [(1, width), (width, height), (width * height, depth)];
        let step = |(stride, side): (u32, u32)| {
            self.numbers.get(stride as usize).filter(|_| side > 1).map_or(0, |next| next.wrapping_sub(self.base))
        };
        let factors = axes.map(step);
        let formula = |item: u32| {
            let parts =
                axes.iter().zip(factors).map(|((stride, side), factor)| (item / stride % side).wrapping_mul(factor));
            parts.fold(self.base, u32::wrapping_add)
        };
        let is_one_wave = self.is_one_row() && width <= self.launch.wave_size.into();
        let name = |axis: Axis| if is_one_wave { "lane".into() } else { format!("work-item {}", axis.name()) };
        let terms = Axis::ALL.into_iter().zip(factors).rev().filter(|(_, factor)| *factor != 0);
        self.holds(formula)
            .then(|| Pattern { constant: self.base, terms: terms.map(|(axis, factor)| (name(axis), factor)).collect() })
    }

    fn by_sum_of_bits(&self) -> Option<Pattern> {
        let weights = Vec::from_iter(self.bits().map(|bit| self.numbers[1 << bit].wrapping_sub(self.base)));
        let formula = |item: u32| {
            self.bits().map(|bit| weights[bit as usize] * (item >> bit & 1)).fold(self.base, u32::wrapping_add)
        };
        let terms = self.fields(|bit| weights[bit as usize]);
        self.holds(formula).then_some(Pattern { constant: self.base, terms })
    }

    /// A swizzle: fields that are shifted into place and combined without carries.
    fn by_xor_of_bits(&self) -> Option<Pattern> {
        let flips = Vec::from_iter(self.bits().map(|bit| self.numbers[1 << bit] ^ self.base));
        let formula =
            |item: u32| self.bits().fold(self.base, |all, bit| all ^ (flips[bit as usize] * (item >> bit & 1)));
        let shifted = (-10..32).rev().flat_map(|shift: i32| {
            let place = |bit: u32| bit.checked_add_signed(shift).and_then(|place| 1u32.checked_shl(place)).unwrap_or(0);
            self.fields(|bit| flips[bit as usize] & place(bit))
        });
        let touched = flips.iter().fold(0, |all, flip| all | flip);
        let mut parts = Vec::from_iter(shifted.map(|term| format!("({})", product(&term))));
        parts.extend((self.base & touched != 0).then(|| (self.base & touched).to_string()));
        let term = (format!("({})", parts.join(" ^ ")), 1);
        (parts.len() <= 5 && self.holds(formula)).then(|| Pattern { constant: self.base & !touched, terms: vec![term] })
    }

    /// The runs of bits in which each weighs twice as much as the one before, highest first.
    fn fields(&self, weight: impl Fn(u32) -> u32) -> Vec<Term> {
        let bits = Vec::from_iter(self.bits());
        let runs = bits.chunk_by(|&low, &high| {
            weight(high) == weight(low).wrapping_mul(2) && (weight(low) == 0) == (weight(high) == 0)
        });
        runs.rev()
            .filter(|run| weight(run[0]) != 0)
            .map(|run| (self.field(run[0], run.len() as u32), weight(run[0])))
            .collect()
    }

    fn field(&self, low: u32, width: u32) -> String {
        let lane_bits = self.launch.wave_size.ilog2().min(self.bits().end);
        let (name, low, whole) = match low + width {
            end if end <= lane_bits => ("lane", low, lane_bits),
            _ if low >= lane_bits => ("wave", low - lane_bits, self.bits().end - lane_bits),
            _ => (if self.is_one_row() { "work-item x" } else { "work-item" }, low, self.bits().end),
        };
        match (low > 0, low + width < whole) {
            (false, false) => name.into(),
            (false, true) => format!("({name} % {})", 1 << width),
            (true, false) => format!("({name} / {})", 1 << low),
            (true, true) => format!("({name} / {} % {})", 1 << low, 1 << width),
        }
    }
}

/// Small numbers are decimal, and so are the sizes of tiles; masks and flags read better in hexadecimal.
pub fn number(value: u32) -> String {
    match value as i32 {
        signed @ -4096..=0x10000 => signed.to_string(),
        _ => format!("{value:#x}"),
    }
}

/// The set bits of a mask, such as "0 to 15, 20 and 32 to 63".
pub fn ranges(mut mask: u64) -> String {
    let mut parts = Vec::new();
    while mask != 0 {
        let first = mask.trailing_zeros();
        let last = first + (mask >> first).trailing_ones() - 1;
        parts.push(if first == last { first.to_string() } else { format!("{first} to {last}") });
        mask &= !(u64::MAX >> (63 - last));
    }
    amdgcn_assembler::wording::list(parts, "and")
}

pub(super) fn product((name, factor): &Term) -> String {
    if *factor == 1 { name.clone() } else { format!("{name} * {}", number(*factor)) }
}

/// Such as `workgroup x * 256 + lane - 1`.
pub(super) fn sum(terms: &[Term], constant: u32) -> String {
    let is_negative = |value: u32| (-0x10000..0).contains(&(value as i32));
    let magnitude = |value: u32| if is_negative(value) { value.wrapping_neg() } else { value };
    let products =
        terms.iter().map(|(name, factor)| (is_negative(*factor), product(&(name.clone(), magnitude(*factor)))));
    let constant = (constant != 0 || terms.is_empty()).then(|| (is_negative(constant), number(magnitude(constant))));
    let mut parts = Vec::from_iter(products.chain(constant));
    parts.sort_by_key(|(is_negative, _)| *is_negative);
    let signed = parts.into_iter().enumerate().map(|(index, (is_negative, part))| match (index, is_negative) {
        (0, false) => part,
        (0, true) => format!("-{part}"),
        (_, false) => format!(" + {part}"),
        (_, true) => format!(" - {part}"),
    });
    signed.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn formula(workgroup_size: [u32; 3], number: impl Fn(u32) -> u32) -> Option<String> {
        let launch = Launch { workgroup_size, ..Launch::unknown(64) };
        let pattern = find(&Vec::from_iter((0..launch.work_items()).map(number)), None, &launch)?;
        Some(sum(&pattern.terms, pattern.constant))
    }

    #[test]
    fn patterns_are_found() {
        assert_eq!(formula([64, 1, 1], |item| 63 - item).unwrap(), "63 - lane");
        assert_eq!(
            formula([12, 5, 1], |item| item / 12 * 100 + item % 12 * 4).unwrap(),
            "work-item y * 100 + work-item x * 4"
        );
        assert_eq!(
            formula([256, 1, 1], |item| item % 16 * 68 + item % 64 / 16 * 4 + item / 64 * 2048 + 8).unwrap(),
            "wave * 2048 + (lane / 16) * 4 + (lane % 16) * 68 + 8"
        );
        assert_eq!(
            formula([64, 1, 1], |item| (item ^ item >> 3 & 3) * 16).unwrap(),
            "((lane * 16) ^ ((lane / 8 % 4) * 16))"
        );
        assert_eq!(formula([64, 1, 1], |item| item % 3), None);
    }

    #[test]
    fn a_formula_of_addresses_leaves_out_the_lanes_that_are_off() {
        let lanes = Vec::from_iter((0..64).map(|lane| (lane < 8).then_some(lane * 4)));
        assert_eq!(Pattern::of_lanes(&lanes, &Launch::unknown(64)).unwrap().plus(16), "lane * 4 + 16");
    }

    #[test]
    fn lanes_that_are_off_do_not_hide_a_formula() {
        let numbers = Vec::from_iter((0..32).map(|lane| if lane < 3 { 999 } else { lane * 4 + 16 }));
        let active = Vec::from_iter((0..32).map(|lane| lane >= 3));
        assert_eq!(lane_formula(&numbers, &active).unwrap(), "lane * 4 + 16");
    }
}
