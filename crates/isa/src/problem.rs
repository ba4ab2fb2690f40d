//! What is wrong with an instruction, as facts. `explain` turns them into words.

use crate::form::{Form, Name, Slot};
use crate::modifier::Modifier;
use crate::register::ClassMiss;
use crate::violation::Violation;
use crate::vocabulary::Vocabulary;
use crate::{Register, Role};
use amdgcn_syntax::{ExpressionError, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    /// The operand or modifier at fault; empty where one is missing.
    pub span: Span,
    pub(crate) kind: ProblemKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ProblemKind {
    /// No target has it.
    UnknownMnemonic,
    /// The mnemonic has no form on this processor, in this mode, or with this suffix.
    NoForm(Name),
    /// What should stand here, such as "`)`".
    Expected(&'static str),
    Expression(&'static str),
    /// A number is needed now, and the expression has none yet.
    NotAbsolute,
    OutOfRange {
        what: &'static str,
        value: i64,
        min: i64,
        max: i64,
    },
    /// A value that breaks a rule other than a range; the rule reads as a sentence.
    InvalidValue(&'static str),
    /// The word is not one of the vocabulary's names on this target.
    UnknownName(Vocabulary),
    Repeated,
    Register(RegisterFault),
    /// `name:` where no target has such a modifier.
    UnknownModifier,
    ModifierNotOnTarget(&'static Modifier),
    /// The nearest form, the slot that the operand was tried against, and why it does not fit.
    Mismatch {
        form: Form,
        slot: Option<&'static Slot>,
        miss: Miss,
    },
    /// The operands fit the form one by one, but not together.
    Rule {
        form: Form,
        violation: Violation,
    },
    /// A warning: the encoding holds only the bits in `held`.
    Truncated {
        role: Role,
        value: i64,
        held: u64,
    },
    /// A warning: the literal of a 64-bit float holds its high half only.
    RoundedLiteral {
        kept: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RegisterFault {
    NegativeIndex,
    /// The last index is below the first.
    Reversed,
    /// No range of this file has this many registers.
    Size {
        register: Register,
        count: i64,
    },
    /// A scalar range must start at a multiple of `alignment`.
    Misaligned {
        register: Register,
        alignment: u16,
    },
    /// Past the end of its file on this target, or in a file that the target lacks.
    Missing(Register),
    /// The entry of a `[...]` list is not the single register that follows the one before.
    BreaksList {
        expected: Register,
    },
}

/// Why an operand does not fit a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Miss {
    /// The slot wants another kind of thing altogether.
    Kind,
    Class {
        register: Register,
        miss: ClassMiss,
    },
    /// The slot takes inline constants only.
    NotInline,
    /// The number does not fit the slot's type or range.
    Range,
    /// The slot needs a value that is known now.
    Deferred,
    /// `-x`, `|x|` or `sext(x)` where the slot has no such modifier.
    SourceModifier,
    /// The line ends, or its modifiers begin, before this slot is filled.
    Absent,
    /// An operand after the last slot.
    Surplus,
    ForeignModifier(&'static Modifier),
    /// The modifier belongs before the one at `after`.
    MisplacedModifier {
        modifier: &'static Modifier,
        after: Span,
    },
    RepeatedModifier {
        modifier: &'static Modifier,
        first: Span,
    },
}

impl ProblemKind {
    pub(crate) fn at(self, span: Span) -> Problem {
        Problem { span, kind: self }
    }
}

impl Problem {
    /// True if no target has the mnemonic, so that it may be a macro that is not known.
    pub fn is_unknown_mnemonic(&self) -> bool {
        self.kind == ProblemKind::UnknownMnemonic
    }

    /// Whether a word stands where llvm-mc takes only certain keywords, and never looks up a symbol.
    pub fn is_unknown_keyword(&self) -> bool {
        matches!(self.kind, ProblemKind::UnknownName(vocabulary) if !vocabulary.admits_symbols())
    }

    /// Whether it is about a name that a later LLVM may know on this processor.
    pub fn may_be_new(&self) -> bool {
        matches!(
            self.kind,
            ProblemKind::UnknownMnemonic
                | ProblemKind::NoForm(_)
                | ProblemKind::UnknownName(_)
                | ProblemKind::UnknownModifier
                | ProblemKind::ModifierNotOnTarget(_)
                | ProblemKind::Mismatch { miss: Miss::ForeignModifier(_), .. }
        )
    }
}

impl From<ExpressionError> for Problem {
    fn from(error: ExpressionError) -> Problem {
        ProblemKind::Expression(error.message).at(error.span)
    }
}
