//! Sets of 32-bit words.

use smallvec::SmallVec;

/// Inclusive ranges in rising order that do not touch.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Ranges(SmallVec<[(u32, u32); 2]>);

/// Every branch copies its facts, and the derived clone goes element by element.
impl Clone for Ranges {
    fn clone(&self) -> Ranges {
        Ranges(SmallVec::from_slice(&self.0))
    }
}

impl Ranges {
    pub(super) fn of(ranges: impl IntoIterator<Item = (u32, u32)>) -> Ranges {
        let mut sorted = SmallVec::<[(u32, u32); 4]>::from_iter(ranges);
        sorted.sort_unstable();
        let mut joined = Ranges(SmallVec::new());
        for (first, last) in sorted {
            match joined.0.last_mut() {
                Some(previous) if first <= previous.1.saturating_add(1) => previous.1 = previous.1.max(last),
                _ => joined.0.push((first, last)),
            }
        }
        joined
    }

    pub(super) fn only(word: u32) -> Ranges {
        Ranges::between((word, word))
    }

    pub(super) fn between(bounds: (u32, u32)) -> Ranges {
        Ranges(SmallVec::from_slice(&[bounds]))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.0.iter().copied()
    }

    pub(super) fn complement(&self) -> Ranges {
        let (mut gaps, mut start) = (SmallVec::new(), Some(0));
        for (first, last) in self.iter() {
            if let Some(gap) = start.zip(first.checked_sub(1)) {
                gaps.push(gap);
            }
            start = last.checked_add(1);
        }
        if let Some(start) = start {
            gaps.push((start, u32::MAX));
        }
        Ranges(gaps)
    }

    pub(super) fn shared_with(&self, other: &Ranges) -> Ranges {
        let mut shared = SmallVec::new();
        for own in self.iter() {
            let overlaps = other.iter().map(|other| (own.0.max(other.0), own.1.min(other.1)));
            overlaps.filter(|(first, last)| first <= last).for_each(|overlap| shared.push(overlap));
        }
        Ranges(shared)
    }

    pub(super) fn plus(&self, amount: u32) -> Ranges {
        if amount == 0 {
            return self.clone();
        }
        let moved = self.iter().map(|(first, last)| (first.wrapping_add(amount), last.wrapping_add(amount)));
        Ranges::of(
            moved.flat_map(|(first, last)| if first <= last { [(first, last); 2] } else { [(first, !0), (0, last)] }),
        )
    }

    pub(super) fn contains(&self, word: u32) -> bool {
        self.iter().any(|(first, last)| (first..=last).contains(&word))
    }

    pub(super) fn len(&self) -> u64 {
        self.iter().map(|(first, last)| u64::from(last - first) + 1).sum()
    }

    pub(super) fn single(&self) -> Option<u32> {
        (self.len() == 1).then(|| self.0[0].0)
    }
}
