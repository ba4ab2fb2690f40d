//! The formatter: indentation by block, the spacing of operands, and aligned trailing comments. It changes only white
//! space, and never adds or removes a line.

use std::ops::Range;
use std::path::Path;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::directive::{Directive, Test};
use amdgcn_assembler::{BlockKind, Dialect, FileId, ItemKind, Program};
use amdgcn_syntax::{LexState, LineTree, TokenKind};
use rustc_hash::FxHashSet;

use crate::Refusal;
use crate::edit::checker::Checker;
use crate::edit::equivalence::is_metadata;
use crate::edit::rewrite::Rewrite;

/// Code that is wider than this does not push its neighbours' comments to the right.
const WIDEST_ALIGNED_CODE: usize = 80;
const SPACES_BEFORE_COMMENT: usize = 2;
/// Where LLVM puts its own. Comments move right from here only for long code, so most edits move none.
const COMMENT_COLUMN: usize = 40;
/// Deeper blocks are indented no further, so that unclosed ones cannot make the result quadratic in size.
const DEEPEST_LEVEL: usize = 24;

/// One level of indentation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indentation {
    /// In columns. For a tab, it serves only to align comments.
    pub width: usize,
    pub is_tab: bool,
}

impl Indentation {
    fn text(self, level: usize) -> String {
        if self.is_tab { "\t".repeat(level) } else { " ".repeat(level * self.width) }
    }
}

/// The assembler takes any text with no sign of another language for ours. But `.inc` is also used for fragments of C and
/// of makefiles, in which `x = 1` is just as valid, so formatting takes a sign that the file is assembly.
pub fn can_be_formatted(analysis: &Analysis) -> bool {
    let lines = || analysis.files().flat_map(|(_, file)| file.document.lines());
    let operations = || lines().map(|text| LineTree::parse(text, LexState::Code).operation());
    let has_instruction = || analysis.items().iter().any(|item| matches!(item.kind, ItemKind::Instruction(_)));
    let extension = analysis.file(FileId::MAIN).path.as_deref().and_then(Path::extension);
    let is_named_so = extension.is_none_or(|extension| extension.eq_ignore_ascii_case("s"));
    let has_directive = || operations().any(|word| Directive::named(word) != Directive::Unknown);
    // A macro that this file does not call has instructions too, though they are not assembled.
    let has_mnemonic = || operations().any(|word| !amdgcn_isa::processors_with(word).is_empty());
    let is_plain = || analysis.items().iter().all(|item| item.kind != ItemKind::Gap);
    analysis.dialect() == Dialect::Llvm
        && (has_instruction() || (is_named_so || has_directive()) && (is_plain() || has_mnemonic()))
}

impl Checker<'_> {
    /// Formats some lines of a file, as they would be in the whole.
    pub fn format(
        &mut self,
        analysis: &Analysis,
        file: FileId,
        lines: Range<u32>,
        indentation: Indentation,
    ) -> Result<Rewrite, Refusal> {
        if !can_be_formatted(analysis) {
            return Err("Only assembly source in LLVM's AMDGPU syntax is formatted.".into());
        }
        let document = &analysis.file(file).document;
        let mut rewrite = Rewrite::default();
        let formatted = (0..).zip(render(&lay_out(analysis.program(), file, indentation), indentation));
        for (line, text) in formatted.filter(|(line, _)| lines.contains(line)) {
            rewrite.set(document, line, vec![text]);
        }
        if !rewrite.is_empty() {
            let trial = self.try_rewrites(analysis, [(file, rewrite.clone())].into())?;
            trial.same_bytes().and_then(|()| trial.same_values()).and_then(|()| trial.same_names())?;
        }
        Ok(rewrite)
    }
}

