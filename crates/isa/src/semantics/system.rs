//! The instructions that change how later ones run: hardware registers, messages and the numbering of VGPRs.

use super::class::{ENDS_VGPR_INDEXING, GET_REG, MESSAGE, SET_REG, SETS_VGPR_BANKS, STARTS_VGPR_INDEXING};
use crate::tables::NameKind;
use crate::{Instruction, Role, Target};

/// The operand `hwreg(id, offset, size)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HardwareRegister {
    pub id: u8,
    pub offset: u8,
    pub size: u8,
}

impl HardwareRegister {
    pub fn from_bits(bits: u16) -> HardwareRegister {
        HardwareRegister { id: bits as u8 & 63, offset: (bits >> 6) as u8 & 31, size: (bits >> 11) as u8 + 1 }
    }

    /// Whether the target has one of these names for it.
    pub fn is_named(self, names: &[&str], target: &Target) -> bool {
        NameKind::HardwareRegister.on(target).any(|named| named.value == self.id && names.contains(&named.name))
    }
}

/// The bits of `HW_REG_HW_ID` that differ within a workgroup: a wave's slot in bits 3:0, and its SIMD in bits 5:4.
pub const PLACEMENT_BITS: u32 = 0x3f;

/// Those bits for the first workgroup on an idle compute unit, whose waves go to the four SIMDs in turn.
pub fn first_placement(wave: u32) -> u32 {
    (wave % 4) << 4 | (wave / 4)
}

/// How the VGPR numbers in instructions are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VgprAddressing {
    /// With the high bits that `s_set_vgpr_msb` gave: two for each `RegisterUse::bank_field`.
    Banks(u8),
    /// After `s_set_gpr_idx_on`, `m0` is added to some operands of the VALU.
    Indexed,
    Unknown,
}

impl VgprAddressing {
    pub const PLAIN: VgprAddressing = VgprAddressing::Banks(0);
    /// The VGPRs that an instruction can name.
    pub const BANK_SIZE: u16 = 256;
}

impl Instruction {
    /// What an `s_setreg` or `s_getreg` names, if that is known.
    pub fn hardware_register(&self) -> Option<HardwareRegister> {
        let names_one = self.form.semantics().classes.intersects(SET_REG | GET_REG);
        names_one.then(|| self.number(Role::Simm16)).flatten().map(|bits| HardwareRegister::from_bits(bits as u16))
    }

    /// What it reads of the register that has the [`PLACEMENT_BITS`]. RDNA has other fields there.
    pub fn placement_read(&self) -> Option<HardwareRegister> {
        let reads = self.form.semantics().classes.contains(GET_REG) && self.target.generation() < 10;
        self.hardware_register().filter(|register| reads && register.is_named(&["HW_REG_HW_ID"], &self.target))
    }

    /// The way of numbering VGPRs that it switches to.
    pub fn vgpr_addressing(&self) -> Option<VgprAddressing> {
        let classes = self.form.semantics().classes;
        if classes.contains(SETS_VGPR_BANKS) {
            Some(self.number(Role::Simm16).map_or(VgprAddressing::Unknown, |bits| VgprAddressing::Banks(bits as u8)))
        } else if classes.contains(STARTS_VGPR_INDEXING) {
            Some(VgprAddressing::Indexed)
        } else {
            classes.contains(ENDS_VGPR_INDEXING).then_some(VgprAddressing::PLAIN)
        }
    }

    /// For a write of the scheduling mode, whether it is sure to turn on expert mode, in which the hardware leaves it
    /// to the code to wait on `va_vdst` and `vm_vsrc`.
    pub fn sets_expert_scheduling(&self) -> Option<bool> {
        const EXPERT_MODE: i64 = 2;
        let register = self.hardware_register().filter(|_| self.form.semantics().classes.contains(SET_REG))?;
        let is_mode = register.offset < 2 && register.is_named(&["HW_REG_WAVE_SCHED_MODE"], &self.target);
        let value = self.number(Role::Imm).filter(|_| register.offset == 0 && register.size >= 2);
        is_mode.then(|| value.is_some_and(|value| value & 3 == EXPERT_MODE))
    }

    pub fn sends(&self, message: &str) -> bool {
        let is_sent = |value: u8| self.number(Role::Simm16) == Some(value.into());
        self.form.semantics().classes.contains(MESSAGE)
            && NameKind::Message.on(&self.target).any(|named| named.name == message && is_sent(named.value))
    }
}
