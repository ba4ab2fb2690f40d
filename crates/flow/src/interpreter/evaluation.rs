//! Works out the nodes of a formula on a workgroup's values, each when it is first asked for.

use amdgcn_isa::semantics::{Control, PLACEMENT_BITS, first_placement};
use amdgcn_semantics::memory::Address;
use amdgcn_semantics::{Expression, Int, IntOp, Logic, NodeId, Op, Type};
use smallvec::SmallVec;

use super::action::{Action, Cell, Detail};
use super::workgroup::{Workgroup, WorkgroupState};
use crate::EXEC;
use crate::meaning::{Meaning, number_of};
use crate::value::{CrossLane, KnownBits, Primitive, Source, Uniformity, ValueId, Words};

/// A cell gets a value in the lanes where `lanes` is 1.
pub(super) struct Assignment {
    pub(super) cell: Cell,
    pub(super) value: ValueId,
    pub(super) lanes: ValueId,
}

pub(super) type Assignments = SmallVec<[Assignment; 4]>;

pub(super) struct Evaluation<'e> {
    pub(super) group: &'e mut Workgroup,
    pub(super) state: &'e mut WorkgroupState,
    action: &'e Action<'e>,
    meaning: &'e Meaning,
    /// 1 in the lanes that are on.
    lanes: ValueId,
    /// The words that the formula's access reads.
    pub(super) loaded: SmallVec<[ValueId; 4]>,
    known: SmallVec<[Option<Words>; 24]>,
}

