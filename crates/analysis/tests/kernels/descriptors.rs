use amdgcn_assembler::kernel::{DescriptorField, metadata_keys};

use super::*;

const COUNTS: &str = "next_free_vgpr 8 | next_free_sgpr 8";
const INVALID: &str = "invalid-descriptor";

fn with(fields: &str) -> String {
    kernel("", &format!("{COUNTS} | {fields}"))
}

/// The three resource words, then the properties and the preload.
fn words(target: &str, text: &str) -> Vec<u32> {
    let bytes = analyze(target, text).section_bytes(1);
    bytes[44..60].chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
}

#[test]
fn encodes_defaults_and_register_blocks() {
    assert_eq!(words("gfx900", &with("user_sgpr_count 31")), [0, 0x00ac_0041, 0xbe, 0]);
    assert_eq!(words("gfx1100", &with("wavefront_size32 0")), [0, 0xe0ac_0001, 0x80, 0]);
    assert_eq!(words("gfx1200", &with("inst_pref_size 255")), [0xff0, 0xe00c_0000, 0x80, 0x400]);
    assert_eq!(words("gfx1250", &with("user_sgpr_kernarg_preload_length 32")), [0, 0xc00c_0000, 0xc0, 0x20_0400]);
    assert_eq!(words("gfx942", &with("accum_offset 8 | tg_split 1")), [0x1_0001, 0x00ac_0040, 0x80, 0]);
}

#[test]
fn a_descriptor_in_the_code_section_takes_its_bytes_there() {
    let bytes = analyze("gfx900", &with("kernarg_size 0x1234").replace(".rodata", "")).section_bytes(0);
    assert_eq!((bytes.len(), &bytes[12..14]), (68, &[0x34, 0x12][..]));
}

#[test]
fn a_field_waits_for_a_later_symbol_where_llvm_mc_does() {
    let later = |field: &str, value: u32| format!("{}.set later, {value}\n", with(&format!("{field} later")));
    assert_clean("gfx900", &later("float_round_mode_32", 3));
    assert_eq!(words("gfx900", &later("float_round_mode_32", 3))[1], 0x00ac_3041);
    assert_only("gfx900", &later("float_round_mode_32", 4), "descriptor-overflow", "later", "0 to 3");
    assert_only("gfx900", &later("user_sgpr_count", 2), INVALID, "later", "further down");
    assert_only("gfx900", &later("kernarg_size", 8), INVALID, "later", "further down");
    let indirect = format!(".set mode, later\n{}.set later, 4\n", with("float_round_mode_32 mode"));
    assert_only("gfx900", &indirect, "descriptor-overflow", "mode", "0 to 3");
}

#[test]
fn a_symbol_from_the_build_gives_one_warning() {
    let text = format!(".set bytes, 4 * TILE\n{}", with("group_segment_fixed_size bytes | kernarg_size TILE"));
    assert_only("gfx900", &text, "undefined-symbol", ".set bytes, 4 * TILE", "-D TILE=");
    assert_only(
        "gfx900",
        &with("private_segment_fixed_size TILE | kernarg_size TILE"),
        "undefined-symbol",
        "TILE",
        "-D TILE=",
    );
}

#[test]
fn one_bad_field_gives_one_error() {
    assert_only("gfx900", &with("ieee_mode 2"), INVALID, "2", "0 or 1");
    assert_only("gfx900", &with("kernarg_size -4"), INVALID, "-4", "0 to 4294967295");
    assert_only("gfx900", &with("next_free_sgpr 9"), INVALID, ".amdhsa_next_free_sgpr 9", "twice");
    assert_only("gfx900", &with("ieee_mode 1 1"), "invalid-expression", "1", "end of the line");
    assert_only("gfx900", &kernel("", "next_free_vgpr 8 | next_free_sgpr 103"), INVALID, "103", "0 to 102");
    assert_only("gfx700", &kernel("", "next_free_vgpr 8 | next_free_sgpr 101"), INVALID, "101", "make 105");
    assert_fixable("gfx900", &with("ieee_mode = 1"), INVALID, "=", "space");
    assert_fixable("gfx90a", &with("accum_offset 6"), INVALID, "6", "multiple of 4");
    assert_fixable("gfx1200", &with("ieee_mode 0"), INVALID, ".amdhsa_ieee_mode", "not on gfx1200");
    let old = "system_sgpr_private_segment_wavefront_offset";
    assert_fixable("gfx1100", &with(&format!("{old} 1")), INVALID, &format!(".amdhsa_{old}"), "enable_private_segment");
    let misspelt = kernel("", "next_free_vgprs 8 | next_free_sgpr 8");
    assert_fixable("gfx900", &misspelt, INVALID, ".amdhsa_next_free_vgprs", "`.amdhsa_next_free_vgpr`");
}

