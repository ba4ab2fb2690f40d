//! `.include` and `.incbin`.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use amdgcn_syntax::Span;

use super::context::Pass;
use super::statement::{DirectiveError, DirectiveResult, Statement};
use crate::limits::FILE_BYTES;
use crate::lines::Body;
use crate::paths::normalize;
use crate::{FileId, FrameId, FrameKind, Include, Origin, SourceFile, codes};

impl Pass<'_> {
    pub(super) fn open_main_file(&mut self) {
        let extension =
            self.setup.main.path.as_deref().and_then(Path::extension).and_then(|extension| extension.to_str());
        if matches!(extension, Some("inc" | "h")) {
            (self.state.has_unseen_macros, self.state.includes.lacks_only_system_headers) = (true, false);
            self.assume_unseen_definitions();
        }
        let body = Body { lines: self.setup.lines.clone(), file: FileId::MAIN, first_line: 0 };
        self.output.files.push(self.setup.main.clone());
        self.output.lines.push(body.lines.clone());
        self.state.includes.read.push((body.clone(), FrameId(0)));
        self.output.preprocessed = self.setup.preprocessed.cloned();
        match self.setup.preprocessed {
            Some(preprocessed) => self.open_preprocessed(preprocessed),
            None => self.open(FrameKind::File, body, None, None, false),
        }
    }

    /// Tries the folders in turn, and words the failure.
    fn search<T>(
        &self,
        name: &str,
        from: FileId,
        read: impl Fn(&Path) -> io::Result<T>,
    ) -> Result<(PathBuf, T), String> {
        let folder_of = |file: FileId| self.output.files[file.0 as usize].path.as_deref().and_then(Path::parent);
        let given = self.setup.options.include_folders.iter().map(PathBuf::as_path);
        let folders = folder_of(FileId::MAIN).into_iter().chain(given).chain(folder_of(from)).chain([Path::new("")]);
        for path in folders.map(|folder| normalize(&folder.join(name))) {
            match read(&path) {
                Ok(content) => return Ok((path, content)),
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                Err(error) => return Err(format!("cannot read `{}`: {error}", path.display())),
            }
        }
        Err(format!(
            "cannot find `{name}` beside this file or in an include folder; add its folder with `-I` or in `.amdgcn-ls.toml`"
        ))
    }

    fn load(&mut self, name: &str, from: FileId) -> Result<FileId, String> {
        let (path, document) = self.search(name, from, |path| self.setup.files.read(path))?;
        if document.byte_count() as u64 > FILE_BYTES {
            return Err(format!("`{name}` is larger than {} MiB", FILE_BYTES >> 20));
        }
        if let Some(known) = self.output.files.iter().position(|file| file.path.as_ref() == Some(&path)) {
            return Ok(FileId(known as u32));
        }
        let file = FileId(self.output.files.len() as u32);
        let lines = self.caches.lines.lines(&document, self.caches.interner);
        self.output.lines.push(lines.clone());
        self.output.files.push(SourceFile { path: Some(path), document });
        self.state.includes.read.push((Body { lines, file, first_line: 0 }, FrameId(self.output.frames.len() as u32)));
        Ok(file)
    }

    fn enter_include(&mut self, name: &str, origin: Origin, span: Span) -> Result<(), String> {
        let key = (self.output.file_of(origin), name.to_string());
        self.state.inputs.charge_lines(if self.state.includes.found.contains_key(&key) { 4 } else { 200 });
        let found = self.state.includes.found.get(&key).cloned().unwrap_or_else(|| self.load(name, key.0));
        self.state.includes.found.insert(key, found.clone());
        self.output.includes.push(Include { origin, span, file: found.clone().ok() });
        let file = found.inspect_err(|_| {
            (self.state.has_unseen_macros, self.state.includes.lacks_only_system_headers) = (true, false);
            self.assume_unseen_definitions();
            self.gap(origin);
        })?;
        // In doubt, the guard that would stop a file from including itself is not known either.
        if self.state.conditions.doubt == 0 || !self.state.inputs.is_reading(file) {
            self.open(FrameKind::File, self.state.includes.read[file.0 as usize].0.clone(), Some(origin), None, false);
        }
        Ok(())
    }

    pub(super) fn include(&mut self, statement: &mut Statement) -> DirectiveResult {
        let (name, span) = statement.text_string()?;
        statement.end()?;
        self.enter_include(&name, statement.origin, span)
            .map_err(|message| DirectiveError::new(codes::MISSING_INCLUDE, span, message))
    }

    pub(super) fn include_bytes(&mut self, statement: &mut Statement) -> DirectiveResult {
        let (name, span) = statement.text_string()?;
        let from = self.output.file_of(statement.origin);
        let read =
            || self.search(&name, from, |path| self.setup.files.read_bytes(path)).map(|(_, bytes)| Arc::new(bytes));
        let bytes = self.state.includes.bytes.get(&name).cloned().unwrap_or_else(read);
        self.state.inputs.charge_lines(200);
        self.state.includes.bytes.insert(name, bytes.clone());
        let bytes = bytes.map_err(|message| DirectiveError::new(codes::MISSING_INCLUDE, span, message))?;
        let skip = self.optional_number(statement, 0)?;
        let Some((skip, count)) = skip.zip(self.optional_number(statement, i64::MAX)?) else {
            self.gap(statement.origin);
            return Ok(());
        };
        let rest = bytes.get(skip as usize..).unwrap_or(&[]);
        let bytes = &rest[..rest.len().min(count.max(0) as usize)];
        self.state.inputs.charge_bytes(bytes.len());
        self.emit_bytes(bytes, statement.origin);
        Ok(())
    }
}
