//! The kernels in `examples/`, as they are and as people save files.

use serde_json::{Value, json};

use crate::harness::Project;

const FILES: [(&str, &str); 7] = [
    ("saxpy.s", include_str!("../examples/saxpy.s")),
    ("mistakes.s", include_str!("../examples/mistakes.s")),
    ("reduce/reduce.s", include_str!("../examples/reduce/reduce.s")),
    ("reduce/wave.inc", include_str!("../examples/reduce/wave.inc")),
    ("matrix/tile.s", include_str!("../examples/matrix/tile.s")),
    ("matrix/include/layout.inc", include_str!("../examples/matrix/include/layout.inc")),
    ("matrix/.amdgcn-ls.toml", include_str!("../examples/matrix/.amdgcn-ls.toml")),
];
const SOUND_KERNELS: [&str; 3] = ["saxpy.s", "reduce/reduce.s", "matrix/tile.s"];

type Saving = fn(&str) -> Vec<u8>;

/// The project's own folder has an accent and a space in its name.
fn saved(save: Saving) -> Project {
    FILES.iter().fold(Project::new(), |project, (name, text)| project.file(name, save(text)))
}

fn columns(project: &Project, arguments: &str, keys: &[&str]) -> Value {
    let records = project.run(arguments).records();
    records.iter().map(|record| keys.iter().map(|&key| record[key].clone()).collect::<Value>()).collect()
}

/// All that the commands say, but for the columns of diagnostics.
fn results(project: &Project) -> Vec<Value> {
    let mut results = vec![columns(project, "check --format json .", &["file", "line", "code", "message"])];
    for kernel in SOUND_KERNELS {
        results.extend(project.run(&format!("stats --format json {kernel}")).records());
        results.push(columns(project, &format!("encode --format json {kernel}"), &["line", "bytes"]));
    }
    results
}

#[test]
fn the_examples_are_what_their_page_says() {
    let project = saved(|text| text.into());
    for (kernel, figures) in SOUND_KERNELS.into_iter().zip([
        json!([["saxpy", 3, 0, 10, 8]]),
        json!([["reduce", 7, 0, 8, 16]]),
        json!([["tile", 4, 4, 10, 8]]),
    ]) {
        assert_eq!(project.run(&format!("check --format json {kernel}")).stdout, "");
        let keys = ["kernel", "vgprs", "agprs", "sgprs", "waves_per_simd"];
        assert_eq!(columns(&project, &format!("stats --format json {kernel}"), &keys), figures);
    }
    let mistakes = columns(&project, "check --format json mistakes.s", &["line", "severity"]);
    assert_eq!(mistakes, json!([[15, "error"], [16, "error"], [19, "warning"], [20, "warning"], [28, "warning"]]));
}

/// YAML takes no tab in its indentation, with llvm-mc either.
fn with_tabs(text: &str) -> Vec<u8> {
    let (code, metadata) = text.split_at(text.find(".amdgpu_metadata").unwrap_or(text.len()));
    (code.replace("    ", "\t").replace(" = ", "\t=\t") + &metadata.replace(": ", ":\t")).into()
}

#[test]
fn the_way_of_saving_changes_nothing() {
    let clean = results(&saved(|text| text.into()));
    let ways: [(&str, Saving); 7] = [
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("BOM", |text| format!("\u{feff}{text}").into()),
        ("tabs", with_tabs),
        ("trailing spaces", |text| text.replace('\n', "  \n").into()),
        ("no final newline", |text| text.trim_end().into()),
        ("accents", |text| text.replace("; ", "; größe ").replace("# ", "# größe ").into()),
        ("Latin-1", |text| text.replace("; ", ";\0").bytes().map(|byte| if byte == 0 { 0xe9 } else { byte }).collect()),
    ];
    for (way, save) in ways {
        assert_eq!(results(&saved(save)), clean, "{way}");
    }
}
