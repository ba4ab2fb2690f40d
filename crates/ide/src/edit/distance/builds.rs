//! The same source is built with other symbols too, and a number that is adjusted for this build has to suit them all.
//!
//! Those builds are not assembled, since their symbols are not known. Instead, this finds the *forks*: the points at
//! which another build may have other code. Up to its first fork, a distance passes the same code in every build.
//! Beyond that it may end anywhere within its reach, so no edit may change a size there.

use std::collections::BTreeMap;
use std::ops::{BitOr, Range};

use amdgcn_assembler::directive::Directive;
use amdgcn_assembler::{DefinitionKind, FileId, FrameId, FrameKind, Item, ItemKind, Origin, Place, Program, tokens_of};
use amdgcn_isa::OperandValue;
use amdgcn_isa::semantics::takes_label;
use amdgcn_syntax::{LineTree, TokenKind, parse_integer};
use rustc_hash::{FxHashMap, FxHashSet};

use super::measure::{Aim, Distance, WORD_BYTES};
use super::order::Addresses;
use crate::blocks::{Block, BlockKind, Blocks};

/// The reach of a distance whose number is not known.
const UNLIMITED: u32 = u32::MAX;

/// A line, with the first line of the macro whose body it is in. So ordered, the lines of one body are neighbours.
type OwnedLine = (FileId, Option<u32>, u32);

/// What some source that has emitted nothing here may do in another build, or after an edit.
#[derive(Clone, Copy, Default, PartialEq)]
struct Variation {
    /// Another build may have other code there.
    forks: bool,
    /// Whether the source has an alignment, whose padding depends on all the code before it.
    aligns: bool,
    /// How many bytes the distances in that other code may span.
    reach: u32,
}

const FORK: Variation = Variation { forks: true, aligns: false, reach: 0 };

impl BitOr for Variation {
    type Output = Variation;

    fn bitor(self, other: Variation) -> Variation {
        let reach = self.reach.max(other.reach);
        Variation { forks: self.forks || other.forks, aligns: self.aligns || other.aligns, reach }
    }
}

struct Builds<'a> {
    addresses: &'a Addresses<'a>,
    /// By file.
    blocks: Vec<Blocks>,
    /// The symbols whose values the build gives or chooses.
    varying_names: FxHashSet<&'a str>,
    varying_lines: BTreeMap<OwnedLine, Variation>,
    /// By the position of the item that follows.
    variations: BTreeMap<usize, Variation>,
}

#[derive(Default)]
pub(super) struct OtherBuilds {
    pub(super) doubts: Vec<Doubt>,
    /// The sorted positions of the items that follow an alignment, even one that takes no padding now.
    pub(super) alignments: Vec<usize>,
}

/// A stretch in which some distance may end elsewhere, or be there at all, in another build.
pub(super) struct Doubt {
    pub(super) positions: Range<usize>,
    /// The item whose distance is the cause, or the one next to it.
    pub(super) item: usize,
    /// Another build may call a macro here that this one does not, so an edit to any body may change a size here.
    pub(super) has_fork: bool,
}

pub(super) fn other_builds(addresses: &Addresses, distances: &[Distance]) -> OtherBuilds {
    let program = addresses.program;
    let mut builds = Builds {
        addresses,
        blocks: program.files().map(|(file, _)| Blocks::of(program, file)).collect(),
        varying_names: FxHashSet::default(),
        varying_lines: BTreeMap::new(),
        variations: BTreeMap::new(),
    };
    builds.find_conditional_lines();
    if distances.is_empty() && builds.varying_lines.values().all(|line| line.reach == 0) {
        return OtherBuilds::default();
    }
    builds.find_alignments();
    builds.mark_calls();
    builds.find_varying_names();
    builds.place_variations();
    let of_this_build = distances.iter().filter_map(|distance| Some((builds.doubtful_part(distance)?, distance.item)));
    let of_others = builds.variations.iter().filter(|(_, it)| it.reach > 0).filter_map(|(&fork, variation)| {
        let item = *addresses.order.get(fork).or(addresses.order.last())?;
        let [back, ahead] =
            [false, true].map(|is_forward| builds.within_reach(item, fork, variation.reach, is_forward));
        Some((back.start..ahead.end, item))
    });
    let doubt = |(mut positions, item): (Range<usize>, usize)| {
        let inside = builds.variation_among(positions.start..positions.end + 1);
        if inside.aligns {
            positions.start = addresses.position(Place { offset: 0, ..program.items()[item].place });
        }
        Doubt { positions, item, has_fork: inside.forks }
    };
    let alignments = builds.variations.iter().filter(|(_, it)| it.aligns).map(|(&position, _)| position).collect();
    OtherBuilds { doubts: of_this_build.chain(of_others).map(doubt).collect(), alignments }
}

