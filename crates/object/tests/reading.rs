//! The binaries are built from the sources beside them, by `cargo xtask objects --write-fixtures`.

use std::io::Write;

use amdgcn_object::{code_objects, is_binary};
use flate2::Compression;
use flate2::write::ZlibEncoder;

const FAULTY: &[u8] = include_bytes!("../../../tests/objects/faulty.co");
const LINKED: &[u8] = include_bytes!("../../../tests/objects/linked.co");
const HOST: &[u8] = include_bytes!("../../../tests/objects/kernels.o");

fn source(file: &[u8], index: usize, kernel: Option<&str>) -> String {
    code_objects(file).unwrap()[index].disassemble(kernel).unwrap().text
}

fn targets(file: &[u8]) -> Result<Vec<String>, String> {
    let objects = code_objects(file).map_err(|error| error.to_string())?;
    Ok(objects.iter().map(|object| object.target.to_string()).collect())
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}

fn replaced(file: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    while let Some(start) = file.windows(old.len()).position(|window| window == old) {
        file[start..start + old.len()].fill(b'_');
        file[start..start + new.len()].copy_from_slice(new);
    }
    file
}

fn bundle(entries: &[&[u8]]) -> Vec<u8> {
    let mut header = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &(entries.len() as u64).to_le_bytes()].concat();
    let mut offset = header.len() + 24 * entries.len();
    for entry in entries {
        header.extend([offset, entry.len(), 0].into_iter().flat_map(|number| (number as u64).to_le_bytes()));
        offset += entry.len();
    }
    [header, entries.concat()].concat()
}

