//! Buffers as the user knows them: with a name, a type and a shape, and made on the spot or read from a file.

mod file;
mod generated;
mod npy;

use std::cell::Cell;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use amdgcn_assembler::launch_setting::{BufferSpec, ElementType, Fill, Number};
use amdgcn_emulator::{Buffer, Contents, Machine, Region, WaveId, limits};

use crate::numbers::{Numbers, bits_at};

/// A larger buffer is not held in memory. Its bytes are made, or read from its file, where the kernel touches it.
const HELD_BYTES: u64 = 128 << 20;
/// Once a launch holds this many bytes, its other buffers are treated as large ones.
const ALL_HELD_BYTES: u64 = 2 << 30;
/// A large buffer is read this many elements at a time.
const CHUNK_ELEMENTS: u64 = 1 << 16;

#[derive(Clone, Debug)]
pub struct NamedBuffer {
    pub name: String,
    /// For raw bytes, it is `u32` if they are whole words, and else `u8`.
    pub element: ElementType,
    /// Nothing has said what type the bytes have.
    pub is_raw: bool,
    /// The last side varies fastest.
    pub shape: Vec<u64>,
}

/// A buffer with its contents. It has no name yet.
#[derive(Debug)]
pub(crate) struct Array {
    pub(crate) description: NamedBuffer,
    pub(crate) buffer: Buffer,
}

/// What the buffers of one launch share.
#[derive(Debug)]
pub(crate) struct Sources {
    pub(crate) seed: u64,
    /// A large file is read during the run, where no error can be returned, so the first one is kept here.
    pub(crate) read_failure: Arc<OnceLock<String>>,
    held_bytes: Cell<u64>,
}

impl Sources {
    pub(crate) fn new(seed: u64) -> Sources {
        Sources { seed, read_failure: Arc::default(), held_bytes: Cell::new(0) }
    }

    /// Zeros for a buffer's contents to be written over. `None` if the buffer is not to be held in memory.
    fn room_for(&self, size: u64) -> Option<Arc<[u8]>> {
        if size > HELD_BYTES || self.held_bytes.get() + size > ALL_HELD_BYTES {
            return None;
        }
        self.held_bytes.set(self.held_bytes.get() + size);
        Some(std::iter::repeat_n(0, size as usize).collect())
    }
}

/// Each `stream` has random numbers of its own.
pub(crate) fn make(spec: &BufferSpec, stream: u32, sources: &Sources) -> Result<Array, String> {
    match (spec.element, &spec.shape, &spec.fill) {
        (_, _, Fill::File(path)) => {
            file::read(path, spec, sources).map_err(|cause| format!("cannot read `{}`: {cause}", path.display()))
        }
        (Some(element), Some(shape), fill) => {
            let description = NamedBuffer::typed(element, shape.clone());
            let size = description.checked_size()?;
            let contents = generated::contents(element, size, fill, stream, sources)?;
            Ok(Array { description, buffer: Buffer { size, contents } })
        }
        _ => Err("a buffer needs a type and a size, as in `f32[64]`".into()),
    }
}

pub(crate) fn checked_bits(element: ElementType, number: Number) -> Result<u64, String> {
    element.bits_of(number).ok_or_else(|| format!("{number} does not fit in the type {}", element.name()))
}

/// Reads what a buffer holds when the run starts.
pub(crate) fn read_initial(buffer: &Buffer, offset: u64, bytes: &mut [u8]) {
    match &buffer.contents {
        Contents::Unwritten => bytes.fill(0),
        Contents::Bytes(held) => bytes.copy_from_slice(&held[offset as usize..][..bytes.len()]),
        Contents::Generated(generate) => generate(offset, bytes),
    }
}

/// Reads what a buffer holds now.
pub(crate) fn reader(machine: &Machine, buffer: usize) -> impl Fn(u64, &mut [u8]) {
    move |offset, bytes| machine.read(Region::Buffer(buffer), WaveId::default(), offset, bytes)
}

/// Cuts a range of elements into parts that are small enough to be read at once.
pub(crate) fn chunks(elements: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    elements.clone().step_by(CHUNK_ELEMENTS as usize).map(move |start| start..elements.end.min(start + CHUNK_ELEMENTS))
}

impl NamedBuffer {
    fn typed(element: ElementType, shape: Vec<u64>) -> NamedBuffer {
        NamedBuffer { name: String::new(), element, is_raw: false, shape }
    }

    fn raw(size: u64) -> NamedBuffer {
        let (element, count) =
            if size.is_multiple_of(4) { (ElementType::U32, size / 4) } else { (ElementType::U8, size) };
        NamedBuffer { is_raw: true, ..NamedBuffer::typed(element, vec![count]) }
    }

    pub fn count(&self) -> u64 {
        self.shape.iter().fold(1, |count: u64, &side| count.saturating_mul(side))
    }

    /// In bytes.
    fn checked_size(&self) -> Result<u64, String> {
        let size = self.count().saturating_mul(self.element.bits().into()).div_ceil(8);
        match size <= limits::BUFFER_BYTES {
            true => Ok(size),
            false => {
                Err(format!("{} is larger than the limit of {} GiB", self.type_text(), limits::BUFFER_BYTES >> 30))
            }
        }
    }

    /// Such as `f32[64x32]`.
    pub fn type_text(&self) -> String {
        format!("{}[{}]", self.element.name(), Vec::from_iter(self.shape.iter().map(u64::to_string)).join("x"))
    }

    /// Such as `out[3, 17]`. An index past the end goes on along the first side.
    pub fn element_name(&self, index: u64) -> String {
        let (mut rest, mut coordinates) = (index, Vec::new());
        for &side in self.shape.iter().skip(1).rev() {
            coordinates.push((rest % side.max(1)).to_string());
            rest /= side.max(1);
        }
        coordinates.push(rest.to_string());
        coordinates.reverse();
        format!("{}[{}]", self.name, coordinates.join(", "))
    }

    /// Raw bytes are shown in hexadecimal.
    pub fn text(&self, bits: u64) -> String {
        let width = 2 + self.element.bits() as usize / 4;
        if self.is_raw { format!("{bits:#0width$x}") } else { self.element.text(bits) }
    }

    /// The bytes that hold these elements.
    pub(crate) fn bytes_of(&self, elements: &Range<u64>) -> Range<u64> {
        let width = u64::from(self.element.bits());
        elements.start * width / 8..(elements.end * width).div_ceil(8)
    }

    /// The elements that have a bit in these bytes.
    pub(crate) fn elements_in(&self, bytes: &Range<u64>) -> Range<u64> {
        let width = u64::from(self.element.bits());
        bytes.start * 8 / width..(bytes.end * 8).div_ceil(width).min(self.count())
    }

    /// The bits of each of these elements. `read` fills a slice with the bytes at an offset.
    pub(crate) fn read(&self, elements: Range<u64>, read: impl Fn(u64, &mut [u8])) -> Vec<u64> {
        let (range, width) = (self.bytes_of(&elements), self.element.bits());
        let mut bytes = vec![0; (range.end - range.start) as usize];
        read(range.start, &mut bytes);
        elements.map(|index| bits_at(&bytes, index * u64::from(width) - 8 * range.start, width)).collect()
    }

    pub(crate) fn write_raw(&self, read: impl Fn(u64, &mut [u8]), out: &mut dyn Write) -> io::Result<()> {
        for elements in chunks(0..self.count()) {
            let range = self.bytes_of(&elements);
            let mut bytes = vec![0; (range.end - range.start) as usize];
            read(range.start, &mut bytes);
            out.write_all(&bytes)?;
        }
        Ok(())
    }
}
