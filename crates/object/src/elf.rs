//! Reads an ELF code object into an [`Image`].

use amdgcn_isa::descriptor;
use object::elf::{self, FileHeader64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result, Room};
use crate::image::{Base, Home, Image, Kernel, Place, Relocation, RelocationKind, Section, Symbol};
use crate::limits::{NAME_BYTES, SOURCE_BYTES};

type Header = FileHeader64<LE>;

const NT_AMDGPU_METADATA: u32 = 32;
const SHN_AMDGPU_LDS: u16 = 0xff00;
const R_AMDGPU_RELATIVE64: u32 = 13;
/// No code object aligns a section further, and the assembler would pad a file by as much.
const LARGEST_ALIGNMENT: u32 = 16;

pub(crate) fn read(file: &[u8]) -> Result<Image<'_>> {
    let header = Header::parse(file)?;
    header.endian()?;
    let image = Image {
        is_linked: header.e_type(LE) != elf::ET_REL,
        os_abi: header.e_ident.os_abi.0,
        abi_version: header.e_ident.abi_version,
        flags: header.e_flags(LE).0,
        ..Image::default()
    };
    let table = header.sections(LE, file)?;
    if table.is_empty() {
        return Err(Error::new("it has no section headers"));
    }
    let mut reader = Reader { file, table, image, kept: Vec::new(), room: Room(file.len()), name_bytes: 0 };
    reader.sections()?;
    let symbols = reader.symbols()?;
    for section in table.iter() {
        reader.relocations(section, &symbols)?;
        reader.group(section)?;
    }
    find_kernels(&mut reader.image);
    Ok(reader.image)
}

struct Reader<'a> {
    file: &'a [u8],
    table: SectionTable<'a, Header>,
    image: Image<'a>,
    /// For each section of the file, its index in the image.
    kept: Vec<Option<usize>>,
    room: Room,
    name_bytes: usize,
}

/// The table that the image's symbols come from, in its order, and the global ones by name.
struct Symbols<'a> {
    table: SectionIndex,
    global: FxHashMap<&'a [u8], usize>,
}

impl<'a> Reader<'a> {
    fn name(&mut self, name: &'a [u8]) -> Result<&'a [u8]> {
        self.name_bytes += name.len();
        if name.len() > NAME_BYTES {
            return Err(Error::new(format!("it has a name longer than the limit of {} KiB", NAME_BYTES >> 10)));
        }
        if self.name_bytes > SOURCE_BYTES {
            return Err(Error::new(format!("its names exceed the limit of {} MiB", SOURCE_BYTES >> 20)));
        }
        Ok(name)
    }

    fn kept(&self, index: SectionIndex) -> Option<usize> {
        *self.kept.get(index.0)?
    }

    fn sections(&mut self) -> Result<()> {
        for section in self.table.iter() {
            let name = self.name(self.table.section_name(LE, section)?)?;
            let (kind, flags) = (section.sh_type(LE), section.sh_flags(LE));
            let bytes = self.room.take(section.data(LE, self.file)?, "sections")?;
            if let Some(mut notes) = section.notes(LE, self.file)? {
                while let Some(note) = notes.next()? {
                    if note.name() == b"AMDGPU" && note.n_type(LE).0 == NT_AMDGPU_METADATA {
                        self.image.metadata.push(note.desc());
                    }
                }
            }
            self.image.has_debug_information |= name.starts_with(b".debug_") || name == b".eh_frame";
            let holds_contents = [elf::SHT_PROGBITS, elf::SHT_NOBITS, elf::SHT_INIT_ARRAY, elf::SHT_FINI_ARRAY];
            let is_kept = flags.contains(elf::SHF_ALLOC)
                && holds_contents.contains(&kind)
                && !matches!(name, b".got" | b".relro_padding" | b".eh_frame" | b".eh_frame_hdr");
            self.kept.push(is_kept.then_some(self.image.sections.len()));
            if is_kept {
                let entry_size = section.sh_entsize(LE);
                let merges = !self.image.is_linked && flags.contains(elf::SHF_MERGE) && entry_size > 0;
                self.image.sections.push(Section {
                    name,
                    address: section.sh_addr(LE),
                    file_offset: section.sh_offset(LE),
                    size: section.sh_size(LE),
                    alignment: section.sh_addralign(LE).max(1).ilog2().min(LARGEST_ALIGNMENT),
                    bytes: (kind != elf::SHT_NOBITS).then_some(bytes),
                    is_code: flags.contains(elf::SHF_EXECINSTR) && kind != elf::SHT_NOBITS,
                    is_writable: flags.contains(elf::SHF_WRITE),
                    merging: merges.then_some((entry_size, flags.contains(elf::SHF_STRINGS))),
                    group: None,
                });
            }
        }
        let sections = &self.image.sections;
        self.image.by_address = (0..sections.len()).collect();
        self.image.by_address.sort_by_key(|&index| (sections[index].address, sections[index].size));
        Ok(())
    }

    fn symbols(&mut self) -> Result<Symbols<'a>> {
        let mut table = self.table.symbols(LE, self.file, elf::SHT_SYMTAB)?;
        if table.is_empty() {
            table = self.table.symbols(LE, self.file, elf::SHT_DYNSYM)?;
        }
        let mut global = FxHashMap::default();
        for (index, symbol) in table.enumerate() {
            let name = self.name(table.symbol_name(LE, symbol)?)?;
            let is_real = !name.is_empty() && ![elf::STT_SECTION, elf::STT_FILE].contains(&symbol.st_type());
            let home = if is_real { self.home(&table, index, symbol)? } else { Home::None };
            if !symbol.is_local() {
                global.insert(name, index.0);
            }
            let (size, kind) = (symbol.st_size(LE), symbol.st_type());
            let (binding, visibility) = (symbol.st_bind(), symbol.st_visibility());
            self.image.symbols.push(Symbol { name, home, size, kind, binding, visibility });
        }
        Ok(Symbols { table: table.section(), global })
    }

