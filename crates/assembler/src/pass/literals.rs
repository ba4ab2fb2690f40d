//! The bytes of values that are written out and are no expressions.

use amdgcn_syntax::{TokenKind, parse_integer, parse_real};

use super::statement::{DirectiveError, DirectiveResult, Statement};

pub(super) fn wide_integer(statement: &mut Statement) -> DirectiveResult<u128> {
    let text = statement.cursor.peek().span.text(statement.text);
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let narrow = parse_integer(text).map(|number| u128::from(number as u64));
    let value = narrow.or_else(|| u128::from_str_radix(digits, radix).ok());
    let value = value.ok_or_else(|| statement.expected("an integer of up to 128 bits"))?;
    statement.cursor.advance();
    Ok(value)
}

/// The bits of a float of 4 or 8 bytes.
pub(super) fn real(size: u8, statement: &mut Statement) -> DirectiveResult<u64> {
    let is_negative = statement.cursor.eat(TokenKind::Minus);
    if !is_negative {
        statement.cursor.eat(TokenKind::Plus);
    }
    let text = statement.cursor.peek().span.text(statement.text);
    let value = parse_real(text).ok_or_else(|| statement.expected("a number"))?;
    statement.cursor.advance();
    let sign = 1 << (8 * size - 1);
    let magnitude = match size {
        // llvm-mc sets every bit of a NaN.
        _ if value.is_nan() => sign - 1,
        // Rounding twice, by way of a double, may miss the nearest float.
        4 => text.parse().unwrap_or(value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    Ok(if is_negative { sign | magnitude } else { magnitude })
}

pub(super) fn leb128(mut number: i64, signed: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let low = (number & 0x7f) as u8;
        number = if signed { number >> 7 } else { (number as u64 >> 7) as i64 };
        let is_last = number == if signed && low & 0x40 != 0 { -1 } else { 0 };
        bytes.push(if is_last { low } else { low | 0x80 });
        if is_last {
            return bytes;
        }
    }
}

pub(super) fn base64(statement: &mut Statement) -> DirectiveResult<Vec<u8>> {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (text, span) = statement.string()?;
    let invalid = || DirectiveError::invalid(span, "this is not Base64: groups of four letters, digits, `+` or `/`");
    let digits = text.strip_suffix(b"==").or(text.strip_suffix(b"=")).unwrap_or(&text);
    if text.is_empty() || !text.len().is_multiple_of(4) {
        return Err(invalid());
    }
    let mut bytes = Vec::new();
    for group in digits.chunks(4) {
        let values = group.iter().map(|digit| DIGITS.iter().position(|known| known == digit));
        let bits = values.zip([18, 12, 6, 0]).map(|(value, shift)| Some((value? as u32) << shift)).sum::<Option<u32>>();
        bytes.extend(&bits.ok_or_else(invalid)?.to_be_bytes()[1..group.len()]);
    }
    Ok(bytes)
}
