//! Which code a kernel can run, and which registers that uses.

use std::ops::Range;

use amdgcn_assembler::kernel::Kernel;
use amdgcn_assembler::{ItemKind, Program, Resolved};
use amdgcn_isa::semantics::class::SCRATCH;
use amdgcn_isa::{Instruction, Property, Target, hardware};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{AGPRS, SGPRS, VCC, VGPRS};
use crate::{Graph, Summary};

/// Keeps thousands of kernels that call one chain of functions from taking quadratic time.
const MOST_BODIES: usize = 256;

/// How many registers of one file are in use, and the item that names the last of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Highest {
    pub count: u32,
    pub item: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub vgprs: Highest,
    pub agprs: Highest,
    pub sgprs: Highest,
    /// Above 0 if the code uses `vcc`.
    pub vcc: Highest,
    /// The first item that is sure to address scratch memory.
    pub scratch: Option<u32>,
}

impl Usage {
    /// The lowest `.amdhsa_accum_offset` that holds the VGPRs.
    pub fn accum_offset(&self) -> u64 {
        self.vgprs.count.max(1).next_multiple_of(4).into()
    }

    /// The lowest `.amdhsa_next_free_vgpr` that holds the VGPRs and AGPRs.
    pub fn vector_allocation(&self, accum_offset: u64, target: &Target) -> u64 {
        if hardware::has_unified_vgprs(target) && self.agprs.count > 0 {
            accum_offset.max(self.accum_offset()) + u64::from(self.agprs.count)
        } else {
            self.vgprs.count.max(self.agprs.count).into()
        }
    }

    fn include(&mut self, summary: &Summary, item: u32) {
        self.scratch = self.scratch.or(summary.is(SCRATCH).then_some(item));
        for registers in summary.accesses.iter().map(|access| access.registers) {
            let files =
                [(&mut self.vgprs, VGPRS), (&mut self.agprs, AGPRS), (&mut self.sgprs, SGPRS), (&mut self.vcc, VCC)];
            if let Some((highest, file)) = files.into_iter().find(|(_, file)| file.contains(&registers.first)) {
                let count = u32::from(registers.numbers().end - file.start);
                if count > highest.count {
                    *highest = Highest { count, item };
                }
            }
        }
    }
}

/// A kernel's own body, and those of the functions that it calls or branches to.
pub struct KernelCode<'a> {
    program: &'a Program,
    graph: &'a Graph,
    /// The kernel's own body comes first.
    bodies: Vec<Body>,
    is_whole: bool,
}

/// The steps from one named entry to the next.
struct Body {
    steps: Range<usize>,
    /// For each step, whether a wave may run it. Data words that no path reaches may be a table that happens to decode.
    may_run: Vec<bool>,
}

impl Body {
    /// Every written instruction counts, and so do the data words that control comes to from one or from the entry.
    fn new(program: &Program, graph: &Graph, steps: Range<usize>) -> Body {
        let kind = |step: usize| program.items()[graph.item_of(step) as usize].kind;
        let mut body = Body { may_run: vec![false; steps.len()], steps: steps.clone() };
        for step in steps.clone().filter(|&step| step == steps.start || matches!(kind(step), ItemKind::Instruction(_)))
        {
            body.mark_from(step, graph);
        }
        // Where a call or a computed jump leads may not be known. Words that run into a jump or an end are then taken
        // for a routine, since a table seldom ends that way.
        if graph.indirect_jumps_in(steps.clone()).any(|step| body.may_run[step - steps.start]) {
            let mut routine = steps.start;
            for step in steps {
                let is_decoded = matches!(kind(step), ItemKind::Decoded(_));
                if is_decoded && graph.written_summary(step).control.falls_through() {
                    continue;
                }
                if is_decoded {
                    body.mark_from(routine, graph);
                }
                routine = step + 1;
            }
        }
        body
    }

    fn mark_from(&mut self, start: usize, graph: &Graph) {
        let mut pending = SmallVec::<[usize; 4]>::from_slice(&[start]);
        while let Some(step) = pending.pop() {
            if self.steps.contains(&step) && !std::mem::replace(&mut self.may_run[step - self.steps.start], true) {
                pending.extend(graph.successors(step));
            }
        }
    }

