//! The memory that a run can see into: the arguments, the dispatch packet, and what the run itself has spilled.

use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::semantics::{Direction, Layout, Space};
use amdgcn_isa::{Role, hardware};
use amdgcn_semantics::memory::{self, Access};
use smallvec::{SmallVec, smallvec};

use super::action::{Action, SCRATCH};
use super::evaluation::Evaluation;
use super::workgroup::{Workgroup, WorkgroupState};
use crate::meaning::Meaning;
use crate::value::{KnownBits, Primitive, Source, Uniformity, ValueId};

/// More distinct places in scratch memory are not followed.
const MOST_SPILL_SLOTS: usize = 1024;
const DISPATCH_PACKET_BYTES: u32 = 64;

/// The formula of an instruction that makes one plain access, with that access.
fn plain_access<'a>(action: &Action<'a>) -> Option<(&'a Meaning, &'a Access)> {
    action.memory.filter(|memory| memory.layout == Layout::Plain && !memory.through_lds)?;
    let meaning = action.meaning()?;
    let [access] = &meaning.formula.accesses[..] else { return None };
    Some((meaning, access))
}

impl Workgroup {
    /// The byte of the arguments that a scalar load addresses.
    pub(crate) fn argument_offset(&mut self, state: &mut WorkgroupState, action: &Action) -> Option<i32> {
        let (meaning, access) = plain_access(action)?;
        let address = Evaluation::new(self, state, action, meaning, ValueId::ONE).address(&access.address);
        let (base, offset) = self.base_and_offset(address)?;
        (*base == Source::Launch(LaunchValue::KernargPointer, 0)).then_some(offset as i32)
    }

    /// For an address that is one unknown plus a constant.
    pub(super) fn base_and_offset(&mut self, address: ValueId) -> Option<(&Source, u32)> {
        let (offset, base) = (self.values.sum(address).numbers.as_constant()?, self.values.unknown_part(address));
        Some((self.values.source(base)?, offset))
    }

    /// For a load whose words are known: its formula, ready to be evaluated with them.
    pub(super) fn known_load<'e>(
        &'e mut self,
        state: &'e mut WorkgroupState,
        action: &'e Action<'e>,
        lanes: ValueId,
    ) -> Option<Evaluation<'e>> {
        let memory = action.memory.filter(|memory| memory.direction == Direction::Load)?;
        let is_spill = self.is_spill(state, action);
        (is_spill || matches!(memory.space, Space::Global | Space::Flat)).then_some(())?;
        let (meaning, access) = plain_access(action)?;
        let mut evaluation = Evaluation::new(self, state, action, meaning, lanes);
        evaluation.loaded = if is_spill {
            let slots = evaluation.spill_slots(access)?;
            let reload = |slot| evaluation.state.get(slot).map(|value| evaluation.group.values.narrowed(value, lanes));
            slots.into_iter().map(reload).collect::<Option<_>>()?
        } else {
            let address = evaluation.address(&access.address);
            evaluation.group.constant_words(address, access.bytes)?
        };
        Some(evaluation)
    }

    /// The words at an address in the arguments or in the dispatch packet.
    fn constant_words(&mut self, address: ValueId, bytes: u32) -> Option<SmallVec<[ValueId; 4]>> {
        let (base, offset) = self.base_and_offset(address)?;
        let word_at = match base {
            Source::Launch(LaunchValue::KernargPointer, 0) => Self::argument,
            Source::Launch(LaunchValue::DispatchPointer, 0) if offset < DISPATCH_PACKET_BYTES => Self::dispatch_packet,
            // `f@gotpcrel32` resolves to `f` itself, so this loads the address of `f` from the global offset table.
            Source::Section(_) if bytes == 8 => {
                return Some(smallvec![
                    address,
                    self.values.fresh(Source::Other, Uniformity::Workgroup, KnownBits::NONE)
                ]);
            }
            _ => return None,
        };
        if !offset.is_multiple_of(bytes.min(4)) {
            return None;
        } else if bytes >= 4 {
            return Some((0..bytes).step_by(4).map(|byte| word_at(self, offset.wrapping_add(byte))).collect());
        }
        let word = word_at(self, offset & !3);
        let shifted = self.values.with_constant(Primitive::ShiftRight, word, 8 * (offset % 4));
        Some(smallvec![self.values.with_constant(Primitive::And, shifted, (1 << (8 * bytes)) - 1)])
    }

    fn is_private(&mut self, state: &mut WorkgroupState, action: &Action) -> bool {
        // The resource's base may have been moved; its last word still shows what it is.
        let last_word = action.operand(Role::Srsrc).map(|resource| self.read(state, resource.end - 1));
        let source = last_word.and_then(|word| self.values.source(word));
        action.memory.is_some_and(|memory| memory.space == Space::Scratch)
            || source == Some(&Source::Launch(LaunchValue::ScratchResource, 3))
    }

    /// Whether the action addresses scratch memory at a place that all lanes share.
    fn is_spill(&mut self, state: &mut WorkgroupState, action: &Action) -> bool {
        action.scratch_access().is_some() && action.operand(Role::Vaddr).is_none() && self.is_private(state, action)
    }

    /// Runs a store or an atomic that may change scratch memory.
    pub(super) fn spill(&mut self, state: &mut WorkgroupState, action: &Action, lanes: ValueId) {
        if action.scratch_access() == Some(Direction::Store)
            && self.is_spill(state, action)
            && let Some((meaning, access)) = plain_access(action)
        {
            let mut evaluation = Evaluation::new(self, state, action, meaning, lanes);
            if let Some(slots) = evaluation.spill_slots(access) {
                for (slot, &word) in slots.into_iter().zip(&access.data) {
                    let value = evaluation.word(word);
                    evaluation.group.write_slot_in(evaluation.state, slot, value, lanes);
                }
                return;
            }
        }
        // Where a global store would do, a flat address may well be a local variable's.
        let may_be_private = action.instruction.is_some_and(|instruction| {
            hardware::has_global_instructions(instruction.target())
                && action.memory.is_some_and(|memory| memory.space == Space::Flat)
        });
        if may_be_private || self.is_private(state, action) {
            self.forget(state, |cell| cell == SCRATCH);
        }
    }
}

impl Evaluation<'_> {
    /// The slots of the state that stand for an access of whole words at a constant address in scratch memory.
    fn spill_slots(&mut self, access: &Access) -> Option<SmallVec<[usize; 4]>> {
        let [base, offset] = [access.address.base, access.address.offset].map(|id| self.word(id));
        let (group, is_buffer) = (&mut *self.group, matches!(access.address.space, memory::Space::Buffer { .. }));
        // A buffer's scalar offset counts the bytes of all lanes.
        let base = group.values.as_constant(base)? / if is_buffer { group.launch.wave_size.into() } else { 1 };
        let first = base.wrapping_add(group.values.as_constant(offset)?).wrapping_add(access.address.constant as u32);
        (first.is_multiple_of(4) && access.bytes.is_multiple_of(4)).then_some(())?;
        let slot = |address: u32| {
            if !group.spill_slots.contains_key(&address) && group.spill_slots.len() < MOST_SPILL_SLOTS {
                let slot = group.new_slot(SCRATCH);
                group.spill_slots.insert(address, slot);
            }
            group.spill_slots.get(&address).copied()
        };
        (0..access.bytes).step_by(4).map(|byte| first.wrapping_add(byte)).map(slot).collect()
    }
}
