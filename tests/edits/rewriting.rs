//! `check --fix`, `fmt` and `port`.

use super::*;

fn bytes(project: &Project, name: &str) -> Vec<u8> {
    std::fs::read(project.path(name)).unwrap()
}

#[test]
fn fix_changes_only_the_lines_that_it_mends() {
    let file = |modifier: &str, wait: &str| {
        let start = format!("\u{feff}{LOAD} {modifier} ; caf");
        [start.as_bytes(), b"\xe9\r\ns_nop 0\n", wait.as_bytes(), USE.as_bytes(), b"\r\ns_endpgm"].concat()
    };
    let project = Project::new().file("a.s", file("glc", ""));
    let outcome = project.run("check --fix --target gfx942 a.s");
    assert_eq!(outcome.stderr, "Fixed 2 problems in 1 file.\nChecked 1 file: 0 errors, 0 warnings.\n");
    assert_eq!((outcome.status, bytes(&project, "a.s")), (0, file("sc0 sc1", "s_waitcnt vmcnt(0)\r\n")));
}

#[test]
fn diff_shows_the_fixes_and_writes_nothing() {
    let text = format!("{LOAD}\ns_cbranch_scc1 1\n{USE}\ns_endpgm");
    let project = Project::new().file("a.s", &text);
    let outcome = project.run("check --diff --target gfx900 a.s");
    let hunk = format!(" {LOAD}\n-s_cbranch_scc1 1\n+s_cbranch_scc1 2\n+s_waitcnt vmcnt(0)\n {USE}\n s_endpgm\n");
    assert_eq!(outcome.stdout, format!("--- a.s\t\n+++ a.s\t\n@@ -1,4 +1,5 @@\n{hunk}\\ No newline at end of file\n"));
    assert_eq!((outcome.status, read(&project, "a.s")), (1, text));
}

#[test]
fn the_printed_fixes_are_as_safe_as_the_applied_ones() {
    let project = Project::new().file("a.s", format!("{LOAD}\r\ns_cbranch_scc1 1\r\n{USE}\r\ns_endpgm\r\n"));
    let records = project.run("check --format json --min-severity warning --target gfx900 a.s").records();
    let edits = records[0]["fixes"][0]["edits"].as_array().unwrap().iter();
    let edits = Vec::from_iter(edits.map(|edit| json!([edit["line"], edit["text"]])));
    assert_eq!(json!(edits), json!([[2, "2"], [3, "s_waitcnt vmcnt(0)\r\n"]]));
}

#[test]
fn fix_changes_an_include_unless_that_harms_another_file() {
    let user = |processor: &str| for_target(processor, ".include \"a.inc\"");
    let body = format!("{LOAD} glc\n");
    let project = Project::new().file("new.s", user("gfx942")).file("old.s", user("gfx90a")).file("a.inc", &body);
    let outcome = project.run("check --fix new.s");
    assert!(outcome.status == 1 && outcome.stderr.contains("old.s` includes it too"), "{outcome:?}");
    assert_eq!(read(&project, "a.inc"), body);
    project.write("old.s", user("gfx950"));
    assert_eq!((project.run("check --fix .").status, read(&project, "a.inc")), (0, body.replace("glc", "sc0 sc1")));
}

