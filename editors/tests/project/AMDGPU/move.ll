; RUN: llc -mtriple=amdgcn -mcpu=tonga < %s | FileCheck --check-prefix=TONGA %s
; TONGA: v_mov_b32_e32 v0, v1
define void @move() {
  ret void
}
