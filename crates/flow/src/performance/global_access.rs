//! How the lanes of an access to global memory lie in cache lines.

use std::sync::Arc;

use amdgcn_assembler::{Cancellation, Cancelled, Program};
use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::semantics::{Layout, Space, class};
use amdgcn_isa::{Instruction, Register, Role, hardware};

use super::example::{Example, is_fully_named};
use crate::dry_run::{Held, Question, Unknown, Value};
use crate::launch::KernelEntry;
use crate::{Function, Graph, Position};

/// The word of a buffer's descriptor that holds its size, which code never changes in that of scratch memory.
const SIZE_WORD: u16 = 2;

/// A vector load, store or atomic through a pointer or a buffer.
#[derive(Clone, Debug)]
pub struct GlobalAccess {
    pub step: usize,
    /// For each lane.
    pub bytes: u32,
    /// What the instruction adds to the address.
    pub offset: i64,
    /// Whether the access's buffer is the wave's scratch memory, as that of a spill is before gfx942.
    pub is_scratch: bool,
    /// The low word of the address or the offset in its VGPR, the first time that it runs.
    pub address: Option<Held>,
    pub footprint: Result<Footprint, UnknownAddress>,
}

/// What the wave that touches the most lines touches. A pointer among the arguments is taken to start a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Footprint {
    pub line_bytes: u32,
    pub lines: u32,
    /// The lines that the same bytes would take if they lay side by side.
    pub least_lines: u32,
    /// The runs of adjacent bytes, and the length of the longest.
    pub runs: u32,
    pub longest_run: u32,
    /// The distance between the runs is an unknown, which is taken to be a whole number of lines.
    pub rests_on_stride: bool,
    /// The sorted addresses of the lanes that are on, from the start of a cache line and without the instruction's offset.
    pub addresses: Arc<[i64]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnknownAddress {
    NotReached,
    /// The address is loaded, or computed in a way that the dry run does not follow.
    PerLaneData,
    /// The buffer's descriptor holds the stride from lane to lane.
    InDescriptor,
}

impl Footprint {
    /// Each lane touches `bytes` at each of the `offsets`.
    pub fn of(addresses: Arc<[i64]>, offsets: &[i64], bytes: u32, line_bytes: u32, rests_on_stride: bool) -> Footprint {
        let mut starts = Vec::from_iter(offsets.iter().flat_map(|offset| addresses.iter().map(move |it| it + offset)));
        starts.sort_unstable();
        let mut runs: Vec<(i64, i64)> = Vec::new();
        for start in starts {
            match runs.last_mut() {
                Some((_, end)) if start <= *end => *end = start + i64::from(bytes),
                _ => runs.push((start, start + i64::from(bytes))),
            }
        }
        let line_of = |address: i64| address.div_euclid(line_bytes.into());
        let mut lines = Vec::from_iter(runs.iter().flat_map(|&(start, end)| line_of(start)..=line_of(end - 1)));
        lines.dedup();
        let lengths = || runs.iter().map(|(start, end)| (end - start) as u32);
        Footprint {
            line_bytes,
            lines: lines.len() as u32,
            least_lines: lengths().sum::<u32>().div_ceil(line_bytes),
            runs: runs.len() as u32,
            longest_run: lengths().max().unwrap_or(0),
            rests_on_stride,
            addresses,
        }
    }
}

impl GlobalAccess {
    pub fn is_one(instruction: &Instruction) -> bool {
        instruction.memory().is_some_and(|access| {
            let is_global = matches!(access.space, Space::Global | Space::Flat | Space::Buffer);
            is_global && !access.scalar && access.layout != Layout::ByLane && access.bytes().is_some()
        })
    }

    /// The size of the cache lines that a wave touches. `None` where that is not known, and where an unknown stride
    /// parts every lane from the next, since such a stride is often one element.
    pub fn likely_touched_bytes(&self) -> Option<u32> {
        let footprint = self.footprint.as_ref().ok().filter(|it| !it.rests_on_stride || it.longest_run > self.bytes)?;
        (!self.is_scratch).then_some(footprint.lines * footprint.line_bytes)
    }

