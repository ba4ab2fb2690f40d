//! The operation that each stem of a mnemonic names.

use crate::memory::AtomicOp;
use crate::operation::{
    Binary, Conversion, FloatOperation, IntegerOperation, LaneOperation, Operation, Scale, SystemOperation,
};
use crate::{Element, FloatOp, Format, Relation};

pub(crate) fn operation(stem: &str, result: Element, source: Element) -> Option<Operation> {
    use Operation::*;
    let (head, rest) = stem.split_once('_').unwrap_or((stem, ""));
    let relative = |source, destination, is_split| MoveRelative { source, destination, is_split };
    Some(match stem {
        "mov" | "movk" | "sext" | "accvgpr_mov" | "accvgpr_read" | "accvgpr_write" => Move,
        "cmov" | "cmovk" => ConditionalMove,
        "cndmask" | "cselect" => Select,
        "swap" => Swap,
        "movrels" => relative(true, false, false),
        "movreld" => relative(false, true, false),
        "movrelsd" => relative(true, true, false),
        "movrelsd_2" => relative(true, true, true),
        "swaprel" => SwapRelative,
        "med3" => Median,
        "dot2" | "dot4" | "dot8" => Dot(stem[3..].parse().ok()?),
        "pack" => Integer(IntegerOperation::Pack(false, false)),
        _ if head == "cvt" => Convert(conversion(rest, result, source)?),
        _ if head.starts_with("cmp") && rest == "class" => Float(FloatOperation::Plain(FloatOp::IsInClass)),
        _ if head.starts_with("cmp") => Compare(relation(rest)?),
        _ => {
            let own = match source {
                Element::Float(format) => float(stem, format).map(Float),
                _ => integer(stem).map(Integer).or_else(|| lanes(stem).map(Lanes)),
            };
            own.or_else(|| binary(stem).map(Binary)).or_else(|| chain(stem))?
        }
    })
}

