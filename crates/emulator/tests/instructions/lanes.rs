//! `v0` holds each lane's number.

use crate::table::check;

#[test]
fn dpp() {
    check(
        "gfx906",
        "v_mov_b32 v1, v0 quad_perm:[3,2,1,0]            |              | v1@4=7 v1@62=3d
         v_mov_b32 v1, v0 row_shr:2                      | v1=ff        | v1@17=ff v1@18=10
         v_mov_b32 v1, v0 row_shl:2 bound_ctrl:1         | v1=ff        | v1@13=f v1@14=0
         v_mov_b32 v1, v0 row_ror:1 bank_mask:0x1        | v1=ff        | v1@16=1f v1@20=ff
         v_mov_b32 v1, v0 wave_ror:1                     |              | v1@0=3f v1@16=f
         v_mov_b32 v1, v0 row_half_mirror                |              | v1@8=f
         v_add_u32 v1, v0, v0 row_bcast:15 row_mask:0xa  |              | v1@16=1f v1@32=0 v1@48=5f
         v_mov_b32 v1, v0 row_bcast:31 row_mask:0xc      |              | v1@31=0 v1@63=1f
         v_mov_b32 v1, v0 row_shl:1                      | v1=ff exec=5,0 | v1@0=ff",
    );
    check(
        "gfx1030",
        "v_mov_b32 v1, v0 dpp8:[7,6,5,4,3,2,1,0]         |              | v1@9=e
         v_mov_b32 v1, v0 row_xmask:5                    |              | v1@17=14
         v_mov_b32 v1, v0 row_share:3 fi:1               | exec=10000   | v1@16=13",
    );
    check(
        "gfx1100",
        "v_sub_nc_u32_e64_dpp v1, v0, v0 clamp row_mirror | | v1@1=d v1@14=0
         v_cmp_lt_u32_dpp vcc_lo, v0, v0 row_mirror       | | vcc=ff00ff00",
    );
}

#[test]
fn dpp_fetches_the_second_operand_of_a_reversed_integer_operation() {
    let operands = "v1, v2, v3 quad_perm:[1,0,3,2] | v2@0=1 v2@1=2 v3@0=10 v3@1=100";
    let rows = |shifted: &str| {
        format!(
            "v_subrev_nc_u32 {operands} | v1@0=ff
             v_lshlrev_b32 {operands}   | v1@0={shifted}
             v_subrev_f32 {operands}    | v1@0=e"
        )
    };
    check("gfx1030", &rows("200"));
    check("gfx1100", &rows("40"));
}

#[test]
fn single_lanes() {
    check(
        "gfx942",
        "v_readlane_b32 s0, v0, s1           | s1=61          | s0=21
         v_readfirstlane_b32 s0, v0          | exec=0,10      | s0=24
         v_writelane_b32 v1, s0, 33          | s0=7 exec=0,0  | v1@33=7 v1@32=0
         v_mbcnt_lo_u32_b32 v1, s0, 0; v_mbcnt_hi_u32_b32 v1, s1, v1 | s0=f0,6 | v1@6=2 v1@34=5 v1@63=6",
    );
}

#[test]
fn permutes() {
    check(
        "gfx1201",
        "v_permlanex16_b32 v1, v0, s0, s1       | s0=50 s1=a     | v1@1=15 v1@24=a
         v_permlane16_var_b32 v1, v0, v2        | v2=13          | v1@20=13",
    );
    check("gfx1100 +wavefrontsize64", "v_permlane64_b32 v1, v0 | | v1@1=21 v1@33=1");
    check(
        "gfx950",
        "v_add_u32 v1, 64, v0; v_permlane16_swap_b32 v1, v0 | | v1@0=40 v1@16=0 v0@0=50 v0@16=10 v1@48=20
         v_add_u32 v1, 64, v0; v_permlane32_swap_b32 v1, v0 | | v1@33=1 v0@1=61",
    );
    check(
        "gfx1250",
        "v_permlane_bcast_b32 v1, v0, 10, 8     | | v1@17=12
         v_permlane_up_b32 v1, v0, 2, 8         | | v1@9=9 v1@10=8
         v_permlane_down_b32 v1, v0, 2, 8       | | v1@13=f v1@14=e
         v_permlane_xor_b32 v1, v0, 9, 8        | | v1@2=2 v1@10=3
         v_permlane_idx_gen_b32 v1, v2, 8       | v2=a | v1@17=48",
    );
}

#[test]
fn permutes_through_the_lds() {
    let gather = "ds_bpermute_b32 v1, v2, v0 offset:4 | v2=84";
    check("gfx906", &format!("{gather} | v1@0=22 v1@40=22"));
    check("gfx1030 +wavefrontsize64", &format!("{gather} | v1@0=2 v1@40=22"));
    check(
        "gfx906",
        "ds_bpermute_b32 v1, v2, v0                         | v1=9 v2=8 exec=3,0 | v1@1=0
         ds_permute_b32 v1, v2, v0                          | v1=9 v2=8 exec=f,0 | v1@1=0 v1@2=3
         ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,16)      | | v1@1=11 v1@49=21
         ds_swizzle_b32 v1, v0 offset:swizzle(QUAD_PERM,1,1,0,3) | | v1@6=4
         ds_swizzle_b32 v1, v0 offset:swizzle(FFT,0)        | | v1@1=10",
    );
}
