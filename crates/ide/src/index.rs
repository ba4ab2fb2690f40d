//! From source lines to the expanded code.

use std::ops::Range;

use amdgcn_assembler::{BlockKind, FileId, Frame, FrameId, FrameKind, NameId, Origin};
use rustc_hash::FxHashMap;

use super::View;

/// A line in a macro or a repeat is assembled many times. Its items are looked for among this many, from its first on.
const WIDEST_SEARCH: u32 = 4096;

impl<'a> View<'a> {
    /// The kind and the body of the descriptor or metadata block that a line is in.
    pub(super) fn block_around(self, line: u32) -> Option<(BlockKind, Range<u32>)> {
        self.analysis.index().block_around(self.file, line)
    }

    /// The first expansion that the line opens.
    pub(super) fn expansion(self, line: u32) -> Option<(FrameId, &'a Frame)> {
        self.analysis.index().expansion(self.file, line).map(|id| (id, self.program.frame(id)))
    }

    pub(super) fn macros_by_name(self) -> &'a FxHashMap<NameId, Vec<u32>> {
        self.analysis.index().macros_by_name()
    }

    /// The range from the first item that a line leads to, directly or through a call, to its last. If the line is in a
    /// macro or a repeat, the range also has the items of other lines.
    pub(super) fn reach(self, line: u32) -> Range<u32> {
        let program = self.program;
        if self.file == FileId::MAIN {
            let outermost_line = |origin: Origin| program.chain(origin).last().map_or(0, |link| link.line);
            let first_from =
                |line: u32| program.items().partition_point(|item| outermost_line(item.origin) < line) as u32;
            let own = first_from(line)..first_from(line.saturating_add(1));
            if !own.is_empty() {
                return own;
            }
        }
        self.analysis.index().items_of_nested_line(self.file, line)
    }

    pub(super) fn is_on_line(self, origin: Origin, line: u32) -> bool {
        origin.line == line && self.program.frame(origin.frame).file == self.file
    }

    /// The items that the line itself emits, each time that it is assembled. The search ends after [`WIDEST_SEARCH`]
    /// items.
    pub(super) fn own_items(self, line: u32) -> impl Iterator<Item = u32> + use<'a> {
        let items = self.reach(line).take(WIDEST_SEARCH as usize);
        items.filter(move |&item| self.is_on_line(self.item(item).origin, line))
    }

    /// Whether the line leads to code, and stands outside every macro and repeat.
    pub(super) fn runs_once(self, line: u32) -> bool {
        self.reach(line).next().is_some_and(|item| {
            let mut links = self.program.chain(self.item(item).origin).skip_while(|link| !self.is_on_line(*link, line));
            links.all(|link| self.program.frame(link.frame).kind == FrameKind::File)
        })
    }

    /// Whether [`View::own_items`] leaves none out.
    pub(super) fn knows_all_runs(self, line: u32) -> bool {
        self.reach(line).len() <= WIDEST_SEARCH as usize
    }

    /// The point of the assembly from which the names on this line are looked up. In a macro or a repeat, it is the
    /// first time that the line is assembled.
    pub(super) fn lookup_origin(self, line: u32) -> Origin {
        let program = self.program;
        let is_here = |origin: &Origin| self.is_on_line(*origin, line);
        let first_call = || {
            let (index, _) = self.enclosing_macro(line)?;
            program.frames().find(|(_, frame)| frame.kind == FrameKind::Macro(index))?.1.caller
        };
        (self.reach(line).next().and_then(|item| program.chain(self.item(item).origin).find(is_here)))
            .or_else(|| program.definitions().iter().filter_map(|definition| definition.origin).find(is_here))
            .or_else(first_call)
            .unwrap_or_else(|| program.origin_at(self.file, line))
    }

    /// The labels of functions and kernels, as indices into the program's definitions, in order.
    pub(super) fn function_labels(self) -> &'a [u32] {
        self.analysis.index().function_labels()
    }

    /// The items from the label of the item's function to that of the next.
    pub(super) fn function_around(self, item: u32) -> Range<u32> {
        let start = |label: &u32| self.program.definitions()[*label as usize].next_item;
        let (before, after) =
            self.function_labels().split_at(self.function_labels().partition_point(|label| start(label) <= item));
        before.last().map_or(0, start)..after.first().map_or(self.program.items().len() as u32, start)
    }
}
