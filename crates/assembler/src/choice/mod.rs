//! Chooses the target: from what is stated, or else from the code.

pub(crate) mod assumption;
pub(crate) mod inference;
pub(crate) mod stated;
