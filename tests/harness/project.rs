//! A temporary folder of files, and the command line run in it.

use serde_json::Value;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::TempDir;
use tower_lsp_server::ls_types::Uri;

pub(crate) struct Project {
    folder: TempDir,
}

#[derive(Debug)]
pub(crate) struct Completed {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    pub(crate) fn new() -> Project {
        Project { folder: tempfile::Builder::new().prefix("projé ct").tempdir().unwrap() }
    }

    pub(crate) fn file(self, name: &str, content: impl AsRef<[u8]>) -> Project {
        self.write(name, content);
        self
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn uri(&self, name: &str) -> String {
        Uri::from_file_path(self.path(name)).unwrap().to_string()
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_amdgcn-ls"));
        command.current_dir(self.folder.path());
        command
    }

    /// Runs `amdgcn-ls` with `arguments`, split at spaces.
    pub(crate) fn run(&self, arguments: &str) -> Completed {
        self.run_with_input(arguments, "")
    }

    pub(crate) fn run_with_input(&self, arguments: &str, input: &str) -> Completed {
        Completed::of(self.command(), arguments, input)
    }

    /// With this much address space.
    #[cfg(target_os = "linux")]
    pub(crate) fn run_within_memory(&self, bytes: u64, arguments: &str) -> Completed {
        let mut command = Command::new("prlimit");
        command.arg(format!("--as={bytes}")).arg(self.command().get_program()).current_dir(self.folder.path());
        // Each thread reserves 80 MiB that it hardly uses, so the room that is left would depend on the machine.
        command.env("RAYON_NUM_THREADS", "2");
        Completed::of(command, arguments, "")
    }
}

impl Completed {
    fn of(mut command: Command, arguments: &str, input: &str) -> Completed {
        command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = process.wait_with_output().unwrap();
        Completed {
            status: output.status.code().expect("no signal ends the process"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// What `--format json` printed.
    pub(crate) fn records(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