    fn running(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.steps.clone().filter(|step| self.may_run[step - self.steps.start])
    }
}

impl Graph {
    pub fn code_of<'a>(&'a self, program: &'a Program, kernel: &Kernel) -> KernelCode<'a> {
        let own = kernel.entry.and_then(|place| self.step_at(program, place)).map(|step| self.body_from(step));
        let mut bodies = Vec::from_iter(own);
        let mut seen: FxHashSet<usize> = bodies.iter().map(|body| body.start).collect();
        let mut next = 0;
        while next < bodies.len() && bodies.len() < MOST_BODIES {
            let reached = self.bodies_reached(program, bodies[next].clone());
            bodies.extend(reached.filter(|body| seen.insert(body.start)));
            next += 1;
        }
        let is_whole = kernel.label.is_some() && next == bodies.len();
        let bodies = bodies.into_iter().map(|steps| Body::new(program, self, steps)).collect();
        KernelCode { program, graph: self, is_whole, bodies }
    }

    /// Code that jumps through a register may go to any function whose address it takes.
    fn bodies_reached(&self, program: &Program, body: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let jumps_indirectly = self.indirect_jumps_in(body.clone()).next().is_some();
        self.references_in(program, body.clone()).filter_map(move |reference| {
            let destination = if let Resolved::Place(place) = reference.value { Some(place) } else { None };
            let reached = self.body_around(self.step_near(program, reference.label.or(destination)?, body.start)?)?;
            let instruction = program.instruction(program.items()[reference.item as usize].instruction()?);
            // The address of another kernel is taken to launch it, not to call it.
            let is_called = jumps_indirectly && !self.starts_kernel(reached.start);
            (instruction.is(Property::Branch) || is_called).then_some(reached)
        })
    }
}

impl<'a> KernelCode<'a> {
    fn kind(&self, step: usize) -> ItemKind {
        self.program.items()[self.graph.item_of(step) as usize].kind
    }

    /// The steps that are instructions.
    fn steps(&self) -> impl Iterator<Item = usize> {
        self.bodies.iter().flat_map(|body| self.steps_in(body))
    }

    fn steps_in(&self, body: &Body) -> impl DoubleEndedIterator<Item = usize> {
        body.running().filter(|&step| matches!(self.kind(step), ItemKind::Instruction(_) | ItemKind::Decoded(_)))
    }

    /// With their indices among the items.
    pub fn instructions(&self) -> impl Iterator<Item = (u32, &'a Instruction)> {
        let items = self.steps().map(|step| self.graph.item_of(step));
        items.filter_map(|item| {
            Some((item, self.program.instruction(self.program.items()[item as usize].instruction()?)))
        })
    }

    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        // The registers as they are written count too, since a correction drops those that it cannot place.
        self.steps().for_each(|step| usage.include(self.graph.written_summary(step), self.graph.item_of(step)));
        for body in &self.bodies {
            for (step, summary) in self.graph.corrections_in(self.program, body.steps.clone()) {
                usage.include(summary, self.graph.item_of(step));
            }
        }
        usage
    }

    /// Whether every instruction and register is known. Otherwise the usage is a lower bound.
    pub fn is_complete(&self) -> bool {
        let has_gap = |body: &Body| body.steps.clone().any(|step| self.kind(step) == ItemKind::Gap);
        let runs_data = |body: &Body| body.running().any(|step| self.kind(step) == ItemKind::Data);
        self.is_whole
            && !self.bodies.iter().any(|body| has_gap(body) || runs_data(body))
            && !self.instructions().any(|(_, instruction)| instruction.has_unknown())
    }

    pub(super) fn own_items(&self) -> Range<u32> {
        let Some(Body { steps, .. }) = self.bodies.first() else { return 0..0 };
        self.graph.item_of(steps.start)..self.graph.item_of(steps.end - 1) + 1
    }

    /// The offset in its section at which the kernel's own last instruction ends.
    pub(super) fn end(&self) -> Option<u32> {
        let last = self.steps_in(self.bodies.first()?).next_back()?;
        let item = &self.program.items()[self.graph.item_of(last) as usize];
        Some(item.place.offset + self.program.instruction(item.instruction()?).bytes().len() as u32)
    }
}
