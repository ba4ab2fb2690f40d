//! Prints the effects of a formula as assignments.

use amdgcn_isa::RegisterFile;
use amdgcn_semantics::memory::{Access, Action};
use amdgcn_semantics::{Control, Element, Expression, Formula, IntOp, Location, Logic, NodeId, Op, Write};

use super::names::Names;
use super::operations::atomic_text;
use super::term::Term;
use super::values::{LONGEST_FORMULA, Printer, Reading};

/// The assignments stand one after the other, unless a later one needs what an earlier one overwrites. They then stand
/// as one, as in `a, b = b, a`.
pub(super) fn text(formula: &Formula, names: Names) -> Option<String> {
    let mut in_order = Statements::new(formula, names, true);
    in_order.add_all()?;
    let mut text = if in_order.printer.names_old_value.get() {
        let mut at_once = Statements::new(formula, names, false);
        at_once.add_all()?;
        let (places, values): (Vec<String>, Vec<String>) = at_once.assignments.into_iter().unzip();
        format!("{} = {}", places.join(", "), values.join(", "))
    } else {
        Vec::from_iter(in_order.assignments.iter().map(|(place, value)| format!("{place} = {value}"))).join("; ")
    };
    if let (Names::Own, [atomic @ Access { action: Action::Atomic(..), .. }]) = (names, &formula.accesses[..]) {
        text += &format!(", where MEM is {}", in_order.printer.memory(atomic)?.text);
    }
    (!text.is_empty() && text.len() <= LONGEST_FORMULA).then_some(text)
}

struct Statements<'a> {
    printer: Printer<'a>,
    /// Each place with its new value.
    assignments: Vec<(String, String)>,
    /// A later assignment may name a register to mean the value that an earlier one has put there.
    is_in_order: bool,
}

