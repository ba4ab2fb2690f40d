//! The types that mnemonics end with.

use amdgcn_isa::semantics::{DataKind, DataType};

#[derive(Clone)]
pub(super) struct Type {
    /// `b` for plain bits, `i` for signed, `u` for unsigned and `f` for floats.
    pub(super) kind: char,
    pub(super) bits: u16,
    pub(super) noun: String,
}

impl Type {
    pub(super) fn named(name: &str) -> Option<Type> {
        DataType::named(name).map(Type::of)
    }

    pub(super) fn of(DataType { kind, bits }: DataType) -> Type {
        let (kind, noun) = match (kind, bits) {
            (DataKind::Bits, _) => ('b', format!("{bits}-bit value")),
            (DataKind::Signed, _) => ('i', format!("signed {bits}-bit integer")),
            (DataKind::Unsigned, _) => ('u', format!("unsigned {bits}-bit integer")),
            (DataKind::SignedOrUnsigned, _) => ('i', format!("signed or unsigned {bits}-bit integer")),
            (DataKind::Float, 8) => ('f', "FP8 (E4M3) value".into()),
            (DataKind::Float, 6) => ('f', "FP6 (E2M3) value".into()),
            (DataKind::Float, 4) => ('f', "FP4 (E2M1) value".into()),
            (DataKind::Float, _) => ('f', format!("{bits}-bit float")),
            (DataKind::BrainFloat, 8) => ('f', "BF8 (E5M2) value".into()),
            (DataKind::BrainFloat, 6) => ('f', "BF6 (E3M2) value".into()),
            (DataKind::BrainFloat, _) => ('f', format!("bfloat{bits} value")),
            (DataKind::ReducedFloat, _) => ('f', format!("reduced-precision {bits}-bit float")),
            (DataKind::MixedFloat, _) => ('f', "8-, 6- or 4-bit float".into()),
        };
        Type { kind, bits, noun }
    }

    pub(super) fn plural(&self) -> String {
        format!("{}s", self.noun)
    }

    pub(super) fn with_article(&self) -> String {
        let article = if self.noun.starts_with(['u', '8', 'F']) { "an" } else { "a" };
        format!("{article} {}", self.noun)
    }
}
