//! The course of a session: the launch, the requests that move the run, the events that follow, and the end.

use amdgcn_debugger::{Ending, Event, Granularity, Interrupt, Node, Reason, StepKind, Stop, Viewpoint};
use amdgcn_emulator::WaveId;
use serde_json::{Value, json};

use super::breakpoints::{Breakpoints, Kind};
use super::client::Client;
use super::inspection::{Handles, Inspection};
use super::launch::Launched;
use super::protocol::{Answer, EvaluateArguments, GoToWriteArguments, Request, StepArguments};

#[derive(Default)]
pub(super) struct Session {
    client: Client,
    interrupt: Interrupt,
    breakpoints: Breakpoints,
    /// `None` before the launch and after the end.
    launched: Option<Launched>,
    stage: Stage,
    frames: Handles<Viewpoint>,
    nodes: Handles<Node>,
    latest_stop: Option<Stop>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    /// The client is still sending its breakpoints.
    #[default]
    Configuring,
    /// The run starts as soon as it is launched.
    Configured,
    Started,
    Ended,
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsDataBreakpoints": true,
        "supportsDisassembleRequest": true,
        "supportsEvaluateForHovers": true,
        "supportsExceptionInfoRequest": true,
        "supportsFunctionBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsInstructionBreakpoints": true,
        "supportsLogPoints": true,
        "supportsSetExpression": true,
        "supportsSetVariable": true,
        "supportsStepBack": true,
        "supportsSteppingGranularity": true,
        "supportsTerminateRequest": true,
    })
}

impl Session {
    pub(super) fn new(interrupt: Interrupt) -> Session {
        Session { interrupt, ..Session::default() }
    }

    pub(super) fn is_running(&self) -> bool {
        self.launched.as_ref().is_some_and(|launched| launched.debugger.is_running())
    }

    pub(super) fn proceed(&mut self) {
        self.launched.iter_mut().for_each(|launched| launched.debugger.proceed());
        self.send_events(None);
    }

    /// The events that a request causes come after its response.
    pub(super) fn answer(&mut self, request: &Request) {
        let answer = self.carry_out(request);
        let failure = answer.as_ref().err().cloned();
        self.client.respond(request, answer);
        match (&*request.command, failure, &mut self.launched) {
            ("initialize", None, _) => self.client.event("initialized", Value::Null),
            ("launch", None, Some(launched)) => self.breakpoints.place_pending(launched, &mut self.client),
            ("launch", Some(message), None) => self.give_up(None, &message),
            ("terminate" | "disconnect", ..) => self.end(),
            ("reverseContinue", None, Some(launched)) => launched.debugger.reverse(),
            _ => {}
        }
        self.start_if_ready();
        self.send_events(self.unannounced_move(request));
    }

    fn carry_out(&mut self, request: &Request) -> Answer {
        let mut set = |kind: Kind| self.breakpoints.set(kind, request, self.launched.as_mut(), &self.client);
        match &*request.command {
            "setBreakpoints" => return set(Kind::Line),
            "setFunctionBreakpoints" => return set(Kind::Function),
            "setInstructionBreakpoints" => return set(Kind::Instruction),
            "setDataBreakpoints" => return set(Kind::Data),
            "initialize" => {
                self.client.capabilities = request.arguments()?;
                return Ok(capabilities());
            }
            "launch" if self.launched.is_some() || self.stage == Stage::Ended => {
                return Err("this session has had its launch".into());
            }
            "launch" => self.launched = Some(Launched::new(request.arguments()?, self.interrupt.clone())?),
            "attach" => return Err("amdgcn-ls runs the kernel itself, so it can only launch".into()),
            "configurationDone" if self.stage == Stage::Configuring => self.stage = Stage::Configured,
            "configurationDone" | "setExceptionBreakpoints" | "terminate" | "disconnect" => {}
            "threads" => return Ok(self.threads()),
            "exceptionInfo" => return self.exception_info(),
            "pause" => {
                self.interrupt.clear();
                self.launched.iter_mut().for_each(|launched| launched.debugger.pause());
            }
            _ => return self.carry_out_on_run(request),
        }
        Ok(Value::Null)
    }

    fn carry_out_on_run(&mut self, request: &Request) -> Answer {
        let absence = if self.stage == Stage::Ended { "the run has ended" } else { "nothing has been launched" };
        let launched = self.launched.as_mut().ok_or(absence)?;
        let mut step = |kind: Option<StepKind>| {
            let StepArguments { thread_id, granularity } = request.arguments()?;
            let is_by_instruction = granularity.as_deref() == Some("instruction");
            let granularity = if is_by_instruction { Granularity::Instruction } else { Granularity::Line };
            let wave = launched.wave(thread_id)?;
            match kind {
                Some(kind) => launched.debugger.step(wave, kind, granularity),
                None => launched.debugger.step_back(wave, granularity),
            }
            .map(|()| Value::Null)
        };
        match &*request.command {
            "next" => step(Some(StepKind::Over)),
            "stepIn" => step(Some(StepKind::Into)),
            "stepOut" => step(Some(StepKind::Out)),
            "stepBack" => step(None),
            "continue" => {
                launched.debugger.resume();
                Ok(json!({"allThreadsContinued": true}))
            }
            // It may take long, and a client offers to pause only once it has the response.
            "reverseContinue" => Ok(Value::Null),
            _ => Inspection { launched, client: &self.client, frames: &mut self.frames, nodes: &mut self.nodes }
                .answer(request),
        }
    }

