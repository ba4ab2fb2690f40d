//! How the parts of a formula refer to values: by their type, their node and their register.

use amdgcn_isa::{Register, RegisterFile};

/// How a node's value is held. An operation says whether it takes those bits as an integer or as a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    /// 32 bits. A narrower float lies in the low bits, and the others do not count.
    Word,
    /// 64 bits.
    Wide,
}

impl Type {
    pub const fn of_bits(bits: u32) -> Type {
        if bits > 32 { Type::Wide } else { Type::Word }
    }

    /// The value in which every bit is set.
    pub const fn ones(self) -> u64 {
        match self {
            Type::Bool => 1,
            Type::Word => u32::MAX as u64,
            Type::Wide => u64::MAX,
        }
    }
}

/// A position in [`Formula::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u16);

impl NodeId {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// One 32-bit register. The number of a VGPR includes the high bits that `s_set_vgpr_msb` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: RegisterFile,
    pub number: u16,
}

impl Location {
    pub const fn new(file: RegisterFile, number: u16) -> Location {
        Location { file, number }
    }

    pub fn register(self) -> Register {
        Register::new(self.file, self.number, 1)
    }

    pub(crate) fn plus(self, words: u32) -> Location {
        Location { number: self.number + words as u16, ..self }
    }
}
