//! Finds the known names that a misspelt one may be meant for.

/// No slip is this long, and the time for a distance grows with the product of the lengths.
const LONGEST_NAME: usize = 128;

/// The names that at most `most_edits` turn `written` into, the nearest first, each with that number. An edit adds, drops
/// or changes a character, or swaps two that are next to each other. Case does not count.
pub fn near_names<'a>(
    written: &str,
    names: impl IntoIterator<Item = &'a str>,
    most_edits: usize,
) -> Vec<(usize, &'a str)> {
    let written: String = written.chars().take(LONGEST_NAME).map(|character| character.to_ascii_lowercase()).collect();
    let letters = |text: &str| text.bytes().fold(0_u128, |set, byte| set | 1 << (byte.to_ascii_lowercase() & 127));
    let own = letters(&written);
    // An edit changes the length by one and the set of letters by two at most. That rules out most names at little cost.
    let plausible = names.into_iter().filter(|name| {
        name.len().abs_diff(written.len()) <= most_edits
            && (letters(name) ^ own).count_ones().div_ceil(2) as usize <= most_edits
    });
    let ranked = plausible.map(|name| (strsim::osa_distance(&written, &name.to_ascii_lowercase()), name));
    let mut ranked: Vec<_> = ranked.filter(|(edits, _)| *edits <= most_edits).collect();
    ranked.sort_unstable();
    ranked
}

/// The names among [`near_names`] that are nearest to what was written.
pub fn nearest_names<'a>(written: &str, names: impl IntoIterator<Item = &'a str>, most_edits: usize) -> Vec<&'a str> {
    let ranked = near_names(written, names, most_edits);
    ranked.iter().take_while(|(edits, _)| *edits == ranked[0].0).map(|(_, name)| *name).collect()
}
