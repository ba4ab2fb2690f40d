//! The registry of diagnostic codes. Each is declared, with its documentation, beside the check that gives it.

use amdgcn_assembler::FindingCode;

/// Every code, sorted by name.
pub fn all_codes() -> Vec<FindingCode> {
    let declared = amdgcn_assembler::all_codes()
        .chain(amdgcn_lints::codes())
        .chain([crate::inline::ASM_CONSTRAINT, crate::lit::EXPECTED_BYTES]);
    let mut codes: Vec<FindingCode> = declared.chain(crate::run_codes::ALL).collect();
    codes.sort_by_key(|code| code.name);
    codes
}

pub fn code_named(name: &str) -> Option<FindingCode> {
    all_codes().into_iter().find(|code| code.name == name)
}
