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
    pub(crate) fn of(FindingCode { name, severity, documentation }: FindingCode) -> Code {
        Code { name, severity, documentation }
    }

    /// One sentence.
    pub fn summary(&self) -> &'static str {
        let of_instruction = amdgcn_isa::codes().iter().find(|code| code.name == self.name).map(|code| code.summary);
        of_instruction.unwrap_or(
            &self.documentation[..self.documentation.find(". ").map_or(self.documentation.len(), |end| end + 1)],
        )
    }

    /// Every code, sorted by name.
    pub fn all() -> Vec<Code> {
        let declared =
            amdgcn_assembler::all_codes().chain(amdgcn_lints::codes()).chain([crate::inline::ASM_CONSTRAINT]);
        let mut codes: Vec<Code> = declared.map(Code::of).collect();
        codes.sort_by_key(|code| code.name);
        codes.dedup();
        codes
    }

    pub fn named(name: &str) -> Option<Code> {
        Code::all().into_iter().find(|code| code.name == name)
    }
}
