//! NumPy's `.npy` files: their types and their order of elements.

use std::io::{self, Read, Write};
use std::path::Path;

use amdgcn_assembler::launch_setting::ElementType;
use amdgcn_semantics::{Element, Format};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::{NamedBuffer, chunks};
use crate::numbers::{Numbers, bits_at, element_type};

/// NumPy itself refuses a longer header, which could be slow to parse.
const HEADER_BYTES: u64 = 10_000;

pub(super) fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

pub(super) struct Header {
    /// `None` for a type that is only bytes to NumPy, as are those of `ml_dtypes`.
    pub(super) element: Option<ElementType>,
    pub(super) item_bytes: u64,
    pub(super) shape: Vec<u64>,
    is_big_endian: bool,
    is_column_major: bool,
}

impl Header {
    /// Leaves the reader at the first element.
    pub(super) fn read(reader: &mut impl Read) -> Result<Header, String> {
        let header = NpyHeader::from_reader(reader.take(HEADER_BYTES));
        let header = header.map_err(|cause| format!("it is not a `.npy` file: {cause}"))?;
        let unsupported = || format!("NumPy's type {} is not an integer or a float", header.dtype().descr());
        let DType::Plain(stored) = header.dtype() else { return Err(unsupported()) };
        let item_bytes @ (1 | 2 | 4 | 8) = stored.size_field() else { return Err(unsupported()) };
        let element = match (stored.type_char(), item_bytes) {
            (TypeChar::Uint | TypeChar::Bool, _) => Some(Element::Unsigned(8 * item_bytes as u8)),
            (TypeChar::Int, _) => Some(Element::Signed(8 * item_bytes as u8)),
            (TypeChar::Float, 2) => Some(Element::Float(Format::F16)),
            (TypeChar::Float, 4) => Some(Element::Float(Format::F32)),
            (TypeChar::Float, 8) => Some(Element::Float(Format::F64)),
            (TypeChar::RawData, _) => None,
            _ => return Err(unsupported()),
        };
        Ok(Header {
            element: element.and_then(element_type),
            item_bytes,
            shape: if header.shape().is_empty() { vec![1] } else { header.shape().to_vec() },
            is_big_endian: stored.endianness() == Endianness::Big,
            is_column_major: header.order() == Order::Fortran,
        })
    }

    pub(super) fn count(&self) -> u64 {
        self.shape.iter().fold(1, |count: u64, &side| count.saturating_mul(side))
    }

    /// Whether the file's bytes are those that a GPU would be given.
    pub(super) fn is_plain(&self) -> bool {
        !self.is_big_endian && !self.is_column_major || self.count() == 0
    }

    /// The bits of the element at `index`, counted with the last side fastest.
    pub(super) fn item(&self, stored: &[u8], index: u64) -> u64 {
        let (mut position, width) = (index, 8 * self.item_bytes as u32);
        if self.is_column_major && index < self.count() {
            let mut rest = index;
            position = 0;
            for &side in self.shape.iter().rev() {
                (position, rest) = (position * side + rest % side, rest / side);
            }
        }
        let bits = bits_at(stored, position * u64::from(width), width);
        if self.is_big_endian { bits.swap_bytes() >> (64 - width) } else { bits }
    }
}

impl NamedBuffer {
    /// Writes the buffer in the format that the file's name stands for. `read` fills a slice with the bytes at an offset.
    pub(crate) fn write_as(&self, path: &Path, read: impl Fn(u64, &mut [u8]), out: &mut dyn Write) -> io::Result<()> {
        if !is_npy(path) {
            return self.write_raw(read, out);
        }
        // NumPy lacks bf16 and the smaller floats, and f32 holds all their values.
        let (letter, stored) = match self.element.element() {
            Element::Unsigned(_) => ('u', self.element),
            Element::Signed(_) => ('i', self.element),
            Element::Float(Format::F16 | Format::F64) => ('f', self.element),
            Element::Float(_) => ('f', ElementType::F32),
        };
        let dtype = DType::new_scalar(format!("<{letter}{}", stored.bits() / 8).parse().map_err(io::Error::other)?);
        WriteOptions::new_header_only().dtype(dtype).shape(&self.shape).writer(&mut *out).write_header_only()?;
        if stored == self.element {
            return self.write_raw(read, out);
        }
        for elements in chunks(0..self.count()) {
            let widened = self.read(elements, &read).into_iter().map(|bits| self.element.decode(bits) as f32);
            out.write_all(&Vec::from_iter(widened.flat_map(f32::to_le_bytes)))?;
        }
        Ok(())
    }
}
