//! All that the checks need of one instruction, worked out once for each distinct instruction.

use std::sync::LazyLock;

use amdgcn_isa::{Instruction, Property, Role};

use super::condition;
use super::counters::{self, Queues, Waits};
use super::touch::{self, Signature, Slot, Touch, Touches};
use super::traits::{self, Trait, Traits};
use super::{Machine, Test};

/// What sets an instruction's hazards, registers aside. Programs have few distinct kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub traits: Traits,
    /// For a matrix instruction: 2, 4, 8 or 16.
    pub passes: u8,
}

impl Kind {
    /// Every table of kinds starts with these.
    pub(super) const FIXED: [Kind; 2] = [
        Kind { traits: Traits::of(&[Trait::Anything, Trait::Opaque]), passes: 0 },
        Kind { traits: Traits::of(&[Trait::Anything, Trait::Salu, Trait::Sopp]), passes: 0 },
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
        match instruction.mnemonic() {
            "s_getpc_b64" | "s_get_pc_i64" => Exit::TakesAddress(register(Role::Sdst)),
            "s_setpc_b64" | "s_set_pc_i64" | "s_add_pc_i64" | "s_rfe_b64" | "s_rfe_i64" | "s_cbranch_join" => {
                Exit::ComputedJump(register(Role::Src0))
            }
            "s_branch" => Exit::Jump,
            "s_code_end" => Exit::End,
            name if name.starts_with("s_endpgm") => Exit::End,
            name if name.starts_with("s_subvector_loop") => Exit::Branch,
            _ if instruction.is(Property::Call) => Exit::Call,
            _ if instruction.is(Property::Branch) => Exit::Branch,
            _ => Exit::Next,
        }
    }

    pub(super) fn falls_through(self) -> bool {
        !matches!(self, Exit::Jump | Exit::ComputedJump(_) | Exit::End)
    }
}

/// How the VGPR numbers in instructions are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Addressing {
    /// With the high bits that `s_set_vgpr_msb` gave.
    Banks(u8),
    /// After `s_set_gpr_idx_on`.
    Indexed,
    Unknown,
}

impl Addressing {
    pub(super) const PLAIN: Addressing = Addressing::Banks(0);

