//! What a kernel's memory instructions address on every path: which of its arguments they load, which pointers among
//! the arguments they go through, and what their buffer resources hold. One run of the kernel's outline finds it all.

use std::ops::Range;

use amdgcn_assembler::Cancellation;
use amdgcn_isa::Role;
use amdgcn_isa::hardware::buffer_resource::BufferResource;
use amdgcn_isa::semantics::class::{DPP, DUAL, SALU, SMEM, VMEM};
use amdgcn_isa::semantics::{Direction, Purpose, Space};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::{Binary, IntegerOperation, Operation};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::provenance::Provenances;
use super::unused::UnusedWrites;
use crate::interpreter::action::{Action, Detail};
use crate::interpreter::all_paths::{self, Observer, Visit};
use crate::interpreter::marks::Entries;
use crate::interpreter::region::Region;
use crate::interpreter::slice::{Goals, Needs, Slice};
use crate::interpreter::workgroup::{Workgroup, WorkgroupState};
use crate::launch::{ArgumentKind, KernelEntry, Launch};
use crate::value::{Primitive, Source, Uniformity, ValueId};
use crate::{Function, Registers};

/// A scalar load from the kernel's arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArgumentLoad {
    pub bytes: Range<i64>,
    pub destination: Registers,
}

/// A 64-bit address whose halves are two neighbouring words of the arguments, perhaps with something added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgumentPointer {
    pub registers: Registers,
    /// The byte of the arguments at which the low half lies.
    pub offset: u32,
    /// Nothing has been added to the low half.
    pub is_unchanged: bool,
    /// The step that loads the low half, unless it is preloaded.
    pub load: Option<usize>,
    /// The step of a sum on the low half whose carry nothing takes, on some path.
    pub lost_carry: Option<usize>,
}

/// One memory instruction that the kernel's entry leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryUse {
    pub step: usize,
    pub argument_load: Option<ArgumentLoad>,
    /// A buffer resource starts with one.
    pub pointer: Option<ArgumentPointer>,
    /// For each word of its buffer resource, the bits that are known and their values.
    resource: Option<[(u32, u32); 4]>,
}

impl MemoryUse {
    pub fn resource(&self) -> Option<BufferResource> {
        self.resource.map(BufferResource::new)
    }

    /// Keeps what another visit to the instruction agrees with.
    fn join(&mut self, other: MemoryUse) {
        self.argument_load.take_if(|own| Some(&*own) != other.argument_load.as_ref());
        self.pointer =
            self.pointer.zip(other.pointer).filter(|(own, other)| own.offset == other.offset).map(|(own, other)| {
                ArgumentPointer {
                    is_unchanged: own.is_unchanged && other.is_unchanged,
                    lost_carry: own.lost_carry.or(other.lost_carry),
                    ..own
                }
            });
        for (own, other) in self.resource.iter_mut().flatten().zip(other.resource.into_iter().flatten()) {
            let known = own.0 & other.0 & !(own.1 ^ other.1);
            *own = (known, own.1 & known);
        }
    }
}

/// In the order of the code. `is_wanted` picks among the steps of memory instructions, and `unused` shows which carries
/// are lost. The answer is empty if the run's budget does not cover every path.
pub fn memory_uses(
    function: &Function,
    kernel: &KernelEntry,
    unused: &UnusedWrites,
    is_wanted: impl Fn(usize) -> bool,
) -> Vec<MemoryUse> {
    let goals = Addresses(|step: usize| function.code[step].classes.intersects(SMEM | VMEM) && is_wanted(step));
    let entries = Entries { blocks: kernel.entry_blocks(function), are_launched: true };
    let region = Region::of_function(function, &entries, goals.0);
    let slice = Slice::new(&region, Detail::Outline, &goals);
    let mut group = Workgroup::new(&kernel.launch, Detail::Outline, function.code.len(), &Cancellation::default());
    let mut survey = Survey {
        is_wanted: &goals.0,
        unused,
        uses: vec![None; function.code.len()],
        drops_carry: vec![None; function.code.len()],
        loads: FxHashMap::default(),
        provenances: Provenances::default(),
        summands: SmallVec::new(),
    };
    match all_paths::run(&slice, &mut group, &mut survey) {
        Ok(true) => survey.uses.into_iter().flatten().map(|used| *used).collect(),
        _ => Vec::new(),
    }
}

