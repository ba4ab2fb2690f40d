//! What reaches the argument segment, from flags, comments and the launch itself.

use super::{COPY, Kernel, assert_says, finding, output, refused, saved_words, succeeds, with_code};
use crate::harness::Project;

/// Copies the words of the argument segment from offset 16 on to `out`.
fn showing(arguments: &str) -> Project {
    let code = "global_load_dword v2, v1, s[0:1] offset:16
        s_waitcnt vmcnt(0)
        global_store_dword v1, v2, s[6:7]";
    Kernel { code, arguments, ..Kernel::default() }.project()
}

const SHOW_FOUR: &str = "k.s --workgroup-size 4 --arg in=0 --arg out=u32[4]";
const SCALARS: &str = ".name: word, .offset: 16, .size: 4, .value_kind: by_value
.name: half, .offset: 20, .size: 2, .value_kind: by_value
.name: wide, .offset: 24, .size: 8, .value_kind: by_value";

#[test]
fn an_integer_gives_bits_and_a_float_takes_the_argument_s_size() {
    let project = showing(SCALARS);
    let shown = |flags: &str| output(&project, &format!("{SHOW_FOUR} {flags}"));
    assert_eq!(shown("--arg word=-1 --arg half=-2 --arg wide=0x100000002"), [u32::MAX, 0xfffe, 2, 1]);
    assert_eq!(shown("--arg word=1.0 --arg half=1.0 --arg wide=1.0"), [0x3f80_0000, 0x3c00, 0, 0x3ff0_0000]);
    assert_eq!(shown("--arg arg2=f32:2 --arg 20=bf16:1 --zero-other-args"), [0x4000_0000, 0x3f80, 0, 0]);
}

#[test]
fn a_value_that_does_not_fit_its_argument_is_refused() {
    let project = showing(SCALARS);
    for (flag, words) in [
        ("half=65536", "`half`: 65536 does not fit in its 2 bytes"),
        ("word=f64:1", "too few for the type f64"),
        ("word=f32[4]", "it has 4 bytes, and a pointer has 8"),
        ("in=1.5", "it is a pointer"),
        ("wide=1 --arg 28=1", "`wide` takes 8 bytes, and so overlaps `arg@28`"),
        ("wird=1", "no argument `wird`; did you mean `word`?"),
    ] {
        refused(&project, &format!("{SHOW_FOUR} --zero-other-args --arg {flag}"), words);
    }
}

#[test]
fn a_small_integer_for_a_float_draws_a_note() {
    let project = showing(".name: gain, .offset: 16, .size: 4, .value_kind: by_value, .value_type: f32");
    let has_note = |value: &str| succeeds(&project, &format!("{SHOW_FOUR} --arg gain={value}")).contains("`gain=2.0`");
    assert_eq!(["2", "2.0", "u32:2", "2 --arg 16=0x40000000"].map(has_note), [true, false, false, false]);
}

#[test]
fn a_table_of_pointers_reaches_a_buffer_that_is_no_argument() {
    let project = with_code(&format!("s_load_dwordx2 s[4:5], s[4:5], 0\n s_waitcnt lgkmcnt(0)\n {COPY}"));
    let flags = "k.s --workgroup-size 1 --arg out=u32[1] --arg 128=u32[1]:7";
    let records = project.run(&format!("run --format json {flags} --arg in=u64[1]:0")).records();
    let address = records.last().unwrap()["buffers"][2]["address"].as_str().unwrap();
    assert_eq!(output(&project, &format!("{flags} --arg in=u64[1]:{address}")), [7]);
}

#[test]
fn a_structure_is_given_whole_or_by_the_offsets_of_its_members() {
    let project = showing(".name: shape, .offset: 16, .size: 16, .value_kind: by_value");
    assert_eq!(output(&project, &format!("{SHOW_FOUR} --arg shape=u32[4]:index --arg 24=9")), [0, 1, 9, 3]);
    assert_eq!(output(&project, &format!("{SHOW_FOUR} --arg 16=7 --arg 24=u64:8")), [7, 0, 8, 0]);
    refused(&project, &format!("{SHOW_FOUR} --arg shape=u32[3]:0"), "a structure of 16 bytes");
}

