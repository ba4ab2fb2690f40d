//! The places, fixes and codes of diagnostics.

use amdgcn_analysis::all_codes;

use crate::check;

#[test]
fn a_diagnostic_and_its_fix_are_on_the_source_text() {
    let line = "target: /* c */ s_branch targte ; => undefined-label";
    let found = check(line).diagnostics().remove(0);
    assert_eq!(found.location.span.text(line), "targte");
    assert_eq!((found.fixes[0].edits[0].location, found.fixes[0].edits[0].text.as_str()), (found.location, "target"));
}

#[test]
fn codes_are_kebab_case_and_documented() {
    for code in all_codes() {
        assert!(
            code.name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-'),
            "{}",
            code.name
        );
        assert!(code.documentation.len() > 20, "{}", code.name);
    }
}
