//! Which target a file is judged for, and why.

use amdgcn_isa::Target;

/// Where the processor comes from, in the order in which these are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TargetSource {
    CommandLine,
    /// `; amdgcn-ls: target=gfx942`
    Comment,
    /// A directive or metadata.
    File,
    Configuration,
    Editor,
    /// A lit `RUN:` line.
    RunLine,
    Inferred,
}

impl TargetSource {
    /// Stable and kebab-case.
    pub fn name(self) -> &'static str {
        match self {
            TargetSource::CommandLine => "command-line",
            TargetSource::Comment => "comment",
            TargetSource::File => "file",
            TargetSource::Configuration => "configuration",
            TargetSource::Editor => "editor",
            TargetSource::RunLine => "run-line",
            TargetSource::Inferred => "inferred",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TargetChoice {
    /// The target, with its wave size and true16 mode, whether stated or inferred.
    pub target: Target,
    pub source: TargetSource,
    /// A phrase such as "from `.amdgcn_target` on line 3".
    pub reason: String,
    /// Other processors and modes that the file may be meant for. Report only what also holds on these.
    pub alternatives: Vec<Target>,
    /// The triple's OS is amdhsa.
    pub is_hsa: bool,
    /// The next three are `None` unless a flag, setting, comment or target id says so.
    pub wave_size: Option<u8>,
    pub xnack: Option<bool>,
    pub sramecc: Option<bool>,
}
