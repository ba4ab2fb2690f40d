//! How much is read. A file past a limit is refused.

/// The size of a binary file.
pub const FILE_BYTES: u64 = 2 << 30;
/// What the compressed bundles of one file may unpack to, in all.
pub const UNPACKED_BYTES: u64 = 2 << 30;
/// The source of one code object. It is also the most that the assembler reads.
pub const SOURCE_BYTES: usize = 256 << 20;
/// The length of a symbol's or a section's name.
pub const NAME_BYTES: usize = 64 << 10;
/// Lists and maps inside one another in the metadata.
pub const METADATA_DEPTH: usize = 32;