/// In the first version of the format, with zlib.
fn compressed(bundle: &[u8], stated_size: usize) -> Vec<u8> {
    let header = [&b"CCOB\x01\0\0\0"[..], &(stated_size as u32).to_le_bytes(), &[0; 8]].concat();
    let mut encoder = ZlibEncoder::new(header, Compression::fast());
    encoder.write_all(bundle).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_kernel_comes_with_its_labels_descriptor_and_metadata() {
    let text = source(FAULTY, 0, None);
    let label = text.lines().find_map(|line| line.strip_prefix("\ts_cbranch_scc0 ")).unwrap();
    assert_has(
        &text,
        &[
            "-mcpu=gfx942 -mattr=-xnack",
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942:xnack-\"",
            &format!("{label}:\n\ts_sub_u32 s2, s2, 1\n"),
            ".long 0xbe841c01 ; s_getpc_b64 s[4:5]\n",
            ".amdhsa_kernel count_down\n\t\t.amdhsa_group_segment_fixed_size 8192\n",
            ".amdhsa_next_free_vgpr 8\n\t\t.amdhsa_next_free_sgpr 6\n\t\t.amdhsa_accum_offset 4\n",
            ".name: !str n\n",
            "- !str 12\n",
            "\"1:0:%d; // done\\U0000000a\"",
        ],
    );
}

#[test]
fn a_line_knows_its_kernel_and_offset() {
    let source = code_objects(FAULTY).unwrap()[0].disassemble(None).unwrap();
    let place = |part: &str| {
        let line = source.text.lines().position(|line| line.contains(part)).unwrap();
        source.locate(line as u32).map(|location| location.to_string())
    };
    assert_eq!(place("s_sub_u32").unwrap(), "count_down+0x14");
    assert_eq!([place(".amdhsa_accum_offset").unwrap(), place(".vgpr_count").unwrap()], ["count_down"; 2]);
    assert_eq!(place("amdhsa.version"), None);
}

#[test]
fn addresses_that_the_linker_worked_out_are_symbols_again() {
    assert_has(
        &source(LINKED, 0, None),
        &[
            "\"odd name\":\n",
            "s_add_u32 s0, s0, elsewhere@gotpcrel32@lo+4\n",
            "s_addc_u32 s1, s1, (table+8-.L_",
            "s_call_b64 s[30:31], \"v0\"\n",
            "s_add_i32 s4, .L_",
            ")&0xffffffff\n",
            ".quad elsewhere+8\n\t.quad table+4\n",
            "table:\n\t.long 0x00000001, 0x00000002, 0x00000003, 0xbf820001\n",
        ],
    );
}

#[test]
fn one_kernel_brings_what_it_refers_to_and_no_more() {
    assert_eq!(targets(HOST).unwrap(), ["gfx1100", "gfx942"]);
    let text = source(HOST, 1, Some("_Z4gemmILi4EEvPKfPfi"));
    assert_has(
        &text,
        &[
            "_Z5weighf:\n",
            "weights:\n",
            ", weights@rel32@hi+12\n",
            "counter_pointer:\n\t.quad counter\n",
            ".asciz \"hello, world\"",
        ],
    );
    assert!(!text.contains("fill:") && !text.contains("fill.kd") && !text.contains("weigh_pointer"), "{text}");
}

#[test]
fn bundles_may_follow_one_another_compressed_or_not() {
    let plain = bundle(&[b"", FAULTY, b"not for this GPU"]);
    let other = bundle(&[LINKED]);
    let file = [compressed(&other, other.len()), vec![0; 100], plain].concat();
    assert_eq!(targets(&file).unwrap(), ["gfx90a", "gfx942:xnack-"]);
    assert!(is_binary(&file) && !is_binary(b"CCOB_SIZE = 4"));
}

#[test]
fn a_target_id_suits_what_it_does_not_contradict() {
    let target = code_objects(FAULTY).unwrap().remove(0).target;
    let wanted = ["GFX942", "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-", "gfx942:xnack+", "gfx950"];
    assert_eq!(wanted.map(|id| target.suits(id)), [true, true, false, false]);
}

#[test]
fn sizes_in_headers_are_not_believed() {
    let plain = bundle(&[FAULTY]);
    let mut endless = plain.clone();
    endless[24..32].fill(0xff);
    let mut overlapping = bundle(&[FAULTY, FAULTY]);
    overlapping.copy_within(32..40, 56);
    overlapping.truncate(80 + FAULTY.len());
    for (file, cause) in [
        (endless, "ends before its header says"),
        (overlapping, "overlap"),
        (compressed(&plain, 10), "does not unpack to the 10 bytes"),
        (compressed(&plain, u32::MAX as usize), "limit of 2 GiB"),
        (bundle(&[b"BC\xc0\xde"]), "bitcode"),
        (replaced(HOST, b".hip_fatbin", b".other"), "no AMD GPU code object"),
        (b"s_endpgm".to_vec(), "not an ELF file"),
    ] {
        let error = targets(&file).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_truncated_file_is_refused() {
    for file in [FAULTY, HOST] {
        for length in (4..file.len()).step_by(61) {
            assert_has(&targets(&file[..length]).unwrap_err(), &["truncated"]);
        }
    }
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let mut disassembled = 0;
    for position in (0..LINKED.len()).filter(|&position| position < 64 || LINKED[position] != 0 || position % 8 == 7) {
        let mut file = LINKED.to_vec();
        file[position] ^= [0xff, 0x04, 0x80][position % 3];
        let objects = code_objects(&file).unwrap_or_default();
        disassembled += objects.iter().filter(|object| object.disassemble(None).is_ok()).count();
    }
    assert!(disassembled > 100);
}

#[test]
fn names_and_strings_stay_text() {
    let file = replaced(FAULTY, b"a string that the tests overwrite", b"\"\n.end_amdgpu_metadata\n.err\n");
    let text = source(&replaced(&file, b"count_down", b"\"\n.err ;\\"), 0, None);
    assert_eq!(text.lines().count(), source(FAULTY, 0, None).lines().count());
    assert!(text.lines().all(|line| !line.trim().starts_with(".err")), "{text}");
    assert_has(&text, &["\"__.err ;__\":\n"]);
    assert_has(&source(&replaced(FAULTY, b"count_down", b".if\0"), 0, None), &["_.if:\n"]);
}
