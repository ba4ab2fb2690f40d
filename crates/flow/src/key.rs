//! What a result about one function can be cached by.

use std::sync::Arc;

use crate::Step;
use crate::launch::Launch;

/// All that a function's own analysis can depend on, for as long as instruction ids last. It holds no address and no
/// line, so a function that only moved has an equal key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionKey {
    pub(crate) steps: Box<[Step]>,
    /// The operands that waited for the end of the file and came out as numbers, in order.
    pub(crate) literals: Vec<Option<i64>>,
    pub(crate) starts_kernel: bool,
    /// With the steps at which they enter.
    pub(crate) launches: Vec<(usize, Option<usize>, Arc<Launch>)>,
}
