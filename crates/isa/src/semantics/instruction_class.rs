//! The classes of instructions that the checks speak of.

macro_rules! classes {
    ($($(#[doc = $doc:literal])* $name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "it only numbers the constants")]
        enum Bit { $($name),* }

        bitflags::bitflags! {
            /// A set of classes. An instruction is in several, some of them by virtue of its operands.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct InstructionClass: u128 {
                $($(#[doc = $doc])* const $name = 1 << Bit::$name as u8;)*
            }
        }

        /// The classes as plain constants, so that a table of rules can import them all.
        pub mod class {
            use super::InstructionClass;
            $($(#[doc = $doc])* pub const $name: InstructionClass = InstructionClass::$name;)*
        }
    };
}

classes! {
    /// Every instruction is in it.
    ANYTHING,
    /// The state of the wave after it is not known, as after a call.
    OPAQUE,
    BRANCH,
    ENDS_PROGRAM,
    /// Reads `exec` as data, and not merely as the mask of its lanes.
    READS_EXEC,
    /// An operand that is a scalar register, or `vcc`.
    READS_SCALAR,
    /// Reads `vccz` as data, and not as the condition of a branch.
    READS_VCCZ,
    READS_EXECZ,
    WRITES_EXEC,
    WRITES_M0,
    WRITES_SCALAR,
    WRITES_SCC,
    WRITES_VECTOR,
    HAS_LITERAL,
    /// The result may depend on what the destination held.
    ACCUMULATES,
    /// The instruction may leave some bits or lanes of its destination alone.
    KEEPS_DESTINATION,

    SALU,
    SOPP,
    NOP,
    /// Holds the wave until the others of its workgroup arrive.
    AWAITS_BARRIER,
    /// `saveexec` and `wrexec`.
    COMBINES_EXEC,
    SET_REG,
    GET_REG,
    SETS_TRAP_STATUS,
    /// An `s_setreg` of some bits of `MODE`.
    SETS_MODE,
    /// May turn on the mode in which the code, and not the hardware, waits on `xcnt`.
    SETS_REPLAY_MODE,
    /// An `s_getreg` of a register that instructions in flight may still change.
    GETS_STATUS,
    READS_SCRATCH_BASE_LOW,
    READS_SCRATCH_BASE_HIGH,
    RETURN_FROM_EXCEPTION,
    DENORM_MODE,
    SETS_PRIORITY,
    SETS_VGPR_BANKS,
    STARTS_VGPR_INDEXING,
    ENDS_VGPR_INDEXING,
    MESSAGE,
    /// The message `MSG_DEALLOC_VGPRS`.
    FREES_VGPRS,
    /// Sends `m0` to another unit: messages, trace data and GDS.
    SENDS_M0,
    /// Takes an index or an LDS address from `m0`.
    INDEXES_BY_M0,

    VALU,
    VECTOR_NOP,
    TRANS,
    DPP,
    DOT,
    DUAL,
    COMPARE,
    DIV_FMAS,
    FMA_F64,
    /// Works on two 32-bit floats in each lane.
    PACKED_F32,
    /// Arithmetic on floats, one of which is a constant that looks like a small integer.
    HAS_INTEGER_FOR_FLOAT,
    /// A vector shift of 64 bits.
    WIDE_SHIFT,
    READS_LANE,
    SELECTS_LANE,
    PERMLANE,
    /// Takes a lane mask as its last source.
    READS_MASK,
    /// An operand of its text is a lane mask, whose size shows the size of the wave.
    SHOWS_LANE_MASK,
    /// The result is shifted into a part of the destination.
    PARTIAL_RESULT,
    /// SDWA puts the result into the low half of the destination, so it is not shifted.
    LOW_RESULT,
    /// A conversion whose `op_sel:` can choose a byte of the destination.
    BYTE_RESULT,
    MFMA,
    /// An MFMA that runs in the matrix unit: on gfx942 and later, not those with f32 inputs.
    XDL,
    /// An MFMA of f64.
    DGEMM,
    ACC_READ,
    ACC_WRITE,
    WMMA,
    /// A WMMA that is issued as two instructions, of which the first loads the scales, and each counts on `va_vdst`.
    SCALED_WMMA,
    /// A WMMA that takes half as many cycles from the B0 stepping of gfx1250 on.
    WMMA_FASTER_ON_B0,

    SMEM,
    SCALAR_BUFFER,
    /// Buffer, image, flat, global and scratch.
    VMEM,
    BUFFER,
    /// Flat, global and scratch.
    FLAT_FAMILY,
    /// The address may be in LDS or in memory.
    FLAT,
    SCRATCH,
    /// A store or an atomic.
    WRITES_MEMORY,
    PREFETCH,
    SAMPLER,
    BVH,
    /// Copies between memory and LDS.
    LDS_DMA,
    /// Stores more than 64 bits, and reads them late.
    WIDE_STORE,
    /// A buffer instruction with a register as its scalar offset.
    HAS_SGPR_OFFSET,
    FLOAT_ATOMIC,
    /// An image instruction of four words or more.
    LONG_IMAGE,
    /// A buffer instruction whose offset has bit 1 or 2 set.
    ODD_BUFFER_OFFSET,
    DS,
    DS_NOP,
    GDS,
    /// Works on GDS whatever its modifiers say.
    ALWAYS_GDS,
    /// Arrives at a barrier in LDS when the asynchronous copies before it have finished.
    ASYNC_ARRIVE,
    /// Shows that the code has LDS.
    USES_LDS,
    /// `lds_param_load` and `lds_direct_load`.
    LDS_DIRECT,
    EXPORT,

    /// Waits on a memory counter, and does nothing else.
    WAIT,
    /// `s_waitcnt` with a count that the target ignores, since it has a wait instruction for each counter.
    LEGACY_WAIT,
    /// Starts only when `xcnt` is 0.
    DRAINS_TRANSLATIONS,
    DRAINS_LGKM,
    DRAINS_STORES,
    DRAINS_VMEM_SOURCES,
    DRAINS_VALU_RESULTS,
    DRAINS_VALU_SGPRS,
    DRAINS_VALU_VCC,
    DRAINS_SALU_RESULTS,
}
