use std::ops::Range;

use amdgcn_assembler::{BuildOptions, Cancellation, MemoryFiles, Program, assemble};
use amdgcn_isa::launch::{Axis, LaunchValue};
use amdgcn_isa::{Register, RegisterFile};

use super::{Answers, Change, Held, Question, Unknown, Value};
use crate::paths::{PathRun, Tracker};
use crate::{Function, Graph, GraphBuilder, Position};

const V1: Register = Register::new(RegisterFile::Vgpr, 1, 1);
const S8: Register = Register::new(RegisterFile::Sgpr, 8, 1);

/// A kernel of 128 work-items with its arguments at `s[0:1]`. Statements are parted by `|`.
struct Kernel(Program, Graph);

impl Kernel {
    fn new(processor: &str, code: &str) -> Kernel {
        let text = format!(
            ".amdgcn_target \"amdgcn-amd-amdhsa--{processor}\"\n; amdgcn-ls: workgroup-size=128\nk:\n{}\ns_endpgm\n\
             .rodata\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr 32\n\
             .amdhsa_next_free_sgpr 32\n.end_amdhsa_kernel",
            code.replace('|', "\n")
        );
        let program = assemble(&text, &BuildOptions::default(), &MemoryFiles::default());
        let graph = GraphBuilder::default().build(&program);
        Kernel(program, graph)
    }

    /// The position of `s_nop NUMBER`.
    fn mark(&self, number: u8) -> Position {
        let item = self.0.items().iter().position(|item| self.0.text(item.origin).trim() == format!("s_nop {number}"));
        self.1.position_of(&self.0, item.unwrap() as u32).unwrap()
    }

    fn answers(&self, register: Register) -> Answers {
        let questions = [Question { position: self.mark(1), register, is_after: false }];
        self.1.values_at(&self.0, &self.1.kernels(&self.0)[0], &questions, &Cancellation::default()).unwrap()
    }

    /// Whether a wave gets from `s_nop 1` to `s_nop 2` without passing `s_nop 3`.
    fn can_reach(&self) -> bool {
        let function = self.1.function(&self.0, self.mark(1).function);
        let marks = Marks(&function, [1, 2, 3].map(|number| self.mark(number).step));
        let run = PathRun::new(&function, self.1.kernels(&self.0), &marks, &Cancellation::default()).unwrap();
        assert!(run.is_complete);
        !run.arrivals.is_empty()
    }
}

/// The steps at which a mark starts, at which it is a fault, and at which it ends.
struct Marks<'a>(&'a Function<'a>, [usize; 3]);

impl Marks<'_> {
    fn run(&self, steps: Range<usize>) -> (bool, Option<()>) {
        let stop = steps.clone().find(|&step| step == self.1[2]);
        ((steps.start..stop.unwrap_or(steps.end)).contains(&self.1[1]), stop.is_none().then_some(()))
    }
}

impl Tracker for Marks<'_> {
    type Mark = ();

    fn started_in(&self, block: usize) -> Option<()> {
        let steps = self.0.blocks[block].steps.clone();
        steps.contains(&self.1[0]).then(|| self.run(self.1[0]..steps.end).1)?
    }

    fn pass(&self, block: usize, _: &()) -> (bool, Option<()>) {
        self.run(self.0.blocks[block].steps.clone())
    }
}

/// What a register holds at `s_nop 1`.
fn held(processor: &str, code: &str, register: Register) -> Held {
    Kernel::new(processor, code).answers(register).held[0].clone().unwrap()
}

fn known(number: impl Fn(u32) -> u32) -> Value {
    Value { numbers: (0..128).map(number).collect(), terms: Vec::new() }
}

fn constant(number: u32) -> Value {
    Value { numbers: vec![number], terms: Vec::new() }
}

#[test]
fn a_global_index_is_a_multiple_of_the_workgroup_plus_the_lane() {
    let found = held("gfx900", "s_lshl_b32 s8, s2, 7 | v_or_b32 v1, s8, v0 | v_lshlrev_b32 v1, 2, v1 | s_nop 1", V1);
    let terms = vec![(512, Unknown::Launch(LaunchValue::WorkgroupId(Axis::X), 0))];
    assert_eq!((found.value, found.change), (Value { terms, ..known(|item| 4 * item) }, Change::Never));
}

#[test]
fn a_value_is_known_under_the_unknown_mask_that_it_was_written_under() {
    let start =
        "s_load_dword s8, s[0:1], 4 | v_mov_b32 v1, 0 | v_cmp_gt_u32 vcc, s8, v0 | s_and_saveexec_b64 s[4:5], vcc
        s_cbranch_execz end | v_add_u32 v1, 3, v0";
    let inside = held("gfx900", &format!("{start} | s_nop 1 | end:"), V1);
    assert_eq!((inside.value, inside.lanes_are_exact), (known(|item| item + 3), false));
    let after = held("gfx900", &format!("{start} | end: | s_or_b64 exec, exec, s[4:5] | s_nop 1"), V1);
    assert!(after.lanes_are_exact && !after.value.terms.is_empty());
}

#[test]
fn waves_that_part_keep_their_own_values() {
    let code =
        "v_readfirstlane_b32 s8, v0 | s_cmp_eq_u32 s8, 0 | v_mov_b32 v1, 5 | s_cbranch_scc1 end | v_mov_b32 v1, 6
        end: | s_nop 1";
    assert_eq!(held("gfx900", code, V1).value, known(|item| 5 + item / 64));
}

