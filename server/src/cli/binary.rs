//! Code objects on the command line: choosing among those in a file, and analysing each as its disassembly.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use amdgcn_analysis::{Analysis, Diagnostic};
use amdgcn_assembler::wording::{count, list};
use amdgcn_assembler::{BuildOptions, Document};
use amdgcn_object::limits::FILE_BYTES;
use amdgcn_object::{CodeObject, Location, MAGIC_BYTES, Source, is_binary};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Failure;
use super::input::{self, Flags, Lints, unreadable};
use crate::config::values::TargetName;
use crate::disk;

/// A message that asks for a choice lists this many code objects.
const MOST_LISTED: usize = 10;
/// How the names of code objects and bundles end.
pub(super) const EXTENSIONS: [&str; 3] = ["co", "hsaco", "hipfb"];

/// One analysis of a file. Source has one, and a binary has one for each of its code objects.
pub(super) struct Unit {
    pub(super) analysis: Analysis,
    pub(super) object: Option<Disassembled>,
}

pub(super) struct Disassembled {
    /// As `disassemble --object` takes it. `None` if the file has no other.
    number: Option<usize>,
    target: String,
    source: Source,
    /// Where the code object starts in the file. `None` if it is compressed there.
    file_offset: Option<usize>,
}

/// Whether it is a regular file that starts as a binary does. A pipe could be read only once, and counts as text.
pub(crate) fn is_binary_file(path: &Path) -> bool {
    let mut start = Vec::new();
    let mut read = || File::open(path)?.take(MAGIC_BYTES as u64).read_to_end(&mut start);
    path.is_file() && read().is_ok() && is_binary(&start)
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let read = || match is_binary_file(path) {
        _ if path == Path::new(input::STDIN) => disk::read_stream(io::stdin(), 0),
        false => disk::read_file(path),
        true if path.metadata()?.len() <= FILE_BYTES => std::fs::read(path),
        true => Err(io::Error::other(format!("it is larger than the limit of {} GiB", FILE_BYTES >> 30))),
    };
    read().map_err(|error| unreadable(path, &error))
}

pub(super) struct Selection<'a> {
    /// Each with its number in the file.
    pub(super) objects: Vec<(usize, CodeObject<'a>)>,
    total: usize,
    file: &'a [u8],
}

impl<'a> Selection<'a> {
    /// Keeps the code object with this number, and those that have this kernel.
    pub(super) fn narrow(&mut self, path: &Path, number: Option<usize>, kernel: Option<&str>) -> Result<(), Failure> {
        let lacks = |what: String| {
            Failure::new(&format!("`{}` has no {what}; `disassemble --list` shows what it has", path.display()))
        };
        if let Some(wanted) = number {
            self.objects.retain(|(number, _)| *number == wanted);
            self.objects.first().ok_or_else(|| lacks(format!("such code object as number {wanted}")))?;
        }
        if let Some(wanted) = kernel {
            self.objects.retain(|(_, object)| object.kernels.iter().any(|name| name == wanted));
            self.objects.first().ok_or_else(|| lacks(format!("kernel `{wanted}`")))?;
        }
        Ok(())
    }

    /// Analyses one of the code objects as its disassembly: all of it, or one kernel with what that refers to.
    pub(super) fn analyse(
        &self,
        (number, object): &(usize, CodeObject),
        kernel: Option<&str>,
        options: &BuildOptions,
    ) -> Result<Unit, amdgcn_object::Error> {
        // The object says what it is for, and no build defines anything in it.
        let BuildOptions { path, severities, launch, skip_lints, .. } = options.clone();
        let options = BuildOptions { path, severities, launch, skip_lints, ..BuildOptions::default() };
        let mut source = object.disassemble(kernel)?;
        let analysis = input::analyse(&Document::new(&std::mem::take(&mut source.text)), &options);
        let start = object.bytes().as_ptr();
        let file_offset = self.file.as_ptr_range().contains(&start).then(|| start.addr() - self.file.as_ptr().addr());
        let number = (self.total > 1).then_some(*number);
        let object = Disassembled { number, target: object.target.to_string(), source, file_offset };
        Ok(Unit { analysis, object: Some(object) })
    }

    /// Fails with a list of the code objects if there are several.
    pub(super) fn only(&self, path: &Path) -> Result<&(usize, CodeObject<'a>), Failure> {
        let several = match &self.objects[..] {
            [only] => return Ok(only),
            several => several,
        };
        let headings = several.iter().take(MOST_LISTED).map(|(number, object)| heading(*number, object));
        let more = (several.len() > MOST_LISTED).then(|| "`disassemble --list` shows the rest.".to_owned());
        let (file, rows) = (path.display(), Vec::from_iter(headings.chain(more)).join("\n"));
        let advice = "choose one with `--target`, `--kernel` or `--object`";
        Err(Failure::new(&format!("`{file}` has {} code objects; {advice}\n{rows}", several.len())))
    }
}

