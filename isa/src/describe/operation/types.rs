//! The types that mnemonics end with.

#[derive(Clone)]
pub(super) struct Type {
    /// `b` for plain bits, `i` for signed, `u` for unsigned and `f` for floats.
    pub(super) kind: char,
    pub(super) bits: u16,
    pub(super) noun: String,
}

const SPECIAL_FLOATS: [(&str, u16, &str); 9] = [
    ("bf16", 16, "bfloat16 value"),
    ("xf32", 32, "reduced-precision 32-bit float"),
    ("fp8", 8, "FP8 (E4M3) value"),
    ("bf8", 8, "BF8 (E5M2) value"),
    ("fp6", 6, "FP6 (E2M3) value"),
    ("bf6", 6, "BF6 (E3M2) value"),
    ("fp4", 4, "FP4 (E2M1) value"),
    ("f4", 4, "FP4 (E2M1) value"),
    ("f8f6f4", 8, "8-, 6- or 4-bit float"),
];

impl Type {
    pub(super) fn named(name: &str) -> Option<Type> {
        if let Some(&(_, bits, noun)) = SPECIAL_FLOATS.iter().find(|(known, ..)| *known == name) {
            return Some(Type { kind: 'f', bits, noun: noun.to_owned() });
        }
        let (prefix, digits) = name.split_at(name.find(|letter: char| letter.is_ascii_digit())?);
        let bits = digits.parse().ok()?;
        let (kind, noun) = match prefix {
            "b" => ('b', format!("{bits}-bit value")),
            "i" => ('i', format!("signed {bits}-bit integer")),
            "u" => ('u', format!("unsigned {bits}-bit integer")),
            "iu" => ('i', format!("signed or unsigned {bits}-bit integer")),
            "f" => ('f', format!("{bits}-bit float")),
            _ => return None,
        };
        Some(Type { kind, bits, noun })
    }

    pub(super) fn plural(&self) -> String {
        format!("{}s", self.noun)
    }

    pub(super) fn with_article(&self) -> String {
        let article = if self.noun.starts_with(['u', '8', 'F']) { "an" } else { "a" };
        format!("{article} {}", self.noun)
    }
}
