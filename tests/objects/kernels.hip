// A HIP program that needs no ROCm: it has a call, constants, variables, a pointer to each, and a template.

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))

struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ int counter;
__device__ int *counter_pointer = &counter;

__device__ __attribute__((noinline)) float weigh(float x) { return x * weights[(int)x & 3]; }
__device__ float (*weigh_pointer)(float) = weigh;

template <int N> __global__ void gemm(const float *in, float *out, int count) {
  for (int i = 0; i < count; i++) out[i] = weigh(in[i]) * N + "hello, world"[i] + *counter_pointer;
}
template __global__ void gemm<4>(const float *, float *, int);

extern "C" __global__ void fill(int *out) { out[__builtin_amdgcn_workitem_id_x()] = counter++; }
