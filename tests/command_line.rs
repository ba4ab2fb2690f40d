//! The commands, their formats and their exit statuses.

use serde_json::{Value, json};

use crate::harness::{Project, WRONG_SIZE, for_target, small_kernel};

fn with_error() -> Project {
    Project::new().file("bad.s", for_target("gfx900", &format!("/* é */ {WRONG_SIZE}")))
}

#[test]
fn check_prints_a_snippet_with_the_fix() {
    let outcome = with_error().run("check bad.s");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (1, "Checked 1 file: 1 error, 0 warnings.\n"));
    for part in ["error[", "--> bad.s:2:24", " ^^^^^^\n", "help: ", "image_sample_b v[3:5],"] {
        assert!(outcome.stdout.contains(part), "no {part:?} in {}", outcome.stdout);
    }
    assert!(!outcome.stdout.contains('\x1b'));
}

#[test]
fn missing_waits_with_a_near_load_come_first() {
    let code = "ds_read_b32 v1, v0\ns_nop 0\nv_mov_b32 v2, v1\nds_read_b32 v3, v0\nv_mov_b32 v2, v3";
    let text = Project::new().file("a.s", for_target("gfx900", code)).run("check a.s").stdout;
    let [near, far] = ["1 instruction back", "2 instructions back"].map(|words| text.find(words).unwrap());
    assert!(near < far, "{text}");
}

#[test]
fn json_counts_characters_from_one() {
    let [record] = &with_error().run("check --format json bad.s").records()[..] else { panic!("not one diagnostic") };
    let found = ["file", "line", "column", "end_column", "severity"].map(|key| record[key].clone());
    assert_eq!(json!(found), json!(["bad.s", 2, 24, 30, "error"]));
    assert_eq!(record["fixes"][0]["edits"][0]["text"], "v[3:5]");
}

#[test]
fn sarif_has_the_result_and_its_rule() {
    let project = Project::new().file("my kernels/a.s", for_target("gfx900", WRONG_SIZE));
    let log: Value = serde_json::from_str(&project.run("check --format sarif .").stdout).unwrap();
    let result = &log["runs"][0]["results"][0];
    let place = json!({
        "artifactLocation": {"uri": "my%20kernels/a.s"},
        "region": {"startLine": 2, "startColumn": 16, "endLine": 2, "endColumn": 22},
    });
    assert_eq!((&result["level"], &result["locations"][0]["physicalLocation"]), (&json!("error"), &place));
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]));
}

#[test]
fn warnings_fail_only_when_denied() {
    let project = Project::new().file("a.s", for_target("gfx900", ".warning \"careful\""));
    assert_eq!([project.run("check a.s").status, project.run("check --deny-warnings a.s").status], [0, 1]);
}

#[test]
fn a_folder_gives_its_assembly_files_in_order() {
    let project = Project::new().file("empty/notes.txt", "");
    for name in ["b.s", "a/deep.ASM", "a/part.inc", ".hidden/c.s", "notes.txt"] {
        project.write(&format!("src/{name}"), for_target("gfx900", WRONG_SIZE));
    }
    let files: Vec<_> = project.run("check --format json src").records().iter().map(|r| r["file"].clone()).collect();
    assert_eq!(files, ["src/a/deep.ASM", "src/b.s"]);
    assert_eq!(project.run("check empty").status, 2);
}

#[test]
fn an_unreadable_file_does_not_stop_the_others() {
    let outcome = with_error().run("check --format json absent.s bad.s");
    assert_eq!((outcome.status, outcome.records().len()), (2, 1));
    assert!(outcome.stderr.contains("cannot read `absent.s`"), "{}", outcome.stderr);
}

#[test]
fn a_wrong_flag_names_its_cause() {
    for (flag, advice) in [
        ("--target gfx90aa", "are gfx90a"),
        ("--target tongo", "are tonga"),
        ("--mattr=+wavefrontsize46", "wavefrontsize46"),
        ("--triple x86_64-linux", "not an AMD GPU triple"),
        ("-D =1", "is not a symbol's name"),
        ("-D size=big", "not `big`"),
    ] {
        let outcome = with_error().run(&format!("check {flag} bad.s"));
        assert!(outcome.status == 2 && outcome.stderr.contains(advice), "{flag}: {outcome:?}");
    }
}

#[test]
fn a_file_gives_the_same_result_however_it_is_saved() {
    let clean = format!("{WRONG_SIZE} ; caf\n\ts_endpgm\n");
    let latin1 = [WRONG_SIZE.as_bytes(), b" ; caf\xe9\n\ts_endpgm"].concat();
    let check =
        |bytes: &[u8]| Project::new().file("a.s", bytes).run("check --format json --target gfx900 a.s").records();
    let expected = check(clean.as_bytes());
    assert_eq!(expected.len(), 1);
    for variant in [format!("\u{feff}{clean}").as_bytes(), clean.replace('\n', "\r\n").as_bytes(), &latin1] {
        assert_eq!(check(variant), expected);
    }
}

