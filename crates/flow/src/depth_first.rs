//! The depth-first search that orders the blocks of a function, and the nodes of a run's region.

use smallvec::SmallVec;

/// By block.
pub(crate) type Predecessors = Vec<SmallVec<[u32; 2]>>;

pub(crate) fn predecessors(count: usize, successors: impl Fn(usize) -> [Option<usize>; 2]) -> Predecessors {
    let mut predecessors = vec![SmallVec::new(); count];
    for block in 0..count {
        successors(block).into_iter().flatten().for_each(|successor| predecessors[successor].push(block as u32));
    }
    predecessors
}

/// A search from the first block, and then from each that is not yet reached.
pub(crate) struct DepthFirst {
    pub(crate) reverse_postorder: Vec<u32>,
    /// The blocks from which the search had to start.
    pub(crate) roots: Vec<u32>,
    /// When each block was entered and left.
    times: Vec<(u32, u32)>,
}

impl DepthFirst {
    /// Of two successors, the one that is searched last comes first in the order.
    pub(crate) fn new(count: usize, successors: impl Fn(usize) -> [Option<usize>; 2]) -> DepthFirst {
        let mut search = DepthFirst { reverse_postorder: Vec::new(), roots: Vec::new(), times: vec![(0, 0); count] };
        let (mut clock, mut path) = (0, Vec::new());
        for root in 0..count {
            if search.times[root].0 != 0 {
                continue;
            }
            let first = search.reverse_postorder.len();
            search.roots.push(root as u32);
            path.push(root);
            while let Some(&block) = path.last() {
                clock += 1;
                if search.times[block].0 == 0 {
                    search.times[block].0 = clock;
                }
                match successors(block).into_iter().flatten().find(|&next| search.times[next].0 == 0) {
                    Some(next) => path.push(next),
                    None => {
                        search.times[block].1 = clock;
                        search.reverse_postorder.push(block as u32);
                        path.pop();
                    }
                }
            }
            search.reverse_postorder[first..].reverse();
        }
        search
    }

    /// Whether the search came to `block` by way of `ancestor`, or they are the same.
    pub(crate) fn is_below(&self, block: usize, ancestor: usize) -> bool {
        self.times[ancestor].0 <= self.times[block].0 && self.times[block].1 <= self.times[ancestor].1
    }
}
