//! A step and a step back in the debugger, a million instructions into a run.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::cost::{Cost, cpu_of, milliseconds_since, rounded};
use super::session::connection::Connection;
use crate::dist::root;

const INSTRUCTIONS: u64 = 1_000_000;
/// This many steps of one wave cross several of the debugger's snapshots, and many barriers.
const STEPS: usize = 2000;
/// On the way to [`INSTRUCTIONS`], the run is paused this often to see how far it has come.
const PAUSE_INTERVAL: Duration = Duration::from_millis(5);

/// `launch` is a file and then flags of `run`. If it is empty, the kernel is the benchmark's own flash attention.
pub(super) fn run(binary: &Path, launch: &[String]) -> Result<()> {
    let own = root().join("target/bench/attention.s").display().to_string();
    if launch.is_empty() {
        fs::create_dir_all(root().join("target/bench"))?;
        fs::write(&own, attention()?)?;
    }
    let (program, flags) = launch.split_first().unwrap_or((&own, &[]));
    let mut session =
        Session { connection: Connection::spawn(Command::new(binary).arg("debug")), stop: None, thread: Value::Null };
    session.request("initialize", json!({"adapterID": "amdgcn"}))?;
    session.request("launch", json!({"program": program, "args": flags}))?;
    session.go(&["configurationDone"])?;
    let way = session.timed(Session::run_far)?;

    println!("| Measure | Time | CPU time | Of the run so far | Peak memory |\n|---|--:|--:|--:|--:|");
    let print = |measure: &str, Cost { wall, cpu, mebibytes }: Cost| {
        let (share, wall, cpu) = (rounded(100.0 * cpu / way.cpu), rounded(wall), rounded(cpu));
        println!("| {measure} | {wall} ms | {cpu} ms | {share}% | {mebibytes:.0} MiB |");
    };
    print(&format!("Continue for {} instructions", session.instructions()?), way);
    for (measure, command) in [("Step back", "stepBack"), ("Step", "next")] {
        let costs =
            (0..STEPS).map(|_| session.timed(|session| session.step(command))).collect::<Result<Vec<Cost>>>()?;
        for (name, percent) in [("median", 50), ("p99", 99), ("slowest", 100)] {
            print(&format!("{measure}, {name}"), Cost::percentile(&costs, percent));
        }
    }
    Ok(())
}

struct Session {
    connection: Connection,
    /// The body of a `stopped` event that nothing has waited for yet.
    stop: Option<Value>,
    thread: Value,
}

impl Session {
    fn receive(&mut self) -> Result<Value> {
        let mut message = self.connection.receive();
        ensure!(message["event"] != "terminated", "the run has ended too early for the benchmark");
        if message["event"] == "stopped" {
            self.stop = Some(message["body"].take());
        }
        Ok(message)
    }

    fn request(&mut self, command: &str, arguments: Value) -> Result<Value> {
        let request = json!({"seq": 1, "type": "request", "command": command, "arguments": arguments});
        self.connection.send_bytes(request.to_string().as_bytes());
        loop {
            let mut message = self.receive()?;
            if message["type"] == "response" {
                ensure!(message["success"] == true, "`{command}` failed: {}", message["message"]);
                return Ok(message["body"].take());
            }
        }
    }

    /// Sends the commands with [`PAUSE_INTERVAL`] between them, and waits for the stop that they lead to.
    fn go(&mut self, commands: &[&str]) -> Result<()> {
        for (position, command) in commands.iter().enumerate() {
            if position > 0 {
                std::thread::sleep(PAUSE_INTERVAL);
            }
            self.request(command, json!({"threadId": self.thread}))?;
        }
        loop {
            if let Some(mut stop) = self.stop.take() {
                self.thread = stop["threadId"].take();
                return Ok(());
            }
            self.receive()?;
        }
    }

    fn run_far(&mut self) -> Result<()> {
        while self.instructions()? < INSTRUCTIONS {
            self.go(&["continue", "pause"])?;
        }
        Ok(())
    }

