//! Runs each form of instruction that a port carries over on both targets, and finds the same registers and memory.
//!
//! The comparison of formulas lets some differences pass, and a port adds instructions of its own. The emulator knows
//! neither, so it is an independent judge of both.

use amdgcn_assembler::tokens_of;
use amdgcn_emulator::{
    Buffer, Contents, Fault, Kernel, Launch, Machine, Observer, Options, Region, Wave, WaveId, buffer_address,
};
use amdgcn_isa::port::Route;
use amdgcn_isa::sample::refused_forms;
use amdgcn_isa::{Instruction, Processor, Property, Register, RegisterFile, Role, Target, assemble};
use amdgcn_semantics::memory::ResourceLayout;
use amdgcn_semantics::{Formula, Modes};
use amdgcn_syntax::NoSymbols;
use fastrand::Rng;

use super::Weight;
use super::comparison::Proviso;
use super::counterpart::Translation;
use super::surroundings::launches_with_resource;

/// A form's modifiers and operands are drawn this often before it counts as one that is not carried over.
const DRAWS: usize = 2;
/// A scalar instruction meets only one set of values in a run, where a vector instruction meets one in each lane.
const SCALAR_RUNS: usize = 8;
const MEMORY_BYTES: usize = 2048;
/// No access is wider, so no two lanes write the same byte, where their order would decide the result.
const LANE_BYTES: usize = 16;
const LARGEST_OFFSET: i64 = 512;
/// The format of one 32-bit float, in a buffer resource's last word from gfx10. With no format, a buffer is not bound.
const FLOAT_FORMAT: u32 = 22 << 12;

/// Zeros, ones, limits, denormals, infinities and quiet NaNs: as integers, as f32, as pairs of f16, and as an f64's
/// high word.
#[rustfmt::skip]
const EDGES: [u32; 26] = [
    0, 1, 2, 31, 33, 0x80, 0xffff_ffff, 0x7fff_ffff, 0x8000_0000, 0x0000_8000, 0x00ff_ffff, 0x007f_ffff, 0x0080_0000,
    0x3f80_0000, 0xbfc0_0001, 0x4b80_0001, 0x7f7f_ffff, 0x7f80_0000, 0xff80_0000, 0x3c00_bc00, 0x7bff_8001,
    0xfc00_7c00, 0x7e00_03ff, 0x3ff0_0000, 0x807f_0281, 0x1234_5678,
];
/// Each is a signalling NaN in some format.
const SIGNALLING_NANS: [u32; 3] = [0x7f80_0001, 0x7c01_fd00, 0x7ff0_0001];
/// The `MODE` register with denormals kept, and with denormals flushed.
const MODES: [u32; 2] = [0x3f0, 0x300];

/// One instruction and what a port makes of it.
struct Case {
    old: Instruction,
    new: Vec<Instruction>,
    provisos: Vec<Proviso>,
    mode: u32,
}

/// What a run leaves behind.
#[derive(PartialEq)]
struct State {
    words: Vec<(RegisterFile, u16, usize, u32)>,
    memory: Vec<u8>,
    /// How far it has jumped.
    distance: u32,
    is_misaligned: bool,
}

struct Unobserved;

impl Observer for Unobserved {}

fn assembled(line: &str, target: &Target) -> Option<Instruction> {
    assemble(line, &tokens_of(line), target, &mut NoSymbols).ok()
}

/// Whether all targets have the instruction's registers, and its accesses stay within the test's memory.
fn is_ordinary(instruction: &Instruction) -> bool {
    use RegisterFile::*;
    let is_common = |register: Register| match register.file {
        Sgpr => register.end() <= 100,
        file => matches!(file, Vgpr | Agpr | Vcc | Exec),
    };
    let is_near = |role: Role| instruction.number(role).is_none_or(|offset| (0..=LARGEST_OFFSET).contains(&offset));
    let [offset, resource] = [Role::Soffset, Role::Srsrc].map(|role| instruction.register(role));
    instruction.operands().iter().filter_map(|operand| operand.register()).all(is_common)
        && offset.zip(resource).is_none_or(|(offset, resource)| !offset.overlaps(resource))
        && (instruction.memory().is_none() || is_near(Role::Offset))
}

