use super::{Explanation, explain};
use crate::testing::{target, tokens};
use crate::{Instruction, Problem, Processor, Target, assemble};
use amdgcn_syntax::{Scope, Span, Value};

/// Defines `base` alone.
struct Base;

impl Scope for Base {
    fn symbol(&mut self, name: &str, _span: Span) -> Value {
        if name == "base" { Value::Number(8) } else { Value::Deferred }
    }
}

fn assembled(line: &str, target: &Target) -> Result<Instruction, Problem> {
    assemble(line, &tokens(line), target, &mut Base)
}

fn explained(line: &str, target: &Target) -> Option<Explanation> {
    let problem = assembled(line, target).map_or_else(Some, |instruction| instruction.warning().cloned())?;
    Some(explain(&problem, line, &tokens(line), target, &mut Base))
}

fn applied(line: &str, fix: &super::Fix) -> String {
    let mut fixed = line.to_owned();
    fix.edits.iter().rev().for_each(|(span, text)| fixed.replace_range(span.range(), text));
    fixed
}

/// Target, line with the marked part between `«` and `»`, code, part of the message, and part of the line after the
/// first fix. A `*` before that says that the fix is preferred.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &str, &str)] = &[
    ("gfx906", "«v_mull_f32» v4, v5, v6", "unknown-instruction", "did you mean `v_mul_f32`", "v_mul_f32 v4"),
    ("gfx1032", "«v_madak_f32» v4, v5, v6, 3.5", "unsupported-instruction", "it has `v_fmaak_f32`, which rounds", "v_fmaak_f32 v4"),
    ("gfx906", "«global_load_b64» v[4:5], v[6:7], off", "unsupported-instruction", "called `global_load_dwordx2`", "*global_load_dwordx2"),
    ("gfx1030", "«v_dot4_i32_iu8» v4, v5, v6, v7", "unsupported-instruction", "whose factors are always signed", "v_dot4_i32_i8"),
    ("gfx700", "«s_load_b32» s4, s[0:1], 16", "unsupported-instruction", "counts dwords", "s_load_dword"),
    ("gfx906", "v_cmpx_eq_u32_e64 «v4», v5", "operand-count", "lacks the result mask", "v_cmpx_eq_u32 v4"),
    ("gfx1012", "«v_add_u32» v4, v5, v6", "unsupported-instruction", "called `v_add_nc_u32`", "*v_add_nc_u32"),
    ("gfx1012", "«v_add_u32» v4, vcc_lo, v5, v6", "unsupported-instruction", "called `v_add_co_u32`", "*v_add_co_u32"),
    ("gfx942", "«v_add_u32» v4, vcc, v5, v6", "unsupported-instruction", "on gfx801 to gfx810, but not on gfx942; here it is called `v_add_co_u32`", "*v_add_co_u32"),
    ("gfx942", "buffer_load_dword v2, v1, s[8:11], 0 offen «lds»", "unsupported-modifier", "no destination; remove `v2`", "*buffer_load_dword v1, s[8:11], 0 offen lds"),
    ("gfx803", "«global_load_dword» v4, v[6:7], off", "unsupported-instruction", "it has `flat_load_dword`", ""),
    ("gfx942", "v_cmp_lt_u32 «vcc_lo», v4, v5", "register-count", "valid on gfx1010 to gfx1251", "vcc, v4"),
    ("gfx1031", "v_mov_b32 v4, v5 «row_bcast:31»", "unsupported-modifier", "a modifier of gfx801 to gfx950", "v4, v5"),
    ("gfx1201", "image_sample_d v4, «v[8:13]», s[8:15], s[4:7] dmask:1 dim:2D", "image-address-size", "as a list", "*[v8, v9, v10, v[11:13]]"),
    ("gfx1250", "«s_waitcnt» vmcnt(2) lgkmcnt(0)", "unsupported-instruction", "`s_wait_kmcnt 0`", "s_wait_loadcnt 2\ns_wait_dscnt 0"),
    ("gfx1201", "«s_waitcnt_vscnt» null, 3", "unsupported-instruction", "`s_wait_storecnt 3`", "s_wait_storecnt 3"),
    ("gfx942", "«s_wait_dscnt» 1", "unsupported-instruction", "`s_waitcnt lgkmcnt(1)`", "s_waitcnt lgkmcnt(1)"),
    ("gfx1101", "«v_mul_f32_sdwa» v4, v5, v6", "unsupported-encoding", "no `_sdwa` encoding on gfx1101", "v_mul_f32 v4"),
    ("gfx1031", "v_add_co_ci_u32 v4, «vcc», v5, v6, vcc", "wave-size", "valid in wave64", "*vcc_lo, v5, v6, vcc_lo"),
    ("gfx1201 +wavefrontsize64", "«v_dual_mov_b32» v4, v5 :: v_dual_mov_b32 v7, v6", "wave-size", "only in wave32", ""),
    ("gfx1151 -real-true16", "v_mul_f16 «v4.h», v5.l, v6.l", "true16", "`+real-true16`", ""),
    ("gfx906", "v_mov_b32 v4, (3 + 4 «v5»", "operand-syntax", "expected `)`, found `v5`", ""),
    ("gfx906", "v_mov_b32 v[«later»], 0", "unresolved-operand", "`later` is undefined", ""),
    ("gfx906", "v_fma_f32 v4, v5, «v6»", "operand-count", "lacks the third source", ""),
    ("gfx1031", "v_sub_co_u32 v4, «v5», v6", "operand-count", "lacks the carry-out", ""),
    ("gfx906", "s_mov_b32 s4, s5, «s6»", "operand-count", "one operand too many", "s4, s5"),
    ("gfx906", "s_add_u32 s4, «v5», s6", "operand-kind", "must be an SGPR or a constant, found `v5`", ""),
    ("gfx906", "s_mov_b64 «EXEC», 0", "operand-kind", "did you mean `exec`", "*exec, 0"),
    ("gfx906", "v_mul_f32_e32 v4, v5, «s6»", "operand-kind", "drop the suffix", "*v_mul_f32 v4"),
    ("gfx906", "ds_read_b128 «v[base:base+2]», v4", "register-count", "`v[base:base+2]` (`v[8:10]`) has 3", "v[base:base+3]"),
    ("gfx906", "buffer_load_short_d16 v4, «v6», s[8:11], 0 idxen offen", "register-count", "`idxen` and `offen` take one each", "v[6:7]"),
    ("gfx942", "global_load_dwordx2 «v[5:6]», v[8:9], off", "register-alignment", "even index", "v[4:5]"),
    ("gfx906", "s_mov_b32 «s102», 0", "invalid-register", "past `s101`", ""),
    ("gfx906", "v_pk_mul_f16 v4, «-v5», v6", "source-modifier", "`neg_lo:`", ""),
    ("gfx1031", "global_load_dword v4, v[6:7], off «offset:2048»", "value-out-of-range", "-2048 to 2047 on gfx1031", ""),
    ("gfx1201", "global_load_b32 v4, v[6:7], off scope:«SCOPE_DEVV»", "invalid-value", "did you mean `SCOPE_DEV`", "scope:SCOPE_DEV"),
    ("gfx906", "s_getreg_b32 s4, hwreg(«HW_REG_WAVE_MODE»)", "invalid-value", "not on gfx906", "HW_REG_MODE"),
    ("gfx90a", "global_load_dword v4, v5, s[0:1] «sc1»", "unsupported-modifier", "here it is `scc`", "s[0:1] scc"),
    ("gfx803", "buffer_store_byte v4, off, s[8:11], 0 «offset:4100»", "value-truncated", "encoded as 4, not 4100", ""),
    ("gfx906", "v_fma_f32 v4, v5, v6, «3.5»", "literal", "valid on gfx1010 to gfx1251", ""),
    ("gfx1031", "v_fma_f32 v4, s5, s6, «s7»", "constant-bus", "`s5`, `s6` and `s7` each use the constant bus", ""),
    ("gfx906", "ds_read_b32 v4, v5 «ofset»:8", "unknown-modifier", "did you mean `offset`", "offset:8"),
    ("gfx950", "flat_store_dword v[4:5], v6 «slc»", "unsupported-modifier", "here it is `nt`", "*v6 nt"),
    ("gfx1201", "flat_atomic_or_b32 v7, v[4:5], v6 «glc»", "unsupported-modifier", "`th:` and `scope:`", "*th:TH_ATOMIC_RETURN"),
    ("gfx906", "buffer_load_dword v4, v[6:7], s[8:11], 0 «addr64»", "unsupported-modifier", "valid on gfx600 to gfx705", ""),
    ("gfx906", "v_mov_b32 v4, v5 row_shl:1 «row_mirror»", "modifier-conflict", "`row_shl:1` already sets", "row_shl:1"),
    ("gfx906", "global_load_dword v4, v[6:7], off glc «offset:8»", "modifier-order", "must stand before `glc`", "*offset:8 glc"),
    ("gfx906", "«buffer_load_dword» v4, v6, s[8:11], 0 offset:8", "missing-modifier", "`offen` or `idxen`", "0 offen offset:8"),
    ("gfx942", "«flat_atomic_or» v7, v[4:5], v6", "cache-policy", "needs `sc0`", "*v6 sc0"),
    ("gfx1201", "flat_store_b32 v[4:5], v6 «th:TH_LOAD_HT»", "cache-policy", "is a store", "*th:TH_STORE_HT"),
    ("gfx906", "image_load «v[4:7]», v8, s[8:15] dmask:0xb tfe d16", "image-data-size",
     "`dmask:0xb` selects 3 components, `d16` packs them into 2 registers on gfx906 and `tfe` adds 1: expected 3 registers, `v[4:7]` has 4", "v[4:6]"),
    ("gfx1031", "image_load_mip v4, «v[8:10]», s[8:15] dmask:1 dim:2D a16", "image-address-size", "`a16` packs them into 2 registers", "v[8:9]"),
    ("gfx1101", "«v_dual_and_b32» v4, v5, v6 :: v_dual_mov_b32 v7, v8", "dual-issue", "only be the second half", "*v_dual_mov_b32 v7, v8 :: v_dual_and_b32"),
    ("gfx1201", "«v_dual_add_nc_u32» v4, v5, v6 :: v_dual_mov_b32 v7, v8", "dual-issue", "only be the second half", "*v_dual_mov_b32 v7"),
    ("gfx1101", "v_dual_sub_f32 v4, v5, v6 :: v_dual_mul_f32 v7, «v9», v11", "dual-issue", "`v5` and `v9` share a bank", "*v7, v11, v9"),
    ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], «v[0:7]», v[8:15], 0 cbsz:4", "matrix-operand", "4 bits: expected 4 registers", "v[0:3]"),
];

