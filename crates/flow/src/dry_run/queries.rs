//! What a register holds at an instruction.

use amdgcn_assembler::{Cancellation, Cancelled, Program};
use amdgcn_isa::Register;
use rustc_hash::FxHashMap;

use super::inlining::KernelFunctions;
use super::routines::LocalRoutines;
use crate::interpreter::action::{Action, Cell, Detail, cells_of};
use crate::interpreter::all_paths::{self, Observer, Round, Visit};
use crate::interpreter::slice::{Goals, Needs, Slice};
use crate::interpreter::workgroup::Workgroup;
use crate::launch::KernelEntry;
use crate::value::{Facts, Primitive, Source, Value, ValueId, Values};
use crate::{EXEC, Function, Graph, Position};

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

/// How a value differs from one time that its instruction runs to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Never,
    /// Each round of the innermost loop adds this.
    Stride(Value),
    /// The value changes in another way, or the run did not cover every path.
    Otherwise,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Held {
    /// The first time that the instruction runs. For a VGPR it holds in the lanes that are on.
    pub value: Value,
    /// The bits that are known and the same in all work-items then, and the values of those bits.
    pub sure_bits: (u32, u32),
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
    lanes: ValueId,
    waves: u32,
    may_vary: bool,
    /// The first reading since the innermost loop was last entered.
    start: Option<(Round, ValueId)>,
    stride: Option<ValueId>,
    /// Every round of the innermost loop has added the stride.
    is_regular: bool,
}

impl Readings {
    fn new(first: ValueId, lanes: ValueId, waves: u32, is_in_summary: bool, values: &Values) -> Readings {
        // An unknown in the summary of a loop may stand for another value in each round.
        let may_vary = is_in_summary && !values.sources(first).all(is_input);
        Readings { first, lanes, waves, may_vary, start: None, stride: None, is_regular: true }
    }

    fn add(&mut self, value: ValueId, round: Option<Round>, values: &mut Values) {
        self.may_vary |= value != self.first;
        let Some(round) = round else { return self.is_regular = false };
        let Some((first_round, start)) = self.start.filter(|(earlier, _)| earlier.entry == round.entry) else {
            self.is_regular &= round.later.is_none();
            return self.start = Some((round, value));
        };
        let growth = values.binary(Primitive::Subtract, value, start);
        let in_one_round = || round.later.map_or(growth, |later| Facts::of_zero(later).resolve(growth, values));
        let stride = *self.stride.get_or_insert_with(in_one_round);
        let exact = values.with_constant(Primitive::Multiply, stride, round.exact - first_round.exact);
        let later = values.binary(Primitive::Multiply, round.later.unwrap_or(ValueId::ZERO), stride);
        self.is_regular &= growth == values.binary(Primitive::Add, exact, later);
    }

    fn change(&self, values: &Values) -> Change {
        let has_name = |source: &Source| is_input(source) || matches!(source, Source::Apply(..));
        match self.stride.filter(|&stride| self.is_regular && stride != ValueId::ZERO) {
            _ if !self.may_vary => Change::Never,
            Some(stride) if values.sources(stride).all(has_name) => Change::Stride(values.spelt_out(stride, DEEPEST)),
            _ => Change::Otherwise,
        }
    }
}

fn is_input(source: &Source) -> bool {
    matches!(source, Source::Launch(..) | Source::Argument(_))
}

/// The questions at each position: their indices, whether they ask about the moment after it, and their cells.
struct Asked {
    questions: FxHashMap<Position, Vec<(usize, bool, Cell)>>,
    routines: LocalRoutines,
}

impl Asked {
    fn at(&self, position: Position, is_after: bool) -> impl Iterator<Item = (usize, Cell)> {
        let here = self.questions.get(&position).into_iter().flatten();
        here.filter(move |question| question.1 == is_after).map(|&(index, _, cell)| (index, cell))
    }
}

impl Goals for Asked {
    fn watches(&self, function: &Function, step: usize) -> bool {
        self.questions.contains_key(&function.position(step))
    }

    fn add_needs(&self, action: &Action, is_after: bool, needs: &mut Needs) {
        for (_, cell) in self.at(action.position, is_after) {
            needs.add(cell..cell + 1);
            needs.add(EXEC);
        }
    }

