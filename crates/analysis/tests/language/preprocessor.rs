//! The C preprocessor. Expected bytes are clang 22's.

use amdgcn_analysis::{Analysis, analyze};
use amdgcn_assembler::{BuildOptions, FileId, MemoryFiles};
use amdgcn_ide::{Colour, Point, View};

use crate::{check_with, files, on, text_words};

const NOP: u32 = 0xbf80_0000;

fn capital_s(target: &str) -> BuildOptions {
    BuildOptions { path: Some("/kernels/main.S".into()), ..on(target) }
}

fn with_header(text: &str, header: &str) -> Analysis {
    check_with(text, &capital_s("gfx900"), &files(&[("/kernels/sub/a.h", header), ("/kernels/sub/b.h", "#define B 6")]))
}

#[test]
fn macros_conditions_and_headers_give_the_code() {
    let text = "#define N 1\n#include \"sub/a.h\"\n#undef N\n#define N 2\n#include \"sub/a.h\"\n\
                #if defined(__gfx900__) && __GFX9__ && !defined(__gfx942__)\nPAUSE(\n  B)\n#else\ns_nop 9\n#endif\ns_nop __LINE__";
    let header = "#include \"b.h\"\n#define PAUSE(...) s_##nop __VA_ARGS__\nPAUSE(N)";
    assert_eq!(text_words(&with_header(text, header)), [NOP + 1, NOP + 2, NOP + 6, NOP + 12]);
    assert_eq!(text_words(&with_header("#include \"sub/a.h\"\n#include \"sub/a.h\"", "#pragma once\ns_nop 0")), [NOP]);
}

#[test]
fn a_small_s_file_is_preprocessed_only_if_it_asks() {
    let text = "#if 0\ns_nop 1\n#endif\ns_nop 2";
    let words = |text: &str| text_words(&check_with(text, &on("gfx900"), &MemoryFiles::default()));
    assert_eq!(words(text), [NOP + 1, NOP + 2]);
    assert_eq!(words(&format!("; amdgcn-ls: preprocess\n{text}")), [NOP + 2]);
}

#[test]
fn a_define_of_the_build_is_a_macro_and_a_symbol() {
    let options = BuildOptions { defines: vec![("K".into(), 3)], ..capital_s("gfx900") };
    let words = |text: &str| text_words(&check_with(text, &options, &MemoryFiles::default()));
    assert_eq!(
        words(".ifdef K\ns_nop K\n.endif\n#if K == 3\ns_nop 1\n#endif\n.set K, 5\ns_nop K"),
        [NOP + 3, NOP + 1, NOP + 5]
    );
    assert_eq!(words("#define GLUE(a, b) a##b\n#define S(n) GLUE(s, n)\ns_mov_b32 S(K), 0"), [0xbe83_0080]);
}

