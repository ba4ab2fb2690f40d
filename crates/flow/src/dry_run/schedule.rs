//! The order in which a run visits blocks: each after those that lead to it, and a loop's blocks together.

/// Loops that are nested deeper are not run.
const DEEPEST: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    Block(usize),
    /// Where the paths gather that go round a loop again. It holds the turn of the loop's first block.
    Repeat(usize),
}

#[derive(Debug, Default)]
pub(super) struct Schedule {
    pub(super) turns: Vec<Turn>,
    turn_of: Vec<usize>,
    /// For the turn of a loop's first block, that of its `Repeat`.
    repeats: Vec<Option<usize>>,
    /// By turn: the first turn of the innermost loop around it.
    loops: Vec<Option<usize>>,
}

impl Schedule {
    /// Block 0 comes first. `None` if loops are nested too deeply.
    pub(super) fn new(successors: &[[Option<usize>; 2]]) -> Option<Schedule> {
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (block, next) in successors.iter().enumerate() {
            next.iter().flatten().for_each(|&next| predecessors[next].push(block));
        }
        let order = reverse_postorder(successors);
        let mut ranks = vec![0; successors.len()];
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        let schedule = Schedule { turn_of: vec![0; successors.len()], ..Schedule::default() };
        let mut planner = Planner { schedule, predecessors, ranks, depths: vec![0; successors.len()] };
        planner.place(&order, 0, None)?;
        Some(planner.schedule)
    }

    /// Each block with its turn, in order.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (usize, usize)> {
        let block =
            |(turn, kind): (usize, &Turn)| if let Turn::Block(block) = *kind { Some((turn, block)) } else { None };
        self.turns.iter().enumerate().filter_map(block)
    }

    /// The turn that a path waits for when it goes from the block at `turn` to `block`.
    pub(super) fn next(&self, turn: usize, block: usize) -> usize {
        let target = self.turn_of[block];
        self.repeats[target].filter(|_| target <= turn).unwrap_or(target)
    }

    /// The first turns of the loops around a turn, from the innermost.
    pub(super) fn loops_around(&self, turn: usize) -> impl Iterator<Item = usize> {
        let outer = |&first: &usize| {
            let after = self.repeats[first]?;
            self.loops[after]
        };
        std::iter::successors(self.loops[turn], outer)
    }

    /// The loops that a path leaves on its way from one turn to a later one.
    pub(super) fn loops_left(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        self.loops_around(from).take_while(move |&first| self.repeats[first] < Some(to))
    }
}

struct Planner {
    schedule: Schedule,
    predecessors: Vec<Vec<usize>>,
    ranks: Vec<usize>,
    /// How many loops each block is known to lie in, or `usize::MAX` once it has its turn.
    depths: Vec<usize>,
}

impl Planner {
    /// In reverse postorder, the unplaced blocks that lead to a block are those on a cycle with it.
    fn place(&mut self, blocks: &[usize], depth: usize, around: Option<usize>) -> Option<()> {
        for &block in blocks {
            if self.depths[block] != depth {
                continue;
            }
            let (mut body, mut is_loop) = (vec![block], false);
            let mut visited = 0;
            self.depths[block] = usize::MAX;
            while let Some(&member) = body.get(visited) {
                for &earlier in &self.predecessors[member] {
                    is_loop |= earlier == block;
                    if self.depths[earlier] == depth {
                        self.depths[earlier] = depth + 1;
                        body.push(earlier);
                    }
                }
                visited += 1;
            }
            let first = self.schedule.turns.len();
            self.schedule.turn_of[block] = first;
            self.push(Turn::Block(block), if is_loop { Some(first) } else { around });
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

fn reverse_postorder(successors: &[[Option<usize>; 2]]) -> Vec<usize> {
    let mut is_seen = vec![false; successors.len()];
    let (mut order, mut path) = (Vec::new(), vec![0]);
    is_seen[0] = true;
    while let Some(&block) = path.last() {
        // The branch first, so that what falls through comes next in the order.
        match successors[block].into_iter().rev().flatten().find(|&next| !is_seen[next]) {
            Some(next) => {
                is_seen[next] = true;
                path.push(next);
            }
            None => order.extend(path.pop()),
        }
    }
    order.reverse();
    order
}

#[cfg(test)]
mod tests {
    use super::{Schedule, Turn::*};

    #[test]
    fn an_exit_comes_after_the_loops_that_it_leaves() {
        // 1 and 2 are an outer loop, 2 is a loop of its own, and 1 falls through to the exit.
        let schedule = Schedule::new(&[[Some(1), None], [Some(3), Some(2)], [Some(1), Some(2)], [None, None]]).unwrap();
        assert_eq!(schedule.turns, [Block(0), Block(1), Block(2), Repeat(2), Repeat(1), Block(3)]);
        assert_eq!([schedule.next(2, 2), schedule.next(2, 1), schedule.next(0, 1)], [3, 4, 1]);
        assert_eq!(Vec::from_iter(schedule.loops_left(2, 4)), [2]);
    }
}
