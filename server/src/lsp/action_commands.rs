//! Code actions for a client without `codeActionLiteralSupport`. Such a client takes only commands, so each action becomes
//! the argument of one. When the client runs it, the server asks the client to apply the action's edit.

use serde_json::json;
use tower_lsp_server::ls_types::*;

const APPLY_COMMAND: &str = "amdgcn.applyCodeAction";

fn takes_literals(client: &ClientCapabilities) -> bool {
    let actions = client.text_document.as_ref().and_then(|documents| documents.code_action.as_ref());
    actions.is_some_and(|actions| actions.code_action_literal_support.is_some())
}

pub(super) fn advertise(capabilities: &mut ServerCapabilities, client: &ClientCapabilities) {
    if !takes_literals(client) {
        // The protocol allows a list of the actions' kinds only to a client that takes literals.
        capabilities.code_action_provider = Some(true.into());
        capabilities.execute_command_provider =
            Some(ExecuteCommandOptions { commands: vec![APPLY_COMMAND.into()], ..Default::default() });
    }
}

pub(super) fn for_client(client: &ClientCapabilities, actions: CodeActionResponse) -> CodeActionResponse {
    if takes_literals(client) {
        return actions;
    }
    let as_command = |action: CodeActionOrCommand| match action {
        CodeActionOrCommand::CodeAction(action) if action.disabled.is_some() => None,
        CodeActionOrCommand::CodeAction(action) => {
            Some(Command::new(action.title.clone(), APPLY_COMMAND.into(), Some(vec![json!(action)])).into())
        }
        command => Some(command),
    };
    actions.into_iter().filter_map(as_command).collect()
}

/// The action that [`for_client`] made this command from.
pub(super) fn action_of(params: ExecuteCommandParams) -> Option<CodeAction> {
    let argument = params.arguments.into_iter().next().filter(|_| params.command == APPLY_COMMAND)?;
    serde_json::from_value(argument).ok()
}