pub(super) fn heading(number: usize, object: &CodeObject) -> String {
    format!("{number}: {}, {}", object.target, count(object.kernels.len(), "kernel"))
}

/// The code objects for any of `targets`, or all if none is given.
pub(super) fn select<'a>(path: &Path, bytes: &'a [u8], targets: &[String]) -> Result<Selection<'a>, Failure> {
    let objects = amdgcn_object::code_objects(bytes).map_err(|error| unreadable(path, &error))?;
    let mut held = Vec::from_iter(objects.iter().map(|object| object.target.to_string()));
    let is_wanted =
        |object: &CodeObject| targets.is_empty() || targets.iter().any(|target| object.target.suits(target));
    let selected = Vec::from_iter((1..).zip(objects).filter(|(_, object)| is_wanted(object)));
    if selected.is_empty() {
        held.sort();
        held.dedup();
        let (wanted, held) = (list(targets.iter().cloned(), "or"), list(held, "and"));
        return Err(Failure::new(&format!("`{}` has no code for {wanted}, only for {held}", path.display())));
    }
    Ok(Selection { objects: selected, total: held.len(), file: bytes })
}

impl Flags {
    /// Hands each unit of a file to `visit` and frees it again, since a library holds thousands.
    pub(super) fn analyse_units<T: Send>(
        &self,
        path: &Path,
        lints: Lints,
        visit: impl Fn(Unit) -> T + Sync,
    ) -> Result<Vec<T>, Failure> {
        match is_binary_file(path) {
            true => self.analyse_objects(path, &[], lints, visit),
            false => Ok(vec![visit(Unit { analysis: self.analyse(path, lints)?, object: None })]),
        }
    }

    /// Takes the code objects for any of `targets`, or else for `--target`.
    pub(super) fn analyse_objects<T: Send>(
        &self,
        path: &Path,
        targets: &[TargetName],
        lints: Lints,
        visit: impl Fn(Unit) -> T + Sync,
    ) -> Result<Vec<T>, Failure> {
        let options = BuildOptions { skip_lints: lints == Lints::Skip, ..self.options_for(path)? };
        let targets =
            Vec::from_iter(targets.iter().cloned().map(String::from).chain(options.command_line.target.clone()));
        let bytes = read(path)?;
        let mut selection = select(path, &bytes, &targets)?;
        let objects = std::mem::take(&mut selection.objects);
        let analyse =
            |object| selection.analyse(&object, None, &options).map(&visit).map_err(|error| unreadable(path, &error));
        objects.into_par_iter().map(analyse).collect()
    }
}

impl Disassembled {
    /// Such as "object 2, gfx942", unless the file has no other.
    pub(super) fn label(&self) -> Option<String> {
        self.number.map(|number| format!("object {number}, {}", self.target))
    }

    /// Lines count from 0.
    pub(super) fn locate(&self, line: u32) -> Option<Location<'_>> {
        self.source.locate(line)
    }

    /// The bytes of the file that a line of the disassembly stands for.
    pub(super) fn file_range(&self, line: u32) -> Option<Range<usize>> {
        let (start, bytes) = (self.file_offset?, self.source.bytes_of(line)?);
        Some(start + bytes.start as usize..start + bytes.end as usize)
    }

    /// Says in the messages where in the binary they are. No fix can be applied there.
    pub(super) fn annotated(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let mut diagnostic = Diagnostic { fixes: Vec::new(), ..diagnostic.clone() };
        let place = self.locate(diagnostic.location.line).map(|location| location.to_string());
        let parts = Vec::from_iter(place.into_iter().chain(self.label()));
        diagnostic.message.extend((!parts.is_empty()).then(|| format!(" [{}]", parts.join(", "))));
        for note in diagnostic.related.iter_mut().chain(&mut diagnostic.path) {
            note.message.extend(self.locate(note.location.line).map(|location| format!(" [{location}]")));
        }
        diagnostic
    }

    /// Adds to a JSON object the keys that name the code object and, for a line, the place in it.
    pub(super) fn add_keys(&self, record: &mut Value, line: Option<u32>) {
        record["target"] = json!(self.target);
        record["object"] = json!(self.number.unwrap_or(1));
        if let Some(location) = line.and_then(|line| self.locate(line)) {
            // An access in a function is reported for the kernel that calls it.
            if record.get("kernel").is_none() {
                record["kernel"] = json!(location.symbol);
            }
            record["symbol"] = json!(location.symbol);
            record["offset"] = json!(location.offset);
        }
    }
}
