//! What a project's CI asks of `check` and `stats`.

use serde_json::{Value, json};

use crate::harness::{Editor, Project, WRONG_SIZE, codes, for_target};

const UNWAITED: &str = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1";

fn places(records: &[Value]) -> Value {
    records.iter().map(|record| json!([record["file"], record["line"]])).collect()
}

fn sarif(project: &Project, arguments: &str) -> Value {
    serde_json::from_str(&project.run(&format!("check --format sarif {arguments}")).stdout).unwrap()
}

#[test]
fn an_include_s_finding_is_reported_once_at_its_own_line() {
    let kernel = for_target("gfx900", ".include \"part.inc\"");
    let project = Project::new().file("a.s", &kernel).file("b.s", &kernel).file("part.inc", UNWAITED);
    assert_eq!(places(&project.run("check --format json a.s b.s").records()), json!([["part.inc", 2]]));
    let results = &sarif(&project, "a.s b.s")["runs"][0]["results"];
    assert_eq!(results.as_array().unwrap().len(), 1);
    assert_eq!(results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "part.inc");
}

#[test]
fn statistics_count_codes_and_files() {
    let both = for_target("gfx900", &format!("{UNWAITED}\n{WRONG_SIZE}"));
    let project = Project::new().file("a.s", for_target("gfx900", UNWAITED)).file("b.s", both);
    let outcome = project.run("check --statistics --format json .");
    let expected = [
        json!({"code": "image-data-size", "severity": "error", "count": 1, "files": 1}),
        json!({"code": "missing-wait", "severity": "warning", "count": 2, "files": 2}),
    ];
    assert_eq!((outcome.status, outcome.records()), (1, expected.into()));
    assert_eq!(codes(&project.run("check --min-severity error --format json .").records()), ["image-data-size"]);
}

#[test]
fn excluded_files_are_left_out_of_folders() {
    let project = Project::new().file(".amdgcn-ls.toml", "exclude = [\"vendor/\", \"*_old.s\"]");
    for name in ["a.s", "src/b_old.s", "vendor/c.s"] {
        project.write(name, for_target("gfx900", UNWAITED));
    }
    assert_eq!(places(&project.run("check --format json .").records()), json!([["./a.s", 3]]));
    assert_eq!(project.run("check --deny-warnings vendor/c.s").status, 1);
    assert_eq!(project.run("check --deny-warnings --force-exclude vendor/c.s").status, 0);
}

#[test]
fn a_baseline_survives_moved_lines_and_shows_new_findings() {
    let project = Project::new().file("src/a.s", for_target("gfx900", UNWAITED));
    assert_eq!(project.run("check --deny-warnings --write-baseline known.json src").status, 0);
    let moved = "s_nop 0\r\n\r\n  ds_read_b32 v1, v0\r\n\tv_mov_b32 v2,v1 ; why not\r\n";
    project.write("src/a.s", for_target("gfx900", moved));
    let outcome = project.run("check --deny-warnings --baseline known.json ./src/a.s");
    assert_eq!(
        (outcome.status, outcome.stderr.as_str()),
        (0, "Checked 1 file: 0 errors, 0 warnings; 1 in the baseline.\n")
    );

    project.write("src/a.s", for_target("gfx900", &format!("{UNWAITED}\nds_read_b32 v3, v0\nv_mov_b32 v2, v3")));
    assert_eq!(
        places(&project.run("check --format json --baseline known.json src").records()),
        json!([["src/a.s", 5]])
    );
    project.write("src/a.s", for_target("gfx900", &format!("{UNWAITED}\n{UNWAITED}")));
    assert_eq!(project.run("check --deny-warnings --baseline known.json src").status, 1);
}

