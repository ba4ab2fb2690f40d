; Helpers for tiles
; of registers.

LANES = 64

; Multiplies a register in place.
.macro scale register:req, factor=0.5
  v_mul_f32 \register, \factor, \register
.endm

.macro clear first, count
  .set index, 0
  .rept \count
    v_mov_b32 v[\first+index], 0
    .set index, index + 1
  .endr
.endm