impl<'a> Statements<'a> {
    fn new(formula: &'a Formula, names: Names<'a>, is_in_order: bool) -> Statements<'a> {
        let printer =
            Printer { formula, names, assigned: Vec::new(), written: Vec::new(), names_old_value: false.into() };
        Statements { printer, assignments: Vec::new(), is_in_order }
    }

    fn add_all(&mut self) -> Option<()> {
        let formula = self.printer.formula;
        let mut writes = formula.writes.clone();
        // The result comes first, and the flags that follow from it last.
        writes.sort_by_key(|write| match write.location.file {
            RegisterFile::Scc => 3,
            RegisterFile::Exec => 2,
            file => usize::from(!file.is_vector()),
        });
        let mut rest = &writes[..];
        while let Some(first) = rest.first() {
            let is_next = |(offset, write): &(u16, &Write)| {
                write.location == Location::new(first.location.file, first.location.number + offset)
            };
            let longest = (0..).zip(rest).take_while(is_next).count();
            let count = (1..=longest).rev().find(|&count| self.add_registers(&rest[..count]).is_some())?;
            rest = &rest[count..];
        }
        for access in &formula.accesses {
            self.add_access(access)?;
        }
        match formula.control {
            Some(Control::Jump(address)) => self.add(Term::name("pc"), self.printer.whole(address)?),
            Some(_) => return None,
            None => {}
        }
        Some(())
    }

    fn add(&mut self, place: Term, value: Term) {
        // `v_cmpx` writes `exec` twice where the line also names it as the destination.
        let assignment = (place.text, value.text);
        if self.assignments.last() != Some(&assignment) {
            self.assignments.push(assignment);
        }
    }

    /// Adds one assignment for the writes to neighbouring registers, or nothing if they hold no one value.
    fn add_registers(&mut self, writes: &[Write]) -> Option<()> {
        let (printer, first) = (&self.printer, writes[0]);
        let words = Vec::from_iter(writes.iter().map(|write| write.value));
        let single = match words[..] {
            [only] => Some(only),
            [low, high] => printer.wide_value(low, high),
            _ => None,
        };
        let register = match first.index {
            _ if first.location.file == RegisterFile::Mode => return None,
            Some(index) => printer.indexed(first.location, index).filter(|_| writes.len() == 1)?,
            None => printer.names.registers(first.location, writes.len()),
        };
        let lanes = first.lanes.filter(|&lanes| !printer.is_active(lanes) && printer.constant(lanes) != Some(1));
        let guard = match lanes {
            Some(lanes) => format!(" (where {})", printer.whole(self.among_active(lanes))?.text),
            None => String::new(),
        };
        if let Some(truth) = single.and_then(|mask| self.lane_truth(mask)) {
            self.add(register.suffixed("[lane]"), printer.whole(truth)?);
        } else if let Some(halves) = single.and_then(|word| self.halves(word, first.location)) {
            let reading = match printer.formula.result_type {
                Some(Element::Float(format)) if format.bits() == 16 => Reading::Float(format),
                _ => Reading::LowHalf,
            };
            for (half, content) in [".lo", ".hi"].into_iter().zip(halves) {
                let value = match content {
                    HalfContent::Kept => continue,
                    HalfContent::Zero => Term::name("0"),
                    HalfContent::Value(id) => self.printer.value(id, reading)?,
                };
                self.add(register.clone().suffixed(&format!("{half}{guard}")), value);
                self.printer.written.push(first.location);
            }
        } else {
            let value = printer.words(&words)?;
            self.add(register.clone().suffixed(&guard), value);
            if let Some(value) =
                single.filter(|&value| self.is_in_order && self.printer.made_by(value, Op::Join).is_none())
            {
                self.printer.assigned.push((value, register));
            }
        }
        self.printer.written.extend(writes.iter().map(|write| write.location));
        Some(())
    }

    /// Leaves out the condition that the lane is active, which holds for every vector instruction.
    fn among_active(&self, truth: NodeId) -> NodeId {
        match self.printer.made_by(truth, Op::Logic(Logic::And)) {
            Some([active, other, _] | [other, active, _]) if self.printer.is_active(active) => other,
            _ => truth,
        }
    }

    /// The condition that gives each lane's bit, if the value is a mask of lanes.
    fn lane_truth(&self, mask: NodeId) -> Option<NodeId> {
        let wide = self.printer.made_by(mask, Op::Low).map_or(mask, |[wide, ..]| wide);
        let Expression::Ballot(truth) = self.printer.formula[wide].expression else { return None };
        Some(self.among_active(truth))
    }

    /// The low and the high half of a register, if the word that it gets is put together from halves.
    fn halves(&self, word: NodeId, register: Location) -> Option<[HalfContent; 2]> {
        let printer = &self.printer;
        let low_bits = |id: NodeId| printer.with_constant(id, IntOp::And, 0xffff);
        let is_old = |id: NodeId| printer.location(id) == Some(register);
        // With ECC on the registers, a 16-bit load clears the half that it would otherwise keep.
        let before_mask = |mask: u64| self.halves(printer.with_constant(word, IntOp::And, mask)?, register);
        if let Some([low, HalfContent::Kept]) = before_mask(0xffff) {
            return Some([low, HalfContent::Zero]);
        } else if let Some([HalfContent::Kept, high]) = before_mask(0xffff_0000) {
            return Some([HalfContent::Zero, high]);
        }
        let Some((first, second)) = printer.integer_op(word, IntOp::Or, false) else {
            let is_narrow = printer.formula.result_type.is_some_and(|element| element.bits() == 16);
            return Some([HalfContent::Value(low_bits(word).filter(|_| is_narrow)?), HalfContent::Zero]);
        };
        if printer.with_constant(first, IntOp::And, 0xffff_0000).is_some_and(is_old) {
            return Some([HalfContent::Value(low_bits(second)?), HalfContent::Kept]);
        }
        let (low, high) = (low_bits(first)?, printer.with_constant(second, IntOp::ShiftLeft, 16)?);
        Some([
            if is_old(low) { HalfContent::Kept } else { HalfContent::Value(low) },
            HalfContent::Value(low_bits(high).unwrap_or(high)),
        ])
    }

    fn add_access(&mut self, access: &Access) -> Option<()> {
        let printer = &self.printer;
        match access.action {
            Action::Load => {}
            Action::Store => self.add(printer.memory(access)?, printer.words(&access.data)?),
            // One text cannot show two places, or the two halves of a packed operand.
            Action::Atomic(_, element) if printer.formula.accesses.len() > 1 || element.bits() < 32 => return None,
            Action::Atomic(op, element) => {
                let (operand, second) = access.data.split_at(access.bytes as usize / 4);
                let value = atomic_text(op, element, printer.words(operand)?, printer.words(second))?;
                self.add(Term::name("MEM"), value);
            }
        }
        Some(())
    }
}

enum HalfContent {
    Kept,
    Zero,
    Value(NodeId),
}
