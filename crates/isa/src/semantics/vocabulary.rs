//! The terms in which a form's meaning is declared.

use super::Counter;

/// The part of a compute unit that runs an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unit {
    Salu,
    Valu,
    /// The transcendental functions of the VALU.
    Trans,
    Matrix,
    Smem,
    Vmem,
    Lds,
    Export,
    /// Waits, padding, branches, barriers and messages, which the instruction sequencer handles itself.
    Sequencer,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Unit::Salu => "SALU",
            Unit::Valu => "VALU",
            Unit::Trans => "transcendental",
            Unit::Matrix => "matrix",
            Unit::Smem => "scalar memory",
            Unit::Vmem => "vector memory",
            Unit::Lds => "LDS",
            Unit::Export => "export",
            Unit::Sequencer => "control",
        }
    }
}

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Control {
    Next,
    /// Goes to its label if the condition holds, and otherwise to the next instruction.
    Branch(Condition),
    /// Goes to its label.
    Jump,
    /// Goes to the address in `Role::Src0`.
    ComputedJump,
    /// Moves on by the number of bytes in `Role::Src0`.
    RelativeJump,
    /// Goes to its label, and leaves the return address in `Role::Sdst`.
    Call,
    /// Goes to the address in `Role::Src0`, and leaves the return address in `Role::Sdst`.
    ComputedCall,
    /// Goes on, with the next instruction's address in `Role::Sdst`.
    TakesAddress,
    /// Goes to the trap handler, which may come back.
    Trap,
    End,
}

impl Control {
    /// Whether the next instruction can run after it, at once or after a return.
    pub fn falls_through(self) -> bool {
        !matches!(self, Control::Jump | Control::ComputedJump | Control::RelativeJump | Control::End)
    }

    pub fn has_label(self) -> bool {
        matches!(self, Control::Branch(_) | Control::Jump | Control::Call)
    }

    pub fn is_call(self) -> bool {
        matches!(self, Control::Call | Control::ComputedCall)
    }
}

/// A branch is taken when the flag has this value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Scc(bool),
    VccZero(bool),
    ExecZero(bool),
    /// A debugger's flag, or the state of a fork or a subvector loop.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Barrier {
    /// Arrives and waits, as `s_barrier` does.
    Full,
    Signal,
    Wait,
    /// Sets up, joins, leaves or asks about a named barrier, and holds no wave back.
    Manage,
}

/// Which 16-bit halves of a register are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    Low,
    High,
    /// Perhaps only one half, as a selector chooses.
    Selected,
}

impl Part {
    pub fn surely_meets(self, other: Part) -> bool {
        self == Part::Whole || other == Part::Whole || (self == other && self != Part::Selected)
    }
}

/// How the operand of a wait is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WaitOperand {
    /// The fields of `s_waitcnt`.
    Packed,
    Count(Counter),
    /// This counter in the high byte, and `dscnt` in the low one.
    CountAndDs(Counter),
    /// The fields of `s_waitcnt_depctr`.
    Dependencies,
    /// The instruction has no operand, and waits for everything.
    Idle,
}

/// What tells a wave that an instruction has finished. `queues` turns it into each target's counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Completion {
    /// No counter tracks the instruction: it finishes in order with the ALUs, or nothing reports its end.
    Uncounted,
    VectorLoad,
    VectorStore,
    Sample,
    Bvh,
    /// The invalidation of a vector cache.
    Invalidation,
    Lds,
    LdsDirect,
    Export,
    Scalar,
    Async,
    Tensor,
}

/// The operands to whose register numbers `m0` is added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relative {
    Neither,
    Source,
    Destination,
    Both,
}
