//! Hazards of gfx10 and later. The hardware resolves most dependencies there; these are the ones that it leaves.

use amdgcn_flow::Trait::*;
use amdgcn_flow::{SCALARS, SGPRS, Slot, Summary, VCC, VECTORS, VGPRS};
use amdgcn_isa::{Feature, Target};

use crate::hazards::rule::Distance::*;
use crate::hazards::rule::Link::*;
use crate::hazards::rule::{Class, Encounter, READ, ROW, Rule, TOUCHED, WRITTEN, any, is};

/// These start only when all VALU results are written.
const AWAITS_VALU: Class = any(&[Vmem, Ds, Export, DrainsValuResults]);
/// These start only when all SGPR results are written.
const AWAITS_SGPRS: Class = any(&[Smem, Vmem]).but_not(FlatFamily);
const SEGMENT_MEMORY: Class = is(Vmem).but_not(Flat);
const COEXECUTES: Class = is(Valu).but_not(Trans).but_not(Wmma);

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "`v_permlane` follows `v_cmpx` with no VALU between",
        targets: |target| target.has(Feature::VcmpxPermlaneHazard),
        producer: is(Compare).and(WritesExec),
        consumer: is(Permlane),
        cleared_by: &[is(Valu).but_not(VectorNop)],
        remedy: Some("v_mov_b32 {source}, {source}"),
        ..ROW
    },
    Rule {
        name: "a scalar instruction overwrites an SGPR that a memory instruction reads",
        targets: |target| target.has(Feature::VmemToScalarWriteHazard),
        producer: any(&[Vmem, Ds]).and(ReadsScalar),
        consumer: any(&[Salu, Smem]),
        link: Overlap(READ.of(SCALARS), WRITTEN),
        cleared_by: &[any(&[Valu, DrainsVmemSources])],
        remedy: Some("s_waitcnt_depctr depctr_vm_vsrc(0)"),
        ..ROW
    },
    Rule {
        name: "an SALU overwrites the `exec` that a memory instruction reads",
        targets: |target| target.has(Feature::VmemToScalarWriteHazard),
        producer: any(&[Vmem, Ds]),
        consumer: is(Salu).and(WritesExec),
        cleared_by: &[any(&[Valu, DrainsVmemSources])],
        condition: |encounter| !encounter.consumer.mnemonic.contains("exec"),
        remedy: Some("s_waitcnt_depctr depctr_vm_vsrc(0)"),
        ..ROW
    },
    Rule {
        name: "a VALU overwrites an SGPR that a scalar load reads",
        targets: |target| target.has(Feature::SmemToVectorWriteHazard),
        producer: is(Smem),
        consumer: is(Valu),
        link: Overlap(READ, WRITTEN),
        cleared_by: &[is(Salu).but_not(Sopp).but_not(Wait), is(DrainsLgkm)],
        remedy: Some("s_mov_b32 null, 0"),
        ..ROW
    },
    Rule {
        name: "a VALU overwrites the `exec` that an SALU reads",
        targets: |target| target.has(Feature::VcmpxExecWarHazard),
        producer: is(Salu).and(ReadsExec),
        consumer: is(Valu).and(WritesExec),
        cleared_by: &[is(Valu).and(WritesScalar), is(DrainsSaluResults)],
        remedy: Some("s_waitcnt_depctr depctr_sa_sdst(0)"),
        ..ROW
    },
    Rule {
        name: "vector memory follows LDS across a branch",
        targets: |target| target.has(Feature::LdsBranchVmemWarHazard),
        producer: is(Ds),
        consumer: SEGMENT_MEMORY,
        cleared_by: &[any(&[Vmem, Ds, DrainsStores])],
        condition: |encounter| encounter.count_between(Branch) > 0,
        remedy: Some("s_waitcnt_vscnt null, 0"),
        ..ROW
    },
    Rule {
        name: "LDS follows vector memory across a branch",
        targets: |target| target.has(Feature::LdsBranchVmemWarHazard),
        producer: SEGMENT_MEMORY,
        consumer: is(Ds),
        cleared_by: &[any(&[Vmem, Ds, DrainsStores])],
        condition: |encounter| encounter.count_between(Branch) > 0,
        remedy: Some("s_waitcnt_vscnt null, 0"),
        ..ROW
    },
    Rule {
        name: "a buffer offset with bit 1 or 2 set follows a long image instruction",
        targets: |target| target.has(Feature::NsaToVmemBug),
        producer: is(LongImage),
        consumer: is(OddBufferOffset),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "`s_denorm_mode` follows a floating-point atomic",
        targets: |target| target.generation() == 10,
        producer: is(FloatAtomic),
        consumer: is(DenormMode),
        distance: States(3),
        cleared_by: &[any(&[Valu, Wait])],
        ..ROW
    },
    Rule {
        name: "a VALU reads a transcendental's result before it is written",
        targets: |target| target.has(Feature::ValuTransUseHazard),
        producer: is(Trans),
        consumer: is(Valu),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: Valus(6),
        cleared_by: &[AWAITS_VALU],
        condition: |encounter| encounter.count_between(Trans) < 2,
        remedy: Some("s_waitcnt_depctr depctr_va_vdst(0)"),
        ..ROW
    },
    Rule {
        name: "a VALU reads results from both sides of an SALU's write of `exec`",
        targets: gfx11_wave64,
        producer: is(Valu).and(WritesVector),
        consumer: is(Valu),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: Valus(8),
        cleared_by: &[AWAITS_VALU],
        condition: forwards_across_exec,
        remedy: Some("s_waitcnt_depctr depctr_va_vdst(0)"),
        ..ROW
    },
    Rule {
        name: "an SGPR is read that a VALU took as a mask and an SALU then wrote",
        targets: gfx11_wave64,
        producer: is(ReadsMask),
        consumer: any(&[Salu, Valu]),
        link: Overlap(READ.only_as(Slot::Source2).of(SGPRS.start..VCC.end), READ),
        cleared_by: &[is(DrainsSaluResults)],
        condition: mask_is_rewritten,
        remedy: Some("s_waitcnt_depctr depctr_sa_sdst(0)"),
        ..ROW
    },
    Rule {
        name: "an LDS-direct load overwrites a VGPR that a VALU uses",
        targets: has_lds_direct,
        producer: is(Valu),
        consumer: is(LdsDirect),
        link: Overlap(TOUCHED, WRITTEN),
        distance: Valus(15),
        cleared_by: &[AWAITS_VALU],
        condition: |encounter| encounter.count_between(Valu) < encounter.consumer.value.into(),
        remedy: Some("s_waitcnt_depctr depctr_va_vdst(0)"),
        ..ROW
    },
    Rule {
        name: "an LDS-direct load overwrites a VGPR that a memory instruction uses",
        targets: has_lds_direct,
        producer: any(&[Vmem, Ds]),
        consumer: is(LdsDirect).but_not(DrainsVmemSources),
        link: Overlap(TOUCHED, WRITTEN),
        cleared_by: &[any(&[Valu, Export, DrainsVmemSources])],
        remedy: Some("s_waitcnt_depctr depctr_vm_vsrc(0)"),
        ..ROW
    },
    Rule {
        name: "a WMMA multiplies a WMMA's result",
        targets: |target| target.generation() >= 11 && !gfx1250(target),
        producer: is(Wmma),
        consumer: is(Wmma),
        link: Overlap(WRITTEN, READ.except_as(Slot::Accumulator)),
        distance: Valus(1),
        ..ROW
    },
    Rule {
        name: "a WMMA multiplies a WMMA's result",
        targets: gfx1250,
        producer: is(Wmma),
        consumer: is(Wmma),
        link: Overlap(WRITTEN, READ.except_as(Slot::Accumulator)),
        distance: ValusByPasses([3, 5, 9, 0]),
        ..ROW
    },
    Rule {
        name: "a VALU uses the result of a WMMA that runs beside it",
        targets: gfx1250,
        producer: is(Wmma),
        consumer: COEXECUTES,
        link: Overlap(WRITTEN, TOUCHED),
        distance: ValusByPasses([2, 4, 8, 0]),
        ..ROW
    },
    Rule {
        name: "a VALU overwrites an input of a WMMA that runs beside it",
        targets: gfx1250,
        producer: is(Wmma),
        consumer: COEXECUTES,
        link: Overlap(READ.except_as(Slot::Accumulator).except_as(Slot::Other), WRITTEN),
        distance: ValusByPasses([2, 4, 8, 0]),
        ..ROW
    },
    Rule {
        name: "a VALU reads the result of a transcendental that runs beside it",
        targets: gfx1250,
        producer: is(Trans),
        consumer: is(Valu).but_not(Trans),
        link: Overlap(WRITTEN, READ),
        distance: Valus(1),
        ..ROW
    },
    Rule {
        name: "a VALU overwrites a source of a transcendental that runs beside it",
        targets: gfx1250,
        producer: is(Trans),
        consumer: is(Valu).but_not(Trans).but_not(Dual),
        link: Overlap(READ.of(VGPRS), WRITTEN),
        distance: Valus(1),
        ..ROW
    },
    Rule {
        name: "an SGPR is read that a VALU once read and an SALU then wrote",
        targets: rdna4,
        producer: is(Salu).and(WritesScalar),
        consumer: any(&[Salu, Valu]),
        link: Overlap(WRITTEN.of(SGPRS.start..VCC.end), READ),
        cleared_by: &[AWAITS_SGPRS, is(DrainsSaluResults)],
        condition: was_read_by_a_valu,
        remedy: Some("s_wait_alu depctr_sa_sdst(0)"),
        cautious: true,
        ..ROW
    },
    Rule {
        name: "a VALU reads an SGPR that a VALU once read and a VALU then wrote",
        targets: rdna4,
        producer: is(Valu).and(WritesScalar),
        consumer: is(Valu),
        link: Overlap(WRITTEN.of(SGPRS), READ),
        cleared_by: &[AWAITS_SGPRS, is(DrainsValuSgprs), is(Salu).and(ReadsScalar)],
        condition: was_read_by_a_valu,
        remedy: Some("s_wait_alu depctr_va_sdst(0)"),
        cautious: true,
        ..ROW
    },
    Rule {
        name: "a VALU reads a `vcc` that a VALU once read and a VALU then wrote",
        targets: rdna4,
        producer: is(Valu).and(WritesScalar),
        consumer: is(Valu),
        link: Overlap(WRITTEN.of(VCC), READ),
        cleared_by: &[AWAITS_SGPRS, is(DrainsValuVcc), is(Salu).and(ReadsScalar)],
        condition: was_read_by_a_valu,
        remedy: Some("s_wait_alu depctr_va_vcc(0)"),
        cautious: true,
        ..ROW
    },
];

