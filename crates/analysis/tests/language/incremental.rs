//! After any edits, an analyzer that has seen the earlier versions gives what a new one gives.

use amdgcn_analysis::{Analysis, Analyzer, analyze};
use amdgcn_assembler::{BuildOptions, Cancellation, Document, FileId};
use amdgcn_ide::View;

use crate::{files, on};

const LINES: &[&str] = &[
    "",
    "s_nop 0",
    "s_endpgm",
    "s_waitcnt vmcnt(0)",
    "v_mov_b32 v[x], y",
    "s_mov_b32 s0, x",
    "s_mov_b32 s[y], . - top",
    "v_add_f32 v1, v[x+1], v2",
    "global_load_dword v2, v[0:1], off",
    "v_cmp_eq_u32 vcc, 0, v0",
    "v_add_nc_u32 v1, v1, v0",
    "v_mac_f32 v2, v0, v1",
    "v_mov_b32 v[0:1], 0",
    "x = 1",
    "x = x + 100",
    "y = x * 2",
    ".set y, z",
    "z = 70",
    "top:",
    "1: s_branch 1f",
    "s_cbranch_scc0 top",
    "s_branch 1b",
    ".if x > 1",
    ".ifdef y",
    ".else",
    ".endif",
    ".endif",
    ".macro m a=1",
    ".macro s_nop a",
    "v_mov_b32 v[\\a], \\@",
    ".endm",
    ".endm",
    "m",
    "m x",
    "m %y",
    ".purgem m",
    ".altmacro",
    ".rept 3",
    ".irp a, 1, 2",
    ".endr",
    ".endr",
    "/* open",
    "close */",
    "*/",
    ".long 0xbf8c0f70",
    ".long top - .",
    ".p2align 4",
    ".data",
    ".text",
    ".include \"a.inc\"",
    ".long .amdgcn.next_free_vgpr",
    ".if .amdgcn.gfx_generation_number > 9",
    ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"",
    "; amdgcn-ls: target=gfx90a",
    ".amdhsa_kernel top\n.amdhsa_next_free_vgpr x\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel",
];

fn summary(analysis: &Analysis) -> String {
    let items: Vec<_> =
        analysis.items().iter().map(|item| (item.place, item.origin.line, analysis.item_bytes(item))).collect();
    let colours = View::new(analysis, FileId::MAIN).colours(0..u32::MAX);
    format!(
        "{:?}\n{:#?}\n{items:?}\n{colours:?}\n{:?}",
        analysis.target_choice(),
        analysis.diagnostics(),
        analysis.section_bytes(0)
    )
}

fn holds_for(seed: u64, options: &BuildOptions) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut analyzer = Analyzer::default();
    // Blank lines put the edits on both sides of a chunk's end.
    let mut plain = vec![String::new(); 250];
    let mut document = Document::new(&plain.join("\n"));
    for edit in 0..60 {
        let start = random.usize(245..=plain.len());
        let end = random.usize(start..=plain.len().min(start + 2));
        let picks: Vec<&str> = (0..random.usize(1..4)).map(|_| LINES[random.usize(..LINES.len())]).collect();
        let mut lines: Vec<String> = picks.join("\n").split('\n').map(String::from).collect();
        if random.u8(..8) == 0 {
            let length = random.usize(..=lines[0].len());
            lines[0].truncate(length);
        }
        document.replace_lines(start as u32..end as u32, &lines);
        plain.splice(start..end, lines);
        let files = files(&[("/kernels/a.inc", LINES[13 + edit / 10])]);
        let incremental = analyzer.analyze(&document, options, &files, &Cancellation::default()).unwrap();
        let text = plain.join("\n");
        assert_eq!(
            summary(&incremental),
            summary(&analyze(&text, options, &files)),
            "seed {seed}:\n{}",
            text.trim_start()
        );
    }
}

#[test]
fn with_a_target() {
    (0..30).for_each(|seed| holds_for(seed, &BuildOptions { skip_lints: false, ..on("gfx942") }));
}

#[test]
fn without_a_target() {
    (100..110).for_each(|seed| {
        holds_for(seed, &BuildOptions { path: Some("/kernels/main.s".into()), ..BuildOptions::default() })
    });
}

#[test]
fn a_file_that_is_large_enough_for_several_threads() {
    let line = |number: u32| match number % 100 {
        0 => format!("x = {number}"),
        1 => "s_mov_b32 s0, x".into(),
        _ => format!("s_mov_b32 s0, {number}"),
    };
    let text: Vec<String> = (1000..21_000).map(line).collect();
    let literals = (1000..21_000)
        .filter(|number| number % 100 != 0)
        .map(|number| if number % 100 == 1 { number - 1 } else { number });
    assert!(crate::words(&text.join("\n")).into_iter().eq(literals.flat_map(|literal| [0xbe80_00ff, literal])));
}

#[test]
fn a_large_file_has_the_same_warnings_whether_or_not_its_target_is_known_ahead() {
    let body: String = (1000..21_000).map(|number| format!("s_mov_b32 s0, {number}\n")).collect();
    let fault = "global_load_dword v1, v[2:3], off\nv_mov_b32 v0, v1\ns_endpgm";
    for header in ["", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n"] {
        let analysis = analyze(&format!("{header}{body}{fault}"), &BuildOptions::default(), &files(&[]));
        let found = analysis.report(FileId::MAIN, usize::MAX).diagnostics;
        let waits = found.iter().filter(|found| found.code.name == "missing-wait").map(|found| found.location.line);
        assert_eq!(Vec::from_iter(waits), [20_001 + header.lines().count() as u32]);
    }
}

#[test]
fn a_lint_that_is_turned_on_again_reports_while_the_others_of_its_analysis_are_off() {
    let text = "k:\nv_lshlrev_b32 v2, 7, v0\nds_write_b32 v2, v9\ns_endpgm\n.rodata\n.amdhsa_kernel k\n\
        .amdhsa_next_free_vgpr 10\n.amdhsa_next_free_sgpr 8\n.amdhsa_group_segment_fixed_size 64\n.end_amdhsa_kernel";
    let all_on = BuildOptions { skip_lints: false, ..on("gfx900") };
    let all = analyze(text, &all_on, &files(&[])).diagnostics();
    let (document, mut analyzer) = (Document::new(text), Analyzer::default());
    for kept in ["", "unset-register", "lds-out-of-range"] {
        let others = amdgcn_lints::codes().filter(|code| code.name != kept);
        let options =
            BuildOptions { severities: others.map(|code| (code.name.into(), None)).collect(), ..all_on.clone() };
        let found = analyzer.analyze(&document, &options, &files(&[]), &Cancellation::default()).unwrap().diagnostics();
        assert_eq!(found, Vec::from_iter(all.iter().filter(|found| found.code.name == kept).cloned()));
        assert_eq!(found.is_empty(), kept.is_empty(), "{kept}");
    }
}
