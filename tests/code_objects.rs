//! The commands on binaries. Those in `tests/objects` are built by `cargo xtask objects --write-fixtures`.

use serde_json::{Value, json};

use crate::harness::Project;

const FAULTY: &[u8] = include_bytes!("objects/faulty.co");

fn project() -> Project {
    let sources = Project::new().file("faulty.s", include_str!("objects/faulty.s"));
    sources.file("bin/faulty.co", FAULTY).file("kernels.o", include_bytes!("objects/kernels.o"))
}

fn pick(records: &[Value], keys: &[&str]) -> Value {
    records.iter().map(|record| Value::from_iter(keys.iter().map(|&key| record[key].clone()))).collect()
}

#[test]
fn the_disassembly_assembles_to_the_same_code() {
    let project = project();
    project.write("again.s", project.run("disassemble bin/faulty.co").stdout);
    assert_eq!([project.run("encode -o first faulty.s").status, project.run("encode -o again again.s").status], [0, 0]);
    let [first, again] = ["first", "again"].map(|name| std::fs::read(project.path(name)).unwrap());
    assert_eq!((first.len(), &first), (36, &again));
}

#[test]
fn a_file_with_several_objects_asks_for_a_choice() {
    let project = project();
    let outcome = project.run("disassemble kernels.o");
    assert!(outcome.status == 2 && outcome.stderr.contains("2: gfx942, 2 kernels"), "{outcome:?}");
    let listed = project.run("disassemble --list --format json kernels.o").records();
    assert_eq!(pick(&listed, &["object", "target"]), json!([[1, "gfx1100"], [2, "gfx942"]]));

    let text = project.run("disassemble --target gfx942 --kernel fill kernels.o").stdout;
    assert!(text.contains("--gfx942\"") && text.contains("\nfill:") && !text.contains("gemm"), "{text}");
    assert_eq!(text, project.run("disassemble --object 2 --kernel fill kernels.o").stdout);
    assert!(project.run("disassemble --target gfx90a kernels.o").stderr.contains("only for gfx1100 and gfx942"));
    assert!(project.run("disassemble --kernel absent kernels.o").stderr.contains("no kernel `absent`"));
}

#[test]
fn a_finding_names_its_kernel_and_offset_and_has_no_fix() {
    let project = project();
    let found = project.run("check --min-severity warning --format json bin/faulty.co").records();
    let keys = ["code", "kernel", "offset", "target", "fixes"];
    assert_eq!(pick(&found, &keys), json!([["missing-wait", "count_down", 20, "gfx942:xnack-", []]]));
    let source = project.run("disassemble bin/faulty.co").stdout;
    assert_eq!(source.lines().nth(found[0]["line"].as_u64().unwrap() as usize - 1), Some("\ts_sub_u32 s2, s2, 1"));
    assert!(project.run("check bin/faulty.co").stdout.contains("[count_down+0x14]"));
}

#[test]
fn sarif_gives_the_bytes_of_a_finding_in_a_code_object_or_an_archive() {
    let header = format!("!<arch>\n{:16}{:12}{:6}{:6}{:8}{:<10}`\n", "faulty.co/", "0", "0", "0", "644", FAULTY.len());
    let archive = [header.as_bytes(), FAULTY].concat();
    let project = project().file("lib.a", &archive);
    for (name, file) in [("bin/faulty.co", FAULTY), ("lib.a", &archive)] {
        let log = project.run(&format!("check --min-severity warning --format sarif {name}")).records().remove(0);
        let location = &log["runs"][0]["results"][0]["locations"][0];
        let region = &location["physicalLocation"]["region"];
        let [start, length] = ["byteOffset", "byteLength"].map(|key| region[key].as_u64().unwrap() as usize);
        // This is `s_sub_u32 s2, s2, 1`.
        assert_eq!(file[start..start + length], [0x02, 0x81, 0x82, 0x80]);
        assert_eq!((region.get("startLine"), &location["logicalLocations"][0]["name"]), (None, &json!("count_down")));
    }
}

#[test]
fn compiled_code_is_checked_for_each_of_its_targets() {
    let project = project().file(".amdgcn-ls.toml", "target = \"gfx900\"");
    let outcome = project.run("check --deny-warnings -v kernels.o");
    assert!(
        outcome.status == 0 && outcome.stderr.contains("gfx1100") && outcome.stderr.contains("gfx942"),
        "{outcome:?}"
    );
    let kernels = project.run("stats --format json --target gfx1100 kernels.o").records();
    let expected = json!([["_Z4gemmILi4EEvPKfPfi", "gfx1100", 32], ["fill", "gfx1100", 32]]);
    assert_eq!(pick(&kernels, &["kernel", "target", "wave_size"]), expected);
}

#[test]
fn stats_gives_the_figures_of_the_source() {
    let figures = |file: &str| {
        let records = project().run(&format!("stats --format json {file}")).records();
        pick(&records, &["kernel", "vgprs", "lds_bytes", "code_bytes", "waves_per_simd"])
    };
    assert_eq!(figures("bin/faulty.co"), json!([["count_down", 3, 8192, 36, 2]]));
    assert_eq!(figures("faulty.s"), figures("bin/faulty.co"));
}

#[test]
fn lds_names_the_offset_of_each_access() {
    let accesses = project().run("lds --format json bin/faulty.co").records();
    assert_eq!(pick(&accesses, &["kernel", "offset", "ways"]), json!([["count_down", 12, 32]]));
    assert!(project().run("lds bin/faulty.co").stdout.contains(" 0xc  ds_read_b32"));
}

#[test]
fn no_command_writes_to_a_binary() {
    let project = project();
    for command in ["check --fix", "fmt", "encode -o bin/faulty.co"] {
        project.run(&format!("{command} bin/faulty.co"));
        assert_eq!(std::fs::read(project.path("bin/faulty.co")).unwrap(), FAULTY, "{command}");
    }
}

#[test]
fn a_folder_gives_its_binaries_when_asked() {
    let project = project().file("bin/dialogue.co", "define flow greeting");
    assert!(project.run("check bin").stderr.contains("--binaries"));
    let found = project.run("check --binaries --min-severity warning --format json bin").records();
    assert_eq!(pick(&found, &["file"]), json!([["bin/faulty.co"]]));
}

#[test]
fn a_truncated_binary_is_an_unreadable_file() {
    let project = Project::new().file("cut.co", &FAULTY[..1000]);
    for command in ["check", "stats", "disassemble"] {
        let outcome = project.run(&format!("{command} cut.co"));
        assert!(outcome.status == 2 && outcome.stderr.contains("cannot read `cut.co`: it is truncated"), "{outcome:?}");
    }
}
