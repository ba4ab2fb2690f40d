; Names for registers, and a sum over a wave of 32 lanes.

.set next_vgpr, 0

; Gives `name` the next `count` free VGPRs.
.macro vgpr name:req, count=1
    .set \name, next_vgpr
    .set next_vgpr, next_vgpr + \count
.endm

; Leaves the sum of v[value] over all lanes in every lane.
.macro wave_sum value:req, spare:req
    .irp distance, 1, 2, 4, 8
        v_add_f32 v[\value], v[\value], v[\value] row_xmask:\distance
    .endr
    v_permlanex16_b32 v[\spare], v[\value], 0, 0
    v_add_f32 v[\value], v[\value], v[\spare]
.endm
