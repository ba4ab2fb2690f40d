//! `cargo xtask tables`: derives `crates/isa/tables/` from Debian's LLVM 22 packages.

mod facts;
mod numbering;
mod render;
mod rows;
mod signature;

use anyhow::{Result, ensure};
use std::fs;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Write nothing, and fail if the committed tables differ.
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let facts = facts::gather(tempfile::tempdir()?.path())?;
    let folder = crate::dist::root().join("crates/isa/tables");
    for (name, text) in render::render(&facts, rows::rows(&facts)?) {
        let path = folder.join(&name);
        if arguments.check {
            ensure!(fs::read_to_string(path)? == text, "crates/isa/tables/{name} is stale: run `cargo xtask tables`");
        } else {
            fs::create_dir_all(path.parent().unwrap_or(&folder))?;
            fs::write(path, &text)?;
        }
        println!("{name}: {} rows", text.lines().filter(|line| !line.starts_with('#')).count());
    }
    Ok(())
}
