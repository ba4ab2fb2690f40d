//! The choice of target.

use amdgcn_analysis::Analysis;
use amdgcn_assembler::{BuildOptions, TargetSetting, TargetSource};

use crate::{check, check_with, files, on, setting, text_words};

#[track_caller]
fn unnamed(text: &str) -> Analysis {
    check_with(text, &BuildOptions { skip_lints: true, ..BuildOptions::default() }, &files(&[]))
}

fn choice(analysis: &Analysis) -> (&'static str, TargetSource) {
    (analysis.target().processor().name(), analysis.target_choice().source)
}

#[test]
fn sources_apply_in_order() {
    let run_line = "// RUN: llvm-mc -triple=amdgcn -mcpu=tonga %s\ns_nop 0";
    let mut options = BuildOptions::default();
    let choose = |text: &str, options: &BuildOptions| choice(&amdgcn_analysis::analyze(text, options, &files(&[])));
    assert_eq!(choose(run_line, &options), ("gfx802", TargetSource::RunLine));
    options.editor = setting("gfx900");
    assert_eq!(choose(run_line, &options), ("gfx900", TargetSource::Editor));
    options.configuration = setting("gfx906");
    assert_eq!(choose(run_line, &options), ("gfx906", TargetSource::Configuration));
    let declared = format!("{run_line}\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx908\"");
    assert_eq!(choose(&declared, &options), ("gfx908", TargetSource::File));
    let commented = format!("{declared}\n; amdgcn-ls: target=gfx90a");
    assert_eq!(choose(&commented, &options), ("gfx90a", TargetSource::Comment));
    options.command_line = setting("gfx942");
    assert_eq!(choose(&commented, &options), ("gfx942", TargetSource::CommandLine));
}

#[test]
fn a_declaration_counts_wherever_it_stands_if_it_is_reached() {
    let files = files(&[("/k/target.inc", ".macro name gpu\n.amdgcn_target \"amdgcn-amd-amdhsa--\\gpu\"\n.endm")]);
    let options = BuildOptions { path: Some("/k/a.s".into()), ..BuildOptions::default() };
    let text = "v_mac_f32 v2, v0, v1 ; => error gfx1030\n.include \"target.inc\"\n.if 0\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n.endif\nname gfx1030";
    let analysis = check_with(text, &options, &files);
    assert_eq!(analysis.target_choice().reason, "from `.amdgcn_target` on line 6");
}

#[test]
fn features_merge_and_only_a_conflict_is_reported() {
    let features = |list: &str| TargetSetting { features: Some(list.into()), ..TargetSetting::default() };
    let text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1010:xnack-\"";
    let analysis = check_with(
        text,
        &BuildOptions { editor: features("+wavefrontsize64"), ..BuildOptions::default() },
        &files(&[]),
    );
    assert_eq!((analysis.target().wave_size(), analysis.target_choice().xnack), (64, Some(false)));
    check_with(
        &format!("{text} ; => target-conflict xnack+"),
        &BuildOptions { command_line: features("+xnack"), ..BuildOptions::default() },
        &files(&[]),
    );
    check(&format!("{text} ; => target-conflict gfx1010 gfx900"));
}

#[test]
fn an_unknown_processor_gets_the_nearest() {
    unnamed(".amdgcn_target \"amdgcn-amd-amdhsa--gfx90aa\" ; => unknown-target gfx90a\ns_nop 0");
    assert!(setting("gfx1O30").validate().unwrap_err().contains("gfx1030"));
}

#[test]
fn old_target_ids_get_one_warning() {
    assert_eq!(choice(&unnamed(".amdgcn_target \"amdgcn-amd-amdhsa--gfx940\" ; => obsolete gfx942")).0, "gfx942");
    let analysis = unnamed(".amdgcn_target \"amdgcn-amd-amdhsa--gfx906+sram-ecc\" ; => obsolete sram-ecc");
    assert_eq!((choice(&analysis).0, analysis.target_choice().sramecc), ("gfx906", Some(true)));
}