/// A line, with all settled but the column of its comment.
enum Layout<'a> {
    Blank,
    Verbatim(&'a str),
    Code {
        level: usize,
        code: String,
        comment: &'a str,
    },
    Comment {
        level: usize,
        comment: &'a str,
    },
    /// The line continues the trailing comment of the line above, in the same column.
    Continuation(&'a str),
}

/// Where in the file's blocks a line stands.
#[derive(Default)]
struct Nesting {
    /// The level of each open block's first line.
    open: Vec<usize>,
    /// Outside all blocks, a directive or a call lines up with the instructions if it stands among them.
    is_in_code: bool,
    /// The descriptor or metadata that is open.
    block: Option<BlockKind>,
}

impl Nesting {
    fn inner(&self) -> Option<usize> {
        self.open.last().map(|level| (level + 1).min(DEEPEST_LEVEL))
    }

    fn directive_level(&self) -> usize {
        self.inner().unwrap_or(self.is_in_code.into())
    }

    /// The level of a line with code. A label stands one level to the left of its instructions.
    fn step(&mut self, line: &LineTree, directive: Option<Directive>) -> usize {
        use Directive::*;
        let is_outside = self.open.is_empty();
        let label_level = self.open.last().copied().filter(|_| line.head > 0).or((line.head > 0).then_some(0));
        let is_instruction = !amdgcn_isa::processors_with(line.operation()).is_empty();
        if is_outside && matches!(directive, Some(Macro | Block(_) | NamedSection | Section | PushSection)) {
            self.is_in_code = false;
        }
        self.is_in_code |= is_outside && (line.head > 0 || is_instruction);
        let own = label_level.unwrap_or(self.directive_level());
        match directive {
            Some(Block(BlockKind::Directive)) => own,
            Some(If(_) | Macro | Repeat | ForEach | ForEachCharacter | Block(_)) => {
                self.block = if let Some(Block(kind)) = directive { Some(kind) } else { None };
                self.open.push(own);
                own
            }
            Some(ElseIf | Else) => self.open.last().copied().unwrap_or(own),
            Some(EndIf | EndRepeat | EndMacro | EndBlock(_)) => {
                self.block = None;
                self.open.pop().unwrap_or(own)
            }
            _ => own,
        }
    }
}

fn lay_out(program: &Program, file: FileId, indentation: Indentation) -> Vec<Layout<'_>> {
    let macros = macro_names(program);
    // A lit test checks the column of an error.
    let failures = program.failures().filter(|(origin, _)| program.frame(origin.frame).file == file);
    let failures: FxHashSet<u32> = failures.map(|(origin, _)| origin.line).collect();
    let mut nesting = Nesting::default();
    let (mut state, mut is_continued, mut comment_column) = (LexState::Code, false, None);
    let mut layouts = Vec::new();
    for (number, text) in (0..).zip(program.file(file).document.lines()) {
        let line = LineTree::parse(text, state);
        state = line.end_state;
        let operation = line.operation();
        let directive =
            (operation.starts_with('.') && !macros.contains(operation)).then(|| Directive::named(operation));
        let is_yaml =
            nesting.block.is_some_and(|kind| is_metadata(kind) && directive != Some(Directive::EndBlock(kind)));
        // The C preprocessor joins such a line to the next.
        let joins_next = text.trim_end().ends_with('\\');
        let is_joined = std::mem::replace(&mut is_continued, joins_next);
        let code_end = line.tokens.last().map_or(0, |token| token.span.end as usize);
        let comment = text[code_end..].trim_start_matches([' ', '\t']);
        let column = Some(columns(&text[..text.len() - comment.len()], 8)).filter(|_| !comment.is_empty());
        let above = comment_column.take();
        let has_code = !line.tokens.is_empty();
        let level = (has_code && !is_yaml && !is_joined).then(|| nesting.step(&line, directive));
        let is_fixed = is_yaml || is_joined || joins_next || failures.contains(&number) || has_inner_comment(&line);
        let comment_level = nesting.inner().unwrap_or(1);
        layouts.push(match level {
            _ if is_fixed || text.starts_with('\u{feff}') => Layout::Verbatim(text),
            Some(level) => {
                comment_column = column;
                Layout::Code { level, code: code(&line, directive, &macros), comment }
            }
            None if comment.is_empty() => Layout::Blank,
            None if column == Some(0) || comment.starts_with('#') || is_file_check(comment) => Layout::Verbatim(text),
            None if column == above && text != indentation.text(comment_level) + comment => {
                comment_column = column;
                Layout::Continuation(comment)
            }
            None => Layout::Comment { level: comment_level, comment },
        });
    }
    layouts
}

/// Also those that only another build defines.
fn macro_names(program: &Program) -> FxHashSet<&str> {
    let lines = program.files().flat_map(|(_, file)| file.document.lines());
    let starts_so = |text: &&str| text.trim_start().get(..6).is_some_and(|start| start.eq_ignore_ascii_case(".macro"));
    let written = lines.filter(starts_so).map(|text| LineTree::parse(text, LexState::Code).word(1));
    written.chain(program.macros().iter().map(|known| program.name(known.name))).collect()
}

