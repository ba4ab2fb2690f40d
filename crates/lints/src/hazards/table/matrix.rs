//! Hazards of CDNA's matrix and dot-product instructions.

use amdgcn_flow::{VECTORS, VGPRS};
use amdgcn_isa::semantics::Purpose;
use amdgcn_isa::semantics::class::*;
use amdgcn_isa::{Feature, Target};

use super::gcn::{RESETS_EXEC, cdna3_or_4, cdna4};
use crate::hazards::rule::Distance::*;
use crate::hazards::rule::Doubt::*;
use crate::hazards::rule::Link::*;
use crate::hazards::rule::Source::*;
use crate::hazards::rule::{Doubt, Encounter, READ, ROW, Rule, Selector, TOUCHED, WRITTEN, any, is};

const MEMORY: Selector = any(&[VMEM, DS, EXPORT]);
const VALU_OR_MEMORY: Selector = any(&[VALU, VMEM, DS, EXPORT]);

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "an MFMA follows a VALU's write of `exec`",
        source: Llvm("checkMAIHazards"),
        targets: |target| cdna1(target) || since_cdna2(target),
        producer: is(VALU).and(WRITES_EXEC),
        consumer: is(MFMA),
        distance: States(4),
        cleared_by: &[RESETS_EXEC],
        ..ROW
    },
    Rule {
        name: "`v_accvgpr_write` follows a VALU's write of `exec`",
        source: Llvm("checkMAIHazards908"),
        targets: cdna1,
        producer: is(VALU).and(WRITES_EXEC),
        consumer: is(ACC_WRITE),
        distance: States(4),
        cleared_by: &[RESETS_EXEC],
        ..ROW
    },
    Rule {
        name: "an MFMA reads a register that a VALU wrote",
        source: Llvm("checkMAIHazards908"),
        targets: cdna1,
        producer: is(VALU).and(WRITES_VECTOR),
        consumer: is(MFMA),
        link: Overlap(WRITTEN.of(VGPRS), READ),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "an MFMA reads a register that a VALU wrote",
        source: Llvm("checkMAIHazards90A"),
        targets: since_cdna2,
        producer: is(VALU).and(WRITES_VECTOR).but_not(MFMA).but_not(DOT),
        consumer: is(MFMA),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "`v_accvgpr_write` reads a VGPR that a VALU wrote",
        source: Llvm("checkMAIHazards908"),
        targets: cdna1,
        producer: is(VALU).and(WRITES_VECTOR),
        consumer: is(ACC_WRITE),
        link: Overlap(WRITTEN.of(VGPRS), READ),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "an MFMA's accumulator comes from `v_accvgpr_write`",
        source: Llvm("checkMAIHazards908"),
        targets: cdna1,
        producer: is(ACC_WRITE),
        consumer: is(MFMA),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: States(1),
        ..ROW
    },
    Rule {
        name: "the result of `v_accvgpr_write` is read",
        source: Llvm("checkMAIHazards908"),
        targets: cdna1,
        producer: is(ACC_WRITE),
        consumer: any(&[MFMA, ACC_READ]),
        link: Overlap(WRITTEN, READ.except_as(Purpose::Accumulator)),
        distance: States(3),
        ..ROW
    },
    Rule {
        name: "vector memory reads the result of `v_accvgpr_read`",
        source: Llvm("checkMAILdStHazards"),
        targets: cdna1,
        producer: is(ACC_READ),
        consumer: is(VMEM),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "an LDS instruction reads the result of `v_accvgpr_read`",
        source: Llvm("checkMAILdStHazards"),
        targets: cdna1,
        doubt: Some(ShippedWithout),
        producer: is(ACC_READ),
        consumer: is(DS),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "a memory instruction reads a VALU's result, with an AGPR move between",
        source: Llvm("checkMAILdStHazards"),
        targets: cdna1,
        producer: is(VALU).and(WRITES_VECTOR).but_not(MFMA).but_not(ACC_READ).but_not(ACC_WRITE),
        consumer: any(&[VMEM, DS]),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(2),
        condition: |encounter| encounter.count_between(ACC_READ) + encounter.count_between(ACC_WRITE) > 0,
        ..ROW
    },
    Rule {
        name: "an MFMA multiplies an MFMA's result",
        source: Llvm("checkMAIHazards908"),
        targets: cdna1,
        producer: is(MFMA),
        consumer: is(MFMA),
        link: Overlap(WRITTEN, READ.except_as(Purpose::Accumulator)),
        distance: States(4),
        ..ROW
    },
    Rule {
        name: "`v_accvgpr_write` overwrites an MFMA's result",
        source: Llvm("checkMAIHazards908"),
        targets: cdna1,
        producer: is(MFMA),
        consumer: is(ACC_WRITE),
        link: Overlap(WRITTEN, WRITTEN),
        distance: StatesByPasses([1, 0, 7, 15]),
        ..ROW
    },
    Rule {
        name: "an MFMA's result is used",
        source: Llvm("checkMAIHazards908"),
        targets: cdna1,
        producer: is(MFMA),
        consumer: is(ACC_READ),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: StatesByPasses([4, 0, 10, 18]),
        ..ROW
    },
    Rule {
        name: "an MFMA's result is used",
        source: Llvm("checkMAIVALUHazards"),
        targets: cdna2,
        producer: is(XDL),
        consumer: VALU_OR_MEMORY,
        link: Overlap(WRITTEN, TOUCHED.except_as(Purpose::Accumulator).except_as(Purpose::Product)),
        distance: StatesByPasses([5, 0, 11, 19]),
        ..ROW
    },
    Rule {
        name: "an MFMA's result is used",
        source: Llvm("checkMAIVALUHazards"),
        targets: cdna3,
        producer: is(XDL),
        consumer: VALU_OR_MEMORY,
        link: Overlap(WRITTEN, TOUCHED.except_as(Purpose::Accumulator).except_as(Purpose::Product)),
        distance: StatesByPasses([5, 7, 11, 19]),
        excuse: is_read_as_in_shipped_kernels,
        ..ROW
    },
    Rule {
        name: "an MFMA's result is used",
        source: Llvm("checkMAIVALUHazards"),
        targets: cdna4,
        producer: is(XDL),
        consumer: VALU_OR_MEMORY,
        link: Overlap(WRITTEN, TOUCHED.except_as(Purpose::Accumulator).except_as(Purpose::Product)),
        distance: StatesByPasses([5, 8, 12, 20]),
        excuse: is_read_as_in_shipped_kernels,
        ..ROW
    },
    Rule {
        name: "an f32 MFMA's result is used",
        source: Llvm("checkMAIVALUHazards"),
        targets: cdna3_or_4,
        producer: is(MFMA).but_not(XDL).but_not(DGEMM),
        consumer: VALU_OR_MEMORY,
        link: Overlap(WRITTEN, TOUCHED.except_as(Purpose::Accumulator).except_as(Purpose::Product)),
        distance: StatesByPasses([4, 6, 10, 18]),
        ..ROW
    },
    Rule {
        name: "a VALU reads an f64 MFMA's result",
        source: Llvm("checkMAIVALUHazards"),
        targets: since_cdna2,
        producer: is(DGEMM),
        consumer: is(VALU),
        link: Overlap(WRITTEN, READ.except_as(Purpose::Accumulator)),
        distance: StatesByPasses([0, 6, 11, 19]),
        ..ROW
    },
    Rule {
        name: "a memory instruction reads an f64 MFMA's result",
        source: Llvm("checkMAIVALUHazards"),
        targets: since_cdna2,
        producer: is(DGEMM),
        consumer: MEMORY,
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: StatesByPasses([0, 9, 18, 18]),
        ..ROW
    },
    Rule {
        name: "an f64 MFMA's result is overwritten",
        source: Llvm("checkMAIVALUHazards"),
        targets: since_cdna2,
        producer: is(DGEMM),
        consumer: VALU_OR_MEMORY.but_not(MFMA),
        link: Overlap(WRITTEN, WRITTEN),
        distance: StatesByPasses([0, 6, 11, 11]),
        ..ROW
    },
    Rule {
        name: "an MFMA's accumulator is overwritten",
        source: Llvm("checkMAIHazards908"),
        targets: cdna1,
        producer: is(MFMA),
        consumer: is(ACC_WRITE),
        link: Overlap(READ.only_as(Purpose::Accumulator), WRITTEN),
        distance: StatesByPasses([0, 0, 5, 13]),
        condition: |encounter| !accumulator_is_replaced(encounter),
        ..ROW
    },
    Rule {
        name: "an MFMA's accumulator is overwritten",
        source: Llvm("checkMAIVALUHazards"),
        targets: since_cdna2,
        producer: is(XDL),
        consumer: VALU_OR_MEMORY.but_not(MFMA),
        link: Overlap(READ.only_as(Purpose::Accumulator), WRITTEN),
        distance: StatesByPasses([1, 3, 7, 15]),
        condition: |encounter| !accumulator_is_replaced(encounter),
        ..ROW
    },
    Rule {
        name: "an MFMA's accumulator overlaps an MFMA's result in part",
        source: Llvm("checkMAIHazards908"),
        targets: cdna1,
        producer: is(MFMA),
        consumer: is(MFMA),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: States(2),
        condition: |encounter| !encounter.is_exact(),
        ..ROW
    },
    Rule {
        name: "an MFMA's accumulator overlaps an MFMA's result in part",
        source: Llvm("checkMAIHazards90A"),
        targets: cdna2,
        producer: is(XDL),
        consumer: is(XDL),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: StatesByPasses([2, 0, 8, 16]),
        condition: |encounter| !encounter.is_exact(),
        ..ROW
    },
    Rule {
        name: "an MFMA's accumulator overlaps an MFMA's result in part",
        source: Llvm("checkMAIHazards90A"),
        targets: cdna3,
        producer: is(XDL),
        consumer: is(XDL),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: StatesByPasses([3, 5, 9, 17]),
        condition: |encounter| !encounter.is_exact(),
        ..ROW
    },
    Rule {
        name: "an MFMA's accumulator overlaps an MFMA's result in part",
        source: Llvm("checkMAIHazards90A"),
        targets: cdna4,
        producer: is(XDL),
        consumer: is(XDL),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: StatesByPasses([4, 6, 10, 18]),
        condition: |encounter| !encounter.is_exact(),
        ..ROW
    },
    Rule {
        name: "an f32 or f64 MFMA's accumulator overlaps an MFMA's result in part",
        source: Llvm("checkMAIHazards90A"),
        targets: |target| cdna2(target) || cdna3(target),
        producer: is(XDL),
        consumer: is(MFMA).but_not(XDL),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: StatesByPasses([3, 5, 9, 17]),
        condition: |encounter| !encounter.is_exact(),
        ..ROW
    },
    Rule {
        name: "an f32 or f64 MFMA's accumulator overlaps an MFMA's result in part",
        source: Llvm("checkMAIHazards90A"),
        targets: cdna4,
        producer: is(XDL),
        consumer: is(MFMA).but_not(XDL),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: StatesByPasses([3, 6, 10, 18]),
        condition: |encounter| !encounter.is_exact(),
        ..ROW
    },
    Rule {
        name: "an accumulator overlaps an f32 MFMA's result in part",
        source: Llvm("checkMAIHazards90A"),
        targets: cdna3_or_4,
        producer: is(MFMA).but_not(XDL).but_not(DGEMM),
        consumer: is(MFMA).but_not(XDL),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: StatesByPasses([2, 4, 8, 16]),
        condition: |encounter| !encounter.is_exact(),
        ..ROW
    },
    Rule {
        name: "an accumulator overlaps an f64 MFMA's result in part",
        source: Llvm("checkMAIHazards90A"),
        targets: since_cdna2,
        producer: is(DGEMM),
        consumer: is(MFMA).but_not(XDL),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: StatesByPasses([0, 4, 9, 17]),
        condition: |encounter| !encounter.is_exact(),
        ..ROW
    },
    Rule {
        name: "an MFMA accumulates on a 2-pass MFMA's result",
        source: Llvm("checkMAIHazards90A"),
        targets: cdna3_or_4,
        producer: is(MFMA),
        consumer: is(MFMA),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: StatesByPasses([2, 0, 0, 0]),
        condition: |encounter| encounter.is_exact(),
        ..ROW
    },
    Rule {
        name: "an f64 MFMA accumulates on a 4-pass one's result",
        source: Llvm("checkMAIHazards90A"),
        targets: since_cdna2,
        producer: is(DGEMM),
        consumer: is(DGEMM),
        link: Overlap(WRITTEN, READ.only_as(Purpose::Accumulator)),
        distance: StatesByPasses([0, 4, 0, 0]),
        condition: |encounter| encounter.is_exact(),
        ..ROW
    },
    Rule {
        name: "an f64 FMA follows an f64 MFMA",
        source: Llvm("checkMAIVALUHazards"),
        targets: since_cdna2,
        producer: is(DGEMM),
        consumer: is(FMA_F64),
        distance: States(2),
        ..ROW
    },
    Rule {
        name: "a memory instruction reads a VALU's result, with an f64 MFMA between",
        source: Llvm("checkMAIVALUHazards"),
        targets: cdna2,
        producer: is(VALU).and(WRITES_VECTOR),
        consumer: any(&[VMEM, DS]),
        link: Overlap(WRITTEN.of(VECTORS), READ),
        distance: States(2),
        condition: |encounter| encounter.count_between(DGEMM) > 0,
        ..ROW
    },
    Rule {
        name: "a dot product's result is used, other than to go on summing",
        source: Llvm("checkMAIVALUHazards"),
        targets: since_cdna2,
        producer: is(DOT),
        consumer: VALU_OR_MEMORY.but_not(MFMA),
        link: Overlap(WRITTEN, TOUCHED),
        distance: States(3),
        condition: |encounter| !goes_on_summing(encounter),
        ..ROW
    },
];

