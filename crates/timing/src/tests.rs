//! The expected cycles are those of published microbenchmarks and traces, which `docs/timing.md` names.

use amdgcn_isa::{Processor, Target, assemble};
use amdgcn_syntax::{LexState, NoSymbols, lex_line};

use super::*;

struct Run {
    processor: &'static str,
    residents: Residents,
    memory: MemoryAssumptions,
    circumstances: Circumstances,
    /// The index of an instruction that lies across two lines of the instruction buffer.
    late_fetch: Option<usize>,
}

/// One workgroup, of so many waves.
fn on(processor: &'static str, waves: usize) -> Run {
    let residents = Residents { waves_per_simd: 0, extra_barriers: vec![0; waves] };
    Run {
        processor,
        residents,
        memory: MemoryAssumptions::default(),
        circumstances: Circumstances::default(),
        late_fetch: None,
    }
}

impl Run {
    /// `code` has `|` between its instructions. The round has no branch of its own.
    fn timeline(&self, code: &str) -> Timeline {
        let target = Target::new(Processor::from_name(self.processor).unwrap());
        let operation = |(index, line): (usize, &str)| {
            let mut tokens = Vec::new();
            lex_line(line, LexState::Code, &mut tokens);
            let instruction = assemble(line, &tokens, &target, &mut NoSymbols).unwrap();
            Operation {
                work: Work::of(&instruction, self.circumstances),
                is_fetched_late: self.late_fetch == Some(index),
            }
        };
        let round = Vec::from_iter(code.split('|').map(str::trim).enumerate().map(operation));
        Timeline::of(&round, &self.residents, &Rates::of(&target, self.memory).unwrap())
    }

    fn cycles(&self, code: &str) -> u32 {
        self.timeline(code).cycles
    }
}

const MFMA: &str = "v_mfma_f32_16x16x16_bf16 a[0:3], v[0:1], v[2:3], a[0:3]";
const ADD: &str = "v_add_f32 v4, v4, v4";
const LOAD: &str = "global_load_dwordx4 v[0:3], v4, s[0:1]";

#[test]
fn a_matrix_product_hides_three_plain_instructions() {
    let with_additions = |count: usize| on("gfx942", 1).cycles(&[vec![MFMA], vec![ADD; count]].concat().join("|"));
    assert_eq!([0, 3, 4, 5].map(with_additions), [16, 16, 20, 24]);
}

#[test]
fn packed_floats_and_transcendentals_do_not_hide() {
    let packed = "v_pk_add_f32 v[4:5], v[4:5], v[4:5]";
    assert_eq!(on("gfx942", 1).cycles(&format!("{MFMA} | {packed}")), 16 + 12);
    assert_eq!(on("gfx942", 1).cycles(&format!("{MFMA} | {packed} | {packed}")), 16 + 16);
    assert_eq!(on("gfx942", 1).cycles(&format!("{MFMA} | v_exp_f32 v4, v4")), 20);
    assert_eq!(["gfx942", "gfx950"].map(|processor| on(processor, 8).cycles("v_exp_f32 v4, v4")), [2 * 16, 2 * 8]);
}

#[test]
fn the_simds_share_lds() {
    let read = "ds_read_b128 v[0:3], v4";
    assert_eq!([on("gfx942", 1), on("gfx942", 4), on("gfx950", 4)].map(|run| run.cycles(read)), [16, 32, 16]);
    let mut with_conflict = on("gfx950", 4);
    with_conflict.circumstances.conflict_cycles = 4;
    let timeline = with_conflict.timeline(read);
    assert_eq!((timeline.cycles, timeline.bottleneck), (32, Bottleneck::Saturated(Resource::Lds)));
    assert_eq!(on("gfx942", 4).cycles("ds_write_b64 v4, v[0:1]"), 24);
    assert_eq!(on("gfx942", 1).cycles("ds_read_b64 v[0:1], v4 | s_waitcnt lgkmcnt(0)"), 56);
}

#[test]
fn a_wait_names_its_load_and_follows_the_assumed_latency() {
    let mut run = on("gfx942", 1);
    let code = format!("s_nop 0 | {LOAD} | s_waitcnt vmcnt(0)");
    let timeline = run.timeline(&code);
    assert_eq!(timeline.bottleneck, Bottleneck::Mostly(Activity::AwaitingMemory));
    assert_eq!(timeline.operations[2].stalls[0].0, Cause::Memory(1));
    run.memory.latency += 400;
    assert_eq!(run.cycles(&code), timeline.cycles + 400);
}

