//! A number outside an instruction's operands.

use amdgcn_syntax::{TokenKind, parse_integer, parse_real};

use super::Answer;
use crate::Page;
use crate::line::SourceLine;

pub(super) fn number_hover(line: &SourceLine, token: usize) -> Answer {
    let mut rows: Vec<[String; 2]> = Vec::new();
    match line.kind(token) {
        TokenKind::Integer => {
            let number = parse_integer(line.word(token))?;
            rows.push(["decimal".into(), number.to_string()]);
            rows.push(["hex".into(), format!("{number:#x}")]);
            rows.push(["binary".into(), format!("{number:#b}")]);
            let float =
                u32::try_from(number).ok().map(f32::from_bits).filter(|float| float.is_normal() || float.is_infinite());
            rows.extend(float.map(|float| ["as f32".into(), format!("{float:?}")]));
        }
        TokenKind::Real => {
            let real = parse_real(line.word(token))?;
            rows.push(["f32".into(), format!("{:#010x}", (real as f32).to_bits())]);
            rows.push(["f64".into(), format!("{:#018x}", real.to_bits())]);
        }
        _ => return None,
    }
    let mut page = Page::default();
    page.table(&rows);
    Some((line.tokens[token].span, page))
}

/// In decimal, and in hex too where that differs.
pub(super) fn number_text(number: i64) -> String {
    if number > 9 { format!("{number} ({number:#x})") } else { number.to_string() }
}
