//! All that the checks need of one instruction, worked out once for each distinct instruction.

use std::sync::{Arc, LazyLock, OnceLock};

use amdgcn_isa::semantics::class::{ANYTHING, NOP, OPAQUE, SALU, SOPP};
use amdgcn_isa::semantics::{Control, InstructionClass, Opcode, Queue, Queues, VgprAddressing, Waits};
use amdgcn_isa::{Instruction, RegisterFile, Role};
use smallvec::{SmallVec, smallvec};

use super::meaning::Meaning;
use super::{Machine, RegisterAccess, RegisterAccesses, RegisterFilter};

/// What sets an instruction's hazards, registers aside. Programs have few distinct kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub classes: InstructionClass,
    /// For a matrix instruction: 2, 4, 8 or 16.
    pub passes: u8,
}

impl Kind {
    /// Every table of kinds starts with these: code that is not known, and the padding of an alignment.
    pub(super) const FIXED: [Kind; 2] = [
        Kind { classes: ANYTHING.union(OPAQUE), passes: 0 },
        Kind { classes: ANYTHING.union(SALU).union(SOPP).union(NOP), passes: 0 },
    ];
}

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    Next,
    /// Goes on, with its own address in this register: perhaps the start of a long jump.
    TakesAddress(u8),
    Branch,
    Jump,
    /// To the address in this register.
    ComputedJump(u8),
    Call,
    End,
}

impl Exit {
    pub(super) fn of(instruction: &Instruction) -> Exit {
        let register = |role: Role| instruction.register(role).map_or(u8::MAX, |register| register.first as u8);
        match instruction.control() {
            Control::Next | Control::Trap => Exit::Next,
            Control::TakesAddress => Exit::TakesAddress(register(Role::Sdst)),
            Control::Branch(_) => Exit::Branch,
            Control::Jump => Exit::Jump,
            Control::ComputedJump | Control::RelativeJump => Exit::ComputedJump(register(Role::Src0)),
            Control::Call | Control::ComputedCall => Exit::Call,
            Control::End => Exit::End,
        }
    }

    pub(super) fn falls_through(self) -> bool {
        !matches!(self, Exit::Jump | Exit::ComputedJump(_) | Exit::End)
    }
}

#[derive(Clone, Debug)]
pub struct Summary {
    pub classes: InstructionClass,
    /// An index into the table of kinds.
    pub kind: u32,
    /// `None` for what is no instruction.
    pub opcode: Option<Opcode>,
    pub control: Control,
    /// The instruction's operands, and then its implicit registers apart from those in `implicit`.
    pub accesses: RegisterAccesses,
    /// `scc`, and the `exec` that no operand names and that it reads. Nearly every instruction has one of these.
    pub implicit: SmallVec<[RegisterAccess; 2]>,
    /// `accesses` lacks some registers, since their numbers are not known or are indexed.
    pub has_unknown_registers: bool,
    /// Hold the registers of `accesses`.
    pub touched: RegisterFilter,
    pub written: RegisterFilter,
    pub waits: Waits,
    /// False if `waits` stands in for a count that is not known.
    pub waits_are_exact: bool,
    pub queues: Queues,
    pub translation_queue: Option<Queue>,
    pub sets_expert_scheduling: Option<bool>,
    /// The wait states that it provides.
    pub states: u8,
    /// The hardware register of `s_setreg` and `s_getreg`, or the `wait_vdst` of an LDS-direct load.
    pub value: Option<u8>,
    pub(super) addressing: Option<VgprAddressing>,
    /// Few instructions ever need their formulas, and those need it in several runs.
    meaning: OnceLock<Option<Arc<Meaning>>>,
}

/// No hazard needs more wait states.
pub(super) const LONGEST_PADDING: u32 = 32;

