//! Branches, barriers, hardware registers, and the other instructions that act on the wave itself.

use amdgcn_isa::semantics::{self as declared, Barrier, Condition, WORKGROUP_BARRIER};
use amdgcn_isa::{Feature, RegisterFile, Role};

use super::registers::Registers;
use crate::builder::Value;
use crate::operation::SystemOperation;
use crate::{Control, Expression, Modes, Type};

pub(super) fn lower_control(registers: Registers) -> Option<()> {
    let (builder, instruction) = (registers.builder, registers.instruction);
    if let Some(barrier) = instruction.barrier() {
        return lower_barrier(registers, barrier);
    }
    let next = builder.node(Expression::NextAddress, Type::Wide, true);
    let distance = instruction.number(Role::Simm16).map(|words| 4 * i32::from(words as i16));
    let branch = |condition: Value| Control::Branch { condition: condition.id, distance };
    let is_zero = |value: Value<'_>, wanted: bool| branch(if wanted { value.equals(0) } else { value.is_nonzero() });
    if matches!(instruction.control(), declared::Control::TakesAddress) || instruction.control().is_call() {
        registers.write(Role::Sdst, next.words(), next)?;
    }
    registers.set_control(match instruction.control() {
        declared::Control::TakesAddress => return Some(()),
        declared::Control::Jump | declared::Control::Call => branch(builder.truth(true)),
        declared::Control::Branch(Condition::Scc(wanted)) => is_zero(registers.special(RegisterFile::Scc), !wanted),
        declared::Control::Branch(Condition::VccZero(wanted)) => is_zero(registers.mask(RegisterFile::Vcc), wanted),
        declared::Control::Branch(Condition::ExecZero(wanted)) => is_zero(registers.mask(RegisterFile::Exec), wanted),
        // `s_cbranch_cdbgsys` and its kin test a debugger's flags, and no debugger is there to set them.
        declared::Control::Branch(Condition::Other) if instruction.operands().len() == 1 => {
            branch(builder.truth(false))
        }
        declared::Control::ComputedJump | declared::Control::ComputedCall if registers.word_count(Role::Src0) == 2 => {
            Control::Jump(registers.read_wide(Role::Src0)?.id)
        }
        declared::Control::RelativeJump => {
            let is_short = instruction.operand(Role::Src0)?.is_short_literal();
            let distance = if is_short {
                registers.read(Role::Src0, 0)?.widened(true)
            } else {
                registers.read_wide(Role::Src0)?
            };
            Control::Jump((next + distance).id)
        }
        declared::Control::End => Control::End,
        _ => return None,
    });
    Some(())
}

/// Named barriers and those of a cluster have no formula.
fn lower_barrier(registers: Registers, barrier: Barrier) -> Option<()> {
    (registers.instruction.barrier_id()? == WORKGROUP_BARRIER && barrier != Barrier::Manage).then(|| {
        registers
            .set_control(Control::Barrier { signals: barrier != Barrier::Wait, waits: barrier != Barrier::Signal });
    })
}