impl Case {
    /// `None` unless a port carries the instruction over and lists nothing but notes.
    fn carried(old: Instruction, text: &str, to: &Target, mode: u32) -> Option<Case> {
        let modes = [Modes::of(mode, 0); 2];
        let translation = Translation::of(&old, text, &mut NoSymbols, &Route::new(*to, std::iter::empty()), &[modes]);
        let can_hold = |proviso: &Proviso| match proviso {
            Proviso::ResourceFromLaunch(_) => launches_with_resource(old.target()) && launches_with_resource(to),
            _ => true,
        };
        let is_listed = translation.remarks.iter().any(|remark| remark.weight == Weight::Unfinished);
        if is_listed || !translation.provisos.iter().all(can_hold) {
            return None;
        }
        let mut new_text = text.to_owned();
        translation.edits.iter().rev().for_each(|(span, text)| new_text.replace_range(span.range(), text));
        let new = new_text.lines().map(|line| assembled(line, to)).collect::<Option<_>>()?;
        Some(Case { old, new, provisos: translation.provisos, mode })
    }

    /// Every register that either side names, and those that any instruction may use.
    fn words(&self) -> Vec<(RegisterFile, u16)> {
        use RegisterFile::*;
        let mut words = vec![(Vcc, 0), (Vcc, 1), (Exec, 0), (Exec, 1), (Scc, 0), (M0, 0)];
        for access in [&self.old].into_iter().chain(&self.new).flat_map(Instruction::accesses) {
            let Register { file, first, .. } = access.register;
            if matches!(file, Vgpr | Agpr | Sgpr) {
                words.extend((first..access.register.end()).map(|number| (file, number)));
            }
        }
        words.sort_by_key(|&(file, number)| (file as u8, number));
        words.dedup();
        words
    }

    fn lanes_of(&self, file: RegisterFile) -> std::ops::Range<usize> {
        0..if file.is_vector() { self.old.target().wave_size().into() } else { 1 }
    }

    fn set_edge_values(&self, wave: &mut Wave, words: &[(RegisterFile, u16)], random: &mut Rng) {
        let mut values = EDGES.to_vec();
        if !self.provisos.iter().any(|proviso| matches!(proviso, Proviso::Quiet(_))) {
            values.extend(SIGNALLING_NANS);
        }
        for &(file, number) in words {
            for lane in self.lanes_of(file) {
                let value = match file {
                    RegisterFile::Exec => random.u32(..) | random.u32(..),
                    RegisterFile::Vcc => random.u32(..),
                    RegisterFile::M0 if self.old.memory().is_some() => MEMORY_BYTES as u32,
                    RegisterFile::M0 => 0,
                    _ => values[random.usize(..values.len())],
                };
                wave.set(file, number, lane, value);
            }
        }
        wave.set(RegisterFile::Mode, 0, 0, self.mode);
    }

    /// Points the instruction's addresses into the test's memory, with a place of its own for each lane.
    fn set_addresses(&self, wave: &mut Wave, target: &Target) {
        let (old, buffer) = (&self.old, buffer_address(0));
        let pointer = |offset: usize| [buffer as u32 + offset as u32, (buffer >> 32) as u32, 0, 0];
        let mut resource = ResourceLayout::of(target).scratch_resource(buffer, target.wave_size());
        let is_from_launch = self.provisos.iter().any(|proviso| matches!(proviso, Proviso::ResourceFromLaunch(_)));
        if target.generation() >= 10 && !is_from_launch {
            resource[3] |= FLOAT_FORMAT;
        }
        for role in [Role::Addr, Role::Vaddr, Role::Saddr, Role::Sbase, Role::Srsrc, Role::Soffset] {
            let Some(register) = old.register(role) else { continue };
            for lane in self.lanes_of(register.file) {
                let words = match (role, register.count) {
                    (_, 4) => resource,
                    (Role::Vaddr, _) if old.encoding().is_buffer() => [0; 4],
                    (_, 2) => pointer(LANE_BYTES * lane),
                    _ => [(LANE_BYTES * lane) as u32; 4],
                };
                for (number, word) in (register.first..register.end()).zip(words) {
                    wave.set(register.file, number, lane, word);
                }
            }
        }
    }

