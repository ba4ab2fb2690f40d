extern "C" __attribute__((global)) void square(float *data) {
  float x = data[0], y;
  asm("v_mul_f32 %0, %1, %1 mul:2" : "=v"(y) : "v"(x));
  asm volatile("s_waitcnd vmcnt(0)" ::: "memory");
  data[0] = y;
}
