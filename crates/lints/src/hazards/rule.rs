//! The vocabulary of the hazard table.

use std::fmt;
use std::ops::Range;

use amdgcn_flow::{ALL_REGISTERS, RegisterAccess, Registers, Summary};
use amdgcn_isa::Target;
use amdgcn_isa::semantics::class::ANYTHING;
use amdgcn_isa::semantics::{InstructionClass, Purpose};

/// A consumer that comes too soon after a producer.
#[derive(Debug)]
pub(super) struct Rule {
    /// Rows that differ only in their targets and distances share a name.
    pub(super) name: &'static str,
    pub(super) source: Source,
    pub(super) targets: fn(&Target) -> bool,
    pub(super) only_with_xnack: bool,
    /// Why it is only a hint, if it is.
    pub(super) doubt: Option<Doubt>,
    /// Why one encounter is only a hint, in a row that is otherwise a warning.
    pub(super) excuse: fn(&Encounter) -> Option<Doubt>,
    pub(super) producer: Selector,
    pub(super) consumer: Selector,
    pub(super) link: Link,
    pub(super) distance: Distance,
    /// Any of these between the two ends the hazard.
    pub(super) cleared_by: &'static [Selector],
    /// A further test that the two instructions must pass, for what the other fields cannot express.
    pub(super) condition: fn(&Encounter) -> bool,
    /// The instructions that end it, with `; ` between them, unless they are `s_nop` or `v_nop`. `{source}` is the
    /// consumer's first source.
    pub(super) remedy: Option<&'static str>,
}

/// Where a rule comes from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    /// This function of `GCNHazardRecognizer`, or this pass, in LLVM 21.
    Llvm(&'static str),
    /// The pull request with this number in llvm/llvm-project.
    PullRequest(u32),
    /// The table of manually inserted wait states in AMD's manuals of the instruction set.
    Manual,
    /// The padding that `llc-22` was seen to keep.
    Llc22,
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Source::Llvm(name) => write!(formatter, "LLVM's `{name}`"),
            Source::PullRequest(number) => write!(formatter, "llvm-project #{number}"),
            Source::Manual => formatter.write_str("AMD's ISA manual"),
            Source::Llc22 => formatter.write_str("the output of `llc-22`"),
        }
    }
}

/// A reason to think that code which breaks a rule still works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    /// LLVM keeps the distance, but kernels that AMD ships do not.
    ShippedWithout,
    /// AMD's manual or a later LLVM asks for the distance, but LLVM 22 does not always keep it.
    CompiledWithout,
    /// The distance is enough from the B0 stepping of gfx1250 on, which a later LLVM compiles for.
    EarlyStepping,
    /// The hazard needs xnack, which the target neither asks for nor rules out.
    XnackUnstated,
    /// An MFMA on the way stalls until the matrix unit is free, and that takes long enough.
    MatrixStall,
    /// A barrier or a taken branch on the way takes long enough, though no manual promises that.
    Detour,
}

/// The columns that a row may leave out.
pub(super) const ROW: Rule = Rule {
    name: "",
    source: Source::Llc22,
    targets: |_| false,
    only_with_xnack: false,
    doubt: None,
    excuse: |_| None,
    producer: is(ANYTHING),
    consumer: is(ANYTHING),
    link: Link::Always,
    distance: Distance::UntilCleared,
    cleared_by: &[],
    condition: |_| true,
    remedy: None,
};

/// Picks instructions by their classes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Selector {
    any: InstructionClass,
    all: InstructionClass,
    none: InstructionClass,
}

pub(super) const fn any(classes: &[InstructionClass]) -> Selector {
    match classes {
        [] => is(InstructionClass::empty()),
        [first, rest @ ..] => is(first.union(any(rest).any)),
    }
}

pub(super) const fn is(class: InstructionClass) -> Selector {
    Selector { any: class, all: InstructionClass::empty(), none: InstructionClass::empty() }
}

impl Selector {
    pub(super) const fn and(self, class: InstructionClass) -> Selector {
        Selector { all: self.all.union(class), ..self }
    }

    pub(super) const fn but_not(self, class: InstructionClass) -> Selector {
        Selector { none: self.none.union(class), ..self }
    }

