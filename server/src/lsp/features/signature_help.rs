//! `textDocument/signatureHelp`

use amdgcn_ide::Page;
use amdgcn_ide::{Parameter, Signature};
use tower_lsp_server::ls_types::{ParameterInformation, ParameterLabel, Position, SignatureHelp, SignatureInformation};

use super::{Context, documentation};
use crate::lsp::position::Encoding;

pub(in crate::lsp) fn answer(context: &Context, position: Position) -> Option<SignatureHelp> {
    let help = context.view().signature_help(context.cursor(position))?;
    let client = context.capability(|client| client.signature_help.as_ref()?.signature_information.as_ref());
    let formats = client.and_then(|client| client.documentation_format.as_ref());
    let takes_offsets =
        client.and_then(|client| client.parameter_information.as_ref()?.label_offset_support) == Some(true);
    let information = |signature: &Signature| {
        let parameter = |Parameter { span, description }: &Parameter| ParameterInformation {
            label: match takes_offsets {
                // The offsets into a label count UTF-16 units, whatever encoding was agreed for positions.
                true => ParameterLabel::LabelOffsets(
                    [span.start, span.end].map(|offset| Encoding::Utf16.column(&signature.label, offset)),
                ),
                false => ParameterLabel::Simple(span.text(&signature.label).to_owned()),
            },
            documentation: documentation(&Page::of(description), formats),
        };
        SignatureInformation {
            label: signature.label.clone(),
            documentation: documentation(&Page::of(&signature.encoding), formats),
            parameters: Some(signature.parameters.iter().map(parameter).collect()),
            active_parameter: None,
        }
    };
    // A client marks the first parameter if it gets no index. To mark none, the index goes past the last parameter.
    let past_the_end = help.signatures.get(help.active_signature)?.parameters.len();
    Some(SignatureHelp {
        signatures: help.signatures.iter().map(information).collect(),
        active_signature: Some(help.active_signature as u32),
        active_parameter: Some(help.active_parameter.unwrap_or(past_the_end) as u32),
    })
}
