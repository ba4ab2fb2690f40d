//! Drives the preprocessor over a file and its headers, and turns what it gives into lines for the pass.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use amdgcn_isa::Processor;
use amdgcn_syntax::c::{
    CToken, ComplaintKind, Define, HeaderTest, Language, Limits, LineIndex, LogicalLine, Overflow, Preprocessor,
    SourceId, Step,
};
use amdgcn_syntax::{MappedText, Span, SpanMap};
use rustc_hash::FxHashMap;

use super::{DefineMention, Preprocessed, Reading, Residue, define_build_macros, define_target, extension};
use crate::limits::{EXPANDED_BYTES, EXPANDED_LINE_BYTES, EXPANDED_LINES, NESTING};
use crate::lines::{Body, InternedLine, LineCache};
use crate::paths::normalize;
use crate::statements::Interner;
use crate::{BuildOptions, Cancellation, Cancelled, FileId, Files, Location, SourceFile, codes};

const LIMITS: Limits = Limits { bytes: EXPANDED_BYTES, line_bytes: EXPANDED_LINE_BYTES as u64, nesting: NESTING };
/// What an `#include` counts against the limit on lines, besides the header's own.
const LINES_PER_INCLUDE: u64 = 20;
const SYMBOL_DIRECTIVES: [&str; 6] = [".ifdef", ".ifndef", ".ifnotdef", ".set", ".equ", ".equiv"];

struct KnownFile {
    source: SourceFile,
    written: Arc<Vec<InternedLine>>,
    text: Arc<str>,
    index: LineIndex,
    first_reading: SourceId,
    is_once: bool,
}

struct Reader<'a> {
    preprocessor: Preprocessor,
    options: &'a BuildOptions,
    disk: &'a dyn Files,
    interner: &'a mut Interner,
    line_cache: &'a mut LineCache,
    files: Vec<KnownFile>,
    /// By including file and written name, so that a repeated include does not reach the disk again.
    found: FxHashMap<(FileId, String, bool), Option<FileId>>,
    included_lines: u64,
    result: Preprocessed,
}

pub(crate) struct Input<'a> {
    pub(crate) main: &'a SourceFile,
    pub(crate) lines: &'a Arc<Vec<InternedLine>>,
    pub(crate) options: &'a BuildOptions,
    pub(crate) files: &'a dyn Files,
    pub(crate) cancellation: &'a Cancellation,
}

pub(crate) fn preprocess(
    Input { main, lines, options, files: disk, cancellation }: Input,
    processor: Processor,
    interner: &mut Interner,
    line_cache: &mut LineCache,
) -> Result<Preprocessed, Cancelled> {
    let text: Arc<str> = main.document.joined().into();
    let preprocessor = started(text.clone(), processor, options);
    let (files, found, result) = Default::default();
    let mut reader =
        Reader { preprocessor, options, disk, interner, line_cache, files, found, included_lines: 0, result };
    reader.add_file(main.clone(), lines.clone(), text);
    reader.begin_reading(FileId::MAIN);
    while let Some(line) = reader.next_line() {
        cancellation.check()?;
        reader.take(line);
    }
    Ok(reader.finish())
}

fn started(text: Arc<str>, processor: Processor, options: &BuildOptions) -> Preprocessor {
    let mut preprocessor = Preprocessor::new(text, Language::Assembly, LIMITS);
    define_target(&mut preprocessor, processor);
    preprocessor.predefine("__ASSEMBLER__ 1");
    preprocessor.predefine("__clang_major__ 22");
    let path = options.path.as_deref().unwrap_or(Path::new("<stdin>"));
    preprocessor.predefine(&format!("__FILE__ {:?}", path.to_string_lossy()));
    for (feature, name) in [("xnack", "__amdgcn_feature_xnack__"), ("sramecc", "__amdgcn_feature_sramecc__")] {
        let ids =
            [&options.command_line, &options.configuration, &options.editor].map(|setting| setting.target.as_deref());
        let sign = ids.into_iter().flatten().next().and_then(|id| id.split_once(feature)).map(|(_, rest)| rest);
        sign.inspect(|sign| preprocessor.predefine(&format!("{name} {}", u8::from(!sign.starts_with('-')))));
    }
    define_build_macros(&mut preprocessor, options);
    // A header by itself lacks what its includer defines.
    if extension(options.path.as_deref()) == Some("h") {
        preprocessor.miss_header();
    }
    preprocessor
}

/// Whether the text tests, sets or declares the name in the assembler's own way, which expanding it would break.
fn is_assembler_name(text: &str, name: &str) -> bool {
    let is_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let lead = before.trim_end_matches([' ', '\t']);
        let is_assigned = (lead.is_empty() || lead.ends_with('\n')) && after.trim_start().starts_with('=');
        let is_whole = !before.ends_with(is_name) && !after.starts_with(is_name);
        is_whole && (is_assigned || before.ends_with('\\') || SYMBOL_DIRECTIVES.iter().any(|word| lead.ends_with(word)))
    })
}

