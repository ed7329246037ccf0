// One of everything that HIP registers. With FAULTY, gfx1100 lacks two names and has two other sizes.
#include "hip.h"

#if defined(FAULTY) && defined(__gfx1100__)
#define LANES 32
#else
#define LANES 64
__device__ int optional;
__global__ void wide(int *p) { *p = optional; }
#endif

__device__ int partial[LANES];
__managed__ char shared[LANES];
__constant__ float weights[3];
template <class T, int dimensions, int mode>
struct __attribute__((device_builtin_texture_type)) texture {
    int fields[20];
};
texture<float, 1, 0> picture;

__global__ void sum(int *p) { *p = partial[*p] + shared[*p] + weights[*p]; }
static __global__ void own(int *p) { *p = 1; }
template <int n> __global__ void fill(int *p) { *p = n; }

void *kernels[] = {(void *)own, (void *)fill<1>, (void *)fill<2>};

int main() {}
