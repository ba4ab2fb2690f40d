//! `cargo xtask labels`: draws the lines that pin `isa` in `cargo test`, and has llvm-mc label them.

use std::collections::HashSet;
use std::fmt::Write;
use std::mem::discriminant;
use std::path::Path;

use amdgcn_isa::{Instruction, Operand, OperandValue, Processor, Property, Target, assemble, decode, explain};
use amdgcn_syntax::{LexState, lex_line};
use anyhow::{Context, Result};
use fastrand::Rng;

use super::{Predefined, cases, hex, llvm, modes};

/// One of each generation, and each of CDNA.
const PROCESSORS: [&str; 14] = [
    "gfx600", "gfx701", "gfx803", "gfx810", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030",
    "gfx1100", "gfx1201", "gfx1250",
];
/// For each processor. Few are kept.
const DRAWS: usize = 24_000;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let mut rng = Rng::with_seed(arguments.seed);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("crates/isa/tests/instructions/labelled");
    std::fs::create_dir_all(&folder)?;
    for name in PROCESSORS {
        let processor = Processor::from_name(name).with_context(|| format!("unknown processor `{name}`"))?;
        let (mut covered, mut rows) = (HashSet::new(), Vec::new());
        let modes = modes(processor);
        for target in &modes {
            rows.extend(label(target, DRAWS / modes.len(), &mut covered, &mut rng)?);
        }
        rows.sort();
        println!("{name}: {} lines", rows.len());
        let heading = "# Written by `cargo xtask labels`. Features, line, then llvm-mc 22's bytes and their disassembly, \
                       or `!` and its error.\n";
        std::fs::write(folder.join(format!("{name}.tsv")), heading.to_owned() + &rows.concat())?;
    }
    Ok(())
}

/// A row for each line that shows something not yet covered. The differences that `compare` counts are left out.
fn label(target: &Target, count: usize, covered: &mut HashSet<String>, rng: &mut Rng) -> Result<Vec<String>> {
    let others = Vec::from_iter(Processor::all().flat_map(modes));
    let lines = cases::lines(target, &others, &[], count, rng);
    let answers = llvm::assemble(target, &Vec::from_iter(lines.iter().map(|line| line.text.as_str())))?;
    let mut kept = Vec::new();
    for (cases::DrawnLine { text, .. }, answer) in lines.iter().zip(answers) {
        let mut tokens = Vec::new();
        lex_line(text, LexState::Code, &mut tokens);
        let shown = match (&answer, assemble(text, &tokens, target, &mut Predefined)) {
            (Some(Ok(bytes)), Ok(ours)) if ours.bytes() == bytes => features_of(&ours),
            (Some(Err(error)), Err(problem)) if covered.insert(error.clone()) || rng.u8(..16) == 0 => {
                vec![format!("{error} {}", explain(&problem, text, &tokens, target, &mut Predefined).code.name)]
            }
            _ => continue,
        };
        if shown.into_iter().fold(false, |is_new, feature| covered.insert(feature) | is_new) {
            kept.extend(answer.map(|answer| (text, answer)));
        }
    }
    let words = Vec::from_iter(kept.iter().filter_map(|(_, answer)| answer.clone().ok()));
    // llvm-mc has no disassembler for gfx6 and gfx7.
    let mut texts = if target.generation() >= 8 { llvm::disassemble(target, &words)? } else { Vec::new() }.into_iter();
    let mut rows = Vec::new();
    for (line, answer) in kept {
        let mut row = format!("{}\t{line}\t", llvm::attributes(target));
        match answer {
            Err(error) => write!(row, "!{error}")?,
            Ok(bytes) => {
                row += &hex(&bytes);
                let ours = decode(&bytes, target).map(|ours| ours.text());
                match texts.next().flatten().flatten().filter(|theirs| Some(theirs) == ours.as_ref()) {
                    Some(text) if text == *line => row += "\t=",
                    Some(text) => write!(row, "\t{text}")?,
                    None => {}
                }
            }
        }
        rows.push(row + "\n");
    }
    Ok(rows)
}

/// Its encoding, with each operand's role and kind, and each register's file and size.
fn features_of(instruction: &Instruction) -> Vec<String> {
    let extensions = [Property::Dpp, Property::Dpp8, Property::Sdwa].map(|property| instruction.is(property));
    let encoding = format!("{:?} {extensions:?} {}", instruction.encoding(), instruction.bytes().len());
    let of_operand = |operand: &Operand| match operand.value {
        OperandValue::Register(register) => vec![
            format!("{:?} {:?} {:?}", instruction.encoding(), operand.role, register.file),
            format!("{:?} {} {:?}", register.file, register.count, register.half),
        ],
        value => vec![format!("{:?} {:?} {:?}", instruction.encoding(), operand.role, discriminant(&value))],
    };
    instruction.operands().iter().flat_map(of_operand).chain([encoding]).collect()
}
