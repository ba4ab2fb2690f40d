//! Finds the code objects in a file: itself, a bundle's entries, or those in a host's object, program or library.

use std::borrow::Cow;

use object::archive::MAGIC as ARCHIVE_MAGIC;
use object::elf::{ELFMAG, EM_AMDGPU, FileHeader64};
use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, SectionHeader};
use object::{Endianness, elf::EM_NONE};

use crate::bundle::{self, Unpacker};
use crate::error::{Error, Result, Room};
use crate::{Source, TargetId, elf, writer};

/// [`is_binary`] reads no further.
pub const MAGIC_BYTES: usize = bundle::MAGIC.len();

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// Whether a file that starts so is of a kind that [`code_objects`] reads.
pub fn is_binary(start: &[u8]) -> bool {
    start.starts_with(&ELFMAG) || start.starts_with(&ARCHIVE_MAGIC) || bundle::is_bundle(start)
}

/// One ELF file for one processor.
#[derive(Debug)]
pub struct CodeObject<'a> {
    bytes: Cow<'a, [u8]>,
    pub target: TargetId,
    /// The kernels' symbols, without `.kd`.
    pub kernels: Vec<String>,
}

impl CodeObject<'_> {
    /// With `kernel`, only that one and the functions and data that it refers to.
    pub fn disassemble(&self, kernel: Option<&str>) -> Result<Source> {
        writer::write(&elf::read(&self.bytes)?, &self.target, kernel)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// In the order of the file. There is at least one.
pub fn code_objects(file: &[u8]) -> Result<Vec<CodeObject<'_>>> {
    let mut search = Search::default();
    if file.starts_with(&ARCHIVE_MAGIC) {
        for member in ArchiveFile::parse(file)?.members() {
            search.file(member?.data(file)?)?;
        }
    } else if is_binary(file) {
        search.file(file)?;
    } else {
        return Err(Error::new("it is not an ELF file, an offload bundle or an archive"));
    }
    match (search.found.is_empty(), search.has_bitcode) {
        (false, _) => Ok(search.found),
        (true, true) => Err(Error::new("its GPU code is still LLVM bitcode, as `-fgpu-rdc` leaves it; link it first")),
        (true, false) => Err(Error::new("it holds no AMD GPU code object")),
    }
}

#[derive(Default)]
struct Search<'a> {
    found: Vec<CodeObject<'a>>,
    unpacker: Unpacker,
    has_bitcode: bool,
}

impl<'a> Search<'a> {
    fn file(&mut self, file: &'a [u8]) -> Result<()> {
        if bundle::is_bundle(file) {
            self.bundles(file)
        } else if file.starts_with(&ELFMAG) && machine(file)? != EM_AMDGPU {
            self.host(file)
        } else {
            self.entry(Cow::Borrowed(file))
        }
    }

    fn host(&mut self, file: &'a [u8]) -> Result<()> {
        let header = FileHeader64::<Endianness>::parse(file)?;
        let endian = header.endian()?;
        let sections = header.sections(endian, file)?;
        let mut room = Room(file.len());
        for section in sections.iter() {
            let name = sections.section_name(endian, section)?;
            if name == b".hip_fatbin" {
                self.bundles(room.take(section.data(endian, file)?, "sections")?)?;
            } else if name.starts_with(bundle::MAGIC) {
                self.entry(Cow::Borrowed(room.take(section.data(endian, file)?, "sections")?))?;
            }
        }
        Ok(())
    }

    fn bundles(&mut self, bytes: &'a [u8]) -> Result<()> {
        self.unpacker.entries(bytes)?.into_iter().try_for_each(|entry| self.entry(entry))
    }

    /// Passes over what is for the host or for another maker's GPU.
    fn entry(&mut self, bytes: Cow<'a, [u8]>) -> Result<()> {
        self.has_bitcode |= bytes.starts_with(BITCODE_MAGIC);
        if bytes.starts_with(&ELFMAG) && machine(&bytes)? == EM_AMDGPU {
            let image = elf::read(&bytes)?;
            let target = TargetId::of(&image)?;
            let name = |symbol: usize| String::from_utf8_lossy(image.symbols[symbol].name).into_owned();
            let kernels = image.kernels.iter().map(|kernel| name(kernel.entry)).collect();
            self.found.push(CodeObject { bytes, target, kernels });
        }
        Ok(())
    }
}

fn machine(file: &[u8]) -> Result<object::elf::Machine> {
    if file.len() < size_of::<FileHeader64<Endianness>>() {
        return Err(Error::malformed("it ends inside an ELF header"));
    }
    let header = FileHeader64::<Endianness>::parse(file).map_err(|_| Error::new("it is not a 64-bit ELF file"))?;
    Ok(header.endian().map_or(EM_NONE, |endian| header.e_machine(endian)))
}
