//! Columns that survive substitution and errors.

use amdgcn_analysis::{Analysis, analyze};
use amdgcn_assembler::{FileId, Location, MemoryFiles};
use amdgcn_ide::{Point, View};

use crate::on;

fn analyse(text: &str) -> Analysis {
    analyze(text, &on("gfx900"), &MemoryFiles::default())
}

fn written(analysis: &Analysis, location: Location) -> &str {
    location.span.text(analysis.file(location.file).document.line(location.line))
}

#[test]
fn an_error_in_a_body_is_marked_on_its_operand() {
    let analysis = analyse(".macro m a, b\nl\\@: v_add_f32 v[\\a], v1, v[\\b+1] ; why\n.endm\nm 0, 255");
    assert_eq!(written(&analysis, analysis.diagnostics()[0].related[0].location), r"v[\b+1]");
    let analysis = analyse(".irp r, 1, 256\nv_mov_b32 v\\r, 0\n.endr");
    assert_eq!(written(&analysis, analysis.diagnostics()[0].location), r"v\r");
}

#[test]
fn each_label_of_a_line_has_its_own_columns() {
    let analysis = analyse("a: a: b: s_nop 0");
    assert_eq!(analysis.diagnostics()[0].location.span.range(), 3..4);
}

#[test]
fn signature_help_marks_the_parameter_that_is_bound() {
    let active = |mode: &str, call: &str| {
        let analysis = analyse(&format!(".macro m a, b, c\n.endm\n{mode}\n{call}"));
        let help = View::new(&analysis, FileId::MAIN).signature_help(Point { line: 3, column: call.len() as u32 });
        help.unwrap().active_parameter
    };
    assert_eq!(active("", "m [1, 2], 3"), Some(2));
    assert_eq!(active("", "m <1, 2>, 3"), Some(2));
    assert_eq!(active(".altmacro", "m <1, 2>, 3"), Some(1));
}

#[test]
fn a_line_with_an_error_keeps_its_register_highlights() {
    let analysis = analyse("base = 2\nv_mov_b32 v3, 0\nv_add_f32 v0, v[base:base+1],\ns_endpgm");
    for point in [Point { line: 1, column: 11 }, Point { line: 2, column: 14 }] {
        let marks = View::new(&analysis, FileId::MAIN).highlights(point);
        assert_eq!(
            Vec::from_iter(marks.iter().map(|mark| written(&analysis, mark.location))),
            ["v3", "v[base:base+1]"]
        );
    }
}
