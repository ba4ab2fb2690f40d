use amdgcn_ide::edit::Destination;

use super::*;

/// The new text, and each leftover after its line's number.
fn ported(build: &Build, to: &str, wave_size: Option<u8>) -> (String, Vec<String>) {
    let ported = build.checker().port(&build.analysis, &Destination { id: to.into(), wave_size }).unwrap();
    let leftovers = ported.leftovers.iter().map(|left| format!("{}: {}", left.line + 1, left.reason));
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
    let build = Build::new("gfx1100", &text("buffer_load_b32 v[\\to], off, s[0:3], 0 glc\n  s_waitcnt lgkmcnt(\\n)"));
    let body = "buffer_load_b32 v[\\to], off, s[0:3], null scope:SCOPE_SYS\n  s_wait_dscnt \\n\n  s_wait_kmcnt 0";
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
        ["3: this has to change", "7: this branch", "9: these words are `s_barrier`", "1: this has to change too"]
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
    assert!(leftovers[0].starts_with("1: waves now have 32 lanes"), "{leftovers:?}");
}