    fn set_by(instruction: &Instruction) -> Option<Addressing> {
        match instruction.mnemonic() {
            "s_set_gpr_idx_on" => Some(Addressing::Indexed),
            "s_set_gpr_idx_off" => Some(Addressing::PLAIN),
            "s_set_vgpr_msb" => {
                Some(instruction.number(Role::Simm16).map_or(Addressing::Unknown, |bits| Addressing::Banks(bits as u8)))
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Summary {
    pub traits: Traits,
    /// An index into the table of kinds.
    pub kind: u32,
    pub mnemonic: &'static str,
    pub touches: Touches,
    pub touched: Signature,
    pub written: Signature,
    pub waits: Waits,
    /// False if `waits` stands in for a count that is not known.
    pub waits_are_exact: bool,
    pub queues: Queues,
    /// The wait states that it provides.
    pub states: u8,
    /// The hardware register of `s_setreg` and `s_getreg`, or the `wait_vdst` of an LDS-direct load.
    pub value: u8,
    pub(super) test: Option<Test>,
    /// It sets one SGPR to another plus this.
    pub(super) copy_offset: Option<i16>,
    pub(super) addressing: Option<Addressing>,
}

/// No hazard needs more wait states.
pub(super) const LONGEST_PADDING: u32 = 32;

impl Summary {
    pub(super) fn new(instruction: &Instruction, machine: &Machine, kind_index: impl FnOnce(Kind) -> u32) -> Summary {
        let touches = touch::touches(instruction);
        let waits = Waits::of(instruction, &machine.target);
        let traits = traits::classify(instruction, &machine.target, &touches, &waits);
        let immediate = if traits.has(Trait::Salu) { instruction.number(Role::Simm16) } else { None };
        let value = match traits.has(Trait::LdsDirect) {
            true => traits::valus_left_running(instruction).unwrap_or(0),
            false => immediate.unwrap_or(0) & traits::HARDWARE_REGISTER_ID,
        };
        let states = match instruction.mnemonic() {
            "s_nop" => immediate.map_or(LONGEST_PADDING as i64, |count| (count & 0xffff) + 1),
            _ => 1,
        };
        let summary = Summary {
            traits,
            kind: kind_index(Kind { traits, passes: passes(instruction, traits, &touches, machine) }),
            mnemonic: instruction.mnemonic(),
            waits,
            waits_are_exact: !instruction.has_unknown() && !counters::adds_register(instruction),
            queues: counters::queues(instruction, traits, machine),
            states: states.min(LONGEST_PADDING.into()) as u8,
            value: value as u8,
            test: Test::of(instruction, &touches),
            copy_offset: condition::copy_offset(instruction, &touches),
            addressing: Addressing::set_by(instruction),
            ..Summary::fixed(0, 0)
        };
        summary.with_touches(touches)
    }

    fn fixed(kind: u32, states: u8) -> Summary {
        Summary {
            traits: Kind::FIXED[kind as usize].traits,
            kind,
            mnemonic: "",
            touches: Touches::new(),
            touched: Signature::default(),
            written: Signature::default(),
            waits: Waits::NONE,
            waits_are_exact: false,
            queues: Queues::new(),
            states,
            value: 0,
            test: None,
            copy_offset: None,
            addressing: None,
        }
    }

    /// Stands for code that is not known.
    pub(super) fn opaque() -> &'static Summary {
        static OPAQUE: LazyLock<Summary> = LazyLock::new(|| Summary::fixed(0, 1));
        &OPAQUE
    }

    pub(super) fn padding(nops: u8) -> &'static Summary {
        static PADDING: LazyLock<Vec<Summary>> =
            LazyLock::new(|| (0..=LONGEST_PADDING).map(|states| Summary::fixed(1, states as u8)).collect());
        &PADDING[usize::from(nops)]
    }

    pub(super) fn with_touches(mut self, touches: Touches) -> Summary {
        let signature = |wanted: fn(&&Touch) -> bool| {
            touches.iter().filter(wanted).fold(Signature::default(), |all, touch| all | Signature::of(touch.registers))
        };
        self.touched = signature(|_| true);
        self.written = signature(|touch| touch.writes);
        self.touches = touches;
        self
    }

    pub fn is(&self, member: Trait) -> bool {
        self.traits.has(member)
    }

    pub fn writes(&self) -> impl Iterator<Item = &Touch> {
        self.touches.iter().filter(|touch| touch.writes)
    }

    pub fn reads(&self) -> impl Iterator<Item = &Touch> {
        self.touches.iter().filter(|touch| touch.reads)
    }
}

/// For gfx1250's WMMA, the number of VALU instructions that can run beside it.
fn passes(instruction: &Instruction, traits: Traits, touches: &[Touch], machine: &Machine) -> u8 {
    let name = instruction.mnemonic();
    // These take twice as long when an input has 8-bit elements, which shows in its size.
    let has_input_of = |count: u8| {
        touches
            .iter()
            .any(|touch| matches!(touch.slot, Slot::Source0 | Slot::Source1) && touch.registers.count == count)
    };
    if traits.has(Trait::Mfma) && name.ends_with("f8f6f4") {
        (if name.contains("32x32") { 8 } else { 4 }) << u8::from(has_input_of(8))
    } else if traits.has(Trait::Mfma) {
        instruction.latency().unwrap_or(0)
    } else if traits.has(Trait::Wmma) && machine.generation() == 12 && !name.ends_with("_f32") {
        let slow = name.contains("_iu") || (name.ends_with("f8f6f4") && has_input_of(16));
        (if instruction.is(Property::Swmmac) { 2 } else { 4 }) << u8::from(slow)
    } else {
        0
    }
}
