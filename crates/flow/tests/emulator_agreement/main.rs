//! Holds what the dry run claims about random kernels to what the emulator computes, with random arguments.
//!
//! Both evaluate the same formulas, so this tests what only the dry run has: its algebra, its facts from branches, its
//! merging of paths, its summaries of loops, and its skipping of instructions.

mod claims;
mod kernels;

use std::ops::ControlFlow;

use amdgcn_assembler::{BuildOptions, Cancellation, MemoryFiles, Program, assemble};
use amdgcn_emulator::{Kernel, Launch, Machine, Observer, Options, Wave, WaveId};
use amdgcn_flow::dry_run::{Held, Question};
use amdgcn_flow::{Graph, GraphBuilder};
use amdgcn_isa::{Processor, Register, RegisterFile, Target};
use claims::{Counts, Inputs, Visit};
use fastrand::Rng;
use kernels::{ARGUMENT_WORDS, Generator, ROUND_COUNTERS, SCRATCH_BYTES, Source, WORK_ITEMS};
use rustc_hash::FxHashMap;

const KERNELS_PER_TARGET: u64 = 30;
const LAUNCHES_PER_KERNEL: usize = 2;
/// Where `COMPUTE_PGM_RSRC1` lies in a kernel's descriptor.
const RSRC1_OFFSET: usize = 48;

/// A register that an instruction writes, and what the dry run says of it.
struct Claim {
    register: Register,
    line: usize,
    held: Option<Held>,
}

/// By the offset of their instruction. A claim of `None` says that no wave comes there.
type Claims = FxHashMap<u32, Vec<Claim>>;

/// With few questions the dry run skips most instructions, and with many it skips none.
fn ask(program: &Program, graph: &Graph, source: &Source, random: &mut Rng) -> Claims {
    let one_in = [1, 1, 4, 12][random.usize(..4)];
    let (mut questions, mut items) = (Vec::new(), Vec::new());
    for (index, item) in program.items().iter().enumerate() {
        let is_in_body = (item.origin.line as usize) < source.loop_depths.len();
        let Some(id) = item.instruction().filter(|_| is_in_body && random.usize(..one_in) == 0) else { continue };
        let position = graph.position_of(program, index as u32).unwrap();
        for Register { file, first, count, .. } in kernels::written(program.instruction(id)) {
            for number in first..first + u16::from(count) {
                questions.push(Question { position, register: Register::new(file, number, 1), is_after: true });
                items.push(item);
            }
        }
    }
    let answers = graph.values_at(program, &graph.kernels(program)[0], &questions, &Cancellation::default()).unwrap();
    assert!(answers.is_complete, "the budget ran out on\n{}", source.text);
    let mut claims = Claims::default();
    for ((question, item), held) in questions.iter().zip(items).zip(answers.held) {
        let claim = Claim { register: question.register, line: item.origin.line as usize, held };
        claims.entry(item.place.offset).or_default().push(claim);
    }
    claims
}

struct Judge<'a> {
    claims: &'a Claims,
    source: &'a Source,
    arguments: &'a [u32],
    wave_size: usize,
    /// By wave, instruction and claim.
    latest: FxHashMap<(WaveId, u32, usize), Visit>,
    counts: &'a mut Counts,
    failure: Option<String>,
}

impl Observer for Judge<'_> {
    fn before(&mut self, _: &Wave, _: u64) -> ControlFlow<()> {
        if self.failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn after(&mut self, wave: &Wave, instruction: u32) {
        let id = wave.id();
        let first_item = id.wave as usize * self.wave_size;
        let inputs = Inputs { arguments: self.arguments, workgroup: id.workgroup, first_item, lanes: self.wave_size };
        for (index, claim) in self.claims.get(&instruction).into_iter().flatten().enumerate() {
            let Register { file, first, .. } = claim.register;
            let counters = &ROUND_COUNTERS[..self.source.loop_depths[claim.line]];
            let visit = Visit {
                words: (0..self.wave_size).map(|lane| wave.get(file, first, lane)).collect(),
                exec: wave.exec(),
                is_vector: file == RegisterFile::Vgpr,
                rounds: counters.iter().map(|&counter| wave.get(RegisterFile::Sgpr, counter, 0)).collect(),
            };
            let previous = self.latest.get(&(id, instruction, index));
            let verdict = match &claim.held {
                Some(held) => claims::check(held, &visit, previous, &inputs, self.counts),
                None => Err("no wave was to come here".into()),
            };
            if let Err(cause) = verdict {
                let (line, rounds) = (claim.line + 1, &visit.rounds);
                self.failure = Some(format!("{file:?} {first} after line {line}, {id:?}, rounds {rounds:?}: {cause}"));
                return;
            }
            self.latest.insert((id, instruction, index), visit);
        }
    }
}

fn launch(program: &Program, arguments: &[u32]) -> Launch {
    let kernel = &program.kernels()[0];
    let entry = kernel.entry.unwrap();
    let descriptor = program.section_bytes(program.blocks()[0].place.section);
    Launch {
        target: *program.target(),
        image: program.section_bytes(entry.section).into(),
        kernel: Kernel {
            entry: entry.offset,
            request: kernel.declared.request.clone().unwrap(),
            rsrc1: u32::from_le_bytes(*descriptor[RSRC1_OFFSET..].first_chunk().unwrap()),
            scratch_bytes: SCRATCH_BYTES,
            ..Kernel::default()
        },
        workgroups: [2, 1, 1],
        workgroup_size: [WORK_ITEMS, 1, 1],
        dynamic_lds: 0,
        arguments: arguments.iter().flat_map(|word| word.to_le_bytes()).collect(),
        buffers: Vec::new(),
    }
}

fn claims_hold_on(processor: &str) {
    let target = Target::new(Processor::from_name(processor).unwrap());
    let generator = Generator::new(&target, &mut Rng::with_seed(1));
    let mut counts = Counts::default();
    for seed in 0..KERNELS_PER_TARGET {
        let random = &mut Rng::with_seed(seed);
        let source = generator.kernel(random);
        let program = assemble(&source.text, &BuildOptions::default(), &MemoryFiles::default());
        assert!(program.failures().next().is_none() && program.kernels()[0].is_valid, "{}", source.text);
        let claims = ask(&program, &GraphBuilder::default().build(&program), &source, random);
        for _ in 0..LAUNCHES_PER_KERNEL {
            let arguments = [(); ARGUMENT_WORDS].map(|()| kernels::word(random));
            let options = Options { checks: false, ..Options::default() };
            let mut machine = Machine::new(&launch(&program, &arguments), &options).unwrap();
            let mut judge = Judge {
                claims: &claims,
                source: &source,
                arguments: &arguments,
                wave_size: target.wave_size().into(),
                latest: FxHashMap::default(),
                counts: &mut counts,
                failure: None,
            };
            machine.watch(u64::MAX, &mut judge);
            if let Some(failure) = judge.failure {
                panic!("{}\nwith seed {seed} and the arguments {arguments:x?}: {failure}", source.numbered());
            }
            assert!(machine.is_complete(), "{}\n{:?}", source.numbered(), machine.findings());
        }
    }
    // A dry run that claimed nothing would agree with everything.
    assert!(counts.values > 3_000 && counts.values_with_unknowns > 500 && counts.strides > 100, "{counts:?}");
}

#[test]
fn claims_hold_on_gcn() {
    claims_hold_on("gfx803");
}

#[test]
fn claims_hold_on_cdna() {
    claims_hold_on("gfx942");
}

#[test]
fn claims_hold_on_rdna() {
    claims_hold_on("gfx1100");
}
