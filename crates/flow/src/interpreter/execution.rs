//! Executes one instruction: by its formula where the run follows it, and otherwise with unknown results.

use amdgcn_assembler::Place;
use amdgcn_isa::semantics::{Direction, Layout, Space, Unit};
use amdgcn_isa::{Instruction, Property};
use smallvec::SmallVec;

use super::action::{Action, SCC, SCRATCH, Write};
use super::evaluation::{Assignment, Evaluation};
use super::workgroup::{Workgroup, WorkgroupState};
use crate::value::{KnownBits, Source, Uniformity, ValueId};
use crate::{EXEC, VECTORS};

impl Workgroup {
    pub(crate) fn execute(&mut self, state: &mut WorkgroupState, action: &Action) {
        if !action.is_needed() {
            return;
        }
        let Some(instruction) = action.instruction.filter(|_| !action.is_opaque) else {
            // A callee leaves `exec` as it found it.
            let is_kept = |cell| action.instruction.is_some() && EXEC.contains(&cell);
            return self.forget(state, |cell| !is_kept(cell));
        };
        let lanes = if action.uses_lanes() { self.active_lanes(state) } else { ValueId::ONE };
        let mut evaluation = match action.alu_meaning() {
            Some(meaning) => Some(Evaluation::new(self, state, action, meaning, lanes)),
            None if action.is_followed => self.known_load(state, action, lanes),
            None => None,
        };
        let mut results = evaluation.as_mut().map(Evaluation::assignments).unwrap_or_default();
        for write in action.writes.iter().filter(|write| write.is_needed) {
            if write.cells.start == SCRATCH {
                self.spill(state, action, lanes);
            } else if !write.is_exact {
                self.forget(state, |cell| write.cells.contains(&cell));
            } else if results.iter().all(|result| !write.cells.contains(&result.cell)) {
                let written = if VECTORS.contains(&write.cells.start) { lanes } else { ValueId::ONE };
                let words = self.results_without_formula(state, (action, instruction), write, lanes);
                results.extend(write.cells.clone().zip(words).map(|(cell, value)| Assignment {
                    cell,
                    value,
                    lanes: written,
                }));
            }
        }
        for Assignment { cell, value, lanes } in results {
            let slot = self.slot(cell);
            self.write_slot_in(state, slot, value, lanes);
        }
    }

    /// The place in the program whose address has this low word.
    pub(crate) fn place_of(&mut self, address: ValueId) -> Option<Place> {
        let (&Source::Section(section), offset) = self.base_and_offset(address)? else { return None };
        Some(Place { section, offset })
    }

    fn results_without_formula(
        &mut self,
        state: &mut WorkgroupState,
        (action, instruction): (&Action, &Instruction),
        write: &Write,
        lanes: ValueId,
    ) -> SmallVec<[ValueId; 4]> {
        let cells = action.reads().iter().cloned().flatten().filter(|cell| !EXEC.contains(cell) && *cell != SCRATCH);
        let inputs: Box<[ValueId]> = cells.map(|cell| self.read_in(state, cell, lanes)).collect();
        let is_vector = VECTORS.contains(&write.cells.start);
        let follows_from_inputs = match action.memory {
            Some(memory) => {
                let is_shared = memory.scalar || matches!(memory.space, Space::Global | Space::Lds);
                is_shared
                    && memory.direction == Direction::Load
                    && matches!(memory.layout, Layout::Plain | Layout::Pair { .. })
            }
            None => {
                let is_plain = action.alu_meaning().is_none() && !instruction.is(Property::Dpp);
                is_plain && is_vector && matches!(instruction.unit(), Unit::Valu | Unit::Trans)
            }
        };
        let widest = if is_vector { Uniformity::Lane } else { Uniformity::Wave };
        let uniformities = inputs.iter().map(|&input| self.values.uniformity(input)).max();
        let uniformity = uniformities
            .filter(|_| follows_from_inputs && action.is_followed && !action.summary.has_unknown_registers)
            .unwrap_or(widest)
            .min(widest);
        let bits = if write.cells.start == SCC { KnownBits::within(1) } else { KnownBits::NONE };
        let word = |word| self.values.fresh(Source::Result(action.position, word, inputs.clone()), uniformity, bits);
        (0..write.cells.len() as u16).map(word).collect()
    }
}
