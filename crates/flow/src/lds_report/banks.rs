//! The bank conflicts of an access, and a change of layout that removes them.

use amdgcn_isa::banks::BankRule;

use super::{Addresses, LdsUse};

/// No padding or swizzle reaches further than the widest row of banks.
const WIDEST_ROW: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BankConflicts {
    /// The cycles of the slowest group of lanes in any wave. 1 means no conflict.
    pub ways: u32,
    /// The most cycles that one wave loses.
    pub cycles: u32,
    /// A wave that has the slowest group.
    pub wave: usize,
}

/// Rows count from the lowest address of the access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cure {
    /// Rows of `pitch` bytes get `padding` more.
    Padding { pitch: u32, padding: u32 },
    /// An address is XORed with `address / pitch % period * unit`.
    Swizzle { pitch: u32, period: u32, unit: u32 },
}

impl Cure {
    fn applied(self, address: u32) -> u32 {
        match self {
            Cure::Padding { pitch, padding } => address.wrapping_add((address / pitch).wrapping_mul(padding)),
            Cure::Swizzle { pitch, period, unit } => address ^ (address / pitch % period * unit),
        }
    }
}

/// Waves whose addresses differ only by a constant have the same conflicts, so one of them stands for all.
fn distinct_waves(addresses: &Addresses) -> impl Iterator<Item = (usize, &[Option<u32>])> {
    let shape = |lanes: &[Option<u32>]| {
        let first = lanes.iter().flatten().next().copied().unwrap_or(0);
        Vec::from_iter(lanes.iter().map(|lane| lane.map(|address| address.wrapping_sub(first))))
    };
    let mut shapes = Vec::new();
    addresses.lanes.chunks(addresses.wave_size).enumerate().filter(move |(_, lanes)| {
        let shape = shape(lanes);
        let is_new = !shapes.contains(&shape);
        shapes.extend(is_new.then_some(shape));
        is_new
    })
}

fn count(addresses: &Addresses, rule: &BankRule) -> BankConflicts {
    let mut worst = BankConflicts { ways: 0, cycles: 0, wave: 0 };
    for (wave, lanes) in distinct_waves(addresses) {
        let in_wave = rule.conflicts(lanes);
        worst.cycles = worst.cycles.max(in_wave.cycles);
        if in_wave.ways > worst.ways {
            worst = BankConflicts { ways: in_wave.ways, wave, ..worst };
        }
    }
    worst
}

impl LdsUse {
    /// Whether each address is a multiple of the access's width. The rules hold only for those that are.
    pub fn is_aligned(&self) -> bool {
        let Some(addresses) = &self.addresses else { return true };
        let Some(&first) = addresses.lanes.iter().flatten().next() else { return true };
        // An unknown base is taken to align the first address.
        let start = if addresses.is_relative { -self.access.offsets[0] as u32 } else { first };
        let width = self.access.bytes.next_power_of_two();
        addresses.spacing >= width.ilog2()
            && self.access.offsets.iter().all(|&offset| start.wrapping_add_signed(offset).is_multiple_of(width))
    }

    /// `None` without a rule, or without known and aligned addresses. A pair's cycles are those of both its halves.
    pub fn conflicts(&self) -> Option<BankConflicts> {
        let (rule, addresses) = self.rule.as_ref().zip(self.addresses.as_ref()).filter(|_| self.is_aligned())?;
        let conflicts = *self.conflicts.get_or_init(|| count(addresses, rule));
        Some(BankConflicts { cycles: conflicts.cycles * self.access.offsets.len() as u32, ..conflicts })
    }

    /// The least padding and the simplest swizzle with which no wave has a conflict here, where there are such.
    pub fn cures(&self) -> Vec<Cure> {
        let (Some(rule), Some(addresses), Some(conflicts)) = (&self.rule, &self.addresses, self.conflicts()) else {
            return Vec::new();
        };
        let lowest = addresses.lanes.iter().flatten().min().copied().unwrap_or(0);
        let works = |cure: &Cure| {
            let cured = |lanes: &[Option<u32>]| {
                Vec::from_iter(lanes.iter().map(|lane| lane.map(|address| cure.applied(address - lowest))))
            };
            addresses.lanes.chunks(addresses.wave_size).all(|lanes| rule.conflicts(&cured(lanes)).ways == 1)
        };
        // A tile's pitch shows as the step between lanes whose numbers differ in one bit.
        let (lanes, unit) = (&addresses.lanes[conflicts.wave * addresses.wave_size..], rule.bytes.next_power_of_two());
        let steps = (0..addresses.wave_size.ilog2()).filter_map(|bit| Some(lanes[0]?.abs_diff(lanes[1 << bit]?)));
        let mut pitches = Vec::from_iter(steps.filter(|&step| conflicts.ways > 1 && step > unit && step % unit == 0));
        pitches.dedup();
        let paddings = pitches.iter().flat_map(|&pitch| {
            (unit..=pitch.min(WIDEST_ROW / 2))
                .step_by(unit as usize)
                .map(move |padding| Cure::Padding { pitch, padding })
        });
        let swizzles = pitches.iter().filter(|pitch| pitch.is_power_of_two()).flat_map(|&pitch| {
            let spans = (1..=(pitch.min(WIDEST_ROW) / unit).ilog2()).map(move |bits| unit << bits);
            spans.flat_map(move |span| {
                let units = (0..(span / unit).ilog2()).map(move |bits| unit << bits);
                units.map(move |unit| Cure::Swizzle { pitch, period: span / unit, unit })
            })
        });
        paddings.clone().find(works).into_iter().chain(swizzles.clone().find(works)).collect()
    }
}
