use amdgcn_ide::edit::{Destination, Weight};

use super::*;

/// The new text, and each leftover after its line's number.
fn ported(build: &Build, to: &str, wave_size: Option<u8>) -> (String, Vec<String>) {
    let ported = build.checker().port(&build.analysis, &Destination { id: to.into(), wave_size }).unwrap();
    let kind = |weight: Weight| if weight == Weight::Note { "note: " } else { "" };
    let leftovers = ported.leftovers.iter().map(|it| format!("{}: {}{}", it.line + 1, kind(it.weight), it.reason));
    (build.rewritten(&ported.rewrite), leftovers.collect())
}

fn kernel(target: &str, code: &str, fields: &str) -> String {
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{target}\"\nk:\n{code}  s_endpgm\n.rodata\n.amdhsa_kernel k\n{fields}\
         .amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel"
    )
}

#[test]
fn a_kernel_gets_its_first_values_where_it_expects_them() {
    let code = |wait: &str| {
        format!(
            "top:\n  s_load_dwordx2 s[0:1], s[4:5], 0 ; amdgcn-ls: allow(cached-poll)\n  {wait}\n  s_cmp_eq_u32 s0, s6\n  s_cbranch_scc1 top\n"
        )
    };
    let fields = ".amdhsa_accum_offset 4\n.amdhsa_user_sgpr_private_segment_buffer 1\n";
    let build = Build::new("gfx90a", &kernel("gfx90a:xnack-", &code("s_waitcnt lgkmcnt(0)"), fields));

    let (text, leftovers) = ported(&build, "gfx942", None);
    let copies = "  s_mov_b64 s[4:5], s[0:1]\n  s_mov_b32 s6, s2\n";
    assert_eq!(
        text,
        kernel("gfx942:xnack-", &(copies.to_owned() + &code("s_waitcnt lgkmcnt(0)")), ".amdhsa_accum_offset 4\n")
    );
    assert!(leftovers.len() == 1 && leftovers[0].contains("x number arrives in `s2`, not `s6`"), "{leftovers:?}");

    let (text, leftovers) = ported(&build, "gfx1201", None);
    let code = copies.replace("s2", "ttmp9") + &code("s_wait_kmcnt 0").replace("dwordx2", "b64");
    let added = ".amdhsa_wavefront_size32 0\n.amdhsa_workgroup_processor_mode 0\n.amdhsa_next_free_vgpr";
    assert_eq!(text, kernel("gfx1201", &code, "").replace(".amdhsa_next_free_vgpr", added));
    assert!(leftovers[0].contains("-mattr=+wavefrontsize64") && leftovers[1].contains("`ttmp9`"), "{leftovers:?}");
}

#[test]
fn the_new_target_s_padding_is_inserted_and_branches_stay() {
    let build = Build::new("gfx90a", "s_cbranch_scc1 2\nv_exp_f32 v0, v1\nv_add_f32 v2, v0, v0\ns_endpgm");
    let expected = "s_cbranch_scc1 .Ltarget1\nv_exp_f32 v0, v1\ns_nop 0\nv_add_f32 v2, v0, v0\n.Ltarget1:\ns_endpgm";
    assert_eq!(ported(&build, "gfx942", None), (expected.into(), vec![]));
}

#[test]
fn a_macro_is_ported_in_its_body_and_keeps_its_parameters() {
    let text = |body: &str| format!(".macro step to, n\n  {body}\n.endm\nstep 4, 1\nstep 5, 0");
    let build = Build::new("gfx1100", &text("buffer_load_b32 v[\\to], off, s[0:3], 0 slc\n  s_waitcnt lgkmcnt(\\n)"));
    let body = "buffer_load_b32 v[\\to], off, s[0:3], null th:TH_LOAD_NT\n  s_wait_dscnt \\n\n  s_wait_kmcnt 0";
    assert_eq!(ported(&build, "gfx1201", None), (text(body), vec![]));
}

