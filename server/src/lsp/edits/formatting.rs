//! `textDocument/formatting` and `textDocument/rangeFormatting`

use amdgcn_ide::Refusal;
use amdgcn_ide::edit::{Indentation, can_be_formatted};
use tower_lsp_server::ls_types::{FormattingOptions, Range, TextEdit};

use super::snapshot::Snapshot;
use super::workspace_edit::FileEdits;
use crate::lsp::features::lines_of;

pub(super) fn edits(
    snapshot: &Snapshot,
    range: Option<Range>,
    options: &FormattingOptions,
) -> Result<Option<Vec<TextEdit>>, Refusal> {
    let context = snapshot.own;
    if !can_be_formatted(&context.analysis) {
        return Ok(None);
    }
    let indentation = Indentation { width: options.tab_size.clamp(1, 16) as usize, is_tab: !options.insert_spaces };
    let lines = range.map_or(0..u32::MAX, lines_of);
    let rewrite = snapshot.checker(context).format(&context.analysis, context.file, lines, indentation);
    let rewrite = rewrite.map_err(|reason| format!("The file is not formatted. {reason}"))?;
    let edits = rewrite.edits(context.file, context.document());
    Ok(Some(FileEdits { build: context, file: context.file, edits }.text_edits()))
}
