//! The notation in which formulas are written. Rust's operators on a [`Value`] add nodes, and constants are folded.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use crate::memory::Access;
use crate::{Arithmetic, Expression, FloatOp, Formula, Int, IntOp, Location, Logic, Node, NodeId, Op, Relation, Type};

/// A formula while it is built.
#[derive(Default)]
pub(crate) struct Builder {
    pub(crate) formula: RefCell<Formula>,
}

#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    builder: &'a Builder,
    pub(crate) id: NodeId,
}

impl Builder {
    /// An equal node that is already there is used again.
    pub(crate) fn node(&self, expression: Expression, value_type: Type, is_uniform: bool) -> Value<'_> {
        let (nodes, node) = (&mut self.formula.borrow_mut().nodes, Node { expression, value_type, is_uniform });
        let index = nodes.iter().rposition(|earlier| *earlier == node).unwrap_or_else(|| {
            nodes.push(node);
            nodes.len() - 1
        });
        Value { builder: self, id: NodeId(index as u16) }
    }

    pub(crate) fn constant(&self, bits: u64, value_type: Type) -> Value<'_> {
        self.node(Expression::Constant(bits & value_type.ones()), value_type, true)
    }

    pub(crate) fn word(&self, bits: u32) -> Value<'_> {
        self.constant(bits.into(), Type::Word)
    }

    pub(crate) fn truth(&self, holds: bool) -> Value<'_> {
        self.constant(holds.into(), Type::Bool)
    }

    pub(crate) fn read(&self, location: Location) -> Value<'_> {
        self.node(Expression::Read(location), Type::Word, !location.file.is_vector())
    }

    /// Gives the node at which the access happens.
    pub(crate) fn access(&self, access: Access) -> Value<'_> {
        let (is_uniform, index) = (access.lanes.is_none(), self.formula.borrow().accesses.len());
        self.formula.borrow_mut().accesses.push(access);
        self.node(Expression::Access(index as u8), Type::Word, is_uniform)
    }

    /// Drops the nodes that nothing uses, and puts the others in the order of their first use. Formulas that compute the
    /// same in the same way are then equal, however they were built.
    pub(crate) fn finish(self) -> Formula {
        fn place(old: &Formula, id: NodeId, places: &mut [Option<NodeId>], nodes: &mut Vec<Node>) -> NodeId {
            if let Some(place) = places[id.index()] {
                return place;
            }
            for operand in old.operands(id) {
                place(old, operand, places, nodes);
            }
            let mut node = old[id];
            for operand in node.expression.operands_mut() {
                *operand = place(old, *operand, places, nodes);
            }
            nodes.push(node);
            *places[id.index()].insert(NodeId(nodes.len() as u16 - 1))
        }
        let old = self.formula.into_inner();
        let (mut new, mut nodes, mut places) = (old.clone(), Vec::new(), vec![None; old.nodes.len()]);
        for id in old.ids().filter(|&id| matches!(old[id].expression, Expression::Access(_))) {
            place(&old, id, &mut places, &mut nodes);
        }
        for id in new.accesses.iter_mut().flat_map(Access::operands_mut) {
            *id = place(&old, *id, &mut places, &mut nodes);
        }
        for id in new.results_mut() {
            *id = place(&old, *id, &mut places, &mut nodes);
        }
        Formula { nodes, ..new }
    }
}

/// A value, or a number in its place, which takes the type of the value beside it.
pub(crate) trait Term<'a>: Copy {
    fn beside(self, other: Value<'a>) -> Value<'a>;
}

impl<'a> Term<'a> for Value<'a> {
    fn beside(self, _: Value<'a>) -> Value<'a> {
        self
    }
}

impl<'a> Term<'a> for u64 {
    fn beside(self, other: Value<'a>) -> Value<'a> {
        other.builder.constant(self, other.value_type())
    }
}

impl<'a> Value<'a> {
    fn node(self) -> Node {
        self.builder.formula.borrow()[self.id]
    }

    pub(crate) fn value_type(self) -> Type {
        self.node().value_type
    }

    pub(crate) fn is_uniform(self) -> bool {
        self.node().is_uniform
    }

    pub(crate) fn as_constant(self) -> Option<u64> {
        if let Expression::Constant(bits) = self.node().expression { Some(bits) } else { None }
    }

    pub(crate) fn bits(self) -> u32 {
        self.value_type().ones().count_ones()
    }

    /// The operands of this value, if it is the result of `op`.
    fn made_by(self, op: Op) -> Option<[Value<'a>; 3]> {
        match self.node().expression {
            Expression::Apply(own, operands) if own == op => Some(operands.map(|id| Value { id, ..self })),
            _ => None,
        }
    }

