//! Checks of what registers hold. All but `lost-result`'s warning need a launch, and so look only at kernels.

mod addresses;
mod buffer_resource;
mod kernarg;
mod lost_carry;
mod lost_result;
mod missing_end;
#[cfg(test)]
mod tests;
mod unset;

use amdgcn_assembler::FindingCode;
use amdgcn_assembler::finding::Finding;
use amdgcn_flow::launch::KernelEntry;
use amdgcn_flow::registers::{UnsetRead, UnusedWrites, reachable_blocks};
use amdgcn_flow::{Function, Machine};

use crate::listing::Listing;
use addresses::AddressFault;
use buffer_resource::BUFFER_RESOURCE;
use buffer_resource::BadResource;
use kernarg::BadLoad;
pub(crate) use kernarg::KERNARG_MISMATCH;
use lost_carry::LOST_CARRY;
use lost_carry::LostCarry;
use lost_result::LOST_RESULT;
use lost_result::{Overwritten, Unread};
use missing_end::MISSING_ENDPGM;
use unset::UNSET_REGISTER;

pub(crate) const CODES: [FindingCode; 6] =
    [UNSET_REGISTER, LOST_RESULT, LOST_CARRY, KERNARG_MISMATCH, BUFFER_RESOURCE, MISSING_ENDPGM];

/// Kernels that branch into each other are one function, which is checked once for each.
const MOST_KERNELS: usize = 8;

#[derive(Debug)]
pub(crate) enum Fault {
    /// With an index among the function's kernels.
    Unset(usize, UnsetRead),
    BadLoad(usize, BadLoad),
    LostCarry(usize, LostCarry),
    Overwritten(Overwritten),
    Unread(Unread),
    BadResource(BadResource),
    MissingEnd(usize),
}

pub(crate) fn check(function: &Function, kernels: &[KernelEntry], machine: &Machine) -> Vec<Fault> {
    let overwritten = lost_result::overwritten_compares(function);
    let mut faults = Vec::new();
    if !kernels.is_empty() {
        let unused = UnusedWrites::of(function);
        let mut reachable = vec![false; function.blocks.len()];
        for (index, kernel) in kernels.iter().enumerate().take(MOST_KERNELS) {
            reachable.iter_mut().zip(reachable_blocks(function, kernel)).for_each(|(any, own)| *any |= own);
            faults.extend(unset::reads(function, kernel).into_iter().map(|read| Fault::Unset(index, read)));
            check_addresses(function, (index, kernel), &unused, machine, &mut faults);
        }
        let unread = lost_result::unread_results(function, &reachable, &unused, &overwritten);
        faults.extend(unread.into_iter().map(Fault::Unread));
        faults.extend(missing_end::open_ends(function, &reachable).map(Fault::MissingEnd));
    }
    faults.extend(overwritten.into_iter().map(Fault::Overwritten));
    faults
}

fn check_addresses(
    function: &Function,
    (index, kernel): (usize, &KernelEntry),
    unused: &UnusedWrites,
    machine: &Machine,
    faults: &mut Vec<Fault>,
) {
    let found = addresses::faults(function, kernel, unused, machine).into_iter().map(|fault| match fault {
        AddressFault::BadLoad(load) => Fault::BadLoad(index, load),
        AddressFault::LostCarry(lost) => Fault::LostCarry(index, lost),
        AddressFault::BadResource(resource) => Fault::BadResource(resource),
    });
    // One fault shows at every access through its pointer, and is reported for the first.
    let mut reported = rustc_hash::FxHashSet::default();
    faults.extend(found.filter(|fault| reported.insert((fault.code().name, fault.cause()))));
}

impl Fault {
    pub(crate) fn step(&self) -> usize {
        match self {
            Fault::Unset(_, read) => read.step,
            Fault::BadLoad(_, load) => load.step,
            Fault::LostCarry(_, lost) => lost.add,
            Fault::Overwritten(overwritten) => overwritten.overwriter,
            Fault::Unread(unread) => unread.step,
            Fault::BadResource(resource) => resource.step,
            Fault::MissingEnd(step) => *step,
        }
    }

    pub(crate) fn is_only_for_handwritten(&self) -> bool {
        matches!(self, Fault::Unread(_)) || matches!(self, Fault::BadLoad(_, load) if load.is_value_as_pointer())
    }

    /// The step that uses a word from past the end of the arguments.
    pub(crate) fn use_of_garbage(&self) -> Option<usize> {
        match self {
            Fault::BadLoad(_, load) => load.use_of_garbage(),
            _ => None,
        }
    }

    /// A key that is the same for all faults that one edit mends.
    fn cause(&self) -> Option<usize> {
        match self {
            Fault::BadLoad(_, load) if load.is_past_the_end() => None,
            Fault::BadLoad(_, load) => Some(load.cause()),
            _ => Some(self.step()),
        }
    }

    pub(crate) fn code(&self) -> FindingCode {
        match self {
            Fault::Unset(..) => UNSET_REGISTER,
            Fault::BadLoad(..) => KERNARG_MISMATCH,
            Fault::LostCarry(..) => LOST_CARRY,
            Fault::Overwritten(_) | Fault::Unread(_) => LOST_RESULT,
            Fault::BadResource(_) => BUFFER_RESOURCE,
            Fault::MissingEnd(_) => MISSING_ENDPGM,
        }
    }

    /// `None` where what a cached result cannot know, such as a comment, clears the code.
    pub(crate) fn finding(&self, listing: &Listing) -> Option<Finding> {
        let kernel = |index: &usize| &listing.graph.kernels_in(listing.program, listing.function)[*index];
        match self {
            Fault::Unset(index, read) => unset::finding(read, kernel(index), listing),
            Fault::BadLoad(index, load) => Some(load.finding(&kernel(index).launch, listing)),
            Fault::LostCarry(index, lost) => Some(lost.finding(&kernel(index).launch, listing)),
            Fault::Overwritten(overwritten) => Some(overwritten.finding(listing)),
            Fault::Unread(unread) => Some(unread.finding(listing)),
            Fault::BadResource(resource) => Some(resource.finding(listing)),
            Fault::MissingEnd(step) => Some(missing_end::finding(*step, listing)),
        }
    }
}
