//! The state of a wave that changes what its instructions mean: the `MODE` register, and the indexing of VGPRs.

use amdgcn_isa::descriptor::Key;
use amdgcn_isa::semantics::{RegisterUse, VgprAddressing};
use amdgcn_isa::{Register, Target, hardware};

use crate::{Arithmetic, Format, Rounding};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Modes {
    /// The hardware register `MODE`.
    pub register: u32,
    /// While `s_set_gpr_idx_on` holds, this has a bit for each of the three sources and the destination that is indexed.
    pub indexed_operands: u8,
}

impl Modes {
    pub(crate) const DENORMALS_SHIFT: u32 = 4;
    const DX10_CLAMP_SHIFT: u32 = 8;
    const IEEE_SHIFT: u32 = 9;
    /// From this bit of `MODE` on, gfx1250 has two high bits of the VGPR's number for the destination and then for each source.
    pub(crate) const BANKS_SHIFT: u32 = 12;
    const SATURATION_SHIFT: u32 = 23;
    pub(crate) const INDEXING_SHIFT: u32 = 27;
    pub(crate) const SKIPPING_SHIFT: u32 = 28;
    pub(crate) const FORK_DEPTH_SHIFT: u32 = 29;
    /// Where `m0` says which operands are indexed.
    pub(crate) const INDEXED_OPERANDS_SHIFT: u32 = 12;

    /// What compilers ask for: rounding to nearest, with denormals kept.
    pub const COMPILED: Modes = Modes { register: 0x3f0, indexed_operands: 0 };

    /// The `MODE` register that a wave starts with, from its descriptor's `COMPUTE_PGM_RSRC1`.
    pub fn initial_register(rsrc1: u32, target: &Target) -> u32 {
        let places = [
            (Key::Round32, 0),
            (Key::Round16And64, 2),
            (Key::Denorm32, Modes::DENORMALS_SHIFT),
            (Key::Denorm16And64, Modes::DENORMALS_SHIFT + 2),
            (Key::Dx10Clamp, Modes::DX10_CLAMP_SHIFT),
            (Key::IeeeMode, Modes::IEEE_SHIFT),
            (Key::Fp16Overflow, Modes::SATURATION_SHIFT),
        ];
        let mut register = 0;
        for (key, place) in places {
            if let Some((_, shift, width)) = key.field().bits.filter(|_| key.field().is_on(target)) {
                register |= (rsrc1 >> shift & ((1 << width) - 1)) << place;
            }
        }
        register
    }

    /// The modes of a wave that has these values in `MODE` and `m0`.
    #[inline]
    pub fn of(register: u32, m0: u32) -> Modes {
        let is_indexing = register >> Modes::INDEXING_SHIFT & 1 != 0;
        Modes {
            register,
            indexed_operands: if is_indexing { (m0 >> Modes::INDEXED_OPERANDS_SHIFT) as u8 & 15 } else { 0 },
        }
    }

    /// After `s_set_vgpr_msb` with this operand.
    pub fn with_banks(self, banks: u8) -> Modes {
        let register =
            self.register & !(0xff << Modes::BANKS_SHIFT) | u32::from(banks.rotate_left(2)) << Modes::BANKS_SHIFT;
        Modes { register, ..self }
    }

    pub(crate) fn has_banks(self) -> bool {
        self.register >> Modes::BANKS_SHIFT & 0xff != 0
    }

    /// The register that an operand means, with the high bits that `s_set_vgpr_msb` gives a VGPR's number.
    pub fn register_of(self, used: &RegisterUse) -> Register {
        let banks = ((self.register >> Modes::BANKS_SHIFT) as u8).rotate_right(2);
        let bank = used.bank_field.map_or(0, |field| u16::from(banks >> (2 * field) & 3));
        Register { first: used.register.first + bank * VgprAddressing::BANK_SIZE, ..used.register }
    }

    fn is_set(self, shift: u32) -> bool {
        self.register >> shift & 1 != 0
    }

    /// Whether `s_setvskip` has turned off all vector instructions, those for memory and the LDS included.
    pub(crate) fn skips_vector_instructions(self, target: &Target) -> bool {
        target.generation() < 10 && self.is_set(Modes::SKIPPING_SHIFT)
    }

    pub(crate) fn is_ieee(self, target: &Target) -> bool {
        hardware::has_ieee_mode(target) && self.is_set(Modes::IEEE_SHIFT)
    }

    pub(crate) fn clamps_nan_to_zero(self, target: &Target) -> bool {
        !hardware::has_ieee_mode(target) || self.is_set(Modes::DX10_CLAMP_SHIFT)
    }

    /// The modes have fields for 32-bit floats and for 16-bit and 64-bit ones. Other formats keep their denormals.
    pub(crate) fn arithmetic(self, format: Format) -> Arithmetic {
        let saturates = format.bits() <= 16 && self.is_set(Modes::SATURATION_SHIFT);
        let field = match format {
            Format::F32 => 0,
            Format::F16 | Format::F64 => 2,
            _ => return Arithmetic { saturates, ..Arithmetic::exact(format) },
        };
        let roundings = [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero];
        Arithmetic {
            format,
            rounding: roundings[(self.register >> field & 3) as usize],
            flushes_inputs: !self.is_set(Modes::DENORMALS_SHIFT + field),
            flushes_result: !self.is_set(Modes::DENORMALS_SHIFT + field + 1),
            saturates,
        }
    }
}
