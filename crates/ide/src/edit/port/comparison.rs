//! Whether an instruction of the old target and its counterpart on the new one do the same, by their formulas.
//!
//! Two formulas count as equal only if they are built of the same operations, so "equal" is sure. The reverse is not:
//! two that differ may still give the same results for the values that a program has.

use amdgcn_isa::{Feature, Half, Instruction, Property, Target};
use amdgcn_semantics::memory::{Access, Space};
use amdgcn_semantics::{
    Control, Expression, FloatOp, Format, Formula, Int, IntOp, Location, Modes, NanRule, NodeId, Op, Product, Write,
};
use rustc_hash::FxHashSet;

use super::quiet::{FloatRead, is_quiet_if};

/// The bits of `MODE` that set the rounding and the denormals have the same place on every target.
const STABLE_MODE_BITS: u8 = 8;

/// Why two instructions may give other results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Difference {
    NoFormula,
    /// The old instruction clears this half of its 16-bit result's register, and the new one keeps it. Nothing else
    /// differs, and every active lane is written.
    HalfIsNoLongerCleared(Half),
    /// The two instructions treat that half differently in some other way.
    OtherHalf,
    Formats(Format, Format),
    SignallingNans,
    Denormals,
    Lanes,
    Address,
    HardwareRegister,
    Summation,
    MatrixLayout,
    Result,
}

/// Something that has to hold of the surrounding code for two instructions to do the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Proviso {
    /// This source of a minimum or a maximum is no signalling NaN.
    Quiet(FloatRead),
    /// `m0`, which limits LDS addresses on only one of the targets, lets all of them through.
    WholeLds,
    /// The launch gives this last word of a buffer resource, and so gives it in each target's own layout.
    ResourceFromLaunch(Location),
}

pub(super) type Verdict = Result<Vec<Proviso>, Difference>;

/// `modes` are those of the old and of the new code.
pub(super) fn compare(old: &Instruction, new: &Instruction, modes: [Modes; 2]) -> Verdict {
    let (from, to) = (old.target(), new.target());
    let is_same_design = design(from) == design(to);
    let (Some(old_formula), Some(new_formula)) = (Formula::of(old, modes[0]), Formula::of(new, modes[1])) else {
        let is_same_text = old.text() == new.text();
        return if is_same_design && is_same_text { Ok(Vec::new()) } else { Err(Difference::NoFormula) };
    };
    if let Some(field) = old.hardware_register() {
        let is_stable = field.is_named(&["HW_REG_MODE"], from) && field.offset + field.size <= STABLE_MODE_BITS;
        if !is_same_design && !is_stable {
            return Err(Difference::HardwareRegister);
        }
    }
    let mut pair = Pair {
        old: &old_formula,
        new: &new_formula,
        changes_wave_size: from.wave_size() != to.wave_size(),
        reads_resources_alike: resource_era(from) == resource_era(to),
        equal: FxHashSet::default(),
        provisos: Vec::new(),
    };
    match pair.compare() {
        Ok(()) => Ok(pair.provisos),
        // Another size of wave is listed once for the whole file, and takes in what scalar code does with lane masks.
        Err(Difference::Result) if pair.changes_wave_size && old.is(Property::Salu) => Ok(Vec::new()),
        Err(difference) => Err(difference),
    }
}

/// Processors of one design share what has no formula, such as their image instructions and hardware registers.
pub(super) fn design(target: &Target) -> (u8, bool) {
    (target.generation(), target.has(Feature::Gfx1250Insts))
}

/// Targets of one era find the same addresses and limits in a buffer resource.
fn resource_era(target: &Target) -> (u8, bool) {
    match design(target) {
        (6, _) => (7, false),
        (12, false) => (11, false),
        other => other,
    }
}

/// Where 16 bits of a word come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bits {
    Constant(u16),
    Of(NodeId, Half),
}

/// What one half of a node's value holds. This looks through the masks and shifts that put a 16-bit result in its place.
pub(super) fn half_of(formula: &Formula, id: NodeId, half: Half) -> Bits {
    let (op, first, second) = match formula[id].expression {
        Expression::Constant(bits) => return Bits::Constant((bits >> if half == Half::High { 16 } else { 0 }) as u16),
        Expression::Apply(Op::Int(op, Int::U32), [first, second, _]) => (op, first, second),
        _ => return Bits::Of(id, half),
    };
    let is_by_16 = formula[second].expression == Expression::Constant(16);
    match (op, half) {
        (IntOp::ShiftLeft, Half::Low) | (IntOp::ShiftRight, Half::High) if is_by_16 => Bits::Constant(0),
        (IntOp::ShiftLeft, Half::High) if is_by_16 => half_of(formula, first, Half::Low),
        (IntOp::ShiftRight, Half::Low) if is_by_16 => half_of(formula, first, Half::High),
        (IntOp::And | IntOp::Or, _) => match (op, half_of(formula, first, half), half_of(formula, second, half)) {
            (IntOp::And, _, Bits::Constant(0)) | (IntOp::And, Bits::Constant(0), _) => Bits::Constant(0),
            (IntOp::And, kept, Bits::Constant(u16::MAX)) => kept,
            (IntOp::Or, kept, Bits::Constant(0)) | (IntOp::Or, Bits::Constant(0), kept) => kept,
            _ => Bits::Of(id, half),
        },
        _ => Bits::Of(id, half),
    }
}

