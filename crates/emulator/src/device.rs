//! What all the workgroups of a run share: their memory, and the record of what they have done.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashSet;

use crate::checks::Releases;
use crate::memory::Area;
use crate::{Actor, Fault, Finding, RaceCause, Region};

/// Some kernels switch lanes off with an address far beyond the LDS. Such a lane must not hide one that overruns by a little.
pub(crate) const FAR_LDS_OFFSET: u32 = 1 << 20;

/// Findings in the order in which they were met, with one of each kind for an instruction.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub(crate) list: Vec<Finding>,
    kinds: FxHashSet<(u32, Discriminant<Fault>, bool)>,
}

impl Findings {
    pub(crate) fn add(&mut self, actor: Actor, fault: Fault) {
        let (instruction, variety) = match fault {
            // A run has one first NaN and one first infinity.
            Fault::FirstNan { is_infinity, .. } => (0, is_infinity),
            // A harmless race must not hide a harmful one.
            Fault::Race { cause, .. } => (actor.instruction, cause == RaceCause::SameValue),
            Fault::OutOfBounds { place, .. } if place.region == Region::Lds => {
                (actor.instruction, place.offset as u32 >= FAR_LDS_OFFSET)
            }
            _ => (actor.instruction, false),
        };
        if self.kinds.insert((instruction, discriminant(&fault), variety)) {
            self.list.push(Finding { actor, fault });
        }
    }

    /// Adds the findings of other workgroups, as if all had run in the order of their numbers.
    pub(crate) fn absorb(&mut self, other: Findings) {
        let mut all = [std::mem::take(self).list, other.list].concat();
        all.sort_by_key(|finding| finding.actor.wave.workgroup);
        all.into_iter().for_each(|finding| self.add(finding.actor, finding.fault));
    }
}

/// Makes loads of bytes that nothing wrote give something other than zeros, to see whether the results depend on them.
#[derive(Clone, Copy)]
pub(crate) struct Poison {
    /// `None` for the loads of every instruction.
    pub(crate) instruction: Option<u32>,
    pub(crate) byte: u8,
}

/// Why a machine goes no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The last finding is fatal.
    Fault,
    /// The kernel writes an area whose reads were not recorded. The run must start again, with that area paged.
    UnrecordedReads(usize),
    /// The machine has a share of the workgroups, and one of them may depend on a workgroup of another share.
    NotIndependent,
}

#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) checks: bool,
    /// The machine runs a share of the workgroups, beside other machines.
    pub(crate) is_share: bool,
    pub(crate) poison: Option<Poison>,
    pub(crate) findings: Findings,
    /// Each becomes a finding if the results turn out to depend on it.
    pub(crate) unwritten_reads: Findings,
    pub(crate) releases: Releases,
    /// It counts the stores and the barriers, since after either a wave that was stuck may go on.
    pub(crate) changes: u64,
    pub(crate) approximations: Vec<&'static str>,
    /// How many more bytes pages may take.
    pub(crate) spare_bytes: i64,
    pub(crate) halt: Option<Halt>,
}

impl Record {
    pub(crate) fn report(&mut self, actor: Actor, fault: Fault) {
        if self.halt.is_none() {
            self.halt = fault.is_fatal().then_some(Halt::Fault);
            self.findings.add(actor, fault);
        }
    }

    pub(crate) fn halt_for(&mut self, reason: Halt) {
        self.halt.get_or_insert(reason);
    }

    #[inline(always)]
    pub(crate) fn note_approximations(&mut self, mnemonics: &[&'static str]) {
        for mnemonic in mnemonics {
            if !self.approximations.contains(mnemonic) {
                self.approximations.push(mnemonic);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn looks_for_unwritten(&self) -> bool {
        self.checks || self.poison.is_some()
    }
}

#[derive(Clone)]
pub(crate) struct Device {
    pub(crate) areas: Vec<Area>,
    pub(crate) record: Record,
}
