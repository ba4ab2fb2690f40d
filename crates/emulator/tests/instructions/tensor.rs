//! gfx1250's copies of tiles. The tensor is the buffer in which each byte holds the low byte of its own offset.

use crate::table::{check, failures};

/// The descriptor's first group is in `s[0:3]`: a count of 1, an address in the LDS, and then this address.
const AT_BUFFER: &str = "s_mov_b64 s[2:3], s[20:21]";
const LOAD: &str = "tensor_load_to_lds s[0:3], s[4:11]";
/// Each lane then has one word of the LDS in `v1`.
const READ: &str = "s_wait_tensorcnt 0; v_lshlrev_b32 v2, 2, v0; ds_load_b32 v1, v2";

/// The descriptor's second group, for two dimensions. `settings` is its first word, and the sizes count elements.
fn shape(settings: u32, [width, height]: [u32; 2], [tile_width, tile_height]: [u32; 2], stride: u32) -> String {
    format!("s4={settings:x},{:x},{:x},{:x},{tile_height:x},{stride:x}", width << 16, height << 16, tile_width << 16)
}

const OF_HALVES: u32 = 1 << 16;
const OF_WORDS: u32 = 2 << 16;

#[test]
fn a_load_packs_the_rows_of_a_tile_and_has_zeros_beyond_the_tensor() {
    let whole = shape(OF_WORDS, [8, 8], [2, 3], 8);
    let cut = shape(OF_HALVES, [3, 1], [4, 2], 16);
    let long = shape(0, [255, 4], [37, 3], 64);
    let filled = "v_lshlrev_b32 v2, 2, v0; ds_store_b32 v2, v3";
    check(
        "gfx1250",
        &format!(
            "{AT_BUFFER}; {LOAD}; {READ}           | s0=1,4 {whole} | v1@0=0 v1@2=07060504 v1@3=23222120 v1@6=47464544 v1@7=0
             {filled}; {AT_BUFFER}; {LOAD}; {READ} | s0=1 v3=ffffffff {cut} | v1@0=03020100 v1@1=0504 v1@3=0 v1@4=ffffffff
             {AT_BUFFER}; {LOAD}; {READ}           | s0=1 {long}    | v1@9=42414024 v1@27=00a4a3a2
             {AT_BUFFER}; {LOAD}; {READ}           | s0=0 {whole}   | v1@1=0"
        ),
    );
}

#[test]
fn only_a_load_pads_its_rows() {
    // One word is skipped after each two.
    let padded = shape(OF_WORDS | 1 << 20, [8, 8], [2, 2], 8);
    let filled = "v_lshlrev_b32 v2, 2, v0; ds_store_b32 v2, v0";
    let store = "tensor_store_from_lds s[0:3], s[4:11]; global_load_b32 v1, v2, s[20:21]";
    check(
        "gfx1250",
        &format!(
            "{AT_BUFFER}; {LOAD}; {READ}    | s0=1 {padded} | v1@1=07060504 v1@2=0 v1@3=23222120
             {filled}; {AT_BUFFER}; {store} | s0=1 {padded} | v1@1=1 v1@2=0b0a0908 v1@8=2 v1@9=3"
        ),
    );
}

#[test]
fn a_store_drops_what_lies_beyond_the_tensor() {
    let code = "tensor_store_from_lds s[0:3], s[4:11]; v_lshlrev_b32 v2, 2, v0; global_load_b32 v1, v2, s[20:21]";
    let cut = shape(OF_WORDS, [1, 1], [2, 2], 2);
    check("gfx1250", &format!("{AT_BUFFER}; {code} | s0=1 {cut} | v1@0=0 v1@1=07060504 v1@2=0b0a0908"));
}

#[test]
fn the_later_groups_list_rows_or_add_dimensions() {
    let code = format!("{AT_BUFFER}; {LOAD}, s[12:15], s[16:19]; {READ}");
    let rows = shape(OF_WORDS, [4, 8], [1, 5], 4);
    // This tile is 1 by 2 by 2 words, with strides of 4 and 16 words.
    let cube = format!("{} s8=20002 s10=100000 s12=2", shape(OF_WORDS, [4, 4], [1, 2], 4));
    check(
        "gfx1250",
        &format!(
            "{code} | s0=80000001 {rows} s12=00090003,0,7     | v1@0=33323130 v1@1=0 v1@4=73727170
             {code} | s0=c0000001 {rows} s12=3,9,0,0,7        | v1@0=33323130 v1@1=0 v1@4=73727170
             {code} | s0=1 {cube}                             | v1@1=13121110 v1@2=43424140 v1@3=53525150"
        ),
    );
}

#[test]
fn the_checks_see_a_copy() {
    let findings = |after: &str, shape: &str| {
        failures("gfx1250", &format!("{AT_BUFFER}; {LOAD}; {after} | s0=1 v2=0 {shape} |"), true)
    };
    let tile = shape(OF_WORDS, [8, 8], [2, 2], 8);
    assert_eq!(findings("s_wait_tensorcnt 0; ds_load_b32 v1, v2", &tile), "");
    assert!(findings("ds_load_b32 v1, v2", &tile).contains("MissingWait"));
    assert!(findings("s_nop 0", &shape(OF_WORDS, [8, 8], [2, 2], 256)).contains("region: Buffer(0)"));
    assert!(findings("s_nop 0", &shape(OF_WORDS, [0, 0], [0xffff, 0xffff], 0)).contains("region: Lds"));
    let signals_a_barrier = shape(OF_WORDS | 1 << 18, [8, 8], [2, 2], 8);
    assert!(findings("s_nop 0", &signals_a_barrier).contains("Unsupported"));
}
