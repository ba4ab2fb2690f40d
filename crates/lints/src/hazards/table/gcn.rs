//! Hazards of gfx6 to gfx9, CDNA included, apart from those of matrix instructions.

use amdgcn_flow::{SCALARS, VCC, VECTORS};
use amdgcn_isa::semantics::Purpose;
use amdgcn_isa::semantics::class::*;
use amdgcn_isa::{Feature, Target};

use crate::hazards::rule::Distance::*;
use crate::hazards::rule::Doubt::*;
use crate::hazards::rule::Link::*;
use crate::hazards::rule::Source::*;
use crate::hazards::rule::{Encounter, READ, ROW, Rule, Selector, TOUCHED, WRITTEN, any, is};

/// Replaces what a VALU wrote to `exec`.
pub(super) const RESETS_EXEC: Selector = is(SALU).and(WRITES_EXEC);

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "a scalar load reads an SGPR that a VALU wrote",
        source: Llvm("checkSMRDHazards"),
        targets: |target| target.generation() == 6,
        producer: is(VALU).and(WRITES_SCALAR),
        consumer: is(SMEM),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(4),
        ..ROW
    },
    Rule {
        name: "a scalar buffer load reads an SGPR that an SALU wrote",
        source: Llvm("checkSMRDHazards"),
        targets: |target| target.generation() == 6,
        producer: is(SALU).and(WRITES_SCALAR),
        consumer: is(SCALAR_BUFFER),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(4),
        ..ROW
    },
    Rule {
        name: "vector memory reads an SGPR that a VALU wrote",
        source: Llvm("checkVMEMHazards"),
        targets: gfx8_or_9,
        producer: is(VALU).and(WRITES_SCALAR),
        consumer: is(VMEM),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(5),
        ..ROW
    },
    Rule {
        name: "vector memory follows a VALU's write of `exec`",
        source: Llvm("checkVMEMHazards"),
        targets: gfx8_or_9,
        producer: is(VALU).and(WRITES_EXEC),
        consumer: is(VMEM),
        distance: States(5),
        cleared_by: &[RESETS_EXEC],
        doubt: Some(ShippedWithout),
        ..ROW
    },
    Rule {
        name: "a lane select reads an SGPR that a VALU wrote",
        source: Llvm("checkRWLaneHazards"),
        targets: up_to_gfx9,
        producer: is(VALU).and(WRITES_SCALAR),
        consumer: is(SELECTS_LANE),
        link: Overlap(WRITTEN.of(SCALARS), READ.only_as(Purpose::Source1)),
        distance: States(4),
        ..ROW
    },
    Rule {
        name: "`v_div_fmas` reads a `vcc` that a VALU wrote",
        source: Llvm("checkDivFMasHazards"),
        targets: up_to_gfx9,
        producer: is(VALU).and(WRITES_SCALAR),
        consumer: is(DIV_FMAS),
        link: Overlap(WRITTEN.of(VCC), READ),
        distance: States(4),
        ..ROW
    },
    Rule {
        name: "a VALU reads `vccz` after a VALU wrote `vcc`",
        source: Manual,
        targets: up_to_gfx9,
        producer: is(VALU).and(WRITES_SCALAR),
        consumer: is(VALU).and(READS_VCCZ),
        distance: States(5),
        condition: |encounter| encounter.producer.writes().any(|access| access.registers.are_in(VCC)),
        ..ROW
    },
    Rule {
        name: "a VALU reads `execz` after a VALU wrote `exec`",
        source: Manual,
        targets: up_to_gfx9,
        producer: is(VALU).and(WRITES_EXEC),
        consumer: is(VALU).and(READS_EXECZ),
        distance: States(5),
        ..ROW
    },
    Rule {
        name: "DPP permutes a VGPR that a VALU wrote",
        source: Llvm("checkDPPHazards"),
        targets: gfx8_or_9,
        producer: is(VALU).and(WRITES_VECTOR),
        consumer: is(DPP),
        link: Overlap(WRITTEN.of(VECTORS), READ.only_as(Purpose::Source0)),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "DPP keeps or reads, unpermuted, a VGPR that a VALU wrote",
        source: Llvm("checkDPPHazards"),
        targets: gfx8_or_9,
        producer: is(VALU).and(WRITES_VECTOR),
        consumer: is(DPP),
        link: Overlap(WRITTEN.of(VECTORS), TOUCHED.except_as(Purpose::Source0)),
        distance: States(2),
        doubt: Some(ShippedWithout),
        ..ROW
    },
    Rule {
        name: "DPP follows a VALU's write of `exec`",
        source: Llvm("checkDPPHazards"),
        targets: gfx8_or_9,
        producer: is(VALU).and(WRITES_EXEC),
        consumer: is(DPP),
        distance: States(5),
        cleared_by: &[RESETS_EXEC],
        ..ROW
    },
    Rule {
        name: "a VALU overwrites the data of a store wider than 64 bits",
        source: Llvm("createsVALUHazard"),
        targets: |target| (7..=9).contains(&target.generation()) && !cdna3_or_4(target),
        producer: is(WIDE_STORE).but_not(HAS_SGPR_OFFSET),
        consumer: is(VALU),
        link: Overlap(READ.only_as(Purpose::Data), WRITTEN),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a VALU overwrites the data of a store wider than 64 bits",
        source: Llvm("createsVALUHazard"),
        targets: cdna3_or_4,
        producer: is(WIDE_STORE).but_not(HAS_SGPR_OFFSET),
        consumer: is(VALU),
        link: Overlap(READ.only_as(Purpose::Data), WRITTEN),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "a VALU overwrites the data of a wide store that has an SGPR offset",
        source: PullRequest(197267),
        targets: cdna3_or_4,
        producer: is(WIDE_STORE).and(HAS_SGPR_OFFSET),
        consumer: is(VALU),
        link: Overlap(READ.only_as(Purpose::Data), WRITTEN),
        distance: States(1),
        doubt: Some(CompiledWithout),
        ..ROW
    },
    Rule {
        name: "a load overwrites the data of a store wider than 64 bits",
        source: Manual,
        targets: |target| (7..=9).contains(&target.generation()),
        producer: is(WIDE_STORE).but_not(HAS_SGPR_OFFSET),
        consumer: any(&[VMEM, DS]),
        link: Overlap(READ.only_as(Purpose::Data), WRITTEN),
        distance: States(1),
        doubt: Some(CompiledWithout),
        ..ROW
    },
    Rule {
        name: "`s_getreg` reads what `s_setreg` wrote",
        source: Llvm("checkGetRegHazards"),
        targets: up_to_gfx9,
        producer: is(SET_REG),
        consumer: is(GET_REG),
        distance: States(2),
        condition: names_the_same_register,
        ..ROW
    },
    Rule {
        name: "`s_setreg` writes a hardware register again",
        source: Llvm("checkSetRegHazards"),
        targets: |target| target.generation() <= 7,
        producer: is(SET_REG),
        consumer: is(SET_REG),
        distance: States(1),
        condition: names_the_same_register,
        ..ROW
    },
    Rule {
        name: "`s_setreg` writes a hardware register again",
        source: Llvm("checkSetRegHazards"),
        targets: gfx8_or_9,
        producer: is(SET_REG),
        consumer: is(SET_REG),
        distance: States(2),
        condition: names_the_same_register,
        ..ROW
    },
    Rule {
        name: "`s_rfe` follows a write of the trap status",
        source: Llvm("checkRFEHazards"),
        targets: gfx8_or_9,
        producer: is(SETS_TRAP_STATUS),
        consumer: is(RETURN_FROM_EXCEPTION),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a message or GDS uses an `m0` that an SALU wrote",
        source: Llvm("checkReadM0Hazards"),
        targets: gfx8_or_9,
        producer: is(SALU).and(WRITES_M0),
        consumer: is(SENDS_M0),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "an index or LDS address comes from an `m0` that an SALU wrote",
        source: Llvm("checkReadM0Hazards"),
        targets: |target| target.generation() == 9,
        producer: is(SALU).and(WRITES_M0),
        consumer: is(INDEXES_BY_M0),
        distance: States(1),
        condition: |encounter| !encounter.consumer.is(BUFFER) || encounter.consumer.is(WRITES_MEMORY),
        ..ROW
    },
    Rule {
        name: "a buffer load into LDS uses an `m0` that an SALU wrote",
        source: Llvm("checkReadM0Hazards"),
        targets: |target| target.generation() == 9,
        producer: is(SALU).and(WRITES_M0),
        consumer: is(INDEXES_BY_M0).and(BUFFER).but_not(WRITES_MEMORY),
        distance: States(1),
        doubt: Some(ShippedWithout),
        ..ROW
    },
    Rule {
        name: "a VALU reads a transcendental's result",
        source: Llvm("checkVALUHazards"),
        targets: cdna3_or_4,
        producer: is(TRANS),
        consumer: is(VALU).but_not(TRANS),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a VALU uses a register that SDWA or `op_sel` wrote in part",
        source: Llvm("checkVALUHazards"),
        targets: cdna3_or_4,
        producer: is(PARTIAL_RESULT),
        consumer: is(VALU),
        link: Overlap(WRITTEN.of(VECTORS), TOUCHED),
        distance: States(1),
        condition: |encounter| !encounter.producer.is(LOW_RESULT) || !encounter.consumes_as(Purpose::Result),
        ..ROW
    },
    Rule {
        name: "a VALU writes to a register whose low half SDWA wrote",
        source: Llvm("checkVALUHazards"),
        targets: cdna3_or_4,
        doubt: Some(ShippedWithout),
        producer: is(LOW_RESULT),
        consumer: is(VALU),
        link: Overlap(WRITTEN.of(VECTORS), WRITTEN),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a VALU reads an SGPR that a VALU wrote",
        source: Llvm("checkVALUHazards"),
        targets: cdna3_or_4,
        producer: is(VALU).and(WRITES_SCALAR).but_not(SELECTS_LANE),
        consumer: is(VALU),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(2),
        condition: |encounter| !is_mask_or_carry(encounter),
        ..ROW
    },
    Rule {
        name: "a VALU reads the result of `v_readlane`",
        source: Llvm("checkVALUHazards"),
        targets: cdna3_or_4,
        producer: is(READS_LANE).and(SELECTS_LANE),
        consumer: is(VALU),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(2),
        condition: |encounter| !is_mask_or_carry(encounter),
        doubt: Some(ShippedWithout),
        ..ROW
    },
    Rule {
        name: "a VALU takes a mask or carry that a VALU wrote",
        source: Llvm("checkVALUHazards"),
        targets: cdna3_or_4,
        producer: is(VALU).and(WRITES_SCALAR),
        consumer: is(VALU),
        link: Overlap(WRITTEN.of(SCALARS), READ),
        distance: States(2),
        doubt: Some(ShippedWithout),
        condition: is_mask_or_carry,
        ..ROW
    },
    Rule {
        name: "a lane is read from a VGPR that a VALU wrote",
        source: Llvm("checkVALUHazards"),
        targets: cdna3_or_4,
        producer: is(VALU).and(WRITES_VECTOR),
        consumer: is(READS_LANE),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "a lane is read or written after a VALU's write of `exec`",
        source: Llvm("checkVALUHazards"),
        targets: cdna3_or_4,
        producer: is(VALU).and(WRITES_EXEC),
        consumer: any(&[READS_LANE, SELECTS_LANE]),
        distance: States(4),
        cleared_by: &[RESETS_EXEC],
        ..ROW
    },
    Rule {
        name: "`v_permlane` reads a VGPR that a VALU wrote",
        source: Llvm("checkPermlaneHazards"),
        targets: cdna4,
        producer: is(VALU).and(WRITES_VECTOR),
        consumer: is(PERMLANE),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "`v_permlane` follows `v_cmpx`",
        source: Llvm("checkPermlaneHazards"),
        targets: cdna4,
        producer: is(COMPARE).and(WRITES_EXEC),
        consumer: is(PERMLANE),
        distance: States(4),
        cleared_by: &[RESETS_EXEC],
        ..ROW
    },
    // After a page fault, xnack runs a whole clause of adjacent memory instructions again.
    Rule {
        name: "a scalar load overwrites a source of its clause, which xnack may replay",
        source: Llvm("checkSoftClauseHazards"),
        targets: gfx8_or_9,
        producer: is(SMEM).and(WRITES_SCALAR),
        consumer: is(SMEM),
        link: Overlap(READ, WRITTEN),
        only_with_xnack: true,
        cleared_by: &[is(ANYTHING).but_not(SMEM)],
        remedy: Some("s_nop 0"),
        ..ROW
    },
    Rule {
        name: "a scalar load that overwrites its own source is in a clause, which xnack may replay",
        source: Llvm("checkSoftClauseHazards"),
        targets: gfx8_or_9,
        producer: is(SMEM).and(WRITES_SCALAR),
        consumer: is(SMEM),
        link: OwnSource,
        only_with_xnack: true,
        cleared_by: &[is(ANYTHING)],
        remedy: Some("s_nop 0"),
        ..ROW
    },
    Rule {
        name: "a vector load overwrites a source of its clause, which xnack may replay",
        source: Llvm("checkSoftClauseHazards"),
        targets: gfx8_or_9,
        producer: is(VMEM).and(WRITES_VECTOR),
        consumer: is(VMEM),
        link: Overlap(READ, WRITTEN),
        only_with_xnack: true,
        cleared_by: &[is(ANYTHING).but_not(VMEM)],
        remedy: Some("s_nop 0"),
        ..ROW
    },
    Rule {
        name: "a vector load that overwrites its own source is in a clause, which xnack may replay",
        source: Llvm("checkSoftClauseHazards"),
        targets: gfx8_or_9,
        producer: is(VMEM).and(WRITES_VECTOR),
        consumer: is(VMEM),
        link: OwnSource,
        only_with_xnack: true,
        cleared_by: &[is(ANYTHING)],
        remedy: Some("s_nop 0"),
        ..ROW
    },
    Rule {
        name: "a store may change what a load of its clause reads, which xnack may replay",
        source: Llvm("checkSoftClauseHazards"),
        targets: gfx8_or_9,
        producer: is(VMEM).and(WRITES_VECTOR),
        consumer: is(VMEM).and(WRITES_MEMORY),
        only_with_xnack: true,
        cleared_by: &[is(ANYTHING).but_not(VMEM)],
        remedy: Some("s_nop 0"),
        doubt: Some(ShippedWithout),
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

fn names_the_same_register(encounter: &Encounter) -> bool {
    encounter.producer.value.is_some() && encounter.producer.value == encounter.consumer.value
}

fn is_mask_or_carry(encounter: &Encounter) -> bool {
    encounter.consumer.is(READS_MASK) && encounter.consumes_as(Purpose::Source2)
}
