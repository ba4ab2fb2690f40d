//! Sets of 32-bit words.

use smallvec::{SmallVec, smallvec};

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
        Ranges(smallvec![(word, word)])
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.0.iter().copied()
    }

    pub(super) fn complement(&self) -> Ranges {
        let starts = [Some(0)].into_iter().chain(self.iter().map(|range| range.1.checked_add(1)));
        let ends = self.iter().map(|range| range.0.checked_sub(1)).chain([Some(u32::MAX)]);
        Ranges(starts.zip(ends).filter_map(|(first, last)| first.zip(last)).collect())
    }

    pub(super) fn shared_with(&self, other: &Ranges) -> Ranges {
        let pairs = self.iter().flat_map(|own| other.iter().map(move |other| (own.0.max(other.0), own.1.min(other.1))));
        Ranges(pairs.filter(|(first, last)| first <= last).collect())
    }

    pub(super) fn plus(&self, amount: u32) -> Ranges {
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
