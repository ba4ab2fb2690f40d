//! `cargo xtask dist`: an archive of the binary, and a VS Code package that holds it.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LICENCES: [&str; 2] = ["LICENSE-MIT", "LICENSE-APACHE"];
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// What the archive holds besides the binary and the licences, at the paths that the docs use.
const ARCHIVED: [&str; 6] =
    ["README.md", "docs", "examples", "editors/neovim", "editors/helix", "editors/tree-sitter-amdgcn"];

const EXTENSION_FILES: [&str; 5] =
    ["package.json", "README.md", "language-configuration.json", "syntaxes", "out/extension.cjs"];

pub(crate) fn run() -> Result<()> {
    // A release packs the wheel's binary, which was linked against an older C library than the build machine has.
    let server = given_or_built_server("dist")?;
    let folder = root().join("target/dist");
    fs::create_dir_all(&folder)?;
    println!("{}", archive(&server, &folder)?.display());
    println!("{}", vsix(&server, &folder)?.display());
    Ok(())
}

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// The binary that the environment variable `AMDGCN_LS` names, or else one that is built with this Cargo profile.
pub(crate) fn given_or_built_server(profile: &str) -> Result<PathBuf> {
    match std::env::var_os("AMDGCN_LS") {
        Some(path) => Ok(std::path::absolute(path)?),
        None => build_server(profile),
    }
}

/// Builds `amdgcn-ls` with a Cargo profile, and gives the binary's path.
pub(crate) fn build_server(profile: &str) -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--locked", "--bin", "amdgcn-ls", "--profile", profile])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(root())
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "amdgcn-ls did not build");
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<serde_json::Value>()
        .find_map(|message| Some(PathBuf::from(message.ok()?["executable"].as_str()?)))
        .context("Cargo reported no binary")
}

/// Packs the VS Code extension with `server` inside, and gives the package's path.
pub(crate) fn vsix(server: &Path, folder: &Path) -> Result<PathBuf> {
    let editors = root().join("editors");
    if !editors.join("node_modules").exists() {
        execute(Command::new(NPM).arg("ci").current_dir(&editors))?;
    }
    execute(Command::new(NPM).args(["run", "--silent", "--workspace=vscode", "build"]).current_dir(&editors))?;

    let stage = tempfile::tempdir()?;
    for file in EXTENSION_FILES {
        copy(&editors.join("vscode").join(file), &stage.path().join(file))?;
    }
    copy_binary_and_licences(server, &stage.path().join("server"))?;
    // Everything staged is wanted, and vsce warns unless it is told so.
    fs::write(stage.path().join(".vscodeignore"), "")?;

    let platform = vscode_platform()?;
    let package = folder.join(format!("amdgcn-ls-{VERSION}-{platform}.vsix"));
    execute(
        Command::new("node")
            .arg(editors.join("node_modules/@vscode/vsce/vsce"))
            .args(["package", VERSION, "--no-update-package-json", "--target", &platform])
            .args(["--no-dependencies", "--allow-missing-repository", "--skip-license"])
            .arg("--out")
            .arg(&package)
            .current_dir(&stage),
    )?;
    Ok(package)
}

pub(crate) fn execute(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let status = command.status().with_context(|| format!("cannot run `{program}`: is it installed?"))?;
    ensure!(status.success(), "`{program}` failed ({status})");
    Ok(())
}

fn archive(server: &Path, folder: &Path) -> Result<PathBuf> {
    let name = format!("amdgcn-ls-{VERSION}-{OS}-{ARCH}");
    let stage = tempfile::tempdir()?;
    let contents = stage.path().join(&name);
    copy_binary_and_licences(server, &contents)?;
    for path in ARCHIVED {
        copy(&root().join(path), &contents.join(path))?;
    }
    // GNU tar takes the drive letter of a Windows path for a host, so it is given only relative paths.
    let archive = format!("{name}.tar.gz");
    execute(Command::new("tar").args(["-czf", &archive, &name]).current_dir(&stage))?;
    copy(&stage.path().join(&archive), &folder.join(&archive))?;
    Ok(folder.join(archive))
}

fn copy_binary_and_licences(server: &Path, folder: &Path) -> Result<()> {
    copy(server, &folder.join(format!("amdgcn-ls{EXE_SUFFIX}")))?;
    LICENCES.iter().try_for_each(|name| copy(&root().join(name), &folder.join(name)))
}

/// Copies a file or a whole folder.
fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))?;
        }
    } else {
        fs::create_dir_all(to.parent().context("a file has a folder")?)?;
        fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    }
    Ok(())
}

fn vscode_platform() -> Result<String> {
    let os = match OS {
        "linux" => "linux",
        "macos" => "darwin",
        "windows" => "win32",
        other => bail!("VS Code has no packages for {other}"),
    };
    let arch = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => bail!("VS Code has no packages for {other}"),
    };
    Ok(format!("{os}-{arch}"))
}