    /// How far its address lies behind that of another access of the same width, if that is the same in every lane.
    pub fn distance_from(&self, other: &GlobalAccess) -> Option<i64> {
        let (own, others) = (&self.address.as_ref()?.value, &other.address.as_ref()?.value);
        let is_alike =
            self.bytes == other.bytes && own.terms == others.terms && own.numbers.len() == others.numbers.len();
        let mut distances = own.numbers.iter().zip(&others.numbers).map(|(own, other)| own.wrapping_sub(*other) as i32);
        let distance = distances.next().filter(|&first| is_alike && distances.all(|distance| distance == first))?;
        Some(i64::from(distance) + self.offset - other.offset)
    }

    /// The access's address, with the instruction's offset and without the unknowns that all lanes of a wave share.
    pub fn lane_dependent_address(&self) -> Option<Value> {
        let mut address = self.address.as_ref()?.value.clone();
        address.terms.retain(|(_, unknown)| depends_on_lane(unknown));
        address.numbers.iter_mut().for_each(|number| *number = number.wrapping_add(self.offset as u32));
        Some(address)
    }
}

/// The unknown must belong to an address whose footprint is known, so that every result in it is a scalar one.
fn depends_on_lane(unknown: &Unknown) -> bool {
    let varies = |value: &Value| value.numbers.len() > 1 || value.terms.iter().any(|(_, it)| depends_on_lane(it));
    match unknown {
        Unknown::Computed(_, operands) => operands.iter().any(varies),
        Unknown::Launch(value, _) => matches!(value, LaunchValue::WorkItemId(_)),
        _ => false,
    }
}

/// The register with each lane's address or offset, unless a buffer's descriptor adds to it lane by lane.
fn address_register(instruction: &Instruction) -> Option<Register> {
    let is_indexed = instruction.number(Role::Idxen) == Some(1);
    instruction.register(Role::Vaddr).filter(|register| register.known && !is_indexed)
}

impl Function<'_> {
    /// In order.
    pub fn steps_in_loops(&self) -> impl Iterator<Item = usize> {
        let blocks = self.blocks.iter().enumerate().filter(|&(index, _)| self.innermost_loop(index).is_some());
        blocks.flat_map(|(_, block)| block.steps.clone())
    }
}

impl Graph {
    /// The accesses to global memory among `steps`, as the kernel runs them. `steps` must be sorted.
    pub fn global_accesses(
        &self,
        program: &Program,
        (kernel, function): (&KernelEntry, &Function),
        steps: impl Iterator<Item = usize>,
        cancellation: &Cancellation,
    ) -> Result<Vec<GlobalAccess>, Cancelled> {
        let accesses = steps.filter(|&step| function.code[step].is(class::VMEM));
        let accesses = accesses.filter_map(|step| Some((step, function.instruction(step)?)));
        let accesses = Vec::from_iter(accesses.filter(|(_, instruction)| GlobalAccess::is_one(instruction)));
        let may_spill = kernel.launch.has_scratch && kernel.launch.register_of(LaunchValue::ScratchResource).is_some();
        let asked_of = |instruction: &Instruction| {
            let known = |role: Role| instruction.register(role).filter(|register| register.known);
            let descriptor = known(Role::Srsrc).filter(|_| may_spill);
            let size = descriptor.map(|register| Register::new(register.file, register.first + SIZE_WORD, 1));
            // What all lanes share is of no use without each lane's own part.
            let address = address_register(instruction);
            [address, size, address.and(known(Role::Srsrc).or(known(Role::Saddr))), address.and(known(Role::Soffset))]
        };
        let mut questions = Vec::new();
        for &(step, instruction) in &accesses {
            let position = function.position(step);
            let registers = asked_of(instruction).into_iter().flatten();
            questions.extend(registers.map(|register| Question { position, register, is_after: false }));
        }
        let mut answers = match questions.is_empty() {
            true => Vec::new().into_iter(),
            false => self.first_values_at(program, kernel, &questions, cancellation)?.into_iter(),
        };

        let is_scalar = |position| {
            let summary = self.summary_at(position);
            summary.classes.intersects(class::SMEM | class::SALU | class::READS_LANE)
        };
        let mut found: Vec<GlobalAccess> = Vec::new();
        for (step, instruction) in accesses {
            let [address, size, base, scalar_offset] =
                asked_of(instruction).map(|asked| asked.and_then(|_| answers.next()?));
            let bytes = instruction.memory().and_then(|access| access.bytes()).unwrap_or(0);
            let offset = instruction.memory_offset().unwrap_or(0);
            let footprint = match &address {
                _ if address_register(instruction).is_none() => Err(UnknownAddress::InDescriptor),
                None => Err(UnknownAddress::NotReached),
                Some(held) => {
                    let shared = Vec::from_iter([&base, &scalar_offset].into_iter().flatten().map(|it| &it.value));
                    let examples = AddressExamples::of(held, &shared, instruction, &is_scalar);
                    examples.and_then(|examples| examples.widest_footprint(instruction, &held.lanes, bytes, offset))
                }
            };
            let scratch_size = [(1, Unknown::Launch(LaunchValue::ScratchResource, SIZE_WORD))];
            let is_scratch = size.is_some_and(|size| size.value.terms == scratch_size);
            found.push(GlobalAccess { step, bytes, offset, is_scratch, address, footprint });
        }
        Ok(found)
    }
}

