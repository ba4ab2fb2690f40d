//! Finds every distance and table of a program. Most of the work is to follow the result of each `s_getpc_b64` along
//! all paths, until it is used or overwritten.

use std::cell::OnceCell;
use std::ops::Range;

use amdgcn_assembler::{DefinitionKind, ItemKind, Place, Program, Resolved};
use amdgcn_isa::semantics::Control;
use amdgcn_isa::{Instruction, Operand, Register, RegisterFile, Role};
use amdgcn_semantics::Computation;
use amdgcn_semantics::operation::{Binary, IntegerOperation, LaneOperation, Operation};
use rustc_hash::{FxHashMap, FxHashSet};

use super::measure::{Addend, AddendKind, Aim, Distance, Table, branch_distance, branch_target};
use super::order::{Addresses, moved};

/// How many instructions after the addition of two low words the addition of the high words is looked for.
const CARRY_REACH: usize = 4;

/// All that depends on the layout of one program.
#[derive(Default)]
pub(crate) struct Dependencies {
    pub(crate) distances: Vec<Distance>,
    pub(crate) tables: Vec<Table>,
}

/// The scalar registers, a bit for each.
type Scalars = u128;

fn scalars(register: Register) -> Scalars {
    let first = match register.file {
        RegisterFile::Sgpr => register.first,
        RegisterFile::Vcc => 106 + register.first,
        RegisterFile::Ttmp => 108 + register.first,
        RegisterFile::M0 => 124,
        _ => return 0,
    };
    ((1 << register.count) - 1 as Scalars).checked_shl(first.into()).unwrap_or(0)
}

/// The first register of an operand, which holds the low word of an address.
fn low_word(operand: Option<&Operand>) -> Scalars {
    operand.and_then(Operand::register).map_or(0, |register| scalars(Register { count: 1, ..register }))
}

/// One address on its way through the code.
#[derive(Clone, Copy)]
struct Trail {
    /// The item that took the address.
    source: usize,
    /// The position that it has come to.
    position: usize,
    /// The register that holds its low word.
    register: Scalars,
    address: Place,
    /// Whether the value is a label's address or a return address, so that whoever receives it needs no count of bytes to
    /// use it.
    is_symbolic: bool,
    /// A distance to a label that is being prepared in another register, as Tensile's long branches do it.
    offset: Option<PreparedOffset>,
}

#[derive(Clone, Copy)]
struct PreparedOffset {
    register: Scalars,
    addend: Addend,
    /// -1 after `s_abs_i32`, which such code runs only for a distance that is negative.
    sign: i64,
}

/// Which way an offset that is only known at run time can lead.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Forward,
    Backward,
    Both,
}

struct Tracer<'a> {
    program: &'a Program,
    addresses: &'a Addresses<'a>,
    found: Dependencies,
    /// By instruction id: the scalar registers that it reads or writes.
    touched: Vec<OnceCell<Scalars>>,
    /// The low words of the return addresses of `s_call_b64`.
    return_addresses: Scalars,
    /// The positions that neither the instruction before them nor a branch leads to.
    computed_entries: OnceCell<Vec<usize>>,
    pending: Vec<Trail>,
    /// By position and register, for the current source.
    visited: FxHashMap<(usize, Scalars), Place>,
}

impl Dependencies {
    pub(crate) fn of(addresses: &Addresses) -> Dependencies {
        let program = addresses.program;
        let mut tracer = Tracer {
            program,
            addresses,
            found: Dependencies::default(),
            touched: Vec::new(),
            return_addresses: 0,
            computed_entries: OnceCell::new(),
            pending: Vec::new(),
            visited: FxHashMap::default(),
        };
        let (mut takers, mut calls) = (Vec::new(), Vec::new());
        for (position, &item) in addresses.order.iter().enumerate() {
            let Some(instruction) = tracer.instruction(position) else { continue };
            match instruction.control() {
                Control::Next => {}
                Control::TakesAddress => takers.push(position),
                Control::RelativeJump => tracer.relative_jump(position, instruction),
                control => {
                    tracer.found.distances.extend(branch_distance(program, item));
                    if control == Control::Call {
                        tracer.return_addresses |= low_word(instruction.operand(Role::Sdst));
                        calls.push(position);
                    }
                }
            }
        }
        for &position in takers.iter().chain(&calls) {
            tracer.follow_from(position);
        }
        tracer.tie_other_literals(&takers);
        tracer.pin_computed_symbols();
        tracer.add_preload_entries();
        tracer.found
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.distances.is_empty() && self.tables.is_empty()
    }
}

