//! The instructions that a breakpoint on a line, a label or an address stands before.

use amdgcn_assembler::{FileId, FrameId, Item, Origin, Place};
use amdgcn_emulator::IMAGE_ADDRESS;
use amdgcn_syntax::LineTree;
use rustc_hash::FxHashMap;

use crate::code::Code;

/// An instruction before which a breakpoint applies.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) instruction: u32,
    pub(crate) statement: Origin,
    /// The levels of the instruction that lead to the statement.
    pub(crate) depth: usize,
    /// If the statement is a macro call or an include, this is what it opens.
    pub(crate) opened: Option<FrameId>,
}

impl Code {
    /// The sites of a line, or else of the next one, if only labels, comments and directives lie between.
    pub(crate) fn sites_from(&self, file: FileId, first_line: u32) -> Result<Vec<Site>, String> {
        let program = self.program();
        let mut by_line = FxHashMap::<u32, Vec<Site>>::default();
        let mut last_opened = FxHashMap::default();
        for (instruction, item) in self.instructions() {
            let levels = self.levels_of(item.origin);
            for (position, level) in levels.iter().enumerate() {
                let opened = levels.get(position + 1).map(|inner| inner.expansion);
                let is_first = opened.is_none() || last_opened.insert(position, opened) != Some(opened);
                if is_first && program.frame(level.origin.frame).file == file && level.origin.line >= first_line {
                    let site = Site { instruction, statement: level.origin, depth: position + 1, opened };
                    by_line.entry(level.origin.line).or_default().push(site);
                }
            }
        }
        for line in first_line..program.file(file).document.line_count() {
            if let Some(sites) = by_line.remove(&line) {
                return Ok(sites);
            }
            let operation = LineTree::parse(program.code_line(file, line), program.lex_state(file, line)).operation();
            let ends_block = [".end", ".else"].iter().any(|word| operation.to_ascii_lowercase().starts_with(word));
            if !operation.is_empty() && (!operation.starts_with('.') || ends_block) {
                break;
            }
        }
        Err("no instruction is assembled from this line".into())
    }

    pub(crate) fn site_of_label(&self, name: &str) -> Result<Site, String> {
        let label = self.program().label(name.trim()).ok_or_else(|| format!("there is no label `{name}`"))?;
        let site = |(instruction, item): (u32, &Item)| {
            let entered = label.origin.into_iter().flat_map(|origin| self.levels_of(origin)).map(|it| it.expansion);
            let depth = self.depth_within(instruction, &Vec::from_iter(entered));
            Site { instruction, statement: item.origin, depth, opened: None }
        };
        let is_behind = |place: Place| place.section == label.place.section && place >= label.place;
        let first = self.instructions().find(|(_, item)| is_behind(item.place));
        first.map(site).ok_or_else(|| format!("no instruction follows `{name}`"))
    }

    pub(crate) fn site_at(&self, address: u64) -> Result<Site, String> {
        let offset = address.checked_sub(IMAGE_ADDRESS).and_then(|offset| u32::try_from(offset).ok());
        let site = |instruction: u32| {
            Some(Site { instruction, statement: self.origin(instruction)?, depth: usize::MAX, opened: None })
        };
        offset.and_then(site).ok_or_else(|| format!("no instruction starts at {address:#x}"))
    }
}
