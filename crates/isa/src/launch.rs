//! What the hardware puts in a wave's registers before its first instruction, as LLVM's AMDGPUUsage gives it.

use crate::{Feature, Register, RegisterFile, Target};

/// A kernel's first instruction lies at a multiple of this.
pub const ENTRY_ALIGNMENT: u32 = 256;
pub const DESCRIPTOR_ALIGNMENT: u32 = 64;
pub const LARGEST_WORKGROUP: u32 = 1024;
/// The width of each of the packed work-item ids.
pub const WORK_ITEM_ID_BITS: u32 = 10;
/// Where [`LaunchValue::WaveId`] has the wave's number.
pub const WAVE_ID_BITS: u32 = 31 << 25;
/// Holds [`LaunchValue::WorkgroupIdsYZ`].
pub const WORKGROUP_IDS_YZ: Register = Register::new(RegisterFile::Ttmp, 7, 1);
/// From this byte on, the dispatch packet has the workgroup's size along each axis, in 16 bits each.
pub const DISPATCH_PACKET_SIZES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    pub const ALL: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];

    pub fn name(self) -> &'static str {
        ["x", "y", "z"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaunchValue {
    ScratchResource,
    DispatchPointer,
    QueuePointer,
    KernargPointer,
    DispatchId,
    FlatScratchInit,
    ScratchSize,
    WorkgroupCount(Axis),
    /// The preloaded word at this byte of the arguments.
    Argument {
        offset: u32,
    },
    WorkgroupId(Axis),
    /// Y in the low half, and in the high half z or else zero.
    WorkgroupIdsYZ {
        has_z: bool,
    },
    /// In [`WAVE_ID_BITS`].
    WaveId,
    /// The workgroup's place in its cluster.
    ClusterInfo,
    WorkgroupInfo,
    ScratchOffset,
    WorkItemId(Axis),
    /// The work-item ids of the first `axes` axes, with x in the lowest bits. The other bits are zero.
    PackedWorkItemIds {
        axes: u8,
    },
    /// A bit for each lane that has a work-item.
    Exec,
    Mode,
    FlatScratch,
}

/// What a descriptor asks to be given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaunchRequest {
    /// The values of [`LaunchValue::USER`] that are enabled, in that order.
    pub user_values: Vec<LaunchValue>,
    /// The words of the arguments that are preloaded into SGPRs.
    pub preloaded: std::ops::Range<u32>,
    /// The number of user SGPRs, which may be more than their values take. The system SGPRs come next.
    pub user_sgprs: u32,
    pub workgroup_ids: [bool; 3],
    pub workgroup_info: bool,
    pub scratch: bool,
    /// 1 to 3.
    pub work_item_axes: u8,
}

impl LaunchValue {
    /// What user SGPRs can hold ahead of the preloaded arguments, in its order. Only code object version 2 has the counts.
    pub const USER: [LaunchValue; 10] = [
        LaunchValue::ScratchResource,
        LaunchValue::DispatchPointer,
        LaunchValue::QueuePointer,
        LaunchValue::KernargPointer,
        LaunchValue::DispatchId,
        LaunchValue::FlatScratchInit,
        LaunchValue::ScratchSize,
        LaunchValue::WorkgroupCount(Axis::X),
        LaunchValue::WorkgroupCount(Axis::Y),
        LaunchValue::WorkgroupCount(Axis::Z),
    ];

    fn words(self) -> u8 {
        use LaunchValue::*;
        match self {
            ScratchResource => 4,
            DispatchPointer | QueuePointer | KernargPointer | DispatchId | FlatScratchInit | FlatScratch => 2,
            _ => 1,
        }
    }
}

