//! A fix leaves every address on what it pointed at, in every build.

use std::fmt::Write;

use amdgcn_assembler::{ItemKind, Program, Resolved};
use amdgcn_isa::Role;

use super::*;

const LOAD: &str = "global_load_dword v0, v[2:3], off";
const USE: &str = "v_add_f32 v1, v0, v0";
const WAIT: &str = "s_waitcnt vmcnt(0)";

fn build(text: &str, wide: i64) -> Build {
    let command_line = TargetSetting { target: Some("gfx900".into()), ..TargetSetting::default() };
    let options = BuildOptions { command_line, defines: vec![("WIDE".into(), wide)], ..BuildOptions::default() };
    Build::with_options(options, text, MemoryFiles::default())
}

fn all_fixed(text: &str, wide: i64) -> String {
    let build = build(text, wide);
    build.rewritten(&build.checker().fix_all(&build.analysis, FileId::MAIN).rewrite)
}

/// `^` marks where the wait is missing, and `{old|new}` what has to change with it.
#[track_caller]
fn assert_fixed(template: &str) {
    let text = |is_fixed: bool| {
        let mut text = String::new();
        for (index, piece) in template.split(['{', '}']).enumerate() {
            text += if index % 2 == 0 { piece } else { piece.split('|').nth(is_fixed.into()).unwrap() };
        }
        let wait = if is_fixed { format!("{WAIT}\n") } else { String::new() };
        format!("{LOAD}\n{}", text.replace('^', &format!("{wait}{USE}")))
    };
    assert_eq!(all_fixed(&text(false), 1), text(true));
}

#[track_caller]
fn assert_left_alone(template: &str) {
    let text = format!("{LOAD}\n{}", template.replace('^', USE));
    assert!(build(&text, 1).faults().iter().any(|fault| fault.contains(WAIT)), "nothing to fix");
    assert_eq!(all_fixed(&text, 1), text);
}

#[test]
fn a_relocation_keeps_its_distance_to_the_program_counter() {
    for definition in ["", ".rodata\ntable: .long 1", "table: s_endpgm"] {
        let additions = "s_add_u32 s4, s4, table@rel32@lo+{8|12}\ns_addc_u32 s5, s5, table@rel32@hi+{16|20}";
        assert_fixed(&format!("s_getpc_b64 s[4:5]\n^\n{additions}\ns_endpgm\n{definition}"));
    }
    assert_fixed(
        "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, t@rel32@lo+4\n^\ns_addc_u32 s5, s5, t@rel32@hi+{16|20}\ns_endpgm",
    );
    assert_fixed("^\ns_getpc_b64 s[4:5]\ns_add_u32 s4, s4, t@rel32@lo+4\ns_addc_u32 s5, s5, t@rel32@hi+12\ns_endpgm");
}

#[test]
fn tensile_s_long_branch_stays_on_its_label() {
    let jump = "s_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0\ns_setpc_b64 s[4:5]";
    assert_fixed(&format!("s_getpc_b64 s[4:5]\ns_add_i32 s6, far, 4\n{jump}\nfar:\n^\ns_endpgm"));
    assert_fixed(&format!("s_getpc_b64 s[4:5]\n^\ns_add_i32 s6, far, {{8|12}}\n{jump}\nfar:\ns_endpgm"));
}

#[test]
fn an_address_is_followed_through_copies_and_branches() {
    let filler = "s_nop 0\n".repeat(8);
    assert_fixed(&format!(
        "s_getpc_b64 s[4:5]\ns_mov_b64 s[8:9], s[4:5]\ns_branch on\non:\n{filler}s_add_u32 s8, s8, {{56|60}}\n\
         s_addc_u32 s9, s9, 0\n^\ns_setpc_b64 s[8:9]\ns_endpgm"
    ));
}

#[test]
fn no_table_changes_its_size() {
    let base = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, cases@rel32@lo+4\ns_addc_u32 s5, s5, cases@rel32@hi+12";
    let jump = |operation: &str| format!("{base}\n{operation}\ns_cbranch_scc1 cases\ns_setpc_b64 s[4:5]");
    let (ahead, back) = (jump("s_add_u32 s4, s4, s2\ns_addc_u32 s5, s5, 0"), jump("s_sub_u32 s4, s4, s2"));
    assert_left_alone(&format!("{ahead}\ncases:\n^\ns_endpgm\ns_nop 0\ns_endpgm"));
    assert_fixed(&format!("^\n{ahead}\ncases:\ns_nop 0\ns_endpgm"));
    assert_left_alone(&format!("s_cbranch_scc0 first\n{back}\nfirst:\n^\ns_nop 0\ncases:\ns_endpgm"));
    assert_left_alone("s_getpc_b64 s[4:5]\ns_load_dword s6, s[4:5], 16\n^\ns_endpgm\n.long 7");
    assert_left_alone("second = first + 4\ns_cbranch_scc1 second\nfirst:\n^\ns_endpgm");
}

#[test]
fn no_number_is_adjusted_for_one_build_alone() {
    assert_left_alone("s_cbranch_scc1 1\n.if WIDE\n^\n.else\ns_nop 0\n.endif\ns_endpgm");
    assert_left_alone(".if !WIDE\ns_cbranch_scc1 1\n.endif\n^\ns_endpgm");
    assert_left_alone("s_cbranch_scc1 1\n.rept WIDE\n^\n.endr\ns_endpgm");
    assert_left_alone("s_cbranch_scc1 WIDE\n^\ns_endpgm");
    assert_left_alone("s_cbranch_scc1 2\ns_mov_b32 s0, WIDE * 99\n^\ns_endpgm");
    assert_left_alone(".macro pad\n.if !WIDE\ns_nop 0\n.endif\n.endm\ns_cbranch_scc1 1\npad\n^\ns_endpgm");
    assert_fixed(".if WIDE\ns_cbranch_scc1 {1|2}\n^\ns_nop 0\n.endif\ns_endpgm");
    assert_fixed("s_cbranch_scc1 {2|3}\n^\n.if WIDE\ns_nop 0\n.else\ns_nop 1\n.endif\ns_endpgm");
    assert_fixed("s_cbranch_scc1 end\n.if WIDE\n^\n.endif\nend:\ns_endpgm");
}

