//! The server's own additions to the protocol. A client asks for a notification under `capabilities.experimental`.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::{ClientCapabilities, Command, Uri};

use super::context::Context;
use super::outbox::Outbox;

pub(super) const TARGETS_REQUEST: &str = "amdgcn/targets";
pub(super) const HEAT_REQUEST: &str = "amdgcn/heat";
pub(super) const PICTURES_REQUEST: &str = "amdgcn/pictures";

pub(super) fn announce_target(context: &Context, uri: &Uri, outbox: &Outbox) {
    if capability(&context.client, "amdgcnTarget") == true {
        let includes = context.uris.iter().filter(|(file, _)| *file != amdgcn_assembler::FileId::MAIN);
        let mut params = crate::cli::target_record(&context.analysis);
        params["uri"] = json!(uri);
        params["includes"] = includes.map(|(_, uri)| json!(uri)).collect();
        outbox.notify("amdgcn/target", &params);
    }
}

/// Says that the latest diagnostics of this version are complete.
pub(super) fn announce_settled(client: &ClientCapabilities, uri: &Uri, version: i32, outbox: &Outbox) {
    if capability(client, "amdgcnSettled") == true {
        outbox.notify("amdgcn/settled", &json!({"uri": uri, "version": version}));
    }
}

/// A command that runs in the client, if the client has said that it knows it.
pub(super) fn client_command(client: &ClientCapabilities, title: &str, name: &str) -> Option<Command> {
    let is_known = capability(client, "amdgcnCommands").as_array()?.iter().any(|known| known == name);
    is_known.then(|| Command::new(title.to_owned(), name.to_owned(), None))
}

fn capability<'a>(client: &'a ClientCapabilities, name: &str) -> &'a Value {
    client.experimental.as_ref().map_or(&Value::Null, |experimental| &experimental[name])
}