/// The address of each work-item, without the instruction's offset, under two choices of the unknowns.
struct AddressExamples {
    numbers: [Vec<u32>; 2],
    /// The address is made of constants and of the launch's values alone, so its place within a line means something.
    has_known_alignment: bool,
}

impl AddressExamples {
    /// `shared` has the values that the instruction adds to the address of every lane.
    fn of(
        held: &Held,
        shared: &[&Value],
        instruction: &Instruction,
        is_scalar: &dyn Fn(Position) -> bool,
    ) -> Result<AddressExamples, UnknownAddress> {
        let mut has_known_alignment = is_fully_named(&held.value) && shared.iter().all(|value| is_fully_named(value));
        let constant = instruction.number(Role::Soffset).unwrap_or(0) as u32;
        let mut numbers = [Vec::new(), Vec::new()];
        for (seed, addresses) in (0..).zip(&mut numbers) {
            let example = Example { seed, work_items: held.lanes.len(), is_scalar };
            *addresses = example.of(&held.value).ok_or(UnknownAddress::PerLaneData)?;
            addresses.iter_mut().for_each(|address| *address = address.wrapping_add(constant));
            for value in shared {
                let added = example.of(value);
                has_known_alignment &= added.is_some();
                for (address, added) in addresses.iter_mut().zip(added.unwrap_or_default()) {
                    *address = address.wrapping_add(added);
                }
            }
        }
        Ok(AddressExamples { numbers, has_known_alignment })
    }

    fn widest_footprint(
        &self,
        instruction: &Instruction,
        is_on: &[bool],
        bytes: u32,
        offset: i64,
    ) -> Result<Footprint, UnknownAddress> {
        let line_bytes = hardware::cache_line_bytes(instruction.target());
        let wave_size = usize::from(instruction.target().wave_size());
        let mut widest: Option<Footprint> = None;
        for wave in (0..is_on.len()).step_by(wave_size) {
            let lanes = Vec::from_iter((wave..is_on.len().min(wave + wave_size)).filter(|&item| is_on[item]));
            let Some(&first_lane) = lanes.first() else { continue };
            let [mut addresses, others] = self.numbers.each_ref().map(|numbers| {
                let distance = |lane: &usize| i64::from(numbers[*lane].wrapping_sub(numbers[first_lane]) as i32);
                Vec::from_iter(lanes.iter().map(distance))
            });
            let rests_on_stride = addresses != others;
            addresses.sort_unstable();
            let shift = match self.numbers.each_ref().map(|numbers| numbers[first_lane] % line_bytes) {
                [first, second] if first == second && self.has_known_alignment => i64::from(first),
                // The wave gets the benefit of the doubt: its lowest byte starts a line.
                _ => -addresses[0] - offset,
            };
            addresses.iter_mut().for_each(|address| *address += shift);
            if widest.as_ref().is_some_and(|widest| *widest.addresses == addresses) {
                continue;
            }
            let footprint = Footprint::of(addresses.into(), &[offset], bytes, line_bytes, rests_on_stride);
            widest = widest.filter(|widest| widest.lines >= footprint.lines).or(Some(footprint));
        }
        widest.ok_or(UnknownAddress::NotReached)
    }
}
