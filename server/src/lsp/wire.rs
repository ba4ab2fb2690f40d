//! Messages as they cross the standard streams. Any thread may write one, and they leave in the order of the calls.

use std::io::{self, BufRead, Read, Write};
use std::sync::Mutex;

use bstr::ByteSlice;
use serde::Serialize;
use serde_json::Value;

use super::lock;
use super::spelling::Spellings;

/// A pipe holds this much on Linux, so most messages leave in a single write.
const PIPE_BYTES: usize = 64 << 10;

static SPELLINGS: Mutex<Spellings> = Mutex::new(Spellings::new());

/// `None` at the end of the input.
pub(super) fn read(input: &mut impl BufRead) -> Option<serde_json::Result<Value>> {
    let mut message = serde_json::from_str(&read_body(input)?.to_str_lossy());
    message.iter_mut().for_each(|message| lock(&SPELLINGS).escape(message));
    Some(message)
}

pub(crate) fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length: Option<u64> = None;
    for line in input.split(b'\n') {
        let line = String::from_utf8_lossy(&line.ok()?).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            break;
        }
    }
    let mut body = Vec::new();
    (input.take(length?).read_to_end(&mut body).ok()? as u64 == length?).then_some(body)
}

pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the protocol's types have only strings as keys")
}

pub(crate) fn write(message: &impl Serialize) {
    write_json(&[&json(message)]);
}

/// `params` are the pieces of one JSON text.
pub(super) fn write_notification(method: &str, params: &[&str]) {
    write_json(&[&[r#"{"jsonrpc":"2.0","method":"#, &json(&method), r#","params":"#], params, &["}"]].concat());
}

fn write_json(parts: &[&str]) {
    // Standard output is line-buffered. Without a final line break, a message would leave in two writes, and the client
    // would wake twice.
    let parts = parts.iter().chain(&["\n"]);
    let spellings = lock(&SPELLINGS);
    let parts: Vec<_> = parts.map(|part| spellings.restore(part)).collect();
    drop(spellings);
    let header = format!("Content-Length: {}\r\n\r\n", parts.iter().map(|part| part.len()).sum::<usize>());
    let mut output = io::BufWriter::with_capacity(PIPE_BYTES, io::stdout().lock());
    let mut frame = [header.as_str()].into_iter().chain(parts.iter().map(|part| &**part));
    // A failure to write means that the client has gone. The input then ends too, which stops the server.
    let _ = frame.try_for_each(|part| output.write_all(part.as_bytes())).and_then(|()| output.flush());
}

/// Lets a message that is being written end, and no other start.
pub(super) fn close() {
    std::mem::forget(io::stdout().lock());
}