impl Summary {
    pub(super) fn new(instruction: &Instruction, machine: &Machine, kind_index: impl FnOnce(Kind) -> u32) -> Summary {
        let (mut accesses, mut implicit, mut has_unknown_registers) = (RegisterAccesses::new(), SmallVec::new(), false);
        let classes = instruction.classes_and_uses(|used| {
            let file = used.register.file;
            let is_implicit =
                file == RegisterFile::Scc || file == RegisterFile::Exec && used.role.is_none() && used.reads;
            has_unknown_registers |= used.relative || !used.register.known;
            match RegisterAccess::of(&used) {
                Some(access) if is_implicit => implicit.push(access),
                Some(access) => accesses.push(access),
                None => {}
            }
        });
        let (touched, written) = filters(&accesses);
        Summary {
            classes,
            kind: kind_index(Kind { classes, passes: instruction.matrix_passes().unwrap_or(0) }),
            opcode: Some(instruction.opcode()),
            control: instruction.control(),
            implicit,
            has_unknown_registers,
            waits: instruction.waits(),
            waits_are_exact: instruction.waits_are_exact(),
            queues: instruction.queues_on_all(&machine.candidates),
            translation_queue: instruction.translation_queue(),
            sets_expert_scheduling: instruction.sets_expert_scheduling(),
            states: instruction.wait_states().unwrap_or(u8::MAX).min(LONGEST_PADDING as u8),
            value: instruction.hardware_register().map(|register| register.id).or(instruction.valus_left_running()),
            meaning: OnceLock::new(),
            addressing: instruction.vgpr_addressing(),
            touched,
            written,
            accesses,
        }
    }

    fn fixed(kind: u32, states: u8) -> Summary {
        Summary {
            classes: Kind::FIXED[kind as usize].classes,
            kind,
            opcode: None,
            control: Control::Next,
            accesses: RegisterAccesses::new(),
            implicit: SmallVec::new(),
            has_unknown_registers: false,
            touched: RegisterFilter::default(),
            written: RegisterFilter::default(),
            waits: Waits::NONE,
            waits_are_exact: false,
            queues: Queues::new(),
            translation_queue: None,
            sets_expert_scheduling: None,
            states,
            value: None,
            meaning: OnceLock::new(),
            addressing: None,
        }
    }

    /// An instruction of which only the classes and one operand are known, such as a compiler puts next to inline asm.
    pub fn stand_in(kind: u32, classes: InstructionClass, access: RegisterAccess) -> Summary {
        Summary { kind, classes, ..Summary::fixed(1, 1) }.with_accesses(smallvec![access])
    }

    /// Stands for code that is not known.
    pub(super) fn opaque() -> &'static Summary {
        static OPAQUE_CODE: LazyLock<Summary> = LazyLock::new(|| Summary::fixed(0, 1));
        &OPAQUE_CODE
    }

    pub(super) fn padding(nops: u8) -> &'static Summary {
        static PADDING: LazyLock<Vec<Summary>> =
            LazyLock::new(|| (0..=LONGEST_PADDING).map(|states| Summary::fixed(1, states as u8)).collect());
        &PADDING[usize::from(nops)]
    }

    pub(super) fn with_accesses(self, accesses: RegisterAccesses) -> Summary {
        let (touched, written) = filters(&accesses);
        Summary { accesses, touched, written, meaning: OnceLock::new(), ..self }
    }

    /// `instruction` is the one that this summarises. A step with VGPR banks has a summary of its own, so `banks` is
    /// the same in every call.
    pub(crate) fn meaning(&self, instruction: &Instruction, banks: u8) -> Option<&Meaning> {
        self.meaning.get_or_init(|| Meaning::of(instruction, banks).map(Arc::new)).as_deref()
    }

    /// Whether it is in all of these classes.
    pub fn is(&self, class: InstructionClass) -> bool {
        self.classes.contains(class)
    }

    /// Whether the step is data, or a line that does not assemble.
    pub fn is_unknown(&self) -> bool {
        self.is(OPAQUE) && !self.control.is_call()
    }

    /// Whether the step may read and write registers that are not among its accesses.
    pub fn may_access_any(&self) -> bool {
        self.is(OPAQUE) || self.has_unknown_registers
    }

    /// With the implicit ones, which come last.
    pub fn all_accesses(&self) -> impl Iterator<Item = &RegisterAccess> + Clone {
        self.accesses.iter().chain(&self.implicit)
    }

    pub fn writes(&self) -> impl Iterator<Item = &RegisterAccess> {
        self.accesses.iter().filter(|access| access.writes)
    }

    pub fn reads(&self) -> impl Iterator<Item = &RegisterAccess> {
        self.accesses.iter().filter(|access| access.reads)
    }
}

/// One filter for all the registers, and one for those that are written.
fn filters(accesses: &[RegisterAccess]) -> (RegisterFilter, RegisterFilter) {
    accesses.iter().fold(Default::default(), |(touched, written), access| {
        let filter = RegisterFilter::of(access.registers);
        (touched | filter, if access.writes { written | filter } else { written })
    })
}
