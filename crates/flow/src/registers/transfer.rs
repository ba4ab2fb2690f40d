//! Carries the contents of registers through a kernel: constants, the loads of its arguments, and sums of pointers.

use amdgcn_assembler::Resolved;
use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::operation::{Binary, Computation, Operation};
use amdgcn_isa::semantics::class::{DPP, SALU, SMEM, VALU};
use amdgcn_isa::semantics::{Direction, Purpose, Space};
use amdgcn_isa::{Instruction, OperandValue, Property, Role};
use smallvec::SmallVec;

use super::ArgumentLoad;
use super::contents::{Carry, Content, Contents, KnownBits, Pointer, Source};
use super::dependence::role;
use super::reached::solve_kernel;
use super::unused::UnusedWrites;
use crate::launch::{ArgumentKind, KernelEntry, Launch};
use crate::{Function, RegisterAccess, Registers, SCALARS};

/// The bits of a pointer's high half that no address in a process has.
const ABOVE_ADDRESSES: u32 = 0xffff_0000;

pub struct ContentAnalysis<'a> {
    function: &'a Function<'a>,
    launch: &'a Launch,
    unused: &'a UnusedWrites,
    /// At the start of each block that is reached.
    entries: Vec<Option<Contents>>,
}

type Results = SmallVec<[(u16, Content); 4]>;

impl<'a> ContentAnalysis<'a> {
    /// `unused` shows which carries are lost.
    pub fn new(function: &'a Function<'a>, kernel: &'a KernelEntry, unused: &'a UnusedWrites) -> ContentAnalysis<'a> {
        let mut analysis = ContentAnalysis { function, launch: &kernel.launch, unused, entries: Vec::new() };
        analysis.entries = solve_kernel(function, kernel, analysis.at_launch(), |block, contents| {
            function.blocks[block].steps.clone().for_each(|step| analysis.pass(step, contents));
        });
        analysis
    }

    /// Shows each step that is reached and `is_wanted` the contents just before it.
    pub fn visit(&self, is_wanted: impl Fn(usize) -> bool, mut visitor: impl FnMut(usize, &Contents)) {
        for (block, entry) in self.function.blocks.iter().zip(&self.entries) {
            let Some((last, entry)) = block.steps.clone().rfind(|&step| is_wanted(step)).zip(entry.as_ref()) else {
                continue;
            };
            let mut contents = entry.clone();
            for step in block.steps.start..=last {
                if is_wanted(step) {
                    visitor(step, &contents);
                }
                self.pass(step, &mut contents);
            }
        }
    }

    pub fn argument_load(&self, step: usize, contents: &Contents) -> Option<ArgumentLoad> {
        let summary = Some(self.function.code[step]).filter(|summary| summary.is(SMEM))?;
        let instruction = self.function.instruction(step)?;
        let memory = instruction
            .memory()
            .filter(|memory| (memory.space, memory.direction) == (Space::Global, Direction::Load))?;
        let operands = Operands { analysis: self, step, instruction, contents };
        let Source::KernargPointer { offset } = operands.word(Role::Sbase, 0).source? else { return None };
        let added = match operands.access(Role::Soffset) {
            // `scale_offset` multiplies it.
            Some(_) if instruction.number(Role::Cpol).is_some_and(|policy| policy != 0) => return None,
            Some(_) => operands.word(Role::Soffset, 0).bits.number()?,
            None => 0,
        };
        let start = offset + instruction.memory_offset()? + i64::from(added);
        Some(ArgumentLoad {
            bytes: start..start + i64::from(memory.bytes()?),
            destination: summary.writes().next()?.registers,
        })
    }

    /// Those of the step's addresses that have 64 bits, and of which something is known. A resource starts with one.
    pub fn pointers(&self, step: usize, contents: &Contents) -> impl Iterator<Item = Pointer> {
        let summary = self.function.code[step];
        let addresses =
            summary.reads().filter(|access| access.purpose == Purpose::Address).map(|access| access.registers);
        let is_pointer = move |registers: &Registers| {
            let space = || Some(self.function.instruction(step)?.memory()?.space);
            contents.knows_any_of(*registers)
                && match registers.count {
                    2 => matches!(space(), Some(Space::Global | Space::Flat)),
                    4 => space() == Some(Space::Buffer),
                    _ => false,
                }
        };
        addresses.filter(is_pointer).map(|Registers { first, .. }| Pointer {
            registers: Registers { first, count: 2 },
            low: contents.get(first),
            high: contents.get(first + 1),
        })
    }

    fn at_launch(&self) -> Contents {
        let mut contents = Contents::default();
        for &(register, value) in &self.launch.registers {
            let content = match value {
                LaunchValue::KernargPointer => Content::from(Source::KernargPointer { offset: 0 }),
                LaunchValue::Argument { offset } => self.argument(offset, None),
                _ => continue,
            };
            Registers::of(register).inspect(|registers| contents.learn(registers.first, content));
        }
        contents
    }

    fn argument(&self, offset: u32, load: Option<u32>) -> Content {
        let pointer = self.launch.argument_at(offset).filter(|argument| argument.kind == ArgumentKind::Pointer);
        let known = if pointer.is_some_and(|pointer| offset == pointer.offset + 4) { ABOVE_ADDRESSES } else { 0 };
        Content {
            bits: KnownBits { known, value: 0 },
            ..Content::from(Source::Argument { offset, load, carry: Carry::Untouched })
        }
    }

    fn pass(&self, step: usize, contents: &mut Contents) {
        let summary = self.function.code[step];
        if summary.may_access_any() {
            *contents = Contents::default();
            return;
        }
        let mut results = Results::new();
        if let Some(ArgumentLoad { bytes, destination }) = self.argument_load(step, contents) {
            let words = bytes.clone().step_by(4).filter(|_| bytes.start % 4 == 0 && bytes.end % 4 == 0);
            let words = words.map_while(|offset| Some(self.argument(offset.try_into().ok()?, Some(step as u32))));
            results.extend(destination.numbers().zip(words));
        } else if (summary.is(SALU)
            || summary.is(VALU)
                && !summary.is(DPP)
                && summary.reads().any(|read| contents.knows_any_of(read.registers)))
            && let Some(instruction) = self.function.instruction(step)
            && !instruction.is(Property::Sdwa)
            && !instruction.is(Property::Packed)
        {
            let operands = Operands { analysis: self, step, instruction, contents };
            instruction.computations().for_each(|computation| results.extend(operands.results(computation)));
        }
        summary.writes().for_each(|access| contents.forget(access.registers));
        results.dedup_by_key(|result| result.0);
        let writer = Some(step as u32);
        results.into_iter().for_each(|(register, content)| contents.learn(register, Content { writer, ..content }));
    }
}

