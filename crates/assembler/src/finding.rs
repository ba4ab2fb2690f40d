//! What a check reports. It points at expanded statements; `report` turns it into a diagnostic on source lines.

use amdgcn_syntax::Span;

use crate::{FindingCode, Origin};

/// A statement, or a span of its text as [`crate::Expansion::text`] gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub origin: Origin,
    pub span: Option<Span>,
}

impl Origin {
    pub fn whole(self) -> Site {
        Site { origin: self, span: None }
    }

    pub fn at(self, span: Span) -> Site {
        Site { origin: self, span: Some(span) }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub code: FindingCode,
    pub site: Site,
    pub message: String,
    pub related: Vec<(Site, String)>,
    /// The way that a wave takes to the fault, in the order of running: where it starts, then each branch with its
    /// condition. Empty where the fault is on every path.
    pub path: Vec<(Site, String)>,
    pub remedies: Vec<Remedy>,
}

/// A fix. It is dropped where its text does not stand in the file, as inside a macro's expansion.
#[derive(Clone, Debug)]
pub struct Remedy {
    pub title: String,
    pub preferred: bool,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub enum Change {
    Replace(Site, String),
    /// Adds a statement on a line of its own, after any label of this one and indented like it.
    InsertBefore(Origin, String),
}

impl Finding {
    pub fn new(code: FindingCode, site: Site, message: impl Into<String>) -> Finding {
        Finding { code, site, message: message.into(), related: Vec::new(), path: Vec::new(), remedies: Vec::new() }
    }

    pub fn related(mut self, site: Site, message: impl Into<String>) -> Finding {
        self.related.push((site, message.into()));
        self
    }

    pub fn remedy(mut self, title: impl Into<String>, preferred: bool, change: Change) -> Finding {
        self.remedies.push(Remedy { title: title.into(), preferred, changes: vec![change] });
        self
    }
}
