//! An edit is assembled from the checkpoint above it, and gives what a fresh analysis gives.

use amdgcn_analysis::{Analysis, Analyzer, Recheck};
use amdgcn_assembler::{BuildOptions, Cancellation, Document, FileId};

use crate::agreement::recheck_agrees;
use crate::{files, grammar, on};

fn analyse(document: &Document, options: &BuildOptions) -> Analysis {
    let files = files(&[("/kernels/part.inc", ".macro .part a=0, b\nv_mov_b32 v[\\a], base\n.endm\nz = 2")]);
    Analyzer::default().analyze(document, options, &files, &Cancellation::default()).unwrap()
}

/// The share of random edits that were answered from a checkpoint, in percent.
fn answered(seeds: std::ops::Range<u64>, options: &BuildOptions) -> usize {
    const EDITS: usize = 8;
    let (count, mut answered) = (seeds.clone().count() * EDITS, 0);
    for seed in seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let choose = &mut |count: usize| random.usize(..count);
        let pattern = format!("x = 1¶y = 2¶z = 3¶base = 4¶{{definition}}¶top:{}¶done:", "¶{statement}".repeat(8));
        let old_text = Document::new(&grammar::draw(&pattern, choose).join("\n"));
        let old = analyse(&old_text, options);
        for edits in (0..EDITS).map(|round| 1 + round / 6) {
            let mut document = old_text.clone();
            for _ in 0..edits {
                let (replaced, lines) = grammar::edit(&Vec::from_iter(document.lines()), choose);
                document.replace_lines(replaced, lines);
            }
            answered += usize::from(recheck_agrees(&old, &analyse(&document, options)));
        }
    }
    100 * answered / count
}

#[test]
fn with_a_target() {
    assert!(answered(0..250, &on("gfx942")) > 20);
}

#[test]
fn with_a_wave_size_or_a_target_to_infer() {
    assert!(answered(1000..1040, &on("gfx1030")) > 10);
    assert!(answered(2000..2010, &BuildOptions { command_line: Default::default(), ..on("") }) > 10);
}

fn recheck(text: &str, line: u32, new: &str) -> Option<Recheck> {
    let mut document = Document::new(text);
    let old = analyse(&document, &on("gfx942"));
    document.replace_lines(line..line + 1, new.lines());
    recheck_agrees(&old, &analyse(&document, &on("gfx942")));
    Recheck::of(&old, &document)
}

#[test]
fn every_key_of_an_instruction_is_answered_from_its_line_alone() {
    let filler = "v_mov_b32 v[base], 0\n".repeat(600);
    for typed in ["v_add_f32 v[base+1], v2, v3", "s_cbranch_scc1 done", "load base, 16"] {
        for length in 1..typed.len() {
            let macro_ = ".macro load r, at\nds_read_b32 v[\\r], v0 offset:\\at\n.endm";
            let text = format!("base = 4\n{macro_}\n{filler}{}\n{filler}done:", &typed[..length]);
            let answer = recheck(&text, 604, &typed[..=length]);
            let lines = answer.map(|answer| (answer.old_lines, answer.new_lines));
            assert_eq!(lines, Some((604..605, 604..605)), "{}", &typed[..=length]);
        }
    }
}

#[test]
fn an_undefined_name_that_a_descriptor_shares_takes_a_whole_analysis() {
    let text = "k: s_nop 0\ns_nop 0\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr free\n.end_amdhsa_kernel";
    assert!(recheck(text, 1, "s_mov_b32 s[free], 0").is_none());
    assert!(recheck(text, 1, "s_mov_b32 s[next], 0").is_some());
}

#[test]
fn an_edit_in_a_repeat_takes_the_whole_block() {
    let answer = recheck("s_nop 0\n.rept 2\ns_nop 0\ns_nop 1\n.endr\ns_nop 0", 2, "s_nop 0\nv_bad").unwrap();
    assert_eq!((answer.old_lines, answer.new_lines), (1..5, 1..6));
    assert_eq!(Vec::from_iter(answer.diagnostics.iter().map(|found| found.location.line)), [3]);
}

#[test]
fn an_edit_that_other_lines_may_notice_is_left_to_the_whole_pass() {
    assert!(recheck("x = 1\nv_mov_b32 v[x], 0", 0, "x = 256").is_none());
    assert!(recheck("x = 1\nv_mov_b32 v[x], 0", 0, "x = 2 - 1").is_some());
    assert!(recheck(".macro m\ns_nop 0\n.endm\nm", 1, "v_bad").is_none());
    assert!(recheck("a: s_nop 0\ns_nop 0\n.if . - a > 8\n.error\n.endif", 1, "s_nop 0\ns_nop 0").is_none());
    for (old, new) in [("s_nop 0", "v_bad"), ("v_bad", "s_nop 0")] {
        assert!(recheck(&format!("a: s_nop 0\n{old}\nsize = . - a\ns_mov_b32 s[size], 0"), 1, new).is_none());
    }
    assert!(recheck("s_nop 0\ns_nop 0", 0, "/*").is_none());
}

#[test]
fn an_error_in_compiler_output_names_its_source_line_after_lines_have_moved() {
    let text = ".file 1 \"k.hip\"\n.loc 1 7 1\ns_nop 0\n.loc 1 20 1\ns_nop 1";
    let answer = recheck(text, 2, "s_nop 2\ns_nop 2\nv_bad").unwrap();
    let source_line = |line| answer.excerpt.compiled_from(FileId::MAIN, line).map(|source| source.line);
    assert_eq!([0, 2, 4, 5, 6].map(source_line), [None, Some(7), Some(7), Some(20), Some(20)]);
}
