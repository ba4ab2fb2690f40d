//! Sorts instructions into the classes that the checks speak of.

use amdgcn_isa::{Encoding, Feature, Instruction, OperandValue, Property, RegisterFile, Role, Target};

use super::counters::{Counter, Waits};
use super::touch::{EXEC, M0, SCALARS, Slot, Touch, VECTORS, is_mfma};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// Every instruction has it.
    Anything,
    /// The state of the wave after it is not known: a call, or a line that could not be assembled.
    Opaque,
    Branch,
    ReadsExec,
    ReadsScalar,
    WritesExec,
    WritesM0,
    WritesScalar,
    WritesScc,
    WritesVector,
    HasLiteral,

    Salu,
    Sopp,
    SetReg,
    GetReg,
    SetsTrapStatus,
    ReturnFromException,
    DenormMode,
    /// Sends `m0` to another unit: messages, trace data and GDS.
    SendsM0,
    /// Takes an index or an LDS address from `m0`.
    IndexesByM0,

    Valu,
    VectorNop,
    Trans,
    Dpp,
    Dot,
    Dual,
    Compare,
    DivFmas,
    FmaF64,
    ReadsLane,
    SelectsLane,
    Permlane,
    /// Takes a lane mask as its last source.
    ReadsMask,
    /// Its result is shifted into a part of the destination.
    PartialResult,
    /// That part is the low half, by SDWA, so the result does not move.
    LowResult,
    Mfma,
    /// An MFMA that runs in the matrix unit: on gfx942 and later, not those with f32 inputs.
    Xdl,
    /// An MFMA of f64.
    Dgemm,
    AccRead,
    AccWrite,
    Wmma,

    Smem,
    ScalarBuffer,
    /// Buffer, image, flat, global and scratch.
    Vmem,
    /// Flat, global and scratch.
    FlatFamily,
    /// Its address may be in LDS or in memory.
    Flat,
    Sampler,
    Bvh,
    LdsDma,
    /// Stores more than 64 bits, and reads them late.
    WideStore,
    FloatAtomic,
    /// An image instruction of four words or more.
    LongImage,
    /// A buffer instruction whose offset has bit 1 or 2 set.
    OddBufferOffset,
    Ds,
    /// Shows that the code has LDS.
    UsesLds,
    /// `lds_param_load` and `lds_direct_load`.
    LdsDirect,
    Export,

    /// Waits on a memory counter, and does nothing else.
    Wait,
    DrainsLgkm,
    DrainsStores,
    DrainsVmemSources,
    DrainsValuResults,
    DrainsValuSgprs,
    DrainsValuVcc,
    DrainsSaluResults,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Traits(u128);

impl Traits {
    pub const fn of(mut members: &[Trait]) -> Traits {
        let mut traits = Traits(0);
        while let [first, rest @ ..] = members {
            traits = traits.with(*first);
            members = rest;
        }
        traits
    }

    pub const fn with(self, member: Trait) -> Traits {
        Traits(self.0 | 1 << member as u8)
    }

    pub fn has(self, member: Trait) -> bool {
        self.meets(Traits(0).with(member))
    }

    pub fn meets(self, other: Traits) -> bool {
        self.0 & other.0 != 0
    }

    pub fn includes(self, other: Traits) -> bool {
        self.0 & other.0 == other.0
    }

    fn set(&mut self, member: Trait, holds: bool) {
        self.0 |= u128::from(holds) << member as u8;
    }
}

const TRAP_STATUS: i64 = 3;
pub(crate) const HARDWARE_REGISTER_ID: i64 = 0x3f;
const LOW_WORD: i64 = 4;
const WHOLE_DWORD: i64 = 6;

