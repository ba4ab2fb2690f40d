//! What the numbers in LLVM 22's generated tables stand for. The packages keep no names for them, so another major
//! version of LLVM needs this file revised; `signature` fails on any row that the numbers no longer explain.

/// What a class of the match tables asks the user to write.
pub(super) enum Class {
    /// Stands for itself; the text is its slot in the table.
    Fixed(&'static str),
    Vcc {
        wave32: bool,
    },
    /// `::` and the second mnemonic of a dual-issue pair make one slot.
    DualSeparator,
    SecondMnemonic(&'static str),
    /// The next register operand, with the constants and source modifiers that it also takes.
    Register {
        constants: &'static str,
        modifiers: &'static str,
        vector_only: bool,
    },
    LaneMask,
    /// The next immediate operand, and its syntax.
    Immediate(&'static str),
    /// Folded into the attribute before it.
    AttributeChannel,
}

#[rustfmt::skip]
const SECOND_MNEMONICS: [&str; 26] = [
    "add_f32", "add_nc_u32", "and_b32", "ashrrev_i32", "bitop2_b32", "cndmask_b32", "dot2acc_f32_bf16",
    "dot2acc_f32_f16", "fma_f32", "fmaak_f32", "fmac_f32", "fmamk_f32", "lshlrev_b32", "lshrrev_b32", "max_f32",
    "max_i32", "max_num_f32", "min_f32", "min_i32", "min_num_f32", "mov_b32", "mul_dx9_zero_f32", "mul_f32", "sub_f32",
    "sub_nc_u32", "subrev_f32",
];

/// Classes 1128 to 1187. A `?` marks a modifier that may be left out; an empty entry is no modifier.
#[rustfmt::skip]
const MODIFIERS: [&str; 60] = [
    "Offset?", "Offset?", "Offset0?", "Offset1?", "Gds?", "Omod?", "Clamp?", "High?", "Cpol?", "Cpol:Returning",
    "Cpol:NotReturning", "Tfe?", "Unorm?", "Da?", "R128?", "A16?", "D16?", "Lwe?", "Compr?", "Vm?", "Format?", "Dmask?",
    "Dim?", "DstSel?", "Src0Sel?", "Src1Sel?", "DstUnused?", "OpSel?", "OpSelHi?", "NegLo?", "NegHi?", "IndexKey?",
    "IndexKey?", "IndexKey?", "Dpp8", "DppCtrl", "RowMask?", "BankMask?", "BoundCtrl?", "Fi?", "Blgp?", "Cbsz?", "Abid?",
    "", "", "WaitVdst?", "WaitExp?", "WaitVaVdst?", "WaitVmVsrc?", "ByteSel?", "Bitop3?", "MatrixAFmt?", "MatrixBFmt?",
    "MatrixAScale?", "MatrixBScale?", "MatrixAScaleFmt?", "MatrixBScaleFmt?", "MatrixAReuse?", "MatrixBReuse?",
    "ScaleSel?",
];

/// One register, whose opcode lists an aligned pair to keep it even.
pub(super) const EVEN_REGISTER_CLASS: u16 = 1018;
pub(super) const OP_SEL_HI_CLASS: u16 = 1156;
pub(super) const WAIT_VA_VDST_CLASS: u16 = 1175;

pub(super) fn class(number: u16) -> Class {
    use Class::*;
    match number {
        2 => DualSeparator,
        3 => Fixed("["),
        4 => Fixed("]"),
        5 => Fixed("Addr64"),
        6 => Fixed("Done"),
        7 => Fixed("Gds"),
        8 => Fixed("Idxen"),
        9 => Fixed("Lds"),
        10 => Fixed("off"),
        11 => Fixed("Offen"),
        12 => Fixed("RowEn"),
        13 => Fixed("Tfe"),
        14..=39 => SecondMnemonic(SECOND_MNEMONICS[usize::from(number - 14)]),
        56 => Fixed("Src0:Read(M0)"),
        60 | 61 => Vcc { wave32: number == 61 },
        1020 => LaneMask,
        1031 => Immediate("Any"),
        1115 => Immediate("Signed16"),
        1116 => Immediate("Unsigned16"),
        1117 => Immediate("Branch"),
        1118 => Immediate("InterpolationSlot"),
        1119 => Immediate("Attribute"),
        1120 => AttributeChannel,
        1122 => Immediate("Message"),
        1123 => Fixed("Offset:Swizzle"),
        1124 => Immediate("EndCode"),
        1125 => Immediate("Counters"),
        1126 => Immediate("DependencyCounters"),
        1127 => Immediate("AluDelay"),
        1171 => Immediate("HardwareRegister"),
        1172 => Immediate("ExportTarget"),
        1128..=1187 => Fixed(MODIFIERS[usize::from(number - 1128)]),
        1188 => Immediate("Constant32"),
        1189 => Immediate("Constant16"),
        1190 => Immediate("Constant64"),
        1195 => Immediate("IndexMode"),
        1208 => Immediate("Offset8"),
        1209 => Immediate("ScalarOffset"),
        1210 => Fixed("Offset"),
        1211 => Fixed("Offset?"),
        1212 => Immediate("Offset32"),
        _ => register_class(number),
    }
}

fn register_class(number: u16) -> Class {
    let vector_only =
        matches!(number, 911 | 1026 | 1029 | 1030 | 1038 | 1041 | 1191 | 1197 | 1198 | 1201 | 1203 | 1207);
    let constants = match number {
        ..=1018 => "",
        _ if vector_only => "",
        1042 => "OrOff",
        1046..=1049 | 1064 | 1065 | 1069 | 1070 => "Relocatable",
        1021 | 1023 | 1027 | 1033 | 1039 | 1043..=1045 | 1052..=1074 | 1196 | 1200 | 1202 | 1206 => "Literal",
        _ => "Inline",
    };
    let modifiers = match number {
        1021..=1030 | 1039 | 1041 | 1191 | 1192 | 1196..=1201 => "NegAbs",
        1032..=1038 | 1194 | 1202..=1207 => "Sext",
        _ => "",
    };
    Class::Register { constants, modifiers, vector_only }
}

/// What a named operand of an opcode is.
pub(super) enum OperandName {
    Role(&'static str),
    /// The `neg`, `abs`, `op_sel` and `sext` bits of the source with this index; a pair's second half counts from 3.
    SourceModifiers(u8),
    /// Never written: the other end of a tie, or a flag for the compiler.
    Internal,
    /// The opcode names none of its operands.
    Unnamed,
}

#[rustfmt::skip]
const ROLES: [&str; 138] = [
    "Vdst", "Src0", "Vdata", "Vaddr", "Srsrc", "Soffset", "Offset", "Cpol", "", "",
    "Saddr", "Addr", "Data0", "Gds", "", "Data1", "WaitVdst", "WaitVmVsrc", "Attribute", "AttributeChannel",
    "Offset0", "Offset1", "", "ExportTarget", "Src1", "Src2", "Src3", "Vm", "Compr", "ExportEnable",
    "", "Clamp", "Omod", "OpSel", "", "", "", "", "", "",
    "", "", "", "", "Index", "", "", "", "Sdst", "Simm16",
    "Sdata", "Sbase", "", "Imm", "Format", "Vaddr", "Vaddr1", "Vaddr2", "Vaddr3", "R128",
    "", "DppCtrl", "RowMask", "BankMask", "BoundCtrl", "", "DstSel", "DstUnused", "Src0Sel", "Src1Sel",
    "", "Bitop3", "ByteSel", "ScaleSel", "OpSelHi", "NegLo", "NegHi", "WaitExp", "High", "Cbsz",
    "Blgp", "Abid", "ScaleSrc0", "ScaleSrc1", "", "Fi", "", "", "IndexKey", "MatrixAReuse",
    "MatrixBReuse", "IndexKey", "IndexKey", "MatrixAFmt", "MatrixBFmt", "MatrixAScale", "MatrixBScale",
    "MatrixAScaleFmt", "MatrixBScaleFmt", "Srsrc",
    "Dmask", "Dim", "A16", "Tfe", "Unorm", "Lwe", "Da", "Vaddr4", "Vaddr5", "Vaddr6",
    "Vaddr7", "Vaddr8", "Vaddr9", "Vaddr10", "Vaddr11", "", "", "Ssamp", "D16", "Ssamp",
    "Dpp8", "VdstX", "VdstY", "", "Src0X", "", "Src1X", "", "Src0Y", "",
    "Src1Y", "Src2Y", "", "", "Src2X", "", "ImmX", "",
];

pub(super) fn operand_name(number: u8) -> OperandName {
    let source =
        [[30, 123], [65, 125], [70, 137], [127; 2], [129; 2], [133; 2]].iter().position(|n| n.contains(&number));
    match (source, ROLES.get(usize::from(number))) {
        (Some(index), _) => OperandName::SourceModifiers(index as u8),
        (_, None) => OperandName::Unnamed,
        (_, Some(&"")) => OperandName::Internal,
        (_, Some(role)) => OperandName::Role(role),
    }
}

/// How an operand of this kind reads a constant.
pub(super) fn number_type(kind: u8) -> Option<&'static str> {
    Some(match kind {
        13 | 28 | 37 | 41 => "I32",
        14 | 29 => "I64",
        15 | 27 => "I16",
        16 | 32 | 42 => "F32",
        17 | 33 | 43 => "F64",
        18 | 30 => "Bf16",
        19 | 31 => "F16",
        20 | 35 => "PackedBf16",
        21 | 36 => "PackedF16",
        22 => "SplatF16",
        23 | 34 => "PackedI16",
        24 => "LiteralPackedF16",
        25 => "PackedI32",
        26 => "PackedF32",
        _ => return None,
    })
}

/// Bits of an opcode's target flags.
pub(super) mod flag {
    pub(in crate::tables) const VOP3: u8 = 10;
    pub(in crate::tables) const VOP3P: u8 = 12;
    pub(in crate::tables) const SDWA: u8 = 14;
    pub(in crate::tables) const DPP: u8 = 15;
    pub(in crate::tables) const FLAT: u8 = 24;
    pub(in crate::tables) const VINTERP: u8 = 29;

    #[rustfmt::skip]
    pub(in crate::tables) const PROPERTIES: [(u8, &str); 22] = [
        (0, "Salu"), (1, "Valu"), (SDWA, "Sdwa"), (DPP, "Dpp"), (16, "Trans"), (18, "Typed"), (32, "VmCnt"),
        (33, "ExpCnt"), (34, "LgkmCnt"), (37, "Gather"), (38, "TensorCnt"), (41, "AsyncCnt"), (42, "DestinationSelect"),
        (46, "IntegerClamp"), (49, "Packed"), (54, "Matrix"), (55, "Dot"), (57, "AtomicNoReturn"), (58, "AtomicReturn"),
        (59, "Wmma"), (62, "Gws"), (63, "Swmmac"),
    ];

    /// The first that applies names the encoding.
    #[rustfmt::skip]
    pub(in crate::tables) const ENCODINGS: [(u8, &str); 21] = [
        (2, "Sop1"), (3, "Sop2"), (4, "Sopc"), (5, "Sopk"), (6, "Sopp"), (30, "Vopd3"), (VOP3P, "Vop3p"), (54, "Vop3p"),
        (VINTERP, "Vinterp"), (28, "Ldsdir"), (17, "Mubuf"), (18, "Mtbuf"), (19, "Smem"), (21, "Vimage"), (22, "Vsample"),
        (20, "Mimg"), (23, "Exp"), (51, "Global"), (56, "Scratch"), (FLAT, "Flat"), (25, "Ds"),
    ];
}
