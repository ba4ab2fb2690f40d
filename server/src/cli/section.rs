//! `amdgcn-ls encode --output`: writes a section's bytes, but only the right ones, and never over an input.

use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use amdgcn_analysis::{Analysis, Analyzer, Edit};
use amdgcn_assembler::{
    BuildOptions, C_EXTENSIONS, Cancellation, Document, FileId, Files, ItemKind, Location, SectionId,
};
use amdgcn_ide::edit::Checker;
use amdgcn_syntax::{LineTree, Span};

use super::input::{self, Flags, STDIN};
use super::source::{self, Source};
use super::{Failure, Status, file_name};
use crate::config::CONFIGURATION_NAME;
use crate::disk::{self, Disk};
use crate::include_graph::{INCLUDE_EXTENSIONS, SOURCE_EXTENSIONS, has_extension};

/// The disk, and a list of what has been read from it.
#[derive(Default)]
struct Inputs(RefCell<Vec<PathBuf>>);

impl Files for Inputs {
    fn read(&self, path: &Path) -> io::Result<Document> {
        Disk.read(path).inspect(|_| self.0.borrow_mut().push(disk::identity(path)))
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read_bytes(path).inspect(|_| self.0.borrow_mut().push(disk::identity(path)))
    }
}

pub(super) fn write(input: &Path, flags: &Flags, name: Option<&str>, output: &Path) -> Result<Status, Failure> {
    let is_stdout = output == Path::new(STDIN);
    if is_stdout && io::stdout().is_terminal() {
        return Err(Failure::new("raw bytes are not printed to a terminal; send the output to a file or a pipe"));
    }
    let source = Source::read(input)?;
    let (options, inputs) = (BuildOptions { skip_lints: true, ..flags.options_for(input)? }, Inputs::default());
    let analysis = Analyzer::default().analyze(&source.document, &options, &inputs, &Cancellation::default());
    let analysis = analysis.expect("nothing cancels it");
    let identity = disk::identity(output);
    if !is_stdout && (identity == disk::identity(input) || identity.ends_with(CONFIGURATION_NAME)) {
        return Err(Failure::new("the output would overwrite the input"));
    } else if !is_stdout && inputs.0.borrow().contains(&identity) {
        return Err(Failure::new(&format!(
            "the output would overwrite `{}`, which the input includes",
            output.display()
        )));
    } else if output.exists() && is_named_as_source(output) {
        return Err(Failure::new(&format!("the output would overwrite the source file `{}`", output.display())));
    } else if input::report_errors(&analysis) != Status::Clean {
        return Ok(Status::Errors);
    }
    let section = check_bytes_are_known(&analysis, &source, &options).and_then(|()| chosen_section(&analysis, name));
    let bytes = match section {
        Ok(section) => analysis.section_bytes(section),
        Err(cause) => {
            Failure::new(&format!("nothing is written: {cause}")).print();
            return Ok(Status::Errors);
        }
    };
    if is_stdout {
        source::print(&bytes)?
    } else {
        source::write(output, &bytes)?
    }
    Ok(Status::Clean)
}

fn is_named_as_source(path: &Path) -> bool {
    [&SOURCE_EXTENSIONS[..], &INCLUDE_EXTENSIONS, &C_EXTENSIONS].iter().any(|known| has_extension(path, known))
}

