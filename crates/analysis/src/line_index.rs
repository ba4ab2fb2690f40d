//! Tables that lead from source lines and names to the expanded code. Each is built when a query first needs it.

use std::ops::Range;
use std::sync::OnceLock;

use amdgcn_assembler::{BlockKind, DefinitionKind, FileId, FrameId, NameId, Program};
use rustc_hash::FxHashMap;

/// The tables of one program.
#[derive(Clone, Copy)]
pub struct LineIndex<'a> {
    pub(crate) program: &'a Program,
    pub(crate) tables: &'a Tables,
}

#[derive(Debug, Default)]
pub(crate) struct Tables {
    nested_lines: OnceLock<Vec<Vec<Range<u32>>>>,
    function_labels: OnceLock<Vec<u32>>,
    macros: OnceLock<FxHashMap<NameId, Vec<u32>>>,
    expansions: OnceLock<FxHashMap<(FileId, u32), FrameId>>,
    block_bodies: OnceLock<Vec<(FileId, Range<u32>, BlockKind)>>,
}

impl<'a> LineIndex<'a> {
    /// From the first item that a line of a macro, a repeat or an include leads to, to its last. The lines that the main
    /// file runs directly need no table, since their items are in the order of the lines.
    pub fn items_of_nested_line(self, file: FileId, line: u32) -> Range<u32> {
        let files = self.tables.nested_lines.get_or_init(|| nested_lines(self.program));
        files[file.0 as usize].get(line as usize).cloned().unwrap_or(0..0)
    }

    /// The labels of functions and kernels, as indices into the program's definitions, in order.
    pub fn function_labels(self) -> &'a [u32] {
        self.tables.function_labels.get_or_init(|| function_labels(self.program))
    }

    /// Each name's definitions, as indices into the program's macros.
    pub fn macros_by_name(self) -> &'a FxHashMap<NameId, Vec<u32>> {
        self.tables.macros.get_or_init(|| {
            let mut by_name: FxHashMap<NameId, Vec<u32>> = FxHashMap::default();
            for (index, known) in (0..).zip(self.program.macros()) {
                by_name.entry(known.name).or_default().push(index);
            }
            by_name
        })
    }

    /// The first expansion that the line opens.
    pub fn expansion(self, file: FileId, line: u32) -> Option<FrameId> {
        let by_line = self.tables.expansions.get_or_init(|| {
            let mut by_line = FxHashMap::default();
            for (id, caller) in self.program.frames().filter_map(|(id, frame)| Some((id, frame.caller?))) {
                by_line.entry((self.program.frame(caller.frame).file, caller.line)).or_insert(id);
            }
            by_line
        });
        by_line.get(&(file, line)).copied()
    }

    /// The kind and the body of the descriptor or metadata block that a line is in.
    pub fn block_around(self, file: FileId, line: u32) -> Option<(BlockKind, Range<u32>)> {
        let bodies = self.tables.block_bodies.get_or_init(|| block_bodies(self.program));
        let started = bodies.partition_point(|(own, lines, _)| (*own, lines.start) <= (file, line));
        let (own, lines, kind) = bodies[..started].last()?;
        (*own == file && lines.contains(&line)).then(|| (*kind, lines.clone()))
    }
}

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