/// A comment before or amid the code, or one that spans lines.
fn has_inner_comment(line: &LineTree) -> bool {
    let code_end = line.tokens.last().map_or(0, |token| token.span.end);
    [line.start_state, line.end_state].contains(&LexState::BlockComment)
        || line.comments.first().is_some_and(|comment| comment.span.start < code_end)
}

/// Such as `; CHECK-NEXT:` or `// RUN:`.
fn is_file_check(comment: &str) -> bool {
    let words = comment.trim_start_matches([';', '/', ' ', '\t']);
    let is_prefix_byte = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || b"-_".contains(&byte);
    words.split_once(':').is_some_and(|(prefix, _)| prefix.len() > 1 && prefix.bytes().all(is_prefix_byte))
}

/// The labels and the statement. Where white space may split a macro's arguments or be compared as text, it stays.
fn code(line: &LineTree, directive: Option<Directive>, macros: &FxHashSet<&str>) -> String {
    use Directive::*;
    let operation = line.operation();
    let is_assignment = operation.is_empty();
    let is_respaced = match directive {
        Some(Unknown | Macro | ForEach | ForEachCharacter | If(Test::SameText(_) | Test::Blank(_))) => false,
        Some(_) => true,
        None => is_assignment || !macros.contains(operation) && !amdgcn_isa::processors_with(operation).is_empty(),
    };
    let (mut code, mut depth) = (String::new(), 0);
    for (index, token) in line.tokens.iter().enumerate() {
        let previous = line.tokens[index.saturating_sub(1)];
        let gap = line.text.get(previous.span.end as usize..token.span.start as usize).unwrap_or("");
        let is_argument = index > line.head + 1;
        code += match () {
            _ if index == 0 => "",
            _ if index <= line.head => ["", " "][usize::from(token.kind != TokenKind::Colon)],
            _ if is_assignment && index <= line.head + 2 => " ",
            _ if is_argument && !is_respaced => gap,
            _ if is_argument && token.kind == TokenKind::Comma => "",
            _ if is_argument && previous.kind == TokenKind::Comma && depth == 0 => " ",
            _ if gap.is_empty() => "",
            _ => " ",
        };
        code += token.span.text(line.text);
        depth += i32::from(matches!(token.kind, TokenKind::LeftParen | TokenKind::LeftBracket));
        depth -= i32::from(matches!(token.kind, TokenKind::RightParen | TokenKind::RightBracket));
    }
    code
}

fn columns(text: &str, tab_width: usize) -> usize {
    text.chars().fold(0, |column, c| if c == '\t' { (column + 1).next_multiple_of(tab_width) } else { column + 1 })
}

/// The trailing comments of a paragraph share one column.
fn render(layouts: &[Layout], indentation: Indentation) -> Vec<String> {
    let indented = |level: usize, text: &str| indentation.text(level) + text;
    let width = |level: usize, code: &str| columns(&indented(level, code), indentation.width.max(1));
    let mut lines = Vec::with_capacity(layouts.len());
    for paragraph in layouts.split_inclusive(|layout| matches!(layout, Layout::Blank)) {
        let widths = paragraph.iter().filter_map(|layout| match layout {
            Layout::Code { level, code, comment } if !comment.is_empty() => Some(width(*level, code)),
            _ => None,
        });
        let widest = widths
            .filter(|&width| width <= WIDEST_ALIGNED_CODE)
            .fold(COMMENT_COLUMN - SPACES_BEFORE_COMMENT, usize::max);
        // What stands before the latest trailing comment, with blanks in place of the code.
        let mut margin = String::new();
        lines.extend(paragraph.iter().map(|layout| match *layout {
            Layout::Blank => String::new(),
            Layout::Verbatim(text) => text.to_owned(),
            Layout::Code { level, ref code, comment: "" } => indented(level, code),
            Layout::Code { level, ref code, comment } => {
                let padding = " ".repeat(widest.saturating_sub(width(level, code)) + SPACES_BEFORE_COMMENT);
                let blanks: String = code.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
                margin = indented(level, &blanks) + &padding;
                indented(level, code) + &padding + comment
            }
            Layout::Comment { level, comment } => indented(level, comment),
            Layout::Continuation(comment) => margin.clone() + comment,
        }));
    }
    lines
}
