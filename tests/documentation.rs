//! Keeps the generated page and the configuration's schema true. `UPDATE_DOCS=1 cargo test` writes them again.

use std::path::Path;

use amdgcn_analysis::all_codes;
use amdgcn_isa::{FindingCode, Processor};
use serde_json::{Value, json};

use crate::harness::Project;

const INTRODUCTION: &str = "# Diagnostics

<!-- Generated from the documentation on each code, and server/src/cli/examples.md: UPDATE_DOCS=1 cargo test -p amdgcn-ls documentation -->

Every diagnostic has a stable code. `amdgcn-ls explain CODE` prints its section of this page.

To silence codes on one line, end it with `; amdgcn-ls: allow(hazard, missing-wait)`. To change a code's severity or
turn it off, see [Configuration](configuration.md).

In each example, the `-` lines have the fault, and the `+` lines mend it. The line with `$` is the command, and the others
are the file that it names. `macros.inc` and `macros.h` stand for files that exist. In a file called `kernel.s`, the lines
take the place of `...` in this kernel:
";

const KERNEL: &str = "\
; amdgcn-ls: target=gfx942 workgroup-size=256
.p2align 8
k:
...
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_kernarg_size 16
.amdhsa_group_segment_fixed_size 4096
.amdhsa_next_free_vgpr 16
.amdhsa_next_free_sgpr 16
.amdhsa_accum_offset 16
.end_amdhsa_kernel
";

const HOW_TO_ADD_AN_EXAMPLE: &str = "\
Each code needs a section in server/src/cli/examples.md with one `diff` block. Its line ` $ amdgcn-ls ... FILE` is the
command, and its other lines are FILE; for kernel.s they replace `...` in this test's KERNEL. With the `-` lines, the
command must give the code and no other error or warning. With the `+` lines, it must give neither the code nor any error
or warning. Then write the manual's page again: UPDATE_DOCS=1 cargo test -p amdgcn-ls documentation";

#[track_caller]
fn assert_current(name: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    assert!(committed.lines().eq(generated.lines()), "{name} is out of date: run this test with UPDATE_DOCS=1");
}

#[test]
fn the_page_of_diagnostics_is_current() {
    let codes = all_codes();
    let rows = codes.iter().map(|code| format!("| [`{0}`](#{0}) | {1} |\n", code.name, code.severity.name()));
    let project = Project::new();
    let sections = codes.iter().map(|code| format!("\n## {}\n\n{}\n", code.name, explanation(&project, code)));
    let head = format!("{INTRODUCTION}\n```asm\n{KERNEL}```\n\n| Code | Severity |\n|---|---|\n");
    assert_current("docs/diagnostics.md", &(head + &rows.chain(sections).collect::<String>()));
}

/// What `explain` prints, without its heading and its sentence on how to read an example.
fn explanation(project: &Project, code: &FindingCode) -> String {
    let printed = project.run(&format!("explain {}", code.name)).stdout;
    let paragraphs = printed.trim_end().split("\n\n").skip(1).filter(|text| !text.starts_with("The `-` lines"));
    Vec::from_iter(paragraphs).join("\n\n")
}

/// The severities and codes that one side of an example gives. `sign` is that of the lines to keep.
fn diagnostics_of(example: &str, sign: char) -> Vec<(String, String)> {
    let lines = example.lines().filter_map(|line| line.strip_prefix([sign, ' ']));
    let (commands, code): (Vec<&str>, Vec<&str>) = lines.partition(|line| line.starts_with("$ "));
    let command = commands[0].strip_prefix("$ amdgcn-ls ").unwrap();
    let (name, code) = (command.rsplit(' ').next().unwrap(), code.join("\n"));
    let text = if name == "kernel.s" { KERNEL.replace("...", &code) } else { code + "\n" };
    let project = Project::new()
        .file(name, text)
        .file("macros.inc", "")
        .file("macros.h", "")
        .file("picture.png", b"\x89PNG\0\0\0");
    let outcome = project.run(&format!("{command} --format json"));
    assert!(outcome.status < 2, "{outcome:?}");
    let pair = |record: &Value| Some((record["severity"].as_str()?.into(), record["code"].as_str()?.into()));
    outcome.records().iter().filter_map(pair).collect()
}

