//! What a register holds at an instruction, and whether one instruction can follow another.

use amdgcn_assembler::{Cancellation, Cancelled, Program};
use amdgcn_isa::Register;
use amdgcn_isa::launch::LaunchValue;
use amdgcn_isa::operation::Primitive;
use rustc_hash::FxHashMap;

use super::action::{Cell, cells_of};
use super::all_paths::{self, Visit};
use super::code::{Detour, KernelSlice};
use super::slice::slice;
use super::value::{Facts, Source, Spread, ValueId, Values};
use super::workgroup::Workgroup;
use crate::launch::{KernelEntry, Launch};
use crate::{Graph, Position};

/// How many operations deep a [`Value`] is spelt out.
const DEEPEST: u32 = 4;

/// Asks about one 32-bit register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question {
    pub position: Position,
    /// The first of its range counts. A VGPR has its true number, up to 1023.
    pub register: Register,
    pub is_after: bool,
}

/// `numbers[work-item] + factor * unknown + ...`, modulo 2^32.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// One for all, or one for each lane of each wave.
    pub numbers: Vec<u32>,
    pub terms: Vec<(u32, Unknown)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unknown {
    /// A word of what a wave starts with.
    Launch(LaunchValue, u16),
    /// The word at this byte of the arguments.
    Argument(u32),
    /// A word of what an instruction loads, or computes in a way that is not followed.
    Result(Position, u16),
    Computed(Primitive, Vec<Value>),
    /// It is not spelt out, but all lanes of a wave share it.
    Uniform,
    /// It depends on the path, on a loop's round or on other lanes, or was never set, and lanes may differ.
    Other,
}

impl Value {
    pub fn as_constant(&self) -> Option<u32> {
        (self.terms.is_empty() && self.numbers.len() == 1).then(|| self.numbers[0])
    }
}

