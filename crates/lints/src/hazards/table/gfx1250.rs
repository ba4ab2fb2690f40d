//! Hazards of gfx1250, where matrix and transcendental instructions run beside the rest of the VALU.

use amdgcn_flow::{Registers, SGPRS, VGPRS};
use amdgcn_isa::semantics::Purpose;
use amdgcn_isa::semantics::class::*;
use amdgcn_isa::{Feature, Target};

use crate::hazards::rule::Distance::*;
use crate::hazards::rule::Doubt::*;
use crate::hazards::rule::Link::*;
use crate::hazards::rule::Source::*;
use crate::hazards::rule::{Doubt, Encounter, READ, ROW, Rule, Selector, TOUCHED, WRITTEN, any, is};

const COEXECUTES: Selector = is(VALU).but_not(TRANS).but_not(WMMA);

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "a WMMA multiplies a WMMA's result",
        source: PullRequest(149865),
        targets: gfx1250,
        producer: is(WMMA),
        consumer: is(WMMA),
        link: Overlap(WRITTEN, READ.except_as(Purpose::Accumulator)),
        distance: ValusByPasses([3, 5, 9, 0]),
        excuse: is_enough_on_b0,
        cleared_by: &[is(DRAINS_VALU_RESULTS)],
        ..ROW
    },
    Rule {
        name: "a VALU uses the result of a WMMA that runs beside it",
        source: PullRequest(149865),
        targets: gfx1250,
        producer: is(WMMA),
        consumer: COEXECUTES,
        link: Overlap(WRITTEN, TOUCHED),
        distance: ValusByPasses([2, 4, 8, 0]),
        excuse: is_enough_on_b0,
        cleared_by: &[is(DRAINS_VALU_RESULTS)],
        ..ROW
    },
    Rule {
        name: "a VALU overwrites an input of a WMMA that runs beside it",
        source: PullRequest(149865),
        targets: gfx1250,
        producer: is(WMMA),
        consumer: COEXECUTES,
        link: Overlap(READ.except_as(Purpose::Accumulator).except_as(Purpose::Other), WRITTEN),
        distance: ValusByPasses([2, 4, 8, 0]),
        excuse: is_enough_on_b0,
        cleared_by: &[is(DRAINS_VALU_RESULTS)],
        ..ROW
    },
    Rule {
        name: "a VALU reads the result of a transcendental that runs beside it",
        source: Llc22,
        targets: gfx1250,
        producer: is(TRANS),
        consumer: is(VALU).but_not(TRANS),
        link: Overlap(WRITTEN, READ),
        distance: Valus(1),
        excuse: has_other_filler,
        cleared_by: &[is(DRAINS_VALU_RESULTS)],
        ..ROW
    },
    Rule {
        name: "a VALU overwrites a source of a transcendental that runs beside it",
        source: Llc22,
        targets: gfx1250,
        producer: is(TRANS),
        consumer: is(VALU).but_not(TRANS).but_not(DUAL),
        link: Overlap(READ.of(VGPRS), WRITTEN),
        distance: Valus(1),
        excuse: has_other_filler,
        cleared_by: &[is(DRAINS_VALU_RESULTS)],
        ..ROW
    },
    Rule {
        name: "`s_getreg` reads a status that a VALU may still change",
        source: PullRequest(153848),
        targets: gfx1250,
        producer: is(VALU),
        consumer: is(GETS_STATUS),
        cleared_by: &[any(&[VALU, DRAINS_VALU_RESULTS])],
        remedy: Some("s_wait_alu 0"),
        ..ROW
    },
    Rule {
        name: "`MODE` is written without two `v_nop` after the last VALU",
        source: Llc22,
        targets: gfx1250,
        producer: is(VALU).but_not(VECTOR_NOP),
        consumer: is(SETS_MODE),
        distance: Valus(2),
        cleared_by: &[is(VALU).but_not(VECTOR_NOP)],
        doubt: Some(CompiledWithout),
        ..ROW
    },
    Rule {
        name: "`s_set_vgpr_msb` is dropped after a constant is written to `MODE`",
        source: PullRequest(184904),
        targets: gfx1250,
        producer: is(SETS_MODE).but_not(READS_SCALAR),
        consumer: is(SETS_VGPR_BANKS),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "the scratch base is read after a write of `s102` or `s103`",
        source: Llc22,
        targets: gfx1250,
        producer: any(&[SALU, VALU]).and(WRITES_SCALAR),
        consumer: any(&[READS_SCRATCH_BASE_LOW, READS_SCRATCH_BASE_HIGH]),
        cleared_by: &[is(DRAINS_SALU_RESULTS).and(DRAINS_VALU_SGPRS)],
        condition: forwards_to_scratch_base,
        remedy: Some("s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0)"),
        ..ROW
    },
    Rule {
        name: "an asynchronous arrival follows a memory instruction that has yet to read its VGPRs",
        source: Llc22,
        targets: gfx1250,
        producer: any(&[VMEM, DS]),
        consumer: is(ASYNC_ARRIVE),
        cleared_by: &[any(&[VMEM, DS, DRAINS_VMEM_SOURCES])],
        remedy: Some("s_wait_alu depctr_vm_vsrc(0)"),
        ..ROW
    },
    Rule {
        name: "a vector instruction follows an asynchronous arrival that has yet to read its VGPR",
        source: Llc22,
        targets: gfx1250,
        producer: is(ASYNC_ARRIVE),
        consumer: any(&[VALU, VMEM, DS]),
        cleared_by: &[any(&[VALU, VMEM, DS, DRAINS_VMEM_SOURCES])],
        remedy: Some("s_wait_alu depctr_vm_vsrc(0)"),
        ..ROW
    },
];

pub(super) fn gfx1250(target: &Target) -> bool {
    target.has(Feature::Gfx1250Insts)
}

/// The B0 stepping runs some WMMAs faster (ROCm/llvm-project #3197). The VALU instructions that run beside one then fall
/// from 8 to 4, or from 4 to 1, and another WMMA needs one more than that.
fn is_enough_on_b0(encounter: &Encounter) -> Option<Doubt> {
    let saved = if encounter.needed >= 8 { 4 } else { 3 };
    (encounter.producer.is(WMMA_FASTER_ON_B0) && encounter.present + saved >= encounter.needed).then_some(EarlyStepping)
}

/// Kernels that AMD ships fill the distance with any instructions, where LLVM counts only VALUs.
fn has_other_filler(encounter: &Encounter) -> Option<Doubt> {
    (!encounter.between.is_empty()).then_some(ShippedWithout)
}

/// The two halves of the base are taken for these SGPRs, until enough later writes of SGPRs have pushed them out.
fn forwards_to_scratch_base(encounter: &Encounter) -> bool {
    const FORWARDED_WRITES: usize = 10;
    let writes = |sgpr: u16| {
        let mistaken = Registers { first: SGPRS.start + sgpr, count: 1 };
        encounter.producer.writes().any(|access| access.registers.overlap(mistaken))
    };
    let is_mistaken = encounter.consumer.is(READS_SCRATCH_BASE_LOW) && writes(102)
        || encounter.consumer.is(READS_SCRATCH_BASE_HIGH) && writes(103);
    is_mistaken && encounter.count_between(WRITES_SCALAR) < FORWARDED_WRITES
}
