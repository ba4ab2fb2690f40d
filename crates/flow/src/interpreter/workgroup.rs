//! The registers of all waves of a workgroup at once: how a run reads and writes them, and merges those of two paths.

use std::sync::Arc;

use amdgcn_assembler::Cancellation;
use amdgcn_isa::Target;
use amdgcn_isa::semantics::Condition;
use rustc_hash::FxHashMap;

use super::action::{CELLS, Cell, Detail, Literal, SCC, SCRATCH};
use super::budget::Budget;
use super::trail::Trails;
use crate::launch::Launch;
use crate::register_set::RegisterSet;
use crate::value::{CrossLane, Facts, KnownBits, Primitive, Source, Uniformity, ValueId, Values};
use crate::{EXEC, VCC, VECTORS};

/// What is known at a point of the code, for some of the waves.
#[derive(Clone, Debug, Default)]
pub(crate) struct WorkgroupState {
    /// A bit for each wave that is here. The values mean nothing for the others.
    pub(crate) waves: u32,
    /// By the slots that [`Workgroup`] hands out. `None` where nothing has been written, or nothing is needed.
    pub(crate) slots: Vec<Option<ValueId>>,
}

/// Slots that are missing at the end count as empty.
impl PartialEq for WorkgroupState {
    fn eq(&self, other: &WorkgroupState) -> bool {
        let mut slots = 0..self.slots.len().max(other.slots.len());
        self.waves == other.waves && slots.all(|slot| self.get(slot) == other.get(slot))
    }
}

impl WorkgroupState {
    pub(crate) fn get(&self, slot: usize) -> Option<ValueId> {
        self.slots.get(slot).copied().flatten()
    }

    pub(crate) fn set(&mut self, slot: usize, value: Option<ValueId>) {
        self.slots.resize(self.slots.len().max(slot + 1), None);
        self.slots[slot] = value;
    }
}

/// Which way a branch goes.
#[derive(Clone, Copy)]
pub(crate) enum Decision {
    /// The waves in `taking` take the branch, and the others do not.
    Known { taking: u32 },
    /// The branch is taken if this value is not 0.
    Unknown(ValueId),
}

pub(crate) struct Workgroup {
    pub(crate) values: Values,
    pub(crate) trails: Trails,
    pub(crate) budget: Budget,
    pub(crate) launch: Arc<Launch>,
    pub(crate) detail: Detail,
    /// Slots are handed out as cells are met, so that a state is small.
    slots: Vec<Option<u16>>,
    cells: Vec<Cell>,
    /// By address.
    pub(crate) spill_slots: FxHashMap<u32, usize>,
    /// 1 in the lanes that have a work-item.
    pub(crate) staffed: ValueId,
    pub(crate) lane_numbers: ValueId,
}

impl Workgroup {
    /// `instructions` is the length of the code, which decides the budget.
    pub(crate) fn new(
        launch: &Arc<Launch>,
        detail: Detail,
        instructions: usize,
        cancellation: &Cancellation,
    ) -> Workgroup {
        let wave_size = usize::from(launch.wave_size);
        let items = if detail == Detail::Outline { wave_size } else { launch.work_items().max(1) as usize };
        let mut values = Values::new(items.div_ceil(wave_size), wave_size);
        Workgroup {
            staffed: if items.is_multiple_of(wave_size) {
                ValueId::ONE
            } else {
                values.of_items(|item| u32::from(item < items))
            },
            lane_numbers: values.of_items(|item| (item & (wave_size - 1)) as u32),
            values,
            trails: Trails::default(),
            budget: Budget::new(instructions, cancellation),
            launch: launch.clone(),
            detail,
            slots: vec![None; CELLS],
            cells: Vec::new(),
            spill_slots: FxHashMap::default(),
        }
    }

    /// One wave, of whose registers nothing is known.
    pub(crate) fn without_launch(
        target: &Target,
        detail: Detail,
        instructions: usize,
        cancellation: &Cancellation,
    ) -> Workgroup {
        Workgroup::new(&Arc::new(Launch::unknown(target.wave_size())), detail, instructions, cancellation)
    }

    pub(crate) fn all_waves(&self) -> u32 {
        u32::MAX >> (32 - self.values.tables.waves)
    }

    pub(crate) fn slot(&mut self, cell: Cell) -> usize {
        let slot = self.slots[usize::from(cell)].map_or_else(|| self.new_slot(cell), usize::from);
        self.slots[usize::from(cell)] = Some(slot as u16);
        slot
    }

    pub(crate) fn new_slot(&mut self, cell: Cell) -> usize {
        self.cells.push(cell);
        self.cells.len() - 1
    }

    /// The uniformity that a slot has whatever it holds: an SGPR is the same in all lanes of a wave.
    pub(crate) fn uniformity_of(&self, slot: usize) -> Uniformity {
        let cell = self.cells[slot];
        if VECTORS.contains(&cell) || cell == SCRATCH { Uniformity::Lane } else { Uniformity::Wave }
    }

    pub(crate) fn is_exec(&self, slot: usize) -> bool {
        EXEC.contains(&self.cells[slot])
    }

    pub(crate) fn keep_only(&self, state: &mut WorkgroupState, needed: &RegisterSet) {
        state.slots.resize(self.cells.len(), None);
        self.forget(state, |cell| !needed.contains(cell));
    }

    pub(crate) fn read_slot(&mut self, state: &mut WorkgroupState, slot: usize) -> ValueId {
        state.get(slot).unwrap_or_else(|| {
            let bits = if self.cells[slot] == SCC { KnownBits::within(1) } else { KnownBits::NONE };
            let value = self.values.fresh(Source::Other, self.uniformity_of(slot), bits);
            state.set(slot, Some(value));
            value
        })
    }

