//! `amdgcn/launch`: which kernel is meant, and the launch comments that it lacks.

use amdgcn_assembler::{COMMENT_PREFIX, FileId, Location, Origin};
use amdgcn_runner::Missing;
use amdgcn_syntax::Span;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{Position, TextEdit};

use crate::lsp::context::Context;

/// What the comments are indented by where the kernel's code does not show its own way.
const USUAL_INDENT: &str = "    ";

pub(super) fn answer(context: &Context, wanted: Option<String>, position: Option<Position>) -> Result<Value, String> {
    let program = context.analysis.program();
    let kernels = program.kernels().iter().enumerate();
    let kernels = Vec::from_iter(kernels.filter_map(|(index, kernel)| Some((index, &kernel.name, kernel.label?))));
    let line_of = |label: Origin| program.anchor(label, context.file).map(|anchor| anchor.line);
    let chosen = match (wanted, &kernels[..]) {
        (Some(wanted), _) => {
            let named = kernels.iter().find(|(_, name, _)| **name == wanted);
            Some(named.ok_or_else(|| format!("this file has no kernel `{wanted}`"))?)
        }
        (None, [only]) => Some(only),
        (None, _) => {
            let is_above =
                |label: Origin| line_of(label).zip(position).is_some_and(|(line, cursor)| line <= cursor.line);
            kernels.iter().filter(|(.., label)| is_above(*label)).max_by_key(|(.., label)| line_of(*label))
        }
    };
    let missing = chosen.map_or(Vec::new(), |(index, ..)| amdgcn_runner::missing_settings(&context.analysis, *index));
    // Only the main file's comments count.
    let edited = chosen.filter(|_| !missing.is_empty() && context.file == FileId::MAIN);
    Ok(json!({
        "kernels": Vec::from_iter(kernels.iter().map(|(_, name, _)| name)),
        "kernel": chosen.map(|(_, name, _)| name),
        "edit": edited.map(|(.., label)| insertion(context, *label, &missing)),
        "args": Vec::from_iter(missing.iter().flat_map(Missing::flags)),
    }))
}

/// Below a kernel's label, comments are that kernel's alone. A kernel from a macro or an include takes those that stand
/// nearest above the line that leads to it.
fn insertion(context: &Context, label: Origin, missing: &[Missing]) -> TextEdit {
    let (program, document) = (context.analysis.program(), context.document());
    let (line, line_break) = (program.main_line(label), document.line_break());
    let indent_of = |line: u32| document.line(line).strip_suffix(document.line(line).trim_start()).unwrap_or("");
    let at = |column: usize| context.range(Location { file: FileId::MAIN, line, span: Span::new(column, column) });
    let comments = |indent: &str| {
        Vec::from_iter(missing.iter().map(|it| format!("{indent}; {COMMENT_PREFIX} {}", it.comment()))).join(line_break)
    };
    if program.frame(label.frame).caller.is_some() {
        return TextEdit::new(at(0), comments(indent_of(line)) + line_break);
    }
    let first =
        program.items().iter().find(|item| item.instruction().is_some() && program.main_line(item.origin) > line);
    let indent = first.map_or(USUAL_INDENT, |item| indent_of(program.main_line(item.origin)));
    TextEdit::new(at(document.line(line).len()), line_break.to_owned() + &comments(indent))
}
