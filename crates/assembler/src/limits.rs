//! How far an analysis goes. Past a limit it reports `limit-exceeded` and goes on with the next line of the file.

/// The size of the file, and of each file that it includes.
pub const FILE_BYTES: u64 = 256 << 20;
/// Macros, repeats and includes open at one time.
pub const NESTING: usize = 100;
/// Lines that macros, repeats and includes may add, in all.
pub const EXPANDED_LINES: u64 = 3_000_000;
/// Instructions that macros and repeats may make, counting those with the same text and values once.
pub const EXPANDED_INSTRUCTIONS: u64 = 1_000_000;
/// Bytes of text that substitution may produce, in all.
pub const EXPANDED_BYTES: u64 = 128 << 20;
/// Bytes in one line after substitution.
pub const EXPANDED_LINE_BYTES: usize = 1 << 20;
/// Waits and hazards that are reported for one file. The rest are left out without an error.
pub const LINT_FINDINGS: usize = 200_000;
/// Parameters of one macro.
pub const PARAMETERS: usize = 256;
pub const SECTION_BYTES: u64 = 1 << 30;
