//! JSON-RPC with a server process over its standard streams. The benchmark uses this file too.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Long enough for a busy machine: reaching it means that the server hangs.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Connection {
    pub(crate) process: Child,
    /// Taking this closes the server's standard input.
    pub(crate) input: Option<ChildStdin>,
    output: Receiver<(Vec<u8>, Instant)>,
    last_id: u64,
    last_sent: Instant,
}

impl Connection {
    pub(crate) fn spawn(command: &mut Command) -> Connection {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the server starts");
        let mut stdout = BufReader::new(process.stdout.take().expect("stdout is piped"));
        let (sender, output) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_body(&mut stdout)).try_for_each(|body| sender.send((body, Instant::now())))
        });
        Connection { input: process.stdin.take(), process, output, last_id: 0, last_sent: Instant::now() }
    }

    pub(crate) fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        if message.get("params").is_some_and(Value::is_null) {
            message.as_object_mut().expect("a message is an object").remove("params");
        }
        self.send_bytes(message.to_string().as_bytes());
    }

    pub(crate) fn send_bytes(&mut self, body: &[u8]) {
        let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.last_sent = Instant::now();
        self.input.as_mut().expect("stdin is open").write_all(&frame).expect("the server reads");
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Sends a request and returns its id.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// A figure of the process's memory from Linux's `/proc`, such as `VmRSS`.
    pub(crate) fn kibibytes(&self, key: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).expect("/proc is there");
        let figure = status.split_whitespace().skip_while(|word| word.trim_end_matches(':') != key).nth(1);
        figure.and_then(|figure| figure.parse().ok()).expect("the status has that figure")
    }

    pub(crate) fn receive(&mut self) -> Value {
        self.receive_timed().0
    }

    /// Also gives the time from sending the latest message to reading this one's last byte.
    pub(crate) fn receive_timed(&mut self) -> (Value, Duration) {
        let (body, arrival) = self.output.recv_timeout(PATIENCE).expect("the server sends a message");
        (serde_json::from_slice(&body).expect("the server sends JSON"), arrival - self.last_sent)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Both fail only if the process has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn read_body(stream: &mut impl BufRead) -> Option<Vec<u8>> {
    let headers: Vec<String> = stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length: usize = headers.iter().find_map(|line| line.strip_prefix("Content-Length: "))?.parse().ok()?;
    let mut body = vec![0; length];
    stream.read_exact(&mut body).ok().map(|()| body)
}
