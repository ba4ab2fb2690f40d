//! Cuts the sections into functions and data objects, and reads those that are wanted.

use std::collections::{BTreeMap, BTreeSet};

use amdgcn_isa::{Feature, Target, descriptor};
use object::elf::{STT_OBJECT, SymbolType};

use crate::TargetId;
use crate::code::{DecodedCode, Statement, Sweeper};
use crate::descriptor::wave_size;
use crate::image::{Base, Home, Image, Kernel, Place};
use crate::reference::{Form, Reference};

/// Up to code object version 2, such a symbol stands at a header, and the kernel's code follows that.
const STT_AMDGPU_HSA_KERNEL: SymbolType = SymbolType(10);
const KERNEL_HEADER_BYTES: u64 = 256;

#[derive(Debug)]
pub(crate) struct Piece {
    pub(crate) end: u64,
    /// `None` for data.
    pub(crate) code: Option<DecodedCode>,
}

/// All that the source will hold.
pub(crate) struct Contents {
    pub(crate) target: Target,
    pub(crate) pieces: BTreeMap<Place, Piece>,
    pub(crate) symbols_at: BTreeMap<Place, Vec<usize>>,
    pub(crate) references: Vec<Reference>,
}

impl Contents {
    /// With `only`, what that kernel's descriptor leads to.
    pub(crate) fn read(image: &Image, id: &TargetId, only: Option<Kernel>) -> Contents {
        let kernels = only.as_ref().map_or(&image.kernels[..], std::slice::from_ref);
        let plain = Target::new(id.processor);
        let descriptors = kernels.iter().filter_map(|kernel| image.symbols[kernel.descriptor].place());
        let lanes =
            descriptors.filter_map(|place| Some(wave_size(image.bytes_from(place).first_chunk()?, &plain))).max();
        let target = lanes.map_or(plain, |lanes| plain.with_wave_size(lanes));
        let contents = Contents::read_for(image, id, target, only);
        // Nothing in the file says whether 16-bit halves were named, so the mode that leaves fewer raw words is taken.
        if contents.raw_lines() > 0 && target.has(Feature::True16) && !target.uses_true16() {
            let other = Contents::read_for(image, id, target.with(Feature::RealTrue16, true), only);
            if other.raw_lines() < contents.raw_lines() {
                return other;
            }
        }
        contents
    }

    fn read_for(image: &Image, id: &TargetId, target: Target, only: Option<Kernel>) -> Contents {
        let mut contents =
            Contents { target, pieces: BTreeMap::new(), symbols_at: BTreeMap::new(), references: Vec::new() };
        for (index, symbol) in image.symbols.iter().enumerate() {
            if let Home::At(place) = symbol.home {
                contents.symbols_at.entry(place).or_default().push(index);
            }
        }
        let (starts, data_starts) = cuts(image);
        let mut wanted = match only {
            Some(kernel) => Vec::from_iter(image.symbols[kernel.descriptor].place()),
            None => Vec::from_iter(starts.iter().copied()),
        };
        let mut sweeper = Sweeper::new(image, target, id.is_known);
        while let Some(place) = wanted.pop() {
            let start = *starts.range(..=place).next_back().expect("each section starts with a piece");
            if contents.pieces.contains_key(&start) {
                continue;
            }
            let section = &image.sections[start.section];
            let next = starts.range(start..).nth(1).filter(|next| next.section == start.section);
            let end = next.map_or(section.size, |next| next.offset);
            let code = (section.is_code && !data_starts.contains(&start)).then(|| {
                let symbols = contents.symbols_at.range(start..start.at(end)).map(|(place, _)| place.offset);
                sweeper.sweep(start, symbols.chain([end]))
            });
            let piece = Piece { end, code };
            for reference in references(image, start, &piece) {
                wanted.extend(image.place_of_base(reference.base));
                contents.references.push(reference);
            }
            contents.pieces.insert(start, piece);
        }
        contents
    }

    fn raw_lines(&self) -> usize {
        let lines = self.pieces.values().flat_map(|piece| &piece.code).flat_map(|code| &code.lines);
        lines.filter(|line| matches!(line.statement, Statement::Words(_))).count()
    }

    /// The piece that holds a place, and its start.
    pub(crate) fn piece_at(&self, place: Place) -> Option<(Place, &Piece)> {
        let (&start, piece) = self.pieces.range(..=place).next_back()?;
        (start.section == place.section && place.offset <= piece.end).then_some((start, piece))
    }
}

/// Where the pieces start, and those among them that are data even in a section of code.
fn cuts(image: &Image) -> (BTreeSet<Place>, BTreeSet<Place>) {
    let mut starts = BTreeSet::from_iter((0..image.sections.len()).map(|section| Place { section, offset: 0 }));
    let mut data_starts = BTreeSet::new();
    let descriptors = BTreeSet::from_iter(image.kernels.iter().map(|kernel| kernel.descriptor));
    for (index, symbol) in image.symbols.iter().enumerate() {
        let Some(place) = symbol.place() else { continue };
        let size = match symbol.kind {
            _ if descriptors.contains(&index) => descriptor::BYTES as u64,
            STT_OBJECT => symbol.size,
            STT_AMDGPU_HSA_KERNEL => KERNEL_HEADER_BYTES,
            _ => continue,
        };
        data_starts.insert(place);
        starts.extend([place, place.at(place.offset.saturating_add(size))]);
    }
    starts.extend(&image.function_starts);
    starts.retain(|start| start.offset == 0 || start.offset < image.sections[start.section].size);
    (starts, data_starts)
}

fn references(image: &Image, start: Place, piece: &Piece) -> Vec<Reference> {
    let in_data = |from: u64, to: u64| {
        image
            .relocations
            .range(start.at(from)..start.at(to))
            .map(|(_, &relocation)| Reference::of(relocation, 0, image))
    };
    let Some(code) = &piece.code else { return in_data(start.offset, piece.end).collect() };
    let mut found = Vec::new();
    for line in &code.lines {
        match &line.statement {
            Statement::Instruction(_) => {}
            Statement::Symbolic(symbolic) => {
                let reference = symbolic.1;
                found.push(reference);
                if let Form::Distance(from, _) = reference.form {
                    found.push(Reference { base: Base::Place(from), ..reference });
                }
            }
            Statement::Words(_) => found.extend(in_data(line.offset, line.offset + line.size)),
        }
    }
    found
}
