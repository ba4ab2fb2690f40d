//! What `clang -S` writes for a HIP program: the assembly for each GPU and for the host, between marker comments.

use amdgcn_isa::Processor;

use super::rewritten;
use crate::declaration::Declaration;
use crate::finding::Finding;
use crate::model::line_origin;
use crate::wording::list;
use crate::{Document, codes};

const START: &str = "# __CLANG_OFFLOAD_BUNDLE____START__ ";
const END: &str = "# __CLANG_OFFLOAD_BUNDLE____END__ ";

pub(super) fn is_start(line: &str) -> bool {
    line.starts_with(START)
}

/// One GPU's part is assembled: that for `wanted`, or else the first. The other GPUs' parts are put under `.if 0`, so
/// that they keep their hovers. The host's part, and LLVM IR, are blanked.
pub(super) fn read(document: &Document, wanted: Option<Processor>) -> (Document, Option<Finding>) {
    let parts = (0..).zip(document.lines()).filter_map(|(number, line)| {
        let id = line.trim_start_matches('\u{feff}').strip_prefix(START)?.trim();
        let id = &id[id.find("gfx").filter(|_| id.contains("-amd-"))?..];
        (!document.line(number + 1).starts_with("; ModuleID")).then_some((number, id))
    });
    let parts: Vec<(u32, &str)> = parts.collect();
    let suits = |part: &&(u32, &str)| wanted.is_some() && Declaration::of_target(part.1).processor == wanted;
    let chosen = parts.iter().find(suits).or(parts.first());

    let (mut number, mut is_kept, mut is_skipped) = (0, false, false);
    let code = rewritten(document, |line| {
        number += 1;
        if is_start(line) {
            is_kept = parts.binary_search_by_key(&(number - 1), |part| part.0).is_ok();
            is_skipped = is_kept && chosen.is_some_and(|chosen| chosen.0 != number - 1);
            return is_skipped.then(|| ".if 0".to_owned());
        } else if line.starts_with(END) {
            is_kept = false;
            return std::mem::take(&mut is_skipped).then(|| ".endif".to_owned());
        }
        // Outside the parts there is room for a comment that chooses the target.
        (!is_kept && !line.contains(crate::COMMENT_PREFIX)).then(String::new)
    });
    let note = chosen.filter(|_| parts.len() > 1).map(|&(line, id)| {
        let others = list(parts.iter().filter(|part| part.0 != line).take(16).map(|part| part.1.to_owned()), "or");
        let message = format!("the part for {id} is checked; set the target to {others} to check that part instead");
        Finding::new(codes::BUNDLE_PART, line_origin(line).whole(), message)
    });
    (code, note)
}
