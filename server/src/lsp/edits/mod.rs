//! The requests that answer with edits, and the search for references that they share. `amdgcn_ide::edit` checks each
//! edit; this module finds the files that it concerns, and ties it to the texts that it was computed from.

mod actions;
mod formatting;
mod port;
mod references;
mod rename;
mod requests;
mod snapshot;
mod workspace_edit;

use tower_lsp_server::ls_types::{ClientCapabilities, OneOf, ServerCapabilities};

pub(super) fn advertise(capabilities: &mut ServerCapabilities, client: &ClientCapabilities) {
    capabilities.code_action_provider = Some(actions::provider().into());
    capabilities.document_formatting_provider = Some(OneOf::Left(true));
    capabilities.document_range_formatting_provider = Some(OneOf::Left(true));
    capabilities.references_provider = Some(OneOf::Left(true));
    capabilities.rename_provider = Some(rename::provider(client));
}
