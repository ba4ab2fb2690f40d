//! The fix that puts waits or padding before some instructions.

use amdgcn_assembler::finding::{Change, Remedy};
use rustc_hash::FxHashSet;

use crate::Listing;

/// Each place is a step and the lines to put before it. There is no fix if one of them is inside a statement.
pub(crate) fn insertion(listing: &Listing, places: impl Iterator<Item = (usize, Vec<String>)>) -> Option<Remedy> {
    let mut seen = FxHashSet::default();
    // A line of a macro or a repeat runs many times, and is to be changed once.
    let is_new = |(step, lines): &(usize, Vec<String>)| {
        let origin = listing.item(*step).origin;
        seen.insert((listing.program.frame(origin.frame).file, origin.line, lines.clone()))
    };
    let places = Vec::from_iter(places.filter(is_new));
    let title = match &places[..] {
        _ if !places.iter().all(|&(step, _)| listing.starts_statement(step)) => return None,
        [(_, lines)] => format!("Insert {}", quoted(lines)),
        _ => format!("Insert {} here, and the like in the other places", quoted(&places.first()?.1)),
    };
    let changes = places.into_iter().flat_map(|(step, lines)| {
        lines.into_iter().map(move |line| Change::InsertBefore(listing.item(step).origin, line))
    });
    Some(Remedy { title, preferred: true, changes: changes.collect() })
}

pub(crate) fn quoted(lines: &[String]) -> String {
    match lines {
        [first, _, ..] if lines.iter().all(|line| line == first) => format!("`{first}` {} times", lines.len()),
        _ => format!("`{}`", lines.join("` and `")),
    }
}
