//! One file of an analysis, as the queries see it.

use amdgcn_analysis::Analysis;
use amdgcn_assembler::{Document, FileId, Item, Origin, Program, wording};

use crate::line::SourceLine;
use crate::page;

/// A line of more bytes than this gets no colours, hints or outline entry, since an editor asks for those all the time.
pub(crate) const LONGEST_LINE: usize = 4096;

/// A hover does not wait for the graph of a file with more items than this.
const QUICK_GRAPH: usize = 20_000;

/// A place between two characters. The column is a byte offset into the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub line: u32,
    pub column: u32,
}

/// One file of an analysis: the main file, or an include as the main file sees it.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(crate) analysis: &'a Analysis,
    pub(crate) program: &'a Program,
    pub(crate) file: FileId,
    /// A line of `file`, and the text that is read in its place.
    retyped: Option<(u32, &'a str)>,
}

impl<'a> View<'a> {
    pub fn new(analysis: &'a Analysis, file: FileId) -> View<'a> {
        View { analysis, program: analysis.program(), file, retyped: None }
    }

    /// The same view with newer text on one line. Completion and signature help use it before that text has been
    /// analysed.
    pub fn with_line(self, number: u32, text: &'a str) -> View<'a> {
        View { retyped: Some((number, text)), ..self }
    }

    /// Whether the control-flow graph is there or is quick to build. In a large file, it is there only once the lints
    /// have run.
    pub(crate) fn knows_flow(self) -> bool {
        self.retyped.is_none() && (self.analysis.has_graph() || self.program.items().len() <= QUICK_GRAPH)
    }

    pub(crate) fn in_file(self, file: FileId) -> View<'a> {
        View { file, retyped: self.retyped.filter(|_| file == self.file), ..self }
    }

    pub(crate) fn views(self) -> impl Iterator<Item = View<'a>> {
        self.program.files().map(move |(file, _)| self.in_file(file))
    }

    pub(crate) fn document(self) -> &'a Document {
        &self.program.file(self.file).document
    }

    pub(crate) fn is_assembly(self) -> bool {
        self.program.is_assembled()
    }

    pub(crate) fn line(self, number: u32) -> SourceLine<'a> {
        let retyped = self.retyped.filter(|(line, _)| *line == number);
        let text = retyped.map_or_else(|| self.program.code_line(self.file, number), |(_, text)| text);
        SourceLine::new(self.file, number, text, self.program.lex_state(self.file, number))
    }

    /// `None` in a file of another language, and past the end.
    pub(crate) fn assembly_line(self, number: u32) -> Option<SourceLine<'a>> {
        (self.is_assembly() && number < self.document().line_count()).then(|| self.line(number))
    }

    pub(crate) fn is_overlong(self, line: u32) -> bool {
        self.document().line(line).len() > LONGEST_LINE
    }

    pub(crate) fn line_of(self, origin: Origin) -> SourceLine<'a> {
        self.in_file(self.program.frame(origin.frame).file).line(origin.line)
    }

    pub(crate) fn item(self, index: u32) -> &'a Item {
        &self.program.items()[index as usize]
    }

    /// Such as "line 3", or "line 3 of `wave.inc`" for another file.
    pub(crate) fn describe_line(self, file: FileId, line: u32) -> String {
        match self.program.file(file).path.as_ref().and_then(|path| path.file_name()).filter(|_| file != self.file) {
            Some(name) => format!("line {} of {}", line + 1, page::code(&name.to_string_lossy())),
            None => format!("line {}", line + 1),
        }
    }

    pub(crate) fn describe_origin(self, origin: Origin) -> String {
        self.describe_line(self.program.frame(origin.frame).file, origin.line)
    }
}

/// The bytes in hex, in the order in which they lie in memory.
pub(crate) fn hex_bytes(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

/// Such as "12 VGPRs + 4 AGPRs".
pub(crate) fn live_text(live: amdgcn_flow::Live) -> String {
    let accumulators =
        if live.agprs > 0 { format!(" + {}", wording::count(live.agprs, "AGPR")) } else { String::new() };
    wording::count(live.vgprs, "VGPR") + &accumulators
}