impl<'e> Evaluation<'e> {
    #[inline]
    pub(super) fn new(
        group: &'e mut Workgroup,
        state: &'e mut WorkgroupState,
        action: &'e Action<'e>,
        meaning: &'e Meaning,
        lanes: ValueId,
    ) -> Evaluation<'e> {
        let known = SmallVec::from_elem(None, meaning.formula.nodes.len());
        Evaluation { group, state, action, meaning, lanes, loaded: SmallVec::new(), known }
    }

    /// The formula's writes that the run needs.
    pub(super) fn assignments(&mut self) -> Assignments {
        let mut assignments = Assignments::new();
        for write in &self.meaning.formula.writes {
            let is_needed = |cell: &Cell| self.action.writes.iter().any(|it| it.is_needed && it.cells.contains(cell));
            if let Some(cell) = number_of(write.location).filter(is_needed) {
                let lanes = write.lanes.map_or(ValueId::ONE, |lanes| self.word(lanes));
                assignments.push(Assignment { cell, value: self.word(write.value), lanes });
            }
        }
        assignments
    }

    /// The value of a word or of a truth value, or the low word of a wide value.
    pub(super) fn word(&mut self, id: NodeId) -> ValueId {
        match self.meaning.formula[id].expression {
            // The high word of an address is seldom needed, and the run may not have kept its register.
            Expression::Apply(Op::Join, [low, ..]) => self.word(low),
            _ => self.words(id)[0],
        }
    }

    /// The low word of an address.
    pub(super) fn address(&mut self, address: &Address) -> ValueId {
        let (base, offset) = (self.word(address.base), self.word(address.offset));
        let sum = self.group.values.binary(Primitive::Add, base, offset);
        self.group.values.with_constant(Primitive::Add, sum, address.constant as u32)
    }

    #[inline]
    fn words(&mut self, id: NodeId) -> Words {
        if let Some(words) = self.known[id.index()] {
            return words;
        }
        let words = self.work_out(id);
        *self.known[id.index()].insert(words)
    }

    fn work_out(&mut self, id: NodeId) -> Words {
        let node = self.meaning.formula[id];
        let word = match node.expression {
            _ if Some(id) == self.meaning.is_active => self.lanes,
            Expression::Constant(bits) if bits <= u32::MAX.into() => self.group.values.constant(bits as u32),
            Expression::Constant(bits) => {
                return [bits, bits >> 32].map(|word| self.group.values.constant(word as u32));
            }
            Expression::Lane => self.group.lane_numbers,
            Expression::Read(location) => match number_of(location) {
                Some(cell) if self.meaning.reads_inactive_lanes => self.group.read(self.state, cell),
                Some(cell) => self.group.read_in(self.state, cell, self.lanes),
                None => self.unknown(Uniformity::Wave, node.value_type),
            },
            Expression::Apply(op, operands) => return self.applied(op, operands),
            Expression::Gather(value, from) => self.gather(value, from),
            Expression::Scatter(value, to) => self.across(CrossLane::Scatter, [value, to]),
            Expression::Ballot(truth) => return self.ballot(truth),
            Expression::MaskBit(mask) => {
                let [low, high] = self.words(mask);
                self.group
                    .values
                    .cross(CrossLane::MaskBit, [low, if self.group.launch.wave_size == 64 { high } else { low }])
            }
            Expression::Loaded(_, word) if usize::from(word) < self.loaded.len() => self.loaded[usize::from(word)],
            Expression::Deferred => self.literal(),
            Expression::NextAddress => {
                let takes_address = self.action.summary.control == Control::TakesAddress;
                let low = if takes_address { self.literal() } else { self.unknown(Uniformity::Workgroup, Type::Word) };
                return [low, self.unknown(Uniformity::Workgroup, Type::Word)];
            }
            Expression::HardwareRegister(_) if self.reads_placement() => self.placement(),
            _ => {
                let uniformity = if node.is_uniform { Uniformity::Wave } else { Uniformity::Lane };
                let high =
                    if node.value_type == Type::Wide { self.unknown(uniformity, Type::Word) } else { ValueId::ZERO };
                return [self.unknown(uniformity, node.value_type), high];
            }
        };
        [word, ValueId::ZERO]
    }

    fn unknown(&mut self, uniformity: Uniformity, value_type: Type) -> ValueId {
        let bits = KnownBits::within(value_type.ones() as u32);
        self.group.values.fresh(Source::Result(self.action.position, 0, Box::default()), uniformity, bits)
    }

    fn literal(&mut self) -> ValueId {
        match self.action.literal {
            Some(literal) => self.group.literal(literal),
            None => self.unknown(Uniformity::Workgroup, Type::Word),
        }
    }

    fn applied(&mut self, op: Op, operands: [NodeId; 3]) -> Words {
        let [first, second, third] = operands;
        match (op, self.meaning.formula[first].expression) {
            (Op::Select, _) => {
                let condition = self.word(first);
                if let Some(holds) = self.group.values.as_constant(condition) {
                    return self.words(if holds != 0 { second } else { third });
                }
            }
            // A shift up and down again extracts a field. As a mask, the algebra has rules for it and users know it.
            (
                Op::Int(IntOp::ShiftRight, Int::U32),
                Expression::Apply(Op::Int(IntOp::ShiftLeft, _), [whole, amount, _]),
            ) if amount == second => {
                let (whole, amount) = (self.word(whole), self.word(amount));
                let mask = self.group.values.binary(Primitive::ShiftRight, ValueId::ALL_ONES, amount);
                return [self.group.values.binary(Primitive::And, whole, mask), ValueId::ZERO];
            }
            _ => {}
        }
        let mut operands = [self.words(first), self.words(second), self.words(third)];
        if matches!(op, Op::Float(..) | Op::FloatCompare(..)) {
            operands.iter_mut().for_each(|[word, _]| *word = self.without_inactive_lanes(*word));
        }
        self.group.values.operate(op, operands)
    }

    /// A denormal operand makes a result unknown. The small integers that inactive lanes still hold must not count as such.
    fn without_inactive_lanes(&mut self, word: ValueId) -> ValueId {
        let values = &mut self.group.values;
        let is_table = values.numbers(word).is_some() && values.uniformity(word) == Uniformity::Lane;
        if !is_table {
            return word;
        }
        let possible = values.lanes_that_may_be_on(self.lanes).0;
        values.apply(Primitive::Select, [possible, word, ValueId::ZERO])
    }

    fn across(&mut self, step: CrossLane, operands: [NodeId; 2]) -> ValueId {
        let operands = operands.map(|operand| self.word(operand));
        self.group.values.cross(step, operands)
    }

    /// With no lane on, a read of the first active lane gets lane 0, and a run does not keep what a lane holds while it
    /// is off. Only a run that must hold for every launch allows for that.
    fn gather(&mut self, value: NodeId, from: NodeId) -> ValueId {
        let gathered = self.across(CrossLane::Gather, [value, from]);
        match self.meaning.formula[from].expression {
            Expression::Apply(Op::Int(IntOp::TrailingZeros, _), [exec, ..])
                if self.group.detail == Detail::Full && self.lanes != ValueId::ONE =>
            {
                let ([low, high], inactive) = (self.words(exec), self.unknown(Uniformity::Wave, Type::Word));
                let values = &mut self.group.values;
                let any = values.binary(Primitive::Or, low, high);
                let has_no_lane = values.binary(Primitive::Equal, any, ValueId::ZERO);
                values.apply(Primitive::Select, [has_no_lane, inactive, gathered])
            }
            _ => gathered,
        }
    }

    /// The mask of a condition in the active lanes is made by masking with `exec`, so that the algebra of masks sees
    /// that it is a part of `exec`.
    fn ballot(&mut self, truth: NodeId) -> Words {
        let (truth, is_masked) = match self.meaning.formula[truth].expression {
            Expression::Apply(Op::Logic(Logic::And), [own, other, _]) if Some(other) == self.meaning.is_active => {
                (own, self.group.detail != Detail::Outline)
            }
            _ => (truth, false),
        };
        let (truth, mut words) = (self.word(truth), [ValueId::ZERO; 2]);
        for (half, number) in
            [ValueId::ZERO, ValueId::ONE].into_iter().enumerate().take(usize::from(self.group.launch.wave_size / 32))
        {
            words[half] = self.group.values.cross(CrossLane::Ballot, [truth, number]);
            if is_masked {
                let exec = self.group.read(self.state, EXEC.start + half as u16);
                words[half] = self.group.values.binary(Primitive::And, words[half], exec);
            }
        }
        words
    }

    /// Some kernels number their waves by their places on the compute unit, and any possible place will do for a witness.
    fn reads_placement(&self) -> bool {
        self.group.detail == Detail::Witness && self.action.instruction.is_some_and(|it| it.placement_read().is_some())
    }

    fn placement(&mut self) -> ValueId {
        let values = &mut self.group.values;
        let place = values.of_waves(|wave| first_placement(wave as u32));
        let rest = values.named(Source::ComputeUnit, Uniformity::Workgroup, !PLACEMENT_BITS);
        values.binary(Primitive::Add, rest, place)
    }
}
