//! Runs instructions for all waves of a workgroup at once.

use amdgcn_assembler::{Cancellation, Cancelled};
use amdgcn_isa::operation::{CrossLane, Formula, Node, Primitive};
use amdgcn_isa::semantics::{Condition, Direction, Layout, Space, Unit};
use amdgcn_isa::{Instruction, Property};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::action::{Action, CELLS, Cell, SCC, SCRATCH, Write};
use super::code::KernelSlice;
use super::slice::CellSet;
use super::value::{Facts, KnownBits, Source, Spread, ValueId, Values};
use crate::launch::Launch;
use crate::{EXEC, VCC, VECTORS};

/// A run ends after this many steps, and this many more for each instruction that it covers. A step is an instruction,
/// or an operation on values.
const BASE_BUDGET: usize = 200_000;
const BUDGET_PER_INSTRUCTION: usize = 24;
/// It also ends when its values hold this many numbers, which take 32 MiB.
const MOST_NUMBERS: usize = 8 << 20;

/// What is known at a point of the code, for some of the waves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct WorkgroupState {
    /// A bit for each wave that is here. The values mean nothing for the others.
    pub(super) waves: u32,
    /// By the slots that [`Workgroup`] hands out. `None` where nothing has been written, or nothing is needed.
    pub(super) slots: Vec<Option<ValueId>>,
}

impl WorkgroupState {
    pub(super) fn get(&self, slot: usize) -> Option<ValueId> {
        self.slots.get(slot).copied().flatten()
    }

    pub(super) fn set(&mut self, slot: usize, value: Option<ValueId>) {
        self.slots.resize(self.slots.len().max(slot + 1), None);
        self.slots[slot] = value;
    }
}

/// Which way a branch goes.
pub(super) enum Decision {
    /// These waves take it, and the others do not.
    Known { taking: u32 },
    /// It is taken if this value is not 0.
    Unknown(ValueId),
}

pub(super) struct Workgroup<'a> {
    pub(super) values: Values,
    pub(super) launch: &'a Launch,
    /// One possible launch is enough, so its size and shape are taken as they stand, even if they are a guess.
    pub(super) seeks_witness: bool,
    /// Slots are handed out as cells are met, so that a state is small.
    slots: Vec<Option<u16>>,
    cells: Vec<Cell>,
    /// By address.
    pub(super) spill_slots: FxHashMap<u32, usize>,
    /// 1 in the lanes that have a work-item.
    pub(super) staffed: ValueId,
    pub(super) lane_numbers: ValueId,
    pub(super) budget: usize,
    spent: usize,
    cancellation: &'a Cancellation,
}

