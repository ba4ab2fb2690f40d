//! Which element of a matrix each lane and register holds, for MFMA and WMMA.
//!
//! Every layout only reorders bits: each bit of an element's block, row and column is one bit of its lane's number, or
//! one bit of its offset within that lane's registers.

use std::fmt;

use super::{DataKind, MatrixProduct};
use crate::{Feature, Instruction, Role, Target, processors_with};

/// The operands of `D = A * B + C`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matrix {
    A,
    B,
    C,
    D,
}

impl Matrix {
    pub const ALL: [Matrix; 4] = [Matrix::A, Matrix::B, Matrix::C, Matrix::D];

    pub fn name(self) -> &'static str {
        ["A", "B", "C", "D"][self as usize]
    }

    pub fn role(self) -> Role {
        [Role::Src0, Role::Src1, Role::Src2, Role::Vdst][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Block,
    Row,
    Column,
}

/// Where one bit of a coordinate is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// This bit of the lane's number.
    Lane(u32),
    /// This bit of the element's offset, in bits, from the start of the operand's first register.
    Offset(u32),
}

/// Why there is no layout to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoLayout {
    NotAProduct,
    NotOnTarget,
    /// A sparse product accumulates in D.
    NoSuchOperand,
    /// A modifier chooses the format of a factor, whose elements may then have 6 bits.
    DependsOnFormat,
}

