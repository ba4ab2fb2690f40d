//! Signature help for the instruction or macro call that is being typed.

use amdgcn_assembler::Macro;
use amdgcn_assembler::tokens_of;
use amdgcn_isa::{Parameter, Signature, SignatureHelp, signature_help};
use amdgcn_syntax::{Span, TokenKind};

use super::line::{SourceLine, split_arguments};
use super::macros::parameter_text;
use super::{Point, View};

impl<'a> View<'a> {
    /// A macro's signature has no encoding.
    pub fn signature_help(self, point: Point) -> Option<SignatureHelp> {
        let line = self.assembly_line(point.line)?;
        if point.column <= line.tokens.get(line.head)?.span.end || line.is_in_comment(point.column) {
            return None;
        }
        if let Some(called) = self.called_macro(&line) {
            let active_parameter = active_parameter(&line, point.column, called);
            return Some(SignatureHelp {
                signatures: vec![self.macro_signature(called)],
                active_signature: 0,
                active_parameter,
            });
        }
        let (text, cursor) = self.is_instruction(&line).then(|| line.statement_up_to(point.column))?;
        let mut scope = self.program.scope(self.standpoint(point.line));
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
                amdgcn_assembler::Parameter { required: true, .. } => "Must be given.",
                amdgcn_assembler::Parameter { vararg: true, .. } => "Takes all the remaining arguments.",
                _ => "",
            };
            parameters.push(Parameter { span: Span::new(start, label.len()), description: description.into() });
        }
        Signature { label, encoding: String::new(), parameters }
    }
}

fn active_parameter(line: &SourceLine, column: u32, called: &Macro) -> Option<usize> {
    // One more word at the cursor shows which argument it would belong to.
    let probe = format!("{}x", line.text.get(..column as usize)?);
    let typed = SourceLine::new(line.file, line.number, &probe, line.state);
    let arguments = split_arguments(&typed.tokens, typed.head + 1);
    let current = arguments.last()?.start;
    if line.kind(current + 1) == TokenKind::Equal {
        return called.parameters.iter().position(|parameter| parameter.name == line.word(current));
    }
    let last = called.parameters.len().checked_sub(1)?;
    let position = arguments.len() - 1;
    if position <= last { Some(position) } else { called.parameters[last].vararg.then_some(last) }
}
