//! Records what the registers of chosen instructions hold each time that they run.

use std::ops::ControlFlow;

use amdgcn_analysis::Analysis;
use amdgcn_emulator::{Observer, Wave, WaveId};
use amdgcn_isa::{Register, RegisterFile};
use amdgcn_semantics::{Element, Expression, Format, Formula, Location};
use rustc_hash::FxHashSet;

use crate::numbers::{Numbers, low_bits};
use crate::prepare::Prepared;

const LANES_PER_LINE: usize = 8;

/// One instruction, as one wave ran it.
#[derive(Clone, Debug)]
pub struct TracedStep {
    /// An index into the program's items.
    pub item: u32,
    pub wave: WaveId,
    /// Before the instruction.
    pub exec: u64,
    /// Those that it reads come first, in the order of its operands and with what they held before it.
    pub registers: Vec<TracedRegister>,
}

#[derive(Clone, Debug)]
pub struct TracedRegister {
    /// One register, or a pair that holds a 64-bit float.
    pub register: Register,
    pub is_written: bool,
    /// One for each lane, or a single one for a scalar register.
    pub values: Vec<u64>,
    /// `None` where the instruction does not say.
    element: Option<Element>,
}

/// An observer of a run, which hands each step of the chosen instructions to `report`.
pub struct Tracer<'a, F> {
    analysis: &'a Analysis,
    prepared: &'a Prepared,
    instructions: FxHashSet<u32>,
    /// The instruction that is running, with the registers that it will write.
    running: Option<(TracedStep, Vec<Register>, Option<Element>)>,
    report: F,
}

impl<'a, F: FnMut(TracedStep)> Tracer<'a, F> {
    /// `instructions` are offsets in the image.
    pub fn new(analysis: &'a Analysis, prepared: &'a Prepared, instructions: &[u32], report: F) -> Self {
        Tracer { analysis, prepared, instructions: instructions.iter().copied().collect(), running: None, report }
    }

    fn begin(&self, wave: &Wave) -> Option<(TracedStep, Vec<Register>, Option<Element>)> {
        let item = self.prepared.layout.item_at(wave.pc())?;
        let instruction = self.analysis.instruction(self.analysis.items()[item as usize].instruction()?);
        let formula = Formula::of(instruction, wave.modes())?;
        let of_nodes = formula.nodes.iter().filter_map(|node| match node.expression {
            Expression::Read(location) => Some(location),
            _ => None,
        });
        let mut registers = Vec::new();
        let mut read = Vec::from_iter(of_nodes.map(Location::register));
        // The heading of a step has `exec`, and the float mode is the same at nearly all.
        read.retain(|register| !matches!(register.file, RegisterFile::Exec | RegisterFile::Mode));
        let operand_of = |register: &Register| {
            let mut operands = instruction.register_uses().filter(|used| used.reads).map(|used| used.register);
            operands.position(|it| it.file == register.file && (it.first..it.end()).contains(&register.first))
        };
        read.sort_by_key(|register| (operand_of(register).unwrap_or(usize::MAX), register.file, register.first));
        registers.extend(self.snapshot(wave, &read, None, false));
        for operand in formula.product.iter().flat_map(|product| product.factors.iter().chain([&product.addend])) {
            let read = Vec::from_iter(operand.locations().map(Location::register));
            registers.extend(self.snapshot(wave, &read, Some(operand.element), false));
        }
        // Which register an indexed write reaches is known only to the emulator.
        let is_indexed = formula.writes.iter().any(|write| write.index.is_some());
        let written = if is_indexed { Vec::new() } else { formula.written_registers() };
        let element = formula.product.as_ref().map(|product| product.result.element).or(formula.result_type);
        Some((TracedStep { item, wave: wave.id(), exec: wave.exec(), registers }, written, element))
    }

    fn snapshot(
        &self,
        wave: &Wave,
        singles: &[Register],
        element: Option<Element>,
        is_written: bool,
    ) -> Vec<TracedRegister> {
        let is_double = element == Some(Element::Float(Format::F64));
        let mut groups =
            Vec::from_iter(singles.chunk_by(|low, high| is_double && low.file == high.file && low.end() == high.first));
        groups = groups.into_iter().flat_map(|run| run.chunks(2)).collect();
        let traced = |group: &[Register]| {
            let (file, first) = (group[0].file, group[0].first);
            let is_vector = matches!(file, RegisterFile::Vgpr | RegisterFile::Agpr);
            let lanes = if is_vector { self.prepared.launch.target.wave_size().into() } else { 1 };
            let value = |lane| {
                group.iter().rev().fold(0, |bits, word| bits << 32 | u64::from(wave.get(file, word.first, lane)))
            };
            // A comparison's type is that of its operands, and a carry has none.
            let fits =
                |element: &Element| element.bits() <= 32 * group.len() as u32 && (is_vector || singles.len() == 1);
            let register = Register::new(file, first, group.len() as u8);
            TracedRegister {
                register,
                is_written,
                values: (0..lanes).map(value).collect(),
                element: element.filter(fits),
            }
        };
        groups.into_iter().map(traced).collect()
    }
}

