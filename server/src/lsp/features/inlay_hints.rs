//! `textDocument/inlayHint`

use amdgcn_assembler::Location;
use amdgcn_ide::{Hint, HintKinds};
use amdgcn_syntax::Span;
use tower_lsp_server::ls_types::{InlayHint, Range};

use super::{Context, lines_of};

pub(in crate::lsp) fn answer(context: &Context, range: Range) -> Option<Vec<InlayHint>> {
    let wanted = context.settings.inlay_hints;
    let kinds = HintKinds {
        resolved_registers: wanted.resolved_registers,
        decoded_words: wanted.decoded_words,
        offsets: wanted.offsets,
        bytes: wanted.bytes,
        live_registers: wanted.live_registers,
    };
    let mut hints = context.view().hints(lines_of(range), kinds);
    if wanted.image_registers {
        hints.extend(context.view().image_hints(lines_of(range)));
    }
    if wanted.argument_names {
        hints.extend(context.view().argument_hints(lines_of(range)));
    }
    if wanted.bank_conflicts {
        hints.extend(context.view().conflict_hints(lines_of(range)));
    }
    if wanted.stalls {
        // What was measured takes the place of the model's figures.
        hints.extend(match context.profile() {
            Some(Ok(profile)) => context.view().profile_hints(&profile, lines_of(range)),
            _ => context.view().stall_hints(lines_of(range), context.settings.timeline.assumptions()),
        });
    }
    hints.sort_by_key(|hint| (hint.point.line, hint.point.column));
    let hints = hints.into_iter().map(|Hint { point, label, leads }| {
        let span = Span { start: point.column, end: point.column };
        InlayHint {
            position: context.range(Location { file: context.file, line: point.line, span }).start,
            label: label.into(),
            padding_left: (!leads).then_some(true),
            padding_right: leads.then_some(true),
            kind: None,
            text_edits: None,
            tooltip: None,
            data: None,
        }
    });
    Some(hints.collect())
}
