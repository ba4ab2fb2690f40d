//! An instruction's formula, with what a run needs to know of it before it evaluates any node.

use amdgcn_isa::{Instruction, RegisterFile, Role};
use amdgcn_semantics::{Expression, FloatOp, Format, Formula, IntOp, Location, Modes, NodeId, Op};
use smallvec::SmallVec;

use crate::Registers;
use crate::value::Values;

#[derive(Debug)]
pub(crate) struct Meaning {
    pub(crate) formula: Formula,
    /// The node that says whether a lane is on in `exec`.
    pub(crate) is_active: Option<NodeId>,
    /// The numbers of the registers that its results depend on. `exec` is left out where it only says which lanes are on.
    pub(crate) reads: SmallVec<[u16; 8]>,
    /// What lanes that are off in `exec` hold can affect the result.
    pub(crate) reads_inactive_lanes: bool,
}

/// `None` for a register that no instruction computes with, such as `mode`.
pub(crate) fn number_of(location: Location) -> Option<u16> {
    Registers::of(location.register()).map(|registers| registers.first)
}

impl Meaning {
    /// `banks` is the operand of the latest `s_set_vgpr_msb`. Returns `None` for an instruction that runs do not follow.
    pub(crate) fn of(instruction: &Instruction, banks: u8) -> Option<Meaning> {
        // Whether the hardware applies an output factor depends on modes that a run does not follow.
        if instruction.matrix_product().is_some() || instruction.number(Role::Omod).is_some_and(|factor| factor != 0) {
            return None;
        }
        let formula = Formula::of(instruction, Modes::COMPILED.with_banks(banks))?;
        let ops = formula
            .nodes
            .iter()
            .filter_map(|node| if let Expression::Apply(op, _) = node.expression { Some(op) } else { None });
        if !ops.into_iter().all(is_followed) || formula.tensor_copy.is_some() {
            return None;
        }
        let is_exec = |id: NodeId| match formula[id].expression {
            Expression::Apply(Op::Join, [low, ..]) => {
                formula[low].expression == Expression::Read(Location::new(RegisterFile::Exec, 0))
            }
            _ => false,
        };
        let is_active =
            formula.ids().find(|&id| matches!(formula[id].expression, Expression::MaskBit(mask) if is_exec(mask)));
        let mut meaning = Meaning { formula, is_active, reads: SmallVec::new(), reads_inactive_lanes: false };
        meaning.reads = meaning.registers_read();
        meaning.reads_inactive_lanes = meaning.looks_at_inactive_lanes();
        Some(meaning)
    }

    fn registers_read(&self) -> SmallVec<[u16; 8]> {
        let (formula, mut reads) = (&self.formula, SmallVec::new());
        let mut is_used: SmallVec<[bool; 64]> = SmallVec::from_elem(false, formula.nodes.len());
        for write in &formula.writes {
            [write.value].into_iter().chain(write.lanes).for_each(|id| is_used[id.index()] = true);
            // A write to only some of the active lanes keeps the old value in the others.
            if write.lanes.is_some() && write.lanes != self.is_active {
                reads.extend(number_of(write.location));
            }
        }
        for id in formula.ids().rev() {
            match formula[id].expression {
                _ if !is_used[id.index()] || Some(id) == self.is_active => {}
                Expression::Read(location) => reads.extend(number_of(location)),
                Expression::Apply(_, operands) => operands.iter().for_each(|id| is_used[id.index()] = true),
                Expression::Gather(first, second) | Expression::Scatter(first, second) => {
                    (is_used[first.index()], is_used[second.index()]) = (true, true);
                }
                Expression::Ballot(only) | Expression::MaskBit(only) => is_used[only.index()] = true,
                _ => {}
            }
        }
        reads
    }

    fn looks_at_inactive_lanes(&self) -> bool {
        let formula = &self.formula;
        let gathers = formula.nodes.iter().filter_map(|node| match node.expression {
            Expression::Gather(value, from) => Some((formula[value].expression, formula[from].expression)),
            _ => None,
        });
        // A gather is harmless if it reads the first active lane, or if the formula asks whether its source is active.
        let is_harmless = |(value, from): (Expression, Expression)| {
            matches!(from, Expression::Apply(Op::Int(IntOp::TrailingZeros, _), _))
                || matches!(value, Expression::Apply(Op::WordOfBool, [truth, ..]) if Some(truth) == self.is_active)
        };
        let ignores_exec = self.is_active.is_none() && formula.writes.iter().any(|write| write.lanes.is_some());
        ignores_exec || gathers.clone().next().is_some() && !gathers.into_iter().any(is_harmless)
    }
}

/// Of floats, runs follow only the exact 32-bit steps and the reciprocal, of which compilers make an integer division.
/// No address or count depends on the others, and the hardware may not round them as their formulas do.
fn is_followed(op: Op) -> bool {
    use FloatOp::*;
    match op {
        Op::Float(op, arithmetic) => {
            let is_plain = matches!(op, Add | Subtract | Multiply | FusedMultiplyAdd | Min(_) | Max(_) | Scale);
            arithmetic.format == Format::F32
                && (is_plain || matches!(op, Floor | Ceiling | Truncate | RoundToEven | Reciprocal))
        }
        Op::FloatCompare(_, arithmetic) | Op::FloatOfInt(_, arithmetic) => arithmetic.format == Format::F32,
        Op::IntOfFloat(_, format) => format == Format::F32,
        Op::Convert(..) | Op::ScaledConvert(..) => false,
        _ => Values::can_operate(op),
    }
}
