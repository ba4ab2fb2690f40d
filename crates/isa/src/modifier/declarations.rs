//! Every modifier: its name, role, value syntax, targets and description.

use super::{Hint, HintKind, Modifier, ValueSyntax, ValueSyntax::*};
use crate::{Feature, Role, Role::*, Target};

const fn modifier(name: &'static str, role: Role, syntax: ValueSyntax, description: &'static str) -> Modifier {
    Modifier { name, role, syntax, is_on: |_| true, description }
}

impl Modifier {
    const fn on(self, is_on: fn(&Target) -> bool) -> Modifier {
        Modifier { is_on, ..self }
    }
}

const fn up_to(max: i64) -> ValueSyntax {
    Integer { min: 0, max, base: 0 }
}

const fn lanes(min: i64, base: i64) -> ValueSyntax {
    Integer { min, max: 15, base }
}

const fn one_of(names: &'static [&'static str]) -> ValueSyntax {
    Names { names, shift: 0 }
}

const PER_SOURCE: ValueSyntax = List { shortest: 1, longest: 4, bits: 1 };
const PARTS: [&str; 7] = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
const MATRIX_FORMATS: [&str; 5] =
    ["MATRIX_FMT_FP8", "MATRIX_FMT_BF8", "MATRIX_FMT_FP6", "MATRIX_FMT_BF6", "MATRIX_FMT_FP4"];
const SCALE_ROWS: [&str; 2] = ["MATRIX_SCALE_ROW0", "MATRIX_SCALE_ROW1"];
const SCALE_FORMATS: [&str; 3] = ["MATRIX_SCALE_FMT_E8", "MATRIX_SCALE_FMT_E5M3", "MATRIX_SCALE_FMT_E4M3"];

/// The bit of the cache policy that asks an atomic for the old value, on every target.
pub const RETURN_BIT: i64 = 1;
pub(crate) const SCOPE_SHIFT: u8 = 3;
/// `row_newbcast` on CDNA, `row_share` on RDNA.
pub(crate) const ROW_BROADCAST: i64 = 0x150;

fn before_gfx10(target: &Target) -> bool {
    target.generation() < 10
}

fn from_gfx10(target: &Target) -> bool {
    target.generation() >= 10
}

fn before_gfx12(target: &Target) -> bool {
    target.generation() < 12
}

fn from_gfx12(target: &Target) -> bool {
    target.generation() >= 12
}

fn from_cdna2(target: &Target) -> bool {
    target.has(Feature::Gfx90aInsts)
}

fn from_cdna3(target: &Target) -> bool {
    target.has(Feature::Gfx940Insts)
}

fn from_gfx1250(target: &Target) -> bool {
    target.has(Feature::Gfx1250Insts)
}

