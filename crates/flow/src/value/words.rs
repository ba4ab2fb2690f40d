//! Works out an operation of a formula on values, with a 64-bit operand as its two words.

use amdgcn_semantics::{Int, IntOp, Logic, Op, Relation};

use super::Primitive::{self, *};
use super::{ValueId, Values};

/// The low word and the high word. The high word of a narrower value is 0.
pub(crate) type Words = [ValueId; 2];

const ZERO: ValueId = ValueId::ZERO;

impl Values {
    /// Whether [`Values::operate`] can work out the operation.
    pub(crate) fn can_operate(op: Op) -> bool {
        use IntOp::{MultiplyHigh, SaturatingAdd, SaturatingSubtract};
        !matches!(op, Op::Int(MultiplyHigh | SaturatingAdd | SaturatingSubtract, Int::U64 | Int::I64))
    }

    /// A float operation must be on words.
    pub(crate) fn operate(&mut self, op: Op, [first, second, third]: [Words; 3]) -> Words {
        let word = match op {
            Op::Join => return [first[0], second[0]],
            Op::Select => return [0, 1].map(|half| self.apply(Select, [first[0], second[half], third[half]])),
            Op::Low | Op::WordOfBool => first[0],
            Op::High => first[1],
            Op::Logic(Logic::And) => self.binary(And, first[0], second[0]),
            Op::Logic(Logic::Or) => self.binary(Or, first[0], second[0]),
            Op::Logic(Logic::Xor) => self.binary(Xor, first[0], second[0]),
            Op::Compare(relation, int) => self.compare(relation, int, first, second),
            Op::Int(op @ (IntOp::Carries | IntOp::Borrows), int) => self.leaves_range(op, int, [first, second, third]),
            Op::Int(op, int @ (Int::U64 | Int::I64)) => return self.wide(op, int, first, second),
            Op::Int(IntOp::PermuteBytes, _) if self.permutes_plainly(third[0]) => {
                self.permuted(first[0], second[0], third[0])
            }
            Op::Int(op, int) => {
                self.apply(Primitive::of_integers(op, int.is_signed()), [first[0], second[0], third[0]])
            }
            _ => self.apply(Other(op), [first[0], second[0], third[0]]),
        };
        [word, ZERO]
    }

    fn not(&mut self, flag: ValueId) -> ValueId {
        self.binary(Xor, flag, ValueId::ONE)
    }

    fn less(&mut self, int: Int, left: Words, right: Words) -> ValueId {
        let less = if int.is_signed() { LessSigned } else { Less };
        if int.bits() == 32 {
            return self.binary(less, left[0], right[0]);
        }
        let choices = [(Equal, 1), (Less, 0), (less, 1)].map(|(test, half)| self.binary(test, left[half], right[half]));
        self.apply(Select, choices)
    }

    fn compare(&mut self, relation: Relation, int: Int, left: Words, right: Words) -> ValueId {
        match relation {
            Relation(0) => ZERO,
            Relation::LESS => self.less(int, left, right),
            Relation::GREATER => self.less(int, right, left),
            // A branch on `vcc` or `exec` tests its mask in this form too, so the two share what they show.
            Relation::EQUAL if int.bits() == 64 && right == [ZERO; 2] => {
                let either = self.binary(Or, left[0], left[1]);
                self.binary(Equal, either, ZERO)
            }
            Relation::EQUAL if int.bits() == 64 => {
                let [low, high] = [0, 1].map(|half| self.binary(Equal, left[half], right[half]));
                self.binary(And, low, high)
            }
            Relation::EQUAL => self.binary(Equal, left[0], right[0]),
            _ => {
                let opposite = self.compare(Relation(relation.0 ^ Relation::ORDERED.0), int, left, right);
                self.not(opposite)
            }
        }
    }

    /// Whether a sum or a difference, with an incoming carry, leaves the range of its type.
    fn leaves_range(&mut self, op: IntOp, int: Int, [left, right, carry]: [Words; 3]) -> ValueId {
        let step = Op::Int(if op == IntOp::Carries { IntOp::Add } else { IntOp::Subtract }, int);
        let partial = self.operate(step, [left, right, left]);
        let result = self.operate(step, [partial, carry, partial]);
        if int.is_signed() {
            let [left, right, result] = [left, right, result].map(|words| words[usize::from(int.bits() == 64)]);
            let has_changed_sign = self.binary(Xor, left, result);
            let must_not = self.binary(Xor, right, if op == IntOp::Carries { result } else { left });
            let overflows = self.binary(And, has_changed_sign, must_not);
            return self.with_constant(ShiftRight, overflows, 31);
        }
        let tests =
            if op == IntOp::Carries { [(partial, left), (result, partial)] } else { [(left, right), (partial, carry)] };
        let by_operands = self.less(int, tests[0].0, tests[0].1);
        if carry == [ZERO; 2] {
            return by_operands;
        }
        let by_carry = self.less(int, tests[1].0, tests[1].1);
        self.binary(Or, by_operands, by_carry)
    }

