//! The server's own additions to the protocol, which tell an editor about targets.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::ls_types::notification::Notification;

use super::context::Context;
use super::outbox::Outbox;

pub(super) const TARGETS_REQUEST: &str = "amdgcn/targets";

enum FileTarget {}

impl Notification for FileTarget {
    type Params = Value;
    const METHOD: &str = "amdgcn/target";
}

pub(super) fn announce_target(context: &Context, uri: &Uri, outbox: &Outbox) {
    if context.client.experimental.as_ref().is_some_and(|experimental| experimental["amdgcnTarget"] == true) {
        let mut params = crate::cli::target_record(&context.analysis);
        params["uri"] = json!(uri);
        outbox.notify::<FileTarget>(params);
    }
}
