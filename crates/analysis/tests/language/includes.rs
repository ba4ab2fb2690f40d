//! Includes, and the C preprocessor.

use std::path::Path;

use amdgcn_assembler::BuildOptions;

use crate::{check, check_with, files, on, text_words};

fn named(path: &str) -> BuildOptions {
    BuildOptions { path: Some(path.into()), ..on("gfx900") }
}

#[test]
fn includes_are_found_beside_the_file_in_folders_and_beside_their_includer() {
    let files = files(&[
        ("/kernels/a.inc", ".long 1"),
        ("/lib/sub/b.inc", ".include \"c.inc\""),
        ("/lib/sub/c.inc", ".long 2"),
        ("/kernels/raw", "xabcd"),
    ]);
    let options = BuildOptions { include_folders: vec!["/lib".into()], ..on("gfx900") };
    let analysis =
        check_with(".include \"../kernels/a.inc\"\n.include \"sub/b.inc\"\n.incbin \"raw\", 1", &options, &files);
    assert_eq!(text_words(&analysis), [1, 2, u32::from_le_bytes(*b"abcd")]);
}

#[test]
fn an_error_in_an_include_shows_in_both_files() {
    let files = files(&[("/kernels/a.inc", "\nv_mov_b32 v[reg], 0")]);
    let analysis = check_with("reg = 256\n.include \"a.inc\" ; => error 256", &on("gfx900"), &files);
    let included = analysis.file_at(Path::new("/kernels/a.inc")).unwrap();
    assert_eq!(analysis.diagnostics()[0].related[0].location.file, included);
    let own = analysis.report(included, 10).diagnostics;
    assert_eq!((own.len(), own[0].location.line), (1, 1));
}

#[test]
fn after_a_missing_include_unknown_names_may_be_its_own() {
    check(
        ".include \"gone.inc\" ; => missing-include gone.inc\n.BEGIN\nv_add_nc_u32 v[a], v0, v1\ns_branch there\nv_mov_b32 v[0:1], 0 ; => error",
    );
}

#[test]
fn an_include_by_itself_is_judged_leniently() {
    check_with("helper 1\nv_mov_b32 v[tmp], 0\nv_mov_b32 v[0:1], 0 ; => error", &named("/kernels/a.inc"), &files(&[]));
}

#[test]
fn preprocessor_lines_and_names_cause_no_error() {
    let text = "#define ACC v0\n#define STEP(x) \\\n  v_add_f32 x, \\\n  x, x\n#ifdef NEW\nv_new_thing v0\n#else\ns_nop 0\n#endif\n\
                v_mov_b32 ACC, 0\nSTEP(v1)\nv_mov_b32 v[0:1], 0 ; => error";
    check_with(text, &named("/kernels/a.S"), &files(&[]));
    check_with(
        "#include <regs.h> ; => missing-header\nv_mov_b32 ACC, 0\nv_mov_b32 v[0:1], 0 ; => error",
        &named("/kernels/a.S"),
        &files(&[]),
    );
    check("#if a comment\nv_mov_b32 v[0:1], 0 ; => error");
}

#[test]
fn a_file_as_people_save_it_gives_the_same_bytes() {
    let clean = "# note\n.macro m a\n  s_nop \\a ; café\n.endm\ntop: m 1\ns_branch top\n";
    for saved in
        [clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), clean.replace(' ', "\t"), clean.trim_end().into()]
    {
        assert_eq!(crate::words(&saved), crate::words(clean));
    }
}
