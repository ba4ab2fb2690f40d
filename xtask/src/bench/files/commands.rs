//! The commands that read a source file or a code object. None of them changes the file.

use anyhow::{Result, ensure};
use std::path::Path;

use super::source::Source;
use crate::bench::cost::{self, Cost};

/// Each is followed by the file alone. `run` takes only a file that states its own launch.
const PLAIN: [&str; 11] = [
    "check",
    "check --format sarif",
    "check --diff",
    "fmt --diff",
    "encode",
    "stats",
    "stats --loops",
    "lds",
    "memory",
    "timeline",
    "run",
];
/// With this status, a command says that it could not do its work.
const REFUSED: i32 = 2;

/// The median cost of each command that is wanted and does not refuse the file.
pub(super) fn measure(
    binary: &Path,
    source: &Source,
    runs: usize,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<(&'static str, Cost)>> {
    let with_flags = |arguments: &[String]| [arguments, &source.command_line()].concat();
    let mut commands = Vec::from(PLAIN.map(|name| (name, with_flags(&[source.name()]))));
    commands.push(("diff", with_flags(&[source.name(), source.name()])));
    commands.push(("port --diff", with_flags(&[source.name(), format!("--to={}", source.port_destination())])));
    if let Some((line, _)) = source.middle_instruction() {
        commands.push(("values", with_flags(&[format!("{}:{}", source.name(), line + 1)])));
    }
    if let Some(trace) = &source.trace {
        commands.push(("profile", with_flags(&[trace.display().to_string()])));
    }
    if source.object().exists() {
        commands.push(("disassemble", vec![source.object().display().to_string()]));
    }
    let mut measured = Vec::new();
    for (name, rest) in commands.into_iter().filter(|(name, _)| is_wanted(name)) {
        let arguments = Vec::from_iter(name.split(' ').map(String::from).chain(rest));
        let finished: Vec<_> = (0..runs).map(|_| cost::run(binary, &arguments)).collect::<Result<_>>()?;
        ensure!(finished[0].status <= REFUSED, "`{}` crashed: {:.2000}", arguments.join(" "), finished[0].stderr);
        if finished[0].status < REFUSED {
            measured.push((name, Cost::percentile(&Vec::from_iter(finished.iter().map(|run| run.cost)), 50)));
        }
    }
    Ok(measured)
}
