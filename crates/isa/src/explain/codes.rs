//! The diagnostic codes of single instructions, each with its documentation.

use super::{FindingCode, Severity};

macro_rules! codes {
    ($($constant:ident $name:literal $severity:ident $summary:literal $details:literal)*) => {
        $(pub(super) static $constant: FindingCode =
            FindingCode { name: $name, severity: Severity::$severity, documentation: concat!($summary, " ", $details) };)*

        pub fn codes() -> &'static [&'static FindingCode] {
            static CODES: &[&FindingCode] = &[$(&$constant),*];
            CODES
        }
    };
}

codes! {
    UNKNOWN_INSTRUCTION "unknown-instruction" Error "No target has this mnemonic, and no macro has this name."
    "The message gives the nearest mnemonic of the target, as `v_fma_f32` is for `v_fmaa_f32`."

    UNSUPPORTED_INSTRUCTION "unsupported-instruction" Error "The instruction belongs to other targets."
    "The message says which targets have it and what this one has instead. gfx1030 has no `v_mac_f32`, for example, \
     but `v_fmac_f32`. A fix is preferred only if the two names are the same operation."

    UNSUPPORTED_ENCODING "unsupported-encoding" Error "The instruction has no form with this suffix."
    "`_e32`, `_e64`, `_dpp`, `_e64_dpp` and `_sdwa` each ask for one encoding. Without a suffix, the shortest encoding \
     that fits the operands is used."

    WAVE_SIZE "wave-size" Error "The line is valid only in the other wave size."
    "A lane mask is one register in wave32 (`vcc_lo`) and two in wave64 (`vcc`). Matrix operands shrink in wave64, and \
     dual issue needs wave32. Change the line, or set the size with the feature `+wavefrontsize32` or \
     `+wavefrontsize64`."

    TRUE16 "true16" Error "The line is valid only with true16 switched the other way."
    "From gfx11, the feature `+real-true16` makes 16-bit operands name a half, as in `v0.l` and `v0.h`. With \
     `-real-true16` they name the whole register."

    OPERAND_SYNTAX "operand-syntax" Error "An operand cannot be read."
    "A bracket or a value is missing, or an expression is malformed. The message says what was expected at that place."

    UNRESOLVED_OPERAND "unresolved-operand" Error "An operand needs a number that is not known at this line."
    "Register indices, modifiers and most immediates must have their value where they stand, so define the symbol \
     above. Only a branch target or a 32-bit literal can refer to a later symbol or to an address."

    OPERAND_COUNT "operand-count" Error "An operand is missing, or there is one too many."
    "The message names the missing operand, or lists the operands that the instruction takes."

    OPERAND_KIND "operand-kind" Error "The operand is of a kind that this place does not take."
    "For example an SGPR where only a VGPR fits, or a number where a register is needed."

    REGISTER_COUNT "register-count" Error "A register range has the wrong size."
    "The size follows from the instruction, and in buffer instructions also from `tfe`, `idxen`, `offen` and `addr64`."

    REGISTER_ALIGNMENT "register-alignment" Error "A register range starts at an index that it may not."
    "Two SGPRs start at an even index, and three or more at a multiple of 4. On gfx90a, gfx942, gfx950 and gfx1250, a \
     range of VGPRs or AGPRs starts at an even index."

    INVALID_REGISTER "invalid-register" Error "The register does not exist on this target, or not in this encoding."
    "Its index is past the end of the register file, it belongs to other targets, or a list of registers has a gap."

    SOURCE_MODIFIER "source-modifier" Error "The operand does not take `-x`, `|x|` or `sext(x)`."
    "Negation and absolute value are for floating-point sources of the 64-bit, DPP and SDWA encodings. `sext` is for \
     integer sources of SDWA. Packed instructions use `neg_lo:` and `neg_hi:`."

    VALUE_OUT_OF_RANGE "value-out-of-range" Error "A number is outside the range of its field."
    "The message gives the range on this target. Offsets differ most between generations."

    INVALID_VALUE "invalid-value" Error "A name or value inside an operand or modifier is not one that it takes."
    "The message gives the nearest valid name, or the targets that have this one."

    VALUE_TRUNCATED "value-truncated" Warning "The line assembles, but the encoding drops bits of a value."
    "llvm-mc accepts `offset:4096` on a gfx8 buffer load and encodes 0, because the field has 12 bits. The bytes here \
     are the same as llvm-mc's. Add the excess to a register instead."

    LITERAL "literal" Error "The encoding has no room for this literal."
    "The integers -16 to 64 and the floats 0.5, 1.0, 2.0 and 4.0 with either sign, and from gfx8 1/(2π), are inline \
     constants. Any other number is a literal. An instruction holds one literal at most; DPP and SDWA hold none, nor do \
     64-bit encodings before gfx10. Move the number into a register first."

    CONSTANT_BUS "constant-bus" Error "A vector instruction reads too many scalar values."
    "Each distinct scalar register and literal uses the constant bus, and so do an implicit `vcc` or `m0`. It carries \
     one value before gfx10, and two from then on except in 64-bit shifts. Copy one value into a VGPR first."

    UNKNOWN_MODIFIER "unknown-modifier" Error "No target has a modifier of this name."
    "The message gives the nearest modifier of the instruction."

    UNSUPPORTED_MODIFIER "unsupported-modifier" Error "The instruction does not take this modifier on this target."
    "The message says which targets have it and how this one spells it: `glc` is `sc0` on gfx942, and gfx12 has `th:` \
     and `scope:`."

    MODIFIER_CONFLICT "modifier-conflict" Error "A modifier is repeated, or cannot be combined with another."
    "For example `tfe` with `lds`, or two DPP controls."

    MODIFIER_ORDER "modifier-order" Error "The modifiers are in an order that llvm-mc refuses."
    "Each instruction takes its modifiers in one fixed order, such as `offen`, `offset:`, then the cache policy."

    MISSING_MODIFIER "missing-modifier" Error "The instruction needs a modifier that it does not have."
    "For example `dim:` on an image instruction from gfx10, or `offen` or `idxen` on a buffer instruction that has an \
     address register."

    CACHE_POLICY "cache-policy" Error "The cache policy does not suit the instruction."
    "An atomic with a destination needs `glc`, `sc0` or `th:TH_ATOMIC_RETURN`. From gfx12, loads, stores and atomics \
     each have their own `th:` names, and the `BYPASS` ones go with `scope:SCOPE_SYS`."

    IMAGE_DATA_SIZE "image-data-size" Error "An image instruction's data does not match `dmask`, `d16` and `tfe`."
    "There is one register for each bit of `dmask`, and a gather always has 4. From gfx810, `d16` packs two components \
     into a register. `tfe` adds one register. A gather's `dmask` has one bit, and an atomic's is 0x1, 0x3 or 0xf."

    IMAGE_ADDRESS_SIZE "image-address-size" Error "An image instruction's address does not match its opcode, `dim` and `a16`."
    "The address holds an offset, a bias and a comparison value where the opcode has them, then gradients, coordinates \
     and a level of detail. `a16` packs the coordinates in pairs, and `_g16` opcodes the gradients. A `[...]` list has at \
     most 5 entries on gfx1010 and gfx11, 13 on gfx1030, and 4 (5 without a sampler) on gfx12. From gfx11 its last \
     entry is a range that holds the rest."

    DUAL_ISSUE "dual-issue" Error "The two halves of a dual-issue pair do not go together."
    "Some operations can only be the second half. One destination is even and the other odd, and sources at the same \
     place lie in different banks, a VGPR's bank being its index modulo 4."

    MATRIX_OPERAND "matrix-operand" Error "A matrix operand does not suit its format or its destination."
    "In `f8f6f4` instructions, the format modifiers set the sizes of A and B. A large accumulator input is either the \
     destination itself or apart from it."
}
