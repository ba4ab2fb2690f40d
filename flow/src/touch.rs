//! The registers that an instruction reads and writes, numbered in one space so that overlap is a comparison.

use std::fmt;
use std::ops::{BitOr, Range};

use amdgcn_isa::{Access, Feature, Half, Instruction, Property, Register, RegisterFile, Role};
use smallvec::SmallVec;

pub const VGPRS: Range<u16> = 0..1024;
pub(crate) const AGPRS: Range<u16> = 1024..1280;
pub const VECTORS: Range<u16> = VGPRS.start..AGPRS.end;
pub const SGPRS: Range<u16> = 1280..1386;
pub const VCC: Range<u16> = 1386..1388;
const TTMPS: Range<u16> = 1388..1404;
const FLAT_SCRATCH: Range<u16> = 1404..1406;
pub(crate) const M0: Range<u16> = 1406..1407;
pub(crate) const EXEC: Range<u16> = 1408..1410;
pub const SCALARS: Range<u16> = SGPRS.start..EXEC.end;
pub const ALL_REGISTERS: Range<u16> = 0..SCALARS.end;

const FILES: [(RegisterFile, Range<u16>); 8] = [
    (RegisterFile::Vgpr, VGPRS),
    (RegisterFile::Agpr, AGPRS),
    (RegisterFile::Sgpr, SGPRS),
    (RegisterFile::Vcc, VCC),
    (RegisterFile::Ttmp, TTMPS),
    (RegisterFile::FlatScratch, FLAT_SCRATCH),
    (RegisterFile::M0, M0),
    (RegisterFile::Exec, EXEC),
];

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registers {
    pub first: u16,
    pub count: u8,
}

impl Registers {
    pub fn numbers(self) -> Range<u16> {
        self.first..self.first + u16::from(self.count)
    }

    pub fn shared_with(self, other: Registers) -> Option<Registers> {
        let first = self.first.max(other.first);
        let end = self.numbers().end.min(other.numbers().end);
        (first < end).then(|| Registers { first, count: (end - first) as u8 })
    }

    pub fn overlap(self, other: Registers) -> bool {
        self.shared_with(other).is_some()
    }

    pub fn are_in(self, file: Range<u16>) -> bool {
        file.contains(&self.first)
    }
}

impl fmt::Display for Registers {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (file, numbers) = FILES.iter().find(|(_, numbers)| numbers.contains(&self.first)).ok_or(fmt::Error)?;
        Register { file: *file, first: self.first - numbers.start, count: self.count, half: None, known: true }
            .fmt(formatter)
    }
}

/// A set of registers in 128 bits, which may hold more than was put in. It rules out most overlaps at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signature(u128);

impl Signature {
    pub fn of(registers: Registers) -> Signature {
        let (base, width) = if registers.are_in(VECTORS) { (0, 96) } else { (96, 32) };
        let groups = registers.first / 4..registers.numbers().end.div_ceil(4);
        Signature(groups.fold(0, |bits, group| bits | 1 << (base + group % width)))
    }

    pub fn meets(self, other: Signature) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Signature {
    type Output = Signature;

    fn bitor(self, other: Signature) -> Signature {
        Signature(self.0 | other.0)
    }
}

/// Which 16-bit halves of a register are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    Low,
    High,
    /// Perhaps only one half, as a selector chooses.
    Selected,
}

impl Part {
    pub fn surely_meets(self, other: Part) -> bool {
        self == Part::Whole || other == Part::Whole || (self == other && self != Part::Selected)
    }
}

/// What an operand is for, as far as hazards tell operands apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Result,
    Source0,
    Source1,
    Source2,
    /// What a store or an atomic sends to memory.
    Data,
    /// Matrix C of an MFMA or WMMA.
    Accumulator,
    /// Matrix D of an MFMA or WMMA.
    Product,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub registers: Registers,
    pub reads: bool,
    pub writes: bool,
    pub part: Part,
    pub slot: Slot,
    /// Which pair of bits of `s_set_vgpr_msb` extends this operand's number.
    pub bank_field: u8,
    /// The position among the instruction's accesses.
    pub access: u8,
}

pub(crate) type Touches = SmallVec<[Touch; 4]>;

/// Leaves out registers that are not known, and the `exec` and `m0` that whole families of instructions read.
pub(super) fn touches(instruction: &Instruction) -> Touches {
    let mut touches = Touches::new();
    for (index, access) in instruction.accesses().enumerate() {
        let Some(registers) = registers(&access) else { continue };
        let ambient = access.role.is_none() && !access.writes && !registers.are_in(VCC);
        if ambient || is_relative(instruction, &access) {
            continue;
        }
        let slot = slot(instruction, &access);
        let touch = Touch {
            registers,
            reads: access.reads && slot != Slot::Product && !only_fills(instruction, &access),
            writes: access.writes,
            part: part(instruction, &access),
            slot,
            bank_field: bank_field(instruction, &access),
            access: index as u8,
        };
        touches.push(touch);
        if slot == Slot::Product && is_sparse(instruction) {
            touches.push(Touch { reads: true, writes: false, slot: Slot::Accumulator, ..touch });
        }
    }
    touches
}

