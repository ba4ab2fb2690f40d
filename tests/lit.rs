//! LLVM's lit tests, checked under each of their `RUN:` lines.

use crate::harness::Project;

const RUNS: &str = "// RUN: llvm-mc -triple=amdgcn -mcpu=gfx1100 -mattr=+wavefrontsize64 -show-encoding %s \\
// RUN:   | FileCheck --check-prefixes=ALL,NEW %s
// RUN: llvm-mc -triple=amdgcn -mcpu=tonga -show-encoding --defsym old=1 %s | FileCheck --check-prefixes=ALL,OLD %s
// RUN: not llvm-mc -triple=amdgcn -mcpu=tahiti %s 2>&1 | FileCheck --check-prefix=ERR %s
";

/// The errors and expected bytes, as `line: message`. The code starts on line 5.
fn found(code: &str, flags: &str) -> Vec<String> {
    let project = Project::new().file("a.s", format!("{RUNS}{code}"));
    let mut records = project.run(&format!("check --format json {flags} a.s")).records();
    records.retain(|record| record["severity"] == "error" || record["code"] == "expected-bytes");
    records.iter().map(|record| format!("{}: {}", record["line"], record["message"].as_str().unwrap())).collect()
}

#[test]
fn a_test_that_passes_is_quiet() {
    let code = "s_endpgm\n// NEW: encoding: [0x00,0x00,0xb0,0xbf]\n// OLD: s_endpgm ; encoding: [0x00,0x00,0x81,0xbf]\n\
                // ALL: [0x01,0x03,0x00,0x7e]\n// ALL: [0x02,0x03,0x00,0x7e]\nv_mov_b32 v0, v1\nv_mov_b32 v0, v2\n\
                v_add_f16 v0, v1, v2\n// ALL-NOT: [0x00,0x00,0x00,0x00]\n// ALL: [0x01,{{.*}},0x00,0x00]\n\
                // OTHER: [0x00,0x00,0x00,0x00]\n.ifndef old\ns_code_end\n.endif\n";
    assert_eq!(found(code, ""), [""; 0]);
}

#[test]
fn an_error_under_a_later_run_line_names_its_target() {
    let errors = found("s_code_end\n", "");
    assert!(errors.len() == 1 && errors[0].starts_with("5: ") && errors[0].ends_with("[on gfx802]"), "{errors:?}");
    assert_eq!(found("s_code_end\n", "--target gfx1100"), [""; 0]);
}

#[test]
fn wrong_bytes_are_blamed_on_their_own_comment() {
    // The first comment has the bytes of the last instruction, where FileCheck would match it.
    let code = "s_nop 1\n// ALL: encoding: [0x03,0x00,0x80,0xbf]\ns_endpgm\n// ALL: encoding: [0x00,0x00,0xb0,0xbf]\n\
                s_nop 3\n// ALL: encoding: [0x03,0x00,0x80,0xbf]\n";
    let expected = [
        "6: on gfx1100, the instruction encodes to [0x01,0x00,0x80,0xbf]",
        "8: on gfx802, the instruction encodes to [0x00,0x00,0x81,0xbf]",
    ];
    assert_eq!(found(code, ""), expected);
    assert_eq!(found(&code.replace('\n', "\r\n"), ""), expected);
}