/// Spellings of one role are in the order in which they are printed.
#[rustfmt::skip]
pub static MODIFIERS: &[Modifier] = &[
    modifier("offset", Offset, AnyInteger, "A constant number of bytes added to the address."),
    modifier("inst_offset", Offset, AnyInteger, "Another name for `offset`, in flat, global and scratch instructions."),
    modifier("offset0", Offset0, up_to(255), "The first element's distance from the address, in elements (64 elements for `st64`)."),
    modifier("offset1", Offset1, up_to(255), "The second element's distance from the address, in elements (64 elements for `st64`)."),
    modifier("offen", Offen, Keyword(1), "A vector register gives each lane's byte offset into the buffer."),
    modifier("idxen", Idxen, Keyword(1), "A vector register gives each lane's element index, which the buffer's stride multiplies."),
    modifier("addr64", Addr64, Keyword(1), "Two vector registers give each lane a 64-bit address, with no range check."),
    modifier("lds", Lds, Keyword(1), "The data goes to or from LDS, at the address in `m0`, and not through registers."),
    modifier("gds", Gds, Flag(1), "Works on the global data share, which all work-groups see, and not on LDS."),
    modifier("format", Role::Format, ValueSyntax::Format, "How the buffer's elements are laid out and converted, in place of the descriptor's format."),
    modifier("dfmt", Role::Format, up_to(15), "The sizes of an element's components, as a number.").on(before_gfx10),
    modifier("nfmt", Role::Format, up_to(7), "How an element's components are converted, as a number.").on(before_gfx10),

    modifier("glc", Cpol, Flag(1), "A load bypasses the nearest cache and a store writes through it; an atomic returns the old value.").on(before_gfx12),
    modifier("sc0", Cpol, Flag(1), "The low bit of the coherence scope; an atomic returns the old value.").on(from_cdna3),
    modifier("slc", Cpol, Flag(2), "The data is streamed: the L2 cache does not try to keep it.").on(before_gfx12),
    modifier("nt", Cpol, Flag(2), "Non-temporal: the data is not expected to be used again soon.").on(from_cdna3),
    modifier("dlc", Cpol, Flag(4), "Bypasses the L1 cache on gfx10; on gfx11, keeps the data out of the last-level cache.")
        .on(|target| from_gfx10(target) && before_gfx12(target)),
    modifier("scc", Cpol, Flag(16), "Makes the access coherent with the whole system.").on(from_cdna2),
    modifier("sc1", Cpol, Flag(16), "The high bit of the coherence scope: alone the device, with `sc0` the system.").on(from_cdna3),
    modifier("scale_offset", Cpol, Flag(1 << 11), "Multiplies the offset register by the size of the access.").on(from_gfx1250),
    modifier("th", Cpol, TemporalHint, "How long the caches should keep the data, and whether an atomic returns the old value.").on(from_gfx12),
    modifier("scope", Cpol, Names { names: &SCOPES, shift: SCOPE_SHIFT }, "How widely the access is coherent.").on(from_gfx12),
    modifier("nv", Cpol, Flag(1 << 5), "Non-volatile: the data does not change, so invalidating the cache may keep it.").on(from_gfx1250),

    modifier("dmask", Dmask, AnyInteger, "One bit for each component (red, green, blue, alpha) that is transferred."),
    modifier("dim", Dim, ValueSyntax::Dimension, "The image's type, which sets how many coordinates the address has.").on(from_gfx10),
    modifier("unorm", Unorm, Flag(1), "Coordinates count texels; they do not run from 0 to 1."),
    modifier("r128", R128, Flag(1), "The image descriptor has 128 bits, not 256.").on(|target| target.has(Feature::MimgR128)),
    modifier("a16", A16, Flag(1), "Address components have 16 bits, packed two to a register.").on(|target| target.has(Feature::A16)),
    modifier("tfe", Tfe, Flag(1), "One more result register tells whether the access hit memory that is not resident."),
    modifier("lwe", Lwe, Flag(1), "Reports when a sample was clamped by the minimum level of detail."),
    modifier("da", Da, Flag(1), "The image is an array, and the address includes a slice index."),
    modifier("d16", D16, Flag(1), "Data components have 16 bits; from gfx810, two share a register.").on(|target| target.generation() >= 8),

    modifier("done", Done, Keyword(1), "The shader's last export of this kind."),
    modifier("row_en", RowEn, Keyword(1), "Exports the row of a mesh shader's output that `m0` names."),
    modifier("compr", Compr, Flag(1), "Each source register holds two 16-bit components."),
    modifier("vm", Vm, Flag(1), "`exec` says which pixels are valid; the others are discarded."),

    modifier("clamp", Clamp, Flag(1), "Limits a float result to 0.0 through 1.0, and saturates an integer result."),
    modifier("mul", Omod, Choice(&[(1, 0), (2, 1), (4, 2)]), "Multiplies the result, before any clamp."),
    modifier("div", Omod, Choice(&[(1, 0), (2, 3)]), "Divides the result, before any clamp."),
    modifier("high", High, Flag(1), "Interpolates the high 16 bits of the attribute."),
    modifier("op_sel", OpSel, PER_SOURCE, "For each source, 1 takes the high half in place of the low. An entry after the sources does so for the result."),
    modifier("op_sel_hi", OpSelHi, PER_SOURCE, "For each source, which half feeds the result's high half. In `mix` instructions, 1 marks a 16-bit source."),
    modifier("neg_lo", NegLo, PER_SOURCE, "For each source, 1 negates its low half. In integer dot and matrix products, 1 marks it as signed."),
    modifier("neg_hi", NegHi, PER_SOURCE, "For each source, 1 negates its high half."),
    modifier("byte_sel", ByteSel, up_to(3), "Which byte of the register holds the 8-bit float."),
    modifier("bitop3", Bitop3, AnyInteger, "The truth table: bit `4*S0 + 2*S1 + S2` is the result for those source bits."),
    modifier("scale_sel", ScaleSel, up_to(15), "Which lanes and bytes of the scale operand supply the scales."),

    modifier("dst_sel", DstSel, one_of(&PARTS), "The part of the destination that receives the result."),
    modifier("dst_unused", DstUnused, one_of(&["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"]), "What happens to the rest of the destination."),
    modifier("src0_sel", Src0Sel, one_of(&PARTS), "The part of the first source that is read."),
    modifier("src1_sel", Src1Sel, one_of(&PARTS), "The part of the second source that is read."),

    modifier("quad_perm", DppCtrl, List { shortest: 4, longest: 4, bits: 2 }, "In each group of 4 lanes, lane `i` reads the first source from the lane in entry `i`."),
    modifier("row_shl", DppCtrl, lanes(1, 0x100), "In each row of 16 lanes, lane `i` reads the first source from lane `i + n`."),
    modifier("row_shr", DppCtrl, lanes(1, 0x110), "In each row of 16 lanes, lane `i` reads the first source from lane `i - n`."),
    modifier("row_ror", DppCtrl, lanes(1, 0x120), "In each row of 16 lanes, lane `i` reads the first source from lane `i - n`, wrapping around."),
    modifier("wave_shl", DppCtrl, Choice(&[(1, 0x130)]), "Lane `i` reads the first source from lane `i + 1`.").on(before_gfx10),
    modifier("wave_rol", DppCtrl, Choice(&[(1, 0x134)]), "Lane `i` reads the first source from lane `i + 1`, wrapping around.").on(before_gfx10),
    modifier("wave_shr", DppCtrl, Choice(&[(1, 0x138)]), "Lane `i` reads the first source from lane `i - 1`.").on(before_gfx10),
    modifier("wave_ror", DppCtrl, Choice(&[(1, 0x13c)]), "Lane `i` reads the first source from lane `i - 1`, wrapping around.").on(before_gfx10),
    modifier("row_mirror", DppCtrl, Keyword(0x140), "In each row of 16 lanes, lane `i` reads the first source from lane `15 - i`."),
    modifier("row_half_mirror", DppCtrl, Keyword(0x141), "In each group of 8 lanes, lane `i` reads the first source from lane `7 - i`."),
    modifier("row_bcast", DppCtrl, Choice(&[(15, 0x142), (31, 0x143)]), "With 15, each row reads the last lane of the row before; with 31, lanes 32 to 63 read lane 31.")
        .on(before_gfx10),
    modifier("row_newbcast", DppCtrl, lanes(0, ROW_BROADCAST), "Every lane of a row of 16 reads the first source from lane `n` of that row.").on(from_cdna2),
    modifier("row_share", DppCtrl, lanes(0, ROW_BROADCAST), "Every lane of a row of 16 reads the first source from lane `n` of that row.").on(from_gfx10),
    modifier("row_xmask", DppCtrl, lanes(0, 0x160), "In each row of 16 lanes, lane `i` reads the first source from lane `i ^ n`.").on(from_gfx10),
    modifier("dpp8", Dpp8, List { shortest: 8, longest: 8, bits: 3 }, "In each group of 8 lanes, lane `i` reads the first source from the lane in entry `i`.")
        .on(from_gfx10),
    modifier("row_mask", RowMask, AnyInteger, "One bit for each row of 16 lanes; rows with a 0 keep their destination."),
    modifier("bank_mask", BankMask, AnyInteger, "One bit for each group of 4 lanes in a row; groups with a 0 keep their destination."),
    modifier("bound_ctrl", BoundCtrl, up_to(1), "A lane with no lane to read from reads 0 and is still written. Before gfx11, `bound_ctrl:0` also turns this on."),
    modifier("fi", Fi, AnyInteger, "With 1, a value is fetched even from a lane that is inactive."),

    modifier("cbsz", Cbsz, up_to(7), "Broadcasts a block of A to 2^n blocks. In `f8f6f4` instructions, the format of A."),
    modifier("abid", Abid, up_to(15), "The block of A that `cbsz` broadcasts. In sparse instructions, which set of indices is used."),
    modifier("blgp", Blgp, up_to(7), "How the lanes of B are broadcast or rotated. In `f8f6f4` instructions, the format of B."),
    modifier("neg", Blgp, PER_SOURCE, "For A, B and C, 1 negates the matrix.").on(from_cdna3),
    modifier("index_key", IndexKey, AnyInteger, "Which part of the index register holds the sparsity indices."),
    modifier("matrix_a_fmt", MatrixAFmt, one_of(&MATRIX_FORMATS), "The element format of A, which sets its number of registers."),
    modifier("matrix_b_fmt", MatrixBFmt, one_of(&MATRIX_FORMATS), "The element format of B, which sets its number of registers."),
    modifier("matrix_a_scale", MatrixAScale, one_of(&SCALE_ROWS), "Which 16 lanes hold the scales of A."),
    modifier("matrix_b_scale", MatrixBScale, one_of(&SCALE_ROWS), "Which 16 lanes hold the scales of B."),
    modifier("matrix_a_scale_fmt", MatrixAScaleFmt, one_of(&SCALE_FORMATS), "The number format of the scales of A."),
    modifier("matrix_b_scale_fmt", MatrixBScaleFmt, one_of(&SCALE_FORMATS), "The number format of the scales of B."),
    modifier("matrix_a_reuse", MatrixAReuse, Flag(1), "A hint that the next matrix instruction uses the same A."),
    modifier("matrix_b_reuse", MatrixBReuse, Flag(1), "A hint that the next matrix instruction uses the same B."),

    modifier("wait_vdst", WaitVdst, up_to(15), "First waits until at most this many vector ALU results are outstanding."),
    modifier("wait_va_vdst", WaitVaVdst, up_to(15), "First waits until at most this many vector ALU results are outstanding."),
    modifier("wait_vm_vsrc", WaitVmVsrc, up_to(1), "With 0, first waits until memory instructions have read their vector registers."),
    modifier("wait_exp", WaitExp, up_to(7), "First waits until `expcnt`, which counts parameter loads, is at most this."),
];

