//! The types of the values in memory and in matrices.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DataType {
    pub kind: DataKind,
    pub bits: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataKind {
    Bits,
    Signed,
    Unsigned,
    /// A modifier chooses.
    SignedOrUnsigned,
    Float,
    /// With a longer exponent than the float of its size: bf16, bf8 and bf6.
    BrainFloat,
    /// xf32, which drops the low bits of a 32-bit float.
    ReducedFloat,
    /// A modifier chooses 8, 6 or 4 bits.
    MixedFloat,
}

impl DataType {
    pub(crate) const fn new(kind: DataKind, bits: u16) -> DataType {
        DataType { kind, bits }
    }

    /// Reads a word of a mnemonic, such as `u16` or `bf8`.
    pub fn named(word: &str) -> Option<DataType> {
        if word == "f8f6f4" {
            return Some(DataType::new(DataKind::MixedFloat, 8));
        }
        let (prefix, digits) = word.split_at(word.find(|letter: char| letter.is_ascii_digit())?);
        let kind = match prefix {
            "b" => DataKind::Bits,
            "i" => DataKind::Signed,
            "u" => DataKind::Unsigned,
            "iu" => DataKind::SignedOrUnsigned,
            "f" | "fp" => DataKind::Float,
            "bf" => DataKind::BrainFloat,
            "xf" => DataKind::ReducedFloat,
            _ => return None,
        };
        Some(DataType::new(kind, digits.parse().ok()?))
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, DataKind::Float | DataKind::BrainFloat | DataKind::ReducedFloat | DataKind::MixedFloat)
    }
}