#[test]
fn errors_are_marked_where_they_are_written() {
    let text = "#define N 300\n#define F(a) a\n  v_mov_b32 v[N], 0\n  v_addd_f32 F(v0), v1, v1\nF(1, 2)\n#error too many\n#warning few";
    let diagnostics = analyze(text, &capital_s("gfx900"), &MemoryFiles::default()).diagnostics();
    let line = |number: u32| text.lines().nth(number as usize).unwrap();
    let found = diagnostics.iter().map(|one| (one.code.name, one.location.span.text(line(one.location.line))));
    let expected = [
        ("invalid-register", "v[N]"),
        ("unknown-instruction", "v_addd_f32"),
        ("macro-arguments", "F(1, 2)"),
        ("user-error", "#error too many"),
        ("user-warning", "#warning few"),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
    assert!(diagnostics[0].message.ends_with("(in `v_mov_b32 v[300], 0`)"), "{}", diagnostics[0].message);
}

#[test]
fn a_missing_header_makes_things_unknown() {
    let text = "#include \"board.h\" ; => missing-header board.h\n#if WIDE\n#define R v[0:1]\nv_new_thing\n#error no\n#else\n#define R v0\n#endif\n\
                v_mov_b32 R, LIMIT\nPROLOGUE(1)\nv_mov_b32 v0 ; => operand-count";
    check_with(text, &capital_s("gfx900"), &MemoryFiles::default());
}

#[test]
fn the_target_is_inferred_through_conditions() {
    let options = BuildOptions { path: Some("main.S".into()), ..BuildOptions::default() };
    let analysis = check_with("#ifndef __gfx1030__\n#error wrong\n#endif\ns_endpgm", &options, &MemoryFiles::default());
    assert_eq!(analysis.target().processor().name(), "gfx1030");
}

#[test]
fn a_header_that_includes_itself_stops_at_a_limit() {
    let header = files(&[("/kernels/a.h", "#include \"a.h\"\n#include \"a.h\"")]);
    let diagnostics = analyze("#include \"a.h\"\ns_nop 0", &capital_s("gfx900"), &header).diagnostics();
    assert!(
        !diagnostics.is_empty() && diagnostics.iter().all(|one| one.code.name == "limit-exceeded"),
        "{diagnostics:?}"
    );
}

#[test]
fn a_define_has_a_hover_a_definition_and_references() {
    let text = "#include \"sub/a.h\"\n#define NEXT REG(1)\nv_mov_b32 REG(0), NEXT\n#if 0\nREG\n#endif";
    let analysis = with_header(text, "\n#define REG(n) v[4 + n]");
    let (view, point) = (View::new(&analysis, FileId::MAIN), Point { line: 2, column: 11 });
    let page =
        "#define REG(n) v[4 + n]\n\nDefined on line 2 of a.h.\n\nThis line expands to:\n\nv_mov_b32 v[4 + 0], v[4 + 1]";
    assert_eq!(view.hover(point).unwrap().page.plain_text(), page);
    let definition = view.definition(point).unwrap();
    assert_eq!((definition.file == FileId::MAIN, definition.line, definition.span.range()), (false, 1, 8..11));
    assert_eq!(view.definition(Point { line: 1, column: 14 }), Some(definition));
    let lines = view.references(point).into_iter().map(|found| (found.location.line, found.is_definition));
    assert_eq!(lines.collect::<Vec<_>>(), [(1, false), (2, false), (4, false), (1, true)]);
    assert_eq!(view.links()[0].location.span.text(text), "sub/a.h");
    let dimmed = view.colours(0..6).into_iter().filter(|(_, colour)| *colour == Colour::Inactive);
    assert_eq!(dimmed.map(|(place, _)| place.line).collect::<Vec<_>>(), [4]);
}

#[test]
fn a_define_is_offered_and_coloured() {
    let text = "#define STRIDE 4\ns_nop STRIDE";
    let analysis = with_header(text, "");
    let view = View::new(&analysis, FileId::MAIN);
    assert_eq!(view.complete(Point { line: 1, column: 10 }).unwrap().candidates[0].label, "STRIDE");
    assert!(view.colours(1..2).iter().map(|(_, colour)| *colour).eq([Colour::Mnemonic, Colour::Macro]));
}

#[test]
fn a_missing_system_header_hides_no_wrong_instruction() {
    let text = "#include <linux/linkage.h> ; => missing-header\nENTRY(start)\nv_mov_b32 v0, LIMIT\n\
                v_mvo_b32 v0, v1 ; => unknown-instruction\nv_mov_b32 v[0:1], size ; => register-count\nEND(start)";
    check_with(text, &capital_s("gfx900"), &MemoryFiles::default());
}

#[test]
fn has_include_looks_for_the_header() {
    let words =
        |condition: &str| text_words(&with_header(&format!("#if {condition}\ns_nop 1\n#else\ns_nop 2\n#endif"), ""));
    assert_eq!(words(r#"defined(__has_include) && __has_include("sub/a.h")"#), [NOP | 1]);
    assert_eq!(words(r#"__has_include("x") || (-1 > 0u) == 0"#), [NOP | 2]);
    // The compiler may have it in a folder of its own.
    assert!(!words("__has_include(<stdint.h>)").iter().any(|word| word & NOP == NOP));
}
