//! Draws a kernel that nobody would write, and checks that running it does no harm. The fuzzer uses this file too.

use std::ops::ControlFlow;

use amdgcn_analysis::{Analysis, Analyzer};
use amdgcn_assembler::{BuildOptions, Cancellation, Document, MemoryFiles};
use amdgcn_emulator::{Machine, Observer, Options, Progress, Wave};
use amdgcn_isa::descriptor::DescriptorField;
use amdgcn_isa::{Processor, Target};
use amdgcn_runner::{Prepared, Request, Tracer};
use amdgcn_semantics::{Formula, Modes};

use super::grammar;

/// Gives a number below the one that it is given, which is at most 256.
type Choose<'a> = &'a mut dyn FnMut(usize) -> usize;

/// The grammar's instructions are those of the first three, which have accumulators.
const PROCESSORS: [&str; 14] = [
    "gfx942", "gfx950", "gfx90a", "gfx600", "gfx700", "gfx803", "gfx906", "gfx908", "gfx1010", "gfx1030", "gfx1100",
    "gfx1150", "gfx1201", "gfx1250",
];
const LONGEST_INSTRUCTION: usize = 16;
const EDGE_VALUES: [i64; 12] = [1, 0, 2, 3, 4, 15, 63, 102, 256, 512, 0x1_0000, 0xffff_ffff];

/// How far a case has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Refused,
    Stopped,
    Complete,
}

/// The bytes of an instruction, or nothing if the drawn ones are none.
fn instruction(target: &Target, choose: Choose) -> Option<String> {
    // Many fields must be 0, and the registers that hold addresses have low numbers.
    let mut bytes: [u8; LONGEST_INSTRUCTION] = std::array::from_fn(|_| match choose(4) {
        0 => 0,
        1 => choose(8) as u8,
        _ => choose(256) as u8,
    });
    // Half of all words are VOP2 instructions, whose top bit is 0.
    (bytes[2], bytes[3]) = (choose(256) as u8, if choose(8) == 0 { choose(256) } else { 255 - choose(132) } as u8);
    let decoded = amdgcn_isa::decode(&bytes, target)?;
    // The first instruction that cannot be run hides the rest.
    (Formula::of(&decoded, Modes::COMPILED).is_some() || choose(32) == 1)
        .then(|| format!(".byte {}", Vec::from_iter(decoded.bytes().iter().map(u8::to_string)).join(", ")))
}

fn descriptor(target: &Target, choose: Choose) -> String {
    let mut fields = std::collections::BTreeMap::from([
        (".amdhsa_user_sgpr_kernarg_segment_ptr", 1),
        (".amdhsa_group_segment_fixed_size", 4096),
        (".amdhsa_private_segment_fixed_size", 64),
        (".amdhsa_next_free_vgpr", 16),
        (".amdhsa_next_free_sgpr", 16),
        (".amdhsa_accum_offset", 8),
    ]);
    for _ in 0..choose(4) {
        let field = &DescriptorField::all()[choose(DescriptorField::all().len())];
        let values = Vec::from_iter(EDGE_VALUES.into_iter().filter(|&value| field.takes(value, target)));
        fields.insert(field.name, values[choose(values.len())]);
    }
    fields.retain(|name, _| DescriptorField::named(name).is_some_and(|field| field.is_on(target)));
    String::from_iter(fields.iter().map(|(name, value)| format!("{name} {value}\n")))
}

/// Unless the descriptor moves the pointer to the arguments, the code starts with two buffers in `s[4:7]`.
fn source(choose: Choose) -> String {
    let name = PROCESSORS[choose(PROCESSORS.len())];
    let target = Target::new(Processor::all().find(|it| it.name() == name).expect("it is a known processor"));
    let (workgroups, size) = [("1", "64"), ("2", "128"), ("3x2", "5x3x2")][choose(3)];
    let descriptor = descriptor(&target, choose);
    let uses_grammar = PROCESSORS[..3].contains(&name) && choose(2) == 0;
    let mut code = Vec::new();
    for _ in 0..choose(128) {
        match uses_grammar && choose(4) > 0 {
            true => code.extend(grammar::draw("{step}", choose)),
            false => code.extend(instruction(&target, choose)),
        }
    }
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{name}\"
; amdgcn-ls: workgroups={workgroups} workgroup-size={size} arg 0=f32[300]:random arg 8=f16[8x64] expect 8=f16[512]:1
kernel:
0: 1: 2: 3: s_load_dwordx4 s[4:7], s[0:1], 0
v_mov_b32 v2, s6
v_mov_b32 v3, s7
{code}
0: 1: 2: 3: s_endpgm
.rodata
.amdhsa_kernel kernel
{descriptor}.end_amdhsa_kernel",
        code = code.join("\n"),
    )
}

fn contents(prepared: &Prepared, machine: &Machine) -> Vec<u8> {
    let mut bytes = Vec::new();
    for buffer in 0..prepared.buffers.len() {
        prepared.save(machine, buffer, "raw".as_ref(), &mut bytes).expect("no file is read");
    }
    bytes
}

struct Unwatched;

impl Observer for Unwatched {
    fn before(&mut self, _wave: &Wave, _steps: u64) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Runs a few instructions at a time, and traces the first few hundred.
fn stepped(analysis: &Analysis, prepared: &Prepared, options: &Options) -> Machine {
    let mut machine = Machine::new(&prepared.launch, options).expect("it is within the limits");
    let everywhere = Vec::from_iter((0..prepared.launch.image.len() as u32).step_by(4));
    machine.watch(200, &mut Tracer::new(analysis, prepared, &everywhere, |step| drop(step.text(analysis, prepared))));
    while !machine.has_ended() {
        machine.watch(machine.steps() + 7, &mut Unwatched);
    }
    machine
}

/// Panics unless the kernel is refused or its run ends, with the same result at once as step by step.
pub(crate) fn check(choose: Choose) -> Outcome {
    let (checks, finds_first_nan, cores) = (choose(4) < 3, choose(4) == 3, 1 + choose(2));
    let options = Options { checks, finds_first_nan, cores, step_limit: 5000, memory_limit: 64 << 20 };
    let text = source(choose);
    let build = BuildOptions { skip_lints: true, ..BuildOptions::default() };
    let analysis =
        Analyzer::default().analyze(&Document::new(&text), &build, &MemoryFiles::default(), &Cancellation::default());
    let analysis = analysis.expect("nothing cancels it");
    let Ok(prepared) = amdgcn_runner::prepare(&analysis, &Request::default()) else { return Outcome::Refused };
    let Ok(at_once) = amdgcn_emulator::run(&prepared.launch, &options, &Progress::default()) else {
        return Outcome::Refused;
    };
    drop((prepared.diagnostics(&analysis, &at_once), prepared.views(&at_once)));
    let stepped = stepped(&analysis, &prepared, &options);
    assert_eq!(at_once.is_complete(), stepped.is_complete(), "{text}");
    if !at_once.is_complete() {
        return Outcome::Stopped;
    }
    assert_eq!(at_once.steps(), stepped.steps(), "{text}");
    assert!(contents(&prepared, &at_once) == contents(&prepared, &stepped), "{text}");
    Outcome::Complete
}
