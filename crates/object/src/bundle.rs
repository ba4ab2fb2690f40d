//! Clang's offload bundles, plain and compressed.

use std::borrow::Cow;
use std::io::Read;

use flate2::bufread::ZlibDecoder;
use ruzstd::decoding::StreamingDecoder;

use crate::error::{Error, Result, Room};
use crate::limits::UNPACKED_BYTES;

pub(crate) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";

pub(crate) fn is_bundle(bytes: &[u8]) -> bool {
    // The version's high byte tells it from a line of text that starts alike.
    bytes.starts_with(MAGIC) || bytes.starts_with(COMPRESSED_MAGIC) && bytes.get(5) == Some(&0)
}

/// Reads the bundles of one file, and counts what they unpack to.
#[derive(Default)]
pub(crate) struct Unpacker {
    unpacked: u64,
}

impl Unpacker {
    /// The entries of bundles that follow one another with zeros between them, as a linker joins them.
    pub(crate) fn entries<'a>(&mut self, mut rest: &'a [u8]) -> Result<Vec<Cow<'a, [u8]>>> {
        let mut entries = Vec::new();
        while let Some(start) = rest.iter().position(|&byte| byte != 0) {
            rest = &rest[start..];
            if rest.starts_with(COMPRESSED_MAGIC) {
                let bundle = self.unpack(&mut rest)?;
                entries.extend(plain_entries(&mut &bundle[..])?.into_iter().map(|entry| Cow::Owned(entry.to_vec())));
            } else {
                entries.extend(plain_entries(&mut rest)?.into_iter().map(Cow::Borrowed));
            }
        }
        Ok(entries)
    }

    fn unpack(&mut self, rest: &mut &[u8]) -> Result<Vec<u8>> {
        take(rest, COMPRESSED_MAGIC.len() as u64)?;
        let (version, method) = (number(rest, 2)?, number(rest, 2)?);
        // The stream marks its own end, so the size of the whole, which version 1 lacks, is not needed.
        let (whole_width, width) = match version {
            1 => (0, 4),
            2 => (4, 4),
            3 => (8, 8),
            _ => return Err(Error::new(format!("its compressed bundle has version {version}; 1 to 3 are known"))),
        };
        let (_whole, size, _hash) = (number(rest, whole_width)?, number(rest, width)?, number(rest, 8)?);
        self.unpacked = self.unpacked.saturating_add(size);
        if self.unpacked > UNPACKED_BYTES {
            return Err(Error::new(format!("it unpacks to more than the limit of {} GiB", UNPACKED_BYTES >> 30)));
        }
        let broken = |error: &dyn std::fmt::Display| Error::malformed(format!("a bundle does not unpack: {error}"));
        let stream: Box<dyn Read> = match method {
            0 => Box::new(ZlibDecoder::new(rest)),
            1 => Box::new(StreamingDecoder::new(rest).map_err(|error| broken(&error))?),
            _ => return Err(Error::new(format!("its bundle is compressed by method {method}, not by zlib or zstd"))),
        };
        let mut bundle = Vec::new();
        stream.take(size + 1).read_to_end(&mut bundle).map_err(|error| broken(&error))?;
        if bundle.len() as u64 != size {
            return Err(Error::malformed(format!(
                "a bundle does not unpack to the {size} bytes that its header states"
            )));
        }
        Ok(bundle)
    }
}

/// Leaves `rest` after the bundle.
fn plain_entries<'a>(rest: &mut &'a [u8]) -> Result<Vec<&'a [u8]>> {
    let bundle = *rest;
    let mut header = bundle.strip_prefix(MAGIC).ok_or_else(|| Error::malformed("a bundle does not start as one"))?;
    let (mut entries, mut end) = (Vec::new(), 0);
    for _ in 0..number(&mut header, 8)? {
        let (offset, size, id_size) = (number(&mut header, 8)?, number(&mut header, 8)?, number(&mut header, 8)?);
        take(&mut header, id_size)?;
        if size > 0 {
            let mut from = bundle;
            take(&mut from, offset)?;
            entries.push(take(&mut from, size)?);
            end = end.max(bundle.len() - from.len());
        }
    }
    let end = end.max(bundle.len() - header.len());
    *rest = &bundle[end..];
    let mut room = Room(end);
    entries.into_iter().map(|entry| room.take(entry, "bundled files")).collect()
}

fn take<'a>(rest: &mut &'a [u8], size: u64) -> Result<&'a [u8]> {
    let taken = usize::try_from(size).ok().and_then(|size| rest.split_off(..size));
    taken.ok_or_else(|| Error::malformed("a bundle ends before its header says"))
}

fn number(rest: &mut &[u8], bytes: u64) -> Result<u64> {
    Ok(take(rest, bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}
