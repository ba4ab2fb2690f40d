//! The way that one round of a loop takes.
//!
//! Where the loop branches, the round takes the longest way. Most branches in a hot loop skip the loads of its last round,
//! or work that the edge of a tensor does not need, so the longest way is the usual one.

use rustc_hash::FxHashMap;

use super::TripCount;
use crate::Function;

/// A round holds an inner loop at most this many times more than once. Its other rounds are only counted.
const INNER_ROUNDS_LISTED: u32 = 3;
/// Inner loops are not listed again once a round has this many steps.
const LONG_ROUND: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RoundStep {
    pub step: usize,
    /// Whether the step is a branch that the round takes.
    pub is_taken: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Round {
    /// From the loop's header to the branch back. The steps of an inner loop come several times.
    pub steps: Vec<RoundStep>,
    /// Inner loops, as indices into [`Function::loops`], each with the number of its rounds that `steps` leaves out.
    pub unlisted: Vec<(usize, u64)>,
}

impl Function<'_> {
    /// `trip_counts` and the answer are in the order of [`Function::loops`]. An inner loop whose count is not known
    /// goes round once.
    pub fn rounds(&self, trip_counts: &[Option<TripCount>]) -> Vec<Round> {
        let (loops, ranks) = (self.loops(), self.ranks());
        let mut rounds = vec![Round::default(); loops.len()];
        for index in (0..loops.len()).rev() {
            let way = self.longest_way(index, &ranks, &rounds);
            let mut round = Round::default();
            for (place, &block) in way.iter().enumerate() {
                if let Some(inner) = self.loop_headed_by(block).filter(|&inner| inner != index) {
                    // The way itself passes through the inner loop once, but may leave it before its body.
                    let passes_body = loops[inner].latches.iter().any(|latch| way.contains(latch));
                    let more = trip_counts[inner].map_or(u32::from(!passes_body), |count| count.rounds - 1);
                    round.repeat(inner, &rounds[inner], more);
                }
                let next = way.get(place + 1).copied().unwrap_or(loops[index].header);
                let (steps, is_taken) =
                    (self.blocks[block].steps.clone(), self.blocks[block].fall_through() != Some(next));
                round
                    .steps
                    .extend(steps.clone().map(|step| RoundStep { step, is_taken: is_taken && step + 1 == steps.end }));
            }
            rounds[index] = round;
        }
        rounds
    }

    fn loop_headed_by(&self, block: usize) -> Option<usize> {
        self.innermost_loop(block).filter(|&index| self.loops()[index].header == block)
    }

    /// The blocks from the header to a latch. `rounds` has those of the inner loops.
    fn longest_way(&self, index: usize, ranks: &[usize], rounds: &[Round]) -> Vec<usize> {
        let one = &self.loops()[index];
        // For each block, the length of the longest way to its end, and the block before it on that way.
        let mut longest: FxHashMap<usize, (usize, Option<usize>)> = FxHashMap::default();
        for (block, _) in self.members(one, ranks) {
            let earlier = self.predecessors(block).iter().map(|&earlier| earlier as usize);
            let earlier = earlier.filter(|&earlier| ranks[earlier] < ranks[block] && block != one.header);
            let best = earlier.filter_map(|earlier| Some((longest.get(&earlier)?.0, earlier))).max();
            let inner = self.loop_headed_by(block).map_or(0, |inner| rounds[inner].steps.len());
            let length = best.map_or(0, |(length, _)| length) + self.blocks[block].steps.len() + inner;
            if best.is_some() || block == one.header {
                longest.insert(block, (length, best.map(|(_, earlier)| earlier)));
            }
        }
        let latch = one.latches.iter().filter_map(|&latch| Some((longest.get(&latch)?.0, latch))).max();
        let last = latch.map_or(one.header, |(_, latch)| latch);
        let mut way = Vec::from_iter(std::iter::successors(Some(last), |block| longest[block].1));
        way.reverse();
        way
    }
}

impl Round {
    fn repeat(&mut self, index: usize, inner: &Round, times: u32) {
        let room = LONG_ROUND.saturating_sub(self.steps.len()) / inner.steps.len().max(1);
        let listed = times.min(INNER_ROUNDS_LISTED).min(room as u32);
        (0..listed).for_each(|_| self.steps.extend(&inner.steps));
        let deeper = inner.unlisted.iter().map(|&(index, rounds)| (index, rounds.saturating_mul(listed.into())));
        self.unlisted.extend(deeper.chain([(index, u64::from(times - listed))]).filter(|&(_, rounds)| rounds > 0));
    }
}