#[test]
fn writing_a_baseline_renews_the_checked_files_and_keeps_the_others() {
    let (faulty, mended) = (for_target("gfx900", UNWAITED), for_target("gfx900", "s_endpgm"));
    let includer = for_target("gfx900", ".include \"shared.inc\"");
    let project = Project::new().file("a.s", &faulty).file("b.s", &faulty).file("shared.inc", UNWAITED);
    let project = project.file("c.s", &includer).file("d.s", &includer);
    let files_after_writing = |paths: &str| {
        assert_eq!(project.run(&format!("check --write-baseline known.json {paths}")).status, 0);
        let text = std::fs::read_to_string(project.path("known.json")).unwrap();
        let baseline: Value = serde_json::from_str(&text).unwrap();
        Value::from_iter(baseline["findings"].as_array().unwrap().iter().map(|finding| finding["file"].clone()))
    };
    assert_eq!(files_after_writing("."), json!(["a.s", "b.s", "shared.inc"]));
    project.write("a.s", &mended);
    project.write("c.s", &mended);
    assert_eq!(files_after_writing("a.s c.s"), json!(["b.s", "shared.inc"]));
    project.write("shared.inc", "s_endpgm");
    assert_eq!(files_after_writing("d.s"), json!(["b.s"]));
}

#[test]
fn a_baseline_accepts_no_error_and_replaces_no_other_file() {
    let source = for_target("gfx900", WRONG_SIZE);
    let project = Project::new().file("a.s", &source);
    assert_eq!(project.run("check --write-baseline known.json a.s").status, 1);
    assert_eq!(project.run("check --baseline known.json a.s").status, 1);
    let outcome = project.run("check --write-baseline a.s a.s");
    assert!(outcome.status == 2 && outcome.stderr.contains("is not a baseline"), "{outcome:?}");
    assert_eq!(std::fs::read_to_string(project.path("a.s")).unwrap(), source);
}

#[test]
fn several_targets_share_what_they_have_in_common() {
    let project = Project::new().file("a.s", format!("{UNWAITED}\nv_mac_f32 v3, v0, v0"));
    let records = project.run("check --format json --targets gfx900,gfx906,gfx942 a.s").records();
    let suffixes = records.iter().map(|record| record["message"].as_str().unwrap().split_once(" [on ").map(|it| it.1));
    assert_eq!(codes(&records), ["missing-wait", "unsupported-instruction"]);
    assert_eq!(Vec::from_iter(suffixes), [None, Some("gfx942]")]);
}

