//! What a formula calls its registers: by their own names on a line of code, and by their roles in a manual's entry.

use amdgcn_isa::form::{Immediate, Syntax};
use amdgcn_isa::sample::SPECIMEN_CONSTANT;
use amdgcn_isa::{Instruction, Operand, Register, RegisterFile, Role};
use amdgcn_semantics::Location;

use super::term::Term;

#[derive(Clone, Copy)]
pub(super) enum Names<'a> {
    Own,
    /// The roles of this instruction's operands, which all have different registers.
    Roles(&'a Instruction),
}

impl Names<'_> {
    pub(super) fn registers(self, first: Location, count: usize) -> Term {
        if first.file == RegisterFile::Scc {
            // As an operand it is spelt `src_scc`, which nobody calls it.
            return Term::name("scc");
        }
        let own = || Term::name(Register::new(first.file, first.number, count as u8).to_string());
        let Names::Roles(specimen) = self else { return own() };
        for operand in specimen.operands() {
            let holds =
                |range: &Register| range.file == first.file && (range.first..range.end()).contains(&first.number);
            if let Some((range, name)) = operand.register().filter(holds).zip(role_name(operand, specimen)) {
                let word = usize::from(first.number - range.first);
                return Term::name(match count {
                    _ if count == usize::from(range.count) => name.to_owned(),
                    1 => format!("{name}.word{word}"),
                    _ => format!("{name}.word{word}_{}", word + count - 1),
                });
            }
        }
        own()
    }

    pub(super) fn constant(self, bits: u64) -> Option<Term> {
        (matches!(self, Names::Roles(_)) && bits == SPECIMEN_CONSTANT).then(|| Term::name("K"))
    }
}

/// The name that the descriptions of operands use too. An address and a fixed register such as `vcc` have none.
pub(super) fn role_name(operand: &Operand, instruction: &Instruction) -> Option<&'static str> {
    let has = |role: Role| instruction.operand(role).is_some();
    let syntax = &instruction.form().slot(operand.role)?.syntax;
    Some(match (operand.role, syntax) {
        (_, Syntax::Immediate(Immediate::Branch | Immediate::EndCode)) => return None,
        (Role::Simm16 | Role::Imm, _) => "K",
        (Role::Sdst, Syntax::Value(value)) if !value.writes => "S0",
        (Role::Sdst, _) if has(Role::Vdst) => "mask",
        (Role::Vdst | Role::Sdst, _) => "D",
        (Role::Src0, _) => "S0",
        (Role::Src1, _) => "S1",
        (Role::Src2, _) => "S2",
        (Role::Addr, _) if instruction.memory().is_none() => "ADDR",
        (Role::Data0, _) if has(Role::Data1) => "DATA0",
        (Role::Data1, _) => "DATA1",
        (Role::Vdata | Role::Sdata | Role::Data0, _) => "DATA",
        _ => return None,
    })
}
