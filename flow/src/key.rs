//! What a result about one function can be cached by.

use std::sync::Arc;

use amdgcn_assembler::{Program, Resolved};

use crate::launch::Launch;
use crate::{FunctionId, Graph, Step};

/// All that a function's own analysis can depend on, for as long as instruction ids last. It holds no address and no
/// line, so a function that only moved has an equal key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionKey {
    steps: Box<[Step]>,
    /// The operands that waited for the end of the file and came out as numbers, in order.
    literals: Vec<Option<i64>>,
    starts_kernel: bool,
    /// With the steps at which they enter.
    launches: Vec<(usize, Option<usize>, Arc<Launch>)>,
}

impl Graph {
    pub fn key(&self, program: &Program, function: FunctionId) -> FunctionKey {
        let extent = self.extent(function);
        let number = |value: Resolved| if let Resolved::Number(number) = value { Some(number) } else { None };
        let launches = self.kernels_in(program, function).iter().map(|kernel| {
            let preloaded = kernel.preloaded_entry.filter(|entry| entry.function == function);
            (kernel.entry.step, preloaded.map(|entry| entry.step), kernel.launch.clone())
        });
        FunctionKey {
            steps: self.steps(extent).into(),
            literals: self.references_in(program, extent.steps.clone()).map(|known| number(known.value)).collect(),
            starts_kernel: extent.setting.starts_kernel,
            launches: launches.collect(),
        }
    }
}