struct Operands<'a> {
    analysis: &'a ContentAnalysis<'a>,
    step: usize,
    instruction: &'a Instruction,
    contents: &'a Contents,
}

impl Operands<'_> {
    fn access(&self, wanted: Role) -> Option<&RegisterAccess> {
        let mut accesses = self.analysis.function.code[self.step].accesses.iter();
        self.instruction
            .register(wanted)
            .and_then(|_| accesses.find(|access| role(self.instruction, access) == Some(wanted)))
    }

    fn word(&self, role: Role, index: u16) -> Content {
        let constant = match self.instruction.operand(role).map(|operand| operand.value) {
            Some(OperandValue::Register(_)) => {
                return self
                    .access(role)
                    .map_or(Content::default(), |access| self.contents.get(access.registers.first + index));
            }
            Some(OperandValue::Inline(bits)) => bits,
            Some(OperandValue::Literal(bits)) if index == 0 => bits,
            Some(OperandValue::Number(bits)) if role == Role::Simm16 => (bits as i16).into(),
            Some(OperandValue::Deferred) if index == 0 => match self.analysis.function.resolved(self.step) {
                Some(Resolved::Number(number)) => number,
                _ => return Content::default(),
            },
            _ => return Content::default(),
        };
        Content::number((constant >> (32 * index)) as u32)
    }

    fn results(&self, computation: Computation) -> Results {
        let result = computation.result.and_then(|role| self.access(role)).filter(|result| !result.keeps);
        let Some(Registers { first, count }) = result.map(|result| result.registers).filter(|result| result.count <= 2)
        else {
            return Results::new();
        };
        let source = |index: usize, word: u16| {
            computation.sources[index].map_or(Content::default(), |role| self.word(role, word))
        };
        let is_scalar = SCALARS.contains(&first);
        let word = |word: u16| {
            let (left, right) = (source(0, word), source(1, word));
            let is_whole = computation.kind.bits >= 32 && !computation.kind.float;
            let mut content = match computation.operation {
                Operation::Move | Operation::ReadFirstLane if is_whole => left,
                Operation::Binary(Binary::And) if is_whole => masked(left, right, left.bits.and(right.bits)),
                Operation::Binary(Binary::Or) if is_whole => masked(left, right, left.bits.or(right.bits)),
                Operation::Binary(operation @ (Binary::Add | Binary::Subtract)) if is_whole => {
                    self.sum(computation, operation == Binary::Subtract, [left, right], word, count)
                }
                Operation::Chain(_, Binary::Add) if is_whole || computation.kind.bits == 24 => {
                    self.advanced(computation.sources[2], source(2, word), count).unwrap_or_default()
                }
                Operation::AddWithCarry | Operation::SubtractWithBorrow => self.high_half([left, right]),
                _ => Content::default(),
            };
            // Only buffer resources need bits, and leaving out the vector registers' keeps the state small.
            content.bits = if is_scalar { content.bits } else { KnownBits::default() };
            (first + word, content)
        };
        (0..count.into()).map(word).collect()
    }

    fn sum(
        &self,
        computation: Computation,
        subtracts: bool,
        [left, right]: [Content; 2],
        word: u16,
        words: u8,
    ) -> Content {
        let added = right.bits.number().map(|number| if subtracts { number.wrapping_neg() } else { number });
        match (left.source, left.bits.number(), added) {
            (_, _, Some(0)) if words == 1 => left,
            (_, Some(0), _) if words == 1 && !subtracts => right,
            (_, Some(left), Some(added)) if word == 0 => Content::number(left.wrapping_add(added)),
            (Some(Source::KernargPointer { offset }), _, Some(added)) => {
                Content::from(Source::KernargPointer { offset: offset + i64::from(added as i32) })
            }
            _ => {
                let second = || self.advanced(computation.sources[1], right, words).filter(|_| !subtracts);
                self.advanced(computation.sources[0], left, words).or_else(second).unwrap_or_default()
            }
        }
    }

    /// A pointer's word after something is added to it. `None` if the source does not look like a pointer.
    fn advanced(&self, role: Option<Role>, content: Content, words: u8) -> Option<Content> {
        let Source::Argument { offset, load, carry } = content.source? else { return None };
        let registers = self.access(role?)?.registers;
        let declared = self.analysis.launch.argument_at(offset);
        let is_pointer = match declared {
            _ if words == 2 => registers.count == 2 && declared.is_none_or(|argument| argument.size >= 8),
            Some(argument) if argument.size <= 8 => argument.kind == ArgumentKind::Pointer && argument.offset == offset,
            _ => offset % 8 == 0 && self.contents.get(registers.first + 1).argument_offset() == Some(offset + 4),
        };
        let mut carries = self.analysis.function.code[self.step].all_accesses().filter(|access| access.writes).skip(1);
        let is_passed = words == 2
            || !self.instruction.encoding().is_dual()
                && carries.any(|carry| !self.analysis.unused.contains(self.step, carry));
        let carry = match carry {
            Carry::Lost(_) => carry,
            _ if is_passed => Carry::Passed,
            _ => Carry::Lost(self.step as u32),
        };
        is_pointer.then_some(Content::from(Source::Argument { offset, load, carry }))
    }

    fn high_half(&self, sources: [Content; 2]) -> Content {
        let is_high_half = |content: &Content| content.argument_offset().is_some_and(|offset| offset % 8 == 4);
        sources.into_iter().find(is_high_half).map_or(Content::default(), |half| changed(half, KnownBits::default()))
    }
}

/// A high half stays one when the other fields of a buffer resource are cleared or set in it.
fn masked(left: Content, right: Content, bits: KnownBits) -> Content {
    let half = [(left, right), (right, left)].into_iter().find(|(half, mask)| {
        half.argument_offset().is_some_and(|offset| offset % 8 == 4) && mask.bits.number().is_some()
    });
    half.map_or(Content { bits, ..Content::default() }, |(half, _)| changed(half, bits))
}

fn changed(content: Content, bits: KnownBits) -> Content {
    let source = content.source.map(|source| match source {
        Source::Argument { offset, load, .. } => Source::Argument { offset, load, carry: Carry::Passed },
        other => other,
    });
    Content { bits, source, ..content }
}