/// How a value differs from one time that its instruction runs to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Never,
    /// Each round of the innermost loop adds this.
    Stride(Value),
    /// Also if the run did not cover every path.
    Otherwise,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Held {
    /// The first time that the instruction runs. For a VGPR it holds in the lanes that are on.
    pub value: Value,
    /// For each lane of each wave, whether it may be on then.
    pub lanes: Vec<bool>,
    /// False if some of those may be off, as data decide.
    pub lanes_are_exact: bool,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answers {
    /// By question. `None` where no wave comes, or none had come when the budget ran out.
    pub held: Vec<Option<Held>>,
    /// False if the budget ran out, or some jump could not be followed.
    pub is_complete: bool,
}

/// What the visits so far have shown.
struct Readings {
    first: ValueId,
    latest: ValueId,
    stride: Option<ValueId>,
    is_regular: bool,
    lanes: ValueId,
    waves: u32,
}

impl Readings {
    fn add(&mut self, value: ValueId, round: Option<ValueId>, values: &mut Values) {
        // A round is run again when a guess about another register fails, and an outer loop starts this one afresh.
        if value != self.latest && value != self.first {
            let mut step = values.binary(Primitive::Subtract, value, self.latest);
            let stride = *self
                .stride
                .get_or_insert_with(|| round.map_or(step, |round| Facts::of_zero(round).resolve(step, values)));
            if let Some(round) = round.filter(|_| step != stride) {
                let advance = values.binary(Primitive::Multiply, round, stride);
                step = values.binary(Primitive::Subtract, step, advance);
            }
            let is_told = |term: &(_, u32)| {
                matches!(values.unknown(term.0).source, Source::Launch(..) | Source::Argument(_) | Source::Apply(..))
            };
            self.is_regular &= step == stride && values.sum(stride).terms.iter().all(is_told);
        } else if value != self.latest {
            // Two values that take turns have no stride.
            self.is_regular &= values.binary(Primitive::Subtract, self.latest, value) != self.stride.unwrap_or(value);
        }
        self.latest = value;
    }
}

impl Graph {
    /// Runs the kernel once for all the questions, and only as far as they need.
    pub fn values_at(
        &self,
        program: &Program,
        kernel: &KernelEntry,
        questions: &[Question],
        cancellation: &Cancellation,
    ) -> Result<Answers, Cancelled> {
        let mut asked: FxHashMap<Position, Vec<(usize, bool, Cell)>> = FxHashMap::default();
        for (index, question) in questions.iter().enumerate() {
            let cell = cells_of(question.register).map(|cells| (index, question.is_after, cells.start));
            asked.entry(question.position).or_default().extend(cell);
        }
        let asked_at =
            |position, is_after| asked.get(&position).into_iter().flatten().filter(move |asked| asked.1 == is_after);
        let mut code =
            KernelSlice::new((program, self), kernel.entry, None, |position, _| asked.contains_key(&position));
        let needs = slice(&mut code, |action, is_after, needs| {
            asked_at(action.position, is_after).for_each(|&(_, _, cell)| needs.add(cell..cell + 1));
        });
        let mut group = Workgroup::new(&kernel.launch, false, &code, cancellation);
        let mut readings = Vec::from_iter(questions.iter().map(|_| None::<Readings>));
        let is_complete = all_paths::run((&code, &needs), &mut group, |group, visit| {
            let Visit { action, is_after, state, facts, round, .. } = visit;
            for &(index, _, cell) in asked_at(action.position, is_after) {
                let lanes = group.active_lanes(state);
                let value = group.read_in(state, cell, lanes);
                let value = facts.resolve(value, &mut group.values);
                let first =
                    Readings { first: value, latest: value, stride: None, is_regular: true, lanes, waves: state.waves };
                readings[index].get_or_insert(first).add(value, round, &mut group.values);
            }
        })?;
        let values = &mut group.values;
        let mut held = |readings: Readings| {
            let possible = values.lanes_that_may_be_on(readings.lanes).0;
            let (tables, numbers) = (&values.tables, values.sum(possible).numbers);
            let is_on = |item| readings.waves >> (item / tables.wave_size) & 1 != 0 && tables.at(numbers, item) != 0;
            Held {
                value: spelt_out(readings.first, values, DEEPEST),
                lanes: (0..tables.items()).map(is_on).collect(),
                lanes_are_exact: possible == readings.lanes,
                change: match readings.stride {
                    _ if !is_complete || !readings.is_regular => Change::Otherwise,
                    Some(stride) => Change::Stride(spelt_out(stride, values, DEEPEST)),
                    None => Change::Never,
                },
            }
        };
        Ok(Answers { held: readings.into_iter().map(|readings| readings.map(&mut held)).collect(), is_complete })
    }

    /// False only if no wave that has run `from` can go on to run `to` without passing a stop on the way.
    pub fn can_reach(
        &self,
        program: &Program,
        (entry, launch): (Position, &Launch),
        (from, to): (Position, Position),
        stops: &dyn Fn(Position) -> bool,
        cancellation: &Cancellation,
    ) -> Result<bool, Cancelled> {
        let mut code =
            KernelSlice::new((program, self), entry, Some(Detour { from, stops }), |position, _| position == to);
        let needs = slice(&mut code, |_, _, _| {});
        let mut group = Workgroup::new(launch, false, &code, cancellation);
        let mut is_reached = false;
        let is_complete = all_paths::run((&code, &needs), &mut group, |_, visit| {
            is_reached |= visit.block.is_on_detour && visit.action.position == to;
        })?;
        Ok(is_reached || !is_complete)
    }
}

fn spelt_out(value: ValueId, values: &Values, depth: u32) -> Value {
    let (sum, tables) = (values.sum(value), &values.tables);
    let length = if tables.spread(sum.numbers) == Spread::Workgroup { 1 } else { tables.items() };
    let unknown = |id| match values.unknown(id).source {
        Source::Launch(LaunchValue::DispatchPointer, 2..) => Unknown::Uniform,
        Source::Launch(value, word) => Unknown::Launch(value, word),
        Source::Argument(offset) => Unknown::Argument(offset),
        Source::Result(position, word, _) => Unknown::Result(position, word),
        Source::Apply(primitive, operands) if depth > 0 => {
            let operands = operands[..primitive.arity()].iter().map(|&operand| spelt_out(operand, values, depth - 1));
            Unknown::Computed(primitive, operands.collect())
        }
        _ if values.unknown(id).spread < Spread::Lane => Unknown::Uniform,
        _ => Unknown::Other,
    };
    Value {
        numbers: tables.expanded(sum.numbers, length).into_owned(),
        terms: sum.terms.iter().map(|&(id, factor)| (factor, unknown(id))).collect(),
    }
}
