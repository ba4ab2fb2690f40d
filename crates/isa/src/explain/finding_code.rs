//! The kind of a finding, and how much it matters. Every check, in this crate and above, declares its codes with these.

#[derive(Clone, Copy, Debug)]
pub struct FindingCode {
    /// Stable and kebab-case.
    pub name: &'static str,
    /// The severity that applies unless the configuration gives another.
    pub severity: Severity,
    /// Markdown without headings. Its first sentence is the summary.
    pub documentation: &'static str,
}

impl PartialEq for FindingCode {
    fn eq(&self, other: &FindingCode) -> bool {
        self.name == other.name
    }
}

impl Eq for FindingCode {}

impl FindingCode {
    /// The first sentence of the documentation.
    pub fn summary(&self) -> &'static str {
        let end = [". ", ".\n"].iter().filter_map(|stop| self.documentation.find(stop)).min();
        end.map_or(self.documentation, |end| &self.documentation[..=end])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Info,
    Hint,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
            Severity::Hint => "hint",
        }
    }
}
