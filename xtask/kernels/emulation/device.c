// The kernels that `cargo xtask bench --emulation` runs. host.c has the same work as plain loops.

#define KERNEL __attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(256, 256))) void
#define GLOBAL __attribute__((address_space(1)))
#define LDS static __attribute__((address_space(3), loader_uninitialized))
#define ITEM_X __builtin_amdgcn_workitem_id_x()
#define ITEM_Y __builtin_amdgcn_workitem_id_y()
#define GROUP_X __builtin_amdgcn_workgroup_id_x()
#define GROUP_Y __builtin_amdgcn_workgroup_id_y()

static void synchronise(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL product(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
  int column = GROUP_X * 16 + ITEM_X, row = GROUP_Y * 16 + ITEM_Y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  out[row * n + column] = sum;
}

KERNEL tiled_product(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
  LDS float left[16][16], right[16][16];
  int x = ITEM_X, y = ITEM_Y, column = GROUP_X * 16 + x, row = GROUP_Y * 16 + y;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    synchronise();
    for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
    synchronise();
  }
  out[row * n + column] = sum;
}

// Each workgroup adds up `n` numbers, of which each work-item first takes its share.
KERNEL reduction(GLOBAL float *out, GLOBAL const float *in, int n) {
  LDS float sums[256];
  int item = ITEM_X;
  float sum = 0;
  for (int at = item; at < n; at += 256) sum += in[GROUP_X * n + at];
  sums[item] = sum;
  for (int distance = 128; distance > 0; distance /= 2) {
    synchronise();
    if (item < distance) sums[item] += sums[item + distance];
  }
  if (item == 0) out[GROUP_X] = sums[0];
}

// The lanes of a wave leave the loop at different times, and part at its branch.
KERNEL collatz(GLOBAL unsigned *out, GLOBAL const unsigned *in) {
  unsigned at = GROUP_X * 256 + ITEM_X, steps = 0;
  for (unsigned value = in[at]; value > 1; steps++) value = value % 2 ? 3 * value + 1 : value / 2;
  out[at] = steps;
}
