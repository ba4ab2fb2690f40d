//! Each generation's memory counters: what raises them, what waits on them, and how such a wait is written.

use std::ops::{Index, IndexMut};

use amdgcn_isa::{Feature, Instruction, Property, RegisterFile, Role, Target};
use smallvec::SmallVec;

use super::Machine;
use super::traits::{Trait, Traits, is_gds};

/// Named as on gfx12. Before it, `Load` is `vmcnt`, `Ds` is `lgkmcnt` and `Store` is `vscnt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
}

impl Counter {
    pub const ALL: [Counter; 9] = {
        use Counter::*;
        [Load, Export, Ds, Store, Sample, Bvh, Scalar, Async, Tensor]
    };

    pub fn name(self, generation: u8) -> &'static str {
        match self {
            Counter::Load if generation < 12 => "vmcnt",
            Counter::Ds if generation < 12 => "lgkmcnt",
            Counter::Store if generation < 12 => "vscnt",
            Counter::Load => "loadcnt",
            Counter::Export => "expcnt",
            Counter::Ds => "dscnt",
            Counter::Store => "storecnt",
            Counter::Sample => "samplecnt",
            Counter::Bvh => "bvhcnt",
            Counter::Scalar => "kmcnt",
            Counter::Async => "asynccnt",
            Counter::Tensor => "tensorcnt",
        }
    }

    /// The highest value. A wave stalls rather than raise a counter past it.
    pub fn capacity(self, generation: u8) -> u8 {
        match self {
            Counter::Load if generation < 9 => 15,
            Counter::Ds if generation < 10 => 15,
            Counter::Export | Counter::Bvh => 7,
            Counter::Scalar => 31,
            _ => 63,
        }
    }
}

/// A number for each counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

pub const UNLIMITED: u8 = u8::MAX;

impl Waits {
    pub const NONE: Waits = Waits([UNLIMITED; Counter::ALL.len()]);
    pub const IDLE: Waits = Waits([0; Counter::ALL.len()]);

    pub fn limits(&self) -> impl Iterator<Item = (Counter, u8)> {
        Counter::ALL.into_iter().zip(self.0).filter(|&(_, limit)| limit != UNLIMITED)
    }

    pub fn tighten(&mut self, counter: Counter, limit: u8) {
        self[counter] = self[counter].min(limit);
    }

    /// The values to which an instruction lets the counters fall. One that is not known counts as 0.
    pub(super) fn of(instruction: &Instruction, target: &Target) -> Waits {
        let generation = target.generation();
        let mut waits = Waits::NONE;
        let mut limit = |counter: Counter, value: i64| {
            if value < counter.capacity(generation).into() {
                waits[counter] = value as u8;
            }
        };
        if instruction.encoding() == amdgcn_isa::Encoding::Vinterp {
            limit(Counter::Export, instruction.number(Role::WaitExp).unwrap_or(0));
        }
        let Some(name) = instruction.mnemonic().strip_prefix("s_wait") else { return waits };
        let known = !adds_register(instruction);
        let value = instruction.number(Role::Simm16).filter(|_| known).unwrap_or(0) & 0xffff;
        match name {
            "_idle" => return Waits::IDLE,
            "cnt" if generation >= 12 => return Waits::IDLE,
            "cnt" if generation == 11 => {
                limit(Counter::Export, value & 7);
                limit(Counter::Ds, value >> 4 & 63);
                limit(Counter::Load, value >> 10);
            }
            "cnt" => {
                limit(Counter::Load, value & 15 | if generation >= 9 { value >> 14 << 4 } else { 0 });
                limit(Counter::Export, value >> 4 & 7);
                limit(Counter::Ds, value >> 8 & i64::from(Counter::Ds.capacity(generation)));
            }
            "_loadcnt_dscnt" | "_storecnt_dscnt" => {
                limit(if name == "_loadcnt_dscnt" { Counter::Load } else { Counter::Store }, value >> 8 & 63);
                limit(Counter::Ds, value & 63);
            }
            _ => {
                let named = |counter: &Counter| name.rsplit('_').next() == Some(counter.name(generation));
                if let Some(counter) = Counter::ALL.into_iter().find(named) {
                    limit(counter, value);
                }
            }
        }
        waits
    }

