//! Builds and runs the probe, and reads what it says about LLVM's back end.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

#[derive(Deserialize)]
pub(super) struct Processor {
    pub(super) name: String,
    pub(super) version: [u8; 3],
    pub(super) aliases: Vec<String>,
    pub(super) features: Vec<String>,
    /// 1 for wave32, plus 2 for true16.
    pub(super) modes: Vec<u8>,
}

#[derive(Deserialize)]
pub(super) struct RegisterClass {
    pub(super) name: String,
    pub(super) bits: u32,
    pub(super) members: Vec<String>,
}

/// One way to write an opcode.
#[derive(Deserialize)]
pub(super) struct Entry {
    pub(super) variant: u8,
    pub(super) mnemonic: String,
    pub(super) classes: Vec<u16>,
    /// Processor, its modes as a bit set, and the opcode as probed for it.
    pub(super) uses: Vec<(usize, u8, usize)>,
}

#[derive(Deserialize)]
pub(super) struct Opcode {
    pub(super) name: String,
    pub(super) printed: String,
    pub(super) bytes: Vec<u8>,
    pub(super) ignored: Vec<u8>,
    pub(super) target_flags: u64,
    pub(super) operands: Vec<Operand>,
    pub(super) image: Vec<u8>,
    pub(super) reads: Vec<String>,
    pub(super) writes: Vec<String>,
    pub(super) latency: u32,
    pub(super) hint_type: u32,
    pub(super) flags: BTreeMap<String, bool>,
}

#[derive(Deserialize)]
pub(super) struct Operand {
    pub(super) name: u8,
    pub(super) class: String,
    pub(super) kind: u8,
    pub(super) tied: i32,
    pub(super) defines: bool,
    /// First value bit, first instruction bit, width.
    pub(super) fields: Vec<[u8; 3]>,
}

#[derive(Deserialize)]
pub(super) struct Alias {
    pub(super) name: String,
    pub(super) mnemonic: String,
    pub(super) processor: usize,
}

#[derive(Deserialize)]
pub(super) struct Name {
    pub(super) kind: String,
    pub(super) name: String,
    pub(super) value: u32,
    pub(super) printed: bool,
    pub(super) processor: usize,
}

#[derive(Deserialize)]
enum Record {
    Processor(Processor),
    RegisterClass(RegisterClass),
    Feature { name: String },
    Entry(Entry),
    Opcode(Opcode),
    Alias(Alias),
    Name(Name),
}

#[derive(Default)]
pub(super) struct Facts {
    pub(super) processors: Vec<Processor>,
    pub(super) register_classes: Vec<RegisterClass>,
    pub(super) features: Vec<String>,
    pub(super) entries: Vec<Entry>,
    pub(super) opcodes: Vec<Opcode>,
    pub(super) aliases: Vec<Alias>,
    pub(super) names: Vec<Name>,
}

const PARSER_OBJECT: &str = "AMDGPUAsmParser.cpp.o";
/// Words that occur in an alias and in no instruction's name.
const ALIAS_WORDS: [&str; 2] = ["new", "export"];

pub(super) fn gather(scratch: &Path) -> Result<Facts> {
    let in_scratch = |program: &str| {
        let mut command = Command::new(program);
        command.current_dir(scratch);
        command
    };
    let configuration = |arguments: &[&str]| output(Command::new("llvm-config-22").args(arguments));
    let libraries = configuration(&["--libdir"])?.trim().to_owned();
    output(in_scratch("ar").args(["x", &format!("{libraries}/libLLVMAMDGPUAsmParser.a"), PARSER_OBJECT]))?;
    let table_sizes = match_table_sizes(&output(in_scratch("nm").args(["-S", PARSER_OBJECT]))?)?;
    output(in_scratch("objcopy").args(exposed_symbols()).arg(PARSER_OBJECT))?;
    fs::write(scratch.join("probe.cpp"), include_str!("probe.cpp"))?;
    let linked = configuration(&["--link-static", "--libs", "amdgpuasmparser", "amdgpudisassembler"])?;
    output(
        in_scratch("g++")
            .args(configuration(&["--cxxflags"])?.split_whitespace())
            .args(["-O1", "probe.cpp", PARSER_OBJECT, "-L", &libraries])
            .args(linked.split_whitespace())
            .args(["-Wl,--gc-sections", "-l:libz.so.1", "-l:libzstd.so.1", "-o", "probe"]),
    )?;

    let strings = output(Command::new("strings").arg(format!("{libraries}/libLLVMAMDGPUUtils.a")))?;
    let named_values = strings.lines().filter(|line| line.starts_with("HW_REG_") || line.starts_with("MSG_"));
    let candidates: BTreeSet<&str> = named_values.chain(ALIAS_WORDS).collect();
    fs::write(scratch.join("candidates"), Vec::from_iter(candidates).join("\n"))?;
    let candidates = File::open(scratch.join("candidates"))?;
    parse(&output(Command::new(scratch.join("probe")).args(table_sizes).stdin(candidates))?)
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let result =
        command.output().with_context(|| format!("cannot run {program}; install llvm-22, llvm-22-dev and g++"))?;
    ensure!(result.status.success(), "{program}: {}\n{}", result.status, String::from_utf8_lossy(&result.stderr));
    Ok(String::from_utf8(result.stdout)?)
}

/// The match tables are local to the parser's object file until `objcopy` exposes them.
fn exposed_symbols() -> Vec<String> {
    let others = [
        ("_ZL13MnemonicTable", "mnemonicTable"),
        ("_ZL14FeatureBitsets", "featureBitsets"),
        ("_ZL20applyMnemonicAliasesRN4llvm9StringRefERKNS_13FeatureBitsetEj", "applyMnemonicAliases"),
    ];
    (0..6)
        .map(|variant| (format!("_ZL11MatchTable{variant}"), format!("matchTable{variant}")))
        .chain(others.map(|(old, new)| (old.to_owned(), new.to_owned())))
        .flat_map(|(old, new)| [format!("--redefine-sym={old}={new}"), format!("--globalize-symbol={new}")])
        .collect()
}

fn match_table_sizes(symbols: &str) -> Result<Vec<String>> {
    (0..6)
        .map(|variant| {
            let line = symbols.lines().find(|line| line.ends_with(&format!(" _ZL11MatchTable{variant}")));
            let Some(size) = line.and_then(|line| line.split(' ').nth(1)) else {
                bail!("LLVM's assembly parser has no match table {variant}");
            };
            Ok(u64::from_str_radix(size, 16)?.to_string())
        })
        .collect()
}

fn parse(records: &str) -> Result<Facts> {
    let mut facts = Facts::default();
    for line in records.lines() {
        match serde_json::from_str(line)? {
            Record::Processor(processor) => facts.processors.push(processor),
            Record::RegisterClass(class) => facts.register_classes.push(class),
            Record::Feature { name } => facts.features.push(name),
            Record::Entry(entry) => facts.entries.push(entry),
            Record::Opcode(opcode) => facts.opcodes.push(opcode),
            Record::Alias(alias) => facts.aliases.push(alias),
            Record::Name(name) => facts.names.push(name),
        }
    }
    Ok(facts)
}
