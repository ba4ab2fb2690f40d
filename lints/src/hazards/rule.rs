//! The vocabulary of the hazard table.

use std::ops::Range;

use amdgcn_flow::{ALL_REGISTERS, Registers, Slot, Summary, Touch, Trait, Traits};
use amdgcn_isa::Target;

/// A consumer that comes too soon after a producer.
#[derive(Debug)]
pub(super) struct Rule {
    /// Rows that differ only in their targets and distances share a name.
    pub(super) name: &'static str,
    pub(super) targets: fn(&Target) -> bool,
    pub(super) only_with_xnack: bool,
    /// LLVM keeps this distance, but kernels that AMD ships do not. It is reported as a hint.
    pub(super) cautious: bool,
    pub(super) producer: Class,
    pub(super) consumer: Class,
    pub(super) link: Link,
    pub(super) distance: Distance,
    /// Any of these between the two ends the hazard.
    pub(super) cleared_by: &'static [Class],
    /// What the other columns cannot say.
    pub(super) condition: fn(&Encounter) -> bool,
    /// The instruction that ends it, unless that is `s_nop` or `v_nop`. `{source}` is the consumer's first source.
    pub(super) remedy: Option<&'static str>,
}

/// The columns that a row may leave out.
pub(super) const ROW: Rule = Rule {
    name: "",
    targets: |_| false,
    only_with_xnack: false,
    cautious: false,
    producer: is(Trait::Anything),
    consumer: is(Trait::Anything),
    link: Link::Always,
    distance: Distance::UntilCleared,
    cleared_by: &[],
    condition: |_| true,
    remedy: None,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Class {
    any: Traits,
    all: Traits,
    none: Traits,
}

pub(super) const fn any(members: &[Trait]) -> Class {
    Class { any: Traits::of(members), all: Traits::of(&[]), none: Traits::of(&[]) }
}

pub(super) const fn is(member: Trait) -> Class {
    any(&[member])
}

impl Class {
    pub(super) const fn and(self, member: Trait) -> Class {
        Class { all: self.all.with(member), ..self }
    }

    pub(super) const fn but_not(self, member: Trait) -> Class {
        Class { none: self.none.with(member), ..self }
    }

    pub(super) fn contains(&self, traits: Traits) -> bool {
        traits.meets(self.any) && traits.includes(self.all) && !traits.meets(self.none)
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
    slots: u8,
}

pub(super) const READ: Operands = Operands { reads: true, writes: false, file: ALL_REGISTERS, slots: u8::MAX };
pub(super) const WRITTEN: Operands = Operands { reads: false, writes: true, ..READ };
pub(super) const TOUCHED: Operands = Operands { writes: true, ..READ };

impl Operands {
    pub(super) const fn of(self, file: Range<u16>) -> Operands {
        Operands { file, ..self }
    }

    pub(super) const fn only_as(self, slot: Slot) -> Operands {
        Operands { slots: 1 << slot as u8, ..self }
    }

    pub(super) const fn except_as(self, slot: Slot) -> Operands {
        Operands { slots: self.slots & !(1 << slot as u8), ..self }
    }

    pub(super) fn contains(&self, touch: &Touch) -> bool {
        ((self.reads && touch.reads) || (self.writes && touch.writes))
            && touch.registers.are_in(self.file.clone())
            && self.slots & 1 << touch.slot as u8 != 0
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
    /// Whether a VALU instruction has read these scalar registers on some path to the producer.
    pub(super) read_by_valu_earlier: &'a dyn Fn(Registers) -> bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Overlap {
    pub(super) producer: Touch,
    pub(super) consumer: Touch,
    pub(super) registers: Registers,
}

impl Encounter<'_> {
    pub(super) fn count_between(&self, member: Trait) -> usize {
        self.between.iter().filter(|summary| summary.is(member)).count()
    }

    pub(super) fn consumes_as(&self, slot: Slot) -> bool {
        self.overlap.is_some_and(|overlap| overlap.consumer.slot == slot)
    }

    /// The two operands are the very same registers.
    pub(super) fn is_exact(&self) -> bool {
        self.overlap.is_some_and(|overlap| overlap.producer.registers == overlap.consumer.registers)
    }
}