    fn instructions(&mut self) -> Result<u64> {
        let variables = self.variables("Wave")?;
        Ok(named(&variables, "instructions of all waves")?["value"].as_str().context("a value is text")?.parse()?)
    }

    /// A step lasts until an editor has all that it draws: the threads, the stack and the line's operands.
    fn step(&mut self, command: &str) -> Result<()> {
        self.go(&[command])?;
        self.request("threads", json!({}))?;
        self.variables("Operands").map(drop)
    }

    fn variables(&mut self, scope: &str) -> Result<Value> {
        let stack = self.request("stackTrace", json!({"threadId": self.thread}))?;
        let scopes = self.request("scopes", json!({"frameId": stack["stackFrames"][0]["id"]}))?;
        let reference = &named(&scopes["scopes"], scope)?["variablesReference"];
        Ok(self.request("variables", json!({"variablesReference": reference}))?["variables"].take())
    }

    fn timed(&mut self, work: impl FnOnce(&mut Session) -> Result<()>) -> Result<Cost> {
        let (cpu_before, start) = (cpu_of(&self.connection.process), Instant::now());
        work(self)?;
        let (wall, cpu) = (milliseconds_since(start), cpu_of(&self.connection.process) - cpu_before);
        Ok(Cost { wall, cpu, mebibytes: self.connection.kibibytes("VmHWM") as f64 / 1024.0 })
    }
}

fn named<'a>(list: &'a Value, name: &str) -> Result<&'a Value> {
    let found = list.as_array().into_iter().flatten().find(|element| element["name"] == name);
    found.with_context(|| format!("the debugger shows no `{name}`"))
}

/// Eight waves pass tiles through the LDS, multiply, take exponentials and multiply again, for ever.
fn attention() -> Result<String> {
    let mut text = String::from(
        r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942"
attention:
    ; amdgcn-ls: workgroup-size=512 arg 0=bf16[4096x512]:random
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 4, v0
    v_xor_b32 v2, 0x1000, v1
    s_mov_b32 s6, 0
    s_waitcnt lgkmcnt(0)
.Ltile:
    s_and_b32 s7, s6, 0x3fffff
    v_add_u32 v3, s7, v1
    global_load_dwordx4 v[4:7], v3, s[4:5]
    s_waitcnt vmcnt(0)
    s_barrier
    ds_write_b128 v1, v[4:7]
    s_waitcnt lgkmcnt(0)
    s_barrier
"#,
    );
    for round in 0..16 {
        let accumulator = if round == 0 { "0" } else { "v[16:31]" };
        writeln!(text, "    ds_read_b128 v[8:11], v2\n    s_waitcnt lgkmcnt(0)")?;
        writeln!(text, "    v_mfma_f32_32x32x8_bf16 v[16:31], v[8:9], v[4:5], {accumulator}")?;
        writeln!(text, "    v_mfma_f32_32x32x8_bf16 v[16:31], v[10:11], v[6:7], v[16:31]")?;
    }
    for score in 16..32 {
        writeln!(text, "    v_max_f32 v12, v12, v{score}\n    v_sub_f32 v{score}, v{score}, v12")?;
        writeln!(text, "    v_exp_f32 v{score}, v{score}\n    v_add_f32 v13, v13, v{score}")?;
        writeln!(text, "    v_and_b32 v{score}, 0xffff0000, v{score}")?;
    }
    for round in 0..16 {
        let (score, result) = (16 + round % 8 * 2, 64 + round % 12 * 16);
        let result = format!("v[{result}:{}]", result + 15);
        writeln!(text, "    v_mfma_f32_32x32x8_bf16 {result}, v[8:9], v[{score}:{}], {result}", score + 1)?;
    }
    Ok(text
        + "    s_add_u32 s6, s6, 0x2000
    s_branch .Ltile
.rodata
.p2align 6
.amdhsa_kernel attention
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_group_segment_fixed_size 65536
    .amdhsa_next_free_vgpr 256
    .amdhsa_next_free_sgpr 16
    .amdhsa_accum_offset 256
.end_amdhsa_kernel
")
}
