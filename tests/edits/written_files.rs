//! `encode --output`.

use super::*;

const END: [u8; 4] = [0x00, 0x00, 0x81, 0xbf];

#[track_caller]
fn assert_refused(project: &Project, flags: &str, cause: &str) {
    project.write("out.bin", "old");
    let outcome = project.run(&format!("encode {flags} -o out.bin a.s"));
    assert!(outcome.status != 0 && outcome.stderr.contains(cause), "{outcome:?}");
    assert_eq!(read(project, "out.bin"), "old");
}

fn written(project: &Project, flags: &str) -> Vec<u8> {
    assert_eq!(project.run(&format!("encode {flags} -o out.bin a.s")).status, 0);
    std::fs::read(project.path("out.bin")).unwrap()
}

#[test]
fn no_input_is_overwritten() {
    for line in [".incbin \"out.bin\"", ".macro old\n.endm\n.include \"sub/../out.bin\""] {
        assert_refused(&Project::new().file("a.s", for_target("gfx900", line)), "", "which the input includes");
    }
}

#[test]
fn another_language_writes_nothing() {
    assert_refused(&Project::new().file("a.s", "movl $1, %eax\nret\n"), "", "not AMD GPU assembly");
}

#[test]
fn code_in_another_section_is_named_and_can_be_chosen() {
    let project = Project::new().file("a.s", for_target("gfx900", ".section .text.k,\"ax\",@progbits\ns_endpgm"));
    assert_refused(&project, "", "the code is in `.text.k`");
    assert_refused(&project, "--section .text.j", "only `.text`, `.text.k`");
    assert_eq!(written(&project, "--section .text.k"), END);
}

#[test]
fn a_section_in_a_group_is_written_and_one_of_several_is_chosen_by_its_function() {
    let group = |name: &str, code: &str| {
        format!(".section .text,\"axG\",@progbits,{name},comdat\n.type {name},@function\n{name}: {code}\n")
    };
    assert_eq!(written(&Project::new().file("a.s", for_target("gfx900", &group("k", "s_endpgm"))), ""), END);
    let project = Project::new().file("a.s", for_target("gfx900", &(group("j", "s_nop 0") + &group("k", "s_endpgm"))));
    assert_refused(&project, "", "2 sections are named `.text`");
    assert_eq!(written(&project, "--section k"), END);
}

#[test]
fn a_section_is_written_with_its_subsections() {
    let project =
        Project::new().file("a.s", for_target("gfx900", ".text 1\n.type k,@function\nk: s_endpgm\n.text 0\n.long 7"));
    for flags in ["", "--section k"] {
        assert_eq!(written(&project, flags), [[7, 0, 0, 0], END].concat());
    }
}

#[test]
fn no_other_source_file_is_overwritten() {
    let project = Project::new().file("a.s", for_target("gfx900", "s_endpgm")).file("b.s", "s_nop 0");
    let outcome = project.run("encode -o b.s a.s");
    assert!(outcome.status == 2 && outcome.stderr.contains("the source file `b.s`"), "{outcome:?}");
    assert_eq!(read(&project, "b.s"), "s_nop 0");
}

#[test]
fn latin_1_is_refused_only_where_it_reaches_the_bytes() {
    let project = Project::new().file("a.s", b"s_endpgm ; caf\xe9\n.ident \"caf\xe9\"\n");
    assert_eq!(written(&project, "--target gfx900"), END);
    project.write("a.s", b"s_endpgm\n.ascii \"caf\xe9\"\n");
    assert_refused(&project, "--target gfx900", "line 2 of `a.s` has a byte that is not UTF-8");
    project.write("a.s", ".ascii \"\u{fffd}\"\n");
    assert_eq!(written(&project, "--target gfx900"), "\u{fffd}".as_bytes());
}

#[test]
fn a_dash_is_standard_output() {
    let project = Project::new().file("a.s", for_target("gfx900", ".byte 0x1b, 0x5b, 0x31, 0x6d\ns_endpgm"));
    let output = project.command().args(["encode", "-o", "-", "a.s"]).output().unwrap();
    assert_eq!(output.stdout, [*b"\x1b[1m", END].concat());
    assert!(!project.path("-").exists());
}

#[test]
#[cfg(unix)]
fn the_output_is_replaced_whole_and_keeps_its_link_and_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new().file("a.s", for_target("gfx900", "s_endpgm")).file("real.bin", "old");
    std::fs::set_permissions(project.path("real.bin"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.bin", project.path("out.bin")).unwrap();
    let reader = std::fs::File::open(project.path("real.bin")).unwrap();
    assert_eq!(written(&project, ""), END);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert!(project.path("out.bin").is_symlink());
    assert_eq!(std::fs::metadata(project.path("real.bin")).unwrap().permissions().mode() & 0o777, 0o640);
}
