use super::{
    Facts,
    Primitive::{self, *},
    Source, Uniformity, ValueId, Values,
};

/// Steps through all 32-bit words in a scrambled order.
struct Dice(u32);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 8) as usize % sides
    }

    fn word(&mut self) -> u32 {
        [0, 1, 2, 3, 4, 8, 16, 31, 255, 0xff00, 0xffff, 0xffff_0000, 1 << 31, !0, !3, self.0][self.roll(16)]
    }
}

/// The value in one work-item, if the arguments have these values.
fn evaluate(values: &Values, value: ValueId, item: usize, arguments: &[u32; 2]) -> u32 {
    let sum = values.sum(value);
    sum.terms.iter().fold(values.tables.at(sum.numbers, item), |total, &(unknown, factor)| {
        let word = match values.unknown(unknown).source {
            Source::Argument(index) => arguments[index as usize],
            Source::Apply(primitive, operands) => {
                let [first, second, third] = operands.map(|operand| evaluate(values, operand, item, arguments));
                primitive.apply(first, second, third)
            }
            _ => unreachable!(),
        };
        total.wrapping_add(word.wrapping_mul(factor))
    })
}

const PRIMITIVES: [Primitive; 17] = [
    Add,
    Subtract,
    Multiply,
    MultiplyHigh,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    And,
    And,
    Or,
    Xor,
    Min,
    MaxSigned,
    Equal,
    Less,
    LessSigned,
    Select,
];

#[test]
fn simplifying_never_changes_a_value_and_facts_never_rule_out_the_truth() {
    let mut dice = Dice(1);
    for _ in 0..1500 {
        let (mut values, mut facts) = (Values::new(2, 32), Facts::default());
        let (arguments, item) = ([dice.word(), dice.word()], dice.roll(64));
        let mut pool = vec![(values.of_items(|item| item as u32), item as u32)];
        pool.extend(
            [0, 1].map(|at| (values.named(Source::Argument(at), Uniformity::Workgroup, !0), arguments[at as usize])),
        );
        for _ in 0..14 {
            let operands = [0, 1, 2].map(|_| match dice.roll(3) {
                0 => Some(dice.word()).map(|word| (values.constant(word), word)).unwrap(),
                _ => pool[pool.len() - 1 - dice.roll(pool.len().min(5))],
            });
            let primitive = PRIMITIVES[dice.roll(PRIMITIVES.len())];
            let expected = primitive.apply(operands[0].1, operands[1].1, operands[2].1);
            let result = values.apply(primitive, operands.map(|operand| operand.0));
            assert_eq!(evaluate(&values, result, item, &arguments), expected, "{primitive:?} {operands:?}");
            let bits = values.known_bits(result);
            assert_eq!(values.tables.at(bits.fixed, item), expected & !bits.open, "{primitive:?} {operands:?}");
            if values.uniformity(result) == Uniformity::Workgroup {
                facts = facts.assuming(result, expected != 0, &mut values).expect("the truth is possible");
            }
            let resolved = facts.resolve(result, &mut values);
            assert_eq!(evaluate(&values, resolved, item, &arguments), expected, "{primitive:?} {facts:?}");
            pool.push((result, expected));
        }
    }
}

#[test]
fn a_test_of_a_quotient_settles_a_test_of_the_dividend() {
    let mut values = Values::new(1, 64);
    let length = values.named(Source::Argument(0), Uniformity::Workgroup, !0);
    let rounds = values.with_constant(ShiftRight, length, 6);
    let is_short = values.with_constant(Less, length, 64);
    let facts = Facts::default().assuming(is_short, true, &mut values).unwrap();
    assert_eq!(facts.assuming(rounds, true, &mut values), None);
}

#[test]
fn the_two_arms_of_a_branch_give_the_mask_back() {
    let mut values = Values::new(1, 64);
    let [exec, condition] = [0, 4].map(|offset| values.named(Source::Argument(offset), Uniformity::Wave, !0));
    let taken = values.binary(And, exec, condition);
    let others = values.binary(Xor, taken, exec);
    assert_eq!(values.binary(Or, others, taken), exec);
}
