//! An editor's side of the Debug Adapter Protocol.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::harness::{Connection, Project};

pub(super) struct Client<'a> {
    project: &'a Project,
    pub(super) connection: Connection,
    last_sequence: u64,
    events: VecDeque<Value>,
    /// The text of all `output` events that have been passed.
    pub(super) output: String,
    /// The body of the latest `stopped` event.
    pub(super) stop: Value,
}

impl<'a> Client<'a> {
    pub(super) fn initialize(project: &'a Project) -> Client<'a> {
        let connection = Connection::spawn(project.command().arg("debug"));
        let (events, output, stop) = Default::default();
        let mut client = Client { project, connection, last_sequence: 0, events, output, stop };
        let arguments = json!({"adapterID": "amdgcn", "supportsVariableType": true, "supportsInvalidatedEvent": true});
        assert_eq!(client.request("initialize", arguments)["supportsStepBack"], true);
        client.event("initialized");
        client
    }

    /// The run waits for [`Client::start`].
    pub(super) fn launch(project: &'a Project, flags: &[&str]) -> Client<'a> {
        let mut client = Client::initialize(project);
        client.request("launch", json!({"program": "k.s", "args": flags}));
        client
    }

    /// Stopped where the run first reaches the line of `k.s` that has this text, with no breakpoint left.
    pub(super) fn at(project: &'a Project, needle: &str) -> Client<'a> {
        let mut client = Client::launch(project, &[]);
        client.break_at("k.s", needle, json!({}));
        assert_eq!(client.start(), "breakpoint");
        client.set_breakpoints("k.s", json!([]));
        client
    }

    /// Gives the reason of the first stop.
    pub(super) fn start(&mut self) -> String {
        self.go("configurationDone")
    }

    pub(super) fn try_request(&mut self, command: &str, arguments: Value) -> Result<Value, String> {
        self.last_sequence += 1;
        let request = json!({"seq": self.last_sequence, "type": "request", "command": command, "arguments": arguments});
        self.connection.send_bytes(request.to_string().as_bytes());
        loop {
            let mut message = self.connection.receive();
            if message["type"] == "event" {
                self.events.push_back(message);
                continue;
            }
            assert_eq!((&message["request_seq"], &message["command"]), (&json!(self.last_sequence), &json!(command)));
            return match message["success"].as_bool().unwrap() {
                true => Ok(message["body"].take()),
                false => Err(text(&message["message"])),
            };
        }
    }

    pub(super) fn request(&mut self, command: &str, arguments: Value) -> Value {
        self.try_request(command, arguments).unwrap_or_else(|message| panic!("{command} failed: {message}"))
    }

    fn next_event(&mut self, names: &[&str]) -> Value {
        loop {
            let event = self.events.pop_front().unwrap_or_else(|| self.connection.receive());
            self.output += event["body"]["output"].as_str().unwrap_or("");
            if names.iter().any(|name| event["event"] == *name) {
                return event;
            }
            assert_ne!(event["event"], "terminated", "{}", self.output);
        }
    }

    pub(super) fn event(&mut self, name: &str) -> Value {
        self.next_event(&[name])["body"].take()
    }

    /// The reason of the next stop, or `exit` and the status.
    pub(super) fn outcome(&mut self) -> String {
        let mut event = self.next_event(&["stopped", "exited"]);
        if event["event"] == "exited" {
            self.event("terminated");
            return format!("exit {}", event["body"]["exitCode"]);
        }
        self.stop = event["body"].take();
        text(&self.stop["reason"])
    }

    /// Sends a request that moves the stopped wave, and gives its outcome.
    pub(super) fn go(&mut self, command: &str) -> String {
        self.request(command, json!({"threadId": self.stop["threadId"]}));
        self.outcome()
    }

    /// Makes these steps, and gives the statement that each arrives at.
    pub(super) fn walk<const N: usize>(&mut self, commands: [&str; N]) -> [String; N] {
        commands.map(|command| {
            assert_eq!(self.go(command), "step");
            self.statement()
        })
    }

    pub(super) fn line_of(&self, name: &str, needle: &str) -> usize {
        let source = std::fs::read_to_string(self.project.path(name)).unwrap();
        source.lines().position(|line| line.contains(needle)).unwrap() + 1
    }

    pub(super) fn set_breakpoints(&mut self, name: &str, breakpoints: Value) -> Value {
        let arguments = json!({"source": {"path": self.project.path(name)}, "breakpoints": breakpoints});
        self.request("setBreakpoints", arguments)["breakpoints"].take()
    }

    /// Makes this the file's only breakpoint.
    pub(super) fn break_at(&mut self, name: &str, needle: &str, mut breakpoint: Value) -> Value {
        breakpoint["line"] = json!(self.line_of(name, needle));
        self.set_breakpoints(name, json!([breakpoint]))[0].take()
    }

    pub(super) fn frames(&mut self) -> Vec<Value> {
        list(&self.request("stackTrace", json!({"threadId": self.stop["threadId"]}))["stackFrames"])
    }

    pub(super) fn frame_names(&mut self) -> Vec<String> {
        self.frames().iter().map(|frame| text(&frame["name"])).collect()
    }

    /// The innermost frame's line, from its column on.
    pub(super) fn statement(&mut self) -> String {
        let frame = self.frames().remove(0);
        let source = std::fs::read_to_string(text(&frame["source"]["path"])).unwrap();
        let [line, column] = ["line", "column"].map(|key| frame[key].as_u64().unwrap() as usize - 1);
        source.lines().nth(line).unwrap()[column..].to_owned()
    }

    pub(super) fn try_evaluate(&mut self, expression: &str) -> Result<String, String> {
        let arguments = json!({"expression": expression, "frameId": self.frames()[0]["id"], "context": "repl"});
        self.try_request("evaluate", arguments).map(|body| text(&body["result"]))
    }

    pub(super) fn evaluate(&mut self, expression: &str) -> String {
        self.try_evaluate(expression).unwrap_or_else(|message| panic!("{expression}: {message}"))
    }

    pub(super) fn number(&mut self, expression: &str) -> f64 {
        self.evaluate(expression).parse().unwrap()
    }

    /// The scope or the variable at a path of names, in the innermost frame.
    pub(super) fn variable(&mut self, path: &[&str]) -> Value {
        let frame = self.frames().remove(0);
        let named = |all: Vec<Value>, name: &str| {
            all.iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name} in {all:?}")).clone()
        };
        let scopes = list(&self.request("scopes", json!({"frameId": frame["id"]}))["scopes"]);
        path[1..].iter().fold(named(scopes, path[0]), |parent, name| named(self.children(&parent), name))
    }

    fn children(&mut self, parent: &Value) -> Vec<Value> {
        list(&self.request("variables", json!({"variablesReference": parent["variablesReference"]}))["variables"])
    }

    /// Each child as `name = value`.
    pub(super) fn listing(&mut self, path: &[&str]) -> Vec<String> {
        let parent = self.variable(path);
        self.children(&parent).iter().map(|it| format!("{} = {}", text(&it["name"]), text(&it["value"]))).collect()
    }
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string")).to_owned()
}

pub(super) fn list(value: &Value) -> Vec<Value> {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list")).clone()
}
