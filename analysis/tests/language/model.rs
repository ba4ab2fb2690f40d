//! What an analysis tells besides diagnostics.

use amdgcn_analysis::{Code, FileId, Place, Resolved};
use amdgcn_syntax::Value;

use crate::check;

#[test]
fn a_symbol_has_a_value_at_each_line() {
    let analysis = check("x = 1\n.macro bump\nx = x + 1\n.endm\nbump\ns_nop 0\nbump\ns_nop 0");
    let value_at =
        |line: u32| analysis.binding("x", analysis.origin_at(FileId::MAIN, line)).map(|index| analysis.value_of(index));
    assert_eq!([4, 5, 7].map(value_at), [1, 2, 3].map(|number| Some(Value::Number(number))));
}

#[test]
fn inactive_branches_are_listed() {
    let analysis = check(".if 0\na\n.if 1\n.endif\n.elseif 1\ns_nop 0\n.else\nb\n.endif");
    assert_eq!(analysis.inactive_lines(FileId::MAIN).collect::<Vec<_>>(), [1..4, 7..8]);
}

#[test]
fn a_reference_keeps_its_label_under_a_specifier() {
    let analysis = check("s_add_u32 s0, s0, far@rel32@lo+4\nfar:");
    let reference = analysis.reference(0).unwrap();
    assert_eq!(
        (reference.value, reference.label),
        (Resolved::Place(Place { section: 0, offset: 12 }), Some(Place { section: 0, offset: 8 }))
    );
}

#[test]
fn a_diagnostic_and_its_fix_are_on_the_source_text() {
    let line = "target: /* c */ s_branch targte ; => undefined-label";
    let found = check(line).diagnostics().remove(0);
    assert_eq!(found.location.span.text(line), "targte");
    assert_eq!((found.fixes[0].edits[0].location, found.fixes[0].edits[0].text.as_str()), (found.location, "target"));
}

#[test]
fn codes_are_kebab_case_and_documented() {
    for code in Code::all() {
        assert!(
            code.name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-'),
            "{}",
            code.name
        );
        assert!(code.documentation.len() > 20, "{}", code.name);
    }
}
