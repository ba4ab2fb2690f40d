//! Runs a table whose rows are `CODE | BEFORE | AFTER`.
//!
//! `CODE` has instructions, or machine words such as `0xbf800000`, with `;` between them. The other two columns set
//! and expect registers, in hexadecimal:
//! `v2=1,ff` means `v2` and `v3`, and `v2@17=1` one lane. With no lane named, all lanes are set and lane 0 is checked.
//!
//! One full wave runs with the mode that compilers ask for. Its registers start as 0, except that `v0` holds each lane's
//! number and `s[20:21]` the address of a buffer in which each byte is the low byte of its own offset.

use amdgcn_emulator::{Buffer, Contents, Kernel, Launch, Machine, Observer, Options, Wave, WaveId, buffer_address};
use amdgcn_isa::{Processor, RegisterFile, Target, assemble};
use amdgcn_semantics::Modes;
use amdgcn_syntax::{LexState, NoSymbols, lex_line};

const MEMORY_BYTES: u32 = 1024;
const STEP_LIMIT: u64 = 100;

struct Assignment {
    file: RegisterFile,
    number: u16,
    lane: Option<usize>,
    value: u32,
}

struct Unobserved;

impl Observer for Unobserved {}

/// `target` is a processor, and then perhaps attributes as `--mattr` takes them.
#[track_caller]
pub(crate) fn check(target: &str, table: &str) {
    let failures = failures(target, table, false);
    assert!(failures.is_empty(), "on {target}:{failures}");
}

/// A line for each row that gives other values or has a finding. `checks` also looks for races and missing waits.
pub(crate) fn failures(target: &str, table: &str, checks: bool) -> String {
    let (name, attributes) = target.split_once(' ').unwrap_or((target, ""));
    let target = Target::new(Processor::from_name(name).unwrap()).with_attributes(attributes).unwrap();
    let mut failures = String::new();
    for row in table.lines() {
        // The code is what is left of the last two bars, since it may have bars of its own.
        let [after, before, code] = Vec::from_iter(row.rsplitn(3, '|'))[..] else { panic!("{row} lacks a column") };
        if let Err(failure) = check_row(&target, code, before, after, checks) {
            failures += &format!("\n{} |{before}| {failure}", code.trim());
        }
    }
    failures
}

fn check_row(target: &Target, code: &str, before: &str, after: &str, checks: bool) -> Result<(), String> {
    let launch = launch(target, code)?;
    let end = launch.image.len() as u32 - 4;
    let mut machine = Machine::new(&launch, &Options { checks, ..Options::default() }).unwrap();
    prepare(machine.wave_mut(WaveId::default()).unwrap(), target, before);
    while machine.current().is_some_and(|wave| wave.pc() != end) && !machine.has_ended() && machine.steps() < STEP_LIMIT
    {
        machine.watch(machine.steps() + 1, &mut Unobserved);
    }
    let Some(wave) = machine.current().filter(|wave| wave.pc() == end && machine.findings().is_empty()) else {
        return Err(format!("did not end well: {:?}", machine.findings()));
    };
    let mut differences = Vec::new();
    for Assignment { file, number, lane, value } in assignments(after) {
        let found = wave.get(file, number, lane.unwrap_or(0));
        if found != value {
            differences.push(format!("{file:?} {number} of lane {} is {found:x}, not {value:x}", lane.unwrap_or(0)));
        }
    }
    if differences.is_empty() { Ok(()) } else { Err(differences.join("; ")) }
}

fn launch(target: &Target, code: &str) -> Result<Launch, String> {
    let mut image = Vec::new();
    for line in code.split(';').chain(["s_endpgm"]) {
        if let Some(word) = line.trim().strip_prefix("0x") {
            image.extend(u32::from_str_radix(word, 16).unwrap().to_le_bytes());
            continue;
        }
        let mut tokens = Vec::new();
        lex_line(line, LexState::Code, &mut tokens);
        let instruction = assemble(line, &tokens, target, &mut NoSymbols).map_err(|_| format!("{line} is refused"))?;
        image.extend_from_slice(instruction.bytes());
    }
    let contents = Contents::Bytes((0..MEMORY_BYTES).map(|offset| offset as u8).collect());
    Ok(Launch {
        target: *target,
        image: image.into(),
        kernel: Kernel { lds_bytes: MEMORY_BYTES, scratch_bytes: MEMORY_BYTES, ..Kernel::default() },
        workgroups: [1; 3],
        workgroup_size: [target.wave_size().into(), 1, 1],
        dynamic_lds: 0,
        arguments: Vec::new(),
        buffers: vec![Buffer { size: MEMORY_BYTES.into(), contents }],
    })
}

fn prepare(wave: &mut Wave, target: &Target, before: &str) {
    let lanes = usize::from(target.wave_size());
    for lane in 0..lanes {
        for number in 0..64 {
            wave.set(RegisterFile::Vgpr, number, lane, if number == 0 { lane as u32 } else { 0 });
        }
    }
    let (address, mode) = (buffer_address(0), Modes::COMPILED.register);
    let common =
        format!("s0={} vcc=0,0 m0=0 s20={:x},{:x} mode={mode:x}", ["0"; 24].join(","), address as u32, address >> 32);
    for Assignment { file, number, lane, value } in assignments(&common).into_iter().chain(assignments(before)) {
        for lane in lane.map_or(0..lanes, |only| only..only + 1) {
            wave.set(file, number, lane, value);
        }
    }
}

fn assignments(column: &str) -> Vec<Assignment> {
    let mut assignments = Vec::new();
    for item in column.split_whitespace() {
        let (place, values) = item.split_once('=').unwrap();
        let (name, lane) = place.split_once('@').map_or((place, None), |(name, lane)| (name, lane.parse().ok()));
        let (file, first) = match (name, name.split_at(1)) {
            ("vcc", _) => (RegisterFile::Vcc, 0),
            ("exec", _) => (RegisterFile::Exec, 0),
            ("scc", _) => (RegisterFile::Scc, 0),
            ("m0", _) => (RegisterFile::M0, 0),
            ("mode", _) => (RegisterFile::Mode, 0),
            (_, ("s", number)) => (RegisterFile::Sgpr, number.parse().unwrap()),
            (_, ("v", number)) => (RegisterFile::Vgpr, number.parse().unwrap()),
            (_, ("a", number)) => (RegisterFile::Agpr, number.parse().unwrap()),
            _ => panic!("{name} is not a register"),
        };
        for (number, digits) in (first..).zip(values.split(',')) {
            assignments.push(Assignment { file, number, lane, value: u32::from_str_radix(digits, 16).unwrap() });
        }
    }
    assignments
}
