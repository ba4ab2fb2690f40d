//! The operation of each mnemonic. A name is a unit's prefix, a stem, and the types of its result and its sources.

use std::sync::OnceLock;

use super::{Binary, Computation, NumberKind, Operation, Permutation, Primitive, Relation};
use crate::tables::MNEMONICS;
use crate::{Encoding, Instruction, Property, Role};

#[derive(Clone, Copy)]
struct Declaration {
    operation: Operation,
    kind: NumberKind,
    order: Order,
}

/// Where the sources stand among the operands.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Plain,
    Reversed,
    /// The destination is the last source.
    Accumulating,
    /// A constant stands between two sources, as in `v_fmamk_f32`.
    ConstantFactor,
    ConstantAddend,
}

pub(super) fn computations(instruction: &Instruction) -> [Option<Computation>; 2] {
    use Role::*;
    static DECLARATIONS: OnceLock<Vec<OnceLock<Option<Declaration>>>> = OnceLock::new();
    let declarations = DECLARATIONS.get_or_init(|| vec![OnceLock::new(); MNEMONICS.len()]);
    let own =
        *declarations[usize::from(instruction.form.row().mnemonic)].get_or_init(|| declare(instruction.mnemonic()));
    let first_of = |roles: &[Role]| roles.iter().copied().find(|&role| instruction.operand(role).is_some());
    let place = |declaration: Option<Declaration>, results: &[Role], roles: [Role; 3], constants: &[Role]| {
        let Declaration { operation, kind, order } = declaration?;
        let (result, [first, second, third]) = (first_of(results), roles.map(|role| first_of(&[role])));
        let sources = match order {
            Order::Plain => [first, second, third],
            Order::Reversed => [second, first, third],
            Order::Accumulating => [first, second, result],
            Order::ConstantFactor => [first, first_of(constants), second],
            Order::ConstantAddend => [first, second, first_of(constants)],
        };
        Some(Computation { operation, kind, result, sources })
    };
    let moves = own.is_some_and(|own| matches!(own.operation, Operation::Move | Operation::ConditionalMove));
    let compares = own.is_some_and(|own| matches!(own.operation, Operation::Compare(_)));
    match instruction.encoding() {
        Encoding::Vopd | Encoding::Vopd3 => [
            place(own, &[VdstX], [Src0X, Src1X, Src2X], &[ImmX, Imm]),
            place(instruction.second_mnemonic().and_then(declare), &[VdstY], [Src0Y, Src1Y, Src2Y], &[Imm, ImmX]),
        ],
        Encoding::Sopk if moves => [place(own, &[Sdst], [Simm16, Src1, Src2], &[]), None],
        Encoding::Sopk => [place(own, if compares { &[] } else { &[Sdst] }, [Sdst, Simm16, Src2], &[]), None],
        Encoding::Ds => [place(own, &[Vdst], [Addr, Data0, Data1], &[]), None],
        _ if instruction.is(Property::Valu) || instruction.is(Property::Salu) => {
            [place(own, &[Vdst, Sdst], [Src0, Src1, Src2], &[Imm]), None]
        }
        _ => [None, None],
    }
}

