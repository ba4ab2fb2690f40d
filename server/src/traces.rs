//! Finds a trace's rows on the disk, for the command line and the server alike.

use std::fs;
use std::path::{Path, PathBuf};

use amdgcn_assembler::Files;
use amdgcn_assembler::wording::list;
use amdgcn_object::trace::Trace;

use crate::disk::Disk;

const ROWS_FILE: &str = "code.json";
/// An error names this many of the traces in a folder.
const TRACES_NAMED: usize = 4;

/// The file with the rows of the trace at `path`: that file itself, the `code.json` in that folder, or the one in the
/// only folder of a dispatch below it. The error is a whole message.
pub(crate) fn rows_file(path: &Path) -> Result<PathBuf, String> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    } else if path.join(ROWS_FILE).is_file() {
        return Ok(path.join(ROWS_FILE));
    }
    let entries = fs::read_dir(path).map_err(|error| unreadable(path, error))?;
    let mut folders =
        Vec::from_iter(entries.flatten().map(|entry| entry.path()).filter(|it| it.join(ROWS_FILE).is_file()));
    folders.sort();
    match &folders[..] {
        [] => Err(unreadable(path, format!("it has no `{ROWS_FILE}`, and no folder with one"))),
        [only] => Ok(only.join(ROWS_FILE)),
        _ => {
            let names = folders
                .iter()
                .take(TRACES_NAMED)
                .map(|it| format!("`{}`", it.file_name().unwrap_or_default().display()));
            Err(unreadable(path, format!("it holds {} traces; name one, such as {}", folders.len(), list(names, "or"))))
        }
    }
}

/// The error is a whole message.
pub(crate) fn read(rows_file: &Path) -> Result<Trace, String> {
    let bytes = Disk.read_bytes(rows_file).map_err(|error| unreadable(rows_file, error))?;
    Trace::read(&bytes).map_err(|error| unreadable(rows_file, error))
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> String {
    format!("cannot read `{}`: {cause}", path.display())
}