    /// One state for each run. Equal seeds give equal values to start from.
    fn run(&self, code: &[Instruction], target: &Target, seed: u64) -> Vec<State> {
        let (mut random, id, words) = (Rng::with_seed(seed), WaveId::default(), self.words());
        let image = Vec::from_iter(code.iter().flat_map(Instruction::bytes).copied());
        let memory_bytes = if self.old.memory().is_some() { MEMORY_BYTES } else { 0 };
        let memory =
            Vec::from_iter((0..memory_bytes / 4).flat_map(|_| EDGES[random.usize(..EDGES.len())].to_le_bytes()));
        let launch = Launch {
            target: *target,
            image: image[..].into(),
            kernel: Kernel { lds_bytes: memory_bytes as u32, scratch_bytes: memory_bytes as u32, ..Kernel::default() },
            workgroups: [1; 3],
            workgroup_size: [target.wave_size().into(), 1, 1],
            dynamic_lds: 0,
            arguments: Vec::new(),
            buffers: vec![Buffer { size: memory_bytes as u64, contents: Contents::Bytes(memory[..].into()) }],
        };
        let options = Options { checks: false, finds_first_nan: false, step_limit: 9, memory_limit: 1 << 24, cores: 1 };
        let mut fresh = Machine::new(&launch, &options).unwrap();
        fresh.write(Region::Lds, id, 0, &memory);
        let mut states = Vec::new();
        for _ in 0..if self.old.is(Property::Salu) { SCALAR_RUNS } else { 1 } {
            let mut machine = fresh.clone();
            self.set_edge_values(machine.wave_mut(id).unwrap(), &words, &mut random);
            self.set_addresses(machine.wave_mut(id).unwrap(), target);
            machine.watch(code.len() as u64, &mut Unobserved);
            let Some(wave) = machine.wave(id) else { continue };
            let distance = wave.pc().wrapping_sub(image.len() as u32);
            let is_misaligned = machine.findings().iter().any(|found| matches!(found.fault, Fault::Misaligned { .. }));
            let mut state = State { words: Vec::new(), memory: vec![0; 3 * memory_bytes], distance, is_misaligned };
            // A resource has each target's own layout.
            let is_resource = |file, number| {
                let resources = [Role::Srsrc, Role::Sbase].into_iter().filter_map(|role| self.old.register(role));
                resources.into_iter().any(|it| it.count == 4 && it.overlaps(Register::new(file, number, 1)))
            };
            for &(file, number) in words.iter().filter(|&&(file, number)| !is_resource(file, number)) {
                state.words.extend(self.lanes_of(file).map(|lane| (file, number, lane, wave.get(file, number, lane))));
            }
            let regions = [Region::Buffer(0), Region::Lds, Region::Scratch];
            for (region, bytes) in regions.into_iter().zip(state.memory.chunks_mut(MEMORY_BYTES)) {
                machine.read(region, id, 0, bytes);
            }
            states.push(state);
        }
        states
    }