impl<'a> Builds<'a> {
    fn program(&self) -> &'a Program {
        self.addresses.program
    }

    fn owned(&self, file: FileId, line: u32) -> OwnedLine {
        (file, self.blocks[file.0 as usize].owner(line), line)
    }

    /// The blocks around a statement's own line whose lines another build may leave out, innermost first.
    fn guards(&self, origin: Origin) -> impl Iterator<Item = &Block> {
        let around = self.blocks[self.program().frame(origin.frame).file.0 as usize].around(origin.line);
        around.take_while(|block| block.kind != BlockKind::Macro).filter(|block| block.depends_on_build)
    }

    fn mark(&mut self, line: OwnedLine, variation: Variation) {
        let known = self.varying_lines.entry(line).or_default();
        *known = *known | variation;
    }

    fn find_conditional_lines(&mut self) {
        let program = self.program();
        if self.blocks.iter().flat_map(|blocks| &blocks.0).all(|block| !block.depends_on_build) {
            return;
        }
        // By name: the reach of the distances in a macro's body. A body may call the macros that precede it.
        let mut reaches: FxHashMap<&str, u32> = FxHashMap::default();
        for (file, _) in program.files() {
            for block in self.blocks[file.0 as usize].0.iter().filter(|block| block.kind == BlockKind::Macro) {
                let reach = block.lines().map(|line| reach_on(program, file, line, &reaches)).max().unwrap_or(0);
                let known = reaches.entry(parsed(program, file, block.directives[0]).word(1)).or_default();
                *known = reach.max(*known);
            }
        }
        let mut marks = Vec::new();
        for (file, _) in program.files() {
            let (blocks, mut read_to) = (&self.blocks[file.0 as usize], 0);
            for block in &blocks.0 {
                let first = block.directives[0];
                if block.depends_on_build {
                    marks.extend(block.directives.iter().map(|&line| (self.owned(file, line), FORK)));
                    for line in first.max(read_to)..block.lines().end {
                        let reach = reach_on(program, file, line, &reaches);
                        marks.extend((reach > 0).then(|| (self.owned(file, line), Variation { reach, ..FORK })));
                    }
                    read_to = read_to.max(block.lines().end);
                } else if block.kind == BlockKind::Macro && blocks.around(first).any(|outer| outer.depends_on_build) {
                    // Another build may give the macro another body.
                    marks.extend([first, block.lines().end - 1].map(|line| ((file, Some(first), line), FORK)));
                }
            }
        }
        marks.into_iter().for_each(|(line, variation)| self.mark(line, variation));
    }

    fn find_alignments(&mut self) {
        let program = self.program();
        let finder = memchr::memmem::Finder::new("align");
        for (file, source) in program.files() {
            let lines = (0..).zip(source.document.lines());
            for (line, _) in lines.filter(|(_, text)| finder.find(text.as_bytes()).is_some() || text.contains("ALIGN"))
            {
                if matches!(Directive::named(parsed(program, file, line).operation()), Directive::Align { .. }) {
                    self.mark(self.owned(file, line), Variation { aligns: true, ..Variation::default() });
                }
            }
        }
    }

    /// A call varies as its body does.
    fn mark_calls(&mut self) {
        let program = self.program();
        // Inner frames come later, so they are seen first.
        for (_, frame) in Vec::from_iter(program.frames()).into_iter().rev() {
            let owner = match frame.kind {
                FrameKind::Macro(index) => Some(program.macros()[index as usize].origin.line),
                FrameKind::File => None,
                FrameKind::Repeat => continue,
            };
            let variation = self.variation_on((frame.file, owner, 0), u32::MAX);
            if let Some(caller) = frame.caller.filter(|_| variation != Variation::default()) {
                self.mark(self.owned(program.frame(caller.frame).file, caller.line), variation);
            }
        }
    }

    /// What the lines from `start` to before `end` may do in another build.
    fn variation_on(&self, start: OwnedLine, end: u32) -> Variation {
        let lines = self.varying_lines.range(start..(start.0, start.1, end.max(start.2)));
        lines.fold(Variation::default(), |all, (_, line)| all | *line)
    }

    fn variation_among(&self, positions: Range<usize>) -> Variation {
        self.variations.range(positions).fold(Variation::default(), |all, (_, one)| all | *one)
    }

    fn find_varying_names(&mut self) {
        let program = self.program();
        for definition in program.definitions() {
            let varies = match (definition.kind, definition.origin) {
                (DefinitionKind::Build, _) => true,
                (DefinitionKind::Assignment, Some(origin)) => {
                    self.guards(origin).next().is_some() || self.names_varying(program.text(origin))
                }
                _ => false,
            };
            if varies {
                self.varying_names.insert(program.name(definition.name));
            }
        }
    }

    fn names_varying(&self, text: &str) -> bool {
        !self.varying_names.is_empty()
            && tokens_of(text).iter().any(|token| self.varying_names.contains(token.span.text(text)))
    }

    /// A constant takes a word of its own unless it is small, so a symbol's value can decide an instruction's size.
    fn has_varying_size(&self, item: &Item) -> bool {
        let text = self.program().text(item.origin);
        match item.kind {
            ItemKind::Instruction(id) => self.program().instruction(id).operands().iter().any(|operand| {
                matches!(operand.value, OperandValue::Inline(_) | OperandValue::Literal(_))
                    && self.names_varying(operand.span.text(text))
            }),
            ItemKind::Data | ItemKind::Decoded(_) => !text.starts_with(".long") && self.names_varying(text),
            ItemKind::Padding(_) | ItemKind::Gap => false,
        }
    }

    fn place_variations(&mut self) {
        let program = self.program();
        let mut sizes = FxHashMap::default();
        let (mut previous, mut has_forked): (Option<Origin>, bool) = (None, false);
        // The items are taken in the order of the source, in which sections may alternate.
        for item in program.items().iter().filter(|item| !matches!(item.kind, ItemKind::Padding(_))) {
            let is_next_line =
                previous.is_some_and(|it| (it.frame, it.line + 1) == (item.origin.frame, item.origin.line));
            let mut variation = Variation::default();
            if !is_next_line {
                variation = self.variation_between(&self.path_to(previous), &self.path_to(Some(item.origin)));
            }
            variation.forks |= variation.aligns && has_forked;
            variation.forks |= !self.varying_names.is_empty()
                && *sizes.entry(item.origin.statement).or_insert_with(|| self.has_varying_size(item));
            if variation != Variation::default() {
                self.variations.insert(self.addresses.position(item.place), variation);
            }
            (previous, has_forked) = (Some(item.origin), has_forked || variation.forks);
        }
        let last = self.variation_between(&self.path_to(previous), &[]);
        self.variations.insert(self.addresses.order.len(), last);
    }

    /// The line in each file or macro on the way to a statement, outermost first. A repeat is part of the text around it.
    fn path_to(&self, origin: Option<Origin>) -> Vec<Origin> {
        let (mut links, mut line) = (Vec::new(), None);
        for mut link in origin.into_iter().flat_map(|origin| self.program().chain(origin)) {
            let innermost = *line.get_or_insert(link.line);
            if self.program().frame(link.frame).kind != FrameKind::Repeat {
                link.line = innermost;
                links.push(link);
                line = None;
            }
        }
        links.reverse();
        links
    }

    /// Looks at the source that the assembler has passed over between two items.
    fn variation_between(&self, from: &[Origin], to: &[Origin]) -> Variation {
        let owned = |link: &Origin| self.owned(self.program().frame(link.frame).file, link.line);
        let after = |link: &Origin, end: u32| {
            let (file, owner, line) = owned(link);
            self.variation_on((file, owner, line + 1), end)
        };
        let before = |link: &Origin| {
            let (file, owner, line) = owned(link);
            self.variation_on((file, owner, 0), line)
        };
        let shared = from.iter().zip(to).take_while(|(from, to)| from.frame == to.frame).count();
        let left = from[shared..].iter().map(|link| after(link, u32::MAX));
        let mut variation = left.chain(to[shared..].iter().map(before)).fold(Variation::default(), BitOr::bitor);
        if let Some((from, to)) = shared.checked_sub(1).map(|last| (&from[last], &to[last])) {
            variation = variation | after(from, to.line);
            if to.line <= from.line {
                // A repeat has begun its next round.
                let (file, owner, line) = owned(from);
                let mut around = self.blocks[file.0 as usize].around(line);
                let repeat = around.find(|block| block.kind == BlockKind::Repeat && block.lines().contains(&to.line));
                let lines = repeat.map_or(0..0, Block::lines);
                variation = variation | self.variation_on((file, owner, lines.start), lines.end);
            }
        }
        variation
    }

    /// The positions beyond the first fork that a distance passes.
    fn doubtful_part(&self, distance: &Distance) -> Option<Range<usize>> {
        let (addresses, program) = (self.addresses, self.program());
        let positions = addresses.positions(&distance.stretch(program));
        let text = program.text(program.items()[distance.item].origin);
        // The padding before an item at either end may be a part of the distance.
        let is_passed = |(position, it): &(&usize, &Variation)| it.forks && (it.aligns || **position < positions.end);
        let mut forks = self.variations.range(positions.start..=positions.end).filter(is_passed).map(|(&fork, _)| fork);
        match distance.aim {
            Aim::Counted { from, .. } if distance.span.is_some_and(|span| self.names_varying(span.text(text))) => {
                Some(addresses.positions(&addresses.function_around(from)))
            }
            Aim::Counted { from, target } if from <= target => {
                let fork = forks.next()?;
                let certain = (positions.start..fork).map(|position| size_of(program, addresses.item(position)));
                let rest = (target.offset - from.offset).saturating_sub(certain.sum());
                Some(self.within_reach(distance.item, fork, rest, true))
            }
            Aim::Counted { from, target } => {
                let is_behind = |&fork: &usize| fork > positions.start || addresses.landing(target) != target.offset;
                let fork = forks.next_back().filter(is_behind)?;
                let certain = (fork + 1..positions.end).map(|position| size_of(program, addresses.item(position)));
                let rest = (from.offset - target.offset).saturating_sub(certain.sum());
                Some(self.within_reach(distance.item, (fork + 1).min(positions.end), rest, false))
            }
            Aim::Relocated { .. } => Some(forks.next()?..positions.end),
            // The assembler works it out anew for each build.
            Aim::Labelled { .. } => None,
        }
    }

    /// The positions from a fork on that some build may pass within `bytes`. It counts a word for each item that every
    /// build with `source` in it has too.
    fn within_reach(&self, source: usize, fork: usize, bytes: u32, is_forward: bool) -> Range<usize> {
        let program = self.program();
        let guards_of = |item: &Item| -> Vec<(FrameId, u32)> {
            let guards = |link: Origin| self.guards(link).map(move |block| (link.frame, block.directives[0]));
            program.chain(item.origin).flat_map(guards).collect()
        };
        let source = &program.items()[source];
        let function = self.addresses.positions(&self.addresses.function_around(source.place));
        if bytes == UNLIMITED {
            return function;
        }
        let own = guards_of(source);
        let (mut words, mut end) = (bytes.div_ceil(WORD_BYTES as u32), fork);
        while words > 0 && if is_forward { end < function.end } else { end > function.start } {
            let position = if is_forward { end } else { end - 1 };
            words -= u32::from(guards_of(self.addresses.item(position)).iter().all(|guard| own.contains(guard)));
            end = if is_forward { end + 1 } else { position };
        }
        fork.min(end)..fork.max(end)
    }
}

