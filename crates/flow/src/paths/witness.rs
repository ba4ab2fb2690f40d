//! Turns the choices of a path into what a finding shows: its branches, their conditions, and arguments that lead there.

use super::arguments;
use crate::interpreter::trail::Choice;
use crate::interpreter::workgroup::Workgroup;
use crate::value::{Primitive, Source, Substitution, Value, ValueId};

/// How many operations deep a condition is spelt out. A test of a lane mask takes four before it comes to its compare.
const DEEPEST: u32 = 7;

/// One way in which a wave gets to a fault.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    /// The branches and jumps from where the mark starts to the fault.
    pub branches: Vec<Branch>,
    /// The step of an atomic on whose returned value the path depends. What other workgroups do may rule the path out.
    pub atomic: Option<usize>,
    /// Arguments, by the names that `--arg` takes, with which a wave of the first workgroup goes this way.
    pub arguments: Vec<(String, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub step: usize,
    pub is_taken: bool,
    pub reason: Reason,
}

/// Why a wave goes the way that it does at a branch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Every wave that has come this far does.
    Always,
    /// A bit for each wave of a workgroup that does.
    Waves(u32),
    /// A wave goes this way when this value, which is 0 or 1, is 1.
    When(Value),
}

impl Witness {
    /// `choices` lead from the function's entry to the fault, and `shown` are those of them that the user is to see.
    pub(crate) fn new(choices: &[Choice], shown: &[Choice], group: &mut Workgroup) -> Witness {
        let arguments = arguments::leading_along(choices, group);
        let values = &mut group.values;
        let mut on_this_path = Substitution::new(|_: &Source| None);
        let mut branches = Vec::new();
        for choice in shown {
            let reason = match (choice.condition, choice.only_waves) {
                (Some(taken), _) => {
                    // A value from where paths have met can be traced further once this path is known to be possible.
                    let taken = if arguments.is_some() { on_this_path.of(taken, values) } else { taken };
                    let flip = if choice.is_taken { ValueId::ZERO } else { ValueId::ONE };
                    let holds = values.binary(Primitive::Xor, taken, flip);
                    if holds == ValueId::ONE { Reason::Always } else { Reason::When(values.spelt_out(holds, DEEPEST)) }
                }
                (None, Some(waves)) => Reason::Waves(waves),
                (None, None) => Reason::Always,
            };
            branches.push(Branch { step: choice.branch.step, is_taken: choice.is_taken, reason });
        }
        Witness { branches, atomic: None, arguments: arguments.unwrap_or_default() }
    }
}
