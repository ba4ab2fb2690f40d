use std::collections::BTreeSet;

use amdgcn_isa::semantics::{Direction, Space, Unit};
use amdgcn_isa::{Access, Instruction, Processor, Register, Role, Target, assemble, sample};
use amdgcn_syntax::{LexState, NoSymbols, lex_line};

use crate::{Formula, Modes, arithmetic_operations};

fn target(description: &str) -> Target {
    let (name, attributes) = description.split_once(' ').unwrap_or((description, ""));
    Target::new(Processor::from_name(name).unwrap()).with_attributes(attributes).unwrap()
}

fn instruction(line: &str, processor: &str) -> Instruction {
    let mut tokens = Vec::new();
    lex_line(line, LexState::Code, &mut tokens);
    assemble(line, &tokens, &target(processor), &mut NoSymbols).unwrap()
}

fn formula(line: &str, processor: &str) -> Formula {
    Formula::of(&instruction(line, processor), Modes::COMPILED).unwrap()
}

/// The mnemonics that have no formula, by how they start. `docs/run.md` tells users the same.
const WITHOUT_FORMULA: &[&str] = &[
    // Graphics, ray tracing, and the ordered counters that stand in for those of the GDS.
    "v_interp_",
    "v_screen_partition_",
    "ds_bvh_",
    "ds_direct_load",
    "ds_param_load",
    "lds_",
    "global_atomic_ordered_add",
    // Only a trap handler stops a copy of a tensor, or saves its state.
    "tensor_save",
    "tensor_stop",
    // gfx1250's named barriers and barriers in the LDS. AMD has published their meaning, but the checks for races know
    // only the workgroup's own barrier and would raise false alarms. A signal or a wait for that one has a formula.
    "s_barrier_",
    "s_get_barrier_state",
    "s_wakeup_barrier",
    "ds_atomic_async_barrier_arrive",
    "ds_atomic_barrier_arrive",
    // The answers to messages other than the request for the time come from the driver.
    "s_sendmsg_rtn_",
    // Only gfx10 has these, and no compiler uses them. AMD's machine-readable descriptions do not say how they work.
    "s_subvector_loop_",
    // These are the first half of a scaled matrix product, which has a formula as a whole.
    "v_mfma_ld_scale",
    "v_wmma_ld_scale",
];

fn is_graphics(instruction: &Instruction) -> bool {
    // Copies of tensors share the encoding of images.
    instruction.memory().is_some_and(|memory| memory.space == Space::Image) || instruction.unit() == Unit::Export
}

fn is_listed(instruction: &Instruction) -> bool {
    let is_gds = instruction.memory().is_some_and(|memory| memory.space == Space::Gds);
    // This form reports whether the memory of a sparse texture is resident.
    let asks_for_residency = instruction.number(Role::Tfe) == Some(1);
    is_gds || asks_for_residency || WITHOUT_FORMULA.iter().any(|start| instruction.mnemonic().starts_with(start))
}

/// Whether the formula writes each register that the tables name as a result.
fn writes_its_results(instruction: &Instruction, formula: &Formula) -> bool {
    let written = formula.written_registers();
    let is_written = |access: &Access| {
        let Register { file, first, count, .. } = access.register;
        // A compare-and-swap returns the old value in the first half of the registers that held its two operands.
        let is_atomic = instruction.memory().is_some_and(|memory| memory.direction == Direction::Atomic);
        let count = if is_atomic { count.div_ceil(2) } else { count };
        (first..first + u16::from(count)).all(|number| written.contains(&Register::new(file, number, 1)))
    };
    // A wave of 32 lanes has no other half to swap with.
    let does_nothing = instruction.mnemonic() == "v_permlane64_b32" && instruction.target().wave_size() == 32;
    does_nothing
        || instruction.accesses().filter(|access| access.writes && access.role.is_some()).all(|it| is_written(&it))
}

#[test]
fn every_form_has_a_formula_or_is_listed() {
    let targets =
        ["gfx600", "gfx701", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030"];
    let newer = ["gfx1151 +wavefrontsize64,-real-true16", "gfx1201 +real-true16", "gfx1250"];
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), Vec::new());
    for target in targets.into_iter().chain(newer).map(target) {
        let is_settled = |it: &Instruction| {
            is_graphics(it) || Formula::of(it, Modes::COMPILED).is_some_and(|formula| writes_its_results(it, &formula))
        };
        refused.extend(sample::refused_forms(&target, &mut || random.u64(..), is_settled));
    }
    let missing = BTreeSet::from_iter(refused.iter().filter(|it| !is_listed(it)).map(Instruction::mnemonic));
    assert_eq!(missing, BTreeSet::new());
    for start in WITHOUT_FORMULA {
        assert!(refused.iter().any(|it| it.mnemonic().starts_with(start)), "{start} need not be listed");
    }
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

#[test]
fn a_fused_step_counts_as_two_operations() {
    let per_lane = |line: &str| arithmetic_operations(&instruction(line, "gfx1201")) / 32;
    assert_eq!(per_lane("v_pk_fma_f16 v0, v1, v2, v3"), 4);
    assert_eq!(per_lane("v_dual_fmac_f32 v0, v1, v2 :: v_dual_mul_f32 v3, v4, v5"), 3);
    assert_eq!(per_lane("v_dot4_u32_u8 v0, v1, v2, v3"), 8);
    assert_eq!(per_lane("v_add_nc_u32 v0, v1, v2"), 0);
    assert_eq!(per_lane("v_cvt_pk_rtz_f16_f32 v0, v1, v2"), 0);
}