    fn wide(&mut self, op: IntOp, int: Int, left: Words, right: Words) -> Words {
        let primitive = Primitive::of_integers(op, int.is_signed());
        match op {
            IntOp::ShiftLeft => self.shifted_left(left, right[0]),
            IntOp::ShiftRight => self.shifted_right(primitive, left, right[0]),
            IntOp::Min | IntOp::Max => {
                let is_less = self.less(int, left, right);
                let [if_less, otherwise] = if op == IntOp::Min { [left, right] } else { [right, left] };
                self.operate(Op::Select, [[is_less, ZERO], if_less, otherwise])
            }
            IntOp::Multiply => {
                let crossed = [0, 1].map(|half| self.binary(Multiply, left[half], right[1 - half]));
                let (carried, crossed) =
                    (self.binary(MultiplyHigh, left[0], right[0]), self.binary(Add, crossed[0], crossed[1]));
                [self.binary(Multiply, left[0], right[0]), self.binary(Add, carried, crossed)]
            }
            _ => {
                let [low, high] = [0, 1].map(|half| self.binary(primitive, left[half], right[half]));
                match op {
                    IntOp::Add | IntOp::Subtract => {
                        let (smaller, greater) = if op == IntOp::Add { (low, left[0]) } else { (left[0], right[0]) };
                        let carry = self.binary(Less, smaller, greater);
                        [low, self.binary(primitive, high, carry)]
                    }
                    IntOp::CountOnes => [self.binary(Add, low, high), ZERO],
                    IntOp::LeadingZeros => [self.counted_on(left[1], high, low), ZERO],
                    IntOp::TrailingZeros => [self.counted_on(left[0], low, high), ZERO],
                    IntOp::ReverseBits => [high, low],
                    _ => [low, high],
                }
            }
        }
    }

    /// A count of zeros goes on into the second word only if the first word is 0.
    fn counted_on(&mut self, first_word: ValueId, in_first: ValueId, in_second: ValueId) -> ValueId {
        let in_both = self.with_constant(Add, in_second, 32);
        self.apply(Select, [first_word, in_first, in_both])
    }

    /// The bits that a shift moves from one word into the other. It takes two steps, since a shift by 32 shifts by 0.
    fn carried(&mut self, opposite_shift: Primitive, word: ValueId, amount: ValueId) -> ValueId {
        match self.as_constant(amount).map(|amount| amount % 32) {
            Some(0) => ZERO,
            Some(amount) => self.with_constant(opposite_shift, word, 32 - amount),
            None => {
                let (once, rest) = (self.with_constant(opposite_shift, word, 1), self.with_constant(Xor, amount, 31));
                self.binary(opposite_shift, once, rest)
            }
        }
    }

    fn shifted_left(&mut self, [low, high]: Words, amount: ValueId) -> Words {
        let carried = self.carried(ShiftRight, low, amount);
        let [low, high] = [low, high].map(|word| self.binary(ShiftLeft, word, amount));
        let (short, is_long) = ([low, self.binary(Or, high, carried)], self.with_constant(And, amount, 32));
        self.operate(Op::Select, [[is_long, ZERO], [ZERO, low], short])
    }

    fn shifted_right(&mut self, shift: Primitive, [low, high]: Words, amount: ValueId) -> Words {
        let carried = self.carried(ShiftLeft, high, amount);
        let extension = if shift == ShiftRightSigned { self.with_constant(shift, high, 31) } else { ZERO };
        let (low, high) = (self.binary(ShiftRight, low, amount), self.binary(shift, high, amount));
        let (short, is_long) = ([self.binary(Or, low, carried), high], self.with_constant(And, amount, 32));
        self.operate(Op::Select, [[is_long, ZERO], [high, extension], short])
    }

    /// Whether each selector of a `v_perm_b32` is known, and names a byte or the constant 0.
    fn permutes_plainly(&self, selectors: ValueId) -> bool {
        self.as_constant(selectors).is_some_and(|word| word.to_le_bytes().iter().all(|&byte| byte < 8 || byte == 12))
    }

    /// Byte by byte, so that the result is known where the bytes that it takes are.
    fn permuted(&mut self, high: ValueId, low: ValueId, selectors: ValueId) -> ValueId {
        let (selectors, mut result) = (self.as_constant(selectors).unwrap_or(0).to_le_bytes(), ZERO);
        for (place, selector) in (0..).step_by(8).zip(selectors.map(u32::from)).filter(|&(_, selector)| selector < 8) {
            let shifted = self.with_constant(ShiftRight, if selector < 4 { low } else { high }, selector % 4 * 8);
            let byte = self.with_constant(And, shifted, 0xff);
            let placed = self.with_constant(ShiftLeft, byte, place);
            result = self.binary(Or, result, placed);
        }
        result
    }
}
