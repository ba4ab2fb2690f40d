//! What disassemblers, debuggers and compiler drivers print.

use amdgcn_analysis::{Analysis, analyze};
use amdgcn_assembler::{BuildOptions, Dialect, FileId, MemoryFiles, TargetSetting};
use amdgcn_ide::{HintKinds, Point, View};

fn analysed(target: &str, text: &str) -> Analysis {
    let command_line = TargetSetting { target: Some(target.into()), ..TargetSetting::default() };
    let options = BuildOptions { command_line, ..BuildOptions::default() };
    let analysis = analyze(text, &options, &MemoryFiles::default());
    let saved_on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(found(&analyze(&saved_on_windows, &options, &MemoryFiles::default())), found(&analysis));
    analysis
}

/// Each diagnostic's line, counted from 0, and its code.
fn found(analysis: &Analysis) -> Vec<(u32, &'static str)> {
    analysis.diagnostics().iter().map(|found| (found.location.line, found.code.name)).collect()
}

fn point_of(text: &str, part: &str) -> Point {
    let found = (0..).zip(text.lines()).find_map(|(line, text)| Some((line, text.find(part)? as u32)));
    found.map(|(line, column)| Point { line, column }).unwrap()
}

fn hover(analysis: &Analysis, text: &str, part: &str) -> String {
    let hover = View::new(analysis, FileId::MAIN).hover(point_of(text, part));
    hover.map(|hover| format!("{hover:?}")).unwrap_or_default()
}

const DEBUGGER: &str = "\
Thread 5 \"scale\" received signal SIGSEGV, Segmentation fault.
Dump of assembler code for function scale<float>(float*, int):
   0x00007ffd00001000 <+0>:\ts_load_dword s2, s[0:1], 0x0
   0x00007ffd00001008 <+8>:\t<illegal instruction>

12\t    out[i] *= 2;
   0x00007ffd00001010 <scale<float>::run(float*, int)+16>:\ts_load_dword s3, s[0:1], 0x4
=> 0x00007ffd00001018 <+24>:\t03 00 04 be\ts_mov_b32 s4, s3
   0x00007ffd0000101c <+28>:\ts_cbranch_scc0 65528  # 0x7ffd00001000 <scale<float>(float*, int)>
   0x00007ffd00001020 <+32>:\ts_endpgm
End of assembler dump.
";

#[test]
fn a_debuggers_dump_is_checked_in_its_own_columns() {
    let analysis = analysed("gfx90a", DEBUGGER);
    assert_eq!((analysis.dialect(), found(&analysis)), (Dialect::Listing, vec![(7, "missing-wait")]));
    let location = analysis.diagnostics()[0].location;
    assert_eq!(location.span.text(DEBUGGER.lines().nth(7).unwrap()), "s3");
    assert!(hover(&analysis, DEBUGGER, "s_mov_b32").contains("SOP1"));
    let offsets = analysis.items().iter().filter(|item| item.instruction().is_some()).map(|item| item.place.offset);
    assert_eq!(Vec::from_iter(offsets), [0, 16, 24, 28, 32]);
}

#[test]
fn a_numeric_branch_leads_to_its_line_where_the_distance_is_known() {
    let target = |text: &str| {
        let analysis = analysed("gfx90a", text);
        let (view, branch) = (View::new(&analysis, FileId::MAIN), point_of(text, "s_cbranch"));
        let hints = view.hints(0..100, HintKinds { decoded_words: true, ..HintKinds::default() });
        (view.definition(branch).map(|found| found.line), Vec::from_iter(hints.into_iter().map(|hint| hint.label)))
    };
    assert_eq!(target(DEBUGGER), (Some(2), vec!["↑ line 3".to_owned()]));
    assert_eq!(target("s_cbranch_scc0 2\ns_mov_b32 s0, 1000\ns_endpgm"), (Some(2), vec!["↓ line 3".to_owned()]));
    assert_eq!(target("s_cbranch_scc0 1\ns_mov_b32 s0, 1000\ns_endpgm"), (None, vec![]));
    assert_eq!(target("s_cbranch_scc0 1\nv_unknown v0\ns_endpgm"), (None, vec![]));
}

#[test]
fn a_dump_in_a_comment_leaves_the_source_as_it_is() {
    let analysis =
        analysed("gfx90a", &format!("/*\n{DEBUGGER}helper(x):\n*/\nv_mov_b32 v[0:1], 0").replace("float*,", "float,"));
    assert_eq!((analysis.dialect(), found(&analysis)), (Dialect::Llvm, vec![(14, "register-count")]));
}

#[test]
fn acos_repeats_count_as_instructions() {
    let text = "Compute Shader\ndisasm:\nBB0:\n\tv_mov_b32_e32 v1, 0   ; 7e020280\n\ts_nop 0   ; bf800000\n\
                \t(then repeated 2 times)\n\t(invalid instruction)   ; ffffffff\n\ts_cbranch_scc0 BB0   ; bf84fffa\n\ts_endpgm   ; bf810000\n";
    let analysis = analysed("", text);
    assert_eq!(found(&analysis), []);
    let words = [0x7e020280, 0xbf800000, 0xbf800000, 0xbf800000, u32::MAX, 0xbf84fffa, 0xbf810000];
    assert_eq!(analysis.section_bytes(0), words.map(u32::to_le_bytes).concat());
}

