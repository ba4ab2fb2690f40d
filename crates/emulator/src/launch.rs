//! All that a run starts from: the loaded image, the kernel's start, the grid, the arguments and the buffers.

use std::sync::Arc;

use amdgcn_isa::Target;
use amdgcn_isa::launch::LaunchRequest;

use crate::limits;

/// One launch of one kernel.
#[derive(Clone, Debug)]
pub struct Launch {
    /// It has the kernel's wave size.
    pub target: Target,
    /// The code and data of all sections, with relocations applied for [`crate::IMAGE_ADDRESS`].
    pub image: Arc<[u8]>,
    pub kernel: Kernel,
    pub workgroups: [u32; 3],
    pub workgroup_size: [u32; 3],
    /// The launch adds these bytes of LDS to the kernel's own.
    pub dynamic_lds: u32,
    /// The kernel's argument segment, hidden arguments included.
    pub arguments: Vec<u8>,
    /// The buffer at position `n` lies at [`crate::buffer_address`]`(n)`.
    pub buffers: Vec<Buffer>,
}

/// What a kernel's descriptor says.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// The offset of the first instruction in the image.
    pub entry: u32,
    pub request: LaunchRequest,
    /// The descriptor's `COMPUTE_PGM_RSRC1`, which holds the float mode.
    pub rsrc1: u32,
    pub lds_bytes: u32,
    /// For each lane. A kernel with a dynamic stack needs room for that stack here too.
    pub scratch_bytes: u32,
    /// Where AGPRs and VGPRs share one file, this is the VGPR that `a0` is.
    pub accum_offset: Option<u16>,
}

#[derive(Clone, Debug)]
pub struct Buffer {
    pub size: u64,
    pub contents: Contents,
}

/// Fills a slice with the bytes that start at an offset. Neither needs to be aligned.
pub type Generator = dyn Fn(u64, &mut [u8]) + Send + Sync;

/// What a buffer holds when the run starts.
#[derive(Clone)]
pub enum Contents {
    /// It reads as zeros, and a result that depends on those zeros is a finding.
    Unwritten,
    /// These are as many as the buffer's size. Kernels read this kind fastest.
    Bytes(Arc<[u8]>),
    /// For a buffer that is too large to be held whole.
    Generated(Arc<Generator>),
}

impl std::fmt::Debug for Contents {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Contents::Unwritten => "Unwritten",
            Contents::Bytes(_) => "Bytes",
            Contents::Generated(_) => "Generated",
        })
    }
}

/// How closely a run is watched, and how far it may go.
#[derive(Clone, Debug)]
pub struct Options {
    /// Looks for races, missing waits and uses of unwritten memory. Bounds and alignment are always checked.
    pub checks: bool,
    /// Reports the first instruction that makes a NaN or an infinity from finite operands.
    pub finds_first_nan: bool,
    /// The run stops as an endless loop after this many instructions in which no workgroup has finished.
    pub step_limit: u64,
    /// The run stops when the pages that it has written, with their records of accesses, take this many bytes.
    pub memory_limit: u64,
    /// How many threads [`crate::run`] may use. The result does not depend on it.
    pub cores: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            checks: true,
            finds_first_nan: false,
            step_limit: limits::STEPS,
            memory_limit: limits::MEMORY_BYTES,
            cores: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }
}

/// A launch that is past a limit. Each case has what was asked for, and the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Workgroups(u64, u64),
    WorkItems(u64, u64),
    Buffers(u64, u64),
    BufferBytes(u64, u64),
    ImageBytes(u64, u64),
    LdsBytes(u64, u64),
    ScratchBytes(u64, u64),
}

impl Launch {
    pub fn workgroup_count(&self) -> u64 {
        product(self.workgroups)
    }

    pub fn waves_per_workgroup(&self) -> u32 {
        (product(self.workgroup_size) as u32).div_ceil(self.target.wave_size().into())
    }

    pub fn lds_bytes(&self) -> u64 {
        u64::from(self.kernel.lds_bytes) + u64::from(self.dynamic_lds)
    }

    /// The x, y and z of a workgroup. Workgroups are numbered with x fastest.
    pub fn workgroup_id(&self, number: u32) -> [u32; 3] {
        coordinates(number, self.workgroups)
    }

    /// The x, y and z of a work-item within its workgroup.
    pub fn work_item_id(&self, wave: u32, lane: u32) -> [u32; 3] {
        coordinates(wave * u32::from(self.target.wave_size()) + lane, self.workgroup_size)
    }

    /// The VGPR that `a0` is. Where AGPRs have a file of their own, they are kept after the VGPRs.
    pub(crate) fn first_agpr(&self) -> u16 {
        self.kernel.accum_offset.unwrap_or(256)
    }

    pub(crate) fn check_limits(&self) -> Result<(), Refusal> {
        let within = |refusal: fn(u64, u64) -> Refusal, asked: u64, limit: u64| match asked <= limit {
            true => Ok(()),
            false => Err(refusal(asked, limit)),
        };
        let largest_buffer = self.buffers.iter().map(|buffer| buffer.size).max().unwrap_or(0);
        within(Refusal::Workgroups, self.workgroup_count(), limits::WORKGROUPS)?;
        within(Refusal::WorkItems, product(self.workgroup_size), amdgcn_isa::launch::LARGEST_WORKGROUP.into())?;
        within(Refusal::Buffers, self.buffers.len() as u64, limits::BUFFERS)?;
        within(Refusal::BufferBytes, largest_buffer, limits::BUFFER_BYTES)?;
        within(Refusal::ImageBytes, self.image.len() as u64, limits::IMAGE_BYTES)?;
        within(
            Refusal::LdsBytes,
            self.lds_bytes(),
            amdgcn_isa::hardware::lds_bytes_per_workgroup(&self.target).into(),
        )?;
        within(Refusal::ScratchBytes, self.kernel.scratch_bytes.into(), limits::SCRATCH_BYTES)
    }
}

fn product(sizes: [u32; 3]) -> u64 {
    sizes.into_iter().fold(1, |product: u64, size| product.saturating_mul(size.into()))
}

fn coordinates(number: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [number % width, number / width % height, number / width / height]
}
