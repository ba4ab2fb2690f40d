//! The indices that name a place in the code. None of them changes when code only moves within its file.

/// An index among the functions of a graph, which are in the order of their addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub(crate) u32);

impl FunctionId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub function: FunctionId,
    /// From the start of the function.
    pub step: usize,
}
