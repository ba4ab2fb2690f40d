//! Reads a matrix instruction's operands and modifiers into a [`Product`].

use amdgcn_isa::semantics::matrix_layout::Matrix;
use amdgcn_isa::semantics::{DataKind, DataType, MatrixProduct};
use amdgcn_isa::{Feature, Instruction, Property, Role};

use super::placement::runs;
use super::{Operand, Product, Run, Source, Summation};
use crate::{Element, Format, Location, Modes};

/// The formats that `cbsz:`, `blgp:` and `matrix_a_fmt:` choose among.
const MIXED_FORMATS: [Format; 5] = [Format::E4M3, Format::E5M2, Format::E2M3, Format::E3M2, Format::E2M1];
/// The formats that `matrix_a_scale_fmt:` and `matrix_b_scale_fmt:` choose among.
const SCALE_FORMATS: [Element; 3] = [Element::Unsigned(8), Element::Float(Format::E5M3), Element::Float(Format::E4M3)];

#[derive(Clone, Copy)]
struct Reader<'a> {
    instruction: &'a Instruction,
    shape: MatrixProduct,
    location: &'a dyn Fn(Role) -> Option<Location>,
    is_mfma: bool,
}

impl Product {
    pub(crate) fn of(
        instruction: &Instruction,
        location: &dyn Fn(Role) -> Option<Location>,
        modes: Modes,
    ) -> Option<Product> {
        let (mut shape, is_mfma) = (instruction.matrix_product()?, instruction.is(Property::Matrix));
        if !is_mfma && shape.rows == 32 {
            // gfx1250 lays a product with 32 rows out as two with 16, which share their B.
            (shape.rows, shape.blocks) = (16, 2);
        }
        let reader = Reader { instruction, shape, location, is_mfma };
        let mut factors = [reader.factor(0)?, reader.factor(1)?];
        let result = reader.operand(Role::Vdst, Matrix::D, reader.element(shape.result)?)?;
        let addend = match shape.is_sparse {
            true => result.clone(),
            false => reader.operand(Role::Src2, Matrix::C, reader.element(shape.accumulator)?)?,
        };
        let is_float = result.element.format().is_some();
        let is_negated = is_float && !shape.is_sparse && reader.negations() >> 2 & 1 != 0;
        let addend =
            Operand { is_negated, is_absolute: is_float && reader.modifier(Role::NegHi) >> 2 & 1 != 0, ..addend };
        if reader.is_mfma && !shape.is_sparse && !instruction.is(Property::MixedFormats) && result.element.bits() < 64 {
            reader.broadcast(&mut factors);
        }
        Some(Product {
            rows: shape.rows.into(),
            columns: shape.columns.into(),
            depth: shape.depth.into(),
            blocks: shape.blocks.into(),
            indices: if shape.is_sparse { Some(reader.indices(&factors[0])?) } else { None },
            scales: if shape.is_scaled { Some([reader.scales(0)?, reader.scales(1)?]) } else { None },
            summation: reader.summation(factors[0].element),
            saturates: if is_float {
                modes.arithmetic(result.element.format()?).saturates
            } else {
                reader.modifier(Role::Clamp) != 0
            },
            factors,
            addend,
            result,
        })
    }
}