/// The operand that holds a 64-bit address, or a buffer resource.
fn base_of(action: &Action) -> Option<Registers> {
    let length = match action.memory?.space {
        Space::Global | Space::Flat => 2,
        Space::Buffer => 4,
        _ => return None,
    };
    let addresses = action.summary.reads().filter(|access| access.purpose == Purpose::Address);
    addresses
        .map(|access| access.registers)
        .find(|registers| registers.count == length && registers.first < crate::FLAT_SCRATCH.start)
}

fn is_sum(computation: &Computation) -> bool {
    computation.element.format().is_none()
        && matches!(
            computation.operation,
            Operation::Binary(Binary::Add | Binary::Subtract)
                | Operation::Chain(_, Binary::Add)
                | Operation::Integer(IntegerOperation::ShiftAndAdd(_))
        )
}

/// Tells whether a step is a memory instruction that is wanted.
struct Addresses<F>(F);

impl<F: Fn(usize) -> bool> Goals for Addresses<F> {
    fn watches(&self, _: &Function, step: usize) -> bool {
        self.0(step)
    }

    fn add_needs(&self, action: &Action, is_after: bool, needs: &mut Needs) {
        if !is_after {
            let offset = action.summary.is(SMEM).then(|| action.operand(Role::Soffset)).flatten();
            base_of(action).map(Registers::numbers).into_iter().chain(offset).for_each(|cells| needs.add(cells));
        }
    }

    /// Of the vector instructions, only those that can carry a pointer on are followed, and not the arithmetic of
    /// the indices that are added to it.
    fn prepare(&self, action: &mut Action) {
        let carries_pointer = |computation: Computation| {
            use IntegerOperation::{AddWithCarry, SubtractWithBorrow};
            is_sum(&computation)
                || matches!(
                    computation.operation,
                    Operation::Move | Operation::Integer(AddWithCarry | SubtractWithBorrow)
                )
        };
        let mut computations = action.instruction.into_iter().flat_map(Computation::all);
        action.is_followed = action.summary.classes.intersects(SALU | SMEM)
            || !action.summary.is(DPP) && computations.any(carries_pointer)
            || action.moves_between_lanes();
    }
}

struct Survey<'a> {
    is_wanted: &'a dyn Fn(usize) -> bool,
    unused: &'a UnusedWrites,
    /// By step.
    uses: Vec<Option<Box<MemoryUse>>>,
    /// By step, once it has been worked out. A step in nested loops is visited many times.
    drops_carry: Vec<Option<bool>>,
    /// By the offset of an argument word: the step that loaded it last.
    loads: FxHashMap<u32, usize>,
    provenances: Provenances,
    /// The inputs of the sum that is being run, if it drops its carry.
    summands: SmallVec<[ValueId; 4]>,
}

impl Observer for Survey<'_> {
    fn visit(&mut self, group: &mut Workgroup, Visit { action, is_after, state, .. }: Visit) {
        let step = action.position.step;
        if is_after {
            if !self.summands.is_empty() {
                self.mark_lost_carries(group, state, action);
            }
        } else if (self.is_wanted)(step) {
            let found = self.memory_use(group, state, action);
            match &mut self.uses[step] {
                Some(known) => known.join(found),
                first => *first = Some(Box::new(found)),
            }
        } else if *self.drops_carry[step].get_or_insert_with(|| drops_carry(action, self.unused)) {
            self.summands = action.reads().iter().map(|cells| group.read(state, cells.start)).collect();
        }
    }
}

