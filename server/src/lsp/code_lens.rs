//! A kernel's resources, above its label.

use tower_lsp_server::ls_types::{CodeLens, Command};

use super::context::Context;

pub(super) fn answer(context: &Context) -> Option<Vec<CodeLens>> {
    let lenses = context.analysis.kernels().into_iter().filter_map(|kernel| {
        let origin = context.analysis.anchor(kernel.label.unwrap_or(kernel.descriptor), context.file)?;
        // Editors show a lens with an empty command as plain text.
        let command = Some(Command::new(kernel.summary(), String::new(), None));
        Some(CodeLens { range: context.range(context.analysis.locate(origin, None)), command, data: None })
    });
    Some(lenses.collect())
}
