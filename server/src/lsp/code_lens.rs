//! A kernel's resources above its label, with the way to its pictures, and each loop's cost above its start.

use amdgcn_assembler::Origin;
use serde_json::json;
use tower_lsp_server::ls_types::{CodeLens, Command};

use super::context::Context;
use super::extensions::client_command;

const PICTURES_COMMAND: &str = "amdgcn.showPictures";

pub(super) fn answer(context: &Context) -> Option<Vec<CodeLens>> {
    let analysis = &context.analysis;
    let range_of = |origin: Origin| Some(context.range(analysis.locate(analysis.anchor(origin, context.file)?, None)));
    // Editors show a lens with an empty command as plain text.
    let text = |range, title| CodeLens { range, command: Some(Command::new(title, String::new(), None)), data: None };
    let mut lenses = Vec::new();
    for kernel in analysis.kernels() {
        if let Some(range) = range_of(kernel.label.unwrap_or(kernel.descriptor)) {
            // First, because a narrow editor cuts off the end of the line.
            let pictures =
                client_command(&context.client, "Pictures", PICTURES_COMMAND).filter(|_| kernel.label.is_some());
            let pictures =
                pictures.map(|command| Command { arguments: Some(vec![json!(range.start.line)]), ..command });
            lenses.extend(pictures.map(|command| CodeLens { range, command: Some(command), data: None }));
            lenses.push(text(range, kernel.summary()));
        }
        for cost in analysis.loop_costs(kernel.items()) {
            let range = range_of(analysis.items()[cost.header as usize].origin);
            // A macro call may hold many loops. The first is the outermost.
            let range = range.filter(|range| lenses.last().is_none_or(|last| last.range != *range));
            lenses.extend(range.map(|range| text(range, amdgcn_ide::loop_summary(&cost))));
        }
    }
    Some(lenses)
}
