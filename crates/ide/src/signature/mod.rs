//! Signature help for the instruction or macro call that is being typed.

pub(crate) mod instruction;

use amdgcn_assembler::Macro;
use amdgcn_assembler::tokens_of;
use amdgcn_syntax::{MacroParameter, Span};

use super::macros::parameter_text;
use super::{Parameter, Point, Signature, View};
use instruction::{SignatureHelp, signature_help};

impl<'a> View<'a> {
    /// A macro's signature has no encoding.
    pub fn signature_help(self, point: Point) -> Option<SignatureHelp> {
        if let Some(inline) = self.analysis.inline_asm() {
            return self.inline(inline).signature_help(point);
        }
        let line = self.assembly_line(point.line)?;
        if point.column <= line.tokens.get(line.head)?.span.end || line.is_in_comment(point.column) {
            return None;
        }
        if let Some(called) = self.called_macro(&line) {
            let active_parameter = self.bound_arguments(&line, called).parameter_at(point.column);
            return Some(SignatureHelp {
                signatures: vec![self.macro_signature(called)],
                active_signature: 0,
                active_parameter,
            });
        }
        let (text, cursor) = self.is_instruction(&line).then(|| line.statement_up_to(point.column))?;
        let mut scope = self.program.scope(self.lookup_origin(point.line));
        signature_help(text, &tokens_of(text), cursor, self.program.target(), &mut scope)
    }

    fn macro_signature(self, called: &Macro) -> Signature {
        let mut label = self.program.name(called.name).to_owned();
        let mut parameters = Vec::new();
        for parameter in &called.parameters {
            label.push_str(if parameters.is_empty() { " " } else { ", " });
            let start = label.len();
            label.push_str(&parameter_text(parameter));
            let description = match parameter {
                MacroParameter { required: true, .. } => "Must be given.",
                MacroParameter { vararg: true, .. } => "Takes all the remaining arguments.",
                _ => "",
            };
            parameters.push(Parameter { span: Span::new(start, label.len()), description: description.into() });
        }
        Signature { label, encoding: String::new(), parameters }
    }
}