#[test]
fn each_example_gives_its_code_and_its_mend_is_clean() {
    let mut faults = Vec::new();
    for code in all_codes() {
        let explanation = explanation(&Project::new(), &code);
        let Some((_, example)) = explanation.split_once("```diff\n") else {
            faults.push(format!("{0} has no example: add the section `## {0}`", code.name));
            continue;
        };
        let [faulty, mended] = ['-', '+'].map(|sign| diagnostics_of(example, sign));
        let is_loud = |(severity, _): &(String, String)| matches!(&**severity, "error" | "warning");
        let is_own = |found: &(String, String)| found.1 == code.name;
        if !faulty.iter().any(is_own) || faulty.iter().any(|found| is_loud(found) && !is_own(found)) {
            faults.push(format!("{}: the example gives {faulty:?}", code.name));
        }
        if mended.iter().any(|found| is_loud(found) || is_own(found)) {
            faults.push(format!("{}: the mend gives {mended:?}", code.name));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}\n{HOW_TO_ADD_AN_EXAMPLE}");
}

fn schema() -> Value {
    let levels = all_codes().into_iter().map(|code| (code.name.to_owned(), json!({"$ref": "#/definitions/level"})));
    let shared = json!({
        "target": {
            "description": "The processor, or a target id such as gfx90a:xnack-, for files that name none.",
            "type": "string",
            "examples": Processor::all().map(Processor::name).collect::<Vec<_>>(),
        },
        "features": {"description": "As llvm-mc's -mattr, such as +wavefrontsize64,-real-true16.", "type": "string"},
        "triple": {"description": "Its OS decides the predefined symbols.", "type": "string", "pattern": "^amdgcn(-|$)"},
        "include-dirs": {
            "description": "Folders for .include, relative to this file.",
            "type": "array",
            "items": {"type": "string"},
        },
        "defines": {
            "description": "Symbols that the build passes with -defsym.",
            "type": "object",
            "additionalProperties": {"type": ["integer", "string"]},
        },
        "workgroup-size": {
            "description": "The size that kernels are launched with, such as 256 or 16x16, for those that state none.",
            "type": ["integer", "string"],
        },
        "arguments": {
            "description": "Values of kernel arguments, by name or byte offset.",
            "type": "object",
            "additionalProperties": {"type": ["integer", "string"]},
        },
        "preprocess": {"description": "Run the C preprocessor first, as for a .S file.", "type": "boolean"},
        "reserved-registers": {
            "description": "Registers that asm statements in C++ may change without a clobber, such as v[64:255] or m0.",
            "type": "array",
            "items": {"type": "string"},
        },
        "severity": {
            "description": "The level of a diagnostic code.",
            "type": "object",
            "properties": Value::Object(levels.collect()),
            "additionalProperties": false,
        },
    });
    let table = |key: &str, property: Value| {
        let keys = shared.as_object().unwrap().keys();
        let references = keys.map(|key| (key.clone(), json!({"$ref": format!("#/definitions/{key}")})));
        let properties = Value::Object(references.chain([(key.to_owned(), property)]).collect());
        json!({"type": "object", "properties": properties, "additionalProperties": false})
    };
    let files = "Glob patterns, relative to this file. One without a / matches in any folder.";
    let mut one_override =
        table("files", json!({"description": files, "type": "array", "items": {"type": "string"}, "minItems": 1}));
    one_override["required"] = json!(["files"]);
    let overrides = "Settings for some files. Those that match apply in order.";
    let mut schema = table("override", json!({"description": overrides, "type": "array", "items": one_override}));
    let exclude = "Glob patterns of files that the command line leaves out of a folder.";
    schema["properties"]["exclude"] = json!({"description": exclude, "type": "array", "items": {"type": "string"}});
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(".amdgcn-ls.toml");
    schema["definitions"] = shared;
    schema["definitions"]["level"] = json!({"enum": ["error", "warning", "info", "hint", "off"]});
    schema
}

#[test]
fn the_schema_is_current() {
    assert_current("docs/amdgcn-ls.schema.json", &format!("{:#}\n", schema()));
}

#[test]
fn the_schema_has_the_keys_that_are_read() {
    let said = Project::new().file(".amdgcn-ls.toml", "unheard-of = 1").file("a.s", "").run("check a.s").stderr;
    let expected = said.lines().next().unwrap().split_once("expected one of").unwrap().1;
    let mut read: Vec<_> = expected.split('`').skip(1).step_by(2).filter(|key| *key != "files").collect();
    read.sort();
    assert_eq!(read, schema()["properties"].as_object().unwrap().keys().collect::<Vec<_>>());
}

#[test]
fn the_manual_s_configuration_is_accepted() {
    let page = include_str!("../docs/configuration.md");
    let example = page.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let outcome = Project::new().file(".amdgcn-ls.toml", example).file("a_rdna.s", "s_endpgm").run("check -v a_rdna.s");
    assert!(outcome.status == 0 && outcome.stderr.contains("gfx1100, wave64"), "{outcome:?}");
}
