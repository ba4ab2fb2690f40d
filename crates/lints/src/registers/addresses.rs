//! The checks of what a kernel's memory instructions address: its arguments, its pointers and its buffer resources.

use amdgcn_flow::launch::KernelEntry;
use amdgcn_flow::registers::{EffectTracer, UnusedWrites, memory_uses};
use amdgcn_flow::{Function, Machine};

use super::buffer_resource::BadResource;
use super::kernarg::BadLoad;
use super::lost_carry::LostCarry;

pub(super) enum AddressFault {
    BadLoad(BadLoad),
    LostCarry(LostCarry),
    BadResource(BadResource),
}

/// In the order of the accesses at which they show. One fault shows at every access through its pointer.
pub(super) fn faults(
    function: &Function,
    kernel: &KernelEntry,
    unused: &UnusedWrites,
    machine: &Machine,
) -> Vec<AddressFault> {
    let (launch, mut faults) = (&kernel.launch, Vec::new());
    let mut tracer = EffectTracer::new(function, launch);
    for used in memory_uses(function, kernel, unused, |_| true) {
        let (step, pointer) = (used.step, used.pointer.as_ref());
        let by_value = pointer.and_then(|pointer| BadLoad::value_as_pointer(step, pointer, launch));
        faults.extend(by_value.map(AddressFault::BadLoad));
        faults.extend(pointer.and_then(|pointer| LostCarry::of(step, pointer)).map(AddressFault::LostCarry));
        let bad_load = used.argument_load.clone().and_then(|load| BadLoad::of(step, load, launch, &mut tracer));
        faults.extend(bad_load.or_else(|| BadLoad::torn(step, pointer?, launch)).map(AddressFault::BadLoad));
        faults.extend(BadResource::of(function, &used, machine).map(AddressFault::BadResource));
    }
    faults
}
