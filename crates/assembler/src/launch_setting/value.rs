//! How the value of a kernel's argument is written: a number, or a buffer with its type, shape and contents.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use amdgcn_syntax::parse_integer;

use crate::wording::list;

#[derive(Clone, Debug, PartialEq)]
pub enum ArgumentValue {
    /// Without a type, an integer gives the argument's bits, and a float takes the argument's size.
    Scalar(Option<ElementType>, Number),
    Buffer(BufferSpec),
    /// A pointer into the buffer of another argument.
    Same {
        name: String,
        offset: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

/// Only a file may leave out the type or the shape.
#[derive(Clone, Debug, PartialEq)]
pub struct BufferSpec {
    pub element: Option<ElementType>,
    /// The last side varies fastest.
    pub shape: Option<Vec<u64>>,
    pub fill: Fill,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    Unwritten,
    /// Each element is its index.
    Index,
    /// With the least and the greatest value, where they are given.
    Random(Option<(Number, Number)>),
    /// These values, again and again.
    Repeated(Vec<Number>),
    File(PathBuf),
}

macro_rules! element_types {
    ($($variant:ident $name:literal),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ElementType { $($variant),* }

        impl ElementType {
            pub const ALL: &[ElementType] = &[$(ElementType::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(ElementType::$variant => $name),* }
            }
        }
    };
}

element_types! {
    U8 "u8", U16 "u16", U32 "u32", U64 "u64", I8 "i8", I16 "i16", I32 "i32", I64 "i64",
    F64 "f64", F32 "f32", F16 "f16", Bf16 "bf16",
    E4M3 "e4m3", E5M2 "e5m2", E4M3Fnuz "e4m3fnuz", E5M2Fnuz "e5m2fnuz", E2M3 "e2m3", E3M2 "e3m2", E2M1 "e2m1"
}

impl FromStr for ElementType {
    type Err = String;

    fn from_str(text: &str) -> Result<ElementType, String> {
        let mut all = ElementType::ALL.iter().copied();
        all.find(|element| element.name().eq_ignore_ascii_case(text)).ok_or_else(|| match text {
            "fp8" | "f8" | "bf8" => format!(
                "`{text}` is not the same on all GPUs: gfx942 has `e4m3fnuz` and `e5m2fnuz`, and later ones have `e4m3` and `e5m2`"
            ),
            _ => {
                let names = list(ElementType::ALL.iter().map(|element| element.name().to_owned()), "and");
                format!("`{text}` is not a type; the types are {names}")
            }
        })
    }
}

/// Reads a whole number that is not negative, in any base that the assembler takes.
pub fn parse_count<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let count = parse_integer(text).ok_or_else(|| format!("expected a whole number, not `{text}`"))?;
    T::try_from(count as u64).map_err(|_| format!("`{text}` is too large"))
}

impl FromStr for Number {
    type Err = String;

    fn from_str(text: &str) -> Result<Number, String> {
        let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
        match (parse_integer(digits), text.parse::<f64>()) {
            (Some(bits), _) => Ok(Number::Integer(sign * i128::from(bits as u64))),
            // Digits alone are never a float, so an integer that is too large, or a faulty octal one, is refused.
            (None, Ok(float)) if !digits.bytes().all(|byte| byte.is_ascii_digit()) => Ok(Number::Float(float)),
            _ => Err(format!("`{text}` is not an integer of up to 64 bits, or a float")),
        }
    }
}

impl Number {
    pub fn as_float(self) -> f64 {
        match self {
            Number::Integer(integer) => integer as f64,
            Number::Float(float) => float,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Number::Integer(integer) => write!(formatter, "{integer}"),
            Number::Float(float) => write!(formatter, "{float:?}"),
        }
    }
}

impl FromStr for Fill {
    type Err = String;

    fn from_str(text: &str) -> Result<Fill, String> {
        if let Some(path) = text.strip_prefix('@') {
            return if path.is_empty() {
                Err("`@` needs a file's name after it".into())
            } else {
                Ok(Fill::File(path.into()))
            };
        }
        if let Some(range) = text.strip_prefix("random:") {
            let ends = range.split_once("..").ok_or_else(|| format!("a range is written as `0..9`, not `{range}`"))?;
            let (least, greatest): (Number, Number) = (ends.0.parse()?, ends.1.parse()?);
            let width = greatest.as_float() - least.as_float();
            return match width >= 0.0 && width.is_finite() {
                true => Ok(Fill::Random(Some((least, greatest)))),
                false => Err(format!("a range goes from a finite number up to another, and `{range}` does not")),
            };
        }
        match text {
            "zeros" => Ok(Fill::Repeated(vec![Number::Integer(0)])),
            "index" => Ok(Fill::Index),
            "random" => Ok(Fill::Random(None)),
            _ => text.split(',').map(str::parse).collect::<Result<_, _>>().map(Fill::Repeated).map_err(|_| {
                format!("a buffer holds `zeros`, `index`, `random`, `random:0..9`, `1,2,3` or `@FILE`, not `{text}`")
            }),
        }
    }
}

/// Reads `4096`, `0x1000` or `64x64`.
fn parse_shape(text: &str) -> Result<Vec<u64>, String> {
    let sides = text.split(['x', ',']).map(|side| side.parse::<u64>().ok());
    let is_hexadecimal = text.starts_with("0x");
    let shape = if is_hexadecimal { parse_count(text).ok().map(|count| vec![count]) } else { sides.collect() };
    shape.ok_or_else(|| format!("a buffer's size is written as `[4096]` or `[64x64]`, not `[{text}]`"))
}

impl FromStr for ArgumentValue {
    type Err = String;

