//! The trace that the setting `amdgcn.profile` names, laid over a document, and `amdgcn/heat`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use amdgcn_analysis::Analysis;
use amdgcn_ide::performance::Profile;
use amdgcn_object::trace::Trace;
use serde_json::{Value, json};

use super::Context;
use crate::lsp::lock;
use crate::traces;

/// The error is a whole message.
type Outcome<T> = Result<Arc<T>, String>;

/// Lenses, hints and heat are asked for one after another, so the latest trace and its latest match are kept.
struct Latest {
    file: PathBuf,
    written: Option<(SystemTime, u64)>,
    trace: Outcome<Trace>,
    profile: Option<(Weak<Analysis>, Outcome<Profile>)>,
}

static LATEST: Mutex<Option<Latest>> = Mutex::new(None);

impl Context {
    /// `None` unless a trace is named, and the document has code.
    pub(in crate::lsp) fn profile(&self) -> Option<Outcome<Profile>> {
        let named = self.settings.profile.as_deref().filter(|_| !self.analysis.items().is_empty())?;
        Some(traces::rows_file(&self.find(named)).and_then(|file| self.profile_from(file)))
    }

    /// A relative path starts from the nearest folder above the document that has it, as that of the workspace does.
    fn find(&self, named: &Path) -> PathBuf {
        let folders = self.analysis.file(self.file).path.iter().flat_map(|path| path.ancestors().skip(1));
        folders.map(|folder| folder.join(named)).find(|path| path.exists()).unwrap_or_else(|| named.to_owned())
    }

    fn profile_from(&self, file: PathBuf) -> Outcome<Profile> {
        let written = file.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())));
        let mut latest = lock(&LATEST);
        latest.take_if(|latest| latest.file != file || latest.written != written);
        let read = || Latest { trace: traces::read(&file).map(Arc::new), file: file.clone(), written, profile: None };
        let Latest { trace, profile, .. } = latest.get_or_insert_with(read);
        let (trace, analysis) = (trace.clone()?, Arc::downgrade(&self.analysis));
        profile.take_if(|(matched, _)| !matched.ptr_eq(&analysis));
        let matched = || Profile::of(&self.analysis, trace).map(Arc::new).map_err(|mismatch| mismatch.to_string());
        profile.get_or_insert_with(|| (analysis, matched())).1.clone()
    }
}

pub(in crate::lsp) fn answer(context: &Context) -> Option<Value> {
    Some(match context.profile()? {
        Ok(profile) => {
            let lines = context.view().heat(&profile).into_iter().map(|it| json!({"line": it.line, "share": it.share}));
            json!({"lines": Value::from_iter(lines), "error": null})
        }
        Err(message) => json!({"lines": [], "error": message}),
    })
}