#[test]
fn fix_finds_a_user_above_the_working_folder() {
    let body = format!("{LOAD} glc\n");
    let project = Project::new().file(".git/HEAD", "").file("new/a.inc", &body);
    project.write("new/k.s", for_target("gfx942", ".include \"a.inc\""));
    project.write("old/k.s", for_target("gfx90a", ".include \"../new/a.inc\""));
    let output = project.command().current_dir(project.path("new")).args(["check", "--fix", "k.s"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("k.s` includes it too"), "{output:?}");
    assert_eq!(read(&project, "new/a.inc"), body);
}

#[test]
fn fix_finds_every_other_user_of_an_include() {
    let body = format!("{LOAD} glc\n");
    let users = [
        ("old.S", "#include <a.inc>"),
        ("old.S", "#include \"middle.h\""),
        ("old.s", ".ifdef FAST\n.include \"a.inc\"\n.endif"),
        #[cfg(unix)]
        ("old.s", ".include \"alias.inc\""),
    ];
    for (name, text) in users {
        let project = Project::new().file("new.s", for_target("gfx942", ".include \"a.inc\"")).file("a.inc", &body);
        project.write(name, for_target("gfx90a", text));
        if text.contains("middle") {
            project.write("middle.h", ".include \"a.inc\"\n");
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink("a.inc", project.path("alias.inc")).unwrap();
        for command in ["check --fix -I . new.s", "check --fix -I . --target gfx942 a.inc"] {
            let outcome = project.run(command);
            assert!(outcome.stderr.contains(&format!("`{name}` includes it too")), "{text}: {outcome:?}");
            assert_eq!(read(&project, "a.inc"), body);
        }
    }
}

#[test]
#[cfg(unix)]
fn a_rewritten_file_keeps_its_hard_links_and_its_owner() {
    use std::os::unix::fs::{MetadataExt, chown};
    let project = Project::new().file("a.s", "s_nop        0\n").file("c.s", "s_nop  0\n");
    std::fs::hard_link(project.path("a.s"), project.path("b.s")).unwrap();
    // Only root can give a file away. For others, the owner to keep is their own.
    _ = chown(project.path("c.s"), Some(12345), Some(12345));
    let owner = || project.path("c.s").metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    assert_eq!(project.run("fmt a.s c.s").status, 0);
    assert_eq!(["a.s", "b.s", "c.s"].map(|name| read(&project, name)), ["    s_nop 0\n"; 3]);
    assert_eq!((owner(), std::fs::read_dir(project.path("")).unwrap().count()), (before, 3));
}

#[test]
fn fmt_checks_or_rewrites_sources_and_includes() {
    let x86 = "movl  $1, %eax\nret\n";
    let project =
        Project::new().file("a.s", b"k: \r\ns_nop  0 ; \xe9\r\n").file("b.inc", ".set n,1\n").file("x86.s", x86);
    let outcome = project.run("fmt --check .");
    assert_eq!((outcome.status, outcome.stdout.replace('\\', "/")), (1, "./a.s\n./b.inc\n".into()));
    assert_eq!(project.run("fmt .").status, 0);
    assert_eq!(bytes(&project, "a.s"), [format!("k:\r\n{:40}; ", "    s_nop 0").as_bytes(), b"\xe9\r\n"].concat());
    assert_eq!([read(&project, "b.inc"), read(&project, "x86.s")], [".set n, 1\n", x86]);
    assert_eq!(project.run("fmt --check .").status, 0);
    assert_eq!(project.run_with_input("fmt --indent tab -", "s_nop  0\n").stdout, "\ts_nop 0\n");
}

#[test]
fn fmt_leaves_other_languages_alone() {
    let cpp = "void f() {\n  asm(\"s_nop  0\");\n}\nint  s_count = 0;\n";
    let project = Project::new().file("a.cpp", cpp).file("a.hsaco", b"\x7fELF\x02\x01\x01\0\0\0\ns_nop  0\n");
    let make = "all:\n\t$(CC) a.c\n";
    project.write("Makefile.inc", make);
    assert_eq!(project.run("fmt --target gfx900 a.cpp a.hsaco Makefile.inc").status, 0);
    assert_eq!([read(&project, "a.cpp"), read(&project, "Makefile.inc")], [cpp, make]);
    for fragment in ["CC=gcc\nX=1\n", "// generated\n  // a\nx = 1;\n  y = 2;\n", "  exp(x);\n"] {
        project.write("other.inc", fragment);
        assert!(project.run("fmt other.inc").stderr.contains("is left alone"), "{fragment}");
        assert_eq!(read(&project, "other.inc"), fragment);
    }
    assert!(bytes(&project, "a.hsaco").ends_with(b"s_nop  0\n"));
}

#[test]
fn port_prints_unless_it_is_told_to_write() {
    let (old, new) = (for_target("gfx1100", "s_waitcnt_vscnt null, 0"), for_target("gfx1201", "s_wait_storecnt 0"));
    let project = Project::new().file("a.s", &old);
    let outcome = project.run("port --to gfx1201 a.s");
    assert_eq!((outcome.status, outcome.stdout, read(&project, "a.s")), (0, new.clone(), old));
    assert_eq!((project.run("port --to gfx1201 --write a.s").stdout, read(&project, "a.s")), (String::new(), new));
}

#[test]
fn port_lists_what_is_left() {
    let project = Project::new()
        .file("a.s", for_target("gfx942", "s_barrier\nv_mfma_f32_4x4x4_16b_f16 v[0:3], v[4:5], v[6:7], 0"));
    let outcome = project.run("port --to gfx1201 a.s");
    assert!(
        outcome.status == 1 && outcome.stderr.contains("a.s:4: gfx1201 has no counterpart of `v_mfma"),
        "{outcome:?}"
    );
    project.write("a.s", for_target("gfx942", "s_nop"));
    let outcome = project.run("port --to gfx1201 a.s");
    assert!(outcome.stdout.is_empty() && outcome.stderr.contains("has to assemble for gfx942 first"), "{outcome:?}");
}

#[test]
fn port_is_unfinished_where_a_result_may_change_but_not_for_a_note() {
    let project = Project::new().file("a.s", for_target("gfx942", "v_cvt_f32_fp8 v0, v1"));
    let outcome = project.run("port --to gfx950 a.s");
    assert!(outcome.status == 1 && outcome.stderr.contains("is not finished"), "{outcome:?}");
    project.write("a.s", for_target("gfx942", "v_mov_b32 v0, v1"));
    let outcome = project.run("port --to gfx1201 a.s");
    assert!(outcome.status == 0 && outcome.stderr.contains("a.s:1: note: "), "{outcome:?}");
}

#[test]
fn a_ported_file_names_its_target_where_the_configuration_has_the_old_one() {
    let code = "v_cmp_eq_u32 vcc, v0, v1\ns_barrier\n";
    let project = Project::new().file(".amdgcn-ls.toml", "target = \"gfx900\"\n").file("a.s", code);
    assert_eq!(project.run("port --to gfx1201 --write a.s").status, 0);
    assert!(read(&project, "a.s").starts_with("// amdgcn-ls: target=gfx1201 features=+wavefrontsize64"));
    let outcome = project.run("check a.s");
    assert_eq!(outcome.status, 0, "{outcome:?}");
}

#[test]
fn a_port_from_a_target_that_is_only_inferred_is_not_finished() {
    let project = Project::new().file("a.s", "v_cvt_f32_fp8 v0, v1\n");
    let outcome = project.run("port --to gfx950 a.s");
    assert!(outcome.status == 1 && outcome.stderr.contains("the file names no target"), "{outcome:?}");
    assert_eq!(project.run("port --target gfx1201 --mattr=+wavefrontsize64 --to gfx950 a.s").status, 0);
}

#[test]
#[cfg(target_os = "linux")]
fn fmt_does_not_fill_in_a_gigabyte_of_data() {
    let project = Project::new().file("a.s", "s_nop  0\n.data\n.fill 250000000, 4, 1\n");
    let outcome = project.run_within_memory(1 << 30, "fmt a.s");
    assert!(outcome.status == 0 && read(&project, "a.s").starts_with("    s_nop 0"), "{outcome:?}");
}