    fn threads(&self) -> Value {
        let threads = self.launched.iter().flat_map(|launched| {
            let threads = launched.debugger.threads().into_iter();
            threads.map(|thread| json!({"id": launched.thread_id(thread.wave), "name": thread.name}))
        });
        json!({"threads": Value::from_iter(threads)})
    }

    fn exception_info(&self) -> Answer {
        let Some(Stop { reason: Reason::Finding { code, message }, .. }) = &self.latest_stop else {
            return Err("the run has not stopped at a finding".into());
        };
        Ok(json!({"exceptionId": code, "description": message, "breakMode": "always"}))
    }

    fn start_if_ready(&mut self) {
        let Some(launched) = self.launched.as_mut().filter(|_| self.stage == Stage::Configured) else { return };
        self.stage = Stage::Started;
        if launched.is_without_debugging {
            launched.debugger.run_without_stopping();
        } else {
            // With no breakpoint, a kernel that is right would end before the user sees anything.
            launched.debugger.start(launched.stops_on_entry.unwrap_or(!launched.debugger.has_breakpoints()));
        }
    }

    /// A client expects a step to move the run, but must be told when a request for a value does. This gives the wave
    /// that the client has selected, if the request is of the second kind.
    fn unannounced_move(&self, request: &Request) -> Option<WaveId> {
        let launched = self.launched.as_ref()?;
        let named = match &*request.command {
            "evaluate" => {
                let frame = request.arguments::<EvaluateArguments>().ok()?.frame_id;
                frame.and_then(|frame| self.frames.get(frame).ok()).map(|viewpoint| viewpoint.wave)
            }
            "amdgcn/goToWrite" => {
                request.arguments::<GoToWriteArguments>().ok()?.thread_id.and_then(|thread| launched.wave(thread).ok())
            }
            _ => return None,
        };
        named.or(self.latest_stop.as_ref().map(|stop| stop.wave))
    }

    fn send_events(&mut self, unannounced_move: Option<WaveId>) {
        let Some(launched) = &mut self.launched else { return };
        for event in launched.debugger.take_events() {
            match event {
                Event::Output(text, location) => {
                    let mut body = location.map_or(json!({}), |location| launched.place(location, &self.client));
                    (body["category"], body["output"]) = (json!("console"), json!(text + "\n"));
                    self.client.event("output", body);
                }
                Event::Stopped(stop) => {
                    self.frames.expire();
                    self.nodes.expire();
                    if let Some(wave) = unannounced_move {
                        let thread = launched.thread_id(wave);
                        self.client.event("continued", json!({"threadId": thread, "allThreadsContinued": true}));
                    }
                    self.client.stopped(stopped(&stop, launched));
                    self.latest_stop = Some(stop);
                }
                Event::ValuesChanged if self.client.capabilities.supports_invalidated_event == Some(true) => {
                    self.client.event("invalidated", json!({"areas": ["variables"]}));
                }
                Event::ValuesChanged => {}
                // Half a result must not take the place of a file that an earlier run has saved.
                Event::Ended(Ending::Interrupted) => return self.end(),
                Event::Ended(ending) => {
                    if let Err(message) =
                        launched.invocation.save(launched.debugger.prepared(), launched.debugger.machine())
                    {
                        return self.give_up(None, &message);
                    }
                    self.client.event("exited", json!({"exitCode": u8::from(ending != Ending::Clean)}));
                    return self.end();
                }
            }
        }
    }

    /// Ends the session with an error. `unanswered` is the request that led to it.
    pub(super) fn give_up(&mut self, unanswered: Option<&Request>, message: &str) {
        unanswered.into_iter().for_each(|request| self.client.respond(request, Err(message.to_owned())));
        self.client.event("output", json!({"category": "stderr", "output": format!("{}\n", message.trim_end())}));
        self.end();
    }

    fn end(&mut self) {
        self.launched = None;
        if std::mem::replace(&mut self.stage, Stage::Ended) != Stage::Ended {
            self.client.event("terminated", Value::Null);
        }
    }
}

fn stopped(stop: &Stop, launched: &Launched) -> Value {
    let mut body = match &stop.reason {
        Reason::Entry => json!({"reason": "entry"}),
        Reason::Step => json!({"reason": "step"}),
        Reason::Pause => json!({"reason": "pause"}),
        Reason::Breakpoint(ids) => json!({"reason": "breakpoint", "hitBreakpointIds": ids}),
        Reason::Data { breakpoint, message } => {
            json!({"reason": "data breakpoint", "description": message, "hitBreakpointIds": Vec::from_iter(*breakpoint)})
        }
        Reason::Finding { code, message } => json!({"reason": "exception", "description": code, "text": message}),
        Reason::Writer(message) => json!({"reason": "goto", "description": message}),
    };
    (body["threadId"], body["allThreadsStopped"]) = (json!(launched.thread_id(stop.wave)), json!(true));
    body
}
