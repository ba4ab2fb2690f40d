use super::*;
use crate::manual::meaning_at;
use crate::signature::instruction::signature_help;
use crate::testing::{assembled, target};
use amdgcn_assembler::tokens_of;
use amdgcn_isa::{Processor, Role, mnemonics, processors_with};
use amdgcn_syntax::NoSymbols;

/// `^` marks the cursor.
fn split(marked: &str) -> (String, u32) {
    (marked.replacen('^', "", 1), marked.find('^').unwrap() as u32)
}

fn offered(marked: &str, target: &Target) -> Completions {
    let (line, cursor) = split(marked);
    complete(&line, &tokens_of(&line), cursor, target, &mut NoSymbols)
}

fn labels(marked: &str, target: &Target) -> Vec<String> {
    offered(marked, target).items.into_iter().map(|item| item.label).collect()
}

#[test]
fn offers_what_may_stand_at_the_cursor() {
    for (name, marked, expected) in [
        ("gfx900", "global_load_dword v0, v[0:1], off ^", "offset: glc slc"),
        ("gfx942", "global_load_dword v0, v[0:1], off ^", "offset: sc0 nt sc1"),
        ("gfx1200", "global_load_b32 v0, v[0:1], off ^", "offset: th: scope:"),
        ("gfx900", "global_load_dword v0, v[0:1], off glc ^", "slc"),
        ("gfx900", "global_load_dword v0, v[0:1], off gl^ slc", "offset: glc"),
        ("gfx900", "global_load_dword v0, v[0:1], off ^ offset:4", ""),
        ("gfx900", "global_atomic_add v[0:1], v2, off ^", "offset: slc"),
        ("gfx900", "global_load_dword \\dst, v[base:base+1], off ^", "offset: glc slc"),
        ("gfx900", "GLOBAL_LOAD_DWORD v0 v[0:1] off offset:4 ^", "glc slc"),
        ("gfx900", "buffer_store_dword v0, v1, s[0:3], 0 ^", "idxen offen"),
        ("gfx900", "buffer_store_dword v0, v[1:2], s[0:3], 0 idxen ^", "offen"),
        ("gfx900", "v_mov_b32 v0, v1 row_shl:1 bank_mask:1 ^", "bound_ctrl:"),
        ("gfx900", "v_add_f32 v0, v1, v2 mul:^", "1 2 4"),
        ("gfx900", "v_pk_add_f16 v0, v1, v2 op_sel:^", "[0,0] [1,0] [0,1] [1,1]"),
        ("gfx900", "image_gather4 v[0:3], v[0:1], s[0:7], s[8:11] dmask:^", "0x1 0x2 0x4 0x8"),
        (
            "gfx1100",
            "image_msaa_load v[0:3], v[0:2], s[0:7] dmask:1 dim:2D^",
            "SQ_RSRC_IMG_2D_MSAA SQ_RSRC_IMG_2D_MSAA_ARRAY",
        ),
        ("gfx1200", "s_load_b32 s0, s[0:1], 0 th:^", "TH_LOAD_RT TH_LOAD_NT TH_LOAD_HT TH_LOAD_LU TH_LOAD_BYPASS"),
        (
            "gfx1200",
            "global_atomic_add_u32 v0, v1, v2, s[0:1] th:^",
            "TH_ATOMIC_RETURN TH_ATOMIC_RT_RETURN TH_ATOMIC_NT_RETURN",
        ),
        ("gfx1200", "global_load_b32 v0, v1, s[0:1] th:TH_LOAD_BYPASS scope:^", "SCOPE_SYS"),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:^", "swizzle("),
        ("gfx803", "ds_swizzle_b32 v0, v1 offset:swizzle(^", "QUAD_PERM BITMASK_PERM SWAP REVERSE BROADCAST"),
        ("gfx900", "s_waitcnt ^", "vmcnt( expcnt( lgkmcnt("),
        ("gfx900", "s_waitcnt vmcnt(0) & lg^", "expcnt( lgkmcnt("),
        ("gfx1100", "s_delay_alu instid0(VALU_DEP_1) | ^", "instskip( instid1("),
        ("gfx1100", "s_delay_alu instid0(NO_DEP) | instskip(^)", "SAME NEXT SKIP_1 SKIP_2 SKIP_3 SKIP_4"),
        ("gfx900", "s_getreg_b32 s0, ^", "hwreg("),
        ("gfx900", "s_sendmsg sendmsg(MSG_GS, ^", "GS_OP_CUT GS_OP_EMIT GS_OP_EMIT_CUT"),
        ("gfx900", "s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, ^", "0 1 2 3"),
        ("gfx900", "s_set_gpr_idx_on s0, gpr_idx(SRC1, ^", "SRC0 SRC2 DST"),
        ("gfx900", "v_interp_mov_f32 v0, ^", "p10 p20 p0"),
        ("gfx900", "v_interp_p1_f32 v0, v1, attr3^", "attr3.x attr3.y attr3.z attr3.w"),
        ("gfx900", "exp mrt0 ^", "v0 off"),
        ("gfx90a", "global_load_dwordx4 v11^", "v[12:15] a[12:15]"),
        ("gfx900", "s_load_dwordx8 s5^", "s[8:15]"),
        ("gfx1100", "image_load v0, [v1, v7^", "v7"),
        ("gfx1100 +real-true16", "v_mov_b16 v3^", "v3.l v3.h"),
        ("gfx900", "v_add_f32 v0, v[1 + ^", ""),
        ("gfx900", "v_add_f32 v0, v1, v[2]^", ""),
        ("gfx900", "v_add_f3^", ""),
        ("gfx900", "my_macro ^", ""),
    ] {
        assert_eq!(labels(marked, &target(name)).join(" "), expected, "{marked} on {name}");
    }
}

#[test]
fn offers_some_names_and_holds_back_others() {
    for (name, marked, present, absent) in [
        ("gfx1200", "global_store_b32 v0, v1, s[0:1] th:^", "TH_STORE_NT", "TH_LOAD_NT"),
        ("gfx900", "s_getreg_b32 s0, hwreg(HW^", "HW_REG_HW_ID", "HW_REG_HW_ID1"),
        ("gfx1100", "s_sendmsg_rtn_b32 s0, sendmsg(^", "MSG_RTN_GET_TMA", "MSG_INTERRUPT"),
        ("gfx1030", "s_waitcnt_depctr depctr_va_vdst(0) ^", "depctr_vm_vsrc(", "depctr_va_vdst("),
        ("gfx1100", "exp ^", "dual_src_blend0", "param0"),
        ("gfx1100", "v_dual_mul_f32 v0, v1, v2 :: ^", "v_dual_and_b32", "v_dual_fma_f32"),
        ("gfx1100", "v_dual_mul_f32 v0, v1, v2 ^", ":: v_dual_mov_b32", "clamp"),
        ("gfx1100", "v_dual_mul_f32 v0, v1, v2 :: v_dual_mov_b32 ^, v3", "v1", "v0"),
        ("gfx1030", "v_mov_b32 v0, v1 ^", "row_share:", "wave_shl:"),
        ("gfx90a", "v_ceil_f64 v[0:1], v[2:3] ^", "row_newbcast:", "row_shl:"),
        ("gfx900", "v_add_f32 v0, -|^", "s0", "s[0:1]"),
        ("gfx900", "v_fma_f32 v0, s4, v1, ^", "v0", "m0"),
        ("gfx1030", "v_cmp_eq_u32 ^", "vcc_lo", "vcc"),
        ("gfx1030 +wavefrontsize64", "v_cmp_eq_u32 ^", "vcc", "vcc_lo"),
        (
            "gfx900",
            "tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_DATA_FORMAT_32, ^",
            "BUF_NUM_FORMAT_FLOAT",
            "BUF_DATA_FORMAT_8",
        ),
        ("gfx1100", "tbuffer_load_format_x v0, off, s[0:3], 0 format:[^", "BUF_FMT_32_FLOAT", "BUF_FMT_10_11_11_UINT"),
    ] {
        let labels = labels(marked, &target(name));
        let has = |wanted: &str| labels.iter().any(|label| label == wanted);
        assert!(has(present) && !has(absent), "{marked} on {name}: {labels:?}");
    }
}

#[test]
fn an_item_replaces_the_word_and_its_colon() {
    let replaced = |marked: &str| offered(marked, &target("gfx1100")).span.text(&split(marked).0).to_owned();
    assert_eq!(replaced("ds_load_b32 v0, v1 of^fs:4"), "offs:");
    assert_eq!(replaced("image_load v0, v1, s[0:7] dim:2D_A^"), "2D_A");
    assert_eq!(replaced("ds_load_b32 v0, v1 ^gds"), "");
}

#[test]
fn an_overlong_line_gets_nothing() {
    let line = |terms: usize| format!("ds_read_b32 v0, v1 offset:0{} ^", "+0".repeat(terms));
    assert_eq!(labels(&line(100), &target("gfx900")), ["gds"]);
    assert!(labels(&line(partial::MOST_TOKENS), &target("gfx900")).is_empty());
}

#[test]
fn symbols_fit_where_a_number_does() {
    let takes = |marked: &str| offered(marked, &target("gfx900")).takes_expression;
    for marked in [
        "s_branch ^",
        "s_mov_b32 s0, ^",
        "s_mov_b32 s0, 4 * ^",
        "s_mov_b32 s[^",
        "ds_read_b32 v0, v1 offset:^",
        "s_waitcnt vmcnt(^",
    ] {
        assert!(takes(marked), "{marked}");
    }
    for marked in ["s_mov_b32 ^", "ds_read_b32 v0, v1 ^", "v_mov_b32 v0, v1 dst_sel:^"] {
        assert!(!takes(marked), "{marked}");
    }
}

/// Each is tried on the targets that take it. `v?` is a range of whatever size the modifiers ask for.
const SAMPLES: &[&str] = &[
    "v_mov_b32 v0, v1 ^",
    "v_add_f32 v0, v1, v2 ^",
    "v_add_f32 v0, v1, v2 row_shl:1 ^",
    "v_add_f32 v0, v1, v2 dpp8:[0,1,2,3,4,5,6,7] ^",
    "v_add_f32 v0, v1, v2 ^ src1_sel:BYTE_0",
    "v_mac_f32 v0, v1, v2 ^",
    "v_cmp_lt_f32 vcc, v1, v2 ^",
    "v_cmp_lt_f32 vcc_lo, v1, v2 ^",
    "v_ceil_f64 v[0:1], v[2:3] ^",
    "v_mad_u32_u24 v0, v1, v2, v3 ^",
    "v_fma_f16 v0, v1, v2, v3 ^",
    "v_pk_fma_f16 v0, v1, v2, v3 ^",
    "v_fma_mix_f32 v0, v1, v2, v3 ^",
    "v_dot2_f32_f16 v0, v1, v2, v3 ^",
    "v_dot4_i32_iu8 v0, v1, v2, v3 ^",
    "v_cvt_f32_fp8 v0, v1 ^",
    "v_bitop3_b32 v0, v1, v2, v3 ^",
    "v_permlane16_b32 v0, v1, s2, s3 ^",
    "v_interp_p1ll_f16 v0, v1, attr0.x ^",
    "v_interp_p10_f32 v0, v1, v2, v3 ^",
    "lds_param_load v0, attr0.x ^",
    "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3] ^",
    "v_mfma_f64_4x4x4f64 v[0:1], v[2:3], v[4:5], v[0:1] ^",
    "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v?, v?, a[0:3] ^",
    "v_wmma_f32_16x16x16_f16 v[0:7], v?, v?, v[0:7] ^",
    "v_wmma_f32_16x16x128_f8f6f4 v[0:7], v?, v?, v[0:7] ^",
    "v_wmma_scale_f32_32x16x128_f4 v[0:15], v[16:31], v[32:39], v[0:15], v40, v41 ^",
    "v_cvt_scale_pk8_f16_fp8 v[0:3], v[4:5], v6 ^",
    "v_swmmac_f32_16x16x32_f16 v[0:7], v?, v?, v9 ^",
    "v_dual_mul_f32 v0, v1, v2 :: v_dual_bitop2_b32 v3, v4, v5 ^",
    "s_load_dword s0, s[0:1], 0 ^",
    "s_load_dword s0, s[0:1], s2 ^",
    "s_atomic_add s0, s[0:1], 0 ^",
    "ds_read_b32 v0, v1 ^",
    "ds_write2_b32 v0, v1, v2 ^",
    "buffer_load_dword v0, off, s[0:3], 0 ^",
    "buffer_load_dword v0, v1, s[0:3], s4 offen ^",
    "buffer_store_dword v0, v1, s[0:3], s4 ^",
    "buffer_store_dword v0, v[2:3], s[0:3], s4 ^",
    "buffer_load_dword off, s[0:3], s4 ^",
    "buffer_atomic_add v0, off, s[0:3], s4 ^",
    "tbuffer_load_format_x v0, off, s[0:3], s4 ^",
    "tbuffer_load_format_x v0, off, s[0:3], ^ s4",
    "flat_load_dword v0, v[0:1] ^",
    "global_store_dword v0, v1, s[0:1] ^",
    "global_atomic_add v0, v1, s[0:1] ^",
    "global_atomic_add v0, v1, v2, s[0:1] ^",
    "scratch_load_dword v0, v1, off ^",
    "global_wb ^",
    "image_load v?, v?, s[0:7] ^",
    "image_sample_d v?, v?, s[0:7], s[8:11] dmask:0x7 ^",
    "image_gather4 v?, v?, s[0:7], s[8:11] dmask:0x1 ^",
    "image_atomic_add v?, v?, s[0:7] dmask:0x1 ^",
    "image_store v?, v?, s[0:7] dmask:0x3 dim:2D ^",
    "exp mrt0 v0, v0, v1, v1 ^",
];

const GENERATIONS: [&str; 15] = [
    "gfx600", "gfx700", "gfx802", "gfx810", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030",
    "gfx1100", "gfx1150", "gfx1200", "gfx1250",
];

/// What a modifier may leave to be written after it.
const ENDINGS: [&str; 9] =
    ["", " offen", " addr64", " lds", " dim:1D", " glc", " sc0", " th:TH_ATOMIC_RETURN", " scope:SCOPE_SYS"];

/// The line with sizes and an ending with which it assembles, and drops no bits.
fn finished(line: &str, target: &Target) -> Option<String> {
    if line.contains("v?") {
        let ranges = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16].map(|count| format!("v[16:{}]", 15 + count));
        // On gfx12, an image's address must be a list.
        let lists = (1..4).map(|rest| format!("[{}v1]", "v1, ".repeat(rest)));
        let lists = lists.chain((3..8).map(|last| format!("[v1, v1, v1, v[2:{last}]]")));
        let lists = lists.filter(|_| target.generation() == 12 && line.matches("v?").count() == 1);
        return ranges
            .into_iter()
            .chain(lists)
            .find_map(|registers| finished(&line.replacen("v?", &registers, 1), target));
    }
    let is_valid = |line: &str| assembled(&line.replace('^', ""), target).is_ok_and(|valid| valid.warning().is_none());
    ENDINGS.iter().map(|ending| format!("{line}{ending}")).any(|ended| is_valid(&ended)).then(|| line.to_owned())
}