    fn difference(&self, to: &Target, seed: u64) -> Option<String> {
        let old = self.run(std::slice::from_ref(&self.old), self.old.target(), seed);
        let new = self.run(&self.new, to, seed);
        // The old target gives a misaligned access no meaning that a port could keep.
        if old == new || old.iter().any(|state| state.is_misaligned) {
            return None;
        }
        let mut words = old.iter().zip(&new).flat_map(|(old, new)| old.words.iter().zip(&new.words));
        let first = words.find(|(old, new)| old != new);
        let what =
            first.map_or("the memory or the jump".into(), |(old, new)| format!("{old:x?}, and then {:x}", new.3));
        let new = Vec::from_iter(self.new.iter().map(Instruction::text)).join("; ");
        Some(format!("`{}` as `{new}` in mode {:x} differs in {what}", self.old.text(), self.mode))
    }
}

/// A target is a processor, and then perhaps attributes as `--mattr` takes them.
#[track_caller]
fn assert_carried_forms_are_equal(from: &str, to: &str, least_forms: usize) {
    let [from, to] = [from, to].map(|description| {
        let (name, attributes) = description.split_once(' ').unwrap_or((description, ""));
        Target::new(Processor::from_name(name).unwrap()).with_attributes(attributes).unwrap()
    });
    let (mut dice, mut random) = (Rng::with_seed(0), Rng::with_seed(1));
    let (mut carried, mut draws, mut differences) = (0, 0, Vec::new());
    refused_forms(&from, &mut || dice.u64(..), |drawn| {
        if !is_ordinary(drawn) {
            return false;
        }
        let (text, mode) = (drawn.text(), MODES[random.usize(..MODES.len())]);
        let Some(old) = assembled(&text, &from) else { return false };
        // The emulator cannot run images and exports, which have no formula, and the padding after the code never runs.
        if Formula::of(&old, Modes::COMPILED).is_none() || old.mnemonic() == "s_code_end" {
            return true;
        }
        let case = Case::carried(old, &text, &to, mode);
        draws = if case.is_some() { 0 } else { (draws + 1) % DRAWS };
        if let Some(case) = case {
            carried += 1;
            differences.extend(case.difference(&to, random.u64(..)));
        }
        draws == 0
    });
    println!("{carried} forms are carried from {} to {}", from.processor(), to.processor());
    assert!(differences.is_empty(), "{} of {carried}:\n{}", differences.len(), differences.join("\n"));
    assert!(carried >= least_forms, "only {carried} forms are carried over");
}

#[test]
#[ignore = "`.ci/run` runs it, since each pair takes some seconds"]
fn gfx700_to_gfx803() {
    assert_carried_forms_are_equal("gfx700", "gfx803", 1400);
}

#[test]
fn gfx803_to_gfx906() {
    assert_carried_forms_are_equal("gfx803", "gfx906", 1900);
}

#[test]
fn gfx906_to_gfx1030() {
    assert_carried_forms_are_equal("gfx906", "gfx1030 +wavefrontsize64", 1400);
}

#[test]
#[ignore = "`.ci/run` runs it, since each pair takes some seconds"]
fn gfx90a_to_gfx942() {
    assert_carried_forms_are_equal("gfx90a", "gfx942", 2900);
}

#[test]
#[ignore = "`.ci/run` runs it, since each pair takes some seconds"]
fn gfx1030_to_gfx1100() {
    assert_carried_forms_are_equal("gfx1030", "gfx1100 -real-true16", 1800);
}

#[test]
fn gfx1100_to_gfx1201() {
    assert_carried_forms_are_equal("gfx1100 +real-true16", "gfx1201 +real-true16", 3900);
}

#[test]
#[ignore = "`.ci/run` runs it, since each pair takes some seconds"]
fn gfx1201_to_gfx950() {
    assert_carried_forms_are_equal("gfx1201 +wavefrontsize64,-real-true16", "gfx950", 1000);
}

#[test]
#[ignore = "`.ci/run` runs it, since each pair takes some seconds"]
fn gfx1201_to_gfx1250() {
    assert_carried_forms_are_equal("gfx1201 -real-true16", "gfx1250 -real-true16", 2000);
}