#[test]
fn a_short_loop_is_run_and_a_long_one_keeps_its_stride_and_low_bits() {
    let counted = |rounds: &str, inside: &str, after: &str| {
        format!(
            "s_mov_b32 s9, {rounds} | s_mov_b32 s8, 1 | top: | {inside} | s_add_u32 s8, s8, 8 | s_sub_u32 s9, s9, 1
            s_cmp_lg_u32 s9, 0 | s_cbranch_scc1 top | {after}"
        )
    };
    assert_eq!(held("gfx900", &counted("3", "", "s_nop 1"), S8).value, constant(25));
    for rounds in ["3", "1000", "s2"] {
        let found = held("gfx900", &counted(rounds, "s_nop 1", ""), S8);
        assert_eq!((found.value, found.change), (constant(1), Change::Stride(constant(8))), "{rounds}");
    }
    assert_eq!(held("gfx900", &counted("s2", "", "s_and_b32 s8, s8, 7 | s_nop 1"), S8).value, constant(1));
    assert_eq!(held("gfx900", &counted("s2", "s_nop 1 | s_xor_b32 s8, s8, 64", ""), S8).change, Change::Otherwise);
}

#[test]
fn a_value_that_changes_in_only_some_rounds_has_no_stride() {
    let code = "s_mov_b32 s9, 0 | top: | s_lshr_b32 s8, s9, 1 | s_nop 1 | s_add_u32 s9, s9, 1 | s_cmp_lt_u32 s9, 3
        s_cbranch_scc1 top";
    assert_eq!(held("gfx900", code, S8).change, Change::Otherwise);
}

#[test]
fn the_first_active_lane_is_known_only_where_some_lane_is_on() {
    let after = |guard: &str| {
        let code = format!(
            "s_load_dword s8, s[0:1], 4 | v_cmp_gt_u32 vcc, s8, v0 | s_and_saveexec_b64 s[4:5], vcc | {guard}
            v_mov_b32 v1, 7 | v_readfirstlane_b32 s8, v1 | s_nop 1 | end:"
        );
        held("gfx900", &code, S8).value.as_constant()
    };
    assert_eq!([after("s_cbranch_execz end"), after("")], [Some(7), None]);
}

#[test]
fn calls_spills_and_register_banks_are_followed() {
    let call = "s_branch start | double: | v_lshlrev_b32 v1, 1, v1 | s_setpc_b64 s[30:31]
        start: | v_mov_b32 v1, v0 | s_call_b64 s[30:31], double | s_call_b64 s[30:31], double | s_nop 1";
    assert_eq!(held("gfx900", call, V1).value, known(|item| 4 * item));
    let chosen =
        "s_branch start | v_mov_b32 v2, 0 | s_setpc_b64 s[30:31] | start: | v_mov_b32 v1, v0 | v_mov_b32 v2, v0
        s_swappc_b64 s[30:31], s[2:3] | s_nop 1";
    assert_eq!(held("gfx900", chosen, V1).value, known(|item| item));
    assert!(!held("gfx900", chosen, Register { first: 2, ..V1 }).value.terms.is_empty());
    let banks = "v_mov_b32 v1, v0 | s_set_vgpr_msb 0x40 | v_mov_b32 v1, 7 | s_set_vgpr_msb 0x4001
        v_add_nc_u32 v1, v1, v1 | s_nop 1";
    assert_eq!(held("gfx1250", banks, V1).value, known(|item| item + 7));
    let spill =
        "scratch_store_b32 off, v0, off offset:8 | v_mov_b32 v0, 0 | scratch_load_b32 v1, off, off offset:8 | s_nop 1";
    assert_eq!(held("gfx1100", spill, V1).value, known(|item| item));
    let lanes = "s_load_dword s8, s[0:1], 4 | v_writelane_b32 v2, s8, 0 | v_writelane_b32 v2, s2, 1 | v_readlane_b32 s8, v2, 0 | s_nop 1";
    assert_eq!(held("gfx900", lanes, S8).value.terms, [(1, Unknown::Argument(4))]);
}

#[test]
fn a_run_says_when_its_budget_ran_out() {
    let depth = 24;
    let opening: String = (0..depth).map(|level| format!("s_mov_b32 s{level}, 0 | top{level}: |")).collect();
    let close =
        |level| format!("s_add_u32 s{level}, s{level}, 1 | s_cmp_lt_u32 s{level}, 9 | s_cbranch_scc1 top{level} |");
    let code = opening + &(0..depth).rev().map(close).collect::<String>() + "s_nop 1";
    assert!(!Kernel::new("gfx900", &code).answers(S8).is_complete);
}

#[test]
fn paths_that_no_wave_takes_are_ruled_out() {
    let full_mask = |mask| {
        format!(
            "s_nop 1 | s_mov_b64 s[4:5], {mask} | s_and_b64 vcc, exec, s[4:5] | s_cbranch_vccz use | s_nop 3 | use: | s_nop 2"
        )
    };
    let countdown = |last| {
        format!(
            "s_mov_b32 s8, s2 | top: | s_nop 3 | s_cmp_eq_u32 s8, {last} | s_cbranch_scc1 next | s_nop 1
            next: | s_sub_u32 s8, s8, 1 | s_cmp_lg_u32 s8, 0 | s_cbranch_scc1 top | s_nop 2"
        )
    };
    let parity = |end| {
        format!(
            "s_mov_b32 s8, s2 | top: | s_nop 1 | s_sub_u32 s8, s8, 2 | s_cmp_lg_u32 s8, {end} | s_cbranch_scc1 top
            s_bitcmp1_b32 s2, 0 | s_cbranch_scc1 use | s_nop 3 | use: | s_nop 2"
        )
    };
    for [never, sometimes] in [[-1, 0].map(full_mask), [1, 2].map(countdown), [0, 1].map(parity)] {
        assert!(!Kernel::new("gfx900", &never).can_reach(), "{never}");
        assert!(Kernel::new("gfx900", &sometimes).can_reach(), "{sometimes}");
    }
}