impl LaunchRequest {
    /// Every register that is set when a wave starts. `m0`, `vcc` and `scc` never are.
    pub fn initial_registers(&self, target: &Target, wave_size: u8) -> Vec<(Register, LaunchValue)> {
        let preloaded = self.preloaded.clone().map(|word| LaunchValue::Argument { offset: 4 * word });
        let mut registers = in_sgprs(0, self.user_values.iter().copied().chain(preloaded));
        let after_user = registers.last().map_or(0, |(register, _)| register.end()).max(self.user_sgprs as u16);

        let ids_in_ttmps = target.has(Feature::ArchitectedSgprs);
        let sets_up_scratch = target.has(Feature::ArchitectedFlatScratch);
        let ids =
            Axis::ALL.map(|axis| (self.workgroup_ids[axis as usize] && !ids_in_ttmps, LaunchValue::WorkgroupId(axis)));
        let system = ids.into_iter().chain([
            (self.workgroup_info, LaunchValue::WorkgroupInfo),
            (self.scratch && !sets_up_scratch, LaunchValue::ScratchOffset),
        ]);
        registers.extend(in_sgprs(after_user, system.filter_map(|(is_on, value)| is_on.then_some(value))));

        let [_, has_y, has_z] = self.workgroup_ids;
        let (axes, is_packed) = (self.work_item_axes, target.has(Feature::PackedTid) && self.work_item_axes > 1);
        let fixed = [
            (target.has(Feature::Clusters), RegisterFile::Ttmp, 6, LaunchValue::ClusterInfo),
            (
                ids_in_ttmps && (has_y || has_z),
                RegisterFile::Ttmp,
                WORKGROUP_IDS_YZ.first,
                LaunchValue::WorkgroupIdsYZ { has_z },
            ),
            (ids_in_ttmps, RegisterFile::Ttmp, 8, LaunchValue::WaveId),
            (ids_in_ttmps, RegisterFile::Ttmp, 9, LaunchValue::WorkgroupId(Axis::X)),
            (is_packed, RegisterFile::Vgpr, 0, LaunchValue::PackedWorkItemIds { axes }),
            (!is_packed, RegisterFile::Vgpr, 0, LaunchValue::WorkItemId(Axis::X)),
            (!is_packed && axes > 1, RegisterFile::Vgpr, 1, LaunchValue::WorkItemId(Axis::Y)),
            (!is_packed && axes > 2, RegisterFile::Vgpr, 2, LaunchValue::WorkItemId(Axis::Z)),
            (self.scratch && sets_up_scratch, RegisterFile::FlatScratch, 0, LaunchValue::FlatScratch),
            (true, RegisterFile::Mode, 0, LaunchValue::Mode),
        ];
        let present = fixed.into_iter().filter(|(is_on, ..)| *is_on);
        registers.extend(present.map(|(_, file, first, value)| (Register::new(file, first, value.words()), value)));
        registers.push((Register::new(RegisterFile::Exec, 0, wave_size / 32), LaunchValue::Exec));
        registers
    }

    /// How many bytes of code the firmware skips when it has preloaded the arguments. Older firmware runs them, so they
    /// hold the loads that it leaves undone.
    pub fn preload_prologue_bytes(&self, target: &Target) -> Option<u32> {
        (!self.preloaded.is_empty() && !target.has(Feature::Gfx1250Insts)).then_some(256)
    }
}

fn in_sgprs(mut next: u16, values: impl Iterator<Item = LaunchValue>) -> Vec<(Register, LaunchValue)> {
    let place = |value: LaunchValue| {
        let register = Register::new(RegisterFile::Sgpr, next, value.words());
        next = register.end();
        (register, value)
    };
    values.map(place).collect()
}

/// The code of a kernel that stores each lane's index to the buffer that is its first argument.
pub fn first_kernel(target: &Target) -> Vec<&'static str> {
    let (load, wait) = match target.generation() {
        ..11 => ("s_load_dwordx2 s[4:5], s[0:1], 0", "s_waitcnt lgkmcnt(0)"),
        11 => ("s_load_b64 s[4:5], s[0:1], 0", "s_waitcnt lgkmcnt(0)"),
        _ => ("s_load_b64 s[4:5], s[0:1], 0", "s_wait_kmcnt 0"),
    };
    let store: &[&str] = match target.generation() {
        ..9 => &[
            "s_mov_b32 s6, -1 ; s[4:7] is a buffer resource: no size limit, 32-bit elements",
            "s_mov_b32 s7, 0x27000",
            "buffer_store_dword v0, v1, s[4:7], 0 offen",
        ],
        9 | 10 => &["global_store_dword v1, v0, s[4:5]"],
        _ => &["global_store_b32 v1, v0, s[4:5]"],
    };
    [&[load, "v_lshlrev_b32 v1, 2, v0", wait], store, &["s_endpgm"]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Processor;

    fn layout(processor: &str, request: &LaunchRequest) -> String {
        let target = Target::new(Processor::from_name(processor).unwrap());
        let registers = request.initial_registers(&target, target.wave_size());
        let shown = registers.iter().filter(|(_, value)| !matches!(value, LaunchValue::Exec | LaunchValue::Mode));
        shown.map(|(register, value)| format!("{register}={value:?}")).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_generation_has_its_layout() {
        let request = LaunchRequest {
            user_values: vec![LaunchValue::KernargPointer],
            user_sgprs: 6,
            workgroup_ids: [false, true, false],
            scratch: true,
            work_item_axes: 2,
            ..LaunchRequest::default()
        };
        assert_eq!(
            layout("gfx906", &request),
            "s[0:1]=KernargPointer s6=WorkgroupId(Y) s7=ScratchOffset v0=WorkItemId(X) v1=WorkItemId(Y)"
        );
        assert_eq!(
            layout("gfx942", &LaunchRequest { preloaded: 2..3, user_sgprs: 0, ..request.clone() }),
            "s[0:1]=KernargPointer s2=Argument { offset: 8 } s3=WorkgroupId(Y) v0=PackedWorkItemIds { axes: 2 } \
             flat_scratch=FlatScratch"
        );
        assert_eq!(
            layout("gfx1201", &LaunchRequest { scratch: false, work_item_axes: 1, ..request }),
            "s[0:1]=KernargPointer ttmp7=WorkgroupIdsYZ { has_z: false } ttmp8=WaveId ttmp9=WorkgroupId(X) \
             v0=WorkItemId(X)"
        );
    }
}
