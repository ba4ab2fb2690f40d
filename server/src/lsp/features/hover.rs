//! `textDocument/hover`

use amdgcn_debugger::Samples;
use tower_lsp_server::ls_types::{Hover, HoverContents, Position};

use super::{Context, markup};

pub(in crate::lsp) fn answer(context: &Context, position: Position, samples: Option<&Samples>) -> Option<Hover> {
    let cursor = context.cursor(position);
    let sampled = samples.and_then(|samples| samples.hover(context.file, cursor));
    let mut hover = match (context.view().hover(cursor), sampled) {
        (Some(mut hover), Some(sampled)) => {
            hover.page.append(sampled.page);
            hover
        }
        (own, sampled) => own.or(sampled)?,
    };
    let source = context.analysis.compiled_from(context.file, position.line);
    if let Some(source) = source.filter(|_| context.view().is_operation(hover.location))
        && let Some(location) = crate::lsp::diagnostics::source_location(&source)
    {
        hover.page.link_to_source(&source, location.uri.as_str());
    }
    let formats = context.capability(|client| client.hover.as_ref()?.content_format.as_ref());
    Some(Hover {
        contents: HoverContents::Markup(markup(&hover.page, formats)),
        range: Some(context.range(hover.location)),
    })
}

/// Whether the hover is the same whatever has happened to other lines.
pub(in crate::lsp) fn is_local(context: &Context, position: Position) -> bool {
    context.view().has_local_hover(context.cursor(position))
}