fn gfx11_wave64(target: &Target) -> bool {
    target.generation() == 11 && target.wave_size() == 64
}

fn gfx1250(target: &Target) -> bool {
    target.has(Feature::Gfx1250Insts)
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
        let mut results = summary.writes().filter(|result| summary.is(Valu) && result.registers.are_in(VGPRS));
        results.any(|result| encounter.consumer.reads().any(|source| source.registers.overlap(result.registers)))
    };
    let Some(last) = encounter.between.iter().rposition(writes_a_source) else { return false };
    let (before, after) = (&encounter.between[..last], &encounter.between[last + 1..]);
    let valus = |stretch: &[&Summary]| stretch.iter().filter(|summary| summary.is(Valu)).count();
    before.iter().any(|summary| summary.is(Salu) && summary.is(WritesExec)) && valus(before) <= 2 && valus(after) <= 4
}

/// An SALU writes the mask before any other VALU has read an SGPR or a literal.
fn mask_is_rewritten(encounter: &Encounter) -> bool {
    let Some(overlap) = encounter.overlap else { return false };
    let flushes = |summary: &Summary| summary.is(Valu) && (summary.is(ReadsScalar) || summary.is(HasLiteral));
    let mut exposed = encounter.between.iter().take_while(|summary| !flushes(summary));
    exposed.any(|summary| summary.is(Salu) && summary.writes().any(|touch| touch.registers.overlap(overlap.registers)))
}