    fn prepare(&self, action: &mut Action) {
        self.routines.explain(action);
    }
}

struct Reader<'a> {
    asked: &'a Asked,
    /// By question.
    readings: Vec<Option<Readings>>,
    scope: Scope,
    /// How many questions have no reading yet.
    unanswered: usize,
}

/// How many of the times that an instruction runs are read.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    FirstTime,
    EveryTime,
}

impl Observer for Reader<'_> {
    const WANTS_SECOND_ROUND: bool = true;

    fn visit(&mut self, group: &mut Workgroup, visit: Visit) {
        let Visit { action, is_after, state, facts, round, is_in_summary } = visit;
        for (index, cell) in self.asked.at(action.position, is_after) {
            if self.readings[index].is_none() {
                self.unanswered -= 1;
            } else if self.scope == Scope::FirstTime {
                continue;
            }
            let lanes = group.active_lanes(state);
            let value = group.read_in(state, cell, lanes);
            let value = facts.resolve(value, &mut group.values);
            let first = || Readings::new(value, lanes, state.waves, is_in_summary, &group.values);
            self.readings[index].get_or_insert_with(first).add(value, round, &mut group.values);
        }
    }

    fn is_satisfied(&self) -> bool {
        self.scope == Scope::FirstTime && self.unanswered == 0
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
        self.answers(program, kernel, questions, Scope::EveryTime, cancellation)
    }

    /// As [`Graph::values_at`], without saying how the values change. The run ends once it has come to each question,
    /// which spares it the later rounds of loops.
    pub fn first_values_at(
        &self,
        program: &Program,
        kernel: &KernelEntry,
        questions: &[Question],
        cancellation: &Cancellation,
    ) -> Result<Vec<Option<Held>>, Cancelled> {
        Ok(self.answers(program, kernel, questions, Scope::FirstTime, cancellation)?.held)
    }

    fn answers(
        &self,
        program: &Program,
        kernel: &KernelEntry,
        questions: &[Question],
        scope: Scope,
        cancellation: &Cancellation,
    ) -> Result<Answers, Cancelled> {
        let mut asked: FxHashMap<Position, Vec<(usize, bool, Cell)>> = FxHashMap::default();
        for (index, question) in questions.iter().enumerate() {
            let cell = cells_of(question.register).map(|cells| (index, question.is_after, cells.start));
            asked.entry(question.position).or_default().extend(cell);
        }
        let functions = KernelFunctions::new(program, self, kernel.entry);
        let (region, routines) = functions.region(|function, step| asked.contains_key(&function.position(step)));
        let asked = Asked { questions: asked, routines };
        let slice = Slice::new(&region, Detail::Full, &asked);
        let mut group = Workgroup::new(&kernel.launch, Detail::Full, region.length(), cancellation);
        let readings = questions.iter().map(|_| None).collect();
        let mut reader = Reader { asked: &asked, readings, scope, unanswered: questions.len() };
        let is_complete = all_paths::run(&slice, &mut group, &mut reader)?;
        let values = &mut group.values;
        let mut held = |readings: Readings| {
            let possible = values.lanes_that_may_be_on(readings.lanes).0;
            let sure_bits = values.sure_bits(readings.first);
            let (tables, numbers) = (&values.tables, values.sum(possible).numbers);
            let mut lanes = Vec::from_iter(tables.expanded(numbers, tables.items()).iter().map(|&flag| flag != 0));
            let waves = lanes.chunks_mut(tables.wave_size).enumerate();
            waves.filter(|(wave, _)| readings.waves >> wave & 1 == 0).for_each(|(_, absent)| absent.fill(false));
            Held {
                value: values.spelt_out(readings.first, DEEPEST),
                sure_bits,
                lanes,
                lanes_are_exact: possible == readings.lanes,
                change: if is_complete && scope == Scope::EveryTime {
                    readings.change(values)
                } else {
                    Change::Otherwise
                },
            }
        };
        Ok(Answers { held: reader.readings.into_iter().map(|readings| readings.map(&mut held)).collect(), is_complete })
    }
}