#[test]
fn every_modifier_and_value_offered_is_accepted() {
    let mut tried = std::collections::HashSet::new();
    for target in GENERATIONS.map(target) {
        let is_on_target =
            |sample: &&&str| processors_with(sample.split(' ').next().unwrap()).contains(target.processor());
        for sample in SAMPLES.iter().filter(is_on_target) {
            let Some(sized) = finished(sample, &target) else { continue };
            for modifier in offered(&sized, &target).items.iter().filter(|item| item.kind == CompletionKind::Modifier) {
                let label = &modifier.label;
                let values = offered(&sized.replace('^', &format!("{label}^")), &target);
                let mut written = Vec::from_iter(values.items.iter().map(|value| format!("{label}{}", value.label)));
                match written[..] {
                    _ if !label.ends_with(':') => written = vec![label.clone()],
                    [] if values.takes_expression => written.push(format!("{label}1")),
                    _ => assert!(!written.is_empty(), "{sized}: no value for {label} on {target:?}"),
                }
                for line in written.iter().map(|written| sample.replace('^', written)) {
                    assert!(finished(&line, &target).is_some(), "{line} is refused on {target:?}");
                }
                assert!(values.items.iter().all(|value| !value.description.is_empty()), "{label}");
                tried.insert(label.trim_end_matches(':').to_owned());
            }
        }
    }
    let untried = amdgcn_isa::modifier::declarations::MODIFIERS
        .iter()
        .map(|modifier| modifier.name)
        .filter(|name| !tried.contains(*name));
    assert_eq!(Vec::from_iter(untried), ["inst_offset"]);
}

