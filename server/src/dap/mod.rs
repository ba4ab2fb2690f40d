//! `amdgcn-ls debug`: the Debug Adapter Protocol on stdin and stdout.
//!
//! One thread reads requests, and another answers them and runs the kernel in between, a few thousand instructions at a
//! time. Nothing runs in another process, so nothing is left when this one ends.

mod breakpoints;
mod client;
mod inspection;
mod launch;
mod protocol;
mod session;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use amdgcn_debugger::Interrupt;
use bstr::ByteSlice;

use crate::lsp::{panic_message, read_body};
use protocol::Request;
use session::Session;

/// Returns when the client disconnects or goes away.
pub(crate) fn serve() -> ExitCode {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(crate::STACK_BYTES).build();
    threads.expect("threads can be started").install(answer_requests);
    ExitCode::SUCCESS
}

fn answer_requests() {
    let interrupt = Interrupt::default();
    let requests = read_requests(interrupt.clone());
    let mut session = Session::new(interrupt);
    loop {
        let request = match requests.try_recv() {
            Ok(request) => Some(request),
            Err(TryRecvError::Empty) if session.is_running() => None,
            Err(TryRecvError::Empty) => match requests.recv() {
                Ok(request) => Some(request),
                Err(_) => return,
            },
            Err(TryRecvError::Disconnected) => return,
        };
        let work = AssertUnwindSafe(|| match &request {
            Some(request) => session.answer(request),
            None => session.proceed(),
        });
        if let Err(panic) = catch_unwind(work) {
            session.give_up(request.as_ref(), &panic_message(panic));
        }
        if request.is_some_and(|request| request.command == "disconnect") {
            return;
        }
    }
}

fn read_requests(interrupt: Interrupt) -> Receiver<Request> {
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = read_body(&mut input) {
            match serde_json::from_str::<Request>(&body.to_str_lossy()) {
                Ok(request) => {
                    if matches!(&*request.command, "pause" | "terminate" | "disconnect") {
                        interrupt.raise();
                    }
                    if sender.send(request).is_err() {
                        return;
                    }
                }
                // A response must name its request, so this one cannot be answered.
                Err(error) => eprintln!("amdgcn-ls: a message is no request of the Debug Adapter Protocol: {error}"),
            }
        }
        interrupt.raise();
    });
    requests
}
