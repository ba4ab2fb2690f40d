//! Where calls lead. A compiler works out a callee's address once, perhaps long before the call, and may copy it.

use amdgcn_assembler::{Place, Program};
use amdgcn_isa::{Instruction, Property, Register, RegisterFile, Role};
use smallvec::SmallVec;

use crate::summary::Exit;
use crate::{Call, FlowState, Function, Graph, Position};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Address {
    ProgramCounter,
    /// Made from this label, the program counter and constants alone.
    Label(Place),
}

/// By the SGPR that holds the low half. A callee is taken to keep those that its caller goes on using.
#[derive(Clone, Default)]
struct Addresses(SmallVec<[(u16, Address); 4]>);

impl FlowState for Addresses {
    fn join(&mut self, other: &Addresses, _: bool) -> bool {
        let before = self.0.len();
        self.0.retain(|known| other.0.contains(known));
        self.0.len() < before
    }
}

impl Addresses {
    fn get(&self, register: Register) -> Option<Address> {
        let known = self.0.iter().find(|(sgpr, _)| register.file == RegisterFile::Sgpr && *sgpr == register.first);
        known.map(|(_, address)| *address)
    }

    fn result(&self, instruction: &Instruction, label: Option<Place>) -> Option<Address> {
        if matches!(Exit::of(instruction), Exit::TakesAddress(_)) {
            return Some(Address::ProgramCounter);
        }
        let mut label = label;
        for source in instruction.accesses().filter(|access| access.reads) {
            if let Address::Label(place) = self.get(source.register)?
                && label.replace(place).is_some()
            {
                return None;
            }
        }
        label.filter(|_| !instruction.is(Property::Call)).map(Address::Label)
    }

    fn pass(&mut self, instruction: &Instruction, label: Option<Place>) {
        let result = self.result(instruction, label);
        let written = instruction.accesses().filter(|access| access.writes).map(|access| access.register);
        for register in written.filter(|register| register.file == RegisterFile::Sgpr) {
            self.0.retain(|(sgpr, _)| !(register.first..register.end()).contains(sgpr));
            self.0.extend(result.map(|address| (register.first, address)));
        }
    }
}

impl Graph {
    /// Sorted by site.
    pub fn calls(&self, program: &Program) -> &[Call] {
        self.calls.get_or_init(|| {
            let mut calls = Vec::from_iter(self.call_sites().map(|site| Call { site, callee: None }));
            for calls in calls.chunk_by_mut(|one, other| one.site.function == other.site.function) {
                self.resolve(program, &self.function(program, calls[0].site.function), calls);
            }
            calls
        })
    }

    pub fn callee(&self, program: &Program, site: Position) -> Option<Position> {
        let calls = self.calls(program);
        calls[calls.binary_search_by_key(&site, |call| call.site).ok()?].callee
    }

    fn resolve(&self, program: &Program, function: &Function, calls: &mut [Call]) {
        function.solve(Addresses::default(), Addresses::default(), |block, addresses| {
            for step in function.blocks[block].steps.clone() {
                let Some(instruction) = function.instruction(step) else { continue };
                if let Ok(index) = calls.binary_search_by_key(&step, |call| call.site.step) {
                    calls[index].callee = match instruction.register(Role::Src0).map(|source| addresses.get(source)) {
                        Some(Some(Address::Label(place))) => self.position_at(program, place),
                        Some(_) => None,
                        None => self.relative_target(program, function.position(step)),
                    };
                }
                if !instruction.is(Property::Valu) || !addresses.0.is_empty() {
                    let reference = instruction.fixup().and_then(|_| program.reference(function.item_index(step)));
                    addresses.pass(instruction, reference.and_then(|reference| reference.label));
                }
            }
        });
    }
}
