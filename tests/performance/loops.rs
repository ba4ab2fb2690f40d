//! What `stats --loops` counts, and the loops in the outline.

use serde_json::{Value, json};

use super::*;

fn loops(processor: &str, code: &str) -> Vec<Value> {
    array(&records("stats --loops", &kernel(processor, code))[0]["loops"]).to_vec()
}

/// An inner loop of one multiplication, which counts from 0 to `bound`.
fn nest(bound: &str) -> String {
    format!(
        ".Louter:\ns_mov_b32 s8, 0\n.Linner:\nv_mul_f32 v0, v0, v0\ns_add_u32 s8, s8, 2\ns_cmp_lt_u32 s8, {bound}\n\
         s_cbranch_scc1 .Linner\ns_sub_u32 s7, s7, 1\ns_cmp_lg_u32 s7, 0\ns_cbranch_scc1 .Louter"
    )
}

#[test]
fn a_known_trip_count_weighs_an_inner_loop() {
    let [outer, inner] = &loops("gfx942", &nest("19"))[..] else { panic!() };
    assert_eq!(json!([outer["trip_count"], inner["trip_count"], outer["operations"]]), json!([null, 10, 10 * 64]));
    assert!(outer["cycles"].as_u64().unwrap() > 9 * inner["cycles"].as_u64().unwrap(), "{outer} {inner}");
}

#[test]
fn an_inner_loop_with_an_unknown_bound_counts_once_and_the_text_says_so() {
    let project = Project::new().file(FILE, kernel("gfx942", &nest("s6")));
    let said = project.run("stats --loops a.s").stdout;
    assert!(said.contains("1 loop whose trip count is not known"), "{said}");
    let operations = |flags: &str| {
        project.run(&format!("stats --loops --format json {flags}a.s")).records()[0]["loops"][0]["operations"].clone()
    };
    assert_eq!([operations(""), operations("--arg 8=6 ")], [64, 3 * 64]);
}

#[test]
fn a_load_before_the_loop_does_not_expose_its_wait() {
    let (load, rest) = ("global_load_dword v1, v0, s[4:5]", "s_waitcnt vmcnt(0)\ns_cbranch_execnz .Lround");
    let exposed = |code: String| array(&loops("gfx942", &code)[0]["exposed_waits"]).len();
    assert_eq!([format!("{load}\n.Lround:\n{rest}"), format!(".Lround:\n{load}\n{rest}")].map(exposed), [0, 1]);
}

#[test]
fn spills_and_conditional_loads_are_counted_apart() {
    let code = ".Lround:\nscratch_store_dword off, v0, off\ns_cmp_eq_u32 s6, 0\ns_cbranch_scc1 .Lskip
        global_load_dwordx2 v[2:3], v0, s[4:5]\n.Lskip:\ns_cbranch_execnz .Lround";
    let cost = &loops("gfx942", code)[0];
    let keys = ["memory_bytes", "conditional_memory_bytes", "spill_bytes", "spill_instructions"];
    assert_eq!(keys.map(|key| &cost[key]), [0, 512, 256, 1]);
    let said = Project::new().file(FILE, kernel("gfx942", code)).run("stats --loops a.s").stdout;
    assert!(said.contains("Memory moves up to 512 bytes"), "{said}");
}

#[test]
fn only_independent_instructions_with_free_banks_could_be_paired() {
    let pairable = |processor: &str, second: &str| {
        let code = format!(".Lround:\nv_mul_f32 v0, v4, v5\n{second}\ns_cbranch_execnz .Lround");
        loops(processor, &code)[0]["pairable_instructions"].clone()
    };
    assert_eq!(pairable("gfx1100", "v_add_f32 v1, v6, v7"), 2);
    assert_eq!(pairable("gfx1100", "v_add_f32 v1, v6, v0"), 0, "it needs the first one's result");
    assert_eq!(pairable("gfx1100", "v_add_f32 v2, v6, v7"), 0, "both results are even");
    assert_eq!(pairable("gfx942", "v_add_f32 v1, v6, v7"), Value::Null);
}

#[test]
fn a_pair_s_hover_has_its_banks() {
    let project = Project::new();
    let editor = &mut Editor::start(&project);
    editor.open_text(FILE, &kernel("gfx1100", "v_dual_mul_f32 v0, v4, v5 :: v_dual_add_f32 v1, v6, v11"));
    let hover = hover_at(editor, "v_dual_mul");
    assert!(hover.contains("v5: bank 1") && hover.contains("v11: bank 3"), "{hover}");
}

#[test]
fn the_outline_lists_loops_and_marks_the_main_one() {
    let project = Project::new();
    let editor = &mut Editor::start(&project);
    editor.open_text(FILE, &kernel("gfx942", &nest("s6")));
    editor.diagnostics(FILE);
    let symbols = editor.request("textDocument/documentSymbol", editor.document(FILE));
    let loops = array(&symbols).iter().filter(|symbol| symbol["name"].as_str().unwrap().ends_with("loop"));
    let loops = Value::from_iter(loops.map(|it| json!([it["name"], it["location"]["range"]["start"]["line"]])));
    assert_eq!(loops, json!([["loop", 6], ["main loop", 8]]));
}
