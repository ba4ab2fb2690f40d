//! The region of one function, with a copy of its blocks for each mark that a wave may carry through them.
//!
//! A mark is a fact about a wave's past, such as "this load is still in flight". Paths with different marks never meet
//! in the region, so a run keeps what their branches have shown apart, and never enters a copy that no wave can reach.
//! Calls are not followed, so the result depends on nothing but the function and its launch.

use std::hash::Hash;

use super::region::{Ending, Node, Region, Trace};
use crate::Function;

/// Says where marks start, how blocks change them, and where they matter.
pub trait Tracker {
    type Mark: Clone + Eq + Hash;

    /// The mark that every wave starts with.
    fn at_entry(&self) -> Option<Self::Mark> {
        None
    }

    /// The mark that starts inside the block, as it stands at the block's end.
    fn started_in(&self, _block: usize) -> Option<Self::Mark> {
        None
    }

    /// For a wave that enters the block with a mark: whether that is a fault there, and what is left of the mark.
    fn pass(&self, block: usize, mark: &Self::Mark) -> (bool, Option<Self::Mark>);

    /// What is left of a mark after the block's branch is taken, or is not.
    fn along(&self, _block: usize, mark: Self::Mark, _is_taken: bool) -> Option<Self::Mark> {
        Some(mark)
    }
}

struct NoMarks;

impl Tracker for NoMarks {
    type Mark = ();

    fn pass(&self, _: usize, _: &()) -> (bool, Option<()>) {
        (false, None)
    }
}

/// The blocks at which waves enter a function.
pub(crate) struct Entries {
    pub(crate) blocks: Vec<usize>,
    /// The waves come with the registers of a launch. Otherwise nothing is known of any register.
    pub(crate) are_launched: bool,
}

/// Names a node. The numbers are blocks, except that of `Root`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Key<Mark> {
    /// Forks to the entry with this index, and to the next root.
    Root(usize),
    /// Forgets all registers before it enters the block.
    Blank(usize),
    /// Forks to the block's plain copy, and to the one in which a mark starts.
    Fork(usize),
    Plain(usize),
    Starting(usize),
    Marked(usize, Mark),
}

impl<'a> Region<'a> {
    /// The blocks between the entries and the steps that are goals.
    pub(crate) fn of_function(function: &'a Function<'a>, entries: &Entries, is_goal: impl Fn(usize) -> bool) -> Self {
        Region::with_marks(function, entries, &NoMarks, is_goal).0
    }

    /// Marks may also start in code that no entry leads to, since a jump that is not known may lead there.
    pub(crate) fn with_marks<T: Tracker>(
        function: &'a Function<'a>,
        entries: &Entries,
        tracker: &T,
        is_goal: impl Fn(usize) -> bool,
    ) -> (Region<'a>, Vec<Key<T::Mark>>) {
        let is_reached = function.blocks_reached_from(entries.blocks.iter().copied());
        let enter = |block: usize| match tracker.started_in(block) {
            Some(_) => Key::Fork(block),
            None => Key::Plain(block),
        };
        let first_key = |&block: &usize| match tracker.at_entry() {
            Some(mark) => Key::Marked(block, mark),
            None if entries.are_launched => enter(block),
            None => Key::Blank(block),
        };
        let others = function.root_blocks().iter().map(|&block| block as usize).filter(|&block| !is_reached[block]);
        let roots = Vec::from_iter(entries.blocks.iter().map(first_key).chain(others.map(Key::Blank)));

        let copy_of = |block: usize, next_key: &dyn Fn(usize, bool) -> Option<Key<T::Mark>>| {
            let steps = function.blocks[block].steps.clone();
            let (ending, [first, second]) = Ending::within(function, steps.end - 1);
            let successors = [(first, ending == Ending::Jump), (second, true)];
            Node::new(steps, ending, successors.map(|(step, is_taken)| next_key(function.block_of(step?), is_taken)))
        };
        let marked_copy_of = |block: usize, mark: Option<T::Mark>| {
            copy_of(block, &|next, is_taken| Some(Key::Marked(next, tracker.along(block, mark.clone()?, is_taken)?)))
        };
        let empty_at = |block: usize| function.blocks[block].steps.start..function.blocks[block].steps.start;
        let trace = Trace::new(Key::Root(0), function.code.len(), |key| match *key {
            Key::Root(index) => {
                let later = (index + 1 < roots.len()).then_some(Key::Root(index + 1));
                Node::new(0..0, Ending::Fork, [roots.get(index).cloned(), later])
            }
            Key::Blank(block) => Node::new(empty_at(block), Ending::Forget, [Some(enter(block)), None]),
            Key::Fork(block) => {
                Node::new(empty_at(block), Ending::Fork, [Some(Key::Plain(block)), Some(Key::Starting(block))])
            }
            Key::Plain(block) => {
                // Dead code that falls into live code must not spoil what is known there.
                let node = copy_of(block, &|next, _| (is_reached[next] == is_reached[block]).then(|| enter(next)));
                Node { has_goal: is_reached[block] && node.steps.clone().any(&is_goal), ..node }
            }
            Key::Starting(block) => marked_copy_of(block, tracker.started_in(block)),
            Key::Marked(block, ref mark) => {
                let (has_goal, rest) = tracker.pass(block, mark);
                Node { has_goal, ..marked_copy_of(block, rest) }
            }
        });
        trace.into_region(vec![function])
    }
}
