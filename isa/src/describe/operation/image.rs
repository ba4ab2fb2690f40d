//! Image loads, stores, samples and gathers, whose suffixes each add one thing to the address or the result.

use super::{OPERATIONS, Text};
use crate::describe::table::listed;

pub(super) fn describe(mnemonic: &str) -> Option<Text> {
    let mut words = mnemonic.strip_prefix("image_")?.split('_');
    let sentence = |key: String| OPERATIONS.get(&key, 0).map(|entry| entry.sentence);
    let operation = sentence(format!("image:{}", words.next()?))?;
    let clauses: Vec<&str> = words.map(|suffix| sentence(format!("image:_{suffix}"))).collect::<Option<_>>()?;
    Some(Text::plain(if clauses.is_empty() {
        format!("{operation}.")
    } else {
        format!("{operation}, {}.", listed(&clauses, "and"))
    }))
}
