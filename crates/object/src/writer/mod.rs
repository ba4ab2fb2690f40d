//! Writes the source: the target, the code, the data with the descriptors, and the metadata.

mod piece;

use std::collections::BTreeMap;

use amdgcn_isa::{Target, descriptor as layout};
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::descriptor::{self, Fields, Sgprs};
use crate::error::{Error, Result};
use crate::image::{Base, Home, Image, Kernel, Place};
use crate::labels::Labels;
use crate::metadata::Metadata;
use crate::names::{printable, spelt};
use crate::pieces::Contents;
use crate::reference::Reference;
use crate::{Source, TargetId};

/// As powers of two.
const KERNEL_ALIGNMENT: u32 = 8;
const DESCRIPTOR_ALIGNMENT: u32 = 6;
/// llvm-mc 22 writes no older code object.
const OLDEST_VERSION: u8 = 4;

pub(crate) fn write(image: &Image, id: &TargetId, kernel: Option<&str>) -> Result<Source> {
    let named = |name: &str| {
        let is_named = |kernel: &&Kernel| String::from_utf8_lossy(image.symbols[kernel.entry].name) == name;
        image.kernels.iter().find(is_named).copied().ok_or_else(|| Error::new(format!("it has no kernel `{name}`")))
    };
    let only = kernel.map(named).transpose()?;
    let contents = Contents::read(image, id, only);
    let labels = Labels::new(image, &contents);
    let notes = image.metadata.iter().map(|note| Metadata::read(note)).collect::<Result<Vec<_>>>()?;
    let blocks = descriptor_blocks(image, id, &contents, &labels, &notes);
    let implied = blocks.values().map(|(kernel, _)| kernel.descriptor).collect();
    let entries =
        image.kernels.iter().filter_map(|kernel| Some((image.symbols[kernel.entry].place()?, *kernel))).collect();
    let mut writer = Writer { image, contents: &contents, labels, blocks, implied, entries, source: Source::default() };
    writer.heading(id)?;
    writer.placeless_symbols(only.is_some())?;
    writer.sections()?;
    let directive = if id.version.is_some() { "amdgpu_metadata" } else { "amdgpu_pal_metadata" };
    let narrowed = |note: Metadata| match only {
        Some(kernel) => note.only(image.symbols[kernel.entry].name),
        None => Some(note),
    };
    notes.into_iter().filter_map(narrowed).try_for_each(|note| note.write(directive, &mut writer.source))?;
    Ok(writer.source)
}

/// The descriptors that `.amdhsa_kernel` gives back. The others are written as data.
fn descriptor_blocks(
    image: &Image,
    id: &TargetId,
    contents: &Contents,
    labels: &Labels,
    notes: &[Metadata],
) -> BTreeMap<Place, (Kernel, Fields)> {
    let stated = FxHashMap::from_iter(notes.iter().flat_map(Metadata::sgpr_counts));
    let block = |&kernel: &Kernel| {
        let (entry, place) = (&image.symbols[kernel.entry], image.symbols[kernel.descriptor].place()?);
        let end = place.at(place.offset + layout::BYTES as u64);
        let is_whole = contents.pieces.get(&place)?.end == end.offset
            && contents.symbols_at.range(place..end).count() == 1
            && image.relocations.range(place..end).count() == 1
            && labels.names.plain(kernel.descriptor).strip_suffix(".kd") == Some(labels.names.plain(kernel.entry));
        let used = contents.pieces.get(&entry.place()?)?.code.as_ref()?.sgprs;
        let sgprs = Sgprs { used, stated: stated.get(entry.name).copied(), xnack: id.xnack };
        let fields = descriptor::fields(image.bytes_from(place).first_chunk()?, &contents.target, sgprs)?;
        (is_whole && id.is_known && id.version.is_some()).then_some((place, (kernel, fields)))
    };
    image.kernels.iter().filter_map(block).collect()
}

struct Writer<'a> {
    image: &'a Image<'a>,
    contents: &'a Contents,
    labels: Labels<'a>,
    blocks: BTreeMap<Place, (Kernel, Fields)>,
    /// The symbols that those blocks define.
    implied: FxHashSet<usize>,
    /// The kernels, by where their code starts.
    entries: BTreeMap<Place, Kernel>,
    source: Source,
}