#[test]
fn verbose_says_which_target_and_why() {
    let said = with_error().run("check -v bad.s").stderr;
    assert!(said.starts_with("bad.s: gfx900, wave64, ") && said.contains(".amdgcn_target"), "{said}");
}

#[test]
fn encode_lists_what_encodes_beside_an_error() {
    let project = Project::new().file("inc/wait.inc", "s_nop count\n");
    let source = ".include \"wait.inc\"\nv_mov_b32 v0\ns_endpgm\n";
    let outcome = project.run_with_input("encode --format json --target gfx900 -I inc -D count=0x3 -", source);
    let found: Vec<_> = outcome.records().iter().map(|record| json!([record["line"], record["bytes"]])).collect();
    assert_eq!((outcome.status, json!(found)), (1, json!([[1, "030080bf"], [3, "000081bf"]])));
    assert!(outcome.stderr.contains("<stdin>:2:"), "{}", outcome.stderr);
}

#[test]
fn encode_writes_the_text_section_only_when_all_of_it_is_known() {
    let project = Project::new().file("a.s", for_target("gfx900", "top: v_mov_b32 v[n], 0\ns_branch top"));
    assert_eq!(project.run("encode -o a.bin a.s").status, 1);
    assert!(!project.path("a.bin").exists());
    assert_eq!(project.run("encode -D n=1 -o a.s a.s").status, 2);
    assert_eq!(project.run("encode -D n=1 -o a.bin a.s").status, 0);
    assert_eq!(std::fs::read(project.path("a.bin")).unwrap(), [0x80, 0x02, 0x02, 0x7e, 0xfe, 0xff, 0x82, 0xbf]);
}

#[test]
fn decode_reads_bytes_and_words_and_goes_on_after_a_bad_line() {
    let input = "[0x03,0x00,0x80,0xbf, 0x00,0x00,0x81,0xbf] # two\nnonsense\n0x00 0x00\nBF810000\n";
    let outcome = Project::new().run_with_input("decode --target gfx900 -", input);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, "s_nop 3\ns_endpgm\ns_endpgm\n"));
    assert!(outcome.stderr.contains("<stdin>:2:1") && outcome.stderr.contains("<stdin>:3:1"), "{}", outcome.stderr);
}

#[test]
fn decode_needs_a_target() {
    let project =
        Project::new().file("bare.txt", "0xbfb00000").file("named.txt", "# amdgcn-ls: target=gfx1100\n0xbfb00000");
    assert_eq!(project.run("decode bare.txt").status, 2);
    assert_eq!(
        project.run("decode --format json named.txt").records(),
        [json!({"line": 2, "asm": "s_endpgm", "bytes": "0000b0bf"})]
    );
}

#[test]
fn targets_lists_aliases_and_families() {
    let targets = Project::new().run("targets --format json").records();
    let tonga = targets.iter().find(|target| target["name"] == "gfx802").unwrap();
    assert!(tonga["aliases"].as_array().unwrap().contains(&json!("tonga")));
    assert_eq!(tonga["family"], "GCN 3");
}

#[test]
fn explain_describes_a_code_or_offers_the_nearest() {
    let project = Project::new();
    assert!(project.run("explain missing-include").stdout.starts_with("missing-include (error)\n\nAn included file"));
    let outcome = project.run("explain missing-includ");
    assert!(outcome.status == 2 && outcome.stderr.contains("`missing-include`"), "{outcome:?}");
}

#[test]
fn stats_gives_each_kernel_s_resources() {
    let project = Project::new().file("a.s", small_kernel());
    let [record] = &project.run("stats --format json a.s").records()[..] else { panic!("not one kernel") };
    let found =
        ["kernel", "vgprs", "agprs", "lds_bytes", "code_bytes", "waves_per_simd"].map(|key| record[key].clone());
    assert_eq!(json!(found), json!(["k", 100, 0, 256, 8, 2]));
    assert!(project.run("stats a.s").stdout.starts_with("k: 100 VGPRs"));
}

#[test]
fn explain_describes_an_instruction_with_or_without_a_target() {
    let project = Project::new();
    for arguments in ["explain v_fma_f32", "explain --target gfx900 V_FMA_F32"] {
        let outcome = project.run(arguments);
        assert!(outcome.stdout.contains("S0 * S1 + S2"), "{outcome:?}");
    }
    assert!(project.run("explain v_fmaa_f32").stderr.contains("`v_fma_f32`"));
}
