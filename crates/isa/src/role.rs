//! The vocabulary of the tables: what an operand is for, how an instruction is encoded, and what it does.

/// What an operand or modifier is for. Most are named after the field that they fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[rustfmt::skip]
pub enum Role {
    Vdst, Sdst, Src0, Src1, Src2, Src3,
    /// The `vcc` that a 32-bit encoding writes.
    CarryOut,
    /// The `vcc` that a 32-bit encoding reads.
    CarryIn,
    /// The constant of `v_fmaak_f32` and its kin.
    Imm,
    Simm16,
    VdstX, Src0X, Src1X, Src2X, ImmX, VdstY, Src0Y, Src1Y, Src2Y,
    /// The sparsity index of an SMFMAC.
    Index,
    ScaleSrc0, ScaleSrc1,
    Vaddr, Vaddr1, Vaddr2, Vaddr3, Vaddr4, Vaddr5, Vaddr6, Vaddr7, Vaddr8, Vaddr9, Vaddr10, Vaddr11,
    Saddr, Srsrc, Ssamp, Soffset, Vdata, Sdata, Sbase, Addr, Data0, Data1,
    /// An `off` in place of an address.
    Off,
    /// The brackets of an address list, or the `::` and mnemonic of a pair's second half.
    Punctuation,
    /// The attribute's number times 4, plus its channel.
    Attribute,
    Slot, ExportTarget, ExportEnable, Done, RowEn, Compr, Vm,
    Offset, Offset0, Offset1, Offen, Idxen, Addr64, Lds, Gds, Format,
    /// The cache policy: `glc` and `sc0` are 1, `slc` and `nt` 2, `dlc` 4, `scc` and `sc1` 16; from gfx12, `th` is bits
    /// 0 to 2 and `scope` bits 3 and 4.
    Cpol,
    Dmask, Dim, Unorm, R128, A16, Tfe, Lwe, Da, D16,
    Clamp, Omod, High, OpSel, OpSelHi,
    /// One bit for each source, set by `neg_lo:` or by `-x`.
    NegLo,
    /// One bit for each source, set by `neg_hi:` or by `|x|`.
    NegHi,
    /// One bit for each source, set by `sext(x)`.
    Sext,
    DstSel, DstUnused, Src0Sel, Src1Sel,
    DppCtrl, Dpp8, RowMask, BankMask, BoundCtrl, Fi,
    Cbsz, Abid, Blgp, IndexKey, ByteSel, Bitop3, ScaleSel,
    MatrixAFmt, MatrixBFmt, MatrixAScale, MatrixBScale, MatrixAScaleFmt, MatrixBScaleFmt, MatrixAReuse, MatrixBReuse,
    WaitVdst, WaitExp, WaitVaVdst, WaitVmVsrc,
}

impl Role {
    pub(crate) const COUNT: usize = Role::WaitVmVsrc as usize + 1;

    /// `Vaddr` or a later entry of an image's address list.
    pub fn is_vector_address(self) -> bool {
        (Role::Vaddr..=Role::Vaddr11).contains(&self)
    }

    /// Which bit of `NegLo`, `NegHi` and `Sext` belongs to this source.
    pub fn source_index(self) -> Option<u8> {
        Some(match self {
            Role::Src0 | Role::Src0X => 0,
            Role::Src1 | Role::Src1X => 1,
            Role::Src2 | Role::Src2X => 2,
            Role::Src0Y => 3,
            Role::Src1Y => 4,
            Role::Src2Y => 5,
            _ => return None,
        })
    }
}

/// DPP and SDWA extend these; `Property` tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Encoding {
    Sop1, Sop2, Sopc, Sopk, Sopp, Smrd, Smem,
    Vop1, Vop2, Vopc, Vop3, Vop3p, Vopd, Vopd3, Vintrp, Vinterp, Ldsdir,
    Ds, Mubuf, Mtbuf, Vbuffer, Mimg, Vimage, Vsample, Flat, Global, Scratch, Exp,
}

impl Encoding {
    #[rustfmt::skip]
    pub fn name(self) -> &'static str {
        [
            "SOP1", "SOP2", "SOPC", "SOPK", "SOPP", "SMRD", "SMEM",
            "VOP1", "VOP2", "VOPC", "VOP3", "VOP3P", "VOPD", "VOPD3", "VINTRP", "VINTERP", "LDSDIR",
            "DS", "MUBUF", "MTBUF", "VBUFFER", "MIMG", "VIMAGE", "VSAMPLE", "FLAT", "GLOBAL", "SCRATCH", "EXP",
        ][self as usize]
    }

    pub(crate) fn is_scalar_memory(self) -> bool {
        matches!(self, Encoding::Smrd | Encoding::Smem)
    }

    pub fn is_buffer(self) -> bool {
        matches!(self, Encoding::Mubuf | Encoding::Mtbuf | Encoding::Vbuffer)
    }

    pub fn is_image(self) -> bool {
        matches!(self, Encoding::Mimg | Encoding::Vimage | Encoding::Vsample)
    }

    /// Flat, global or scratch.
    pub fn is_flat(self) -> bool {
        matches!(self, Encoding::Flat | Encoding::Global | Encoding::Scratch)
    }

    pub(crate) fn is_vector_alu(self) -> bool {
        use Encoding::*;
        matches!(self, Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vopd | Vopd3 | Vintrp | Vinterp)
    }

    pub fn is_dual(self) -> bool {
        matches!(self, Encoding::Vopd | Encoding::Vopd3)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Property {
    Salu, Valu, Trans,
    /// DPP8 too.
    Dpp,
    Dpp8, Sdwa, Packed,
    /// MFMA, SMFMAC and the moves of accumulation registers.
    Matrix,
    Dot, Wmma, Swmmac, Load, Store, AtomicReturn, AtomicNoReturn, Gather, Gws,
    /// A `tbuffer_` instruction.
    Typed,
    VmCnt, ExpCnt, LgkmCnt, TensorCnt, AsyncCnt,
    Branch, IndirectBranch, Call, Return, NoFallThrough,
    /// `op_sel:` ends with an entry for the destination.
    DestinationSelect,
    /// `clamp` saturates an integer.
    IntegerClamp,
    /// Runs on the 64-bit ALU, which has few DPP controls.
    DoublePrecisionAlu,
    /// Takes its sources in reverse, as `v_subrev_f32` does.
    Reversed,
    /// A 64-bit shift, which has only one constant bus slot.
    WideShift,
    /// `op_sel:` holds `fi` and `bound_ctrl`.
    LanePermute,
    LaneWrite, RelativeSource, DivisionScale,
    /// The instruction's result may start at an odd register even where every other range must not.
    UnalignedResult,
    /// Modifiers give the formats, and so the sizes, of its two matrices.
    MixedFormats,
    /// `neg:` stands in place of `blgp:`.
    NegatesMatrices,
    /// A scalar load or store through a buffer descriptor.
    ScalarBuffer,
    /// Takes `scale_offset` where the target has it.
    ScalableOffset,
    /// `th:` takes the names for stores.
    StoreHint,
    /// `th:` takes the names for atomics.
    AtomicHint,
    Gradients, G16, Coordinates, LevelOfDetail, Multisample, RayTracing,
    /// A ray whose direction has 16-bit components.
    HalfRay,
}