    fn home(&self, table: &SymbolTable<'a, Header>, index: SymbolIndex, symbol: &Sym64<LE>) -> Result<Home> {
        let value = symbol.st_value(LE);
        Ok(match symbol.st_shndx(LE) {
            elf::SHN_UNDEF => Home::Undefined,
            elf::SHN_ABS => Home::Absolute(value),
            elf::SHN_COMMON => Home::Common(value),
            section if section.0 == SHN_AMDGPU_LDS => Home::Lds(value),
            _ => {
                let section = table.symbol_section(LE, symbol, index)?.and_then(|section| self.kept(section));
                let place = |section: usize| {
                    self.image.place_in(section, value.wrapping_sub(self.image.sections[section].address))
                };
                section.and_then(place).map_or(Home::None, Home::At)
            }
        })
    }

    fn relocations(&mut self, section: &SectionHeader64<LE>, symbols: &Symbols) -> Result<()> {
        let patched = self.kept(section.info_link(LE));
        // What `--emit-relocs` keeps in a linked file has already been applied.
        let applies =
            if self.image.is_linked { section.sh_flags(LE).contains(elf::SHF_ALLOC) } else { patched.is_some() };
        if applies && [elf::SHT_REL, elf::SHT_CREL, elf::SHT_RELR].contains(&section.sh_type(LE)) {
            return Err(Error::new("its relocations are in another form than RELA, the one that AMD's loaders read"));
        }
        let Some((entries, link)) = section.rela(LE, self.file)?.filter(|found| applies && !found.0.is_empty()) else {
            return Ok(());
        };
        let table = self.table.symbol_table_by_index(LE, self.file, link)?;
        for entry in entries {
            let (number, offset, mut addend) = (entry.r_type(LE, false).0, entry.r_offset(LE), entry.r_addend(LE));
            let index = SymbolIndex(entry.r_sym(LE, false) as usize);
            let base = match number {
                0 => continue,
                R_AMDGPU_RELATIVE64 => self.image.place_of(std::mem::take(&mut addend) as u64).map(Base::Place),
                _ => self.base(&table, index, symbols)?,
            };
            let base = base.ok_or_else(|| Error::malformed(format!("the relocation at {offset:#x} points nowhere")))?;
            let kind = relocation_kind(number)
                .ok_or_else(|| Error::new(format!("the relocation at {offset:#x} has the unknown type {number}")))?;
            let is_against_section = number != R_AMDGPU_RELATIVE64 && matches!(base, Base::Place(_));
            let place = match patched {
                Some(section) if !self.image.is_linked => self.image.place_in(section, offset),
                _ => self.image.place_of(offset),
            };
            match place.filter(|&place| self.image.bytes_from(place).len() as u64 >= kind.bytes()) {
                Some(place) => {
                    _ = self.image.relocations.insert(place, Relocation { kind, base, addend, is_against_section })
                }
                None if self.image.is_linked => _ = self.image.offset_table.insert(offset, base),
                None => return Err(Error::malformed(format!("the relocation at {offset:#x} is outside its section"))),
            }
        }
        Ok(())
    }

