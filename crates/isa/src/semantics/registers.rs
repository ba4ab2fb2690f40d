//! How an instruction uses each of its registers. This corrects LLVM's lists, which are made for its own scheduler.

use smallvec::SmallVec;

use super::class::*;
use super::declaration::{MIDDLE_CONSTANT, is_among};
use super::vocabulary::Relative;
use super::{Barrier, Direction, Layout, Part, Space};
use crate::form::Form;
use crate::{Access, Encoding, Feature, Half, Instruction, Property, Register, RegisterFile, Role, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterUse {
    pub register: Register,
    /// `None` if no operand names the register.
    pub role: Option<Role>,
    pub reads: bool,
    pub writes: bool,
    /// The write may leave some lanes or bits as they were. If `reads` is set too, that is the only reason.
    pub keeps: bool,
    pub part: Part,
    pub purpose: Purpose,
    /// `m0` is added to the register's number.
    pub relative: bool,
    /// Which pair of bits of `s_set_vgpr_msb` extends the number of a VGPR here.
    pub bank_field: Option<u8>,
    /// The position among [`Instruction::accesses`], or past their end.
    pub access: u8,
}

/// What an operand is for, as far as the checks tell operands apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Result,
    Source0,
    Source1,
    /// The third source, which may also be a lane mask, a carry or a condition.
    Source2,
    /// A part of a memory address, descriptors included.
    Address,
    /// What a store or an atomic sends to memory.
    Data,
    /// Matrix C of an MFMA or WMMA.
    Accumulator,
    /// Matrix D of an MFMA or WMMA.
    Product,
    Other,
}

const UNUSED_PRESERVE: i64 = 2;

impl Form {
    /// Whether the hardware really uses a register that the tables list as implicit.
    pub fn uses_implicitly(self, file: RegisterFile, writes: bool, target: &Target) -> bool {
        let semantics = self.semantics();
        let is_listed =
            |writes: bool| self.implicit().iter().any(|implicit| implicit.file == file && implicit.writes == writes);
        match file {
            _ if !is_listed(writes) => false,
            RegisterFile::Scc if writes => self.mnemonic().name != "s_setvskip",
            _ if writes => true,
            // gfx9 shares these forms with gfx8, where `m0` bounds every LDS address.
            RegisterFile::M0 if self.encoding() == Encoding::Ds => semantics.memory.is_some_and(|memory| {
                crate::hardware::bounds_lds_by_m0(target)
                    || memory.space == Space::Gds
                    || memory.layout == Layout::ByLane
                    || self.slot(Role::Addr).is_none()
            }),
            // `s_set_gpr_idx_on` only keeps the other bits.
            RegisterFile::M0 => self.encoding() != Encoding::Vinterp && !is_listed(true),
            RegisterFile::Scc => semantics.barrier != Some(Barrier::Signal),
            RegisterFile::FlatScratch => file.size(target) > 0 && !target.has(Feature::ArchitectedFlatScratch),
            _ => true,
        }
    }
}

impl Instruction {
    /// Operands first, then implicit registers. The destination of a sparse product comes twice, since it is its
    /// accumulator too.
    pub fn register_uses(&self) -> impl Iterator<Item = RegisterUse> {
        let mut uses = SmallVec::<[RegisterUse; 8]>::new();
        self.visit_register_uses(|used| uses.push(used));
        uses.into_iter()
    }

    /// As [`Instruction::register_uses`], and several times as fast as a chain of iterators.
    pub(super) fn visit_register_uses(&self, mut visit: impl FnMut(RegisterUse)) {
        let is_sparse = self.matrix_product().is_some_and(|product| product.is_sparse);
        self.accesses().enumerate().for_each(|(index, access)| {
            let is_used = access.role.is_some()
                || self.form.uses_implicitly(access.register.file, access.writes, &self.target)
                    && !self.sends("MSG_DEALLOC_VGPRS");
            if is_used {
                let used = self.register_use(index as u8, access);
                visit(used);
                if is_sparse && used.purpose == Purpose::Product {
                    visit(RegisterUse { reads: true, writes: false, purpose: Purpose::Accumulator, ..used });
                }
            }
        });
        if self.is_gds() && !self.form.uses_implicitly(RegisterFile::M0, false, &self.target) {
            let register = Register::new(RegisterFile::M0, 0, 1);
            let range = Access { register, reads: true, writes: false, role: None, span: Default::default() };
            visit(self.register_use(u8::MAX, range));
        }
    }

    /// The registers that a lane mask in its text takes, which shows the size of the wave.
    pub fn lane_mask_size(&self) -> Option<u8> {
        let classes = self.form.semantics().classes;
        let may_be_mask = |role: Role| match role {
            Role::Src0 | Role::Src1 => false,
            Role::Src2 => classes.contains(READS_MASK),
            _ => true,
        };
        let candidates = self.operands.iter().filter(|it| classes.contains(SHOWS_LANE_MASK) && may_be_mask(it.role));
        let mut registers = candidates.filter_map(|operand| operand.register());
        registers
            .find(|register| matches!(register.file, RegisterFile::Vcc | RegisterFile::Sgpr))
            .map(|mask| mask.count)
    }

