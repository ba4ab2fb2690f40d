//! Reading and writing files, for the command line and the server alike.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use amdgcn_assembler::limits::FILE_BYTES;
use amdgcn_assembler::{Document, Files};
use bstr::ByteSlice;

pub(crate) struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Document> {
        self.read_bytes(path).map(|bytes| document_of(&bytes))
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Asked first, because opening a pipe waits for a writer.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        read_file(path)
    }
}

/// Reads a file of any kind: a user may name a pipe on the command line.
pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > FILE_BYTES {
        return Err(too_large());
    }
    read_stream(file, size as usize)
}

pub(crate) fn read_stream(stream: impl Read, expected_size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected_size);
    let size = stream.take(FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if size as u64 > FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MiB", FILE_BYTES >> 20))
}

/// Editors do not count a byte order mark as a column, so it is left out.
pub(crate) fn document_of(bytes: &[u8]) -> Document {
    Document::new(&bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).to_str_lossy())
}

/// One name for a file however it is reached, even if it has not been saved yet.
pub(crate) fn identity(path: &Path) -> PathBuf {
    let through_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(through_folder).unwrap_or_else(|| path.to_owned())
}

/// Whether two paths are hard links to one file.
#[cfg(unix)]
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let number = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    number(one).is_some() && number(one) == number(other)
}

/// Writing to one hard link leaves the others alone here.
#[cfg(not(unix))]
pub(crate) fn is_same_file(_one: &Path, _other: &Path) -> bool {
    false
}

/// A reader finds the old content or the new, never a part, also if the disk is full or the process is stopped.
///
/// That takes a new file in the old one's place. Where a new file would lose the old one's hard links or its owner, the
/// old one is overwritten instead, while a whole copy of the new content lies beside it.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_atomically_with(path, |file| file.write_all(bytes))
}

/// As [`write_atomically`], for content that is too large to be held whole.
pub(crate) fn write_atomically_with(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe must not be replaced by a file.
        return write(&mut File::create(path)?);
    } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    // A symbolic link stays a link.
    let path = identity(path);
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut new = builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    let can_replace = old.as_ref().is_none_or(|old| takes_over(new.as_file(), old));
    old.map(|old| new.as_file().set_permissions(old.permissions())).transpose()?;
    write(new.as_file_mut())?;
    new.as_file().sync_all()?;
    if can_replace {
        return new.persist(path).map(drop).map_err(|failure| failure.error);
    }
    let mut file = File::options().write(true).open(&path)?;
    let copied = new.rewind().and_then(|()| io::copy(&mut new, &mut file));
    let written = copied.and_then(|size| file.set_len(size)).and_then(|()| file.sync_all());
    written.or_else(|error| {
        let (_, copy) = new.keep()?;
        Err(io::Error::other(format!("{error}; its new content is in `{}`", copy.display())))
    })
}

/// Gives a new file the owner and the group of an old one, and says whether it can then stand in for it.
#[cfg(unix)]
fn takes_over(new: &File, old: &fs::Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    let has_owner = || new.metadata().is_ok_and(|new| (new.uid(), new.gid()) == (old.uid(), old.gid()));
    old.nlink() == 1 && (has_owner() || fchown(new, Some(old.uid()), Some(old.gid())).is_ok())
}

/// The standard library tells neither a file's owner nor its links here.
#[cfg(not(unix))]
fn takes_over(_new: &File, _old: &fs::Metadata) -> bool {
    true
}
