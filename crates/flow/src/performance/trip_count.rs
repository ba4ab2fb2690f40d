//! How often a loop goes round, where a scalar counter with known bounds decides it.

use std::cmp::Ordering;

use amdgcn_assembler::{Cancellation, Program};
use amdgcn_isa::semantics::{Condition, Control, Unit, class};
use amdgcn_isa::{Instruction, Register, Role};
use amdgcn_semantics::operation::Operation;
use amdgcn_semantics::{Computation, Relation};

use crate::dry_run::{Change, Held, Question, Value};
use crate::launch::KernelEntry;
use crate::{Function, Graph, Loop};

/// A loop that has not ended after so many rounds counts as one whose end is not known.
const MOST_ROUNDS: u32 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TripCount {
    /// How often the loop's only exit is tested. The blocks after that test run once less.
    pub rounds: u32,
    /// The block that ends in the test.
    pub exit: usize,
}

/// The comparison that decides a loop's only exit.
struct ExitTest {
    block: usize,
    step: usize,
    sides: [Side; 2],
    /// The loop ends when the sides are in this relation.
    ends_if: Relation,
    is_signed: bool,
    is_wide: bool,
}

#[derive(Clone, Copy)]
enum Side {
    Register(Register),
    Constant(u32),
}

impl Graph {
    /// In the order of [`Function::loops`].
    pub fn trip_counts(&self, program: &Program, kernel: &KernelEntry, function: &Function) -> Vec<Option<TripCount>> {
        let ranks = function.ranks();
        let tests = Vec::from_iter(function.loops().iter().map(|one| ExitTest::of(function, one, &ranks)));
        let mut questions = Vec::new();
        for test in tests.iter().flatten() {
            for side in test.sides {
                if let Side::Register(register) = side {
                    questions.push(Question { position: function.position(test.step), register, is_after: false });
                }
            }
        }
        let answers =
            (!questions.is_empty()).then(|| self.values_at(program, kernel, &questions, &Cancellation::default()));
        let mut answers = answers.and_then(Result::ok).into_iter().flat_map(|answers| answers.held);
        let mut count = |test: &ExitTest| {
            let [left, right] = test.sides.map(|side| match side {
                Side::Register(_) => answers.next().flatten().and_then(first_value_and_stride),
                Side::Constant(number) => Some((Value { numbers: vec![number], terms: Vec::new() }, 0)),
            });
            Some(TripCount { rounds: test.rounds(left?, right?)?, exit: test.block })
        };
        tests.iter().map(|test| count(test.as_ref()?)).collect()
    }
}

fn first_value_and_stride(held: Held) -> Option<(Value, u32)> {
    let stride = match held.change {
        Change::Never => 0,
        Change::Stride(stride) => stride.as_constant()?,
        Change::Otherwise => return None,
    };
    (held.value.numbers.len() == 1).then_some((held.value, stride))
}

impl ExitTest {
    fn of(function: &Function, one: &Loop, ranks: &[usize]) -> Option<ExitTest> {
        let is_outside = |block: usize| one.blocks.binary_search(&block).is_err();
        let mut exits = one.blocks.iter().copied().filter(|&block| function.blocks[block].successors().any(is_outside));
        let block = exits.next().filter(|_| exits.next().is_none())?;
        let is_own = function.innermost_loop(block).is_some_and(|inner| function.loops()[inner].header == one.header);
        (is_own && function.members(one, ranks).contains(&(block, true))).then_some(())?;

        let branch = function.blocks[block].steps.end - 1;
        let Control::Branch(Condition::Scc(taken_if)) = function.instruction(branch)?.control() else { return None };
        let ends_if_true = taken_if == function.blocks[block].branch_target().is_some_and(is_outside);
        // A long run of instructions is cut into several blocks, so the comparison may stand in an earlier one.
        let has_one_way_in = |step: usize| {
            let block = function.block_of(step);
            function.blocks[block].steps.start != step || function.predecessors(block) == [block.wrapping_sub(1) as u32]
        };
        let mut before = (0..branch).rev().take_while(|&step| has_one_way_in(step + 1));
        let step = before.find(|&step| function.code[step].classes.intersects(class::WRITES_SCC | class::OPAQUE))?;
        let comparison = function.instruction(step).filter(|it| it.unit() == Unit::Salu)?;
        let Computation { operation: Operation::Compare(relation), element, sources, .. } =
            Computation::of(comparison)?
        else {
            return None;
        };
        let side = |role: Option<Role>| Side::of(comparison, role?, element.is_signed());
        element.format().is_none().then_some(ExitTest {
            block,
            step,
            sides: [side(sources[0])?, side(sources[1])?],
            ends_if: if ends_if_true { relation } else { relation.negated() },
            is_signed: element.is_signed(),
            is_wide: element.bits() > 32,
        })
    }

    fn rounds(&self, (left, left_stride): (Value, u32), (right, right_stride): (Value, u32)) -> Option<u32> {
        // A pointer that runs up to its own start plus a size is as good as a number, if only equality is asked.
        let asks_equality = self.ends_if.includes(Relation::LESS) == self.ends_if.includes(Relation::GREATER);
        let are_numbers = left.terms.is_empty() && right.terms.is_empty() && !self.is_wide;
        let share_base = left.terms == right.terms && super::example::is_fully_named(&left);
        (are_numbers || asks_equality && share_base).then_some(())?;
        let ends_after = |earlier: &u32| {
            let left = left.numbers[0].wrapping_add(left_stride.wrapping_mul(*earlier));
            let right = right.numbers[0].wrapping_add(right_stride.wrapping_mul(*earlier));
            let order = if self.is_signed { (left as i32).cmp(&(right as i32)) } else { left.cmp(&right) };
            self.ends_if.includes(match order {
                Ordering::Less => Relation::LESS,
                Ordering::Equal => Relation::EQUAL,
                Ordering::Greater => Relation::GREATER,
            })
        };
        let most = if left_stride == right_stride { 1 } else { MOST_ROUNDS };
        (0..most).find(ends_after).map(|earlier| earlier + 1)
    }
}

impl Side {
    fn of(comparison: &Instruction, role: Role, is_signed: bool) -> Option<Side> {
        if let Some(register) = comparison.register(role) {
            return register.known.then_some(Side::Register(register));
        }
        Some(Side::Constant(match (role, comparison.number(role)?) {
            (Role::Simm16, short) if is_signed => short as i16 as u32,
            (Role::Simm16, short) => short as u16 as u32,
            (_, bits) => bits as u32,
        }))
    }
}