    fn base(&self, table: &SymbolTable<'a, Header>, index: SymbolIndex, symbols: &Symbols) -> Result<Option<Base>> {
        let symbol = table.symbol(index)?;
        if symbol.st_type() == elf::STT_SECTION {
            let section = table.symbol_section(LE, symbol, index)?.and_then(|section| self.kept(section));
            return Ok(section.map(|section| Base::Place(Place { section, offset: 0 })));
        }
        let index = match table.section() == symbols.table {
            true => Some(index.0),
            false => symbols.global.get(table.symbol_name(LE, symbol)?).copied(),
        };
        Ok(index.filter(|&index| self.image.symbols[index].home != Home::None).map(Base::Symbol))
    }

    fn group(&mut self, section: &SectionHeader64<LE>) -> Result<()> {
        let symbol = Some(section.sh_info(LE) as usize).filter(|&symbol| symbol < self.image.symbols.len());
        for member in section.group(LE, self.file)?.map_or(&[][..], |group| group.1) {
            if let Some(member) = self.kept(SectionIndex(member.get(LE) as usize)) {
                self.image.sections[member].group = symbol;
            }
        }
        Ok(())
    }
}

fn relocation_kind(number: u32) -> Option<RelocationKind> {
    Some(match number {
        1 => RelocationKind::Absolute32Low,
        2 => RelocationKind::Absolute32High,
        3 | R_AMDGPU_RELATIVE64 => RelocationKind::Absolute64,
        4 => RelocationKind::Relative32,
        5 => RelocationKind::Relative64,
        6 => RelocationKind::Absolute32,
        7 => RelocationKind::TableEntry32,
        8 => RelocationKind::TableEntry32Low,
        9 => RelocationKind::TableEntry32High,
        10 => RelocationKind::Relative32Low,
        11 => RelocationKind::Relative32High,
        14 => RelocationKind::Branch,
        _ => return None,
    })
}

/// A kernel is a symbol with a descriptor `NAME.kd` that points to it. In a linked image, each descriptor gets back
/// the relocation that it had, so that it can be moved.
fn find_kernels(image: &mut Image) {
    let mut at_place: FxHashMap<(&[u8], Place), usize> = FxHashMap::default();
    for (index, symbol) in image.symbols.iter().enumerate() {
        at_place.extend(symbol.place().map(|place| ((symbol.name, place), index)));
    }
    for (index, symbol) in image.symbols.iter().enumerate() {
        let Some((name, place)) = symbol.name.strip_suffix(b".kd").zip(symbol.place()) else { continue };
        let Some(bytes) = image.bytes_from(place).first_chunk::<{ descriptor::BYTES }>() else { continue };
        let field = descriptor::ENTRY_OFFSET;
        let pointer = place.at(place.offset + field as u64);
        let entry = if image.is_linked {
            let distance = u64::from_le_bytes(*bytes[field..].first_chunk().expect("the field lies inside"));
            image.place_of(image.address_of(place).wrapping_add(distance))
        } else {
            image.relocations.get(&pointer).and_then(|relocation| {
                let base = image.place_of_base(relocation.base)?;
                image.place_in(
                    base.section,
                    base.offset.wrapping_add_signed(relocation.addend).wrapping_sub(field as u64),
                )
            })
        };
        let Some(entry) = entry else { continue };
        let relocation = Relocation {
            kind: RelocationKind::Relative64,
            base: Base::Place(entry),
            addend: field as i64,
            is_against_section: false,
        };
        image.relocations.insert(pointer, relocation);
        image.kernels.extend(at_place.remove(&(name, entry)).map(|entry| Kernel { entry, descriptor: index }));
    }
    image.kernels.sort_by_key(|kernel| image.symbols[kernel.descriptor].place());
    let functions = image.symbols.iter().filter(|symbol| symbol.kind == elf::STT_FUNC);
    let entries = image.kernels.iter().map(|kernel| &image.symbols[kernel.entry]);
    image.function_starts = functions.chain(entries).filter_map(Symbol::place).collect();
}