#[test]
fn hidden_arguments_describe_the_launch() {
    let project = showing(
        ".offset: 16, .size: 4, .value_kind: hidden_block_count_y
.offset: 20, .size: 2, .value_kind: hidden_group_size_x
.offset: 22, .size: 2, .value_kind: hidden_grid_dims
.offset: 24, .size: 4, .value_kind: hidden_dynamic_lds_size
.offset: 28, .size: 2, .value_kind: hidden_remainder_x",
    );
    assert_eq!(output(&project, &format!("{SHOW_FOUR} --workgroups 1x3 --dynamic-lds 96")), [3, 2 << 16 | 4, 96, 0]);
}

#[test]
fn pointers_into_the_lds_get_room_of_their_own() {
    let project = showing(
        ".name: first, .offset: 16, .size: 4, .value_kind: dynamic_shared_pointer
.name: second, .offset: 20, .size: 4, .value_kind: dynamic_shared_pointer",
    );
    assert_eq!(output(&project, &format!("{SHOW_FOUR} --arg first=f32[9] --arg second=u8[1]")), [0, 48, 0, 0]);
}

#[test]
fn two_arguments_can_point_into_one_buffer() {
    let flags = "k.s --workgroup-size 2 --arg out=u32[4]:index --arg in=same:out+8";
    assert_eq!(output(&with_code(COPY), flags), [2, 3, 2, 3]);
}

#[test]
fn a_missing_argument_gets_a_list_and_a_command_that_works() {
    let arguments = ".name: gain, .offset: 16, .size: 4, .value_kind: by_value, .type_name: float
.name: rows, .offset: 24, .size: 8, .value_kind: global_buffer, .type_name: 'half4*'";
    let project = Kernel { code: COPY, arguments, ..Kernel::default() }.project();
    let said = refused(&project, "k.s --arg in=f32[64]:1", "`k` needs a value for `out`, `gain` and `rows`").stderr;
    assert!(said.contains("in    at offset 0    a buffer (given)"), "{said}");
    let example =
        said.lines().find_map(|line| line.trim_start().strip_prefix("amdgcn-ls run ")).unwrap().replace('\'', "");
    assert!(example.ends_with("--arg gain=1.0 --arg rows=f16[65536]:random"), "{example}");
    succeeds(&project, &example);
}

#[test]
fn a_kernel_without_metadata_takes_its_arguments_by_offset() {
    let source = Kernel { code: COPY, ..Kernel::default() }.source();
    let project = Project::new().file("k.s", source.split(".amdgpu_metadata").next().unwrap());
    refused(&project, "k.s", "Give each by its byte offset");
    succeeds(&project, "k.s --workgroup-size 3 --arg 0=u32[3]:index --arg 8=u32[3] --save 8=out.bin");
    assert_eq!(saved_words(&project, "out.bin"), [0, 1, 2]);
}

#[test]
fn flags_count_before_comments_whose_files_lie_beside_the_source() {
    let code = format!("{COPY} ; amdgcn-ls: workgroup-size=2 arg in=@in.bin arg out=u32[2]:9");
    let project = Project::new().file("src/k.s", Kernel { code: &code, ..Kernel::default() }.source());
    project.write("src/in.bin", [5, 0, 0, 0, 6, 0, 0, 0]);
    assert_eq!(output(&project, "src/k.s"), [5, 6]);
    assert_eq!(output(&project, "src/k.s --arg in=u32[2]:7 --workgroup-size 1"), [7, 9]);
}

#[test]
fn a_comment_s_expectation_holds_for_its_own_inputs_only() {
    let project = with_code(&format!("{COPY} ; amdgcn-ls: arg in=u32[64]:1 arg out=u32[64] expect out=u32[64]:2"));
    finding(&project, "k.s", "wrong-result");
    finding(&project, "k.s --arg arg0=u32[64]:1 --seed 3", "wrong-result");
    assert!(succeeds(&project, "k.s --arg in=u32[64]:3").contains("`expect` is for other inputs, and was not checked"));
}

#[test]
fn a_faulty_comment_stops_the_run_and_no_comment_saves() {
    let project = with_code(&format!("{COPY} ; amdgcn-ls: arg in=f33[64]"));
    assert_says(&finding(&project, "k.s --zero-other-args", "cannot-run"), "`f33` is not a type");
    let project = with_code(&format!("{COPY} ; amdgcn-ls: arg in=u32[64]:1 arg out=u32[64] save out=out.bin"));
    succeeds(&project, "k.s");
    assert!(!project.path("out.bin").exists());
}
