//! Turns one instruction's formula into steps.

use amdgcn_semantics::memory::{self, Action, Tile};
use amdgcn_semantics::{Expression, Formula, Int, IntOp, Location, Logic, NodeId, Op, Type};

use super::chain::Chain;
use super::step::{Access, Apply, Destination, NanSearch, Reading, Space, Step, TensorCopy};
use crate::lanes::{LANES, Row};
use crate::registers::{EXEC, SCALAR_TEMPORARIES, VECTOR_REGISTERS, Value, Word};

/// Where an instruction stands, and what the launch adds to its meaning.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub(super) instruction: u32,
    pub(super) next_address: u64,
    /// How many instructions of its block come before it.
    pub(super) position: u32,
    pub(super) wave_size: usize,
    pub(super) first_agpr: u16,
    pub(super) finds_first_nan: bool,
}

pub(super) struct Compiler<'a> {
    formula: &'a Formula,
    setting: Setting,
    pub(super) steps: Vec<Step>,
    /// By node. A table has no value until a step needs one.
    values: Vec<Option<Value>>,
    /// By node, what each lane gets from a node that depends on nothing but the lane's number.
    tables: Vec<Option<Box<[u64; LANES]>>>,
    /// By node, the row that holds a truth value as 0 or 1.
    numbers: Vec<Option<Word>>,
    next_row: u16,
    next_scalar: u16,
    /// One more than the highest row that the steps use.
    pub(super) rows_needed: u16,
}

fn constant(bits: u64) -> Value {
    [Word::Constant(bits as u32), Word::Constant((bits >> 32) as u32)]
}

fn narrow(word: Word) -> Value {
    [word, Word::ZERO]
}

