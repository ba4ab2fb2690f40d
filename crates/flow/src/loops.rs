//! The shape of a function's control flow: predecessors, an order of the blocks, and loops.

use smallvec::SmallVec;

use crate::block::Block;

/// A thicket of backward branches has a quadratic number of members. Loops past this many members are left out.
const MOST_MEMBERS: usize = 1 << 20;

/// The blocks on the cycles through a header. The numbers are blocks, apart from `parent`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    pub header: usize,
    /// They lead back to the header.
    pub latches: Vec<usize>,
    /// Sorted, with those of inner loops.
    pub blocks: Vec<usize>,
    /// The loop around it, as an index among the function's loops.
    pub parent: Option<usize>,
}

pub(crate) type Predecessors = Vec<SmallVec<[u32; 2]>>;

pub(crate) fn predecessors(blocks: &[Block]) -> Predecessors {
    let mut predecessors = vec![SmallVec::new(); blocks.len()];
    for (index, block) in (0..).zip(blocks) {
        block.successors().for_each(|successor| predecessors[successor].push(index));
    }
    predecessors
}

/// A depth-first search from the first block, and then from each that is not yet reached.
pub(crate) struct Search {
    pub(crate) reverse_postorder: Vec<u32>,
    /// When each block was entered and left.
    times: Vec<(u32, u32)>,
}

impl Search {
    pub(crate) fn new(blocks: &[Block]) -> Search {
        let mut search = Search { reverse_postorder: Vec::new(), times: vec![(0, 0); blocks.len()] };
        let (mut clock, mut path) = (0, Vec::new());
        for root in 0..blocks.len() {
            let first = search.reverse_postorder.len();
            path.extend((search.times[root].0 == 0).then_some(root));
            while let Some(&block) = path.last() {
                clock += 1;
                if search.times[block].0 == 0 {
                    search.times[block].0 = clock;
                }
                match blocks[block].successors().find(|&next| search.times[next].0 == 0) {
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

    fn is_below(&self, block: usize, ancestor: usize) -> bool {
        self.times[ancestor].0 <= self.times[block].0 && self.times[block].1 <= self.times[ancestor].1
    }
}

pub(crate) struct LoopNest {
    /// A loop comes before those inside it.
    pub(crate) loops: Vec<Loop>,
    /// By block.
    pub(crate) innermost: Vec<Option<usize>>,
}

impl LoopNest {
    /// The header of a loop with several entries is the one that the search came to first.
    pub(crate) fn new(predecessors: &Predecessors, search: &Search) -> LoopNest {
        let mut nest = LoopNest { loops: Vec::new(), innermost: vec![None; predecessors.len()] };
        let mut members = 0;
        for header in search.reverse_postorder.iter().map(|&block| block as usize) {
            let inside = |block: usize| {
                predecessors[block].iter().map(|&from| from as usize).filter(move |&from| search.is_below(from, header))
            };
            let latches: Vec<usize> = inside(header).collect();
            if latches.is_empty() || members > MOST_MEMBERS {
                continue;
            }
            let this = Some(nest.loops.len());
            let parent = std::mem::replace(&mut nest.innermost[header], this);
            let (mut blocks, mut pending) = (vec![header], latches.clone());
            while let Some(block) = pending.pop() {
                if std::mem::replace(&mut nest.innermost[block], this) != this {
                    blocks.push(block);
                    pending.extend(inside(block));
                }
            }
            blocks.sort_unstable();
            members += blocks.len();
            nest.loops.push(Loop { header, latches, blocks, parent });
        }
        nest
    }
}
