use super::*;
use crate::harness::for_target;

fn hover(editor: &mut Editor, name: &str, marked: &str) -> String {
    ask(editor, "hover", name, marked)["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

/// Runs of white space count as one space.
#[track_caller]
fn assert_says(editor: &mut Editor, name: &str, marked: &str, phrases: &[&str]) {
    let text = hover(editor, name, marked);
    println!("--- {marked}\n{text}");
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let missing: Vec<_> = phrases.iter().filter(|phrase| !words.contains(**phrase)).collect();
    assert!(missing.is_empty(), "the hover at `{marked}` lacks {missing:?}");
}

#[test]
fn an_instruction_shows_its_encoding() {
    let project = project();
    let editor = &mut editor(&project);
    let phrases = [
        "v_add_f32_e32 v44, v41, v40",
        "gfx900, wave64 · VOP2 · 4 bytes",
        "[0x29,0x51,0x58,0x02]",
        "0x02585129",
        "24:17",
    ];
    assert_says(editor, MAIN, "¦v_add_f32", &phrases);
    assert_says(editor, MAIN, "¦s_cbranch_scc1", &["s_cbranch_scc1 again", "words 0xbf85fffe"]);
    assert_says(editor, MAIN, "v_mov_¦b32 v[tile+1]", &["not assembled in this build", "v45"]);
    assert_says(editor, INCLUDE, "¦v_mul_f32", &["v_mul_f32_e32 v41, 2.0, v41"]);
    let range = &ask(editor, "hover", MAIN, "*/ v_m¦ov_b32")["range"];
    assert_eq!(marked(editor.text(MAIN), range), "/* é😀 */ «v_mov_b32» v[tile], 0x3fc00000");
}

#[test]
fn an_operand_shows_its_field() {
    let project = project();
    let editor = &mut editor(&project);
    assert_says(editor, MAIN, "¦v41, v40", &["8:0", "0x129"]);
    assert_says(editor, MAIN, "¦offset:256", &["12:0", "0x100"]);
    assert_says(editor, MAIN, "¦0x3fc00000", &["1069547520", "iteral"]);
    assert_says(editor, MAIN, "tile, ¦44", &["hex 0x2c"]);
}

#[test]
fn a_line_with_an_error_still_has_descriptions() {
    let project = project();
    let editor = &mut editor(&project);
    editor.replace(MAIN, "v2, v0, s[2:3] offset:256", "v2, glc");
    assert_says(editor, MAIN, "¦global_load_dword v2", &["vmcnt"]);
    assert_ne!(hover(editor, MAIN, "¦glc"), "");
}

#[test]
fn a_symbol_shows_its_value_at_the_line() {
    let project = project();
    let editor = &mut editor(&project);
    let phrases = ["tile = 40 (0x28)", "line 4", r"first register of the *tile*", "`v[tile+1]` is `v41`"];
    assert_says(editor, MAIN, "dword v[¦tile+1]", &phrases);
    assert_says(editor, MAIN, "v_add_f32 v[¦tile]", &["tile = 44"]);
    assert_says(editor, MAIN, "¦LANES", &["LANES = 64", "line 4 of `tiles.inc`"]);
    assert_says(editor, MAIN, "¦.amdgcn.next_free_vgpr", &["= 45", "highest VGPR"]);
    assert_says(editor, MAIN, "scc1 ¦again", &["At 0x34 in `.text`"]);
    assert_says(editor, INCLUDE, "first+¦index", &["index = 0", "Later runs"]);
}

#[test]
fn a_call_shows_its_expansion() {
    let project = project();
    let editor = &mut editor(&project);
    let phrases = [".macro scale register:req, factor=0.5", "in place", "v_mul_f32_e32 v41, 2.0, v41 ; 0x0a5252f4"];
    assert_says(editor, MAIN, "¦scale", &phrases);
    assert_says(editor, MAIN, "¦clear", &["2 instructions, 8 bytes", "v42, 0", "v43, 0"]);
    assert_says(editor, INCLUDE, "¦.rept", &["this many times", "v43, 0"]);
    assert_says(editor, INCLUDE, r"¦\count", &["parameter", ".macro clear first, count"]);
}

#[test]
fn words_and_bytes_are_decoded() {
    let project = project();
    let editor = &mut editor(&project);
    let decoded = "v_mul_lo_u32 v0, v0, v40";
    assert_says(editor, MAIN, "¦0x00025100", &[decoded, "VOP3"]);
    assert_says(editor, MAIN, "¦.long", &["32-bit word", decoded]);
    editor.replace(MAIN, ", 0x00025100", "\n  .long 0x00025100, 0xbf800003");
    assert_says(editor, MAIN, "¦0x00025100", &[decoded]);
    assert_says(editor, MAIN, "¦0xbf800003", &["s_nop 3"]);
    editor
        .open_text("bytes.txt", "# RUN: llvm-mc -mcpu=tonga -disassemble\n0x01,0x03,0x00,0x7e, 0x00,0x00,0x81,0xbf\n");
    assert_says(editor, "bytes.txt", "¦0x03", &["v_mov_b32_e32 v0, v1", "gfx802"]);
    assert_says(editor, "bytes.txt", "¦0x81", &["s_endpgm"]);
}

#[test]
fn a_check_comment_is_encoded_for_its_run_line() {
    let project = project();
    let editor = &mut editor(&project);
    let test = "; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 < %s | FileCheck -check-prefixes=ALL,GFX11 %s\n\
                ; RUN: llc -mtriple=amdgcn -mcpu=tonga < %s \\\n; RUN:   | FileCheck --check-prefixes=ALL,TONGA %s\n\
                define void @f() {\n; TONGA-NEXT: s_endpgm{{$}}\n; ALL: s_mov_b32 s0, 1\n\
                ; GFX11-DAG: v_mov_b32_e32 {{v[0-9]+}}, 0\n; TONGA: [0x00,0x00,0x81,0xbf]\n; NOTE: s_nop 0\n  ret void\n}\n";
    editor.open_text("f.ll", test);
    assert_says(editor, "f.ll", "¦s_endpgm", &["gfx802 (tonga)", "0xbf810000"]);
    assert_says(editor, "f.ll", "¦s_mov_b32", &["gfx1100 0xbe800081", "gfx802 (tonga) 0xbe800081"]);
    assert_says(editor, "f.ll", "¦v_mov_b32", &["gfx1100", "FileCheck patterns"]);
    assert_says(editor, "f.ll", "¦0x81", &["s_endpgm"]);
    assert_eq!([hover(editor, "f.ll", "¦s_nop"), hover(editor, "f.ll", "¦ret")], ["", ""]);
    assert!(editor.diagnostics("f.ll").is_empty());
}

#[test]
fn directives_and_fields_are_described() {
    let project = project();
    let editor = &mut editor(&project);
    assert_says(editor, MAIN, "¦.p2align", &["2 to this power"]);
    assert_says(editor, MAIN, "¦.amdhsa_kernel", &["64-byte descriptor"]);
    assert_says(editor, MAIN, "¦.end_amdhsa_kernel", &["Closes"]);
    assert_says(editor, MAIN, "¦.amdhsa_next_free_sgpr", &["SGPR"]);
    editor.open_text("far.s", &for_target("gfx900", "s_add_u32 s0, s0, far@rel32@lo+4"));
    assert_says(editor, "far.s", "¦rel32", &["distance"]);
    assert_says(editor, "far.s", "¦s_add_u32", &["linker"]);
}

#[test]
fn a_wait_lists_its_operations() {
    let project = project();
    let retired = "Retires 1 operation: ```amdgcn global_load_dword v41, v0, s[2:3] ; line 14, vmcnt";
    let left = "Leaves 1 operation in flight: ```amdgcn global_load_dword v2,";
    assert_says(&mut editor(&project), MAIN, "¦s_waitcnt vmcnt(1)", &[retired, left]);
}

#[test]
fn a_kernel_s_label_shows_its_resources() {
    let project = project();
    assert_says(&mut editor(&project), MAIN, "¦gemm:", &["45 VGPRs", "5 of 10 waves per SIMD", "peak on line"]);
}

#[test]
fn an_image_instruction_says_what_its_registers_hold() {
    let project = project();
    let editor = &mut editor(&project);
    editor.open_text(
        "a.s",
        &for_target("gfx1030", "image_sample v[0:2], v[4:5], s[0:7], s[8:11] dmask:0xb dim:2D tfe d16"),
    );
    let data = "`v0.lo` is R, `v0.hi` G, `v1.lo` A, `v2` the status";
    assert_says(editor, "a.s", "¦image_sample", &[&format!("{data}; `v4` is x, `v5` y.")]);
    assert_says(editor, "a.s", "¦v[0:2]", &[data]);
    editor.replace("a.s", "v[0:2]", "v[0:7]");
    let help = ask(editor, "signatureHelp", "a.s", "v[0:¦7]");
    let parameters = &help["signatures"][number(&help["activeSignature"])]["parameters"];
    let said = [0, 1].map(|index| parameters[index]["documentation"].as_str().unwrap().split('.').next().unwrap());
    assert_eq!(said, ["Here the data takes 3 registers: R|G, A, status", "Here the address takes 2 registers: x, y"]);
}

#[test]
fn a_comment_keeps_its_lines_and_needs_no_escapes() {
    let project = project();
    let editor = &mut editor(&project);
    editor.open_text("a.s", "; Rows (of A):\n;   0-3: a_lo*2\n; ------\n;   4-7: <b>\nrows = 8\ns_nop rows");
    let text = hover(editor, "a.s", "s_nop ¦rows");
    assert!(text.contains("```text\nRows (of A):\n  0-3: a_lo*2\n  4-7: <b>\n```") && !text.contains('\\'), "{text}");
}

#[test]
fn a_client_without_markdown_gets_plain_text() {
    let project = project();
    let editor = &mut Editor::start(&project);
    editor.open(MAIN);
    let contents = &ask(editor, "hover", MAIN, "dword v[¦tile+1]")["contents"];
    let text = contents["value"].as_str().unwrap();
    assert_eq!(contents["kind"], "plaintext");
    assert!(text.contains("of the *tile*") && !text.contains(['`', '\\']), "{text}");
}

#[test]
fn the_first_lines_answer_the_reader_s_question() {
    let project = project();
    let editor = &mut Editor::start(&project);
    let sample = "image_sample v[0:3], v[4:5], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D";
    for (processor, line, phrases) in [
        ("gfx1030", sample, &["Blends", "Wait on: vmcnt", "[0x08,0x0f", "v[4:5] The coordinates", "4 components"][..]),
        ("gfx1201", "global_load_b128 v[0:3], v4, s[0:1] offset:16", &["loadcnt", "s[0:1] The 64-bit base"]),
        ("gfx90a", "v_mfma_f32_16x16x4f32 a[0:3], v2, v3, a[0:3]", &["Cycles: 32", "v3 The matrix B"]),
    ] {
        editor.open_text("a.s", &for_target(processor, line));
        let text = hover(editor, "a.s", &format!("¦{line}"));
        let lines: Vec<_> = text.lines().filter(|line| !line.is_empty()).collect();
        let first = lines[..10].join(" ").split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(phrases.iter().all(|phrase| first.contains(phrase)) && !text.contains("not set"), "{text}");
        assert_eq!(lines.iter().filter(|line| line.starts_with("Not set: ")).count(), 1, "{text}");
    }
}