fn check_bytes_are_known(analysis: &Analysis, source: &Source, options: &BuildOptions) -> Result<(), String> {
    if !analysis.program().is_assembled() {
        return Err(format!("`{}` is not AMD GPU assembly in LLVM's syntax", file_name(analysis, FileId::MAIN)));
    }
    // Without an error, bytes may still depend on a symbol that the build has to give.
    let is_unknown = |kind: ItemKind| match kind {
        ItemKind::Instruction(id) => analysis.instruction(id).has_unknown(),
        other => other == ItemKind::Gap,
    };
    if let Some(item) = analysis.items().iter().find(|item| is_unknown(item.kind)) {
        let line = analysis.main_line(item.origin) + 1;
        return Err(format!("the bytes of line {line} are not known: `amdgcn-ls check` names what is missing"));
    }
    // Bytes that are not UTF-8 matter only if the sections would differ with another character in their place.
    let unread = unread_characters(analysis, source);
    let edits = Vec::from_iter(unread.iter().map(|&location| Edit { location, text: "?".into() }));
    match unread.first().filter(|_| Checker::new(options, &Disk).check_same_bytes(analysis, &edits).is_err()) {
        Some(Location { file, line, .. }) => Err(format!(
            "line {} of `{}` has a byte that is not UTF-8, as in Latin-1 text; write it as an escape such as `\\xe9`",
            line + 1,
            file_name(analysis, *file)
        )),
        None => Ok(()),
    }
}

/// Where, outside comments, reading has put U+FFFD in place of bytes that are not UTF-8.
fn unread_characters(analysis: &Analysis, main: &Source) -> Vec<Location> {
    let mut locations = Vec::new();
    for (file, source) in analysis.files() {
        let lines = (0..).zip(source.document.lines());
        let mut lines = lines.filter(|(_, text)| text.contains(char::REPLACEMENT_CHARACTER)).peekable();
        let is_utf8 = || match &source.path {
            Some(path) if file != FileId::MAIN => {
                Disk.read_bytes(path).is_ok_and(|bytes| str::from_utf8(&bytes).is_ok())
            }
            _ => str::from_utf8(&main.bytes).is_ok(),
        };
        if lines.peek().is_none() || is_utf8() {
            continue;
        }
        for (line, text) in lines {
            let tree = LineTree::parse(text, analysis.program().lex_state(file, line));
            let found = text.match_indices(char::REPLACEMENT_CHARACTER);
            let in_code = found.filter(|(start, _)| !tree.is_in_comment(*start as u32));
            let spans = in_code.map(|(start, character)| Span::new(start, start + character.len()));
            locations.extend(spans.map(|span| Location { file, line, span }));
        }
    }
    locations
}

/// `name` is that of a section, or of a function in it. Several sections may have one name, each in its own group.
fn chosen_section(analysis: &Analysis, name: Option<&str>) -> Result<SectionId, String> {
    let (program, wanted) = (analysis.program(), name.unwrap_or(".text"));
    let sections = || (0..).zip(analysis.sections()).filter(|&(id, _)| program.whole_section(id) == id);
    let with_section =
        |&function| Some((program.name(function), program.whole_section(program.label_of(function)?.place.section)));
    let functions = || program.functions().iter().filter_map(with_section);
    let Some((first, _)) = sections().find(|(_, section)| section.name == wanted) else {
        let holder = functions().find(|(function, _)| *function == wanted).map(|(_, section)| section);
        let known = listed(sections().map(|(_, section)| section.name.as_str()));
        return holder.ok_or_else(|| format!("there is no section `{wanted}`, only {known}"));
    };
    let filled = Vec::from_iter(sections().filter(|(_, it)| it.name == wanted && it.size > 0).map(|(id, _)| id));
    if filled.len() > 1 {
        let held = functions().filter(|(_, section)| filled.contains(section));
        return Err(format!(
            "{} sections are named `{wanted}`; give `--section` the name of a function in one of them: {}",
            filled.len(),
            listed(held.map(|(function, _)| function))
        ));
    }
    let others = sections().filter(|(_, it)| it.executable && it.size > 0 && it.name != wanted);
    let elsewhere = listed(others.map(|(_, section)| section.name.as_str()));
    if name.is_none() && !elsewhere.is_empty() {
        if filled.is_empty() {
            return Err(format!("`.text` is empty, and the code is in {elsewhere}; choose one with `--section`"));
        }
        super::print_to_stderr(&format!("Only `.text` is written. `--section` gives the code in {elsewhere}.\n"));
    }
    Ok(filled.first().copied().unwrap_or(first))
}

/// The first few names.
fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(names.take(8).map(|name| format!("`{name}`"))).join(", ")
}
