//! Registers: their names, which targets have them, their codes, and the classes that operands accept.

use crate::{Feature, Target};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[rustfmt::skip]
pub enum RegisterFile {
    Vgpr, Agpr, Sgpr, Ttmp,
    Vcc, Exec, FlatScratch, XnackMask, Tba, Tma, M0,
    Null, Scc, Vccz, Execz, SharedBase, SharedLimit, PrivateBase, PrivateLimit, PopsExitingWaveId, FlatScratchBase,
    LdsDirect, Pc,
    /// The `MODE` register, which no operand can name.
    Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Low,
    High,
}

/// A run of 32-bit registers. `vcc_hi` is register 1 of the `Vcc` file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub file: RegisterFile,
    pub first: u16,
    /// 0 if unknown.
    pub count: u8,
    pub half: Option<Half>,
    /// False if the index could not be worked out.
    pub known: bool,
}

const fn special(name: &'static str, file: RegisterFile, first: u16, count: u8) -> (&'static str, Register) {
    (name, Register::new(file, first, count))
}

/// Of two names for one register, the first is printed.
pub static SPECIAL_REGISTERS: [(&str, Register); 42] = {
    use RegisterFile::*;
    [
        special("vcc", Vcc, 0, 2),
        special("vcc_lo", Vcc, 0, 1),
        special("vcc_hi", Vcc, 1, 1),
        special("exec", Exec, 0, 2),
        special("exec_lo", Exec, 0, 1),
        special("exec_hi", Exec, 1, 1),
        special("m0", M0, 0, 1),
        special("null", Null, 0, 1),
        special("flat_scratch", FlatScratch, 0, 2),
        special("flat_scratch_lo", FlatScratch, 0, 1),
        special("flat_scratch_hi", FlatScratch, 1, 1),
        special("xnack_mask", XnackMask, 0, 2),
        special("xnack_mask_lo", XnackMask, 0, 1),
        special("xnack_mask_hi", XnackMask, 1, 1),
        special("tba", Tba, 0, 2),
        special("tba_lo", Tba, 0, 1),
        special("tba_hi", Tba, 1, 1),
        special("tma", Tma, 0, 2),
        special("tma_lo", Tma, 0, 1),
        special("tma_hi", Tma, 1, 1),
        special("src_scc", Scc, 0, 1),
        special("scc", Scc, 0, 1),
        special("src_vccz", Vccz, 0, 1),
        special("vccz", Vccz, 0, 1),
        special("src_execz", Execz, 0, 1),
        special("execz", Execz, 0, 1),
        special("src_shared_base", SharedBase, 0, 2),
        special("shared_base", SharedBase, 0, 2),
        special("src_shared_limit", SharedLimit, 0, 2),
        special("shared_limit", SharedLimit, 0, 2),
        special("src_private_base", PrivateBase, 0, 2),
        special("private_base", PrivateBase, 0, 2),
        special("src_private_limit", PrivateLimit, 0, 2),
        special("private_limit", PrivateLimit, 0, 2),
        special("src_pops_exiting_wave_id", PopsExitingWaveId, 0, 1),
        special("pops_exiting_wave_id", PopsExitingWaveId, 0, 1),
        special("src_flat_scratch_base_lo", FlatScratchBase, 0, 1),
        special("src_flat_scratch_base_hi", FlatScratchBase, 1, 1),
        special("src_lds_direct", LdsDirect, 0, 1),
        special("lds_direct", LdsDirect, 0, 1),
        special("pc", Pc, 0, 2),
        special("mode", Mode, 0, 1),
    ]
};

pub fn special_register(name: &str) -> Option<Register> {
    let found = SPECIAL_REGISTERS.iter().find(|(known, _)| *known == name);
    found.map(|&(_, register)| register).filter(|register| register.file != RegisterFile::Mode)
}