    fn register_use(&self, index: u8, mut access: Access) -> RegisterUse {
        let semantics = self.form.semantics();
        // The tables list an indexed destination as read, and that of `s_movreld` as its first source.
        let is_first_operand = index == 0 && access.role.is_some();
        let relative = match semantics.relative {
            _ if access.role.is_none() => false,
            Relative::Neither => false,
            Relative::Source => !is_first_operand,
            Relative::Destination => is_first_operand,
            Relative::Both => true,
        };
        if relative && is_first_operand && !access.writes {
            (access.reads, access.writes) = (false, true);
        }
        let purpose = self.purpose(&access);
        let part = self.part(&access, purpose);
        // A load of half a register is listed as reading it.
        let only_fills = access.writes && semantics.memory.is_some_and(|memory| memory.direction == Direction::Load);
        let merges = semantics.classes.intersects(KEEPS_DESTINATION | DPP)
            || self.is(Property::Sdwa) && self.number(Role::DstUnused) == Some(UNUSED_PRESERVE)
            || part != Part::Whole;
        let is_destination = access.writes && matches!(access.role, Some(Role::Vdst | Role::Vdata | Role::Sdst));
        let is_mask = semantics.classes.contains(VALU) && !access.register.file.is_vector();
        RegisterUse {
            register: access.register,
            role: access.role,
            reads: access.reads && purpose != Purpose::Product && !only_fills,
            writes: access.writes,
            keeps: is_destination && merges && !is_mask && !semantics.classes.contains(ACCUMULATES),
            part,
            purpose,
            relative,
            bank_field: self.bank_field(&access),
            access: index,
        }
    }

    fn purpose(&self, access: &Access) -> Purpose {
        let semantics = self.form.semantics();
        let through_lds = semantics.classes.contains(LDS_DMA);
        let Some(role) = access.role else {
            return match access.register.file {
                _ if access.writes => Purpose::Result,
                RegisterFile::Vcc | RegisterFile::Scc => Purpose::Source2,
                RegisterFile::M0 | RegisterFile::FlatScratch if semantics.memory.is_some() => Purpose::Address,
                _ => Purpose::Other,
            };
        };
        match role {
            Role::Vdst if semantics.product.is_some() => Purpose::Product,
            Role::Src2 if semantics.product.is_some_and(|product| !product.is_sparse) => Purpose::Accumulator,
            Role::Vdst | Role::Vdata if through_lds => Purpose::Address,
            Role::Vdata | Role::Sdata | Role::Data0 | Role::Data1
                if access.reads && semantics.classes.contains(WRITES_MEMORY) =>
            {
                Purpose::Data
            }
            _ if access.writes => Purpose::Result,
            Role::Src0 | Role::Src0X | Role::Src0Y => Purpose::Source0,
            Role::Src1 | Role::Src1X | Role::Src1Y => Purpose::Source1,
            Role::Src2 | Role::Src2X | Role::Src2Y | Role::CarryIn | Role::Index => Purpose::Source2,
            Role::Saddr | Role::Srsrc | Role::Ssamp | Role::Soffset | Role::Sbase | Role::Addr => Purpose::Address,
            _ if role.is_vector_address() => Purpose::Address,
            _ => Purpose::Other,
        }
    }

    fn part(&self, access: &Access, purpose: Purpose) -> Part {
        let semantics = self.form.semantics();
        let of_half = |half: Half| if half == Half::Low { Part::Low } else { Part::High };
        match (access.register.half, semantics.memory) {
            (Some(half), _) => of_half(half),
            _ if access.register.count > 1 || !access.register.file.is_vector() => Part::Whole,
            (_, Some(memory)) if access.writes || purpose == Purpose::Data => {
                let is_narrow = !access.writes && memory.bytes().is_some_and(|bytes| bytes < 4);
                memory.half.map_or(if is_narrow { Part::Low } else { Part::Whole }, of_half)
            }
            _ if access.writes || !semantics.classes.contains(VALU) => Part::Whole,
            _ if self.operand(Role::OpSel).is_some() => Part::Selected,
            _ => semantics.source_part,
        }
    }

    fn bank_field(&self, access: &Access) -> Option<u8> {
        if !self.target.has(Feature::Has1024AddressableVgprs) || access.register.file != RegisterFile::Vgpr {
            return None;
        }
        let role = access.role?;
        let mnemonic = self.second_mnemonic().filter(|_| role == Role::Src1Y).unwrap_or(self.mnemonic());
        Some(match role {
            // A scale is always in the first bank.
            Role::ScaleSrc0 | Role::ScaleSrc1 => return None,
            Role::Src0 | Role::Src0X | Role::Src0Y | Role::Vaddr | Role::Addr => 0,
            Role::Src1 | Role::Src1X | Role::Src1Y if is_among(MIDDLE_CONSTANT, mnemonic) => 2,
            Role::Src1 | Role::Src1X | Role::Src1Y | Role::Data0 | Role::Vaddr1 => 1,
            Role::Vdata if self.encoding().is_flat() => 1,
            Role::Src2 | Role::Src2X | Role::Src2Y | Role::Data1 | Role::Vaddr2 | Role::Index => 2,
            _ => 3,
        })
    }
}