#[test]
fn rgas_sp3_is_read_by_its_words() {
    let text = "; -------- Disassembly --------------------\nshader main\n  asic(GFX11)\n  type(CS)\n  wave_size(64)\n\n\
                \x20 s_version     { version: UC_VERSION_GFX11, w64: 1 }   // 000000000000: B0802006\n\
                \x20 s_load_b32    s4, s[0:1], null    // 000000000004: F4000100 F8000000\n\
                label_000C:\n\
                \x20        s_delay_alu  instid0(INSTID_VALU_DEP_1) // 00000000000C: BF870001\n\
                \x20 v_mov_b32     v1, s4              // 000000000010: 7E020204\n\
                \x20 s_cbranch_scc1  label_000C        // 000000000014: BFA2FFFD\n\
                \x20 s_endpgm                          // 000000000018: BFB00000\nend\n";
    let analysis = analysed("", text);
    assert_eq!((analysis.target().generation(), analysis.target().wave_size()), (11, 64));
    assert_eq!(found(&analysis), [(10, "missing-wait")]);
    assert!(hover(&analysis, text, "s_delay_alu").contains("s_delay_alu"));
}

#[test]
fn what_only_the_assembler_refuses_is_no_error_in_a_listing() {
    let listing = |code: &str| format!("Disassembly of section .text:\n\t{code} // 000000001000: CC280004 1800CD9E\n");
    assert_eq!(found(&analysed("gfx1250", &listing("v_pk_mul_f32 v[4:5], v[158:159], s[102:103]"))), []);
    assert_eq!(found(&analysed("gfx1250", &listing("v_mov_b32 v[0:1], 0"))), [(1, "register-count")]);
    let source = ".text\nv_pk_mul_f32 v[4:5], v[158:159], s[102:103] // 000000001000: CC280004 1800CD9E";
    assert_eq!(found(&analysed("gfx1250", source)), [(1, "modifier-conflict")]);
}

#[test]
fn demangled_names_are_labels() {
    let text = "ns::weigh(float):   ; @ns::weigh(float)\n  s_setpc_b64 s[30:31]\nvoid gemm<4>(float const*, int):\n\
                \x20 s_getpc_b64 s[0:1]\n  s_add_u32 s0, s0, ns::weigh(float)@rel32@lo+4\n\
                \x20 s_addc_u32 s1, s1, std::pair<int, int> elsewhere(int, int)@rel32@hi+12\n  v_mov_b32 v[0:1], 0\n\
                \x20 .set void gemm<4>(float const*, int) [clone .num_vgpr], 2\n";
    let analysis = analysed("gfx942", text);
    assert_eq!(found(&analysis), [(6, "register-count")]);
    let definition = View::new(&analysis, FileId::MAIN).definition(point_of(text, "weigh(float)@")).unwrap();
    assert_eq!(definition.span.text(text), "ns::weigh(float)");
}

#[test]
fn one_part_of_a_bundle_is_checked_and_the_hosts_is_left_alone() {
    let part = |id: &str, code: &str| {
        format!("\n# __CLANG_OFFLOAD_BUNDLE____START__ {id}\n{code}\n# __CLANG_OFFLOAD_BUNDLE____END__ {id}\n")
    };
    let gpu = |name: &str, code: &str| {
        part(
            &format!("hip-amdgcn-amd-amdhsa--{name}"),
            &format!(".amdgcn_target \"amdgcn-amd-amdhsa--{name}\"\nk: {code}"),
        )
    };
    let text = gpu("gfx1100", "s_delay_alu 0")
        + &gpu("gfx942", "v_mov_b32 v[0:1], 0")
        + &part("host-x86_64-pc-linux-gnu-", "k: movq %rdi, %rax");
    let first = analysed("", &text);
    assert_eq!((first.target().processor().name(), found(&first)), ("gfx1100", vec![(1, "bundle-part")]));
    assert!(hover(&first, &text, "v_mov_b32").contains("v_mov_b32") && hover(&first, &text, "movq").is_empty());
    assert_eq!(found(&analysed("gfx942", &text)), [(6, "bundle-part"), (8, "register-count")]);
}

#[test]
fn a_label_with_a_comment_is_defined() {
    for label in ["top:", "top: // 0000000000000104", "  top: ; the loop", ".LBB0_1: // %loop"] {
        let name = label.trim().split(':').next().unwrap();
        let text = format!(
            "s_nop 0 // 000000000100: BF800000\n{label}\ns_cbranch_scc1 {name} // 000000000104: BF85FFFF\n\
             s_endpgm // 000000000108: BF810000"
        );
        assert_eq!(found(&analysed("gfx900", &text)), [], "{text}");
    }
}
