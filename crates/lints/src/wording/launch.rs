//! What a wave starts with, in words.

use std::ops::Range;

use amdgcn_flow::launch::Launch;
use amdgcn_isa::launch::{Axis, LaunchValue, WORK_ITEM_ID_BITS};

/// A name from the user's file, made safe to stand in a code span.
pub(super) fn spannable(name: &str) -> String {
    name.replace('`', "'").replace(char::is_control, " ")
}

/// Such as "argument `x`", "the high half of argument `x`" or "bytes 24 to 27 of the arguments".
pub fn describe_argument_bytes(launch: &Launch, bytes: Range<u32>) -> String {
    let Some(argument) = launch.argument_at(bytes.start).filter(|argument| bytes.end <= argument.bytes().end) else {
        return format!("bytes {} to {} of the arguments", bytes.start, bytes.end - 1);
    };
    let (name, start) = (spannable(&argument.name), bytes.start - argument.offset);
    match (argument.size, start, bytes.len()) {
        _ if bytes == argument.bytes() => format!("argument `{name}`"),
        (8, 0, 4) => format!("the low half of argument `{name}`"),
        (8, 4, 4) => format!("the high half of argument `{name}`"),
        (_, _, length) => format!("bytes {start} to {} of argument `{name}`", start + length as u32 - 1),
    }
}

pub fn describe_launch_value(value: LaunchValue, launch: &Launch) -> String {
    use LaunchValue::*;
    String::from(match value {
        ScratchResource => "the buffer resource of scratch memory",
        DispatchPointer => "the address of the dispatch packet",
        QueuePointer => "the address of the queue",
        KernargPointer => "the address of the arguments",
        DispatchId => "the launch's serial number",
        FlatScratchInit => "what `flat_scratch` is set up from",
        ScratchSize => "the bytes of scratch memory per lane",
        WorkgroupCount(axis) => return format!("the number of workgroups in {}", axis.name()),
        Argument { offset } => return describe_argument_bytes(launch, offset..offset + 4),
        WorkgroupId(axis) => return format!("workgroup {}", axis.name()),
        WorkgroupIdsYZ { has_z: false } => "workgroup y",
        WorkgroupIdsYZ { has_z: true } => "workgroup y in the low half, and z in the high half",
        WaveId => "the wave's number, in bits 25 to 29",
        ClusterInfo => "the workgroup's place in its cluster",
        WorkgroupInfo => "the workgroup's number of waves, and whether this is the first",
        ScratchOffset => "the wave's offset into scratch memory",
        WorkItemId(axis) => return format!("work-item {}", axis.name()),
        PackedWorkItemIds { axes } => {
            let names = amdgcn_assembler::wording::list(
                Axis::ALL.map(|axis| axis.name().to_owned()).into_iter().take(axes.into()),
                "and",
            );
            return format!("work-item {names}, in {WORK_ITEM_ID_BITS} bits each");
        }
        Exec => "a bit for each lane that has a work-item",
        Mode => "the descriptor's rounding and denormal modes",
        FlatScratch => "the address of the wave's scratch memory",
    })
}
