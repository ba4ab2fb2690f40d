//! What a check reports. It points at expanded statements; `report` turns it into a diagnostic on source lines.

use amdgcn_syntax::Span;

use crate::{Code, Origin};

/// A statement, or a span of its text as [`crate::Analysis::text`] gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Site {
    pub(crate) origin: Origin,
    pub(crate) span: Option<Span>,
}

impl Origin {
    pub(crate) fn whole(self) -> Site {
        Site { origin: self, span: None }
    }

    pub(crate) fn at(self, span: Span) -> Site {
        Site { origin: self, span: Some(span) }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) code: Code,
    pub(crate) site: Site,
    pub(crate) message: String,
    pub(crate) related: Vec<(Site, String)>,
    pub(crate) remedies: Vec<Remedy>,
}

/// A fix. It is dropped where its text does not stand in the file, as inside a macro's expansion.
#[derive(Clone, Debug)]
pub(crate) struct Remedy {
    pub(crate) title: String,
    pub(crate) preferred: bool,
    pub(crate) changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub(crate) enum Change {
    Replace(Site, String),
    /// Adds a statement on a line of its own, after any label of this one and indented like it.
    InsertBefore(Origin, String),
}

impl Finding {
    pub(crate) fn new(code: Code, site: Site, message: impl Into<String>) -> Finding {
        Finding { code, site, message: message.into(), related: Vec::new(), remedies: Vec::new() }
    }

    pub(crate) fn related(mut self, site: Site, message: impl Into<String>) -> Finding {
        self.related.push((site, message.into()));
        self
    }

    pub(crate) fn remedy(mut self, title: impl Into<String>, preferred: bool, change: Change) -> Finding {
        self.remedies.push(Remedy { title: title.into(), preferred, changes: vec![change] });
        self
    }
}
