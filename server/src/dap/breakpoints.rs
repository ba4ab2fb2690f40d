//! The requests that set breakpoints. A client may send them before `launch`, and they then wait for the program.

use amdgcn_debugger::{BreakpointGroup, BreakpointRequest, Trigger};
use serde_json::{Value, json};

use super::client::Client;
use super::launch::Launched;
use super::protocol::{self, Answer, Breakpoint, Request, SetBreakpointsArguments};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Line,
    Function,
    Instruction,
    Data,
}

/// All breakpoints of one kind and source. Their ids count up from `first_id`.
struct Batch {
    kind: Kind,
    arguments: SetBreakpointsArguments,
    first_id: u32,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    pending: Vec<Batch>,
    last_id: u32,
}

impl Breakpoints {
    pub(super) fn set(
        &mut self,
        kind: Kind,
        request: &Request,
        launched: Option<&mut Launched>,
        client: &Client,
    ) -> Answer {
        let batch = Batch { kind, arguments: request.arguments()?, first_id: self.last_id + 1 };
        self.last_id += batch.numbered().count() as u32;
        if let Some(launched) = launched {
            return Ok(json!({"breakpoints": batch.place(launched, client)}));
        }
        let waiting =
            Value::from_iter(batch.numbered().map(|(id, _)| json!({"id": id, "verified": false, "reason": "pending"})));
        self.pending.retain(|other| (other.kind, &other.arguments.source) != (kind, &batch.arguments.source));
        self.pending.push(batch);
        Ok(json!({"breakpoints": waiting}))
    }

    pub(super) fn place_pending(&mut self, launched: &mut Launched, client: &mut Client) {
        for batch in self.pending.drain(..) {
            for breakpoint in batch.place(launched, client) {
                client.event("breakpoint", json!({"reason": "changed", "breakpoint": breakpoint}));
            }
        }
    }
}

impl Batch {
    fn numbered(&self) -> impl Iterator<Item = (u32, &Breakpoint)> {
        (self.first_id..).zip(self.arguments.breakpoints.iter().flatten())
    }

    fn place(&self, launched: &mut Launched, client: &Client) -> Vec<Value> {
        let refusal =
            |id: u32, message: &str| json!({"id": id, "verified": false, "reason": "failed", "message": message});
        let group = match self.kind {
            Kind::Line => self.arguments.source.as_ref().and_then(|it| launched.file_of(it)).map(BreakpointGroup::File),
            Kind::Function => Some(BreakpointGroup::Labels),
            Kind::Instruction => Some(BreakpointGroup::Addresses),
            Kind::Data => Some(BreakpointGroup::Data),
        };
        let Some(group) = group else {
            return self.numbered().map(|(id, _)| refusal(id, "this file is not part of the program")).collect();
        };
        let requests = self.numbered().map(|(id, breakpoint)| (Some(id), request_of(breakpoint, group, client)));
        let results = launched.debugger.set_breakpoints(group, requests.collect());
        let answer = |(id, result): (u32, Result<Option<u32>, String>)| match result {
            Ok(line) => {
                let line = line.filter(|_| self.kind == Kind::Line).map(|line| line + client.first_line());
                json!({"id": id, "verified": true, "line": line})
            }
            Err(message) => refusal(id, &message),
        };
        (self.first_id..).zip(results).map(answer).collect()
    }
}

/// A breakpoint that lacks what its kind needs gets a trigger that leads nowhere, and is refused for that.
fn request_of(breakpoint: &Breakpoint, group: BreakpointGroup, client: &Client) -> BreakpointRequest {
    let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let trigger = match group {
        BreakpointGroup::File(file) => Trigger::Line(
            file,
            breakpoint.line.and_then(|line| line.checked_sub(client.first_line())).unwrap_or(u32::MAX),
        ),
        BreakpointGroup::Labels => Trigger::Label(given(&breakpoint.name).unwrap_or_default()),
        BreakpointGroup::Addresses => {
            let reference = given(&breakpoint.instruction_reference).unwrap_or_default();
            Trigger::Address(protocol::address(&reference, breakpoint.offset).unwrap_or(0))
        }
        BreakpointGroup::Data | BreakpointGroup::Console => {
            Trigger::Data(given(&breakpoint.data_id).unwrap_or_default())
        }
    };
    BreakpointRequest {
        trigger,
        condition: given(&breakpoint.condition),
        hit_condition: given(&breakpoint.hit_condition),
        log_message: given(&breakpoint.log_message),
    }
}
