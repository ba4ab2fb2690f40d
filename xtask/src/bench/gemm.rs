//! A matrix-multiply kernel in the manner of generated ones: one function of many loops, with symbolic registers. Its 256
//! lanes pass tiles to one another through two buffers in LDS.

const PROLOGUE: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.set vgprBase, 0
.set vgprValuA, vgprBase+4
.set vgprValuB, vgprValuA+8
.set vgprG2L, vgprValuB+8
.set vgprLocalRead, vgprG2L+4
.set vgprLocalWrite, vgprLocalRead+1
.set vgprGlobalRead, vgprLocalRead+2
.set sgprSrd, 8
.set sgprRounds, 12
.set sgprStride, 13
.set sgprCounter, 14
.text
.globl gemm
.p2align 8
.type gemm,@function
gemm: // amdgcn-ls: workgroup-size=256
s_load_dwordx4 s[sgprSrd:sgprSrd+3], s[0:1], 0x0
s_load_dwordx2 s[sgprRounds:sgprStride], s[0:1], 0x10
v_lshlrev_b32 v[vgprLocalWrite], 4, v0
v_lshlrev_b32 v[vgprGlobalRead], 4, v0
v_and_b32 v[vgprLocalRead], 63, v0
v_lshlrev_b32 v[vgprLocalRead], 4, v[vgprLocalRead]
.rept 48
v_accvgpr_write_b32 acc[\+], 0
.endr
s_waitcnt lgkmcnt(0)
buffer_load_dwordx4 v[vgprG2L:vgprG2L+3], v[vgprGlobalRead], s[sgprSrd:sgprSrd+3], 0 offen
s_waitcnt vmcnt(0)
ds_write_b128 v[vgprLocalWrite], v[vgprG2L:vgprG2L+3]
s_waitcnt lgkmcnt(0)
s_barrier
"#;

const EPILOGUE: &str = r".rept 12
buffer_store_dwordx4 acc[4*\+:4*\++3], v[vgprGlobalRead], s[sgprSrd:sgprSrd+3], 0 offen offset:16*\+
.endr
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel gemm
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 24
  .amdhsa_group_segment_fixed_size 8192
  .amdhsa_next_free_vgpr 88
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 40
.end_amdhsa_kernel
";

/// Each product needs it.
const WAIT_FOR_READS: &str = "s_waitcnt lgkmcnt(0) // the tile has arrived\n";
const BUFFER_BYTES: usize = 4096;

/// Multiplies the tile in one buffer, of which each wave reads what all four wrote, and fills the other buffer.
fn half(buffer: usize, offset: &str) -> String {
    let (this, next) = (buffer * BUFFER_BYTES, (1 - buffer) * BUFFER_BYTES);
    let mut text = format!(
        "buffer_load_dwordx4 v[vgprG2L:vgprG2L+3], v[vgprGlobalRead], s[sgprSrd:sgprSrd+3], 0 offen offset:{offset} \
         // G -> Reg\n"
    );
    for (part, first) in ["vgprValuA", "vgprValuA+4", "vgprValuB", "vgprValuB+4"].iter().enumerate() {
        text += &format!("ds_read_b128 v[{first}:{first}+3], v[vgprLocalRead] offset:{this}+{part}*1024 // L -> Reg\n");
    }
    text += WAIT_FOR_READS;
    for product in 0..26 {
        let (a, b) = (format!("vgprValuA+{}", product / 4 % 4 * 2), format!("vgprValuB+{}", product % 4 * 2));
        let sum = format!("acc[{}:{}]", product % 12 * 4, product % 12 * 4 + 3);
        text += &format!("v_mfma_f32_16x16x16_f16 {sum}, v[{a}:{a}+1], v[{b}:{b}+1], {sum} // product {product}\n");
    }
    text + &format!(
        "s_waitcnt vmcnt(0)
ds_write_b128 v[vgprLocalWrite], v[vgprG2L:vgprG2L+3] offset:{next}
s_add_u32 s[sgprSrd], s[sgprSrd], s[sgprStride]
s_addc_u32 s[sgprSrd+1], s[sgprSrd+1], 0
s_waitcnt lgkmcnt(0)
s_barrier
"
    )
}

/// A loop of 80 instructions.
fn block(number: &str, offset: &str) -> String {
    format!(
        "s_add_u32 s[sgprCounter], s[sgprRounds], {number}
label_Block{number}:
{}{}s_sub_u32 s[sgprCounter], s[sgprCounter], 1
s_cmp_lg_u32 s[sgprCounter], 0
s_cbranch_scc1 label_Block{number}
",
        half(0, offset),
        half(1, &format!("{offset}+16")),
    )
}

/// Writes each block with `write`, which takes the arguments of [`block`].
fn blocks(count: usize, write: impl Fn(&str, &str) -> String) -> String {
    (0..count).map(|number| write(&number.to_string(), &(number % 128 * 32).to_string())).collect()
}

pub(super) fn written_out(count: usize) -> String {
    format!("{PROLOGUE}{}{EPILOGUE}", blocks(count, block))
}

/// Every block then has warnings.
pub(super) fn without_waits(count: usize) -> String {
    written_out(count).replace(WAIT_FOR_READS, "")
}

pub(super) fn rolled(count: usize) -> String {
    let calls = blocks(count, |number, offset| format!("BLOCK {number}, {offset}\n"));
    format!("{PROLOGUE}.macro BLOCK number, offset\n{}.endm\n{calls}{EPILOGUE}", block(r"\number", r"\offset"))
}
