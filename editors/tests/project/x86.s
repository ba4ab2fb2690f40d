  .text
main:
  movq %rdi, %rax
  ret
