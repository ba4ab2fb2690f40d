//! `amdgcn-ls explain`, and the manual page made of the same texts.

use std::io::Write;

use amdgcn_analysis::Code;

use super::input::Flags;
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
        Code::all().into_iter().try_for_each(|code| writeln!(out, "{:<22} {}", code.name, summary(code)))?;
        return Ok(Status::Clean);
    };
    let Some(code) = Code::named(&name.to_lowercase()) else {
        return Err(Failure::new(&unknown("code", name, Code::all().iter().map(|code| code.name))));
    };
    writeln!(out, "{} ({})\n\n{}", code.name, code.severity.name(), code.documentation)?;
    Ok(Status::Clean)
}

/// The first sentence of the code's documentation.
pub(super) fn summary(code: Code) -> &'static str {
    let end = [". ", ".\n"].iter().filter_map(|stop| code.documentation.find(stop)).min();
    end.map_or(code.documentation, |end| &code.documentation[..=end])
}