fn declare(mnemonic: &str) -> Option<Declaration> {
    let prefixes = ["v_dual_", "v_pk_", "v_s_", "v_", "s_", "ds_"];
    let name = prefixes.iter().find_map(|prefix| mnemonic.strip_prefix(prefix))?;
    let mut words = Vec::from_iter(name.split('_').filter(|word| !matches!(*word, "co" | "nc" | "num")));
    let mut kinds = Vec::new();
    while let Some(kind) = words.last().and_then(|word| number_kind(word)) {
        kinds.insert(0, kind);
        words.pop();
    }
    let stem = words.join("_");
    if let Some(byte) = stem.strip_prefix("cvt_f32_ubyte") {
        let operation = Operation::FloatOfByte(byte.parse().ok()?);
        return Some(Declaration { operation, kind: number_kind("u32")?, order: Order::Plain });
    }
    let (result, kind) = (*kinds.first()?, *kinds.last()?);
    let operation = match stem.split_once('_') {
        _ if kinds.iter().any(|kind| kind.float && kind.bits != 32) => return None,
        Some(("cmp" | "cmpx" | "cmpk", name)) => Operation::Compare(relation(name)?),
        _ if mnemonic.starts_with("ds_") => Operation::Permute(lds_permutation(&stem)?),
        _ if stem == "cvt" => conversion(result, kind),
        _ if kind.float => float_operation(&stem)?,
        _ if result.float => return None,
        _ => integer_operation(&stem)?,
    };
    let order = match stem.as_str() {
        "subrev" | "subbrev" | "subrev_ci" | "lshlrev" | "lshrrev" | "ashrrev" => Order::Reversed,
        "mac" | "fmac" => Order::Accumulating,
        "madmk" | "fmamk" => Order::ConstantFactor,
        "madak" | "fmaak" => Order::ConstantAddend,
        _ => Order::Plain,
    };
    Some(Declaration { operation, kind, order })
}

fn number_kind(word: &str) -> Option<NumberKind> {
    let (letter, bits) = word.split_at_checked(1)?;
    let bits = bits.parse().ok().filter(|_| "biuf".contains(letter))?;
    Some(NumberKind { bits, signed: letter == "i", float: letter == "f" })
}

fn relation(name: &str) -> Option<Relation> {
    let [less, equal, greater] = match name {
        "f" => [false; 3],
        "lt" => [true, false, false],
        "eq" => [false, true, false],
        "le" => [true, true, false],
        "gt" => [false, false, true],
        "lg" | "ne" => [true, false, true],
        "ge" => [false, true, true],
        "o" => [true; 3],
        "t" | "tru" => return relation("f").map(Relation::negated),
        "u" => return relation("o").map(Relation::negated),
        _ => return relation(name.strip_prefix('n')?).map(Relation::negated),
    };
    Some(Relation { less, equal, greater, unordered: false })
}

fn binary(stem: &str) -> Option<Binary> {
    use Binary::*;
    Some(match stem {
        "add" | "addk" => Add,
        "sub" | "subrev" => Subtract,
        "mul" | "mulk" | "mul_lo" => Multiply,
        "lshl" | "lshlrev" => ShiftLeft,
        "lshr" | "lshrrev" | "ashr" | "ashrrev" => ShiftRight,
        "min" => Min,
        "max" => Max,
        "and" => And,
        "or" => Or,
        "xor" => Xor,
        "nand" => Nand,
        "nor" => Nor,
        "xnor" => Xnor,
        "andn1" | "and_not0" => AndNot0,
        "andn2" | "and_not1" => AndNot1,
        "orn1" | "or_not0" => OrNot0,
        "orn2" | "or_not1" => OrNot1,
        _ => return None,
    })
}