impl<'a> Compiler<'a> {
    pub(super) fn new(formula: &'a Formula, setting: Setting) -> Compiler<'a> {
        Compiler {
            formula,
            setting,
            steps: Vec::new(),
            values: vec![None; formula.nodes.len()],
            tables: vec![None; formula.nodes.len()],
            numbers: vec![None; formula.nodes.len()],
            next_row: 0,
            next_scalar: SCALAR_TEMPORARIES.start,
            rows_needed: 0,
        }
    }

    /// Adds the steps of the whole formula, and gives the value that its `control` node had before any write. `None` if
    /// the formula names a register that does not exist, or needs what only a linker knows.
    pub(super) fn compile(&mut self, control: Option<NodeId>) -> Option<Value> {
        if let Some(product) = &self.formula.product {
            let operands = product.factors.iter().chain([&product.addend, &product.result]).chain(&product.indices);
            for location in operands.chain(product.scales.iter().flatten()).flat_map(|operand| operand.locations()) {
                self.register(location)?;
            }
            self.steps.push(Step::Product { instruction: self.setting.instruction, product: product.clone() });
        }
        if let Some(copy) = &self.formula.tensor_copy {
            self.tensor_copy(copy)?;
        }
        for id in self.formula.ids() {
            self.tables[id.index()] = self.table(id);
            if self.tables[id.index()].is_none() {
                self.values[id.index()] = Some(self.node(id)?);
            }
        }
        let control = self.write_results(control)?;
        (self.next_scalar <= SCALAR_TEMPORARIES.end).then_some(control)
    }

    fn register(&mut self, location: Location) -> Option<Word> {
        let word = Word::of(location, self.setting.first_agpr)?;
        if let Word::Row(row) = word {
            self.rows_needed = self.rows_needed.max(row + 1);
        }
        Some(word)
    }

    /// The first of so many temporary rows in a run.
    fn rows(&mut self, count: u16) -> u16 {
        if self.next_row <= VECTOR_REGISTERS.start && self.next_row + count > VECTOR_REGISTERS.start {
            self.next_row = VECTOR_REGISTERS.end;
        }
        self.next_row += count;
        self.rows_needed = self.rows_needed.max(self.next_row);
        self.next_row - count
    }

    fn scalars(&mut self, count: u16) -> u16 {
        self.next_scalar += count;
        self.next_scalar - count
    }

    fn temporary(&mut self, is_row: bool) -> Destination {
        Destination { index: if is_row { self.rows(1) } else { self.scalars(1) }, is_row, is_under_exec: false }
    }

    /// Adds a step that makes one word.
    fn produce(&mut self, is_row: bool, step: impl FnOnce(Destination) -> Step) -> Word {
        let to = self.temporary(is_row);
        self.steps.push(step(to));
        to.word()
    }

    fn table(&self, id: NodeId) -> Option<Box<[u64; LANES]>> {
        let at = |id: NodeId, lane: usize| match self.formula[id].expression {
            Expression::Constant(bits) => Some(bits),
            _ => Some(self.tables[id.index()].as_ref()?[lane]),
        };
        let of_lane = |lane: usize| match self.formula[id].expression {
            Expression::Lane => Some(lane as u64),
            Expression::Apply(op, [first, second, third]) if !self.formula[id].is_uniform => {
                Some(op.apply(at(first, lane)?, at(second, lane)?, at(third, lane)?))
            }
            _ => None,
        };
        of_lane(0)?;
        Some(Box::new(std::array::from_fn(|lane| of_lane(lane).unwrap_or(0))))
    }

    fn value(&mut self, id: NodeId) -> Value {
        if let Some(value) = self.values[id.index()] {
            return value;
        }
        let table = **self.tables[id.index()].as_ref().expect("a node's operands come before it");
        let value_type = self.formula[id].value_type;
        let mut words = |shift: u32| {
            let row = Row::new(table.map(|bits| (bits >> shift) as u32));
            self.produce(true, |to| Step::Table { to, row })
        };
        let value = match value_type {
            Type::Bool => constant(table.iter().rev().fold(0, |mask, bit| mask << 1 | bit)),
            Type::Word => narrow(words(0)),
            Type::Wide => [words(0), words(32)],
        };
        *self.values[id.index()].insert(value)
    }

    fn word(&mut self, id: NodeId) -> Word {
        self.number(id)[0]
    }

    /// A truth value becomes 0 or 1.
    fn number(&mut self, id: NodeId) -> Value {
        let (node, value) = (self.formula[id], self.value(id));
        if node.value_type != Type::Bool || node.is_uniform {
            return value;
        }
        if self.numbers[id.index()].is_none() {
            self.numbers[id.index()] = Some(self.select(value, [Word::Constant(1), Word::ZERO]));
        }
        narrow(self.numbers[id.index()].unwrap_or(Word::ZERO))
    }

    /// A truth value becomes a bit for each lane.
    fn mask(&mut self, id: NodeId) -> Value {
        match self.value(id) {
            mask if !self.formula[id].is_uniform => mask,
            [Word::Constant(truth), _] => constant(u64::from(truth).wrapping_neg()),
            truth => [self.apply(Op::Int(IntOp::Subtract, Int::U32), &[constant(0), truth], Type::Word, true)[0]; 2],
        }
    }

    fn select(&mut self, mask: Value, choices: [Word; 2]) -> Word {
        self.produce(true, |to| Step::Select { to, mask, choices })
    }

    fn combine_masks(&mut self, op: IntOp, masks: [Value; 2]) -> Value {
        let bits = self.setting.wave_size as u32;
        self.apply(Op::Int(op, Int::new(bits, false)), &masks, Type::of_bits(bits), true)
    }

    fn apply(&mut self, op: Op, given: &[Value], result_type: Type, is_uniform: bool) -> Value {
        let is_mask = result_type == Type::Bool && !is_uniform;
        let has_high = result_type == Type::Wide || is_mask && self.setting.wave_size == LANES;
        let is_row = !is_uniform && !is_mask;
        let results = [self.temporary(is_row), self.temporary(is_row && has_high)];
        let operands = [0, 1, 2].map(|position| given.get(position).copied().unwrap_or(constant(0)));
        let apply = Apply::new(Chain::of(op), operands, results);
        self.steps.push(if is_uniform { Step::Scalar(apply) } else { Step::Lanes(apply) });
        [results[0].word(), if has_high { results[1].word() } else { Word::ZERO }]
    }

    fn read(&mut self, reading: Reading) -> Word {
        self.produce(false, |to| Step::Read { to, reading })
    }

    fn node(&mut self, id: NodeId) -> Option<Value> {
        let (node, position) = (self.formula[id], self.setting.position);
        Some(match node.expression {
            Expression::Constant(bits) => constant(bits),
            Expression::Deferred | Expression::Lane => return None,
            Expression::NextAddress => constant(self.setting.next_address),
            Expression::Clock => [0, 32].map(|shift| self.read(Reading::Clock { position, shift })),
            Expression::HardwareRegister(register) => narrow(self.read(Reading::HardwareRegister(register))),
            Expression::Wave => narrow(self.read(Reading::WaveNumber)),
            Expression::IsFirstAtBarrier => narrow(self.read(Reading::IsFirstAtBarrier)),
            Expression::Read(location) => narrow(self.register(location)?),
            Expression::ReadIndexed(location, index) => {
                let (first, index) = (self.register(location)?, self.word(index));
                narrow(self.produce(!node.is_uniform, |to| Step::ReadIndexed { to, first, index }))
            }
            Expression::Apply(op, operands) => self.operation(id, op, operands),
            Expression::Gather(from, lane) => {
                let (from, lane) = (self.word(from), self.word(lane));
                narrow(self.produce(!node.is_uniform, |to| Step::Gather { to, from, lane }))
            }
            Expression::Scatter(from, lane) => {
                let (from, lane) = (self.word(from), self.word(lane));
                narrow(self.produce(true, |to| Step::Scatter { to, from, lane }))
            }
            Expression::Ballot(truth) => self.mask(truth),
            Expression::MaskBit(mask) => self.value(mask),
            Expression::Access(index) => narrow(self.access(&self.formula.accesses[usize::from(index)])),
            Expression::Loaded(access, word) => narrow(match self.word(access) {
                Word::Row(first) => Word::Row(first + u16::from(word)),
                Word::Scalar(first) => Word::Scalar(first + u16::from(word)),
                constant => constant,
            }),
        })
    }

    fn operation(&mut self, id: NodeId, op: Op, [first, second, third]: [NodeId; 3]) -> Value {
        let node = self.formula[id];
        let bitwise = |logic: Logic| match logic {
            Logic::And => IntOp::And,
            Logic::Or => IntOp::Or,
            Logic::Xor => IntOp::Xor,
        };
        let op = match op {
            Op::Join => return [self.word(first), self.word(second)],
            Op::Low | Op::WordOfBool => return narrow(self.word(first)),
            Op::High => return narrow(self.value(first)[1]),
            Op::Logic(logic) if node.is_uniform => Op::Int(bitwise(logic), Int::U32),
            Op::Logic(logic) => {
                let masks = [self.mask(first), self.mask(second)];
                return self.combine_masks(bitwise(logic), masks);
            }
            Op::Select if !node.is_uniform => return self.select_by_lane(node.value_type, [first, second, third]),
            _ => op,
        };
        let mut operands = [constant(0); 3];
        for (operand, id) in operands.iter_mut().zip([first, second, third]).take(op.arity()) {
            *operand = self.number(id);
        }
        if let Some(write) = self.formula.writes.last().filter(|_| self.setting.finds_first_nan) {
            let (instruction, register) = (self.setting.instruction, write.location.register());
            let search = NanSearch { instruction, register, op, operands, is_uniform: node.is_uniform };
            if matches!(op, Op::Float(..) | Op::Convert(..) | Op::ScaledConvert(..) | Op::FloatOfInt(..)) {
                self.steps.push(Step::FindNan(Box::new(search)));
            }
        }
        // Vector instructions multiply words faster than they multiply wide values.
        if op == Op::Int(IntOp::Multiply, Int::U64) && [operands[0][1], operands[1][1]] == [Word::ZERO; 2] {
            let halves = [IntOp::Multiply, IntOp::MultiplyHigh];
            return halves.map(|half| self.apply(Op::Int(half, Int::U32), &operands, Type::Word, node.is_uniform)[0]);
        }
        self.apply(op, &operands, node.value_type, node.is_uniform)
    }

    fn select_by_lane(&mut self, result_type: Type, [condition, if_true, otherwise]: [NodeId; 3]) -> Value {
        let mask = self.mask(condition);
        if result_type == Type::Bool {
            let [if_true, otherwise] = [self.mask(if_true), self.mask(otherwise)];
            let differences = self.combine_masks(IntOp::Xor, [if_true, otherwise]);
            let taken = self.combine_masks(IntOp::And, [differences, mask]);
            return self.combine_masks(IntOp::Xor, [taken, otherwise]);
        }
        let [if_true, otherwise] = [self.value(if_true), self.value(otherwise)];
        let low = self.select(mask, [if_true[0], otherwise[0]]);
        [low, if result_type == Type::Wide { self.select(mask, [if_true[1], otherwise[1]]) } else { Word::ZERO }]
    }

    /// The first of a run of rows that hold these words.
    fn in_rows(&mut self, words: &[Word]) -> u16 {
        if let Some(&Word::Row(first)) = words.first()
            && words.iter().zip(first..).all(|(&word, row)| word == Word::Row(row))
        {
            return first;
        }
        let first = self.rows(words.len() as u16);
        let copy = |(&from, row): (&Word, u16)| Step::Copy { to: Destination::of(Word::Row(row)), from };
        self.steps.extend(words.iter().zip(first..).map(copy));
        first
    }

    /// Gives the first word that the access reads.
    fn access(&mut self, access: &memory::Access) -> Word {
        let space = match access.address.space {
            memory::Space::Global => Space::Global,
            memory::Space::Flat => Space::Flat,
            memory::Space::Scratch => Space::Scratch,
            memory::Space::Lds { limit } => Space::Lds { limit: limit.map(|id| self.word(id)) },
            memory::Space::Buffer { resource, index, address } => Space::Buffer {
                resource: resource.map(|id| self.word(id)),
                index: index.map(|id| self.word(id)),
                address: address.map(|id| self.value(id)),
            },
        };
        let data = Vec::from_iter(access.data.iter().map(|&id| self.word(id)));
        // A formatted access converts in its result's rows, where memory may hold four components.
        let words = if access.components.is_some() { 4 } else { access.bytes.div_ceil(4) as u16 };
        let is_after_load = self.formula.accesses[0].action == Action::Load;
        let lanes = access.lanes.map(|id| self.mask(id));
        let is_converted = access.components.is_some() || access.transpose.is_some();
        let step = Access {
            instruction: self.setting.instruction,
            action: access.action,
            is_copy_to_lds: is_after_load && access.action == Action::Store && matches!(space, Space::Lds { .. }),
            space,
            base: self.value(access.address.base),
            offset: self.value(access.address.offset),
            constant: access.address.constant,
            bytes: access.bytes,
            lanes,
            is_plain_load: access.action == Action::Load && !is_converted && lanes.is_some_and(|it| self.is_exec(it)),
            data: (self.in_rows(&data), data.len() as u16),
            result: self.rows(words),
            scalar_result: self.scalars(if access.lanes.is_none() { words } else { 0 }),
            scope: access.scope,
            components: access.components,
            transpose: access.transpose,
        };
        let first = if access.lanes.is_some() { Word::Row(step.result) } else { Word::Scalar(step.scalar_result) };
        self.steps.push(Step::Access(Box::new(step)));
        first
    }

    fn tensor_copy(&mut self, copy: &memory::TensorCopy) -> Option<()> {
        let mut descriptor = copy.descriptor.map(|_| Word::ZERO);
        for (word, location) in descriptor.iter_mut().zip(copy.descriptor) {
            *word = location.map_or(Some(Word::ZERO), |location| self.register(location))?;
        }
        let words = Tile::LARGEST_UNIT as u16 / 4;
        let rows = self.rows(words);
        let access = |space: Space, is_source: bool| Access {
            instruction: self.setting.instruction,
            action: if is_source { Action::Load } else { Action::Store },
            is_copy_to_lds: copy.is_load && !is_source,
            space,
            base: constant(0),
            offset: constant(0),
            constant: 0,
            bytes: Tile::LARGEST_UNIT,
            lanes: None,
            is_plain_load: false,
            data: (rows, words),
            result: rows,
            scalar_result: 0,
            scope: copy.scope,
            components: None,
            transpose: None,
        };
        let (global, lds) = (access(Space::Global, copy.is_load), access(Space::Lds { limit: None }, !copy.is_load));
        self.steps.push(Step::TensorCopy(Box::new(TensorCopy { is_load: copy.is_load, descriptor, global, lds })));
        Some(())
    }

    /// The word itself, or a copy of it if it is among the registers that will have been overwritten.
    fn saved(&mut self, word: Word, overwritten: &[Word]) -> Word {
        let is_indexed = self.formula.writes.iter().any(|write| write.index.is_some());
        let is_at_risk = overwritten.contains(&word) || is_indexed && !overwritten.is_empty();
        if !is_at_risk || word.is_temporary() || matches!(word, Word::Constant(_)) {
            return word;
        }
        self.produce(matches!(word, Word::Row(_)), |to| Step::Copy { to, from: word })
    }

    fn is_exec(&self, mask: Value) -> bool {
        mask[0] == Word::Scalar(EXEC) && (self.setting.wave_size < LANES || mask[1] == Word::Scalar(EXEC + 1))
    }

    fn write_results(&mut self, control: Option<NodeId>) -> Option<Value> {
        let (mut overwritten, mut writes) = (Vec::new(), Vec::new());
        for write in &self.formula.writes {
            let (register, from) = (self.register(write.location)?, self.word(write.value));
            let from = self.saved(from, &overwritten);
            let lanes = write.lanes.map_or(constant(u64::MAX), |id| self.mask(id));
            let lanes = lanes.map(|word| self.saved(word, &overwritten));
            let is_exec = self.is_exec(lanes);
            let to = Destination::of(register);
            writes.push(match write.index.map(|id| self.word(id)) {
                Some(index) => {
                    Step::WriteIndexed { first: register, index: self.saved(index, &overwritten), from, lanes }
                }
                None if !to.is_row => Step::Copy { to, from },
                None if is_exec => Step::Copy { to: Destination { is_under_exec: true, ..to }, from },
                None => Step::Select { to, mask: lanes, choices: [from, register] },
            });
            overwritten.push(register);
        }
        let control = control.map_or(constant(0), |id| self.value(id)).map(|word| self.saved(word, &overwritten));
        self.steps.extend(writes);
        Some(control)
    }
}
