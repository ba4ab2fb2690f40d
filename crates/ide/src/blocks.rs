//! The conditions, repeats and macro definitions of a file as they are written, whether or not this build runs them.

use std::ops::Range;

use amdgcn_assembler::directive::{Directive, Test};
use amdgcn_assembler::{FileId, FrameKind, Program};
use amdgcn_isa::processors_with;
use amdgcn_syntax::{LexState, LineTree, TokenKind};
use rustc_hash::FxHashSet;

/// How the directives that open, divide or close a block begin.
const OPENINGS: [&str; 6] = [".if", ".el", ".en", ".re", ".ir", ".ma"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockKind {
    Condition,
    Repeat,
    Macro,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) kind: BlockKind,
    /// The lines of its own directives: the first, each `.elseif` and `.else`, and the last.
    pub(crate) directives: Vec<u32>,
    /// A test or a count of it names something, so another build may run other lines.
    pub(crate) depends_on_build: bool,
    /// An index into the file's blocks.
    parent: Option<usize>,
}

impl Block {
    /// The block's lines, with those of its directives.
    pub(crate) fn lines(&self) -> Range<u32> {
        self.directives[0]..self.directives[self.directives.len() - 1] + 1
    }

    /// The lines between each two of its directives.
    pub(crate) fn branches(&self) -> impl Iterator<Item = Range<u32>> {
        self.directives.windows(2).map(|pair| pair[0] + 1..pair[1])
    }
}

/// The blocks of one file, in the order of their first lines.
#[derive(Debug, Default)]
pub(crate) struct Blocks(pub(crate) Vec<Block>);

enum Role {
    Opens(BlockKind),
    Divides,
    Closes(BlockKind),
}

impl Blocks {
    pub(crate) fn of(program: &Program, file: FileId) -> Blocks {
        let document = &program.file(file).document;
        let is_preprocessed = program.preprocessed().is_some_and(|result| result.has_read(file));
        let (mut blocks, mut open) = (Vec::<Block>::new(), Vec::<usize>::new());
        for (number, text) in (0..).zip(document.lines()) {
            let found = match text.trim_start().strip_prefix('#') {
                Some(rest) => preprocessor_role(rest.trim_start()).filter(|_| is_preprocessed),
                None if may_have_role(text) => role(&LineTree::parse(text, program.lex_state(file, number))),
                None => None,
            };
            let Some((role, depends_on_build)) = found else { continue };
            let kind = match role {
                Role::Opens(kind) => {
                    blocks.push(Block {
                        kind,
                        directives: vec![number],
                        depends_on_build,
                        parent: open.last().copied(),
                    });
                    open.push(blocks.len() - 1);
                    continue;
                }
                Role::Divides => BlockKind::Condition,
                Role::Closes(kind) => kind,
            };
            if let Some(depth) = open.iter().rposition(|&index| blocks[index].kind == kind) {
                blocks[open[depth]].directives.push(number);
                blocks[open[depth]].depends_on_build |= depends_on_build;
                if matches!(role, Role::Closes(_)) {
                    open.remove(depth);
                }
            }
        }
        for index in open {
            blocks[index].directives.push(document.line_count());
        }
        Blocks(blocks)
    }

    /// The blocks that a line lies in, from the innermost outwards. A block's own directives lie outside it.
    pub(crate) fn around(&self, line: u32) -> impl Iterator<Item = &Block> {
        let last = self.0[..self.0.partition_point(|block| block.directives[0] < line)].last();
        let ancestors = std::iter::successors(last, |block| Some(&self.0[block.parent?]));
        ancestors.filter(move |block| line + 1 < block.lines().end)
    }

    /// The first line of the macro in whose body a line lies.
    pub(crate) fn owner(&self, line: u32) -> Option<u32> {
        self.around(line).find(|block| block.kind == BlockKind::Macro).map(|block| block.directives[0])
    }
}

/// Why some code is not assembled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skipped {
    NeverCalled,
    /// The code is skipped under a condition that is the same in every build.
    Always,
    InThisBuild,
}