#[test]
fn the_range_of_vgprs_follows_the_wave_size() {
    assert_clean("gfx1030", &kernel("", "next_free_vgpr 512 | next_free_sgpr 8 | wavefront_size32 1"));
    let text = kernel("", "next_free_vgpr 257 | next_free_sgpr 8 | wavefront_size32 0");
    assert_only("gfx1030", &text, INVALID, "257", "0 to 256");
}

#[test]
fn fields_are_checked_against_each_other() {
    assert_fixable("gfx90a", &with("accum_offset 12"), INVALID, "12", "past the 8 registers");
    assert_fixable("gfx900", &with("user_sgpr_dispatch_ptr 1 | user_sgpr_count 1"), INVALID, "1", "ask for 2");
    assert_fixable("gfx1030", &with("wavefront_size32 1 | shared_vgpr_count 2"), INVALID, "2", "64-lane");
    let preload = with("accum_offset 4 | kernarg_size 8 | user_sgpr_kernarg_preload_length 3");
    assert_only("gfx942", &preload, INVALID, "3", "byte 12");
}

#[test]
fn the_xnack_mask_conflicts_only_with_a_stated_target() {
    assert_clean("gfx906", &with("reserve_xnack_mask 0"));
    assert_fixable("gfx906:xnack+", &with("reserve_xnack_mask 0"), INVALID, "0", "xnack+");
    assert_only("gfx803", &with("reserve_xnack_mask 1"), INVALID, "1", "only 0");
}

#[test]
fn missing_fields_are_filled_in_from_the_code() {
    let text = kernel("v_mov_b32 v5, s9 | v_accvgpr_write_b32 a1, 0", "ieee_mode 0");
    assert_fixable("gfx90a", &text, INVALID, ".amdhsa_kernel k", "and `.amdhsa_accum_offset`");
}

#[test]
fn the_fields_help_to_infer_the_target() {
    assert_clean("", &with("accum_offset 4"));
    assert_clean("", &with("round_robin_scheduling 1"));
    assert_only("", &with("float_round_mode_32 4"), INVALID, "4", "0 to 3");
}

#[test]
fn checks_the_code_object_version() {
    assert_clean("gfx900", ".amdhsa_code_object_version 4");
    assert_fixable("gfx900", ".amdhsa_code_object_version 3", "obsolete", "3", "4, 5 or 6");
    assert_fixable("gfx900", ".amdhsa_code_object_version 9", "invalid-directive", "9", "4, 5 or 6");
    assert_fixable("gfx11-generic", ".amdhsa_code_object_version 5", "invalid-directive", "5", "version 6");
}

#[test]
fn every_field_and_key_is_described() {
    let fields = DescriptorField::all().iter().map(|field| (field.name, field.description));
    for (name, description) in fields.chain(metadata_keys()) {
        assert!(description.split(' ').count() >= 4 && description.ends_with('.'), "{name}");
    }
    let target = Target::new(Processor::from_name("gfx1100").unwrap());
    let documentation = |name: &str| DescriptorField::named(name).unwrap().documentation(&target);
    assert!(documentation(".amdhsa_inst_pref_size").ends_with("Takes 0 to 63. Default: 0."));
    assert!(documentation(".amdhsa_tg_split").contains("Not on gfx1100; only on gfx90a"));
}
