//! Finds where a name has to be changed. It refuses for the reasons that assembling the result would not show: text that
//! this build does not assemble, or that is not assembly.

use amdgcn_assembler::directive::{Directive, Test};
use amdgcn_assembler::tokens_of;
use amdgcn_assembler::{DefinitionKind, FileId, ItemKind, Location, Origin};
use amdgcn_isa::{is_register_name, processors_with};
use amdgcn_syntax::TokenKind;
use rustc_hash::FxHashSet;

use super::blocks::Blocks;
use super::line::{SourceLine, is_name_character, name_length};
use super::macros::declared_parameters;
use super::mentions::{DESCRIPTOR_SUFFIX, is_range_prefix};
use super::navigation::{Name, Occurrence};
use super::{Point, View};
use crate::manual::describe_word;

/// Why a name cannot be changed, as a sentence.
pub type Refusal = String;

impl<'a> View<'a> {
    /// The name at a point, if it can be renamed.
    pub fn prepare_rename(self, point: Point) -> Result<Location, Refusal> {
        match self.renamable(point)? {
            (name @ Name::Symbol(text), _)
                if self.program.definitions_of(text).is_empty()
                    && !self.occurrences(name).iter().any(|found| found.is_definition) =>
            {
                Err(format!("`{text}` is not defined in this file or its includes."))
            }
            (_, location) => Ok(location),
        }
    }

    /// Every place where `new_name` has to be put.
    pub fn rename(self, point: Point, new_name: &str) -> Result<Vec<Location>, Refusal> {
        self.prepare_rename(point)?;
        Ok(self.rename_shared(point, new_name)?.into_iter().map(|occurrence| occurrence.location).collect())
    }

    /// Whether other files may know the word at a point, as they know a symbol or a macro but not a register's value.
    pub fn is_shared_name(self, point: Point) -> bool {
        let name = self.assembly_line(point.line).and_then(|line| self.name_at(&line, point.column));
        matches!(name, Some((Name::Symbol(_) | Name::Macro(_), _))) || self.define_references(point).is_some()
    }

    /// As [`View::rename`], for a name that another file may define.
    pub fn rename_shared(self, point: Point, new_name: &str) -> Result<Vec<Occurrence>, Refusal> {
        let (name, location) = self.renamable(point)?;
        let occurrences = self.occurrences(name);
        if location.span.text(self.document().line(point.line)) != new_name {
            self.check_new_name(name, new_name)?;
            self.check_keyword(name, new_name, &occurrences)?;
        }
        Ok(occurrences)
    }

    /// Only assembling a line tells whether `glc` is the modifier there or a symbol, and some lines are not assembled.
    fn check_keyword(self, name: Name<'a>, new_name: &str, occurrences: &[Occurrence]) -> Result<(), Refusal> {
        let Name::Symbol(old_name) = name else { return Ok(()) };
        let is_keyword = |word: &&str| describe_word(word, self.program.target()).is_some();
        let Some(keyword) = [old_name, new_name].into_iter().find(is_keyword) else { return Ok(()) };
        let is_unassembled = |lines: &&[Occurrence]| {
            let Location { file, line, .. } = lines[0].location;
            let view = self.in_file(file);
            let is_assembled = view.reach(line).next().is_some_and(|item| view.item(item).kind != ItemKind::Gap);
            !is_assembled && !processors_with(view.line(line).operation()).is_empty()
        };
        let mut lines =
            occurrences.chunk_by(|a, b| (a.location.file, a.location.line) == (b.location.file, b.location.line));
        lines.find(is_unassembled).map_or(Ok(()), |found| {
            let place = self.describe_line(found[0].location.file, found[0].location.line);
            Err(format!(
                "`{keyword}` is also a word of instructions, and {place} is not assembled here to tell the two apart."
            ))
        })
    }

    fn renamable(self, point: Point) -> Result<(Name<'a>, Location), Refusal> {
        let found = self.assembly_line(point.line).and_then(|line| {
            self.name_at(&line, point.column).map(|(name, mention)| (name, line.location(mention.span)))
        });
        let (name, location) = found.ok_or(
            "Only labels, symbols, macros, macro parameters and registers that are written as numbers can be renamed.",
        )?;
        match name {
            Name::NumericLabel(_) => return Err("A numeric label has no name to change.".into()),
            Name::Parameter(text, declaration) => {
                self.in_file(declaration.file).check_parameter(text, declaration.line)?
            }
            Name::Macro(text) if !processors_with(text).is_empty() => {
                return Err(format!("`{text}` is also an instruction, so some of its uses may not be calls."));
            }
            Name::Symbol(text) if is_register_name(text) && !is_range_prefix(text) => {
                return Err(format!("`{text}` is also a register, so some of its uses may not be the symbol."));
            }
            Name::Macro(text) | Name::Symbol(text) => self.check_global(name, text)?,
        }
        Ok((name, location))
    }