impl Survey<'_> {
    fn memory_use(&mut self, group: &mut Workgroup, state: &mut WorkgroupState, action: &Action) -> MemoryUse {
        let step = action.position.step;
        let argument_load = argument_load(group, state, action);
        let base = base_of(action);
        let pointer = base.and_then(|base| self.pointer(group, state, Registers { count: 2, ..base }));
        let resource = base.filter(|base| base.count == 4).map(|base| {
            [0, 1, 2, 3].map(|word| {
                let value = group.read(state, base.first + word);
                group.values.sure_bits(value)
            })
        });
        for offset in argument_load.iter().flat_map(|load| load.bytes.clone().step_by(4)) {
            self.loads.insert(offset as u32, step);
        }
        MemoryUse { step, argument_load, pointer, resource }
    }

    fn pointer(
        &mut self,
        group: &mut Workgroup,
        state: &mut WorkgroupState,
        registers: Registers,
    ) -> Option<ArgumentPointer> {
        let [low, high] =
            [0, 1].map(|word| self.provenances.of(group.read(state, registers.first + word), &group.values));
        // A 64-bit offset that is added to a pointer is a pair of words too, so a declared pointer comes first.
        let pairs = low.arguments.iter().copied().filter(|offset| high.arguments.contains(&offset.wrapping_add(4)));
        let offset = pairs
            .min_by_key(|&offset| (!may_start_pointer(offset, &group.launch), low.lost_carry_of(offset).is_none()))?;
        let low_half = group.read(state, registers.first);
        Some(ArgumentPointer {
            registers,
            offset,
            is_unchanged: group.values.source(low_half) == Some(&Source::Argument(offset)),
            load: self.loads.get(&offset).copied(),
            lost_carry: low.lost_carry_of(offset),
        })
    }

    /// Adds an unknown to the result of a sum that may have needed its carry. Like the pointer itself, that unknown then
    /// stays in the value through copies and further sums, and shows where the value is used as an address.
    fn mark_lost_carries(&mut self, group: &mut Workgroup, state: &mut WorkgroupState, action: &Action) {
        let summands = std::mem::take(&mut self.summands);
        for write in action.writes.iter().filter(|write| write.is_needed) {
            let mut sum = group.read(state, write.cells.start);
            if summands.contains(&sum) {
                continue;
            }
            let provenance = self.provenances.of(sum, &group.values);
            for &argument in &provenance.arguments {
                if may_start_pointer(argument, &group.launch) && provenance.lost_carry_of(argument).is_none() {
                    let source = Source::LostCarry { step: action.position.step, argument };
                    let mark = group.values.named(source, Uniformity::Workgroup, u32::MAX);
                    sum = group.values.binary(Primitive::Add, sum, mark);
                }
            }
            group.write(state, write.cells.start, sum);
        }
    }
}

/// Whether the action is a 32-bit sum whose carry nothing reads.
fn drops_carry(action: &Action, unused: &UnusedWrites) -> bool {
    let mut results = action.summary.all_accesses().filter(|access| access.writes);
    results.next().is_some_and(|result| result.registers.count == 1)
        && (action.summary.is(DUAL) || results.all(|carry| unused.contains(action.position.step, carry)))
        && action.instruction.is_some_and(|instruction| Computation::all(instruction).any(|it| is_sum(&it)))
}

/// Without metadata, or inside a structure, any aligned pair of words may be a pointer.
fn may_start_pointer(offset: u32, launch: &Launch) -> bool {
    match launch.argument_at(offset) {
        Some(argument) if argument.size <= 8 => argument.kind == ArgumentKind::Pointer && argument.offset == offset,
        _ => offset.is_multiple_of(8),
    }
}

fn argument_load(group: &mut Workgroup, state: &mut WorkgroupState, action: &Action) -> Option<ArgumentLoad> {
    let memory = action.memory.filter(|_| action.summary.is(SMEM))?;
    ((memory.space, memory.direction) == (Space::Global, Direction::Load)).then_some(())?;
    let start = i64::from(group.argument_offset(state, action)?);
    Some(ArgumentLoad {
        bytes: start..start + i64::from(memory.bytes()?),
        destination: action.summary.writes().next()?.registers,
    })
}
