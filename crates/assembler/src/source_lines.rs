//! The line of C, C++ or any other source that a line of compiler output came from, by `.file` and `.loc`, or by the
//! line markers of `clang -E`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use amdgcn_syntax::TokenKind;
use rustc_hash::FxHashMap;

use crate::SourceFile;
use crate::pass::string_value;
use crate::paths::normalize;
use crate::statements::tokens_of;

/// A compiler names its first source file before its first instruction. A file with none this early is not searched.
const OPENING_LINES: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompiledFrom {
    /// As the compiler gave it, or else beside the assembly. The file may not exist on this machine.
    pub path: PathBuf,
    /// Both count from 1.
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug)]
struct Mark {
    /// The line of the assembly on which the mark stands.
    at: u32,
    /// An index into the paths.
    path: usize,
    /// 0 where the code belongs to no line.
    line: u32,
    column: u32,
}

/// The marks of one file.
#[derive(Clone, Debug)]
pub struct SourceMarks {
    marks: Arc<Marks>,
    /// Where an edit ends, in the text that the marks were read from and in the present one.
    edit_ends: (u32, u32),
}

#[derive(Debug, Default)]
struct Marks {
    paths: Vec<PathBuf>,
    /// The `.loc` directives. Each applies up to the next one.
    locs: Vec<Mark>,
    /// The preprocessor's line markers. Each gives the source line of the line after it.
    markers: Vec<Mark>,
}

/// The values of the strings in a text, up to a comment. A compiler writes a byte outside ASCII in octal.
fn strings(text: &str) -> Vec<PathBuf> {
    let tokens = tokens_of(text);
    let quoted = tokens.iter().take_while(|token| token.span.text(text) != "source");
    let quoted = quoted.filter(|token| token.kind == TokenKind::String).map(|token| token.span.text(text));
    quoted.filter_map(string_value).map(|bytes| String::from_utf8_lossy(&bytes).into_owned().into()).collect()
}

/// The number after `keyword`, and the rest of the line.
fn numbered<'a>(line: &'a str, keyword: &str) -> Option<(u32, &'a str)> {
    let rest = line.strip_prefix(keyword)?.strip_prefix([' ', '\t'])?.trim_start();
    let (digits, rest) = rest.split_at(rest.find([' ', '\t']).unwrap_or(rest.len()));
    Some((digits.parse().ok()?, rest))
}

fn marker(line: &str) -> Option<(u32, &str)> {
    numbered(line, "#").or_else(|| numbered(line, "#line")).filter(|(_, rest)| rest.trim_start().starts_with('"'))
}

impl Marks {
    fn of(file: &SourceFile) -> Marks {
        let mut marks = Marks::default();
        let lines = || file.document.lines().map(str::trim_start);
        if !lines().take(OPENING_LINES).any(|line| numbered(line, ".file").or_else(|| marker(line)).is_some()) {
            return marks;
        }
        // File 0 gives the folder in which the compiler ran.
        let mut folder = file.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).to_owned();
        let mut numbers = FxHashMap::default();
        for (at, text) in (0..).zip(lines()).filter(|(_, text)| text.starts_with(['.', '#'])) {
            if let Some((number, rest)) = numbered(text, ".loc") {
                let mut places = rest.split_whitespace().map(|word| word.parse().unwrap_or(0));
                let (path, line) = numbers.get(&number).map_or((0, 0), |&path| (path, places.next().unwrap_or(0)));
                marks.locs.push(Mark { at, path, line, column: places.next().unwrap_or(0) });
            } else if let Some((number, rest)) = numbered(text, ".file") {
                let parts = strings(rest);
                numbers.insert(number, marks.paths.len());
                marks.paths.push(normalize(&parts.iter().fold(folder.clone(), |path, part| path.join(part))));
                if let (0, [first, _]) = (number, &parts[..]) {
                    folder.push(first);
                }
            } else if let Some((line, rest)) = marker(text) {
                let name = strings(rest).into_iter().next().unwrap_or_default();
                let is_file = !name.to_string_lossy().starts_with('<');
                marks.markers.push(Mark {
                    at,
                    path: marks.paths.len(),
                    line: if is_file { line } else { 0 },
                    column: 0,
                });
                marks.paths.push(normalize(&folder.join(name)));
            } else if text.starts_with(".size") && !marks.locs.is_empty() {
                // The function ends here, and the next function may have no `.loc` of its own.
                marks.locs.push(Mark { at, path: 0, line: 0, column: 0 });
            }
        }
        marks
    }
}

impl SourceMarks {
    pub fn of(file: &SourceFile) -> SourceMarks {
        SourceMarks { marks: Arc::new(Marks::of(file)), edit_ends: (0, 0) }
    }

    /// For the text after one edit, without reading it. The edited lines are taken to have the marks that they had.
    pub fn after_edit(&self, old_end: u32, new_end: u32) -> SourceMarks {
        SourceMarks { marks: self.marks.clone(), edit_ends: (old_end, new_end) }
    }

    pub fn compiled_from(&self, line: u32) -> Option<CompiledFrom> {
        let (Marks { paths, locs, markers }, (old_end, new_end)) = (&*self.marks, self.edit_ends);
        let moved = |mark: &Mark| {
            let at = mark.at.checked_sub(old_end).map_or(mark.at.min(new_end), |below| new_end + below);
            Mark { at, ..*mark }
        };
        let last = |marks: &[Mark]| {
            let above = &marks[..marks.partition_point(|mark| moved(mark).at <= line)];
            above.last().map(moved).filter(|mark| mark.line > 0)
        };
        let counted = || {
            let marker = last(markers)?;
            Some(Mark { line: marker.line.saturating_add((line - marker.at).saturating_sub(1)), ..marker })
        };
        let mark = last(locs).or_else(counted)?;
        Some(CompiledFrom { path: paths[mark.path].clone(), line: mark.line, column: mark.column.max(1) })
    }
}
