//! Hazards of gfx10 and later. The hardware resolves most dependencies there; these are the ones that it leaves.

use amdgcn_flow::{EXEC, SCALARS, SGPRS, Summary, VCC, VECTORS, VGPRS};
use amdgcn_isa::semantics::Purpose;
use amdgcn_isa::semantics::class::*;
use amdgcn_isa::{Feature, Target};

use super::gfx1250::gfx1250;
use crate::hazards::rule::Distance::*;
use crate::hazards::rule::Doubt::*;
use crate::hazards::rule::Link::*;
use crate::hazards::rule::Source::*;
use crate::hazards::rule::{Encounter, READ, ROW, Rule, Selector, TOUCHED, WRITTEN, any, is};

/// These instructions start only when all VALU results are written.
const AWAITS_VALU: Selector = any(&[VMEM, DS, EXPORT, DRAINS_VALU_RESULTS]);
/// These instructions start only when all SGPR results are written.
const AWAITS_SGPRS: Selector = any(&[SMEM, VMEM]).but_not(FLAT_FAMILY);
const DOES_WORK: Selector = is(ANYTHING).but_not(SETS_PRIORITY).but_not(WAIT).but_not(NOP);
const SEGMENT_MEMORY: Selector = is(VMEM).but_not(FLAT);

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "`v_permlane` follows `v_cmpx` with no VALU between",
        source: Llvm("fixVcmpxPermlaneHazards"),
        targets: |target| target.has(Feature::VcmpxPermlaneHazard),
        producer: is(COMPARE).and(WRITES_EXEC),
        consumer: is(PERMLANE),
        cleared_by: &[is(VALU).but_not(VECTOR_NOP)],
        remedy: Some("v_mov_b32 {source}, {source}"),
        ..ROW
    },
    Rule {
        name: "a scalar instruction overwrites an SGPR that a memory instruction reads",
        source: Llvm("fixVMEMtoScalarWriteHazards"),
        targets: |target| target.has(Feature::VmemToScalarWriteHazard),
        producer: any(&[VMEM, DS]),
        consumer: any(&[SALU, SMEM]),
        link: Overlap(READ.of(SCALARS), WRITTEN),
        cleared_by: &[any(&[VALU, DRAINS_VMEM_SOURCES])],
        remedy: Some("s_waitcnt_depctr depctr_vm_vsrc(0)"),
        ..ROW
    },
    Rule {
        name: "an SALU overwrites the `exec` that a memory instruction reads",
        source: Llvm("fixVMEMtoScalarWriteHazards"),
        targets: |target| target.has(Feature::VmemToScalarWriteHazard),
        producer: any(&[VMEM, DS]),
        consumer: is(SALU).and(WRITES_EXEC).but_not(COMBINES_EXEC),
        cleared_by: &[any(&[VALU, DRAINS_VMEM_SOURCES])],
        remedy: Some("s_waitcnt_depctr depctr_vm_vsrc(0)"),
        ..ROW
    },
    Rule {
        name: "a VALU overwrites an SGPR that a scalar load reads",
        source: Llvm("fixSMEMtoVectorWriteHazards"),
        targets: |target| target.has(Feature::SmemToVectorWriteHazard),
        producer: is(SMEM),
        consumer: is(VALU),
        link: Overlap(READ, WRITTEN),
        cleared_by: &[is(SALU).but_not(SOPP).but_not(WAIT), is(DRAINS_LGKM)],
        remedy: Some("s_mov_b32 null, 0"),
        ..ROW
    },
    Rule {
        name: "a VALU overwrites the `exec` that an SALU reads",
        source: Llvm("fixVcmpxExecWARHazard"),
        targets: |target| target.has(Feature::VcmpxExecWarHazard),
        producer: is(SALU).and(READS_EXEC),
        consumer: is(VALU).and(WRITES_EXEC),
        cleared_by: &[is(VALU).and(WRITES_SCALAR), is(DRAINS_SALU_RESULTS)],
        remedy: Some("s_waitcnt_depctr depctr_sa_sdst(0)"),
        ..ROW
    },
    Rule {
        name: "vector memory follows LDS across a branch",
        source: Llvm("fixLdsBranchVmemWARHazard"),
        targets: |target| target.has(Feature::LdsBranchVmemWarHazard),
        producer: is(DS),
        consumer: SEGMENT_MEMORY,
        cleared_by: &[any(&[VMEM, DS, DRAINS_STORES])],
        condition: |encounter| encounter.count_between(BRANCH) > 0,
        remedy: Some("s_waitcnt_vscnt null, 0"),
        ..ROW
    },
    Rule {
        name: "LDS follows vector memory across a branch",
        source: Llvm("fixLdsBranchVmemWARHazard"),
        targets: |target| target.has(Feature::LdsBranchVmemWarHazard),
        producer: SEGMENT_MEMORY,
        consumer: is(DS),
        cleared_by: &[any(&[VMEM, DS, DRAINS_STORES])],
        condition: |encounter| encounter.count_between(BRANCH) > 0,
        remedy: Some("s_waitcnt_vscnt null, 0"),
        ..ROW
    },
    Rule {
        name: "a buffer offset with bit 1 or 2 set follows a long image instruction",
        source: Llvm("checkNSAtoVMEMHazard"),
        targets: |target| target.has(Feature::NsaToVmemBug),
        producer: is(LONG_IMAGE),
        consumer: is(ODD_BUFFER_OFFSET),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "`s_denorm_mode` follows a floating-point atomic",
        source: Llvm("checkFPAtomicToDenormModeHazard"),
        targets: |target| target.generation() == 10,
        producer: is(FLOAT_ATOMIC),
        consumer: is(DENORM_MODE),
        distance: States(3),
        cleared_by: &[any(&[VALU, WAIT])],
        ..ROW
    },
    Rule {
        name: "a VALU reads a transcendental's result before it is written",
        source: Llvm("fixVALUTransUseHazard"),
        targets: |target| target.has(Feature::ValuTransUseHazard),
        producer: is(TRANS),
        consumer: is(VALU),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: Valus(6),
        cleared_by: &[AWAITS_VALU],
        condition: |encounter| encounter.count_between(TRANS) < 2,
        remedy: Some("s_waitcnt_depctr depctr_va_vdst(0)"),
        ..ROW
    },
    Rule {
        name: "a VALU reads results from both sides of an SALU's write of `exec`",
        source: Llvm("fixVALUPartialForwardingHazard"),
        targets: gfx11_wave64,
        producer: is(VALU).and(WRITES_VECTOR),
        consumer: is(VALU),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: Valus(8),
        cleared_by: &[AWAITS_VALU],
        condition: forwards_across_exec,
        remedy: Some("s_waitcnt_depctr depctr_va_vdst(0)"),
        ..ROW
    },
    Rule {
        name: "an SGPR is read that a VALU took as a mask and an SALU then wrote",
        source: Llvm("fixVALUMaskWriteHazard"),
        targets: gfx11_wave64,
        producer: is(READS_MASK),
        consumer: any(&[SALU, VALU]),
        link: Overlap(READ.only_as(Purpose::Source2).of(SGPRS.start..VCC.end), READ),
        cleared_by: &[is(DRAINS_SALU_RESULTS)],
        condition: mask_is_rewritten,
        remedy: Some("s_waitcnt_depctr depctr_sa_sdst(0)"),
        ..ROW
    },
    Rule {
        name: "an LDS-direct load overwrites a VGPR that a VALU uses",
        source: Llvm("fixLdsDirectVALUHazard"),
        targets: has_lds_direct,
        producer: is(VALU),
        consumer: is(LDS_DIRECT),
        link: Overlap(TOUCHED, WRITTEN),
        distance: Valus(15),
        cleared_by: &[AWAITS_VALU],
        condition: |encounter| encounter.count_between(VALU) < encounter.consumer.value.unwrap_or(0).into(),
        remedy: Some("s_waitcnt_depctr depctr_va_vdst(0)"),
        ..ROW
    },
    Rule {
        name: "an LDS-direct load overwrites a VGPR that a memory instruction uses",
        source: Llvm("fixLdsDirectVMEMHazard"),
        targets: has_lds_direct,
        producer: any(&[VMEM, DS]),
        consumer: is(LDS_DIRECT).but_not(DRAINS_VMEM_SOURCES),
        link: Overlap(TOUCHED, WRITTEN),
        cleared_by: &[any(&[VALU, EXPORT, DRAINS_VMEM_SOURCES])],
        remedy: Some("s_waitcnt_depctr depctr_vm_vsrc(0)"),
        ..ROW
    },
    Rule {
        name: "a WMMA multiplies a WMMA's result",
        source: Llvm("fixWMMAHazards"),
        targets: |target| target.generation() >= 11 && !gfx1250(target),
        producer: is(WMMA),
        consumer: is(WMMA),
        link: Overlap(WRITTEN, READ.except_as(Purpose::Accumulator)),
        distance: Valus(1),
        ..ROW
    },
    Rule {
        name: "`MSG_DEALLOC_VGPRS` does not follow an `s_nop`",
        source: Llvm("SIInsertWaitcnts"),
        targets: |target| target.generation() == 11 || rdna4(target),
        producer: is(ANYTHING).but_not(NOP),
        consumer: is(FREES_VGPRS),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a wave keeps its priority after its exports",
        source: Llvm("fixRequiredExportPriority"),
        targets: |target| target.has(Feature::RequiredExportPriority),
        producer: is(EXPORT),
        consumer: DOES_WORK.but_not(EXPORT),
        cleared_by: &[DOES_WORK],
        condition: |encounter| encounter.count_between(SETS_PRIORITY) == 0 || encounter.count_between(NOP) < 2,
        doubt: Some(CompiledWithout),
        remedy: Some("s_setprio 0; s_waitcnt_expcnt null, 0; s_nop 0; s_nop 0; s_setprio 2"),
        ..ROW
    },
    Rule {
        name: "an SGPR is read that a VALU once read and an SALU then wrote",
        source: Llvm("AMDGPUWaitSGPRHazards"),
        targets: rdna4,
        producer: is(SALU).and(WRITES_SCALAR),
        consumer: any(&[SALU, VALU]),
        link: Overlap(WRITTEN.of(SGPRS.start..VCC.end), READ),
        cleared_by: &[AWAITS_SGPRS, is(DRAINS_SALU_RESULTS)],
        condition: was_read_by_a_valu,
        remedy: Some("s_wait_alu depctr_sa_sdst(0)"),
        doubt: Some(ShippedWithout),
        ..ROW
    },
    Rule {
        name: "a VALU reads an SGPR that a VALU once read and a VALU then wrote",
        source: Llvm("AMDGPUWaitSGPRHazards"),
        targets: rdna4,
        producer: is(VALU).and(WRITES_SCALAR),
        consumer: is(VALU),
        link: Overlap(WRITTEN.of(SGPRS), READ),
        cleared_by: &[AWAITS_SGPRS, is(DRAINS_VALU_SGPRS), is(SALU).and(READS_SCALAR)],
        condition: was_read_by_a_valu,
        remedy: Some("s_wait_alu depctr_va_sdst(0)"),
        doubt: Some(ShippedWithout),
        ..ROW
    },
    Rule {
        name: "a VALU reads a `vcc` that a VALU once read and a VALU then wrote",
        source: Llvm("AMDGPUWaitSGPRHazards"),
        targets: rdna4,
        producer: is(VALU).and(WRITES_SCALAR),
        consumer: is(VALU),
        link: Overlap(WRITTEN.of(VCC), READ),
        cleared_by: &[AWAITS_SGPRS, is(DRAINS_VALU_VCC), is(SALU).and(READS_SCALAR)],
        condition: was_read_by_a_valu,
        remedy: Some("s_wait_alu depctr_va_vcc(0)"),
        doubt: Some(ShippedWithout),
        ..ROW
    },
];