    /// The instructions that wait for these values.
    pub fn instructions(&self, generation: u8) -> Vec<String> {
        let limits = self.limits().map(|(counter, limit)| (counter.name(generation), limit));
        if generation >= 12 {
            return limits.map(|(name, limit)| format!("s_wait_{name} {limit}")).collect();
        }
        let fields: String = limits.map(|(name, limit)| format!(" {name}({limit})")).collect();
        vec![format!("s_waitcnt{fields}")]
    }
}

/// As in `s_waitcnt_vmcnt s4, 1`, whose count is known only when it runs.
pub(super) fn adds_register(instruction: &Instruction) -> bool {
    instruction.register(Role::Sdst).is_some_and(|register| register.file != RegisterFile::Null)
}

/// Operations that finish in the order of their issue, unless they are of `Line::Unordered`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Queue {
    pub counter: Counter,
    pub line: Line,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Line {
    Main,
    Gds,
    /// Has yet to read its source registers.
    Sending,
    Unordered,
}

pub(crate) type Queues = SmallVec<[Queue; 2]>;

/// The queues that an instruction joins.
pub(super) fn queues(instruction: &Instruction, traits: Traits, machine: &Machine) -> Queues {
    let split = machine.generation() >= 12;
    let mut queues = Queues::new();
    let mut join = |counter: Counter, line: Line| queues.push(Queue { counter, line });
    let name = instruction.mnemonic();
    if instruction.is(Property::TensorCnt) {
        join(Counter::Tensor, Line::Main);
    } else if instruction.is(Property::AsyncCnt) {
        join(Counter::Async, Line::Unordered);
    } else if name.contains("prefetch") {
        // Nothing comes back, so nothing is counted.
    } else if traits.has(Trait::Vmem) {
        let flat = traits.has(Trait::Flat);
        // gfx7 and gfx8 have no `global_load`, so their flat instructions usually address memory.
        let overtakes = flat && machine.all(|target| target.generation() == 9);
        join(memory_counter(instruction, traits, machine), if overtakes { Line::Unordered } else { Line::Main });
        if flat {
            join(
                Counter::Ds,
                if machine.all(|target| target.generation() < 10) { Line::Unordered } else { Line::Main },
            );
        }
        if instruction.is(Property::Store) && machine.all(|target| target.generation() == 6) {
            join(Counter::Export, Line::Sending);
        }
    } else if traits.has(Trait::Ds) && is_gds(instruction) {
        join(Counter::Ds, Line::Gds);
        join(Counter::Export, Line::Sending);
    } else if traits.has(Trait::Ds) && name != "ds_nop" {
        join(Counter::Ds, Line::Main);
    } else if traits.has(Trait::LdsDirect) {
        join(Counter::Export, Line::Main);
    } else if traits.has(Trait::Export) {
        join(Counter::Export, Line::Sending);
    } else if traits.has(Trait::Smem)
        || ["s_sendmsg", "s_get_barrier_state", "s_barrier_signal_isfirst"].iter().any(|start| name.starts_with(start))
    {
        join(if split { Counter::Scalar } else { Counter::Ds }, Line::Unordered);
    }
    queues
}

fn memory_counter(instruction: &Instruction, traits: Traits, machine: &Machine) -> Counter {
    let returns = instruction.accesses().any(|access| access.writes && access.role.is_some());
    let only_stores =
        instruction.is(Property::Store) && !returns && !traits.has(Trait::LdsDma) && !traits.has(Trait::Sampler);
    let name = instruction.mnemonic();
    let stores = name.starts_with("global_wb") || (only_stores && !name.ends_with("_inv"));
    match machine.generation() {
        _ if stores && machine.all_have(Feature::Vscnt) => Counter::Store,
        12.. if traits.has(Trait::Bvh) => Counter::Bvh,
        12.. if traits.has(Trait::Sampler) => Counter::Sample,
        _ => Counter::Load,
    }
}