impl Reader<'_> {
    fn modifier(self, role: Role) -> usize {
        self.instruction.number(role).unwrap_or(0) as usize
    }

    /// Bits 0, 1 and 2 say whether A, B and C are negated. For an integer factor, its bit says that it is signed.
    fn negations(self) -> usize {
        self.modifier(if self.instruction.is(Property::NegatesMatrices) { Role::Blgp } else { Role::NegLo })
    }

    fn element(self, data: DataType) -> Option<Element> {
        Some(Element::of(data)?.on_target(self.instruction.target()))
    }

    fn source(self, role: Role, element: Element) -> Option<Source> {
        if let Some(location) = (self.location)(role) {
            return Some(Source::Registers(location));
        }
        let as_float = self.instruction.operand(role)?.inline_float().zip(element.format());
        let bits = as_float.map_or(self.instruction.number(role)? as u64, |(number, format)| format.encode(number));
        Some(Source::Constant(if element.bits() == 16 { (bits & 0xffff) * 0x1_0001 } else { bits }))
    }

    fn with_runs(self, role: Role, element: Element, runs: Vec<Run>) -> Option<Operand> {
        Some(Operand {
            source: self.source(role, element)?,
            element,
            runs,
            source_lanes: None,
            is_absolute: false,
            is_negated: false,
        })
    }

    fn operand(self, role: Role, matrix: Matrix, element: Element) -> Option<Operand> {
        self.with_runs(role, element, runs(self.instruction, &self.shape, matrix, element.bits()))
    }

    fn factor(self, index: usize) -> Option<Operand> {
        let (data, matrix) = (self.shape.factors[index], [Matrix::A, Matrix::B][index]);
        let is_marked = self.negations() >> index & 1 != 0;
        let formats = if self.is_mfma { [Role::Cbsz, Role::Blgp] } else { [Role::MatrixAFmt, Role::MatrixBFmt] };
        let element = match data.kind {
            DataKind::MixedFloat => Element::Float(*MIXED_FORMATS.get(self.modifier(formats[index]))?),
            DataKind::SignedOrUnsigned if is_marked => Element::Signed(data.bits as u8),
            _ => self.element(data)?,
        };
        // `neg_lo:` and `neg_hi:` negate alternate elements. Only both together negate a matrix.
        if !self.is_mfma && element.bits() == 16 && is_marked != (self.modifier(Role::NegHi) >> index & 1 != 0) {
            return None;
        }
        Some(Operand {
            is_negated: is_marked && element.format().is_some(),
            ..self.operand(matrix.role(), matrix, element)?
        })
    }

    /// `cbsz:` and `abid:` give several blocks the A of one, and `blgp:` takes B from other lanes.
    fn broadcast(self, [left, right]: &mut [Operand; 2]) {
        let (group, depth) = (1 << self.modifier(Role::Cbsz), usize::from(self.shape.depth));
        let chosen =
            |run: usize| (run / depth / group * group + self.modifier(Role::Abid) % group) * depth + run % depth;
        left.runs = (0..left.runs.len()).map(|run| left.runs[chosen(run) % left.runs.len()]).collect();
        let source_lane = |lane: u8, pattern: u8| match pattern {
            1 | 2 => lane % 32 + 32 * (pattern - 1),
            3 => (lane + 16) % 64,
            _ => lane % 16 + 16 * (pattern % 4),
        };
        let pattern = self.modifier(Role::Blgp) as u8;
        right.source_lanes = (pattern != 0).then(|| (0..64).map(|lane| source_lane(lane, pattern)).collect());
    }

    /// A lane's indices are those of its stored elements, in their order, except that on gfx1250 each half of the wave
    /// has the indices of half the depth. A register may hold several sets of indices.
    fn indices(self, stored: &Operand) -> Option<Operand> {
        let bits = stored.element.bits();
        let set_bits = 2 * (stored.runs.iter().map(|run| run.bit).max()? / bits + 1);
        let set = match self.is_mfma {
            true if self.modifier(Role::Cbsz) != 0 => 0,
            true => self.modifier(Role::Abid) as u32 % (32 / set_bits).max(1),
            false => self.modifier(Role::IndexKey) as u32,
        };
        let is_gfx1250 = self.instruction.target().has(Feature::Gfx1250Insts);
        let mut runs = Vec::new();
        for (bit_in_row, run) in (0..).step_by(2).zip(&stored.runs) {
            let (first_lane, bit) = match is_gfx1250 {
                true => (16 * (bit_in_row / set_bits) as usize, bit_in_row % set_bits),
                false => (run.first_lane, 2 * run.bit / bits),
            };
            runs.push(Run { first_lane, bit: set * set_bits + bit });
        }
        self.with_runs(if self.is_mfma { Role::Index } else { Role::Src2 }, Element::Unsigned(2), runs)
    }

    fn scales(self, index: usize) -> Option<Operand> {
        let (role, length) = [(Role::ScaleSrc0, self.shape.rows), (Role::ScaleSrc1, self.shape.columns)][index];
        let length = usize::from(length);
        if self.is_mfma {
            let byte = (self.modifier(Role::OpSel) >> index & 1) + 2 * (self.modifier(Role::OpSelHi) >> index & 1);
            // A constant is taken for a single, whose exponent is the scale.
            let bit = if (self.location)(role).is_some() { 8 * byte as u32 } else { Format::F32.fraction_bits() };
            let runs = (0..64).step_by(length).map(|first_lane| Run { first_lane, bit }).collect();
            return self.with_runs(role, Element::Unsigned(8), runs);
        }
        let element = *SCALE_FORMATS.get(self.modifier([Role::MatrixAScaleFmt, Role::MatrixBScaleFmt][index]))?;
        let takes_all_lanes = index == 0 && self.shape.blocks == 2;
        let half = if takes_all_lanes { 0 } else { self.modifier([Role::MatrixAScale, Role::MatrixBScale][index]) };
        let first_lane = 16 * (half % 2);
        let count = if self.instruction.has_scales_for_16() { 8 } else { 4 };
        // A scalar gives all the depth its lowest byte.
        let step = if (self.location)(role).is_some_and(|location| location.file.is_vector()) { 8 } else { 0 };
        self.with_runs(role, element, (0..count).map(|byte| Run { first_lane, bit: step * byte }).collect())
    }

    /// The rules for CDNA 1 to 3 are those that Microsoft's MMA-Sim project measured, as of its version 2.1.
    fn summation(self, factor: Element) -> Summation {
        let (target, depth) = (self.instruction.target(), usize::from(self.shape.depth));
        let Element::Float(format) = factor else { return Summation::Integer };
        let is_reduced = self.shape.factors[0].kind == DataKind::ReducedFloat;
        if format.bits() >= 32 && !is_reduced {
            Summation::Fused
        } else if !self.is_mfma || target.has(Feature::Gfx950Insts) || self.shape.is_sparse {
            Summation::RoundedOnce
        } else if target.has(Feature::Gfx940Insts) {
            Summation::Aligned { group: (128 / format.bits() as usize).min(depth), is_interleaved: format.bits() == 8 }
        } else {
            // A group is the elements that one lane holds.
            let group = usize::from(self.shape.rows) * depth * usize::from(self.shape.blocks) / 64;
            if target.has(Feature::Gfx90aInsts) { Summation::Pairwise { group } } else { Summation::Exact { group } }
        }
    }
}
