//! Declares the meaning of every form. A name in these tables may have a `*`, which stands for any text.

use std::sync::{LazyLock, OnceLock};

use super::class::*;
use super::vocabulary::{Completion, Relative, WaitOperand};
use super::{
    Barrier, Condition, Control, Counter, DataKind, Direction, InstructionClass, MatrixProduct, MemoryAccess, Part,
    Space, Unit,
};
use crate::form::Form;
use crate::{Encoding, Property};

/// What a form means on every target that has it, whatever its operands are.
#[derive(Debug)]
pub(crate) struct Semantics {
    pub(super) unit: Unit,
    pub(super) classes: InstructionClass,
    pub(super) control: Control,
    pub(crate) memory: Option<MemoryAccess>,
    pub(crate) product: Option<MatrixProduct>,
    pub(super) completion: Completion,
    pub(super) wait: Option<WaitOperand>,
    pub(super) barrier: Option<Barrier>,
    pub(super) relative: Relative,
    /// How much of a 32-bit vector source it reads.
    pub(super) source_part: Part,
}

/// Rows of names, each with what they mean.
type Table<Meaning> = &'static [(&'static str, Meaning)];

pub(super) const CONTROL: Table<Control> = &[
    ("s_branch", Control::Jump),
    ("s_cbranch_scc0", Control::Branch(Condition::Scc(false))),
    ("s_cbranch_scc1", Control::Branch(Condition::Scc(true))),
    ("s_cbranch_vccz", Control::Branch(Condition::VccZero(true))),
    ("s_cbranch_vccnz", Control::Branch(Condition::VccZero(false))),
    ("s_cbranch_execz", Control::Branch(Condition::ExecZero(true))),
    ("s_cbranch_execnz", Control::Branch(Condition::ExecZero(false))),
    ("s_cbranch_cdbg* s_cbranch_i_fork s_subvector_loop_*", Control::Branch(Condition::Other)),
    ("s_setpc_b64 s_set_pc_i64 s_rfe_* s_cbranch_join", Control::ComputedJump),
    ("s_add_pc_i64", Control::RelativeJump),
    ("s_call_*", Control::Call),
    ("s_swappc_b64 s_swap_pc_i64", Control::ComputedCall),
    ("s_getpc_b64 s_get_pc_i64", Control::TakesAddress),
    ("s_trap", Control::Trap),
    ("s_endpgm* s_code_end", Control::End),
];

pub(super) const WAITS: Table<WaitOperand> = &[
    ("s_waitcnt", WaitOperand::Packed),
    ("s_waitcnt_vmcnt s_wait_loadcnt", WaitOperand::Count(Counter::Load)),
    ("s_waitcnt_expcnt s_wait_expcnt", WaitOperand::Count(Counter::Export)),
    ("s_waitcnt_lgkmcnt s_wait_dscnt", WaitOperand::Count(Counter::Ds)),
    ("s_waitcnt_vscnt s_wait_storecnt", WaitOperand::Count(Counter::Store)),
    ("s_wait_samplecnt", WaitOperand::Count(Counter::Sample)),
    ("s_wait_bvhcnt", WaitOperand::Count(Counter::Bvh)),
    ("s_wait_kmcnt", WaitOperand::Count(Counter::Scalar)),
    ("s_wait_asynccnt", WaitOperand::Count(Counter::Async)),
    ("s_wait_tensorcnt", WaitOperand::Count(Counter::Tensor)),
    ("s_wait_xcnt", WaitOperand::Count(Counter::Translation)),
    ("s_wait_loadcnt_dscnt", WaitOperand::CountAndDs(Counter::Load)),
    ("s_wait_storecnt_dscnt", WaitOperand::CountAndDs(Counter::Store)),
    ("s_waitcnt_depctr s_wait_alu", WaitOperand::Dependencies),
    ("s_wait_idle", WaitOperand::Idle),
];

pub(super) const BARRIERS: Table<Barrier> = &[
    ("s_barrier", Barrier::Full),
    ("s_barrier_signal*", Barrier::Signal),
    ("s_barrier_wait", Barrier::Wait),
    ("s_barrier_init s_barrier_join s_barrier_leave s_get_barrier_state s_wakeup_barrier", Barrier::Manage),
];