#[test]
fn inference_reports_only_what_is_wrong_on_all_of_the_best() {
    let analysis = unnamed("v_cmp_eq_u32 vcc, 0, v0\nv_add_nc_u32 v1, v1, v0\nv_mov_b32 v[0:1], v1 ; => error");
    assert!(analysis.target().generation() >= 10 && analysis.target().wave_size() == 64);
    // Each line is right on some processor, and no processor takes both.
    unnamed("v_add_nc_u32 v1, v1, v0\nv_accvgpr_write_b32 a0, 0");
    assert_eq!(
        unnamed("global_load_dword v0, v[0:1], off sc1\nv_permlane16_swap_b32 v0, v1").target().processor().name(),
        "gfx950"
    );
}

#[test]
fn inference_follows_the_files_own_tests_and_its_path() {
    let text = ".if .amdgcn.gfx_generation_number != 8\n.error \"gfx8 only\"\n.end\n.endif\nv_mov_b32 v[0:1], 0 ; => error v[0:1]";
    assert_eq!(unnamed(text).target().generation(), 8);
    let options = BuildOptions { path: Some("/kernels/gemm_gfx1100.s".into()), ..BuildOptions::default() };
    assert_eq!(choice(&check_with("s_endpgm", &options, &files(&[]))), ("gfx1100", TargetSource::Inferred));
}

#[test]
fn inference_finds_the_family_or_the_one_processor_that_a_file_asks_for() {
    let only_if = |test: &str, otherwise: &str| {
        let text = format!(".if {test}\n.macro pause\ns_nop 0\n.endm\n.else\n{otherwise}\n.endif\npause");
        unnamed(&text).target().processor().version()
    };
    assert_eq!(only_if(".amdgcn.gfx_generation_number == 7", "").0, 7);
    assert_eq!(only_if(".amdgcn.gfx_generation_stepping == 12", ".error"), (9, 0, 12));
}

#[test]
fn wave_size_and_true16_are_inferred_unless_given() {
    let text = "v_cmp_eq_u32 vcc, 0, v0\nv_add_f16 v0.l, v1.h, v2.l";
    let analysis = check_with(text, &on("gfx1100"), &files(&[]));
    assert!(analysis.target().wave_size() == 64 && analysis.target().uses_true16());
    let mixed = "v_cmp_eq_u32 vcc, 0, v0\nv_cmp_eq_u32 vcc, 0, v1\nv_cmp_eq_u32 vcc_lo, 0, v2 ; => wave-size suggests";
    check_with(mixed, &on("gfx1100"), &files(&[]));
    let mut options = on("gfx1100");
    options.command_line.features = Some("+wavefrontsize32".into());
    check_with("v_cmp_eq_u32 vcc, 0, v0 ; => error wave32", &options, &files(&[]));
}

#[test]
fn the_os_decides_which_symbols_are_predefined() {
    let text = ".ifdef .amdgcn.gfx_generation_number\n.long 1\n.endif\n.ifdef .option.machine_version_major\n.long .kernel.vgpr_count + 2\n.endif";
    assert_eq!(crate::words(text), [1]);
    let mut options = on("gfx900");
    options.command_line.triple = Some("amdgcn-amd-amdpal".into());
    assert_eq!(text_words(&check_with(text, &options, &files(&[]))), [2]);
    assert_eq!(crate::words(".if .option.machine_version_major == 9\n.long 3\n.endif"), [3]);
}

#[test]
fn the_isa_directive_is_obsolete_only_where_compilers_no_longer_write_it() {
    assert_eq!(choice(&unnamed(".amd_amdgpu_isa \"amdgcn----gfx803\"")).0, "gfx803");
    let mesa = ".amd_amdgpu_isa \"amdgcn-mesa-mesa3d--gfx900\"";
    unnamed(&format!("{mesa} ; => obsolete"));
    let mut options = on("gfx900");
    options.command_line.triple = Some("amdgcn-mesa-mesa3d".into());
    check_with(mesa, &options, &files(&[]));
}
