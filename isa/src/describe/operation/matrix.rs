//! Matrix products, whose names give their shapes and types.

use super::Text;
use super::types::Type;
use crate::explain::words::counted;

pub(in crate::describe) struct Product {
    /// A is `rows` by `depth`, and B `depth` by `columns`.
    rows: u16,
    columns: u16,
    depth: u16,
    /// Independent products in one instruction.
    blocks: u16,
    is_sparse: bool,
    is_scaled: bool,
    factors: [Type; 2],
    accumulator: Type,
    result: Type,
}

impl Product {
    /// Reads both `v_mfma_f32_4x4x4_16b_f16` and the older `v_mfma_f32_4x4x4f16`.
    pub(in crate::describe) fn of(mnemonic: &str) -> Option<Product> {
        let words = Vec::from_iter(mnemonic.split('_'));
        let is_mfma = *words.get(1)? == "mfma";
        let is_sparse = matches!(words[1], "smfmac" | "swmmac");
        let at = words.iter().position(|word| word.starts_with(|letter: char| letter.is_ascii_digit()));
        let at = at.filter(|_| is_mfma || is_sparse || words[1] == "wmma")?;
        let [rows, columns, rest] = Vec::from_iter(words[at].splitn(3, 'x'))[..] else { return None };
        let (depth, attached) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let (rows, columns, depth): (u16, u16, u16) = (rows.parse().ok()?, columns.parse().ok()?, depth.parse().ok()?);
        let factors = Vec::from_iter([attached].iter().chain(&words[at + 1..]).filter_map(|word| Type::named(word)));
        let (result, accumulator) =
            if words[at - 1] == "bf16f32" { ("bf16", "f32") } else { (words[at - 1], words[at - 1]) };
        // A lane holds a fixed number of elements of A; lanes that one block leaves over hold further blocks.
        let per_lane = match factors.first()?.bits {
            16 if attached == "bf16" && !mnemonic.ends_with("_1k") && is_two_per_lane(rows, depth) => 2,
            8 | 16 => 4,
            _ => 1,
        };
        Some(Product {
            rows,
            columns,
            depth,
            blocks: if is_mfma { (64 * per_lane / (rows * depth)).max(1) } else { 1 },
            is_sparse,
            is_scaled: words[2].starts_with("scale"),
            factors: [factors.first()?.clone(), factors.last()?.clone()],
            accumulator: Type::named(accumulator)?,
            result: Type::named(result)?,
        })
    }

    pub(super) fn text(&self) -> Text {
        let Product { rows, columns, depth, factors: [a, b], .. } = self;
        let sparse = if self.is_sparse { "sparse " } else { "" };
        let factors = match a.noun == b.noun {
            true => format!("a {sparse}{rows}x{depth} by a {depth}x{columns} matrix of {}", a.plural()),
            false => format!(
                "a {sparse}{rows}x{depth} matrix of {} by a {depth}x{columns} matrix of {}",
                a.plural(),
                b.plural()
            ),
        }
        .replace("a 8x", "an 8x");
        let sum = if self.is_sparse { "adds the product to the" } else { "adds a" };
        let mut sentence =
            format!("Multiplies {factors} and {sum} {rows}x{columns} matrix of {}", self.accumulator.plural());
        if self.result.noun != self.accumulator.noun {
            sentence += &format!(", giving {}", self.result.plural());
        }
        sentence += &match self.blocks {
            _ if self.is_sparse => " in the destination; 2 of every 4 elements of a row of A are stored.".to_owned(),
            _ if self.is_scaled => ", with a scale for each block of the factors.".to_owned(),
            1 => ", with the elements spread over the wave's lanes.".to_owned(),
            blocks => format!(", for {blocks} independent blocks at once."),
        };
        let formula = match (self.is_sparse, self.is_scaled) {
            (true, _) => "D = A * B + D",
            (_, true) => "D = (scale_a * A) * (scale_b * B) + C",
            _ => "D = A * B + C",
        };
        Text { sentence, formula: Some(formula.to_owned()) }
    }

    pub(in crate::describe) fn shape(&self) -> String {
        let blocks = counted(self.blocks, "block");
        format!("M = {}, N = {}, K = {}; {blocks}", self.rows, self.columns, self.depth)
    }

    /// On RDNA 3 and 4, where the factors' size alone decides.
    pub(in crate::describe) fn wmma_cycles(&self, generation: u8) -> u8 {
        match (generation, self.factors[0].bits) {
            (11, 8..) => 32,
            (11, _) | (_, 16) => 16,
            _ => 8,
        }
    }
}

/// The first bfloat16 products hold half as many elements as the later ones, and so end at half the depth.
fn is_two_per_lane(rows: u16, depth: u16) -> bool {
    rows * depth <= 128
}