/// Where an `#include` in the file `includer` looks for a header, in order.
fn search_paths(includer: &SourceFile, name: &str, is_angled: bool, options: &BuildOptions) -> Vec<PathBuf> {
    let beside = includer.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
    let own_folder = Some(beside).filter(|_| !is_angled);
    let folders = own_folder.into_iter().chain(options.include_folders.iter().map(PathBuf::as_path));
    folders.filter(|_| !name.is_empty()).map(|folder| normalize(&folder.join(name))).collect()
}

impl Reader<'_> {
    fn next_line(&mut self) -> Option<LogicalLine> {
        self.preprocessor.next_line(&mut |HeaderTest { source, name, is_angled }| {
            let includer = &self.files[self.result.readings[source.0 as usize].body.file.0 as usize].source;
            let paths = search_paths(includer, name, is_angled, self.options);
            let is_found = paths.iter().any(|path| self.disk.read(path).is_ok());
            // The compiler may find a system header in folders of its own.
            (is_found || !is_angled).then_some(is_found)
        })
    }

    fn add_file(&mut self, source: SourceFile, written: Arc<Vec<InternedLine>>, text: Arc<str>) -> FileId {
        for (name, _) in self.options.defines.iter().filter(|(name, _)| is_assembler_name(&text, name)) {
            self.preprocessor.spare(name);
        }
        self.result.reads_target |=
            ["__gfx", "__GFX", "__amdgcn_", "__AMDGCN_"].iter().any(|start| text.contains(start));
        let (index, first_reading) = (LineIndex::new(&text), SourceId(self.result.readings.len() as u32));
        self.files.push(KnownFile { source, written, text, index, first_reading, is_once: false });
        FileId(self.files.len() as u32 - 1)
    }

    fn begin_reading(&mut self, file: FileId) {
        let body = Body { lines: self.files[file.0 as usize].written.clone(), file, first_line: 0 };
        self.result.readings.push(Reading { body, complaints: Vec::new() });
    }

    fn file_of(&self, source: SourceId) -> (FileId, &KnownFile) {
        let file = self.result.readings[source.0 as usize].body.file;
        (file, &self.files[file.0 as usize])
    }

    fn location(&self, source: SourceId, span: Span) -> Location {
        let (file, known) = self.file_of(source);
        let (line, span) = known.index.place(span);
        Location { file, line, span }
    }

    fn mention(&mut self, source: SourceId, span: Span, define: Arc<Define>) {
        if self.file_of(source).1.first_reading == source {
            let definition = (define.source != SourceId::MADE).then(|| self.location(define.source, define.span));
            self.result.mentions.push(DefineMention { location: self.location(source, span), define, definition });
        }
    }

    fn take(&mut self, LogicalLine { source, span, step }: LogicalLine) {
        for (name, define) in Vec::from_iter(self.preprocessor.take_uses()) {
            self.mention(source, name, define);
        }
        let (file, known) = self.file_of(source);
        let (first, last) = (known.index.line_of(span.start), known.index.line_of(span.end));
        let is_first_reading = known.first_reading == source;
        if first == last && matches!(step, Step::Code { is_expanded: false, .. }) {
            return;
        }
        self.lines_of(source)[first as usize..=last as usize].fill(InternedLine::BLANK);
        match step {
            Step::Code { tokens, .. } => self.rewrite(source, &tokens),
            Step::Skipped if is_first_reading => match self.result.inactive.last_mut() {
                Some((other, lines)) if *other == file && lines.end == first => lines.end = last + 1,
                _ => self.result.inactive.push((file, first..last + 1)),
            },
            Step::Define(define) => {
                if self.preprocessor.is_in_doubt() {
                    self.leave(source, first, Residue::MayDefine(&define.name));
                }
                self.mention(source, define.span, define);
            }
            Step::Include { name, is_angled, span } => self.include(source, &name, is_angled, span),
            Step::Once => self.files[file.0 as usize].is_once = true,
            Step::Undecided(directive) => self.leave(source, first, Residue::Condition(directive)),
            Step::Failed => self.leave(source, first, Residue::Failed),
            Step::Skipped | Step::Done => {}
        }
    }

    fn lines_of(&mut self, source: SourceId) -> &mut [InternedLine] {
        Arc::make_mut(&mut self.result.readings[source.0 as usize].body.lines).as_mut_slice()
    }

    fn leave(&mut self, source: SourceId, line: u32, residue: Residue) {
        let interned = InternedLine::of_statement(&residue.text(), self.interner);
        self.lines_of(source)[line as usize] = interned;
    }

    /// The tokens go on the line of the first, at its indentation, which matters in metadata.
    fn rewrite(&mut self, source: SourceId, tokens: &[CToken]) {
        let Some(first) = tokens.first() else { return };
        let spelt = self.preprocessor.spell(tokens);
        let Location { file, line, .. } = self.location(source, first.call.unwrap_or(first.span));
        let known = &self.files[file.0 as usize];
        let whole = known.index.span_of(line).unwrap_or_default();
        let written = whole.text(&known.text);
        let indented = [&written[..written.len() - written.trim_start().len()], &spelt.text].concat();
        if known.first_reading == source {
            let mut columns = SpanMap::default();
            columns.push_replacement(Span::default(), whole.start as usize);
            columns.push_copy(Span::new(0, written.len()));
            columns.push_replacement(Span::new(written.len(), written.len()), known.text.len() - whole.end as usize);
            let mut mapped = spelt;
            mapped.map = mapped.map.after(&columns);
            self.result.rewritten.insert((file, line), mapped);
        }
        let interned = InternedLine::BLANK.rewritten(&indented, self.interner);
        self.lines_of(source)[line as usize] = interned;
    }

    fn include(&mut self, source: SourceId, name: &str, is_angled: bool, span: Span) {
        let place = self.location(source, span);
        let key = (place.file, name.to_owned(), is_angled);
        let mut file = self.found.get(&key).copied().unwrap_or_else(|| self.load(name, is_angled, source, place.line));
        self.found.insert(key, file);
        let mut reading = None;
        if let Some(header) = file.filter(|header| !self.files[header.0 as usize].is_once) {
            let known = &self.files[header.0 as usize];
            let was_within_limit = self.included_lines <= EXPANDED_LINES;
            self.included_lines += known.written.len() as u64 + LINES_PER_INCLUDE;
            if self.included_lines <= EXPANDED_LINES {
                reading = self.preprocessor.enter(known.text.clone()).map(|entered| entered.0 as usize);
            } else if was_within_limit {
                let message = format!("headers add more than {EXPANDED_LINES} lines");
                self.result.readings[source.0 as usize].complaints.push((place.line, codes::LIMIT_EXCEEDED, message));
            }
            match reading {
                Some(_) => self.begin_reading(header),
                None => file = None,
            }
        }
        if file.is_none() {
            self.preprocessor.miss_header();
        }
        let written = place.span.text(self.files[place.file.0 as usize].source.document.line(place.line)).to_owned();
        let residue = Residue::Include { name: &written, file: file.map(|file| file.0), reading };
        let (text, mut mapped) = (residue.text(), MappedText::default());
        mapped.push_replacement(&text[..text.len() - written.len()], Span::new(0, place.span.start as usize));
        mapped.push_copy(&written, place.span.start as usize);
        self.result.rewritten.entry((place.file, place.line)).or_insert(mapped);
        self.leave(source, place.line, residue);
    }

    /// A header that is not found is no error, since the compiler has folders of its own.
    fn load(&mut self, name: &str, is_angled: bool, source: SourceId, line: u32) -> Option<FileId> {
        for path in search_paths(&self.file_of(source).1.source, name, is_angled, self.options) {
            if let Some(known) = self.files.iter().position(|file| file.source.path.as_ref() == Some(&path)) {
                return Some(FileId(known as u32));
            }
            match self.disk.read(&path) {
                Ok(document) => {
                    let (written, text) = (self.line_cache.lines(&document, self.interner), document.joined().into());
                    return Some(self.add_file(SourceFile { path: Some(path), document }, written, text));
                }
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(error) => {
                    let message = format!("cannot read `{}`: {error}", path.display());
                    self.result.readings[source.0 as usize].complaints.push((line, codes::MISSING_INCLUDE, message));
                    return None;
                }
            }
        }
        if !name.is_empty() && !self.preprocessor.is_in_doubt() {
            let message = format!(
                "`{name}` is not found, so the lines below that may use its macros are not checked; add its folder \
                 with `-I`, or in `.amdgcn-ls.toml`"
            );
            self.result.readings[source.0 as usize].complaints.push((line, codes::MISSING_HEADER, message));
        }
        None
    }

    fn finish(mut self) -> Preprocessed {
        for complaint in self.preprocessor.complaints() {
            let code = match complaint.kind {
                ComplaintKind::Directive => codes::INVALID_DIRECTIVE,
                ComplaintKind::Arguments => codes::MACRO_ARGUMENTS,
                ComplaintKind::Unbalanced => codes::UNBALANCED_BLOCK,
                ComplaintKind::Error => codes::USER_ERROR,
                ComplaintKind::Warning => codes::USER_WARNING,
                ComplaintKind::Limit(_) => codes::LIMIT_EXCEEDED,
            };
            let message = match complaint.kind {
                ComplaintKind::Limit(Overflow::Bytes) => {
                    format!("`#define`s and headers expand to more than {} MiB of text", EXPANDED_BYTES >> 20)
                }
                ComplaintKind::Limit(Overflow::LineBytes) => {
                    format!("`#define`s make more than {} MiB of text for one line", EXPANDED_LINE_BYTES >> 20)
                }
                ComplaintKind::Limit(Overflow::Nesting) => {
                    format!("`#define`s or headers nest more than {NESTING} deep")
                }
                _ => complaint.message.clone(),
            };
            let line = self.location(complaint.source, complaint.span).line;
            self.result.readings[complaint.source.0 as usize].complaints.push((line, code, message));
        }
        self.result.mentions.sort_by_key(|mention| (mention.location.file, mention.location.line));
        self.result.headers = self.files.into_iter().skip(1).map(|file| (file.source, file.written)).collect();
        self.result
    }
}
