//! The model of a loop, on the command line and in an editor.

use serde_json::{Value, json};

use super::*;

fn cycles(flags: &str) -> u64 {
    records(&format!("timeline {flags}"), GEMM)[0]["cycles"].as_u64().unwrap()
}

#[test]
fn a_wait_names_the_load_that_it_waits_for() {
    let [timeline] = &records("timeline --waves-per-simd 1", GEMM)[..] else { panic!() };
    assert_eq!(timeline["end_line"], line_of(GEMM, "s_cbranch_scc1"));
    let wait = array(&timeline["instructions"]).iter().find(|it| it["line"] == line_of(GEMM, "vmcnt(0)")).unwrap();
    let load = line_of(GEMM, "global_load_dwordx2 v[14:15]");
    assert_eq!(json!([wait["cause"], wait["cause_line"]]), json!(["memory", load]));
    assert_eq!(wait["reason"], format!("waits {} cycles for the load on line {load}", wait["stall"]));
}

#[test]
fn the_cycles_follow_the_conflicts_and_the_assumed_latency() {
    assert_eq!(records("timeline", GEMM)[0]["limited_by"], "lds");
    assert!(2 * cycles("-D PAD=8") < cycles("-D PAD=0"));
    let alone = |latency: u32| cycles(&format!("--waves-per-simd 1 --memory-latency {latency}"));
    assert!(alone(900).abs_diff(alone(500) + 400) <= 8);
}

#[test]
fn only_waves_that_share_a_loop_can_be_staggered() {
    let round = |name: &str| format!("{name}:\ns_barrier\ns_cbranch_execnz {name}\ns_endpgm");
    let is_staggered = |upper_half: &str| {
        let code = format!(
            "v_readfirstlane_b32 s8, v0\ns_cmp_lt_u32 s8, 128\ns_cbranch_scc1 .Llower\ns_barrier\n{upper_half}\n\
             .Llower:\ns_barrier\n{}",
            round(".Lround")
        );
        let project = Project::new().file(FILE, kernel("gfx942", &code).replace("size=64", "size=256"));
        project.run("timeline a.s").stdout.contains("a barrier behind")
    };
    assert_eq!([is_staggered(""), is_staggered(&round(".Lcopy"))], [true, false]);
}

#[test]
fn another_target_keeps_its_bound_and_says_why() {
    let source = kernel("gfx1100", ".Lround:\nv_mul_f32 v0, v0, v0\ns_cbranch_execnz .Lround");
    let timeline = &records("timeline", &source)[0];
    assert_eq!(json!([timeline["cycles"], timeline["bound_cycles"]]), json!([null, 1]));
    assert!(timeline["missing_figure"].as_str().unwrap().contains("only for gfx942 and gfx950"));
}

#[test]
fn a_file_without_a_loop_says_so() {
    let outcome = Project::new().file(FILE, kernel("gfx942", "")).run("timeline a.s");
    assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (0, "", "There is no loop.\n"));
}

#[test]
fn the_lens_the_hints_and_the_chart_follow_an_edit() {
    let project = Project::new();
    let editor = &mut Editor::start_with(&project, json!({}), json!({"timeline": {"wavesPerSimd": 1}}));
    editor.open_text(FILE, GEMM);
    for pad in [0, 8] {
        editor.replace(FILE, "\nPAD = 0", &format!("\nPAD = {pad}"));
        let expected = cycles(&format!("--waves-per-simd 1 -D PAD={pad}"));
        let lens = lens_titles(editor).pop().unwrap();
        assert!(lens.starts_with(&format!("about {expected} cycles a round")), "{lens}");
        assert!(hints_at(editor, "vmcnt(0)")[0].contains("cycles for the load on line"));

        let chart = editor.request("amdgcn/pictures", editor.at(FILE, "s_barrier"))["timeline"].take();
        let spans = array(&chart["waves"][0]["spans"]);
        assert!(spans.windows(2).all(|pair| pair[0]["end"] == pair[1]["start"]), "{chart}");
        let wait = spans.iter().find(|span| span["line"] == line_of(GEMM, "vmcnt(0)") - 1).unwrap();
        assert_eq!(wait["activity"], "memory_waits");
    }
    assert_eq!(editor.request("amdgcn/pictures", editor.at(FILE, "s_endpgm"))["timeline"], Value::Null);
}
