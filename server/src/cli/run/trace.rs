//! `--trace`: prints a line's registers each time that it runs.

use std::io::{self, Write};
use std::path::PathBuf;

use amdgcn_analysis::Analysis;
use amdgcn_assembler::FileId;
use amdgcn_emulator::{Machine, Options};
use amdgcn_runner::{Prepared, TracedStep, Tracer};
use serde_json::{Value, json};

use crate::cli::file_name;
use crate::cli::{Failure, Format};

/// What has been traced is printed after this many instructions, so that it shows while the run goes on.
const STEPS_AT_ONCE: u64 = 10_000;

#[derive(clap::Args)]
pub(super) struct Tracing {
    /// Print the registers of a line each time that it runs: 120, or wave.inc:12 in an include
    #[arg(long, value_name = "[FILE:]LINE", value_parser = parse_line, help_heading = "Results")]
    trace: Vec<(Option<PathBuf>, u32)>,
    /// Trace only this workgroup, counted from 0 with x fastest
    #[arg(long, value_name = "NUMBER", requires = "trace", help_heading = "Results")]
    trace_workgroup: Option<u32>,
}

fn parse_line(text: &str) -> Result<(Option<PathBuf>, u32), String> {
    let (file, line) = text.rsplit_once(':').map_or((None, text), |(file, line)| (Some(file.into()), line));
    let line = line.parse::<u32>().ok().and_then(|line| line.checked_sub(1));
    Ok((file, line.ok_or("a line is given as `120` or `wave.inc:12`, and counts from 1")?))
}

impl Tracing {
    pub(super) fn is_wanted(&self) -> bool {
        !self.trace.is_empty()
    }

    /// The offsets in the image of the instructions on the lines.
    fn instructions(&self, analysis: &Analysis, prepared: &Prepared) -> Result<Vec<u32>, String> {
        let mut instructions = Vec::new();
        for (wanted, line) in &self.trace {
            let file = wanted.as_ref().map_or(Ok(FileId::MAIN), |wanted| {
                let found =
                    analysis.files().find(|(_, file)| file.path.as_ref().is_some_and(|it| it.ends_with(wanted)));
                found.map(|(id, _)| id).ok_or_else(|| format!("`{}` is not among the kernel's files", wanted.display()))
            })?;
            match prepared.layout.instructions_on(analysis.program(), file, *line) {
                none if none.is_empty() => {
                    return Err(format!(
                        "line {} of `{}` has no instruction to trace",
                        line + 1,
                        file_name(analysis, file)
                    ));
                }
                some => instructions.extend(some),
            }
        }
        Ok(instructions)
    }

    /// Runs the launch an instruction at a time. The run that looks for findings has the same schedule.
    pub(super) fn print(
        &self,
        analysis: &Analysis,
        prepared: &Prepared,
        options: &Options,
        format: Format,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        let instructions = self.instructions(analysis, prepared).map_err(|message| Failure::new(&message))?;
        let workgroups = prepared.launch.workgroup_count();
        if let Some(wanted) = self.trace_workgroup.filter(|&wanted| u64::from(wanted) >= workgroups) {
            return Err(Failure::new(&format!(
                "there is no workgroup {wanted} to trace; the last is {}",
                workgroups - 1
            )));
        }
        let mut machine = Machine::new(&prepared.launch, options).map_err(|limit| super::refused(analysis, limit))?;
        let mut has_run = false;
        while !machine.has_ended() {
            let mut result: io::Result<()> = Ok(());
            let print_step = |step: TracedStep| {
                if result.is_ok() && self.trace_workgroup.is_none_or(|wanted| wanted == step.wave.workgroup) {
                    has_run = true;
                    result = match format {
                        Format::Text => out.write_all(step.text(analysis, prepared).as_bytes()),
                        Format::Json => writeln!(out, "{}", record(analysis, prepared, &step)),
                    };
                }
            };
            machine.watch(
                machine.steps() + STEPS_AT_ONCE,
                &mut Tracer::new(analysis, prepared, &instructions, print_step),
            );
            result.and_then(|()| out.flush())?;
        }
        if format == Format::Text {
            writeln!(out, "{}", if has_run { "" } else { "What was to be traced never ran.\n" })?;
        }
        Ok(())
    }
}

fn record(analysis: &Analysis, prepared: &Prepared, step: &TracedStep) -> Value {
    let origin = analysis.items()[step.item as usize].origin;
    let registers = step.registers.iter().map(|traced| {
        let access = if traced.is_written { "write" } else { "read" };
        json!({"register": traced.register.to_string(), "access": access, "bits": traced.values})
    });
    json!({"trace": {
        "file": file_name(analysis, analysis.locate(origin, None).file),
        "line": origin.line + 1,
        "instruction": analysis.text(origin),
        "workgroup": prepared.launch.workgroup_id(step.wave.workgroup),
        "wave": step.wave.wave,
        "exec": format!("{:#x}", step.exec),
        "registers": Vec::from_iter(registers),
    }})
}
