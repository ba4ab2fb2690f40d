#define WAIT(n) asm volatile("s_waitcnt vmcnt(" #n ")" ::: "memory")
void f() {
#if defined(__gfx942__) || OTHER
  asm("global_load_dword %0, %[p], off offset:%c2\n\t"
      "again%=: v_add_f32 %0, %0, %3 row_shr:1\x0a"
      : "=v"(a) : [p] "v"(p), "n"(4 * 2), "0"(b) : "scc");
#endif
  if constexpr (x) WAIT(0); else __asm__(R"x(
    s_add_u32 m0, s[%0:%0], 1 // é
    s_barrier)x" MORE :: "i"(N));
}