/// Code of one word a line, but for the additions. Each line that an address may lead to is marked by its operand.
fn drawn(random: &mut fastrand::Rng) -> String {
    let (mut text, mut marks) = (String::from("k:\n"), 0..);
    let mut plain = |text: &mut String, random: &mut fastrand::Rng, count: usize| {
        for mark in marks.by_ref().take(count) {
            match random.u8(..4) {
                0 => writeln!(text, "ds_read_b32 v{0}, v0\nv_mov_b32 v{1}, v{0}", 1 + mark % 99, 100 + mark % 99),
                _ => writeln!(text, "s_movk_i32 s20, {mark}"),
            }
            .unwrap();
        }
    };
    let (pieces, mut open) = (random.usize(4..14), Vec::new());
    for piece in 0..pieces {
        let gap = random.usize(..3);
        match random.u8(..if piece + 1 == pieces { 8 } else { 7 }) {
            0 => writeln!(text, "s_cbranch_scc1 {}", random.i32(-2..6)).unwrap(),
            1 => {
                text += "s_getpc_b64 s[4:5]\n";
                plain(&mut text, random, gap);
                text += "s_add_u32 s4, s4, table@rel32@lo+4\n";
                plain(&mut text, random, gap);
                text += "s_addc_u32 s5, s5, table@rel32@hi+12\n";
            }
            2 => writeln!(text, "s_getpc_b64 s[6:7]\ns_add_u32 s6, s6, {}", 4 * random.u8(1..12)).unwrap(),
            3 => {
                text += [".if WIDE\n", ".if !WIDE\n"][gap % 2];
                open.push(false);
            }
            4 if open.last() == Some(&false) => {
                text += ".else\n";
                *open.last_mut().unwrap() = true;
            }
            4 | 5 => text += open.pop().map_or("", |_| ".endif\n"),
            6 => text += ".p2align 4\n",
            _ => text += "s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, s2\ns_addc_u32 s9, s9, 0\ns_cbranch_scc1 0\n",
        }
        let count = random.usize(1..4);
        plain(&mut text, random, count);
    }
    text += &".endif\n".repeat(open.len());
    text + &"s_movk_i32 s21, 0\n".repeat(12) + "s_endpgm\n.rodata\ntable: .long 0\n"
}

/// What each branch and each computed address leads to, worked out from the bytes and the lines alone.
fn addresses(program: &Program) -> Vec<String> {
    let is_inserted = |item: &&amdgcn_assembler::Item| program.text(item.origin).starts_with("s_waitcnt");
    let code = || program.items().iter().filter(|item| matches!(item.kind, ItemKind::Instruction(_)));
    // An address names the original instruction that ends after it, and how far it leads into that one.
    let landing = |offset: i64| {
        let start = |item: &amdgcn_assembler::Item| i64::from(item.place.offset);
        let mut original = code().filter(|item| !is_inserted(item)).enumerate();
        let found = original.find(|(_, item)| start(item) + program.item_bytes(item).len() as i64 > offset);
        found.map(|(index, item)| (index, (offset - start(item)).max(0), offset.min(0)))
    };
    let (mut found, mut counter) = (Vec::new(), 0);
    for (index, item) in (0..).zip(program.items()) {
        let ItemKind::Instruction(id) = item.kind else { continue };
        let (instruction, text, here) =
            (program.instruction(id), program.text(item.origin), i64::from(item.place.offset));
        if text.starts_with("s_getpc") {
            counter = here + 4;
        } else if text.starts_with("s_cbranch") {
            let words = instruction.number(Role::Simm16).unwrap() as i16;
            found.push(format!("branch to {:?}", landing(here + 4 + 4 * i64::from(words))));
        } else if text.contains("table@") {
            let Resolved::Place(place) = program.reference(index).unwrap().value else { panic!("{text}") };
            found.push(format!("table{:+}", counter + i64::from(place.offset) - (here + 4)));
        } else if text.starts_with("s_add_u32 s6") {
            found.push(format!("address of {:?}", landing(counter + instruction.number(Role::Src1).unwrap())));
        } else if text.starts_with("s_add_u32 s8") {
            let entries = code().filter(|item| !is_inserted(item)).map(|item| i64::from(item.place.offset) - counter);
            found.push(format!("entries {:?}", Vec::from_iter(entries.filter(|offset| *offset >= 0))));
        }
    }
    found
}

#[test]
fn fixes_leave_every_address_unchanged_in_both_builds() {
    let (mut inserted, mut adjusted) = (0, 0);
    for seed in 0..200 {
        let old = drawn(&mut fastrand::Rng::with_seed(seed));
        let new = all_fixed(&old, 1);
        for wide in [0, 1] {
            let [before, after] = [&old, &new].map(|text| addresses(build(text, wide).analysis.program()));
            assert_eq!(before, after, "seed {seed}, WIDE={wide}:\n{old}\nbecame\n{new}");
        }
        inserted += new.matches("s_waitcnt").count();
        adjusted += new.lines().filter(|line| !line.starts_with("s_waitcnt") && !old.contains(line)).count();
    }
    assert!(inserted > 200 && adjusted > 50, "only {inserted} waits and {adjusted} adjusted numbers");
}
