//! The meaning of one instruction: typed nodes that compute values, and the effects that those values have.

use amdgcn_isa::Register;

use crate::memory::{Access, TensorCopy};
use crate::{Element, Location, NodeId, Op, Product, Type};

/// What one node of a formula computes. Each [`NodeId`] in an expression names an earlier node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Constant(u64),
    /// The literal that a fixup supplies.
    Deferred,
    /// The lane's number in its wave.
    Lane,
    /// The wave's number in its workgroup.
    Wave,
    /// The address of the next instruction.
    NextAddress,
    /// A counter that grows as the wave runs.
    Clock,
    /// A hardware register other than `MODE`, by its number.
    HardwareRegister(u8),
    /// Whether no other wave of the workgroup has signalled its barrier yet.
    IsFirstAtBarrier,
    /// What the register held before the instruction.
    Read(Location),
    /// Reads the register whose number is that of the location plus the node, which is a uniform word.
    ReadIndexed(Location, NodeId),
    /// The operands beyond the operation's arity repeat the first.
    Apply(Op, [NodeId; 3]),
    /// Each lane reads the first operand, a word, from the lane that its second operand names, modulo the wave's size.
    Gather(NodeId, NodeId),
    /// Each lane sends its first operand to the lane that its second names. Of several senders the highest wins, and a
    /// lane that nobody names gets 0.
    Scatter(NodeId, NodeId),
    /// A wide mask with each lane's truth value as its bit. Bits beyond the wave's size do not count.
    Ballot(NodeId),
    /// The lane's bit of a uniform wide mask.
    MaskBit(NodeId),
    /// The moment at which one of [`Formula::accesses`] happens. It has no value of its own.
    Access(u8),
    /// A word of what the access at that node has read, extended with zeros.
    Loaded(NodeId, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub expression: Expression,
    pub value_type: Type,
    /// The node has one value for the whole wave, and not one for each lane.
    pub is_uniform: bool,
}

/// One 32-bit register gets the value of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Write {
    pub location: Location,
    /// A uniform word that is added to the register's number.
    pub index: Option<NodeId>,
    pub value: NodeId,
    /// For a vector register, the lanes that are written. The others keep what they had.
    pub lanes: Option<NodeId>,
}

/// What happens after the writes, other than going on with the next instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// If the condition holds, the wave goes on so many bytes from the next instruction. The distance is `None` where
    /// a fixup supplies it.
    Branch {
        condition: NodeId,
        distance: Option<i32>,
    },
    /// The wave goes on at the 64-bit address that the node gives.
    Jump(NodeId),
    End,
    Trap,
    /// The wave arrives at its workgroup's barrier, waits for that barrier to open, or does both.
    Barrier {
        signals: bool,
        waits: bool,
    },
    Sleep,
    /// Earlier stores reach the memory that the whole device sees.
    WriteBack,
    /// Later loads no longer come from the compute unit's caches.
    Invalidate,
    WriteBackAndInvalidate,
}

/// All nodes are worked out, in their order, before any register is written. Two instructions with equal formulas do
/// the same, whatever their targets are, if their waves have the same size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Formula {
    pub nodes: Vec<Node>,
    pub accesses: Vec<Access>,
    pub writes: Vec<Write>,
    /// A matrix instruction has no nodes, since it works on all lanes and many registers at once.
    pub product: Option<Box<Product>>,
    /// A copy of a tensor's tile has no nodes either, since its descriptor decides how many accesses it makes.
    pub tensor_copy: Option<Box<TensorCopy>>,
    pub control: Option<Control>,
    /// The type that the mnemonic gives its result, unless that is just bits.
    pub result_type: Option<Element>,
    /// The type that the mnemonic gives its first source, unless that is just bits.
    pub source_type: Option<Element>,
    /// A GPU's result may differ in its last bits, since AMD has not published how the instruction rounds.
    pub is_approximate: bool,
}

impl std::ops::Index<NodeId> for Formula {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Expression {
    /// The nodes that this expression uses. The nodes that an access uses are in its [`Access`] instead.
    pub fn operands_mut(&mut self) -> Vec<&mut NodeId> {
        use Expression::*;
        match self {
            Apply(_, operands) => operands.iter_mut().collect(),
            Gather(first, second) | Scatter(first, second) => vec![first, second],
            ReadIndexed(_, only) | Ballot(only) | MaskBit(only) | Loaded(only, _) => vec![only],
            Constant(_) | Deferred | Lane | Wave | NextAddress | Clock | HardwareRegister(_) | IsFirstAtBarrier
            | Read(_) | Access(_) => Vec::new(),
        }
    }
}

impl Formula {
    /// The nodes that a node is worked out from.
    pub fn operands(&self, id: NodeId) -> Vec<NodeId> {
        match self[id].expression {
            Expression::Access(index) => {
                self.accesses[usize::from(index)].clone().operands_mut().map(|id| *id).collect()
            }
            mut expression => expression.operands_mut().into_iter().map(|id| *id).collect(),
        }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u16).map(NodeId)
    }

    /// Single registers. For an indexed write, this is the register that the index is added to.
    pub fn written_registers(&self) -> Vec<Register> {
        let of_product = self.product.iter().flat_map(|product| product.result.locations());
        self.writes.iter().map(|write| write.location).chain(of_product).map(Location::register).collect()
    }

    /// The nodes that the writes and the control use.
    pub(crate) fn results_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let of_control = match &mut self.control {
            Some(Control::Branch { condition: id, .. } | Control::Jump(id)) => Some(id),
            _ => None,
        };
        let of_writes = self
            .writes
            .iter_mut()
            .flat_map(|Write { index, value, lanes, .. }| [index.as_mut(), Some(value), lanes.as_mut()]);
        of_writes.chain([of_control]).flatten()
    }
}
