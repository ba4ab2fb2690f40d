//! The language server.
//!
//! `handlers` applies each edit to the `workspace` at once, which makes a new revision of the document. A `draft` may
//! give the revision's errors at once. The document's `worker` then assembles all of it, and `linting` adds the warnings.
//! A request is answered from the revision that was current when the request arrived.

mod action_commands;
mod backend;
mod blocking;
mod buffer;
mod code_lens;
mod context;
mod dependencies;
mod diagnostics;
mod document;
mod draft;
mod edits;
mod extensions;
mod features;
mod handlers;
mod includers;
mod linting;
mod outbox;
mod placed;
mod position;
mod published;
mod relation;
mod revision;
mod run;
mod session;
mod spelling;
mod transport;
mod uri;
mod wire;
mod worker;
mod workspace;

use std::any::Any;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tower_lsp_server::LspService;

use backend::Backend;
pub(crate) use wire::{read_body, write as write_message};

pub(crate) fn serve() -> ExitCode {
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(tracing::Level::WARN).init();
    // Drafts are assembled on the thread that takes the messages, and the main thread's stack may be as small as 1 MiB.
    let thread = std::thread::Builder::new().name("messages".into()).stack_size(crate::STACK_BYTES);
    thread.spawn(take_messages).expect("a thread can be started").join().unwrap_or(ExitCode::FAILURE)
}

fn take_messages() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(blocking::MOST_THREADS)
        .thread_stack_size(crate::STACK_BYTES)
        .build();
    let runtime = runtime.expect("a runtime without drivers needs nothing of the system");
    let shut_down = Arc::new(AtomicBool::new(false));
    runtime.block_on(async {
        let (service, socket) = LspService::build(|client| Backend::new(client, shut_down.clone()))
            .custom_method(extensions::TARGETS_REQUEST, Backend::targets)
            .custom_method(extensions::HEAT_REQUEST, Backend::heat)
            .custom_method(extensions::PICTURES_REQUEST, Backend::pictures)
            .custom_method(run::LAUNCH_REQUEST, Backend::launch)
            .custom_method(run::RUN_REQUEST, Backend::run)
            .finish();
        transport::serve(service, socket).await;
    });
    // An analysis that is still running has nobody left to report to.
    runtime.shutdown_background();
    if shut_down.load(Ordering::Relaxed) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The panic itself has gone to stderr, with its place in the source.
pub(crate) fn panic_message(panic: Box<dyn Any + Send>) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("internal error in amdgcn-ls: {}", text.unwrap_or("see its log"))
}

/// Takes a lock even if a thread has panicked while holding it, since the server goes on after a panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
