//! What may stand at each place of a form's operand list.

use crate::Role;
use crate::operand::constant::NumberType;
use crate::register::RegisterClass;

/// One place in a form's operand list.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub role: Role,
    pub syntax: Syntax,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    Value(ValueSlot),
    Immediate(Immediate),
    Modifier(Presence),
    Off,
    ListStart,
    ListEnd,
    /// `::` and this mnemonic.
    Second(&'static str),
}

/// A register, or a constant in its place.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ValueSlot {
    pub class: RegisterClass,
    pub reads: bool,
    pub writes: bool,
    pub number: NumberType,
    pub constants: Constants,
    pub modifiers: SourceModifiers,
}

/// What may stand in place of a register. From `Inline` on, each includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Constants {
    None,
    OrOff,
    Inline,
    Literal,
    Relocatable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceModifiers {
    None,
    NegAbs,
    Sext,
}

/// A number that is part of the instruction, and how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Immediate {
    /// Any number; bits that do not fit are dropped.
    Any,
    /// 16 bits, signed or not.
    Signed16,
    Unsigned16,
    Constant16,
    Constant32,
    Constant64,
    Offset8,
    /// Too large for `Offset8`.
    Offset32,
    ScalarOffset,
    Branch,
    /// The optional operand of `s_endpgm`.
    EndCode,
    Counters,
    DependencyCounters,
    AluDelay,
    HardwareRegister,
    Message,
    IndexMode,
    ExportTarget,
    InterpolationSlot,
    Attribute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Presence {
    Optional,
    Required,
    /// A cache policy that asks an atomic for the old value.
    Returning,
    /// An optional cache policy that does not.
    NotReturning,
    /// An optional `offset:` that takes `swizzle(...)`.
    Swizzle,
}

impl Slot {
    pub fn value(&self) -> Option<&ValueSlot> {
        if let Syntax::Value(value) = &self.syntax { Some(value) } else { None }
    }

    pub fn is_modifier(&self) -> bool {
        matches!(self.syntax, Syntax::Modifier(_))
    }

    pub fn is_optional(&self) -> bool {
        use Presence::*;
        matches!(
            self.syntax,
            Syntax::Modifier(Optional | NotReturning | Swizzle)
                | Syntax::Immediate(Immediate::EndCode | Immediate::Offset8 | Immediate::ScalarOffset)
        )
    }
}