pub(super) fn lower<'a>(registers: Registers<'a>, operation: SystemOperation) -> Option<()> {
    use SystemOperation::*;
    let (builder, instruction, target) = (registers.builder, registers.instruction, registers.target());
    let (mode, m0) = (registers.special(RegisterFile::Mode), registers.special(RegisterFile::M0));
    let immediate = registers.modifier(Role::Simm16) as u32;
    let set_mode = |low: u32, width: u32, value: u32| {
        registers.write_special(RegisterFile::Mode, mode.with_field(low, width, builder.word(value)));
    };
    let with_indexed_operands =
        |m0: Value<'a>, operands: u32| m0.with_field(Modes::INDEXED_OPERANDS_SHIFT, 4, builder.word(operands));
    let clock = builder.node(Expression::Clock, Type::Wide, true);
    match operation {
        Nothing | Message => {}
        Sleep => registers.set_control(Control::Sleep),
        // An operand of 0 lets a halted wave run on.
        Trap if immediate == 0
            && instruction.takes(Role::Simm16)
            && instruction.control() != declared::Control::Trap => {}
        Trap => registers.set_control(Control::Trap),
        MessageWithResult if !instruction.sends("MSG_RTN_GET_REALTIME") => return None,
        Clock | MessageWithResult => registers.write(Role::Sdst, clock.words(), clock)?,
        WaveNumber => {
            let number = builder.node(Expression::Wave, Type::Word, true);
            registers.write(Role::Sdst, [number], number)?;
        }
        AllocateVgprs => registers.write_special(RegisterFile::Scc, builder.word(1)),
        GetRegister | SetRegister => {
            let field = instruction.hardware_register()?;
            let (low, width) = (u32::from(field.offset), u32::from(field.size).min(32 - u32::from(field.offset)));
            let is_mode = field.is_named(&["HW_REG_MODE"], target);
            if matches!(operation, GetRegister) {
                let whole = match field.is_named(&["HW_REG_SHADER_CYCLES", "HW_REG_SHADER_CYCLES_LO"], target) {
                    _ if is_mode => mode,
                    true => clock.low(),
                    false => builder.node(Expression::HardwareRegister(field.id), Type::Word, true),
                };
                registers.write(Role::Sdst, [whole.field(low, width, false)], whole)?;
            } else if is_mode {
                let value = registers.read(Role::Sdst, 0).or_else(|| registers.read(Role::Imm, 0))?;
                let mut new = mode.with_field(low, width, value);
                if target.has(Feature::SetregVgprMsbFixup) && instruction.takes(Role::Imm) {
                    // The high bits of the VGPRs' numbers come from the constant, whichever field is named.
                    new = new.with_field(Modes::BANKS_SHIFT, 8, value >> u64::from(Modes::BANKS_SHIFT));
                }
                registers.write_special(RegisterFile::Mode, new);
            }
        }
        SetRounding => set_mode(0, 4, immediate),
        SetDenormals => set_mode(Modes::DENORMALS_SHIFT, 4, immediate),
        SetBanks => set_mode(Modes::BANKS_SHIFT, 8, (immediate as u8).rotate_left(2).into()),
        IndexingOn => {
            set_mode(Modes::INDEXING_SHIFT, 1, 1);
            let with_index = m0.with_field(0, 8, registers.read(Role::Src0, 0)?);
            registers.write_special(
                RegisterFile::M0,
                with_indexed_operands(with_index, registers.modifier(Role::Src1) as u32),
            );
        }
        IndexingOff => set_mode(Modes::INDEXING_SHIFT, 1, 0),
        SetIndex => registers.write_special(RegisterFile::M0, m0.with_field(0, 8, registers.read(Role::Src0, 0)?)),
        SetIndexedOperands => registers.write_special(RegisterFile::M0, with_indexed_operands(m0, immediate)),
        SetSkipping => {
            let bit = registers.read(Role::Src0, 0)? >> registers.read(Role::Src1, 0)?;
            registers.write_special(RegisterFile::Mode, mode.with_field(Modes::SKIPPING_SHIFT, 1, bit));
        }
        Fork => super::forks::fork(registers)?,
        Join => super::forks::join(registers)?,
        SignalFirst => {
            registers.write_special(
                RegisterFile::Scc,
                builder.node(Expression::IsFirstAtBarrier, Type::Bool, true).as_word(),
            );
            lower_barrier(registers, Barrier::Signal)?;
        }
        // A cache instruction reaches no further than the workgroup unless its cache policy says so.
        WriteBack | Invalidate | WriteBackAndInvalidate
            if instruction.takes(Role::Cpol) && !super::memory::has_device_scope(registers) => {}
        WriteBack => registers.set_control(Control::WriteBack),
        Invalidate => registers.set_control(Control::Invalidate),
        WriteBackAndInvalidate => registers.set_control(Control::WriteBackAndInvalidate),
    }
    Some(())
}
