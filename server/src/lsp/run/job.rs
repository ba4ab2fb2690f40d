//! One run, on a thread of its own, with reports of its progress.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use amdgcn_analysis::Diagnostic;
use amdgcn_assembler::{Cancellation, FileId};
use amdgcn_debugger::{Samples, is_fault, summary};
use amdgcn_emulator::Progress;
use amdgcn_runner::Prepared;
use tower_lsp_server::ls_types::notification::{self, Notification};
use tower_lsp_server::ls_types::*;

use crate::cli::run::Invocation;
use crate::lsp::context::Context;
use crate::lsp::workspace::Workspace;

/// How often the run's progress is looked at, and whether its text has changed.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Job {
    pub(super) context: Context,
    pub(super) workspace: Arc<Workspace>,
    pub(super) superseded: Cancellation,
    pub(super) progress: Arc<Progress>,
    pub(super) kernel: Option<String>,
    /// Flags of `amdgcn-ls run`.
    pub(super) arguments: Vec<String>,
    pub(super) token: Option<ProgressToken>,
}

pub(super) struct Finished {
    pub(super) summary: String,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) samples: Samples,
}

pub(super) enum Failure {
    /// With a message for the user.
    Refused(String),
    Stopped,
}

impl Job {
    pub(super) fn run(self) -> Result<Finished, Failure> {
        let analysis = &self.context.analysis;
        let invocation = Invocation::parse(&self.arguments).map_err(Failure::Refused)?;
        let folder = analysis.file(FileId::MAIN).path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let mut request = invocation.request(folder);
        request.kernel = self.kernel.clone().or(request.kernel);
        let prepared = Arc::new(amdgcn_runner::prepare(analysis, &request).map_err(|error| self.refused(&error))?);
        self.report(WorkDoneProgress::Begin(WorkDoneProgressBegin {
            title: format!("Running {}", prepared.name),
            percentage: Some(0),
            ..Default::default()
        }));
        let (sender, outcome) = channel();
        let finished = std::thread::scope(|scope| {
            let (job, prepared, options) = (&self, &prepared, invocation.options());
            let thread = std::thread::Builder::new().stack_size(crate::STACK_BYTES);
            let started = thread.spawn_scoped(scope, move || drop(sender.send(job.emulate(prepared, &options))));
            started.map_err(|error| Failure::Refused(format!("cannot start the run's thread: {error}")))?;
            let mut reported = 0;
            loop {
                match outcome.recv_timeout(WATCH_INTERVAL) {
                    Ok(finished) => break finished,
                    Err(RecvTimeoutError::Timeout) => self.watch(prepared, &mut reported),
                    // The run has panicked, and the scope passes that on.
                    Err(RecvTimeoutError::Disconnected) => break Err(Failure::Stopped),
                }
            }
        });
        self.report(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
        finished
    }

    fn refused(&self, error: &amdgcn_runner::Error) -> Failure {
        Failure::Refused(error.text(&self.context.analysis))
    }

    fn emulate(&self, prepared: &Arc<Prepared>, options: &amdgcn_emulator::Options) -> Result<Finished, Failure> {
        let Context { analysis, file, .. } = &self.context;
        let machine = amdgcn_emulator::run(&prepared.launch, options, &self.progress);
        let machine = machine.map_err(|refusal| self.refused(&amdgcn_runner::refusal(refusal)))?;
        let samples = Samples::record(analysis.clone(), prepared.clone(), &self.progress);
        if self.progress.is_cancelled() {
            return Err(Failure::Stopped);
        }
        let findings = prepared.findings(analysis, &machine);
        let faults =
            findings.iter().filter_map(|finding| analysis.place(finding, FileId::MAIN)).filter(is_fault).count();
        let summary = summary(prepared, &machine, faults).map_err(Failure::Refused)?;
        let diagnostics = findings.iter().filter_map(|finding| analysis.place(finding, *file)).collect();
        Ok(Finished { summary, diagnostics, samples })
    }

    fn watch(&self, prepared: &Prepared, reported: &mut u64) {
        if self.superseded.check().is_err() {
            self.progress.cancel();
        }
        let total = prepared.launch.workgroup_count();
        let done = self.progress.workgroups_done().min(total);
        if done > *reported {
            *reported = done;
            self.report(WorkDoneProgress::Report(WorkDoneProgressReport {
                message: Some(format!("{done} of {total} workgroups")),
                percentage: Some((done * 100 / total) as u32),
                ..Default::default()
            }));
        }
    }

    fn report(&self, value: WorkDoneProgress) {
        if let Some(token) = self.token.clone() {
            let params = ProgressParams { token, value: ProgressParamsValue::WorkDone(value) };
            self.workspace.outbox.notify(notification::Progress::METHOD, &params);
        }
    }
}