/// Instructions that are no load, store or atomic, but run in a memory unit or are counted like one.
pub(super) const COMPLETIONS: Table<Completion> = &[
    ("s_sendmsg* s_get_barrier_state s_barrier_signal_isfirst", Completion::Scalar),
    ("s_dcache_* s_gl1_inv s_memtime s_memrealtime s_get_waveid_in_workgroup", Completion::Scalar),
    ("s_atc_probe*", Completion::Uncounted),
    ("buffer_gl0_inv buffer_gl1_inv buffer_inv* buffer_wbinvl1*", Completion::Invalidation),
    ("global_inv", Completion::VectorLoad),
    ("buffer_wbl2 global_wb* tensor_save tensor_stop", Completion::VectorStore),
    ("ds_nop ds_swizzle_b32 ds_permute_b32 ds_bpermute_*", Completion::Lds),
];

pub(super) const RELATIVE: Table<Relative> = &[
    ("s_movrels_* v_movrels_*", Relative::Source),
    ("s_movreld_* v_movreld_*", Relative::Destination),
    ("s_movrelsd_* v_movrelsd_* v_swaprel_*", Relative::Both),
];

/// Unlike the other tables, a name may be in several rows.
pub(super) const CLASSES: Table<InstructionClass> = &[
    ("s_nop", NOP),
    ("s_barrier s_barrier_wait", AWAITS_BARRIER),
    ("s_trap s_getreg_b32 s_setreg_* s_sendmsg* s_barrier_signal* s_barrier_wait", DRAINS_TRANSLATIONS),
    ("s_*_saveexec_* s_*_wrexec_*", COMBINES_EXEC.union(READS_EXEC)),
    ("s_setreg_*", SET_REG),
    ("s_getreg_b32", GET_REG),
    ("s_rfe_b64", RETURN_FROM_EXCEPTION),
    ("s_denorm_mode", DENORM_MODE),
    ("s_setprio", SETS_PRIORITY),
    ("s_set_vgpr_msb", SETS_VGPR_BANKS),
    ("s_set_gpr_idx_on", STARTS_VGPR_INDEXING),
    ("s_set_gpr_idx_off", ENDS_VGPR_INDEXING),
    ("s_sendmsg s_sendmsghalt", MESSAGE.union(SENDS_M0)),
    ("s_ttracedata", SENDS_M0),
    ("s_movrel* ds_*_addtid_b32", INDEXES_BY_M0),
    ("s_cmov* s_bitset* v_writelane_b32", KEEPS_DESTINATION),
    ("v_permlane16_b32 v_permlanex16_b32 v_permlane*_var_b32", KEEPS_DESTINATION),
    // These fill a half or a byte of their destination.
    ("v_*_mixlo_* v_*_mixhi_* v_cvt_pk_fp8_f32 v_cvt_pk_bf8_f32 v_cvt_scalef32_f16_*", KEEPS_DESTINATION),
    ("v_cvt_*sr_fp8_* v_cvt_*sr_bf8_* v_cvt_sr_f16_f32 v_cvt_sr_bf16_f32", KEEPS_DESTINATION),
    ("v_cvt_scalef32_pk_fp8_* v_cvt_scalef32_pk_bf8_* v_cvt_scalef32_*pk_fp4_*", KEEPS_DESTINATION),
    ("v_*mac_* v_dot*c_* v_*swap* v_interp_p2_f32", ACCUMULATES),
    ("v_nop", VECTOR_NOP),
    ("v_cmp*", COMPARE),
    ("v_div_fmas_*", DIV_FMAS.union(READS_MASK)),
    ("v_addc_* v_subb* v_*_co_ci_u32 v_cndmask_*", READS_MASK),
    // A 64-bit `saveexec` says nothing, since it works in a 32-lane wave too.
    ("v_cmp_* v_cndmask_* v_*_co_* s_*_saveexec_b32", SHOWS_LANE_MASK),
    ("v_fma_f64 v_fmac_f64", FMA_F64),
    ("v_lshlrev_b64 v_lshrrev_b64 v_ashrrev_i64", WIDE_SHIFT),
    ("v_readlane_b32 v_readfirstlane_b32", READS_LANE),
    ("v_readlane_b32 v_writelane_b32", SELECTS_LANE),
    ("v_permlane*", PERMLANE),
    ("v_accvgpr_read_b32", ACC_READ),
    ("v_accvgpr_write_b32", ACC_WRITE),
    ("v_cvt_*sr_fp8_* v_cvt_*sr_bf8_* v_cvt_*pk_fp4_*", BYTE_RESULT),
    ("v_cvt_*sr_pk_fp4_*", PARTIAL_RESULT),
    ("image_sample* image_gather4* image_get_lod image_msaa_load", SAMPLER),
    ("ds_nop", DS_NOP),
    ("ds_atomic_async_barrier_arrive_b64", ASYNC_ARRIVE),
];