    fn check_global(self, name: Name<'a>, text: &str) -> Result<(), Refusal> {
        let program = self.program;
        let definitions = if name == Name::Symbol(text) { program.definitions_of(text) } else { &[] };
        match definitions.first().map(|&index| program.definitions()[index as usize].kind) {
            Some(DefinitionKind::Predefined) => return Err(format!("`{text}` is defined by the assembler.")),
            Some(DefinitionKind::Build) => return Err(format!("`{text}` is defined by the build.")),
            _ => {}
        }
        if let Some(include) = program.includes().iter().find(|include| include.file.is_none()) {
            let place = self.describe_origin(include.origin);
            return Err(format!("The include on {place} could not be read, and it may use `{text}`."));
        }
        self.check_default(definitions, text)?;
        self.check_preprocessor(text)?;
        self.check_expansions(text)?;
        self.check_patterns(text)
    }

    /// A symbol that is set only where it is not yet defined is a default. A build may give it under its old name.
    fn check_default(self, definitions: &[u32], name: &str) -> Result<(), Refusal> {
        let program = self.program;
        let first = definitions.first().and_then(|&index| program.definitions()[index as usize].origin);
        let blocks = Vec::from_iter(program.files().map(|(file, _)| Blocks::of(program, file)));
        // In a macro that sets defaults, the test names a parameter.
        let around = first.into_iter().flat_map(|origin| {
            let file = program.frame(origin.frame).file;
            blocks[file.0 as usize].around(origin.line).map(move |block| (file, block.directives[0], true))
        });
        let is_set_before = |file: FileId, line: u32| {
            first.is_some_and(|first| {
                let is_plain = blocks[program.frame(first.frame).file.0 as usize].around(first.line).next().is_none();
                is_plain && program.origin_at(file, line).moment > first.moment
            })
        };
        let all = program.files().flat_map(|(file, _)| {
            blocks[file.0 as usize].0.iter().map(move |block| (file, block.directives[0], false))
        });
        for (file, number, holds_definition) in around.chain(all) {
            let line = self.in_file(file).line(number);
            let tested = line.word(line.head + 1);
            let is_own = tested == name || holds_definition && tested.starts_with('\\');
            if is_own
                && matches!(line.directive(), Some(Directive::If(Test::Defined(_))))
                && !is_set_before(file, number)
            {
                let place = self.describe_line(file, number);
                return Err(format!("A build may define `{name}`, since {place} asks whether it has been defined."));
            }
        }
        Ok(())
    }

    /// To the assembler, these lines are comments.
    fn check_preprocessor(self, name: &str) -> Result<(), Refusal> {
        let use_in = |text: &str| {
            let rest = text.trim_start().strip_prefix('#')?.trim_start();
            let keyword = ["define", "ifdef", "ifndef"].into_iter().find(|keyword| rest.starts_with(keyword))?;
            rest.split(|character| !is_name_character(character)).any(|word| word == name).then_some(keyword)
        };
        for view in self.views() {
            let mut lines = (0..).zip(view.document().lines());
            if let Some((line, keyword)) = lines.find_map(|(line, text)| Some((line, use_in(text)?))) {
                return Err(format!(
                    "`{name}` is used by the `#{keyword}` on {}.",
                    self.describe_line(view.file, line)
                ));
            }
        }
        Ok(())
    }

    /// The statements of bodies that the analysis keeps, as they were run.
    fn expanded_statements(self) -> impl Iterator<Item = Origin> {
        let program = self.program;
        let blocks =
            program.blocks().iter().flat_map(|block| block.body.iter().map(|line| line.origin).chain([block.header]));
        (program.definitions().iter().filter_map(|definition| definition.origin))
            .chain(program.macros().iter().map(|known| known.origin))
            .chain(program.frames().filter_map(|(_, frame)| frame.caller))
            .chain(program.items().iter().map(|item| item.origin))
            .chain(blocks)
            .filter(|origin| origin.frame.0 != 0)
    }

    /// Refuses a name that substitution puts together, or that is a piece of another name which is also written out.
    fn check_expansions(self, name: &str) -> Result<(), Refusal> {
        let mut harmless: FxHashSet<&str> = FxHashSet::default();
        for origin in self.expanded_statements().filter(|&origin| self.program.text(origin).contains(name)) {
            let statement = self.program.text(origin);
            let line = self.line_of(origin);
            if !line.tokens.iter().any(|token| is_pasted(token.span.text(line.text))) {
                continue;
            }
            let is_written = |word: &str| self.program.chain(origin).any(|link| has_word(&self.line_of(link), word));
            let words = tokens_of(statement)
                .into_iter()
                .filter(|token| token.kind == TokenKind::Identifier)
                .map(|token| token.span.text(statement));
            for word in words.filter(|word| word.contains(name) && word.strip_suffix(DESCRIPTOR_SUFFIX) != Some(name)) {
                if harmless.contains(word) || is_written(word) {
                    continue;
                }
                let place = self.describe_origin(origin);
                if word == name {
                    return Err(format!("`{name}` is pasted together by the macro on {place}."));
                } else if self.program.chain(origin).skip(1).any(|link| has_word(&self.line_of(link), name)) {
                    let is_instruction = !processors_with(word).is_empty();
                    if is_instruction
                        || [Name::Symbol(word), Name::Macro(word)]
                            .into_iter()
                            .any(|whole| !self.occurrences(whole).is_empty())
                    {
                        return Err(format!("`{name}` is pasted into `{word}` by the macro on {place}."));
                    }
                    harmless.insert(word);
                }
            }
        }
        Ok(())
    }