impl<'a> Tracer<'a> {
    fn instruction(&self, position: usize) -> Option<&'a Instruction> {
        let item = &self.program.items()[*self.addresses.order.get(position)?];
        Some(self.program.instruction(item.instruction()?))
    }

    fn end_of(&self, position: usize, instruction: &Instruction) -> Place {
        let place = self.addresses.item(position).place;
        Place { offset: place.offset.saturating_add(instruction.bytes().len() as u32), ..place }
    }

    fn is_code(&self, place: Place) -> bool {
        self.program.sections()[place.section as usize].executable
    }

    /// `s_add_pc_i64`, whose operand counts bytes.
    fn relative_jump(&mut self, position: usize, instruction: &Instruction) {
        let (item, next) = (self.addresses.order[position], self.end_of(position, instruction));
        match instruction.operand(Role::Src0).and_then(|operand| Addend::of(self.program, item, operand)) {
            Some(addend) => self.found.distances.push(addend.distance(item, next, 1)),
            None => self.add_table(item, next, Reach::Both),
        }
    }

    /// Nothing tells how many entries a table has, so it is taken to reach to the end of its function.
    fn add_table(&mut self, user: usize, base: Place, reach: Reach) {
        let function = self.addresses.function_around(base);
        let start = if reach == Reach::Forward { base } else { function.start };
        let end = if reach == Reach::Backward { base } else { function.end };
        self.pin(user, start..end);
    }

    fn pin(&mut self, user: usize, places: Range<Place>) {
        if !places.is_empty() && self.found.tables.last().is_none_or(|last| last.places != places) {
            self.found.tables.push(Table { places, user });
        }
    }

    /// `position` is that of an `s_getpc_b64` or an `s_call_b64`.
    fn follow_from(&mut self, position: usize) {
        let Some(instruction) = self.instruction(position) else { return };
        self.touched.resize(self.program.instruction_count(), OnceCell::new());
        self.visited.clear();
        let trail = Trail {
            source: self.addresses.order[position],
            position: position + 1,
            register: low_word(instruction.operand(Role::Sdst)),
            address: self.end_of(position, instruction),
            is_symbolic: instruction.control() == Control::Call,
            offset: None,
        };
        match instruction.control() {
            Control::Call => self.jump(trail, branch_target(self.program, trail.source)),
            _ => self.pending.push(trail),
        }
        while let Some(trail) = self.pending.pop() {
            self.walk(trail);
        }
    }

    fn jump(&mut self, trail: Trail, target: Option<Place>) {
        if let Some(target) = target {
            self.continue_at(trail, self.addresses.position(target));
        }
    }

    fn continue_at(&mut self, trail: Trail, position: usize) {
        match *self.visited.entry((position, trail.register)).or_insert_with(|| {
            self.pending.push(Trail { position, ..trail });
            trail.address
        }) {
            same if same == trail.address => {}
            // A loop steps through the code, or two paths bring different offsets.
            _ => self.add_table(trail.source, trail.address, Reach::Both),
        }
    }

    /// Runs straight on, and leaves the other ways in `pending`.
    fn walk(&mut self, mut trail: Trail) {
        while let Some(&item) = self.addresses.order.get(trail.position) {
            let position = trail.position;
            trail.position += 1;
            let Some(id) = self.program.items()[item].instruction() else {
                // A line with an error may be anything, and data is not run.
                if self.program.items()[item].kind == ItemKind::Gap { continue } else { return }
            };
            let instruction = self.program.instruction(id);
            let touched = *self.touched[id.index()]
                .get_or_init(|| instruction.accesses().fold(0, |all, access| all | scalars(access.register)));
            if touched & trail.register != 0 && !self.meet(&trail, position, instruction) {
                return;
            }
            if !trail.is_symbolic && touched != 0 {
                trail.offset = self.prepared_offset(trail.offset, item, instruction);
            }
            match instruction.control() {
                Control::Next | Control::TakesAddress | Control::Trap | Control::ComputedCall => {}
                Control::Branch(_) | Control::Call => {
                    self.jump(trail, branch_target(self.program, item));
                    return self.continue_at(trail, trail.position);
                }
                Control::Jump => return self.jump(trail, branch_target(self.program, item)),
                Control::ComputedJump | Control::RelativeJump => return self.jump_anywhere(trail, instruction),
                Control::End => return,
            }
        }
    }

    /// A base for later jumps outlives a jump through a register, as in MIOpen's older Winograd kernels.
    fn jump_anywhere(&mut self, trail: Trail, jump: &Instruction) {
        let through = low_word(jump.operand(Role::Src0));
        if trail.is_symbolic || through & self.return_addresses != 0 {
            return;
        } else if through == trail.register {
            return self.jump(trail, Some(trail.address));
        }
        let function = self.addresses.function_around(self.program.items()[trail.source].place);
        let positions = self.addresses.positions(&function);
        let entries = self.computed_entries.get_or_init(|| self.find_computed_entries());
        let [first, end] = [positions.start, positions.end].map(|bound| entries.partition_point(|it| *it < bound));
        let entries = entries[first..end].to_vec();
        for entry in entries {
            self.continue_at(trail, entry);
        }
    }

    fn find_computed_entries(&self) -> Vec<usize> {
        let (mut entries, mut targets) = (Vec::new(), FxHashSet::default());
        for (position, &item) in self.addresses.order.iter().enumerate() {
            let Some(control) = self.instruction(position).map(Instruction::control) else { continue };
            if control.has_label() {
                targets.extend(branch_target(self.program, item).map(|target| self.addresses.position(target)));
            }
            if !control.falls_through() {
                // The `s_nop` that aligns the next block is no entry of its own.
                let is_filler = |it: &Instruction| it.classes().contains(amdgcn_isa::semantics::class::NOP);
                entries.extend((position + 1..).find(|&next| !self.instruction(next).is_some_and(is_filler)));
            }
        }
        entries.retain(|entry| !targets.contains(entry));
        entries
    }

    fn prepared_offset(
        &self,
        old: Option<PreparedOffset>,
        item: usize,
        instruction: &Instruction,
    ) -> Option<PreparedOffset> {
        let register = low_word(instruction.operand(Role::Sdst));
        let overwrites = |old: &PreparedOffset| {
            instruction.accesses().any(|access| access.writes && scalars(access.register) & old.register != 0)
        };
        let kept = old.filter(|old| !overwrites(old));
        if register == 0 || old.is_none() && instruction.fixup().is_none() {
            return kept;
        }
        let Some(Computation { operation, sources: [first, second, _], .. }) = Computation::of(instruction) else {
            return kept;
        };
        let [first, second] = [first, second].map(|role| instruction.operand(role?));
        let constant = |operand: Option<&Operand>| Addend::of(self.program, item, operand?);
        let addend = match (operation, constant(first), constant(second)) {
            (Operation::Integer(IntegerOperation::Absolute), ..)
                if old.is_some_and(|old| old.register == low_word(first)) =>
            {
                return old.map(|old| PreparedOffset { register, sign: -1, ..old });
            }
            (Operation::Move, Some(only), _) => only,
            (Operation::Binary(Binary::Add), Some(named), Some(number)) if number.kind == AddendKind::Number => {
                Addend { value: named.value + number.value, kind: named.kind, ..number }
            }
            _ => return kept,
        };
        // A plain number may be one of several that reach the addition, by paths that this trail does not take.
        if addend.kind == AddendKind::Number { kept } else { Some(PreparedOffset { register, addend, sign: 1 }) }
    }

    /// Handles an instruction that names the trail's register. Says whether the register still holds the address.
    fn meet(&mut self, trail: &Trail, position: usize, instruction: &Instruction) -> bool {
        let item = self.addresses.order[position];
        let accesses = || instruction.accesses().filter(|access| scalars(access.register) & trail.register != 0);
        let computation = Computation::of(instruction);
        let operation = computation.map(|computation| computation.operation);
        let survives = operation == Some(Operation::ConditionalMove) || !accesses().any(|access| access.writes);
        if !accesses().any(|access| access.reads) || instruction.control() != Control::Next {
            return survives;
        }
        let [first, second, _] = computation.map_or([None; 3], |it| it.sources.map(|role| instruction.operand(role?)));
        let is_address = |operand: Option<&Operand>| low_word(operand) == trail.register;
        let result = Trail { register: low_word(instruction.operand(Role::Sdst)), offset: None, ..*trail };
        match operation {
            Some(Operation::Compare(_)) => {}
            Some(Operation::Move | Operation::ConditionalMove | Operation::Select) if result.register != 0 => {
                if is_address(first) || is_address(second) {
                    self.continue_at(result, trail.position);
                }
            }
            Some(Operation::Binary(Binary::Add)) if result.register != 0 && is_address(second) => {
                self.add(trail, result, position, (first, 1));
            }
            Some(Operation::Binary(binary @ (Binary::Add | Binary::Subtract)))
                if result.register != 0 && is_address(first) =>
            {
                self.add(trail, result, position, (second, if binary == Binary::Add { 1 } else { -1 }));
            }
            _ if instruction.memory().is_some() && is_address(instruction.operand(Role::Sbase)) => {
                self.load(trail, item, instruction);
            }
            Some(Operation::Move | Operation::Lanes(LaneOperation::Write)) if trail.is_symbolic => {}
            None if trail.is_symbolic => {}
            _ => self.add_table(item, trail.address, Reach::Both),
        }
        survives
    }

    fn add(&mut self, trail: &Trail, result: Trail, position: usize, (operand, sign): (Option<&Operand>, i64)) {
        let item = self.addresses.order[position];
        let prepared = trail.offset.filter(|offset| offset.register == low_word(operand));
        let constant = operand.and_then(|operand| Addend::of(self.program, item, operand));
        let Some((addend, sign)) = prepared.map(|it| (it.addend, sign * it.sign)).or(constant.zip(Some(sign))) else {
            return self.add_table(item, trail.address, self.reach_of(position, sign));
        };
        let distance = addend.distance(trail.source, trail.address, sign);
        self.found.distances.push(distance);
        let address = match (addend.kind, distance.aim) {
            (AddendKind::Relative(Some(label)), Aim::Relocated { offset }) if self.is_code(label) => {
                let address = moved(label, offset).unwrap_or(label);
                self.pin(item, label.min(address)..label.max(address));
                Some(address)
            }
            _ => distance.target(),
        };
        if let Some(address) = address {
            self.continue_at(
                Trail { address, is_symbolic: addend.kind != AddendKind::Number, ..result },
                trail.position,
            );
        }
    }

    /// An offset in a register has no sign if 0 is added to the high word.
    fn reach_of(&self, position: usize, sign: i64) -> Reach {
        let carry = if sign > 0 {
            Operation::Integer(IntegerOperation::AddWithCarry)
        } else {
            Operation::Integer(IntegerOperation::SubtractWithBorrow)
        };
        let mut later = (position + 1..=position + CARRY_REACH).filter_map(|later| self.instruction(later));
        let high = later.find(|later| Computation::all(later).any(|computation| computation.operation == carry));
        match high.is_some_and(|high| [Role::Src0, Role::Src1].iter().any(|&role| high.number(role) == Some(0))) {
            true if sign > 0 => Reach::Forward,
            true => Reach::Backward,
            false => Reach::Both,
        }
    }

    /// A scalar load of data that lies among the code.
    fn load(&mut self, trail: &Trail, item: usize, instruction: &Instruction) {
        let offsets = [Role::Offset, Role::Soffset].map(|role| instruction.operand(role));
        let is_register = |offset: &&Operand| offset.register().is_some_and(|it| it.file != RegisterFile::Null);
        if offsets.iter().flatten().any(is_register) {
            return self.add_table(item, trail.address, Reach::Forward);
        }
        let bytes: i64 = [Role::Offset, Role::Soffset].iter().filter_map(|&role| instruction.number(role)).sum();
        // Before gfx8 the offset counts words.
        let bytes = if instruction.target().generation() < 8 { 4 * bytes } else { bytes };
        if let Some(data) = moved(trail.address, bytes) {
            self.pin(item, trail.address.min(data)..trail.address.max(data));
        }
    }

    /// The relative literals that no trail has met, such as the high halves of addresses. `takers` are the positions of
    /// all `s_getpc_b64`.
    fn tie_other_literals(&mut self, takers: &[usize]) {
        if takers.is_empty() {
            return;
        }
        let met = FxHashSet::from_iter(self.found.distances.iter().map(|distance| distance.item));
        for item in self.program.references().iter().map(|it| it.item as usize).filter(|item| !met.contains(item)) {
            let Some(addend) = Addend::relative(self.program, item) else { continue };
            let place = self.program.items()[item].place;
            let (position, function) = (self.addresses.position(place), self.addresses.function_around(place));
            let next = takers.partition_point(|&taker| taker < position);
            let around = takers[next.saturating_sub(1)..].iter().copied().take(2);
            let around = Vec::from_iter(around.filter(|&taker| function.contains(&self.addresses.item(taker).place)));
            let reads = |taken: Register| {
                let accesses = self.instruction(position).into_iter().flat_map(Instruction::accesses);
                accesses.filter(|access| access.reads).any(|access| access.register.overlaps(taken))
            };
            let previous = around.first().filter(|&&taker| taker < position);
            match previous.and_then(|&taker| Some((taker, self.instruction(taker)?))) {
                Some((taker, instruction)) if instruction.register(Role::Sdst).is_some_and(reads) => {
                    let (source, base) = (self.addresses.order[taker], self.end_of(taker, instruction));
                    self.found.distances.push(addend.distance(source, base, 1));
                }
                // It is not known which address it is added to, so it keeps its distance to both neighbours.
                _ => {
                    for taker in around.into_iter().map(|taker| self.addresses.item(taker).place) {
                        let [start, end] = [taker.min(place), taker.max(place)].map(|it| moved(it, 1).unwrap_or(it));
                        self.pin(item, start..end);
                    }
                }
            }
        }
    }

    /// The firmware starts a kernel whose arguments it has preloaded a fixed number of bytes after its label.
    fn add_preload_entries(&mut self) {
        for kernel in self.program.kernels() {
            let skipped =
                kernel.declared.request.as_ref().and_then(|it| it.preload_prologue_bytes(self.program.target()));
            let Some((from, skipped)) = kernel.start.zip(skipped) else { continue };
            let Some(item) = self.addresses.starting_at(from).next() else { continue };
            let aim = Aim::Counted { from, target: Place { offset: from.offset + skipped, ..from } };
            self.found.distances.push(Distance { source: item, item, span: None, step_bytes: 1, aim });
        }
    }

    /// A symbol such as `second = first + 8` counts bytes from one of the labels around it.
    fn pin_computed_symbols(&mut self) {
        let definitions = (0..).zip(self.program.definitions());
        let labels = OnceCell::new();
        for (index, definition) in definitions.filter(|(_, definition)| definition.kind == DefinitionKind::Assignment) {
            let Resolved::Place(place) = Resolved::of(self.program.value_of(index)) else { continue };
            if place == definition.place || !self.is_code(place) || self.addresses.order.is_empty() {
                continue;
            }
            let labels = labels.get_or_init(|| {
                let labels = self.program.definitions().iter().filter(|it| it.kind == DefinitionKind::Label);
                std::collections::BTreeSet::from_iter(labels.map(|label| label.place))
            });
            if !labels.contains(&place) {
                let function = self.addresses.function_around(place);
                let start = labels.range(function.start..place).next_back().unwrap_or(&function.start);
                let end = labels.range(place..function.end).next().unwrap_or(&function.end);
                let user = (definition.next_item as usize).min(self.program.items().len() - 1);
                self.pin(user, *start..*end);
            }
        }
    }
}
