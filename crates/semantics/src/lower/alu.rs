//! The operations that integers and floats share, and the way from an operation's value to its destination.

use amdgcn_isa::{Half, RegisterFile, Role};

use super::operands::Operands;
use super::{convert, dot, float, integer, lanes};
use crate::builder::Value;
use crate::operation::{FloatOperation, IntegerOperation, Operation};
use crate::{FloatOp, Op};

pub(super) fn lower(operands: &Operands) -> Option<()> {
    let opcode = operands.opcode;
    match opcode.operation {
        Operation::Compare(relation) => {
            let (left, right) = (operands.source(0)?, operands.source(1)?);
            operands.set_flag(match operands.format() {
                Some(format) => left.binary(Op::FloatCompare(relation, operands.modes.arithmetic(format)), right),
                None => left.compare(relation, opcode.sources[0].is_signed(), right),
            });
        }
        Operation::Float(FloatOperation::Plain(op @ FloatOp::IsInClass)) => {
            let arithmetic = operands.modes.arithmetic(operands.format()?);
            let classes = operands.source_as(1, crate::Element::Unsigned(arithmetic.format.bits().min(32) as u8))?;
            operands.set_flag(operands.source(0)?.float(op, arithmetic, classes));
        }
        Operation::Integer(IntegerOperation::TestBit(value)) => {
            let is_set = operands.source(0)?.bit(operands.plain(1)?);
            operands.set_flag(if value { is_set } else { !is_set });
        }
        // The two halves of one register need a single write, since a second would undo the first.
        Operation::Swap if swaps_own_halves(operands) => {
            let word = operands.word(0, 0)?;
            operands.set(operands.result?, word << 16 | word >> 16, 32)?;
        }
        Operation::Swap => {
            let (own, other) = (Operands { sources: [operands.result, None, None], ..*operands }, operands.source(0)?);
            operands.set(operands.sources[0]?, own.source(0)?, opcode.result.bits())?;
            operands.set(operands.result?, other, opcode.result.bits())?;
        }
        Operation::MoveRelative { source, destination, is_split } => {
            move_relative(operands, source, destination, is_split, false)?
        }
        Operation::SwapRelative => move_relative(operands, true, true, true, true)?,
        Operation::Integer(IntegerOperation::SlidingDifferences { is_masked }) => {
            integer::sliding_differences(operands, is_masked)?
        }
        Operation::Integer(IntegerOperation::LookUp) => integer::look_up(operands)?,
        Operation::Float(FloatOperation::MixedMultiplyAdd { is_fused, to_high }) => {
            float::mixed(operands, is_fused, to_high)?
        }
        Operation::Convert(conversion) => convert::lower(operands, conversion)?,
        Operation::Lanes(operation) => lanes::lower(operands, operation)?,
        _ if opcode.is_packed => {
            let low = value(&Operands { half: Some(Half::Low), ..*operands })?;
            let high = match opcode.operation {
                // `v_pk_mov_b32` takes the second word of its result from its second source.
                Operation::Move => {
                    value(&Operands { half: Some(Half::Low), sources: [operands.sources[1], None, None], ..*operands })?
                }
                _ => value(&Operands { half: Some(Half::High), ..*operands })?,
            };
            let both = if opcode.result.bits() == 32 { low.join(high) } else { low.with_field(16, 16, high) };
            operands.set(operands.result?, both, 32)?;
        }
        _ => operands.set(operands.result?, value(operands)?, result_bits(operands))?,
    }
    Some(())
}

fn swaps_own_halves(operands: &Operands) -> bool {
    let place =
        |role: Option<Role>| Some((operands.first_location(role?)?, operands.instruction.register(role?)?.half));
    let both = place(operands.result).zip(place(operands.sources[0]));
    both.is_some_and(|((own, own_half), (other, other_half))| own == other && own_half != other_half)
}

/// The first type in a mnemonic is usually its result's.
fn result_bits(operands: &Operands) -> u32 {
    use IntegerOperation::*;
    match operands.opcode.operation {
        Operation::Integer(SumOfDifferences { .. } | AverageBytes) => 32,
        Operation::Integer(SaturatePacked | ShiftAndSaturate) => 16,
        _ => operands.opcode.result.bits(),
    }
}

fn value<'a>(operands: &Operands<'a>) -> Option<Value<'a>> {
    match operands.opcode.operation {
        Operation::Move => operands.source(0),
        Operation::ConditionalMove => {
            let old = Operands { sources: [operands.result, None, None], ..*operands }.source(0)?;
            Some(operands.flag()?.select(operands.source(0)?, old))
        }
        Operation::Select if operands.is_scalar() => {
            Some(operands.flag()?.select(operands.source(0)?, operands.source(1)?))
        }
        Operation::Select => Some(operands.flag()?.select(operands.source(1)?, operands.source(0)?)),
        Operation::Dot(count) => dot::value(operands, count.into()),
        Operation::Integer(operation) => integer::special(operands, operation),
        _ if operands.format().is_some() => float::value(operands),
        _ => integer::value(operands),
    }
}

fn move_relative(operands: &Operands, source: bool, destination: bool, is_split: bool, swaps: bool) -> Option<()> {
    let m0 = operands.special(RegisterFile::M0);
    let (from, to) = if is_split { (m0.field(0, 10, false), m0.field(16, 10, false)) } else { (m0, m0) };
    let (result, lanes) = (operands.first_location(operands.result?)?, operands.written_lanes());
    for word in 0..operands.opcode.result.bits() / 32 {
        let value = match source {
            true => {
                let location = operands.first_location(operands.sources[0]?)?.plus(word);
                if swaps {
                    operands.write_at(location, Some(from), operands.read_at(result, Some(to)), lanes);
                }
                operands.fetched(0, operands.read_at(location, Some(from)))?
            }
            false => operands.source(0)?.words()[word as usize],
        };
        let (location, index) = (result.plus(word), destination.then_some(to));
        let placed = operands.placed(operands.result?, value, 32, operands.read_at(location, index))?;
        operands.write_at(location, index, placed, lanes);
    }
    Some(())
}
