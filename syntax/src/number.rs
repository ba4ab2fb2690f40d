//! The values of number tokens.

/// The value of an `Integer` token, or `None` if it is malformed or needs more than 64 bits.
pub fn parse_integer(text: &str) -> Option<i64> {
    match text.as_bytes() {
        [b'\'', b'\\', escape, ..] => {
            return Some(i64::from(match escape {
                b'n' => b'\n',
                b't' => b'\t',
                b'r' => b'\r',
                b'b' => 8,
                b'f' => 12,
                other => *other,
            }));
        }
        [b'\'', character, ..] => return Some(i64::from(*character)),
        _ => {}
    }
    let text = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}

/// The value of a `Real` token, decimal or hexadecimal.
pub fn parse_real(text: &str) -> Option<f64> {
    let Some(hex) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) else {
        // llvm-mc reads an exponent without digits as zero.
        return text.trim_end_matches(['e', 'E', '+', '-']).parse().ok();
    };
    let (digits, exponent) = hex.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut significand = 0.0;
    for digit in whole.chars().chain(fraction.chars()) {
        significand = significand * 16.0 + f64::from(digit.to_digit(16)?);
    }
    let exponent = f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64;
    // The scaling takes two steps, because the scale of a subnormal is itself out of range.
    let half = (exponent / 2.0).floor();
    Some(significand * half.exp2() * (exponent - half).exp2())
}
