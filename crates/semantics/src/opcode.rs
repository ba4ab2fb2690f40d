//! Takes a mnemonic apart, once, into an operation and its types. Only this module and `stems` read a mnemonic for what
//! it computes. The size of a memory access and the shape of a matrix product come from `isa`, whose rules need them.
//!
//! A name is a unit's prefix, a stem, and the types of its result and of its sources, as in `v_cvt_f32_i32`.

use std::sync::{LazyLock, RwLock};

use amdgcn_isa::Target;
use amdgcn_isa::semantics::{DataKind, DataType};
use rustc_hash::FxHashMap;

use crate::Element;
use crate::memory::AtomicOp;
use crate::operation::Operation;
use crate::stems::{atomic, lanes, operation, system};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Opcode {
    pub(crate) operation: Operation,
    pub(crate) order: Order,
    pub(crate) result: Element,
    /// The types of the first source and of the second, which differ only in a dot product.
    pub(crate) sources: [Element; 2],
    /// The instruction works on the low and the high half of its operands separately, as `v_pk_add_f16` does.
    pub(crate) is_packed: bool,
    /// The mnemonic says only how many bits its data has.
    pub(crate) is_untyped: bool,
    /// The name has "legacy" in it. Such a 16-bit instruction clears the other half of its destination, as on gfx8.
    pub(crate) is_legacy: bool,
}

/// Where the sources stand among the operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    Plain,
    Reversed,
    /// The destination is the last source.
    Accumulating,
    /// A constant stands between two sources, as in `v_fmamk_f32`.
    ConstantFactor,
    ConstantAddend,
}

impl Opcode {
    /// `None` if nothing but the instruction's memory access, control or matrix product gives it a meaning.
    pub(crate) fn of(mnemonic: &'static str, target: &Target) -> Option<Opcode> {
        static KNOWN: LazyLock<RwLock<FxHashMap<&str, Option<Opcode>>>> = LazyLock::new(RwLock::default);
        let known = KNOWN.read().expect("no thread panics with the lock").get(mnemonic).copied();
        let mut opcode = known.unwrap_or_else(|| {
            *KNOWN.write().expect("no thread panics with the lock").entry(mnemonic).or_insert(parse(mnemonic))
        })?;
        opcode.result = opcode.result.on_target(target);
        opcode.sources = opcode.sources.map(|element| element.on_target(target));
        Some(opcode)
    }
}

fn parse(mnemonic: &str) -> Option<Opcode> {
    let prefixes = ["v_dual_", "v_pk_", "v_s_", "v_", "s_buffer_", "s_", "ds_", "buffer_", "global_", "flat_"];
    let (prefix, name) = prefixes.into_iter().find_map(|prefix| Some((prefix, mnemonic.strip_prefix(prefix)?)))?;
    let data_types = Vec::from_iter(name.split('_').filter_map(DataType::named));
    let types = Vec::from_iter(data_types.iter().copied().filter_map(Element::of));
    let is_in_stem = |word: &&str| {
        DataType::named(word).is_none() && !matches!(*word, "co" | "nc" | "num" | "rtn" | "src2" | "x2" | "e32" | "e64")
    };
    let stem = Vec::from_iter(name.split('_').filter(is_in_stem)).join("_");
    let result = types.first().copied().unwrap_or(Element::Unsigned(32));
    let sources = [types.get(1).copied().unwrap_or(result), types.last().copied().unwrap_or(result)];
    let (stem, order) = in_plain_order(&stem);
    let operation = match (stem.strip_prefix("atomic_"), prefix) {
        (Some(rest), _) => Operation::Atomic(atomic(rest)?),
        (_, "ds_") if name.starts_with("write_src2") => Operation::Atomic(AtomicOp::Swap),
        (_, "ds_") => lanes(stem)
            .map(Operation::Lanes)
            .or_else(|| atomic(stem).map(Operation::Atomic))
            .or_else(|| system(name))?,
        _ => system(name).or_else(|| operation(stem, result, sources[0]))?,
    };
    let is_untyped = data_types.first().is_none_or(|first| first.kind == DataKind::Bits);
    Some(Opcode {
        operation,
        order,
        result,
        sources,
        is_packed: prefix == "v_pk_",
        is_untyped,
        is_legacy: name.contains("legacy"),
    })
}

/// The stem of the operation that takes its sources in the plain order.
fn in_plain_order(stem: &str) -> (&str, Order) {
    match stem {
        "subrev" => ("sub", Order::Reversed),
        "subbrev" | "subrev_ci" => ("subb", Order::Reversed),
        "lshlrev" | "lshrrev" | "ashrrev" => (&stem[..4], Order::Reversed),
        "mac" => ("mad", Order::Accumulating),
        "mac_legacy" => ("mad_legacy", Order::Accumulating),
        "fmac" => ("fma", Order::Accumulating),
        "fmac_legacy" | "fmac_dx9_zero" => ("fma_legacy", Order::Accumulating),
        "dot2c" | "dot2acc" | "dot4c" | "dot8c" => (&stem[..4], Order::Accumulating),
        "cvt_pkaccum" => ("cvt_pk", Order::Accumulating),
        "madmk" | "fmamk" => (&stem[..3], Order::ConstantFactor),
        "madak" | "fmaak" => (&stem[..3], Order::ConstantAddend),
        _ => (stem, Order::Plain),
    }
}