    pub(crate) fn ternary(self, op: Op, second: impl Term<'a>, third: impl Term<'a>) -> Value<'a> {
        let operands = [self, second.beside(self), third.beside(self)];
        let value_type = op.result_type().unwrap_or(operands[1].value_type());
        if let [Some(first), Some(second), Some(third)] = operands.map(Value::as_constant) {
            return self.builder.constant(op.apply(first, second, third), value_type);
        }
        simplified(op, operands).unwrap_or_else(|| {
            let is_uniform = operands.iter().all(|operand| operand.is_uniform());
            self.builder.node(Expression::Apply(op, operands.map(|operand| operand.id)), value_type, is_uniform)
        })
    }

    pub(crate) fn binary(self, op: Op, second: impl Term<'a>) -> Value<'a> {
        self.ternary(op, second, self)
    }

    pub(crate) fn unary(self, op: Op) -> Value<'a> {
        self.binary(op, self)
    }

    /// An integer operation as wide as this value.
    pub(crate) fn int(self, op: IntOp, is_signed: bool, second: impl Term<'a>) -> Value<'a> {
        self.binary(Op::Int(op, Int::new(self.bits(), is_signed && !op.ignores_sign())), second)
    }

    pub(crate) fn count(self, op: IntOp) -> Value<'a> {
        self.int(op, false, self)
    }

    pub(crate) fn float(self, op: FloatOp, arithmetic: Arithmetic, second: impl Term<'a>) -> Value<'a> {
        self.binary(Op::Float(op, arithmetic), second)
    }

    pub(crate) fn compare(self, relation: Relation, is_signed: bool, other: impl Term<'a>) -> Value<'a> {
        let is_signed = is_signed && relation.includes(Relation::LESS) != relation.includes(Relation::GREATER);
        self.binary(Op::Compare(Relation(relation.0 & Relation::ORDERED.0), Int::new(self.bits(), is_signed)), other)
    }

    pub(crate) fn equals(self, other: impl Term<'a>) -> Value<'a> {
        self.compare(Relation::EQUAL, false, other)
    }

    pub(crate) fn below(self, other: impl Term<'a>) -> Value<'a> {
        self.compare(Relation::LESS, false, other)
    }

    pub(crate) fn is_nonzero(self) -> Value<'a> {
        self.made_by(Op::WordOfBool).map_or_else(|| self.compare(Relation::DIFFERENT, false, 0), |[truth, ..]| truth)
    }

    /// Whether the bit at `position` is set.
    pub(crate) fn bit(self, position: impl Term<'a>) -> Value<'a> {
        (self >> position & 1).is_nonzero()
    }

    pub(crate) fn select(self, if_true: Value<'a>, otherwise: impl Term<'a>) -> Value<'a> {
        self.ternary(Op::Select, if_true, otherwise.beside(if_true))
    }

    /// A truth value as the word 0 or 1.
    pub(crate) fn as_word(self) -> Value<'a> {
        self.unary(Op::WordOfBool)
    }

    pub(crate) fn shift_right(self, amount: impl Term<'a>, is_signed: bool) -> Value<'a> {
        self.int(IntOp::ShiftRight, is_signed, amount.beside(self.low()))
    }

    pub(crate) fn join(self, high: impl Term<'a>) -> Value<'a> {
        self.binary(Op::Join, high)
    }

    /// A word stays as it is.
    pub(crate) fn low(self) -> Value<'a> {
        if self.value_type() == Type::Wide { self.unary(Op::Low) } else { self }
    }

    pub(crate) fn high(self) -> Value<'a> {
        self.unary(Op::High)
    }

    pub(crate) fn words(self) -> Vec<Value<'a>> {
        if self.value_type() == Type::Wide { vec![self.low(), self.high()] } else { vec![self] }
    }

    /// Extends a word to a wide value.
    pub(crate) fn widened(self, is_signed: bool) -> Value<'a> {
        if is_signed { self.join(self.shift_right(31, true)) } else { self.join(0) }
    }

