//! What an instruction asks of memory: where, how much, how widely it is seen, and what an atomic does there.

mod atomic;
mod buffer;
mod components;
mod tensor;
mod transpose;

pub use atomic::AtomicOp;
pub use buffer::{Resource, ResourceLayout};
pub use components::{BufferFormat, Components};
pub use tensor::{TENSOR_DESCRIPTOR_WORDS, TensorCopy, Tile, TileUnit};
pub use transpose::Transpose;

use crate::{Element, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Load,
    Store,
    /// An atomic also reads the old value. If its element is narrower than the access, it works on each by itself.
    Atomic(AtomicOp, Element),
}

/// Which other waves an access is coherent with, by LLVM's memory model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Workgroup,
    /// A store on a target whose stores all go through to the device's cache, so that a flag looks like any other data.
    Unmarked,
    Device,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    /// Each address says whether it is global, in the LDS or in scratch memory.
    Flat,
    /// Addresses wrap at 32 bits. Before gfx9, an access must also end at or below a limit.
    Lds {
        limit: Option<NodeId>,
    },
    /// The lane's own scratch memory. Addresses wrap at 32 bits.
    Scratch,
    /// Through the four words of a [`Resource`]. The address's base is the instruction's scalar offset. With a wide
    /// `address`, which only gfx6 and gfx7 have, that is added and no range is checked.
    Buffer {
        resource: [NodeId; 4],
        index: Option<NodeId>,
        address: Option<NodeId>,
    },
}

/// An address is the sum of a base, an offset and a constant. A part of 32 bits is extended with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub space: Space,
    /// The part that all lanes share.
    pub base: NodeId,
    pub offset: NodeId,
    pub constant: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    pub action: Action,
    pub address: Address,
    /// What each lane moves. With `components`, this counts a word for each, and the buffer's format decides how many
    /// bytes memory holds.
    pub bytes: u32,
    /// The words that are stored. An atomic has those of its operand, and then those of its second operand.
    pub data: Vec<NodeId>,
    /// The lanes that take part. `None` if the access happens once for the whole wave.
    pub lanes: Option<NodeId>,
    pub scope: Scope,
    pub components: Option<Components>,
    pub transpose: Option<Transpose>,
}

impl Access {
    pub(crate) fn operands_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let Address { space, base, offset, .. } = &mut self.address;
        let of_space = match space {
            Space::Lds { limit } => Vec::from_iter(limit),
            Space::Buffer { resource, index, address } => resource.iter_mut().chain(index).chain(address).collect(),
            Space::Global | Space::Flat | Space::Scratch => Vec::new(),
        };
        [base, offset].into_iter().chain(of_space).chain(&mut self.data).chain(&mut self.lanes)
    }
}

/// Where a byte of a lane's scratch memory lies in that of its wave, which holds a word of each lane in turn.
#[inline]
pub fn scratch_offset(offset: u32, lane: usize, wave_size: usize) -> u64 {
    u64::from(offset & !3) * wave_size as u64 + 4 * lane as u64 + u64::from(offset & 3)
}