fn integer_operation(stem: &str) -> Option<Operation> {
    use {super::Binary as Step, Operation::*, Permutation::*};
    let row = |crosses, selects_by_lane| Permute(Row { crosses, selects_by_lane });
    Some(match stem {
        "mov" | "movk" | "sext" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => Move,
        "cmov" | "cmovk" => ConditionalMove,
        "swap" => Swap,
        "cselect" | "cndmask" => Select,
        "mad" | "mad_legacy" => Chain(Step::Multiply, Step::Add),
        "xad" => Chain(Step::Xor, Step::Add),
        "minmax" => Chain(Step::Min, Step::Max),
        "maxmin" => Chain(Step::Max, Step::Min),
        "add3" | "or3" | "xor3" | "min3" | "max3" => binary(stem.strip_suffix('3')?).map(|step| Chain(step, step))?,
        "addc" | "add_ci" => AddWithCarry,
        "subb" | "subbrev" | "sub_ci" | "subrev_ci" => SubtractWithBorrow,
        "lshl1_add" | "lshl2_add" | "lshl3_add" | "lshl4_add" => ShiftAndAdd(stem[4..5].parse().ok()?),
        "mul_hi" => MultiplyHigh,
        "med3" => Median,
        "abs" => Absolute,
        "absdiff" => AbsoluteDifference,
        "sad" => AddAbsoluteDifference,
        "bitcmp0" | "bitcmp1" => TestBit(stem.ends_with('1')),
        "not" => Not,
        "bitop2" | "bitop3" => TruthTable,
        "bitset0" | "bitset1" => SetBit(stem.ends_with('1')),
        "brev" | "bfrev" => ReverseBits,
        "bcnt" | "bcnt0" | "bcnt1" => CountBits(!stem.ends_with('0')),
        "ff0" | "ff1" | "ffbl" | "ctz" => FindLowest(!stem.ends_with('0')),
        "flbit" | "ffbh" | "clz" | "cls" => CountLeading,
        "bfe" => ExtractField,
        "bfi" => InsertField,
        "bfm" => FieldMask,
        "alignbit" => Align(1),
        "alignbyte" => Align(8),
        "perm" => PermuteBytes,
        "pack_ll" | "pack_lh" | "pack_hl" | "pack_hh" => Pack(stem.starts_with("pack_h"), stem.ends_with('h')),
        "mbcnt_lo" | "mbcnt_hi" => CountLanesBelow { high: stem.ends_with("hi") },
        "readlane" => ReadLane,
        "readfirstlane" => ReadFirstLane,
        "writelane" => WriteLane,
        "permlane16" => row(false, false),
        "permlanex16" => row(true, false),
        "permlane16_var" => row(false, true),
        "permlanex16_var" => row(true, true),
        "permlane64" => Permute(Halves),
        "permlane16_swap" => Permute(SwapGroups(16)),
        "permlane32_swap" => Permute(SwapGroups(32)),
        _ => match (binary(stem), stem.rsplit_once('_')) {
            (Some(step), _) => Binary(step),
            (_, Some((first, "saveexec"))) => SaveExec(binary(first)?),
            (_, Some((first, "wrexec"))) => WriteExec(binary(first)?),
            (_, Some((first, second))) => Chain(binary(first)?, binary(second)?),
            _ => return None,
        },
    })
}

fn lds_permutation(stem: &str) -> Option<Permutation> {
    Some(match stem {
        "swizzle" => Permutation::Swizzle,
        "permute" => Permutation::Scatter,
        "bpermute" | "bpermute_fi" => Permutation::Gather { fetches_inactive: stem.ends_with("_fi") },
        _ => return None,
    })
}

fn conversion(result: NumberKind, source: NumberKind) -> Operation {
    match (result.float, source.float) {
        (true, _) if source.signed => Operation::Float(Primitive::FloatOfSigned),
        (true, _) => Operation::Float(Primitive::FloatOfUnsigned),
        (_, true) if result.signed => Operation::Float(Primitive::SignedOfFloat),
        (_, true) => Operation::Float(Primitive::UnsignedOfFloat),
        _ => Operation::Move,
    }
}

fn float_operation(stem: &str) -> Option<Operation> {
    use Primitive::*;
    Some(Operation::Float(match stem {
        "add" => FloatAdd,
        "mul" => FloatMultiply,
        "min" => FloatMin,
        "max" => FloatMax,
        "rcp" | "rcp_iflag" => Reciprocal,
        "ldexp" => Scale,
        "trunc" => Truncate,
        "floor" => Floor,
        "ceil" => Ceiling,
        "rndne" => RoundToEven,
        "sub" | "subrev" => return Some(Operation::FloatSubtract),
        "mad" | "mac" | "madmk" | "madak" => return Some(Operation::FloatMultiplyAdd { fused: false }),
        "fma" | "fmac" | "fmamk" | "fmaak" => return Some(Operation::FloatMultiplyAdd { fused: true }),
        _ => return None,
    }))
}
