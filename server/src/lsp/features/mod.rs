//! The editor features that read an analysis: one file a request.

use tower_lsp_server::ls_types::ServerCapabilities;

pub(super) fn advertise(_capabilities: &mut ServerCapabilities) {}
