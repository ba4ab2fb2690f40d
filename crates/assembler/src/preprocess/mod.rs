//! The C preprocessor for `.S` files. It runs before the pass, once for each target, and keeps every line at its number.
//!
//! What it cannot settle it leaves to the pass as a [`Residue`]: a condition that depends on a missing header, a macro
//! that such a condition defines, and the place at which a header's lines come in.

mod predefined;
mod reader;
mod residue;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use amdgcn_syntax::MappedText;
use amdgcn_syntax::c::Define;
use rustc_hash::FxHashMap;

pub use predefined::{define_build_macros, define_target, target_macros};
pub(crate) use reader::{Input, preprocess};
pub(crate) use residue::Residue;

use crate::lines::{Body, InternedLine, LineFlags};
use crate::{BuildOptions, COMMENT_PREFIX, Document, FileId, FindingCode, Location, SourceFile};

const DIRECTIVES: [&str; 9] = ["define", "undef", "include", "if", "error", "warning", "pragma", "el", "endif"];
/// How the names of the predefined macros start, of those that code has a use for.
const PREDEFINED: [&str; 8] =
    ["__gfx", "__GFX", "__amdgcn_", "__AMD", "__LINE__", "__FILE__", "__COUNTER__", "__ASSEMBLER__"];

/// One reading of a file. A header that is included twice may give other lines each time.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub(crate) body: Body,
    /// The preprocessor's diagnostics, each with its line.
    pub(crate) complaints: Vec<(u32, FindingCode, String)>,
}

/// A `#define`'s name where it is written, in its definition or in a use.
#[derive(Clone, Debug)]
pub struct DefineMention {
    pub location: Location,
    pub define: Arc<Define>,
    /// `None` for a macro of the compiler or the build.
    pub definition: Option<Location>,
}

#[derive(Clone, Debug, Default)]
pub struct Preprocessed {
    /// The included files, which are numbered in this order after the main file. Each has its lines as written.
    pub(crate) headers: Vec<(SourceFile, Arc<Vec<InternedLine>>)>,
    /// The first is of the main file.
    pub(crate) readings: Vec<Reading>,
    pub(crate) inactive: Vec<(FileId, Range<u32>)>,
    /// Other processors may get other lines.
    pub(crate) reads_target: bool,
    /// As on each file's first reading, with maps to the columns of the written lines.
    rewritten: FxHashMap<(FileId, u32), MappedText>,
    /// Sorted by file and line.
    pub mentions: Vec<DefineMention>,
}

impl Preprocessed {
    /// What a line became, unless it is left as it is written.
    pub fn rewritten(&self, file: FileId, line: u32) -> Option<&MappedText> {
        self.rewritten.get(&(file, line))
    }

    pub fn mentions_on(&self, file: FileId, line: u32) -> &[DefineMention] {
        let key = |mention: &DefineMention| (mention.location.file, mention.location.line);
        let rest = &self.mentions[self.mentions.partition_point(|mention| key(mention) < (file, line))..];
        &rest[..rest.partition_point(|mention| key(mention) == (file, line))]
    }

    /// Whether the preprocessor has read the file, as it does not read one that `.include` names.
    pub fn has_read(&self, file: FileId) -> bool {
        file.0 as usize <= self.headers.len()
    }
}

fn extension(path: Option<&Path>) -> Option<&str> {
    path.and_then(Path::extension).and_then(|extension| extension.to_str())
}

/// Whether the build sends the file through the preprocessor, and that would change anything.
pub(crate) fn is_needed(document: &Document, lines: &[InternedLine], options: &BuildOptions) -> bool {
    let asks = |(number, line): (u32, &InternedLine)| {
        line.has(LineFlags::HAS_HINT) && {
            let text = document.line(number);
            let words = text.split_once(COMMENT_PREFIX).map_or("", |(_, words)| words);
            words.split([' ', '\t', ',']).any(|word| word == "preprocess") || text.contains("assembler-with-cpp")
        }
    };
    let extension = extension(options.path.as_deref());
    let is_asked = matches!(extension, Some("S" | "sx" | "h")) || options.preprocess || (0..).zip(lines).any(asks);
    // Text without a name may be for either tool. In llvm-mc's, `# if it is zero` is a comment.
    let has_effect = |line: &str| {
        let directive = line.trim_start().strip_prefix('#').map(|rest| if is_asked { rest.trim_start() } else { rest });
        let is_predefined = |(at, _): (usize, &str)| PREDEFINED.iter().any(|start| line[at..].starts_with(start));
        directive.is_some_and(|rest| DIRECTIVES.iter().any(|keyword| rest.starts_with(keyword)))
            || is_asked && (line.ends_with('\\') || line.match_indices("__").any(is_predefined))
    };
    let has_macros = !options.macros.is_empty() || is_asked && !options.defines.is_empty();
    (is_asked || extension.is_none()) && (has_macros || document.lines().any(has_effect))
}
