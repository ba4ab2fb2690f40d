//! The loops of a function's control flow.

use crate::depth_first::{DepthFirst, Predecessors};

/// A thicket of backward branches has a quadratic number of members. Loops past this many members are left out.
const MOST_MEMBERS: usize = 1 << 20;

/// The blocks on the cycles through a header. The numbers are blocks, apart from `parent`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    pub header: usize,
    /// The blocks that lead back to the header.
    pub latches: Vec<usize>,
    /// Sorted, with those of inner loops.
    pub blocks: Vec<usize>,
    /// The loop around it, as an index among the function's loops.
    pub parent: Option<usize>,
}

pub(crate) struct LoopNest {
    /// A loop comes before those inside it.
    pub(crate) loops: Vec<Loop>,
    /// By block.
    pub(crate) innermost: Vec<Option<usize>>,
}

impl LoopNest {
    /// The header of a loop with several entries is the one that the search came to first.
    pub(crate) fn new(predecessors: &Predecessors, search: &DepthFirst) -> LoopNest {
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
