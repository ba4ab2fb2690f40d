//! Contents that come from a file: NumPy's `.npy`, or raw bytes.

use std::error::Error;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use amdgcn_assembler::launch_setting::{BufferSpec, ElementType};
use amdgcn_assembler::wording::count;
use amdgcn_emulator::{Buffer, Contents};

use super::npy::{self, Header};
use super::{Array, NamedBuffer, Sources, checked_bits, generated};
use crate::numbers::Numbers;

/// An array that must be converted is held in memory twice.
const CONVERTED_BYTES: u64 = 2 << 30;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub(super) fn read(path: &Path, spec: &BufferSpec, sources: &Sources) -> Result<Array> {
    // This is asked first, because opening a pipe waits for a writer.
    if !path.metadata()?.is_file() {
        return Err("it is not a regular file".into());
    }
    let mut file = File::open(path)?;
    let header = npy::is_npy(path).then(|| Header::read(&mut file)).transpose()?;
    let size = file.metadata()?.len().saturating_sub(file.stream_position()?);
    let description = match &header {
        Some(header) => describe_array(header, size, spec)?,
        None => describe_bytes(size, spec)?,
    };
    let buffer_size = description.checked_size()?;
    let contents = match header {
        Some(header) if !header.is_plain() || converts(&header, description.element) => {
            convert(file, size, header, &description, sources)?
        }
        _ => as_it_is(file, size, path, sources)?,
    };
    Ok(Array { description, buffer: Buffer { size: buffer_size, contents } })
}

fn describe_bytes(size: u64, spec: &BufferSpec) -> Result<NamedBuffer> {
    let Some(element) = spec.element else { return Ok(NamedBuffer::raw(size)) };
    let shape = spec.shape.clone().unwrap_or(vec![size.saturating_mul(8) / u64::from(element.bits())]);
    let description = NamedBuffer::typed(element, shape);
    match description.checked_size()? {
        needed if needed == size => Ok(description),
        needed => Err(format!("it has {}, and {} takes {needed}", count(size, "byte"), description.type_text()).into()),
    }
}

fn describe_array(header: &Header, size: u64, spec: &BufferSpec) -> Result<NamedBuffer> {
    let needed = header.count().saturating_mul(header.item_bytes);
    if needed != size {
        return Err(format!("its header promises {}, and it has {size}", count(needed, "byte")).into());
    }
    match spec.element.or(header.element) {
        Some(element) if converts(header, element) || u64::from(element.bits()) == 8 * header.item_bytes => {
            let description = NamedBuffer::typed(element, spec.shape.as_ref().unwrap_or(&header.shape).clone());
            match description.count() == header.count() {
                true => Ok(description),
                false => {
                    let (has, stated) = (count(header.count(), "element"), description.type_text());
                    Err(format!("it has {has}, and {stated} has {}", description.count()).into())
                }
            }
        }
        _ => describe_bytes(size, spec),
    }
}

/// Whether the file's values must be rounded to another type. NumPy lacks the small floats, so people keep their bits
/// in unsigned integers, and those are taken as they are.
fn converts(header: &Header, wanted: ElementType) -> bool {
    let holds_bits = |stored: ElementType| match stored {
        ElementType::U8 => wanted.bits() <= 8 && wanted.element().format().is_some(),
        ElementType::U16 => wanted == ElementType::Bf16,
        _ => false,
    };
    header.element.is_some_and(|stored| stored != wanted && !holds_bits(stored))
}

/// The buffer gets the array's elements with the last side fastest, however the file stores them.
fn convert(mut file: File, size: u64, header: Header, wanted: &NamedBuffer, sources: &Sources) -> Result<Contents> {
    if size > CONVERTED_BYTES {
        return Err(format!("an array of more than {} GiB is not converted", CONVERTED_BYTES >> 30).into());
    }
    let mut stored = vec![0; size as usize];
    file.read_exact(&mut stored)?;
    let Some(from) = header.element.filter(|_| converts(&header, wanted.element)) else {
        let width = 8 * header.item_bytes as u32;
        return Ok(generated::of_elements(width, size, sources, move |index| header.item(&stored, index)));
    };
    let to = wanted.element;
    (0..header.count()).try_for_each(|index| checked_bits(to, from.number(header.item(&stored, index))).map(drop))?;
    let element = move |index: u64| to.bits_of(from.number(header.item(&stored, index))).unwrap_or(0);
    Ok(generated::of_elements(to.bits(), wanted.checked_size()?, sources, element))
}

/// Takes the rest of the file.
fn as_it_is(mut file: File, size: u64, path: &Path, sources: &Sources) -> Result<Contents> {
    if let Some(mut bytes) = sources.room_for(size) {
        file.read_exact(Arc::make_mut(&mut bytes))?;
        return Ok(Contents::Bytes(bytes));
    }
    let (start, path, failure) = (file.stream_position()?, path.to_owned(), sources.read_failure.clone());
    let file = Mutex::new(file);
    Ok(Contents::Generated(Arc::new(move |offset: u64, bytes: &mut [u8]| {
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        let present = size.saturating_sub(offset).min(bytes.len() as u64) as usize;
        if let Err(cause) =
            file.seek(SeekFrom::Start(start + offset)).and_then(|_| file.read_exact(&mut bytes[..present]))
        {
            failure.get_or_init(|| format!("cannot read `{}`: {cause}", path.display()));
        }
    })))
}
