//! Loop figures, timelines, traces, accesses to global memory, and comparisons of builds.

mod diff;
mod loops;
mod memory;
mod profile;
mod timeline;

use serde_json::Value;

use crate::harness::{Editor, Project, for_target};

const GEMM: &str = include_str!("../../examples/gemm_tile.s");
const FILE: &str = "a.s";

/// A kernel of one wave, with a pointer in `s[4:5]` and a number in `s6`. `code` starts on line 6.
fn kernel(processor: &str, code: &str) -> String {
    let accum_offset = if processor.starts_with("gfx9") { ".amdhsa_accum_offset 32\n" } else { "" };
    let text = format!(
        "; amdgcn-ls: workgroup-size=64\nk:\ns_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n{code}\ns_endpgm\n\
         .rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 16\n\
         {accum_offset}.amdhsa_next_free_vgpr 64\n.amdhsa_next_free_sgpr 16\n.end_amdhsa_kernel"
    );
    for_target(processor, &text)
}

/// Counted from 1.
fn line_of(text: &str, needle: &str) -> usize {
    text.lines().position(|line| line.contains(needle)).unwrap() + 1
}

/// What a command prints as JSON for one source.
fn records(command: &str, source: &str) -> Vec<Value> {
    Project::new().file(FILE, source).run(&format!("{command} --format json {FILE}")).records()
}

fn array(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no array"))
}

fn lens_titles(editor: &mut Editor) -> Vec<String> {
    let lenses = editor.request("textDocument/codeLens", editor.document(FILE));
    array(&lenses).iter().map(|lens| lens["command"]["title"].as_str().unwrap().to_owned()).collect()
}

/// The labels of the inlay hints on the first line that holds `needle`.
fn hints_at(editor: &mut Editor, needle: &str) -> Vec<String> {
    let line = line_of(editor.text(FILE), needle) as u32 - 1;
    let mut params = editor.document(FILE);
    params["range"] = crate::harness::range((line, 0), (line + 1, 0));
    let hints = editor.request("textDocument/inlayHint", params);
    let on_line = array(&hints).iter().filter(|hint| hint["position"]["line"] == line);
    on_line.map(|hint| hint["label"].as_str().unwrap().to_owned()).collect()
}

fn hover_at(editor: &mut Editor, needle: &str) -> String {
    editor.diagnostics(FILE);
    let hover = editor.request("textDocument/hover", editor.at(FILE, needle));
    hover["contents"]["value"].as_str().unwrap().to_owned()
}