const fn dimension(name: &'static str, coordinates: u8, gradients: u8, multisampled: bool) -> super::Dimension {
    super::Dimension { name, coordinates, gradients, multisampled }
}

/// The dimensions, indexed by their encoding.
pub static DIMENSIONS: [super::Dimension; 8] = [
    dimension("1D", 1, 2, false),
    dimension("2D", 2, 4, false),
    dimension("3D", 3, 6, false),
    dimension("CUBE", 3, 4, false),
    dimension("1D_ARRAY", 2, 2, false),
    dimension("2D_ARRAY", 3, 4, false),
    dimension("2D_MSAA", 3, 4, true),
    dimension("2D_MSAA_ARRAY", 4, 4, true),
];

const fn hint(name: &'static str, kind: HintKind, value: i64) -> Hint {
    Hint { name, kind: Some(kind), value }
}

/// Of two names for one value, the first is printed, except that `bypasses` goes by the scope.
pub static HINTS: [Hint; 25] = {
    use HintKind::*;
    [
        Hint { name: "TH_DEFAULT", kind: None, value: 0 },
        hint("TH_LOAD_RT", Load, 0),
        hint("TH_LOAD_NT", Load, 1),
        hint("TH_LOAD_HT", Load, 2),
        hint("TH_LOAD_LU", Load, 3),
        hint("TH_LOAD_BYPASS", Load, 3),
        hint("TH_LOAD_NT_RT", Load, 4),
        hint("TH_LOAD_RT_NT", Load, 5),
        hint("TH_LOAD_NT_HT", Load, 6),
        hint("TH_STORE_RT", Store, 0),
        hint("TH_STORE_NT", Store, 1),
        hint("TH_STORE_HT", Store, 2),
        hint("TH_STORE_WB", Store, 3),
        hint("TH_STORE_BYPASS", Store, 3),
        hint("TH_STORE_NT_RT", Store, 4),
        hint("TH_STORE_RT_NT", Store, 5),
        hint("TH_STORE_NT_HT", Store, 6),
        hint("TH_STORE_NT_WB", Store, 7),
        hint("TH_ATOMIC_RT", Atomic, 0),
        hint("TH_ATOMIC_RETURN", Atomic, 1),
        hint("TH_ATOMIC_RT_RETURN", Atomic, 1),
        hint("TH_ATOMIC_NT", Atomic, 2),
        hint("TH_ATOMIC_NT_RETURN", Atomic, 3),
        hint("TH_ATOMIC_CASCADE_RT", Atomic, 4),
        hint("TH_ATOMIC_CASCADE_NT", Atomic, 6),
    ]
};