    pub(super) fn contains(&self, classes: InstructionClass) -> bool {
        classes.intersects(self.any) && classes.contains(self.all) && !classes.intersects(self.none)
    }
}

/// How the two instructions' registers relate.
#[derive(Debug)]
pub(super) enum Link {
    Always,
    /// An operand of the producer overlaps one of the consumer.
    Overlap(Operands, Operands),
    /// One of the two overwrites a source of its own.
    OwnSource,
}

/// Some of an instruction's operands.
#[derive(Debug)]
pub(super) struct Operands {
    pub(super) reads: bool,
    pub(super) writes: bool,
    file: Range<u16>,
    purposes: u16,
}

pub(super) const READ: Operands = Operands { reads: true, writes: false, file: ALL_REGISTERS, purposes: u16::MAX };
pub(super) const WRITTEN: Operands = Operands { reads: false, writes: true, ..READ };
pub(super) const TOUCHED: Operands = Operands { writes: true, ..READ };

impl Operands {
    pub(super) const fn of(self, file: Range<u16>) -> Operands {
        Operands { file, ..self }
    }

    pub(super) const fn only_as(self, purpose: Purpose) -> Operands {
        Operands { purposes: 1 << purpose as u8, ..self }
    }

    pub(super) const fn except_as(self, purpose: Purpose) -> Operands {
        Operands { purposes: self.purposes & !(1 << purpose as u8), ..self }
    }

    pub(super) fn contains(&self, access: &RegisterAccess) -> bool {
        ((self.reads && access.reads) || (self.writes && access.writes))
            && access.registers.are_in(self.file.clone())
            && self.purposes & 1 << access.purpose as u8 != 0
    }
}

/// What must stand between the two. An array is indexed by the producer's passes: 2, 4, 8 and 16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Distance {
    States(u8),
    StatesByPasses([u8; 4]),
    Valus(u8),
    ValusByPasses([u8; 4]),
    UntilCleared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    WaitStates,
    Valus,
    /// One of the instructions that clear the hazard.
    Clearing,
}

impl Distance {
    pub(super) fn unit(self) -> Unit {
        match self {
            Distance::States(_) | Distance::StatesByPasses(_) => Unit::WaitStates,
            Distance::Valus(_) | Distance::ValusByPasses(_) => Unit::Valus,
            Distance::UntilCleared => Unit::Clearing,
        }
    }

    pub(super) fn after(self, passes: u8) -> u8 {
        match self {
            Distance::States(count) | Distance::Valus(count) => count,
            Distance::StatesByPasses(counts) | Distance::ValusByPasses(counts) => {
                [2, 4, 8, 16].iter().position(|&column| column == passes).map_or(0, |column| counts[column])
            }
            Distance::UntilCleared => 1,
        }
    }
}

/// A producer and a consumer that are linked and too close, on one path.
pub(super) struct Encounter<'a> {
    pub(super) producer: &'a Summary,
    pub(super) between: &'a [&'a Summary],
    pub(super) consumer: &'a Summary,
    pub(super) overlap: Option<Overlap>,
    /// The distance that the rule asks for and the one that the path has, in the rule's unit.
    pub(super) needed: u8,
    pub(super) present: u8,
    /// Whether a VALU instruction has read these scalar registers on some path to the producer.
    pub(super) read_by_valu_earlier: &'a dyn Fn(Registers) -> bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Overlap {
    pub(super) producer: RegisterAccess,
    pub(super) consumer: RegisterAccess,
    pub(super) registers: Registers,
}

impl Encounter<'_> {
    pub(super) fn count_between(&self, class: InstructionClass) -> usize {
        self.between.iter().filter(|summary| summary.is(class)).count()
    }

    pub(super) fn consumes_as(&self, purpose: Purpose) -> bool {
        self.overlap.is_some_and(|overlap| overlap.consumer.purpose == purpose)
    }

    /// The two operands are the very same registers.
    pub(super) fn is_exact(&self) -> bool {
        self.overlap.is_some_and(|overlap| overlap.producer.registers == overlap.consumer.registers)
    }
}
