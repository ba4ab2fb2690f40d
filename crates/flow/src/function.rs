//! A stretch of code that no known branch enters or leaves, with its control-flow graph and its instructions.

use std::cell::OnceCell;

use amdgcn_assembler::{Item, Program, Resolved};
use amdgcn_isa::{Instruction, Target};

use crate::block::{self, Block, Content, Step};
use crate::depth_first::{self, DepthFirst, Predecessors};
use crate::layout::Layout;
use crate::loops::{Loop, LoopNest};
use crate::{FunctionId, Position, Summary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub site: Position,
    /// `None` if it is in another file, or not the same on every path.
    pub callee: Option<Position>,
}

pub struct Function<'a> {
    pub id: FunctionId,
    /// By step.
    pub code: Vec<&'a Summary>,
    pub blocks: Vec<Block>,
    program: &'a Program,
    layout: &'a Layout,
    /// Where its steps start in the layout.
    first_step: usize,
    steps: &'a [Step],
    predecessors: OnceCell<Predecessors>,
    search: OnceCell<DepthFirst>,
    loops: OnceCell<LoopNest>,
    /// By step. [`Function::has_all_lanes`] fills it on its first call.
    pub(crate) steps_with_all_lanes: OnceCell<Vec<bool>>,
}

impl<'a> Function<'a> {
    pub(crate) fn new(
        id: FunctionId,
        program: &'a Program,
        (layout, first_step): (&'a Layout, usize),
        steps: &'a [Step],
        code: Vec<&'a Summary>,
    ) -> Function<'a> {
        let (predecessors, search, loops, steps_with_all_lanes) = Default::default();
        Function {
            id,
            code,
            blocks: block::blocks(steps),
            program,
            layout,
            first_step,
            steps,
            predecessors,
            search,
            loops,
            steps_with_all_lanes,
        }
    }

    /// `None` for padding, data and lines with errors.
    pub fn instruction(&self, step: usize) -> Option<&'a Instruction> {
        match self.steps[step].content() {
            Content::Instruction(id) => Some(self.program.instruction(id)),
            Content::Padding(_) | Content::Unknown => None,
        }
    }

    /// An index into [`Program::items`].
    pub fn item_index(&self, step: usize) -> u32 {
        self.layout.item(self.first_step + step)
    }

    /// The item has the step's address and line, which a cached result must not hold.
    pub fn item(&self, step: usize) -> &'a Item {
        &self.program.items()[self.item_index(step) as usize]
    }

    /// The value of the operand that the instruction has as deferred.
    pub fn resolved(&self, step: usize) -> Option<Resolved> {
        self.program.reference(self.item_index(step)).map(|reference| reference.value)
    }

    pub(crate) fn target_gpu(&self) -> &'a Target {
        self.program.target()
    }

    pub fn position(&self, step: usize) -> Position {
        Position { function: self.id, step }
    }

    pub fn next(&self, step: usize) -> Option<usize> {
        block::next(self.steps, step)
    }

    pub fn target(&self, step: usize) -> Option<usize> {
        block::target(self.steps, step)
    }

    pub fn block_of(&self, step: usize) -> usize {
        self.blocks.partition_point(|block| block.steps.end <= step)
    }

    pub fn predecessors(&self, block: usize) -> &[u32] {
        &self.all_predecessors()[block]
    }

    /// All blocks. Those that the first does not reach come last.
    pub fn reverse_postorder(&self) -> &[u32] {
        &self.search().reverse_postorder
    }

    /// The first block, and enough others that every block can be reached from one of them.
    pub(crate) fn root_blocks(&self) -> &[u32] {
        &self.search().roots
    }

    /// For each block, whether a path leads there from one of these.
    pub(crate) fn blocks_reached_from(&self, starts: impl Iterator<Item = usize>) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.blocks.len()], Vec::from_iter(starts));
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                pending.extend(self.blocks[block].successors());
            }
        }
        is_reached
    }

    /// A loop comes before those inside it.
    pub fn loops(&self) -> &[Loop] {
        &self.nest().loops
    }

    /// An index into [`Function::loops`].
    pub fn innermost_loop(&self, block: usize) -> Option<usize> {
        self.nest().innermost[block]
    }

    fn successors(&self, block: usize) -> [Option<usize>; 2] {
        [self.blocks[block].fall_through(), self.blocks[block].branch_target()]
    }

    fn all_predecessors(&self) -> &Predecessors {
        self.predecessors.get_or_init(|| depth_first::predecessors(self.blocks.len(), |block| self.successors(block)))
    }

    fn search(&self) -> &DepthFirst {
        self.search.get_or_init(|| DepthFirst::new(self.blocks.len(), |block| self.successors(block)))
    }

    fn nest(&self) -> &LoopNest {
        self.loops.get_or_init(|| LoopNest::new(self.all_predecessors(), self.search()))
    }
}