pub(super) fn classify(instruction: &Instruction, target: &Target, touches: &[Touch], waits: &Waits) -> Traits {
    use Encoding::*;
    let mut traits = Traits::of(&[Trait::Anything]);
    traits.set(Trait::Opaque, instruction.is(Property::Call));
    traits.set(Trait::Branch, instruction.is(Property::Branch));
    for touch in touches {
        let scalar = touch.registers.are_in(SCALARS);
        traits.set(Trait::ReadsScalar, touch.reads && scalar);
        traits.set(Trait::ReadsExec, touch.reads && touch.registers.are_in(EXEC));
        traits.set(Trait::WritesScalar, touch.writes && scalar);
        traits.set(Trait::WritesVector, touch.writes && touch.registers.are_in(VECTORS));
        traits.set(Trait::WritesExec, touch.writes && touch.registers.are_in(EXEC));
        traits.set(Trait::WritesM0, touch.writes && touch.registers.are_in(M0));
    }
    for operand in instruction.operands() {
        let file = operand.register().map(|register| register.file);
        traits.set(Trait::HasLiteral, matches!(operand.value, OperandValue::Literal(_)));
        traits.set(Trait::IndexesByM0, file == Some(RegisterFile::LdsDirect));
        traits.set(Trait::UsesLds, file == Some(RegisterFile::SharedBase));
    }
    match instruction.encoding() {
        Sop1 | Sop2 | Sopc | Sopk | Sopp => classify_scalar(instruction, waits, &mut traits),
        Smrd | Smem => {
            traits.set(Trait::Smem, true);
            traits.set(Trait::ScalarBuffer, instruction.mnemonic().starts_with("s_buffer_"));
        }
        Mubuf | Mtbuf | Vbuffer | Mimg | Vimage | Vsample | Flat | Global | Scratch => {
            classify_vector_memory(instruction, touches, &mut traits)
        }
        Ds => {
            traits.set(Trait::Ds, true);
            traits.set(Trait::UsesLds, instruction.is(Property::Load) || instruction.is(Property::Store));
            traits.set(Trait::SendsM0, is_gds(instruction));
            traits.set(Trait::IndexesByM0, instruction.mnemonic().contains("_addtid"));
        }
        Ldsdir => {
            traits.set(Trait::LdsDirect, true);
            traits.set(Trait::DrainsValuResults, valus_left_running(instruction) == Some(0));
            traits.set(Trait::DrainsVmemSources, instruction.number(Role::WaitVmVsrc) == Some(0));
        }
        Exp => traits.set(Trait::Export, true),
        _ => classify_vector(instruction, target, &mut traits),
    }
    traits
}

/// The wait that is built into an LDS-direct load.
pub(super) fn valus_left_running(instruction: &Instruction) -> Option<i64> {
    instruction.number(Role::WaitVdst).or(instruction.number(Role::WaitVaVdst))
}

pub(super) fn is_gds(instruction: &Instruction) -> bool {
    let name = instruction.mnemonic();
    instruction.number(Role::Gds) == Some(1)
        || instruction.is(Property::Gws)
        || name == "ds_ordered_count"
        || name.contains("_gs_reg")
}

fn classify_scalar(instruction: &Instruction, waits: &Waits, traits: &mut Traits) {
    let name = instruction.mnemonic();
    let immediate = instruction.number(Role::Simm16);
    let sets_register = name.starts_with("s_setreg");
    traits.set(Trait::Salu, true);
    let writes_scc = instruction.accesses().any(|access| access.writes && access.register.file == RegisterFile::Scc);
    traits.set(Trait::WritesScc, writes_scc);
    traits.set(Trait::Sopp, instruction.encoding() == Encoding::Sopp);
    traits.set(Trait::ReadsExec, name.contains("saveexec") || name.contains("wrexec"));
    traits.set(Trait::SetReg, sets_register && immediate.is_some());
    traits.set(Trait::GetReg, name == "s_getreg_b32" && immediate.is_some());
    traits.set(Trait::SetsTrapStatus, sets_register && immediate.unwrap_or(0) & HARDWARE_REGISTER_ID == TRAP_STATUS);
    traits.set(Trait::ReturnFromException, name == "s_rfe_b64");
    traits.set(Trait::DenormMode, name == "s_denorm_mode");
    traits.set(Trait::SendsM0, matches!(name, "s_sendmsg" | "s_sendmsghalt" | "s_ttracedata"));
    traits.set(Trait::IndexesByM0, name.starts_with("s_movrel"));

    let waits_for_alu = matches!(name, "s_waitcnt_depctr" | "s_wait_alu");
    traits.set(Trait::Wait, name.starts_with("s_wait") && !waits_for_alu && name != "s_wait_event");
    traits.set(Trait::DrainsLgkm, waits[Counter::Ds] == 0);
    traits.set(Trait::DrainsStores, waits[Counter::Store] == 0);
    traits.set(Trait::DrainsVmemSources, waits[Counter::Load] == 0 && waits[Counter::Ds] == 0);
    if waits_for_alu || name == "s_wait_idle" {
        let fields = [
            (Trait::DrainsSaluResults, 0x0001),
            (Trait::DrainsValuVcc, 0x0002),
            (Trait::DrainsVmemSources, 0x001c),
            (Trait::DrainsValuSgprs, 0x0e00),
            (Trait::DrainsValuResults, 0xf000),
        ];
        for (drains, field) in fields {
            traits.set(drains, immediate.unwrap_or(0) & field == 0);
        }
    }
}

