//! Pieces of messages.

use std::fmt::Display;

/// "a", "a and b", "a, b and c".
pub fn list(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// "1 wave", "2 waves".
pub fn count(amount: impl Display, noun: &str) -> String {
    let amount = amount.to_string();
    format!("{amount} {noun}{}", if amount == "1" { "" } else { "s" })
}

/// The name that `written` is most likely a slip for.
pub fn nearest<'a>(written: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    amdgcn_syntax::nearest_names(written, names, (written.len() / 5).clamp(1, 4)).first().copied()
}
