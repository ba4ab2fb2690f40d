//! `textDocument/hover`

use tower_lsp_server::ls_types::{Hover, HoverContents, Position};

use super::{Context, markup};

pub(in crate::lsp) fn answer(context: &Context, position: Position) -> Option<Hover> {
    let hover = context.view().hover(context.cursor(position))?;
    let formats = context.capability(|client| client.hover.as_ref()?.content_format.as_ref());
    Some(Hover {
        contents: HoverContents::Markup(markup(&hover.page, formats)),
        range: Some(context.range(hover.location)),
    })
}
