//! The diagnostic codes of descriptors and metadata.

use crate::{FindingCode, Severity};

pub(crate) const CODES: &[FindingCode] =
    &[DESCRIPTOR_MISMATCH, DESCRIPTOR_OVERFLOW, INVALID_DESCRIPTOR, INVALID_METADATA];

pub const DESCRIPTOR_MISMATCH: FindingCode = FindingCode {
    name: "descriptor-mismatch",
    severity: Severity::Warning,
    documentation: "A kernel's descriptor disagrees with its code or its metadata. llvm-mc does not compare them. A \
        wave that is given fewer registers than it uses computes wrong values without a fault, and so does one whose \
        lane masks have the wrong size. `.amdhsa_next_free_vgpr .amdgcn.next_free_vgpr` keeps the count right by \
        itself.",
};

pub(super) const DESCRIPTOR_OVERFLOW: FindingCode = FindingCode {
    name: "descriptor-overflow",
    severity: Severity::Warning,
    documentation: "A descriptor field is out of range or at odds with another, and a value rests on a symbol that is \
        defined further down. llvm-mc does not check such a value, and lets its upper bits run into the neighbouring \
        fields.",
};

pub const INVALID_DESCRIPTOR: FindingCode = FindingCode {
    name: "invalid-descriptor",
    severity: Severity::Error,
    documentation: "A field of `.amdhsa_kernel` or `.amd_kernel_code_t` is unknown, repeated, missing, out of range or \
        not on this target. The other fields are still checked.",
};

pub(crate) const INVALID_METADATA: FindingCode = FindingCode {
    name: "invalid-metadata",
    severity: Severity::Error,
    documentation: "The text of `.amdgpu_metadata` or `.amdgpu_pal_metadata` is not YAML, lacks a required key, or has \
        a value of the wrong kind. Metadata is plain text to the assembler: to put a symbol's value in it, write the \
        block in a macro, and pass `%symbol` under `.altmacro`.",
};
