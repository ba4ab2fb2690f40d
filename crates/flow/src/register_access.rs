//! The registers that an instruction reads and writes, numbered in one space so that overlap is a comparison.

use std::fmt;
use std::ops::{BitOr, Range};

use amdgcn_isa::semantics::{Part, Purpose, RegisterUse};
use amdgcn_isa::{Register, RegisterFile};
use smallvec::SmallVec;

pub const VGPRS: Range<u16> = 0..1024;
pub const AGPRS: Range<u16> = 1024..1280;
pub const VECTORS: Range<u16> = VGPRS.start..AGPRS.end;
pub const SGPRS: Range<u16> = 1280..1386;
pub const VCC: Range<u16> = 1386..1388;
pub const TTMPS: Range<u16> = 1388..1404;
pub const FLAT_SCRATCH: Range<u16> = 1404..1406;
pub const M0: Range<u16> = 1406..1407;
pub const EXEC: Range<u16> = 1408..1410;
pub const SCALARS: Range<u16> = SGPRS.start..EXEC.end;
pub const SCC: Range<u16> = 1410..1411;
pub const ALL_REGISTERS: Range<u16> = 0..SCC.end;

const FILES: [(RegisterFile, Range<u16>); 9] = [
    (RegisterFile::Vgpr, VGPRS),
    (RegisterFile::Agpr, AGPRS),
    (RegisterFile::Sgpr, SGPRS),
    (RegisterFile::Vcc, VCC),
    (RegisterFile::Ttmp, TTMPS),
    (RegisterFile::FlatScratch, FLAT_SCRATCH),
    (RegisterFile::M0, M0),
    (RegisterFile::Exec, EXEC),
    (RegisterFile::Scc, SCC),
];

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Registers {
    pub first: u16,
    pub count: u8,
}

impl Registers {
    /// `None` for a register that is not known, or that no instruction can write.
    pub fn of(register: Register) -> Option<Registers> {
        let (_, numbers) = FILES.iter().find(|(file, _)| *file == register.file)?;
        let fits = usize::from(register.first) + usize::from(register.count) <= numbers.len();
        (register.known && fits).then(|| Registers { first: numbers.start + register.first, count: register.count })
    }

    /// The reverse of [`Registers::of`].
    pub fn register(self) -> Option<Register> {
        let (file, numbers) = FILES.iter().find(|(_, numbers)| numbers.contains(&self.first))?;
        Some(Register::new(*file, self.first - numbers.start, self.count))
    }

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
        match self.register().ok_or(fmt::Error)? {
            Register { file: RegisterFile::Scc, .. } => formatter.write_str("scc"),
            register => register.fmt(formatter),
        }
    }
}

/// A set of registers in 128 bits, which may hold more than was put in. It rules out most overlaps at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterFilter(u128);

impl RegisterFilter {
    pub fn of(registers: Registers) -> RegisterFilter {
        let bit = |group: u16| if registers.are_in(VECTORS) { group % 96 } else { 96 + group % 32 };
        let groups = registers.first / 4..registers.numbers().end.div_ceil(4);
        RegisterFilter(groups.fold(0, |bits, group| bits | 1 << bit(group)))
    }

    pub fn meets(self, other: RegisterFilter) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for RegisterFilter {
    type Output = RegisterFilter;

    fn bitor(self, other: RegisterFilter) -> RegisterFilter {
        RegisterFilter(self.0 | other.0)
    }
}

/// A [`RegisterUse`] whose registers are known. The fields mean what they do there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterAccess {
    pub registers: Registers,
    pub reads: bool,
    pub writes: bool,
    pub keeps: bool,
    pub part: Part,
    pub purpose: Purpose,
    pub(crate) bank_field: Option<u8>,
    /// The position among the instruction's accesses.
    pub access: u8,
}

pub type RegisterAccesses = SmallVec<[RegisterAccess; 4]>;

impl RegisterAccess {
    pub(crate) fn of(used: &RegisterUse) -> Option<RegisterAccess> {
        let &RegisterUse { register, reads, writes, keeps, part, purpose, bank_field, access, .. } = used;
        let registers = Registers::of(register).filter(|_| !used.relative)?;
        Some(RegisterAccess { registers, reads, writes, keeps, part, purpose, bank_field, access })
    }
}
