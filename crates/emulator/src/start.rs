//! What a launch puts in place before the first instruction: the shared memory, and each wave's registers.

use amdgcn_isa::launch::{Axis, DISPATCH_PACKET_SIZES, LaunchValue, WAVE_ID_BITS, WORK_ITEM_ID_BITS};
use amdgcn_isa::{Register, RegisterFile};
use amdgcn_semantics::Modes;
use amdgcn_semantics::memory::ResourceLayout;

use crate::address_space::{ARGUMENTS_ADDRESS, FIXED_REGIONS, FLAT_SCRATCH_BASE, PACKET_ADDRESS, SCRATCH_ADDRESS};
use crate::memory::Area;
use crate::{Contents, Launch, PRIVATE_APERTURE, QUEUE_ADDRESS, Region, SHARED_APERTURE, Wave, WaveId};

pub(crate) fn areas(launch: &Launch) -> Vec<Area> {
    let fixed = FIXED_REGIONS.map(|region| {
        let bytes = match region {
            Region::Image => launch.image.clone(),
            Region::Arguments => launch.arguments[..].into(),
            _ => packet_and_queue(launch).into(),
        };
        Area::new(bytes.len() as u64, Contents::Bytes(bytes))
    });
    fixed
        .into_iter()
        .chain(launch.buffers.iter().map(|buffer| Area::new(buffer.size, buffer.contents.clone())))
        .collect()
}

/// The fields of HSA's `hsa_kernel_dispatch_packet_t` and AMD's `amd_queue_t` that compiled code reads.
fn packet_and_queue(launch: &Launch) -> Vec<u8> {
    const KERNEL_DISPATCH: u16 = 2;
    let queue = (QUEUE_ADDRESS - PACKET_ADDRESS) as usize;
    let mut bytes = vec![0; 2 * queue];
    let mut put = |offset: usize, field: &[u8]| bytes[offset..offset + field.len()].copy_from_slice(field);
    put(0, &KERNEL_DISPATCH.to_le_bytes());
    for axis in 0..3 {
        let (size, grid) =
            (launch.workgroup_size[axis], launch.workgroup_size[axis].wrapping_mul(launch.workgroups[axis]));
        if axis == 0 || grid > 1 {
            put(2, &(axis as u16 + 1).to_le_bytes());
        }
        put(DISPATCH_PACKET_SIZES as usize + 2 * axis, &(size as u16).to_le_bytes());
        put(12 + 4 * axis, &grid.to_le_bytes());
    }
    put(24, &launch.kernel.scratch_bytes.to_le_bytes());
    put(28, &(launch.lds_bytes() as u32).to_le_bytes());
    put(40, &ARGUMENTS_ADDRESS.to_le_bytes());
    put(queue + 0x40, &((SHARED_APERTURE >> 32) as u32).to_le_bytes());
    put(queue + 0x44, &((PRIVATE_APERTURE >> 32) as u32).to_le_bytes());
    bytes
}

/// The waves of all workgroups start alike, but for the few registers that hold a workgroup's id.
pub(crate) struct Starter {
    first_waves: Vec<Wave>,
    ids: Vec<(Register, LaunchValue)>,
}

impl Starter {
    pub(crate) fn new(launch: &Launch) -> Starter {
        let mut ids = launch.kernel.request.initial_registers(&launch.target, launch.target.wave_size());
        ids.retain(|(_, value)| matches!(value, LaunchValue::WorkgroupId(_) | LaunchValue::WorkgroupIdsYZ { .. }));
        let waves = if launch.workgroup_count() == 0 { 0 } else { launch.waves_per_workgroup() };
        Starter { first_waves: (0..waves).map(|wave| first_wave(launch, WaveId { workgroup: 0, wave })).collect(), ids }
    }

    pub(crate) fn waves(&self, launch: &Launch, workgroup: u32) -> Vec<Wave> {
        let mut waves = self.first_waves.clone();
        for wave in &mut waves {
            wave.id.workgroup = workgroup;
            for &(register, value) in &self.ids {
                set_scalars(wave, register, scalar_value(launch, wave.id, value));
            }
        }
        waves
    }
}