#[test]
fn sarif_has_what_code_scanning_needs() {
    let project = Project::new().file("a.s", for_target("gfx900", UNWAITED));
    let before = sarif(&project, "a.s");
    let run = &before["runs"][0];
    assert!(before["$schema"].is_string() && run["invocations"][0]["executionSuccessful"] == true);
    assert!(
        run["tool"]["driver"]["rules"].as_array().unwrap().iter().all(|rule| rule["fullDescription"]["text"] != "")
    );
    project.write("a.s", for_target("gfx900", &format!("\n{UNWAITED}")));
    let after = &sarif(&project, "a.s gone.s")["runs"][0];
    let fingerprint =
        |run: &Value| run["results"][0]["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap().to_owned();
    assert_eq!(fingerprint(after), fingerprint(run));
    assert_eq!(after["invocations"][0]["executionSuccessful"], false);
    let note = after["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"].as_str().unwrap();
    assert!(note.starts_with("error: cannot read `gone.s`"), "{note}");
}

fn kernel(code: &str, vgprs: u32) -> String {
    let fields = format!(
        ".amdhsa_next_free_vgpr {vgprs}\n.amdhsa_next_free_sgpr 8\n.amdhsa_accum_offset 4\n\
         .amdhsa_private_segment_fixed_size 16"
    );
    for_target("gfx942", &format!("k:\n{code}\ns_endpgm\n.rodata\n.amdhsa_kernel k\n{fields}\n.end_amdhsa_kernel"))
}

#[test]
fn stats_holds_a_folder_to_its_budgets() {
    let project = Project::new().file("a.s", kernel("v_mov_b32 v3, 0", 8)).file("b.s", kernel("v_mov_b32 v3, 0", 200));
    let outcome = project.run("stats --format json --max-vgprs 4 --max-scratch 16 --min-waves 4 .");
    let figures = outcome.records().iter().map(|it| json!([it["file"], it["scratch_bytes"]])).collect::<Value>();
    assert_eq!(figures, json!([["./a.s", 16], ["./b.s", 16]]));
    assert_eq!((outcome.status, outcome.stderr.as_str()), (1, "error: `k` in `./b.s` breaks --min-waves 4 with 2\n"));
    assert_eq!(
        ["--max-vgprs 3", "--max-scratch 0", "--max-lds 0"].map(|it| project.run(&format!("stats {it} a.s")).status),
        [1, 1, 0]
    );
}

#[test]
fn spills_come_from_the_metadata() {
    let source =
        include_str!("../examples/saxpy.s").replace("    .vgpr_count:", "    .vgpr_spill_count: 3\n    .vgpr_count:");
    let project = Project::new().file("a.s", source);
    let outcome = project.run("stats --max-spills 2 a.s");
    assert!(
        outcome.stdout.contains("3 spilled VGPRs") && outcome.stderr.contains("--max-spills 2 with 3"),
        "{outcome:?}"
    );
    assert_eq!([outcome.status, project.run("stats --max-spills 3 a.s").status], [1, 0]);
}

#[test]
fn a_loop_is_bound_by_its_busiest_unit() {
    let code = "loop:
        global_load_dwordx2 v[2:3], v0, s[0:1]
        s_waitcnt vmcnt(0)
        v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[2:3], a[0:15]
        s_cbranch_vccz skip
        v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[2:3], a[0:15]
        skip:
        v_fma_f32 v1, v1, v1, v1
        s_cbranch_scc1 loop";
    let records = Project::new().file("a.s", kernel(code, 32)).run("stats --loops --format json a.s").records();
    let [cost] = &records[0]["loops"].as_array().unwrap()[..] else { panic!("{records:?}") };
    let keys =
        ["line", "end_line", "bound_unit", "bound_cycles", "conditional_instructions", "memory_bytes", "operations"];
    assert_eq!(json!(keys.map(|key| &cost[key])), json!([4, 11, "matrix", 32, 1, 512, 2 * 32 * 32 * 8 + 2 * 64]));
    assert_eq!(cost["exposed_waits"], json!([{"line": 5, "load_line": 4}]));
}

#[test]
fn a_path_is_shown_in_each_format_and_in_the_editor() {
    let code = "s_load_dword s4, s[0:1], 0\ns_cmp_lt_u32 s5, 64\ns_cbranch_scc1 skip\ns_waitcnt lgkmcnt(0)\nskip:\nv_mov_b32 v0, s4";
    let project = Project::new().file("a.s", for_target("gfx900", code));
    let [load, branch, read] = [2, 4, 7];

    let record = &project.run("check --format json a.s").records()[0];
    for key in ["path", "related"] {
        assert_eq!(
            Value::from_iter(record[key].as_array().unwrap().iter().map(|it| it["line"].clone())),
            json!([load, branch])
        );
    }
    let condition = record["path"][1]["message"].as_str().unwrap();
    assert!(condition.starts_with("this branch is taken when"), "{condition}");

    let text = project.run("check a.s").stdout;
    assert!(text.contains("the path that leads here") && text.contains(&format!("2. {condition}")), "{text}");

    let log = sarif(&project, "a.s");
    let steps = log["runs"][0]["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    let lines = steps.iter().map(|step| step["location"]["physicalLocation"]["region"]["startLine"].clone());
    assert_eq!(Value::from_iter(lines), json!([load, branch, read]));

    let mut editor = Editor::start(&project);
    editor.open("a.s");
    assert_eq!(editor.diagnostics("a.s")[0]["relatedInformation"][1]["message"], condition);
}
