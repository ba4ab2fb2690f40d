//! A note's MessagePack as the YAML that llvm-mc turns back into it.

use std::fmt::Write;

use rmpv::Value;
use rmpv::decode::read_value_with_max_depth;

use crate::Source;
use crate::error::{Error, Result};
use crate::limits::METADATA_DEPTH;
use crate::names::printable;

const KERNELS: &str = "amdhsa.kernels";

pub(crate) struct Metadata(Value);

impl Metadata {
    pub(crate) fn read(mut note: &[u8]) -> Result<Metadata> {
        // The reader counts each list or map twice.
        let root = read_value_with_max_depth(&mut note, 2 * METADATA_DEPTH + 2);
        root.map(Metadata).map_err(|error| Error::malformed(format!("its metadata cannot be read: {error}")))
    }

    /// The processor in `amdhsa.target`.
    pub(crate) fn processor(&self) -> Option<String> {
        let id = self.0["amdhsa.target"].as_str()?;
        Some(id[id.find("gfx")?..].split(':').next()?.to_ascii_lowercase())
    }

    /// Each kernel's `.sgpr_count`.
    pub(crate) fn sgpr_counts(&self) -> impl Iterator<Item = (&[u8], u64)> {
        let entries = self.0[KERNELS].as_array().into_iter().flatten();
        entries.filter_map(|entry| Some((kernel_of(entry)?, entry[".sgpr_count"].as_u64()?)))
    }

    /// Leaves out the other kernels. `None` if it is about others alone.
    pub(crate) fn only(mut self, kernel: &[u8]) -> Option<Metadata> {
        if let Value::Map(pairs) = &mut self.0
            && let Some((_, Value::Array(entries))) = pairs.iter_mut().find(|pair| pair.0.as_str() == Some(KERNELS))
        {
            entries.retain(|entry| kernel_of(entry) == Some(kernel));
            entries.first()?;
        }
        Some(self)
    }

    /// `directive` is the block's name, without its dot.
    pub(crate) fn write(&self, directive: &str, source: &mut Source) -> Result<()> {
        source.enter(None);
        ["", &format!("\t.{directive}"), "---"].into_iter().try_for_each(|line| source.line(line))?;
        block(&self.0, String::new(), source)?;
        ["...", &format!("\t.end_{directive}")].into_iter().try_for_each(|line| source.line(line))
    }
}

fn kernel_of(entry: &Value) -> Option<&[u8]> {
    entry[".symbol"].as_slice()?.strip_suffix(b".kd")
}

/// `lead` is what stands before the value on its first line: indentation, and the dashes of lists that start there.
fn block(value: &Value, mut lead: String, source: &mut Source) -> Result<()> {
    let indent = " ".repeat(lead.len());
    let mut next_lead = || std::mem::replace(&mut lead, indent.clone());
    match (inline(value), value) {
        (None, Value::Array(elements)) => {
            elements.iter().try_for_each(|element| block(element, next_lead() + "- ", source))
        }
        (None, Value::Map(pairs)) => {
            let kernel = kernel_of(value).inspect(|kernel| source.enter(Some(&printable(kernel))));
            for (key, value) in pairs {
                let start = format!("{}{}:", next_lead(), key.as_slice().map_or_else(|| scalar(key), quoted_if_needed));
                match inline(value) {
                    Some(text) => source.line(format_args!("{start} {text}"))?,
                    None => source.line(start).and_then(|()| block(value, format!("{indent}  "), source))?,
                }
            }
            kernel.inspect(|_| source.enter(None));
            Ok(())
        }
        (text, _) => source.line(next_lead() + &text.unwrap_or_default()),
    }
}

/// For what fits after a key: a scalar, an empty map, or a short list of numbers.
fn inline(value: &Value) -> Option<String> {
    match value {
        Value::Map(pairs) => pairs.is_empty().then(|| "{}".to_owned()),
        Value::Array(elements) => {
            let is_short = elements.len() <= 4 && elements.iter().all(|element| matches!(element, Value::Integer(_)));
            is_short.then(|| format!("[{}]", Vec::from_iter(elements.iter().map(scalar)).join(", ")))
        }
        _ => Some(scalar(value)),
    }
}

fn scalar(value: &Value) -> String {
    match (value, value.as_slice()) {
        (_, Some(text)) if may_read_as_another_type(text) => format!("!str {}", quoted_if_needed(text)),
        (_, Some(text)) => quoted_if_needed(text),
        (Value::Integer(number), _) => number.to_string(),
        (Value::Boolean(truth), _) => truth.to_string(),
        (Value::F32(number), _) => format!("!float {number:?}"),
        (Value::F64(number), _) => format!("!float {number:?}"),
        _ => "!nil \"\"".to_owned(),
    }
}

/// llvm-mc goes by the look of a value, whatever its quotes.
fn may_read_as_another_type(text: &[u8]) -> bool {
    let text = text.to_ascii_lowercase();
    let words: [&[u8]; 10] = [b"y", b"n", b"yes", b"no", b"on", b"off", b"true", b"false", b"inf", b"infinity"];
    let starts_as_word = matches!(text[..], [b'a'..=b'z' | b'_', ..] | [b'.', b'a'..=b'z' | b'_', ..]);
    !starts_as_word || words.contains(&&text[..]) || text == b"nan" || text.starts_with(b"nan(")
}

/// The assembler cuts comments off before it reads the YAML, and only double quotes hide `;` and `//` from it.
fn quoted_if_needed(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphanumeric() || "._".contains(first))
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "._-".contains(character))
        && !text.starts_with("..")
        && !text.starts_with(".end")
        && !text.starts_with(".amd");
    if is_plain {
        return text.into_owned();
    }
    let mut quoted = String::from('"');
    for character in text.chars() {
        let _ = match character {
            '"' | '\\' => write!(quoted, "\\{character}"),
            ' '..='~' => write!(quoted, "{character}"),
            _ => write!(quoted, "\\U{:08x}", u32::from(character)),
        };
    }
    quoted + "\""
}