/// The constant of these is their second source, so the register after it counts as the third.
pub(super) const MIDDLE_CONSTANT: &str = "v_*fmamk_*";

/// Whether one of the names, which spaces separate, fits the mnemonic.
pub(super) fn is_among(names: &str, mnemonic: &str) -> bool {
    fn fits(pattern: &[u8], text: &[u8]) -> bool {
        match pattern {
            [] => text.is_empty(),
            [b'*', rest @ ..] => (0..=text.len()).any(|skipped| fits(rest, &text[skipped..])),
            [first, rest @ ..] => text.first() == Some(first) && fits(rest, &text[1..]),
        }
    }
    names.split_ascii_whitespace().any(|pattern| fits(pattern.as_bytes(), mnemonic.as_bytes()))
}

pub(super) fn rows<Meaning: Copy>(table: Table<Meaning>, form: Form) -> impl Iterator<Item = Meaning> {
    table.iter().filter(move |(names, _)| is_among(names, form.mnemonic().name)).map(|&(_, meaning)| meaning)
}

impl Form {
    pub(crate) fn semantics(self) -> &'static Semantics {
        // A file uses few of the forms, so each is worked out when it is first asked for.
        static KNOWN: LazyLock<Vec<OnceLock<Box<Semantics>>>> =
            LazyLock::new(|| Form::all().map(|_| OnceLock::new()).collect());
        KNOWN[usize::from(self.0)].get_or_init(|| Box::new(Semantics::of(self)))
    }

    pub fn memory(self) -> Option<MemoryAccess> {
        self.semantics().memory
    }

    pub fn product(self) -> Option<MatrixProduct> {
        self.semantics().product
    }

    pub fn has_result_operand(self) -> bool {
        self.slots().any(|slot| slot.value().is_some_and(|value| value.writes))
    }
}

impl Semantics {
    fn of(form: Form) -> Semantics {
        let unit_of_encoding = unit(form);
        let declared_completion = rows(COMPLETIONS, form).next();
        let is_memory = matches!(unit_of_encoding, Unit::Smem | Unit::Vmem | Unit::Lds);
        let mut semantics = Semantics {
            unit: unit_of_encoding,
            classes: rows(CLASSES, form).fold(classes_of_encoding(form), InstructionClass::union),
            control: rows(CONTROL, form).next().unwrap_or(Control::Next),
            memory: (is_memory && declared_completion.is_none()).then(|| MemoryAccess::of(form)).flatten(),
            product: MatrixProduct::of(form.mnemonic().name),
            completion: Completion::Uncounted,
            wait: rows(WAITS, form).next(),
            barrier: rows(BARRIERS, form).next(),
            relative: rows(RELATIVE, form).next().unwrap_or(Relative::Neither),
            source_part: source_part(form),
        };
        semantics.classes |= semantics.implied_classes(form);
        semantics.completion = declared_completion.unwrap_or_else(|| semantics.implied_completion(form));
        if semantics.product.is_some() {
            semantics.unit = Unit::Matrix;
        } else if semantics.wait.is_some() || semantics.barrier.is_some() {
            semantics.unit = Unit::Sequencer;
        }
        semantics
    }