fn classify_vector(instruction: &Instruction, target: &Target, traits: &mut Traits) {
    let name = instruction.mnemonic();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    traits.set(Trait::Valu, true);
    traits.set(Trait::VectorNop, name == "v_nop");
    traits.set(Trait::Trans, instruction.is(Property::Trans));
    traits.set(Trait::Dpp, instruction.is(Property::Dpp));
    traits.set(Trait::Dot, instruction.is(Property::Dot));
    traits.set(Trait::Wmma, instruction.is(Property::Wmma) || instruction.is(Property::Swmmac));
    traits.set(Trait::IndexesByM0, instruction.encoding() == Encoding::Vintrp);
    traits.set(Trait::Compare, name.starts_with("v_cmp"));
    traits.set(Trait::DivFmas, name.starts_with("v_div_fmas"));
    traits.set(Trait::FmaF64, matches!(name, "v_fma_f64" | "v_fmac_f64"));
    traits.set(Trait::ReadsLane, matches!(name, "v_readlane_b32" | "v_readfirstlane_b32"));
    traits.set(Trait::SelectsLane, matches!(name, "v_readlane_b32" | "v_writelane_b32"));
    traits.set(Trait::Permlane, name.starts_with("v_permlane"));
    let takes_carry = starts(&["v_addc", "v_subb"]) || name.ends_with("_co_ci_u32");
    traits.set(Trait::ReadsMask, takes_carry || starts(&["v_cndmask", "v_div_fmas"]));
    traits.set(Trait::Dual, instruction.encoding().is_dual());
    traits.set(Trait::AccRead, name.starts_with("v_accvgpr_read"));
    traits.set(Trait::AccWrite, name.starts_with("v_accvgpr_write"));
    traits.set(Trait::PartialResult, has_partial_result(instruction));
    traits.set(Trait::LowResult, instruction.is(Property::Sdwa) && instruction.number(Role::DstSel) == Some(LOW_WORD));
    if is_mfma(instruction) {
        let double = name.starts_with("v_mfma_f64");
        let single = name.ends_with("_f32") && target.has(Feature::Gfx940Insts);
        traits.set(Trait::Mfma, true);
        traits.set(Trait::Dgemm, double);
        traits.set(Trait::Xdl, !double && !single);
    }
}

fn has_partial_result(instruction: &Instruction) -> bool {
    if instruction.is(Property::Sdwa) {
        return instruction.number(Role::DstSel).is_some_and(|selection| selection != WHOLE_DWORD);
    }
    let name = instruction.mnemonic();
    if instruction.encoding() != Encoding::Vop3 {
        return false;
    }
    // Bits 13 and 14 of the encoding choose the destination's byte and half.
    let selects = |bit: u8| instruction.operand(Role::OpSel).is_some() && instruction.bytes()[1] & 1 << (bit - 8) != 0;
    let converts_to = |format: &str| name.starts_with("v_cvt_") && name.contains(format);
    let writes_a_byte = ["sr_fp8_", "sr_bf8_", "pk_fp4_"].into_iter().any(converts_to);
    converts_to("sr_pk_fp4_") || selects(14) || writes_a_byte && selects(13)
}

fn classify_vector_memory(instruction: &Instruction, touches: &[Touch], traits: &mut Traits) {
    use Encoding::*;
    let (name, encoding) = (instruction.mnemonic(), instruction.encoding());
    let (buffer, image) = (encoding.is_buffer(), encoding.is_image());
    let wide = touches.iter().any(|touch| touch.slot == Slot::Data && touch.registers.count > 2);
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let lds_dma = instruction.number(Role::Lds) == Some(1) || name.contains("_lds");
    traits.set(Trait::Vmem, true);
    traits.set(Trait::FlatFamily, !buffer && !image);
    traits.set(Trait::Flat, encoding == Flat);
    traits.set(Trait::Sampler, image && (encoding == Vsample || has(&["_sample", "_gather", "_get_lod", "_msaa"])));
    traits.set(Trait::Bvh, image && name.contains("_bvh"));
    traits.set(Trait::LdsDma, lds_dma);
    traits.set(Trait::IndexesByM0, lds_dma);
    traits.set(Trait::WideStore, wide && !image && instruction.register(Role::Soffset).is_none());
    traits.set(Trait::FloatAtomic, name.contains("_atomic_") && has(&["_f32", "_f64", "_fmin", "_fmax", "_fcmpswap"]));
    traits.set(Trait::LongImage, image && instruction.bytes().len() >= 16);
    traits.set(Trait::OddBufferOffset, buffer && instruction.number(Role::Offset).unwrap_or(0) & 6 != 0);
}