    /// The value of a cell in all lanes, whether they are on or not.
    pub(crate) fn read(&mut self, state: &mut WorkgroupState, cell: Cell) -> ValueId {
        let slot = self.slot(cell);
        self.read_slot(state, slot)
    }

    /// The value of a cell, simplified as far as only these lanes matter.
    pub(crate) fn read_in(&mut self, state: &mut WorkgroupState, cell: Cell, lanes: ValueId) -> ValueId {
        let value = self.read(state, cell);
        if VECTORS.contains(&cell) { self.values.narrowed(value, lanes) } else { value }
    }

    pub(crate) fn write(&mut self, state: &mut WorkgroupState, cell: Cell, value: ValueId) {
        state.set(self.slot(cell), Some(value));
    }

    pub(crate) fn write_slot_in(
        &mut self,
        state: &mut WorkgroupState,
        slot: usize,
        mut value: ValueId,
        lanes: ValueId,
    ) {
        if lanes != self.staffed && lanes != ValueId::ONE {
            let old = self.read_slot(state, slot);
            // Another write under the same mask leaves nothing of the last.
            let old = match self.values.source(old) {
                Some(&Source::Apply(Primitive::Select, [flags, _, older])) if flags == lanes => older,
                _ => old,
            };
            value = self.values.apply(Primitive::Select, [lanes, value, old]);
        }
        state.set(slot, Some(value));
    }

    fn mask(&mut self, state: &mut WorkgroupState, first: Cell) -> [ValueId; 2] {
        [first, first + u16::from(self.launch.wave_size == 64)].map(|cell| self.read(state, cell))
    }

    /// 1 in the lanes that are on.
    pub(crate) fn active_lanes(&mut self, state: &mut WorkgroupState) -> ValueId {
        if self.detail == Detail::Outline {
            return ValueId::ONE;
        }
        let exec = self.mask(state, EXEC.start);
        if exec == [ValueId::ALL_ONES; 2] { ValueId::ONE } else { self.values.cross(CrossLane::MaskBit, exec) }
    }

    pub(crate) fn decide(&mut self, state: &mut WorkgroupState, facts: &Facts, condition: Condition) -> Decision {
        let (tested, is_taken_at_zero) = match condition {
            Condition::Scc(wanted) => (self.read(state, SCC), !wanted),
            Condition::VccZero(wanted) | Condition::ExecZero(wanted) => {
                let first = if condition == Condition::VccZero(wanted) { VCC.start } else { EXEC.start };
                let [low, high] = self.mask(state, first);
                (self.values.binary(Primitive::Or, low, high), wanted)
            }
            Condition::Other => (self.values.fresh(Source::Other, Uniformity::Workgroup, KnownBits::within(1)), false),
        };
        let is_zero = self.values.binary(Primitive::Equal, tested, ValueId::ZERO);
        let taken =
            self.values.binary(Primitive::Xor, is_zero, if is_taken_at_zero { ValueId::ZERO } else { ValueId::ONE });
        let taken = facts.resolve(taken, &mut self.values);
        match self.values.numbers(taken) {
            Some(numbers) => Decision::Known { taking: self.values.tables.waves_with(numbers) & state.waves },
            None => Decision::Unknown(taken),
        }
    }

    /// One state for two sets of waves that have none in common.
    pub(crate) fn unite(&mut self, state: &mut WorkgroupState, mut other: WorkgroupState) {
        let is_own = self.values.of_waves(|wave| state.waves >> wave & 1);
        for slot in 0..state.slots.len().max(other.slots.len()) {
            if state.get(slot) != other.get(slot) {
                let choices = [is_own, self.read_slot(state, slot), self.read_slot(&mut other, slot)];
                state.set(slot, Some(self.values.apply(Primitive::Select, choices)));
            }
        }
        state.waves |= other.waves;
    }

    /// One state for two paths, in which what differs is unknown. `uniformity` is that of the choice between them.
    pub(crate) fn merge(
        &mut self,
        (state, facts): (&mut WorkgroupState, &mut Facts),
        other: (&WorkgroupState, &Facts),
        uniformity: Uniformity,
    ) {
        let mut merged = Vec::new();
        for slot in 0..state.slots.len() {
            match (state.get(slot), other.0.get(slot)) {
                (Some(own), Some(others)) if own != others => {
                    let either = self.values.one_of([own, others], uniformity);
                    merged
                        .extend((self.values.uniformity(either) < Uniformity::Lane).then_some((either, [own, others])));
                    state.set(slot, Some(either));
                }
                (_, None) => state.set(slot, None),
                _ => {}
            }
        }
        state.waves |= other.0.waves;
        *facts = facts.or(other.1, &merged, &mut self.values);
    }

    pub(super) fn literal(&mut self, literal: Literal) -> ValueId {
        match literal {
            Literal::Number(number) => self.values.constant(number),
            Literal::Address(place) => {
                let section = self.values.named(Source::Section(place.section), Uniformity::Workgroup, u32::MAX);
                self.values.with_constant(Primitive::Add, section, place.offset)
            }
            Literal::Distance { from, to } => {
                let [from, to] = [from, to].map(|place| self.literal(Literal::Address(place)));
                self.values.binary(Primitive::Subtract, to, from)
            }
        }
    }

    pub(crate) fn forget(&self, state: &mut WorkgroupState, is_lost: impl Fn(Cell) -> bool) {
        for (value, &cell) in state.slots.iter_mut().zip(&self.cells) {
            value.take_if(|_| is_lost(cell));
        }
    }
}