    fn implied_classes(&self, form: Form) -> InstructionClass {
        let mut classes = InstructionClass::empty();
        classes.set(OPAQUE, self.control.is_call());
        classes.set(ENDS_PROGRAM, self.control == Control::End);
        classes.set(WAIT, self.wait.is_some_and(|wait| wait != WaitOperand::Dependencies));
        if let Some(product) = self.product.filter(|_| form.is(Property::Matrix)) {
            classes |= MFMA | if product.multiplies(DataKind::Float, 64) { DGEMM } else { XDL };
        }
        if let Some(memory) = self.memory {
            let is_atomic = memory.direction == Direction::Atomic;
            let is_vector_memory = self.unit == Unit::Vmem;
            classes.set(WRITES_MEMORY, is_atomic || memory.direction == Direction::Store);
            classes.set(PREFETCH, memory.direction == Direction::Prefetch);
            classes.set(SCRATCH, memory.space == Space::Scratch);
            classes.set(GDS | ALWAYS_GDS | SENDS_M0, memory.space == Space::Gds);
            classes.set(USES_LDS, self.classes.contains(DS));
            classes.set(LDS_DMA, memory.through_lds);
            classes.set(INDEXES_BY_M0, memory.through_lds && form.is(Property::VmCnt));
            let is_wide_float = memory.datum.is_some_and(|datum| datum.is_float() && datum.bits >= 32);
            classes.set(FLOAT_ATOMIC, is_atomic && is_vector_memory && is_wide_float);
        }
        classes
    }

    fn implied_completion(&self, form: Form) -> Completion {
        let Some(memory) = self.memory else {
            return if self.unit == Unit::Export { Completion::Export } else { Completion::Uncounted };
        };
        match self.unit {
            _ if form.is(Property::TensorCnt) => Completion::Tensor,
            _ if form.is(Property::AsyncCnt) => Completion::Async,
            _ if memory.direction == Direction::Prefetch => Completion::Uncounted,
            _ if self.classes.contains(LDS_DIRECT) => Completion::LdsDirect,
            _ if self.classes.contains(SAMPLER) => Completion::Sample,
            _ if self.classes.contains(BVH) => Completion::Bvh,
            Unit::Smem => Completion::Scalar,
            Unit::Lds => Completion::Lds,
            _ if memory.direction == Direction::Load || form.has_result_operand() => Completion::VectorLoad,
            _ => Completion::VectorStore,
        }
    }
}

fn unit(form: Form) -> Unit {
    use Encoding::*;
    match form.encoding() {
        Sopp => Unit::Sequencer,
        Sop1 | Sop2 | Sopc | Sopk => Unit::Salu,
        Smrd | Smem => Unit::Smem,
        Mubuf | Mtbuf | Vbuffer | Mimg | Vimage | Vsample | Flat | Global | Scratch => Unit::Vmem,
        Ds | Ldsdir => Unit::Lds,
        Exp => Unit::Export,
        _ if form.is(Property::Trans) => Unit::Trans,
        Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vopd | Vopd3 | Vintrp | Vinterp => Unit::Valu,
    }
}

fn classes_of_encoding(form: Form) -> InstructionClass {
    let encoding = form.encoding();
    let by_unit = match unit(form) {
        Unit::Sequencer => SALU | SOPP,
        Unit::Salu => SALU,
        Unit::Valu | Unit::Matrix => VALU,
        Unit::Trans => VALU | TRANS,
        Unit::Smem => SMEM,
        Unit::Vmem => VMEM,
        Unit::Lds if encoding == Encoding::Ldsdir => LDS_DIRECT,
        Unit::Lds => DS,
        Unit::Export => EXPORT,
    };
    let others = [
        (BRANCH, form.is(Property::Branch)),
        (DPP, form.is(Property::Dpp)),
        (DOT, form.is(Property::Dot)),
        (WMMA, form.is(Property::Wmma) || form.is(Property::Swmmac)),
        (DUAL, encoding.is_dual()),
        (INDEXES_BY_M0, encoding == Encoding::Vintrp),
        (SCALAR_BUFFER, form.is(Property::ScalarBuffer)),
        (BUFFER, encoding.is_buffer()),
        (FLAT_FAMILY, encoding.is_flat()),
        (FLAT, encoding == Encoding::Flat),
        (SAMPLER, encoding == Encoding::Vsample),
        (BVH, form.is(Property::RayTracing)),
    ];
    others
        .into_iter()
        .filter_map(|(class, holds)| holds.then_some(class))
        .fold(ANYTHING | by_unit, |all, one| all | one)
}

fn source_part(form: Form) -> Part {
    let name = form.mnemonic().name;
    if form.is(Property::Sdwa) || name.contains("_mix") {
        Part::Selected
    } else if name.ends_with("16") && !form.is(Property::Packed) && !form.is(Property::Dot) {
        // Some of these have a 32-bit source too, as `v_mad_u32_u16` does.
        if name.contains("32") && !name.starts_with("v_cvt_f32") { Part::Selected } else { Part::Low }
    } else {
        Part::Whole
    }
}
