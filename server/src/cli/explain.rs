//! `amdgcn-ls explain`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use amdgcn_analysis::{all_codes, code_named};
use amdgcn_isa::{FindingCode, Processor, Target};

use super::input::{Flags, STDIN};
use super::{Failure, Status};
use crate::config::values::unknown;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A diagnostic code or a mnemonic. Without one, the codes are listed
    name: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn run(args: &Args, out: &mut impl Write) -> Result<Status, Failure> {
    let Some(name) = &args.name else {
        all_codes().into_iter().try_for_each(|code| writeln!(out, "{:<22} {}", code.name, code.summary()))?;
        return Ok(Status::Clean);
    };
    if let Some(code) = code_named(&name.to_lowercase()) {
        writeln!(out, "{} ({})\n\n{}", code.name, code.severity.name(), code.documentation)?;
        if let Some(example) = example(code) {
            writeln!(out, "\nThe `-` lines have the fault, and the `+` lines mend it:\n\n{example}")?;
        }
        return Ok(Status::Clean);
    }
    let stated = stated_target(&args.flags)?;
    let target = stated.or_else(|| newest_with(name));
    let Some(description) = target.and_then(|target| amdgcn_ide::describe(name, &target)) else {
        let targets: Vec<_> = stated.map_or_else(|| Processor::all().map(Target::new).collect(), |target| vec![target]);
        let codes = all_codes().into_iter().map(|code| code.name);
        let known = codes.chain(targets.iter().flat_map(amdgcn_isa::mnemonics)).collect::<BTreeSet<_>>();
        return Err(Failure::new(&unknown("code or mnemonic", name, known.into_iter())));
    };
    writeln!(out, "{}", description.to_string().trim_end())?;
    Ok(Status::Clean)
}

/// A block of Markdown in the form of a diff.
fn example(code: FindingCode) -> Option<&'static str> {
    let mut sections = include_str!("examples.md").split("\n## ").filter_map(|section| section.split_once('\n'));
    sections.find(|(name, _)| name.trim_end() == code.name).map(|(_, example)| example.trim())
}

/// From the flags or the working folder's configuration.
pub(super) fn stated_target(flags: &Flags) -> Result<Option<Target>, Failure> {
    let options = flags.options_for(Path::new(STDIN))?;
    Ok(options.command_line.to_target().or(options.configuration.to_target()))
}

pub(super) fn newest_with(mnemonic: &str) -> Option<Target> {
    amdgcn_isa::processors_with(mnemonic).iter().filter(|it| !it.is_generic()).last().map(Target::new)
}