/// The first line with code in each macro, repeat or branch of which nothing is assembled. Those inside it are left out.
pub(crate) fn skipped_code(program: &Program, file: FileId) -> Vec<(u32, Skipped)> {
    let (document, blocks) = (&program.file(file).document, Blocks::of(program, file).0);
    if blocks.is_empty() {
        return Vec::new();
    }
    let mut is_run = vec![false; document.line_count() as usize + 1];
    let callers = program.frames().filter_map(|(_, frame)| frame.caller);
    let called = program.frames().filter_map(|(_, frame)| match frame.kind {
        FrameKind::Macro(index) => Some(program.macros()[index as usize].origin),
        _ => None,
    });
    for origin in program.items().iter().map(|item| item.origin).chain(callers).chain(called) {
        if program.frame(origin.frame).file == file {
            is_run[origin.line as usize] = true;
        }
    }
    let macros = FxHashSet::from_iter(program.macros().iter().map(|known| program.name(known.name)));
    let has_code = |line: &u32| {
        let operation = LineTree::parse(document.line(*line), program.lex_state(file, *line)).operation();
        !processors_with(operation).is_empty()
            || macros.contains(operation)
            || operation.contains('\\')
            || operation.eq_ignore_ascii_case(".include")
    };
    let (mut is_skipped, mut found) = (vec![false; is_run.len()], Vec::new());
    for block in blocks {
        let header = block.directives[0] as usize;
        let why = match block.kind {
            _ if is_skipped[header] => continue,
            BlockKind::Macro if is_run[header] => continue,
            BlockKind::Macro => Skipped::NeverCalled,
            _ if block.depends_on_build => Skipped::InThisBuild,
            _ => Skipped::Always,
        };
        for lines in block.branches().filter(|lines| lines.clone().all(|line| !is_run[line as usize])) {
            found.extend(lines.clone().find(has_code).map(|line| (line, why)));
            lines.for_each(|line| is_skipped[line as usize] = true);
        }
    }
    found
}

/// A quick test, which spares most lines the lexer.
fn may_have_role(text: &str) -> bool {
    text.match_indices('.').any(|(dot, _)| {
        text.get(dot..dot + 3).is_some_and(|start| OPENINGS.iter().any(|known| start.eq_ignore_ascii_case(known)))
    })
}

/// With whether the line's test depends on the build.
fn role(line: &LineTree) -> Option<(Role, bool)> {
    let arguments = line.tokens.get(line.head + 1..).unwrap_or_default();
    let has_name = arguments.iter().any(|token| matches!(token.kind, TokenKind::Identifier | TokenKind::Backslash));
    Some(match Directive::named(line.operation()) {
        // These look at the text of a macro's argument, which is the same in every build.
        Directive::If(Test::Blank(_) | Test::SameText(_) | Test::SameString(_)) => {
            (Role::Opens(BlockKind::Condition), false)
        }
        Directive::If(_) => (Role::Opens(BlockKind::Condition), has_name),
        Directive::ElseIf | Directive::Else => (Role::Divides, has_name),
        Directive::EndIf => (Role::Closes(BlockKind::Condition), false),
        Directive::Repeat => (Role::Opens(BlockKind::Repeat), has_name),
        Directive::ForEach | Directive::ForEachCharacter => (Role::Opens(BlockKind::Repeat), false),
        Directive::EndRepeat => (Role::Closes(BlockKind::Repeat), false),
        Directive::Macro => (Role::Opens(BlockKind::Macro), false),
        Directive::EndMacro => (Role::Closes(BlockKind::Macro), false),
        _ => return None,
    })
}

/// `rest` is what follows the `#`.
fn preprocessor_role(rest: &str) -> Option<(Role, bool)> {
    let line = LineTree::parse(rest, LexState::Code);
    let has_name = line.tokens.iter().skip(1).any(|token| token.kind == TokenKind::Identifier);
    match line.word(0) {
        "if" | "ifdef" | "ifndef" => Some((Role::Opens(BlockKind::Condition), has_name)),
        "elif" | "elifdef" | "elifndef" | "else" => Some((Role::Divides, has_name)),
        "endif" => Some((Role::Closes(BlockKind::Condition), false)),
        _ => None,
    }
}