#[test]
fn what_cannot_be_rewritten_is_listed() {
    let text =
        ".include \"a.inc\"\n.macro run op\n\\op\n.endm\nrun s_barrier\n.if 0\ns_barrier\n.endif\n.long 0xbfbd0000";
    let build = Build::with_includes("gfx1100", text, &[("a.inc", "s_barrier")]);
    let (new, leftovers) = ported(&build, "gfx1201", None);
    assert_eq!(new, text);
    for part in
        ["3: this has to change", "7: note: this branch", "9: these words are `s_barrier`", "1: this has to change too"]
    {
        assert!(leftovers.iter().any(|left| left.starts_with(part)), "no {part:?} in {leftovers:#?}");
    }
}

#[test]
fn lane_masks_change_only_on_request() {
    let build = Build::new("gfx900", "v_cmp_eq_u32 vcc, v0, v1\ns_and_b64 exec, exec, vcc");
    assert_eq!(ported(&build, "gfx1100", None).0, "v_cmp_eq_u32 vcc, v0, v1\ns_and_b64 exec, exec, vcc");
    let (text, leftovers) = ported(&build, "gfx1100", Some(32));
    assert_eq!(text, "v_cmp_eq_u32 vcc_lo, v0, v1\ns_and_b32 exec_lo, exec_lo, vcc_lo");
    assert!(leftovers.len() == 1 && leftovers[0].starts_with("1: waves now have 32 lanes"), "{leftovers:?}");
}

/// What keeps the port of a function from being finished.
fn unfinished(from: &str, to: &str, code: &str) -> Vec<String> {
    let (_, mut leftovers) = ported(&Build::new(from, &format!("{code}\ns_setpc_b64 s[30:31]")), to, None);
    leftovers.retain(|left| !left.contains(": note: "));
    leftovers
}

#[test]
fn a_line_that_assembles_with_another_meaning_is_listed() {
    for (from, to, code, reason) in [
        ("gfx942", "gfx950", "v_cvt_f32_fp8 v0, v1", "as FNUZ on gfx942 and as OCP on gfx950"),
        ("gfx942", "gfx1201", "v_cvt_pk_bf8_f32 v0, v1, v2", "as FNUZ on gfx942 and as OCP on gfx1201"),
        ("gfx942", "gfx950", "v_mfma_f32_16x16x32_fp8_fp8 v[0:3], v[4:5], v[6:7], 0", "as FNUZ"),
        ("gfx90a", "gfx942", "v_mfma_f32_16x16x16f16 v[0:3], v[4:5], v[6:7], 0", "last bits"),
        ("gfx1030", "gfx900", "v_add_f16 v0, v1, v2", "keeps the other half"),
        ("gfx900", "gfx942", "ds_read_u16_d16_hi v1, v0", "keeps the other half"),
        ("gfx900", "gfx1030", "v_add_f16 v0, v1, v2 row_shr:1", "keeps the other half"),
        ("gfx90a", "gfx1100", "ds_bpermute_b32 v1, v3, v0", "reaches other lanes"),
        ("gfx1100", "gfx1030", "v_dot4_i32_iu8 v0, v1, v2, 0 neg_lo:[1,0,0]", "a signed and an unsigned"),
        ("gfx1100", "gfx1201", "v_max_f32 v0, v1, v2", "signalling NaN"),
        ("gfx1100", "gfx1201", "v_mul_f32 v0, v1, v2 mul:2", "another result"),
        ("gfx803", "gfx900", "s_mov_b32 m0, 256\nds_write_b32 v0, v1", "`m0` may limit"),
        ("gfx900", "gfx803", "ds_write_b32 v0, v1", "against `m0`"),
        ("gfx900", "gfx1030", "buffer_store_dword v0, off, s[0:3], 0", "buffer resource"),
        ("gfx900", "gfx1030", "s_getreg_b32 s0, hwreg(HW_REG_STATUS)", "other fields"),
        ("gfx1030", "gfx1100", "image_load v0, v1, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D", "it is not known"),
        ("gfx90a", "gfx942", "global_load_dword v0, v[2:3], off glc", "synchronises through memory"),
        ("gfx900", "gfx1030", "s_mov_b32 s0, .amdgcn.gfx_generation_number", "follows the target"),
    ] {
        let leftovers = unfinished(from, to, code);
        assert!(leftovers.iter().any(|left| left.contains(reason)), "{code}, {from} to {to}: {leftovers:?}");
    }
}

