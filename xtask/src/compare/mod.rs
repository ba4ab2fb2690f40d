//! `cargo xtask compare`: gives random lines and machine words to both llvm-mc and `isa`, on every target and mode.

pub(crate) mod cases;
pub(crate) mod labels;
pub(crate) mod llvm;
mod report;
mod slips;

use amdgcn_isa::{Feature, MICROCODE_VERSIONS, Processor, Target, assemble, decode, explain};
use amdgcn_syntax::{LexState, Scope, Span, Value, lex_line};
use anyhow::{Context, Result};
use fastrand::Rng;
use report::{Agreement, Tally};
use std::collections::HashMap;
use std::sync::Mutex;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The same seed gives the same cases. By default a new one is drawn, and printed.
    #[arg(long)]
    seed: Option<u64>,
    /// How many lines to compare, shared evenly among the processors. A third as many words are decoded.
    #[arg(long, default_value_t = 500_000)]
    lines: usize,
    /// Only these processors.
    #[arg(long, value_delimiter = ',')]
    target: Vec<String>,
    /// How many cases to print for each cause.
    #[arg(long, default_value_t = 3)]
    show: usize,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let seed = arguments.seed.unwrap_or_else(|| u64::from(fastrand::u32(..)));
    let named = |name: &String| Processor::from_name(name).with_context(|| format!("unknown processor `{name}`"));
    let mut processors: Vec<Processor> = arguments.target.iter().map(named).collect::<Result<_>>()?;
    if processors.is_empty() {
        processors.extend(Processor::all());
    }
    let mut rng = Rng::with_seed(seed);
    let jobs = processors.iter().flat_map(|&processor| {
        let modes = modes(processor);
        let count = arguments.lines.div_ceil(processors.len() * modes.len());
        Vec::from_iter(modes.into_iter().map(|target| (target, count, rng.fork())))
    });
    let jobs = Mutex::new(Vec::from_iter(jobs));
    let tally = Mutex::new(Tally::default());
    let work = || -> Result<()> {
        let next_job = || jobs.lock().expect("no worker panics").pop();
        while let Some((target, count, mut rng)) = next_job() {
            let outcomes = compare(&target, count, &mut rng)?;
            tally.lock().expect("no worker panics").add(&target, outcomes);
        }
        Ok(())
    };
    println!("seed {seed}");
    std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..std::thread::available_parallelism()?.get()).map(|_| scope.spawn(work)));
        workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
    })?;
    tally.into_inner().expect("no worker panics").report(arguments.show)
}

pub(crate) fn modes(processor: Processor) -> Vec<Target> {
    let mut modes = Vec::new();
    for (lanes, true16) in [(32, false), (32, true), (64, false), (64, true)] {
        let true16 = true16 && processor.has(Feature::True16);
        let target = Target::new(processor).with_wave_size(lanes).with(Feature::RealTrue16, true16);
        if !modes.contains(&target) {
            modes.push(target);
        }
    }
    modes
}

fn compare(target: &Target, count: usize, rng: &mut Rng) -> Result<Vec<Agreement>> {
    // llvm-mc has no disassembler for gfx6 and gfx7.
    let words = if target.generation() >= 8 { cases::words(target, count / 3, rng) } else { Vec::new() };
    let texts = llvm::disassemble(target, &words)?;
    // A comment is how llvm-mc marks an operand that no assembly can express.
    let disassembled =
        Vec::from_iter(texts.iter().flatten().flatten().map(String::as_str).filter(|text| !text.contains("/*")));
    let others = Vec::from_iter(Processor::all().flat_map(modes));
    let lines = cases::lines(target, &others, &disassembled, count, rng);
    let answers = llvm::assemble(target, &Vec::from_iter(lines.iter().map(|line| line.text.as_str())))?;

    let is_accepted: HashMap<&str, bool> =
        lines.iter().zip(&answers).map(|(line, answer)| (line.text.as_str(), matches!(answer, Some(Ok(_))))).collect();
    let judged_lines = lines.iter().zip(&answers).map(|(line, answer)| match answer {
        Some(answer) => judge_line(target, line, answer),
        None => Agreement::Crash,
    });
    let judged_words = words.iter().zip(&texts).map(|(bytes, text)| match text {
        Some(text) => judge_word(target, bytes, text.as_deref(), &is_accepted),
        None => Agreement::Crash,
    });
    Ok(judged_lines.chain(judged_words).collect())
}

struct Predefined;

impl Scope for Predefined {
    fn symbol(&mut self, name: &str, _: Span) -> Value {
        let known = MICROCODE_VERSIONS.iter().find(|(known, _)| *known == name);
        known.map_or(Value::Deferred, |&(_, value)| Value::Number(value))
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn judge_line(target: &Target, line: &cases::DrawnLine, theirs: &llvm::Assembled) -> Agreement {
    let text = &line.text;
    let mut tokens = Vec::new();
    lex_line(text, LexState::Code, &mut tokens);
    let (cause, theirs, ours) = match (theirs, assemble(text, &tokens, target, &mut Predefined)) {
        (Err(_), Err(_)) => return Agreement::DrawnLine { is_valid: false, difference: None },
        (Ok(bytes), Ok(ours)) if ours.bytes() == bytes => {
            return Agreement::DrawnLine { is_valid: true, difference: None };
        }
        (Ok(bytes), Ok(ours)) => (format!("other bytes in {}", ours.encoding().name()), hex(bytes), hex(ours.bytes())),
        (Err(error), Ok(ours)) => {
            (format!("accepted as {}, but: {error}", ours.encoding().name()), "refused".to_owned(), hex(ours.bytes()))
        }
        (Ok(bytes), Err(problem)) => {
            let explanation = explain(&problem, text, &tokens, target, &mut Predefined);
            (format!("false error {}", explanation.code.name), hex(bytes), explanation.message)
        }
    };
    let case = format!("{text}\tllvm-mc: {theirs}\tours: {ours}\t({})", line.origin);
    Agreement::DrawnLine { is_valid: theirs != "refused", difference: Some((cause, case)) }
}

/// Words count only if llvm-mc prints a line that it also assembles, or prints nothing.
fn judge_word(target: &Target, bytes: &[u8], theirs: Option<&str>, is_accepted: &HashMap<&str, bool>) -> Agreement {
    if theirs.is_some_and(|text| is_accepted.get(text) != Some(&true)) {
        return Agreement::Inexpressible;
    }
    let ours = decode(bytes, target);
    let text = ours.as_ref().map(|ours| ours.text());
    let cause = match (theirs, &ours) {
        _ if theirs == text.as_deref() => return Agreement::Word { difference: None },
        (Some(_), Some(ours)) => format!("other text in {}", ours.encoding().name()),
        (None, Some(ours)) => format!("decoded as {}, but llvm-mc decodes nothing", ours.encoding().name()),
        (_, None) => "not decoded".to_owned(),
    };
    let case = format!("{}\tllvm-mc: {}\tours: {}", hex(bytes), theirs.unwrap_or("-"), text.as_deref().unwrap_or("-"));
    Agreement::Word { difference: Some((cause, case)) }
}
