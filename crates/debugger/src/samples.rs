//! What each instruction's registers held when it first ran, for the hovers after a run. Of the waves that ran it, the
//! lowest counts, so that neighbouring lines speak of the same wave whichever got there first.

use std::sync::Arc;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::{FileId, Location};
use amdgcn_emulator::{Machine, Options, Progress, WaveId};
use amdgcn_ide::{Hover, Page, Point, code_span};
use amdgcn_isa::Register;
use amdgcn_isa::semantics::Unit;
use amdgcn_runner::Prepared;
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::names::register_name;
use crate::scene::{Formats, Scene, Subject};
use crate::state::{State, Stepper};

/// Sampling replays the run on one core, so it ends after this many instructions.
const MOST_STEPS: u64 = 500_000;

/// By file and line.
#[derive(Default)]
pub struct Samples(FxHashMap<(FileId, u32), Vec<Sample>>);

struct Sample {
    /// Where the operand is written.
    location: Location,
    register: Register,
    wave: WaveId,
    wave_name: String,
    /// For an operand that is read.
    before: Option<String>,
    /// For an operand that is written.
    after: Option<String>,
}

impl Samples {
    pub fn record(analysis: Arc<Analysis>, prepared: Arc<Prepared>, progress: &Progress) -> Samples {
        let options = Options { checks: false, ..Options::default() };
        let Ok(machine) = Machine::new(&prepared.launch, &options) else { return Samples::default() };
        let (code, formats) = (&Code::new(analysis, prepared), &Formats::default());
        let (mut state, mut stepper) = (State::new(machine), Stepper::default());
        let (mut samples, mut sampled_waves) = (Samples::default(), FxHashMap::<u32, WaveId>::default());
        let text = |state: &State, wave: WaveId, register: Register| {
            Some(Scene { code, state, wave: state.machine.wave(wave)?, formats }.text(Subject::register(register)))
        };
        while let Some(wave) = state.machine.current().filter(|_| state.machine.steps() < MOST_STEPS) {
            // An instruction that runs in no lane shows nothing, so a later run of it serves better.
            let is_idle = wave.exec() == 0 && code.instruction(wave.pc()).is_some_and(|it| it.unit() != Unit::Salu);
            let is_new = !is_idle && sampled_waves.get(&wave.pc()).is_none_or(|&sampled| wave.id() < sampled);
            sampled_waves.extend(is_new.then(|| (wave.pc(), wave.id())));
            let (id, operands) = (wave.id(), if is_new { code.operands(wave.pc(), wave.modes()) } else { Vec::new() });
            let before = Vec::from_iter(operands.iter().map(|it| text(&state, id, it.register).filter(|_| it.reads)));
            if progress.is_cancelled() || state.step(code, &mut stepper).is_none() {
                break;
            }
            for (operand, before) in operands.into_iter().zip(before) {
                let Some(location) = operand.written else { continue };
                let line = samples.0.entry((location.file, location.line)).or_default();
                line.retain(|sample| sample.location != location || sample.wave <= id);
                if line.iter().all(|sample| sample.location != location) {
                    let after = text(&state, id, operand.register).filter(|_| operand.writes);
                    let wave_name = code.prepared.wave_name(id);
                    line.push(Sample { location, register: operand.register, wave: id, wave_name, before, after });
                }
            }
        }
        samples
    }

    /// What the operand at a point held.
    pub fn hover(&self, file: FileId, Point { line, column }: Point) -> Option<Hover> {
        let is_there = |sample: &&Sample| (sample.location.span.start..=sample.location.span.end).contains(&column);
        let Sample { location, register, wave_name, before, after, .. } =
            self.0.get(&(file, line))?.iter().find(is_there)?;
        let parts = [("held", before), ("became", after)].into_iter();
        let parts =
            Vec::from_iter(parts.filter_map(|(verb, value)| Some(format!("{verb} {}", code_span(value.as_ref()?)))));
        let (name, history) = (register_name(*register), parts.join(" and "));
        let page = Page::of(format!("In the run, `{name}` {history} when {wave_name} first ran this line."));
        (!parts.is_empty()).then_some(Hover { page, location: *location })
    }
}
