//! An instruction with its operands and its bytes.

use crate::form::{Form, Immediate, Syntax};
use crate::modifier::declarations::{MODIFIERS, RETURN_BIT};
use crate::modifier::{Modifier, Setting, default_value};
use crate::operand::constant::Wrapping;
use crate::{Encoding, Problem, Property, Register, RegisterFile, Role, Target};
use amdgcn_syntax::Span;
use smallvec::SmallVec;

pub(crate) type Operands = SmallVec<[Operand; 4]>;
/// An image instruction with 12 addresses is the longest.
pub(crate) const LONGEST: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub(crate) form: Form,
    pub(crate) target: Target,
    pub(crate) operands: Operands,
    pub(crate) bytes: [u8; LONGEST],
    pub(crate) size: u8,
    pub(crate) warning: Option<Box<Problem>>,
}

/// An operand or a modifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub role: Role,
    pub value: OperandValue,
    /// Empty in a decoded instruction.
    pub span: Span,
    pub(crate) wrapping: Wrapping,
    /// The code of a register or constant in its field, or a modifier's `Setting::spelling`.
    pub(crate) code: u16,
    /// An index into `MODIFIERS`, or past its end.
    modifier: u8,
}

// A large file holds hundreds of thousands of these.
const _: () = assert!(size_of::<Operand>() <= 32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandValue {
    Register(Register),
    /// An immediate or a modifier, as it is encoded.
    Number(i64),
    /// The bits that the operand sees, such as `0x3f800000` for `1.0`.
    Inline(i64),
    /// The bits that follow the instruction.
    Literal(i64),
    /// `off`, or punctuation.
    Off,
    /// A fixup supplies it.
    Deferred,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub register: Register,
    pub reads: bool,
    pub writes: bool,
    /// `None` if no operand names the register.
    pub role: Option<Role>,
    pub span: Span,
}

/// An operand whose value comes later. Its bytes are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fixup {
    pub kind: FixupKind,
    /// Into the instruction's bytes.
    pub offset: u8,
    pub expression: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FixupKind {
    /// 16 bits: `(target - (address + 4)) / 4`.
    Branch,
    Data32,
    Data64,
}

impl Operand {
    pub(crate) fn new(role: Role, value: OperandValue, span: Span) -> Operand {
        Operand { role, value, span, wrapping: Wrapping::default(), code: 0, modifier: u8::MAX }
    }

    /// The operand for a modifier. Without a `setting`, its value is unknown.
    pub(crate) fn of_modifier(modifier: &Modifier, role: Role, setting: Option<Setting>, span: Span) -> Operand {
        let value = setting.map_or(OperandValue::Unknown, |setting| OperandValue::Number(setting.value));
        let code = setting.map_or(0, |setting| u16::from(setting.spelling));
        Operand { code, modifier: modifier.index(), ..Operand::new(role, value, span) }
    }

    #[inline]
    pub(crate) fn with_code(self, code: u16, wrapping: Wrapping) -> Operand {
        Operand { code, wrapping, ..self }
    }

    #[inline]
    pub fn modifier(&self) -> Option<&'static Modifier> {
        MODIFIERS.get(usize::from(self.modifier))
    }

    /// The code of a register or a constant in its field.
    pub fn code(&self) -> u16 {
        self.code
    }

    pub fn spelling(&self) -> u8 {
        self.code as u8
    }

    #[inline]
    pub fn register(&self) -> Option<Register> {
        if let OperandValue::Register(register) = self.value { Some(register) } else { None }
    }

    pub fn is_modifier(&self) -> bool {
        self.modifier().is_some()
    }

    #[inline]
    pub(crate) fn is_unknown(&self) -> bool {
        self.value == OperandValue::Unknown || self.register().is_some_and(|register| !register.known)
    }
}

impl Instruction {
    /// An instruction of this form that has not been encoded yet.
    pub(crate) fn new(form: Form, target: &Target) -> Instruction {
        Instruction { form, target: *target, operands: Operands::new(), bytes: [0; LONGEST], size: 0, warning: None }
    }

