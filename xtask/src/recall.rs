//! Takes single waits and nops out of compiler output, and counts how many of those the lints notice.
//!
//! Which ones are needed is judged from the text alone, so that the measure does not rest on what it measures.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use amdgcn_analysis::analyze;
use amdgcn_assembler::{BuildOptions, MemoryFiles, Severity};
use anyhow::{Context, Result, ensure};

use crate::corpus;

const PROCESSORS: [&str; 4] = ["gfx803", "gfx942", "gfx1100", "gfx1250"];
const LONGEST_FUNCTION: usize = 400;
/// Of one kind in one function.
const MOST_CUTS: usize = 2;
const LEAST_PERCENT: usize = 98;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Output of llc that names its target. Without any, a part of libclc is compiled
    files: Vec<PathBuf>,
    /// Print each wait or nop that was not noticed
    #[arg(long)]
    misses: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let files = match arguments.files.is_empty() {
        true => {
            PROCESSORS.iter().map(|name| corpus::compiled(name, "", corpus::USUAL_STRIDE)).collect::<Result<_>>()?
        }
        false => arguments.files.clone(),
    };
    let mut scores: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for path in files {
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let names_target = |line: &&str| line.contains(".amdgcn_target") || line.contains("amdgcn-ls:");
        let header = Vec::from_iter(text.lines().filter(names_target)).join("\n");
        for code in functions(&text) {
            let Some(before) = findings(&header, &code) else { continue };
            let mut cuts: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
            (0..code.len()).for_each(|at| {
                needed_kind(&code, at).into_iter().for_each(|kind| cuts.entry(kind).or_default().push(at))
            });
            for (kind, places) in cuts {
                for &at in places.iter().step_by(places.len().div_ceil(MOST_CUTS)) {
                    let mutant = [&code[..at], &[""], &code[at + 1..]].concat();
                    let is_noticed = findings(&header, &mutant).is_some_and(|after| !after.is_subset(&before));
                    let (noticed, total) = scores.entry(kind).or_default();
                    (*noticed, *total) = (*noticed + usize::from(is_noticed), *total + 1);
                    if arguments.misses && !is_noticed {
                        println!(
                            "{}: {}",
                            path.display(),
                            code[at.saturating_sub(2)..code.len().min(at + 3)].join(" | ")
                        );
                    }
                }
            }
        }
    }
    let (noticed, total) = scores.values().fold((0, 0), |sum, score| (sum.0 + score.0, sum.1 + score.1));
    ensure!(total > 0, "the files have no wait or nop that is needed");
    for (kind, (noticed, total)) in scores.into_iter().chain([("all", (noticed, total))]) {
        println!("{kind}: {noticed} of {total} noticed ({:.1}%)", 100.0 * noticed as f64 / total as f64);
    }
    ensure!(100 * noticed >= LEAST_PERCENT * total, "fewer than {LEAST_PERCENT}% were noticed");
    Ok(())
}

/// The labels and instructions of each short function that has no inline assembly.
fn functions(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let bodies = text.split("-- Begin function").skip(1).filter_map(|rest| rest.split(".Lfunc_end").next());
    let code = bodies.filter(|body| !body.contains("ASMSTART")).map(|body| {
        let lines = body.lines().skip(1).filter_map(|line| line.split(';').next()).map(str::trim);
        let code = lines.take_while(|line| !line.starts_with(".section"));
        Vec::from_iter(code.filter(|line| line.ends_with(':') || !line.is_empty() && !line.starts_with('.')))
    });
    code.filter(|code| code.len() <= LONGEST_FUNCTION)
}

/// The lines and the words of the missing waits and hazards. `None` if the code does not assemble by itself.
fn findings(header: &str, code: &[&str]) -> Option<BTreeSet<(u32, String)>> {
    let text = format!("{header}\n{}\n", code.join("\n"));
    let diagnostics = analyze(&text, &BuildOptions::default(), &MemoryFiles::default()).diagnostics();
    let lints = diagnostics.iter().filter(|found| matches!(found.code.name, "missing-wait" | "hazard"));
    let assembles = diagnostics.iter().all(|found| found.severity != Severity::Error);
    assembles.then(|| lints.map(|found| (found.location.line, found.message.clone())).collect())
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

/// Leaves out the waits that serve a calling convention or order accesses to memory, which no register shows.
fn needed_kind(code: &[&str], at: usize) -> Option<&'static str> {
    let is_filler = |line: &&&str| line.ends_with(':') || starts_with_any(line, &["s_wait", "s_delay_alu"]);
    let next = code[at + 1..].iter().find(|line| !is_filler(line)).copied().unwrap_or("s_endpgm");
    let leaves = starts_with_any(next, &["s_endpgm", "s_setpc", "s_set_pc", "s_swap", "s_setreg"]);
    match code[at] {
        line if starts_with_any(line, &["s_nop", "v_nop"]) => Some("nops"),
        line if starts_with_any(line, &["s_waitcnt_depctr", "s_wait_alu"]) => (!leaves).then_some("waits on the ALUs"),
        line if line.starts_with("s_wait_xcnt") => {
            let is_alu = next.starts_with("v_") || next.starts_with("s_") && !next.contains("load");
            (is_alu && !leaves).then_some("waits on xcnt")
        }
        line if line.starts_with("s_wait") => feeds_a_read(code, at).then_some("waits on loads"),
        _ => None,
    }
}

/// Whether a load on the wait's counter comes before it, and a read of its result after it, with no other wait or
/// branch on the way.
fn feeds_a_read(code: &[&str], at: usize) -> bool {
    let is_plain = |line: &&&str| {
        !line.ends_with(':')
            && !starts_with_any(line, &["s_wait", "s_branch", "s_cbranch", "s_set", "s_swap", "s_endpgm"])
    };
    let is_counted = |load: &&&str| {
        let counters = match load.split('_').next() {
            Some("s") => ["lgkmcnt", "kmcnt"],
            Some("ds") => ["lgkmcnt", "dscnt"],
            _ => ["vmcnt", "loadcnt"],
        };
        let mnemonic = load.split(' ').next().unwrap_or_default();
        let loads = (mnemonic.contains("_load") || mnemonic.starts_with("ds_read")) && !load.contains("lds");
        loads && counters.iter().any(|counter| code[at].contains(counter))
    };
    let loads = code[..at].iter().rev().take_while(is_plain).filter(is_counted);
    let loaded = BTreeSet::from_iter(loads.filter_map(|load| load.split([' ', ',']).nth(1)).flat_map(registers));
    let sources =
        code[at + 1..].iter().take_while(is_plain).filter_map(|line| line.split("::").next()?.split_once(','));
    sources.flat_map(|(_, sources)| sources.split([' ', ','])).flat_map(registers).any(|it| loaded.contains(&it))
}

/// Of an operand such as `-v3` or `s[4:7]`.
fn registers(operand: &str) -> Vec<(char, u16)> {
    let parse = || {
        let mut letters = operand.trim_matches(['-', '|']).chars();
        let file = letters.next().filter(|file| "vsa".contains(*file))?;
        let numbers = letters.as_str().trim_matches(['[', ']']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        Some(Vec::from_iter((first.parse().ok()?..=last.parse().ok()?).map(|number| (file, number))))
    };
    parse().unwrap_or_default()
}