/// Bits of a register's code above its index.
pub(crate) const VECTOR_BIT: u16 = 1 << 8;
pub(crate) const ACCUMULATOR_BIT: u16 = 1 << 9;
pub(crate) const HIGH_HALF_BIT: u16 = 1 << 10;
/// In the result of an SDWA comparison, this bit alone stands for `vcc`.
pub(crate) const SDWA_VCC_BIT: u16 = 1 << 11;

impl RegisterFile {
    pub fn is_vector(self) -> bool {
        matches!(self, RegisterFile::Vgpr | RegisterFile::Agpr)
    }

    /// What stands before the index, for files that have one.
    pub fn prefix(self) -> Option<&'static str> {
        ["v", "a", "s", "ttmp"].get(self as usize).copied()
    }

    /// A read-only value that goes wherever an inline constant does, at any size.
    pub(crate) fn is_inline_value(self) -> bool {
        (RegisterFile::Null..=RegisterFile::FlatScratchBase).contains(&self)
    }

    /// How many registers of the file the target has.
    pub fn size(self, target: &Target) -> u16 {
        use RegisterFile::*;
        let generation = target.generation();
        let exists = match self {
            Vgpr | Agpr => return 256,
            Sgpr if generation >= 10 => return 106,
            Sgpr => return if generation >= 8 { 102 } else { 104 },
            Ttmp => return if generation >= 9 { 16 } else { 12 },
            FlatScratch => (7..=9).contains(&generation),
            XnackMask => (8..=9).contains(&generation) && target.has(Feature::XnackSupport),
            Tba | Tma => generation < 9,
            Null => generation >= 10,
            Vccz | Execz => generation < 11,
            SharedBase | SharedLimit | PrivateBase | PrivateLimit => generation >= 9,
            PopsExitingWaveId => (9..=10).contains(&generation),
            FlatScratchBase => target.has(Feature::GloballyAddressableScratch),
            Vcc | Exec | M0 | Scc | LdsDirect | Pc | Mode => true,
        };
        if exists { 2 } else { 0 }
    }

    /// The code of the file's first register in an operand field.
    pub(crate) fn first_code(self, target: &Target) -> u16 {
        use RegisterFile::*;
        let generation = target.generation();
        match self {
            Vgpr => VECTOR_BIT,
            Agpr => VECTOR_BIT | ACCUMULATOR_BIT,
            Sgpr | Pc | Mode => 0,
            FlatScratch if generation == 7 => 104,
            FlatScratch => 102,
            XnackMask => 104,
            Vcc => 106,
            Tba => 108,
            Tma => 110,
            Ttmp if generation >= 9 => 108,
            Ttmp => 112,
            // gfx11 swapped these two.
            M0 => 124 + u16::from(generation >= 11),
            Null => 125 - u16::from(generation >= 11),
            Exec => 126,
            FlatScratchBase => 230,
            SharedBase => 235,
            SharedLimit => 236,
            PrivateBase => 237,
            PrivateLimit => 238,
            PopsExitingWaveId => 239,
            Vccz => 251,
            Execz => 252,
            Scc => 253,
            LdsDirect => 254,
        }
    }
}

impl Register {
    pub const fn new(file: RegisterFile, first: u16, count: u8) -> Register {
        Register { file, first, count, half: None, known: true }
    }

    /// One past the last index.
    pub fn end(self) -> u16 {
        self.first + u16::from(self.count)
    }

    /// False if either is unknown, or if they are different halves.
    pub fn overlaps(self, other: Register) -> bool {
        let halves_meet = self.half.is_none() || other.half.is_none() || self.half == other.half;
        let comparable = self.known && other.known && self.file == other.file;
        comparable && halves_meet && self.first < other.end() && other.first < self.end()
    }