impl<'a> Workgroup<'a> {
    pub(super) fn new(
        launch: &'a Launch,
        seeks_witness: bool,
        code: &KernelSlice,
        cancellation: &'a Cancellation,
    ) -> Workgroup<'a> {
        let (items, wave_size) = (launch.work_items().max(1) as usize, usize::from(launch.wave_size));
        let mut values = Values::new(items.div_ceil(wave_size), wave_size);
        Workgroup {
            staffed: values.of_items(|item| u32::from(item < items)),
            lane_numbers: values.of_items(|item| (item % wave_size) as u32),
            values,
            launch,
            seeks_witness,
            slots: vec![None; CELLS],
            cells: Vec::new(),
            spill_slots: FxHashMap::default(),
            budget: BASE_BUDGET + BUDGET_PER_INSTRUCTION * code.actions.len(),
            spent: 0,
            cancellation,
        }
    }

    pub(super) fn all_waves(&self) -> u32 {
        u32::MAX >> (32 - self.values.tables.waves)
    }

    /// Charges for a block. False once the budget has run out.
    pub(super) fn can_afford(&mut self, instructions: usize) -> Result<bool, Cancelled> {
        /// What merging and branching cost, in instructions.
        const OVERHEAD: usize = 8;
        self.cancellation.check()?;
        self.spent += instructions + OVERHEAD;
        Ok(self.spent + self.values.work <= self.budget && self.values.tables.size <= MOST_NUMBERS)
    }

    /// Whether there is enough left to run a loop for more rounds than it takes to judge it.
    pub(super) fn has_budget_to_spare(&self) -> bool {
        self.spent + self.values.work < self.budget / 2 && self.values.tables.size < MOST_NUMBERS / 2
    }

    pub(super) fn slot(&mut self, cell: Cell) -> usize {
        let slot = self.slots[usize::from(cell)].map_or_else(|| self.new_slot(cell), usize::from);
        self.slots[usize::from(cell)] = Some(slot as u16);
        slot
    }

    pub(super) fn new_slot(&mut self, cell: Cell) -> usize {
        self.cells.push(cell);
        self.cells.len() - 1
    }

    /// The least that the work-items agree on in this slot, whatever it holds.
    pub(super) fn spread_of(&self, slot: usize) -> Spread {
        let cell = self.cells[slot];
        if VECTORS.contains(&cell) || cell == SCRATCH { Spread::Lane } else { Spread::Wave }
    }

    pub(super) fn is_exec(&self, slot: usize) -> bool {
        EXEC.contains(&self.cells[slot])
    }

    pub(super) fn keep_only(&self, state: &mut WorkgroupState, needed: &CellSet) {
        state.slots.resize(self.cells.len(), None);
        self.forget(state, |cell| !needed.contains(cell));
    }

    pub(super) fn read_slot(&mut self, state: &mut WorkgroupState, slot: usize) -> ValueId {
        state.get(slot).unwrap_or_else(|| {
            let bits = if self.cells[slot] == SCC { KnownBits::within(1) } else { KnownBits::NONE };
            let value = self.values.fresh(Source::Other, self.spread_of(slot), bits);
            state.set(slot, Some(value));
            value
        })
    }

    /// In all lanes.
    pub(super) fn read(&mut self, state: &mut WorkgroupState, cell: Cell) -> ValueId {
        let slot = self.slot(cell);
        self.read_slot(state, slot)
    }

    /// As far as it matters in these lanes.
    pub(super) fn read_in(&mut self, state: &mut WorkgroupState, cell: Cell, lanes: ValueId) -> ValueId {
        let value = self.read(state, cell);
        if VECTORS.contains(&cell) { self.values.narrowed(value, lanes) } else { value }
    }

    pub(super) fn write(&mut self, state: &mut WorkgroupState, cell: Cell, value: ValueId) {
        state.set(self.slot(cell), Some(value));
    }

    pub(super) fn write_slot_in(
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
    pub(super) fn active_lanes(&mut self, state: &mut WorkgroupState) -> ValueId {
        let exec = self.mask(state, EXEC.start);
        if exec == [ValueId::ALL_ONES; 2] { ValueId::ONE } else { self.values.cross(CrossLane::MaskBit, exec) }
    }

    pub(super) fn decide(&mut self, state: &mut WorkgroupState, facts: &Facts, condition: Condition) -> Decision {
        let (tested, is_taken_at_zero) = match condition {
            Condition::Scc(wanted) => (self.read(state, SCC), !wanted),
            Condition::VccZero(wanted) | Condition::ExecZero(wanted) => {
                let first = if condition == Condition::VccZero(wanted) { VCC.start } else { EXEC.start };
                let [low, high] = self.mask(state, first);
                (self.values.binary(Primitive::Or, low, high), wanted)
            }
            Condition::Other => (self.values.fresh(Source::Other, Spread::Workgroup, KnownBits::within(1)), false),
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
    pub(super) fn unite(&mut self, state: &mut WorkgroupState, mut other: WorkgroupState) {
        let is_own = self.values.of_waves(|wave| state.waves >> wave & 1);
        for slot in 0..state.slots.len().max(other.slots.len()) {
            if state.get(slot) != other.get(slot) {
                let choices = [is_own, self.read_slot(state, slot), self.read_slot(&mut other, slot)];
                state.set(slot, Some(self.values.apply(Primitive::Select, choices)));
            }
        }
        state.waves |= other.waves;
    }

    /// One state for two paths, in which what differs is unknown. `spread` is that of the choice between them.
    pub(super) fn merge(
        &mut self,
        (state, facts): (&mut WorkgroupState, &mut Facts),
        other: (&WorkgroupState, &Facts),
        spread: Spread,
    ) {
        let mut merged = Vec::new();
        for slot in 0..state.slots.len() {
            match (state.get(slot), other.0.get(slot)) {
                (Some(own), Some(others)) if own != others => {
                    let either = self.values.one_of([own, others], spread);
                    merged.extend((self.values.spread(either) < Spread::Lane).then_some((either, [own, others])));
                    state.set(slot, Some(either));
                }
                (_, None) => state.set(slot, None),
                _ => {}
            }
        }
        state.waves |= other.0.waves;
        *facts = facts.or(other.1, &merged, &mut self.values);
    }

    pub(super) fn execute(&mut self, state: &mut WorkgroupState, action: &Action) {
        if !action.is_needed() {
            return;
        }
        let Some(instruction) = action.instruction.filter(|_| !action.is_opaque) else {
            // A callee leaves `exec` as it found it.
            let is_kept = |cell| action.instruction.is_some() && EXEC.contains(&cell);
            return self.forget(state, |cell| !is_kept(cell));
        };
        let lanes = self.active_lanes(state);
        let formula = action.method().formula.as_ref();
        let mut results = formula.map_or_else(SmallVec::new, |formula| self.evaluate(state, action, formula, lanes));
        for write in action.writes.iter().filter(|write| write.is_needed) {
            if write.cells.start == SCRATCH {
                self.spill(state, action, lanes);
            } else if !write.is_exact {
                self.forget(state, |cell| write.cells.contains(&cell));
            } else if results.iter().all(|result| !write.cells.contains(&result.0)) {
                let is_masked = VECTORS.contains(&write.cells.start);
                let words = self.results_without_formula(state, (action, instruction), write, lanes);
                results.extend(write.cells.clone().zip(words).map(|(cell, value)| (cell, value, is_masked)));
            }
        }
        for (cell, value, is_masked) in results {
            let slot = self.slot(cell);
            self.write_slot_in(state, slot, value, if is_masked { lanes } else { ValueId::ONE });
        }
    }

    pub(super) fn forget(&self, state: &mut WorkgroupState, is_lost: impl Fn(Cell) -> bool) {
        for (value, &cell) in state.slots.iter_mut().zip(&self.cells) {
            value.take_if(|_| is_lost(cell));
        }
    }

    /// The needed assignments: a cell, its value, and whether `exec` masks it.
    fn evaluate(
        &mut self,
        state: &mut WorkgroupState,
        action: &Action,
        formula: &Formula,
        lanes: ValueId,
    ) -> Assignments {
        let mut evaluation = Evaluation {
            known: smallvec::smallvec![None; formula.nodes.len()],
            lanes: if formula.reads_inactive_lanes { ValueId::ONE } else { lanes },
            formula,
            action,
            state,
        };
        let needed = formula.assignments.iter().filter_map(|assignment| {
            let cell = action.cells(assignment.register, assignment.role)?.start;
            let is_needed = action.writes.iter().any(|write| write.is_needed && write.cells.contains(&cell));
            is_needed.then(|| (cell, evaluation.node(self, assignment.node), assignment.is_masked))
        });
        needed.collect()
    }

    fn results_without_formula(
        &mut self,
        state: &mut WorkgroupState,
        (action, instruction): (&Action, &Instruction),
        write: &Write,
        lanes: ValueId,
    ) -> SmallVec<[ValueId; 4]> {
        if let Some(words) = self.loaded(state, action, write.cells.len(), lanes) {
            return words;
        } else if let Some(place) = self.placement(action) {
            return smallvec::smallvec![place];
        }
        let cells =
            action.method().reads.iter().cloned().flatten().filter(|cell| !EXEC.contains(cell) && *cell != SCRATCH);
        let inputs: Box<[ValueId]> = cells.map(|cell| self.read_in(state, cell, lanes)).collect();
        let is_vector = VECTORS.contains(&write.cells.start);
        let follows_from_inputs = match instruction.memory() {
            Some(memory) => {
                let is_shared = memory.scalar || matches!(memory.space, Space::Global | Space::Lds);
                is_shared
                    && memory.direction == Direction::Load
                    && matches!(memory.layout, Layout::Plain | Layout::Pair { .. })
            }
            None => {
                let is_plain = action.method().formula.is_none() && !instruction.is(Property::Dpp);
                is_plain && is_vector && matches!(instruction.unit(), Unit::Valu | Unit::Trans)
            }
        };
        let widest = if is_vector { Spread::Lane } else { Spread::Wave };
        let spreads = inputs.iter().map(|&input| self.values.spread(input)).max();
        let spread = spreads
            .filter(|_| follows_from_inputs && !action.summary.has_unknown_registers)
            .unwrap_or(widest)
            .min(widest);
        let bits = if write.cells.start == SCC { KnownBits::within(1) } else { KnownBits::NONE };
        let word = |word| self.values.fresh(Source::Result(action.position, word, inputs.clone()), spread, bits);
        (0..write.cells.len() as u16).map(word).collect()
    }
}

type Assignments = SmallVec<[(Cell, ValueId, bool); 4]>;

/// Works out a formula's nodes as they are asked for.
struct Evaluation<'e> {
    formula: &'e Formula,
    action: &'e Action<'e>,
    state: &'e mut WorkgroupState,
    lanes: ValueId,
    known: SmallVec<[Option<ValueId>; 16]>,
}

impl Evaluation<'_> {
    fn node(&mut self, group: &mut Workgroup, index: u16) -> ValueId {
        if let Some(value) = self.known[usize::from(index)] {
            return value;
        }
        let position = self.action.position;
        let unknown = |group: &mut Workgroup, spread| {
            group.values.fresh(Source::Result(position, 0, Box::default()), spread, KnownBits::NONE)
        };
        let value = match self.formula.nodes[usize::from(index)] {
            Node::Constant(number) => group.values.constant(number),
            Node::Deferred => match self.action.deferred {
                Some(number) => group.values.constant(number),
                None => unknown(group, Spread::Workgroup),
            },
            Node::Lane => group.lane_numbers,
            Node::Read(register, role) => match self.action.cells(register, role) {
                Some(cells) => group.read_in(self.state, cells.start, self.lanes),
                None => unknown(group, Spread::Lane),
            },
            Node::Apply(primitive, operands) => {
                let first = self.node(group, operands[0]);
                match group.values.as_constant(first).filter(|_| primitive == Primitive::Select) {
                    Some(flag) => self.node(group, operands[if flag != 0 { 1 } else { 2 }]),
                    None => {
                        let operands = operands.map(|operand| self.node(group, operand));
                        group.values.apply(primitive, operands)
                    }
                }
            }
            Node::Cross(step, operands) => {
                let operands = operands.map(|operand| self.node(group, operand));
                group.values.cross(step, operands)
            }
        };
        *self.known[usize::from(index)].insert(value)
    }
}