    /// `width` bits from bit `low` on, extended to the value's own size.
    pub(crate) fn field(self, low: u32, width: u32, is_signed: bool) -> Value<'a> {
        if low + width >= self.bits() {
            self.shift_right(u64::from(low), is_signed)
        } else if is_signed {
            (self << u64::from(self.bits() - low - width)).shift_right(u64::from(self.bits() - width), true)
        } else {
            self >> u64::from(low) & ((1 << width) - 1)
        }
    }

    /// This word with `width` bits from bit `low` on replaced by the low bits of `part`.
    pub(crate) fn with_field(self, low: u32, width: u32, part: Value<'a>) -> Value<'a> {
        let placed = if low + width == 32 { part } else { part.field(0, width, false) } << u64::from(low);
        self & !(((1 << width) - 1) << low) | placed
    }

    /// Limits an integer to the range of a narrower type. `is_signed` says how this value itself is read.
    pub(crate) fn saturated(self, is_signed: bool, bits: u32, to_signed: bool) -> Value<'a> {
        let highest = (1 << (bits - u32::from(to_signed))) - 1;
        let capped = self.int(IntOp::Min, is_signed, highest);
        if is_signed { capped.int(IntOp::Max, true, if to_signed { !highest } else { 0 }) } else { capped }
    }

    pub(crate) fn gather(self, from: Value<'a>) -> Value<'a> {
        match self.value_type() {
            _ if self.is_uniform() => self,
            Type::Bool => self.as_word().gather(from).is_nonzero(),
            Type::Word => self.builder.node(Expression::Gather(self.id, from.id), Type::Word, from.is_uniform()),
            Type::Wide => self.low().gather(from).join(self.high().gather(from)),
        }
    }

    pub(crate) fn scatter(self, to: Value<'a>) -> Value<'a> {
        self.builder.node(Expression::Scatter(self.id, to.id), Type::Word, false)
    }

    pub(crate) fn ballot(self) -> Value<'a> {
        self.builder.node(Expression::Ballot(self.id), Type::Wide, true)
    }

    pub(crate) fn mask_bit(self) -> Value<'a> {
        self.builder.node(Expression::MaskBit(self.id), Type::Bool, false)
    }

    /// A word that the access at this node has read.
    pub(crate) fn loaded(self, word: u32) -> Value<'a> {
        self.builder.node(Expression::Loaded(self.id, word as u8), Type::Word, self.is_uniform())
    }

    fn bitwise(self, op: IntOp, logic: Logic, other: impl Term<'a>) -> Value<'a> {
        if self.value_type() == Type::Bool { self.binary(Op::Logic(logic), other) } else { self.int(op, false, other) }
    }
}

/// Packs elements of so many bits into words, from the lowest bit up.
pub(crate) fn packed<'a>(elements: &[Value<'a>], bits: u32) -> Vec<Value<'a>> {
    if bits >= 32 {
        return elements.iter().flat_map(|element| element.words()).collect();
    }
    let mut words = vec![0.beside(elements[0]); (elements.len() * bits as usize).div_ceil(32)];
    for (low, element) in (0..).step_by(bits as usize).zip(elements) {
        let (word, shift, element) = (low as usize / 32, low % 32, element.field(0, bits, false));
        words[word] = words[word] | element << u64::from(shift);
        if shift + bits > 32 {
            words[word + 1] = element >> u64::from(32 - shift);
        }
    }
    words
}

/// An earlier value that the operation is sure to give.
fn simplified<'a>(op: Op, [first, second, third]: [Value<'a>; 3]) -> Option<Value<'a>> {
    let is_zero = |value: Value| value.as_constant() == Some(0);
    let is_ones = |value: Value| value.as_constant() == Some(value.value_type().ones());
    let orders = [(first, second), (second, first)].into_iter();
    match op {
        Op::Int(IntOp::Add | IntOp::Or | IntOp::Xor, _) | Op::Logic(Logic::Or | Logic::Xor) => {
            orders.filter(|&(_, other)| is_zero(other)).map(|(kept, _)| kept).next()
        }
        Op::Int(IntOp::And, _) | Op::Logic(Logic::And) => {
            orders.filter(|&(kept, other)| is_ones(other) || is_zero(kept)).map(|(kept, _)| kept).next()
        }
        Op::Int(IntOp::Subtract | IntOp::ShiftLeft | IntOp::ShiftRight, _) => is_zero(second).then_some(first),
        Op::Int(IntOp::Multiply, _) => (second.as_constant() == Some(1)).then_some(first),
        Op::Select => first.as_constant().map(|holds| if holds != 0 { second } else { third }),
        Op::Low => Some(first.made_by(Op::Join)?[0]),
        Op::High => Some(first.made_by(Op::Join)?[1]),
        _ => None,
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident |$left:ident, $right:ident| $result:expr;)*) => {$(
        impl<'a, T: Term<'a>> $operator<T> for Value<'a> {
            type Output = Value<'a>;

            fn $method(self, $right: T) -> Value<'a> {
                let $left = self;
                $result
            }
        }
    )*};
}

operators! {
    Add add |left, right| left.int(IntOp::Add, false, right);
    Sub sub |left, right| left.int(IntOp::Subtract, false, right);
    Mul mul |left, right| left.int(IntOp::Multiply, false, right);
    Shl shl |left, right| left.int(IntOp::ShiftLeft, false, right.beside(left.low()));
    Shr shr |left, right| left.shift_right(right, false);
    BitAnd bitand |left, right| left.bitwise(IntOp::And, Logic::And, right);
    BitOr bitor |left, right| left.bitwise(IntOp::Or, Logic::Or, right);
    BitXor bitxor |left, right| left.bitwise(IntOp::Xor, Logic::Xor, right);
}

impl<'a> Not for Value<'a> {
    type Output = Value<'a>;

    fn not(self) -> Value<'a> {
        self ^ u64::MAX
    }
}
