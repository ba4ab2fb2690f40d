use amdgcn_ide::{Point, View};

use super::*;

fn rename_at(build: &Build, point: Point, new_name: &str) -> Result<String, String> {
    let places = View::new(&build.analysis, FileId::MAIN).rename(point, new_name)?;
    build.checker().check_rename(&build.analysis, &places, new_name)?;
    Ok(build.edited(&Vec::from_iter(places.into_iter().map(|location| Edit { location, text: new_name.into() }))))
}

/// Renames what the text starts with.
fn rename(text: &str, new_name: &str) -> Result<String, String> {
    let build = Build::new("gfx900", text);
    assert_eq!(build.errors(), [""; 0]);
    rename_at(&build, Point { line: 0, column: 0 }, new_name)
}

#[track_caller]
fn assert_refused(text: &str, new_name: &str, reason: &str) {
    let outcome = rename(text, new_name);
    assert!(outcome.as_ref().is_err_and(|refusal| refusal.contains(reason)), "{outcome:?}");
}

#[test]
fn a_name_is_found_inside_arguments() {
    for text in [
        "base = 2\n.macro m r\nds_read_b64 v[\\r], v0\n.endm\nm base:base+1",
        "base = 2\n.irp r, \"base + 1\", base\nv_mov_b32 v[\\r], 0\n.endr",
        "base = 2\n.macro m r=\"base + 1\"\nv_mov_b32 v[\\r], 0\n.endm\nm",
    ] {
        assert_eq!(rename(text, "first").unwrap(), text.replace("base", "first"));
    }
}

#[test]
fn a_keyword_of_the_same_name_stays() {
    let renamed = rename("off = 8\nglobal_load_dword v0, v[2:3], off offset:off", "gap");
    assert_eq!(renamed.unwrap(), "gap = 8\nglobal_load_dword v0, v[2:3], off offset:gap");
    let text = "offset = 8\n.macro m rest\nds_read_b32 v0, v1 \\rest\n.endm\nm offset:offset";
    assert!(rename(text, "gap").unwrap().ends_with("m offset:gap"));
}

#[test]
fn a_new_name_that_reads_as_a_keyword_is_refused() {
    assert_refused("n = 4\nbuffer_load_dword v0, off, s[0:3], n", "glc", "line 2");
    assert_refused("n = 4\nbuffer_load_dword v0, off, s[0:3], n", "lds", "line 2");
    assert_refused("n = 4\nv_add_f32 v0, n, v1", "abs", "line 2");
    assert_refused("n = 4\ns_getreg_b32 s0, hwreg(n)", "HW_REG_MODE", "change the bytes of line 2");
    assert_refused("n = 4\n.if 0\nbuffer_load_dword v0, off, s[0:3], n\n.endif", "glc", "line 3 is not assembled");
    assert!(rename("n = 4\nds_read_b32 v0, v1 offset:n", "offset").is_ok());
}

#[test]
fn a_name_that_is_pasted_into_a_condition_is_refused() {
    let text = "tile = 1\n.macro m h\n.ifdef \\h\\()_dbg\ns_trap 1\n.endif\n.endm\ntile_dbg = 1\nm tile";
    assert_refused(text, "block", "change the bytes of line 4");
}

#[test]
fn a_function_keeps_a_name_that_is_pasted_together() {
    let text = "k = 1\n.macro m n\n.type \\n\\()_main,@function\n\\n\\()_main: s_endpgm\n.endm\nm k";
    assert_refused(text, "x", "rename the function `k_main` to `x_main`");
}

/// `A` to `D` stand for symbols, `L` for a label, `M` and `P` for a macro and its parameter.
const LINES: [&str; 16] = [
    "s_mov_b32 s0, A+B",
    "v_add_f32 v0, C, v1",
    "buffer_load_dword v0, off, s[0:3], D offset:A glc",
    "global_load_dword v0, v[2:3], off offset:B",
    "s_getreg_b32 s0, hwreg(C)",
    "s_waitcnt vmcnt(D)",
    "ds_read_b64 v[A:A+1], v0 offset:C",
    "M A:A+1",
    "M \"B : B + 1\"",
    "M P=D:D+1",
    ".irp x, \"A + 1\", C\ns_nop \\x\n.endr",
    ".irp x, A, B\n.ifdef \\x\\()_dbg\ns_trap 1\n.endif\n.endr",
    ".irp x, C\n.ifc \\x,C\ns_nop 1\n.endif\n.endr",
    "s_cbranch_scc0 L",
    "s_add_u32 s0, s0, L@rel32@lo+4",
    ".long D, L-.",
];
const NAMES: [&str; 24] = [
    "base",
    "tile",
    "n",
    "x",
    "top",
    "tile_dbg",
    "glc",
    "lds",
    "abs",
    "neg",
    "sext",
    "off",
    "offset",
    "vmcnt",
    "hwreg",
    "HW_REG_MODE",
    "lit",
    "v",
    "s",
    "clamp",
    "rel32",
    "vcc",
    "v1",
    "s_nop",
];

#[test]
fn a_random_rename_is_refused_or_keeps_the_bytes() {
    let (mut done, mut refused) = (0, 0);
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut names = NAMES;
        random.shuffle(&mut names);
        let body = Vec::from_iter((0..4).map(|_| LINES[random.usize(..LINES.len())])).join("\n");
        let template =
            format!("A = 2\nB = 4\nC = 6\nD = 8\nA_dbg = 1\n.macro M P\nds_read_b64 v[\\P], v0\n.endm\nL:\n{body}");
        let name_of = |c: char| "ABCDLMP".find(c).map_or(c.to_string(), |index| names[index].to_owned());
        let text: String = template.chars().map(name_of).collect();
        let build = Build::new("gfx900", &text);
        for _ in 0..if build.errors().is_empty() { 4 } else { 0 } {
            let line = random.u32(..build.document().line_count());
            let column = if random.bool() { 0 } else { random.u32(..build.document().line(line).len() as u32) };
            let new_name = NAMES[random.usize(..NAMES.len())];
            let Ok(renamed) = rename_at(&build, Point { line, column }, new_name) else {
                refused += 1;
                continue;
            };
            let after = Build::new("gfx900", &renamed);
            assert_eq!((after.errors(), after.bytes()), (vec![], build.bytes()), "seed {seed}:\n{text}\n\n{renamed}");
            done += 1;
        }
    }
    assert!(done > 100 && refused > 100, "{done} done, {refused} refused");
}