    fn from_str(text: &str) -> Result<ArgumentValue, String> {
        let buffer = |element, shape, fill| ArgumentValue::Buffer(BufferSpec { element, shape, fill });
        if text.starts_with('@') {
            return Ok(buffer(None, None, text.parse()?));
        }
        let (head, rest) = text.split_once(':').map_or((text, None), |(head, rest)| (head, Some(rest)));
        let shaped = head.strip_suffix(']').and_then(|head| head.split_once('['));
        match (shaped, rest) {
            (Some((element, shape)), fill) => {
                let fill = fill.map_or(Ok(Fill::Unwritten), str::parse)?;
                Ok(buffer(Some(element.parse()?), Some(parse_shape(shape)?), fill))
            }
            (None, Some(other)) if head == "same" => {
                let (name, offset) = other.split_once('+').unwrap_or((other, "0"));
                Ok(ArgumentValue::Same { name: name.to_owned(), offset: parse_count(offset)? })
            }
            (None, Some(file)) if file.starts_with('@') => Ok(buffer(Some(head.parse()?), None, file.parse()?)),
            (None, Some(number)) => Ok(ArgumentValue::Scalar(Some(head.parse()?), number.parse()?)),
            (None, None) => text.parse().map(|number| ArgumentValue::Scalar(None, number)).map_err(|_| {
                format!("an argument's value is a number, a buffer such as `f32[64]:random`, or `@FILE`, not `{text}`")
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buffer(element: Option<ElementType>, shape: Option<&[u64]>, fill: Fill) -> ArgumentValue {
        ArgumentValue::Buffer(BufferSpec { element, shape: shape.map(<[u64]>::to_vec), fill })
    }

    #[test]
    fn each_way_of_writing_a_value_is_read() {
        use {ElementType::*, Number::*};
        for (text, value) in [
            ("-0x10", ArgumentValue::Scalar(None, Integer(-16))),
            ("0xffffffffffffffff", ArgumentValue::Scalar(None, Integer(u64::MAX.into()))),
            ("1e-5", ArgumentValue::Scalar(None, Float(1e-5))),
            ("-inf", ArgumentValue::Scalar(None, Float(f64::NEG_INFINITY))),
            ("BF16:2", ArgumentValue::Scalar(Some(Bf16), Integer(2))),
            ("same:x+256", ArgumentValue::Same { name: "x".into(), offset: 256 }),
            ("@C:\\a[1].bin", buffer(None, None, Fill::File("C:\\a[1].bin".into()))),
            ("e4m3:@a:b", buffer(Some(E4M3), None, Fill::File("a:b".into()))),
            ("u32[0x40]:index", buffer(Some(U32), Some(&[64]), Fill::Index)),
            ("f16[10x20]", buffer(Some(F16), Some(&[10, 20]), Fill::Unwritten)),
            ("i8[2]:random:-3..3", buffer(Some(I8), Some(&[2]), Fill::Random(Some((Integer(-3), Integer(3)))))),
            ("f32[2]:1,2.5", buffer(Some(F32), Some(&[2]), Fill::Repeated(vec![Integer(1), Float(2.5)]))),
        ] {
            assert_eq!(text.parse(), Ok(value), "{text}");
        }
    }

    #[test]
    fn a_faulty_value_names_the_part_at_fault() {
        for (text, said) in [
            ("f33[4]", "`f33` is not a type"),
            ("fp8[4]", "gfx942 has `e4m3fnuz`"),
            ("f32[4y4]", "not `[4y4]`"),
            ("f32[4]:rand", "not `rand`"),
            ("f32[4]:random:2..1", "`2..1` does not"),
            ("99999999999999999999", "not `99999999999999999999`"),
            ("@", "a file's name"),
        ] {
            let complaint = text.parse::<ArgumentValue>().unwrap_err();
            assert!(complaint.contains(said), "{text}: {complaint}");
        }
    }
}
