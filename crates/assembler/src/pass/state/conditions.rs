//! The `.if` blocks that are open, and whether the current line is run.

use crate::{NameId, Origin};

#[derive(Default)]
pub(crate) struct Conditions {
    pub(crate) open: Vec<Condition>,
    pub(crate) is_skipping: bool,
    /// How many reasons there are to run the current statement in doubt. Inputs add theirs.
    pub(crate) doubt: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    Doubtful,
    Skipped,
}

pub(crate) struct Condition {
    pub(crate) origin: Origin,
    branch: Branch,
    /// The directive that began the current branch.
    branch_origin: Origin,
    /// No later branch can be taken.
    pub(crate) is_decided: bool,
    had_doubtful_branch: bool,
    pub(crate) has_else: bool,
    is_inside_skipped: bool,
    /// The `.ifdef` or `.ifndef` found this name undefined.
    undefined: Option<NameId>,
}

/// `None` where it cannot be known.
pub(crate) type Truth = Option<bool>;

impl Conditions {
    /// Opens a condition whose first branch has not begun yet.
    pub(crate) fn begin(&mut self, origin: Origin, undefined: Option<NameId>) {
        self.open.push(Condition {
            origin,
            branch: Branch::Skipped,
            branch_origin: origin,
            is_decided: self.is_skipping,
            had_doubtful_branch: false,
            has_else: false,
            is_inside_skipped: self.is_skipping,
            undefined,
        });
    }

    pub(crate) fn begin_branch(&mut self, origin: Origin, truth: Truth, is_else: bool) {
        let Some(condition) = self.open.last_mut() else { return };
        condition.branch = match truth {
            _ if condition.is_decided => Branch::Skipped,
            Some(false) => Branch::Skipped,
            Some(true) if !condition.had_doubtful_branch => Branch::Taken,
            _ => Branch::Doubtful,
        };
        condition.branch_origin = origin;
        condition.is_decided |= truth == Some(true);
        condition.has_else = is_else;
        condition.had_doubtful_branch |= condition.branch == Branch::Doubtful;
        self.is_skipping = condition.branch == Branch::Skipped;
        self.doubt += u32::from(condition.branch == Branch::Doubtful);
    }

    /// Closes conditions until `depth` are left.
    pub(crate) fn close_to(&mut self, depth: usize) {
        while let Some(condition) = (self.open.len() > depth).then(|| self.open.pop()).flatten() {
            self.doubt -= u32::from(condition.branch == Branch::Doubtful);
            self.is_skipping = condition.is_inside_skipped;
        }
    }

    pub(crate) fn is_doubtful_since(&self, depth: usize) -> bool {
        self.nearest(depth).any(|condition| condition.branch == Branch::Doubtful)
    }

    /// The conditions beyond `depth`, innermost first. No real file nests more, and a search stays quick.
    fn nearest(&self, depth: usize) -> impl Iterator<Item = &Condition> {
        self.open.get(depth..).unwrap_or(&[]).iter().rev().take(64)
    }

    /// Ends the innermost branch. If its own test had it skipped, returns the directive that began it.
    pub(crate) fn end_branch(&mut self) -> Option<Origin> {
        let condition = self.open.last_mut()?;
        let branch = std::mem::replace(&mut condition.branch, Branch::Skipped);
        self.doubt -= u32::from(branch == Branch::Doubtful);
        self.is_skipping = condition.is_inside_skipped;
        (branch == Branch::Skipped && !condition.is_inside_skipped).then_some(condition.branch_origin)
    }

    /// The names that the open `.ifdef` and `.ifndef` blocks found undefined, innermost first.
    pub(crate) fn undefined_names(&self) -> impl Iterator<Item = NameId> {
        self.nearest(0).filter_map(|condition| condition.undefined)
    }
}
