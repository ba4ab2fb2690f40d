use std::collections::BTreeSet;

use amdgcn_isa::semantics::{Space, Unit};
use amdgcn_isa::{Instruction, Processor, Role, Target, assemble, sample};
use amdgcn_syntax::{LexState, NoSymbols, lex_line};

use crate::{Formula, Modes};

fn target(description: &str) -> Target {
    let (name, attributes) = description.split_once(' ').unwrap_or((description, ""));
    Target::new(Processor::from_name(name).unwrap()).with_attributes(attributes).unwrap()
}

fn formula(line: &str, processor: &str) -> Formula {
    let mut tokens = Vec::new();
    lex_line(line, LexState::Code, &mut tokens);
    Formula::of(&assemble(line, &tokens, &target(processor), &mut NoSymbols).unwrap(), Modes::COMPILED).unwrap()
}

/// The mnemonics that have no formula, by how they start. `docs/run.md` tells users the same.
const WITHOUT_FORMULA: &[&str] = &[
    // Graphics and ray tracing.
    "v_interp_",
    "v_screen_partition_",
    "ds_bvh_",
    "ds_direct_load",
    "ds_param_load",
    "lds_",
    "global_atomic_ordered_add",
    "s_get_waveid_in_workgroup",
    // Tensor descriptors, and barriers other than the workgroup's own. A signal or a wait for that one has a formula.
    "tensor_",
    "s_barrier_",
    "s_get_barrier_state",
    "s_wakeup_barrier",
    "ds_atomic_async_barrier_arrive",
    "ds_atomic_barrier_arrive",
    // Messages other than the request for the time.
    "s_sendmsg_rtn_",
    // No compiler uses these ways to branch and to skip instructions.
    "s_cbranch_g_fork",
    "s_cbranch_i_fork",
    "s_cbranch_join",
    "s_subvector_loop_",
    "s_setvskip",
    "s_scratch_",
    "v_cvt_scale_pk",
    "v_mfma_ld_scale",
    "v_wmma_ld_scale",
    "v_movrel",
    "v_perm_pk16",
    "v_permlane_idx_gen",
    "ds_load_tr4",
    "ds_load_tr6",
    "global_load_tr4",
    "global_load_tr6",
];

fn is_listed(instruction: &Instruction) -> bool {
    let is_graphics = instruction.encoding().is_image() || instruction.unit() == Unit::Export;
    let is_gds = instruction.memory().is_some_and(|memory| memory.space == Space::Gds);
    // This form reports whether the memory of a sparse texture is resident.
    let asks_for_residency = instruction.number(Role::Tfe) == Some(1);
    is_graphics
        || is_gds
        || instruction.mnemonic().contains("_src2_")
        || asks_for_residency
        || WITHOUT_FORMULA.iter().any(|start| instruction.mnemonic().starts_with(start))
}

#[test]
fn every_form_has_a_formula_or_is_listed() {
    let targets =
        ["gfx600", "gfx701", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030"];
    let newer = ["gfx1151 +wavefrontsize64,-real-true16", "gfx1201 +real-true16", "gfx1250"];
    let (mut random, mut missing) = (fastrand::Rng::with_seed(1), BTreeSet::new());
    for target in targets.into_iter().chain(newer).map(target) {
        let is_listed_form = |it: &Instruction| is_listed(it) && it.number(Role::Gds) != Some(1);
        let has_formula = |it: &Instruction| Formula::of(it, Modes::COMPILED).is_some() || is_listed_form(it);
        let refused = sample::refused_forms(&target, &mut || random.u64(..), has_formula);
        missing.extend(refused.iter().filter(|it| !is_listed(it)).map(Instruction::mnemonic));
    }
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn a_renamed_instruction_has_the_same_formula() {
    let wave64 = "gfx1100 +wavefrontsize64";
    assert_eq!(formula("v_add_u32 v0, v1, v2", "gfx906"), formula("v_add_nc_u32_e64 v0, v1, v2", wave64));
    assert_eq!(formula("v_add_u32 v0, vcc, v1, v2", "gfx803"), formula("v_add_co_u32 v0, vcc, v1, v2", wave64));
    assert_eq!(formula("s_load_dword s0, s[2:3], 4", "gfx700"), formula("s_load_b32 s0, s[2:3], 16", wave64));
}

#[test]
fn one_name_has_another_formula_where_its_meaning_changed() {
    let differs = |line: &str, old: &str, new: &str| formula(line, old) != formula(line, new);
    assert!(differs("v_cvt_f32_fp8 v0, v1", "gfx942", "gfx950"));
    assert!(differs("v_add_f16 v0, v1, v2", "gfx906", "gfx1030 +wavefrontsize64"));
    assert!(differs("v_mad_u16 v0, v1, v2, v3", "gfx803", "gfx906"));
    assert!(differs("ds_bpermute_b32 v0, v1, v2", "gfx906", "gfx1030 +wavefrontsize64"));
    assert!(differs("v_dot4_i32_i8 v0, v1, v2, v3", "gfx906", "gfx1100 +wavefrontsize64"));
}