#[test]
fn every_name_offered_in_an_operand_is_accepted() {
    let samples = [
        "s_waitcnt ^",
        "s_waitcnt vmcnt(0) ^",
        "s_waitcnt_depctr ^",
        "s_delay_alu instid0(^)",
        "s_delay_alu instskip(^)",
        "s_getreg_b32 s0, hwreg(^)",
        "s_sendmsg sendmsg(^)",
        "s_sendmsg_rtn_b32 s0, sendmsg(^)",
        "s_set_gpr_idx_mode gpr_idx(^)",
        "ds_swizzle_b32 v0, v1 offset:swizzle(^)",
        "exp ^ v0, v0, v0, v0",
        "v_interp_mov_f32 v0, ^, attr0.x",
        "tbuffer_load_format_x v0, off, s[0:3], s4 format:[^]",
        "s_mov_b64 ^, 0",
        "v_add_f32 v0, ^, v1",
        "v_add_f64 v[0:1], s[2:3], ^",
        "v_cndmask_b32 v0, v1, v2, ^",
        "s_load_dwordx4 ^, s[0:1], 0",
        "global_load_dwordx2 ^, v0, s[0:1]",
    ];
    for sample in samples {
        let mut count = 0;
        for target in GENERATIONS.map(target) {
            for item in offered(sample, &target).items {
                let text = item.snippet.as_deref().map_or(item.label.clone(), with_defaults);
                // The user types a counter's value and its closing bracket.
                let text = if text.ends_with('(') { text + "0)" } else { text };
                // A message may need an operation, which is offered in its turn.
                let operations = labels(&sample.replace('^', &format!("{text}, ^")), &target);
                let texts = match item.label.starts_with("MSG_") && !operations.is_empty() {
                    true => operations.iter().map(|operation| format!("{text}, {operation}")).collect(),
                    false => vec![text],
                };
                for line in texts.iter().map(|text| sample.replace('^', text)) {
                    assert!(assembled(&line, &target).is_ok(), "{line} is refused on {target:?}");
                }
                assert!(!item.description.is_empty(), "{}", item.label);
                count += 1;
            }
        }
        assert!(count > 0, "nothing is offered for {sample}");
    }
}

