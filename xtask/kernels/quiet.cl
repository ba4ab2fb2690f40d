// Kernels for `cargo xtask quiet`. They are never run. Each leans on something that makes a compiler leave registers
// undefined, spill them, or split an address.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GLOBAL_ID (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + LOCAL_ID)
#define SYNC()                                              \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");    \
  __builtin_amdgcn_s_barrier();                             \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")

#define ARITHMETIC(type)                                                                            \
  kernel void arithmetic_##type(global type *out, global const type *in, type scale, uint count) {  \
    uint i = GLOBAL_ID;                                                                             \
    if (i < count) out[i] = in[i] * scale + in[i + count] / (in[0] - scale);                        \
  }
ARITHMETIC(uchar) ARITHMETIC(char4) ARITHMETIC(short) ARITHMETIC(short3) ARITHMETIC(int) ARITHMETIC(uint3)
ARITHMETIC(long) ARITHMETIC(half) ARITHMETIC(half2) ARITHMETIC(half3) ARITHMETIC(float) ARITHMETIC(float2)
ARITHMETIC(float3) ARITHMETIC(double) ARITHMETIC(double3)

#define LIBRARY(function, type) \
  kernel void function##_##type(global type *data) { data[GLOBAL_ID] = function(data[GLOBAL_ID]); }
LIBRARY(sin, float) LIBRARY(tgamma, float) LIBRARY(log, double) LIBRARY(cbrt, double) LIBRARY(erf, float2)
LIBRARY(exp, half) LIBRARY(normalize, float3) LIBRARY(clz, long2)

kernel __attribute__((reqd_work_group_size(16, 16, 1))) void tiled_product(global float *c, global const float *a,
                                                                           global const float *b, uint n) {
  local float left[16][17], right[16][17];
  uint x = LOCAL_ID, y = __builtin_amdgcn_workitem_id_y();
  uint column = __builtin_amdgcn_workgroup_id_x() * 16 + x, row = __builtin_amdgcn_workgroup_id_y() * 16 + y;
  float sum = 0;
  for (uint start = 0; start < n; start += 16) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    SYNC();
    for (uint k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
    SYNC();
  }
  c[row * n + column] = sum;
}

kernel __attribute__((reqd_work_group_size(256, 1, 1))) void reduction(global uint *total, global const uint *in) {
  local uint partial[256];
  partial[LOCAL_ID] = in[GLOBAL_ID];
  for (uint half_size = 128; half_size > 0; half_size /= 2) {
    SYNC();
    if (LOCAL_ID < half_size) partial[LOCAL_ID] += partial[LOCAL_ID + half_size];
  }
  if (LOCAL_ID == 0) __sync_fetch_and_add(total, partial[0]);
}

kernel void divergent_search(global int *out, global const int *in, int wanted, uint count) {
  int found = -1;
  for (uint i = GLOBAL_ID; i < count; i += in[i] & 7) {
    if (in[i] == wanted) { found = i; break; }
    if (in[i] < 0) continue;
    for (int j = in[i]; j > wanted; j /= 3) out[j] += i;
  }
  out[GLOBAL_ID] = found;
}

kernel void set_on_one_path(global float *out, global const float *in, int mode) {
  float value;
  if (mode > 2) value = in[GLOBAL_ID];
  out[0] = in[1];
  switch (out[2] > 0 ? mode : LOCAL_ID) {
    case 0: out[3] = 1; break;
    case 1: out[4] = in[5];
    case 7: out[6] = in[7]; break;
    default: return;
  }
  if (mode > 2) out[GLOBAL_ID] = value;
}

kernel void private_table(global float *out, global const uint *in) {
  float small[8], large[96];
  for (uint i = 0; i < 96; i++) large[i] = small[i % 8] = in[i];
  large[in[GLOBAL_ID] % 96] += small[in[0] % 8];
  out[GLOBAL_ID] = large[in[LOCAL_ID] % 96];
}

__attribute__((noinline)) float2 halve(float2 value, uint times) { return times ? halve(value * 0.5f, times - 1).yx : value; }
kernel void calls(global float2 *data, uint times) {
  for (uint i = 0; i < times; i++) data[GLOBAL_ID + i] = halve(data[i], i);
}

typedef struct { char tag; ulong stride; short lengths[5]; float weight; } Plan;
kernel void structure(global float *out, Plan plan, uchar flag, ulong offset) {
  out[offset + GLOBAL_ID * plan.stride] = flag ? plan.weight : plan.lengths[LOCAL_ID % 5] + plan.tag;
}

kernel void across_lanes(global uint *data, global ulong *wide) {
  uint value = data[GLOBAL_ID];
  value += __builtin_amdgcn_mov_dpp(value, 0x111, 15, 15, false) + __builtin_amdgcn_readlane(value, 3);
  value ^= __builtin_amdgcn_ds_bpermute(value * 4, value);
  data[GLOBAL_ID] = value + (uint)(wide[value] * wide[LOCAL_ID] + value);
  __sync_val_compare_and_swap(wide, value, (ulong)value << 32);
}

kernel void three_axes(global uint *out, local uint *shared) {
  uint y = __builtin_amdgcn_workitem_id_y(), z = __builtin_amdgcn_workitem_id_z();
  shared[LOCAL_ID] = __builtin_amdgcn_workgroup_id_z();
  SYNC();
  out[GLOBAL_ID + __builtin_amdgcn_grid_size_x() * (y + z * __builtin_amdgcn_workgroup_id_y())] = shared[y];
}
