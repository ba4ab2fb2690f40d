//! The LDS command, hover and inlay hint, on the example that the manual shows.

use serde_json::{Value, json};

use crate::harness::{Editor, Project, range};

const TILE: &str = include_str!("../examples/gemm_tile.s");

fn project() -> Project {
    Project::new().file("tile.s", TILE)
}

fn line_of(text: &str) -> usize {
    TILE.lines().position(|line| line.contains(text)).unwrap()
}

#[test]
fn the_example_has_a_conflict_that_its_padding_cures() {
    let (project, first_read) = (project(), line_of("ds_read_b64") + 1);
    let records = project.run(&format!("lds --format json --line {first_read} tile.s")).records();
    let addresses = Value::from_iter((0..256).map(|item| item % 16 * 128 + item % 64 / 16 * 8 + item / 64 * 2048));
    assert_eq!(records.len(), 1);
    assert_eq!(
        ["ways", "conflict_cycles", "addresses"].map(|key| &records[0][key]),
        [&json!(16), &json!(60), &addresses]
    );
    let text = project.run("lds tile.s").stdout;
    assert!(text.contains("pad each row from 128 to 136 bytes") && text.contains("group 0   0  .  ."), "{text}");

    let padded = project.run("lds --format json -D PAD=8 tile.s").records();
    assert_eq!(Vec::from_iter(padded.iter().map(|record| &record["ways"])), [&json!(1); 13]);
    assert_eq!(project.run("check --format json -D PAD=8 tile.s").stdout, "");
}

#[test]
fn a_division_through_floats_is_followed_while_some_lanes_are_off() {
    let kernel = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"
        k:
        ; amdgcn-ls: workgroup-size=4
        v_cmpx_ne_u32 vcc, 1, v0
        v_cvt_f32_u32 v0, v0
        v_mul_f32 v0, 4.0, v0
        v_cvt_u32_f32 v0, v0
        ds_read_b32 v1, v0
        s_endpgm
        .rodata
        .amdhsa_kernel k
        .amdhsa_group_segment_fixed_size 16
        .amdhsa_next_free_vgpr 2
        .amdhsa_next_free_sgpr 1
        .end_amdhsa_kernel";
    let records = Project::new().file("k.s", kernel).run("lds --format json k.s").records();
    assert_eq!(records[0]["addresses"], json!([0, null, 8, 12]));
}

#[test]
fn the_example_races_without_its_second_barrier() {
    let project = Project::new().file("tile.s", TILE.replace("s_barrier  ", "s_nop 0"));
    let records = project.run("check --format json -D PAD=8 tile.s").records();
    let found = Vec::from_iter(records.iter().map(|record| (record["code"].clone(), record["line"].clone())));
    assert_eq!(found, [(json!("lds-race"), json!(line_of("ds_write_b64") + 1))]);
}

#[test]
fn the_cost_of_a_loop_counts_its_conflicts() {
    let lost = |flags: &str| {
        project().run(&format!("stats --loops --format json {flags} tile.s")).records()[0]["loops"][0]["lds_conflict_cycles"].clone()
    };
    assert_eq!([lost(""), lost("-D PAD=8")], [json!(8 * 60), json!(0)]);
}

#[test]
fn the_editor_shows_the_conflict_and_its_cure() {
    let project = project();
    let mut editor = Editor::start_with(&project, json!({}), Value::Null);
    editor.open("tile.s");
    editor.diagnostics("tile.s");
    let hover = editor.request("textDocument/hover", editor.at("tile.s", "ds_read_b64")).to_string();
    assert!(hover.contains("Lanes 0 to 15 of wave 0") && hover.contains("row % 16 * 8"), "{hover}");

    let (mut params, first) = (editor.document("tile.s"), line_of("ds_read_b64"));
    params["range"] = range((0, 0), (1000, 0));
    let hints = editor.request("textDocument/inlayHint", params);
    let conflicts = hints.as_array().unwrap().iter().filter(|hint| hint["label"] == "16-way");
    assert_eq!(
        Value::from_iter(conflicts.map(|hint| hint["position"]["line"].clone())),
        Value::from_iter(first..first + 8)
    );
}

#[test]
fn comparing_the_data_of_many_writes_counts_against_the_budget() {
    let kernel = |rounds: u32| {
        format!(
            "k: ; amdgcn-ls: workgroup-size=128\nv_mov_b32 v1, 0\nv_mov_b32 v2, 5\n.rept {rounds}\n\
             s_mov_b32 exec_lo, 2\nv_mov_b32 v2, s6\ns_mov_b32 exec_lo, 4\nv_mov_b32 v2, s7\n\
             s_mov_b32 exec_lo, -1\nds_write_b32 v1, v2\n.endr\ns_endpgm\n.rodata\n\
             .amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 16\n.end_amdhsa_kernel"
        )
    };
    let runs_out = [10, 200].map(|rounds| {
        let report = Project::new().file("k.s", kernel(rounds)).run("lds --target gfx900 k.s").stdout;
        report.contains("The dry run's budget ran out")
    });
    assert_eq!(runs_out, [false, true]);
}
