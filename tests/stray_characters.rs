//! Characters that nobody typed: pasted look-alikes, and controls that a terminal would obey.

use serde_json::json;

use crate::harness::{Project, for_target};

#[test]
fn a_pasted_character_is_named_and_replaced() {
    for (line, name, replacements) in [
        ("s_mov_b32\u{a0}s0,\u{a0}1", "no-break space (U+00A0)", json!([" ", " "])),
        ("\u{a0}s_nop 0 ; “as is”", "no-break space", json!([" "])),
        ("s_mov_b32 s0,\u{200b} 1", "zero-width space", json!([""])),
        (".ascii \"’\", “a”", "smart quote (U+201C)", json!(["\"", "\""])),
        ("v_ﬂoor_f32 v0, v1", "ligature", json!(["fl"])),
        ("s_mov_b32 s0, −1", "dash", json!(["-"])),
    ] {
        let records = Project::new().file("a.s", for_target("gfx900", line)).run("check --format json a.s").records();
        let [error] = &records[..] else { panic!("{records:?}") };
        let texts: Vec<_> = error["fixes"][0]["edits"].as_array().into_iter().flatten().map(|it| &it["text"]).collect();
        assert!(error["message"].as_str().unwrap().contains(name) && json!(texts) == replacements, "{error}");
    }
}

#[test]
#[cfg(unix)]
fn no_control_character_of_a_source_or_its_name_is_printed() {
    let (controls, name) = ("\x1b[8m\x1b]0;x\u{9b}2J\x7f", "a\x1b[8m\x1b[2J.s");
    let kernel = format!("\"k{controls}\"");
    let fields = ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel";
    let code = format!(
        ".error {kernel}\n{kernel}:\ns_branch {kernel}\nv_mov_b32 v0, v1 glc ; {controls}\n.rodata\n.amdhsa_kernel {kernel}\n{fields}"
    );
    let project = Project::new().file(name, for_target("gfx900", &code));
    for arguments in ["check -v", "check --format json", "stats", "encode"] {
        let output =
            project.command().env("CLICOLOR_FORCE", "1").args(arguments.split(' ')).arg(name).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let passed = ["\x1b[8m", "\x1b[2J", "\x1b]", "\u{9b}", "\x7f"].map(|control| text.contains(control));
        assert!(text.contains("\\u009b") && !passed.contains(&true), "{arguments}: {text:?}");
    }
}
