//! `s[20:21]` points at a buffer in which each byte holds the low byte of its own offset. `v0` holds each lane's number.

use crate::table::check;

#[test]
fn scalar_loads() {
    check("gfx700", "s_load_dword s0, s[20:21], 2 | | s0=0b0a0908");
    check(
        "gfx906",
        "s_load_dwordx2 s[0:1], s[20:21], s2 offset:8         | s2=10 | s0=1b1a1918,1f1e1d1c
         s_buffer_load_dwordx2 s[0:1], s[20:23], 4            | s22=8 s1=1 | s0=07060504,0
         s_scratch_load_dword s0, s[20:21], s2 offset:4       | s2=4  | s0=07060504",
    );
    check("gfx1201", "s_load_i8 s0, s[20:21], 0x81 | | s0=ffffff81");
}

#[test]
fn global_loads_and_stores() {
    check(
        "gfx1030",
        "global_load_sbyte v1, v0, s[20:21] offset:126         |          | v1@1=7f v1@2=ffffff80
         global_load_dwordx2 v[2:3], v1, s[20:21] offset:-4    | v1=c     | v2=0b0a0908,0f0e0d0c
         global_load_dword_addtid v1, s[20:21]                 |          | v1@2=0b0a0908
         global_store_byte_d16_hi v1, v2, s[20:21]; global_load_dword v1, v1, s[20:21] | v2=aa0000 | v1=030201aa
         v_mov_b32 v2, s20; v_mov_b32 v3, s21; flat_load_ushort v1, v[2:3] offset:2 | | v1=0302",
    );
    check("gfx1250", "global_load_b64 v[2:3], v0, s[20:21] scale_offset | | v2@2=13121110");
    check("gfx1201", "global_load_block v[32:63], v1, s[20:21] | m0=5 | v32=03020100,0,0b0a0908");
}

#[test]
fn a_load_of_half_a_register_clears_the_other_where_registers_have_ecc() {
    let load = "global_load_short_d16_hi v1, v2, s[20:21] offset:2 | v1=ffffffff";
    check("gfx1030", &format!("{load} | v1=0302ffff"));
    check("gfx942", &format!("{load} | v1=03020000"));
}

#[test]
fn each_lane_has_its_own_scratch_memory() {
    check("gfx942", "scratch_store_dword off, v0, s0 offset:4; scratch_load_dword v1, v2, off | s0=8 v2=c | v1@5=5");
}

#[test]
fn buffers_check_their_range() {
    check(
        "gfx942",
        "buffer_load_dwordx2 v[2:3], v1, s[20:23], 0 offen     | s22=8,20000 v1=4 v3=1       | v2=07060504,0
         buffer_load_dword v1, off, s[20:23], s0               | s22=8,20000 s0=8 v1=1       | v1=0
         s_or_b32 s21, s21, 0x80000; buffer_load_dword v1, v0, s[20:23], 0 idxen offset:4 | s22=2,20000 | v1@1=0f0e0d0c v1@2=0
         buffer_store_dword v2, off, s[20:23], 8; global_load_dword v1, v1, s[20:21] | s22=8,20000 v1=8 | v1=0b0a0908",
    );
    check(
        "gfx1100",
        "buffer_load_b32 v1, v2, s[20:23], 4 offen             | s22=c,31016000 v2@1=8       | v1@0=07060504 v1@1=0
         s_or_b32 s21, s21, 0x40000; buffer_load_b32 v1, off, s[20:23], 0     | s22=9,10816000      | v1@2=0b0a0908
         s_or_b32 s21, s21, 0x40000; buffer_load_b32 v1, v2, s[20:23], 0 idxen | s22=9,10816000 v2=1 | v1@2=07060504
         s_or_b32 s21, s21, 0x40040000; buffer_load_b32 v1, off, s[20:23], 0 offset:8 | s22=10,31016000 | v1=0b0a0908",
    );
}

#[test]
fn formats_convert() {
    check(
        "gfx906",
        "tbuffer_load_format_xy v[2:3], off, s[20:23], 0 format:[BUF_DATA_FORMAT_8_8,BUF_NUM_FORMAT_UNORM] offset:254 | s22=200 | v3=3f800000
         tbuffer_load_format_xyzw v[2:5], off, s[20:23], 0 format:[BUF_DATA_FORMAT_8,BUF_NUM_FORMAT_SINT] offset:255 | s22=200 | v2=ffffffff,0,0,1",
    );
}