#[test]
fn spills_come_from_l2_while_they_fit() {
    let reload = "scratch_load_dwordx4 v[0:3], off, off | s_waitcnt vmcnt(0)";
    let cycles_each = |count: usize| on("gfx942", 1).cycles(&vec![reload; count].join("|")) / count as u32;
    assert_eq!([100, 120].map(cycles_each), [260, 548]);
}

#[test]
fn a_non_temporal_load_comes_from_hbm() {
    let cycles = |modifier: &str| on("gfx950", 1).cycles(&format!("{LOAD} {modifier} | s_waitcnt vmcnt(0)"));
    assert_eq!(["", "sc0 sc1", "nt"].map(cycles), [548, 548, 548 + 420]);
}

#[test]
fn the_first_level_cache_limits_the_loads_in_flight() {
    let mut run = on("gfx950", 4);
    run.memory = MemoryAssumptions { latency: 1000, bytes_per_cycle: 64 };
    // Each of the 32 KB is free again after one latency and its own transfer, and a round loads 4 x 8 KB.
    let cycles = run.cycles(&[LOAD; 8].join("|"));
    assert!(cycles.abs_diff(1000 + 16) <= 8, "{cycles}");
}

#[test]
fn a_stall_gives_the_fetch_time_to_catch_up() {
    let run = Run { late_fetch: Some(3), ..on("gfx942", 1) };
    let fma = "v_fma_f32 v4, v4, v4, v4";
    assert_eq!(run.cycles(&[fma; 4].join("|")), 4 * 5);
    assert_eq!(run.timeline(&[fma, MFMA, MFMA, fma].join("|")).operations[3].stalls, []);
}

#[test]
fn a_prefetch_hides_its_latency_until_it_is_drained() {
    let products = [MFMA; 48].join("|");
    let cycles = |count: u8| on("gfx942", 1).cycles(&format!("{LOAD} | s_waitcnt vmcnt({count}) | {products}"));
    assert_eq!(cycles(1), 48 * 16);
    assert!(cycles(0) > 48 * 16 + MemoryAssumptions::default().latency);
}

#[test]
fn an_extra_barrier_lets_one_wave_multiply_while_another_waits() {
    let code = format!("{} | s_barrier | {} | s_barrier", ["s_nop 15"; 4].join("|"), [MFMA; 16].join("|"));
    let mut run = on("gfx942", 8);
    let in_step = run.cycles(&code);
    run.residents.extra_barriers[4..].fill(1);
    let taking_turns = run.timeline(&code);
    assert!(in_step >= 3 * 256 && taking_turns.cycles < 2 * 256 + 32, "{in_step} and {}", taking_turns.cycles);
    assert_eq!(taking_turns.bottleneck, Bottleneck::Saturated(Resource::MatrixUnit));
    assert!(taking_turns.spans.iter().all(|span| [0, 4].contains(&span.wave) && span.end <= taking_turns.drawn_cycles));
}

#[test]
fn priority_decides_which_wave_gets_the_matrix_unit() {
    // The two waves of a SIMD are one barrier apart, so each half of the round competes with the other.
    let products = [MFMA; 8].join("|");
    let stall_of_first_products = |priority: u8| {
        let mut run = on("gfx942", 8);
        run.residents.extra_barriers[4..].fill(1);
        let code = format!("s_setprio {priority} | {products} | s_setprio 0 | s_barrier | {products} | s_barrier");
        let waits_for_unit = |time: &OperationTime| time.stalls.iter().map(|stall| stall.1).sum::<f64>();
        run.timeline(&code).operations[1..9].iter().map(waits_for_unit).sum::<f64>().round() as u32
    };
    assert!(stall_of_first_products(3) <= 7 * 12 + 16, "it waits for at most one product of the other wave");
    assert!(stall_of_first_products(0) > 7 * 12 + 32);
}

#[test]
fn scalar_code_waits_for_a_comparison_of_the_valu() {
    let timeline = on("gfx942", 1).timeline("v_cmp_eq_u32 vcc, 0, v0 | s_and_b64 s[0:1], vcc, exec");
    assert_eq!((timeline.cycles, timeline.operations[1].stalls[0].0), (24, Cause::Result(0)));
}

#[test]
fn other_targets_have_no_model() {
    let has_model = |name| Rates::of(&Target::new(Processor::from_name(name).unwrap()), Default::default()).is_some();
    assert_eq!(["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1250"].map(has_model), [false, true, true, false, false]);
}
