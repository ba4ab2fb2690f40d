//! Searches for values of a kernel's arguments with which a wave makes all the choices of a path.

use std::collections::BTreeMap;

use amdgcn_isa::launch::LaunchValue;

use crate::interpreter::trail::Choice;
use crate::interpreter::workgroup::Workgroup;
use crate::launch::{ArgumentKind, Launch};
use crate::value::{Primitive, Source, Substitution, ValueId, Values};

/// One search gives up after this many operations on values.
const EFFORT: usize = 20_000;
/// Stands for the address of a buffer: it is aligned, and neither of its halves is 0.
const SOME_ADDRESS: u64 = 1 << 32 | 1 << 20;

/// An argument that can be set on its own: one that the metadata declares, or else a word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Variable {
    offset: u32,
    is_pointer: bool,
}

impl Variable {
    /// The variable that holds the word at an offset. There is none if `--arg` cannot set that word.
    fn at(offset: u32, launch: &Launch) -> Option<Variable> {
        match launch.argument_at(offset) {
            Some(argument) if !matches!(argument.kind, ArgumentKind::Pointer | ArgumentKind::Value) => None,
            Some(argument) if argument.size < 4 => None,
            Some(argument) if argument.size <= 8 => {
                Some(Variable { offset: argument.offset, is_pointer: argument.kind == ArgumentKind::Pointer })
            }
            _ => Some(Variable { offset, is_pointer: false }),
        }
    }

    fn name(self, launch: &Launch) -> String {
        let whole = launch.argument_at(self.offset).filter(|argument| argument.size <= 8);
        whole.map_or_else(|| self.offset.to_string(), |argument| argument.name.clone())
    }
}

type Assignment = BTreeMap<Variable, u64>;

/// Returns `None` if no values were found, as when memory decides a branch. A pointer is listed only if it must be null.
pub(super) fn leading_along(choices: &[Choice], group: &mut Workgroup) -> Option<Vec<(String, u64)>> {
    let (launch, waves) = (group.launch.clone(), group.all_waves());
    let values = &mut group.values;
    // The searches for all of a run's paths together may take as long again as the run.
    (values.work < 2 * group.budget.steps).then_some(())?;
    let limit = values.work + EFFORT;
    let mut assignment = Assignment::new();
    for variable in variables_in(choices.iter().filter_map(|choice| choice.condition), values, &launch) {
        assignment.insert(variable, if variable.is_pointer { SOME_ADDRESS } else { 1 });
    }
    let progress =
        |assignment: &Assignment, values: &mut Values| choices_made(choices, waves, assignment, values, &launch);
    let mut made = progress(&assignment, values);
    // Each round changes one argument so that the first choice that fails is made too.
    while let Some(failing) = choices.get(made) {
        let condition = failing.condition?;
        let (variables, numbers) = (variables_in([condition], values, &launch), numbers_near(condition, values));
        let mut changes = numbers.iter().flat_map(|&number| variables.iter().map(move |&variable| (variable, number)));
        (assignment, made) = changes.find_map(|(variable, number)| {
            if values.work > limit || variable.is_pointer && number != 0 {
                return None;
            }
            let mut changed = assignment.clone();
            changed.insert(variable, number.into());
            let further = progress(&changed, values);
            (further > made).then_some((changed, further))
        })?;
    }
    assignment.retain(|variable, value| !variable.is_pointer || *value == 0);
    Some(assignment.into_iter().map(|(variable, value)| (variable.name(&launch), value)).collect())
}

/// How many of the choices, from the first on, some one wave of the first workgroup makes with these arguments.
fn choices_made(
    choices: &[Choice],
    mut waves: u32,
    assignment: &Assignment,
    values: &mut Values,
    launch: &Launch,
) -> usize {
    let mut substitution = Substitution::new(|source: &Source| match *source {
        Source::Launch(LaunchValue::WorkgroupId(_), _) => Some(0),
        Source::Argument(offset) => {
            let variable = Variable::at(offset, launch)?;
            Some((assignment.get(&variable)? >> (8 * (offset - variable.offset))) as u32)
        }
        _ => None,
    });
    let is_made = |choice: &&Choice| {
        waves &= choice.only_waves.unwrap_or(u32::MAX);
        if let Some(condition) = choice.condition {
            let taken = substitution.of(condition, values);
            let taking = values.numbers(taken).map(|numbers| values.tables.waves_with(numbers));
            waves &= taking.map_or(0, |taking| if choice.is_taken { taking } else { !taking });
        }
        waves != 0
    };
    choices.iter().take_while(is_made).count()
}

fn variables_in(conditions: impl IntoIterator<Item = ValueId>, values: &Values, launch: &Launch) -> Vec<Variable> {
    let mut variables = Vec::new();
    for source in values.ingredients(conditions).into_iter().flat_map(|value| values.sources(value)) {
        if let &Source::Argument(offset) = source {
            variables.extend(Variable::at(offset, launch).filter(|variable| !variables.contains(variable)));
        }
    }
    variables
}

/// The numbers at which a condition is likely to change: those around its constants, and the multiples of a divisor.
fn numbers_near(condition: ValueId, values: &Values) -> Vec<u32> {
    let mut numbers = vec![0, 1, 2, 3];
    for value in values.ingredients([condition]) {
        if let Some(constant) = values.sum(value).numbers.as_constant() {
            let size = (constant as i32).unsigned_abs();
            numbers.extend([size.saturating_sub(1), size, size + 1]);
        }
        for source in values.sources(value) {
            if let Source::Apply(Primitive::ShiftRight | Primitive::ShiftRightSigned, [_, amount, _]) = source
                && let Some(amount @ ..30) = values.as_constant(*amount)
            {
                numbers.extend([1 << amount, (1 << amount) + 1, 2 << amount, 3 << amount]);
            }
        }
    }
    // A size of 0 launches nothing, so it is tried last.
    numbers.sort_unstable_by_key(|number| number.wrapping_sub(1));
    numbers.dedup();
    numbers
}