fn cdna1(target: &Target) -> bool {
    target.has(Feature::MaiInsts) && !since_cdna2(target)
}

fn since_cdna2(target: &Target) -> bool {
    target.generation() == 9 && target.has(Feature::Gfx90aInsts)
}

pub(crate) fn cdna2(target: &Target) -> bool {
    since_cdna2(target) && !cdna3_or_4(target)
}

fn cdna3(target: &Target) -> bool {
    cdna3_or_4(target) && !cdna4(target)
}

/// MFMAs run in order, so a later one that writes these registers comes after the read, and has rows of its own.
fn accumulator_is_replaced(encounter: &Encounter) -> bool {
    let mut results = encounter.between.iter().filter(|summary| summary.is(MFMA)).flat_map(|summary| summary.writes());
    encounter.overlap.is_some_and(|overlap| results.any(|result| result.registers.overlap(overlap.registers)))
}

/// aiter's GEMM and attention kernels read a result of up to 8 passes early in two ways: after packed arithmetic, which
/// does not run beside an MFMA, and after a few instructions of other work. Padding that is too short is never such a way.
fn is_read_as_in_shipped_kernels(encounter: &Encounter) -> Option<Doubt> {
    const LONGEST_DISTANCE: u8 = 12;
    const FEWEST_BETWEEN: usize = 4;
    let has_other_work = encounter.count_between(PACKED_F32) > 0 || encounter.between.len() >= FEWEST_BETWEEN;
    let is_alike = encounter.consumer.is(VALU) && !encounter.consumer.is(MFMA) && encounter.needed <= LONGEST_DISTANCE;
    (is_alike && has_other_work && encounter.count_between(NOP) == 0).then_some(ShippedWithout)
}

fn goes_on_summing(encounter: &Encounter) -> bool {
    encounter.producer.opcode == encounter.consumer.opcode
        && (encounter.consumes_as(Purpose::Source2) || encounter.consumes_as(Purpose::Result))
}
