//! The `triton` package from PyPI, which brings a compiler of kernels and LLVM 24.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::corpus::run;
use crate::dist::root;

const PACKAGE: &str = "triton==3.9.0";

/// The folder that holds the package, which is `target/triton` unless one is given. It is installed if it is not there.
pub(crate) fn installed(folder: Option<&Path>) -> Result<PathBuf> {
    let folder = folder.map_or_else(|| root().join("target/triton"), PathBuf::from);
    if !folder.join("triton").exists() {
        run(Command::new("python3").args(["-m", "pip", "install", "--no-deps", PACKAGE, "--target"]).arg(&folder))?;
    }
    Ok(folder)
}
