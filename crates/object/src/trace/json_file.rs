//! Reads `code.json`, whose rows are `[text, _, serial, source, code object, address, hits, latency, stall, idle]`.

use serde::Deserialize;
use serde_json::Value;

use super::{Rows, Times, TracedInstruction};
use crate::error::{Error, Result};

#[derive(Deserialize)]
struct File {
    #[serde(deserialize_with = "Option::deserialize")]
    code: Option<Vec<Vec<Value>>>,
    /// rocprofv2 wrote none, and had line numbers in the place of the code object and the address.
    version: Option<Value>,
    /// The names of the columns. It came with the columns of the stall and the idle time.
    header: Option<String>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Rows> {
    let file: File = serde_json::from_slice(bytes).map_err(|error| match error.is_eof() {
        true => Error::new("it is cut off: its JSON ends too soon"),
        false => Error::new(format!("it is not the `code.json` of a trace: {error}")),
    })?;
    let has_addresses = file.version.is_some();
    let instruction = |row: &[Value]| {
        let number = |column: usize| row.get(column)?.as_u64();
        let optional = |column: usize| if row.len() > column { number(column) } else { Some(0) };
        Some(TracedInstruction {
            text: row.first()?.as_str()?.to_owned(),
            labels: Vec::new(),
            code_object: if has_addresses { number(4)? } else { 0 },
            address: if has_addresses { Some(number(5)?) } else { None },
            source: row.get(3)?.as_str().unwrap_or_default().to_owned(),
            times: Times { hits: number(6)?, latency: number(7)?, stall: optional(8)?, idle: optional(9)? },
        })
    };
    let mut rows = Vec::new();
    for (number, row) in (1..).zip(file.code.unwrap_or_default()) {
        let missing = || Error::malformed(format!("row {number} lacks an instruction or one of its figures"));
        rows.push(instruction(&row).ok_or_else(missing)?);
    }
    let has_stalls =
        file.header.is_some_and(|names| names.contains("Stall")) || rows.iter().any(|it| it.times.stall > 0);
    Ok(Rows { rows, has_stalls })
}