impl<F: FnMut(TracedStep)> Observer for Tracer<'_, F> {
    fn before(&mut self, wave: &Wave, _steps: u64) -> ControlFlow<()> {
        self.running = if self.instructions.contains(&wave.pc()) { self.begin(wave) } else { None };
        ControlFlow::Continue(())
    }

    fn after(&mut self, wave: &Wave, _instruction: u32) {
        if let Some((mut step, written, element)) = self.running.take() {
            step.registers.extend(self.snapshot(wave, &written, element, true));
            (self.report)(step);
        }
    }
}

impl TracedStep {
    /// A heading, and a line or a table for each register.
    pub fn text(&self, analysis: &Analysis, prepared: &Prepared) -> String {
        let origin = analysis.items()[self.item as usize].origin;
        let statement = Vec::from_iter(analysis.text(origin).split_whitespace()).join(" ");
        let lanes = u32::from(prepared.launch.target.wave_size());
        let exec = match low_bits(self.exec, lanes) {
            exec if exec.count_ones() == lanes => String::new(),
            exec => format!(", exec {exec:#x}"),
        };
        let mut text = format!("{}{exec}, line {}: {statement}\n", prepared.wave_name(self.wave), origin.line + 1);
        for register in &self.registers {
            let verb = if register.is_written { "writes" } else { "reads" };
            text += &format!("  {verb:<6} {}{}\n", register.register, register.text(self.exec));
        }
        text
    }
}

impl TracedRegister {
    /// What follows the register's name. Lanes that are off are left out.
    fn text(&self, exec: u64) -> String {
        let is_on = |lane: usize| self.values.len() == 1 || exec >> lane & 1 == 1;
        let active = Vec::from_iter(self.values.iter().copied().enumerate().filter(|&(lane, _)| is_on(lane)));
        let element = self.element.or_else(|| likely_type(active.iter().map(|&(_, bits)| bits as u32)));
        let show = |bits: u64| match element {
            Some(packed @ Element::Float(format)) if format.bits() < 32 && 32 % format.bits() == 0 => {
                let parts = (0..32)
                    .step_by(format.bits() as usize)
                    .map(|shift| packed.text(low_bits(bits >> shift, format.bits())));
                format!("({})", Vec::from_iter(parts).join(", "))
            }
            Some(element) if element.bits() >= 32 => element.text(bits),
            _ => format!("{bits:#x}"),
        };
        let is_integer = element.is_none_or(|element| element.format().is_none());
        match active[..] {
            [] => ": no lane is on".into(),
            [(_, first), ..] if active.iter().all(|&(_, bits)| bits == first) => format!(" = {}", show(first)),
            [(0, first), (1, second), _, ..] if is_integer && is_linear(&active, first, second) => {
                let step = (second as u32).wrapping_sub(first as u32) as i32;
                format!(" = {} {} {} * lane", show(first), if step < 0 { '-' } else { '+' }, step.unsigned_abs())
            }
            _ => {
                let cell = |(lane, &bits): (usize, &u64)| if is_on(lane) { show(bits) } else { "-".into() };
                let cells = Vec::from_iter(self.values.iter().enumerate().map(cell));
                let width = cells.iter().map(String::len).max().unwrap_or(0);
                let rows = (0..).step_by(LANES_PER_LINE).zip(cells.chunks(LANES_PER_LINE));
                let rows = rows.filter(|&(first, _)| (first..first + LANES_PER_LINE).any(is_on));
                String::from_iter(rows.map(|(first, row)| {
                    format!(
                        "\n    lane {first:>2}:{}",
                        String::from_iter(row.iter().map(|cell| format!(" {cell:>width$}")))
                    )
                }))
            }
        }
    }
}

fn is_linear(lanes: &[(usize, u64)], first: u64, second: u64) -> bool {
    let (first, step) = (first as u32, (second as u32).wrapping_sub(first as u32));
    lanes.iter().all(|&(lane, bits)| bits as u32 == first.wrapping_add(step.wrapping_mul(lane as u32)))
}

/// Small integers and floats of everyday size have no bits in common but those of 0. Anything else is just bits.
pub fn likely_type(words: impl Iterator<Item = u32> + Clone) -> Option<Element> {
    let is_everyday = |word: u32| word == 0 || (1e-12..1e12).contains(&f32::from_bits(word).abs());
    match words.clone().all(|word| (word as i32).unsigned_abs() < 1 << 23) {
        true => Some(Element::Signed(32)),
        false => words.clone().all(is_everyday).then_some(Element::Float(Format::F32)),
    }
}
