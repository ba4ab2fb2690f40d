//! LDS bank conflicts. An instruction serves its lanes in fixed groups, and a group takes as many cycles as the most
//! distinct words that it asks of one bank. The groups and the number of banks depend on the instruction and the GPU.

use crate::Target;

pub const BANK_BYTES: u32 = 4;

/// How well a rule is founded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Evidence {
    /// The rule reproduces published measurements.
    Measured,
    /// AMD describes or models it.
    Documented,
    /// The rule is taken from a similar instruction or a similar GPU.
    Inferred,
    /// Two sources disagree, so only conflicts that both predict are counted.
    Disputed,
}

impl Evidence {
    pub fn name(self) -> &'static str {
        ["measured", "documented", "inferred", "disputed"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Grouping {
    /// Each group is this many consecutive lanes.
    Runs(u8),
    /// The group of each four lanes among 32.
    Quads([u8; 8]),
}

const EIGHTS: Grouping = Grouping::Quads([0, 1, 2, 3, 1, 0, 3, 2]);
const SIXTEENS: Grouping = Grouping::Quads([0, 1, 1, 0, 1, 0, 0, 1]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BankRule {
    pub banks: u32,
    pub evidence: Evidence,
    /// What each lane moves.
    pub bytes: u32,
    grouping: Grouping,
}

/// What one wave's access costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conflicts {
    /// The cycles of the slowest group. 1 means no conflict.
    pub ways: u32,
    /// The cycles that all groups lose, which is what the counter `SQ_LDS_BANK_CONFLICT` counts.
    pub cycles: u32,
    /// The slowest group, and its busiest bank.
    pub group: usize,
    pub bank: u32,
}

impl BankRule {
    /// The rule for a load or a store of `bytes` for each lane, or for each half of a pair such as `ds_read2_b32`.
    /// `None` where no source gives one.
    pub fn of(target: &Target, stores: bool, bytes: u32, is_pair: bool) -> Option<BankRule> {
        use {Evidence::*, Grouping::Runs};
        let version = target.processor().version();
        let (banks, grouping, evidence) = match (version, stores, bytes) {
            ((9, 0, 10) | (9, 4, _), ..) => match (stores, bytes) {
                (false, 4) => (32, Runs(32), Measured),
                (false, 8) => (32, Runs(16), if is_pair { Documented } else { Measured }),
                (false, 12) => (32, EIGHTS, Inferred),
                (false, 16) => (32, EIGHTS, Measured),
                (true, 4) => (32, Runs(32), Documented),
                (true, 8) => (32, Runs(16), Inferred),
                (true, 16) => (32, Runs(8), Documented),
                _ => return None,
            },
            _ if is_pair => return None,
            ((9, 5, _), false, 4) => (32, Runs(32), Disputed),
            ((9, 5, _), false, 8) => (64, Runs(32), Measured),
            ((9, 5, _), false, 12) => (32, EIGHTS, Measured),
            ((9, 5, _), false, 16) => (64, SIXTEENS, Measured),
            ((9, 5, _), true, 4) => (32, Runs(32), Inferred),
            ((9, 5, _), true, 8) => (32, Runs(16), Measured),
            ((9, 5, _), true, 16) => (32, Runs(8), Inferred),
            _ if stores || target.wave_size() != 32 => return None,
            ((11, ..) | (12, 0, _), _, 4) => (32, Runs(32), Measured),
            ((11, ..) | (12, 0, _), _, 8) => (32, Runs(16), Measured),
            ((11, ..), _, 16) => (32, EIGHTS, Measured),
            ((12, 0, _), _, 16) => (32, Runs(8), Measured),
            _ => return None,
        };
        let was_examined = matches!(version, (9, 4, 2) | (9, 5, 0) | (11, 0, 0) | (12, 0, 1));
        let carried_over = !was_examined || is_pair && (stores || bytes != 8);
        Some(BankRule {
            banks,
            grouping,
            bytes,
            evidence: if carried_over { evidence.max(Inferred) } else { evidence },
        })
    }

    /// Only lanes of one group can conflict.
    pub fn group_of(&self, lane: usize) -> usize {
        match self.grouping {
            Grouping::Runs(length) => lane / usize::from(length),
            Grouping::Quads(groups) => usize::from(groups[lane % 32 / 4]) + lane / 32 * self.groups(32),
        }
    }

    /// The cycles that a wave of so many lanes takes without a conflict.
    pub fn groups(&self, lanes: usize) -> usize {
        match self.grouping {
            Grouping::Runs(length) => lanes.div_ceil(length.into()),
            Grouping::Quads(groups) => lanes.div_ceil(32) * (usize::from(groups.into_iter().max().unwrap_or(0)) + 1),
        }
    }

    /// The banks that a lane's access touches.
    pub fn banks_at(&self, address: u32) -> impl Iterator<Item = u32> + use<> {
        let banks = self.banks;
        self.words_at(address).map(move |word| word % banks)
    }

    fn words_at(&self, address: u32) -> std::ops::Range<u32> {
        address / BANK_BYTES..address / BANK_BYTES + self.bytes / BANK_BYTES
    }

    /// `addresses` has an entry for each lane of one wave, and `None` where the lane is off.
    pub fn conflicts(&self, addresses: &[Option<u32>]) -> Conflicts {
        let own = self.count(addresses);
        if self.evidence != Evidence::Disputed {
            return own;
        }
        let other = BankRule { banks: 64, grouping: Grouping::Runs(64), ..*self }.count(addresses);
        Conflicts { ways: own.ways.min(other.ways), cycles: own.cycles.min(other.cycles), ..own }
    }

    fn count(&self, addresses: &[Option<u32>]) -> Conflicts {
        // Sorted, these keys put a group's requests together by bank. Lanes that want one word share a request.
        let mut requests: Vec<u64> = Vec::with_capacity(addresses.len() * 4);
        for (lane, address) in addresses.iter().enumerate() {
            let group = (self.group_of(lane) as u64) << 48;
            let words = address.map_or(0..0, |address| self.words_at(address));
            requests.extend(words.map(|word| group | u64::from(word & (self.banks - 1)) << 32 | u64::from(word)));
        }
        requests.sort_unstable();
        requests.dedup();
        let mut worst = Conflicts { ways: 1, ..Conflicts::default() };
        for group in requests.chunk_by(|left, right| left >> 48 == right >> 48) {
            let banks = group.chunk_by(|left, right| left >> 32 == right >> 32);
            let busiest = banks.rev().max_by_key(|bank| bank.len()).unwrap_or(group);
            let ways = busiest.len() as u32;
            worst.cycles += ways - 1;
            if ways > worst.ways {
                worst = Conflicts {
                    ways,
                    group: (group[0] >> 48) as usize,
                    bank: (busiest[0] >> 32) as u16 as u32,
                    ..worst
                };
            }
        }
        worst
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::target;

    fn read(processor: &str, bytes: u32, address: impl Fn(u32) -> u32) -> Conflicts {
        let target = target(processor);
        let addresses = Vec::from_iter((0..target.wave_size().into()).map(|lane| Some(address(lane))));
        BankRule::of(&target, false, bytes, false).unwrap().conflicts(&addresses)
    }

    #[test]
    fn a_stride_of_all_banks_serialises_each_group() {
        let cycles = [4, 8, 16].map(|bytes| read("gfx942", bytes, |lane| lane * 128).cycles);
        assert_eq!(cycles, [2 * 31, 4 * 15, 8 * 7]);
    }

    #[test]
    fn one_word_is_broadcast() {
        assert_eq!(read("gfx942", 4, |_| 40).ways, 1);
    }

    #[test]
    fn the_right_padding_depends_on_the_groups() {
        let ways = |processor, pitch| read(processor, 16, |lane| lane % 16 * pitch + lane / 16 * 16).ways;
        assert_eq!([ways("gfx1100", 144), ways("gfx1100", 160)], [2, 1]);
        assert_eq!([ways("gfx1201", 144), ways("gfx1201", 160)], [1, 2]);
    }

    #[test]
    fn a_disputed_conflict_needs_both_readings() {
        assert_eq!(read("gfx950", 4, |lane| lane % 32 * 2 * 4).ways, 1);
        assert_eq!(read("gfx950", 4, |lane| lane * 2 * 4).ways, 2);
    }

    #[test]
    fn there_is_no_rule_without_a_source() {
        assert_eq!(BankRule::of(&target("gfx1100 +wavefrontsize64"), false, 4, false), None);
        assert_eq!(BankRule::of(&target("gfx942"), false, 2, false), None);
        assert_eq!(BankRule::of(&target("gfx90a"), false, 8, false).unwrap().evidence, Evidence::Inferred);
    }
}
