//! The registers that a statement works on, under the names that its author gave them.

use amdgcn_assembler::{Item, Location, Origin};
use amdgcn_isa::semantics::Purpose;
use amdgcn_isa::{Register, RegisterFile};
use amdgcn_semantics::Modes;
use amdgcn_syntax::{Cursor, Span};
use rustc_hash::FxHashSet;

use crate::code::Code;
use crate::names::register_name;
use crate::stack::Viewpoint;

/// A macro call shows this many of the registers in its expansion, besides its arguments.
const MOST_OF_A_CALL: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct NamedRegister {
    pub(crate) name: String,
    pub(crate) register: Register,
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    pub(crate) purpose: Purpose,
    /// `None` for a register that the statement uses without naming it.
    pub(crate) written: Option<Location>,
}

impl Code {
    /// On a macro call, these are the registers among its arguments, and then the first ones of its expansion.
    pub(crate) fn operands_at(&self, viewpoint: Viewpoint, modes: Modes) -> Vec<NamedRegister> {
        let call = viewpoint.statement.filter(|&statement| Some(statement) != self.origin(viewpoint.instruction));
        let mut seen = FxHashSet::default();
        let mut operands = call.map_or_else(|| self.operands(viewpoint.instruction, modes), |call| self.named_in(call));
        operands.retain(|operand| seen.insert(operand.register));
        if let Some(call) = call {
            let is_inside = |(_, item): &(u32, &Item)| self.program().chain(item.origin).any(|link| link == call);
            let expansion = self.instructions_from(viewpoint.instruction).take_while(is_inside);
            let inner = expansion.flat_map(|(instruction, _)| self.operands(instruction, modes));
            operands.extend(inner.filter(|operand| seen.insert(operand.register)).take(MOST_OF_A_CALL));
        }
        operands
    }

    /// In the order of the text. A register comes once for each time that the instruction uses it.
    pub(crate) fn operands(&self, instruction: u32, modes: Modes) -> Vec<NamedRegister> {
        let (Some(origin), Some(instruction)) = (self.origin(instruction), self.instruction(instruction)) else {
            return Vec::new();
        };
        let mut named = self.named_in(origin);
        let mut operands = Vec::new();
        for used in instruction.register_uses() {
            // Nearly every vector instruction reads these two.
            let is_ambient = matches!(used.register.file, RegisterFile::Exec | RegisterFile::Mode) && !used.writes;
            if used.role.is_none() && is_ambient {
                continue;
            }
            let position = named.iter().position(|it| it.register == used.register).filter(|_| used.role.is_some());
            let (register, own) = (modes.register_of(&used), position.map(|position| named.remove(position)));
            operands.push(NamedRegister {
                name: own.as_ref().map_or_else(|| register_name(register), |own| own.name.clone()),
                register,
                reads: used.reads,
                writes: used.writes,
                purpose: used.purpose,
                written: own.and_then(|own| own.written),
            });
        }
        operands
    }

    fn named_in(&self, origin: Origin) -> Vec<NamedRegister> {
        let (program, tokens) = (self.program(), self.program().tokens(origin));
        let operands = Cursor::new(program.text(origin), tokens.get(1..).unwrap_or(&[]));
        let registers = Register::all_named(operands, self.target(), &mut program.scope(origin));
        let name = |(register, span): (Register, Span)| {
            let written = program.locate(origin, Some(span));
            // A name from `#define` is the author's. A macro's parameter says less than what it stands for.
            let source = self.text_at(written);
            let name = if source.contains(['\\', ',', '(']) { span.text(program.text(origin)) } else { source };
            NamedRegister {
                name: name.to_owned(),
                register,
                reads: true,
                writes: false,
                purpose: Purpose::Other,
                written: Some(written),
            }
        };
        registers.into_iter().map(name).collect()
    }

    pub(crate) fn text_at(&self, location: Location) -> &str {
        location.span.text(self.program().file(location.file).document.line(location.line))
    }
}