impl fmt::Display for NoLayout {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            NoLayout::NotAProduct => "it is not a matrix product",
            NoLayout::NotOnTarget => "this processor does not have it",
            NoLayout::NoSuchOperand => "a sparse product has no C, since it adds to D",
            NoLayout::DependsOnFormat => "it depends on the format that a modifier chooses",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Element {
    pub lane: u32,
    /// Counted from the operand's first.
    pub register: u32,
    /// The lowest.
    pub bit: u32,
    pub block: u32,
    pub row: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MatrixLayout {
    pub matrix: Matrix,
    pub element_bits: u32,
    /// Only two of every four columns are stored, and the layout counts the stored ones.
    pub is_compressed: bool,
    /// By axis, from the lowest bit.
    positions: [Vec<Position>; 3],
    /// The bits of the lane's number that change nothing: such lanes hold copies.
    copies: u32,
    /// Added to every offset.
    first_bit: u32,
}

/// A register's offset is a multiple of 2^5 bits.
const REGISTER_SHIFT: u32 = 5;

/// A lane holds at most 2^7 bits of a factor's neighbouring elements. The next ones are in other lanes.
const LONGEST_TURN: u32 = 7;

/// Hands out the lane's bits and the offset's, each from the lowest.
struct Builder {
    lanes: std::ops::Range<u32>,
    offsets: std::ops::RangeFrom<u32>,
    /// By axis: the bits that are placed, and how many there are in all.
    axes: [(Vec<Position>, u32); 3],
}

impl Builder {
    fn missing(&self, axis: Axis) -> usize {
        let (placed, total) = &self.axes[axis as usize];
        *total as usize - placed.len()
    }

    fn across_lanes(&mut self, axis: Axis, most: usize) {
        let count = most.min(self.missing(axis));
        self.axes[axis as usize].0.extend(self.lanes.by_ref().take(count).map(Position::Lane));
    }

    fn within_lane(&mut self, axis: Axis, most: usize) {
        let count = most.min(self.missing(axis));
        self.axes[axis as usize].0.extend(self.offsets.by_ref().take(count).map(Position::Offset));
    }

    /// On RDNA 4, wave64 keeps the upper half of wave32's registers in its upper lanes.
    fn fold_into_upper_lanes(&mut self, axis: Axis) {
        let top = self.offsets.start - 1;
        if let Some(lane) = self.lanes.next().filter(|_| top >= REGISTER_SHIFT) {
            let positions = self.axes[axis as usize].0.iter_mut();
            positions.filter(|position| **position == Position::Offset(top)).for_each(|it| *it = Position::Lane(lane));
        }
    }
}

const ALL: usize = usize::MAX;

impl MatrixLayout {
    pub fn of(mnemonic: &str, target: &Target, matrix: Matrix) -> Result<MatrixLayout, NoLayout> {
        let product = MatrixProduct::of(mnemonic).ok_or(NoLayout::NotAProduct)?;
        let processors = processors_with(mnemonic);
        if !processors.contains(target.processor()) {
            return Err(if processors.is_empty() { NoLayout::NotAProduct } else { NoLayout::NotOnTarget });
        }
        if product.is_sparse && matrix == Matrix::C {
            return Err(NoLayout::NoSuchOperand);
        }
        if matches!(matrix, Matrix::A | Matrix::B) && product.factors[0].kind == DataKind::MixedFloat {
            return Err(NoLayout::DependsOnFormat);
        }
        Ok(MatrixLayout::derive(&product, target, matrix))
    }

    /// With the half that `op_sel` chooses for the 16-bit results of RDNA 3.
    pub fn of_operand(instruction: &Instruction, matrix: Matrix) -> Result<MatrixLayout, NoLayout> {
        const HIGH_HALF_OF_RESULT: i64 = 4;
        let mut layout = MatrixLayout::of(instruction.mnemonic(), instruction.target(), matrix)?;
        let is_high = instruction.number(Role::OpSel).is_some_and(|halves| halves & HIGH_HALF_OF_RESULT != 0);
        if is_high && layout.element_bits < 1 << layout.lowest_offset_bit() {
            layout.first_bit = layout.element_bits;
        }
        Ok(layout)
    }

    fn derive(product: &MatrixProduct, target: &Target, matrix: Matrix) -> MatrixLayout {
        let is_compressed = product.is_sparse && matrix == Matrix::A;
        let (rows, columns, element) = match matrix {
            Matrix::A => (product.rows, product.depth >> u8::from(is_compressed), product.factors[0]),
            Matrix::B => (product.depth, product.columns, product.factors[1]),
            Matrix::C => (product.rows, product.columns, product.accumulator),
            Matrix::D => (product.rows, product.columns, product.result),
        };
        let element_bits = u32::from(element.bits);
        let (is_factor, generation) = (matches!(matrix, Matrix::A | Matrix::B), target.generation());
        // RDNA 3 gives each result a register, however narrow it is.
        let first_offset = if generation == 11 && !is_factor { REGISTER_SHIFT } else { element_bits.ilog2() };
        let mut layout = Builder {
            lanes: 0..target.wave_size().ilog2(),
            offsets: first_offset..,
            axes: [product.blocks, rows, columns].map(|size| (Vec::new(), size.ilog2())),
        };
        // Neighbouring lanes hold neighbouring rows of A, and neighbouring columns of the others.
        let (outer, inner) = if matrix == Matrix::A { (Axis::Row, Axis::Column) } else { (Axis::Column, Axis::Row) };
        // RDNA and gfx1250 spread 16 of them over the lanes, and keep any further ones in later registers.
        layout.across_lanes(outer, if generation == 9 { ALL } else { 4 });
        let mut copies = 0;
        match generation {
            11 if is_factor => {
                copies = layout.lanes.clone().map(|bit| 1 << bit).sum();
                layout.within_lane(inner, ALL);
            }
            11 => {
                layout.across_lanes(inner, ALL);
                layout.within_lane(inner, ALL);
            }
            12 => {
                // The two halves of wave32 take turns: a result by 8 rows, and a factor by 64 stored bits, or by 128 on
                // gfx1250. The B of a sparse product has twice as many elements in a turn as its A stores.
                let turn_bits = if target.has(Feature::Gfx1250Insts) { LONGEST_TURN } else { LONGEST_TURN - 1 };
                let is_doubled = product.is_sparse && !is_compressed;
                let turn = if is_factor { turn_bits - first_offset + u32::from(is_doubled) } else { 3 };
                layout.within_lane(inner, (turn as usize).min(layout.missing(inner) - 1));
                layout.across_lanes(inner, 1);
                layout.within_lane(inner, ALL);
                layout.within_lane(outer, ALL);
                layout.fold_into_upper_lanes(inner);
            }
            _ if is_factor || element_bits == 64 => {
                layout.across_lanes(Axis::Block, ALL);
                if is_factor {
                    let share = layout.missing(inner) - layout.lanes.len();
                    layout.within_lane(inner, share.min((LONGEST_TURN - first_offset) as usize));
                }
                layout.across_lanes(inner, ALL);
                layout.within_lane(inner, ALL);
            }
            _ => {
                // CDNA's results come four rows at a time.
                layout.within_lane(inner, 2);
                layout.across_lanes(inner, ALL);
                layout.across_lanes(Axis::Block, ALL);
                layout.within_lane(inner, ALL);
                layout.within_lane(Axis::Block, ALL);
            }
        }
        let positions = layout.axes.map(|(positions, _)| positions);
        MatrixLayout { matrix, element_bits, is_compressed, positions, copies, first_bit: 0 }
    }

    pub fn size(&self, axis: Axis) -> u32 {
        1 << self.positions(axis).len()
    }

    /// Where the bits of a coordinate are kept, from the lowest.
    pub fn positions(&self, axis: Axis) -> &[Position] {
        &self.positions[axis as usize]
    }

    /// Lanes this far apart hold the same elements.
    pub fn copy_distance(&self) -> Option<u32> {
        (self.copies != 0).then(|| 1 << self.copies.trailing_zeros())
    }

    /// Neighbouring elements of one lane are 2 to this power bits apart.
    pub fn lowest_offset_bit(&self) -> u32 {
        let offsets = self.positions.iter().flatten().filter_map(|position| match position {
            Position::Offset(bit) => Some(*bit),
            Position::Lane(_) => None,
        });
        offsets.min().unwrap_or(self.element_bits.ilog2())
    }

    /// Sorted by lane, register and bit. An element comes once for each copy.
    pub fn elements(&self) -> Vec<Element> {
        let [blocks, rows, columns] = [Axis::Block, Axis::Row, Axis::Column].map(|axis| self.size(axis));
        let mut elements = Vec::new();
        for index in 0..blocks * rows * columns {
            let (block, row, column) = (index / (rows * columns), index / columns % rows, index % columns);
            let (mut lane, mut offset) = (0, self.first_bit);
            for (coordinate, positions) in [block, row, column].into_iter().zip(&self.positions) {
                for (bit, position) in positions.iter().enumerate() {
                    match position {
                        Position::Lane(shift) => lane |= (coordinate >> bit & 1) << shift,
                        Position::Offset(shift) => offset |= (coordinate >> bit & 1) << shift,
                    }
                }
            }
            let lanes = (0..=self.copies).filter(|copy| copy & !self.copies == 0).map(|copy| lane | copy);
            let (register, bit) = (offset >> REGISTER_SHIFT, offset % (1 << REGISTER_SHIFT));
            elements.extend(lanes.map(|lane| Element { lane, register, bit, block, row, column }));
        }
        elements.sort_unstable();
        elements
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::form::Name;
    use crate::{Processor, mnemonics};

    fn target(name: &str, lanes: u8) -> Target {
        Target::new(Processor::all().find(|processor| processor.name() == name).unwrap()).with_wave_size(lanes)
    }

    /// The lanes, register and bit of one element of block 0.
    fn home(target: Target, mnemonic: &str, matrix: Matrix, row: u32, column: u32) -> (Vec<u32>, u32, u32) {
        let mut found = MatrixLayout::of(mnemonic, &target, matrix).unwrap().elements();
        found.retain(|element| (element.block, element.row, element.column) == (0, row, column));
        (found.iter().map(|element| element.lane).collect(), found[0].register, found[0].bit)
    }

    /// The expected places are those of AMD's matrix instruction calculator.
    #[test]
    fn elements_are_where_amd_puts_them() {
        let cdna = target("gfx942", 64);
        assert_eq!(home(cdna, "v_mfma_f32_32x32x8_f16", Matrix::A, 3, 7), (vec![35], 1, 16));
        assert_eq!(home(cdna, "v_mfma_f32_32x32x8_f16", Matrix::D, 13, 2), (vec![34], 5, 0));
        assert_eq!(home(cdna, "v_mfma_f64_16x16x4_f64", Matrix::C, 6, 1), (vec![33], 2, 0));
        assert_eq!(home(cdna, "v_smfmac_f32_16x16x32_f16", Matrix::B, 9, 1), (vec![17], 0, 16));
        let wmma = "v_wmma_f32_16x16x16_f16";
        assert_eq!(home(target("gfx1100", 32), wmma, Matrix::B, 5, 2), (vec![2, 18], 2, 16));
        assert_eq!(home(target("gfx1100", 64), wmma, Matrix::D, 7, 2), (vec![50], 1, 0));
        assert_eq!(home(target("gfx1201", 32), wmma, Matrix::A, 1, 12), (vec![17], 2, 0));
        assert_eq!(home(target("gfx1201", 64), wmma, Matrix::A, 1, 12), (vec![49], 0, 0));
    }

    #[test]
    fn every_layout_fills_the_registers_of_its_operand() {
        let targets = [("gfx908", 64), ("gfx90a", 64), ("gfx942", 64), ("gfx950", 64)].into_iter();
        let targets = targets.chain([("gfx1100", 32), ("gfx1100", 64), ("gfx1201", 32), ("gfx1201", 64)]);
        let targets = targets.chain([("gfx1250", 32)]);
        let mut checked = 0;
        for target in targets.map(|(name, lanes)| target(name, lanes)) {
            for (mnemonic, matrix) in mnemonics(&target).flat_map(|name| Matrix::ALL.map(|matrix| (name, matrix))) {
                let Ok(layout) = MatrixLayout::of(mnemonic, &target, matrix) else { continue };
                let elements = layout.elements();
                let mut places = elements.windows(2).map(|pair| pair.iter().map(|it| (it.lane, it.register, it.bit)));
                assert!(places.all(|mut pair| pair.next() != pair.next()), "{mnemonic} {matrix:?}");
                let last = elements.last().unwrap();
                let used = last.register + (last.bit + layout.element_bits).div_ceil(32);
                let form = Name::look_up(mnemonic, &target).unwrap().forms(&target).next().unwrap();
                let width = form.slot(matrix.role()).unwrap().value().unwrap().class.counts(&target).next().unwrap();
                assert_eq!(used, u32::from(width), "{mnemonic} {matrix:?} on {target:?}");
                checked += 1;
            }
        }
        assert!(checked > 500, "{checked}");
    }

    /// The expected places are those that AMD's hip-fpsan and rocjitsu have probed on the hardware.
    #[test]
    fn the_newest_processors_take_turns_by_128_bits() {
        let (cdna4, gfx1250) = (target("gfx950", 64), target("gfx1250", 32));
        assert_eq!(home(cdna4, "v_smfmac_f32_32x32x32_f16", Matrix::A, 3, 5), (vec![3], 2, 16));
        assert_eq!(home(cdna4, "v_smfmac_f32_32x32x32_f16", Matrix::B, 25, 3), (vec![35], 4, 16));
        assert_eq!(home(gfx1250, "v_wmma_f32_16x16x32_f16", Matrix::A, 1, 26), (vec![17], 5, 0));
        assert_eq!(home(gfx1250, "v_swmmac_f32_16x16x128_fp8_fp8", Matrix::B, 97, 2), (vec![18], 8, 8));
        assert_eq!(home(gfx1250, "v_wmma_f32_32x16x128_f4", Matrix::A, 18, 33), (vec![18], 8, 4));
        assert_eq!(home(gfx1250, "v_wmma_f32_32x16x128_f4", Matrix::D, 25, 3), (vec![19], 9, 0));
    }

    #[test]
    fn a_factor_of_a_chosen_format_has_no_one_layout() {
        let mixed = |matrix: Matrix| MatrixLayout::of("v_mfma_f32_32x32x64_f8f6f4", &target("gfx950", 64), matrix);
        assert_eq!(mixed(Matrix::A), Err(NoLayout::DependsOnFormat));
        assert_eq!(mixed(Matrix::D).unwrap().size(Axis::Row), 32);
    }
}
