//! The runs of each operand of a matrix product.

use amdgcn_isa::semantics::MatrixProduct;
use amdgcn_isa::semantics::matrix_layout::{Matrix, MatrixLayout};
use amdgcn_isa::{Feature, Instruction};

use super::Run;

/// `element_bits` is needed because modifiers choose the formats of some factors.
pub(super) fn runs(instruction: &Instruction, shape: &MatrixProduct, matrix: Matrix, element_bits: u32) -> Vec<Run> {
    let Ok(layout) = MatrixLayout::of_operand(instruction, matrix) else {
        return runs_in_turns(instruction, shape, matrix, element_bits);
    };
    let mut elements = layout.elements();
    let along = |element: &amdgcn_isa::semantics::matrix_layout::Element| {
        if matrix == Matrix::A { element.column } else { element.row }
    };
    elements.retain(|element| if matrix == Matrix::A { element.row } else { element.column } == 0);
    // Of the lanes that hold copies, the lowest is kept.
    elements.sort_by_key(|element| (element.block, along(element)));
    elements.dedup_by_key(|element| (element.block, along(element)));
    elements
        .iter()
        .map(|element| Run { first_lane: element.lane as usize, bit: 32 * element.register + element.bit })
        .collect()
}

/// On gfx1250, and for the deepest factors of gfx950, the groups of lanes take turns holding a number of runs each.
fn runs_in_turns(instruction: &Instruction, shape: &MatrixProduct, matrix: Matrix, element_bits: u32) -> Vec<Run> {
    let is_gfx1250 = instruction.target().has(Feature::Gfx1250Insts);
    let (count, length) = match matrix {
        Matrix::A => (u32::from(shape.depth) >> u32::from(shape.is_sparse), shape.rows),
        Matrix::B => (shape.depth.into(), shape.columns),
        Matrix::C | Matrix::D => (shape.rows.into(), shape.columns),
    };
    let groups = u32::from(instruction.target().wave_size()) / u32::from(length);
    let turn = match (matrix, element_bits) {
        (Matrix::C | Matrix::D, _) => 8,
        (_, 4 | 6) => 32,
        (Matrix::B, _) if shape.is_sparse && is_gfx1250 => 256 / element_bits,
        _ => 128 / element_bits,
    };
    let turn = turn.min(count / groups);
    // Each block has registers of its own, except that all share their B.
    let per_block = if matrix == Matrix::B { 0 } else { count / groups };
    let mut runs = Vec::new();
    for block in 0..u32::from(shape.blocks) {
        for index in 0..count {
            runs.push(Run {
                first_lane: (index / turn % groups * u32::from(length)) as usize,
                bit: (block * per_block + index / turn / groups * turn + index % turn) * element_bits,
            });
        }
    }
    runs
}