fn first_wave(launch: &Launch, id: WaveId) -> Wave {
    let (target, request) = (&launch.target, &launch.kernel.request);
    let pc = launch.kernel.entry.saturating_add(request.preload_prologue_bytes(target).unwrap_or(0));
    let mut wave = Wave::new(id, pc, target.wave_size().into(), launch.first_agpr());
    let constants = [
        (RegisterFile::SharedBase, SHARED_APERTURE),
        (RegisterFile::SharedLimit, SHARED_APERTURE + u64::from(u32::MAX)),
        (RegisterFile::PrivateBase, PRIVATE_APERTURE),
        (RegisterFile::PrivateLimit, PRIVATE_APERTURE + u64::from(u32::MAX)),
        (RegisterFile::FlatScratchBase, FLAT_SCRATCH_BASE),
        (RegisterFile::Exec, 0),
        (RegisterFile::Scc, 0),
    ];
    for (file, bits) in constants {
        set_scalars(&mut wave, Register::new(file, 0, 2), bits.into());
    }
    for (register, value) in request.initial_registers(target, target.wave_size()) {
        if register.file.is_vector() {
            set_work_item_ids(&mut wave, launch, register, value);
        } else {
            set_scalars(&mut wave, register, scalar_value(launch, id, value));
        }
    }
    wave
}

fn set_scalars(wave: &mut Wave, register: Register, bits: u128) {
    for (number, shift) in (register.first..register.end()).zip([0, 32, 64, 96]) {
        wave.set(register.file, number, 0, (bits >> shift) as u32);
    }
}

fn set_work_item_ids(wave: &mut Wave, launch: &Launch, register: Register, value: LaunchValue) {
    let [width, height, _] = launch.workgroup_size;
    let mut id = launch.work_item_id(wave.id.wave, 0);
    for lane in 0..launch.target.wave_size().into() {
        let bits = match value {
            LaunchValue::WorkItemId(axis) => id[axis as usize],
            LaunchValue::PackedWorkItemIds { axes } => {
                id.iter().take(axes.into()).rev().fold(0, |packed, id| packed << WORK_ITEM_ID_BITS | id)
            }
            _ => 0,
        };
        wave.set(register.file, register.first, lane, bits);
        id = match id {
            [x, y, z] if x + 1 < width => [x + 1, y, z],
            [_, y, z] if y + 1 < height => [0, y + 1, z],
            [.., z] => [0, 0, z + 1],
        };
    }
}

fn scalar_value(launch: &Launch, id: WaveId, value: LaunchValue) -> u128 {
    let (target, workgroup) = (&launch.target, launch.workgroup_id(id.workgroup));
    let along = |axis: Axis| u128::from(workgroup[axis as usize]);
    match value {
        LaunchValue::ScratchResource => {
            let words = ResourceLayout::of(target).scratch_resource(SCRATCH_ADDRESS, target.wave_size());
            words.iter().rev().fold(0, |bits, &word| bits << 32 | u128::from(word))
        }
        LaunchValue::DispatchPointer => PACKET_ADDRESS.into(),
        LaunchValue::QueuePointer => QUEUE_ADDRESS.into(),
        LaunchValue::KernargPointer => ARGUMENTS_ADDRESS.into(),
        LaunchValue::FlatScratchInit if target.generation() < 9 => u128::from(launch.kernel.scratch_bytes) << 32,
        LaunchValue::FlatScratchInit | LaunchValue::FlatScratch => SCRATCH_ADDRESS.into(),
        LaunchValue::ScratchSize => launch.kernel.scratch_bytes.into(),
        LaunchValue::WorkgroupCount(axis) => launch.workgroups[axis as usize].into(),
        LaunchValue::Argument { offset } => {
            let bytes = launch.arguments.iter().skip(offset as usize).take(4);
            bytes.rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
        }
        LaunchValue::WorkgroupId(axis) => along(axis),
        LaunchValue::WorkgroupIdsYZ { has_z } => along(Axis::Y) | if has_z { along(Axis::Z) << 16 } else { 0 },
        LaunchValue::WaveId => u128::from(id.wave) << WAVE_ID_BITS.trailing_zeros(),
        // The top bit marks the first wave. From gfx10 on, the wave's number stands from bit 20.
        LaunchValue::WorkgroupInfo => {
            let number = if target.generation() >= 10 { id.wave << 20 } else { 0 };
            (u32::from(id.wave == 0) << 31 | number | launch.waves_per_workgroup()).into()
        }
        LaunchValue::Exec => {
            let wave_size = u32::from(target.wave_size());
            let work_items = launch.workgroup_size.iter().product::<u32>() - id.wave * wave_size;
            (1 << work_items.min(wave_size)) - 1
        }
        LaunchValue::Mode => Modes::initial_register(launch.kernel.rsrc1, target).into(),
        LaunchValue::DispatchId
        | LaunchValue::ClusterInfo
        | LaunchValue::ScratchOffset
        | LaunchValue::WorkItemId(_)
        | LaunchValue::PackedWorkItemIds { .. } => 0,
    }
}