impl Writer<'_> {
    fn heading(&mut self, id: &TargetId) -> Result<()> {
        let (target, default) = (self.contents.target, Target::new(id.processor));
        let source = &mut self.source;
        let changes = [
            ("+wavefrontsize64", target.wave_size() != default.wave_size()),
            ("+real-true16", target.uses_true16() != default.uses_true16()),
        ];
        let modes = Vec::from_iter(changes.into_iter().filter(|mode| mode.1).map(|mode| mode.0.to_owned()));
        let all = Vec::from_iter(id.features().map(|(name, sign)| format!("{sign}{name}")).chain(modes.clone()));
        let attributes = if all.is_empty() { String::new() } else { format!(" -mattr={}", all.join(",")) };
        let triple = format!("amdgcn-amd-{}", id.os);
        source.line(format_args!(
            "; To assemble: llvm-mc -triple={triple} -mcpu={}{attributes} -filetype=obj",
            id.name
        ))?;
        if !modes.is_empty() {
            source.line(format_args!("; amdgcn-ls: features={}", modes.join(",")))?;
        }
        if !id.is_known {
            source
                .line(format_args!("; The instructions of {} are not known, so its code stands as words.", id.name))?;
        }
        if self.image.has_debug_information {
            source.line("; The debug information is left out.")?;
        }
        if let Some(version) = id.version.filter(|&version| version < OLDEST_VERSION) {
            source.line(format_args!(
                "; The original is a code object of version {version}, which LLVM no longer writes."
            ))?;
        }
        source.line(format_args!("\t.amdgcn_target \"{triple}--{id}\""))?;
        if let Some(version) = id.version {
            source.line(format_args!("\t.amdhsa_code_object_version {}", version.max(OLDEST_VERSION)))?;
        }
        Ok(())
    }

    /// Local constants, of which compilers leave dozens, are written only where a relocation needs them.
    fn placeless_symbols(&mut self, only_used: bool) -> Result<()> {
        let symbol_of =
            |reference: &Reference| if let Base::Symbol(symbol) = reference.base { Some(symbol) } else { None };
        let used = FxHashSet::from_iter(self.contents.references.iter().filter_map(symbol_of));
        for (index, symbol) in self.image.symbols.iter().enumerate() {
            if !used.contains(&index) && (only_used || symbol.is_local()) {
                continue;
            }
            let (name, size) = (self.labels.names.spelt(index), symbol.size);
            let definition = match symbol.home {
                Home::At(_) | Home::None => continue,
                Home::Undefined => None,
                Home::Absolute(value) => Some(format!("\t.set {name}, {value:#x}")),
                Home::Lds(alignment) => Some(format!("\t.amdgpu_lds {name}, {size}, {alignment}")),
                Home::Common(alignment) => Some(format!("\t.comm {name}, {size}, {alignment}")),
            };
            self.attributes(index, true)?;
            definition.map_or(Ok(()), |definition| self.source.line(definition))?;
        }
        Ok(())
    }

    fn sections(&mut self) -> Result<()> {
        let image = self.image;
        let mut pieces = Vec::from_iter(&self.contents.pieces);
        pieces.sort_by_key(|(start, _)| !image.sections[start.section].is_code);
        let (mut headings, mut written) = (FxHashSet::default(), None::<Place>);
        for (&start, piece) in pieces {
            let section = &image.sections[start.section];
            self.source.enter(None);
            if written.is_none_or(|end| end.section != start.section) {
                let heading = self.section_heading(start.section);
                let is_new = headings.insert((printable(section.name), section.group));
                let unique = if is_new { String::new() } else { format!(",unique,{}", start.section) };
                self.source.line("")?;
                self.source.line(format_args!("\t{heading}{unique}"))?;
            } else if self.contents.symbols_at.contains_key(&start) {
                self.source.line("")?;
            }
            let alignment = match written == Some(start) {
                true => self.needed_alignment(start),
                false => section.alignment.min(start.offset.trailing_zeros()),
            };
            if alignment > 0 {
                self.source.line(format_args!("\t.p2align {alignment}"))?;
            }
            self.piece(start, piece)?;
            written = Some(start.at(piece.end));
        }
        Ok(())
    }

    fn section_heading(&self, index: usize) -> String {
        let section = &self.image.sections[index];
        let (entry_size, has_strings) = section.merging.unzip();
        let group = section.group.filter(|&symbol| self.image.symbols[symbol].home != Home::None);
        let letters = [
            ('a', true),
            ('w', section.is_writable),
            ('x', section.is_code),
            ('M', entry_size.is_some()),
            ('S', has_strings == Some(true)),
            ('G', group.is_some()),
        ];
        let flags = String::from_iter(letters.into_iter().filter(|letter| letter.1).map(|letter| letter.0));
        let kind = match section.name {
            _ if section.bytes.is_none() => "nobits",
            name if name.starts_with(b".init_array") => "init_array",
            name if name.starts_with(b".fini_array") => "fini_array",
            _ => "progbits",
        };
        let mut heading = format!(".section {},\"{flags}\",@{kind}", spelt(&printable(section.name)));
        heading.extend(entry_size.map(|size| format!(",{size}")));
        heading.extend(group.map(|symbol| format!(",{},comdat", self.labels.names.spelt(symbol))));
        heading
    }

    /// What keeps a kernel or a descriptor aligned when the code above it is edited, and moves nothing until then.
    fn needed_alignment(&self, start: Place) -> u32 {
        let needed = match () {
            _ if self.entries.contains_key(&start) => KERNEL_ALIGNMENT,
            _ if self.blocks.contains_key(&start) => DESCRIPTOR_ALIGNMENT,
            _ => return 0,
        };
        if needed <= start.offset.trailing_zeros().min(self.image.sections[start.section].alignment) {
            needed
        } else {
            0
        }
    }

    fn attributes(&mut self, index: usize, with_visibility: bool) -> Result<()> {
        let (symbol, name) = (&self.image.symbols[index], self.labels.names.spelt(index));
        let binding = match symbol.binding {
            elf::STB_LOCAL => None,
            elf::STB_WEAK => Some(".weak"),
            _ => Some(".globl"),
        };
        let visibility = match symbol.visibility {
            elf::STV_PROTECTED => Some(".protected"),
            elf::STV_HIDDEN => Some(".hidden"),
            elf::STV_INTERNAL => Some(".internal"),
            _ => None,
        };
        for directive in binding.into_iter().chain(visibility.filter(|_| with_visibility)) {
            self.source.line(format_args!("\t{directive} {name}"))?;
        }
        match symbol.kind {
            elf::STT_FUNC => self.source.line(format_args!("\t.type {name},@function")),
            elf::STT_OBJECT => self.source.line(format_args!("\t.type {name},@object")),
            _ => Ok(()),
        }
    }

    fn labels_at(&mut self, place: Place) -> Result<()> {
        for &index in self.contents.symbols_at.get(&place).into_iter().flatten() {
            if self.implied.contains(&index) {
                continue;
            }
            // `.amdhsa_kernel` gives the descriptor the kernel's visibility, and only then makes the kernel protected.
            let kernel = self.entries.get(&place).filter(|kernel| kernel.entry == index);
            let descriptor = kernel.map(|kernel| kernel.descriptor).filter(|symbol| self.implied.contains(symbol));
            self.attributes(
                index,
                descriptor.is_none_or(|symbol| self.image.symbols[symbol].visibility != elf::STV_DEFAULT),
            )?;
            let (symbol, name) = (&self.image.symbols[index], self.labels.names.spelt(index));
            if symbol.size > 0 && self.measured_function(place).is_none_or(|(function, _)| function != index) {
                self.source.line(format_args!("\t.size {name}, {}", symbol.size))?;
            }
            self.source.line(format_args!("{name}:"))?;
        }
        self.labels.added.get(&place).map_or(Ok(()), |label| self.source.line(format_args!("{label}:")))
    }
}
