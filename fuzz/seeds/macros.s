.set base, 4
.macro load dst:req, offset=0, rest:vararg
.ifb \rest
  global_load_dword v[\dst], v[0:1], off offset:\offset
.else
  load \dst+1, \rest
.endif
loop_\@\():
.endm
load base, 8, 16
load offset=4 dst=2
.altmacro
.macro name n
  label\n: s_nop \n
  .exitm
.endm
name %(base*2)
.noaltmacro
.purgem name
.irp r, 1, 2
  v_mov_b32 v\r, \+
.endr
.irpc c, 01
  s_mov_b32 s\c, 'a'
.endr
.rept (64 - . % 64) / 4
  s_nop 0
.endr
.ifdef missing
.error "no"
.elseif .amdgcn.gfx_generation_number >= 10 && max(base, 2) != 3
.end
.endif
.include "part.inc"