#[test]
fn atomics() {
    let with_word = |atomic: &str, before: &str, old: &str, new: &str| {
        format!(
            "global_store_dword v4, v5, s[20:21]; {atomic} v1, v4, {before}; global_load_dword v6, v4, s[20:21] | \
             exec=1 v5={old} v2=3,7 | v1={old} v6={new}\n"
        )
    };
    let rows = [
        with_word("global_atomic_inc", "v2, s[20:21] glc", "3", "0"),
        with_word("global_atomic_dec", "v2, s[20:21] glc", "0", "3"),
        with_word("global_atomic_smin", "v2, s[20:21] glc", "ffffffff", "ffffffff"),
        with_word("global_atomic_umin", "v2, s[20:21] glc", "ffffffff", "3"),
        with_word("global_atomic_csub", "v2, s[20:21] glc", "2", "0"),
        with_word("global_atomic_cmpswap", "v[2:3], s[20:21] glc", "7", "3"),
    ];
    check("gfx1030", &rows.concat());
    check("gfx942", "ds_pk_add_bf16 v4, v2; ds_read_b32 v1, v4 | exec=7,0 v2=40003f80 | v1=40c04040");
    check("gfx942", "ds_append v1; ds_append v1 | exec=f0,0 | v1@5=4");
    check("gfx1030", "ds_cmpst_b32 v4, v2, v3; ds_read_b32 v1, v4 | v3=5 | v1=5");
    check("gfx1100", "ds_cmpstore_b32 v4, v3, v2; ds_load_b32 v1, v4 | v3=5 | v1=5");
}

#[test]
fn an_lds_atomic_takes_its_operand_from_a_second_address() {
    let filled = "v_lshlrev_b32 v2, 2, v0; ds_write_b32 v2, v0; s_mov_b64 exec, 1";
    check(
        "gfx906",
        &format!(
            "{filled}; ds_add_src2_u32 v3 offset:0x7ffe; ds_read_b32 v1, v3     | v3=14      | v1=8
             {filled}; ds_write_src2_b32 v3 offset:0x8000; ds_read_b32 v1, v4   | v3=60014 v4=14 | v1=8"
        ),
    );
}

#[test]
fn pairs_and_copies_in_the_lds() {
    check(
        "gfx950",
        "ds_write2st64_b32 v4, v2, v3 offset0:1 offset1:2; ds_read2_b32 v[6:7], v4 offset0:128 offset1:64 | v2=1,2 | v6=2,1
         v_lshlrev_b32 v2, 2, v0; global_load_lds_dword v2, s[20:21] offset:4; ds_read_b32 v1, v3 | m0=100 v3=108 | v1=0b0a0908
         v_lshlrev_b32 v2, 4, v0; buffer_load_dwordx4 v2, s[20:23], 0 offen lds; ds_read_b32 v1, v3 | s22=400,20000 v3=14 | v1=17161514",
    );
    check(
        "gfx1250",
        "global_load_async_to_lds_b64 v2, v3, s[20:21]; s_wait_asynccnt 0; ds_load_b32 v1, v2 offset:4 | exec=1 v2=20 v3=8 | v1=0f0e0d0c",
    );
}

/// The words are `ds_max_u32 v10, v1`, with registers in the two fields that it does not use.
#[test]
fn unused_register_fields_are_ignored() {
    check("gfx1100", "0xd8200000; 0x0203010a; ds_load_b32 v4, v10 | v1=7 v2=9 | v2=9 v4=7");
}

#[test]
fn a_copy_to_an_address_beyond_any_lds_reads_no_memory() {
    let copy = "global_load_async_to_lds_b32 v2, v3, s[20:21] | exec=1 v2=7fffffff v3=100000 | v3=100000";
    let findings = crate::table::failures("gfx1250", copy, true);
    assert!(findings.contains("region: Lds") && !findings.contains("kind: Read"), "{findings}");
}

/// Each lane reads the bytes that follow those of the lane before it.
#[test]
fn transposing_loads() {
    let from_lds =
        |load: &str, write: &str| format!("v_lshlrev_b32 v1, 3, v0; {load} v[4:5], v1, s[20:21]; {write} v1, v[4:5]");
    let filled = from_lds("global_load_dwordx2", "ds_write_b64");
    check(
        "gfx950",
        &format!(
            "{filled}; ds_read_b64_tr_b16 v[2:3], v1 | | v2@5=2b2a0b0a,6b6a4b4a
             {filled}; ds_read_b64_tr_b8 v[2:3], v1  | | v2@25=b9a99989,f9e9d9c9
             {filled}; ds_read_b64_tr_b4 v[2:3], v1  | | v2@1=33221100,77665544"
        ),
    );
    let filled = from_lds("global_load_b64", "ds_store_b64");
    check(
        "gfx1250",
        &format!(
            "{filled}; ds_load_tr8_b64 v[2:3], v1               | | v2@9=39312921,79716961
             {filled}; global_load_tr8_b64 v[2:3], v1, s[20:21] | | v2@9=59514941,79716961
             {filled}; ds_load_tr4_b64 v[2:3], v1               | | v2@17=77665544,ffeeddcc
             v_lshlrev_b32 v1, 4, v0; global_load_tr6_b96 v[2:4], v1, s[20:21] | | v2@16=00c20400"
        ),
    );
    let wide = "v_lshlrev_b32 v1, 4, v0; global_load_tr_b128";
    check("gfx1201", &format!("{wide} v[2:5], v1, s[20:21] | | v2@1=13120302,33322322,53524342,73726362"));
    check(
        "gfx1201 +wavefrontsize64",
        &format!("{wide} v[2:3], v1, s[20:21] | | v2@1=13120302,33322322 v2@33=53524342,73726362"),
    );
}
