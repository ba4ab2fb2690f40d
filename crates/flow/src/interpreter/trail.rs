//! The branches that a path has taken, kept so that a finding can show how a wave gets to it.

use rustc_hash::FxHashSet;

use crate::Position;
use crate::value::ValueId;

/// The latest choice of a path, which leads back to all earlier ones. A later choice has a greater id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TrailId(u32);

/// One branch or jump, and the way that a path went there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub(crate) branch: Position,
    /// The branch's node in the region.
    pub(crate) node: usize,
    pub(crate) is_taken: bool,
    /// The branch is taken where this is not 0. `None` if the way was known.
    pub(crate) condition: Option<ValueId>,
    /// A bit for each wave that went this way, if other waves went the other way.
    pub(crate) only_waves: Option<u32>,
    /// False if the path has since met another that went differently here.
    pub(crate) is_necessary: bool,
}

impl Choice {
    /// The way that every wave goes at the last step of a node.
    pub(crate) fn certain(branch: Position, node: usize, is_taken: bool) -> Choice {
        Choice { branch, node, is_taken, condition: None, only_waves: None, is_necessary: true }
    }
}

#[derive(Default)]
pub(crate) struct Trails {
    /// Runs that show no path record nothing.
    pub(crate) are_recorded: bool,
    /// Each choice with the trail before it. The id of the one at index `n` is `n + 1`, since 0 is the empty trail.
    choices: Vec<(Choice, TrailId)>,
}

impl Trails {
    pub(crate) fn push(&mut self, trail: TrailId, choice: Choice) -> TrailId {
        if self.are_recorded {
            self.choices.push((choice, trail));
        }
        TrailId(self.choices.len() as u32)
    }

    fn pop(&self, trail: &mut TrailId) -> Choice {
        let (choice, earlier) = self.choices[trail.0 as usize - 1];
        *trail = earlier;
        choice
    }

    /// The trail of two paths that have met: that of the first, in which only the choices of both stay necessary.
    /// Adds the number of choices that it looked at to `work`.
    pub(crate) fn merge(&mut self, first: TrailId, second: TrailId, work: &mut usize) -> TrailId {
        let (mut own, mut other) = (first, second);
        let (mut own_choices, mut other_choices) = (Vec::new(), FxHashSet::default());
        while own != other {
            if own > other {
                own_choices.push(self.pop(&mut own));
            } else if let Choice { branch, is_taken, is_necessary: true, .. } = self.pop(&mut other) {
                other_choices.insert((branch, is_taken));
            }
        }
        *work += (own_choices.len() + other_choices.len()) / 8;
        let stays = |choice: &Choice| choice.is_necessary && other_choices.contains(&(choice.branch, choice.is_taken));
        if own_choices.iter().all(|choice| stays(choice) == choice.is_necessary) {
            return first;
        }
        for choice in own_choices.iter().rev() {
            own = self.push(own, Choice { is_necessary: stays(choice), ..*choice });
        }
        own
    }

    /// In the order in which they were made.
    pub(crate) fn choices(&self, mut trail: TrailId) -> Vec<Choice> {
        let mut choices = Vec::new();
        while trail != TrailId::default() {
            choices.push(self.pop(&mut trail));
        }
        choices.reverse();
        choices
    }
}