    #[inline]
    pub(crate) fn code(self, target: &Target) -> u16 {
        let half = if self.half == Some(Half::High) { HIGH_HALF_BIT } else { 0 };
        (self.file.first_code(target) + self.first) | half
    }
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Some(prefix) = self.file.prefix() else {
            let of_file = || SPECIAL_REGISTERS.iter().filter(|(_, register)| register.file == self.file);
            let named = of_file().find(|(_, register)| register == self).or_else(|| of_file().next());
            return formatter.write_str(named.map_or("?", |(name, _)| name));
        };
        match (self.known, self.count) {
            (false, _) => write!(formatter, "{prefix}[?]")?,
            (true, 1) => write!(formatter, "{prefix}{}", self.first)?,
            (true, _) => write!(formatter, "{prefix}[{}:{}]", self.first, self.end().saturating_sub(1))?,
        }
        formatter.write_str(self.half.map_or("", |half| if half == Half::Low { ".l" } else { ".h" }))
    }
}

/// The registers that an operand accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterClass {
    /// A bit for each `RegisterFile`.
    pub(crate) files: u32,
    /// A bit for each register count; none if the wave size sets it.
    pub counts: u64,
    /// Vector registers are written as halves.
    pub halves: bool,
    /// A range of vector registers starts at an even index.
    pub even: bool,
    pub below_128: bool,
    pub(crate) not_exec_hi: bool,
}

/// Why a register is not in a class, from the furthest miss to the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ClassMiss {
    File,
    Count,
    Half,
    Above127,
    Odd,
}

impl RegisterClass {
    pub(crate) const EMPTY: RegisterClass =
        RegisterClass { files: 0, counts: 0, halves: false, even: false, below_128: false, not_exec_hi: false };
    pub(crate) const M0: RegisterClass =
        RegisterClass { files: 1 << RegisterFile::M0 as u32, counts: 2, ..Self::EMPTY };
    pub(crate) const WAVE_VCC: RegisterClass = RegisterClass { files: 1 << RegisterFile::Vcc as u32, ..Self::EMPTY };
    /// Every scalar register from `Sgpr` to `FlatScratchBase`.
    pub(crate) const LANE_MASK: RegisterClass = RegisterClass {
        files: (1 << RegisterFile::LdsDirect as u32) - (1 << RegisterFile::Sgpr as u32),
        ..Self::EMPTY
    };

    #[inline]
    pub(crate) fn has_file(&self, file: RegisterFile) -> bool {
        self.files >> file as u32 & 1 != 0
    }

    pub fn is_wave_sized(&self) -> bool {
        self.counts == 0 && self.files != 0
    }

    /// The register counts that it takes, in rising order.
    pub fn counts(&self, target: &Target) -> impl Iterator<Item = u8> + use<> {
        let counts = self.count_bits(target);
        (1..=32).filter(move |count| counts >> count & 1 != 0)
    }

    #[inline]
    fn count_bits(&self, target: &Target) -> u64 {
        if self.counts == 0 { 1 << (target.wave_size() / 32) } else { self.counts }
    }

    #[inline]
    pub(crate) fn admits(&self, register: Register, target: &Target) -> Result<(), ClassMiss> {
        let is_exec_hi = register.file == RegisterFile::Exec && register.first == 1;
        let is_vcc_hi = register.file == RegisterFile::Vcc && register.first == 1;
        if !self.has_file(register.file) || self.not_exec_hi && is_exec_hi || is_vcc_hi && *self == Self::WAVE_VCC {
            return Err(ClassMiss::File);
        }
        let any_size = register.file == RegisterFile::Null || self.counts == 0 && register.file.is_inline_value();
        if register.count != 0 && !any_size && self.count_bits(target) >> register.count & 1 == 0 {
            return Err(ClassMiss::Count);
        }
        if register.half.is_some() != (self.halves && register.file.is_vector()) {
            return Err(ClassMiss::Half);
        }
        match register.file.is_vector() && register.known {
            true if self.below_128 && register.first >= 128 => Err(ClassMiss::Above127),
            true if self.even && register.count > 1 && register.first % 2 == 1 => Err(ClassMiss::Odd),
            _ => Ok(()),
        }
    }
}
