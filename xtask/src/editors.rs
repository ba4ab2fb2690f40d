//! `cargo xtask editors`: drives the real editors against the real binary. The tests are in `editors/tests`.

use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use crate::dist::{execute, given_or_built_server, root, vsix};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The suites to run [default: all]
    suites: Vec<Suite>,
    /// Retake the pictures in docs/images instead of testing
    #[arg(long, conflicts_with = "suites")]
    screenshot: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    TreeSitter,
    Neovim,
    Helix,
    Emacs,
    Vscode,
    /// Code objects in Neovim and VS Code
    Objects,
}

impl Suite {
    fn files(self) -> &'static [&'static str] {
        match self {
            Suite::TreeSitter => &["tests/tree-sitter.test.ts"],
            Suite::Neovim => &["tests/neovim.test.ts"],
            Suite::Objects => &["tests/objects.test.ts"],
            Suite::Helix => &["tests/helix.test.ts"],
            Suite::Emacs => &["tests/emacs.test.ts"],
            Suite::Vscode => &[
                "tests/extension.test.ts",
                "tests/vscode.test.ts",
                "tests/vscode-completion.test.ts",
                "tests/vscode-editing.test.ts",
                "tests/vscode-pictures.test.ts",
                "tests/vscode-running.test.ts",
                "tests/vscode-timing.test.ts",
            ],
        }
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let server = given_or_built_server("dev")?;
    let packages = tempfile::tempdir()?;
    let mut node = Command::new("node");
    node.args(["--import", "tsx"])
        .env("AMDGCN_LS_VSIX", vsix(&server, packages.path())?)
        .env("AMDGCN_LS", server)
        .current_dir(root().join("editors"));
    if args.screenshot {
        node.arg("tests/screenshot.ts");
    } else {
        let suites = if args.suites.is_empty() { Suite::value_variants() } else { &args.suites };
        node.args(["--test", "--test-concurrency=1", "--test-reporter=spec"])
            .args(suites.iter().flat_map(|suite| suite.files()));
    }
    execute(&mut node)
}
