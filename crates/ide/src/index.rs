//! From source lines to the expanded code.

use std::ops::Range;

use amdgcn_assembler::{BlockKind, DefinitionKind, FileId, Frame, FrameId, FrameKind, NameId, Origin, Program};
use rustc_hash::FxHashMap;

use super::View;

/// The runs of a line in a body are looked for among this many items.
const WIDEST_SEARCH: u32 = 4096;

fn nested_lines(program: &Program) -> Vec<Vec<Range<u32>>> {
    let mut files: Vec<Vec<Range<u32>>> = vec![Vec::new(); program.files().count()];
    if program.frames().nth(1).is_none() {
        return files;
    }
    for (index, item) in (0..).zip(program.items()) {
        for link in program.chain(item.origin).take_while(|link| link.frame.0 != 0) {
            let lines = &mut files[program.frame(link.frame).file.0 as usize];
            if lines.len() <= link.line as usize {
                lines.resize(link.line as usize + 1, 0..0);
            }
            let reach = &mut lines[link.line as usize];
            *reach = if reach.end == 0 { index } else { reach.start }..index + 1;
        }
    }
    files
}

fn function_labels(program: &Program) -> Vec<u32> {
    let headers =
        program.blocks().iter().filter(|block| matches!(block.kind, BlockKind::Descriptor | BlockKind::Directive));
    let kernels =
        headers.filter_map(|block| Some(program.text(block.header).split_whitespace().nth(1)?.trim_matches('"')));
    let names = program.functions().iter().map(|&name| program.name(name)).chain(kernels);
    let mut labels: Vec<u32> = names.filter_map(|name| program.definitions_of(name).first().copied()).collect();
    labels.retain(|&label| program.definitions()[label as usize].kind == DefinitionKind::Label);
    labels.sort_unstable();
    labels.dedup();
    labels
}

fn block_bodies(program: &Program) -> Vec<(FileId, Range<u32>, BlockKind)> {
    let with_body = program.blocks().iter().filter(|block| block.kind != BlockKind::Directive);
    let bodies = with_body.map(|block| {
        // In a block that is still being typed, the next field goes below the last one.
        let open_end = block.body.last().map_or(block.header, |line| line.origin).line + 2;
        let lines = block.header.line + 1..block.end.map_or(open_end, |end| end.line);
        (program.frame(block.header.frame).file, lines, block.kind)
    });
    let mut bodies: Vec<_> = bodies.collect();
    bodies.sort_by_key(|(file, lines, _)| (*file, lines.start));
    bodies
}

impl<'a> View<'a> {
    /// The kind and the body of the descriptor or metadata block that a line is in.
    pub(super) fn block_around(self, line: u32) -> Option<(BlockKind, Range<u32>)> {
        let bodies = self.analysis.index.blocks.get_or_init(|| block_bodies(self.program));
        let started = bodies.partition_point(|(file, lines, _)| (*file, lines.start) <= (self.file, line));
        let (file, lines, kind) = bodies[..started].last()?;
        (*file == self.file && lines.contains(&line)).then(|| (*kind, lines.clone()))
    }

    /// The first expansion that the line opens.
    pub(super) fn expansion(self, line: u32) -> Option<(FrameId, &'a Frame)> {
        let program = self.program;
        let by_line = self.analysis.index.expansions.get_or_init(|| {
            let mut by_line = FxHashMap::default();
            for (id, caller) in program.frames().filter_map(|(id, frame)| Some((id, frame.caller?))) {
                by_line.entry((program.frame(caller.frame).file, caller.line)).or_insert(id);
            }
            by_line
        });
        by_line.get(&(self.file, line)).map(|&id| (id, program.frame(id)))
    }

    pub(super) fn macros_by_name(self) -> &'a FxHashMap<NameId, Vec<u32>> {
        self.analysis.index.macros.get_or_init(|| {
            let mut by_name: FxHashMap<NameId, Vec<u32>> = FxHashMap::default();
            (0..)
                .zip(self.program.macros())
                .for_each(|(index, known)| by_name.entry(known.name).or_default().push(index));
            by_name
        })
    }

    /// From the first item that a line leads to, directly or through a call, to its last. If the line is in a body,
    /// the items of other lines lie in between.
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
        let files = self.analysis.index.nested.get_or_init(|| nested_lines(program));
        files[self.file.0 as usize].get(line as usize).cloned().unwrap_or(0..0)
    }

    pub(super) fn is_on_line(self, origin: Origin, line: u32) -> bool {
        origin.line == line && self.program.frame(origin.frame).file == self.file
    }

    /// The items that the line itself emits, in all its runs or, where those lie far apart, in the earlier ones.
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

    /// Where names are looked up from on this line. In a body, that is in its first run.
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

    /// Indices into the definitions, in order.
    pub(super) fn function_labels(self) -> &'a [u32] {
        self.analysis.index.functions.get_or_init(|| function_labels(self.program))
    }

    /// The items from the label of the item's function to that of the next.
    pub(super) fn function_around(self, item: u32) -> Range<u32> {
        let start = |label: &u32| self.program.definitions()[*label as usize].next_item;
        let (before, after) =
            self.function_labels().split_at(self.function_labels().partition_point(|label| start(label) <= item));
        before.last().map_or(0, start)..after.first().map_or(self.program.items().len() as u32, start)
    }
}
