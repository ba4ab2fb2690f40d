//! From a `launch` request to a debugger, and the client's names for that run's files and waves.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use amdgcn_assembler::{BuildOptions, Document, FileId, Files, Location, normalize};
use amdgcn_debugger::{Debugger, Interrupt};
use amdgcn_emulator::WaveId;
use serde_json::{Value, json};

use super::client::Client;
use super::protocol::{LaunchArguments, Source, Table};
use crate::cli::is_binary_file;
use crate::cli::run::Invocation;
use crate::config::Settings;
use crate::disk::{self, Disk};

/// What the client asks for the source of a code object by. No other source lacks a file.
const DISASSEMBLY_REFERENCE: u32 = 1;

pub(super) struct Launched {
    pub(super) debugger: Debugger,
    pub(super) invocation: Invocation,
    /// `None` leaves it to whether there are breakpoints.
    pub(super) stops_on_entry: Option<bool>,
    pub(super) is_without_debugging: bool,
    files: Vec<SourceFile>,
}

struct SourceFile {
    id: FileId,
    identity: PathBuf,
    /// As the client spells it.
    path: String,
    is_disassembly: bool,
}

/// The client's unsaved text, by the identity of each file, before the disk.
struct UnsavedFiles<'a>(HashMap<PathBuf, (&'a str, &'a str)>);

impl Files for UnsavedFiles<'_> {
    fn read(&self, path: &Path) -> io::Result<Document> {
        self.read_bytes(path).map(|bytes| disk::document_of(&bytes))
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&identity(path)).map_or_else(|| Disk.read_bytes(path), |(_, text)| Ok(text.as_bytes().to_vec()))
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn identity(path: &Path) -> PathBuf {
    disk::identity(&absolute(path))
}

impl Launched {
    pub(super) fn new(arguments: LaunchArguments, interrupt: Interrupt) -> Result<Launched, String> {
        if let Some(folder) = arguments.cwd.filter(|folder| !folder.as_os_str().is_empty()) {
            std::env::set_current_dir(&folder)
                .map_err(|error| format!("cannot work in `{}`: {error}", folder.display()))?;
        }
        let invocation = Invocation::parse(&arguments.args.unwrap_or_default())?;
        let sources: BTreeMap<String, String> = Table::contents(arguments.sources);
        let unsaved = sources.iter().map(|(name, text)| (identity(Path::new(name)), (name.as_str(), text.as_str())));
        let unsaved = UnsavedFiles(unsaved.collect());
        let (program, mut weakest) = (absolute(Path::new(&arguments.program)), BuildOptions::default());
        let (settings, _) = Settings::read(&Table::contents(arguments.settings));
        settings.layer.apply(&absolute(Path::new(".")), &mut weakest, |options| &mut options.editor);

        let analysis = Arc::new(invocation.analyse(&program, weakest, &unsaved)?);
        let explain = |error: amdgcn_runner::Error| error.text(&analysis);
        let prepared = amdgcn_runner::prepare(&analysis, &invocation.request(Path::new(""))).map_err(explain)?;
        invocation.check_savings(&analysis, &prepared)?;
        let debugger =
            Debugger::new(analysis.clone(), Arc::new(prepared), invocation.options(), interrupt).map_err(explain)?;
        let files = analysis.files().map(|(id, file)| {
            let path = file.path.as_deref().unwrap_or(&program);
            let (identity, on_disk) = (identity(path), normalize(&absolute(path)));
            let name = unsaved.0.get(&identity).map(|(name, _)| (*name).to_owned());
            let is_disassembly = id == FileId::MAIN && name.is_none() && is_binary_file(path);
            SourceFile { id, identity, path: name.unwrap_or_else(|| on_disk.display().to_string()), is_disassembly }
        });
        Ok(Launched {
            files: files.collect(),
            debugger,
            invocation,
            stops_on_entry: arguments.stop_on_entry.map(|switch| switch.0),
            is_without_debugging: arguments.no_debug.is_some_and(|switch| switch.0),
        })
    }

    pub(super) fn file_of(&self, source: &Source) -> Option<FileId> {
        if source.source_reference == Some(DISASSEMBLY_REFERENCE) {
            return Some(FileId::MAIN);
        }
        let wanted = identity(Path::new(source.path.as_ref()?));
        self.files.iter().find(|file| file.identity == wanted).map(|file| file.id)
    }

    pub(super) fn source(&self, id: FileId) -> Value {
        let Some(file) = self.files.iter().find(|file| file.id == id) else { return Value::Null };
        let name = Path::new(&file.path).file_name().unwrap_or_default().to_string_lossy();
        match file.is_disassembly {
            true => json!({"name": format!("{name}.amdgcn"), "sourceReference": DISASSEMBLY_REFERENCE}),
            false => json!({"name": name, "path": file.path}),
        }
    }

    /// An object with the keys `source`, `line` and `column`.
    pub(super) fn place(&self, location: Location, client: &Client) -> Value {
        let text = self.debugger.analysis().file(location.file).document.line(location.line);
        let column = text.get(..location.span.start as usize).unwrap_or("").encode_utf16().count();
        json!({
            "source": self.source(location.file),
            "line": location.line + client.first_line(),
            "column": column + client.first_column(),
        })
    }

    /// Waves count from 1 through the whole launch.
    pub(super) fn thread_id(&self, wave: WaveId) -> u32 {
        wave.workgroup * self.debugger.prepared().launch.waves_per_workgroup() + wave.wave + 1
    }

    pub(super) fn wave(&self, thread_id: u32) -> Result<WaveId, String> {
        let waves = self.debugger.prepared().launch.waves_per_workgroup();
        let number = thread_id.checked_sub(1).ok_or("threads count from 1")?;
        Ok(WaveId { workgroup: number / waves, wave: number % waves })
    }
}