    /// What conditions and attributes expand to is not kept, and some lines never run. There, a pasted word that
    /// could give the name is reason enough.
    fn check_patterns(self, name: &str) -> Result<(), Refusal> {
        for view in self.views() {
            for (number, _) in (0..).zip(view.document().lines()).filter(|(_, text)| text.contains('\\')) {
                let line = view.line(number);
                let words = line
                    .tokens
                    .iter()
                    .filter(|token| token.kind == TokenKind::Backslash)
                    .map(|token| token.span.text(line.text));
                let Some(pattern) = words.into_iter().find(|word| could_give(word, name)) else { continue };
                let defines = |origin: Origin| view.is_on_line(origin, number);
                let is_kept = !view.reach(number).is_empty()
                    || self.program.definitions().iter().filter_map(|definition| definition.origin).any(defines);
                if !is_kept {
                    return Err(format!(
                        "`{name}` may be pasted together from `{pattern}` on {}.",
                        self.describe_line(view.file, number)
                    ));
                }
            }
        }
        Ok(())
    }

    /// Under `.altmacro`, a parameter needs no backslash, and whether that is on depends on the caller.
    fn check_parameter(self, name: &str, header: u32) -> Result<(), Refusal> {
        let bare = self.body_of(header).find(|&number| has_word(&self.line(number), name));
        match bare.filter(|_| self.uses_altmacro()) {
            Some(number) => {
                let place = self.describe_line(self.file, number);
                Err(format!(
                    "`{name}` stands without a backslash on {place}, which under `.altmacro` may be the parameter."
                ))
            }
            None => Ok(()),
        }
    }

    fn uses_altmacro(self) -> bool {
        let turns_it_on = |view: View, number: u32| view.line(number).directive() == Some(Directive::AltMacro(true));
        self.views().any(|view| (0..view.document().line_count()).any(|number| turns_it_on(view, number)))
    }

    pub(crate) fn check_new_name(self, name: Name<'a>, new_name: &str) -> Result<(), Refusal> {
        let is_identifier = matches!(&tokens_of(new_name)[..], [token] if token.kind == TokenKind::Identifier);
        if !is_identifier || name_length(new_name) < new_name.len() || new_name == "." {
            return Err(format!(
                "`{new_name}` is not a name: it takes letters, digits, `_`, `.` and `$`, and no digit first."
            ));
        }
        let taken_as = match name {
            Name::Symbol(_) if is_register_name(new_name) => "a register",
            Name::Symbol(_) if !self.program.definitions_of(new_name).is_empty() => "a symbol",
            Name::Symbol(_) if !self.occurrences(Name::Symbol(new_name)).is_empty() => "a name in use",
            Name::Macro(_) if self.macros_named(new_name).next().is_some() => "a macro",
            Name::Macro(_) if !processors_with(new_name).is_empty() => "an instruction",
            Name::Macro(_) if Directive::named(new_name) != Directive::Unknown => "a directive",
            Name::Parameter(_, declaration)
                if self.in_file(declaration.file).clashes_in_body(declaration.line, new_name) =>
            {
                "a name in this macro"
            }
            _ => return Ok(()),
        };
        Err(format!("`{new_name}` is already {taken_as}."))
    }

    fn clashes_in_body(self, header: u32, name: &str) -> bool {
        let declares = |line: SourceLine| declared_parameters(&line).iter().any(|span| span.text(line.text) == name);
        let mut own_lines = header..self.body_of(header).end;
        own_lines.any(|number| declares(self.line(number)))
            || self.headers_around(header).any(declares)
            || self.check_parameter(name, header).is_err()
    }
}

/// Whether a word joins a substitution to something else.
fn is_pasted(word: &str) -> bool {
    word.contains('\\')
        && word.trim_end_matches("\\()").strip_prefix('\\').is_none_or(|name| name_length(name) < name.len())
}

fn has_word(line: &SourceLine, word: &str) -> bool {
    line.tokens.iter().any(|token| token.span.text(line.text).trim_matches('"') == word)
}

/// Whether the fixed start and end of a pasted word, such as `v_\name\()_lo`, fit the name.
fn could_give(pattern: &str, name: &str) -> bool {
    let (start, _) = pattern.split_once('\\').unwrap_or_default();
    let end = pattern.rsplit_once("\\()").map_or("", |(_, end)| end);
    let end = if end.contains('\\') { "" } else { end };
    // `v\index` is a register.
    let has_fixed_part = !end.is_empty() || !start.is_empty() && !is_register_name(start);
    has_fixed_part
        && name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)).is_some_and(|middle| !middle.is_empty())
}
