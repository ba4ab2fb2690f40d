//! The bytes of sections and items, put together only when they are asked for.

use crate::output::{Patch, Piece};
use crate::{BlockKind, Item, Place, Program, SectionId, kernel};

impl Patch {
    /// `bytes` start at the offset `start` of the patch's section.
    fn apply(self, bytes: &mut [u8], start: u32) {
        write(bytes, self.place.offset - start, &self.value.to_le_bytes()[..self.size.into()]);
    }
}

fn write(bytes: &mut [u8], offset: u32, source: &[u8]) {
    bytes.iter_mut().skip(offset as usize).zip(source).for_each(|(byte, new)| *byte = *new);
}

impl Program {
    /// The encoding of an instruction with its label filled in; empty for other items.
    pub fn item_bytes(&self, item: &Item) -> Vec<u8> {
        let mut bytes = item.instruction().map_or(Vec::new(), |id| self.instruction(id).bytes().to_vec());
        let patches = &self.output.contents.patches;
        let end = Place { offset: item.place.offset + bytes.len() as u32, ..item.place };
        let first = patches.partition_point(|patch| patch.place < item.place);
        for patch in patches[first..].iter().take_while(|patch| patch.place < end) {
            patch.apply(&mut bytes, item.place.offset);
        }
        bytes
    }

    /// The section that a subsection is a part of. Any other section is its own.
    pub fn whole_section(&self, section: SectionId) -> SectionId {
        self.output.symbols.parents[section as usize]
    }

    /// Whether all but the instructions is put together from the same pieces as in another program. It takes no time
    /// or memory for the bytes of a `.fill`.
    pub fn has_same_data(&self, other: &Program) -> bool {
        let blocks = |program: &Program| {
            let blocks = program.blocks().iter();
            let emitted = blocks.filter(|block| matches!(block.kind, BlockKind::Descriptor | BlockKind::KernelCode));
            Vec::from_iter(emitted.map(|block| (block.place, kernel::block_bytes(program, block))))
        };
        self.sections() == other.sections()
            && self.output.contents == other.output.contents
            && blocks(self) == blocks(other)
    }

    /// With zeros where a relocation would go. They equal llvm-mc's if the file has no error and no gap.
    pub fn section_bytes(&self, section: SectionId) -> Vec<u8> {
        let contents = &self.output.contents;
        let is_inside = |place: Place| self.whole_section(place.section) == section;
        let mut bytes = vec![0; self.sections().get(section as usize).map_or(0, |section| section.size as usize)];
        for item in self.items().iter().filter(|item| is_inside(item.place)) {
            if let crate::ItemKind::Instruction(id) = item.kind {
                write(&mut bytes, item.place.offset, self.instruction(id).bytes());
            }
        }
        for (place, piece) in contents.pieces.iter().filter(|(place, _)| is_inside(*place)) {
            match *piece {
                Piece::Data(ref range) => write(&mut bytes, place.offset, &contents.data[range.clone()]),
                Piece::Fill { count, size, value } => {
                    let pattern = &value.to_le_bytes()[..size.into()];
                    (0..count).for_each(|index| write(&mut bytes, place.offset + index * u32::from(size), pattern));
                }
            }
        }
        for block in self.blocks().iter().filter(|block| is_inside(block.place)) {
            if matches!(block.kind, BlockKind::Descriptor | BlockKind::KernelCode) {
                write(&mut bytes, block.place.offset, &kernel::block_bytes(self, block));
            }
        }
        contents.patches.iter().filter(|patch| is_inside(patch.place)).for_each(|patch| patch.apply(&mut bytes, 0));
        bytes
    }
}
