//! Any code runs to an end without a panic, and gives the same result at once as it does step by step.
#![no_main]

mod support;

use std::ops::ControlFlow;

use amdgcn_analysis::Analyzer;
use amdgcn_assembler::{BuildOptions, Document};
use amdgcn_emulator::{Machine, Observer, Options, Progress, Wave};
use amdgcn_isa::{Processor, Target};
use amdgcn_runner::{Prepared, Request};
use support::Choices;

const PROCESSORS: [&str; 12] = [
    "gfx942", "gfx950", "gfx90a", "gfx600", "gfx700", "gfx803", "gfx906", "gfx908", "gfx1030", "gfx1100", "gfx1201", "gfx1250",
];

struct Unwatched;

impl Observer for Unwatched {
    fn before(&mut self, _wave: &Wave, _steps: u64) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Leaves out the words that start no instruction, at each of which a run would stop.
fn instructions(mut bytes: &[u8], target: &Target) -> Vec<String> {
    let mut lines = Vec::new();
    while bytes.len() >= 4 {
        let Some(instruction) = amdgcn_isa::decode(bytes, target) else {
            bytes = &bytes[4..];
            continue;
        };
        let own;
        (own, bytes) = bytes.split_at(instruction.bytes().len());
        lines.push(format!(".byte {}", Vec::from_iter(own.iter().map(u8::to_string)).join(", ")));
    }
    lines
}

/// The code starts with the addresses of two buffers in `s[4:7]`.
fn source(choices: &mut Choices) -> String {
    let name = PROCESSORS[choices.next(PROCESSORS.len())];
    let processor = Processor::all().find(|processor| processor.name() == name).expect("it is a known processor");
    let (workgroups, size) = [("1", "64"), ("2", "128"), ("3x2", "5x3x2")][choices.next(3)];
    let has_accumulators = PROCESSORS[..3].contains(&name);
    let code = match has_accumulators && choices.next(2) == 0 {
        true => choices.lines("{step}", 48),
        false => instructions(choices.0, &Target::new(processor)),
    };
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{name}\"
; amdgcn-ls: workgroups={workgroups} workgroup-size={size} arg 0=f32[300]:random arg 8=f16[8x64] expect 8=f16[512]:1
kernel:
s_load_dwordx4 s[4:7], s[0:1], 0
{wait}
{code}
0: 1: 2: 3: s_endpgm
.rodata
.amdhsa_kernel kernel
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 4096
  .amdhsa_private_segment_fixed_size 64
  .amdhsa_next_free_vgpr 16
  .amdhsa_next_free_sgpr 16
  {accumulators}
.end_amdhsa_kernel",
        wait = if processor.generation() >= 12 { "s_wait_kmcnt 0" } else { "s_waitcnt lgkmcnt(0)" },
        code = code.join("\n"),
        accumulators = if has_accumulators { ".amdhsa_accum_offset 8" } else { "" },
    )
}

fn contents(prepared: &Prepared, machine: &Machine) -> Vec<u8> {
    let mut bytes = Vec::new();
    for buffer in 0..prepared.buffers.len() {
        prepared.save(machine, buffer, "raw".as_ref(), &mut bytes).expect("no file is read");
    }
    bytes
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = Choices(bytes);
    let (checks, finds_first_nan) = (choices.next(4) < 3, choices.next(4) == 3);
    let options = Options { checks, finds_first_nan, step_limit: 5000, memory_limit: 64 << 20 };
    let text = source(&mut choices);
    let build = BuildOptions { skip_lints: true, ..BuildOptions::default() };
    let analysis = support::analyse(&mut Analyzer::default(), &Document::new(&text), &build);
    let Ok(prepared) = amdgcn_runner::prepare(&analysis, &Request::default()) else { return };

    let at_once = amdgcn_emulator::run(&prepared.launch, &options, &Progress::default()).expect("it is within the limits");
    drop((prepared.diagnostics(&analysis, &at_once), prepared.views(&at_once)));
    let mut stepped = Machine::new(&prepared.launch, &options).expect("it is within the limits");
    while !stepped.has_ended() {
        stepped.watch(stepped.steps() + 7, &mut Unwatched);
    }
    assert_eq!(at_once.is_complete(), stepped.is_complete(), "{text}");
    if at_once.is_complete() {
        assert_eq!(at_once.steps(), stepped.steps(), "{text}");
        assert!(contents(&prepared, &at_once) == contents(&prepared, &stepped), "{text}");
    }
});
