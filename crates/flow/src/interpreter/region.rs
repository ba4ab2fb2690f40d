//! The code that a run covers, as a graph of nodes. A node is a stretch of a function's steps, and the same steps may
//! stand in several nodes: once for each call that leads there, or once for each mark that a wave may carry there.

use std::hash::Hash;
use std::ops::Range;

use amdgcn_isa::semantics::{Condition, Control};
use rustc_hash::FxHashMap;

use super::budget::longest_region;
use super::schedule::Schedule;
use crate::{Function, Position};

/// How control leaves a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// To its first successor, if it has one.
    Plain,
    /// To its first successor, by a jump.
    Jump,
    /// To its second successor if the condition holds, and otherwise to its first.
    Branch(Condition),
    /// To both successors, with no condition.
    Fork,
    /// To its first successor, where nothing is known of any register.
    Forget,
    /// To a place that is not known.
    Lost,
}

impl Ending {
    /// For a step after which control stays in the function, with the steps that it goes on to.
    pub(crate) fn within(function: &Function, last: usize) -> (Ending, [Option<usize>; 2]) {
        match (function.code[last].control, function.next(last), function.target(last)) {
            (Control::Branch(condition), next, target @ Some(_)) => (Ending::Branch(condition), [next, target]),
            (_, _, target @ Some(_)) => (Ending::Jump, [target, None]),
            (_, next, None) => (Ending::Plain, [next, None]),
        }
    }
}

/// `Next` names another node: by a key while the region is traced, and then by its index.
#[derive(Clone)]
pub(crate) struct Node<Next = usize> {
    /// An index into [`Region::functions`].
    pub(crate) function: usize,
    /// The range is empty for a node that only forks or forgets.
    pub(crate) steps: Range<usize>,
    pub(crate) ending: Ending,
    /// A successor from which no goal can be reached is left out.
    pub(crate) successors: [Option<Next>; 2],
    /// The node's last step is a call, and its successor is the callee.
    pub(crate) follows_call: bool,
    pub(crate) has_goal: bool,
}

impl<Next> Node<Next> {
    pub(crate) fn new(steps: Range<usize>, ending: Ending, successors: [Option<Next>; 2]) -> Node<Next> {
        Node { function: 0, steps, ending, successors, follows_call: false, has_goal: false }
    }

    fn map<New>(self, mut rename: impl FnMut(Next) -> Option<New>) -> Node<New> {
        let Node { function, steps, ending, successors, follows_call, has_goal } = self;
        let successors = successors.map(|next| rename(next?));
        Node { function, steps, ending, successors, follows_call, has_goal }
    }
}

pub(crate) struct Region<'a> {
    pub(crate) functions: Vec<&'a Function<'a>>,
    /// The run starts at the first. There are none if no goal can be reached.
    pub(crate) nodes: Vec<Node>,
    pub(crate) schedule: Schedule,
    /// False if some path leads where it cannot be followed.
    pub(crate) is_whole: bool,
}

/// All nodes that a root leads to, before those without a goal ahead are dropped.
pub(crate) struct Trace<Key> {
    pub(crate) nodes: Vec<Node>,
    /// One for each node.
    pub(crate) keys: Vec<Key>,
}

impl<Key: Clone + Eq + Hash> Trace<Key> {
    /// Calls `expand` once for each distinct key. `instructions` is the length of the code without copies.
    pub(crate) fn new(root: Key, instructions: usize, mut expand: impl FnMut(&Key) -> Node<Key>) -> Trace<Key> {
        let mut indices = FxHashMap::from_iter([(root.clone(), 0)]);
        let (mut nodes, mut keys, mut length) = (Vec::new(), vec![root], 0);
        while let Some(key) = keys.get(nodes.len()) {
            let is_too_long = length > longest_region(instructions);
            let node = if is_too_long { Node::new(0..0, Ending::Lost, [None, None]) } else { expand(key) };
            length += node.steps.len() + 1;
            nodes.push(node.map(|next| {
                Some(*indices.entry(next).or_insert_with_key(|next| {
                    keys.push(next.clone());
                    keys.len() - 1
                }))
            }));
        }
        Trace { nodes, keys }
    }

    /// Keeps the nodes from which a goal can be reached, and returns their keys.
    pub(crate) fn into_region<'a>(self, functions: Vec<&'a Function<'a>>) -> (Region<'a>, Vec<Key>) {
        let numbers = self.numbers_of_useful();
        let is_whole = self.nodes.iter().all(|node| node.ending != Ending::Lost);
        let useful = self.nodes.into_iter().zip(self.keys).zip(&numbers).filter(|(_, number)| number.is_some());
        let (nodes, keys): (Vec<Node>, Vec<Key>) =
            useful.map(|((node, key), _)| (node.map(|next| numbers[next]), key)).unzip();
        match Schedule::new(&Vec::from_iter(nodes.iter().map(|node| node.successors))) {
            Some(schedule) => (Region { functions, nodes, schedule, is_whole }, keys),
            None => {
                (Region { functions, nodes: Vec::new(), schedule: Schedule::default(), is_whole: false }, Vec::new())
            }
        }
    }

    fn numbers_of_useful(&self) -> Vec<Option<usize>> {
        let successors = |node: usize| self.nodes[node].successors;
        let predecessors = crate::depth_first::predecessors(self.nodes.len(), successors);
        let mut is_useful = vec![false; self.nodes.len()];
        let mut pending = Vec::from_iter((0..self.nodes.len()).filter(|&index| self.nodes[index].has_goal));
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_useful[index], true) {
                pending.extend(predecessors[index].iter().map(|&earlier| earlier as usize));
            }
        }
        let mut numbers = 0..;
        is_useful.into_iter().map(|is_useful| if is_useful { numbers.next() } else { None }).collect()
    }
}

impl Region<'_> {
    pub(crate) fn start_of(&self, node: &Node) -> Position {
        self.functions[node.function].position(node.steps.start)
    }

    pub(crate) fn last_of(&self, node: &Node) -> Position {
        self.functions[node.function].position(node.steps.end.saturating_sub(1))
    }

    /// The instructions of all nodes together.
    pub(crate) fn length(&self) -> usize {
        self.nodes.iter().map(|node| node.steps.len()).sum()
    }
}
