//! From an instruction to the work that it asks of a compute unit.

use amdgcn_isa::semantics::{Control, Counter, Direction, Unit, class};
use amdgcn_isa::{Instruction, Role};

use crate::rates::{FETCH_BYTES, ISSUE_CYCLES, LEAST_BANK_CYCLES, RUN_THAT_OUTPACES_FETCH};
use crate::work::{LdsWork, Locality, MemoryWork, VectorWork, Work};

/// What only the code around an instruction shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Circumstances {
    /// For a branch.
    pub is_taken: bool,
    /// For an access to LDS.
    pub conflict_cycles: u32,
    /// For an access to memory: the size of the cache lines that a wave touches, where its addresses are known.
    pub touched_bytes: Option<u32>,
}

impl Work {
    pub fn of(instruction: &Instruction, circumstances: Circumstances) -> Work {
        let classes = instruction.classes();
        let cycles = instruction.least_cycles().map_or(ISSUE_CYCLES, |(_, cycles)| cycles);
        match instruction.unit() {
            Unit::Salu => Work::Scalar,
            Unit::Smem => Work::ScalarLoad,
            Unit::Valu | Unit::Trans => Work::Vector(VectorWork {
                cycles,
                writes_scalar: classes.intersects(class::WRITES_SCALAR | class::WRITES_EXEC),
                waits_for_matrix: classes.intersects(class::DOT | class::FMA_F64) || is_packed_f32(instruction),
            }),
            Unit::Matrix => Work::Matrix {
                cycles,
                is_scaled: instruction.matrix_product().is_some_and(|product| product.is_scaled),
                occupies_valu: !classes.contains(class::XDL),
            },
            Unit::Lds => Work::Lds(lds_work(instruction, circumstances.conflict_cycles)),
            Unit::Vmem => {
                let bytes = instruction.memory_traffic() as u32;
                let moved_bytes = circumstances.touched_bytes.unwrap_or(bytes);
                Work::Memory(MemoryWork { bytes, moved_bytes, locality: locality(instruction) })
            }
            Unit::Export | Unit::Sequencer => control_work(instruction, circumstances.is_taken),
        }
    }
}

/// Of the packed instructions, only those on f32 have a pair of registers as their result.
fn is_packed_f32(instruction: &Instruction) -> bool {
    instruction.encoding() == amdgcn_isa::Encoding::Vop3p
        && instruction.register(Role::Vdst).is_some_and(|result| result.count == 2)
}

fn locality(instruction: &Instruction) -> Locality {
    let is_load = instruction.memory().is_some_and(|access| access.direction == Direction::Load);
    if is_load && instruction.classes().contains(class::SCRATCH) {
        Locality::Reloaded
    } else if is_load && instruction.has_nt() {
        Locality::Streamed
    } else {
        Locality::Unknown
    }
}

fn lds_work(instruction: &Instruction, conflict_cycles: u32) -> LdsWork {
    let registers = |role: Role| instruction.register(role).map_or(0, |register| u32::from(register.count));
    let returned_registers = registers(Role::Vdst);
    // Lane exchanges have no address in LDS, and pass through its crossbar as a read of one register does.
    let least = instruction.least_cycles().map_or(0, |(_, cycles)| cycles).max(LEAST_BANK_CYCLES);
    let reads_and_writes = instruction.memory().is_some_and(|access| access.direction == Direction::Atomic);
    LdsWork {
        sent_registers: registers(Role::Addr) + registers(Role::Data0) + registers(Role::Data1),
        returned_registers,
        bank_cycles: (least + conflict_cycles) << u32::from(reads_and_writes),
    }
}

fn control_work(instruction: &Instruction, is_taken: bool) -> Work {
    let (classes, waits) = (instruction.classes(), instruction.waits());
    match instruction.control() {
        Control::Branch(_) => Work::Branch { is_conditional: true, is_taken },
        Control::Jump => Work::Branch { is_conditional: false, is_taken: true },
        _ if classes.contains(class::WAIT) => Work::Wait { vmcnt: waits[Counter::Load], lgkmcnt: waits[Counter::Ds] },
        _ if classes.contains(class::AWAITS_BARRIER) => Work::Barrier,
        _ if classes.contains(class::SETS_PRIORITY) => {
            Work::SetPriority(instruction.number(Role::Simm16).unwrap_or(0) as u8 & 3)
        }
        _ => Work::Pause { cycles: ISSUE_CYCLES * u32::from(instruction.wait_states().unwrap_or(1)) },
    }
}

/// Whether an 8-byte instruction at this address ends in a line that the fetch has had no time for, because
/// `long_instructions_before` others of its size came right before it.
pub fn is_fetched_late(address: u32, long_instructions_before: u32) -> bool {
    address % FETCH_BYTES == FETCH_BYTES - 4 && long_instructions_before >= RUN_THAT_OUTPACES_FETCH
}
