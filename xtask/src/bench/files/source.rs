//! A file to measure on, with all that it takes to give it to amdgcn-ls and to llvm-mc alike.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

use crate::bench::cost::{self, Cost};

#[derive(clap::Args)]
pub(super) struct BuildFlags {
    /// The processor, for files that name none
    #[arg(long, value_name = "NAME", requires = "files")]
    target: Option<String>,
    /// Features such as +wavefrontsize64
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true, requires = "files")]
    mattr: Option<String>,
    /// A folder for .include
    #[arg(short = 'I', value_name = "DIR", requires = "files")]
    include_dirs: Vec<PathBuf>,
    /// A symbol that the build defines
    #[arg(short = 'D', value_name = "NAME=VALUE", requires = "files")]
    defines: Vec<String>,
}

pub(super) struct Source<'a> {
    /// The file itself, the disassembly of a code object, or the listing of a trace.
    pub(super) path: PathBuf,
    pub(super) trace: Option<PathBuf>,
    pub(super) text: String,
    pub(super) processor: String,
    wave_size: String,
    flags: &'a BuildFlags,
    scratch: TempDir,
}

impl<'a> Source<'a> {
    pub(super) fn prepare(binary: &Path, file: &Path, flags: &'a BuildFlags) -> Result<Source<'a>> {
        let scratch = tempfile::tempdir()?;
        let is_trace = file.is_dir() || file.extension().is_some_and(|found| found == "json" || found == "csv");
        let mut path = file.canonicalize().with_context(|| format!("cannot read {}", file.display()))?;
        let conversion: Option<&[&str]> = match is_trace {
            true => Some(&["profile", "--listing"]),
            false => fs::read(file)?.starts_with(b"\x7fELF").then_some(&["disassemble"]),
        };
        if let Some(command) = conversion {
            let output = Command::new(binary).args(command).arg(file).output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            path = scratch.path().join("listing.s");
            fs::write(&path, output.stdout)?;
        }
        let (text, trace) =
            (String::from_utf8_lossy(&fs::read(&path)?).into_owned(), is_trace.then(|| file.to_owned()));
        let mut source =
            Source { path, trace, text, processor: String::new(), wave_size: String::new(), flags, scratch };
        let arguments = [vec!["check".into(), "--verbose".into(), source.name()], source.command_line()].concat();
        let said = cost::run(binary, &arguments)?.stderr;
        // The line is such as "FILE: gfx942, wave64, from `.amdgcn_target`".
        let choice = said.strip_prefix(&format!("{}: ", source.name())).and_then(|rest| rest.split_once(", wave"));
        let (processor, rest) = choice.with_context(|| format!("{} has no target: {said}", file.display()))?;
        (source.processor, source.wave_size) = (processor.to_owned(), rest.chars().take(2).collect());
        Ok(source)
    }

    pub(super) fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// Where [`Source::assemble_with_llvm`] leaves its result.
    pub(super) fn object(&self) -> PathBuf {
        self.scratch.path().join("object.o")
    }

    /// A processor of the same family where there is one, since that is the usual port.
    pub(super) fn port_destination(&self) -> &'static str {
        match self.processor.as_str() {
            "gfx942" => "gfx950",
            "gfx1201" => "gfx1100",
            name if name.starts_with("gfx1") && name.len() > "gfx100".len() => "gfx1201",
            _ => "gfx942",
        }
    }

    /// The number of a line in the middle of the code whose vector instruction has a register, counted from 0.
    pub(super) fn middle_instruction(&self) -> Option<(usize, &str)> {
        let is_plain = |text: &str| {
            let mut words = text.split_whitespace();
            words.next().is_some_and(|word| word.starts_with("v_"))
                && words.next().is_some_and(|word| word.starts_with('v'))
        };
        let lines = Vec::from_iter(self.text.lines().enumerate().filter(|(_, text)| is_plain(text)));
        lines.get(lines.len() / 2).copied()
    }

    pub(super) fn command_line(&self) -> Vec<String> {
        let BuildFlags { target, mattr, include_dirs, defines } = self.flags;
        let mut flags = Vec::from_iter(target.iter().map(|name| format!("--target={name}")));
        flags.extend(mattr.iter().map(|features| format!("--mattr={features}")));
        flags.extend(include_dirs.iter().map(|folder| format!("-I{}", folder.display())));
        flags.extend(defines.iter().map(|define| format!("--defsym={define}")));
        flags
    }

    pub(super) fn editor_settings(&self) -> Result<Value> {
        let BuildFlags { target, mattr, include_dirs, defines } = self.flags;
        let folders: Vec<PathBuf> = include_dirs.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
        let defines = Value::from_iter(defines.iter().map(|define| define.split_once('=').unwrap_or((define, "1"))));
        Ok(json!({"target": target, "features": mattr, "includeDirs": folders, "defines": defines}))
    }

    /// `None` if llvm-mc refuses the file, and so stops short of the whole work.
    pub(super) fn assemble_with_llvm(&self, runs: usize) -> Result<Option<Cost>> {
        let mut features = Vec::from_iter(self.flags.mattr.clone());
        features.push(format!("+wavefrontsize{}", self.wave_size));
        // llvm-mc insists that its flags say what the file's target id does.
        let id = self.text.lines().find(|line| line.trim_start().starts_with(".amdgcn_target")).unwrap_or_default();
        for (feature, sign) in ["xnack", "sramecc"].into_iter().flat_map(|feature| [(feature, '+'), (feature, '-')]) {
            if id.contains(&format!(":{feature}{sign}")) {
                features.push(format!("{sign}{feature}"));
            }
        }
        let mut arguments = vec![
            "-triple=amdgcn-amd-amdhsa".to_owned(),
            format!("-mcpu={}", self.processor),
            format!("-mattr={}", features.join(",")),
            "-filetype=obj".to_owned(),
            format!("-o={}", self.object().display()),
            format!("-I{}", self.path.with_file_name(".").display()),
            self.name(),
        ];
        arguments.extend(
            self.command_line().into_iter().filter(|flag| flag.starts_with("-I") || flag.starts_with("--defsym")),
        );
        let mut costs = Vec::new();
        for _ in 0..runs {
            let finished = cost::run(Path::new("llvm-mc-22"), &arguments)?;
            if finished.status != 0 {
                let error = finished.stderr.lines().find(|line| !line.is_empty()).unwrap_or_default();
                eprintln!("llvm-mc refuses the file, so it counts in no ratio: {error}");
                return Ok(None);
            }
            costs.push(finished.cost);
        }
        Ok(Some(Cost::percentile(&costs, 50)))
    }
}
