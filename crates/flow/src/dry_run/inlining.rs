//! The region of a whole kernel, in which each call leads to a copy of its callee.

use amdgcn_assembler::{ItemKind, Program};
use amdgcn_isa::semantics::Control;

use super::routines::LocalRoutines;
use crate::interpreter::budget::longest_region;
use crate::interpreter::region::{Ending, Node, Region, Trace};
use crate::{Function, FunctionId, Graph, Position};

/// A call that is nested deeper, as one that recurses is, counts as a call of unknown code.
const DEEPEST_CALL: usize = 8;

/// Where a node starts, and where the calls that are under way there return to.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Start {
    position: Position,
    returns: Vec<Position>,
}

/// A kernel's function, and all that it leads to by calls.
pub(super) struct KernelFunctions<'a> {
    program: &'a Program,
    graph: &'a Graph,
    entry: Position,
    /// Sorted by id.
    functions: Vec<Function<'a>>,
}

impl Graph {
    /// The function, and all that it leads to by calls.
    pub(super) fn called_from(&self, program: &Program, function: FunctionId) -> Vec<FunctionId> {
        let (calls, mut functions, mut visited) = (self.calls(program), vec![function], 0);
        while let Some(&caller) = functions.get(visited) {
            let later = &calls[calls.partition_point(|call| call.site.function < caller)..];
            for callee in later.iter().take_while(|call| call.site.function == caller).filter_map(|call| call.callee) {
                if !functions.contains(&callee.function) {
                    functions.push(callee.function);
                }
            }
            visited += 1;
        }
        functions
    }
}

impl<'a> KernelFunctions<'a> {
    pub(super) fn new(program: &'a Program, graph: &'a Graph, entry: Position) -> KernelFunctions<'a> {
        let mut ids = graph.called_from(program, entry.function);
        ids.sort_unstable();
        KernelFunctions {
            program,
            graph,
            entry,
            functions: ids.into_iter().map(|id| graph.function(program, id)).collect(),
        }
    }

    /// `id` is one of them.
    pub(super) fn get(&self, id: FunctionId) -> &Function<'a> {
        &self.functions[self.index_of(id)]
    }

    fn index_of(&self, id: FunctionId) -> usize {
        self.functions.partition_point(|function| function.id < id)
    }

    /// The code between the entry and the steps that are goals, and the routines that its unknown calls may run.
    pub(super) fn region(&self, is_goal: impl Fn(&Function, usize) -> bool) -> (Region<'_>, LocalRoutines) {
        let instructions = self.functions.iter().map(|function| function.code.len()).sum();
        let (mut length, mut has_unknown_call) = (0, false);
        let trace = Trace::new(Start { position: self.entry, returns: Vec::new() }, instructions, |start| {
            // Half of the room is kept for the code after the last call that is followed.
            let has_room = start.returns.len() < DEEPEST_CALL && length < longest_region(instructions) / 2;
            let node = self.node_at(start, has_room);
            let function = &self.functions[node.function];
            length += node.steps.len();
            has_unknown_call |= function.code[node.steps.end - 1].control.is_call() && !node.follows_call;
            Node { has_goal: node.steps.clone().any(|step| is_goal(function, step)), ..node }
        });
        let reached = trace.nodes.iter().map(|node| {
            let first = self.graph.step_of(self.functions[node.function].position(node.steps.start));
            first..first + node.steps.len()
        });
        let routines = match has_unknown_call {
            true => LocalRoutines::find(self.program, self.graph, self.entry, reached),
            false => LocalRoutines::default(),
        };
        (trace.into_region(self.functions.iter().collect()).0, routines)
    }

    /// A node runs to the end of its block, or to the first call.
    fn node_at(&self, start: &Start, may_follow_call: bool) -> Node<Start> {
        let (function, first) = (self.get(start.position.function), start.position.step);
        let end = function.blocks[function.block_of(first)].steps.end;
        let last = (first..end).find(|&step| function.code[step].control.is_call()).unwrap_or(end - 1);
        let at = |position: Position, returns: Vec<Position>| Some(Start { position, returns });
        let (ending, steps) = Ending::within(function, last);
        let successors = steps.map(|step| at(function.position(step?), start.returns.clone()));
        let node = Node { function: self.index_of(function.id), ..Node::new(first..last + 1, ending, successors) };
        let lost = || Node { ending: Ending::Lost, successors: [None, None], ..node.clone() };

        // A line that does not assemble may be a branch.
        let is_gap = |step: usize| function.code[step].opcode.is_none() && function.item(step).kind == ItemKind::Gap;
        if (first..=last).any(is_gap) {
            return lost();
        }
        match (function.code[last].control, start.returns.split_last()) {
            (control, _) if control.is_call() && may_follow_call => {
                let callee = self.graph.callee(self.program, function.position(last));
                let Some((callee, next)) = callee.zip(function.next(last)) else { return node };
                let returns = [&start.returns[..], &[function.position(next)]].concat();
                Node { successors: [at(callee, returns), None], follows_call: true, ..node }
            }
            _ if ending != Ending::Plain => node,
            (Control::ComputedJump, Some((&back, outer))) => {
                Node { successors: [at(back, outer.to_vec()), None], ..node }
            }
            (Control::Branch(_) | Control::Jump | Control::ComputedJump | Control::RelativeJump, _) => lost(),
            _ => node,
        }
    }
}
