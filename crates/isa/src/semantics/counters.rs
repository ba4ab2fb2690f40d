//! Each generation's counters of unfinished work, and the waits on them.

use std::ops::{Index, IndexMut};

use crate::operand::counters::{counter_masks, dependency_counters, extract};
use crate::{Feature, Target};

/// Named as on gfx12. Before it, `Load` is `vmcnt`, `Ds` is `lgkmcnt` and `Store` is `vscnt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Counter {
    Load,
    Export,
    Ds,
    Store,
    Sample,
    Bvh,
    Scalar,
    Async,
    Tensor,
    /// `xcnt`: memory instructions whose addresses are not yet translated, so that a page fault would replay them.
    Translation,
    /// `va_vdst`: VALU instructions that have yet to write their results.
    ValuResults,
    /// `vm_vsrc`: memory instructions that have yet to read their VGPRs.
    MemorySources,
}

/// The counters that `s_waitcnt` has fields for, in the order of `counter_masks`.
const PACKED: [Counter; 3] = [Counter::Load, Counter::Export, Counter::Ds];

impl Counter {
    pub const ALL: [Counter; 12] = {
        use Counter::*;
        [Load, Export, Ds, Store, Sample, Bvh, Scalar, Async, Tensor, Translation, ValuResults, MemorySources]
    };

    pub fn name(self, target: &Target) -> &'static str {
        let is_split = has_split_counters(target);
        match self {
            Counter::Load if !is_split => "vmcnt",
            Counter::Ds if !is_split => "lgkmcnt",
            Counter::Store if !is_split => "vscnt",
            Counter::Load => "loadcnt",
            Counter::Export => "expcnt",
            Counter::Ds => "dscnt",
            Counter::Store => "storecnt",
            Counter::Sample => "samplecnt",
            Counter::Bvh => "bvhcnt",
            Counter::Scalar => "kmcnt",
            Counter::Async => "asynccnt",
            Counter::Tensor => "tensorcnt",
            Counter::Translation => "xcnt",
            Counter::ValuResults => "va_vdst",
            Counter::MemorySources => "vm_vsrc",
        }
    }

    pub fn is_on(self, target: &Target) -> bool {
        match self {
            Counter::Load | Counter::Ds => true,
            Counter::Export => !target.has(Feature::Gfx1250Insts),
            Counter::Store => target.has(Feature::Vscnt),
            Counter::Sample | Counter::Bvh => has_split_counters(target) && target.has(Feature::ImageInsts),
            Counter::Scalar => has_split_counters(target),
            Counter::Async | Counter::Tensor => target.has(Feature::Gfx1250Insts),
            Counter::Translation => target.has(Feature::WaitXcnt),
            Counter::ValuResults | Counter::MemorySources => target.generation() >= 10,
        }
    }

    /// Whether the counter is a field of `s_waitcnt_depctr`. The hardware waits on those by itself, except in expert
    /// scheduling mode.
    pub fn is_dependency(self) -> bool {
        matches!(self, Counter::ValuResults | Counter::MemorySources)
    }

    /// The highest value. A wave stalls rather than raise a counter past it.
    pub fn capacity(self, target: &Target) -> u8 {
        match (self.field(target), self) {
            (Some(mask), _) => extract(mask, mask),
            (None, Counter::Bvh) => 7,
            (None, Counter::Scalar) => 31,
            (None, _) => 63,
        }
    }

    /// The counter's bits in the operand of `s_waitcnt` or `s_waitcnt_depctr`.
    pub(super) fn field(self, target: &Target) -> Option<u16> {
        match self.is_dependency() {
            true => dependency_field(self.name(target), target),
            false => PACKED.iter().position(|&packed| packed == self).map(|index| counter_masks(target)[index]),
        }
    }
}

/// The bits of `s_waitcnt_depctr` that hold a counter such as `va_vdst`.
pub(super) fn dependency_field(name: &str, target: &Target) -> Option<u16> {
    let counter = dependency_counters(target).find(|counter| counter.name.strip_prefix("depctr_") == Some(name))?;
    Some(counter.max << counter.shift)
}

/// Each kind of memory operation has a counter and a wait instruction of its own.
pub(super) fn has_split_counters(target: &Target) -> bool {
    target.generation() >= 12
}

/// A number for each counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Waits([u8; Counter::ALL.len()]);

impl Index<Counter> for Waits {
    type Output = u8;

    fn index(&self, counter: Counter) -> &u8 {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for Waits {
    fn index_mut(&mut self, counter: Counter) -> &mut u8 {
        &mut self.0[counter as usize]
    }
}

/// In `Waits`, a counter that is not waited on.
pub const UNLIMITED: u8 = u8::MAX;

impl Waits {
    pub const NONE: Waits = Waits([UNLIMITED; Counter::ALL.len()]);
    pub const IDLE: Waits = Waits([0; Counter::ALL.len()]);

    pub fn limits(&self) -> impl Iterator<Item = (Counter, u8)> + use<> {
        Counter::ALL.into_iter().zip(self.0).filter(|&(_, limit)| limit != UNLIMITED)
    }

    pub fn tighten(&mut self, counter: Counter, limit: u8) {
        self[counter] = self[counter].min(limit);
    }

    pub fn tighten_all(&mut self, other: &Waits) {
        self.0 = std::array::from_fn(|index| self.0[index].min(other.0[index]));
    }

    /// The instructions that wait for these values.
    pub fn instructions(&self, target: &Target) -> Vec<String> {
        let is_split = has_split_counters(target);
        let (mut lines, mut packed, mut dependencies) = (Vec::new(), String::new(), String::new());
        for (counter, limit) in self.limits() {
            let name = counter.name(target);
            match counter {
                _ if counter.is_dependency() => dependencies += &format!(" depctr_{name}({limit})"),
                _ if is_split => lines.push(format!("s_wait_{name} {limit}")),
                _ if PACKED.contains(&counter) => packed += &format!(" {name}({limit})"),
                _ => lines.push(format!("s_waitcnt_{name} null, {limit}")),
            }
        }
        if !packed.is_empty() {
            lines.insert(0, format!("s_waitcnt{packed}"));
        }
        if !dependencies.is_empty() {
            lines.push(format!("{}{dependencies}", if is_split { "s_wait_alu" } else { "s_waitcnt_depctr" }));
        }
        lines
    }
}
