//! Where a file's sections and instructions lie in the loaded image.

use amdgcn_assembler::{FileId, Origin, Place, Program};

#[derive(Clone, Debug)]
pub struct Layout {
    /// By section. A subsection has the start of its section, from which its offsets count.
    starts: Vec<Option<u32>>,
    /// Each item's offset and its index in the program, sorted by offset.
    items: Vec<(u32, u32)>,
}

impl Layout {
    pub(crate) fn new(program: &Program, starts: Vec<Option<u32>>) -> Layout {
        let mut layout = Layout { starts, items: Vec::new() };
        let placed =
            (0..).zip(program.items()).filter_map(|(index, item)| Some((layout.offset_of(item.place)?, index)));
        layout.items = placed.collect();
        layout.items.sort_unstable();
        layout
    }

    /// `None` if the kernel does not refer to the place's section, which is then not loaded.
    pub fn offset_of(&self, place: Place) -> Option<u32> {
        self.starts[place.section as usize]?.checked_add(place.offset)
    }

    /// The index in [`Program::items`] of the last item that starts at or before this offset of the image.
    pub fn item_at(&self, offset: u32) -> Option<u32> {
        self.items[..self.items.partition_point(|&(start, _)| start <= offset)].last().map(|&(_, item)| item)
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = u32> {
        self.items.iter().map(|&(_, item)| item)
    }

    /// The offsets of the instructions that a line holds, or that a macro call or an include on it expands to.
    pub fn instructions_on(&self, program: &Program, file: FileId, line: u32) -> Vec<u32> {
        let is_here = |link: Origin| link.line == line && program.frame(link.frame).file == file;
        let on_line = self.items.iter().filter(|&&(_, index)| {
            let item = &program.items()[index as usize];
            item.instruction().is_some() && program.chain(item.origin).any(is_here)
        });
        on_line.map(|&(offset, _)| offset).collect()
    }
}
