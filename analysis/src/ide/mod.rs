//! The queries behind the editor's features. Each one reads a finished [`Analysis`] through a [`View`].
//!
//! ```
//! use amdgcn_analysis::ide::{Point, View};
//! use amdgcn_analysis::{FileId, MemoryFiles, Options, analyze};
//!
//! let analysis = analyze("base = 4\nv_mov_b32 v[base], 0", &Options::default(), &MemoryFiles::default());
//! let definition = View::new(&analysis, FileId::MAIN).definition(Point { line: 1, column: 12 });
//! assert_eq!(definition.unwrap().line, 0);
//! ```

mod colours;
mod completion;
mod directives;
mod highlight;
mod hints;
mod hover;
mod index;
mod line;
mod macros;
mod mentions;
mod navigation;
mod outline;
mod page;
mod rename;
mod run;
mod signature;

pub use colours::Colour;
pub use completion::{Candidate, CandidateKind, Completions, fits};
pub use highlight::Highlight;
pub use hints::{Hint, HintKinds};
pub use hover::Hover;
pub(crate) use index::Index;
pub use navigation::{Link, Occurrence};
pub use outline::{Fold, OutlineEntry, OutlineKind};
pub use page::Page;
pub use rename::Refusal;

use crate::{Analysis, Dialect, Document, FileId, Item, Origin};
use line::SourceLine;

/// What an editor asks for unbidden (colours, hints, the outline) passes over lines of more bytes than this.
const LONGEST_LINE: usize = 4096;

/// A place between two characters. The column is a byte offset into the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub line: u32,
    pub column: u32,
}

/// One file of an analysis: the main file, or an include as the main file sees it.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    analysis: &'a Analysis,
    file: FileId,
}

impl<'a> View<'a> {
    pub fn new(analysis: &'a Analysis, file: FileId) -> View<'a> {
        View { analysis, file }
    }

    fn in_file(self, file: FileId) -> View<'a> {
        View { file, ..self }
    }

    fn views(self) -> impl Iterator<Item = View<'a>> {
        self.analysis.files().map(move |(file, _)| self.in_file(file))
    }

    fn document(self) -> &'a Document {
        &self.analysis.file(self.file).document
    }

    fn is_assembly(self) -> bool {
        matches!(self.analysis.dialect(), Dialect::Llvm | Dialect::Listing)
    }

    fn line(self, number: u32) -> SourceLine<'a> {
        SourceLine::new(self.file, number, self.document().line(number), self.analysis.lex_state(self.file, number))
    }

    /// `None` in a file of another language, and past the end.
    fn assembly_line(self, number: u32) -> Option<SourceLine<'a>> {
        (self.is_assembly() && number < self.document().line_count()).then(|| self.line(number))
    }

    fn is_overlong(self, line: u32) -> bool {
        self.document().line(line).len() > LONGEST_LINE
    }

    fn line_of(self, origin: Origin) -> SourceLine<'a> {
        self.in_file(self.analysis.frame(origin.frame).file).line(origin.line)
    }

    fn item(self, index: u32) -> &'a Item {
        &self.analysis.items()[index as usize]
    }

    /// Such as "line 3", or "line 3 of `wave.inc`" for another file.
    fn describe_line(self, file: FileId, line: u32) -> String {
        match self.analysis.file(file).path.as_ref().and_then(|path| path.file_name()).filter(|_| file != self.file) {
            Some(name) => format!("line {} of {}", line + 1, page::code(&name.to_string_lossy())),
            None => format!("line {}", line + 1),
        }
    }

    fn describe_origin(self, origin: Origin) -> String {
        self.describe_line(self.analysis.frame(origin.frame).file, origin.line)
    }
}

/// In memory order.
fn hex_bytes(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}
