//! Writes an adjusted number in the style of the old one.

use amdgcn_syntax::{TokenKind, parse_integer};

/// `bits` is the size of the operand's field.
pub(super) fn grown(written: &str, growth: i64, bits: u32) -> String {
    let tokens = amdgcn_assembler::tokens_of(written);
    let kinds = Vec::from_iter(tokens.iter().map(|token| token.kind));
    let last = tokens.last().map(|token| token.span);
    let Some((last, magnitude)) = last.and_then(|last| Some((last, parse_integer(last.text(written))?))) else {
        return with_addend(written, &kinds, growth);
    };
    let is_hexadecimal = last.text(written).contains(['x', 'X']);
    let digits = |number: i64| {
        if is_hexadecimal { format!("{:#x}", number.unsigned_abs()) } else { number.unsigned_abs().to_string() }
    };
    match kinds[..] {
        [TokenKind::Integer] | [TokenKind::Minus, TokenKind::Integer] => {
            let old = if kinds.len() == 2 { -magnitude } else { magnitude };
            // A negative number may be written as the bits of its field, such as 65532 for -4.
            let new = if old >> (bits - 1) == 1 { (old + growth).rem_euclid(1 << bits) } else { old + growth };
            format!("{}{}", if new < 0 { "-" } else { "" }, digits(new))
        }
        [ref symbol @ .., TokenKind::Plus, TokenKind::Integer] if is_symbol(symbol) && magnitude + growth >= 0 => {
            format!("{}{}", &written[..last.start as usize], digits(magnitude + growth))
        }
        _ => with_addend(written, &kinds, growth),
    }
}

fn with_addend(written: &str, kinds: &[TokenKind], growth: i64) -> String {
    if is_symbol(kinds) { format!("{written}{growth:+}") } else { format!("({written}){growth:+}") }
}

/// A name with a specifier, such as `table@rel32@lo`.
fn is_symbol(kinds: &[TokenKind]) -> bool {
    kinds.contains(&TokenKind::At) && kinds.iter().all(|kind| matches!(kind, TokenKind::Identifier | TokenKind::At))
}