    /// The target's own spelling, without a suffix such as `_e32`. For a dual-issue pair, that of the first half.
    #[inline]
    pub fn mnemonic(&self) -> &'static str {
        self.form.mnemonic().name
    }

    /// The second half of a dual-issue pair.
    pub fn second_mnemonic(&self) -> Option<&'static str> {
        self.form.slots().find_map(|slot| if let Syntax::Second(name) = slot.syntax { Some(name) } else { None })
    }

    pub fn form(&self) -> Form {
        self.form
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    #[inline]
    pub fn encoding(&self) -> Encoding {
        self.form.encoding()
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.size)]
    }

    #[inline]
    pub fn is(&self, property: Property) -> bool {
        self.form.is(property)
    }

    /// LLVM's latency of a matrix instruction, in passes for an MFMA. `None` where it depends on the operands.
    pub fn latency(&self) -> Option<u8> {
        Some(self.form.row().latency).filter(|&latency| latency != 0)
    }

    /// Operands and written modifiers, in order.
    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands
    }

    #[inline]
    pub fn operand(&self, role: Role) -> Option<&Operand> {
        self.operands.iter().find(|operand| operand.role == role)
    }

    #[inline]
    pub fn register(&self, role: Role) -> Option<Register> {
        self.operand(role)?.register()
    }

    /// A constant, an immediate or a modifier's value, which is its default if it is not written.
    /// `None` if the instruction has no such number or if it is not known.
    pub fn number(&self, role: Role) -> Option<i64> {
        let mut written = self.operands.iter().filter(|operand| operand.role == role).peekable();
        if written.peek().is_none() {
            return self.form.slot(role).filter(|slot| slot.is_optional()).map(|_| default_value(role, self.form));
        }
        written.try_fold(0, |bits, operand| match operand.value {
            OperandValue::Number(number) | OperandValue::Inline(number) | OperandValue::Literal(number) => {
                Some(bits | number)
            }
            _ => None,
        })
    }

    /// What it reads and writes, implicitly too. `null` is left out.
    pub fn accesses(&self) -> impl Iterator<Item = Access> {
        let mut slots = self.form.slots();
        let explicit = self.operands.iter().filter_map(move |operand| {
            let register = operand.register()?;
            let slot = slots.find(|slot| slot.role == operand.role)?.value()?;
            let access = Access {
                register,
                reads: slot.reads,
                writes: slot.writes && !self.is_silent_image_atomic(),
                role: Some(operand.role),
                span: operand.span,
            };
            (register.file != RegisterFile::Null).then_some(access)
        });
        let implicit = self.form.implicit().iter().filter_map(|implicit| {
            let named = if implicit.writes { Role::CarryOut } else { Role::CarryIn };
            let count = match implicit.file {
                RegisterFile::Vcc if self.operand(named).is_some() => return None,
                // A scalar instruction names its own width, as `s_and_saveexec_b64` does.
                RegisterFile::Exec if self.is(Property::Salu) && self.mnemonic().ends_with("_b64") => 2,
                RegisterFile::Exec if self.is(Property::Salu) && self.mnemonic().ends_with("_b32") => 1,
                RegisterFile::Vcc | RegisterFile::Exec => self.target.wave_size() / 32,
                RegisterFile::FlatScratch => 2,
                _ => 1,
            };
            let register = Register::new(implicit.file, 0, count);
            Some(Access {
                register,
                reads: !implicit.writes,
                writes: implicit.writes,
                role: None,
                span: Span::default(),
            })
        });
        explicit.chain(implicit)
    }

    /// Other atomics have a form of their own for when they return nothing.
    fn is_silent_image_atomic(&self) -> bool {
        self.is(Property::AtomicReturn)
            && self.encoding().is_image()
            && self.number(Role::Cpol).is_some_and(|policy| policy & RETURN_BIT == 0)
            && self.number(Role::Tfe).unwrap_or(0) == 0
    }

    pub fn fixup(&self) -> Option<Fixup> {
        let operand = self.operands.iter().find(|operand| operand.value == OperandValue::Deferred)?;
        let base = self.form.row().size;
        let (kind, offset) = match self.form.slot(operand.role)?.syntax {
            Syntax::Immediate(Immediate::Branch) => (FixupKind::Branch, 0),
            Syntax::Immediate(_) => (FixupKind::Data32, base - 4),
            _ if self.size - base == 8 => (FixupKind::Data64, base),
            _ => (FixupKind::Data32, base),
        };
        Some(Fixup { kind, offset, expression: operand.span })
    }

    /// If so, the bytes and their number are a guess.
    #[inline]
    pub fn has_unknown(&self) -> bool {
        self.operands.iter().any(Operand::is_unknown)
    }

    /// llvm-mc accepts the line, but drops bits of a value.
    pub fn warning(&self) -> Option<&Problem> {
        self.warning.as_deref()
    }
}