#[test]
fn each_problem_is_marked_named_and_fixed() {
    let mut faults = Vec::new();
    for &(description, marked, code, words, fixed) in CASES {
        let (target, line) = (target(description), marked.replace(['«', '»'], ""));
        let found = explained(&line, &target).unwrap_or_else(|| panic!("{line} has no problem"));
        let mut remarked = line.clone();
        remarked.insert(found.span.end as usize, '»');
        remarked.insert(found.span.start as usize, '«');
        let fix = found.fixes.first().map(|fix| (applied(&line, fix), fix.preferred));
        let is_fixed = fix.as_ref().map_or(fixed.is_empty(), |(text, preferred)| {
            !fixed.is_empty() && text.contains(fixed.trim_start_matches('*')) && *preferred == fixed.starts_with('*')
        });
        if (remarked.as_str(), found.code.name) != (marked, code) || !found.message.contains(words) || !is_fixed {
            faults.push(format!("{remarked}\n  {}: {}\n  {fix:?}", found.code.name, found.message));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_code_has_a_case() {
    let missing = Vec::from_iter(super::codes().iter().filter(|code| CASES.iter().all(|case| case.2 != code.name)));
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn every_fix_removes_its_error_on_every_target() {
    let mut fixes = 0;
    for target in Processor::all().map(Target::new) {
        for line in CASES.iter().map(|case| case.1.replace(['«', '»'], "")) {
            let Some(found) = explained(&line, &target) else { continue };
            for fix in &found.fixes {
                fixes += 1;
                for fixed in applied(&line, fix).lines() {
                    let after = explained(fixed, &target);
                    let is_gone = after
                        .as_ref()
                        .is_none_or(|after| after.span.start + 1 >= found.span.start && after.message != found.message);
                    assert!(is_gone, "{target:?}: {line} became {fixed}: {after:?}");
                }
            }
        }
    }
    assert!(fixes > 1000, "only {fixes} fixes were tried");
}

#[test]
fn any_cut_of_a_line_is_explained_inside_the_line() {
    for &(description, marked, ..) in CASES {
        let (target, line) = (target(description), marked.replace(['«', '»'], ""));
        for (start, end) in
            (1..line.len()).flat_map(|start| [1, 3, line.len()].map(|width| (start, line.len().min(start + width))))
        {
            let cut = format!("{}é{}", &line[..start], &line[end..]);
            for cut in [cut.replace('é', ""), cut] {
                let Some(found) = explained(&cut, &target) else { continue };
                assert!(cut.get(found.span.range()).is_some_and(|text| !text.is_empty()), "{cut}: {found:?}");
            }
        }
    }
}
