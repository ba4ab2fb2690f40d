//! What becomes of a descriptor's field on another target.

use crate::Target;
use crate::descriptor::{DescriptorField, Key};

#[derive(Clone, Copy, Debug)]
pub enum FieldChange {
    Keep,
    /// The field has to be written, with this value.
    Set(u64),
    Rename(&'static DescriptorField),
    /// The field has to go. That `matters` if the kernel loses a behaviour that it asked for.
    Remove {
        matters: bool,
    },
}

/// `value` is the one that is written, or else the default on `from`.
pub fn field_change(field: &DescriptorField, value: Option<u64>, from: &Target, to: &Target) -> FieldChange {
    use Key::*;
    match field.key {
        EnableScratch if !field.is_on(to) => FieldChange::Rename(ScratchOffset.field()),
        ScratchOffset if !field.is_on(to) => FieldChange::Rename(EnableScratch.field()),
        // These say where things lie, or tune the speed. What the first two gave is seen to at the kernel's entry.
        SegmentBuffer | FlatScratchInit | ReserveFlatScratch | AccumOffset | Wave32 | WgpMode | Prefetch
        | RoundRobin | ForwardProgress | MemoryOrdered
            if !field.is_on(to) =>
        {
            FieldChange::Remove { matters: false }
        }
        // The instructions that these two bear on are compared one by one.
        IeeeMode | Dx10Clamp if !field.is_on(to) => FieldChange::Remove { matters: false },
        // Without IEEE mode, a minimum or a maximum treats NaNs as gfx12 always does.
        IeeeMode if !field.is_on(from) => FieldChange::Set(0),
        // This field only restates the target.
        ReserveXnack if from.processor() != to.processor() => FieldChange::Remove { matters: false },
        _ if !field.is_on(to) => FieldChange::Remove { matters: value != field.default(from) },
        Wave32 if !field.is_on(from) || from.wave_size() != to.wave_size() => {
            FieldChange::Set((to.wave_size() == 32).into())
        }
        // Spread over two compute units, the waves of a workgroup would no longer share their first cache.
        WgpMode if !field.is_on(from) => FieldChange::Set(0),
        _ => FieldChange::Keep,
    }
}