fn registers(access: &Access) -> Option<Registers> {
    let register = access.register;
    let (_, numbers) = FILES.iter().find(|(file, _)| *file == register.file)?;
    let count = register.count;
    let fits = usize::from(register.first) + usize::from(count) <= numbers.len();
    (register.known && fits).then(|| Registers { first: numbers.start + register.first, count })
}

/// `m0` is added to the register's number.
fn is_relative(instruction: &Instruction, access: &Access) -> bool {
    let name = instruction.mnemonic().get(2..).filter(|name| name.starts_with("movrel") || name.starts_with("swaprel"));
    match name.and_then(|name| name.split('_').next()) {
        Some("movrels") => access.role == Some(Role::Src0),
        Some("movreld") => matches!(access.role, Some(Role::Vdst | Role::Sdst)),
        Some("movrelsd" | "swaprel") => true,
        _ => false,
    }
}

/// A load of half a register is said to read its destination, but only leaves the other half alone.
fn only_fills(instruction: &Instruction, access: &Access) -> bool {
    access.writes && instruction.is(Property::Load) && !instruction.is(Property::Store)
}

fn is_sparse(instruction: &Instruction) -> bool {
    instruction.is(Property::Swmmac) || instruction.mnemonic().starts_with("v_smfmac")
}

pub(super) fn is_mfma(instruction: &Instruction) -> bool {
    instruction.is(Property::Matrix)
        && instruction.mnemonic().contains("mfma")
        && instruction.operand(Role::Vdst).is_some()
}

fn slot(instruction: &Instruction, access: &Access) -> Slot {
    let matrix = is_mfma(instruction) || instruction.is(Property::Wmma) || instruction.is(Property::Swmmac);
    match access.role {
        Some(Role::Vdst) if matrix => Slot::Product,
        Some(Role::Src2) if matrix && !is_sparse(instruction) => Slot::Accumulator,
        Some(Role::Index) => Slot::Source2,
        Some(Role::Vdata | Role::Data0 | Role::Data1) if access.reads && instruction.is(Property::Store) => Slot::Data,
        _ if access.writes => Slot::Result,
        Some(Role::Src0 | Role::Src0X | Role::Src0Y) => Slot::Source0,
        Some(Role::Src1 | Role::Src1X | Role::Src1Y) => Slot::Source1,
        Some(Role::Src2 | Role::Src2X | Role::Src2Y | Role::CarryIn) | None => Slot::Source2,
        Some(_) => Slot::Other,
    }
}

fn part(instruction: &Instruction, access: &Access) -> Part {
    let name = instruction.mnemonic();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    match access.register.half {
        Some(Half::Low) => Part::Low,
        Some(Half::High) => Part::High,
        None if access.register.count > 1
            || !matches!(access.register.file, RegisterFile::Vgpr | RegisterFile::Agpr) =>
        {
            Part::Whole
        }
        None if instruction.is(Property::Valu) && !access.writes => source_part(instruction),
        None if !access.writes && slot(instruction, access) != Slot::Data => Part::Whole,
        None if name.contains("_d16_hi") => Part::High,
        None if name.contains("_d16") && !ends_in(&["_xy"]) => Part::Low,
        None if !access.writes && ends_in(&["_b8", "_b16", "_byte", "_short"]) => Part::Low,
        None => Part::Whole,
    }
}

fn source_part(instruction: &Instruction) -> Part {
    let name = instruction.mnemonic();
    if instruction.is(Property::Sdwa) || instruction.operand(Role::OpSel).is_some() || name.contains("_mix") {
        Part::Selected
    } else if name.ends_with("16") && !instruction.is(Property::Packed) && !instruction.is(Property::Dot) {
        // Some of these have a 32-bit source too, as `v_mad_u32_u16` does.
        if name.contains("32") && !name.starts_with("v_cvt_f32") { Part::Selected } else { Part::Low }
    } else {
        Part::Whole
    }
}

fn bank_field(instruction: &Instruction, access: &Access) -> u8 {
    // Only gfx1250 has banks, and this is asked of every operand.
    if !instruction.target().has(Feature::Gfx1250Insts) {
        return 0;
    }
    let mnemonic = instruction.second_mnemonic().filter(|_| access.role == Some(Role::Src1Y));
    match access.role {
        Some(Role::Src0 | Role::Src0X | Role::Src0Y | Role::Vaddr | Role::Addr) => 0,
        Some(Role::Src1 | Role::Src1X | Role::Src1Y)
            if mnemonic.unwrap_or(instruction.mnemonic()).contains("fmamk") =>
        {
            2
        }
        Some(Role::Src1 | Role::Src1X | Role::Src1Y | Role::Data0 | Role::Vaddr1) => 1,
        Some(Role::Vdata) if instruction.encoding().is_flat() => 1,
        Some(Role::Src2 | Role::Src2X | Role::Src2Y | Role::Data1 | Role::Vaddr2 | Role::Index) => 2,
        _ => 3,
    }
}
