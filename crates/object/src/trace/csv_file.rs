//! Reads the CSV form of a trace. Its columns have changed between releases, so they are found by their names.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{Rows, Times, TracedInstruction};
use crate::error::{Error, Result};

pub(super) fn read(bytes: &[u8]) -> Result<Rows> {
    // Older writers do not quote the source, which may hold commas, so a row can be longer than the header.
    let mut reader = ReaderBuilder::new().trim(Trim::All).flexible(true).from_reader(bytes);
    let header = reader.headers().cloned().unwrap_or_default();
    let column = |names: &[&str]| header.iter().position(|it| names.iter().any(|name| it.eq_ignore_ascii_case(name)));
    let (Some(text), Some(hits), Some(latency)) =
        (column(&["Instruction"]), column(&["Hitcount"]), column(&["Latency", "Cycles"]))
    else {
        let forms = "it is neither a `code.json` nor a CSV file with the columns Instruction, Hitcount and Latency";
        return Err(Error::new(format!("it is no trace: {forms}")));
    };
    let (code_object, address) = (column(&["CodeObj"]), column(&["Vaddr", "Addr"]));
    let (stall, idle) = (column(&["Stall"]), column(&["Idle"]));
    let source = column(&["Source", "Source Reference", "C++ Reference"]);
    let instruction = |record: &StringRecord| {
        let number = |column: usize| parse_number(record.get(column)?);
        let optional = |column: Option<usize>| column.map_or(Some(0), number);
        Some(TracedInstruction {
            text: record.get(text)?.to_owned(),
            labels: Vec::new(),
            code_object: optional(code_object)?,
            address: address.map_or(Some(None), |column| number(column).map(Some))?,
            source: source.and_then(|column| record.get(column)).unwrap_or_default().to_owned(),
            times: Times {
                hits: number(hits)?,
                latency: number(latency)?,
                stall: optional(stall)?,
                idle: optional(idle)?,
            },
        })
    };
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(Error::malformed)?;
        let line = record.position().map_or(0, csv::Position::line);
        let missing = || Error::malformed(format!("line {line} lacks an instruction or one of its figures"));
        rows.push(instruction(&record).ok_or_else(missing)?);
    }
    Ok(Rows { rows, has_stalls: stall.is_some() })
}

fn parse_number(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or(text.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok())
}
