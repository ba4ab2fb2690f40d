//! Hazards of gfx6 to gfx9, CDNA included, apart from those of matrix instructions.

use amdgcn_flow::Trait::*;
use amdgcn_flow::{SCALARS, Slot, VCC, VECTORS};
use amdgcn_isa::{Feature, Target};

use crate::hazards::rule::Distance::*;
use crate::hazards::rule::Link::*;
use crate::hazards::rule::{Class, Encounter, READ, ROW, Rule, TOUCHED, WRITTEN, any, is};

/// Replaces what a VALU wrote to `exec`.
pub(super) const RESETS_EXEC: Class = is(Salu).and(WritesExec);

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "a scalar load reads an SGPR that a VALU wrote",
        targets: |target| target.generation() == 6,
        producer: is(Valu).and(WritesScalar),
        consumer: is(Smem),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(4),
        ..ROW
    },
    Rule {
        name: "a scalar buffer load reads an SGPR that an SALU wrote",
        targets: |target| target.generation() == 6,
        producer: is(Salu).and(WritesScalar),
        consumer: is(ScalarBuffer),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(4),
        ..ROW
    },
    Rule {
        name: "vector memory reads an SGPR that a VALU wrote",
        targets: gfx8_or_9,
        producer: is(Valu).and(WritesScalar),
        consumer: is(Vmem),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(5),
        ..ROW
    },
    Rule {
        name: "a lane select reads an SGPR that a VALU wrote",
        targets: up_to_gfx9,
        producer: is(Valu).and(WritesScalar),
        consumer: is(SelectsLane),
        link: Overlap(WRITTEN.of(SCALARS), READ.only_as(Slot::Source1)),
        distance: States(4),
        ..ROW
    },
    Rule {
        name: "`v_div_fmas` reads a `vcc` that a VALU wrote",
        targets: up_to_gfx9,
        producer: is(Valu).and(WritesScalar),
        consumer: is(DivFmas),
        link: Overlap(WRITTEN.of(VCC), READ),
        distance: States(4),
        ..ROW
    },
    Rule {
        name: "DPP permutes a VGPR that a VALU wrote",
        targets: gfx8_or_9,
        producer: is(Valu).and(WritesVector),
        consumer: is(Dpp),
        link: Overlap(WRITTEN.of(VECTORS), READ.only_as(Slot::Source0)),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "DPP keeps or reads, unpermuted, a VGPR that a VALU wrote",
        targets: gfx8_or_9,
        producer: is(Valu).and(WritesVector),
        consumer: is(Dpp),
        link: Overlap(WRITTEN.of(VECTORS), TOUCHED.except_as(Slot::Source0)),
        distance: States(2),
        cautious: true,
        ..ROW
    },
    Rule {
        name: "DPP follows a VALU's write of `exec`",
        targets: gfx8_or_9,
        producer: is(Valu).and(WritesExec),
        consumer: is(Dpp),
        distance: States(5),
        cleared_by: &[RESETS_EXEC],
        ..ROW
    },
    Rule {
        name: "a VALU overwrites the data of a store wider than 64 bits",
        targets: |target| (7..=9).contains(&target.generation()) && !cdna3_or_4(target),
        producer: is(WideStore),
        consumer: is(Valu),
        link: Overlap(READ.only_as(Slot::Data), WRITTEN),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a VALU overwrites the data of a store wider than 64 bits",
        targets: cdna3_or_4,
        producer: is(WideStore),
        consumer: is(Valu),
        link: Overlap(READ.only_as(Slot::Data), WRITTEN),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "`s_getreg` reads what `s_setreg` wrote",
        targets: up_to_gfx9,
        producer: is(SetReg),
        consumer: is(GetReg),
        distance: States(2),
        condition: |encounter| encounter.producer.value == encounter.consumer.value,
        ..ROW
    },
    Rule {
        name: "`s_setreg` writes a hardware register again",
        targets: |target| target.generation() <= 7,
        producer: is(SetReg),
        consumer: is(SetReg),
        distance: States(1),
        condition: |encounter| encounter.producer.value == encounter.consumer.value,
        ..ROW
    },
    Rule {
        name: "`s_setreg` writes a hardware register again",
        targets: gfx8_or_9,
        producer: is(SetReg),
        consumer: is(SetReg),
        distance: States(2),
        condition: |encounter| encounter.producer.value == encounter.consumer.value,
        ..ROW
    },
    Rule {
        name: "`s_rfe` follows a write of the trap status",
        targets: gfx8_or_9,
        producer: is(SetsTrapStatus),
        consumer: is(ReturnFromException),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a message or GDS uses an `m0` that an SALU wrote",
        targets: gfx8_or_9,
        producer: is(Salu).and(WritesM0),
        consumer: is(SendsM0),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "an index or LDS address comes from an `m0` that an SALU wrote",
        targets: |target| target.generation() == 9,
        producer: is(Salu).and(WritesM0),
        consumer: is(IndexesByM0),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a VALU reads a transcendental's result",
        targets: cdna3_or_4,
        producer: is(Trans),
        consumer: is(Valu).but_not(Trans),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a VALU uses a register that SDWA or `op_sel` wrote in part",
        targets: cdna3_or_4,
        producer: is(PartialResult),
        consumer: is(Valu),
        link: Overlap(WRITTEN.of(VECTORS), TOUCHED),
        distance: States(1),
        condition: |encounter| !encounter.producer.is(LowResult) || !encounter.consumes_as(Slot::Result),
        ..ROW
    },
    Rule {
        name: "a VALU writes to a register whose low half SDWA wrote",
        targets: cdna3_or_4,
        cautious: true,
        producer: is(LowResult),
        consumer: is(Valu),
        link: Overlap(WRITTEN.of(VECTORS), WRITTEN),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a VALU reads an SGPR that a VALU wrote",
        targets: cdna3_or_4,
        producer: is(Valu).and(WritesScalar),
        consumer: is(Valu),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(2),
        condition: |encounter| !is_mask_or_carry(encounter),
        ..ROW
    },
    Rule {
        name: "a VALU takes a mask or carry that a VALU wrote",
        targets: cdna3_or_4,
        producer: is(Valu).and(WritesScalar),
        consumer: is(Valu),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(2),
        cautious: true,
        condition: is_mask_or_carry,
        ..ROW
    },
    Rule {
        name: "a lane is read from a VGPR that a VALU wrote",
        targets: cdna3_or_4,
        producer: is(Valu).and(WritesVector),
        consumer: is(ReadsLane),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a lane is read or written after a VALU's write of `exec`",
        targets: cdna3_or_4,
        producer: is(Valu).and(WritesExec),
        consumer: any(&[ReadsLane, SelectsLane]),
        distance: States(4),
        cleared_by: &[RESETS_EXEC],
        ..ROW
    },
    Rule {
        name: "`v_permlane` reads a VGPR that a VALU wrote",
        targets: cdna4,
        producer: is(Valu).and(WritesVector),
        consumer: is(Permlane),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "`v_permlane` follows `v_cmpx`",
        targets: cdna4,
        producer: is(Compare).and(WritesExec),
        consumer: is(Permlane),
        distance: States(4),
        cleared_by: &[RESETS_EXEC],
        ..ROW
    },
    // After a page fault, xnack runs a whole clause of adjacent memory instructions again.
    Rule {
        name: "a scalar load overwrites a source of its clause, which xnack may replay",
        targets: gfx8_or_9,
        producer: is(Smem).and(WritesScalar),
        consumer: is(Smem),
        link: Overlap(READ, WRITTEN),
        only_with_xnack: true,
        cleared_by: &[is(Anything).but_not(Smem)],
        remedy: Some("s_nop 0"),
        ..ROW
    },
    Rule {
        name: "a scalar load that overwrites its own source is in a clause, which xnack may replay",
        targets: gfx8_or_9,
        producer: is(Smem).and(WritesScalar),
        consumer: is(Smem),
        link: OwnSource,
        only_with_xnack: true,
        cleared_by: &[is(Anything)],
        remedy: Some("s_nop 0"),
        ..ROW
    },
    Rule {
        name: "a vector load overwrites a source of its clause, which xnack may replay",
        targets: gfx8_or_9,
        producer: is(Vmem).and(WritesVector),
        consumer: is(Vmem),
        link: Overlap(READ, WRITTEN),
        only_with_xnack: true,
        cleared_by: &[is(Anything).but_not(Vmem)],
        remedy: Some("s_nop 0"),
        ..ROW
    },
    Rule {
        name: "a vector load that overwrites its own source is in a clause, which xnack may replay",
        targets: gfx8_or_9,
        producer: is(Vmem).and(WritesVector),
        consumer: is(Vmem),
        link: OwnSource,
        only_with_xnack: true,
        cleared_by: &[is(Anything)],
        remedy: Some("s_nop 0"),
        ..ROW
    },
];

fn up_to_gfx9(target: &Target) -> bool {
    target.generation() <= 9
}

fn gfx8_or_9(target: &Target) -> bool {
    matches!(target.generation(), 8 | 9)
}

pub(super) fn cdna3_or_4(target: &Target) -> bool {
    target.has(Feature::Gfx940Insts)
}

pub(super) fn cdna4(target: &Target) -> bool {
    target.has(Feature::Gfx950Insts)
}

fn is_mask_or_carry(encounter: &Encounter) -> bool {
    encounter.consumer.is(ReadsMask) && encounter.consumes_as(Slot::Source2)
}
