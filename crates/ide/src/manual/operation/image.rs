//! Image loads, stores, samples and gathers, whose suffixes each change the operation or add to the address.

use super::OPERATIONS;
use amdgcn_isa::joined;

/// The order of the address's parts, which is not that of the suffixes.
const ADDRESS_ORDER: [&str; 8] = ["o", "b", "c", "d", "cd", "l", "mip", "cl"];

pub(super) fn describe(mnemonic: &str) -> Option<String> {
    let words = Vec::from_iter(mnemonic.strip_prefix("image_")?.split('_'));
    let phrase = |kind: &str, word: &str| OPERATIONS.get(&format!("{kind}{word}"), 0);
    let mut clauses = vec![phrase("image:", words[0])?];
    for &suffix in &words[1..] {
        let change = phrase("image:_", suffix);
        if change.is_none() && suffix != "g16" && !ADDRESS_ORDER.contains(&suffix) {
            return None;
        }
        clauses.extend(change);
    }
    let parts = ADDRESS_ORDER.into_iter().filter(|suffix| words.contains(suffix));
    let mut parts = joined(parts.filter_map(|suffix| phrase("address:_", suffix)), "and");
    if words.contains(&"g16") {
        parts = parts.replace("gradients", "16-bit gradients");
    }
    let address = if parts.is_empty() { parts } else { format!("; the address also gives {parts}") };
    Some(format!("{}{address}.", clauses.join(", ")))
}