/// Two formulas while they are compared.
struct Pair<'a> {
    old: &'a Formula,
    new: &'a Formula,
    changes_wave_size: bool,
    reads_resources_alike: bool,
    /// The nodes that have been found equal.
    equal: FxHashSet<(NodeId, NodeId)>,
    provisos: Vec<Proviso>,
}

type Outcome = Result<(), Difference>;

fn require(holds: bool, otherwise: Difference) -> Outcome {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Pair<'_> {
    fn compare(&mut self) -> Outcome {
        let (old, new) = (self.old, self.new);
        match (&old.product, &new.product) {
            (Some(old), Some(new)) => return compare_products(old, new),
            (old, new) => require(old == new, Difference::Result)?,
        }
        require(old.accesses.len() == new.accesses.len(), Difference::Address)?;
        for (old, new) in old.accesses.iter().zip(&new.accesses) {
            self.accesses(old, new)?;
        }
        self.controls()?;
        let (old_writes, new_writes) = (self.writes_of(old), self.writes_of(new));
        require(old_writes.len() == new_writes.len(), Difference::Result)?;
        for (old, new) in old_writes.iter().zip(&new_writes) {
            require(old.location == new.location, Difference::Result)?;
            self.options(old.index, new.index)?;
            self.options(old.lanes, new.lanes)?;
            if let Err(difference) = self.nodes(old.value, new.value) {
                self.halves(old, new, difference)?;
            }
        }
        Ok(())
    }

    /// In the order of their registers. Where the size of the wave changes, a mask's second word is left out.
    fn writes_of(&self, formula: &Formula) -> Vec<Write> {
        let is_upper_lanes = |write: &Write| match formula[write.value].expression {
            Expression::Apply(Op::High, [mask, ..]) => matches!(formula[mask].expression, Expression::Ballot(_)),
            _ => false,
        };
        let mut writes = formula.writes.clone();
        writes.retain(|write| !self.changes_wave_size || !is_upper_lanes(write));
        writes.sort_by_key(|write| (write.location.file as u8, write.location.number));
        writes
    }

    /// Compares two written words half by half, after `difference` has been found in the whole.
    fn halves(&mut self, old: &Write, new: &Write, difference: Difference) -> Outcome {
        let mut unequal = Vec::new();
        for half in [Half::Low, Half::High] {
            let bits = (half_of(self.old, old.value, half), half_of(self.new, new.value, half));
            let outcome = match bits {
                (Bits::Of(old, from), Bits::Of(new, other)) if from == other => self.nodes(old, new),
                (Bits::Constant(old), Bits::Constant(new)) if old == new => Ok(()),
                _ => Err(difference),
            };
            unequal.extend(outcome.err().map(|difference| (half, bits, difference)));
        }
        let is_kept = |formula: &Formula, bits: Bits, half: Half| match bits {
            Bits::Of(id, from) => from == half && formula[id].expression == Expression::Read(old.location),
            Bits::Constant(_) => false,
        };
        let writes_active_lanes = new.lanes.is_some_and(|id| matches!(self.new[id].expression, Expression::MaskBit(_)));
        match unequal[..] {
            [] => Ok(()),
            [(half, (Bits::Constant(0), bits), _)] if is_kept(self.new, bits, half) => {
                let is_plain = writes_active_lanes && self.new.accesses.is_empty() && self.new.writes.len() == 1;
                Err(if is_plain { Difference::HalfIsNoLongerCleared(half) } else { Difference::OtherHalf })
            }
            [(half, (bits, Bits::Constant(0)), _)] if is_kept(self.old, bits, half) => Err(Difference::OtherHalf),
            [(.., first), ..] => Err(first),
        }
    }

    fn controls(&mut self) -> Outcome {
        match (self.old.control, self.new.control) {
            (Some(Control::Jump(old)), Some(Control::Jump(new))) => self.nodes(old, new),
            // The distances are the same in the text, and are kept on their targets along with all other addresses.
            (Some(Control::Branch { condition: old, .. }), Some(Control::Branch { condition: new, .. })) => {
                self.nodes(old, new)
            }
            (old, new) => require(old == new, Difference::Result),
        }
    }

    /// The scopes are not compared, since a cache policy is carried over by LLVM's memory model.
    fn accesses(&mut self, old: &Access, new: &Access) -> Outcome {
        let shape =
            |access: &Access| (access.action, access.bytes, access.data.len(), access.components, access.transpose);
        require(shape(old) == shape(new), Difference::Result)?;
        self.options(old.lanes, new.lanes)?;
        for (&old, &new) in old.data.iter().zip(&new.data) {
            self.nodes(old, new)?;
        }
        let (old, new) = (old.address, new.address);
        require(old.constant == new.constant, Difference::Address)?;
        let parts = self.spaces(old.space, new.space).and(self.nodes(old.base, new.base));
        parts.and(self.nodes(old.offset, new.offset)).map_err(|_| Difference::Address)
    }

    fn spaces(&mut self, old: Space, new: Space) -> Outcome {
        match (old, new) {
            (Space::Lds { limit: old }, Space::Lds { limit: new }) if old.is_some() != new.is_some() => {
                self.provisos.push(Proviso::WholeLds);
                Ok(())
            }
            (Space::Lds { limit: old }, Space::Lds { limit: new }) => self.options(old, new),
            (
                Space::Buffer { resource, index, address },
                Space::Buffer { resource: new_resource, index: new_index, address: new_address },
            ) => {
                for (old, new) in resource.into_iter().zip(new_resource) {
                    self.nodes(old, new)?;
                }
                match self.old[resource[3]].expression {
                    _ if self.reads_resources_alike => {}
                    Expression::Read(word) => self.provisos.push(Proviso::ResourceFromLaunch(word)),
                    _ => return Err(Difference::Address),
                }
                self.options(index, new_index).and(self.options(address, new_address))
            }
            _ => require(old == new, Difference::Address),
        }
    }

    fn options(&mut self, old: Option<NodeId>, new: Option<NodeId>) -> Outcome {
        match (old, new) {
            (Some(old), Some(new)) => self.nodes(old, new),
            _ => require(old == new, Difference::Result),
        }
    }

    fn nodes(&mut self, old: NodeId, new: NodeId) -> Outcome {
        use Expression::*;
        if self.equal.contains(&(old, new)) {
            return Ok(());
        }
        require(self.old[old].value_type == self.new[new].value_type, Difference::Result)?;
        match (self.old[old].expression, self.new[new].expression) {
            (Apply(op, operands), Apply(new_op, new_operands)) => {
                self.ops(op, new_op, operands)?;
                for (old, new) in operands.into_iter().zip(new_operands).take(op.arity()) {
                    self.nodes(old, new)?;
                }
            }
            (Gather(value, lane), Gather(new_value, new_lane))
            | (Scatter(value, lane), Scatter(new_value, new_lane)) => {
                self.nodes(lane, new_lane).map_err(|_| Difference::Lanes)?;
                self.nodes(value, new_value)?;
            }
            (MaskBit(old), MaskBit(new)) if self.changes_wave_size => {
                self.nodes(low_word(self.old, old), low_word(self.new, new))?
            }
            (Ballot(old), Ballot(new)) | (MaskBit(old), MaskBit(new)) => self.nodes(old, new)?,
            (Loaded(old, word), Loaded(new, new_word)) if word == new_word => self.nodes(old, new)?,
            (ReadIndexed(first, old), ReadIndexed(new_first, new)) if first == new_first => self.nodes(old, new)?,
            // What is left has no operands, or is of two kinds.
            (old, new) => require(old == new, Difference::Result)?,
        }
        self.equal.insert((old, new));
        Ok(())
    }

    /// `operands` are the old operation's.
    fn ops(&mut self, old: Op, new: Op, [first, second, _]: [NodeId; 3]) -> Outcome {
        use {FloatOp::*, NanRule::*};
        match (old, new) {
            _ if old == new => Ok(()),
            (Op::Float(old, arithmetic), Op::Float(new, other)) if arithmetic == other => {
                let ((Min(old), Min(new)) | (Max(old), Max(new))) = (old, new) else { return Err(Difference::Result) };
                require(old != Nan && new != Nan, Difference::Result)?;
                // Of a NaN and itself, both rules make the same quiet NaN.
                let mut reads = Vec::new();
                let is_quiet = first == second
                    || [first, second].into_iter().all(|id| is_quiet_if(self.old, id, arithmetic.format, &mut reads));
                self.provisos.extend(reads.into_iter().map(Proviso::Quiet));
                require(is_quiet, Difference::SignallingNans)
            }
            (Op::Float(old, arithmetic), Op::Float(new, other)) if old == new && arithmetic.format == other.format => {
                Err(Difference::Denormals)
            }
            (Op::Convert(old, _), Op::Convert(new, _)) if old != new => Err(Difference::Formats(old, new)),
            (Op::Convert(_, old), Op::Convert(_, new)) | (Op::ScaledConvert(_, old), Op::ScaledConvert(_, new))
                if old.format != new.format =>
            {
                Err(Difference::Formats(old.format, new.format))
            }
            _ => Err(Difference::Result),
        }
    }
}

fn low_word(formula: &Formula, mask: NodeId) -> NodeId {
    if let Expression::Apply(Op::Join, [low, ..]) = formula[mask].expression { low } else { mask }
}

fn compare_products(old: &Product, new: &Product) -> Outcome {
    for (old, new) in old.factors.iter().zip(&new.factors) {
        if let Some((old, new)) = old.element.format().zip(new.element.format()) {
            require(old == new, Difference::Formats(old, new))?;
        }
    }
    require(*old == Product { summation: old.summation, ..new.clone() }, Difference::MatrixLayout)?;
    require(old.summation == new.summation, Difference::Summation)
}
