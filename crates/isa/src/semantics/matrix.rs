//! Matrix products: their shapes and types, which their names give, and how long they take.

use super::{DataKind, DataType};
use crate::form::Form;
use crate::{Feature, Property, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixProduct {
    /// A is `rows` by `depth`, and B `depth` by `columns`.
    pub rows: u16,
    pub columns: u16,
    pub depth: u16,
    /// Independent products in one instruction.
    pub blocks: u16,
    /// Two of every four elements of a row of A are stored, and D is the accumulator.
    pub is_sparse: bool,
    pub is_scaled: bool,
    /// The elements of A and of B.
    pub factors: [DataType; 2],
    pub accumulator: DataType,
    pub result: DataType,
}

/// A pass of CDNA's matrix unit takes this long.
pub const CYCLES_PER_PASS: u16 = 4;

impl MatrixProduct {
    /// Reads both `v_mfma_f32_4x4x4_16b_f16` and the older `v_mfma_f32_4x4x4f16`.
    pub fn of(mnemonic: &str) -> Option<MatrixProduct> {
        let words = Vec::from_iter(mnemonic.split('_'));
        let is_mfma = *words.get(1)? == "mfma";
        let is_sparse = matches!(words[1], "smfmac" | "swmmac");
        let at = words.iter().position(|word| word.starts_with(|letter: char| letter.is_ascii_digit()));
        let at = at.filter(|_| is_mfma || is_sparse || words[1] == "wmma")?;
        let [rows, columns, rest] = Vec::from_iter(words[at].splitn(3, 'x'))[..] else { return None };
        let (depth, attached) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        let (rows, columns, depth): (u16, u16, u16) = (rows.parse().ok()?, columns.parse().ok()?, depth.parse().ok()?);
        let factors = [attached].into_iter().chain(words[at + 1..].iter().copied()).filter_map(DataType::named);
        let factors = Vec::from_iter(factors);
        let (result, accumulator) = match words[at - 1] {
            // A sparse product accumulates in its result, to which LLVM gives the wider of the two types.
            "bf16f32" => (if is_sparse { "f32" } else { "bf16" }, "f32"),
            both => (both, both),
        };
        // A lane holds a fixed number of elements of A; lanes that one block leaves over hold further blocks.
        let per_lane = match factors.first()?.bits {
            16 if attached == "bf16" && !mnemonic.ends_with("_1k") && is_two_per_lane(rows, depth) => 2,
            8 | 16 => 4,
            _ => 1,
        };
        Some(MatrixProduct {
            rows,
            columns,
            depth,
            blocks: if is_mfma { (64 * per_lane / rows.checked_mul(depth)?.max(1)).max(1) } else { 1 },
            is_sparse,
            is_scaled: words[2].starts_with("scale"),
            factors: [*factors.first()?, *factors.last()?],
            accumulator: DataType::named(accumulator)?,
            result: DataType::named(result)?,
        })
    }

    /// Multiplications and additions, counting those that sparsity saves.
    pub fn operations(&self) -> u64 {
        2 * [self.rows, self.columns, self.depth, self.blocks].into_iter().map(u64::from).product::<u64>()
    }

    pub(super) fn multiplies(&self, kind: DataKind, bits: u16) -> bool {
        self.factors[0] == DataType::new(kind, bits)
    }

    /// How long `form` keeps the matrix unit busy. `has_bytes` says whether a mixed format has 8-bit elements, and the
    /// answer is `None` if that matters and is not known.
    pub fn cycles(&self, form: Form, target: &Target, has_bytes: Option<bool>) -> Option<u16> {
        let is_mfma = form.is(Property::Matrix);
        let latency = u16::from(form.row().latency);
        Some(match (target.generation(), self.factors[0].bits) {
            _ if latency == 0 && is_mfma => (CYCLES_PER_PASS * self.rows / 4) << u8::from(has_bytes?),
            _ if latency == 0 => 8 << u8::from(has_bytes?),
            _ if is_mfma => CYCLES_PER_PASS * latency,
            _ if target.has(Feature::Gfx1250Insts) => latency,
            // On RDNA 3 and 4, the factors' size alone decides.
            (11, 8..) => 32,
            (11, _) | (_, 16) => 16,
            _ => 8,
        })
    }
}

/// The first bfloat16 products hold half as many elements as the later ones, and so end at half the depth.
fn is_two_per_lane(rows: u16, depth: u16) -> bool {
    u32::from(rows) * u32::from(depth) <= 128
}
