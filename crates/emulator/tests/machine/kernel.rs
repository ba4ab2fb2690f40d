//! Small kernels with two buffers.
//!
//! When a kernel's own code begins, `s[4:5]` points to the buffer `DATA` and `s[6:7]` to `OUT`. `s2` is the workgroup's
//! number, `v0` the work-item's, and `v1` four times that.

use amdgcn_assembler::{BuildOptions, MemoryFiles, assemble};
use amdgcn_emulator::{
    Buffer, Contents, Fault, Kernel, Launch, Machine, Options, Progress, Region, WaveId, buffer_address,
};
use amdgcn_isa::launch::LaunchRequest;
use amdgcn_isa::{Processor, Target};

pub(crate) const DATA: usize = 0;
pub(crate) const OUT: usize = 1;
pub(crate) const BUFFER_BYTES: u64 = 64 << 10;

/// `DATA` starts with zeros, and nothing has written `OUT`. A `|` separates instructions as the end of a line does.
pub(crate) fn launch(processor: &str, workgroups: u32, work_items: u32, code: &str) -> Launch {
    let target = Target::new(Processor::from_name(processor).unwrap());
    let mut text = format!(".amdgcn_target \"amdgcn-amd-amdhsa--{processor}\"\n");
    for (buffer, register) in [(DATA, 4), (OUT, 6)] {
        text += &format!("s_mov_b32 s{register}, 0\ns_mov_b32 s{}, {}\n", register + 1, buffer_address(buffer) >> 32);
    }
    text += if target.generation() >= 12 { "s_mov_b32 s2, ttmp9\n" } else { "" };
    text += &format!("v_lshlrev_b32 v1, 2, v0\n{}\ns_endpgm\n", code.replace('|', "\n"));
    let program = assemble(&text, &BuildOptions::default(), &MemoryFiles::default());
    assert!(program.findings().is_empty() && program.failures().next().is_none(), "{text}");
    let request =
        LaunchRequest { user_sgprs: 2, workgroup_ids: [true, false, false], work_item_axes: 1, ..Default::default() };
    let zeros = Contents::Bytes(vec![0; BUFFER_BYTES as usize].into());
    Launch {
        target,
        image: program.section_bytes(0).into(),
        kernel: Kernel { request, lds_bytes: 1024, scratch_bytes: 16, ..Kernel::default() },
        workgroups: [workgroups, 1, 1],
        workgroup_size: [work_items, 1, 1],
        dynamic_lds: 0,
        arguments: Vec::new(),
        buffers: [zeros, Contents::Unwritten].map(|contents| Buffer { size: BUFFER_BYTES, contents }).into(),
    }
}

pub(crate) fn run(launch: &Launch) -> Machine {
    amdgcn_emulator::run(launch, &Options { cores: 2, ..Options::default() }, &Progress::default()).unwrap()
}

pub(crate) fn faults(machine: &Machine) -> Vec<Fault> {
    machine.findings().iter().map(|finding| finding.fault.clone()).collect()
}

pub(crate) fn words(machine: &Machine, buffer: usize) -> Vec<u32> {
    let mut bytes = vec![0; BUFFER_BYTES as usize];
    machine.read(Region::Buffer(buffer), WaveId::default(), 0, &mut bytes);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The words of `OUT`, after a run that must end with no finding.
#[track_caller]
pub(crate) fn silent_result(launch: &Launch) -> Vec<u32> {
    let machine = run(launch);
    assert!(machine.is_complete() && machine.findings().is_empty(), "{:#?}", machine.findings());
    words(&machine, OUT)
}

#[track_caller]
pub(crate) fn only_fault(launch: &Launch) -> Fault {
    let [fault] = &faults(&run(launch))[..] else { panic!("{:#?}", run(launch).findings()) };
    fault.clone()
}