#[test]
fn every_modifier_of_a_valid_line_is_offered_at_its_place_and_has_a_meaning() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut count = 0;
    for target in GENERATIONS.map(target) {
        for _ in 0..150 {
            let line = amdgcn_isa::sample::sample(&target, &mut || random.u64(..)).line;
            let Ok(instruction) = assembled(&line, &target) else { continue };
            for operand in instruction.operands().iter().filter(|operand| operand.role != Role::Punctuation) {
                let meaning = meaning_at(&instruction, &line, operand.span.start).expect(&line);
                assert!(meaning.span == operand.span && !meaning.summary.is_empty(), "{line}");
                let Some(modifier) = operand.modifier() else { continue };
                let items = complete(&line, &tokens_of(&line), operand.span.start + 1, &target, &mut NoSymbols).items;
                let is_offered = items.iter().any(|item| item.label.trim_end_matches(':') == modifier.name);
                assert!(is_offered, "{} in {line} on {target:?}", modifier.name);
                count += 1;
            }
        }
    }
    assert!(count > 1000, "only {count} modifiers were tried");
}

/// Turns each `${1:text}` into its text.
fn with_defaults(snippet: &str) -> String {
    let mut parts = snippet.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + &part[2..].replacen('}', "", 1))
}

#[test]
fn the_signature_and_its_active_operand_follow_the_cursor() {
    for (name, marked, expected) in [
        ("gfx900", "v_fma_f32 ^", "v_fma_f32 <vdst>, src0, src1, src2 [clamp] [mul:|div:]"),
        ("gfx900", "v_fma_f32 v0, v[1 + ^", "v_fma_f32 vdst, <src0>, src1, src2 [clamp] [mul:|div:]"),
        ("gfx900", "v_fma_f32 v0, \\a, ^", "v_fma_f32 vdst, src0, <src1>, src2 [clamp] [mul:|div:]"),
        ("gfx900", "v_fma_f32 v0^, v1, v2, v3", "v_fma_f32 <vdst>, src0, src1, src2 [clamp] [mul:|div:]"),
        ("gfx900", "v_fma_f32 v0, v1, v2, v3 mul:^", "v_fma_f32 vdst, src0, src1, src2 [clamp] [<mul:|div:>]"),
        ("gfx900", "v_add_f32 v0, v1, ^", "v_add_f32_e32 vdst, src0, <src1>"),
        ("gfx900", "v_add_f32 v0, v1, s2^", "v_add_f32_e64 vdst, src0, <src1> [clamp] [mul:|div:]"),
        ("gfx900", "s_setreg_b32 hwreg(1, ^", "s_setreg_b32 <hwreg>, sdst"),
        ("gfx900", "s_waitcnt vmcnt(0) ^", "s_waitcnt <counters>"),
        ("gfx900", "global_load_dword v0, v1, ^", "global_load_dword vdst, vaddr, <saddr> [offset:] [glc slc]"),
        ("gfx1100", "v_dual_mul_f32 v0, ^", "v_dual_mul_f32 vdstx, <src0x>, src1x :: ..."),
        (
            "gfx1100",
            "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, ^",
            "v_dual_mov_b32 vdstx, src0x :: v_dual_mov_b32 vdsty, <src0y>",
        ),
        ("gfx1100", "image_load v0, [v1, v^2], s[0:7]", "image_load vdata, [vaddr, <vaddr1>], srsrc"),
    ] {
        let (line, cursor) = split(marked);
        let help = signature_help(&line, &tokens_of(&line), cursor, &target(name), &mut NoSymbols).unwrap();
        let signature = &help.signatures[help.active_signature];
        let span = signature.parameters[help.active_parameter.expect(marked)].span;
        let mut label = signature.label.clone();
        label.replace_range(span.range(), &format!("<{}>", span.text(&signature.label)));
        assert!(label.starts_with(expected), "{marked}: {label}");
    }
}

#[test]
fn no_line_and_no_cursor_panics() {
    let pieces = [
        " ", " ", ", ", ",", "v0", "v[", "s[0:3]", "[", "]", "(", ")", ":", "::", "|", "-", "abs(", "off", "offset:",
        "format:", "dim:", "2D", "hwreg(", "sendmsg(", "vmcnt(", "glc", "th:", "\\x", "é", "\"", "/*", "v65535", "1.5",
        "op_sel:[", "dfmt:1", "{",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for target in Processor::all().step_by(4).map(Target::new) {
        let names = Vec::from_iter(mnemonics(&target));
        for _ in 0..30 {
            let mut line = format!("{} ", random.choice(&names).unwrap());
            line.extend((0..random.usize(..10)).map(|_| random.choice(pieces).unwrap()));
            for cursor in 0..=line.len() as u32 + 1 {
                let span = complete(&line, &tokens_of(&line), cursor, &target, &mut NoSymbols).span;
                assert!(span.start <= cursor && cursor <= span.end, "{line} at {cursor}");
                signature_help(&line, &tokens_of(&line), cursor, &target, &mut NoSymbols);
            }
        }
    }
}
