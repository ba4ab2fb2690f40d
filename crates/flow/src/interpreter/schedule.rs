//! The order in which a run visits nodes: each after those that lead to it, and a loop's nodes together.

use crate::depth_first::{self, DepthFirst, Predecessors};

/// Loops that are nested deeper are not run.
const DEEPEST: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    Node(usize),
    /// Where the paths gather that go round a loop again. It holds the turn of the loop's first node.
    Repeat(usize),
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    pub(crate) turns: Vec<Turn>,
    turn_of: Vec<usize>,
    /// For the turn of a loop's first node, that of its `Repeat`.
    repeats: Vec<Option<usize>>,
    /// By turn: the first turn of the innermost loop around it.
    loops: Vec<Option<usize>>,
}

impl Schedule {
    /// Node 0 comes first. `None` if loops are nested too deeply.
    pub(crate) fn new(successors: &[[Option<usize>; 2]]) -> Option<Schedule> {
        let predecessors = depth_first::predecessors(successors.len(), |node| successors[node]);
        // The branch is searched first, so that what falls through comes next in the order.
        let search = DepthFirst::new(successors.len(), |node| [successors[node][1], successors[node][0]]);
        let order = Vec::from_iter(search.reverse_postorder.into_iter().map(|node| node as usize));
        let mut ranks = vec![0; successors.len()];
        order.iter().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
        let schedule = Schedule { turn_of: vec![0; successors.len()], ..Schedule::default() };
        let mut planner = Planner { schedule, predecessors, ranks, depths: vec![0; successors.len()] };
        planner.place(&order, 0, None)?;
        Some(planner.schedule)
    }

    /// Each node with its turn, in order.
    pub(crate) fn nodes(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let node = |(turn, kind): (usize, &Turn)| if let Turn::Node(node) = *kind { Some((turn, node)) } else { None };
        self.turns.iter().enumerate().filter_map(node)
    }

    /// The turn that a path waits for when it goes from the node at `turn` to `node`.
    pub(crate) fn next(&self, turn: usize, node: usize) -> usize {
        let target = self.turn_of[node];
        self.repeats[target].filter(|_| target <= turn).unwrap_or(target)
    }

    /// The first turns of the loops around a turn, from the innermost.
    pub(crate) fn loops_around(&self, turn: usize) -> impl Iterator<Item = usize> {
        let outer = |&first: &usize| {
            let after = self.repeats[first]?;
            self.loops[after]
        };
        std::iter::successors(self.loops[turn], outer)
    }

    /// The loops that a path leaves on its way from one turn to a later one.
    pub(crate) fn loops_left(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        self.loops_around(from).take_while(move |&first| self.repeats[first] < Some(to))
    }
}

struct Planner {
    schedule: Schedule,
    predecessors: Predecessors,
    ranks: Vec<usize>,
    /// How many loops each node is known to lie in, or `usize::MAX` once it has its turn.
    depths: Vec<usize>,
}

impl Planner {
    /// In reverse postorder, the unplaced nodes that lead to a node are those on a cycle with it.
    fn place(&mut self, nodes: &[usize], depth: usize, around: Option<usize>) -> Option<()> {
        for &node in nodes {
            if self.depths[node] != depth {
                continue;
            }
            let (mut body, mut is_loop) = (vec![node], false);
            let mut visited = 0;
            self.depths[node] = usize::MAX;
            while let Some(&member) = body.get(visited) {
                for earlier in self.predecessors[member].iter().map(|&earlier| earlier as usize) {
                    is_loop |= earlier == node;
                    if self.depths[earlier] == depth {
                        self.depths[earlier] = depth + 1;
                        body.push(earlier);
                    }
                }
                visited += 1;
            }
            let first = self.schedule.turns.len();
            self.schedule.turn_of[node] = first;
            self.push(Turn::Node(node), if is_loop { Some(first) } else { around });
            if is_loop {
                body.sort_unstable_by_key(|&member| self.ranks[member]);
                self.place(&body, Some(depth + 1).filter(|&depth| depth <= DEEPEST)?, Some(first))?;
                self.schedule.repeats[first] = Some(self.schedule.turns.len());
                self.push(Turn::Repeat(first), around);
            }
        }
        Some(())
    }

    fn push(&mut self, turn: Turn, around: Option<usize>) {
        self.schedule.turns.push(turn);
        self.schedule.repeats.push(None);
        self.schedule.loops.push(around);
    }
}

#[cfg(test)]
mod tests {
    use super::{Schedule, Turn::*};

    #[test]
    fn an_exit_comes_after_the_loops_that_it_leaves() {
        // 1 and 2 are an outer loop, 2 is a loop of its own, and 1 falls through to the exit.
        let schedule = Schedule::new(&[[Some(1), None], [Some(3), Some(2)], [Some(1), Some(2)], [None, None]]).unwrap();
        assert_eq!(schedule.turns, [Node(0), Node(1), Node(2), Repeat(2), Repeat(1), Node(3)]);
        assert_eq!([schedule.next(2, 2), schedule.next(2, 1), schedule.next(0, 1)], [3, 4, 1]);
        assert_eq!(Vec::from_iter(schedule.loops_left(2, 4)), [2]);
    }
}
