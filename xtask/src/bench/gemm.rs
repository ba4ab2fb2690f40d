//! A matrix-multiply kernel in the manner of generated ones: one function, one long loop, symbolic registers.

const PROLOGUE: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.set vgprBase, 0
.set vgprValuA, vgprBase+4
.set vgprValuB, vgprValuA+16
.set vgprG2L, vgprValuB+16
.set vgprLocalRead, vgprG2L+4
.set vgprLocalWrite, vgprLocalRead+1
.set vgprGlobalRead, vgprLocalRead+2
.set sgprSrd, 8
.set sgprCounter, 12
.set sgprStride, 13
.set sgprJump, 14
.text
.globl gemm
.p2align 8
.type gemm,@function
gemm:
s_load_dwordx4 s[sgprSrd:sgprSrd+3], s[0:1], 0x0
s_load_dwordx2 s[sgprCounter:sgprStride], s[0:1], 0x10
v_lshlrev_b32 v[vgprLocalRead], 4, v0
v_lshlrev_b32 v[vgprLocalWrite], 4, v0
v_lshlrev_b32 v[vgprGlobalRead], 4, v0
s_waitcnt lgkmcnt(0)
label_Loop:
"#;

/// The loop is too long for a branch to close it.
const EPILOGUE: &str = "s_sub_u32 s[sgprCounter], s[sgprCounter], 1
s_cmp_eq_u32 s[sgprCounter], 0
s_cbranch_scc1 label_End
s_getpc_b64 s[sgprJump:sgprJump+1]
label_Jump:
s_add_u32 s[sgprJump], s[sgprJump], (label_Loop-label_Jump)&4294967295
s_addc_u32 s[sgprJump+1], s[sgprJump+1], (label_Loop-label_Jump)>>32
s_setpc_b64 s[sgprJump:sgprJump+1]
label_End:
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel gemm
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 65536
  .amdhsa_next_free_vgpr 256
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 128
.end_amdhsa_kernel
";

const INSTRUCTIONS_IN_A_STEP: usize = 29;

/// Loads the next tile into half `next` of the operand registers while multiplying the one in half `this`.
fn step(number: &str, this: &str, next: &str, offset: &str) -> String {
    let mut text = format!(
        "buffer_load_dwordx4 v[vgprG2L:vgprG2L+3], v[vgprGlobalRead], s[sgprSrd:sgprSrd+3], 0 offen offset:{offset} \
         // G -> Reg\n"
    );
    for (matrix, part) in [("A", 0), ("A", 4), ("B", 0), ("B", 4)] {
        let first = format!("vgprValu{matrix}+{next}+{part}");
        text +=
            &format!("ds_read_b128 v[{first}:{first}+3], v[vgprLocalRead] offset:{offset}+{part}*1024 // L -> Reg\n");
    }
    text += "s_waitcnt lgkmcnt(4) // the previous step's reads\n";
    for tile in 0..16 {
        let (a, b) = (format!("vgprValuA+{this}+{}", tile / 4 * 2), format!("vgprValuB+{this}+{}", tile % 4 * 2));
        let sum = format!("acc[{}:{}]", tile * 4, tile * 4 + 3);
        text += &format!("v_mfma_f32_16x16x16_f16 {sum}, v[{a}:{a}+1], v[{b}:{b}+1], {sum} // tile {tile}\n");
    }
    text + &format!(
        "s_waitcnt vmcnt(0)
s_cmp_lt_u32 s[sgprCounter], {number}
s_cbranch_scc1 label_Skip{number}
ds_write_b128 v[vgprLocalWrite], v[vgprG2L:vgprG2L+3] offset:{offset}
label_Skip{number}:
s_add_u32 s[sgprSrd], s[sgprSrd], s[sgprStride]
s_addc_u32 s[sgprSrd+1], s[sgprSrd+1], 0
s_barrier
"
    )
}

/// Writes about this many instructions with `write`, which takes the arguments of [`step`].
fn steps(instructions: usize, write: impl Fn(&str, &str, &str, &str) -> String) -> String {
    let count = (instructions / INSTRUCTIONS_IN_A_STEP).next_multiple_of(2);
    let arguments = (0..count).map(|n| [n, n % 2 * 8, 8 - n % 2 * 8, n % 256 * 16].map(|value| value.to_string()));
    arguments.map(|[number, this, next, offset]| write(&number, &this, &next, &offset)).collect()
}

pub(super) fn written_out(instructions: usize) -> String {
    format!("{PROLOGUE}{}{EPILOGUE}", steps(instructions, step))
}

pub(super) fn rolled(instructions: usize) -> String {
    let body = step(r"\number", r"\this", r"\next", r"\offset");
    let calls = steps(instructions, |number, this, next, offset| format!("STEP {number}, {this}, {next}, {offset}\n"));
    format!("{PROLOGUE}.macro STEP number, this, next, offset\n{body}.endm\n{calls}{EPILOGUE}")
}
