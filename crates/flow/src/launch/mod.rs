//! How a kernel is launched: where it is entered, what its registers then hold, its arguments and its workgroup's size.

mod arguments;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use amdgcn_assembler::kernel::Kernel;
use amdgcn_assembler::{LaunchSetting, Program};
use amdgcn_isa::Register;
use amdgcn_isa::launch::{LARGEST_WORKGROUP, LaunchValue};
use amdgcn_isa::semantics::class::SOPP;

use crate::{Function, Position};
pub use arguments::{Argument, ArgumentKind};

/// A launch holds no line and no address, so it can be part of a cached result's key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Launch {
    /// Every register that is set. A pointer is one entry of two registers.
    pub registers: Vec<(Register, LaunchValue)>,
    pub wave_size: u8,
    pub workgroup_size: [u32; 3],
    pub size_source: SizeSource,
    /// In the order of the metadata.
    pub arguments: Vec<Argument>,
    /// `None` where the size is left unsaid.
    pub argument_bytes: Option<u32>,
    pub lds_bytes: Option<u32>,
    /// An argument shows that the launch adds LDS.
    pub has_dynamic_lds: bool,
    pub has_scratch: bool,
}

/// Where a workgroup's size comes from. The first that gives one counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SizeSource {
    /// `.reqd_workgroup_size`
    Required,
    CommandLine,
    Comment,
    Configuration,
    /// `.max_flat_workgroup_size`, all along x.
    Maximum,
    /// The largest workgroup, which is also what a compiler states when it knows nothing.
    Default,
}

impl SizeSource {
    pub fn is_guess(self) -> bool {
        matches!(self, SizeSource::Maximum | SizeSource::Default)
    }
}

/// A kernel whose code is in the graph, and whose descriptor is known.
#[derive(Clone, Debug)]
pub struct KernelEntry {
    /// An index into [`Program::kernels`].
    pub kernel: usize,
    pub entry: Position,
    /// Where firmware that preloads the arguments enters, if an instruction starts there.
    pub preloaded_entry: Option<Position>,
    pub launch: Arc<Launch>,
}

impl KernelEntry {
    /// The blocks of the function at which a launch enters. The preloaded entry counts where nothing but padding
    /// precedes it in its block.
    pub(crate) fn entry_blocks(&self, function: &Function) -> Vec<usize> {
        let block_at = |entry: Position| {
            let block = (entry.function == function.id).then(|| function.block_of(entry.step))?;
            let before = &function.code[function.blocks[block].steps.start..entry.step];
            before.iter().all(|summary| summary.is(SOPP)).then_some(block)
        };
        [self.entry].into_iter().chain(self.preloaded_entry).filter_map(block_at).collect()
    }
}

impl Launch {
    /// `settings` are in falling order of precedence.
    pub(crate) fn new(program: &Program, kernel: &Kernel, settings: &[(SizeSource, &LaunchSetting)]) -> Option<Launch> {
        let declared = &kernel.declared;
        let request = declared.request.as_ref().filter(|_| kernel.is_valid)?;
        let metadata = kernel.metadata.as_ref().map(|entry| entry.kernel());
        let required = metadata.and_then(|metadata| metadata.required_size).map(|size| (size, SizeSource::Required));
        let stated = settings.iter().filter_map(|(source, setting)| Some((setting.workgroup_size?, *source)));
        let maximum = metadata.and_then(|metadata| metadata.largest_size).filter(|&size| size < LARGEST_WORKGROUP);
        let fits =
            |size: &[u32; 3]| size.iter().fold(1, |all: u32, &side| all.saturating_mul(side)) <= LARGEST_WORKGROUP;
        let (workgroup_size, size_source) = (required.filter(|(size, _)| fits(size)).into_iter().chain(stated).next())
            .or(maximum.map(|size| ([size, 1, 1], SizeSource::Maximum)))
            .unwrap_or(([LARGEST_WORKGROUP, 1, 1], SizeSource::Default));

        let given = settings.iter().rev().flat_map(|(_, setting)| &setting.arguments);
        let arguments = arguments::of(metadata, Some(workgroup_size).filter(|_| !size_source.is_guess()), given);
        let stated_bytes = metadata.and_then(|metadata| u32::try_from(metadata.kernarg_size?.0).ok());
        Some(Launch {
            registers: request.initial_registers(program.target(), declared.wave_size),
            wave_size: declared.wave_size,
            workgroup_size,
            size_source,
            argument_bytes: declared.argument_bytes.max(stated_bytes).filter(|&bytes| bytes > 0),
            lds_bytes: declared.lds_bytes,
            has_dynamic_lds: arguments.iter().any(|argument| argument.kind.shows_dynamic_lds()),
            has_scratch: request.scratch,
            arguments,
        })
    }

    /// For code without a descriptor: one wave, of whose registers nothing is known.
    pub fn unknown(wave_size: u8) -> Launch {
        Launch {
            registers: Vec::new(),
            wave_size,
            workgroup_size: [wave_size.into(), 1, 1],
            size_source: SizeSource::Default,
            arguments: Vec::new(),
            argument_bytes: None,
            lds_bytes: None,
            has_dynamic_lds: false,
            has_scratch: false,
        }
    }

    /// The argument that holds this byte of the segment.
    pub fn argument_at(&self, offset: u32) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.bytes().contains(&offset))
    }

    /// What the first of these registers starts with, and which word of that it is.
    pub fn value_of(&self, register: Register) -> Option<(LaunchValue, u16)> {
        let first = Register::new(register.file, register.first, 1);
        let (holder, value) = self.registers.iter().find(|(holder, _)| holder.overlaps(first))?;
        Some((*value, first.first - holder.first))
    }

    pub fn register_of(&self, value: LaunchValue) -> Option<Register> {
        self.registers.iter().find(|(_, other)| *other == value).map(|(register, _)| *register)
    }

    pub fn work_items(&self) -> u32 {
        self.workgroup_size.iter().product()
    }
}
