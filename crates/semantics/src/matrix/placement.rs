//! The runs of each operand of a matrix product.

use amdgcn_isa::Instruction;
use amdgcn_isa::semantics::MatrixProduct;
use amdgcn_isa::semantics::matrix_layout::{Element, Matrix, MatrixLayout};

use super::Run;

/// `element_bits` is needed because modifiers choose the formats of some factors.
pub(super) fn runs(instruction: &Instruction, shape: &MatrixProduct, matrix: Matrix, element_bits: u32) -> Vec<Run> {
    let Ok(layout) = MatrixLayout::of_operand(instruction, matrix) else {
        return runs_of_chosen_format(shape, instruction.target().wave_size().into(), element_bits);
    };
    // Where `shape` has split the rows into two blocks, the rows of A beyond its own start the second block.
    let rows = u32::from(shape.rows);
    let order = |element: &Element| match matrix {
        Matrix::A => (element.block + element.row / rows, element.column),
        _ => (element.block, element.row),
    };
    let mut elements = layout.elements();
    elements.retain(|element| if matrix == Matrix::A { element.row % rows } else { element.column } == 0);
    // Of the lanes that hold copies, the lowest is kept.
    elements.sort_by_key(order);
    elements.dedup_by_key(|element| order(element));
    // The two blocks of a product that was split by its rows share their B, so its runs are repeated.
    let count = if matrix == Matrix::B { usize::from(shape.blocks * shape.depth) } else { elements.len() };
    let run = |element: &Element| Run { first_lane: element.lane as usize, bit: 32 * element.register + element.bit };
    elements.iter().cycle().take(count).map(run).collect()
}

/// In the factors of an `f8f6f4` product, the groups of lanes take turns holding 16 bytes or 32 narrower elements.
fn runs_of_chosen_format(shape: &MatrixProduct, wave_size: u32, element_bits: u32) -> Vec<Run> {
    let (lanes, turn) = (u32::from(shape.rows), if element_bits == 8 { 16 } else { 32 });
    let groups = wave_size / lanes;
    let run = |index: u32| Run {
        first_lane: (index / turn % groups * lanes) as usize,
        bit: (index / turn / groups * turn + index % turn) * element_bits,
    };
    (0..shape.depth.into()).map(run).collect()
}
