//! How large a launch may be.

/// A wave's number in the whole run, with five bits for its place in its workgroup, fits in 32 bits.
pub const WORKGROUPS: u64 = 1 << 26;
pub const BUFFERS: u64 = 1024;
pub const BUFFER_BYTES: u64 = 16 << 30;
/// A record of an access holds its instruction's position and its lane in 32 bits.
pub const IMAGE_BYTES: u64 = 64 << 20;
/// For each lane. No GPU gives more.
pub const SCRATCH_BYTES: u64 = 256 << 10;
/// The default of [`crate::Options::step_limit`].
pub const STEPS: u64 = 100_000_000;
/// The default of [`crate::Options::memory_limit`].
pub const MEMORY_BYTES: u64 = 8 << 30;
/// This many workgroups run at once if they wait for each other, which is about what the largest GPUs hold.
pub const RESIDENT_WORKGROUPS: usize = 1024;
