//! Linking a source file, and choosing a kernel in a file or a bundle.

use super::{COPY, FIRST_LINE, Kernel, assert_says, finding, output, refused, saved_words, succeeds, with_code};
use crate::harness::Project;

const ONE_WORD: &str = "k.s --workgroup-size 1 --arg in=0 --arg out=u32[1]";

/// Puts a symbol's address, or that of its entry in the global offset table, into `s[8:9]`.
fn address_of(symbol: &str) -> String {
    format!("s_getpc_b64 s[8:9]\n s_add_u32 s8, s8, {symbol}@lo+4\n s_addc_u32 s9, s9, {symbol}@hi+12\n")
}

/// What `s10` holds after the code.
#[track_caller]
fn result(code: &str, rest: &str) -> u32 {
    let code = &format!("{code}\n s_waitcnt lgkmcnt(0)\n v_mov_b32 v2, s10\n global_store_dword v1, v2, s[6:7]");
    let descriptor = ".amdhsa_group_segment_fixed_size 20";
    output(&Kernel { code, rest, descriptor, ..Kernel::default() }.project(), ONE_WORD)[0]
}

#[test]
fn data_is_reached_directly_through_the_offset_table_and_through_pointers() {
    let data = ".section .rodata.table,\"a\"\n .globl table\n table: .long 11, 22\n .data\n pointer: .quad table+4";
    let (follow, read) = ("s_load_dwordx2 s[8:9], s[8:9], 0\n s_waitcnt lgkmcnt(0)\n", "s_load_dword s10, s[8:9], 0");
    assert_eq!(result(&(address_of("table@rel32") + read), data), 11);
    assert_eq!(result(&(address_of("table@gotpcrel32") + follow + read), data), 11);
    assert_eq!(result(&(address_of("pointer@rel32") + follow + read), data), 22);
    let absolute = "s_mov_b32 s8, table@abs32@lo\n s_mov_b32 s9, table@abs32@hi\n";
    assert_eq!(result(&(absolute.to_owned() + read), data), 11);
    assert_eq!(result(&(address_of("cleared@rel32") + read), ".comm cleared, 4, 4"), 0);
}

#[test]
fn a_function_in_another_section_is_called() {
    let function = ".section .text.seven,\"ax\"\n seven: s_mov_b32 s10, 7\n s_setpc_b64 s[30:31]";
    assert_eq!(result(&(address_of("seven@rel32") + "s_swappc_b64 s[30:31], s[8:9]"), function), 7);
}

#[test]
fn a_variable_in_the_lds_lies_after_the_kernel_s_own() {
    assert_eq!(result("s_mov_b32 s10, tile@abs32@lo", ".amdgpu_lds tile, 64, 16"), 32);
}

#[test]
fn an_undefined_symbol_or_an_error_keeps_the_run_from_starting() {
    let outcome = with_code(&address_of("elsewhere@rel32")).run(&format!("run {ONE_WORD}"));
    assert!(outcome.status == 1 && outcome.stdout.contains("`elsewhere` is not defined in this file"), "{outcome:#?}");
    let project = with_code("v_mov_b33 v0, 1");
    let outcome = project.run(&format!("run --format json {ONE_WORD} --save out=out.bin"));
    assert_eq!((outcome.status, outcome.records().len()), (1, 1));
    assert!(outcome.records()[0]["line"] == FIRST_LINE && !project.path("out.bin").exists());
    let silenced = with_code("v_mov_b33 v0, 1 ; amdgcn-ls: allow(unknown-instruction)");
    assert_says(&finding(&silenced, ONE_WORD, "cannot-run"), "not known");
}

#[test]
fn preloaded_arguments_arrive_and_the_prologue_for_older_firmware_is_skipped() {
    let code = "s_trap 2\n .p2align 8\n v_mov_b32 v1, 0\n v_mov_b32 v2, s2\n global_store_dword v1, v2, s[4:5]";
    let descriptor = ".amdhsa_user_sgpr_kernarg_preload_length 4";
    let project = Kernel { code, descriptor, ..Kernel::default() }.project();
    assert_eq!(output(&project, "k.s --workgroup-size 1 --arg in=42 --arg out=u32[1]"), [42]);
}

#[test]
fn a_16_bit_load_keeps_the_other_half_only_without_ecc() {
    let code = &format!("v_mov_b32 v2, -1\n {}", COPY.replace("load_dword", "load_short_d16"));
    for (target, word) in [("gfx942", 7), ("gfx942:sramecc-", 0xffff_0007)] {
        let project =
            Project::new().file("k.s", Kernel { code, ..Kernel::default() }.source().replace("gfx942", target));
        assert_eq!(output(&project, &format!("{ONE_WORD} --arg in=u32[1]:7")), [word], "{target}");
    }
}

#[test]
fn a_preprocessed_file_and_standard_input_run() {
    let source =
        Kernel { code: "v_mov_b32 v2, VALUE\n global_store_dword v1, v2, s[6:7]", ..Kernel::default() }.source();
    let project = Project::new().file("k.S", format!("#define VALUE (2 * BASE)\n{source}"));
    assert_eq!(output(&project, &format!("{} -D BASE=21", ONE_WORD.replace("k.s", "k.S"))), [42]);
    let outcome = project.run_with_input(&format!("run {} -D VALUE=5", ONE_WORD.replace("k.s", "-")), &source);
    assert!(outcome.stdout.contains("out[0]:  5\n"), "{outcome:#?}");
}

#[test]
fn a_kernel_is_chosen_by_its_name() {
    refused(&with_code(COPY), "k.s --kernel other", "there is no kernel `other`");
    refused(&Project::new().file("k.s", "s_endpgm\n"), "k.s --target gfx942", "a kernel needs a descriptor");
}

fn with_bundle() -> Project {
    Project::new().file("kernels.o", include_bytes!("../objects/kernels.o"))
}

/// `tests/objects/kernels.hip` has the source, with a call, constants and a pointer to a variable.
#[test]
fn a_compiled_kernel_runs_from_a_host_object_on_each_of_its_targets() {
    let project = with_bundle();
    refused(&project, "kernels.o", "choose one with `--target`, `--kernel` or `--object`");
    let launch =
        "--kernel _Z4gemmILi4EEvPKfPfi --workgroup-size 1 --arg arg0=f32[3]:index --arg arg1=f32[3] --arg arg2=3";
    for object in 1..=2 {
        succeeds(&project, &format!("kernels.o --object {object} {launch} --save arg1=out.bin"));
        let right = [f32::from(b'h'), 8.0 + f32::from(b'e'), 24.0 + f32::from(b'l')];
        assert_eq!(saved_words(&project, "out.bin"), right.map(f32::to_bits));
    }
}

#[test]
fn a_finding_in_a_binary_has_its_symbol_and_offset() {
    let found = finding(&with_bundle(), "kernels.o --object 1 --kernel fill --arg arg0=i32[8]", "out-of-bounds");
    assert_eq!(found["symbol"], "fill");
    assert_says(&found, &format!("[fill+{:#x}, object 1", found["offset"].as_u64().unwrap()));
}