fn gfx11_wave64(target: &Target) -> bool {
    target.generation() == 11 && target.wave_size() == 64
}

fn rdna4(target: &Target) -> bool {
    target.generation() == 12 && !gfx1250(target)
}

fn has_lds_direct(target: &Target) -> bool {
    target.generation() == 11 || rdna4(target)
}

fn was_read_by_a_valu(encounter: &Encounter) -> bool {
    encounter.overlap.is_some_and(|overlap| (encounter.read_by_valu_earlier)(overlap.registers))
}

/// Another source is written after the write of `exec`, within 2 VALUs of the producer and 4 of the consumer.
fn forwards_across_exec(encounter: &Encounter) -> bool {
    let writes_a_source = |summary: &&Summary| {
        let mut results = summary.writes().filter(|result| summary.is(VALU) && result.registers.are_in(VGPRS));
        results.any(|result| encounter.consumer.reads().any(|source| source.registers.overlap(result.registers)))
    };
    let Some(last) = encounter.between.iter().rposition(writes_a_source) else { return false };
    let (before, after) = (&encounter.between[..last], &encounter.between[last + 1..]);
    let valus = |stretch: &[&Summary]| stretch.iter().filter(|summary| summary.is(VALU)).count();
    before.iter().any(|summary| summary.is(SALU) && summary.is(WRITES_EXEC)) && valus(before) <= 2 && valus(after) <= 4
}

/// An SALU writes the mask before any other VALU has read an SGPR or a literal.
fn mask_is_rewritten(encounter: &Encounter) -> bool {
    let Some(overlap) = encounter.overlap else { return false };
    let reads_sgpr =
        |summary: &Summary| summary.reads().any(|access| access.registers.are_in(SCALARS.start..EXEC.start));
    let flushes = |summary: &Summary| summary.is(VALU) && (reads_sgpr(summary) || summary.is(HAS_LITERAL));
    let mut exposed = encounter.between.iter().take_while(|summary| !flushes(summary));
    exposed
        .any(|summary| summary.is(SALU) && summary.writes().any(|access| access.registers.overlap(overlap.registers)))
}
