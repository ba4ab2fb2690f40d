//! The registry of diagnostic codes. Each is declared, with its documentation, beside the check that gives it.

use amdgcn_assembler::{FindingCode, Severity};

#[derive(Clone, Copy, Debug)]
pub struct Code {
    /// Stable and kebab-case.
    pub name: &'static str,
    /// Unless the configuration says otherwise.
    pub severity: Severity,
    /// Markdown without headings. Outside `isa`, its first sentence is the summary.
    pub documentation: &'static str,
}

impl PartialEq for Code {
    fn eq(&self, other: &Code) -> bool {
        self.name == other.name
    }
}

impl Eq for Code {}

impl Code {
    pub(crate) fn of(code: FindingCode) -> FindingCode {
        code
    }

    fn copy(FindingCode { name, severity, documentation }: FindingCode) -> Code {
        Code { name, severity, documentation }
    }

    /// Every code, sorted by name.
    pub fn all() -> Vec<Code> {
        all_codes().into_iter().map(Code::copy).collect()
    }

    pub fn named(name: &str) -> Option<Code> {
        Code::all().into_iter().find(|code| code.name == name)
    }
}

/// Every code, sorted by name.
pub fn all_codes() -> Vec<FindingCode> {
    let declared = amdgcn_assembler::all_codes().chain(amdgcn_lints::codes()).chain([crate::inline::ASM_CONSTRAINT]);
    let mut codes: Vec<FindingCode> = declared.chain(crate::run_codes::ALL).collect();
    codes.sort_by_key(|code| code.name);
    codes.dedup();
    codes
}

pub fn code_named(name: &str) -> Option<FindingCode> {
    all_codes().into_iter().find(|code| code.name == name)
}