fn binary(stem: &str) -> Option<Binary> {
    use Binary::*;
    Some(match stem {
        "add" | "addk" => Add,
        "sub" => Subtract,
        "mul" | "mulk" | "mul_lo" => Multiply,
        "min" => Min,
        "max" => Max,
        "minimum" => Minimum,
        "maximum" => Maximum,
        "lshl" => ShiftLeft,
        "lshr" | "ashr" => ShiftRight,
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

/// Reads `add3`, `lshl_add` and `minmax`.
fn chain(stem: &str) -> Option<Operation> {
    let (first, second) = match stem {
        "mad" | "mad_legacy" => ("mul", "add"),
        "xad" => ("xor", "add"),
        "minmax" | "maxmin" | "minimummaximum" | "maximumminimum" => stem.split_at(stem.len() / 2),
        _ => stem.strip_suffix('3').map(|twice| (twice, twice)).or_else(|| stem.split_once('_'))?,
    };
    Some(Operation::Chain(binary(first)?, binary(second)?))
}

fn relation(name: &str) -> Option<Relation> {
    Some(match name {
        "f" => Relation(0),
        "lt" => Relation::LESS,
        "eq" => Relation::EQUAL,
        "le" => Relation::AT_MOST,
        "gt" => Relation::GREATER,
        "lg" | "ne" => Relation::DIFFERENT,
        "ge" => Relation::AT_LEAST,
        "o" => Relation::ORDERED,
        "u" => Relation::UNORDERED,
        "t" | "tru" => Relation(0).negated(),
        _ => relation(name.strip_prefix('n')?)?.negated(),
    })
}

fn integer(stem: &str) -> Option<IntegerOperation> {
    use IntegerOperation::*;
    Some(match stem {
        "addc" | "add_ci" => AddWithCarry,
        "subb" | "sub_ci" => SubtractWithBorrow,
        "mul_hi" => MultiplyHigh,
        "abs" => Absolute,
        "absdiff" => AbsoluteDifference,
        "lshl1_add" | "lshl2_add" | "lshl3_add" | "lshl4_add" => ShiftAndAdd(stem[4..5].parse().ok()?),
        "sad" | "sad_hi" | "msad" => SumOfDifferences { is_masked: stem == "msad", is_high: stem == "sad_hi" },
        "qsad_pk" | "mqsad_pk" | "mqsad" => SlidingDifferences { is_masked: stem != "qsad_pk" },
        "lerp" => AverageBytes,
        "prng" => Random,
        "not" => Not,
        "bitop2" | "bitop3" => TruthTable,
        "bitset0" | "bitset1" => SetBit(stem.ends_with('1')),
        "bitcmp0" | "bitcmp1" => TestBit(stem.ends_with('1')),
        "brev" | "bfrev" => ReverseBits,
        "bcnt" | "bcnt0" | "bcnt1" => CountBits(stem != "bcnt0"),
        "ff0" | "ff1" | "ffbl" | "ctz" => FindLowest(stem != "ff0"),
        "flbit" | "ffbh" | "clz" | "cls" => CountLeading,
        "bfe" => ExtractField,
        "bfi" => InsertField,
        "bfm" => FieldMask,
        "perm" => PermuteBytes,
        "perm_pk16" => LookUp,
        "bitreplicate" => DoubleBits,
        "quadmask" => QuadMask,
        "wqm" => WholeQuads,
        "alignbit" => Align(1),
        "alignbyte" => Align(8),
        "pack_ll" | "pack_lh" | "pack_hl" | "pack_hh" => Pack(stem.starts_with("pack_h"), stem.ends_with('h')),
        "sat_pk" | "sat_pk4" => SaturatePacked,
        "ashr_pk" => ShiftAndSaturate,
        _ => match stem.rsplit_once('_')? {
            (combination, "saveexec") => SaveExec(binary(combination)?),
            (combination, "wrexec") => WriteExec(binary(combination)?),
            _ => return None,
        },
    })
}

fn float(stem: &str, format: Format) -> Option<FloatOperation> {
    use FloatOp::*;
    use FloatOperation::*;
    let is_fused = stem.starts_with("fma");
    Some(match stem {
        "floor" => Plain(Floor),
        "ceil" => Plain(Ceiling),
        "trunc" => Plain(Truncate),
        "rndne" => Plain(RoundToEven),
        "fract" => Plain(Fraction),
        "rcp" | "rcp_iflag" => Plain(Reciprocal),
        "rsq" => Plain(ReciprocalSquareRoot),
        "sqrt" => Plain(SquareRoot),
        "exp" | "exp_legacy" => Plain(Exp2),
        "log" | "log_legacy" => Plain(Log2),
        "sin" => Plain(Sine),
        "cos" => Plain(Cosine),
        "tanh" => Plain(Tanh),
        "ldexp" => Plain(Scale),
        "frexp_mant" => Plain(Mantissa),
        "frexp_exp" => Plain(Exponent),
        "div_scale" => Plain(DivisionScale),
        "div_fixup" | "div_fixup_legacy" => Plain(DivisionFixup),
        "trig_preop" => Plain(TwoOverPiBits),
        "div_fmas" => DivisionMultiplyAdd,
        "rcp_clamp" => InfinityClamped(Reciprocal),
        "rsq_clamp" => InfinityClamped(ReciprocalSquareRoot),
        "log_clamp" => InfinityClamped(Log2),
        "rcp_legacy" => InfinityZeroed(Reciprocal),
        "rsq_legacy" => InfinityZeroed(ReciprocalSquareRoot),
        "mad" | "fma" => MultiplyAdd { is_fused, is_legacy: false },
        // For 16 bits, "legacy" only means that the other half of the destination is cleared.
        "mad_legacy" | "fma_legacy" | "fma_dx9_zero" => MultiplyAdd { is_fused, is_legacy: format == Format::F32 },
        "mul_legacy" | "mul_dx9_zero" => LegacyMultiply,
        "mullit" => LightingMultiply,
        "min_legacy" => LegacyMin,
        "max_legacy" => LegacyMax,
        "mad_mix" | "mad_mixlo" | "mad_mixhi" | "fma_mix" | "fma_mixlo" | "fma_mixhi" => {
            MixedMultiplyAdd { is_fused, to_high: stem.ends_with("hi") }
        }
        "cubeid" => CubeFace,
        "cubesc" => CubeS,
        "cubetc" => CubeT,
        "cubema" => CubeMajor,
        _ => return None,
    })
}

fn conversion(words: &str, result: Element, source: Element) -> Option<Conversion> {
    let has = |wanted: &str| words.split('_').any(|word| word == wanted);
    Some(match words {
        "flr" | "floor" => Conversion::Floor,
        "rpi" | "nearest" => Conversion::Nearest,
        "hi" => Conversion::HighHalf,
        "off" => Conversion::Sixteenths,
        "norm" => Conversion::Normalised { count: 1 },
        "pknorm" | "pk_norm" => Conversion::Normalised { count: 2 },
        "pk" if result == Element::Unsigned(8) && source.bits() == 32 => Conversion::IntoByte,
        _ if words.starts_with("ubyte") => Conversion::OfByte(words[5..].parse().ok()?),
        _ => Conversion::Elements {
            count: match words.split('_').find_map(|word| word.strip_prefix("pk")) {
                _ if has("2xpk16") => 32,
                Some(digits) => digits.parse().unwrap_or(2),
                None => 1,
            },
            scale: match (has("scalef32"), has("scale")) {
                (true, _) => Scale::Single,
                (_, true) => Scale::Block,
                _ => Scale::None,
            },
            is_stochastic: has("sr"),
            is_toward_zero: has("rtz") || has("pkrtz"),
            is_interleaved: has("2xpk16"),
        },
    })
}

pub(crate) fn lanes(stem: &str) -> Option<LaneOperation> {
    use LaneOperation::*;
    Some(match stem {
        "mbcnt_lo" | "mbcnt_hi" => CountBelow { is_high: stem == "mbcnt_hi" },
        "readlane" => Read,
        "readfirstlane" => ReadFirst,
        "writelane" => Write,
        "permlane16" | "permlanex16" | "permlane16_var" | "permlanex16_var" => {
            Row { crosses: stem.contains('x'), selects_by_lane: stem.ends_with("var") }
        }
        "permlane64" => Halves,
        "permlane16_swap" => SwapGroups(16),
        "permlane32_swap" => SwapGroups(32),
        "permlane_bcast" => Broadcast,
        "permlane_up" => Up,
        "permlane_down" => Down,
        "permlane_xor" => Butterfly,
        "permlane_idx_gen" => AddressInGroup,
        "swizzle" => Swizzle,
        "bpermute" | "bpermute_fi" => Gather { fetches_inactive: stem != "bpermute" },
        "permute" => Scatter,
        _ => return None,
    })
}

/// The datum's type says whether an operation is signed or on floats.
pub(crate) fn atomic(stem: &str) -> Option<AtomicOp> {
    use AtomicOp::*;
    Some(match stem {
        "add" | "pk_add" | "append" => Add,
        "sub" | "consume" => Subtract,
        "rsub" => ReverseSubtract,
        "min" | "smin" | "umin" | "fmin" => Min,
        "max" | "smax" | "umax" | "fmax" => Max,
        "and" => And,
        "or" => Or,
        "xor" => Xor,
        "mskor" => MaskedOr,
        "inc" => Increment,
        "dec" => Decrement,
        "cond_sub" => ConditionalSubtract,
        "csub" | "sub_clamp" => SaturatingSubtract,
        "wrap" => Wrap,
        "condxchg32" => SwapMarkedWords,
        "cmpswap" | "fcmpswap" | "cmpst" | "cmpstore" => CompareSwap,
        _ if stem == "swap" || stem.starts_with("wrxchg") || stem.starts_with("storexchg") => Swap,
        _ => return None,
    })
}

/// The instructions that act on the wave itself. Their `name` is all that follows the prefix, types included.
pub(crate) fn system(name: &str) -> Option<Operation> {
    use SystemOperation::*;
    let has_start = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    Some(Operation::System(match name {
        "nop" | "clause" | "delay_alu" | "version" | "pipeflush" | "clrexcp" | "wakeup" | "icache_inv" => Nothing,
        "incperflevel" | "decperflevel" | "inst_prefetch" | "set_inst_prefetch_distance" => Nothing,
        _ if has_start(&["wait", "setprio", "ttracedata", "atc_probe", "prefetch", "dcache_discard"]) => Nothing,
        "sleep" | "sleep_var" | "monitor_sleep" => Sleep,
        "illegal" | "sethalt" | "setkill" | "sendmsghalt" | "trap" | "code_end" => Trap,
        "sendmsg" => Message,
        "sendmsg_rtn_b32" | "sendmsg_rtn_b64" => MessageWithResult,
        "memtime" | "memrealtime" | "get_shader_cycles_u64" => Clock,
        "get_waveid_in_workgroup" => WaveNumber,
        "alloc_vgpr" => AllocateVgprs,
        "getreg_b32" => GetRegister,
        "setreg_b32" | "setreg_imm32_b32" => SetRegister,
        "round_mode" => SetRounding,
        "denorm_mode" => SetDenormals,
        "set_vgpr_msb" => SetBanks,
        "set_gpr_idx_on" => IndexingOn,
        "set_gpr_idx_off" => IndexingOff,
        "set_gpr_idx_idx" => SetIndex,
        "set_gpr_idx_mode" => SetIndexedOperands,
        "setvskip" => SetSkipping,
        "cbranch_g_fork" | "cbranch_i_fork" => Fork,
        "cbranch_join" => Join,
        "barrier_signal_isfirst" => SignalFirst,
        "wb" | "wbl2" | "dcache_wb" | "dcache_wb_vol" => WriteBack,
        "wbinv" => WriteBackAndInvalidate,
        _ if has_start(&["inv", "wbinvl1", "gl0_inv", "gl1_inv", "dcache_inv"]) => Invalidate,
        _ => return None,
    }))
}
