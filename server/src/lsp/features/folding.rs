//! `textDocument/foldingRange`

use tower_lsp_server::ls_types::{FoldingRange, FoldingRangeKind};

use super::Context;

pub(in crate::lsp) fn answer(context: &Context) -> Option<Vec<FoldingRange>> {
    let limit = context.capability(|client| client.folding_range.as_ref()?.range_limit).unwrap_or(u32::MAX);
    let ranges = context.view().folds().into_iter().take(limit as usize).map(|fold| FoldingRange {
        start_line: *fold.lines.start(),
        end_line: *fold.lines.end(),
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..Default::default()
    });
    Some(ranges.collect())
}