/// Data counts as one byte, which is the least that it can be.
fn size_of(program: &Program, item: &Item) -> u32 {
    item.instruction().map_or(1, |id| program.instruction(id).bytes().len() as u32)
}

fn parsed(program: &Program, file: FileId, line: u32) -> LineTree<'_> {
    LineTree::parse(program.file(file).document.line(line), program.lex_state(file, line))
}

/// How many bytes a distance on a line may span, judged by the line's text alone. It is 0 for most lines.
fn reach_on(program: &Program, file: FileId, number: u32, macros: &FxHashMap<&str, u32>) -> u32 {
    let line = parsed(program, file, number);
    let operation = line.operation();
    if let Some(&reach) = macros.get(operation) {
        return reach;
    } else if operation.eq_ignore_ascii_case("s_getpc_b64") || operation.eq_ignore_ascii_case("s_get_pc_i64") {
        // The usual three lines are a whole address, and depend on nothing around them.
        let is_relocated = |line: u32| program.file(file).document.line(line).contains("rel32@");
        let jumps = (number + 3..number + 8).any(|line| parsed(program, file, line).operation().starts_with("s_setpc"));
        return if is_relocated(number + 1) && is_relocated(number + 2) && !jumps { 0 } else { UNLIMITED };
    } else if !takes_label(operation, program.target()) {
        return 0;
    }
    let operand = line.operands().pop().map_or(&[][..], |tokens| &line.tokens[tokens]);
    let words = Vec::from_iter(operand.iter().map(|token| token.span.text(line.text)));
    let is_number = |name: &str| {
        let first = program.definitions_of(name).first();
        first.is_some_and(|&index| program.definitions()[index as usize].kind != DefinitionKind::Label)
    };
    match words[..] {
        [_, "b" | "f"] => 0,
        [name] if operand[0].kind != TokenKind::Integer && !is_number(name) => 0,
        [digits] | ["-", digits] => match parse_integer(digits) {
            Some(count) => (u32::from((count as i16).unsigned_abs()) + 1) * WORD_BYTES as u32,
            None if digits.ends_with(['b', 'f']) => 0,
            None => UNLIMITED,
        },
        _ => UNLIMITED,
    }
}
