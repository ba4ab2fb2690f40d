//! Pieces of messages.

/// "a", "a and b", "a, b and c".
pub(super) fn list(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// "1 wave", "2 waves".
pub(super) fn count(amount: impl Into<u64>, noun: &str) -> String {
    let amount = amount.into();
    format!("{amount} {noun}{}", if amount == 1 { "" } else { "s" })
}

/// The name that `written` is most likely a slip for.
pub(super) fn nearest<'a>(written: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let written = written.to_ascii_lowercase();
    let tolerance = (written.len() / 5).clamp(1, 4);
    let names = names.filter(|name| name.len().abs_diff(written.len()) <= tolerance);
    let distances = names.map(|name| (strsim::osa_distance(&written, &name.to_ascii_lowercase()), name));
    distances.min().filter(|&(distance, _)| distance <= tolerance).map(|(_, name)| name)
}
