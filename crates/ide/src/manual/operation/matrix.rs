//! Puts matrix products into words.

use super::types::Type;
use amdgcn_isa::counted;
use amdgcn_isa::semantics::MatrixProduct;

pub(super) fn describe(product: MatrixProduct) -> String {
    let MatrixProduct { rows, columns, depth, factors: [a, b], .. } = product;
    let [a, b, accumulator, result] = [a, b, product.accumulator, product.result].map(Type::of);
    let sparse = if product.is_sparse { "sparse " } else { "" };
    let factors = match a.noun == b.noun {
        true => format!("a {sparse}{rows}x{depth} by a {depth}x{columns} matrix of {}", a.plural()),
        false => {
            format!("a {sparse}{rows}x{depth} matrix of {} by a {depth}x{columns} matrix of {}", a.plural(), b.plural())
        }
    }
    .replace("a 8x", "an 8x");
    let sum = if product.is_sparse { "adds the product to the" } else { "adds a" };
    let mut sentence = format!("Multiplies {factors} and {sum} {rows}x{columns} matrix of {}", accumulator.plural());
    if result.noun != accumulator.noun {
        sentence += &format!(", giving {}", result.plural());
    }
    sentence += &match product.blocks {
        _ if product.is_sparse => " in the destination; 2 of every 4 elements of a row of A are stored.".to_owned(),
        _ if product.is_scaled => ", with a scale for each block of the factors.".to_owned(),
        1 => ", with the elements spread over the wave's lanes.".to_owned(),
        blocks => format!(", for {blocks} independent blocks at once."),
    };
    sentence
}

pub(in crate::manual) fn shape(product: &MatrixProduct) -> String {
    let blocks = counted(product.blocks, "block");
    format!("M = {}, N = {}, K = {}; {blocks}", product.rows, product.columns, product.depth)
}
