//! The regular conversions: `v_cvt`, then words for scaling, rounding and packing, then the two types.

use super::Parts;

pub(super) fn describe(parts: &Parts) -> Option<String> {
    let words = parts.stem.strip_prefix("v_cvt").or(parts.stem.strip_prefix("s_cvt"))?;
    let [to, from] = &parts.types[..] else { return None };
    let has = |word: &str| words.contains(word);
    let count = match words.split_once("pk") {
        None => None,
        Some(_) if has("2xpk16") => Some("two 16-element sets of"),
        Some((_, rest)) => Some(match rest {
            "8" => "eight",
            "16" => "sixteen",
            "32" => "thirty-two",
            _ => "two",
        }),
    };
    let conversion = match count {
        Some(count) => format!("Converts {count} {} to packed {}", from.plural(), to.plural()),
        None => format!("Converts {} to {}", from.with_article(), to.with_article()),
    };
    let narrows = to.bits < from.bits;
    let scaling = match () {
        () if has("scalef32") && narrows => Some("dividing first by the power of two in a scale's exponent"),
        () if has("scalef32") => Some("multiplying by the power of two in a scale's exponent"),
        () if has("scale") => Some("multiplying by a power-of-two scale that `scale_sel` picks from `S1`"),
        () => None,
    };
    let rounding = match (from.kind, to.kind) {
        _ if has("_sr") => Some("rounding stochastically with random bits from an operand"),
        _ if has("rtz") => Some("rounding toward zero"),
        (_, 'i') if has("norm") => Some("mapping -1.0 through 1.0 onto the whole range"),
        (_, 'u') if has("norm") => Some("mapping 0.0 through 1.0 onto the whole range"),
        _ if has("flr") || has("floor") => Some("rounding down"),
        _ if has("rpi") || has("nearest") => Some("rounding to the nearest, and halves up"),
        ('f', 'i' | 'u') => Some("rounding toward zero and saturating"),
        ('i' | 'u', 'i' | 'u') if narrows => Some("saturating"),
        ('i', 'i') => Some("copying the sign into the new bits"),
        ('u', 'u') => Some("filling the new bits with zeros"),
        ('f', 'f') if narrows && to.bits <= 8 => Some("rounding to the nearest even"),
        ('f', 'f') if narrows && to.noun.starts_with("bfloat") => Some("rounding to the nearest even"),
        (_, 'f') if scaling.is_none() && from.bits < to.bits => Some("which is exact"),
        (_, 'f') if scaling.is_none() => Some("rounding as the mode register says"),
        _ => None,
    };
    let clauses = Vec::from_iter([scaling, rounding].into_iter().flatten());
    let is_part = count.is_none_or(|count| count == "two") && from.bits.min(to.bits) <= 8;
    let part = match (is_part, narrows) {
        (true, true) => "; only the selected part of the destination is written",
        (true, false) => "; only the selected part of the source is read",
        _ => "",
    };
    Some(format!("{conversion}, {}{part}.", clauses.join(" and ")))
}