#[test]
fn a_line_whose_surroundings_keep_its_meaning_is_carried_over() {
    for (from, to, code) in [
        ("gfx1100", "gfx1201", "v_max_f32 v1, v1, v1\nv_add_f32 v3, v2, v2\nv_mov_b32 v2, v3\nv_min_f32 v0, v1, -v2"),
        ("gfx803", "gfx900", "s_mov_b32 m0, -1\nds_write_b32 v0, v1"),
        ("gfx900", "gfx1030", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)"),
        ("gfx90a", "gfx942", "v_mfma_f32_16x16x4f32 v[0:3], v4, v5, 0"),
        ("gfx1030", "gfx1100", "s_endpgm\n.p2alignl 6, 0xbf9f0000\n.fill 48, 4, 0xbf9f0000"),
    ] {
        assert_eq!(unfinished(from, to, code), [""; 0], "{code}, {from} to {to}");
    }
}

#[test]
fn a_half_that_was_cleared_still_is() {
    let text = |body: &str| format!(".macro add to\n  {body}\n.endm\nadd 1\nadd 2");
    let (new, leftovers) = ported(&Build::new("gfx900", &text("v_mul_f16 v[\\to], v0, v0")), "gfx1030", None);
    assert_eq!(new, text("v_mul_f16 v[\\to], v0, v0\n  v_and_b32 v[\\to], 0xffff, v[\\to]"));
    assert!(leftovers.iter().all(|left| left.contains(": note: ")), "{leftovers:?}");
    let build = Build::new("gfx803", "v_mad_u16 v1, v0, 2, 1");
    assert_eq!(ported(&build, "gfx900", None).0, "v_mad_u16 v1, v0, 2, 1\nv_and_b32 v1, 0xffff, v1");
}

#[test]
fn a_branch_in_a_macro_that_no_call_takes_is_listed() {
    let text = ".macro shift wide\n.if \\wide\nv_nop\n.else\nv_lshl_b32 v0, v0, 2\n.endif\n.endm\nshift 1";
    let leftovers = unfinished("gfx700", "gfx900", text);
    assert!(leftovers.len() == 1 && leftovers[0].starts_with("5: this branch"), "{leftovers:?}");
}

#[test]
fn a_macro_that_nothing_calls_is_unfinished_in_a_library_and_a_note_beside_a_kernel() {
    let definition = ".macro dot sum\nv_dot4_i32_i8 \\sum, v1, v2, \\sum\n.endm\n";
    let leftovers = unfinished("gfx1030", "gfx1100", definition);
    assert!(leftovers.len() == 1 && leftovers[0].starts_with("2: nothing here calls"), "{leftovers:?}");

    let (_, leftovers) = ported(&Build::new("gfx1030", &kernel("gfx1030", definition, "")), "gfx1100", None);
    assert!(leftovers.iter().any(|left| left.starts_with("4: note: nothing here calls")), "{leftovers:?}");
    assert!(leftovers.iter().all(|left| left.contains(": note: ")), "{leftovers:?}");
}

#[test]
fn an_addend_follows_the_code_that_the_port_adds() {
    let text = |wait: &str, add: &str, addend: u32| {
        format!(
            "s_load_b32 s6, s[0:1], 0\nds_load_b32 v1, v0\ns_getpc_b64 s[4:5]\n{wait}\n{add} s4, s4, table@rel32@lo+{addend}"
        )
    };
    let build = Build::new("gfx1100", &text("s_waitcnt lgkmcnt(0)", "s_add_u32", 8));
    assert_eq!(ported(&build, "gfx1201", None).0, text("s_wait_dscnt 0\ns_wait_kmcnt 0", "s_add_co_u32", 12));
}
