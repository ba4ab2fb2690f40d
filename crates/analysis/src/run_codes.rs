//! The codes that only a run of a kernel reports. They stand here so that settings and `explain` know them.

use amdgcn_assembler::{FindingCode, Severity};
// A run shares these two codes with the lints.
pub use amdgcn_lints::{ENDLESS_LOOP, MISALIGNED_ACCESS};

pub(crate) const ALL: [FindingCode; 7] =
    [OUT_OF_BOUNDS, UNWRITTEN_MEMORY, GLOBAL_RACE, WRONG_RESULT, FIRST_NAN, KERNEL_ABORT, CANNOT_RUN];

pub const OUT_OF_BOUNDS: FindingCode = FindingCode {
    name: "out-of-bounds",
    severity: Severity::Warning,
    documentation: "In a run, an access reaches outside a buffer, a lane's scratch memory or the kernel's arguments. On a \
        GPU it would touch whatever lies there, or fault. The run goes on: such a load gives zeros, and such a store is \
        dropped. Look for a missing `exec` mask at the end of the data, and for a 32-bit offset that has wrapped. An \
        access that the range check of a buffer resource drops is no finding.",
};

pub const UNWRITTEN_MEMORY: FindingCode = FindingCode {
    name: "unwritten-memory",
    severity: Severity::Warning,
    documentation: "In a run, the results depend on memory that nothing has written. That is LDS, scratch memory, or a \
        buffer given without contents, as in `--arg out=f32[64]`. On a GPU it holds what an earlier kernel left there. If \
        the host clears the buffer before the launch, give it as `f32[64]:zeros`. A read whose value is thrown away is no \
        finding.",
};

pub const GLOBAL_RACE: FindingCode = FindingCode {
    name: "global-race",
    severity: Severity::Warning,
    documentation: "In a run, two waves touch the same bytes of a buffer, one of them writes, and nothing orders the two. \
        Within a workgroup, a barrier orders them. Between workgroups, the writer must wait for its store and write it \
        back before it sets a flag, and the reader must invalidate its cache after it has seen the flag, as LLVM's memory \
        model gives for the target. The message names the first of these steps that is missing. It is only a hint where \
        both waves write the same value.",
};

pub const WRONG_RESULT: FindingCode = FindingCode {
    name: "wrong-result",
    severity: Severity::Warning,
    documentation: "After a run, a buffer differs from what `--expect` or an `expect` comment gives. It stands on the store \
        that wrote the first wrong element, and says how many elements differ, by how much, and in what pattern. Floats \
        may differ by `--atol` plus `--rtol` times the right value. `--trace LINE` shows what the registers held.",
};

pub const FIRST_NAN: FindingCode = FindingCode {
    name: "first-nan",
    severity: Severity::Warning,
    documentation: "This is the first instruction of a run to make a NaN or an infinity from finite operands. It is only \
        reported with `--first-nan`, since correct kernels make them too, in lanes whose results they throw away.",
};

pub const KERNEL_ABORT: FindingCode = FindingCode {
    name: "kernel-abort",
    severity: Severity::Warning,
    documentation: "In a run, a wave traps, halts, or comes to an address where no instruction is. The run stops there, as \
        the launch would on a GPU. A compiler writes `s_trap 2` for a failed assertion. A wave that runs past the end of \
        the code lacks an `s_endpgm`.",
};

pub const CANNOT_RUN: FindingCode = FindingCode {
    name: "cannot-run",
    severity: Severity::Error,
    documentation: "A run cannot start or go on, though the file assembles. An instruction is one that the emulator does \
        not model, or a symbol is left to the linker and defined in no file, or the run has reached `--max-memory`. The \
        emulator never guesses a result.",
};
